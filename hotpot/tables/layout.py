"""Find the table in a grid: past titles and comments, with or without a header."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hotpot.data import listed
from hotpot.tables.cells import MISSING, is_number, is_text, key, unguarded
from hotpot.tables.source import HEAD, Grid, Reading, as_text, read_grid
from hotpot_core import InputError
from hotpot_core.arrays import Bools
from hotpot_core.errors import did_you_mean

_HEADER_ADVICE = "Give the header's line with --header N, or --header 0 if there is none."


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells as they were saved, indexed by line, in columns numbered from 0."""

    cells: pd.DataFrame
    #: Empty where a column has no name.
    header: list[str]
    #: Rows such as ",,": not data, but kept in a copy of the table.
    is_blank: Bools
    separator: str | None
    decimal: str | None

    @cached_property
    def names(self) -> list[str]:
        return [name or f"x{place + 1}" for place, name in enumerate(self.header)]

    def place(self, name: str) -> int:
        """Return a column's position. Case and spacing count only if they must."""
        found = [i for i, own in enumerate(self.names) if own == name]
        found = found or [i for i, own in enumerate(self.names) if key(own) == key(name)]
        if len(found) > 1:
            raise InputError(f"More than one column is named {name!r}: rename one of them.")
        if not found:
            note = "" if any(self.header) else "The file has no header. "
            raise InputError(
                f"There is no column {name!r}.{did_you_mean(name, self.names)} "
                f"{note}The columns are {listed(self.names, 40)}."
            )
        return found[0]

    def where(self, row: int, place: int) -> str:
        return f"Line {self.cells.index[row]}, column {self.names[place]!r}"


def read_table(path: str, reading: Reading | None = None) -> Table:
    reading = reading or Reading()
    grid = read_grid(path, reading)
    cells = grid.cells.set_axis(range(grid.cells.shape[1]), axis=1)
    if grid.is_named:
        names = [str(name).strip() for name in grid.cells.columns]
        return Table(cells, names, np.zeros(len(cells), bool), None, reading.decimal)
    is_filled = np.zeros(cells.shape, bool)
    for place in cells:
        is_filled[:, place] = (as_text(cells[place]) != "").to_numpy(bool)
    used = np.flatnonzero(is_filled.any(axis=1))
    if not len(used):
        raise InputError("The table is empty: it has no rows.")
    head = cells.iloc[used[:HEAD]].apply(as_text)
    header_line, first_line = _Head(head).layout(reading.header)

    is_kept = (cells.index >= first_line) & (np.arange(len(cells)) <= used[-1])
    is_kept &= ~_comments(cells)
    if grid.lengths is not None:
        is_kept &= (grid.lengths > 1) | is_filled.any(axis=1)
    header = [unguarded(name) for name in head.loc[header_line]] if header_line else []
    if header and header[0].startswith("#") and not header[0].startswith("# of"):
        header[0] = header[0].lstrip("# ")  # as NumPy and many instruments write a header
    if header_line and grid.lengths is not None:
        _require_even(grid, header_line, is_filled & is_kept[:, None])
    header = header or [""] * cells.shape[1]
    places = [i for i, name in enumerate(header) if name or is_filled[is_kept, i].any()]
    body = cells.loc[is_kept, places].set_axis(range(len(places)), axis=1)
    is_blank = ~is_filled[is_kept].any(axis=1)
    return Table(body, [header[i] for i in places], is_blank, grid.separator, reading.decimal)


