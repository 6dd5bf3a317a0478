"""The rows of one class, and the smaller sets that stand in for very many."""

from dataclasses import replace

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.samples.sample import Extent, Sample
from hotpot.learning.samples.summary import FEW_ROWS
from hotpot.learning.search.family import scattered
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Ints

#: A subsample has this many rows, which give any share a standard error of 0.005 or less.
_SUBSAMPLE = 10_000
#: Rows within this share of a cut's rank are near it. That is five of those standard errors.
_BAND = 0.025


def cloud_of(points: Points, weights: Weights, extent: Extent) -> Sample:
    """Sort the rows and merge repeats, if they are few, so that a count is exactly a repeat."""
    if len(points) > FEW_ROWS:
        return Sample(points, weights, extent)
    parts = [*points.columns, weights.importance, weights.groups]
    keys = np.array([part for part in parts if part is not None])
    order = np.lexsort(keys)
    is_first = np.append(True, np.diff(keys[:, order]).any(axis=0))
    repeats = None if weights.counts is None else weights.counts[order]
    counts = np.bincount(np.cumsum(is_first) - 1, repeats).astype(float)
    kept = order[is_first]
    return Sample(points[kept], replace(weights[kept], counts=counts), extent)


def weights_of(points: Points) -> Floats:
    return np.ones(len(points)) if points.weights is None else points.weights


def is_large(cloud: Sample) -> bool:
    return len(cloud.points) > FEW_ROWS


def stand_in(cloud: Sample) -> Sample:
    """Return few rows as they are. Of very many, return a grid's centroids or, since those have no
    groups and no importance, a subsample."""
    if not is_large(cloud):
        return cloud
    if cloud.weights.is_simple:
        return Sample(cloud.fine, Weights(counts=cloud.fine.weights), cloud.extent)
    return _subsample(cloud)


def near_rank(cloud: Sample, margins: Floats, share: float) -> Sample:
    """Return the rows near the cut that holds a share, and one for all the rest on each side."""
    weights = weights_of(cloud.points)
    ends = np.clip(1 - share + np.array([-_BAND, _BAND]), 0, 1)
    low, high = np.quantile(margins[_drawn(cloud)], ends)
    is_outside, is_inside = margins < low, margins > high
    if ends[0] == 0:  # the cut may lie beyond every row of the subsample
        is_outside[:] = False
    if ends[1] == 1:
        is_inside[:] = False
    near = np.flatnonzero(~(is_outside | is_inside))
    kept = np.append(near, [margins.argmin(), margins.argmax()])
    counts = np.append(weights[near], [weights[is_outside].sum(), weights.sum(where=is_inside)])
    return Sample(cloud.points[kept[counts > 0]], Weights(counts=counts[counts > 0]), cloud.extent)


def _subsample(cloud: Sample) -> Sample:
    rows, groups = _drawn(cloud), cloud.weights.groups
    weights = Weights(groups=None if groups is None else groups[rows])
    return Sample(cloud.points[rows], weights, cloud.extent)


def _drawn(cloud: Sample) -> Ints:
    """Draw rows in proportion to their weights, evenly but with no period that rows could share."""
    places, weights = np.sort(scattered(_SUBSAMPLE, 1)[0]), cloud.points.weights
    if weights is None:
        return np.asarray(places * len(cloud.points), int)
    ends = np.cumsum(weights)
    return np.asarray(np.searchsorted(ends, places * ends[-1]))
