"""A plane for a table that has its own names for the columns.

A table is still read by the plane's own names, with all that they mean. What is shown, in an
equation or an export, has the table's names, and a factor wherever one of those has another unit.
"""

from collections.abc import Mapping
from dataclasses import replace

from hotpot.rules.meanings import Meanings
from hotpot.rules.names import quoted
from hotpot.rules.plane import ABSENT, Plane, Pointing, as_formula
from hotpot.units.conversions import SAME, applied, conversion, unit_that_converts
from hotpot.units.headers import headings, name_key, unit_in
from hotpot.units.vocabulary import is_unit
from hotpot_core import Column
from hotpot_core.errors import require_choice


def with_columns(plane: Plane, names: Mapping[str, str | None]) -> Plane:
    """``names`` may go by what the plane now shows, or by its own names."""
    if not names:
        return plane
    own_names = {text: name for name, text in plane.pointed.items()}
    own_names |= dict(zip(plane.features, plane.own.features, strict=True))
    own_names = {text: name for text, name in own_names.items() if text not in plane.own.columns}
    own_names |= {text: name for name, text in plane.pointed.items() if text in plane.columns}
    names = {own_name(plane, name) or name: text for name, text in names.items()}
    given = {own_names.get(name, name): text or ABSENT for name, text in names.items()}
    own = plane.own.with_units(
        {name: _unit_in_own_name(plane.own, name, text) for name, text in given.items()}
    )
    return _shown(own, plane.pointed | given)


def with_known_columns(plane: Plane, names: Mapping[str, str]) -> Plane:
    for name in names:
        if not own_name(plane, str(name)):
            require_choice("A column of the model", name, plane.known_names)
    return with_columns(plane, names)


def own_pointing(plane: Plane, pointed: Mapping[str, str]) -> dict[str, str]:
    """Return those of another plane's pointed columns that this one has too."""
    known = plane.known_names
    return {name: text for name, text in pointed.items() if name in known}


def as_is(plane: Plane) -> Plane:
    own = plane.own
    pointed = {
        name: to for name, to in plane.pointed.items() if name in (*own.columns, *own.features)
    }
    return with_columns(replace(own, meanings=own.meanings.as_is(own.columns)), pointed)


def own_name(plane: Plane, typed: str) -> str | None:
    """Return the name that a user means: in any case, by an alias, or by its first word."""
    if typed in (known := plane.known_names):
        return typed
    key, meanings = name_key(typed), plane.own.meanings
    for names_of in (
        lambda name: [name],
        lambda name: meanings.of(name).aliases,
        lambda name: [name.partition("_")[0]] if name in plane.columns else [],
    ):
        found = [name for name in known if key in map(name_key, names_of(name))]
        if len(found) == 1:
            return found[0]
    return None


def is_arithmetic(text: str) -> bool:
    """Whether a text is plainly a formula, whose factors are its author's own business."""
    return bool((set(text) & set("*+^") or text.startswith("-")) and as_formula(text))


def _unit_in_own_name(plane: Plane, name: str, header: str) -> str | None:
    """A rule on age_months is in months, whatever its column is called next."""
    if plane.meanings.of(name).unit or name in plane.meanings.published or name in plane.formulas:
        return None
    if unit := unit_in(name):
        return unit
    # The m of length_m may be anything, but beside length_cm it is a unit.
    letters = (each.rest for each in headings(name) if each.rest and is_unit(each.rest))
    stated = unit_in(header)
    return next((each for each in letters if stated and conversion(stated, each)), None)


def _shown(own: Plane, pointed: dict[str, str]) -> Plane:
    names, formulas, columns = {}, {}, {}
    for name in dict.fromkeys([*own.columns, *own.features]):
        column, text = own.meanings.of(name), pointed.get(name, name)
        text = name if text == ABSENT else text
        stated, formula = _conversion(column, text) if text != name else (None, SAME)
        if formula != SAME and name in own.covariate_names:
            text = name  # a formula has a symbol for it, which can take no factor
        elif formula != SAME:
            formulas[name] = applied(formula, quoted(text))
        if text != name:
            names[name] = text
        columns[text] = Column(text, stated if name in formulas else column.unit)
    shown = own.rewritten(names, formulas)
    meanings = Meanings(tuple(columns[name] for name in shown.columns))
    return replace(shown, meanings=meanings, pointing=Pointing(own, tuple(pointed.items())))


def _conversion(column: Column, header: str) -> tuple[str | None, str]:
    """Return the unit in a header, and the formula that takes it to the column's."""
    if not column.unit or is_arithmetic(header):
        return None, SAME
    stated = unit_that_converts(header, column.unit, column.equivalents)
    return stated, (stated and conversion(stated, column.unit, column.equivalents)) or SAME
