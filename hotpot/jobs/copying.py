"""A file's table, with a job's results beside its rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from hotpot.data.files import FileSource
from hotpot.data.locating import LocatedRows
from hotpot.data.sources import Source
from hotpot.output.files import replacing
from hotpot.tables.writing import CodedColumn, Copy, write_copy
from hotpot.units.vocabulary import PURE
from hotpot_core.arrays import Array, Ints


def copy_with(
    source: Source,
    added: Mapping[str, Array | CodedColumn],
    lines: Ints | None,
    read: list[int],
    is_converted: bool = False,
) -> Copy:
    """``added`` has a value for each of some ``lines``, and ``read`` the columns of numbers."""
    assert isinstance(source, FileSource)
    table = source.table.with_summaries or source.table
    # If any of a file's units made a difference, so may those of its errors and other columns.
    places = range(len(table.names) if is_converted and table.arrow is not None else 0)
    units = {place: unit for place in places if (unit := table.unit(place))}
    units |= {place: unit for place, unit in source.told_units.items() if unit != PURE}
    return Copy(table, added, np.searchsorted(table.lines, np.asarray(lines)), read, units)


def copy_of_rows(
    source: Source, added: Mapping[str, Array | CodedColumn], located: Sequence[LocatedRows]
) -> Copy:
    read = [place for each in located for place in each.places]
    is_converted = any(each.plan.is_converted for each in located)
    return copy_with(source, added, source.lines, read, is_converted)


def save_copy(copy: Copy, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        write_copy(copy, path, file)
