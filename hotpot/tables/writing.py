"""Copy a table, with columns added."""

import bz2
import gzip
import io
import lzma
import math
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hotpot.options.progress import progress_bar
from hotpot.tables.cells import (
    MISSING,
    PLAIN,
    Percentage,
    Shown,
    as_number,
    guarded,
    key,
    looks_like_formula,
)
from hotpot.tables.formats.packing import BLOCK
from hotpot.tables.labels import zeros_count
from hotpot.tables.numbers import file_decimal_mark
from hotpot.tables.table import Table, remembered, stored_values
from hotpot.units.conversions import are_same
from hotpot.units.headers import unit_in, without_unit
from hotpot_core import InputError
from hotpot_core.arrays import Array, Ints

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
#: A leading zero, or more digits than a float holds, as in 007 and long IDs.
_CODE = re.compile(r"[+-]?(0[0-9].*|[0-9]{16,})")
_TEXT = ("", ".csv", ".tsv", ".txt", ".tab", ".dat")
_PARQUET, _FEATHER = (".parquet", ".pq"), (".feather", ".arrow")
#: Text is written this many rows at a time.
_AT_ONCE = 4 * BLOCK


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """A column of a few different values, such as classes. The code -1 is none."""

    codes: Array
    values: Sequence[Any]

    def __getitem__(self, rows: slice) -> Array:
        return np.array([*self.values, None], object)[self.codes[rows]]


class Copy(NamedTuple):
    """A table with columns to add."""

    table: Table
    #: Each has a value for each of ``rows``, which are some of the table's, in order.
    added: Mapping[str, Array | CodedColumn]
    rows: Ints
    #: The table's columns that were read as numbers.
    features: list[int]
    #: By place, the units that it must state, or be misread.
    units: Mapping[int, str] = {}

    def added_cells(self, values: Array | CodedColumn, rows: slice = slice(None)) -> Array:
        """Return an added column for some of the table's rows, with NaN or None for a gap."""
        start, stop, _ = rows.indices(len(self.table.lines))
        own = slice(*np.searchsorted(self.rows, [start, stop]))
        if len(found := values[own]) == stop - start:
            return found
        cells = np.full(stop - start, np.nan if found.dtype.kind == "f" else None)
        cells[self.rows[own] - start] = found
        return cells

    def added_list(self, values: Array | CodedColumn) -> list[Any]:
        cells = self.added_cells(values)
        if not _are_floats(cells):
            return list(cells.tolist())
        return [each if math.isfinite(each) else None for each in cells.tolist()]


def _are_floats(cells: Array) -> bool:
    return cells.dtype.kind == "f"


@contextmanager
def _zipped(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w", force_zip64=True) as member,
    ):
        yield member


#: Each is given a file and the name of its content, and opens what to write that content to.
_PACKERS: dict[str, Callable[[IO[bytes], str], AbstractContextManager[Any]]] = {
    ".gz": lambda file, name: gzip.GzipFile(name, "wb", 6, file),
    ".bz2": lambda file, _: bz2.BZ2File(file, "wb"),
    ".xz": lambda file, _: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115
    ".zip": _zipped,
}


def require_writable(path: Path | None) -> None:
    """Refuse a name that asks for a format in which no copy can be written."""
    suffix = path.suffix.lower() if path else ""
    if path and suffix in _PACKERS:
        require_writable(path.with_suffix(""))
    elif suffix not in (*_TEXT, *_PARQUET, *_FEATHER, ".xlsx"):
        raise InputError(
            f"Cannot write {suffix}: use .csv, .tsv, .xlsx, .parquet or .feather. To compress it, "
            "add .gz, .bz2, .xz or .zip."
        )


def write_copy(copy: Copy, path: Path | None, file: IO[bytes]) -> None:
    """Write to an open file, in the format that a path's name asks for; by default, CSV."""
    require_writable(path)
    suffix = path.suffix.lower() if path else ""
    if path and suffix in _PACKERS:
        with _PACKERS[suffix](file, path.stem) as packed:
            write_copy(copy, path.with_suffix(""), packed)
        return
    decimal = file_decimal_mark(copy.table) if copy.table.separator else "."
    copy, beside = _with_codes_and_labels(copy)
    copy = _with_units(copy, is_columnar=suffix in (*_PARQUET, *_FEATHER))
    taken = set(map(key, copy.table.names))
    beside = {_unused(name, taken): cells for name, cells in beside.items()}
    copy = copy._replace(added={_unused(name, taken): own for name, own in copy.added.items()})
    if suffix in (*_PARQUET, *_FEATHER):
        file.write(_columnar(copy, beside, decimal, suffix))
    elif suffix == ".xlsx":
        file.write(_workbook(copy, beside, decimal))
    else:
        separator = (copy.table.separator or ",").replace(" ", "\t")
        if suffix == ".tsv" or (suffix == ".csv" and separator == "\t"):
            separator = "\t" if suffix == ".tsv" else ","
        for text in _delimited(copy, beside, decimal, separator):
            file.write(text.encode())


