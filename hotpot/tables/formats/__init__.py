"""From a file to its cells, with nothing yet interpreted. Content decides the format."""

import sys
from pathlib import Path
from typing import Any

from hotpot.tables.cells import Reading
from hotpot.tables.formats.columnar import astronomical_format, read_astronomical, read_parquet
from hotpot.tables.formats.delimited import read_delimited
from hotpot.tables.formats.workbook import read_workbook
from hotpot_core import InputError


def read_cells(path: str, reading: Reading) -> Any:
    """Return a Grid or, from a format that names its columns, an Arrow table."""
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    path = "Standard input" if path == "-" else path
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or encrypted Excel file: save it as .xlsx or CSV.")
    is_parquet = content.startswith(b"PAR1") and b"\0" in content
    is_workbook = content.startswith(b"PK\x03\x04")
    kind = "Parquet" if is_parquet else "xlsx" if is_workbook else astronomical_format(content)
    if kind is None:
        return read_delimited(content, path, reading.encoding)
    try:
        if is_workbook:
            return read_workbook(content, reading.sheet)
        return read_parquet(content) if is_parquet else read_astronomical(content, kind)
    except InputError:
        raise
    except Exception as error:  # each library has many ways to say that a file is damaged
        raise InputError(f"{path} cannot be read as {kind}: {error}") from None
