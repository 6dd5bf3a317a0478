"""A sheet of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from typing import Any

from hotpot.tables.cells import UncalculatedFormula, is_number, key
from hotpot.tables.formats.grid import HEAD, Grid, require_size
from hotpot_core import InputError
from hotpot_core.errors import listed

_MAX_UNPACKED = 1 << 30
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def read_workbook(content: bytes, wanted: str | None) -> Grid:
    from openpyxl import load_workbook
    from openpyxl.utils import range_boundaries

    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.filelist) > _MAX_UNPACKED:
        raise InputError("The workbook unpacks to over the limit of 1 GiB: save it as CSV.")
    with warnings.catch_warnings(action="ignore"):  # about styles and other things not read here
        sheet = _chosen(load_workbook(io.BytesIO(content), read_only=True, data_only=True), wanted)
        # openpyxl's streaming mode does not tell which cells are merged.
        source = archive.read(sheet._worksheet_path)
        cells = _filled(sheet)
        if _FORMULA.search(source):
            written = _filled(load_workbook(io.BytesIO(content), read_only=True)[sheet.title])
            for spot in written.keys() - cells.keys():
                cells[spot] = UncalculatedFormula(getattr(written[spot], "text", written[spot]))
    lines, places = (sorted({spot[axis] for spot in cells}) for axis in (0, 1))
    require_size(len(lines), len(places))
    rows: dict[int, dict[int, Any]] = {line: {} for line in lines}
    for (line, place), value in cells.items():
        rows[line][place] = value
    for merged in _MERGED.findall(source):
        left, top, right, bottom = range_boundaries(merged.decode())
        if (top, left) in cells:
            across = dict.fromkeys((p for p in places if left <= p <= right), cells[top, left])
            for line in range(top, min(bottom, lines[-1]) + 1):
                rows.get(line, {}).update(across)
    ends = {place: end for end, place in enumerate(places, 1)}
    return Grid([tuple(map(row.get, places[: ends[max(row)]])) for row in rows.values()], lines)


def _filled(sheet: Any) -> dict[tuple[int, int], Any]:
    """Return the cells by row and column. A formula that came to "" counts as filled."""
    sheet.reset_dimensions()
    return {
        (cell.row, cell.column): cell.value
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None or cell.data_type == "str"
    }


def _chosen(book: Any, wanted: str | None) -> Any:
    def is_table(sheet: Any) -> bool:
        sheet.reset_dimensions()
        rows = sheet.iter_rows(max_row=HEAD, values_only=True)
        return any(sum(is_number(str(c)) for c in row if c is not None) > 1 for row in rows)

    sheets = [s for s in book.worksheets if wanted is None or key(s.title) == key(wanted)]
    tables = list(filter(is_table, sheets)) or sheets[:1]
    if len(tables) != 1:
        problem = "several sheets of numbers" if tables else f"no sheet {wanted!r}"
        names = listed([sheet.title for sheet in tables or book.worksheets])
        raise InputError(f"The workbook has {problem}. Choose one with --sheet: {names}.")
    return tables[0]
