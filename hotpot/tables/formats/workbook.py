"""A sheet of a workbook: xlsx, xls or ods.

calamine is fast, but cannot tell a percentage or an error. Such cells are marked before it reads.
"""

import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import count, islice, zip_longest
from typing import Any

from hotpot.options.progress import progress_bar
from hotpot.tables.cells import Percentage, as_text, is_number
from hotpot.tables.formats.grid import HEAD, MAX_UNPACKED, Content, Grid, chosen, require_size
from hotpot.tables.formats.packing import PackedRows
from hotpot.tables.formats.xlsx import XlsxMarks, as_shown, closed_up, whole
from hotpot_core import InputError

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")
#: Strict Open XML has the usual elements under namespaces of its own, which openpyxl does not know.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_ODS_PERCENTAGE = re.compile(rb'<table:table-cell [^>]*office:value-type="percentage"[^>]*>')
_ODS_TIME = re.compile(rb'<table:table-cell [^>]*office:value-type="time"[^>]*>')
_ODS_ERROR = re.compile(
    rb'<table:table-cell [^>]*(?:calcext:value-type="error"|office:string-value="")[^>]*>'
)
_ODS_VALUE = re.compile(rb' (?:office|calcext):(?:\w+-)?value(?:-type)?="[^"]*"')
_DURATION = re.compile(
    r"-?P(?:(?P<days>\d+)D)?T?(?:(?P<hours>\d+)H)?(?:(?<=[TH])(?P<minutes>\d+)M)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?)S)?"
)
#: Characters for private use, which no sheet's own text starts with.
_PERCENTAGE_MARK, _TIME_MARK = "\ue000", "\ue001"


def read_xlsx(content: Content) -> Grid:
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries
    from python_calamine import CalamineWorkbook

    archive = _archive(content)
    if not any(re.fullmatch(r"xl/workbook\w*\.xml", name) for name in archive.namelist()):
        kind = "an xlsb workbook" if "xl/workbook.bin" in archive.namelist() else "a zip archive"
        raise InputError(
            f"{content.name} is {kind}, which hotpot does not read. Save the table as CSV."
        )
    file = io.BytesIO(content.data)
    if "xl/workbook.xml" in archive.namelist() and _STRICT.search(archive.read("xl/workbook.xml")):
        file = _rewritten(archive, lambda part: _STRICT.sub(_USUAL, part))
    book = load_workbook(file, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # which may be wrong
    heads = [sheet.iter_rows(max_row=HEAD, values_only=True) for sheet in book.worksheets]
    sheet = book.worksheets[_chosen([each.title for each in book.worksheets], heads, content)]
    archive, marks = zipfile.ZipFile(file), XlsxMarks(sheet)
    with progress_bar("Reading the workbook", 3) as tick:
        source = archive.read(sheet._worksheet_path)
        merges = [range_boundaries(each.decode()) for each in _MERGED.findall(source)]
        source, lines, places = closed_up(marks.marked(source))
        file = _rewritten(archive, lambda part: part, {sheet._worksheet_path: source})
        tick()
        own = CalamineWorkbook.from_filelike(file).get_sheet_by_name(sheet.title)
        rows = own.to_python(skip_empty_area=False)
        tick()
        return _grid([list(map(marks.unmarked, row)) for row in rows], merges, lines, places)


def read_xls(content: Content) -> Grid:
    import xlrd
    from openpyxl.styles.numbers import is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    if "EncryptedPackage".encode("utf-16-le") in content.data:
        raise InputError(f"{content.name} is an encrypted workbook: save it without a password.")
    book = xlrd.open_workbook(
        file_contents=content.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    heads = [map(sheet.row_values, range(sheet.nrows)) for sheet in book.sheets()]
    sheet = book.sheet_by_index(_chosen(book.sheet_names(), heads, content))

    def value(cell: Any) -> Any:
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        number_format = style and style.format_str
        is_duration = type(cell.value) is float and is_timedelta_format(number_format)
        if is_duration or cell.ctype == xlrd.XL_CELL_DATE:
            return from_excel(
                cell.value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, is_duration
            )
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        own = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else whole(cell.value)
        return as_shown(own, number_format)

    merges = ((left + 1, top + 1, right, end) for top, end, left, right in sheet.merged_cells)
    return _grid([list(map(value, row)) for row in sheet.get_rows()], merges)


def read_ods(content: Content) -> Grid:
    from python_calamine import CalamineWorkbook

    source = _archive(content)
    book = CalamineWorkbook.from_filelike(_rewritten(source, _ods_marked))
    sheets = list(map(book.get_sheet_by_name, book.sheet_names))
    for sheet in sheets:
        require_size(sheet.total_height, sheet.total_width)
    tables = [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    place = _chosen(book.sheet_names, tables, content)
    rows = [list(map(_ods_unmarked, row)) for row in tables[place]]
    return _grid(rows, _ods_merges(source, place))


def _ods_marked(part: bytes) -> bytes:
    """Turn into text what calamine would lose: percentages, times past 24 hours, and errors."""

    def marked(cell: bytes, kind: str, attribute: str, mark: str) -> bytes:
        cell = cell.replace(f'{attribute}="'.encode(), f'office:string-value="{mark}'.encode())
        return cell.replace(f'value-type="{kind}"'.encode(), b'value-type="string"')

    def as_text_cell(cell: re.Match[bytes]) -> bytes:
        """Without a stored value, a cell is read by its text, such as #DIV/0!."""
        return _ODS_VALUE.sub(b"", cell[0]).replace(
            b"-cell", b'-cell office:value-type="string"', 1
        )

    part = _ODS_ERROR.sub(as_text_cell, part)
    part = _ODS_TIME.sub(lambda c: marked(c[0], "time", "office:time-value", _TIME_MARK), part)
    return _ODS_PERCENTAGE.sub(
        lambda c: marked(c[0], "percentage", "office:value", _PERCENTAGE_MARK), part
    )


def _ods_unmarked(cell: Any) -> Any:
    mark = cell[:1] if isinstance(cell, str) else None
    if mark == _PERCENTAGE_MARK:
        return Percentage.of(float(cell[1:]))
    return _ods_time(cell[1:]) if mark == _TIME_MARK else whole(cell)


def _ods_time(text: str) -> Any:
    """Of ISO 8601's durations, pandas refuses 100 hours, and openpyxl drops days and signs."""
    if not (found := _DURATION.fullmatch(text)):
        return text
    span = timedelta(**{unit: float(size) for unit, size in found.groupdict("0").items()})
    if text.startswith("-"):
        return -span
    return (datetime.min + span).time() if span.days == 0 else span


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


def _archive(content: Content) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content.data))
    if sum(part.file_size for part in archive.filelist) > MAX_UNPACKED:
        raise InputError("The workbook unpacks to over the limit of 1 GiB: save it as CSV.")
    return archive


def _rewritten(
    source: zipfile.ZipFile, change: Callable[[bytes], bytes], new: dict[str, bytes] | None = None
) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, (new or {}).get(name) or change(source.read(name)))
    copy.seek(0)
    return copy


