"""A rule as plain text."""

from collections.abc import Sequence
from math import isinf
from typing import Any

import sympy as sp

from hotpot.data import Names
from hotpot.notation.writer import Code, Writer
from hotpot.rule import Rule


class ReadableWriter(Writer):
    """What the notations for people share."""

    def factors(self, part: list[sp.Expr], below: list[sp.Expr]) -> list[tuple[bool, Code]]:
        # sympy holds log10(z) as log(z)/log(10).
        log = next((f for f in part if f.func is sp.log and f.free_symbols), None)
        if part is below or log is None or sp.log(10) not in below:
            return super().factors(part, below)
        below.remove(sp.log(10))
        others = super().factors([factor for factor in part if factor is not log], below)
        return [*others, (False, self.call("log10", self.write(log.args[0])))]

    def statement(
        self, features: Sequence[Code], names: Names
    ) -> tuple[Code, list[tuple[str, Code]]]:
        """Return the condition for the class below, and the definitions that it uses."""
        u, v = self.frame(features)
        if self.rule.is_upright:
            return self.below(u, v), []
        along, across = next(pair for pair in ("uv", "st", "pq") if not set(pair) & set(names))
        if self.is_flat:
            return self.below(u, v), []
        return self.below(Code(along), Code(across)), [(along, u), (across, v)]

    def below(self, u: Code, v: Code) -> Code:
        """Return v <= curve. An infinite edge is put as people put it: x < b and y <= f(x)."""
        edges = self.edges(u)
        finite = [(when, value) for when, _, value in edges if not isinf(value)]
        condition = self.compare("<=", v, self.curve(u, finite))
        for beyond, within, value in edges:
            if isinf(value):
                name, edge = ("Or", beyond) if value > 0 else ("And", within)
                condition = self.logic(name, [edge, condition])
        return condition


class TextWriter(ReadableWriter):
    language = "text"
    functions = {"log": "ln({})"}  # noqa: RUF012
    raised = "{}**{}"

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        texts = [f"{value.text} if {condition.text} else " for condition, value in cases]
        return Code(f"({''.join(texts)}{rest.text})")


class _OpaqueWriter(TextWriter):
    """For a Python function, which can only be named."""

    is_flat = False

    def formula(self) -> tuple[bool, Code]:
        return False, Code(f"f({self.variable.text})")


def text_equation(rule: Rule, names: Names, labels: Sequence[Any], opaque: bool = False) -> str:
    """Return the rule. With ``opaque``, a curve with no closed form appears as f."""
    writer = _OpaqueWriter(rule) if opaque and not rule.curve.has_closed_form else TextWriter(rule)
    condition, definitions = writer.statement([Code(_quoted(name)) for name in names], names)
    below, above = map(printable, writer.sides(labels))
    width = max(len(below), len(above))
    lines = [f"{below:<{width}}  if {condition.text}", f"{above:<{width}}  otherwise"]
    for lead, (letter, code) in zip(("where", "     "), definitions, strict=False):
        lines.append(f"{lead} {letter} = {code.text}")
    return "\n".join(lines)


def share(value: float) -> str:
    """Return an accuracy to three places, or to as many as tell it from a perfect one."""
    places = next((n for n in range(3, 10) if round(value, n) < 1), 3)
    return f"{value:.{places}f}"


def printable(text: object) -> str:
    """Return text that stays on its line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _quoted(name: str) -> str:
    """Set a name such as CA-125 in backticks, so that it is not taken for arithmetic."""
    is_plain = name.isidentifier() and name not in ("pi", "inf", "if", "else")
    return name if is_plain else f"`{printable(name).replace('`', '``')}`"
