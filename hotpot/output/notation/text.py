"""A rule as plain text."""

from collections.abc import Sequence

from hotpot.measuring.wording import aligned_lines, printable
from hotpot.output.notation.readable import ReadableWriter, statement
from hotpot.output.notation.writer import Code, Level
from hotpot.rules import Plane, Region, Rule
from hotpot.rules.names import quoted
from hotpot_core import Boundary


class TextWriter(ReadableWriter):
    language = "text"
    functions = {"log": "ln({})"}  # noqa: RUF012
    raised = "{}**{}"

    def name(self, text: str) -> Code:
        return Code(printable(quoted(text)))

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        texts = [f"{value.text} if {condition.text} else " for condition, value in cases]
        return Code(f"({''.join(texts)}{rest.text})")


def text_equation(rule: Rule) -> str:
    """Return the rule. A curve that is a Python function appears as f."""
    conditions, definitions, remarks = statement(rule, TextWriter, {})
    clauses = [*(f"if {condition.text}" for condition in conditions), "otherwise"]
    lines = aligned_lines(list(zip(map(printable, rule.labels), clauses, strict=True)))
    return "\n".join(lines + where_lines(definitions) + remarks)


def where_lines(definitions: Sequence[tuple[Code, Code]]) -> list[str]:
    return [
        f"{'     ' if place else 'where'} {letter.text} = {meaning.text}"
        for place, (letter, meaning) in enumerate(definitions)
    ]


def coordinate_texts(plane: Plane, as_factors: bool = False) -> list[str]:
    """Return what x and y stand for or, ``as_factors``, the features, ready to be multiplied."""
    writer = TextWriter(Region(Boundary("x", "x"), {}))
    coordinates = plane.written_coordinates(writer.features(plane, {}), writer)
    if as_factors:
        return [writer.bracketed(each, Level.ATOM) for each in coordinates]
    return [writer.on_axis(*each).text for each in zip(coordinates, plane.axes, strict=True)]
