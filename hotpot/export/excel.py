"""A formula for Excel, LibreOffice Calc and their like."""

import re
from collections.abc import Sequence
from typing import Any

import sympy as sp

from hotpot.data import Names
from hotpot.notation.writer import Code, Writer, digits
from hotpot.rule import Rule
from hotpot_core import CurveError, InputError, x
from hotpot_core.numeric import EXP_LIMIT

_LONGEST = 8192
_SATURATED = f"MIN(MAX({{}}, -{EXP_LIMIT}), {EXP_LIMIT})"
_CELL = re.compile(r"\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}")


class ExcelWriter(Writer):
    language = "a spreadsheet"
    functions = {  # noqa: RUF012
        "log": "LN({})",
        "exp": f"EXP({_SATURATED})",
        "sinh": f"SINH({_SATURATED})",
        "cosh": f"COSH({_SATURATED})",
        "floor": "INT({})",
    }
    operators = {"==": "=", "!=": "<>"}  # noqa: RUF012
    pi, infinity, missing = "PI()", "1E307", "NA()"

    def number(self, value: float) -> Code:
        return Code(digits(value).upper())

    def function_name(self, name: str) -> str:
        return name.upper()

    def raise_to(self, base: Code, exponent: Code) -> Code:
        return self.call("power", base, exponent)  # here -x^2 would mean (-x)^2

    def power(self, expr: sp.Expr) -> Code:
        if expr.exp.has(x) and not expr.base.has(x):  # as an exp it cannot overflow into an error
            rate = self.call("log", self.write(expr.base))
            return self.call("exp", self.multiply([rate, self.write(expr.exp)]))
        return super().power(expr)

    def logic(self, name: str, parts: Sequence[Code]) -> Code:
        return self.call(name, *parts)


def to_excel(
    rule: Rule, names: Names, labels: Sequence[Any], cells: Sequence[str] = ("A2", "B2")
) -> str:
    if len(cells) != 2 or not all(_CELL.fullmatch(str(cell)) for cell in cells):
        raise InputError(f"cells must be two references such as A2 and B2, not {cells!r}.")
    writer = ExcelWriter(rule)
    first, second = (cell.upper() for cell in cells)
    u, v = writer.frame([Code(first), Code(second)])
    below, above = map(_literal, writer.sides(labels))
    present = [f"COUNT({first}, {second}) = 2"]
    present += [f"{c} > 0" for c, a in zip((first, second), rule.axes, strict=True) if a == "log"]
    label = f"IF({v.text} <= {writer.curve(u).text}, {below}, {above})"
    formula = f'=IFERROR(IF(AND({", ".join(present)}), {label}, ""), "")'
    if len(formula) > _LONGEST:
        raise CurveError(f"The formula has {len(formula):,} characters; Excel takes {_LONGEST:,}.")
    return formula


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # A quoted text may not be long, and a line break in one would not survive pasting.
    parts = re.findall(r"[\x00-\x1f]|[^\x00-\x1f]{1,120}", value) or [""]
    quoted = ('"' + part.replace('"', '""') + '"' for part in parts)
    return "&".join(
        f"CHAR({ord(p)})" if "" < p < " " else q for p, q in zip(parts, quoted, strict=True)
    )
