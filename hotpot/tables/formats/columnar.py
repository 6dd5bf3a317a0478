"""Formats that name and type their columns: Parquet, and astronomers' own by way of astropy."""

import io
import re
import warnings
from typing import Any

import numpy as np

from hotpot.tables.formats.grid import require_size
from hotpot_core import InputError

#: How each format begins, and astropy's name for it.
_ASTRONOMICAL = {
    "FITS": (rb"\ASIMPLE  =", "fits"),
    "VOTable": (rb"\A\W*<(?s:.*?)\bVOTABLE\b", "votable"),
    "IPAC": (
        rb"(?im)^\|.*\|\s*\n(\|[ -]*(d|double|f|float|r|real|i|int|l|long|c|char|date)[ -]*)+\|",
        "ascii.ipac",
    ),
    "a journal's table": (rb"(?im)^Byte-by-byte Description of file", "ascii.cds"),
}


def read_parquet(content: bytes) -> Any:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    require_size(file.metadata.num_rows, file.metadata.num_columns)
    return file.read()


def astronomical_format(content: bytes) -> str | None:
    start = content[: 1 << 16]
    return next((kind for kind, (sign, _) in _ASTRONOMICAL.items() if re.search(sign, start)), None)


def read_astronomical(content: bytes, kind: str) -> Any:
    """Return an Arrow table, with each column's unit in its metadata."""
    import pyarrow as pa

    try:
        from astropy.table import Table
    except ImportError:
        raise InputError(
            f"Reading {kind} needs astropy: pip install astropy, or hotpot-core's extra 'astro'."
        ) from None
    form = _ASTRONOMICAL[kind][1]
    source = content.decode().splitlines() if form.startswith("ascii") else io.BytesIO(content)
    with warnings.catch_warnings(action="ignore"):  # about units and headers that break a standard
        table = Table.read(source, format=form)
    require_size(len(table), len(table.columns))
    table.convert_bytestring_to_unicode()
    fields, arrays = [], []
    for name, column in table.columns.items():
        values = np.asarray(column)
        values = values.astype(values.dtype.newbyteorder("="))  # FITS is big-endian
        is_flat = values.ndim == 1 and values.dtype != object
        array = (
            pa.array(values, mask=np.ma.getmaskarray(column))
            if is_flat
            else pa.array(column.tolist())
        )
        fields.append(
            pa.field(name, array.type, metadata=column.unit and {"unit": str(column.unit)})
        )
        arrays.append(array)
    return pa.table(arrays, schema=pa.schema(fields))
