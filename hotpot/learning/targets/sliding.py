"""Slide a boundary, within its family, until it meets a target."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.family import Family, Located
from hotpot.measuring.targets import Target, tally
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, chunks

#: A slide is Newton's method. It ends after this many steps, or with a step this small beside the
#: prior's widths. Straight boundaries take two.
_MOST_STEPS, _SETTLED = 15, 1e-5
#: A slide runs on this far past the last row, in scaled units.
_OVERRUN = 0.1
#: Rows tie if their distances differ by this share, which is well above rounding.
_TIE = 1e-10
#: A boundary keeps this share of a gap clear of the rows at its ends, so that rounding the printed
#: constants moves no row across it.
_CLEARANCE = 0.1
#: Less than this share of a rank is not worth interpolating for.
_LEAST_SPARE_RANK = 0.01
#: One Newton step understates how far a row has pulled a corner. With it doubled, a box meets a
#: target at 95% confidence in 95.3% of 300 studies, and without in 93.3%.
_STEPS_UNDER_CONFIDENCE = 2
#: A gamma draw for a row that counts as less than this would be nearly zero, so none is made.
_LEAST_DRAWN_ROWS = 0.01

#: Given a boundary, how each row's margin would differ had the fit been made without that row.
LeaveOneOut = Callable[[Floats], Floats]


class Path(NamedTuple):
    """What a slide passes through: stretches of distance, with the weight called positive."""

    ends: Floats
    true: Floats
    false: Floats

    @property
    def is_open(self) -> Bools:
        """Rows that tie leave stretches with no room in them."""
        return np.asarray(np.diff(self.ends) > _TIE * (np.abs(self.ends[1:]) + _OVERRUN))

    def middle(self, stretch: int) -> float:
        """Return a distance within a stretch: none at all, if the boundary is well inside it."""
        start, end = self.ends[stretch : stretch + 2]
        room = _CLEARANCE * (end - start)
        return 0.0 if start + room < 0 < end - room else float(start + end) / 2


def weights_by_class(points: Points) -> tuple[Floats, Floats]:
    """Return each row's weight as a positive and as a negative, of which one is zero."""
    signed_weights = points.votes
    return signed_weights.clip(0), (-signed_weights).clip(0)


def path(
    family: Family, theta: Floats, step: Floats, points: Points, offsets: Floats | int
) -> Path:
    """Follow a slide by multiples of ``step``, as if each margin changed at a steady rate."""
    at = family.coordinates(points)
    with np.errstate(all="ignore"):
        here, there = family.margin(theta + np.outer([0, family.step], step), at)
        rates, here = (there - here) / family.step, here + offsets
        times = -here / rates
    is_moving = np.isfinite(times) & np.isfinite(rates)
    order = np.flatnonzero(is_moving)[np.argsort(times[is_moving])]
    is_called, times = np.where(is_moving, rates < 0, here >= 0), times[order]
    true, false = (
        np.cumsum(np.append(weights @ is_called, np.sign(rates[order]) * weights[order]))
        for weights in weights_by_class(points)
    )
    first, last = times[[0, -1]] if len(times) else (0, 0)
    return Path(np.hstack([min(first, 0) - _OVERRUN, times, max(last, 0) + _OVERRUN]), true, false)


def distance_to(target: Target, along: Path, totals: tuple[float, float], unit: float) -> float:
    """Return the farthest that a slide, which raises the opposite rate, can go on target."""
    target = target.in_sample(totals)
    merits = np.where(along.is_open, target.merit(along.true, along.false, totals, unit), -1)
    tied = np.flatnonzero(merits == merits.max())
    if merits.max() < 1 or tied[-1] == len(merits) - 1 or merits.max() == 2:
        return along.middle(tied[0])  # there is nothing to gain by going further
    last = tied[-1]
    start, end = along.ends[last : last + 2]
    if unit and not target.confidence:
        # The mean falls by a whole rank at the next row. Interpolate towards the one after.
        right, wrong = tally(target.measure, along.true, along.false, totals)
        means = right / (right + wrong + unit)
        later = np.flatnonzero(means[last + 1 :] != means[last + 1])
        spare, fall = means[last] - target.least, means[last] - means[last + 1]
        if len(later) and _LEAST_SPARE_RANK * fall < spare < fall:
            return float(end + spare / fall * (along.ends[last + 1 + later[0]] - end))
    return float(end - _CLEARANCE * (end - start))


def slide(
    family: Family,
    theta: Floats,
    summary: Points,
    distance: Callable[[Floats, Floats], float],
    merit: Callable[[Floats], float],
) -> Floats:
    """Slide until ``distance`` asks for no more; return the last boundary whose merit is 1 up.

    Margins bend, so each slide is only a step of Newton's method.
    """
    best, prior = (min(merit(theta), 1), 0, theta), family.prior
    if not len(prior.free):
        return theta
    for number in range(1, _MOST_STEPS + 1):
        step = family.sliding_step(theta, summary)
        move = step * distance(theta, step)
        size = np.abs(move[prior.free] / prior.widths[prior.free]).max()
        moved = (theta + move / max(size, 1)).clip(*prior.bounds)
        if not size or not family.is_allowed(moved[None])[0]:
            break
        theta = moved
        best = max(best, (min(merit(theta), 1), number, theta))
        if size < _SETTLED:
            break
    return best[2]


