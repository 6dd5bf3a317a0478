"""From rows of classes in order to a rule whose steps cannot cross."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hotpot.data.columns import classified
from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.fits.draws import draw_count, least_agreement, on_target, sampled
from hotpot.learning.fits.fit import Fit, LearnedStep
from hotpot.learning.inference.lack_of_fit import lack_of_fit
from hotpot.learning.inference.metropolis import ROUNDS, thinned
from hotpot.learning.inference.optimizer import MOST_STEPS
from hotpot.learning.inference.prior import FIXED, Prior
from hotpot.learning.inference.score_test import least_of, score_test
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.probabilities.calibration import Calibration, CumulativeOdds
from hotpot.learning.samples.on_axes import RowsOnAxes
from hotpot.learning.samples.ordinal import OrderedSample
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate, descend
from hotpot.learning.search.stepped import LOG_GAP, Stepped
from hotpot.learning.search.strategies import ByPosterior, Learned, Way
from hotpot.learning.targets.constrained_fit import require_met
from hotpot.learning.targets.sliding import leave_one_out_offsets, slide_to_target
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.measuring.targets import Target
from hotpot.options.progress import progress_bar
from hotpot.options.voice import spelled
from hotpot.rules import Region, Rule
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints

#: Of many rows, the summary is made anew about the steps this many times.
_FOCUSINGS = 2
#: In scaled units, the least gap that a descent starts from.
_LEAST_FIRST_GAP = 0.01


@dataclass(frozen=True, eq=False, kw_only=True)
class OrderedFit(Fit):
    """Its steps are each of their own family. They were found together, as ``estimate``."""

    estimate: Estimate
    sample: OrderedSample
    #: Under a target, the step that was slid to it, as the positive class sees it.
    slid: "TargetStep | None" = None

    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        family, target = self.estimate.family, self.findings.target
        assert isinstance(family, Stepped)
        with progress_bar("Sampling", ROUNDS, progress) as tick:
            states, has_converged, unbounded = sampled(self.estimate, self.sample, tick)
        kept = thinned(states[:, :SHARPNESS], draw_count(self))
        by_step = [family.of_step(kept, step) for step in range(family.steps)]
        if target and (own := self.slid):
            slid = on_target(kept, own.estimate, own.sample, own.region, target)
            by_step = pushed(family, kept, slid, own.step)
        return tuple(
            StepDraws(
                family.inner.regions(drawn),
                unbounded,
                has_converged,
                least_agreement(step.way.centre(step.learned), drawn, self.rule.regions[place]),
                _lack_of_fit(step),
            )
            for place, (step, drawn) in enumerate(zip(self.steps, by_step, strict=True))
        )


@dataclass(frozen=True, eq=False)
class TargetStep:
    step: int
    estimate: Estimate
    sample: OrderedSample
    #: The positive class's side of it, once it has been slid.
    region: Region


def fit_in_order(
    placed: RowsOnAxes, blank: Rule, order: list[int], way: Way, weights: Weights
) -> OrderedFit:
    """``order`` has the classes' codes, and ``weights`` any class weights too."""
    if not isinstance(way, ByPosterior):
        raise InputError(f"With {spelled('order')} a shape must be free to move, not only turn.")
    stages, is_counted = _stages(placed.rows, order)
    samples = [placed.sample(stages <= step, is_counted, weights) for step in range(len(order) - 1)]
    stages = stages[is_counted]
    # The most even division says most of the shape.
    base = int(np.argmax(np.round([np.prod(s.points.class_weights) for s in samples], 6)))
    first = way.centre(sketch := way.sketch(samples[base]))
    move = first.family.offset_step(first.theta, first.posterior.points)
    family = Stepped(first.family, move, len(samples), base)
    sample = OrderedSample(samples[base], stages)
    state = np.hstack([first.theta, _log_gaps(first, samples, family), first.state[SHARPNESS:]])
    estimate = _descended(sample, family, state, first)
    if (calibrated := sample.calibrated(estimate)) is not sample:
        sample = calibrated
        estimate = _descended(sample, family, estimate.state, first)

    def learned(step: int) -> LearnedStep:
        own = Estimate(
            Posterior(family.inner, estimate.posterior.points, sample.rows),
            np.append(family.of_step(estimate.theta[None], step), estimate.state[SHARPNESS:]),
            estimate.loss,
        )
        located = way.checked(own, samples[step])
        found = Learned(located, samples[step], own, is_fenced=sketch.is_fenced)
        return LearnedStep(order[step], is_counted, found, way)

    steps = tuple(map(learned, range(family.steps)))
    rule = replace(blank, regions=tuple(s.learned.located.region for s in steps), codes=(*order,))
    link = estimate.state[SHARPNESS:]
    if placed.true_places:
        link = _link_as_measured(estimate, sample, first)
    odds = CumulativeOdds(rule, tuple(_calibration(step, link) for step in steps))
    rows, predicted = placed.rows, classified(rule, placed.rows.coordinates, placed.rows.lines)
    findings = Findings(
        (way.name,) * len(steps),
        tuple(step.learned.located.placement for step in steps),
        odds,
        odds,
        int(rows.sizes.sum()),
        confusion_matrix(rows.codes, predicted, rows.weights, len(rows.classes)),
        (rows.extent[0], rows.extent[1]),
    )
    return OrderedFit(
        rule, findings, rows, predicted, weights, steps, estimate=estimate, sample=sample
    )


