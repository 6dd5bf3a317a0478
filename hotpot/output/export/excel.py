"""A formula for Excel, LibreOffice Calc and their like."""

import re
from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase
from typing import Any

from hotpot.measuring.wording import printable
from hotpot.output.export.code import (
    FiniteWriter,
    Inputs,
    opening_notes,
    plain_labels,
    word_columns,
)
from hotpot.output.export.probability import Wanted, inline_chances
from hotpot.output.notation.writer import Code, digits
from hotpot.rules import Rule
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
    }
    operators = {"==": "=", "!=": "<>"}  # noqa: RUF012
    infinity, missing = "1E307", "NA()"
    checked = ()  # each is an error already
    #: An error in one comparison would spoil an AND that another comparison settles.
    hides_errors = False

    def number(self, value: float) -> Code:
        return Code(digits(value).upper())

    def rounded(self, value: Code, places: Code) -> Code:
        return self.call("round", value, places)

    def logic(self, name: str, parts: Sequence[Code]) -> Code:
        return self.call(name, *parts)

    def test(self, sign: str, left: Code, right: Code, is_negated: bool) -> Code:
        code = super().test(sign, left, right, is_negated)
        return self.call("iferror", code, Code("FALSE")) if self.hides_errors else code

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


def to_excel(rule: Rule, cells: Sequence[str] | None = None) -> str:
    (inputs, present), cases = _reading(rule, cells), []
    *labels, rest = (Code(_literal(label)) for label in plain_labels(rule))
    for region, label in zip(rule.regions, labels, strict=True):
        writer = ExcelWriter(region)
        u, v = writer.frame(inputs.coordinates, rule.axes)
        holds = partial(writer.holds, u, v, covariates=inputs.covariates)
        is_joined = holds().text.startswith(("AND(", "OR("))
        writer.hides_errors = writer.may_be_undefined and is_joined
        cases.append((holds(), label))
        if writer.hides_errors:
            cases.append((writer.logic("Not", [holds(is_negated=True)]), Code('""')))
    return _formula(opening_notes(rule.plane), present, writer.choose(cases, rest), '""')


def probability_to_excel(wanted: Wanted, cells: Sequence[str] | None = None) -> str:
    """Return a formula for each class, one to a line."""
    rule, formulas = wanted.odds.rule, []
    inputs, present = _reading(rule, cells)
    chances = inline_chances(wanted, ExcelWriter, inputs, is_terse=True)
    for label, chance in zip(wanted.labels, chances, strict=True):
        notes = opening_notes(rule.plane, [f"Gives the probability of {printable(label)}."])
        formulas.append(_formula(notes, present, chance, ExcelWriter.missing))
    return "\n".join(formulas)


def _reading(rule: Rule, cells: Sequence[str] | None) -> tuple[Inputs, list[str]]:
    """Return a rule's inputs, and what holds if they are all there."""
    plane, count = rule.plane, len(rule.plane.columns)
    cells = [f"{letter}2" for letter in ascii_uppercase[:count]] if cells is None else cells
    if len(cells) != count or not all(_CELL.fullmatch(str(cell)) for cell in cells):
        raise InputError(
            f"cells must be {count} references such as A2, for {listed(plane.columns)}, "
            f"not {cells!r}."
        )
    writer, words = ExcelWriter(rule.regions[0]), word_columns(plane)
    columns = {name: Code(cell.upper()) for name, cell in zip(plane.columns, cells, strict=True)}
    numbers = [code.text for name, code in columns.items() if name not in words]
    present = [f"COUNT({', '.join(numbers)}) = {len(numbers)}"]
    for name, levels in words.items():
        # A plain = would ignore case.
        zero, one = (writer.call("exact", columns[name], Code(_literal(word))) for word in levels)
        present.append(writer.logic("Or", [zero, one]).text)
        columns[name] = writer.choose([(one, writer.number(1))], writer.number(0))
    inputs = writer.inputs(plane, list(columns.values()))
    each = zip(plane.features, inputs.features, strict=True)
    present += [f"ISNUMBER({code.text})" for text, code in each if text in plane.formulas]
    return inputs, present + [need.text for need in inputs.needs]


def _formula(notes: list[str], present: list[str], value: Code, missing: str) -> str:
    # A formula has no comments, but N of a text is 0.
    tests = ", ".join([*(f"N({_literal(note)}) = 0" for note in notes), *present])
    formula = f"=IFERROR(IF(AND({tests}), {value.text}, {missing}), {missing})"
    if len(formula) > _LONGEST:
        raise CurveError(
            f"The formula has {len(formula):,} characters; Excel takes {_LONGEST:,}. "
            "Export to Python, R or SQL instead."
        )
    if (depth := _nesting(formula)) > _DEEPEST:
        raise CurveError(f"The formula is nested {depth} functions deep; Excel takes {_DEEPEST}.")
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


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # A quoted text may not be long, and a line break in one would not survive pasting.
    parts = re.findall(r"[\x00-\x1f]|[^\x00-\x1f]{1,120}", value) or [""]
    quoted = ('"' + part.replace('"', '""') + '"' for part in parts)
    return "&".join(
        f"CHAR({ord(p)})" if "" < p < " " else q for p, q in zip(parts, quoted, strict=True)
    )
