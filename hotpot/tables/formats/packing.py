"""A file's rows, held in little more memory than the file takes."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from typing import Any, overload

import numpy as np

#: The rows that are packed together.
BLOCK = 1024
#: No text has it: a file with one is refused.
_JOINT = "\0"


class PackedRows(Sequence[tuple[Any, ...]]):
    """Rows of cells, each only as long as its last filled cell.

    They are kept in blocks, by column. A Python string takes fifty bytes before its first letter,
    so the cells of a block's column of text are joined into one.
    """

    def __init__(self, rows: Iterable[Sequence[Any]], is_text: bool) -> None:
        self._blocks: list[list[Any]] = []
        #: Each is kept apart, or it would lengthen every row of its block.
        self._long_rows: dict[int, tuple[Any, ...]] = {}
        widths, rows = list[int](), iter(rows)
        while block := list(islice(rows, BLOCK)):
            own = list(map(len, block))
            if max(own) > (most := 2 * sum(own) // len(own) + 1):
                for row in (row for row, width in enumerate(own) if width > most):
                    self._long_rows[len(widths) + row] = tuple(block[row])
                    block[row] = ()
            widths += own
            columns = zip_longest(*block, fillvalue="")
            self._blocks.append(list(map(_JOINT.join, columns) if is_text else columns))
        #: The number of cells in each row.
        self.widths = np.array(widths, np.intp)
        self._unpacked: tuple[int, list[Sequence[Any]]] = (-1, [])

    def __len__(self) -> int:
        return len(self.widths)

    @overload
    def __getitem__(self, index: int) -> tuple[Any, ...]: ...
    @overload
    def __getitem__(self, index: slice) -> list[tuple[Any, ...]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        rows = range(len(self))[index]
        return [self._row(row) for row in rows] if isinstance(rows, range) else self._row(rows)

    def _row(self, row: int) -> tuple[Any, ...]:
        if row in self._long_rows:
            return self._long_rows[row]
        (number, within), width = divmod(row, BLOCK), int(self.widths[row])
        last, columns = self._unpacked
        if last != number or len(columns) < width:
            columns = list(map(_cells, self._blocks[number][:width]))
            self._unpacked = number, columns
        return tuple(column[within] for column in columns[:width])

    def column(self, place: int, start: int = 0, stop: int | None = None) -> list[Any]:
        """Return one cell of each of some rows; "" where a row is too short."""
        start, stop, _ = slice(start, stop).indices(len(self))
        cells: list[Any] = []
        for block in self._blocks[start // BLOCK : -(-stop // BLOCK)]:
            cells += _cells(block[place]) if place < len(block) else [""] * BLOCK
        cells = cells[start % BLOCK : start % BLOCK + max(stop - start, 0)]
        for row, own in self._long_rows.items():
            if start <= row < stop and place < len(own):
                cells[row - start] = own[place]
        return cells


def _cells(packed: Any) -> Sequence[Any]:
    return packed.split(_JOINT) if isinstance(packed, str) else packed
