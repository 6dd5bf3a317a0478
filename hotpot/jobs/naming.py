"""The models that a job names."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from hotpot.data.errors import checked_errors
from hotpot.data.sources import Source
from hotpot.jobs.job import Job, Looks, Renaming
from hotpot.models.model import Model, as_model
from hotpot.options.voice import spelled
from hotpot_core.errors import require_choice


def named_models(given: Sequence[Any], renaming: Renaming) -> list[Model]:
    """Give each model those of the names that are its own. Every name must be some model's."""
    models, names = list(map(as_model, given)), renaming.columns or {}
    known = [model.rule.plane.known_names for model in models]
    for name in names:
        require_choice(f"A name in {spelled('columns')}", name, sorted(set[str]().union(*known)))
    renamed = [
        model.with_columns({name: to for name, to in names.items() if name in own})
        for model, own in zip(models, known, strict=True)
    ]
    return [model.as_is() for model in renamed] if renaming.as_is else renamed


def named_errors(job: Job, source: Source, models: Sequence[Model]) -> dict[str, Any]:
    """Return a job's errors by the names that its models now have for their columns."""
    errors: Any = job.errors
    if isinstance(errors, Mapping):
        errors = {(job.columns or {}).get(name, name): each for name, each in errors.items()}
    return checked_errors(errors, source, [model.rule.plane for model in models])


def plot_keywords(looks: Looks, overlay: Sequence[Model]) -> dict[str, Any]:
    return {each.name: getattr(looks, each.name) for each in fields(Looks)} | {"overlay": overlay}
