"""``learn="params"``: an upright curve in the user's units, found with no starting values.

Parameters that enter the formula linearly are solved for, not searched: for each guess at the
others they are a logistic regression. That is what lets b + a*x be found when x is near 1e9.
A second search, over all of them, then minimises the errors themselves.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from hotpot.axes import LINEAR
from hotpot.learn.angle import Learned
from hotpot.learn.likelihood import inside_domain
from hotpot.learn.summary import FEW_ROWS, gridded, merged, standardised
from hotpot.rule import Placement, Rule
from hotpot_core import Boundary, CurveError, Param
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats
from hotpot_core.gaps import nonzero_guards, require_unbroken
from hotpot_core.numeric import evaluator

MAX_PARAMS = 12
_WORST = 10.0


def _blurred(lead: Floats, blur: float) -> Floats:
    """Count errors smoothly, given how far each point lies on its own side."""
    return (1 - lead / (blur + np.abs(lead))) / 2


def _errors(lead: Floats) -> Floats:
    return 0.99 * (lead <= 0) + 0.01 * _blurred(lead, 0.01)  # on a tie, the most room


#: The spread of each population, and what it minimises. The hinge gives up on no point,
#: and so finds the curve that gets all of them right, if there is one.
_STAGES: list[tuple[float, Callable[[Floats], Floats]]] = [
    (0.1, partial(_blurred, blur=0.02)),
    (0.02, partial(_blurred, blur=0.002)),
    (0.02, lambda lead: (1e-4 - lead).clip(0)),
    (0.005, _errors),
]


def learn_params(points: Points, curve: Boundary) -> Learned:
    if len(curve.free) > MAX_PARAMS:
        raise CurveError(f"The curve has {len(curve.free)} free parameters; the limit is 12.")
    values = curve.defaults
    if curve.free:
        with np.errstate(all="ignore"):
            values |= _Search(points, curve).run()
    require_unbroken(curve, values, float(points.columns[0].min()), float(points.columns[0].max()))
    margin = Rule.placed(curve, values, LINEAR, Placement(), True).margin(points.columns)
    first, second = points.class_weights
    score = points.votes[margin >= 0].sum()
    return Learned(values, Placement(), bool(first + score >= second - score))


class _Search:
    """Candidates are rows of an array, with one column for each free parameter."""

    def __init__(self, points: Points, curve: Boundary) -> None:
        self.curve, self.params = curve, list(curve.free.values())
        self.is_linear = _linear_params(curve)
        self.ends = np.array([points.columns[0].min(), points.columns[0].max()])
        points = standardised(merged(points) if len(points) <= FEW_ROWS else points)
        self.centre, self.scale = points.centre, points.scale
        self.coarse = points if len(points) <= 400 else self.summary(points, cells=32)
        self.fine = points if len(points) <= FEW_ROWS else self.summary(points, cells=200)

    def summary(self, points: Points, cells: int) -> Points:
        grid = gridded(points, cells, limit=1e12)
        x, y = (self.centre[i] + self.scale[i] * grid.columns[i] for i in (0, 1))
        return Points((x.clip(*self.ends), y), grid.is_second, grid.weights)

    def run(self) -> dict[str, float]:
        searched = [
            p for p, is_linear in zip(self.params, self.is_linear, strict=True) if not is_linear
        ]
        genes = np.zeros((1, 0))
        if searched:
            size = 24 * len(searched) + 40
            start = np.random.default_rng(0).random((12 * size, len(searched)))
            start = start[np.argsort(self.projected(start, self.coarse)[1], kind="stable")[:size]]
            unit_box = np.array([(0.0, 1.0)] * len(searched))
            genes = _evolve(lambda g: self.projected(g, self.coarse)[1], start, unit_box, 40)[:12]
        leaders, losses = self.projected(genes, self.fine)
        if losses.min() >= _WORST:
            return {}
        best = self.polished(leaders[losses.argmin()])
        return dict(zip(self.curve.free, best.tolist(), strict=True))

    def heights(self, candidates: Floats, x: Floats, inset: float = 1e-9) -> Floats:
        inset = max(inset * self.scale[0], 4 * float(np.spacing(np.abs(self.ends).max())))
        return inside_domain(self.curve, x[None], self.values(candidates), inset)

    def values(self, candidates: Floats) -> dict[str, Any]:
        free = {name: candidates[:, i, None] for i, name in enumerate(self.curve.free)}
        return {**self.curve.defaults, **free}

    def is_broken(self, candidates: Floats) -> Bools:
        """Return which candidates have a pole or an undefined stretch among the data."""
        values, grid = self.values(candidates), np.linspace(*self.ends, 65)
        low, high = self.curve.interval.edges(values)
        broken = np.isnan(self.heights(candidates, grid)).any(axis=1) | np.ravel(low >= high)
        inset = 1e-9 * self.scale[0] + 4 * np.spacing(np.abs(grid).max())
        inside = np.broadcast_to(grid.clip(low + inset, high - inset), (len(candidates), len(grid)))
        for guard in nonzero_guards(self.curve.expr) if self.curve.has_closed_form else ():
            signs = np.sign(evaluator(guard)({**values, "x": inside}))
            broken |= (signs[:, 1:] * signs[:, :-1] <= 0).any(axis=1)
        return broken

    def decoded(self, gene: Floats, param: Param) -> Floats:
        """Map [0, 1] onto the values a parameter may plausibly take, given the data's units."""
        low, high = param.bounds
        part, t = np.divmod(gene.clip(0, 1 - 1e-12) * 8, 1)
        t = 2 * t - 1
        wide, (x, y), (dx, dy) = np.sinh(5 * t) / 5, self.centre, self.scale
        # A place along x or y, a length or rate along x, a pure number, or any magnitude at all.
        guesses = [x + dx * wide, -x + dx * wide, y + dy * wide, dx * wide, wide / dx, 2 * wide]
        guesses += [10 ** (12 * t), -(10 ** (12 * t))]
        value = np.choose(part.astype(int), guesses)
        if np.isfinite(high - low):
            return np.where(
                (low <= value) & (value <= high), value, low + (high - low) * (t + 1) / 2
            )
        return np.where(
            value < low, 2 * low - value, np.where(value > high, 2 * high - value, value)
        )

    def projected(self, genes: Floats, points: Points) -> tuple[Floats, Floats]:
        """Complete each guess with its best linear parameters; return them and their losses."""
        candidates = np.zeros((len(genes), len(self.params)))
        for gene, column in zip(genes.T, np.flatnonzero(~self.is_linear), strict=True):
            candidates[:, column] = self.decoded(gene, self.params[column])
        x, y = points.columns
        base = self.heights(candidates, x, inset=1e-3)
        features = []
        for unit in np.eye(len(self.params))[self.is_linear]:
            features.append(self.heights(candidates + unit, x, inset=1e-3) - base)
        design = np.stack([*features, base - y], axis=2)
        is_bad = ~(np.abs(design) < 1e150).all(axis=(1, 2))
        design[is_bad] = 0
        coefficients, losses = _logistic(design, points)
        candidates[:, self.is_linear] = coefficients[:, :-1] / coefficients[:, -1:]
        is_bad |= ~np.isfinite(candidates).all(axis=1) | self.is_broken(candidates)
        return candidates, np.where(is_bad, _WORST, losses)

    def polished(self, best: Floats) -> Floats:
        """Minimise the errors, by way of smoother measures of them."""
        x, y = self.fine.columns
        votes = self.fine.votes / np.abs(self.fine.votes).sum()
        votes *= 1 if votes @ np.sign(self.heights(best[None], x)[0] - y) >= 0 else -1
        step = 1e-3 * self.scale[0]
        bounds = np.array([param.bounds for param in self.params])

        def distances(candidates: Floats) -> Floats:
            """Return each point's rough distance below the curve, at right angles to it."""
            here, ahead = self.heights(candidates, x), self.heights(candidates, x + step)
            slope = np.nan_to_num((ahead - here) / (1e-3 * self.scale[1])).clip(-1e3, 1e3)
            return np.nan_to_num((here - y) / self.scale[1] / np.sqrt(1 + slope**2)).clip(-9, 9)

        # Spread a population along the directions that move the curve least, as in a valley.
        nudges = 1e-6 * np.maximum(np.abs(best), 1e-9)
        nudges = np.where(self.is_linear, nudges, np.minimum(nudges, 1e-4 * self.scale[0]))
        moved = distances(np.vstack([best, best + np.diag(nudges)]))
        nearness = np.sqrt(np.abs(votes) / (1 + (moved[0] / 0.1) ** 2) ** 2)
        sensitivity = (moved[1:] - moved[0]) * nearness / np.linalg.norm(nearness)
        norms = np.linalg.norm(sensitivity, axis=1) + 1e-12
        directions, sizes, _ = np.linalg.svd(sensitivity / norms[:, None], full_matrices=False)
        basis = (nudges / norms)[:, None] * directions / np.maximum(sizes, 1e-10)

        def loss(cost: Callable[[Floats], Floats], steps: Floats) -> Floats:
            candidates = decode(steps)
            total = (cost(distances(candidates) * np.sign(votes)) * np.abs(votes)).sum(axis=1)
            return np.where(self.is_broken(candidates), _WORST, total)

        def decode(steps: Floats) -> Floats:
            return (best + steps @ basis.T).clip(*bounds.T)

        random, width = np.random.default_rng(1), basis.shape[1]
        box, leaders = np.array([(-4.0, 4.0)] * width), np.zeros((1, width))
        for spread, cost in _STAGES:
            centre = leaders[loss(_errors, leaders).argmin()]
            cloud = centre + spread * random.standard_normal((8 * width + 12, width))
            cloud[: len(leaders)] = leaders
            leaders = np.vstack([leaders, _evolve(partial(loss, cost), cloud, box, 50)[0]])
        polished: Floats = decode(leaders)[-1]
        return polished