def merit_of(located: Located, points: Points, target: Target, unit: float = 0) -> float:
    """Recount a rule's merit in the arithmetic of a prediction."""
    margin = (region := located.region).margin(points.columns)
    if np.isnan(margin).any():
        return -1.0
    is_called = region.holds(margin)
    true, false = (weights[is_called].sum() for weights in weights_by_class(points))
    return float(target.merit(true, false, points.class_weights, unit))


def slide_to_target(
    estimate: Estimate,
    leave_one_out: LeaveOneOut,
    sample: Sample,
    target: Target,
    locate: Callable[[Family, Floats], Located],
) -> Floats:
    """Return the boundary that meets a target on the sample's rows, and on new ones."""
    family, points, summary = (
        estimate.family,
        sample.in_frame_of(estimate),
        estimate.posterior.points,
    )
    totals, direction = points.class_weights, 1 if target.opposite == "sensitivity" else -1

    def on_these_rows(theta: Floats, step: Floats) -> float:
        return direction * distance_to(
            target, path(family, theta, direction * step, points, 0), totals, 0
        )

    def merit(theta: Floats) -> float:
        return merit_of(locate(family, theta), points, target)

    theta = slide(family, estimate.theta, summary, on_these_rows, merit)
    if merit(theta) < 1:
        return theta
    unit = sample.unit(locate(family, theta).region, target)
    offsets, training_unit = leave_one_out(theta), 0.0
    if target.confidence:  # the limit that is printed, from the training rows, must hold too
        offsets, training_unit = offsets * _STEPS_UNDER_CONFIDENCE, unit

    def on_new_rows(theta: Floats, step: Floats) -> float:
        training, new = (
            path(family, theta, direction * step, points, each) for each in (0, offsets)
        )
        wanted = distance_to(target, new, totals, unit)
        is_met = training.is_open & (
            target.merit(training.true, training.false, totals, training_unit) >= 1
        )
        if not len(allowed := np.flatnonzero(is_met)):
            return 0.0
        stretch = allowed[max(int(np.searchsorted(training.ends[allowed], wanted)) - 1, 0)]
        start, end = training.ends[stretch : stretch + 2]
        room = _CLEARANCE * (end - start)
        return direction * float(np.clip(wanted, start + room, end - room))

    return slide(family, theta, summary, on_new_rows, merit)


def leave_one_out_offsets(
    estimate: Estimate, sample: Sample, moves: Floats, theta: Floats
) -> Floats:
    """Return how each row's margin would differ, were its move undone.

    What moves all the rows near the boundary alike changes no rank, so it is left out.
    """
    family, points, free = estimate.family, sample.in_frame_of(estimate), estimate.family.prior.free
    with np.errstate(all="ignore"):
        parts = [
            family.linearised(theta[None], family.coordinates(points[part]))
            for part in chunks(len(points))
        ]
    margins, slopes = (np.nan_to_num(np.hstack([p[k][0] for p in parts])) for k in (0, 1))
    nearness = family.nearness(margins, points)
    slopes = slopes[free] - (slopes[free] @ nearness)[:, None]
    return np.asarray(-(slopes * moves).sum(axis=0))


def slide_to_majority(estimate: Estimate, sample: Sample) -> Floats:
    """Return the nearest boundary that gets as much weight right as the larger class has."""
    family, points = estimate.family, sample.in_frame_of(estimate)
    negative, largest = points.class_weights[0], max(points.class_weights) * (1 - _TIE)

    def distance(theta: Floats, step: Floats) -> float:
        along = path(family, theta, step, points, 0)
        is_enough = along.is_open & (along.true + negative - along.false >= largest)
        return min(map(along.middle, np.flatnonzero(is_enough).tolist()), key=abs, default=0)

    def merit(theta: Floats) -> float:
        return sample.correct(family.located(theta).region) / largest

    return slide(family, estimate.theta, estimate.posterior.points, distance, merit)


def bootstrap_weights(points: Points, unit: float, random: np.random.Generator) -> Floats:
    """Draw how many independent rows each point counts as: Rubin's (1981) Bayesian bootstrap."""
    rows = sum(weights_by_class(points)) / unit
    return np.asarray(np.where(rows > _LEAST_DRAWN_ROWS, random.gamma(rows), rows))


def slide_draws(
    family: Family, thetas: Floats, points: Points, target: Target, unit: float
) -> Floats:
    """Slide each draw to the target on reweighted rows, since where that lies is uncertain too."""
    random, moved = np.random.default_rng(0), thetas.copy()
    direction = 1 if target.opposite == "sensitivity" else -1
    for theta in moved:
        drawn = replace(points, weights=bootstrap_weights(points, unit, random))

        def distance(theta: Floats, step: Floats, drawn: Points = drawn) -> float:
            along = path(family, theta, direction * step, drawn, 0)
            return direction * distance_to(target, along, drawn.class_weights, 0)

        theta[:] = slide(family, theta, points, distance, lambda _: 1)
    return moved
