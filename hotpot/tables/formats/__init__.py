"""From a file to its cells, with nothing yet interpreted. Content decides the format."""

import gzip
import io
import logging
import re
import sys
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from hotpot.tables.cells import Reading
from hotpot.tables.formats import astronomy, columnar, cytometry, statistical, workbook
from hotpot.tables.formats.delimited import read_delimited
from hotpot.tables.formats.grid import MAX_UNPACKED, Content
from hotpot_core import InputError

#: Past this many bytes, a gzip file may unpack to only so many times its size.
_FREELY_UNPACKED, _MOST_PACKED = 1 << 25, 100


class Format(NamedTuple):
    #: A pattern for how such a file begins.
    signature: bytes
    #: None for a format that is only recognised. It returns a Grid, or an Arrow table.
    read: Callable[[Content], Any] | None = None
    #: The extra that brings the library which it needs, unless that comes with hotpot.
    extra: str = ""
    #: For a format that is only recognised, what to do.
    advice: str = "Save the table as CSV."


FORMATS = {
    "Parquet": Format(rb"\APAR1(?s:.*?)\0", columnar.read_parquet),
    "ods": Format(rb"\APK\x03\x04(?s:.{26})mimetype.{0,60}\.spreadsheet", workbook.read_ods),
    "xlsx": Format(rb"\APK\x03\x04", workbook.read_xlsx),
    "xls": Format(rb"\A\xd0\xcf\x11\xe0", workbook.read_xls),
    "SPSS": Format(rb"\A\$FL[23]", statistical.read_spss, "stats"),
    "SPSS portable": Format(
        rb"\A(?s:.{40,480})SPSSPORT[A-Z]8/", statistical.read_spss_portable, "stats"
    ),
    "Stata": Format(rb"\A(<stata_dta>|[\x66-\x73][\x01\x02]\x01)", statistical.read_stata, "stats"),
    "SAS": Format(
        rb"\A(\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB)", statistical.read_sas, "stats"
    ),
    "FCS": Format(rb"\AFCS\d\.\d {4}", cytometry.read_fcs, "flow"),
    "FITS": Format(rb"\ASIMPLE  =", astronomy.read_fits),
    "VOTable": Format(rb"\A\W*<(?s:.*?)\bVOTABLE\b", astronomy.read_votable),
    "ECSV": Format(rb"\A\W*# %ECSV", astronomy.reader_of("ascii.ecsv")),
    "IPAC": Format(
        rb"(?im)^\|.*\|\s*\n(\|[ -]*(d|double|f|float|r|real|i|int|l|long|c|char|date)[ -]*)+\|",
        astronomy.reader_of("ascii.ipac"),
    ),
    "a journal's table": Format(
        rb"(?im)^Byte-by-byte Description of file", astronomy.reader_of("ascii.cds")
    ),
    "an archive": Format(
        rb"\A(\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc|(?s:.{257})ustar)",
        advice="Unpack it first.",
    ),
    "an AGS file": Format(
        rb'\A\W*(GROUP"\s*,\s*"\w+"\s*\n"HEADING"|\*\*\??[A-Z]{4}"\s*\n"\*)',
        advice="It holds many tables. Turn it into a workbook, as python-ags4's converter does, "
        "and choose the sheet of the group that you need, such as LLPL or SCPT.",
    ),
    "a GEF file": Format(
        rb"(?i)\A\W*#GEFID\s*=",
        advice="Save its columns as CSV, as pygef can, with each one's name and unit at the top.",
    ),
    "R's own data": Format(rb"\A(RD[XA]\d\n|X\n\0\0)"),
    "MATLAB's own data": Format(rb"\AMATLAB \d"),
    "NumPy's own data": Format(rb"\A\x93NUMPY"),
    "HDF5": Format(rb"\A\x89HDF"),
    "NetCDF": Format(rb"\ACDF[\x01\x02\x05]"),
    "Arrow": Format(rb"\A(ARROW1\0|FEA1\0)"),
    "an SQLite database": Format(rb"\ASQLite format 3"),
    "a PDF": Format(rb"\A%PDF-"),
    "a picture": Format(rb"\A(\x89PNG|\xff\xd8\xff|GIF8[79]a)"),
    "JSON": Format(rb'\A\s*(\[\s*)?\{\s*"[^"\n]*"\s*:'),
    "HTML or XML": Format(rb"(?i)\A\W*<(!doctype|html|table|\?xml)"),
}


def read_cells(path: str, reading: Reading) -> Any:
    """Return a Grid or, from a format that names its columns, an Arrow table."""
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    name = "Standard input" if path == "-" else path
    content = Content(
        _unpacked(data, name) if data.startswith(b"\x1f\x8b") else data, name, reading
    )
    start = content.data[: 1 << 16]
    kind = next((kind for kind, each in FORMATS.items() if re.search(each.signature, start)), None)
    if kind is None:
        return read_delimited(content)
    _, read, extra, advice = FORMATS[kind]
    if read is None:
        raise InputError(f"{name} is {kind}, which hotpot does not read. {advice}")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, and breaches of a standard
            return read(content)
    except InputError:
        raise
    except ImportError as error:
        library = str(error.name).partition(".")[0]
        other_way = f", or hotpot-core's extra {extra!r}" if extra else ""
        raise InputError(
            f"Reading this {kind} file needs {library}: pip install {library}{other_way}."
        ) from None
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Save only the rows and columns that you need."
        ) from None
    except Exception as error:  # each library has many ways to say that a file is damaged
        raise _unreadable(name, kind, error) from None


def _unreadable(name: str, kind: str, error: Exception) -> InputError:
    """A library's own words are for programmers, so they go only to the log."""
    logging.getLogger(__name__).debug("Reading %s as %s failed.", name, kind, exc_info=error)
    return InputError(
        f"{name} cannot be read as {kind}: it is cut off, damaged, or in a form that hotpot does "
        "not know. Get a fresh copy, or save it as CSV from the program that made it."
    )


def _unpacked(data: bytes, name: str) -> bytes:
    limit = min(max(_FREELY_UNPACKED, _MOST_PACKED * len(data)), MAX_UNPACKED)
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(name, "gzip", error) from None
    if len(unpacked) > limit:
        raise InputError(
            f"{name} unpacks to over the limit, which is 1 GiB and {_MOST_PACKED} times its own "
            "size. If it is a real table, unpack it first."
        )
    return unpacked
