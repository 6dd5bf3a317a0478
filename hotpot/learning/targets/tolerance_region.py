"""Grow or shrink a placed region until it holds a share of new rows, by the rule of ranks."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hotpot.learning.objectives.one_class import Placed
from hotpot.learning.samples.one_class import is_large, near_rank, stand_in, weights_of
from hotpot.learning.samples.sample import Sample
from hotpot.measuring.estimates import Share, mean_of
from hotpot.measuring.targets import Target
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats

#: In scaled units: margins closer than this are tied, and the edge keeps this far from a row.
_TIED, _CLEARANCE = 1e-9, 1e-6
#: The edge passes the last row that it must hold by this share of the way to the next.
_PAST_LAST_ROW = 0.1
#: A step aims this many times as far as seems needed, so as to bracket the answer.
_OVERSHOOT, _MOST_STEPS = 1.5, 30
#: Under a confidence, the most times that what grouped or weighted rows are worth is revised.
_MOST_REVISIONS = 6
#: Among this many independent rows or groups, leaving one out moves a share by about 0.001.
_MANY_UNITS = 1000
#: Sums of weights that should be equal may differ by this share.
_ROUNDING = 1e-12


class Sized(NamedTuple):
    theta: Floats
    #: The rows, or their stand-in, with each one's leave-out offset.
    cloud: Sample
    offsets: Floats
    #: How many independent rows they are all worth, for a share near the one that is held.
    worth: float


def sized(placed: Placed, whole: Sample, target: Target) -> Sized:
    cloud = stand_in(whole)
    theta = holding(placed, placed.theta, cloud.points, target.least)
    offsets = np.zeros(len(cloud.points))
    if not is_large(whole) or whole.weights.effective_rows(len(whole.points)) < _MANY_UNITS:
        offsets = placed.leave_out_offsets(theta, cloud)
    worth = _worth(placed, theta, whole, target)
    for _ in range(_MOST_REVISIONS):
        theta = _for_new_rows(placed, Sized(theta, cloud, offsets, worth), whole, target)
        # What the rows are worth depends on where the cut is, and a confidence must hold there.
        if not target.confidence or (revised := _worth(placed, theta, whole, target)) >= worth:
            break
        worth = revised
    return Sized(theta, cloud, offsets, worth)


def share_held(is_inside: Bools, cloud: Sample) -> Share:
    return mean_of(is_inside, cloud.weights, np.ones(len(is_inside), bool))


def expected_shares(margins: Floats, cloud: Sample, worth: float) -> tuple[Floats, Floats]:
    """Return falling margins, and the mean share of new rows that lie further in than each.

    For the r-th of n independent rows that is r/(n + 1) (Wilks, 1941). In terms of the row's
    midrank q = (r - 1/2)/n it is (q*n + 1/2)/(n + 1), which serves for any weights and groups.
    """
    order, weights = np.argsort(-margins), weights_of(cloud.points)
    each = weights
    if cloud.weights.counts is not None and cloud.weights.groups is None:
        each = weights / cloud.weights.counts  # a row's first and last repeats both have a rank
    ends, halves = np.cumsum(weights[order]), each[order] / 2
    midranks = np.column_stack([ends - weights[order] + halves, ends - halves]).ravel() / ends[-1]
    shares = np.maximum.accumulate((midranks * worth + 1 / 2) / (worth + 1))
    return margins[order].repeat(2), shares


def quantile_level(margins: Floats, weights: Floats, share: float | Floats) -> Floats:
    """Return the margin within which a share of the weight lies, interpolated between rows."""
    order = np.argsort(-margins)
    midranks = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    return np.asarray(np.interp(share, midranks, margins[order]))


def holding(placed: Placed, theta: Floats, points: Points, share: float) -> Floats:
    """Return the boundary, resized to hold a share of these points."""
    level = partial(quantile_level, weights=weights_of(points), share=share)
    return _resized(placed, theta, points, level)


def _worth(placed: Placed, theta: Floats, whole: Sample, target: Target) -> float:
    if whole.weights.is_simple:
        return whole.rows
    return share_held(placed.margins(theta, whole.points) >= 0, whole).worth(target.confidence)


def _for_new_rows(placed: Placed, start: Sized, whole: Sample, target: Target) -> Floats:
    """The region meets the target by its leave-out margins, and on the rows as they are too."""
    theta, cloud, offsets, worth = start
    weights, share = weights_of(cloud.points), _share_needed(target, worth)

    def level(margins: Floats) -> float:
        if target.confidence:  # one Newton step falls short at a corner, so it is doubled
            for_new_rows = _level_past(margins + 2 * offsets, weights, share)
        else:
            falling, shares = expected_shares(margins + offsets, cloud, worth)
            for_new_rows = float(np.interp(share, shares, falling)) - _CLEARANCE
        return min(for_new_rows, _level_past(margins, weights, share))

    if not is_large(whole):
        return _resized(placed, theta, cloud.points, level)
    # The stand-in shows by how much the rows flatter the fit. All of them then set its size.
    margins = placed.margins(theta, cloud.points)
    cut = quantile_level(margins + offsets * (2 if target.confidence else 1), weights, share)
    optimism = np.average(1.0 * (margins >= cut) - (margins + offsets >= cut), weights=weights)
    if not target.confidence:
        share = max(share, (share * (worth + 1) - 1 / 2) / worth)
    share = min(share + max(float(optimism), 0), 1)
    theta = holding(placed, theta, cloud.points, share)
    near = near_rank(whole, placed.margins(theta, whole.points), share).points
    return _resized(
        placed, theta, near, partial(_level_past, weights=weights_of(near), share=share)
    )


def _share_needed(target: Target, worth: float) -> float:
    """Return the least share of so many independent rows that bears out a target's confidence."""
    from scipy.optimize import bisect

    def is_met(share: float) -> bool:
        return bool(target.is_met(np.float64(share), np.float64(1 - share), 1 / worth))

    if not target.confidence or is_met(target.least):
        return target.least
    if not is_met(1):
        return 1.0
    return float(bisect(lambda share: is_met(share) - 1 / 2, target.least, 1, xtol=_ROUNDING / 10))


