"""Settle which of a table's columns a plane reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.data.columns import with_unit
from hotpot.data.doubts import MissingColumns, which_column
from hotpot.data.finding import Finder
from hotpot.data.locating import locate
from hotpot.data.matching import Sureness, header_index, match
from hotpot.data.planning import TableReader
from hotpot.data.sources import MemorySource, Source
from hotpot.rules import Columns, Plane
from hotpot.rules.meanings import require_distinct
from hotpot.rules.plane import UNNAMED, as_formula
from hotpot.rules.pointing import with_columns
from hotpot.rules.read_plane import read_plane
from hotpot.tables.questions import Answer
from hotpot_core import Column, InputError
from hotpot_core.errors import listed


def plane_in(source: Source, features: Any, axes: Any) -> Plane:
    """Return the plane of some features. A column of exactly that name wins over a formula."""

    def is_column(text: str) -> bool:
        # A text that is neither is better called a missing column than a bad formula.
        return source.has(text) or not (as_formula(text) or any(mark in text for mark in "`+*"))

    if np.iterable(features) and not isinstance(features, str):
        features = list(map(source.name_of, features))
    plane, index = read_plane(features, axes, is_column), header_index(source)
    found = {name: index.matches(Column(name), False) for name in plane.columns}
    found = {name: [e for e in own if e.sureness > Sureness.NEAR] for name, own in found.items()}
    if lacking := [name for name, own in found.items() if not own]:
        raise MissingColumns(source.lacks(*lacking))
    for name, own in found.items():
        if len(own) > 1:
            raise InputError(f"{which_column(source, own, name).problem} Name one in full.")
    require_distinct(plane.columns, (source.names[own[0].place] for own in found.values()))
    spelt = {name: source.names[source.place(name)] for name in filter(source.has, plane.columns)}
    return plane.rewritten({name: to for name, to in spelt.items() if name != to}, {})


def places_in(source: Source, plane: Plane) -> list[int]:
    return Finder(source, plane).places()


def has_columns(source: Source, plane: Plane, least: Sureness = Sureness.UNSUITED) -> bool:
    return not Finder(source, plane).lacking(least)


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
        plane = with_columns(plane, _assigned(source, plane, features))
    finder = Finder(source, plane)
    if plane.is_unnamed:
        is_by_name = any(map(source.has, UNNAMED)) and (
            source.is_named or len(source.names) == plane.size
        )
    else:
        is_by_name = source.is_named or not finder.lacking()
    if not is_by_name:
        return _by_position(source, plane, source.data_places() if free is None else free)
    if finder.lacking():
        raise finder.what_is_lacking()
    return plane, []


def _assigned(source: Source, plane: Plane, features: Any) -> dict[str, str]:
    """Pair the features that a user named with a plane's: by their names, or else in order."""
    given = list(plane_in(source, features, plane.scales).features)
    names = MemorySource(None, given, lambda place: None)
    by_name = {}
    for shown, own in zip(plane.features, plane.own.features, strict=True):
        column = plane.own.meanings.of(own) if shown == own else Column(shown)
        if not plane.is_unnamed and (found := match(names, column)):
            by_name[shown] = given[found.place]
    rest = iter(text for text in given if text not in by_name.values())
    pairs = {own: by_name[own] if own in by_name else next(rest) for own in plane.features}
    return {own: text for own, text in pairs.items() if not (own == text and own in plane.formulas)}


def _by_position(source: Source, plane: Plane, free: Sequence[int]) -> tuple[Plane, list[str]]:
    names = [source.names[place] for place in free if source.holds_numbers(place)]
    if set(names) == set(map(str, range(plane.size))):  # a frame's columns 0 and 1, reordered
        names.sort()
    if len(names) == len(plane.columns) == plane.size and plane.own.formulas:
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
        raise MissingColumns(
            f"The model does not name its columns, which are among {listed(source.names, 40)}.",
            Answer("columns", dict.fromkeys(plane.features, "NAME"), "say which they are", True),
        )
    if len(names) == len(plane.columns):
        shown = plane.columns
        # An array is in the units of the names that the model shows.
        plane = plane if source.is_named else _in_units_shown(plane)
    else:
        shown = plane.features
    note = f"Read {' and '.join(map(repr, names))} as the model's {' and '.join(shown)}."
    return with_columns(plane, dict(zip(shown, names, strict=True))), [note]


def _in_units_shown(plane: Plane) -> Plane:
    has_factors = plane.pointing and plane.formulas and not plane.own.formulas
    return replace(plane, pointing=None) if has_factors else plane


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
    own = replace(plane.own, meanings=plane.own.meanings.for_any_point())
    if not has_columns(source, plane := with_columns(own, plane.pointed)):
        raise InputError(
            f"One rule has the axes {listed(plane.features)}, where the other has "
            f"{listed(other.features)}. They must have the same names."
        )
    return locate(TableReader(source), plane).coordinates
