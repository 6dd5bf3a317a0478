"""Read a column's cells, each as a number, a number with an error, or a range."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from hotpot.tables.cells import (
    NUMBER,
    OTHER_MARK,
    Reading,
    Shown,
    UncalculatedFormula,
    as_number,
    as_text,
    is_number,
    is_text,
    tidy_number,
    without_sign_or_error,
)
from hotpot.tables.floats import widened_arrow
from hotpot.tables.formats.grid import HEAD
from hotpot.tables.questions import Answer, Question
from hotpot.tables.table import Table, remembered
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints, chunks

_SAMPLE = 10 * HEAD
_TYPED = (int, float, Decimal)
#: The signs of a limit, and what each means for the true value.
SIGNS = {"<": "<", "<=": "≤", "≤": "≤", ">": ">", ">=": "≥", "≥": "≥"}


class Limits(NamedTuple):
    """Cells such as <5."""

    rows: Ints
    bounds: Floats
    #: For each, one of < ≤ > ≥.
    signs: Array

    @property
    def is_upper(self) -> Bools:
        return np.isin(self.signs, ["<", "≤"])


NO_LIMITS = Limits(np.empty(0, np.intp), np.empty(0), np.empty(0, "U1"))


class NumberColumn(NamedTuple):
    """What a column's cells say. A row is in at most one of ``limits`` and ``unread``."""

    #: NaN for a cell that is not one number.
    values: Floats
    limits: Limits = NO_LIMITS
    #: The rows of each text that is neither a number, a limit nor a gap.
    unread: tuple[tuple[str, Ints], ...] = ()
    #: If any cells are such as 5.2 ± 0.3, each row's error or NaN.
    errors: Floats | None = None
    #: Whether the cells have a % sign.
    is_percent: bool = False
    decimal: str = "."
    #: How many limits were replaced by a number, as the user asked.
    replaced: int = 0
    #: A row such as 2.800, if nothing in its file shows that this is not thousands.
    unsure_row: int | None = None

    def without_rows(self, is_out: Bools) -> "NumberColumn":
        """Return it with gaps in some rows."""
        rows, bounds, signs = self.limits
        is_kept, unread = ~is_out[rows], ((text, own[~is_out[own]]) for text, own in self.unread)
        return self._replace(
            values=np.where(is_out, np.nan, self.values),
            limits=Limits(rows[is_kept], bounds[is_kept], signs[is_kept]),
            unread=tuple((text, own) for text, own in unread if len(own)),
        )

    def of_rows(self, rows: Ints) -> "NumberColumn":
        if len(rows) == len(self.values):
            return self
        places = np.full(len(self.values), -1)
        places[rows] = np.arange(len(rows))
        is_kept = places[self.limits.rows] >= 0
        own_rows, bounds, signs = self.limits
        unread = ((text, places[own][places[own] >= 0]) for text, own in self.unread)
        is_unsure = self.unsure_row is not None and places[self.unsure_row] >= 0
        return self._replace(
            values=self.values[rows],
            limits=Limits(places[own_rows][is_kept], bounds[is_kept], signs[is_kept]),
            unread=tuple((text, own) for text, own in unread if len(own)),
            errors=None if self.errors is None else self.errors[rows],
            unsure_row=int(places[self.unsure_row]) if is_unsure else None,
        )


@remembered
def read_numbers(table: Table, place: int) -> NumberColumn:
    """Each column is read once, however many rules use it."""
    require_single(table, place)
    if (stored := _stored_numbers(table, place)) is not None:
        return checked(NumberColumn(stored), table.reading)
    cells = table.cells(place, None)
    mark, unsure_row = _decimal_mark(table, place, cells)
    column = read_cells(cells, mark, table.reading, is_all_text=bool(table.separator))
    for text, rows in column.unread:
        if text.startswith("="):
            require_calculated(table, int(rows[0]), place)
    return column._replace(unsure_row=unsure_row)


def _stored_numbers(table: Table, place: int) -> Floats | None:
    """Return a column that its file holds as plain numbers."""
    if table.arrow is None or table.codebook(place):
        return None
    column = table.arrow.column(place)
    if not str(column.type).startswith(("int", "uint", "float", "double")):
        return None
    numbers = widened_arrow(column) if column.type == "float32" else column
    return np.array(numbers.cast("float64", safe=False).fill_null(np.nan), float)