def encode(copy: Copy, path: Path | None) -> bytes:
    write_copy(copy, path, content := io.BytesIO())
    return content.getvalue()


#: Further columns, with a cell for every row of the table.
Beside = dict[str, list[Any]]


def _labels_in(copy: Copy) -> set[str]:
    coded = (own for own in copy.added.values() if isinstance(own, CodedColumn))
    return {each for own in coded for each in own.values if isinstance(each, str)}


def _with_codes_and_labels(copy: Copy) -> tuple[Copy, Beside]:
    """Keep a labelled column's own values, and add its labels as another column.

    The classes go the other way round, so that a model can be scored on its copy.
    """
    table, arrow = copy.table, copy.table.arrow
    codebooks = {p: found for p in range(len(table.names)) if (found := table.codebook(p))}
    if not codebooks:
        return copy, {}
    predicted, beside = _labels_in(copy), {}
    for place, codebook in codebooks.items():
        name, values = table.names[place], stored_values(arrow, place)
        present = set(values) - codebook.missing - {None}
        labels = {codebook.labels.get(value) for value in present}
        if place not in copy.features and None not in labels and labels & predicted:
            names = [codebook.labels[value] if value in present else None for value in values]
            arrow = arrow.set_column(place, name, [names])
            beside[f"{name}_code"] = values
            if not (codebook.missing or codebook.letters):
                continue
        if any(meanings := codebook.meanings(values)):
            beside[f"{name}_label"] = meanings
    for place, name in enumerate(table.names):
        if name in beside and beside[name] == stored_values(arrow, place):  # a copy of a copy
            del beside[name]
    stored = replace(table, part=partial(stored_values, arrow), arrow=arrow)
    return copy._replace(table=stored), beside


def _with_units(copy: Copy, is_columnar: bool) -> Copy:
    """Put in a column's name any unit that the copy would lose or misstate."""
    table, header, arrow = copy.table, list(copy.table.names), copy.table.arrow
    subheads = {line: list(row) for line, row in table.subheads.items()}
    for place, unit in copy.units.items():
        beside, in_name = table.unit(place), unit_in(header[place])
        kept = [own for own in (in_name, (is_columnar or arrow is None) and beside) if own]
        if kept and all(are_same(own, unit) for own in kept):
            continue
        header[place] = f"{without_unit(header[place])[0]} ({unit})"
        for row in subheads.values():
            row[place] = "" if beside and beside in row[place] else row[place]
        if arrow is not None and is_columnar:
            field = arrow.field(place).with_name(header[place]).remove_metadata()
            arrow = arrow.set_column(place, field, arrow.column(place))
    if header == table.names:
        return copy
    return copy._replace(table=replace(table, header=header, subheads=subheads, arrow=arrow))


def _unused(name: str, taken: set[str]) -> str:
    options = (f"{name}_{count}" if count > 1 else name for count in range(1, len(taken) + 3))
    return next(option for option in options if key(option) not in taken)


@remembered
def _holds_only_dates(table: Table, place: int) -> bool:
    """A workbook stores a date as its midnight."""
    if table.separator is not None or table.arrow is not None:
        return False
    times = {cell.time() for cell in table.cells(place, None) if isinstance(cell, datetime)}
    return times == {time.min}


def _cells(table: Table, place: int, rows: slice = slice(None)) -> list[Any]:
    cells = table.part(place, rows)
    if not _holds_only_dates(table, place):
        return cells
    return [cell.date() if isinstance(cell, datetime) else cell for cell in cells]


