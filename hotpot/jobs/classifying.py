"""The job that applies several diagrams, or all that a table's columns allow."""

from collections.abc import Mapping

from hotpot.data.doubts import MissingColumns
from hotpot.data.errors import checked_errors, no_error_for
from hotpot.data.features import facing, has_columns, plane_for
from hotpot.data.matching import Sureness
from hotpot.data.planning import TableReader
from hotpot.data.reasons import Cause
from hotpot.data.sources import Source
from hotpot.jobs.classification import Classification
from hotpot.jobs.job import ClassifyJob
from hotpot.jobs.naming import (
    as_model_or_scheme,
    own_columns,
    renamed,
    with_units_by_header,
)
from hotpot.jobs.predicting import OnDiagram, Prediction, predicted
from hotpot.models.keeping import keeping
from hotpot.models.model import Model
from hotpot.models.records import diagram_plane
from hotpot.models.scheme import SchemeModel
from hotpot.options.progress import progress_bar
from hotpot.options.voice import spelled
from hotpot.rules.conditions import words_in
from hotpot.rules.pointing import with_columns
from hotpot.tables.questions import Question
from hotpot_core import InputError, list_diagrams, list_schemes
from hotpot_core.errors import joined, listed


def run_classify(job: ClassifyJob, source: Source) -> Classification:
    if job.diagrams:
        words = dict(words_in(job.where)) if isinstance(job.where, str) else {}
        tested = [
            diagram_plane(name) for name in (*list_diagrams(), *list_schemes()) if name in words
        ]
        models = renamed(list(map(as_model_or_scheme, job.diagrams)), job, tested)
    else:
        installed = list(map(diagram_plane, list_diagrams()))
        source = with_units_by_header(source, installed)
        models = renamed(list(map(as_model_or_scheme, _allowed(job, source))), job, installed)
    names, planes = [model.name for model in models], [model.rule.plane for model in models]
    if len(set(names)) < len(names):
        raise InputError(f"The diagrams must have different names, not {listed(names)}.")
    source = facing(with_units_by_header(source, planes), planes[0])
    if isinstance(job.by, str) and job.by not in _names_in(models):
        source.place(job.by)  # before the work
    at_hand = {model.name: model.rule for model in models}
    source = keeping(source, job.where, at_hand, job.errors, job.columns)
    reader = TableReader(source, checked_errors(job.errors, source, planes))
    models, passed_over = _planned(models, reader, is_named=bool(job.diagrams))
    predictions = []
    with progress_bar("Classifying", len(models)) as tick:
        for model in models:
            predictions.append(predicted(model, reader))
            predictions[-1].rows.has_class  # noqa: B018  (so that the bar shows the work)
            tick()
    if not job.diagrams:
        predictions, useless = _those_that_class_any(predictions)
        passed_over += useless
    if reader.errors:
        if not any(own.rows.uncertain for each in predictions for own in each.on_diagrams):
            raise no_error_for(reader.errors, *(each.model.rule.plane for each in predictions))
        passed_over += [
            f"{each.model.name} has no chances: none of its columns has an error."
            for each in predictions
            if isinstance(each, OnDiagram) and not each.rows.uncertain
        ]
    return Classification(job, source, predictions, passed_over)


def _names_in(models: list[Model | SchemeModel]) -> set[str]:
    of_schemes = (
        name for each in models if isinstance(each, SchemeModel) for name in each.diagrams
    )
    return {*(each.name for each in models), *of_schemes}


def allowed_diagrams(source: Source, columns: Mapping[str, str] | None = None) -> list[str]:
    """Only a diagram's columns are looked at here: its fields take far longer to read."""
    planes = {name: diagram_plane(name) for name in (*list_schemes(), *list_diagrams())}
    pointed = own_columns(list(planes.values()), columns or {})
    planes = dict(zip(planes, map(with_columns, planes.values(), pointed), strict=True))

    def allowed_by(table: Source | None, least: Sureness) -> list[str]:
        if table is None:
            return []
        return [name for name, plane in planes.items() if has_columns(table, plane, least)]

    # A unit of another kind shows that a column is something else, unless nothing else fits.
    return (
        allowed_by(source, Sureness.UNCLEAR)
        or allowed_by(source.transposed(), Sureness.UNCLEAR)
        or allowed_by(source, Sureness.UNSUITED)
    )


def _allowed(job: ClassifyJob, source: Source) -> list[str]:
    if allowed := allowed_diagrams(source, job.columns):
        return [name for name in allowed if not (job.as_is and name in list_schemes())]
    raise MissingColumns(
        f"No installed diagram has its columns in this table, whose columns are "
        f"{listed(source.names, 40)}. To see what one lacks, name it with {spelled('diagrams')}."
    )


def _planned(
    models: list[Model | SchemeModel], reader: TableReader, is_named: bool
) -> tuple[list[Model | SchemeModel], list[str]]:
    """Ask every question at once. A diagram that nobody asked for must not stop the others."""
    planned, passed_over = [], []
    with progress_bar("Reading the columns", len(models)) as tick:
        for model in models:
            try:
                usual = model.usual_ranges if isinstance(model, Model) else ()
                reader.consider(plane_for(reader.source, model.rule.plane)[0], usual)
                planned.append(model)
            except MissingColumns as error:
                problem = f"For {model.name}: {error.problem}"
                reader.doubts.add(MissingColumns(problem, *error.answers, names=error.names))
            except Question as question:
                reader.doubts.add(question)
            except InputError as error:
                if is_named:
                    raise
                passed_over.append(f"{model.name} is left out. {error}")
            tick()
    reader.doubts.ask()
    if not planned:
        raise InputError("\n".join(passed_over))
    return planned, passed_over


def _those_that_class_any(predictions: list[Prediction]) -> tuple[list[Prediction], list[str]]:
    useful = [each for each in predictions if each.rows.has_class.any()] or predictions
    by_reason: dict[str, list[str]] = {}
    for each in (each for each in predictions if each not in useful):
        groups = [own for own in each.rows.reasons.groups() if own[1] is not Cause.UNWANTED]
        reason, *_ = max(groups, key=lambda own: own[2].sum(), default=("there is no row",))
        by_reason.setdefault(reason, []).append(each.model.name)
    return useful, [
        f"No row has a class in {joined(names)}, mostly because {reason}."
        for reason, names in by_reason.items()
    ]
