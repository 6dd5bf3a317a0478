"""A rule as HTML, for a page that has no TeX. Its fractions need the page's own styles."""

from collections.abc import Sequence
from html import escape

from hotpot.measuring.wording import printable
from hotpot.output.notation.readable import statement
from hotpot.output.notation.text import TextWriter
from hotpot.output.notation.writer import Code, Level, digits
from hotpot.rules import Rule


class HtmlWriter(TextWriter):
    language = "HTML"
    functions = TextWriter.functions | {"log10": "log<sub>10</sub>({})", "Abs": "|{}|"}
    operators = {"<": "&lt;", ">": "&gt;", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}  # noqa: RUF012
    times, pi, infinity = "{}\N{THIN SPACE}·\N{THIN SPACE}{}", "π", "∞"

    def name(self, text: str) -> Code:
        level = Level.SUM if set(text) & set("+-−/*^=") else Level.ATOM
        return Code(f"<var>{self.word(text)}</var>", level)

    def word(self, text: str) -> str:
        # Hyphens become minus signs later, but not those of a name.
        return escape(printable(text)).replace("-", "&#45;")

    def letter(self, letter: str, number: str) -> Code:
        return Code(f"<var>{letter}</var><sub>{number}</sub>")

    def phrase(self, text: str) -> str:
        return escape(text)

    def number(self, value: float) -> Code:
        mantissa, _, exponent = digits(value).partition("e")
        return (
            Code(f"{mantissa} × 10<sup>{exponent}</sup>", Level.PRODUCT)
            if exponent
            else Code(mantissa)
        )

    def divide(self, top: Code, bottom: Code) -> Code:
        parts = f"<span>{top.text}</span><span class=over> over </span><span>{bottom.text}</span>"
        return Code(f"<span class=fraction>{parts}</span>", Level.PRODUCT)

    def raise_to(self, base: Code, exponent: Code) -> Code:
        return Code(f"{self.bracketed(base, Level.ATOM)}<sup>{exponent.text}</sup>", Level.POWER)


def html_equation(rule: Rule) -> str:
    conditions, definitions, remarks = statement(rule, HtmlWriter, {})
    heads: Sequence[str] = [f"<b>{escape(printable(label))}</b>" for label in rule.labels]
    if definitions:
        heads = [*heads, "where"]
    heads = [*heads, *[""] * (len(definitions) + len(remarks))]
    cells = [*(f"if {condition.text}" for condition in conditions), "otherwise"]
    cells += [f"{letter.text} = {meaning.text}" for letter, meaning in definitions] + remarks
    rows = (
        f"<tr><th>{head}</th><td>{cell.replace('-', '−')}</td></tr>"
        for head, cell in zip(heads, cells, strict=False)
    )
    return f"<table class=equation>{''.join(rows)}</table>"
