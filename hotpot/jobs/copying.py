"""A file's table, with a job's results beside its rows."""

from collections.abc import Mapping

import numpy as np

from hotpot.data.files import FileSource
from hotpot.data.sources import Source
from hotpot.tables.writing import CodedColumn, Copy
from hotpot_core.arrays import Array, Ints


def copy_with(
    source: Source, added: Mapping[str, Array | CodedColumn], lines: Ints | None, read: list[int]
) -> Copy:
    """``added`` has a value for each of some ``lines``, and ``read`` the columns of numbers."""
    assert isinstance(source, FileSource)
    table = source.table.with_summaries or source.table
    return Copy(table, added, np.searchsorted(table.lines, np.asarray(lines)), read)