def _level_past(margins: Floats, weights: Floats, share: float) -> float:
    """Return a margin a little past the last row that is needed to make up a share."""
    order = np.argsort(-margins)
    ends = np.cumsum(weights[order])
    last = margins[order[np.searchsorted(ends, share * ends[-1] * (1 - _ROUNDING))]]
    beyond = margins[margins < last - _TIED]
    gap = last - beyond.max() if len(beyond) else (np.median(margins) - last) / len(margins)
    return float(last - max(_PAST_LAST_ROW * min(gap, 1), _TIED))


def _resized(
    placed: Placed, theta: Floats, points: Points, level: Callable[[Floats], float | Floats]
) -> Floats:
    """Move the edge, within its family, to the margin that ``level`` picks from the points'."""
    from scipy.optimize import brentq

    family, prior = placed.family, placed.family.prior
    if not len(prior.free):
        return theta

    def along(length: float, start: Floats, move: Floats) -> Floats:
        return np.asarray((start + length * move).clip(*prior.bounds))

    def miss(length: float, start: Floats, move: Floats) -> float:
        return float(level(placed.margins(along(length, start, move), points)))

    here = float(level(placed.margins(theta, points)))
    for _ in range(_MOST_STEPS):
        if abs(here) < _TIED / 10:
            break
        move = -_OVERSHOOT * here * family.sliding_step(theta, placed.summary)
        move /= max(np.abs(move[prior.free] / prior.widths[prior.free]).max(), 1)
        if not family.is_allowed(along(1, theta, move)[None])[0]:
            move /= 2 * _OVERSHOOT  # the answer may lie short of what is forbidden
        if not family.is_allowed(along(1, theta, move)[None])[0]:
            break
        there = miss(1, theta, move)
        if here * there < 0:
            return along(brentq(miss, 0, 1, (theta, move), xtol=_TIED, disp=False), theta, move)
        theta, here = along(1, theta, move), there
    return theta
