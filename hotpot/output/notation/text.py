"""A rule as plain text."""

from collections.abc import Sequence

from hotpot.measuring.wording import aligned_lines, printable
from hotpot.output.notation.readable import ReadableWriter, statement
from hotpot.output.notation.writer import Code
from hotpot.rules import Rule


class TextWriter(ReadableWriter):
    language = "text"
    functions = {"log": "ln({})"}  # noqa: RUF012
    raised = "{}**{}"

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        texts = [f"{value.text} if {condition.text} else " for condition, value in cases]
        return Code(f"({''.join(texts)}{rest.text})")


def text_equation(rule: Rule) -> str:
    """Return the rule. A curve that is a Python function appears as f."""
    features = [Code(_quoted(name)) for name in rule.features]
    conditions, definitions = statement(
        rule, TextWriter, features, lambda *parts: Code("".join(parts))
    )
    clauses = [*(f"if {condition.text}" for condition in conditions), "otherwise"]
    lines = aligned_lines(list(zip(map(printable, rule.labels), clauses, strict=True)))
    for place, (letter, meaning) in enumerate(definitions):
        lines.append(f"{'     ' if place else 'where'} {letter.text} = {meaning.text}")
    return "\n".join(lines)


def _quoted(name: str) -> str:
    """Set a name such as CA-125 in backticks, so that it is not taken for arithmetic."""
    is_plain = name.isidentifier() and name not in ("pi", "inf", "if", "else", "and", "or", "not")
    return name if is_plain else f"`{printable(name).replace('`', '``')}`"
