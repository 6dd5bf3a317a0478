"""Settle which of a table's columns a plane reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.data.columns import to_classify, with_unit
from hotpot.data.locating import LocatedRows, locate
from hotpot.data.matching import match, near_misses
from hotpot.data.preparing import Preparer
from hotpot.data.sources import MemorySource, Source, as_source
from hotpot.options.voice import spelled
from hotpot.rules import Columns, Plane
from hotpot.rules.meanings import require_distinct
from hotpot.rules.plane import UNNAMED, as_formula
from hotpot.rules.read_plane import read_plane
from hotpot_core import Column, InputError
from hotpot_core.errors import listed


class MissingColumns(InputError):
    """A table lacks what a model reads."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        #: The model's columns that were not found, if the user could point to them.
        self.names = names


def plane_in(source: Source, features: Any, axes: Any) -> Plane:
    """Return the plane of some features. A column of exactly that name wins over a formula."""

    def is_column(text: str) -> bool:
        # A text that is neither is better called a missing column than a bad formula.
        return source.has(text) or not (as_formula(text) or any(mark in text for mark in "`+*"))

    if np.iterable(features) and not isinstance(features, str):
        features = list(map(source.name_of, features))
    plane = read_plane(features, axes, is_column)
    if lacking := [name for name in plane.columns if not match(source, Column(name))]:
        raise MissingColumns(source.lacks(*lacking))
    require_distinct(plane.columns, (source.names[p] for p in places_in(source, plane)))
    own = {name: source.names[source.place(name)] for name in filter(source.has, plane.columns)}
    return plane.with_columns({name: to for name, to in own.items() if name != to})


def places_in(source: Source, plane: Plane) -> list[int]:
    """Return the places of those of a plane's columns that the source holds as they are."""
    matches = map(Preparer(source, plane.meanings).match, plane.columns)
    return [found.place for found in matches if found]


def has_columns(source: Source, plane: Plane) -> bool:
    return not _lacking(source, _as_found_in(source, plane))


def facing(source: Source, plane: Plane, features: Any = None) -> Source:
    """Turn a table that has its samples as columns, if only then does it hold a plane's."""
    if features is None and not plane.is_unnamed and not has_columns(source, plane):
        turned = source.transposed()
        if turned is not None and has_columns(turned, plane):
            return turned
    return source


def plane_for(
    source: Source, plane: Plane, features: Any = None, free: Sequence[int] | None = None
) -> tuple[Plane, list[str]]:
    """Return a model's plane as one source has it, and a sentence on anything that was assumed.

    Columns go by name, unless either side has none: then the ``free`` ones go in their order.
    """
    if features is not None:
        plane = plane.with_columns(_assigned(source, plane, features))
    found = _as_found_in(source, plane)
    lacking = _lacking(source, found)
    if plane.is_unnamed:
        is_by_name = source.is_named and any(map(source.has, UNNAMED))
    else:
        is_by_name = source.is_named or not lacking
    if not is_by_name:
        return _by_position(source, plane, source.data_places() if free is None else free)
    if lacking:
        raise MissingColumns(_what_is_lacking(source, found, lacking), lacking)
    return found, []


def _assigned(source: Source, plane: Plane, features: Any) -> dict[str, str]:
    """Pair the features that a user named with a plane's: by their names, or else in order."""
    given = list(plane_in(source, features, plane.scales).features)
    names = MemorySource(None, given, lambda place: None)
    by_name = {}
    for own in () if plane.is_unnamed else plane.features:
        if found := match(names, plane.meanings.of(own)):
            by_name[own] = given[found.place]
    rest = iter(text for text in given if text not in by_name.values())
    pairs = {own: by_name[own] if own in by_name else next(rest) for own in plane.features}
    return {own: text for own, text in pairs.items() if not (own == text and own in plane.formulas)}


def _lacking(source: Source, plane: Plane) -> list[str]:
    preparer, whole = Preparer(source, plane.meanings), plane.meanings.whole
    lacking = [name for name in plane.columns if not preparer.can_get(name)]
    if whole and whole.may_lack_one:
        absent = [name for name in whole.parts if not preparer.can_get(name)]
        return [name for name in lacking if absent != [name]]
    return lacking


def _what_is_lacking(source: Source, plane: Plane, lacking: list[str]) -> str:
    # A name that is spelled nearly alike, as SO2 is to SiO2, is another quantity.
    is_published = bool(set(lacking) & plane.meanings.published)
    sentences = [source.lacks(*lacking, guesses=not is_published)]
    for name in filter(plane.covariate_names.__contains__, lacking):
        sentences.append(f"The rule's edges move with the covariate {name!r}.")
    for column in map(plane.meanings.of, lacking):
        if near := near_misses(source, column):
            unit = f" in {column.unit}, or in a unit that converts to it" if column.unit else ""
            sentences.append(f"{listed(near, 3)} may not be {column.name} itself{unit}.")
    sentences.append(f"Say which is meant with {spelled('columns', {lacking[0]: 'NAME'})}.")
    if plane.formulas:
        held = " and ".join(text for text in plane.features if text in plane.formulas)
        sentences.append(f"If the table holds {held} already, name that in the same way.")
    return " ".join(sentences)


def _by_position(source: Source, plane: Plane, free: Sequence[int]) -> tuple[Plane, list[str]]:
    names = [source.names[place] for place in free if source.holds_numbers(place)]
    if set(names) == set(map(str, range(plane.size))):  # a frame's columns 0 and 1, reordered
        names.sort()
    if len(names) == len(plane.columns) == plane.size and plane.formulas:
        raise InputError(
            f"X could hold the columns {listed(plane.columns)}, or the features that are made "
            "from them. Give it as a frame or a dict, so that its names tell which."
        )
    if plane.covariates and len(names) != len(plane.columns):
        raise MissingColumns(
            f"The model reads {listed(plane.columns)}, covariates included, but the table has "
            f"{len(names)} columns."
        )
    if len(names) not in (plane.size, len(plane.columns)):
        if source.lines is None:
            number = "two" if plane.size == 2 else "three"
            raise InputError(f"X must have exactly {number} columns, but has {len(names)}.")
        meant = spelled("columns", dict.fromkeys(plane.features, "NAME"))
        raise InputError(
            f"The model does not name its columns. Say which of {listed(source.names, 40)} they "
            f"are, with {meant}."
        )
    own = plane.features if len(names) == plane.size else plane.columns
    note = f"Read {' and '.join(map(repr, names))} as the model's {' and '.join(own)}."
    return plane.with_columns(dict(zip(own, names, strict=True))), [note]


def _as_found_in(source: Source, plane: Plane) -> Plane:
    """Return a plane as one table has it: which may be with a formula's result as a column."""
    if plane.meanings.is_preparing and not _lacking(source, plane):
        return plane  # its own columns can be checked and recalculated, as a result cannot
    formulas = {text for text in plane.formulas if not source.has(text)}
    as_found = replace(plane, formulas=frozenset(formulas))
    return as_found.without_whole() if plane.formulas - formulas else as_found


def read_features(X: Any, plane: Plane) -> LocatedRows:
    """Find a plane's columns: by name in a frame, otherwise by position."""
    source = facing(as_source(X), plane)
    located = locate(source, plane_for(source, plane)[0])
    located.require_defined(to_classify())
    return located


def in_plane(plane: Plane, other: Plane, coordinates: Columns) -> Columns:
    """Return points of another plane in this one. Features match by name, if both have names."""
    values, names = other.features_at(coordinates), other.features
    if plane.is_unnamed or other.is_unnamed:
        if len(values) != plane.size:
            raise InputError("A rule for three parts of a whole cannot be set on two axes.")
        names = plane.features
    columns = list(map(with_unit, values, map(other.unit, other.features)))
    if plane.covariates:
        raise InputError(f"The rule needs its covariates, {listed(plane.covariate_names)}.")
    source = MemorySource(None, list(names), columns.__getitem__)
    # These are places on a figure, not samples: none is impossible, and none is recalculated.
    plane = _as_found_in(source, replace(plane, meanings=plane.meanings.for_any_point()))
    if _lacking(source, plane):
        raise InputError(
            f"One rule has the axes {listed(plane.features)}, where the other has "
            f"{listed(other.features)}. They must have the same names."
        )
    return locate(source, plane).coordinates