class _Head:
    """The first rows that hold anything, as text by line."""

    def __init__(self, head: pd.DataFrame) -> None:
        self.rows: dict[int, list[str]] = dict(
            zip(head.index, head.to_numpy().tolist(), strict=True)
        )
        numbers = {line: [is_number(cell) for cell in row] for line, row in self.rows.items()}
        enough = min(2, max(map(sum, numbers.values())))
        data = [line for line, flags in numbers.items() if enough and sum(flags) >= enough]
        self.numeric = [
            place
            for place in range(head.shape[1])
            if sum(numbers[line][place] for line in data)
            > sum(is_text(self.rows[line][place]) for line in data)
        ]
        #: The first line that is surely all values; past the end if there is none.
        self.clean = next(
            (
                line
                for line in data
                if not self.count(line, is_text) and not _is_comment(self.rows[line])
            ),
            max(self.rows) + 1,
        )
        self.words = Counter(
            (place, key(cell))
            for line, row in self.rows.items()
            for place, cell in enumerate(row)
            if line >= self.clean and is_text(cell)
        )

    def count(self, line: int, test: Callable[[str], object]) -> int:
        return sum(bool(test(self.rows[line][place])) for place in self.numeric)

    def has_known_label(self, line: int) -> bool:
        return any(self.words[place, key(cell)] > 1 for place, cell in enumerate(self.rows[line]))

    def layout(self, told: int | None) -> tuple[int, int]:
        """Return the header's line, or 0, and the line on which the rows start."""
        if told and told not in self.rows:
            raise InputError(f"Line {told} cannot be the header: it is empty or too far down.")
        if header := self.header() if told is None else told:
            return header, header + 1

        def is_row(line: int) -> bool:
            filled = [cell for cell in self.rows[line] if cell]
            has_value = self.count(line, lambda cell: cell and not is_text(cell))
            is_title = len(filled) == 1 and filled[0].lower() not in MISSING
            return self.has_known_label(line) or (bool(has_value) and not is_title)

        above = (
            line for line in self.rows if line < self.clean and not _is_comment(self.rows[line])
        )
        first = next(filter(is_row, above), self.clean)
        if told is None and self.might_be_names(first):
            raise InputError(f"Line {first} could be a header or a row of data. {_HEADER_ADVICE}")
        return 0, first

    def header(self) -> int:
        def merit(line: int) -> tuple[object, ...]:
            distinct = len(set(filter(None, self.rows[line])))
            is_wide = self.count(line, bool) == len(self.numeric)
            return (
                is_wide,
                not _is_comment(self.rows[line]),
                -self.count(line, is_number),
                distinct,
                line,
            )

        candidates = [
            line
            for line, row in self.rows.items()
            if line < self.clean
            and sum(map(bool, row)) > 1
            and self.count(line, is_text) > self.count(line, is_number) - (not self.numeric)
        ]
        # A row of words that end in a label is bad data, unless it is the header said again.
        fresh = [line for line in candidates if not self.has_known_label(line)]
        return (
            max(fresh or candidates[:1], key=merit, default=0)
            if self.numeric
            else min(candidates, default=0)
        )

    def might_be_names(self, line: int) -> bool:
        """Whether a line such as ``450,520,class`` has a word that its column never repeats."""
        for place, cell in enumerate(self.rows.get(line, [])):
            below = [key(row[place]) for other, row in self.rows.items() if other > line]
            is_label_column = len(set(below)) == 2 < len(below)
            if is_text(cell) and is_label_column and key(cell) not in below:
                return True
        return False


def _is_comment(row: list[str]) -> bool:
    """Whether a row is a remark. One that starts #DIV/0! or #17, as an ID might, is not."""
    first = row[0]
    if not (first.startswith("#") and is_text(first)):
        return False
    is_set_off = first[1:2] in "# " and not is_number(first[1:])
    return is_set_off or not any(map(is_number, row))


def _comments(cells: pd.DataFrame) -> Bools:
    found: Bools = as_text(cells[0]).str.startswith("#").to_numpy(bool, copy=True)
    if found.any():
        found[found] = [_is_comment(row) for row in cells[found].apply(as_text).to_numpy().tolist()]
    return found


def _require_even(grid: Grid, header_line: int, is_filled: Bools) -> None:
    assert grid.lengths is not None
    width = grid.lengths[grid.cells.index.get_loc(header_line)]
    if len(long := np.flatnonzero(is_filled[:, width:].any(axis=1))):
        raise InputError(
            f"Line {grid.cells.index[long[0]]} has {grid.lengths[long[0]]} cells, but the header "
            f"on line {header_line} has {width}. A cell that holds the separator "
            f"({grid.separator!r}), such as a number with a decimal comma, must be in quotes. "
            + _HEADER_ADVICE
        )