def _in_hours(span: timedelta) -> str:
    """Write a duration as a spreadsheet does: 36:00:00, where Python has "1 day, 12:00:00"."""
    size, sign = abs(span), "-" if span < timedelta(0) else ""
    minutes, seconds = divmod(size // timedelta(seconds=1), 60)
    nanoseconds = 1000 * size.microseconds + getattr(size, "nanoseconds", 0)  # pandas has them
    fraction = f".{nanoseconds:09}".rstrip("0") if nanoseconds else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"


def _text(cell: Any) -> str:
    return _in_hours(cell) if isinstance(cell, timedelta) else str(cell)


def _heads(table: Table) -> list[tuple[str, ...]]:
    """Return each column's name, and under it its cells of any rows of units."""
    rows = [table.header if any(table.header) else table.names, *table.subheads.values()]
    return list(zip(*rows, strict=True))


def _implicit_indexes(table: Table) -> dict[str, range]:
    """Return any index that pandas keeps only in a file's metadata."""
    metadata, found = table.arrow.schema.pandas_metadata if table.arrow else None, {}
    for index in metadata["index_columns"] if metadata else ():
        if isinstance(index, dict):
            numbers = range(index["start"], index["stop"], index["step"])
            is_worth_keeping = index["name"] or numbers != range(len(numbers))
            if len(numbers) == len(table.lines) and is_worth_keeping:
                found[str(index["name"] or "")] = numbers
    return found


def _delimited(copy: Copy, beside: Beside, decimal: str, separator: str) -> Iterator[str]:
    table, indexes = copy.table, _implicit_indexes(copy.table)
    needs_quotes = re.compile(f'[{separator}"\r\n]').search
    formulas = set(filter(looks_like_formula, _labels_in(copy)))

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    def written(cell: Any) -> str:
        """Text that was inert in a workbook or a Parquet file must stay so."""
        return quoted(
            guarded(cell) if isinstance(cell, str) else "" if cell is None else _text(cell)
        )

    def copied(cells: list[Any]) -> list[str]:
        """A CSV's own cells are copied as they are, apart from the model's labels."""
        if table.separator is None:
            return list(map(written, cells))
        if formulas:
            cells = [guarded(cell) if cell in formulas else cell for cell in cells]
        return list(map(quoted, cells)) if needs_quotes("".join(cells)) else cells

    def added(values: Array | CodedColumn, rows: slice) -> list[str]:
        if _are_floats(cells := copy.added_cells(values, rows)):
            return copied_numbers(cells)
        texts = {cell: written(_with_mark(cell, decimal)) for cell in set(cells.tolist())}
        return list(map(texts.__getitem__, cells.tolist()))

    def copied_numbers(numbers: Array) -> list[str]:
        """Finding a float's digits is slow, so each different one is written once."""
        distinct, places = np.unique(numbers, return_inverse=True)
        texts = [repr(each) if math.isfinite(each) else "" for each in distinct.tolist()]
        if decimal != ".":
            texts = [quoted(text.replace(".", decimal)) for text in texts]
        return list(np.array(texts, object)[places].tolist())

    def as_lines(columns: Sequence[Sequence[str]]) -> str:
        return "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"

    blanks = [""] * len(table.subheads)
    yield as_lines(
        [[written(name)] for name in indexes]
        + [[written(name), *copied(list(units))] for name, *units in _heads(table)]
        + [[written(name), *blanks] for name in (*beside, *copy.added)]
    )
    starts = range(0, len(table.lines), _AT_ONCE)
    with progress_bar("Writing the table", len(starts)) as tick:
        for rows in (slice(start, start + _AT_ONCE) for start in starts):
            # Several diagrams may have the very same column.
            each = {id(values): values for values in copy.added.values()}
            texts = {identity: added(values, rows) for identity, values in each.items()}
            yield as_lines(
                [list(map(str, numbers[rows])) for numbers in indexes.values()]
                + [copied(_cells(table, place, rows)) for place in range(len(table.names))]
                + [list(map(written, cells[rows])) for cells in beside.values()]
                + [texts[id(values)] for values in copy.added.values()]
            )
            tick()


def _with_mark(cell: Any, decimal: str) -> Any:
    return str(cell).replace(".", decimal) if isinstance(cell, float) else cell


def _columnar(copy: Copy, beside: Beside, decimal: str, suffix: str) -> bytes:
    import pyarrow as pa
    import pyarrow.feather
    import pyarrow.parquet

    def array(cells: list[Any]) -> Any:
        kinds = set(map(type, cells)) - {type(None)}
        if kinds == {date, datetime}:
            cells = [datetime.combine(c, time.min) if type(c) is date else c for c in cells]
        elif len(kinds) > 1 and not kinds <= {int, float, Percentage}:
            cells = [None if cell is None else _text(cell) for cell in cells]
        return pa.array(cells)

    table, arrow = copy.table, copy.table.arrow
    if arrow is None:
        if len(set(table.names)) < len(table.names):
            raise InputError(f"In {suffix}, no two columns may share a name: write .csv or .xlsx.")
        fields, arrays = [], []
        with progress_bar("Writing the table", len(table.names)) as tick:
            for place, (_, *subheads) in enumerate(_heads(table)):
                arrays.append(array(_typed(copy, place, decimal, keeps_gaps=False)))
                texts = {"subhead": "\n".join(subheads).strip(), "unit": table.unit(place)}
                if any(isinstance(cell, Percentage) for cell in table.cells(place, _AT_ONCE)):
                    texts["unit"] = "%"
                metadata = {what: text for what, text in texts.items() if text} or None
                fields.append(pa.field(table.names[place], arrays[-1].type, metadata=metadata))
                tick()
        arrow = pa.table(arrays, schema=pa.schema(fields))
    for name, cells in beside.items():
        arrow = arrow.append_column(name, array(cells))
    for name, values in copy.added.items():
        own = copy.added_cells(values)
        column = pa.array(own, mask=~np.isfinite(own)) if _are_floats(own) else array(own.tolist())
        arrow = arrow.append_column(name, column)
    content = io.BytesIO()
    write = pyarrow.feather.write_feather if suffix in _FEATHER else pyarrow.parquet.write_table
    write(arrow, content)
    return content.getvalue()


def _workbook(copy: Copy, beside: Beside, decimal: str) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    table, indexes, top = copy.table, _implicit_indexes(copy.table), 1 + len(copy.table.subheads)
    width = len(indexes) + len(table.names) + len(beside) + len(copy.added)
    if len(table.lines) + top > _SHEET_ROWS or width > _SHEET_COLUMNS:
        raise InputError("The table is too large for a worksheet: write .csv or .parquet.")
    columns: list[list[Any]] = [[name, *numbers] for name, numbers in indexes.items()]
    for place, head in enumerate(_heads(table)):
        is_typed = table.arrow is not None
        cells = _cells(table, place) if is_typed else _typed(copy, place, decimal, keeps_gaps=True)
        columns.append([*head, *cells])
    further = beside | {name: copy.added_list(values) for name, values in copy.added.items()}
    columns += [[name, *[None] * (top - 1), *cells] for name, cells in further.items()]
    book = Workbook()

    def put_float(cell: Any, value: float) -> Any:
        """openpyxl would write 16 digits, and a float needs 17."""
        cell.value, cell.data_type = repr(float(value)), "n"
        return cell

    def put_column(column: int, cells: list[Any]) -> None:
        for row, value in enumerate(cells, 1):
            if isinstance(value, Percentage):
                put_float(book.active.cell(row, column), value.stored).number_format = "0.0#####%"
            elif _is_native(value) and isinstance(value, float):
                put_float(book.active.cell(row, column), value)
            elif _is_native(value):
                book.active.cell(row, column, value)
            elif text := str(value):
                if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > _CELL_LENGTH:
                    raise InputError(
                        f"A worksheet cannot hold a cell of column {cells[0]!r}: write .csv."
                    )
                book.active.cell(row, column, text).data_type = "s"  # even if it starts with =

    with progress_bar("Writing the workbook", len(columns)) as tick:
        for column, cells in enumerate(columns, 1):
            put_column(column, cells)
            tick()
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _is_native(value: Any) -> bool:
    """Whether a worksheet holds the value exactly as something other than text."""
    if isinstance(value, Shown):
        return False
    if isinstance(value, int | Decimal):
        return len(str(value).lstrip("-").replace(".", "")) <= 15
    is_date = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    return value is None or is_date or (isinstance(value, float) and math.isfinite(value))


def _typed(copy: Copy, place: int, decimal: str, keeps_gaps: bool) -> list[Any]:
    """Turn a column of text into numbers, unless that would lose what a cell says."""
    table = copy.table
    cells = _cells(table, place)
    texts = {cell: cell.strip() for cell in dict.fromkeys(cells) if isinstance(cell, str)}
    gaps = {cell for cell, text in texts.items() if text.lower() in MISSING}
    written = {cell: text for cell, text in texts.items() if cell not in gaps}
    is_plain = re.compile(PLAIN[decimal]).fullmatch
    is_numeric = all(is_plain(text) and not _CODE.fullmatch(text) for text in written.values())
    # A workbook says itself which of its cells are numbers.
    is_numeric &= not written or table.separator is not None
    if not is_numeric or (place not in copy.features and zeros_count(written.values(), decimal)):
        return [None if cell == "" else cell for cell in cells]
    typed: dict[str, Any] = {cell: (cell or None) if keeps_gaps else None for cell in gaps}
    for cell, text in written.items():
        typed[cell] = int(text) if text.lstrip("+-").isdigit() else as_number(text, decimal)
    return [typed[cell] if isinstance(cell, str) else cell for cell in cells]
