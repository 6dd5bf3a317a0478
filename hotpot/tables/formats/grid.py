"""Rows of cells, each only as long as its last filled cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hotpot_core import InputError

#: How many rows are looked at to find a table's layout.
HEAD = 300
MAX_CELLS = 500_000_000
MAX_COLUMNS = 20_000


@dataclass(frozen=True, eq=False)
class Grid:
    """Blank lines are left out. A row such as ",," is there, with no cells."""

    rows: list[tuple[Any, ...]]
    #: The line on which each row starts.
    lines: list[int]
    separator: str | None = None
    #: Between spaces, only a row's own text shows which of its cells is blank.
    texts: Sequence[str] = ()


def require_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )
