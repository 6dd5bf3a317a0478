"""A formula for Excel, LibreOffice Calc and their like."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

from hotpot.output.export.code import FiniteWriter
from hotpot.output.export.heads import as_comments
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Export, Program
from hotpot.output.export.reading import Exported, Further
from hotpot.output.export.steps import Steps
from hotpot.output.notation.writer import Code, digits
from hotpot.rules.polygon import HalfPlane
from hotpot_core import CurveError, InputError
from hotpot_core.errors import listed

#: Excel's limits on a formula's length, and on functions within functions.
_LONGEST, _DEEPEST = 8192, 64
_CELL = re.compile(r"\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}")


class ExcelWriter(FiniteWriter):
    language = "a spreadsheet"
    functions = {  # noqa: RUF012
        "log": "LN({})",
        "clip": "MIN(MAX({}, {}), {})",
        "floor": "INT({})",
        "coalesce": "IFERROR({}, {})",
        "known": "ISNUMBER({})",
    }
    operators = {"==": "=", "!=": "<>"}  # noqa: RUF012
    infinity, missing = "1E307", "NA()"
    checked = ()  # each is an error already
    #: An error in one comparison would spoil an AND that another comparison settles.
    hides_errors = False
    has_room = False

    def number(self, value: float) -> Code:
        return Code(digits(value).upper())

    def number_in(self, cell: Code, may_be_text: bool) -> tuple[Code, Code | None]:
        return cell, self.is_known(cell)

    def is_among(self, cell: Code, texts: Sequence[str], is_exact: bool) -> Code:
        if is_exact:  # a plain = would ignore case
            tests = [self.call("exact", cell, Code(literal(text))) for text in texts]
            return self.surely(self.chain("Or", tests))
        own = list(dict.fromkeys(literal(" ".join(text.lower().split())) for text in texts))
        tidied = f'LOWER(TRIM(IFERROR({cell.text}, "")))'
        if len(own) > 1 and not any("&" in each for each in own):
            own = ["{" + ",".join(own) + "}"]
        return self.logic("Or", [Code(f"{tidied} = {each}") for each in own])

    def surely(self, test: Code) -> Code:
        return self.call("iferror", test, Code("FALSE"))

    def verdicts(self, holds: Callable[[bool], Code]) -> tuple[Code, Code | None]:
        code = holds(False)
        if not (self.may_be_undefined and code.text.startswith(("AND(", "OR("))):
            return code, None
        self.hides_errors = True
        return holds(False), self.negated(holds(True))

    def rounded(self, value: Code, places: Code) -> Code:
        return self.call("round", value, places)

    def logic(self, name: str, parts: Sequence[Code]) -> Code:
        return self.call(name, *parts)

    def test(self, sign: str, left: Code, right: Code, is_negated: bool) -> Code:
        code = super().test(sign, left, right, is_negated)
        return self.surely(code) if self.hides_errors else code

    def convex(self, sides: Sequence[HalfPlane], is_negated: bool) -> Code:
        """Take all the sides at once if that is shorter, since it has each coordinate only once.

        LET would name them, but needs Excel 2021. SUMPRODUCT takes arrays in any spreadsheet.
        """

        def array(values: Sequence[float]) -> Code:
            if len(set(values)) == 1:
                return self.constant(values[0])
            return Code("{" + ",".join(self.number(value).text for value in values) + "}")

        a, b, c, slack = map(array, zip(*sides, strict=True))
        u, v = self.variables.values()
        left = self.add([self.multiply([a, u]), self.multiply([b, v])])
        beyond = self.compare(">", left, self.add([c, slack]))
        count = Code(f"SUMPRODUCT(--({beyond.text}))")
        at_once = self.compare(">" if is_negated else "==", count, self.number(0))
        return min(super().convex(sides, is_negated), at_once, key=lambda code: len(code.text))


def to_excel(
    exported: Exported, wanted: Wanted | None, cells: Sequence[str] | None = None
) -> Export:
    """For probabilities, return a formula for each class, one to a line."""
    if exported.table is not None:
        raise InputError("A formula cannot see where a table's cells are. Save a workbook instead.")
    reading = exported.reading(Further.NONE)
    own = _checked_cells(cells, reading.source.names)
    program = Program(reading, ExcelWriter, lambda place: Code(own[place]), is_one_formula=True)
    head = program.head(further="It also reads")
    if not wanted:
        text = _formula(program.steps, head, program.labelled(literal, '""'), '""')
        return Export(text, program.not_carried)
    formulas = (
        _formula(program.steps, [f"Gives the probability of {label}.", *head], chance, "NA()")
        for label, chance in zip(wanted.labels, program.chances(wanted), strict=True)
    )
    return Export("\n".join(formulas), program.not_carried)


def _checked_cells(cells: Sequence[str] | None, columns: list[str]) -> list[str]:
    count = len(columns)
    cells = [f"{letter}2" for letter in ascii_uppercase[:count]] if cells is None else cells
    if len(cells) != count or not all(_CELL.fullmatch(str(cell)) for cell in cells):
        raise InputError(
            f"cells must be {count} references such as A2, for {listed(columns)}, not {cells!r}."
        )
    return [cell.upper() for cell in cells]


def _formula(steps: Steps, head: list[str], value: Code, missing: str) -> str:
    advice = "Save a workbook instead, which has a column for each step."
    if (length := steps.length_in_full([value])) > _LONGEST:
        raise _too_long(length, advice)
    text = steps.speller({})(value)
    if head:  # a formula has no comments, but N of a text is 0
        notes = " + ".join(f"N({literal(line)})" for line in as_comments(head))
        text = f"IF({notes} = 0, {text})"
    return within_limits(f"=IFERROR({text}, {missing})", advice)


def _too_long(length: int, advice: str) -> CurveError:
    return CurveError(f"The formula has {length:,} characters; Excel takes {_LONGEST:,}. {advice}")


def within_limits(formula: str, advice: str) -> str:
    if len(formula) > _LONGEST:
        raise _too_long(len(formula), advice)
    if (depth := _nesting(formula)) > _DEEPEST:
        raise CurveError(
            f"The formula is nested {depth} functions deep; Excel takes {_DEEPEST}. {advice}"
        )
    return formula


def _nesting(formula: str) -> int:
    depths = [0]
    deepest = 0
    for token in re.findall(r'"[^"]*"|\w?\(|\)', formula):
        if token == ")":
            depths.pop()
        elif token.endswith("("):
            depths.append(depths[-1] + (len(token) > 1))
            deepest = max(deepest, depths[-1])
    return deepest


def literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # A quoted text may not be long, and a line break in one would not survive pasting.
    parts = re.findall(r"[\x00-\x1f]|[^\x00-\x1f]{1,120}", value) or [""]
    quoted = ('"' + part.replace('"', '""') + '"' for part in parts)
    return "&".join(
        f"CHAR({ord(p)})" if "" < p < " " else q for p, q in zip(parts, quoted, strict=True)
    )
