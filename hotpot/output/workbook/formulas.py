"""The formulas of one row of the sheet: its results, and then a column for each step."""

from openpyxl.utils import get_column_letter

from hotpot.output.export.excel import ExcelWriter, literal, within_limits
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Program
from hotpot.output.export.reading import TableReading
from hotpot.output.export.steps import Truth
from hotpot.output.notation.writer import Code
from hotpot.output.workbook.chart import Chart
from hotpot.rules import Rule

#: Stands for the row's number. No literal has it.
ROW = "\0"
#: On the sheet of the rule: the row at which the classes and the reasons start, and their columns.
FIRST_LISTED, CLASSES, REASONS = 2, "C", "D"


class SheetWriter(ExcelWriter):
    has_room = has_numbers_as_read = True

    def number_in(self, cell: Code, may_be_text: bool) -> tuple[Code, Code | None]:
        """A text with an exponent added is no date, and is read alike in every language."""
        from_text = f'_xlfn.NUMBERVALUE({cell.text}&"E0", ".", "¤")'
        return Code(f"IF(ISNUMBER({cell.text}), {cell.text}, {from_text})"), None


class SheetFormulas:
    def __init__(self, reading: TableReading, wanted: Wanted | None, chart: Chart | None) -> None:
        self.program = Program(reading, SheetWriter, lambda place: Code(_cell(place)))
        self.steps, self.first = self.program.steps, len(reading.source.names)
        self.reasons: list[str] = []
        results = [("class", self._class()), ("reason", self._reason()), *self._caution()]
        for label, chance in (
            zip(wanted.labels, self.program.chances(wanted), strict=True) if wanted else ()
        ):
            results.append((f"P({label})", Code(f'IFERROR({chance.text}, "")')))
        results += self._points(chart) if chart else []
        #: How many columns are for the user to read. The rest are steps.
        self.shown = len(results) - 2 * bool(chart)
        #: The places of the columns that the chart draws.
        self.points = self.first + self.shown, self.first + self.shown + 1
        places = self.steps.needed(code for _, code in results)
        start = self.first + len(results)
        spelled = self.steps.speller({place: _cell(n) for n, place in enumerate(places, start)})
        texts = [(title, spelled(code)) for title, code in results]
        texts += [(self.steps.all[place].title or "", spelled(place)) for place in places]
        advice = "Export to Python, R or SQL instead."
        #: Each one's title and formula.
        self.columns = [(title, within_limits(f"={text}", advice)) for title, text in texts]

    def _class(self) -> Code:
        code = self.program.classes.code(self.program.classed, "number of the class")
        return _looked_up(CLASSES, len(self.program.labels), code)

    def _reason(self) -> Code:
        steps, cases = self.steps, list[tuple[Truth, Code]]()
        classed, unfollowed = self.program.classed, self.program.cells.unfollowed
        is_open = steps.test("a cell cannot be followed", classed.is_open)
        of_cells = [(text, steps.all_of([is_open, truth])) for text, truth in unfollowed.items()]
        for text, truth in of_cells + classed.reasons:
            if truth is not False:
                self.reasons += [text] * (text not in self.reasons)
                cases.append((truth, steps.writer.number(self.reasons.index(text) + 1)))
        code = steps.chosen(cases)
        reason = _looked_up(
            REASONS, len(self.reasons), code and steps.named("number of the reason", code)
        )
        is_empty = f"COUNTA({_cell(0)}:{_cell(self.first - 1)}) = 0"
        return Code(f'IF(OR({self._has_class}, {is_empty}), "", {reason.text})')

    @property
    def _has_class(self) -> str:
        return f'{_cell(self.first)} <> ""'

    def _caution(self) -> list[tuple[str, Code]]:
        steps, by_text, texts = self.steps, dict[str, list[Truth]](), []
        for text, truth in self.program.classed.cautions:
            by_text.setdefault(text, []).append(truth)
        for text, truths in by_text.items():
            own = steps.literal(Code(literal(f"; {text}")))
            if found := steps.chosen([(steps.test(text, steps.any_of(truths)), own)], Code('""')):
                texts += [found.text] * (found.text != '""')
        joined = f'IF({self._has_class}, MID({"&".join(texts)}, 3, 9999), "")'
        return [("caution", Code(joined))] if texts else []

    def _points(self, chart: Chart) -> list[tuple[str, Code]]:
        program = self.program
        classed = program.classed
        if not isinstance(program.rule, Rule):
            name, plan = next(e for e in program.reading.plan.related if e[0] == chart.name)
            classed = program.classes.of_rule(program.rule.diagrams[name], plan)
        places = chart.written_place(self.steps.writer, classed.features)
        each = (self.steps.only_if(classed.has_place, code) or Code("NA()") for code in places)
        return list(zip(("x on the chart", "y on the chart"), each, strict=True))


def _cell(place: int) -> str:
    return f"{get_column_letter(place + 1)}{ROW}"


def _looked_up(column: str, count: int, number: Code | None) -> Code:
    listed = f"Rule!${column}${FIRST_LISTED}:${column}${FIRST_LISTED + count - 1}"
    return Code(f'IFERROR(INDEX({listed}, {number.text}), "")' if number else '""')
