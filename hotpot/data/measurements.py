"""From a column's cells to what is known of each row: a number, perhaps its error, or a range."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

import numpy as np

from hotpot.data.companions import Holds
from hotpot.data.errors import ErrorColumn
from hotpot.data.matching import Match, header_index
from hotpot.data.reasons import Cause, Fault, marked, rows_text
from hotpot.data.recipes import Measured, Origin
from hotpot.data.sources import Source
from hotpot.options.voice import spelled
from hotpot.tables.cells import Reading, key
from hotpot.tables.numbers import (
    SIGNS,
    Limits,
    NumberColumn,
    read_cells,
    which_mark,
    with_limits_replaced,
)
from hotpot.tables.sentinels import missing_codes
from hotpot.units.conversions import decade, is_logarithmic
from hotpot_core import Column
from hotpot_core.arrays import Bools, Floats

#: A limit is followed for this many factors of ten. No published line holds all the way to zero.
_DECADES = 2
#: And a weak value for this many: the error of a fit that failed may be a million times the flux.
_DECADES_IF_WEAK = 8
#: "<5" stops short of 5 by this share, which no rounding undoes.
_SHORT_BY = 1e-9
#: A column with more different unreadable cells than this gets one reason for the rest.
_MOST_QUOTED = 20
#: What laboratories write for too little to measure, with no dots or spaces. "n.d." is not here,
#: since it may mean "not determined".
_TRACES = {"tr", "trace", "traces", "bd", "bdl", "bld", "bql", "blq", "bloq", "lod", "notdetected"}
_TRACES |= {"belowdetection", "belowdetectionlimit", "belowlimit", "belowlod"}
_UNDETECTED = {"u", "uj", "ul", "nd", "lt", "upperlimit", "nondetect", "nondetected", "undetected"}
_YES = {"1", "1.0", "true", "t", "yes", "y", "<"}
#: What hotpot and pandas call a column that has no name.
_UNNAMED = re.compile(r"x\d+|Unnamed: \d+")


def measure(
    source: Source, found: Match, column: Column, error: ErrorColumn | None, usual: Sequence[float]
) -> Measured:
    """``usual`` is the range that the column had when a rule was fitted to it, if that is known."""
    place, name = found.place, column.name
    cells, count = source.numbers(place), len(source.numbers(place).values)
    if cells.unsure_row is not None and max(map(abs, usual), default=0) >= 1000:
        raise which_mark(source.cell(cells.unsure_row, place))
    if found.unit is None or found.unit == column.unit:
        cells = _with_words(cells, column)
    codes = missing_codes(cells.values, source.reading, usual)
    cells, faults = _without_codes(cells, name, codes)
    unit = found.unit or column.unit
    signs, flags = _signs(source, place, column, unit)
    if needs_error := bool(column.limit_flags and error and error.is_a_column):
        assert error
        signs[_undetected(unit)] = np.isnan(error.sizes) | signs.get(_undetected(unit), False)
    cells = _with_signs(cells, signs, source.reading)
    faults += _unread(cells, name)
    notes = _notes(source, place, cells)
    values, limits, weak_values = cells.values, cells.limits, None
    is_spoiled = np.zeros(count, bool)
    if error:
        is_spoiled = ((error.sizes < 0) | np.isinf(error.sizes)) & ~np.isnan(values)
        faults.append(Fault(is_spoiled, f"the error of {name} is negative", Cause.BAD_ERROR))
        values = np.where(is_spoiled, np.nan, values)
    least_errors = None if is_logarithmic(unit) else column.signal_to_noise
    if error and least_errors:
        least = least_errors * error.sizes
        if len(weak := np.flatnonzero(np.abs(values) < least)):
            weak_values = np.where(marked(weak, count), values, np.nan)
            limits = _joined(limits, Limits(weak, least[weak], np.full(len(weak), "<")))
            notes.append(
                f"Took {name} as an upper limit in {rows_text(len(weak))}, where it is under "
                f"{column.signal_to_noise:g} times its error ({error.origin})."
            )
    far_ends = None
    if len(limits.rows):
        floors = [low for low in (column.at_least, column.above) if low is not None and low >= 0]
        lowest = max(floors) if floors else np.fmin.reduce([np.fmin.reduce(values), *usual])
        values, far_ends = _ranges(values, limits, unit, is_positive=not lowest < 0)
        if weak_values is not None:
            far_ends[weak] = values[weak] / 10.0**_DECADES_IF_WEAK
    traces = [rows for text, rows in cells.unread if is_trace(text)]
    may_be_weak = ~np.isnan(values) & (np.isnan(error.sizes) if error else True)
    return Measured(
        name,
        place,
        source.names[place],
        found.unit,
        values,
        far_ends,
        cells.limits,
        np.where(is_spoiled, np.nan, error.sizes) if error and error.is_wanted else None,
        weak_values,
        marked(np.concatenate(traces), count) if traces else None,
        tuple(fault for fault in faults if fault.rows.any()),
        tuple(notes),
        may_be_weak if column.signal_to_noise else None,
        bool(error and error.is_relative),
        Origin(
            column, tuple(codes), flags, error.cells if error else None, needs_error, least_errors
        ),
    )


def _joined(first: Limits, second: Limits) -> Limits:
    return Limits(*map(np.concatenate, zip(first, second, strict=True)))


def is_trace(text: str) -> bool:
    return text.startswith(("<", "≤")) or key(text).replace(".", "") in _TRACES


def _with_words(cells: NumberColumn, column: Column) -> NumberColumn:
    """Put in the cell that each of a quantity's own words stands for."""
    meanings = {key(word).replace(".", ""): cell for word, cell in dict(column.words).items()}
    for text, rows in cells.unread if meanings else ():
        if (meant := meanings.get(key(text).replace(".", ""))) is None:
            continue
        own, values = read_cells([meant] * len(rows), ".", Reading(), True), cells.values.copy()
        values[rows] = own.values
        cells = cells._replace(
            values=values,
            limits=_joined(cells.limits, own.limits._replace(rows=rows[own.limits.rows])),
            unread=tuple(each for each in cells.unread if each[0] != text),
        )
    return cells


