"""From rows of any number of classes to a rule: one class at a time, or by lines that meet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.columns import classified, require_in_range
from hotpot.data.labels import code_of
from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.fits.draws import draw_steps
from hotpot.learning.fits.fit import Fit, LearnedStep
from hotpot.learning.fits.grey_zone import require_two_classes, with_grey_zone
from hotpot.learning.fits.multinomial import lines_that_meet
from hotpot.learning.fits.ordinal import OrderedFit, fit_in_order, with_target
from hotpot.learning.options import DEFAULT, Options
from hotpot.learning.probabilities.calibration import Odds, Tally
from hotpot.learning.samples.class_points import ClassPoints
from hotpot.learning.samples.on_axes import RowsOnAxes
from hotpot.learning.search.strategies import WAYS, Placing, Way
from hotpot.learning.targets.constrained_fit import meet, require_met
from hotpot.measuring.advice import chosen_axes
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.options.progress import progress_bar
from hotpot.rules import Rule, on_axes
from hotpot.rules.classes import MAX_CLASSES
from hotpot.rules.lines import linear_terms
from hotpot_core import Boundary, InputError
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Bools, Floats, chunks, in_halves, taken
from hotpot_core.errors import listed

#: At most this many classes are fitted to find which is next: all of them, if there are no more.
_SHORTLIST = 3
#: Impurities are rounded to this many decimals, so that ties fall alike whatever the units.
_IMPURITY_DECIMALS = 5
#: Among several classes, a step keeps the default shape unless the evidence for another is strong:
#: a Bayes factor of 20 (Kass and Raftery, 1995).
_LOG_STRONG_EVIDENCE = math.log(20)
#: The shares of a row's probabilities that may come from its field alone.
_SHARES_BY_FIELD = np.array([0, 0.2, 0.5, 0.9])


@dataclass(frozen=True, eq=False)
class StepwiseFit(Fit):
    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        return draw_steps(self, progress)


def fit_rule(
    rows: Rows, shapes: Sequence[Boundary], options: Options, progress: bool = False
) -> Fit:
    rows.require_classes()
    rows.counted.require_variety()
    if np.count_nonzero(rows.counted.sizes) > MAX_CLASSES:
        raise InputError(rows.label_problem())
    if options.targets and rows.positive is None:
        raise InputError(f"The target {options.targets} needs a positive class: say which it is.")
    if options.two_targets:
        require_two_classes(rows)
    weights = rows.class_weighted(options.class_weight)  # checked, even beside a target
    axes = chosen_axes(rows, options.axes)
    require_in_range(rows.columns, axes, rows.names, rows.lines)
    placed = RowsOnAxes.of(rows, axes)
    blank = Rule(placed.rows.seen_plane(axes), rows.classes, (), (), rows.positive, rows.merged)

    def way_for(shapes: Sequence[Boundary]) -> Way:
        return WAYS[options.learn_for(shapes)](shapes, options.scale)

    given = {
        code_of(label, rows.classes, rows.label_name): way_for(own) for label, own in options.steps
    }
    if options.steps and len(given) != np.count_nonzero(rows.counted.sizes) - 1:
        raise InputError(
            f"Give a shape for each class but one, which takes the rest. There are {len(given)} "
            f"for the classes {listed(rows.classes.tolist())}."
        )

    order, rows = options.order_in(rows), placed.rows

    def fit_with(weights: Weights, steps: list[LearnedStep] | None = None) -> Fit:
        if len(order) > 2:
            return fit_in_order(placed, blank, order, way_for(shapes), weights)
        steps = steps or _learn_steps(placed, weights, given or way_for(shapes), progress)
        fit = _assess(rows, weights, _with_regions(blank, steps, rows, bool(given)), steps)
        return fit if given else _or_lines_that_meet(placed, fit, way_for(shapes))

    plain = fit_with(rows.weights)
    if options.two_targets:
        return with_grey_zone(plain, options.two_targets)
    if options.target and isinstance(plain, OrderedFit):
        return with_target(plain, options.target)
    if target := options.target:
        [step] = plain.steps
        met, sample = meet(step.way, step.learned, target), step.learned.sample
        require_met(met, sample, target)
        moved = fit_with(rows.weights, [step._replace(learned=met)])
        reached = sample.share(met.located.region, target.measure)
        findings = replace(moved.findings, target=target, reached=reached)
    elif options.class_weight:
        findings = (moved := fit_with(weights)).findings
    else:
        return plain
    return replace(moved, findings=replace(findings, odds=plain.findings.odds))


def _learn_steps(
    placed: RowsOnAxes, weights: Weights, ways: Way | dict[int, Way], progress: bool
) -> list[LearnedStep]:
    """Fit each class against those left, keep the cleanest, and drop the rows that it settles.

    With a way for each class, the order is theirs.
    """
    rows, columns = replace(placed.rows, weights=weights), placed.columns
    counted = rows.counted

    def sketch(code: int, among: Bools | slice, way: Way | None = None) -> LearnedStep:
        way = way or (ways[code] if isinstance(ways, dict) else ways)
        sample = placed.sample(rows.codes == code, among, weights)
        return LearnedStep(code, among, way.sketch(sample), way)

    def finish(step: LearnedStep) -> LearnedStep:
        return step._replace(learned=step.way.finish(step.learned))

    def holds(step: LearnedStep) -> Bools:
        return (region := step.learned.located.region).holds(region.margin(columns))

    has_weight: Any = np.True_ if counted is rows else rows.weights.each(len(rows)) > 0
    left, steps = _in_order_of_size(counted), list[LearnedStep]()
    if len(left) == 2:
        [(code, way)] = ways.items() if isinstance(ways, dict) else [(left[1], ways)]
        code = code if rows.positive is None else rows.positive
        return [finish(sketch(code, slice(None) if counted is rows else has_weight, way))]

    def cleanest(rivals: list[int], among: Bools) -> LearnedStep:
        if len(rivals) == 1 or len(left) + len(steps) <= _SHORTLIST:
            return min((sketch(code, among, scout) for code in rivals), key=_impurity)
        assert not isinstance(ways, dict)
        every = Points(columns[:2], np.ones(len(rows), bool), weights.values)
        points = ClassPoints.of(every[among], rows.codes[among]).summary()
        may_close = any(shape.is_condition for shape in ways.shapes)
        guesses = np.round(points.impurities(rivals, may_close), _IMPURITY_DECIMALS)
        first, *others = np.argsort(guesses, kind="stable")[:_SHORTLIST]
        best = sketch(rivals[first], among, scout)
        for place in others:
            if guesses[place] < _impurity(best):
                best = min(best, sketch(rivals[place], among, scout), key=_impurity)
        return best

    scout, default = _scout(ways), _default_among(ways)
    is_open = np.full(len(rows), has_weight)
    with progress_bar("Fitting", 2 * len(left), progress) as tick:
        while len(left) > 1:
            # A class that earlier steps have swallowed is still given its chance.
            is_lost = np.bincount(rows.codes, is_open, len(rows.classes)) == 0
            among = np.isin(rows.codes, left) & (is_open | is_lost[rows.codes] & has_weight)
            rivals = left if len(left) > 2 else left[1:]
            rivals = [list(ways)[len(steps)]] if isinstance(ways, dict) else rivals
            steps.append(cleanest(rivals, among))
            left.remove(steps[-1].code)
            is_open &= ~holds(steps[-1])
            tick()
        # A row that the later steps get wrong is lost either way, so it has no say in this one.
        later = np.full(len(rows), left[0])
        for place, step in reversed(list(enumerate(steps))):
            among = step.among & ((rows.codes == step.code) | (rows.codes == later))
            if (rows.codes[among] == step.code).all() or place == len(steps) - 1:
                among = step.among
            is_same = not scout and np.array_equal(among, step.among)
            if not is_same:
                step = sketch(step.code, among)
            if default and step.learned.located.shape.name != DEFAULT:
                step = _unless_outweighed(sketch(step.code, among, default), step)
            steps[place] = finish(step)
            later[holds(steps[place])] = step.code
            tick()
    return steps


def _scout(way: Way | dict[int, Way]) -> Way | None:
    """Of many shapes, the default and one closed shape are enough to tell which class is next."""
    if isinstance(way, dict) or len(way.shapes) <= 2:
        return None
    scouts = [shape for shape in way.shapes if shape.name == DEFAULT]
    scouts += [shape for shape in way.shapes if len(shape.variables) > 1][:1]
    return type(way)(scouts, way.scale)


def _default_among(way: Way | dict[int, Way]) -> Way | None:
    """If the evidence is to choose among shapes, return the way that has the default alone."""
    if not isinstance(way, Placing) or len(way.shapes) < 2:
        return None
    defaults = [shape for shape in way.shapes if shape.name == DEFAULT]
    return Placing(defaults, way.scale) if defaults else None


def _unless_outweighed(default: LearnedStep, rival: LearnedStep) -> LearnedStep:
    sample = default.learned.sample

    def log_evidence(step: LearnedStep) -> float:
        return step.way.centre(step.learned).log_evidence_on(sample.fine, sample.rows)

    return rival if log_evidence(rival) - log_evidence(default) > _LOG_STRONG_EVIDENCE else default


def _impurity(step: LearnedStep) -> float:
    """Return a step's errors, as a share of those that having no region would make."""
    region, sample = step.learned.located.region, step.learned.sample
    totals = sample.points.class_weights
    return round((sum(totals) - sample.correct(region)) / min(totals), _IMPURITY_DECIMALS)


