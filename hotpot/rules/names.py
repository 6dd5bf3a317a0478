"""Formulas in which the user's own column names stand."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import sympy as sp

from hotpot.options.voice import named, offers
from hotpot_core.errors import FormulaError
from hotpot_core.formula import Parser, Token, parse_with, tokens_of


class Feature(NamedTuple):
    """A formula of columns. ``symbol(i)`` stands in it for the column at that place."""

    expr: sp.Expr
    columns: tuple[str, ...]


def symbol(place: int) -> sp.Symbol:
    return sp.Symbol(f"column{place:03}", real=True)


def quoted(name: str) -> str:
    """Set a name such as CA-125 in backticks, so that it is not taken for arithmetic."""
    is_plain = name.isidentifier() and name not in ("pi", "inf", "if", "else", "and", "or", "not")
    return name if is_plain else f"`{name.replace('`', '``')}`"


def name_in(token: Token) -> str:
    return token.text[1:-1].replace("``", "`") if token.kind == "quoted" else token.text


_WORD_TEST = re.compile(
    r"""(?P<column>\w[\w-]*|`(?:[^`]|``)+`) *(?P<sign>[=!]=) *(?P<word>'[^'`]*'|"[^'"`]*")"""
)


def word_test(name: str) -> tuple[str, str] | None:
    """Return the column and the word, if one of a formula's names is a test of the two."""
    if not (found := _WORD_TEST.fullmatch(name)):
        return None
    column = found["column"]
    return name_in(tokens_of(column)[0]) if column[0] == "`" else column, found["word"][1:-1]


def quantities_in(text: str) -> list[str]:
    """Return the columns that a formula reads, as numbers or as words."""
    return [(word_test(name) or [name])[0] for name in parse_feature(text).columns]


class FeatureParser(Parser):
    def __init__(self, text: str) -> None:
        super().__init__(text, ())
        self.given, self.columns = text, list[str]()

    def comparison(self) -> Any:
        """A test such as ``PL == 'NP'`` is a column of its own, which is 1 where it holds."""
        first = self.next
        found = _WORD_TEST.match(self.given, first.place)
        if not (found and first.kind in ("name", "quoted")):
            return super().comparison()
        while self.next.place < found.end():
            self.position += 1
        name = f"{found['column']} == '{found['word'][1:-1]}'"
        self.columns += [name] * (name not in self.columns)
        holds = symbol(self.columns.index(name))
        return holds > 0 if found["sign"] == "==" else holds <= 0

    def name(self, token: Token) -> Any:
        if token.text == "pi":
            return sp.pi
        # A name keeps its own characters, though a dash in it looks like a minus sign.
        name = name_in(token._replace(text=self.given[token.place :][: len(token.text)]))
        self.columns += [name] * (name not in self.columns)
        return symbol(self.columns.index(name))


@lru_cache(maxsize=256)
def parse_feature(text: str, as_typed: bool = False) -> Feature:
    """Read text such as ``log10(`[N II]`/Ha)``. It is parsed, never executed."""
    parser = FeatureParser(text)
    expr = parse_with(parser, lambda p: p.number(p.next, p.sum()), as_typed)
    if not expr.free_symbols:
        raise FormulaError(f"The formula {text!r} depends on no column.")
    return Feature(expr, tuple(parser.columns))


def terms_of(expr: sp.Expr, columns: Sequence[str]) -> list[str]:
    """Return the columns that are terms of a sum, each as it is or times a number."""
    terms = expr.args if expr.func in (sp.Add, sp.Max, sp.Min) else [expr]
    rests = {term.as_coeff_Mul()[1] for term in terms}
    return [name for place, name in enumerate(columns) if symbol(place) in rests]


def added_in(formula: Feature) -> list[tuple[str, ...]]:
    """Return each group of columns that a formula adds or compares."""
    sums = sorted(formula.expr.atoms(sp.Add, sp.Max, sp.Min), key=sp.default_sort_key)
    groups = [tuple(terms_of(each, formula.columns)) for each in sums]
    for each in sums:  # such as the two of a^2 + b^2
        powers = [term.as_coeff_Mul()[1].as_base_exp() for term in each.args]
        for power in sorted({power for _, power in powers if power.is_Number} - {1}):
            bases = sp.Add(*(base for base, own in powers if own == power and base.is_Symbol))
            groups.append(tuple(terms_of(bases, formula.columns)))
    return [group for group in groups if len(group) > 1]


def names_in(text: str) -> list[str]:
    """Return the names in a formula, apart from those of its functions."""
    return [name_in(token) for token in _names(text)]


def renamed(text: str, replacements: Mapping[str, str]) -> str:
    """Return a formula with some of its names replaced."""
    for token in reversed(_names(text)):
        if name_in(token) in replacements:
            end = token.place + len(token.text)
            text = text[: token.place] + replacements[name_in(token)] + text[end:]
    return text


