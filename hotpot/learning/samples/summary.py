"""Small weighted stand-ins for a data set.

A random sample would depend on the order of the rows and could lose a rare class.
Merging and gridding do neither.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import iadd

import numpy as np

from hotpot.learning.samples.points import EXACT, UncertainPoints, uncertain
from hotpot.learning.search.family import DIFFERENCE_STEP, LARGEST_MARGIN, scattered
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Ints, Pair, in_halves

#: Up to this many rows are sorted and merged, so that a count of 2 is exactly a repeated row.
FEW_ROWS = 30_000
#: The share left out at each end in scaling. It is not round, so that no rank falls just on it.
_TAIL = 1 / np.pi**2
#: For normal data, half the range of the rest is this share of two standard deviations.
_MIDDLE = 0.64
#: Margins are told apart from 2**-34 to 2**6 of the scaled unit, in steps of half an octave.
_LEAST_MARGIN, _MARGIN_STEPS = 2.0**-34, 80
#: Cells to a side of the grid that is then cut into layers by the margin.
_CELLS_ALONG = 12
#: Where cells are cut by covariates or errors too, there are about this many times as many,
#: and no fewer than this to a side.
_MORE_CELLS, _FEWEST_CELLS = 3, 3
#: For an uncertain row, no layer is thinner than this share of its spread.
_THINNEST_LAYER = 0.25
#: The most that adding up a cell's rows can change their mean, as a share of it.
_MEAN_ROUNDING = 1e-9
#: A centroid is moved back to its margin only if that is nearer than this, in scaled units.
_LONGEST_CORRECTION = 0.1


def merged(points: Points) -> Points:
    """Sort the rows and merge repeats, if they are few."""
    if len(points) > FEW_ROWS:
        return points
    kinds = (points.kinds,) if isinstance(points, UncertainPoints) else ()
    keys = np.array([*kinds, points.is_positive, *points.columns])
    points, keys = points[order := np.lexsort(keys)], keys[:, order]
    is_new = np.concatenate([[True], (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    weights = np.bincount(np.cumsum(is_new) - 1, points.weights).astype(float)
    return replace(points[is_new], weights=weights)


def standardised(points: Points) -> Points:
    """Centre and scale on the middle 80%. For normal data the unit is two standard deviations."""
    (c1, s1), (c2, s2) = (middle(column, points.weights) for column in points.columns[:2])
    return replace(points, centre=(c1, c2), scale=(s1, s2))


def middle(column: Floats, weights: Floats | None) -> Pair:
    """Return a column's centre and scale."""
    if weights is None:  # two partitions are several times quicker than a sort
        values, tail = column.copy(), int(_TAIL * len(column))
        values.partition(tail)
        low, upper = values[tail], values[tail:]
        upper.partition(len(upper) - 1 - tail)
        high = upper[-1 - tail]
    else:
        low, high = np.quantile(column, [_TAIL, 1 - _TAIL], weights=weights, method="inverted_cdf")
    if low == high:  # most values are equal
        low, high = column.min(), column.max()
    return float(low / 2 + high / 2), float(high / 2 - low / 2) / _MIDDLE or 1.0


def _half_octaves(size: Floats) -> Ints:
    """Return a float's exponent and leading bit, which cost a fifth of what a logarithm does."""
    return size.view(np.int64) >> (np.finfo(float).nmant - 1)


def gridded(points: Points, cells: int, most: int = 0) -> Points:
    """Return each class's centroid and weight in each cell of a grid, unless the points are few."""
    return points if len(points) <= most else _centroids(points, cells, None)[0]


def focused(points: Points, margin: Callable[[Points], Floats]) -> Points:
    """Return centroids of cells that grow thinner towards a boundary.

    The rows next to the boundary, which alone decide where a sharp one lies, stay as they are.
    """
    found, wanted = _centroids(points, _CELLS_ALONG, margin)
    # A centroid lies off the middle of a curved cell, so move it back to the cell's mean margin.
    is_near = np.abs(wanted) < 1
    for _ in range(2):
        here, columns = margin(found), found.columns
        slopes = []
        for axis, scale in enumerate(points.scale):
            moved = list(columns)
            moved[axis] = columns[axis] + DIFFERENCE_STEP * scale
            slopes.append((margin(replace(found, columns=tuple(moved))) - here) / DIFFERENCE_STEP)
        with np.errstate(all="ignore"):
            steps = np.multiply(slopes, (wanted - here) / np.square(slopes).sum(axis=0))
        steps = np.where(is_near & (np.abs(steps) < _LONGEST_CORRECTION).all(axis=0), steps, 0)
        first, second = np.array(columns[:2]) + steps * np.array(points.scale)[:, None]
        found = replace(found, columns=(first, second, *columns[2:]))
    return found[(margin(found) >= 0) == (wanted >= 0)]


