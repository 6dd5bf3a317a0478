"""From rows of any number of classes to a rule, one class at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.columns import classified, require_in_range
from hotpot.data.labels import MAX_CLASSES
from hotpot.data.rows import Rows
from hotpot.learning.calibration import add_margins, calibrate, empty_tally
from hotpot.learning.findings import Findings, StepFit
from hotpot.learning.options import Options
from hotpot.learning.progress import progress_bar
from hotpot.learning.two_classes import Learned, Problem
from hotpot.measuring.advice import chosen_axes
from hotpot.measuring.evaluation import confusion_matrix
from hotpot.rules import Rule, on_axes
from hotpot_core import Boundary, InputError
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, chunks


@dataclass(frozen=True, eq=False)
class Fit:
    """A rule and its findings, with the rows and the working, which are never saved or pickled."""

    rule: Rule
    findings: Findings
    rows: Rows
    predicted: Array
    #: Each row's weight times that of its class.
    weights: Floats | None
    #: For each region: the class that was taken as positive, and what was learned of it.
    learned: tuple[tuple[int, Learned], ...]

    def points(self, step: int) -> Points:
        """Return the rows that a step was fitted to."""
        left = self.rule.codes[step:]
        return _points(self.rows, self.weights, self.rule, self.learned[step][0], left)


def fit_rule(
    rows: Rows, shapes: Sequence[Boundary], options: Options, progress: bool = False
) -> Fit:
    rows.require_classes()
    counted = rows.counted
    counted.require_variety()
    axes = chosen_axes(rows, options.axes)
    require_in_range(rows.columns, axes, rows.names, rows.lines)
    (first, second), units = rows.names, (rows.units[0], rows.units[1])
    rule = Rule((first, second), rows.classes, (), (), axes, units, rows.positive, rows.merged)
    weights = rows.class_weighted(options.class_weight)
    low, high = np.transpose(on_axes(np.array(counted.extent), axes)).tolist()
    extent = (low[0], high[0]), (low[1], high[1])

    def problem(code: int, left: Sequence[int]) -> Problem:
        return Problem(_points(rows, weights, rule, code, left), extent, shapes, options)

    left = np.flatnonzero(counted.counts).tolist()
    if len(left) > MAX_CLASSES:
        raise InputError(rows.slip())
    if options.target:
        if rows.positive is None:
            raise InputError(
                f"The target {options.target} needs a positive class: say which it is."
            )
        unweighted = _points(rows, rows.weights, rule, rows.positive, left)
        learned = [(rows.positive, problem(rows.positive, left).meet(options.target, unweighted))]
    else:
        if len(left) > 2:
            left = _in_order_of_size(counted, left)
        sketches = len(left) * (len(left) + 1) // 2 - 2
        with progress_bar("Fitting", sketches, progress) as tick:
            learned = _peeled(left, problem, tick)
    return _assessed(rows, weights, _with_regions(rule, learned, left), learned, options)


def _points(
    rows: Rows, weights: Floats | None, rule: Rule, code: int, left: Sequence[int]
) -> Points:
    """Return one class against the others that are left, without the rows of no weight."""
    points = Points(on_axes(rows.columns, rule.axes), rows.codes == code, weights)
    if len(left) < len(rows.classes):
        points = points[np.isin(np.arange(len(rows.classes)), left).take(rows.codes)]
    return points if points.weights is None or points.weights.min() else points[points.weights > 0]


def _in_order_of_size(rows: Rows, codes: list[int]) -> list[int]:
    """Order classes by their rows alone, so that their names break no tie."""
    totals = np.bincount(rows.codes, rows.weights)

    def size_and_place(code: int) -> tuple[float, ...]:
        own = [column[rows.codes == code] for column in rows.columns]
        return (
            -float(f"{totals[code]:.12g}"),
            *(end(column) for end in (np.min, np.max) for column in own),
        )

    return sorted(codes, key=size_and_place)


def _peeled(
    codes: list[int], problem: Callable[[int, Sequence[int]], Problem], tick: Callable[[], None]
) -> list[tuple[int, Learned]]:
    """Fit each class against those left, keep the one with the fewest errors, and drop its rows."""
    left, learned = list(codes), []
    while len(left) > 1:
        code, best = left[-1], problem(left[-1], left)
        for rival in reversed(left[:-1]) if len(left) > 2 else ():
            if (attempt := problem(rival, left)).rough_error < best.rough_error + 1e-9:
                code, best = rival, attempt
            tick()
        learned.append((code, best.solve()))
        left.remove(code)
        tick()
    return learned


def _with_regions(rule: Rule, learned: list[tuple[int, Learned]], present: list[int]) -> Rule:
    regions, codes = [each.located.region for _, each in learned], [code for code, _ in learned]
    codes += set(present) - set(codes)
    # The last step could name either of its classes: the positive one, or else the one inside.
    if (codes[-1] == rule.positive) if rule.positive is not None else not regions[-1].is_inside:
        regions[-1] = replace(regions[-1], is_inside=not regions[-1].is_inside)
        codes[-2:] = codes[:-3:-1]
    return replace(rule, regions=tuple(regions), codes=tuple(codes))


def _assessed(
    rows: Rows,
    weights: Floats | None,
    rule: Rule,
    learned: list[tuple[int, Learned]],
    options: Options,
) -> Fit:
    """Classify the training rows as `predict` will, and calibrate each step on its own rows."""
    count, predicted = len(rows.classes), np.empty(len(rows), np.int16)
    tallies, stakes = [empty_tally() for _ in learned], []
    for step, (code, each) in enumerate(learned):  # what each class counts for in each step
        stakes.append(
            np.isin(range(count), rule.codes[step:])
            * np.where(np.arange(count) == code, each.favour, 1)
        )
    confusion: Array = np.zeros((count, count), int)
    for part in chunks(len(rows)):
        margins = rule.margins((rows.columns[0][part], rows.columns[1][part]))
        codes = rows.codes[part]
        predicted[part] = rule.decide(margins)
        if predicted[part].min() < 0:
            classified(rule, rows.pair, rows.lines)  # which raises, and names the row
        own = None if rows.weights is None else rows.weights[part]
        confusion = confusion + confusion_matrix(codes, predicted[part], own, count)
        for region, code, margin, tally, stake in zip(
            rule.regions, rule.codes, margins, tallies, stakes, strict=False
        ):
            worth: Array | None = None if weights is None else weights[part]
            if (stake != 1).any():
                worth = stake.take(codes) * (1 if worth is None else worth)
            add_margins(tally, margin, region.holds(margin) == (codes == code), worth)
    evidence = np.maximum(confusion.sum(axis=1), rows.counted.counts)
    steps = tuple(
        StepFit(
            each.located.placement, calibrate(tally, float(evidence @ (stake > 0)), each.freedom)
        )
        for (_, each), tally, stake in zip(learned, tallies, stakes, strict=True)
    )
    extent = rows.extent[0], rows.extent[1]
    findings = Findings(learned[0][1].learn, steps, len(rows), confusion, extent, options.target)
    return Fit(rule, findings, rows, predicted, weights, tuple(learned))
