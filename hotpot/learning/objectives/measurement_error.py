"""What a point's uncertain place does to its margin.

The margin's mean m and variance v are taken at a pair of points along each uncertain direction
(Arasaratnam and Haykin, 2009), which allows for a bent boundary. A logistic curve of sharpness k,
averaged over that variance, is then close to the same curve at ``m / sqrt(1 + c*v*k**2)``.
"""

from dataclasses import replace

import numpy as np

from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: That c: a logistic curve is nearest a normal distribution whose deviation is 1.702 (Haley, 1952).
_NORMAL_TO_LOGISTIC = 1 / 1.702**2
#: A direction with less than this share of a column's variance left is rounding error.
_NEGLIGIBLE = 1e-12


def spread_points(points: Points) -> Points:
    """Return several copies of the points, one after another, that have their covariance."""
    assert points.covariances is not None
    left, moves = points.covariances.transpose(1, 2, 0).copy(), []
    for place, variances in enumerate(np.einsum("nii->in", points.covariances)):
        if (is_felt := left[place, place] > _NEGLIGIBLE * np.abs(variances)).any():
            # Cholesky's method, which goes on past a direction that is certain.
            move = np.where(is_felt, left[place], 0) / np.sqrt(
                np.where(is_felt, left[place, place], 1)
            )
            left -= move[:, None] * move
            moves.append(move)
    here, reach = np.array(points.columns), np.sqrt(len(moves))
    copies = [here + way * reach * move for move in moves for way in (1, -1)] or [here]
    return replace(
        points,
        columns=tuple(np.hstack(copies)),
        is_positive=np.tile(points.is_positive, len(copies)),
        weights=None,
        covariances=None,
    )


def by_copy(values: Floats, count: int) -> Floats:
    """Split the last axis, which is of `spread_points`, by copy and then by point."""
    return values.reshape(*values.shape[:-1], -1, count)


def shrinking(variances: Floats, sharpness: Floats) -> Floats:
    """Return the factor by which margins of these variances count for less."""
    return np.asarray(1 / np.sqrt(1 + _NORMAL_TO_LOGISTIC * variances * sharpness**2))


def blurred(margins: Floats, slopes: Floats, sharpness: Floats) -> tuple[Floats, Floats, Floats]:
    """Given margins and their derivatives by copy, return those that the link takes, and the
    factor by which each shrank."""
    means = margins.mean(axis=-2)
    offsets = margins - means[:, None]
    factors = shrinking(np.square(offsets).mean(axis=-2), sharpness)
    growth = (offsets[:, None] * slopes).mean(axis=-2)  # half the variance's derivative
    drag = _NORMAL_TO_LOGISTIC * means * (sharpness * factors) ** 2
    return (
        means * factors,
        (slopes.mean(axis=-2) - growth * drag[:, None]) * factors[:, None],
        factors,
    )
