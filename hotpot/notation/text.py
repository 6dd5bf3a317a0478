"""A rule as plain text."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from hotpot.data import Names
from hotpot.notation.writer import Code, Level, Writer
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
            return self.compare("<=", v, self.curve(u)), []
        along, across = next(pair for pair in ("uv", "st", "pq") if not set(pair) & set(names))
        curve = self.curve(Code(along))
        if self.is_flat:
            return self.compare("<=", v, curve), []
        return self.compare("<=", Code(across), curve), [(along, u), (across, v)]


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

    def curve(self, variable: Code) -> Code:
        call = Code(f"f({variable.text})", Level.ATOM)
        return self.sum([(self.rule.height < 0, self.scaled(abs(self.rule.height), call))])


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


def printable(text: object) -> str:
    """Return text that stays on its line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _quoted(name: str) -> str:
    """Set a name such as CA-125 in backticks, so that it is not taken for arithmetic."""
    is_plain = name.isidentifier() and name not in ("pi", "inf", "if", "else")
    return name if is_plain else f"`{printable(name).replace('`', '``')}`"
