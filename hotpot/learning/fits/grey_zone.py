"""From a fit to two classes to a grey zone: its boundary, slid one way and the other."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hotpot.data.columns import classified
from hotpot.data.rows import Rows
from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.draws import draw_count, least_agreement, on_target, sampled
from hotpot.learning.fits.fit import Fit
from hotpot.learning.inference.lack_of_fit import lack_of_fit
from hotpot.learning.inference.metropolis import ROUNDS, thinned
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.family import Family, Located
from hotpot.learning.search.stepped import Stepped
from hotpot.learning.search.strategies import ByPosterior, Learned
from hotpot.learning.targets.constrained_fit import require_met
from hotpot.learning.targets.sliding import leave_one_out_offsets, merit_of, slide_to_target
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.measuring.targets import Target, TwoTargets
from hotpot.options.progress import progress_bar
from hotpot.options.voice import spelled
from hotpot.rules.classes import UNDECIDED, class_array
from hotpot.rules.nesting import are_nested
from hotpot_core import CurveError, InputError
from hotpot_core.arrays import Floats


class Slid(NamedTuple):
    """A boundary, which has the positive class on its positive side."""

    theta: Floats
    located: Located
    #: None if it lies between those of two targets, and was slid to neither.
    target: Target | None


@dataclass(frozen=True, eq=False, kw_only=True)
class GreyFit(Fit):
    #: The fit with no target, and the same as it slides.
    plain: Estimate
    sliding: Estimate
    sample: Sample
    boundaries: tuple[Slid, ...]

    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        """The boundaries share their draws, as they share their shape."""
        with progress_bar("Sampling", ROUNDS, progress) as tick:
            states, has_converged, unbounded = sampled(self.plain, self.sample, tick)
        kept, found = thinned(states[:, :SHARPNESS], draw_count(self)), list[StepDraws]()
        for place, (theta, located, target) in enumerate(self.boundaries):
            drawn = kept + theta - self.plain.theta
            if target:
                drawn = on_target(kept, self.sliding, self.sample, located.region, target)
            regions = self.plain.family.regions(drawn)
            if place:  # which names the rows that are ruled out
                regions = tuple(replace(each, is_inside=not each.is_inside) for each in regions)
            least = least_agreement(self.plain, drawn, located.region)
            p_value = None if place else lack_of_fit(self.sample.beside(self.plain))
            found.append(StepDraws(regions, unbounded, has_converged, least, p_value))
        return tuple(found)


def require_two_classes(rows: Rows) -> None:
    for label in (*rows.classes.tolist(), *rows.merged, *rows.merged_positive):
        if str(label).strip().casefold() == UNDECIDED:
            raise InputError(
                f"{rows.label_name} has the label {label!r}, which is what a grey zone calls its "
                "own rows. Leave those rows out, or rename that class."
            )
    if len(rows.classes) > 2:
        raise InputError(f"A grey zone is between two classes: leave out {spelled('order')}.")


def with_grey_zone(fit: Fit, targets: TwoTargets) -> GreyFit:
    [step], rule, rows = fit.steps, fit.rule, fit.rows
    way, sample = step.way, step.learned.sample
    if not isinstance(way, ByPosterior):
        raise InputError("For a grey zone a shape must be free to move: two angles would cross.")
    plain = way.centre(step.learned)
    offsets = partial(leave_one_out_offsets, plain, sample, sample.linearised(plain).influence())
    sliding = _by_offsets(plain)

    def locate(_: Family, theta: Floats) -> Located:
        return way.locate(plain.family, theta)

    def slid(target: Target) -> Slid:
        theta = slide_to_target(sliding, offsets, sample, target, locate)
        try:
            require_met(Learned(located := locate(plain.family, theta), sample), sample, target)
        except InputError as error:
            raise InputError(f"{error}{targets.why_so_sure}") from None
        return Slid(theta, located, target)

    ruling_out, ruling_in = map(slid, targets)
    boundaries: tuple[Slid, ...] = ruling_in, ruling_out
    if sample.called(ruling_out.located.region) <= sample.called(ruling_in.located.region):
        middle = (ruling_out.theta + ruling_in.theta) / 2
        between = Slid(middle, locate(plain.family, middle), None)
        boundaries = (_meeting_both(between, boundaries, sample, targets),)
    regions = [each.located.region for each in boundaries]
    if not are_nested(regions, rule.plane, fit.findings.extent):
        raise CurveError(
            f"The two boundaries of {regions[0].shape.name!r} would cross. Add a free constant to "
            "each comparison, as b is in 'y = a*x + b', or take another shape."
        )
    reached = (
        sample.share(regions[end], t.measure) for end, t in zip((-1, 0), targets, strict=True)
    )
    findings = replace(fit.findings, scores=None, two_targets=targets, both_reached=tuple(reached))
    rule = replace(rule, regions=(regions[0],), codes=(step.code, 1 - step.code))
    if len(regions) > 1:
        rule = replace(
            rule,
            classes=class_array([*rule.classes.tolist(), UNDECIDED]),
            regions=(regions[0], replace(regions[1], is_inside=not regions[1].is_inside)),
            codes=(*rule.codes, len(rule.classes)),
            has_grey_zone=True,
        )
    predicted = classified(rule, rows.coordinates, rows.lines)
    findings = replace(
        findings,
        learn=findings.learn * len(regions),
        placements=tuple(each.located.placement for each in boundaries),
        confusion=confusion_matrix(rows.codes, predicted, rows.weights, len(rule.classes)),
    )
    return GreyFit(
        *(rule, findings, rows, predicted, fit.weights, fit.steps * len(regions)),
        plain=plain,
        sliding=sliding,
        sample=sample,
        boundaries=boundaries,
    )


def _by_offsets(estimate: Estimate) -> Estimate:
    """Return it with a slide that keeps its shape, if it has one. Else any crossing is refused."""
    posterior = copy(estimate.posterior)
    try:
        move = estimate.family.offset_step(estimate.theta, posterior.points)
    except CurveError:
        return estimate
    posterior.family = Stepped(estimate.family, move, 1, 0)
    return replace(estimate, posterior=posterior)


def _meeting_both(
    between: Slid, boundaries: tuple[Slid, ...], sample: Sample, targets: TwoTargets
) -> Slid:
    """The two have passed each other. A predictive value need not hold all the way between."""
    is_predictive = any(each.is_predictive for each in targets)
    for each in (*boundaries, between) if is_predictive else (between, *boundaries):
        units = (sample.unit(each.located.region, t) if t.confidence else 0 for t in targets)
        merits = (
            merit_of(each.located, sample.points, *e) for e in zip(targets, units, strict=True)
        )
        if np.min(list(merits)) >= 1:
            return each
    raise InputError(
        f"No rule was found for {targets}: the rows that could be ruled out overlap those that "
        "could be ruled in, and no one boundary meets both. Ask for more."
    )


def require_enough_rows(fit: Fit) -> None:
    """One fold of a cross-validation may have too few, so this is asked of the whole fit alone."""
    assert fit.findings.two_targets
    assert isinstance(fit, GreyFit)
    totals = fit.sample.points.class_weights
    for target, reached in zip(fit.findings.two_targets, fit.findings.both_reached, strict=True):
        needed = target.in_sample(totals).rows_needed
        if round(reached.rows, 6) < needed < np.inf:
            raise InputError(
                f"There are too few rows for {target}: it would rest on {reached.rows:.0f} "
                f"independent rows. At least {needed} are needed, if none of them is wrong."
            )
