"""From a fit without a target to the best boundary that meets one."""

import logging
from functools import partial

import numpy as np

from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.summary import focused
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.exact_angle import turn_to_target
from hotpot.learning.search.strategies import AngleOnly, ByPosterior, Learned, Way
from hotpot.learning.targets.direct_search import search_tail, tail_covariance
from hotpot.learning.targets.sliding import (
    leave_one_out_offsets,
    merit_of,
    slide_to_target,
)
from hotpot.measuring.targets import Target, counted_for
from hotpot_core import InputError
from hotpot_core.arrays import Floats

_log = logging.getLogger(__name__)

#: The fit is made again with one class's weight multiplied by each of these. Without that, the
#: sigmoid keeps 0.35 of the quasars at a purity of 0.95, and with it 0.57.
_CLASS_WEIGHTS = (5, 25)
#: Such a fit is taken only if it gains this many standard errors, the usual two.
_SIGNIFICANT_GAIN = 2
#: A target lies in a class's tail if it keeps less than this share of what the plain fit does.
_TAIL_SHARE = 0.5
#: With more rows than this, the tail is searched on a summary of them, to save time.
_MOST_ROWS_SEARCHED = 20_000
#: A search's boundary is the best of many, so it must keep this many standard errors more rows.
#: Taking smaller gains cost 0.004 of a precision of 0.95 on new rows, and gained no sensitivity.
_SEARCH_GAIN = 3
#: A few rows with none wrong look like 100% at any prevalence, and may be far from it. So it takes
#: this many times the fewest that could show the target, which is enough with one of them wrong.
_ROWS_TO_SPARE = 2


def meet(way: Way, plain: Learned, target: Target) -> Learned:
    """Given the fit without a target, return the best that meets one, or else comes nearest."""
    if isinstance(way, AngleOnly):
        return _by_turning(way, plain, target)
    assert isinstance(way, ByPosterior)
    return _by_sliding(way, plain, target)


def _by_turning(way: AngleOnly, plain: Learned, target: Target) -> Learned:
    sample, located = plain.sample, plain.located
    for is_for_new_rows in (False, True):  # what a row is worth depends on where the cut is
        unit = sample.unit(located.region, target) if is_for_new_rows else 0
        turned = (turn_to_target(s, sample.points, target, unit) for s in way.unturned(sample))
        located = max(turned, key=lambda each: each[1])[0]
    return Learned(located, sample, on_target=sample)


def _by_sliding(way: ByPosterior, plain: Learned, target: Target) -> Learned:
    """Slide the plain fit. The best shape for a pure sample may not be that one moved over,
    so fits with class weights are slid too."""
    sample = plain.sample

    def slide_fit(fitted: Sample, estimate: Estimate) -> tuple[Learned, Floats]:
        offsets = partial(
            leave_one_out_offsets, estimate, sample, fitted.linearised(estimate).influence()
        )
        theta = slide_to_target(estimate, offsets, sample, target, way.locate)
        return Learned(way.locate(estimate.family, theta), fitted, estimate, sample), theta

    def merit(learned: Learned) -> float:
        unit = sample.unit(learned.located.region, target) if target.confidence else 0
        return merit_of(learned.located, sample.points, target, unit)

    fits = [slide_fit(sample, way.centre(plain))]
    best = fits[0][0]
    is_widened = sample.called(best.located.region) > sample.called(plain.located.region)
    for weight in _CLASS_WEIGHTS:
        factor = weight if is_widened else 1 / weight
        sketch = way.sketch(sample.favouring(factor))
        fits.append(slide_fit(sketch.sample, way.polish(way.centre(sketch), sketch.sample)))
        rival = fits[-1][0]
        # Where each cut falls is luck too, so both classes' rows count, at the boundary's rate.
        old, new = best.located.region, rival.located.region
        gain = sample.gain(old, new, sample.trade_off(old))
        if merit(rival) > merit(best) and (merit(best) < 1 or gain > _SIGNIFICANT_GAIN):
            _log.info("Took the fit with a weight of %g on the positive class.", factor)
            best = rival
    if not target.is_predictive or target.confidence:  # no limit is known to survive the search
        return best
    kept, plainly_kept = (_right_weight(each, sample, target) for each in (best, plain))
    if merit(best) >= 1 and kept >= _TAIL_SHARE * plainly_kept:
        return best
    return _from_the_tail(way, fits, best, sample, target)