def substituted(text: str, formulas: Mapping[str, str]) -> str:
    """Return a formula with others in place of some of its names, in brackets where need be."""
    for token in reversed(_names(text)):
        if (inner := formulas.get(name_in(token))) is None:
            continue
        before, after = text[: token.place], text[token.place + len(token.text) :]
        is_term = before.rstrip()[-1:] in "+-(," and after.lstrip()[:1] in "+-),"
        is_product = not {"+", "-"} & {each.text for each in tokens_of(inner)}
        needs_none = not (before or after) or (is_term and is_product and "^" not in before[-2:])
        needs_none |= len(tokens_of(inner)) == 1
        text = before + (inner if needs_none else f"({inner})") + after
    return text


@lru_cache(maxsize=256)
def in_words(text: str) -> str:
    """Return a formula for a sentence: Piecewise((a, p), (b, True)) is "a if p, else b"."""
    calls = (each for each in pairwise(tokens_of(text)) if each[1].text == "(")
    start = next((name for name, _ in calls if name.text.lower() == "piecewise"), None)
    if start is None:
        return text
    pieces, end = _arguments(text, start.place)
    cases = []
    for piece in pieces:
        (value, condition), _ = _arguments(piece, 0)
        cases.append(value if condition.lower() == "true" else f"{value} if {condition}")
    before, words, after = text[: start.place], ", else ".join(cases), text[end:]
    return in_words(f"{before}({words}){after}" if (before + after).strip() else words)


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """Return what the first brackets from some place hold, between commas, and where they end."""
    depth, marks = 0, []
    for token in tokens_of(text, start):
        depth += token.text == "("
        if depth == 1 and token.text in ("(", ",", ")"):
            marks.append(token.place)
            if token.text == ")":
                break
        depth -= token.text == ")"
    return [text[left + 1 : right].strip() for left, right in pairwise(marks)], marks[-1] + 1


def in_x_and_y(text: str, features: Mapping[str, str], declared: Collection[str] = ()) -> str:
    """Replace the features' own names in a formula by what each stands for, such as x or y."""
    used = set(names_in(text))
    meant = {name: to for name, to in features.items() if name in used - {"x", "y", *declared}}
    if used & {"x", "y"}:  # then a lone small letter, as in y = a*x + b, is a parameter
        meant = {name: to for name, to in meant.items() if not re.fullmatch("[a-z]", name)}
    for name, to in list(meant.items()):
        if to in used and len(name) > 1:
            remedy = f"list it in {named('params')}" if offers("params") else "rename it"
            raise FormulaError(
                f"The formula has both {to} and {name}, which is the name of that axis. Use "
                f"one or the other or, if {name} is a parameter, {remedy}."
            )
        if to in used:
            del meant[name]
    subject = re.fullmatch(r"([^<>=≤≥!]*)=[^<>=≤≥]*", text)
    if subject and meant.get(name := subject[1].strip(" `")) in ("x", "(10^x)"):
        raise FormulaError(
            f"A curve gives the second measurement from the first. To solve it for {name}, "
            f"name that second in {named('features')}."
        )
    return renamed(text, meant)


def domain_in_x(text: str, features: Mapping[str, str], declared: Collection[str]) -> str:
    """On a log axis, its ends are put on that axis too."""
    parts = re.split(r"([<>]=?|[≤≥])", in_x_and_y(text, features, declared))
    if "(10^x)" in (sides := [each.strip() for each in parts[::2]]):
        parts[::2] = (" x " if each == "(10^x)" else f" log10({each}) " for each in sides)
    return "".join(parts).strip()


def solved_on_log_axes(text: str) -> str:
    """On a log axis a feature is 10^x or 10^y. So its log10 is x or y, and a power law is solved
    for y."""
    text = re.sub(r"\blog10\(\s*\(10\^([xy])\)\s*\)", r"\1", text)
    if found := re.fullmatch(r"\s*(ln|log|log2)\(\s*\(10\^y\)\s*\)\s*=([^<>=≤≥]*)", text):
        return f"y = ({found[2].strip()})/{found[1]}(10)"
    if not (found := re.fullmatch(r"\s*\(10\^y\)\s*([<>]=?|[=≤≥])([^<>=≤≥]*)", text)):
        return text
    sign, right = found[1], found[2].strip()
    # A sum may be negative, and a condition can still be tried there.
    is_positive = sign == "=" or not re.search(r"(?<![(^*/eE])[-+]", right.replace(" ", ""))
    return f"y {sign} log10({right})" if is_positive else text


def _names(text: str) -> list[Token]:
    tokens = tokens_of(text)
    return [
        token._replace(text=text[token.place :][: len(token.text)])
        for token, after in zip(tokens, [*tokens[1:], None], strict=False)
        if token.kind in ("name", "quoted") and not (after and after.text == "(")
    ]
