"""What both stages of the search share. A candidate is a row with each free parameter's value."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from hotpot.learn.likelihood import inside_domain
from hotpot.learn.summary import FEW_ROWS, gridded, merged, standardised
from hotpot_core import Boundary, Param
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Bools, Floats, Pair
from hotpot_core.gaps import nonzero_guards
from hotpot_core.numeric import evaluator

#: The loss of a candidate that is not a curve across the data.
WORST = 10.0


class Search:
    """A curve's free parameters, and the data at two levels of detail, in their own units."""

    def __init__(self, points: Points, curve: Boundary) -> None:
        self.curve, self.params = curve, list(curve.free.values())
        self.is_linear = _linear_params(curve)
        self.ends = float(points.columns[0].min()), float(points.columns[0].max())
        points = standardised(merged(points) if len(points) <= FEW_ROWS else points)
        self.centre, self.scale = points.centre, points.scale
        self.coarse = points if len(points) <= 400 else self._summary(points, cells=32)
        self.fine = points if len(points) <= FEW_ROWS else self._summary(points, cells=200)

    def heights(self, candidates: Floats, x: Floats, inset: float = 1e-9) -> Floats:
        """Return each candidate's curve, stopping ``inset`` scales short of a domain's edge."""
        return inside_domain(self.curve, x[None], self._values(candidates), self._length(inset))

    def is_broken(self, candidates: Floats) -> Bools:
        """Return which candidates have a pole or an undefined stretch among the data."""
        values, grid = self._values(candidates), np.linspace(*self.ends, 65)
        low, high = self.curve.interval.edges(values)
        broken: Bools = np.isnan(self.heights(candidates, grid)).any(axis=1) | np.ravel(low >= high)
        inside = grid.clip(low + self._length(1e-9), high - self._length(1e-9))
        inside = np.broadcast_to(inside, (len(candidates), len(grid)))
        for guard in nonzero_guards(self.curve.expr) if self.curve.has_closed_form else ():
            signs = np.sign(evaluator(guard)({**values, "x": inside}))
            broken |= (signs[:, 1:] * signs[:, :-1] <= 0).any(axis=1)
        return broken

    def _length(self, scales: float) -> float:
        return max(scales * self.scale[0], 4 * float(np.spacing(np.abs(self.ends).max())))

    def _values(self, candidates: Floats) -> dict[str, Any]:
        free = {name: candidates[:, i, None] for i, name in enumerate(self.curve.free)}
        return {**self.curve.defaults, **free}

    def _summary(self, points: Points, cells: int) -> Points:
        grid = gridded(points, cells, limit=1e12)
        x, y = (self.centre[i] + self.scale[i] * grid.columns[i] for i in (0, 1))
        return Points((x.clip(*self.ends), y), grid.is_second, grid.weights)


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


def evolve(loss: Callable[[Floats], Floats], start: Floats, box: Pair, rounds: int) -> Floats:
    """Return the population after seeded differential evolution, best first."""
    from scipy.optimize import Bounds, differential_evolution

    def by_columns(population: Array, /) -> Any:
        return loss(population.T)

    result = differential_evolution(
        by_columns,
        Bounds(*np.outer(box, np.ones(start.shape[1]))),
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
