"""A workbook that applies a rule with live formulas, and needs no macros."""

import os
from typing import NamedTuple

from openpyxl import Workbook

from hotpot.output.export.probability import Wanted
from hotpot.output.export.reading import Exported, Further
from hotpot.output.files import replacing
from hotpot.output.workbook.chart import Charted, add_chart, chart_of
from hotpot.output.workbook.formulas import SheetFormulas
from hotpot.output.workbook.rows import require_room, write_rows
from hotpot.output.workbook.rule import write_rule


class About(NamedTuple):
    """What the sheet of the rule says, and the diagram that is drawn, if any."""

    text: str
    charted: Charted | None


def save_workbook(
    path: str | os.PathLike[str], exported: Exported, wanted: Wanted | None, about: About
) -> None:
    reading = exported.reading(Further.OF_CAUTIONS)
    require_room(reading, width=1)  # before any column is looked through
    chart = about.charted and chart_of(about.charted, exported)
    formulas = SheetFormulas(reading, wanted, chart)
    require_room(reading, len(formulas.columns))
    book = Workbook(write_only=True)
    last_row = write_rows(book.create_sheet("Rows"), reading, formulas)
    chart_sheet = book.create_sheet("Chart") if chart else None
    write_rule(book.create_sheet("Rule"), about.text, formulas)
    if chart:
        add_chart(chart_sheet, book.create_sheet("Lines"), chart, formulas.points, last_row)
    with replacing(path) as draft:
        book.save(draft)