def _without_codes(
    cells: NumberColumn, name: str, codes: list[float]
) -> tuple[NumberColumn, list[Fault]]:
    faults = []
    for code in codes:
        text, is_code = f"{code:.15g}", cells.values == code
        reason = f"{name} is {text}, like a code for a missing value; if it is real, give"
        faults.append(Fault(is_code, f"{reason} {spelled('keep', text)}"))
        cells = cells._replace(values=np.where(is_code, np.nan, cells.values))
    return cells, faults


def _signs(
    source: Source, place: int, column: Column, unit: str | None
) -> tuple[dict[str, Bools], tuple[int, ...]]:
    """Return the rows that other columns mark as limits, by the sign; and those columns."""
    index, found = header_index(source), dict[str, Bools]()

    def mark(sign: str, rows: Sequence[bool] | Bools) -> None:
        found[sign] = np.asarray(rows) | found.get(sign, False)

    for other in (flags := _columns_of_flags(source, place, column)):
        texts = source.texts(other)
        for text in set(texts):
            if sign := SIGNS.get(text) or _sign_in_flag(text):
                mark(sign, [each == text for each in texts])
    for other, *_ in index.companions_of(place, column, Holds.IS_UPPER_LIMIT):
        mark("<", [key(each) in _YES for each in source.texts(other)])
        flags.append(other)
    for name, pattern in dict(column.limit_flags).items():
        for other in index.called(name):
            mark(_undetected(unit), [_is_flagged(each, pattern) for each in source.texts(other)])
            flags.append(other)
    return found, tuple(flags)


