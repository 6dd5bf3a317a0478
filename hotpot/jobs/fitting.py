"""The jobs that learn one rule: fit, cross-validate and enclose."""

import warnings
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.data.labels import code_of, one_or_more
from hotpot.data.plain_numbers import score_in
from hotpot.data.selection import Selection
from hotpot.data.sources import Source
from hotpot.data.training import select
from hotpot.jobs.alone import each_feature_alone
from hotpot.jobs.job import CrossValidateJob, EncloseJob, FitJob, LabelsJob, ShapeJob
from hotpot.jobs.naming import named_models
from hotpot.jobs.study import Study
from hotpot.learning.feature_choice import best_pair
from hotpot.learning.fits.enclosure import enclose_rows
from hotpot.learning.fits.grey_zone import require_enough_rows
from hotpot.learning.fits.stepwise import fit_rule
from hotpot.learning.options import Options
from hotpot.learning.validation import fitting, prepared
from hotpot.measuring.estimates import checked_share
from hotpot.measuring.evaluation import checked_prevalence, default_positive
from hotpot.measuring.folds import require_repeats
from hotpot.measuring.holding_out import Split
from hotpot.measuring.wording import printable
from hotpot.models.evaluation import Evaluation
from hotpot.models.keeping import keeping
from hotpot.models.model import Model
from hotpot.options.voice import spelled
from hotpot.rules.classes import plain_label
from hotpot_core import Boundary, InputError
from hotpot_core.errors import listed


def labelled_rows(job: LabelsJob, source: Source) -> tuple[Selection, Options]:
    """Check the way of fitting, and then read the rows."""
    options = Options.checked(
        learn=job.learn,
        scale=job.scale,
        axes=job.axes,
        target=job.target,
        confidence=job.confidence,
    )
    require_repeats(job.repeats, job.random_state)
    selection = select(keeping(source, job.where, errors=job.errors), job, job.axes)
    if job.order is None:
        selection = selection.with_positive(job.positive)
    else:
        selection, order = _in_order(selection, job)
        options = replace(options, order=order)
    selection.rows.require_classes()
    if problem := selection.rows.label_problem():
        if not job.allows_small_classes:
            raise InputError(f"{problem} {spelled('positive')} fits one class against the rest.")
        warnings.warn(problem, UserWarning, stacklevel=2)
    return selection, replace(options, class_weight=_by_own_labels(job.class_weight, selection))


def _in_order(selection: Selection, job: LabelsJob) -> tuple[Selection, tuple[int, ...]]:
    """Return the classes' codes in order. A positive class leaves the others as they are."""
    rows, option = selection.rows, spelled("order")
    if isinstance(job.order, str | Set) or not np.iterable(job.order):
        raise InputError(f"{option} takes a list of the labels, not {job.order!r}.")

    def code(label: Any) -> int:
        return code_of(selection.own_label(label), rows.classes, rows.label_name)

    order, labels = tuple(map(code, job.order)), rows.classes.tolist()
    if twice := [labels[each] for each in order if order.count(each) > 1]:
        raise InputError(f"{option} has {twice[0]!r} more than once.")
    if omitted := [label for each, label in enumerate(labels) if each not in order]:
        raise InputError(f"{option} omits {listed(omitted)}. It must have every class.")
    if job.positive is None:
        return selection, order
    positive = list(map(code, one_or_more(job.positive)))
    if positive not in ([order[0]], [order[-1]]):
        raise InputError(
            f"With {option} the positive class must be the first or the last: "
            f"{labels[order[0]]!r} or {labels[order[-1]]!r}. To set several against the rest, "
            "leave out the order."
        )
    return replace(selection, rows=replace(rows, positive=positive[0])), order


def _by_own_labels(given: Any, selection: Selection) -> Any:
    """Give a dict by label the table's own spelling of the labels."""
    if not isinstance(given, Mapping):
        return given
    return {selection.own_label(label): each for label, each in given.items()}


def _with_shapes(job: ShapeJob, source: Source) -> tuple[Selection, list[Boundary], Options]:
    selection, options = labelled_rows(job, source)
    rows, boundary = selection.rows, _by_own_labels(job.boundary, selection)
    checked_prevalence(job.prevalence, default_positive(rows.positive, rows.classes))
    options = options.at_prevalence(job.prevalence)
    return selection, *options.with_shapes(boundary, job.params, job.domain, rows)


