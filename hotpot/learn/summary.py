"""Small weighted stand-ins for a data set.

A random sample would depend on the order of the rows and could lose a rare class.
Merging and gridding do neither.
"""

from dataclasses import replace

import numpy as np

from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Pair, chunks

#: Up to this many rows are used as they are.
FEW_ROWS = 12_000


def merged(points: Points) -> Points:
    """Sort the rows and merge repeats, so that a weight of 2 equals a repeated row exactly."""
    points = points[np.lexsort((*points.columns, points.is_second))]
    keys = np.array([*points.columns, points.is_second])
    is_new = np.concatenate([[True], (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    weights = np.bincount(np.cumsum(is_new) - 1, points.weights).astype(float)
    return replace(points[is_new], weights=weights)


def standardised(points: Points) -> Points:
    """Centre and scale on the middle 80%. For normal data the unit is two standard deviations."""
    (c1, s1), (c2, s2) = (_middle(column) for column in points.columns)
    return replace(points, centre=(c1, c2), scale=(s1, s2))


def _middle(column: Floats) -> Pair:
    values, last = column.copy(), len(column) - 1
    for share in (0.1, 0.01, 1e-9, 0):  # wider, where most values are equal
        tail = min(int(np.ceil(share * last)), last // 2)
        values.partition(tail)
        low = float(values[tail])
        values.partition(last - tail)
        high = float(values[last - tail])
        if low < high:
            return low / 2 + high / 2, (high / 2 - low / 2) / 0.64
    return low, 1.0


def gridded(points: Points, cells: int, limit: float) -> Points:
    """Return each class's centroid and weight in each cell of a grid, in scaled coordinates.

    The cells grow with distance from the centre, and coordinates stop at ``limit``.
    """
    size = 2 * (cells + 1) ** 2
    total = np.zeros((3, size))
    for rows in chunks(len(points)):
        chunk = points[rows]
        weights = np.ones(len(chunk)) if chunk.weights is None else chunk.weights
        z = [chunk.scaled(axis).clip(-limit, limit) for axis in (0, 1)]
        cell = chunk.is_second.astype(np.intp)
        for along in z:
            cell *= cells + 1
            # The odd offset keeps cell edges off the round numbers that data favour.
            cell += (along / (1 + np.abs(along)) * (cells / 2) + (cells / 2 + 0.3183)).astype(int)
        for sums, values in zip(total, (weights, z[0] * weights, z[1] * weights), strict=True):
            np.add.at(sums, cell, values)
    used = np.flatnonzero(total[0])
    weights, first, second = total[:, used]
    return Points((first / weights, second / weights), used >= size // 2, weights)


def condensed(points: Points, cells: int, limit: float) -> Points:
    """Return the points themselves, in scaled coordinates, or a grid if there are many."""
    if len(points) > FEW_ROWS:
        return gridded(points, cells, limit)
    first, second = (points.scaled(axis).clip(-limit, limit) for axis in (0, 1))
    return Points((first, second), points.is_second, points.weights)