def read_cells(
    cells: Sequence[Any], mark: str, reading: Reading, is_all_text: bool
) -> NumberColumn:
    """Most cells are plain. Each different text among the rest is then read once."""
    values, odd = _plain_numbers(cells, mark, is_all_text)
    errors: Floats | None = None
    limits, unread, has_sign = list[Limits](), list[tuple[str, Ints]](), np.zeros(len(cells), bool)
    for text, listed_rows in odd.items():
        rows, (sign, digits, error) = np.array(listed_rows), without_sign_or_error(text)
        number, spread = as_number(digits, mark), as_number(error or "0", mark)
        if reading.is_gap(text):
            values[rows] = np.nan
            continue
        if isinstance(cells[rows[0]], Shown):
            values[rows] = [float(cells[row]) for row in listed_rows]
        # In 4.0 ± 0.5e1, the power may be meant for both.
        elif (
            number is None or spread is None or (error and (sign or _has_lone_power(digits, error)))
        ):
            unread.append((text, rows))
            continue
        elif sign:
            limits.append(Limits(rows, np.full(len(rows), number), np.full(len(rows), SIGNS[sign])))
        else:
            values[rows] = number
        # In 5 ± 2%, the sign belongs to the error.
        has_sign[rows] = digits.endswith("%")
        if error:
            errors = np.full(len(cells), np.nan) if errors is None else errors
            is_relative = error.endswith("%") and not digits.endswith("%")
            errors[rows] = spread * np.abs(values[rows]) / 100 if is_relative else spread
    joined = Limits(*map(np.concatenate, zip(NO_LIMITS, *limits, strict=True)))
    column = NumberColumn(values, joined, tuple(unread), errors, decimal=mark)
    return checked(_with_one_kind(column, has_sign, cells), reading)


def _has_lone_power(digits: str, error: str) -> bool:
    return "e" in error.lower() and "e" not in digits.lower()


def _plain_numbers(
    cells: Sequence[Any], mark: str, is_all_text: bool
) -> tuple[Floats, dict[str, list[int]]]:
    """Return the numbers that `float` can read, and the rows of each other text."""
    values, odd, other = np.empty(len(cells)), defaultdict[str, list[int]](list), OTHER_MARK[mark]

    def read(row: int, cell: Any) -> float:
        if type(cell) in _TYPED:
            return float(cell)
        if type(cell) is str and other not in cell and "_" not in cell and cell not in odd:
            try:
                return float(cell.replace(mark, ".") or "nan")
            except ValueError:
                pass
        odd[as_text(cell)].append(row)
        return np.nan

    for rows in chunks(len(cells)):
        own = cells[rows]
        if is_all_text and mark == "." and "_" not in "".join(own):
            with suppress(ValueError):
                values[rows] = [float(cell or "nan") for cell in own]
                continue
        values[rows] = [read(row, cell) for row, cell in enumerate(own, rows.start)]
    return values, odd


def _with_one_kind(column: NumberColumn, has_sign: Bools, cells: Sequence[Any]) -> NumberColumn:
    """Of numbers with and without a % sign, the fewer are taken to be at fault."""
    has_sign = has_sign & ~np.isnan(column.values)
    if not has_sign.any():
        return column
    is_bare = (np.abs(column.values) > 0) & ~has_sign
    is_percent = bool(is_bare.sum() <= has_sign.sum())
    odd = defaultdict[str, list[int]](list)
    for row in np.flatnonzero(is_bare if is_percent else has_sign).tolist():
        odd[as_text(cells[row])].append(row)
        column.values[row] = np.nan
    unread = (*column.unread, *((text, np.array(rows)) for text, rows in odd.items()))
    return column._replace(unread=unread, is_percent=is_percent)


def checked(column: NumberColumn, reading: Reading) -> NumberColumn:
    """Apply what the user said of missing values and limits. No measurement is infinite."""
    values = column.values
    if reading.missing_numbers:
        values = np.where(np.isin(values, reading.missing_numbers), np.nan, values)
    if (is_infinite := np.isinf(values)).any():
        unread = (*column.unread, ("inf", np.flatnonzero(is_infinite)))
        column, values = column._replace(unread=unread), np.where(is_infinite, np.nan, values)
    return with_limits_replaced(column._replace(values=values), reading)


