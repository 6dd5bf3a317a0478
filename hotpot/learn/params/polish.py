"""The local stage: minimise the errors themselves, by way of smoother measures of them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hotpot.learn.params.search import WORST, Search, evolve
from hotpot_core.arrays import Floats

#: From how far each point lies on its own side of the curve to what it costs.
Cost = Callable[[Floats], Floats]


def _blurred(lead: Floats, blur: float) -> Floats:
    return 0.5 - lead / (2 * (blur + np.abs(lead)))


def _errors(lead: Floats) -> Floats:
    return 0.99 * (lead <= 0) + 0.01 * _blurred(lead, 0.01)  # on a tie, the most room


#: The spread of each population, and what it minimises. The hinge gives up on no point,
#: and so heads for the curve that gets all of them right, if there is one.
_STAGES: list[tuple[float, Cost]] = [
    (0.1, partial(_blurred, blur=0.02)),
    (0.02, partial(_blurred, blur=0.002)),
    (0.02, lambda lead: (1e-4 - lead).clip(0)),
    (0.005, _errors),
]


def polished(search: Search, guess: Floats) -> Floats:
    votes = search.fine.votes / np.abs(search.fine.votes).sum()
    votes *= 1 if votes @ np.sign(_distances(search, guess[None])[0]) >= 0 else -1
    basis = _basis(search, guess, np.abs(votes))
    low, high = np.transpose([param.bounds for param in search.params])

    def candidates(steps: Floats) -> Floats:
        return np.asarray(guess + steps @ basis.T).clip(low, high)

    def loss(cost: Cost, steps: Floats) -> Floats:
        leads = _distances(search, candidates(steps)) * np.sign(votes)
        total = (cost(leads) * np.abs(votes)).sum(axis=1)
        return np.where(search.is_broken(candidates(steps)), WORST, total)

    random, width = np.random.default_rng(1), basis.shape[1]
    leaders = np.zeros((1, width))
    for spread, cost in _STAGES:
        centre = leaders[loss(_errors, leaders).argmin()]
        cloud = centre + spread * random.standard_normal((8 * width + 12, width))
        cloud[: len(leaders)] = leaders
        leaders = np.vstack([leaders, evolve(partial(loss, cost), cloud, (-4, 4), rounds=50)[0]])
    return candidates(leaders[-1])


def _distances(search: Search, candidates: Floats) -> Floats:
    """Return each point's rough distance below each curve, at right angles, in scaled units."""
    (x, y), (dx, dy) = search.fine.columns, search.scale
    here, ahead = search.heights(candidates, x), search.heights(candidates, x + 1e-3 * dx)
    slope = np.nan_to_num((ahead - here) / (1e-3 * dy)).clip(-1e3, 1e3)
    return np.asarray(np.nan_to_num((here - y) / dy / np.sqrt(1 + slope**2))).clip(-9, 9)


def _basis(search: Search, guess: Floats, shares: Floats) -> Floats:
    """Return steps in the parameters that each move the curve alike, near the data.

    In these coordinates a long, narrow valley is round.
    """
    x, unit = search.fine.columns[0], np.maximum(np.abs(guess), 1e-9)
    # A linear parameter takes a whole step, which rounding cannot swamp. Others need a small one.
    nudges = np.where(search.is_linear, unit, np.minimum(1e-6 * unit, 1e-4 * search.scale[0]))
    heights = search.heights(np.vstack([guess, guess + np.diag(nudges)]), x)
    distance = _distances(search, guess[None])[0]
    nearness = np.sqrt(shares) / (1 + (distance / 0.1) ** 2)
    # Only this share of a rise is at right angles to the curve.
    rise = np.abs(heights[0] - search.fine.columns[1])
    across = np.where(rise > 0, np.abs(distance) / rise, 0)
    responses = (
        np.nan_to_num((heights[1:] - heights[0]) * across) * nearness / np.linalg.norm(nearness)
    )
    sizes = np.linalg.norm(responses, axis=1) + 1e-12
    directions, strengths, _ = np.linalg.svd(responses / sizes[:, None], full_matrices=False)
    return np.asarray((nudges / sizes)[:, None] * directions / np.maximum(strengths, 1e-10))
