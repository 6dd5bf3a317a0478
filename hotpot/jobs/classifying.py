"""The job that applies several diagrams, or all that a table's columns allow."""

from collections.abc import Callable, Mapping
from functools import partial

from hotpot.data.errors import no_error_for
from hotpot.data.features import MissingColumns, facing, has_columns
from hotpot.data.sources import Source
from hotpot.jobs.classification import Classification
from hotpot.jobs.job import ClassifyJob
from hotpot.jobs.naming import named_errors, named_models
from hotpot.jobs.predicting import Prediction, predict
from hotpot.models.model import Model
from hotpot.models.records import diagram_plane
from hotpot.options.voice import spelled
from hotpot.tables.questions import Question
from hotpot_core import InputError, list_diagrams
from hotpot_core.errors import listed

Apply = Callable[[Model], Prediction]


def run_classify(job: ClassifyJob, source: Source) -> Classification:
    models = named_models(job.diagrams or _allowed(job, source), job)
    names = [model.name for model in models]
    if len(set(names)) < len(names):
        raise InputError(f"The diagrams must have different names, not {listed(names)}.")
    source = facing(source, models[0].rule.plane)
    if isinstance(job.by, str):
        source.place(job.by)  # before the work
    errors = named_errors(job, source, models)
    apply = partial(predict, source=source, errors=errors)
    predictions, passed_over = (_named if job.diagrams else _those_that_apply)(models, apply)
    if errors and not any(each.uncertain for each in predictions):
        raise no_error_for(*(each.model.rule.plane for each in predictions))
    passed_over += [
        f"{each.model.name} has no chances: none of its columns has an error."
        for each in predictions
        if errors and not each.uncertain
    ]
    return Classification(job, source, predictions, passed_over)


def allowed_diagrams(source: Source, columns: Mapping[str, str] | None = None) -> list[str]:
    """Only a diagram's columns are looked at here: its fields take far longer to read."""
    planes = {}
    for name in list_diagrams():
        plane = diagram_plane(name)
        own = {old: new for old, new in (columns or {}).items() if old in plane.known_names}
        planes[name] = plane.with_columns(own)

    def allowed_by(table: Source | None) -> list[str]:
        if table is None:
            return []
        return [name for name, plane in planes.items() if has_columns(table, plane)]

    return allowed_by(source) or allowed_by(source.transposed())


def _allowed(job: ClassifyJob, source: Source) -> list[str]:
    if allowed := allowed_diagrams(source, job.columns):
        return allowed
    raise MissingColumns(
        f"No installed diagram has its columns in this table, whose columns are "
        f"{listed(source.names, 40)}. To see what one lacks, name it with {spelled('diagrams')}."
    )


def _named(models: list[Model], apply: Apply) -> tuple[list[Prediction], list[str]]:
    predictions, lacking = [], []
    for model in models:
        try:
            predictions.append(apply(model))
        except MissingColumns as error:
            lacking.append(f"For {model.name}: {error}")
    if lacking:
        raise MissingColumns("\n".join(lacking))
    return predictions, []


def _those_that_apply(models: list[Model], apply: Apply) -> tuple[list[Prediction], list[str]]:
    """A diagram that nobody asked for must not stop the others."""
    predictions, passed_over = [], []
    for model in models:
        try:
            predictions.append(apply(model))
        except Question:
            raise
        except InputError as error:
            passed_over.append(f"{model.name} is left out. {error}")
    if not predictions:
        raise InputError("\n".join(passed_over))
    useful = [each for each in predictions if each.has_class.any()] or predictions
    passed_over += [
        f"{each.model.name} is left out. {' '.join(each.reasons.notes()[:1])}"
        for each in predictions
        if each not in useful
    ]
    return useful, passed_over
