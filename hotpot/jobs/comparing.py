"""The job that cross-validates several shapes and rules alike."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np

from hotpot.data.applying import apply_rule
from hotpot.data.columns import classified
from hotpot.data.features import has_columns, in_plane
from hotpot.data.labels import code_of, known_codes
from hotpot.data.planning import TableReader
from hotpot.data.reasons import rows_text
from hotpot.data.rows import Rows
from hotpot.data.selection import Selection
from hotpot.data.sources import Source
from hotpot.jobs.account import account, account_as_dict
from hotpot.jobs.comparison import SIGNIFICANT, Comparison, Score, misses
from hotpot.jobs.fitting import labelled_rows
from hotpot.jobs.job import CompareJob
from hotpot.jobs.naming import named_models
from hotpot.learning.feature_choice import best_pair
from hotpot.learning.options import Options, leave_out
from hotpot.learning.search.strategies import complexity
from hotpot.learning.validation import fitting, prepared
from hotpot.measuring.advice import are_rare
from hotpot.measuring.baselines import logistic_regression, majority
from hotpot.measuring.evaluation import Scorecard
from hotpot.measuring.holding_out import Split
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.measuring.targets import Target, TwoTargets
from hotpot.models.evaluation import Evaluation
from hotpot.models.model import Model
from hotpot.models.records import is_diagram
from hotpot.options.progress import progress_bar
from hotpot.options.voice import spelled
from hotpot.rules import NO_CLASS
from hotpot_core import Boundary, CurveError, InputError
from hotpot_core.arrays import Floats, taken

#: Shapes this close tie, and their probabilities decide between them.
_NEAR_TIE = 0.002
_SOME_TARGETS = ["sensitivity >= 0.9", "specificity >= 0.9"]


@dataclass(frozen=True, eq=False)
class Compared:
    selection: Selection
    comparison: Comparison
    is_pair_chosen: bool

    def text(self) -> str:
        text = "\n".join([*account(self.selection), "", str(self.comparison)])
        if self.is_pair_chosen:
            text += (
                "\nThe pair was chosen on all the rows, so these figures are a little optimistic."
            )
        return text

    def to_dict(self) -> dict[str, Any]:
        ranked = self.comparison
        scores = [
            {name: None if each != each else each for name, each in vars(s).items()}
            | {"result": s.result.to_dict()}
            for s in ranked
        ]
        ranking = {
            "best": ranked.best and ranked.best.name,
            "tied": ranked.tied,
            "ranked_by": ranked.ranked_by,
            "scores": scores,
        }
        return account_as_dict(self.selection) | ranking


def run_compare(job: CompareJob, source: Source) -> Compared:
    given = [each for each in job.boundaries if isinstance(each, Model) or is_diagram(each)]
    curves = [each for each in job.boundaries if not any(each is model for model in given)]
    if any(isinstance(each, Mapping) for each in curves):
        raise InputError("compare takes one shape at a time: give a dict to cross_validate.")
    models = named_models([*given, *job.rules], job)
    selection, options = labelled_rows(job, source)

    def shapes_of(curves: list[Any], rows: Rows) -> list[Boundary]:
        shapes = [s for each in curves for s in options.shapes_for(each, None, None, rows)[0]]
        return options.checked_for_covariates(shapes, rows)

    pair, is_wide = (0, 1), len(selection.rows.columns) > 2
    if is_wide:
        pair = best_pair(selection.rows, shapes_of(curves or ["auto"], selection.rows), options)
    paired = selection.with_pair(pair)
    paired = replace(paired, rows=(rows := paired.rows.with_features(pair)))
    comparison = _ranked(job, paired, shapes_of(curves, rows), models, options)
    return Compared(replace(selection, rows=rows), comparison, is_wide)


def _ranked(
    job: CompareJob,
    selection: Selection,
    shapes: list[Boundary],
    models: list[Model],
    options: Options,
) -> Comparison:
    (rows, options), target = prepared(selection.rows, options), options.targets
    is_grey = bool(options.two_targets) or any(model.rule.has_grey_zone for model in models)
    if is_grey and not options.two_targets:
        raise InputError(
            "A rule with a grey zone is ranked by its share undecided, among those that meet two "
            f"targets. Give them, as in {spelled('target', _SOME_TARGETS)}."
        )
    split = Split(rows, job.folds, job.repeats, job.random_state, is_grey)
    results = [
        (_apart_from(shapes, model.name), _as_it_stands(model, selection, split))
        for model in models
    ]
    fitted: dict[Boundary, Scorecard] = {}
    with progress_bar("Comparing curves", split.fits * (len(shapes) + 2), job.progress) as tick:
        for shape in shapes:
            try:
                fitted[shape] = split.hold_out(fitting([shape], options), tick)
            except InputError as error:  # one shape may be unable to meet a target
                if (not fitted and shape is shapes[-1]) or not (
                    target or isinstance(error, CurveError)
                ):
                    raise
                leave_out(shape.name, error)
        results += [(shape.name, result) for shape, result in fitted.items()]
        peer = logistic_regression(options.axes, options.class_weight, target)
        results.append(("logistic regression", split.hold_out(peer, tick)))
        baseline = split.hold_out(majority, tick)
        results.append(("majority class", baseline))
    measure = _telling_measure([result for _, result in results], baseline, target)
    label = _auc_label(baseline)

    def merit(result: Scorecard, class_weight: Any = None) -> float:
        if is_grey:
            return 1 - float(result.undecided) - misses(result, target)
        if target:
            return float(getattr(result, measure)) - misses(result, target)
        if measure == "auc":
            return float(np.nan_to_num(result[label].auc, nan=-1))
        weights = split.rows.class_weighted(class_weight).values
        return float(np.mean([np.average(r.is_right, weights=weights) for r in result.by_repeat]))

    results.sort(key=lambda each: -merit(each[1]))
    merits = {shape: merit(result, options.class_weight) for shape, result in fitted.items()}
    tied = [shape for shape, own in merits.items() if own >= max(merits.values()) - _NEAR_TIE]
    best = min(tied, key=lambda s: (round(fitted[s].brier, 3), complexity(s)), default=None)
    leader = fitted[best] if best else results[0][1]

    def score(name: str, result: Scorecard) -> Score:
        auc, spreads = result[label].auc, _spreads(result, split)
        tested = "accuracy" if measure == "auc" and math.isnan(auc) else measure
        return Score(
            name=name,
            accuracy=result.accuracy,
            accuracy_spread=spreads[0],
            balanced_accuracy=result.balanced_accuracy,
            balanced_spread=spreads[1],
            auc=auc,
            p_value=result[label].versus(leader).p_value(tested),
            result=Evaluation.of(result),
        )

    scores = tuple(score(name, result) for name, result in results)
    return Comparison(scores, best, split.count, job.repeats, measure, label, target)


def _telling_measure(
    results: list[Scorecard], baseline: Scorecard, target: Target | TwoTargets | None
) -> str:
    """Choose what to rank by. If a class is so rare that nothing is clearly more accurate than
    ignoring it, accuracy cannot tell a good model from a useless one, and the AUC can."""
    if target:
        return "undecided" if isinstance(target, TwoTargets) else target.opposite
    totals = baseline.confusion.sum(axis=1)
    if not are_rare(totals[totals > 0]).any():
        return "accuracy"
    gains = (result.versus(baseline) for result in results)
    if any(g.difference("accuracy") > 0 and g.p_value("accuracy") < SIGNIFICANT for g in gains):
        return "accuracy"
    return "auc"


def _auc_label(result: Scorecard) -> Any:
    """Return the positive class or, if there is none, the smallest."""
    if result.positive is not None:
        return result.positive
    totals = result.confusion.sum(axis=1)
    return result.classes.tolist()[np.where(totals > 0, totals, np.inf).argmin()]


def _spreads(result: Scorecard, split: Split) -> list[float]:
    """Return the standard deviations, over all folds, of the accuracy and the balanced one."""
    if split.has_grey_zone:
        return [math.nan, math.nan]
    rows, figures = split.rows, []
    for fold, outcomes in zip(split.assignments, cycle(result.by_repeat)):
        for own in (fold == number for number in range(split.count)):
            cells = confusion_matrix(
                rows.codes[own], outcomes.predicted[own], rows.weights[own], len(rows.classes)
            )
            right, totals = cells.diagonal(), cells.sum(axis=1)
            balanced = np.mean(right[totals > 0] / totals[totals > 0])
            figures.append([right.sum() / totals.sum(), balanced])
    return list(np.std(figures, axis=0, ddof=1).tolist())


def _apart_from(shapes: list[Boundary], name: str) -> str:
    return f"{name}, as it stands" if name in (shape.name for shape in shapes) else name


def _as_it_stands(model: Model, selection: Selection, split: Split) -> Scorecard:
    """A row to which a diagram gives no class counts as wrong, as it does for a fit."""
    rows, plane, source = split.rows, model.rule.plane, selection.source
    needs_table = plane.own.meanings.is_preparing or not set(plane.columns) <= set(rows.names)
    if plane.covariates or (needs_table and not plane.is_unnamed and has_columns(source, plane)):
        classed = apply_rule(model.rule, TableReader(source), model.usual_ranges)
        kept = split.origins
        if selection.kept is not None:
            kept = np.flatnonzero(selection.kept)[kept]
        columns, predicted = taken(classed.coordinates, kept), classed.codes[kept]
    else:
        columns = in_plane(plane, rows.plane(), rows.coordinates)
        predicted = classified(model.rule, columns, rows.lines)
    if unclassed := np.count_nonzero(predicted == NO_CLASS):
        warnings.warn(
            f"{model.name} gives {rows_text(unclassed)} no class, and each counts as wrong.",
            stacklevel=2,
        )
    is_undecided = predicted == model.rule.undecided
    predicted = np.where(is_undecided, 0, predicted)
    # If one class was set against the rest, the rule's other classes are the rest too.
    if rows.merged and rows.positive is not None:
        labels = [rows.classes.tolist()[rows.positive]]
        if rows.merged_positive and labels[0] not in model.classes.tolist():
            labels = list(rows.merged_positive)
        own = [code_of(label, model.classes, f"The rule {model.name!r}") for label in labels]
        codes = np.where(np.isin(predicted, own), rows.positive, 1 - rows.positive)
    else:
        truth = known_codes(rows.classes, model.rule, rows.label_name)
        # A wrong prediction may be of a class that these rows lack: any wrong one will do.
        named = np.full(len(model.classes), -1)
        named[truth] = np.arange(len(truth))
        wrong = np.where(named[predicted] < 0, (rows.codes + 1) % len(truth), named[predicted])
        codes = np.where(predicted == truth[rows.codes], rows.codes, wrong)
    codes = np.where(predicted == NO_CLASS, (rows.codes + 1) % len(rows.classes), codes)
    scores: tuple[Floats | None, Floats | None] = None, None
    if model.classes.tolist() == rows.classes.tolist() and not unclassed:
        scores = model.learned.scores(model.rule, columns)
    return split.scored(np.where(is_undecided, len(rows.classes), codes), *scores)