def _from_the_tail(
    way: ByPosterior,
    fits: list[tuple[Learned, Floats]],
    best: Learned,
    sample: Sample,
    target: Target,
) -> Learned:
    """Return what a direct search finds about each fit, if that is better than ``best``.

    A slide chooses one number, and is allowed one more wrong row on new data. A search chooses
    every coordinate, and is allowed one for each (after Calafiore and Campi, 2005).
    """
    unit = sample.unit(best.located.region, target)
    most_merit = merit_of(best.located, sample.points, target, unit)
    kept_before = _right_weight(best, sample, target) if most_merit >= 1 else 0.0
    rows_needed = target.in_sample(sample.points.class_weights).rows_needed
    for learned, theta in fits:
        estimate = way.centre(learned)
        free = estimate.family.prior.free
        if len(free) < 2:  # the slide has tried every boundary
            continue
        points, allowance = sample.in_frame_of(estimate), unit * len(free)
        if len(points) > _MOST_ROWS_SEARCHED:
            points = focused(points, estimate.moved_to(theta).margin)
        theta = search_tail(estimate, np.array([theta, estimate.theta]), points, target, allowance)
        if len(sample.points) > _MOST_ROWS_SEARCHED:  # the summary's counts are not exact
            no_offsets = partial(np.zeros_like, shape=len(sample.points))
            moved = estimate.moved_to(theta)
            theta = slide_to_target(moved, no_offsets, sample, target, way.locate)
        found = estimate.moved_to(theta)
        covariance = partial(tail_covariance, found, points, target, unit, allowance)
        rival = Learned(way.locate(found.family, theta), sample, found, covariance=covariance)
        merit = merit_of(rival.located, sample.points, target, allowance)
        kept = _right_weight(rival, sample, target)
        is_clear_gain = kept - kept_before > _SEARCH_GAIN * np.sqrt(unit * (kept + kept_before))
        # Fewer rows than this may be a pocket that chance has left pure.
        has_enough = kept >= rows_needed * allowance
        if is_clear_gain and has_enough and merit > max(most_merit, 1):
            _log.info("Took the boundary that a direct search found for %s.", target)
            best, most_merit = rival, merit
    return best


def _right_weight(learned: Learned, sample: Sample, target: Target) -> float:
    """Return the weight of the rows that count towards a target's rate, and are right."""
    is_positive, is_called = sample.points.is_positive, sample.holds(learned.located.region)
    is_counted = counted_for(target.measure, is_positive, is_called) & (is_positive == is_called)
    return float(sample.weights.each(len(is_called)) @ is_counted)


def require_met(met: Learned, sample: Sample, target: Target) -> None:
    """Refuse a rule that does not meet its target, and say what would."""
    totals, region = sample.points.class_weights, met.located.region
    reached, own = sample.share(region, target.measure), target.in_sample(totals)
    unit = sample.unit(region, target) if target.confidence else 0
    is_met = merit_of(met.located, sample.points, target, unit) >= 1
    rows_needed = own.rows_needed
    if target.prevalence and not target.confidence:
        rows_needed *= _ROWS_TO_SPARE
    if is_met and not (target.prevalence and reached.rows < rows_needed):
        return
    if target.least == 1 and (target.confidence or target.prevalence):
        raise InputError(f"No number of rows can show {target}: ask for less than 1.")
    if reached.value >= own.least:
        raise InputError(
            f"There are too few rows for {target}: the best rule that was found gets "
            f"{reached.value:.1%} of {reached.worth(target.confidence):.0f} independent rows "
            f"right. At least {rows_needed} are needed{_advice(target)}."
        )
    best = target.in_population(np.nan_to_num(reached.value), totals)
    raise InputError(
        f"The target {target} cannot be met with this boundary: the best {target.measure} "
        f"that was found is {best:.3f}."
    )


def _advice(target: Target) -> str:
    if not target.prevalence:
        return ", if none of them is wrong"
    kind = "negative" if target.measure == "precision" else "positive"
    return f". Ask for less, or add {kind} rows, which lowers that number"
