"""Prepare a worksheet's XML for calamine, so that no cell loses what it shows."""

import re
from typing import Any

from hotpot.tables.cells import Percentage, UncalculatedFormula
from hotpot.tables.formats.grid import require_size

#: In a number format, a per cent sign in quotes or after a backslash is only text.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
#: Characters for private use, which no sheet's own text starts with.
_NUMBER_MARK, _FORMULA_MARK = "\ue000", "\ue001"
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_VALUE, _FORMULA = (re.compile(rb"<(?:\w+:)?%s\b[^>]*>([^<]*)" % tag) for tag in (b"v", b"f"))
_REFERENCE = re.compile(rb""" r=["']([A-Z]+)(\d+)["'](?![^>]*/>)""")
#: calamine holds a sheet's whole rectangle. It may have this many cells for each byte of XML.
_MOST_PER_BYTE = 2


def _is_percentage(number_format: str | None) -> bool:
    return "%" in _LITERAL.sub("", number_format or "")


def as_shown(value: Any, number_format: str | None) -> Any:
    is_scaled = type(value) in (int, float) and _is_percentage(number_format)
    return Percentage.of(value) if is_scaled else value


def whole(value: Any) -> Any:
    is_whole = type(value) is float and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value


class XlsxMarks:
    """Turns into text the percentages, dates, long IDs, errors and formulas with no value."""

    def __init__(self, sheet: Any) -> None:
        """``sheet`` is openpyxl's, which knows the styles."""
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.styles.numbers import is_date_format

        styles = range(len(sheet.parent._cell_styles))
        formats = (ReadOnlyCell(sheet, 1, 1, 0, style_id=each).number_format for each in styles)
        self.epoch, self.formats = sheet.parent.epoch, {}
        for style, own in enumerate(formats):
            if is_date_format(own) or _is_percentage(own):
                self.formats[style] = own

    def marked(self, source: bytes) -> bytes:
        styles = "|".join(map(str, self.formats)) or "none"
        by_attribute = rf"""[^>]* (?:s=["'](?:{styles})|t=["']e)["']"""
        by_content = r"[^>]*>\s*<(?:\w+:)?(?:f|v>-?\d{16})"
        # A cell that names no style has the first.
        needs_it = "" if 0 in self.formats else f"(?={by_attribute}|{by_content})"
        cell = rf"(?s)<((?:\w+:)?)c\b{needs_it}([^>]*)(?<!/)>(.*?)</\1c>"
        return re.sub(cell.encode(), self._marked_cell, source)

    def _marked_cell(self, cell: re.Match[bytes]) -> bytes:
        prefix, attributes = cell[1], dict(_ATTRIBUTE.findall(cell[2]))
        value, formula = _VALUE.search(cell[3]), _FORMULA.search(cell[3])
        kind, text = attributes.get(b"t", b"n"), value[1].strip() if value else b""
        if text and kind == b"n":
            text = b"%s%s %s" % (_NUMBER_MARK.encode(), attributes.get(b"s", b"0"), text)
        elif formula and not text and kind not in (b"str", b"inlineStr"):
            text = b"%s=%s" % (_FORMULA_MARK.encode(), formula[1])
        elif kind != b"e":
            return cell[0]
        place = b' r="%s"' % attributes[b"r"] if b"r" in attributes else b""
        return b'<%sc%s t="str"><%sv>%s</%sv></%sc>' % (prefix, place, prefix, text, prefix, prefix)

    def unmarked(self, cell: Any) -> Any:
        if type(cell) is not str:
            return whole(cell)
        if cell.startswith(_NUMBER_MARK):
            style, text = cell[1:].split()
            number = int(text) if text.lstrip("-").isdigit() else whole(float(text))
            return self._formatted(number, self.formats.get(int(style)))
        return UncalculatedFormula(cell[1:]) if cell.startswith(_FORMULA_MARK) else cell

    def _formatted(self, number: float, number_format: str | None) -> Any:
        from openpyxl.styles.numbers import is_date_format, is_timedelta_format
        from openpyxl.utils.datetime import from_excel

        if not is_date_format(number_format):
            return as_shown(number, number_format)
        try:
            return from_excel(number, self.epoch, is_timedelta_format(number_format))
        except (OverflowError, ValueError):
            return "#VALUE!"


def closed_up(source: bytes) -> tuple[bytes, list[int], list[int]]:
    """If a stray cell lies far out, take out the empty rows and columns before it.

    Return the XML and, if it has changed, the first numbers of its rows and columns.
    """
    from openpyxl.utils import column_index_from_string, get_column_letter

    references = _REFERENCE.findall(source)
    lines = sorted(map(int, {line for _, line in references}))
    places = sorted(column_index_from_string(each.decode()) for each in {c for c, _ in references})
    if not references or lines[-1] * places[-1] <= _MOST_PER_BYTE * len(source):
        return source, [], []
    require_size(len(lines), len(places))
    rows = {line: number for number, line in enumerate(lines, 1)}
    columns = {
        get_column_letter(place).encode(): get_column_letter(number).encode()
        for number, place in enumerate(places, 1)
    }
    moved = _REFERENCE.sub(lambda at: b' r="%s%d"' % (columns[at[1]], rows[int(at[2])]), source)
    return moved, lines, places
