"""Find the parameters that only the prior holds back, as where a covariate separates the classes.

The likelihood then never falls on one side (Albert and Anderson, 1984), though the draws end. So
each coordinate is held far out, and the others are fitted again: its profile likelihood.
"""

from copy import copy

import numpy as np

from hotpot.learning.inference.prior import FIXED, Prior
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.search.descent import Estimate, descend
from hotpot.learning.search.family import Unbounded
from hotpot_core.arrays import Floats

#: How far out, in the prior's widths.
_FAR = 6
#: The rows allow that if the log-likelihood falls by less than this: half of chi-squared at 90%.
_ALLOWED_FALL = 1.353
#: A coordinate that is this many standard errors from there is not tried.
_OUT_OF_REACH = 100
#: The share of the draws beyond each end of a 90% interval.
_TAIL = 0.05


def separated_sides(estimate: Estimate, states: Floats) -> Unbounded:
    """``states`` are the posterior's draws."""
    family, prior = estimate.family, estimate.posterior.prior
    if not family.shape.covariates:
        return {}
    count = len(family.shape.free)
    low, high = np.quantile(
        family.parameters(states[:, :SHARPNESS])[:, :count], [_TAIL, 1 - _TAIL], 0
    )
    is_open, least = np.zeros((2, count), bool), _misfit(estimate)
    for place in family.prior.free:
        own, pulls = prior.coordinates[place], estimate.covariance[place]
        if np.isfinite(own.period) or _FAR * own.scale > _OUT_OF_REACH * np.sqrt(pulls[place]):
            continue
        held = copy(estimate.posterior)
        coordinates = list(prior.coordinates)
        coordinates[place] = FIXED
        held.prior = Prior(tuple(coordinates))
        starts = estimate.state + np.outer([-1, 1], pulls / pulls[place] * _FAR * own.scale)
        starts[:, SHARPNESS:] = estimate.state[SHARPNESS:]
        for far in descend(held, starts):
            if _misfit(far) < least + _ALLOWED_FALL:
                values = family.parameters(far.theta[None])[0, :count]
                is_open |= [values < low - (high - low) / 2, values > high + (high - low) / 2]
    each = zip(family.shape.free, is_open.T.tolist(), strict=True)
    return {name: (below, above) for name, (below, above) in each if below or above}


def _misfit(estimate: Estimate) -> float:
    posterior, state = estimate.posterior, estimate.state[None]
    return float(posterior.loss(state)[0] - posterior.prior.loss(state)[0])
