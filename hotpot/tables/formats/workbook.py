"""A sheet of a workbook: xlsx, xls or ods.

Each has a library of its own, because calamine, which reads all three, cannot tell a percentage.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from hotpot.tables.cells import Percentage, UncalculatedFormula, is_number
from hotpot.tables.formats.grid import HEAD, MAX_UNPACKED, Content, Grid, chosen, require_size
from hotpot_core import InputError

#: Cells by row and column, counted from 1.
Cells = dict[tuple[int, int], Any]

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
#: In a number format, a per cent sign in quotes or after a backslash is only text.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
_ODS_PERCENTAGE = re.compile(rb'<table:table-cell [^>]*office:value-type="percentage"[^>]*>')
_MARK = "\ue000"


def read_xlsx(content: Content) -> Grid:
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries

    archive = _archive(content)
    if not any(re.fullmatch(r"xl/workbook\w*\.xml", name) for name in archive.namelist()):
        kind = "an xlsb workbook" if "xl/workbook.bin" in archive.namelist() else "a zip archive"
        raise InputError(
            f"{content.name} is {kind}, which hotpot does not read. Save the table as CSV."
        )
    sheets = load_workbook(io.BytesIO(content.data), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()
    heads = [sheet.iter_rows(max_row=HEAD, values_only=True) for sheet in sheets]
    sheet = sheets[_chosen([sheet.title for sheet in sheets], heads, content)]
    # openpyxl's streaming mode does not tell which cells are merged.
    source, cells = archive.read(sheet._worksheet_path), _filled(sheet)
    if _FORMULA.search(source):
        written = _filled(load_workbook(io.BytesIO(content.data), read_only=True)[sheet.title])
        for spot in written.keys() - cells.keys():
            cells[spot] = UncalculatedFormula(getattr(written[spot], "text", written[spot]))
    return _grid(cells, (range_boundaries(each.decode()) for each in _MERGED.findall(source)))


def _filled(sheet: Any) -> Cells:
    """A formula that came to "" counts as filled."""
    sheet.reset_dimensions()
    return {
        (cell.row, cell.column): _as_shown(cell.value, cell.number_format)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None or cell.data_type == "str"
    }


def _as_shown(value: Any, number_format: str | None) -> Any:
    is_scaled = number_format and "%" in number_format and "%" in _LITERAL.sub("", number_format)
    return Percentage.of(value) if is_scaled and type(value) in (int, float) else value


def read_xls(content: Content) -> Grid:
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in content.data:
        raise InputError(f"{content.name} is an encrypted workbook: save it without a password.")
    book = xlrd.open_workbook(
        file_contents=content.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    heads = [map(sheet.row_values, range(sheet.nrows)) for sheet in book.sheets()]
    sheet = book.sheet_by_index(_chosen(book.sheet_names(), heads, content))

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        own = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else _whole(cell.value)
        return _as_shown(own, style and style.format_str)

    cells = {
        (line, place): value(cell)
        for line, row in enumerate(sheet.get_rows(), 1)
        for place, cell in enumerate(row, 1)
        if cell.value != ""
    }
    return _grid(
        cells, ((left + 1, top + 1, right, end) for top, end, left, right in sheet.merged_cells)
    )


def read_ods(content: Content) -> Grid:
    from python_calamine import CalamineWorkbook

    def as_text(cell: re.Match[bytes]) -> bytes:
        marked = cell[0].replace(b'office:value="', f'office:string-value="{_MARK}'.encode())
        return marked.replace(b'"percentage"', b'"string"')

    # Percentages go through calamine as marked text.
    source, copy = _archive(content), io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, _ODS_PERCENTAGE.sub(as_text, source.read(name)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue()))
    sheets = list(map(book.get_sheet_by_name, book.sheet_names))
    for sheet in sheets:
        require_size(sheet.total_height, sheet.total_width)
    tables = [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    place = _chosen(book.sheet_names, tables, content)
    cells = {
        (line, column): Percentage.of(float(str(cell)[1:]))
        if str(cell)[:1] == _MARK
        else _whole(cell)
        for line, row in enumerate(tables[place], 1)
        for column, cell in enumerate(row, 1)
        if cell != ""
    }
    return _grid(cells, _ods_merges(source, place))


def _ods_merges(archive: zipfile.ZipFile, sheet: int) -> Iterable[tuple[int, int, int, int]]:
    """calamine does not report them for this format."""
    from xml.etree import ElementTree

    space, line = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}", 1
    if b"-spanned" not in (text := archive.read("content.xml")):
        return

    def number(element: ElementTree.Element, name: str) -> int:
        return int(element.get(f"{space}number-{name}", 1))

    for row in list(ElementTree.fromstring(text).iter(f"{space}table"))[sheet].iter(
        f"{space}table-row"
    ):
        place = 1
        for cell in row:
            if (span := (number(cell, "columns-spanned"), number(cell, "rows-spanned"))) != (1, 1):
                yield place, line, place + span[0] - 1, line + span[1] - 1
            place += number(cell, "columns-repeated")
        line += number(row, "rows-repeated")


def _whole(value: Any) -> Any:
    return (
        int(value) if type(value) is float and value.is_integer() and abs(value) < 1e15 else value
    )


def _archive(content: Content) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content.data))
    if sum(part.file_size for part in archive.filelist) > MAX_UNPACKED:
        raise InputError("The workbook unpacks to over the limit of 1 GiB: save it as CSV.")
    return archive


def _chosen(names: list[str], sheets: Sequence[Iterable[Any]], content: Content) -> int:
    """Unless one is asked for, a sheet of notes is passed over."""
    if content.reading.sheet:
        return chosen(names, content.reading.sheet, "sheet")
    tables = [
        place
        for place, rows in enumerate(sheets)
        if any(sum(is_number(str(cell)) for cell in row) > 1 for row in islice(rows, HEAD))
    ] or [0]
    return tables[chosen([names[place] for place in tables], None, "sheet")]


def _grid(cells: Cells, merges: Iterable[tuple[int, int, int, int]]) -> Grid:
    """Each merge is its left, top, right and bottom. Its value fills it."""
    lines, places = (sorted({spot[axis] for spot in cells}) for axis in (0, 1))
    require_size(len(lines), len(places))
    rows: dict[int, dict[int, Any]] = {line: {} for line in lines}
    for (line, place), value in cells.items():
        rows[line][place] = value
    for left, top, right, bottom in merges:
        if (top, left) in cells:
            across = dict.fromkeys((p for p in places if left <= p <= right), cells[top, left])
            for line in range(top, min(bottom, lines[-1]) + 1):
                rows.get(line, {}).update(across)
    ends = {place: end for end, place in enumerate(places, 1)}
    return Grid([tuple(map(row.get, places[: ends[max(row)]])) for row in rows.values()], lines)
