"""From a file to a grid of cells, with nothing yet interpreted."""

import csv
import io
import sys
import warnings
import zipfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from hotpot.data import listed
from hotpot.tables.cells import is_number, key
from hotpot_core import InputError
from hotpot_core.arrays import Ints

TEXT = "string[pyarrow]"
HEAD = 300
MAX_CELLS = 500_000_000
MAX_COLUMNS = 20_000
_MAX_UNPACKED = 1 << 30
_SEPARATORS = "\t;,|"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]


@dataclass(frozen=True)
class Reading:
    """The user's answers to what a file can leave ambiguous."""

    header: int | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as they were saved. Its index holds the line on which each row starts."""

    cells: pd.DataFrame
    #: For delimited text: its separator, and how many cells each row really has.
    separator: str | None = None
    lengths: Ints | None = None
    #: Whether the columns' names came with the cells, as in Parquet.
    is_named: bool = False


def read_grid(path: str, reading: Reading) -> Grid:
    """Read a file, or standard input for "-". Its content decides the format, not its name."""
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or encrypted Excel file: save it as .xlsx or CSV.")
    is_parquet = content.startswith(b"PAR1") and b"\0" in content
    if not (is_parquet or content.startswith(b"PK\x03\x04")):
        return _delimited(_decoded(content, path, reading.encoding), path)
    try:
        return _parquet(content) if is_parquet else _workbook(content, reading.sheet)
    except InputError:
        raise
    except Exception as error:  # each library has many ways to say that a file is damaged
        kind = "Parquet" if is_parquet else "xlsx"
        raise InputError(f"{path} cannot be read as {kind}: {error}") from None


def as_text(cells: pd.Series) -> pd.Series:
    """Return cells as text without surrounding spaces; a missing one is empty."""
    if cells.dtype == object or pd.api.types.is_bool_dtype(cells):
        cells = cells.astype(object).map(lambda c: str(c).upper() if isinstance(c, bool) else c)
    return cells.astype(TEXT).fillna("").str.strip()


def _decoded(content: bytes, path: str, encoding: str | None) -> str:
    choices = [encoding] if encoding else _ENCODINGS
    matches = charset_normalizer.from_bytes(content, cp_isolation=choices, threshold=1)
    # Bytes are all but never valid UTF-8 by accident, however odd the words look.
    match = max(
        (each for each in matches if _is_text(str(each))),
        key=lambda each: "utf_8" in each.could_be_from_charset,
        default=None,
    )
    if match is None:
        raise InputError(
            f"{path} is not text in {encoding or 'UTF-8, UTF-16, Shift-JIS or Windows-1252'}, "
            "nor xlsx or Parquet. For other text, name the encoding with --encoding."
        )
    return str(match).lstrip("\ufeff").rstrip("\x1a")


def _is_text(text: str) -> bool:
    """Rule out binary data, and any bytes at all read as one long word of UTF-16."""
    return "\0" not in text and (len(text) < 20 or any(c in text for c in "\r\n" + _SEPARATORS))


def _delimited(text: str, path: str) -> Grid:
    if not text or text.isspace():
        raise InputError(f"{'Standard input' if path == '-' else path} is empty: it has no rows.")
    csv.field_size_limit(1 << 30)
    separator, content = _separator(text), text.encode()
    # Spaces before a cell are part of it, unless they align columns or precede its quotes.
    is_padded = separator == " " or any(
        cell.startswith(" ") and cell.lstrip().startswith('"')
        for cell in _first_cells(text, separator, is_padded=False)
    )
    # pandas pads short rows and knows no line numbers, so the shape is taken separately.
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=is_padded)
    lengths, ends = np.fromiter(((len(row), reader.line_num) for row in reader), (int, 2)).T
    _require_size(len(lengths), lengths.max())
    lines = np.append(1, ends[:-1] + 1)
    try:
        cells = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            names=range(lengths.max()),
            dtype=TEXT,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=is_padded,
        ).set_axis(lines)
    except ValueError:
        raise InputError(f"Line {lines[-1]} of {path} opens a quote that never closes.") from None
    return Grid(cells, separator, lengths)


def _first_cells(text: str, separator: str, is_padded: bool) -> list[str]:
    head = io.StringIO(text[: 1 << 18], newline="")
    rows = csv.reader(head, delimiter=separator, skipinitialspace=is_padded)
    wide = (row for row in rows if len(row) > 1 and not row[0].startswith("# ") and row[0] != "#")
    return [cell for row in islice(wide, HEAD) for cell in row]


def _separator(text: str) -> str:
    """Return the separator that leaves the most cells that are numbers."""
    cells = {each: _first_cells(text, each, is_padded=True) for each in _SEPARATORS + " "}
    numbers = {each: sum(map(is_number, found)) for each, found in cells.items()}
    best = max(_SEPARATORS, key=lambda each: (numbers[each], len(cells[each])))
    # Spaces occur inside cells too, so they count only where nothing else finds the numbers.
    is_spaced = numbers[best] < min(numbers[" "], min(text.count("\n"), HEAD) / 2)
    return " " if is_spaced else best


def _parquet(content: bytes) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    _require_size(file.metadata.num_rows, file.metadata.num_columns)
    # Arrow's own types keep a whole number whole in a column with gaps.
    cells = file.read().to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    cells = cells.drop(columns="__index_level_0__", errors="ignore")
    return Grid(cells.set_axis(range(1, len(cells) + 1)), is_named=True)


def _workbook(content: bytes, wanted: str | None) -> Grid:
    import openpyxl

    if (
        sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist)
        > _MAX_UNPACKED
    ):
        raise InputError("The workbook unpacks to over the limit of 1 GiB: save it as CSV.")
    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # about styles and other things not read here
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if wanted is None or key(sheet.title) == key(wanted):
                sheet.reset_dimensions()
                sheets[sheet.title] = [list(row) for row in sheet.values]

    def is_table(rows: list[list[object]]) -> bool:
        return any(sum(is_number(str(cell)) for cell in row) > 1 for row in rows[:HEAD])

    tables = [name for name, rows in sheets.items() if is_table(rows)] or list(sheets)[:1]
    if len(tables) != 1:
        problem = "several sheets of numbers" if tables else f"no sheet {wanted!r}"
        names = listed(tables or book.sheetnames)
        raise InputError(f"The workbook has {problem}. Choose one with --sheet: {names}.")
    rows = sheets[tables[0]]
    _require_size(len(rows), max(map(len, rows), default=0))
    return Grid(pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object))


def _require_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows and {columns:,} columns; the limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )
