"""Make a closed shape close round its class, even where no row of another says that it must."""

from dataclasses import replace

import numpy as np

from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.trend import Trend
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.family import scattered
from hotpot.rules.closed import closed_side
from hotpot_core.angle import Points

#: The fence stands this many times as far out as all but this share of the class, on each side.
_ROOM, _TAIL = 2.5, 0.01
#: Its posts together weigh this share of the class.
_POSTS, _WEIGHT = 40, 0.25


def fenced(estimate: Estimate, sample: Sample) -> Sample | None:
    """If a closed shape runs far past its class, return the sample with a fence of the other."""
    region, points = estimate.located.region, sample.fine
    typical = region.at([float(np.median(column)) for column in points.columns[2:]])
    if (is_positive := closed_side(typical, points.centre, points.scale)) is None:
        return None
    trend = Trend(points[points.is_positive == is_positive])
    own = trend.removed()
    weights, shares = np.abs(own.votes), [_TAIL, 1 - _TAIL]
    ends = np.quantile(own.columns, shares, axis=1, weights=weights, method="inverted_cdf")
    if not np.ptp(ends, axis=0).all():
        return None
    turns = 2 * np.pi * np.arange(_POSTS) / _POSTS
    square = np.array([np.cos(turns), np.sin(turns)])
    square /= np.abs(square).max(axis=0)
    places = (ends.mean(axis=0) + square.T * np.ptp(ends, axis=0) / 2 * _ROOM).T
    at = trend.restored(places, scattered(_POSTS, 1)[0])
    if not (region.holds(region.margin(at)) == is_positive).any():
        return None
    each = np.full(_POSTS, _WEIGHT * weights.sum() / _POSTS)
    posts = Points(at, np.full(_POSTS, not is_positive), each)
    twin = sample.with_points(replace(posts, centre=points.centre, scale=points.scale))
    twin.side = 1 if estimate.located.positive_is_inside else -1
    return twin
