"""The models that a job names."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from hotpot.data.finding import Finder
from hotpot.data.sources import Source
from hotpot.jobs.job import Looks, Renaming
from hotpot.models.model import Model, as_model
from hotpot.models.scheme import SchemeModel
from hotpot.options.voice import spelled
from hotpot.rules import Plane
from hotpot.rules.pointing import own_name
from hotpot_core import InputError, Scheme
from hotpot_core.discovery import registry
from hotpot_core.errors import require_choice

Named = TypeVar("Named", Model, Model | SchemeModel)


def as_model_or_scheme(given: Any) -> Model | SchemeModel:
    if (
        isinstance(given, str | Path)
        and str(given) in registry().schemes
        and not Path(given).is_file()
    ):
        given = registry().schemes[str(given)].offer
    if isinstance(given, Scheme):
        return SchemeModel.of(given)
    return given if isinstance(given, SchemeModel) else as_model(given)


def named_models(given: Sequence[Any], renaming: Renaming) -> list[Model]:
    if any(isinstance(each, SchemeModel | Scheme) for each in given):
        raise InputError("A scheme has no plane of its own: it is for classifying rows.")
    return renamed(list(map(as_model, given)), renaming)


def renamed(
    models: list[Named], renaming: Renaming, also_known: Sequence[Plane] = ()
) -> list[Named]:
    """Give each model those of the names that are its own. Every name must be some plane's."""
    names: Mapping[str, str] = renaming.columns or {}
    planes: list[Plane] = [model.rule.plane for model in models]
    planes += also_known if names else ()
    each = own_columns(planes, names)
    for name in names:
        if not any(name in own for own in each):
            known = {known for plane in planes[: len(models)] for known in plane.known_names}
            require_choice(f"A name in {spelled('columns')}", name, sorted(known))
    pointed = [model.with_columns(own) for model, own in zip(models, each, strict=False)]
    return [model.as_is() for model in pointed] if renaming.as_is else pointed


def own_columns(planes: Sequence[Plane], names: Mapping[str, str]) -> list[dict[str, str]]:
    """Share out some names. One plane's very own is no loose spelling of another's."""
    exact = {name for plane in planes for name in plane.known_names} if names else set()
    return [
        {
            name: to
            for name, to in names.items()
            if name in plane.known_names or (name not in exact and own_name(plane, name))
        }
        for plane in planes
    ]


def with_units_by_header(source: Source, planes: Sequence[Plane]) -> Source:
    """A unit may be given for a rule's own name of a column, where the table has another."""
    units, headers = source.reading.units or {}, {}
    for name in (each for each in units if not source.places_called(source.name_of(each))):
        bare = source.with_only_units(None)
        found = (
            e
            for plane in planes
            if name in plane.known_names
            for e in Finder(bare, plane).matches(name)
        )
        if len(places := {each.place for each in found}) == 1:
            headers[name] = source.names[places.pop()]
    if not headers:
        return source
    return source.with_only_units({headers.get(n, n): unit for n, unit in units.items()})


def plot_keywords(looks: Looks, overlay: Sequence[Model]) -> dict[str, Any]:
    return {each.name: getattr(looks, each.name) for each in fields(Looks)} | {"overlay": overlay}