def _in_order_of_size(rows: Rows) -> list[int]:
    """Order classes by their rows alone, so that their names break no tie."""
    codes: list[int] = np.flatnonzero(rows.sizes).tolist()
    if len(codes) == 2:
        return codes
    totals = np.bincount(rows.codes, rows.weights.values)

    def size_and_place(code: int) -> tuple[float, ...]:
        own = [column[rows.codes == code] for column in rows.columns]
        ends = (end(column) for end in (np.min, np.max) for column in own)
        return -float(np.float32(totals[code] / totals.sum())), *ends

    return sorted(codes, key=size_and_place)


def _or_lines_that_meet(placed: RowsOnAxes, in_steps: Fit, way: Way) -> Fit:
    """Where a straight line may be placed, take lines that meet if they have more evidence."""
    straight = [shape for shape in way.shapes if linear_terms(shape)]
    if len(in_steps.steps) < 2 or not straight or not isinstance(way, Placing):
        return in_steps
    rows = in_steps.rows
    codes = _in_order_of_size(replace(rows, weights=in_steps.weights).counted)
    if not (found := lines_that_meet(placed, in_steps, codes, straight[0].name, not way.scale)):
        return in_steps
    weights = found.as_measured.points.weights
    own = found.log_occam_factor + _log_likelihood(found, weights)
    # The Occam factors pay for the parameters, so the links are those of the steps' own fits.
    relinked = _assess(rows, in_steps.weights, in_steps.rule, list(in_steps.steps), penalty=1 / 2)
    rival = _log_likelihood(relinked, weights) + sum(map(_log_occam_factor, in_steps.steps))
    rival += _LOG_STRONG_EVIDENCE * sum(
        each.shape.name == DEFAULT for each in in_steps.rule.regions
    )
    return found if own > rival else in_steps


