"""The score test for added terms (Pregibon, 1982).

Its variance comes from the residuals, by independent unit (Boos, 1992), so it holds with weights,
groups and labels that have no noise.
"""

import numpy as np

from hotpot.data.weights import Weights
from hotpot_core.arrays import Floats

#: A term with less than this share of the added ones' sum of squares is rounding error.
_NEGLIGIBLE = 1e-9


def score_test(scores: Floats, weights: Weights) -> float:
    """Return the p-value that some terms' scores, by term and row, sum to zero but for chance."""
    return chi_squared_test(scores @ weights.each(scores.shape[1]), weights.covariance(scores))


def chi_squared_test(totals: Floats, covariance: Floats) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(len(totals), totals @ np.linalg.pinv(covariance) @ totals))


def new_parts(added: Floats, fitted: Floats, weights: Floats) -> Floats:
    """Return the principal components, the largest last, of what fitted terms leave of added ones.

    Both are by term and row. ``weights`` are the rows' own, times their variances.
    """
    sizes = np.sqrt(np.square(fitted) @ weights)
    fitted = fitted[sizes > 0] / sizes[sizes > 0, None]
    weighted = fitted * weights
    left = added - added @ weighted.T @ np.linalg.pinv(fitted @ weighted.T) @ fitted
    squares, directions = np.linalg.eigh((left * weights) @ left.T)
    is_real = squares > _NEGLIGIBLE * (np.square(added) @ weights).sum()
    return np.asarray((directions[:, is_real] / np.sqrt(squares[is_real])).T @ left)


def least_of(p_values: list[float | None]) -> float | None:
    """Return one p-value for several tests, by Bonferroni's rule. None is a test not made."""
    known = [each for each in p_values if each is not None]
    return min(min(known) * len(known), 1) if known else None