def _lack_of_fit(step: LearnedStep) -> float | None:
    """Test whether a step bends away from the shape, or would lie otherwise if it could.

    The second is the score test of its own coordinates, as Brant's (1990) is of parallel lines. It
    errs towards the fit, which these rows have had their share in.
    """
    estimate, sample = step.way.centre(step.learned), step.learned.sample
    rows = sample.beside(estimate)
    own = rows.terms.scores[: len(estimate.family.prior.free)]
    return least_of([score_test(own, sample.weights), lack_of_fit(rows)])


def with_target(fit: OrderedFit, target: Target) -> OrderedFit:
    """Slide the positive class's own step to a target. It pushes on any step that it meets."""
    family, rule, way = fit.estimate.family, fit.rule, fit.steps[0].way
    assert isinstance(family, Stepped)
    assert isinstance(way, ByPosterior)
    step, estimate, sample = _step_beside_positive(fit)
    offsets = partial(
        leave_one_out_offsets, estimate, sample, sample.linearised(estimate).influence()
    )
    theta = slide_to_target(estimate, offsets, sample, target, lambda f, each: f.located(each))
    met = Learned(estimate.family.located(theta), sample)
    own = TargetStep(step, estimate, sample, met.located.region)
    require_met(met, sample, target)
    thetas = pushed(family, fit.estimate.theta[None], theta[None], own.step)
    steps = tuple(
        each._replace(learned=replace(each.learned, located=way.locate(family.inner, theta)))
        for each, [theta] in zip(fit.steps, thetas, strict=True)
    )
    rule = replace(rule, regions=tuple(step.learned.located.region for step in steps))
    rows, predicted = fit.rows, classified(rule, fit.rows.coordinates, fit.rows.lines)
    assert fit.findings.odds
    findings = replace(
        fit.findings,
        placements=tuple(step.learned.located.placement for step in steps),
        scores=replace(fit.findings.odds, rule=rule),
        confusion=confusion_matrix(rows.codes, predicted, rows.weights, len(rows.classes)),
        target=target,
        reached=sample.share(met.located.region, target.measure),
    )
    return replace(fit, rule=rule, findings=findings, predicted=predicted, steps=steps, slid=own)


def pushed(family: Stepped, thetas: Floats, slid: Floats, moved: int) -> list[Floats]:
    """Return each step's inner coordinates, once one has been slid and no other lies beyond it."""
    found, there = [], family.of_step(slid, moved)
    for step in range(family.steps):
        here = family.of_step(thetas, step)
        is_passed = (step - moved) * ((here - there) @ family.move) <= 0
        found.append(np.where(is_passed[:, None], there, here))
    return found


def _step_beside_positive(fit: OrderedFit) -> tuple[int, Estimate, OrderedSample]:
    """Return the step beside the positive class, with that class on its positive side."""
    family, posterior = fit.estimate.family, copy(fit.estimate.posterior)
    assert isinstance(family, Stepped)
    is_first = fit.rule.positive == fit.rule.codes[0]
    step = 0 if is_first else family.steps - 1
    own = fit.steps[step].learned.sample
    posterior.family = family.showing(step, is_reversed=not is_first)
    sample = OrderedSample(own if is_first else own.reversed(), fit.sample.stages)
    sample.rows = fit.sample.rows
    return step, replace(fit.estimate, posterior=posterior), sample


def _stages(rows: Rows, order: list[int]) -> tuple[Ints, Bools | slice]:
    """Return each row's place in the order, and the rows that count."""
    places = np.zeros(len(rows.classes), np.intp)
    places[order] = range(len(order))
    is_all = rows.counted is rows
    return places[rows.codes], slice(None) if is_all else rows.weights.each(len(rows)) > 0


def _log_gaps(first: Estimate, samples: list[Sample], family: Stepped) -> Floats:
    """Start each step where it has as much weight before it as its classes have."""
    points = first.posterior.points
    shares = [each.points.class_weights[0] / sum(each.points.class_weights) for each in samples]
    margins, weights = np.nan_to_num(first.margin(points)), np.abs(points.votes)
    levels = np.quantile(margins, shares, weights=weights, method="inverted_cdf")
    return np.asarray(np.log((-np.diff(levels)).clip(_LEAST_FIRST_GAP)).clip(max=LOG_GAP.high))


def _descended(sample: OrderedSample, family: Stepped, state: Floats, first: Estimate) -> Estimate:
    for _ in range(_FOCUSINGS):
        posterior = sample.posterior(family, state[:SHARPNESS], first)
        [estimate] = descend(posterior, state[None], MOST_STEPS)
        if not sample.is_summarised:
            break
        state = estimate.state
    return estimate


def _link_as_measured(estimate: Estimate, sample: OrderedSample, first: Estimate) -> Floats:
    """Probabilities are for rows as they are measured, which a gentler link suits."""
    family = copy(estimate.family)
    assert isinstance(family, Stepped)
    family.prior = Prior((FIXED,) * len(estimate.theta))
    measured = OrderedSample(Sample(sample.points, sample.weights, sample.extent), sample.stages)
    measured.rows = sample.rows
    return _descended(measured, family, estimate.state, first).state[SHARPNESS:]


def _calibration(step: LearnedStep, link: Floats) -> Calibration:
    unit, is_proportional, _ = step.way.link_terms(step.learned)
    return Calibration.of_link(link, step.learned.located.region, unit, is_proportional)
