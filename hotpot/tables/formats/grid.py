"""What every format's reader is given, and the two kinds of thing that it may return."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hotpot.tables.cells import Reading, key
from hotpot.tables.formats.packing import PackedRows
from hotpot.tables.questions import which_sheet
from hotpot_core import InputError

#: How many rows are looked at to find a table's layout.
HEAD = 300
MAX_CELLS = 500_000_000
MAX_COLUMNS = 20_000
MAX_UNPACKED = 1 << 30


class Content(NamedTuple):
    data: bytes
    name: str
    reading: Reading


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's cells. Blank lines are left out. A row such as ",," is there, with no cells."""

    rows: PackedRows
    #: The line on which each row starts.
    lines: list[int]
    separator: str | None = None
    #: Between spaces, only a row's own text shows which of its cells is blank.
    texts: Sequence[str] = ()


def require_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Save only the part that you need."
        )


class StoredColumn(NamedTuple):
    name: str
    values: Any
    is_null: Any = None
    unit: str | None = None
    #: Another name that it answers to, as a channel does to its marker's.
    alias: str | None = None


def arrow_table(columns: list[StoredColumn]) -> Any:
    import pyarrow as pa

    require_size(max((len(column.values) for column in columns), default=0), len(columns))
    fields, arrays = [], []
    for name, values, is_null, unit, alias in columns:
        try:
            arrays.append(_arrow_array(values, is_null))
        except pa.ArrowException:  # such as complex numbers, which must not spoil the other columns
            arrays.append(pa.array([str(each) for each in values]))
        texts = {"unit": unit, "alias": alias}
        metadata = {what: text for what, text in texts.items() if text}
        fields.append(pa.field(name, arrays[-1].type, metadata=metadata or None))
    return pa.table(arrays, schema=pa.schema(fields))


def _arrow_array(values: Any, is_null: Any) -> Any:
    """A column with a vector in each row becomes one of lists."""
    import pyarrow as pa

    if not isinstance(values, np.ndarray):
        return pa.array(values)
    if values.dtype == object:  # text, or vectors of several lengths
        return pa.array([each.tolist() if hasattr(each, "tolist") else each for each in values])
    if values.dtype.kind == "c":  # Arrow has no complex numbers
        values = values.astype(str)
    native = values.astype(values.dtype.newbyteorder("="))  # FITS is big-endian
    mask = None if is_null is None else np.broadcast_to(is_null, values.shape).ravel()
    array = pa.array(native.ravel(), mask=mask)
    for axis in range(values.ndim - 1, 0, -1):
        offsets = np.arange(math.prod(values.shape[:axis]) + 1) * values.shape[axis]
        array = pa.ListArray.from_arrays(offsets, array)
    return array


def chosen(names: Sequence[str | None], wanted: str | None, kind: str) -> int:
    """Return the place of a sheet or a table. One with no name of its own goes by its number."""
    own = [name if name and names.count(name) == 1 else str(n) for n, name in enumerate(names, 1)]
    if not own:
        raise InputError(f"The file holds no {kind}. Choose a file that has rows and columns.")
    found = [place for place, name in enumerate(own) if wanted is None or key(name) == key(wanted)]
    found = found or [place for place in range(len(own)) if str(place + 1) == wanted]
    if len(found) != 1:
        problem = f"several {kind}s of numbers" if found else f"no {kind} {wanted!r}"
        raise which_sheet(f"The file has {problem}.", own)
    return found[0]
