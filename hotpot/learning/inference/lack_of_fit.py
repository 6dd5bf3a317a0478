"""Test whether the labels follow a boundary of the fitted shape, or one that bends away from it.

This is the score test for added terms (Pregibon, 1982). Its variance comes from the residuals, by
independent unit (Boos, 1992), so it holds with weights, groups and labels that have no noise. The
terms depend only on a row's place along the boundary: noise of another form is no lack of fit.
"""

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.inference.optimizer import Estimate
from hotpot.learning.objectives.binary import SHARPNESS
from hotpot.learning.samples.sample import Sample, margins_and_gradients
from hotpot_core.arrays import Floats

#: The added terms are polynomials of up to this degree, which lets a line bend into an S.
_DEGREE = 3
#: Of the bends that the shape cannot make itself, this many of the largest are tested.
_BENDS = 2
#: A bend with less than this share of the polynomials' sum of squares is rounding error.
_NEGLIGIBLE = 1e-9


def lack_of_fit(estimate: Estimate, sample: Sample) -> float | None:
    """Return the test's p-value, or None if the rows cannot show any bend."""
    residuals, variances, jacobian = sample.linearised(estimate)
    margins, feet = _feet(estimate, sample)
    # The log-odds is a function of sharpness times margin, so this is its slope in the margin.
    rates = np.divide(jacobian[SHARPNESS], margins, out=np.zeros(len(margins)), where=margins != 0)
    weights = variances * sample.weights.each(len(margins))
    if not (information := weights * rates**2).any():
        return None
    added = _polynomials(feet, information) * rates
    bends = _largest_bends(added, jacobian[estimate.posterior.prior.free], weights)
    scores = bends * residuals
    if not (scores @ sample.weights.each(len(margins))).any():
        return None
    return score_test(scores, sample.weights)


def score_test(scores: Floats, weights: Weights) -> float:
    """Return the p-value that some terms' scores, by term and row, sum to zero but for chance."""
    from scipy.special import chdtrc

    total = scores @ weights.each(scores.shape[1])
    statistic = total @ np.linalg.pinv(weights.covariance(scores)) @ total
    return float(chdtrc(len(total), statistic))


def _feet(estimate: Estimate, sample: Sample) -> tuple[Floats, Floats]:
    """Return each row's margin and, by one Newton step, the boundary's nearest point to it."""
    points = sample.true_in_frame_of(estimate)
    [margins], gradients = margins_and_gradients(estimate.family, estimate.theta[None], points)
    with np.errstate(all="ignore"):
        steps = gradients[:, 0] * margins / np.square(gradients[:, 0]).sum(axis=0)
    places = np.array([points.scaled(0), points.scaled(1)])
    return _finite(margins), places - _finite(steps)


def _polynomials(feet: Floats, weights: Floats) -> Floats:
    """Return powers of the feet's coordinates, which level off beyond the rows that matter."""
    offsets = feet - np.average(feet, axis=1, weights=weights)[:, None]
    spread = np.sqrt(np.average(np.square(offsets).sum(axis=0), weights=weights)) or 1.0
    first, second = offsets / np.hypot(2 * spread, np.hypot(*offsets))
    return np.array(
        [first**i * second**j for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]
    )


def _largest_bends(added: Floats, fitted: Floats, weights: Floats) -> Floats:
    """Return the leading principal components of what the fitted terms leave of the added ones."""
    sizes = np.sqrt(np.square(fitted) @ weights)
    fitted = fitted[sizes > 0] / sizes[sizes > 0, None]
    weighted = fitted * weights
    left = added - added @ weighted.T @ np.linalg.pinv(fitted @ weighted.T) @ fitted
    squares, directions = np.linalg.eigh((left * weights) @ left.T)
    is_real = squares > _NEGLIGIBLE * (np.square(added) @ weights).sum()
    return np.asarray((directions[:, is_real] / np.sqrt(squares[is_real])).T[-_BENDS:] @ left)


def _finite(values: Floats) -> Floats:
    return np.nan_to_num(values, posinf=0, neginf=0)
