"""Each row's standard error: as a user gives it, or from the column beside its own."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.columns import as_numbers, unit_of
from hotpot.data.companions import Companion, Holds
from hotpot.data.matching import header_index, match
from hotpot.data.plain_numbers import require_no_limit
from hotpot.data.recipes import ErrorCells
from hotpot.data.roles import AUTO
from hotpot.data.sources import Source
from hotpot.options.forms import FIND_THE_REST
from hotpot.options.voice import spelled
from hotpot.rules import Plane
from hotpot.rules.formulas import converted, evaluated
from hotpot.rules.names import parse_feature
from hotpot.tables.questions import Answer, Question
from hotpot.units.conversions import are_same, conversion, is_logarithmic
from hotpot.units.headers import unit_in, without_unit
from hotpot.units.vocabulary import PURE, RELATIVE, spelled_plainly
from hotpot_core import Column, InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import did_you_mean, listed

_OTHER_MEASURE = re.compile(
    r"(?i)(?<![a-z\d])(?:[3-9] ?(?:s[de]?|σ|sigma)|var(?:iance)?|ci|ci9\d|rsd|cv)\b"
)
_KINDS_OF_ERROR = (Holds.ERROR, Holds.TWO_ERRORS, Holds.INVERSE_VARIANCE, Holds.SIGNAL_TO_NOISE)


#: An inverse variance of zero marks a bad value, as a negative error does.
_FORMULAS = {
    Holds.INVERSE_VARIANCE: "piecewise((1/sqrt(cell), cell > 0), (-1, cell <= 0))",
    Holds.SIGNAL_TO_NOISE: "piecewise((abs(value/cell), abs(cell) > 0), (-1, cell <= 0))",
}


class ErrorColumn(NamedTuple):
    #: In the unit of the values. NaN where there is none.
    sizes: Floats
    #: Where they come from, for a note.
    origin: str
    #: Whether the user asked for them. If not, they only tell which values are limits.
    is_wanted: bool
    #: Whether they are a column of standard errors, in which a blank may mean something.
    is_a_column: bool = False
    #: Whether they were converted from a unit that their column states.
    has_own_unit: bool = False
    #: Whether each is a share of the true value, for which the measured one stands in.
    is_relative: bool = False
    cells: ErrorCells | None = None


class Erring(NamedTuple):
    """Some values, whose errors are wanted."""

    name: str
    values: Floats
    unit: str | None
    #: Whether the table itself says that they are in that unit.
    is_unit_stated: bool = False


def checked_errors(errors: Any, source: Source, planes: list[Plane]) -> dict[str, Any]:
    """Refuse a name that is no column of the table, nor anything that a plane reads."""
    if errors is None or (isinstance(errors, str) and errors == AUTO):
        return dict(FIND_THE_REST) if errors else {}
    if not isinstance(errors, Mapping):
        raise InputError(
            f"{spelled('errors')} takes each column's standard error, as in "
            f"{spelled('errors', {'NAME': 'NAME_err'})}, or else {AUTO}."
        )
    named = {source.name_of(key): each for key, each in errors.items()}
    known = [name for plane in planes for name in plane.known_names]
    for name in named.keys() - (FIND_THE_REST if finds_the_rest(named) else ()):
        if name not in known and not match(source, Column(name)):
            guess = did_you_mean(name, [*known, *source.names])
            raise InputError(
                f"An error is given for {name!r}, but there is no such column.{guess} The columns "
                f"are {listed(source.names, 40)}."
            )
    return named


def finds_the_rest(errors: Mapping[str, Any]) -> bool:
    return all(str(errors.get(name)) == word for name, word in FIND_THE_REST.items())


def no_error_for(errors: Mapping[str, Any] | str, *planes: Plane) -> InputError:
    columns = listed(list(dict.fromkeys(name for each in planes for name in each.columns)), 40)
    if not (isinstance(errors, str) or finds_the_rest(errors)):
        return InputError(f"No error is given for any column that is read: {columns}.")
    return InputError(
        f"No column of errors, named as NAME_err or e_NAME is, was found for any of {columns}. "
        f"Name each, as in {spelled('errors', {planes[0].columns[0]: 'NAME'})}."
    )


def given_error(source: Source, given: Any, erring: Erring) -> ErrorColumn:
    """Read a column's name, a number, a percentage, or a value for each row."""
    what, count = f"The error of {erring.name!r}", len(erring.values)
    if isinstance(given, str) and len(places := _named(source, given)) == 1:
        [place] = places
        companion = header_index(source).companion_at(place)
        if not (companion and companion.holds in _KINDS_OF_ERROR):
            companion = Companion(place, Holds.ERROR, unit_in(source.names[place]))
        return _from_column(source, companion, erring, is_wanted=True)
    if isinstance(given, str):
        sizes, unit = _typed(source, what, given)
    else:
        sizes, unit = as_numbers(source.beside(given, what), what), unit_of(given)
    if sizes.shape not in ((), (count,)):
        raise InputError(f"{what} must be one number or {count}, not shape {sizes.shape}.")
    if sizes.ndim == 0 and not 0 <= sizes < np.inf:
        raise InputError(f"{what} must be a number from 0 up, not {given}.")
    sizes = np.broadcast_to(sizes, count)
    found = _in_own_unit(sizes, RELATIVE if unit == "%" else unit, erring)
    if found is None:
        raise InputError(f"{what} is in {unit}, but the column is in {erring.unit}.")
    return ErrorColumn(found, "as given", is_wanted=True, is_relative=unit in ("%", RELATIVE))


def _named(source: Source, name: str) -> list[int]:
    """The unit may be left off the name."""
    if source.has(name):
        return [source.place(name)]
    return [place for place, header in enumerate(source.names) if without_unit(header)[0] == name]