def _cross_validated(
    job: ShapeJob, selection: Selection, shapes: list[Boundary], options: Options
) -> tuple[Split, Evaluation]:
    rows, options = prepared(selection.rows, options)
    split = Split(rows, job.folds, job.repeats, job.random_state, bool(options.two_targets))
    result = split.hold_out(fitting(shapes, options), bool(job.progress))
    kept = np.ones(len(rows), bool) if selection.kept is None else selection.kept
    origins = len(kept), np.flatnonzero(kept)[split.origins]
    return split, replace(Evaluation.of(result), prevalence=job.prevalence, origins=origins)


def run_cross_validate(job: CrossValidateJob, source: Source) -> Evaluation:
    return _cross_validated(job, *_with_shapes(job, source))[1]


def run_fit(job: FitJob, source: Source) -> Study:
    overlay, level = named_models(job.overlay, job), checked_share(job.level, "level")
    selection, shapes, options = _with_shapes(job, source)
    if job.prevalence and not (job.cv or (options.targets and options.targets.prevalence)):
        raise InputError(
            f"Without cross-validation, {spelled('prevalence')} needs a target for precision or "
            "NPV, such as 'precision >= 0.8'."
        )
    if job.versus and not job.cv:
        raise InputError(f"{spelled('versus')} is compared with held-out rows, so it needs those.")
    old_score = None if job.versus is None else score_in(source, job.versus)
    pair = best_pair(selection.rows, shapes, options)
    selection = selection.with_pair(pair)
    rows = selection.rows.with_features(pair)
    fit = fit_rule(rows, shapes, options, job.progress)
    if options.two_targets:
        require_enough_rows(fit)
    model = Model.of_fit(
        replace(fit, rule=replace(fit.rule, merged_positive=rows.merged_positive)), selection.label
    )
    uncertainty = model.uncertainty(level, job.progress) if job.intervals else None
    study = Study(job, replace(selection, rows=rows), model, overlay, uncertainty)
    if not job.cv:
        return study
    try:
        split, held_out = _cross_validated(job, selection, shapes, options)
    except InputError as error:  # the fit itself stands
        return replace(study, why_not_held_out=str(error))
    alone = []
    if job.tries_each_alone and model.rule.plane.has_axes:
        plain = replace(options, axes=model.rule.axes)
        alone = each_feature_alone(
            split.with_features(pair), held_out, model.rule, plain, job.progress
        )
    gain = None if old_score is None else held_out.versus(old_score)
    return replace(study, held_out=held_out, alone=alone, gain=gain)


def run_enclose(job: EncloseJob, source: Source) -> Study:
    if job.label is not None and job.inside is None:
        raise InputError(
            f"{spelled('label')} and {spelled('inside')} go together: the labels, and the one to "
            "enclose."
        )
    overlay, level = named_models(job.overlay, job), checked_share(job.level, "level")
    claim = f"sensitivity >= {checked_share(job.coverage, 'coverage'):.17f}"
    options = Options.checked(axes=job.axes, target=claim, confidence=job.confidence)
    selection = select(
        keeping(source, job.where, errors=job.errors),
        job,
        job.axes,
        is_labelled=job.inside is not None,
    )
    rows, inside = selection.rows, None
    if job.inside is not None:
        inside = plain_label(selection.own_label(job.inside))
        rows = rows[rows.codes == code_of(inside, rows.classes, rows.label_name)]
    codes = np.zeros(len(rows), np.int16)
    rows = replace(rows, classes=np.array(["inside", "outside"]), codes=codes)
    shapes, options = options.with_shapes(job.boundary, job.params, job.domain, rows)
    if len(shapes) > 1 or job.boundary == "auto":
        raise InputError("Name one shape to enclose the rows with.")
    fit = enclose_rows(rows, shapes[0], options, job.side)
    model = Model.of_fit(replace(fit, rule=replace(fit.rule, enclosed=inside)), selection.label)
    if inside is not None:
        note = f"Enclosed the {model.rows:,} rows of {printable(inside)}."
        selection = replace(selection, notes=[*selection.notes, note])
    uncertainty = model.uncertainty(level, job.progress) if job.intervals else None
    return Study(job, selection, model, overlay, uncertainty)
