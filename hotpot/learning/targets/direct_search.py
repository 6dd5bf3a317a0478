"""Search directly for the most rows at a precision or NPV that only the tail of a class has.

The likelihood places a boundary where the classes meet. Far from there the purest boundary may
have another slope, or its sides may have to move by different amounts, and no slide finds it.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.learning.search.descent import Estimate
from hotpot.learning.targets.sliding import bootstrap_weights, weights_by_class
from hotpot.measuring.targets import Target
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: Differential evolution (Storn and Price, 1997): members for each free coordinate, as its
#: authors advise, and generations.
_MEMBERS_PER_COORDINATE, _GENERATIONS = 10, 40
#: The first members lie about the starts, from this near to this far in the prior's widths.
_NEAREST, _FARTHEST = 0.01, 1.0
#: Searches on reweighted rows, for a covariance. With 20, a standard error is good to a sixth.
_REPLICATES = 20


def search_tail(
    estimate: Estimate, starts: Floats, points: Points, target: Target, allowance: float
) -> Floats:
    """Return the boundary with the most merit that is found about some starts.

    ``allowance`` is the wrong weight that new rows are expected to add to the count.
    """
    from scipy.optimize import Bounds, differential_evolution

    family, free, totals = estimate.family, estimate.family.prior.free, points.class_weights
    at, by_class = family.coordinates(points), np.transpose(weights_by_class(points))

    def with_free(values: Floats) -> Floats:
        thetas = np.tile(estimate.theta, (len(values), 1))
        thetas[:, free] = values
        return thetas

    def loss(values: Any) -> Any:  # SciPy gives a column for each member
        thetas = with_free(values.T)
        with np.errstate(all="ignore"):
            margins = family.margin(thetas, at)
        true, false = ((margins >= 0) @ by_class).T
        is_allowed = family.is_allowed(thetas) & ~np.isnan(margins).any(axis=1)
        return np.where(is_allowed, -target.merit(true, false, totals, allowance), 1)

    random, count = np.random.default_rng(0), _MEMBERS_PER_COORDINATE * len(free)
    widths, centres = family.prior.widths[free], starts[:, free]
    spreads = np.geomspace(_NEAREST, _FARTHEST, count)[:, None] * widths
    members = np.resize(centres, spreads.shape) + spreads * random.standard_normal(spreads.shape)
    members = np.vstack([centres, members])
    found = differential_evolution(
        loss,
        Bounds(members.min(axis=0) - widths, members.max(axis=0) + widths),
        init=members,
        maxiter=_GENERATIONS,
        tol=0,
        seed=0,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
    theta: Floats = with_free(found.x[None])[0]
    return theta


def tail_covariance(
    found: Estimate, points: Points, target: Target, unit: float, allowance: float
) -> Floats:
    """Return the mean square by which the search's result moves when the rows are reweighted."""
    random, moves = np.random.default_rng(0), []
    for _ in range(_REPLICATES):
        drawn = replace(points, weights=unit * bootstrap_weights(points, unit, random))
        moves.append(search_tail(found, found.theta[None], drawn, target, allowance) - found.theta)
    free = np.array(moves)[:, found.family.prior.free]
    return np.asarray(free.T @ free / _REPLICATES)
