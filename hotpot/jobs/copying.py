"""A file's table, with a job's results beside its rows."""

from collections.abc import Iterable, Mapping

import numpy as np

from hotpot.data.files import FileSource
from hotpot.data.recipes import Measured
from hotpot.data.sources import Source
from hotpot.tables.writing import CodedColumn, Copy
from hotpot.units.vocabulary import PURE
from hotpot_core.arrays import Array, Ints


def copy_with(
    source: Source,
    added: Mapping[str, Array | CodedColumn],
    lines: Ints | None,
    read: list[int],
    converted: Iterable[Measured] = (),
) -> Copy:
    """``added`` has a value for each of some ``lines``, and ``read`` the columns of numbers."""
    assert isinstance(source, FileSource)
    table = source.table.with_summaries or source.table
    units = {each.place: each.unit for each in converted if each.unit and table.unit(each.place)}
    units |= {place: unit for place, unit in source.told_units.items() if unit != PURE}
    return Copy(table, added, np.searchsorted(table.lines, np.asarray(lines)), read, units)