def _typed(source: Source, what: str, text: str) -> tuple[Floats, str | None]:
    """Read such as "0.5" or "2%"."""
    number = text.strip().replace("−", "-")
    try:
        return np.array(float(number.removesuffix("%"))), "%" if number.endswith("%") else None
    except ValueError:
        raise InputError(
            f"{what} must be a column, a number or a percentage such as 2%. {source.lacks(text)}"
        ) from None


def found_error(
    source: Source, place: int, column: Column, erring: Erring, is_wanted: bool
) -> ErrorColumn | None:
    """Return the errors in a column's own cells, or in a column that is named after it."""
    if (in_cells := source.numbers(place).errors) is not None:
        named = header_index(source).companion_at(place)  # as for a header such as Nb ± 2sd
        are_two = named and named.holds is Holds.TWO_ERRORS
        return ErrorColumn(in_cells / 2 if are_two else in_cells, "in its cells", is_wanted)
    if not (companions := _companions(source, place, column)):
        return None
    if len(companions) > 1:
        own, headers = source.names[place], [source.names[each.place] for each in companions]
        rest = FIND_THE_REST if is_wanted else {}
        raise Question(
            f"More than one column could be the error of {own!r}: {listed(headers)}.",
            *(Answer("errors", {own: each} | rest, f"take {each!r}") for each in headers),
        )
    found = _from_column(source, companions[0], erring, is_wanted)
    # A catalogue's zero is an error that was not worked out. No measurement is exact.
    return found._replace(sizes=np.where(found.sizes == 0, np.nan, found.sizes))


def _companions(source: Source, place: int, column: Column) -> list[Companion]:
    index = header_index(source)
    places = (each for name in column.error_names for each in index.called(name))
    named = [Companion(each, Holds.ERROR, None) for each in places]
    return named or index.companions_of(place, column, *_KINDS_OF_ERROR)


def _from_column(
    source: Source, companion: Companion, erring: Erring, is_wanted: bool
) -> ErrorColumn:
    place, holds, in_header = companion
    cells, header = source.numbers(place), source.names[place]
    require_no_limit(source, place, cells.limits)
    origin, sizes = repr(header), cells.values
    if formula := _FORMULAS.get(holds):
        given = {"cell": sizes, "value": erring.values}
        worked = evaluated(own := parse_feature(formula), [given[name] for name in own.columns])
        return ErrorColumn(worked, origin, is_wanted, cells=ErrorCells(place, formula))
    told = source.told_units.get(place)
    unit = told or ("%" if cells.is_percent else source.unit(place) or in_header)
    if not told and holds is Holds.ERROR and _OTHER_MEASURE.search(header.replace("_", " ")):
        raise Question(
            f"Column {header!r} is not named as one standard error, nor as two. If it holds a "
            "variance or an interval, work the standard error out first.",
            *_relative_or_not(header, erring),
        )
    if not told and header_index(source).companions_of(place, Column(header), Holds.UNIT):
        raise InputError(
            f"The error {header!r} has a column of units of its own. Put it in the unit of its "
            "values, and take that column out."
        )
    for line, text, _ in () if unit else source.possible_units(place):
        if spelled_plainly(text) in ("%", RELATIVE):
            raise Question(
                f"Column {header!r} states no unit, but line {line} has {text!r}.",
                *_relative_or_not(header, erring),
            )
    if unit and spelled_plainly(unit) == "%" and not (told and "point" in told):
        if erring.is_unit_stated and spelled_plainly(erring.unit or "") == "%":
            raise Question(
                f"Column {header!r} is in %, and so is {erring.name}, whose error it is.",
                Answer("units", {header: RELATIVE}, "take it as a share of each value"),
                Answer("units", {header: "percentage points"}, "take it as it stands"),
            )
        unit = RELATIVE
    if (factor := _in_own_unit(np.ones(1), unit, erring._replace(values=np.ones(1)))) is None:
        raise Question(
            f"The error of {erring.name!r}, column {header!r}, is in {unit}, but the column is in "
            f"{erring.unit or 'no such unit'}.",
            *_relative_or_not(header, erring),
        )
    scale = float(factor[0]) / (2 if holds is Holds.TWO_ERRORS else 1)
    has_own_unit = bool(unit) and spelled_plainly(str(unit)) not in (RELATIVE, PURE)
    is_relative = spelled_plainly(unit or "") == RELATIVE
    found = scale * sizes * (np.abs(erring.values) if is_relative else 1)
    read = ErrorCells(place, f"{scale!r}*cell" + "*abs(value)" * is_relative)
    return ErrorColumn(found, origin, is_wanted, True, has_own_unit, is_relative, read)


def _relative_or_not(header: str, erring: Erring) -> list[Answer]:
    own = "percentage points" if erring.unit == "%" else erring.unit or PURE
    return [
        Answer("units", {header: own}, "take it to be in the column's own unit"),
        Answer("units", {header: RELATIVE}, "take it as a percentage of each value"),
    ]


def _in_own_unit(sizes: Floats, unit: str | None, erring: Erring) -> Floats | None:
    """Return None if the unit does not convert. An error has a scale, but no zero point."""
    if unit and spelled_plainly(unit) == RELATIVE:
        return None if is_logarithmic(erring.unit) else np.abs(erring.values) * sizes / 100
    if not unit or unit == PURE or (erring.unit and are_same(unit, erring.unit)):
        return sizes
    if is_logarithmic(unit) != is_logarithmic(erring.unit):
        return None
    if not erring.unit:
        return sizes
    if not (formula := conversion(unit, erring.unit)):
        return None
    zero, one = converted(np.array([0.0, 1.0]), formula)
    return np.asarray(sizes * abs(one - zero))
