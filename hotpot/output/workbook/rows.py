"""The sheet of rows: the user's cells, and beside them the formulas."""

import math
import re
from typing import Any

from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from hotpot.output.export.heads import units_by_place
from hotpot.output.export.reading import TableReading
from hotpot.output.workbook.cells import BOLD, number_cell, text_cell
from hotpot.output.workbook.formulas import ROW, SheetFormulas
from hotpot.tables.cells import is_number
from hotpot_core import InputError

#: The empty rows under a table, or in place of one.
_SPARE_ROWS = 200
#: A spreadsheet is slow to open beyond this many formulas, and to write.
MOST_FORMULAS = 1_000_000
_MOST_COLUMNS = 16_384
#: A number that loses nothing as one: with no leading zero, and few enough digits.
_HARMLESS = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")
_GREY, _RESULT_FILL = "808080", PatternFill("solid", fgColor="FFF2CC")
_GREY_FONT = Font("Calibri", 11, color=_GREY)
_WIDTHS = {"class": 24, "reason": 36, "caution": 36}
_USUAL_WIDTH, _HEAD_HEIGHT = 13, 48


def _count(reading: TableReading) -> int:
    return reading.source.count if reading.is_given else 0


def require_room(reading: TableReading, width: int) -> None:
    """``width`` is the number of formulas in each row."""
    given = len(reading.source.names)
    if given + width > _MOST_COLUMNS:
        raise InputError(f"A worksheet has {_MOST_COLUMNS:,} columns, which are too few for this.")
    if _count(reading) > (most := MOST_FORMULAS // (width + given) - _SPARE_ROWS):
        limit = f" This rule has room for {max(most, 0):,}." * (width > 1)
        raise InputError(
            f"The table's {_count(reading):,} rows are too many for a workbook of formulas, which "
            f"may have {MOST_FORMULAS:,} cells.{limit} Classify it, and save the classes instead."
        )


def write_rows(sheet: Any, reading: TableReading, formulas: SheetFormulas) -> int:
    """Return the number of the last row."""
    source, count = reading.source, _count(reading)
    _lay_out(sheet, formulas, last := 1 + count + _SPARE_ROWS)
    sheet.append(_heads(sheet, reading, formulas))
    columns = [_cells(reading, formulas, place) for place in range(formulas.first)] if count else []
    for row in range(last - 1):
        cells = (
            [_cell(sheet, each[row]) for each in columns]
            if row < count
            else [None] * formulas.first
        )
        if row >= count or not source.is_left_out[row]:  # such as a row of means
            cells += [text.replace(ROW, str(row + 2)) for _, text in formulas.columns]
        sheet.append(cells)
    return last


def _heads(sheet: Any, reading: TableReading, formulas: SheetFormulas) -> list[Any]:
    units = units_by_place(reading)
    each = enumerate(reading.source.names)
    own = [f"{name} ({units[place]})" if place in units else name for place, name in each]
    cells = [text_cell(sheet, name, BOLD) for name in own]
    for place, (title, _) in enumerate(formulas.columns):
        cells.append(text_cell(sheet, title, BOLD if place < formulas.shown else _GREY_FONT))
        if place < formulas.shown:
            cells[-1].fill = _RESULT_FILL
    for cell in cells:
        cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cells


def _lay_out(sheet: Any, formulas: SheetFormulas, last: int) -> None:
    titles = [*[""] * formulas.first, *(title for title, _ in formulas.columns)]
    for number, title in enumerate(titles, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(title, _USUAL_WIDTH)
    sheet.row_dimensions[1].height, sheet.freeze_panes = _HEAD_HEIGHT, "A2"
    sheet.print_area = f"A1:{get_column_letter(formulas.first + formulas.shown)}{last}"
    # A step with no value is an error, which later steps need and a reader does not.
    corner = f"{get_column_letter(formulas.first + formulas.shown + 1)}2"
    steps = f"{corner}:{get_column_letter(len(titles))}{last}"
    is_empty = f"COUNTA($A2:${get_column_letter(formulas.first)}2) = 0"
    for test, colour in ((f"OR(ISERROR({corner}), {is_empty})", "FFFFFF"), ("TRUE", _GREY)):
        rule = FormulaRule(formula=[test], font=Font(color=colour), stopIfTrue=True)
        sheet.conditional_formatting.add(steps, rule)


def _cells(reading: TableReading, formulas: SheetFormulas, place: int) -> list[str | float]:
    """A column that the rule reads has its numbers as hotpot read them, however they were typed."""
    texts = reading.source.texts(place)
    if place not in formulas.program.cells.of_numbers_at:
        return [float(text) if _HARMLESS.fullmatch(text) else text for text in texts]
    each = zip(texts, reading.source.numbers(place).values.tolist(), strict=True)
    return [value if math.isfinite(value) and is_number(text) else text for text, value in each]


def _cell(sheet: Any, value: str | float) -> Any:
    if isinstance(value, str):
        return text_cell(sheet, value) if value else None
    return number_cell(sheet, value)