def _chosen(names: list[str], sheets: Sequence[Iterable[Any]], content: Content) -> int:
    """Unless one is asked for, a sheet of notes is passed over."""
    if content.reading.sheet:
        return chosen(names, content.reading.sheet, "sheet")
    tables = [
        place
        for place, rows in enumerate(sheets)
        if any(sum(is_number(str(cell)) for cell in row) > 1 for row in islice(rows, HEAD))
    ]
    # With nothing to tell them apart, no sheet is chosen unasked.
    tables = tables or list(range(len(names)))
    return tables[chosen([names[place] for place in tables], None, "sheet")]


def _grid(
    rows: list[list[Any]],
    merges: Iterable[tuple[int, int, int, int]],
    lines: Sequence[int] = (),
    places: Sequence[int] = (),
) -> Grid:
    """Each merge is its left, top, right and bottom, and its value fills it. An empty cell is "".

    ``lines`` and ``places`` number the rows and columns, if that is not from 1.
    """
    columns = list(zip_longest(*rows, fillvalue=""))
    kept = [place for place, cells in enumerate(columns) if cells.count("") < len(cells)]
    places = [places[place] if places else place + 1 for place in kept]
    narrowed = zip(*(columns[place] for place in kept), strict=True)
    filled = {
        line: [None if cell == "" else cell for cell in row]
        for line, row in zip(lines or count(1), narrowed, strict=False)
        if row.count("") < len(row)
    }
    require_size(len(filled), len(places))
    numbers = list(filled)
    for left, top, right, bottom in merges:
        start, stop = bisect_left(places, left), bisect_right(places, right)
        if top in filled and left in places[start:stop] and filled[top][start] is not None:
            for line in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                filled[line][start:stop] = [filled[top][start]] * (stop - start)
    return Grid(PackedRows(map(_trimmed, filled.values()), is_text=False), numbers)


def _trimmed(row: list[Any]) -> list[Any]:
    while row[-1] is None:
        row.pop()
    return row if any(map(as_text, row)) else []
