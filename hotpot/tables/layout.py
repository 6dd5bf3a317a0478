"""Find the table in a grid: past titles and comments, with or without a header."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hotpot.data import listed
from hotpot.tables.cells import key, unguarded
from hotpot.tables.header import ADVICE, Head, is_comment
from hotpot.tables.source import HEAD, Grid, Reading, as_text, read_grid
from hotpot_core import InputError
from hotpot_core.arrays import Bools
from hotpot_core.errors import did_you_mean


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
        found = found or [
            i for i, own in enumerate(self.names) if key(own) == key(name).lstrip("#")
        ]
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
    is_hashed = as_text(cells[0]).str.startswith("#").to_numpy(bool)
    # However long the titles and comments run, the header is near the first wide row.
    wide = int((~is_hashed & (is_filled.sum(axis=1) > 1))[used].argmax())
    head = Head(_text_rows(cells.iloc[used[max(0, wide - HEAD) : wide + HEAD]]))
    header_line, first_line = head.layout(reading.header)

    is_kept = (cells.index >= first_line) & (np.arange(len(cells)) <= used[-1])
    is_kept[is_hashed] &= ~_are_remarks(cells[is_hashed], starts_with_numbers=0 in head.numeric)
    header = [""] * cells.shape[1]
    if grid.lengths is not None:
        is_kept &= (grid.lengths > 1) | is_filled.any(axis=1)
    if header_line:
        header = [unguarded(name) for name in head.rows[header_line]]
        header[0] = re.sub(r"^#+ *(?!of )(?=\w)", "", header[0])  # as NumPy writes a header
        _require_even(grid, header_line, is_filled & is_kept[:, None])
    places = [i for i, name in enumerate(header) if name or is_filled[is_kept, i].any()]
    body = cells.loc[is_kept, places].set_axis(range(len(places)), axis=1)
    is_blank = ~is_filled[is_kept].any(axis=1)
    return Table(body, [header[i] for i in places], is_blank, grid.separator, reading.decimal)


def _text_rows(cells: pd.DataFrame) -> dict[int, list[str]]:
    columns = (as_text(cells[place]).tolist() for place in cells)
    return dict(zip(cells.index, map(list, zip(*columns, strict=True)), strict=True))


def _are_remarks(cells: pd.DataFrame, starts_with_numbers: bool) -> Bools:
    def is_remark(row: list[str]) -> bool:
        could_be_data = any(row[1:]) or re.fullmatch(r"#\w+", row[0])  # such as the ID #A7
        return is_comment(row) and (starts_with_numbers or not could_be_data)

    return np.array([is_remark(row) for row in _text_rows(cells).values()], bool)


def _require_even(grid: Grid, header_line: int, is_filled: Bools) -> None:
    if grid.lengths is None:
        return
    width = grid.lengths[grid.cells.index.get_loc(header_line)]
    if len(long := np.flatnonzero(is_filled[:, width:].any(axis=1))):
        raise InputError(
            f"Line {grid.cells.index[long[0]]} has {grid.lengths[long[0]]} cells, but the header "
            f"on line {header_line} has {width}. A cell that holds the separator "
            f"({grid.separator!r}), such as a number with a decimal comma, must be in quotes. "
            + ADVICE
        )