def _undetected(unit: str | None) -> str:
    """A fainter source has a greater magnitude."""
    return ">" if is_logarithmic(unit) and decade(unit or "") > 1 else "<"


def _columns_of_flags(source: Source, place: int, column: Column) -> list[int]:
    """A column of signs with no name belongs to the numbers on its right, if there are any."""
    found = [each.place for each in header_index(source).companions_of(place, column, Holds.SIGN)]
    has_next = place + 2 < len(source.names) and source.holds_numbers(place + 2)
    for other in (place - 1,) if has_next else (place - 1, place + 1):
        is_unnamed = 0 <= other < len(source.names) and _UNNAMED.fullmatch(source.names[other])
        texts = set(source.texts(other)) - {"", "=", "nan"} if is_unnamed else set()
        if source.is_named and texts and texts <= SIGNS.keys():
            found.append(other)
    return found


def _sign_in_flag(text: str) -> str | None:
    """Beside a number, n.d. can only mean "not detected"."""
    if text.startswith(">"):
        return ">"
    words = (re.sub(r"[\W_]", "", each).casefold() for each in re.split("[,;]", text))
    return "<" if is_trace(text) or _UNDETECTED.intersection(words) else None


@lru_cache(maxsize=4096)
def _is_flagged(text: str, pattern: str) -> bool:
    return fnmatchcase(text.upper(), pattern.upper())


def _with_signs(cells: NumberColumn, signs: dict[str, Bools], reading: Reading) -> NumberColumn:
    for sign, is_marked in signs.items():
        rows = np.flatnonzero(is_marked & ~np.isnan(cells.values))
        own = Limits(rows, cells.values[rows], np.full(len(rows), sign))
        values = np.where(is_marked, np.nan, cells.values)
        cells = cells._replace(values=values, limits=_joined(cells.limits, own))
    return with_limits_replaced(cells, reading)


def _unread(cells: NumberColumn, name: str) -> list[Fault]:
    count = len(cells.values)
    faults = [
        Fault(marked(rows, count), f"{name} is {text[:30]!r}, which is no measurement")
        for text, rows in cells.unread[:_MOST_QUOTED]
    ]
    if others := [rows for _, rows in cells.unread[_MOST_QUOTED:]]:
        faults.append(Fault(marked(np.concatenate(others), count), f"{name} is not a number"))
    return faults


def _notes(source: Source, place: int, cells: NumberColumn) -> list[str]:
    header, notes = source.names[place], []
    if cells.replaced:
        is_half = source.reading.below_limit == "half"
        where = "half its limit, or at an upper one" if is_half else "its limit"
        notes.append(f"Put each of {cells.replaced:,} values of {header!r} at {where}.")
    if count := len(cells.limits.rows):
        notes.append(f"Took {header!r} as a limit in {rows_text(count)}.")
    return notes


def _ranges(
    values: Floats, limits: Limits, unit: str | None, is_positive: bool
) -> tuple[Floats, Floats]:
    """Return each row's value or the near end of its range, and the far end."""
    rows, bounds, signs = limits
    direction, factor = np.where(limits.is_upper, -1.0, 1.0), 10.0**_DECADES
    if unit and is_logarithmic(unit):
        far = bounds + direction * _DECADES * decade(unit)
    else:
        # Where a value may be of either sign, only the column's size says how far is far.
        sizes = np.fmax(np.abs(bounds), np.fmax.reduce(np.abs(values)))
        far = bounds + direction * factor * np.where(sizes > 0, sizes, 1)
        is_scaled = (bounds > 0) & (is_positive | ~limits.is_upper)
        far = np.where(is_scaled, bounds * factor**direction, far)
    step = _SHORT_BY * np.where(bounds == 0, np.abs(far), np.abs(bounds))
    near, far_ends = values.copy(), np.full(len(values), np.nan)
    near[rows], far_ends[rows] = bounds + direction * step * np.isin(signs, ["<", ">"]), far
    return near, far_ends