def with_limits_replaced(column: NumberColumn, reading: Reading) -> NumberColumn:
    rows, bounds, _ = limits = column.limits
    if not (reading.below_limit and len(rows)):
        return column
    values = column.values.copy()
    values[rows] = np.where(limits.is_upper & (reading.below_limit == "half"), bounds / 2, bounds)
    return column._replace(values=values, limits=NO_LIMITS, replaced=column.replaced + len(rows))


def holds_vectors(table: Table, place: int) -> bool:
    """Whether a column has several values in a row, as SDSS has a magnitude for each band."""
    return table.arrow is not None and table.arrow.field(place).type.num_fields > 0


def require_single(table: Table, place: int) -> None:
    if holds_vectors(table, place):
        raise InputError(
            f"Column {table.names[place]!r} holds several values in each row. Choose another, or "
            "save the value that you need as a column of its own."
        )


def require_calculated(table: Table, row: int, place: int) -> None:
    if isinstance(cell := table.part(place, slice(row, row + 1))[0], UncalculatedFormula):
        raise InputError(
            f"{table.where(row, place)}: {cell[:60]!r} is a formula that was saved with no value: "
            "open the workbook in a spreadsheet and save it."
        )


@remembered
def holds_numbers(table: Table, place: int) -> bool:
    """Whether a column is meant to be numbers, to judge by its first cells."""
    if holds_vectors(table, place):
        return False
    cells = table.cells(place, _SAMPLE)
    if table.codebook(place):
        # Labels on a few values, such as 0 or a scale's ends, leave it a measurement.
        distinct = {cell for cell in cells if isinstance(cell, _TYPED)}
        if distinct and 2 * sum(isinstance(cell, Shown) for cell in distinct) <= len(distinct):
            return True
    head = [c for c in map(as_text, cells) if c and not table.reading.calls_missing(c)]
    parts = list(map(without_sign_or_error, head))
    # Labels such as <40 and >40 are no measurements, but <10 among measurements is one.
    if any(is_number(digits) and not sign for sign, digits, _ in parts):
        head = [digits for _, digits, _ in parts]
    return sum(map(is_number, head)) > sum(map(is_text, head))


def _marked(cells: Iterable[Any]) -> list[str]:
    """Return the digits of each different text that has a point or a comma."""
    texts = {cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)}
    return [tidy_number(without_sign_or_error(text)[1]) for text in texts]


def _shown_mark(cells: Iterable[Any]) -> str | None:
    """Return the decimal mark under which more of the cells are numbers."""
    texts = _marked(cells)
    points, commas = (sum(bool(NUMBER[mark].fullmatch(text)) for text in texts) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


@remembered
def _marks_in_file(table: Table) -> set[str]:
    marks: set[str] = set()
    for place in range(len(table.names)):
        mark = _shown_mark(table.cells(place, _SAMPLE))
        if mark and mark not in marks and holds_numbers(table, place):
            marks.add(mark)
    return marks


def file_decimal_mark(table: Table) -> str:
    """Return the mark in which to write further numbers."""
    return table.reading.decimal or ("," if _marks_in_file(table) == {","} else ".")


def _decimal_mark(table: Table, place: int, cells: list[Any]) -> tuple[str, int | None]:
    """A cell such as 1.250 follows its column's other cells or, failing those, the file's.

    Return the mark and, if nothing showed it, a row that it could have changed.
    """
    if mark := table.reading.decimal or _shown_mark(cells[:_SAMPLE]) or _shown_mark(cells):
        return mark, None
    if not (texts := list(filter(is_number, _marked(cells)))):
        return ".", None
    if len(shown := _marks_in_file(table)) == 1:
        return next(iter(shown)), None
    # Between commas, a point is a decimal point.
    if not (doubtful := {text for text in texts if "," in text or table.separator != ","}):
        return ".", None
    row = next(row for row, cell in enumerate(cells) if doubtful.intersection(_marked([cell])))
    has_whole = any(isinstance(cell, str) and cell.strip(" +-").isdigit() for cell in set(cells))
    if has_whole or len(shown) > 1 or any("," in text for text in doubtful):
        raise which_mark(f"{table.where(row, place)}: {as_text(cells[row])[:60]!r}")
    return ".", row


def which_mark(cell: str) -> Question:
    answers = (Answer("decimal", mark, f"take {mark!r} as the decimal mark") for mark in ",.")
    return Question(f"{cell} may have a decimal mark or a thousands separator.", *answers)