def _log_likelihood(fit: Fit, weights: Floats) -> float:
    """``weights`` are those of the rows that count, in independent rows.

    Neither layout's probabilities allow for a wrong label that names a distant class. So each may
    be mixed with the labels' shares in each field, at the price that Schwarz's criterion sets.
    """
    rows, count = fit.rows.counted, len(fit.rows.classes)
    predicted = fit.predicted[fit.rows.weights.each(len(fit.rows)) > 0]
    cells = confusion_matrix(rows.codes, predicted, Weights(weights), count)
    shares = cells / cells.sum(axis=0).clip(np.finfo(float).tiny)
    totals = np.zeros(len(_SHARES_BY_FIELD))
    for part in chunks(len(rows)):
        chances, codes = fit.probabilities(taken(rows.coordinates, part)), rows.codes[part]
        own, by_field = chances[np.arange(len(codes)), codes], shares[codes, predicted[part]]
        totals += np.log(own + np.outer(_SHARES_BY_FIELD, by_field - own)) @ weights[part]
    price = (np.count_nonzero(cells) - cells.any(axis=0).sum() + 1) * np.log(weights.sum()) / 2
    return float((totals - price * (_SHARES_BY_FIELD > 0)).max())


def _log_occam_factor(step: LearnedStep) -> float:
    estimate = step.way.centre(step.learned)
    [prior_loss] = estimate.posterior.prior.loss(estimate.state[None])
    return estimate.laplace.log_occam_factor - float(prior_loss)


