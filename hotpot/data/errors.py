"""Read the standard errors that a user gave for some columns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.columns import as_numbers, unit_of, where
from hotpot.data.locating import LocatedRows
from hotpot.data.matching import header_unit, match
from hotpot.data.sources import Source
from hotpot.data.units import are_alike, are_same, converted
from hotpot.options.voice import spelled
from hotpot.rules import Plane
from hotpot_core import Column, InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import did_you_mean, listed


class StandardError(NamedTuple):
    """That of one quantity. It is independent of every other."""

    name: str
    #: The place of one of the table's columns, or the name of something that is worked out.
    quantity: int | str
    #: For each row, in the quantity's own unit. NaN where it has a value but no error.
    sizes: Floats


def checked_errors(errors: Any, source: Source, planes: list[Plane]) -> dict[str, Any]:
    """Refuse a name that is no column of the table, nor anything that a plane reads."""
    if errors is None:
        return {}
    if not isinstance(errors, Mapping):
        raise InputError(
            f"{spelled('errors')} takes each column's standard error, as in "
            f"{spelled('errors', {'NAME': 'NAME_err'})}."
        )
    named = {source.name_of(key): each for key, each in errors.items()}
    known = [name for plane in planes for name in plane.known_names]
    for name in named:
        if name not in known and not match(source, Column(name)):
            guess = did_you_mean(name, [*known, *source.names])
            raise InputError(
                f"An error is given for {name!r}, but there is no such column.{guess} The columns "
                f"are {listed(source.names, 40)}."
            )
    return named


def read_errors(located: LocatedRows, errors: Mapping[str, Any]) -> list[StandardError]:
    """Return the errors of those quantities that the rows' places were worked out from."""
    found: dict[int | str, StandardError] = {}
    for name, given in errors.items():
        if not (quantity := _quantity(located, name)):
            continue
        if quantity.key in found:
            raise InputError(
                f"{found[quantity.key].name!r} and {name!r} are the same column: give it one error."
            )
        # A catalogue gives any error at all to a row that has no place, such as a flux of 0.
        values = np.where(np.isfinite(located.coordinates).all(axis=0), quantity.values, np.nan)
        sizes = _sizes(located.source, name, given, quantity._replace(values=values))
        found[quantity.key] = StandardError(name, quantity.key, sizes)
    # Their order decides which random numbers each gets, so it must not be the user's.
    return sorted(found.values(), key=lambda each: _rank(located, each.quantity))


def no_error_for(*planes: Plane) -> InputError:
    columns = listed(list(dict.fromkeys(name for each in planes for name in each.columns)), 40)
    return InputError(f"No error is given for any column that is read: {columns}.")


def exact_columns(located: LocatedRows, errors: list[StandardError]) -> list[str]:
    """Return the plane's columns of numbers that the table holds, and that have no error."""
    uncertain, plane = {each.quantity for each in errors}, located.plane
    in_features = {
        name
        for text, definition in zip(plane.features, plane.definitions, strict=True)
        if text in uncertain
        for name in definition.columns
    }
    each = ((name, located.preparer.match(name)) for name in plane.columns)
    return [
        name
        for name, column in each
        if column and column.place in set(located.places) - uncertain and name not in in_features
    ]


class _Quantity(NamedTuple):
    key: int | str
    values: Floats
    unit: str | None


def _quantity(located: LocatedRows, name: str) -> _Quantity | None:
    source, plane, preparer = located.source, located.plane, located.preparer
    if name in plane.formulas:
        return _Quantity(name, located.features[plane.features.index(name)], None)
    if any(each.name == name and each.levels for each in plane.covariates):
        raise InputError(f"{name!r} holds words, which have no standard error.")
    column = preparer.match(name) if name in plane.known_names else match(source, Column(name))
    if column and column.place in located.places:
        unit = column.unit or header_unit(source.names[column.place])
        return _Quantity(column.place, preparer.as_read(column.place), unit)
    if not column and name in located.columns:
        values = located.columns[name]
        return _Quantity(name, values.numbers, values.unit)
    return None


def _rank(located: LocatedRows, quantity: int | str) -> tuple[int, str]:
    return (located.places.index(quantity), "") if isinstance(quantity, int) else (-1, quantity)


def _sizes(source: Source, name: str, given: Any, quantity: _Quantity) -> Floats:
    what, count = f"The error of {name!r}", len(quantity.values)
    if isinstance(given, str) and source.has(given):
        place = source.place(given)
        what += f", column {given!r},"
        [sizes], unit = source.numbers([place]).columns, source.unit(place) or header_unit(given)
    elif isinstance(given, str):
        sizes, unit = _typed(source, what, given, quantity.values), None
    else:
        sizes, unit = as_numbers(source.beside(given, what), what), unit_of(given)
    if sizes.shape not in ((), (count,)):
        raise InputError(f"{what} must be one number or {count}, not shape {sizes.shape}.")
    if sizes.ndim == 0 and not 0 <= sizes < np.inf:
        raise InputError(f"{what} must be a number from 0 up, not {given}.")
    if unit and quantity.unit and not are_same(unit, quantity.unit):
        if not are_alike(unit, quantity.unit):
            raise InputError(f"{what} is in {unit}, but the column is in {quantity.unit}.")
        sizes = converted(sizes, unit, quantity.unit)
    sizes = np.where(np.isnan(quantity.values), 0, sizes)
    if len(bad := np.flatnonzero((sizes < 0) | np.isinf(sizes))):
        told = f"give {spelled('missing', f'{sizes[bad[0]]:g}')}, or "
        remedy = f"{'' if source.lines is None else told}empty the cell"
        kind = "negative" if sizes[bad[0]] < 0 else "infinite"
        raise InputError(
            f"{what} is {kind} {where(int(bad[0]), source.lines)}: {sizes[bad[0]]:g}. If that "
            f"stands for an unknown error, {remedy}."
        )
    return sizes


def _typed(source: Source, what: str, text: str, values: Floats) -> Floats:
    """Read such as "0.5" or "2%"."""
    number = text.strip().replace("−", "-")
    try:
        size = float(number.removesuffix("%"))
    except ValueError:
        raise InputError(
            f"{what} must be a column, a number or a percentage such as 2%. {source.lacks(text)}"
        ) from None
    if number.endswith("%") and 0 <= size < np.inf:
        return np.asarray(np.abs(values) * size / 100)
    return np.array(size)