def _evolve(loss: Callable[[Floats], Floats], start: Floats, box: Floats, rounds: int) -> Floats:
    """Return the population after seeded differential evolution, best first."""
    from scipy.optimize import differential_evolution

    result = differential_evolution(
        lambda population: loss(population.T),
        box.tolist(),
        init=start,
        strategy="randtobest1bin",
        recombination=0.9,
        maxiter=rounds,
        tol=1e-4,
        rng=0,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
    return result.population[np.argsort(result.population_energies, kind="stable")]


def _linear_params(curve: Boundary) -> Bools:
    """Return which free parameters are unbounded and, all together, enter f linearly."""
    chosen: list[sp.Symbol] = []
    for name, param in curve.free.items():
        symbol = sp.Symbol(name, real=True)
        is_plain = curve.has_closed_form and not curve.interval.condition.has(symbol)
        if (
            is_plain
            and param.bounds == Param().bounds
            and _degree(curve.expr, {*chosen, symbol}) == 1
        ):
            chosen.append(symbol)
    return np.isin(list(curve.free), [symbol.name for symbol in chosen])


def _degree(expr: sp.Expr, symbols: set[sp.Symbol]) -> int:
    """Return 0 or 1 for an expression constant or linear in the symbols, and otherwise more."""
    if not expr.has(*symbols):
        return 0
    if expr.is_Add or expr.is_Mul:
        degrees = [_degree(arg, symbols) for arg in expr.args]
        return max(degrees) if expr.is_Add else sum(degrees)
    return 1 if expr.is_Symbol else 2


def _logistic(design: Floats, points: Points) -> tuple[Floats, Floats]:
    """Fit a stack of logistic regressions through the origin; return coefficients and losses."""
    share = np.abs(points.votes) / np.abs(points.votes).sum()
    count = design.shape[2]
    transform = np.eye(count) / (np.abs(design).max(axis=1)[:, None] + 1e-300)
    design = design @ transform * np.sign(points.votes)[:, None]
    # Whiten, and shrink long rows. Neither changes a sign, and rows near a pole lose their sway.
    for _ in range(4):
        _, sizes, turn = np.linalg.svd(design * np.sqrt(share)[:, None], full_matrices=False)
        whitening = turn.transpose(0, 2, 1) / np.where(sizes > 1e-13, sizes, np.inf)[:, None]
        design, transform = design @ whitening, transform @ whitening
        design /= np.maximum(np.linalg.norm(design, axis=2, keepdims=True) / count**0.5, 1)
    ridge, beta = 1e-5, np.zeros((len(design), design.shape[2], 1))
    for _ in range(9):
        wrong = 1 / (1 + np.exp((design @ beta).clip(-40, 40)))
        weighted = (design * (share[:, None] * wrong)).transpose(0, 2, 1)
        stiffness = weighted @ (design * (1 - wrong)) + ridge * np.eye(design.shape[2])
        beta += np.linalg.solve(stiffness, weighted.sum(axis=2, keepdims=True) - ridge * beta)
    losses = np.logaddexp(0, -(design @ beta)[..., 0]) @ share
    return (transform @ beta)[..., 0], np.minimum(losses, 1.0)
