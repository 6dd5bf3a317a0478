"""Cells that hold just what they are given."""

from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from hotpot.measuring.wording import printable
from hotpot_core import InputError

_LONGEST_TEXT = 32_767
BOLD, EVENLY_SPACED = Font("Calibri", 11, bold=True), Font("Courier New", 9)


def text_cell(sheet: Any, text: str, font: Font | None = None) -> Any:
    """It is no formula, even if it starts with =."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(
            f"A cell holds {_LONGEST_TEXT:,} characters, and {text[:30]!r}... has more."
        )
    cell = WriteOnlyCell(sheet, printable(text) if ILLEGAL_CHARACTERS_RE.search(text) else text)
    cell.data_type = "s"
    if font:
        cell.font = font
    return cell


def number_cell(sheet: Any, value: float) -> Any:
    """openpyxl would write 16 digits, and a float may need 17."""
    if float(f"{value:.16g}") == value:
        return value
    cell = WriteOnlyCell(sheet, repr(value))
    cell.data_type = "n"
    return cell