def pooled(summaries: list[Points], share: float) -> Points:
    """Return several sets of points as one, with their weights multiplied by ``share``."""
    columns, frame = tuple(np.hstack([each.columns for each in summaries])), summaries[0]
    signed: Floats = np.concatenate([each.votes for each in summaries]) * share
    found = Points(columns, signed > 0, np.abs(signed), frame.centre, frame.scale)
    if not isinstance(frame, UncertainPoints):
        return found
    kinds = [
        s.kinds if isinstance(s, UncertainPoints) else np.full(len(s), EXACT) for s in summaries
    ]
    return uncertain(found, np.concatenate(kinds), frame.true_values)


def cells_along(z: Array, cells: int) -> Array:
    """Number the cells of a scaled column, from 0 to ``cells``. They grow away from its centre."""
    along = z.astype(np.float32)
    along /= 1 + np.abs(along)
    # The odd offset keeps cell edges off the round numbers that data favour.
    return np.asarray(np.floor(along * (cells / 2) + (cells / 2 + 1 / np.pi)))


def _strata(points: Points, cells: int) -> tuple[Ints | None, int]:
    """Tell apart the rows that differ in a covariate, or in the size of their errors.

    Also return how many cells the features then get to a side.
    """
    others = list(points.columns[2:])
    if isinstance(points, UncertainPoints):
        others.append(points.spreads)
    if not others:
        return None, cells
    cells = max(round((_MORE_CELLS * cells**2) ** (1 / (2 + len(others)))), _FEWEST_CELLS)
    strata = np.zeros(len(points), np.intp)
    for column in others:
        centre, scale = middle(column, None)
        z = ((column - centre) / scale).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
        strata = strata * (cells + 1) + cells_along(z, cells).astype(np.intp)
    return (np.cumsum(np.bincount(strata) > 0) - 1)[strata], cells


def _centroids(
    points: Points, cells: int, margin: Callable[[Points], Floats] | None
) -> tuple[Points, Floats]:
    """Return the centroids, and their mean margins."""
    layers, width = 2 * _MARGIN_STEPS if margin else 1, len(points.columns)
    strata, cells = _strata(points, cells)
    in_stratum = 2 * layers * (cells + 1) ** 2
    size = in_stratum if strata is None else in_stratum * (int(strata.max()) + 1)
    lowest = _half_octaves(np.array(_LEAST_MARGIN))

    indices = np.empty(len(points), np.intp) if isinstance(points, UncertainPoints) else None

    def add_up(parts: list[slice]) -> Floats:
        totals = np.zeros((2 + width, size))
        for rows in parts:
            chunk = points[rows]
            amounts = [chunk.scaled(axis).clip(-LARGEST_MARGIN, LARGEST_MARGIN) for axis in (0, 1)]
            cell = chunk.is_positive.astype(np.float32)
            for z in amounts:
                cell = cell * (cells + 1) + cells_along(z, cells)
            index = cell.astype(np.intp)
            amounts += chunk.columns[2:]
            if margin:
                amounts.append(np.nan_to_num(margin(chunk)).clip(-LARGEST_MARGIN, LARGEST_MARGIN))
                sizes = np.abs(amounts[-1])
                if isinstance(chunk, UncertainPoints):
                    sizes = np.maximum(sizes, _THINNEST_LAYER * chunk.spreads)
                steps = (_half_octaves(sizes) - lowest).clip(0, _MARGIN_STEPS - 1)
                index = index * layers + 2 * steps + (amounts[-1] >= 0)
            if strata is not None:
                index += strata[rows] * in_stratum
            if indices is not None:
                indices[rows] = index
            np.add.at(totals[0], index, 1.0 if chunk.weights is None else chunk.weights)
            for sums, amount in zip(totals[1:], amounts, strict=False):
                np.add.at(sums, index, amount if chunk.weights is None else amount * chunk.weights)
        return totals

    totals = reduce(iadd, in_halves(add_up, len(points)))
    used = np.flatnonzero(totals[0])
    weights, means = totals[0, used], totals[1:, used] / totals[0, used]
    first, second = (points.centre[axis] + points.scale[axis] * means[axis] for axis in (0, 1))
    covariates = (_as_in_rows(*each) for each in zip(means[2:], points.columns[2:], strict=False))
    centroids = Points(
        (first, second, *covariates),
        used % in_stratum >= in_stratum // 2,
        weights,
        points.centre,
        points.scale,
    )
    if isinstance(points, UncertainPoints):
        # Each takes the true values of one of its rows. Of several writes, the last stands.
        order, kinds = (
            np.argsort(scattered(min(len(points), FEW_ROWS), 1)[0]),
            np.empty(size, np.intp),
        )
        kinds[indices] = points.kinds
        kinds[np.asarray(indices)[order]] = points.kinds[order]  # few rows are sorted
        centroids = uncertain(centroids, kinds[used], points.true_values)
    return centroids, means[-1]


def _as_in_rows(means: Floats, column: Floats) -> Floats:
    """The mean of equal values may be rounded past them, and a switch such as sex >= 1 tells."""
    found = means.copy()
    for end in (column.min(), column.max()):
        found[np.isclose(means, end, rtol=_MEAN_ROUNDING, atol=0)] = end
    return found
