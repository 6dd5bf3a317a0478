"""A rule as LaTeX."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby

from hotpot.measuring.wording import printable
from hotpot.output.notation.readable import ReadableWriter, statement
from hotpot.output.notation.writer import Code, Level, digits
from hotpot.rules import Plane, Rule
from hotpot_core import InputError
from hotpot_core.errors import listed, require_choice

_GREEK = {
    char: unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda")
    for char in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
#: Characters that are set in maths mode, where TeX and MathJax agree on their names.
_SYMBOLS = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "<>|"},
    **{c: "\\" + (name if c.islower() else name.title()) for c, name in _GREEK.items()},
    **{c: f"{{}}^{{{i}}}" for i, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{c: f"{{}}_{{{i}}}" for i, c in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{"\\": r"\backslash", "^": r"\hat{\ }", "~": r"{\sim}", '"': "{}''", "`": r"\grave{\ }"},
    **{"µ": r"\mu", "°": r"{}^{\circ}", "±": r"{\pm}", "×": r"{\times}", "·": r"{\cdot}"},
    **{"−": "{-}", "⁻": "{}^{-}", "≤": r"{\le}", "≥": r"{\ge}"},
}
_LATIN = (
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿČčĚěŁłŃńŐőŒœŘřŚśŠšŰűŹźŻżŽž–—‘’“”"
)


class LatexWriter(ReadableWriter):
    language = "LaTeX"
    functions = {  # noqa: RUF012
        "Abs": r"\left|{}\right|",
        "sqrt": r"\sqrt{{{}}}",
        "floor": r"\left\lfloor {}\right\rfloor",
    }
    operators = {  # noqa: RUF012
        **{"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"},
        **{"And": r"\text{ and }", "Or": r"\text{ or }", "Not": r"\neg"},
    }
    brackets, pi, infinity, missing = r"\left({}\right)", r"\pi", r"\infty", r"\text{undefined}"

    is_unicode = False

    def name(self, text: str) -> Code:
        return Code(words(text, self.is_unicode), _level(text))

    def letter(self, letter: str, number: str) -> Code:
        return Code(f"{letter}_{{{number}}}" if number else letter)

    def phrase(self, text: str) -> str:
        return rf"\text{{{text}}}"

    def word(self, text: str) -> str:
        return words(text, self.is_unicode)

    def number(self, value: float) -> Code:
        mantissa, _, exponent = digits(value).partition("e")
        if not exponent:
            return Code(mantissa)
        return Code(rf"{mantissa} \times 10^{{{exponent}}}", Level.PRODUCT)

    def multiply(self, factors: Sequence[Code]) -> Code:
        factors = [factor for factor in factors if factor.text != "1"]
        if len(factors) < 2:
            return super().multiply(factors)
        first, *rest = (self.bracketed(factor, Level.PRODUCT) for factor in factors)
        needs_dot = (*"0123456789", r"\frac")
        joined = "".join((r" \cdot " if t.startswith(needs_dot) else r"\,") + t for t in rest)
        return Code(first + joined, Level.PRODUCT)

    def divide(self, top: Code, bottom: Code) -> Code:
        return Code(rf"\frac{{{top.text}}}{{{bottom.text}}}", Level.PRODUCT)

    def raise_to(self, base: Code, exponent: Code) -> Code:
        return Code(f"{{{self.bracketed(base, Level.ATOM)}}}^{{{exponent.text}}}", Level.POWER)

    def call(self, name: str, *args: Code) -> Code:
        if name in self.functions:
            return super().call(name, *args)
        special = {
            "exp": r"\exp",
            "log": r"\ln",
            "log10": r"\log_{10}",
            "sign": r"\operatorname{sgn}",
        }
        word = "arc" + name[1:] if name in ("asin", "acos", "atan") else name.lower()
        inside = self.brackets.format(", ".join(arg.text for arg in args))
        return Code(special.get(name, rf"\operatorname{{{word}}}") + inside)

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        lines = [rf"{value.text} & \text{{if }} {condition.text} \\ " for condition, value in cases]
        body = rf"{''.join(lines)}{rest.text} & \text{{otherwise}}"
        return Code(rf"\begin{{cases}} {body} \end{{cases}}", Level.SUM)


class UnicodeWriter(LatexWriter):
    is_unicode = True


def latex_equation(
    rule: Rule, is_unicode: bool = False, symbols: Mapping[str, str] | Sequence[str] = ()
) -> str:
    """Return the rule for maths mode. pdfLaTeX cannot set ``is_unicode`` text in every script."""
    writer = UnicodeWriter if is_unicode else LatexWriter
    conditions, definitions, remarks = statement(rule, writer, symbol_codes(rule.plane, symbols))
    clauses = [
        *(rf"\text{{if }} {condition.text}" for condition in conditions),
        r"\text{otherwise}",
    ]
    lines = [
        rf"{words(label, is_unicode)} &\quad {clause}"
        for label, clause in zip(rule.labels, clauses, strict=True)
    ]
    return aligned(lines, definitions, remarks)


def symbol_codes(plane: Plane, symbols: Mapping[str, str] | Sequence[str]) -> dict[str, Code]:
    """Check a user's symbols. A list is for the features, and may go on to the covariates."""
    if not isinstance(symbols, Mapping):
        names = plane.features + plane.covariate_names
        if isinstance(symbols, str) or len(symbols) not in (0, len(plane.features), len(names)):
            raise InputError(f"symbols must be one for each of {listed(names)}, or a dict.")
        symbols = dict(zip(names, symbols, strict=False))
    for name in symbols:
        require_choice("A symbol's name", name, dict.fromkeys(plane.features + plane.columns))
    # These are LaTeX that the user wrote as such. Only what is outside braces binds loosely.
    return {
        n: Code(text, _level(re.sub(r"\^|\{[^{}]*\}", "", text))) for n, text in symbols.items()
    }


def aligned(
    heads: Sequence[str], definitions: Sequence[tuple[Code, Code]], remarks: Sequence[str]
) -> str:
    """Set some lines above the meanings of their letters."""
    lines = list(heads)
    for place, (letter, meaning) in enumerate(definitions):
        head = "" if place else r"\text{where } "
        lines.append(f"{head}{letter.text} &= {meaning.text}")
    lines += [rf"&\quad {remark}" for remark in remarks]
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def _level(name: str) -> Level:
    """A name such as g-r gets brackets wherever a difference would."""
    return Level.SUM if set(name) & set("+-−/*^=") else Level.ATOM


def words(text: object, is_unicode: bool = False) -> str:
    """Return a user's text for maths mode, in what TeX, KaTeX and MathJax all read alike."""

    def kind(char: str) -> str:
        is_known = char.isascii() or char in _LATIN or is_unicode
        return "symbol" if char in _SYMBOLS else "text" if is_known else "foreign"

    parts = []
    for how, run in groupby(unicodedata.normalize("NFC", printable(text)), kind):
        chars = "".join(run)
        if how == "symbol":
            parts += [_SYMBOLS[char] + "{}" * _SYMBOLS[char][-1].isalpha() for char in chars]
        elif how == "text":
            parts.append(rf"\text{{{chars}}}")
        else:  # pdfLaTeX stops at a script that it has no font for
            points = " ".join(f"U+{ord(char):04X}" for char in chars)
            parts.append(rf"\text{{[{points}]}}")
    return "".join(parts) or r"\text{}"