def _with_regions(rule: Rule, steps: list[LearnedStep], rows: Rows, is_given: bool) -> Rule:
    regions, codes = [s.learned.located.region for s in steps], [s.code for s in steps]
    [rest] = set(np.flatnonzero(rows.counted.sizes).tolist()) - set(codes)
    # The last step could name either of its classes: the positive one, or else the one inside.
    if rule.positive is None and not is_given and not regions[-1].is_inside:
        regions[-1] = replace(regions[-1], is_inside=True)
        codes[-1], rest = rest, codes[-1]
    return replace(rule, regions=tuple(regions), codes=(*codes, rest))


def _assess(
    rows: Rows, weights: Weights, rule: Rule, steps: list[LearnedStep], penalty: float = 1
) -> Fit:
    """Classify the training rows as `predict` will, and calibrate each step on its own rows.

    The links pay ``penalty`` times Akaike's penalty for their boundaries' parameters.
    """
    count, predicted = len(rows.classes), np.empty(len(rows), np.int16)
    terms = [step.way.link_terms(step.learned) for step in steps]
    noises = [step.learned.noise for step in steps]

    def add_up(parts: list[slice]) -> tuple[Array, list[Tally]]:
        tallies = [
            Tally(region, *each[:2], noise)
            for region, each, noise in zip(rule.regions, terms, noises, strict=True)
        ]
        confusion: Array = np.zeros((count, count), int)
        for part in parts:
            columns, codes = taken(rows.coordinates, part), rows.codes[part]
            margins, at = rule.margins(columns), on_axes(columns, rule.axes)
            predicted[part] = rule.decide(margins)
            if predicted[part].min() < 0:
                classified(rule, rows.coordinates, rows.lines)  # which raises, and names the row
            confusion = confusion + confusion_matrix(
                codes, predicted[part], rows.weights[part], count
            )
            for step, code, margin, tally in zip(steps, rule.codes, margins, tallies, strict=False):
                among = None if isinstance(step.among, slice) else step.among[part].astype(float)
                tally.add(margin, at, codes == code, weights[part].times(among).values)
        return confusion, tallies

    (confusion, tallies), *others = in_halves(add_up, len(rows))
    for more, rest in others:
        confusion = confusion + more
        for tally, other in zip(tallies, rest, strict=True):
            tally.totals += other.totals
    calibrations = tuple(
        tally.calibrate(step.learned.sample.rows, penalty * freedom)
        for tally, step, (*_, freedom) in zip(tallies, steps, terms, strict=True)
    )
    odds, placements = Odds(rule, calibrations), tuple(s.learned.located.placement for s in steps)
    extent = rows.extent[0], rows.extent[1]
    findings = Findings(
        tuple(step.way.name for step in steps),
        placements,
        odds,
        odds,
        int(rows.sizes.sum()),
        confusion,
        extent,
    )
    return StepwiseFit(rule, findings, rows, predicted, weights, tuple(steps))
