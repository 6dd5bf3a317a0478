"""Draw plausible versions of a fitted rule, from the posterior of each step's likelihood."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hotpot.data.columns import classified
from hotpot.learning.family import Family
from hotpot.learning.findings import StepDraws
from hotpot.learning.likelihood import SHARPNESS, Estimate, Likelihood, Prior
from hotpot.learning.progress import progress_bar
from hotpot.learning.sampler import Ensemble, has_mixed
from hotpot.learning.steps import Fit
from hotpot.learning.summary import favoured, focused, merged, standardised
from hotpot.learning.targets import Target, best_slides, sliding_direction
from hotpot.learning.two_classes import Learned, turned_family
from hotpot.learning.upright.family import FARTHEST, Upright
from hotpot.measuring.estimates import effective_count
from hotpot.rules import Columns, Rule
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Pair

#: Nearly flat on the log scales of the blur and of the share of flipped labels.
_SAMPLING = Prior(usual=(5.0, -5.5), precision=(0.06, 0.1))
_WALKERS = 48
#: The chain is doubled, and its first half dropped, until the walkers agree or this is reached.
_STEPS, _MOST_STEPS = 200, 3200
#: Each run stops this often to learn the posterior's bend, so that the walkers reach its far end.
_BLOCKS = 4
#: Draws kept for a rule of one step, and for all the steps of a longer one together.
_DRAWS, _MOST_DRAWS = 500, 3000
_MOST_POINTS, _PROBES = 250, 8


def draw_rules(fit: Fit, progress: bool = False) -> tuple[StepDraws, ...]:
    count, found = min(_DRAWS, _MOST_DRAWS // len(fit.learned)), []
    blocks = len(fit.learned) * _BLOCKS * (_MOST_STEPS // _STEPS).bit_length()
    with progress_bar("Sampling", blocks, progress) as tick:
        for step, (code, learned) in enumerate(fit.learned):
            draws = _drawn(learned, fit.points(step), fit.findings.target, count, tick)
            if code != fit.rule.codes[step]:
                flipped = tuple(
                    replace(each, is_inside=not each.is_inside) for each in draws.regions
                )
                draws = draws._replace(regions=flipped)
            found.append(draws)
    return tuple(found)


def agreement(rule: Rule, draws: tuple[StepDraws, ...], columns: Columns) -> Floats:
    """Return the share of the drawn rules that give each point the class that ``rule`` does."""
    own = classified(rule, columns)
    versions = list(zip(*(step.regions for step in draws), strict=True))
    votes = np.zeros(len(own))
    for regions in versions:
        votes += replace(rule, regions=regions).classify(columns) == own
    return votes / len(versions)


def _drawn(
    learned: Learned, points: Points, target: Target | None, count: int, tick: Callable[[], None]
) -> StepDraws:
    worth = effective_count(np.abs(favoured(points, learned.favour).votes))
    estimate, points = _starting_point(learned, merged(points))
    family, points = estimate.family, focused(points, estimate.margin, _MOST_POINTS)
    likelihood = Likelihood(family, favoured(points, learned.favour), worth, _SAMPLING)
    starts = np.vstack([estimate.state, likelihood.retuned(estimate.theta[None])])
    ensemble = Ensemble(likelihood, starts[likelihood.loss(starts).argmin()], _WALKERS)

    def run(steps: int) -> Floats:
        blocks = []
        for _ in range(_BLOCKS):
            blocks.append(ensemble.run(steps // _BLOCKS))
            ensemble.follow_bend(np.vstack(blocks))
            tick()
        return np.vstack(blocks)[..., :SHARPNESS]

    run(steps := _STEPS)
    while True:
        chain = run(steps := 2 * steps)
        has_converged = has_mixed(_watched(estimate, chain[:: steps // 100], points))
        if has_converged or steps >= _MOST_STEPS:
            break
    thetas = chain.reshape(-1, chain.shape[2])
    kept = thetas[np.linspace(0, len(thetas) - 1, count).astype(int)]
    if target:
        kept = _each_on_target(family, kept, points, target)
    unbounded = _unbounded(family, thetas) if isinstance(family, Upright) else {}
    return StepDraws(
        tuple(family.located(theta).region for theta in kept), unbounded, has_converged
    )


def _starting_point(learned: Learned, points: Points) -> tuple[Estimate, Points]:
    """Return the estimate to sample about, and the points in its scaled coordinates."""
    if learned.estimate and isinstance(learned.estimate.family, Upright):
        return learned.estimate, standardised(points)
    located = learned.estimate.located if learned.estimate else learned.located
    points = replace(points, centre=located.placement.centre, scale=located.placement.scale)
    if learned.estimate:
        return learned.estimate, points
    family = turned_family(located.shape, points)
    theta = family.as_given(np.radians(located.placement.angle), located.positive_is_inside)
    family.precision[1:] = 0  # only the angle was learned
    family.lowest[0], family.highest[0] = theta[0] - np.pi, theta[0] + np.pi
    return Estimate(family, np.append(theta, _SAMPLING.usual), np.nan, np.nan), points


def _watched(estimate: Estimate, chain: Floats, points: Points) -> Floats:
    """Return what must have mixed: the parameters or, for a turned shape, where its edge passes."""
    family, thetas = estimate.family, chain.reshape(-1, chain.shape[2])
    if isinstance(family, Upright):
        watched = family.candidates(thetas)
    else:
        nearest = np.argsort(np.abs(estimate.margin(points)), kind="stable")[: 6 * _PROBES : 6]
        (first, second), step = family.coordinates(points[nearest]), 1e-4
        with np.errstate(all="ignore"):
            here, *moved = (
                family.margin(thetas, (first + a, second + b))
                for a, b in ((0, 0), (step, 0), (0, step))
            )
            watched = np.nan_to_num(here / np.hypot(moved[0] - here, moved[1] - here))
    return watched.reshape(*chain.shape[:2], -1)


def _unbounded(family: Upright, thetas: Floats) -> dict[str, Pair]:
    """Return the limits of each parameter that the data leave free, on one side or both."""
    is_far = np.abs(thetas[:, 1:]).max(axis=1, initial=0) > FARTHEST / 3
    found, is_loose = {}, family.is_loose[int(thetas[0, 0])]
    for (name, param), values, loose in zip(
        family.shape.free.items(), family.candidates(thetas).T, is_loose, strict=True
    ):
        runs = [loose or is_far.all()] * 2
        if 0.02 < is_far.mean() < 1:  # the walkers that left the data took this parameter with them
            low, high = np.quantile(values[~is_far], [0.05, 0.95])
            runs = [
                loose or np.mean(beyond) > 0.25
                for beyond in (values[is_far] < low, values[is_far] > high)
            ]
        if any(runs):
            low, high = np.where(runs, param.bounds, (values.min(), values.max())).tolist()
            found[name] = low, high
    return found


def _each_on_target(family: Family, thetas: Floats, points: Points, target: Target) -> Floats:
    """Slide each draw to the target on reweighted rows, since where that lies is uncertain too."""
    random, moved = np.random.default_rng(0), thetas.copy()
    counts = np.abs(points.votes) / np.abs(points.votes).min()
    for theta in moved if family.precision.any() else ():
        reweighted = replace(points, weights=random.gamma(counts))  # Rubin's Bayesian bootstrap
        direction = sliding_direction(family, theta, points) * (family.precision > 0)
        start = theta.copy()
        for _ in range(2):
            theta += direction * best_slides(family, theta[None], direction, reweighted, target)[0]
        theta[:] = theta if family.is_allowed(theta[None])[0] else start
    return moved
