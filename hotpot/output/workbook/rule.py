"""The sheet that says what the rule is, and lists the texts that the formulas look up."""

import textwrap
from itertools import zip_longest
from typing import Any

from openpyxl.worksheet.properties import PageSetupProperties

from hotpot.output.workbook.cells import BOLD, EVENLY_SPACED, text_cell
from hotpot.output.workbook.formulas import CLASSES, REASONS, SheetFormulas
from hotpot_core import __version__

_WIDTH = 110
_USE = (
    "Type or paste rows on the first sheet. For more rows, fill the last one down, and extend the "
    "chart's range. The grey columns are the steps from the cells to the class."
)


def write_rule(sheet: Any, text: str, formulas: SheetFormulas) -> None:
    program = formulas.program
    paragraphs = [*text.splitlines(), "", *program.head(further="It may also be given"), "", _USE]
    paragraphs.append(f"Made by hotpot {__version__}.")
    lines = [
        e
        for line in paragraphs
        for e in textwrap.wrap(line, _WIDTH, subsequent_indent="    ") or [""]
    ]
    for column, width in (("A", _WIDTH), ("B", 3), (CLASSES, 30), (REASONS, 80)):
        sheet.column_dimensions[column].width = width
    sheet.sheet_view.showGridLines, sheet.page_setup.fitToHeight = False, 0
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.print_area = f"A1:A{len(lines) + 1}"
    titles = ("The rule", "", "Classes", "Why a row may have no class")
    sheet.append([text_cell(sheet, title, BOLD) for title in titles])
    for line, *listed in zip_longest(lines, [], program.labels, formulas.reasons):
        cells = (text_cell(sheet, each) if isinstance(each, str) else each for each in listed)
        sheet.append([line and text_cell(sheet, line, EVENLY_SPACED), *cells])
