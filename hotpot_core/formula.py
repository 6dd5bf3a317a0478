"""Read a formula as people type it. The text is parsed, never executed."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
import sympy as sp
from sympy.printing.str import StrPrinter

from hotpot_core.budget import BACKSTOP_SECONDS, OutOfWork, within
from hotpot_core.condition import comparisons
from hotpot_core.errors import FormulaError, did_you_mean
from hotpot_core.numeric import evaluator
from hotpot_core.vocabulary import NODES, SPELLINGS, x, y

MAX_LENGTH = 2000
MAX_NESTING = 30
MAX_EXPONENT = 1000
MAX_DIGITS = 300
_MOST_CALLS = 4_000_000

# One character for one, so that a place in the cleaned text is a place in the user's.
_LOOKALIKES = str.maketrans("−–×·⋅÷（）＝，\n\r\t", "--***/()=,   ")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWER = str.maketrans(_RAISED, "0123456789-")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<raised>⁻?[{_RAISED[:-1]}]+)|(?P<name>[^\W\d{_RAISED}][^\W{_RAISED}]*)"
    r"|(?P<quoted>`(?:[^`]|``)+`)|(?P<mark>\*\*|[<>=!]=|\S)"
)
_LEFT_SIDE = re.compile(r"\s*(?:[yY]|[fy]\s*\(\s*x\s*\))\s*=(?!=)")
_CONSTANTS = {"pi": sp.pi, "π": sp.pi, "e": sp.E, "True": sp.true, "False": sp.false}
_COMPARISONS = {"<": sp.Lt, "<=": sp.Le, "≤": sp.Le, ">": sp.Gt, ">=": sp.Ge, "≥": sp.Ge}
_COMPARISONS |= {"==": sp.Eq, "!=": sp.Ne}
_OF_TWO: dict[str, Callable[..., Any]] = {
    "mod": lambda a, b: a - b * sp.floor(a / b),
    "log": lambda z, base: sp.log(z) / sp.log(base),
    "heaviside": sp.Heaviside,
    "eq": sp.Eq,
    "ne": sp.Ne,
}
_OF_MANY = {"max": sp.Max, "min": sp.Min}
_FUNCTIONS = {*SPELLINGS, *_OF_TWO, *_OF_MANY, "piecewise"}
_HINTS = {
    ",": "write decimals with a point, as in 0.5",
    "|": "write abs(x) for an absolute value",
    "=": "write a curve as y = ... with no y on the right, or a condition such as x^2 + y^2 <= 1",
    "√": "write sqrt(x) for a root",
    ")": "this bracket closes nothing, or a value is missing before it",
    "": "the formula ends too soon",
    **dict.fromkeys("[]{}", "use round brackets"),
}


class Token(NamedTuple):
    kind: str
    text: str
    place: int


def parse_formula(
    text: str,
    declared: Collection[str] = (),
    as_typed: bool = False,
    covariates: Collection[str] = (),
) -> sp.Basic:
    """Return f(x) for ``y = a/(x - b) + c`` or ``tanh(x)``, or a condition such as ``y > a*x``.

    Decimals become exact rationals. A ``declared`` name is a parameter even if it
    looks like something else, as ``e`` and ``bx`` do. ``as_typed`` simplifies nothing, and is
    for printing a formula that is known to be sound. ``covariates`` vary from row to row.
    """
    parser = Parser(text, declared, covariates)
    return parse_with(parser, Parser.either if as_typed else Parser.formula, as_typed)


def parse_condition(text: str, declared: Collection[str] = ()) -> sp.Basic:
    """Return the condition that a text such as ``a < x < b`` stands for."""
    return parse_with(Parser(text, declared), Parser.condition)


def is_equation(text: str) -> bool:
    """Whether a formula starts with ``y =`` or ``f(x) =``."""
    return bool(_LEFT_SIDE.match(text.translate(_LOOKALIKES)))


def write_formula(expr: sp.Basic) -> str:
    """Return text that the parser reads back as the same expression."""
    return str(_Printer().doprint(expr))


class _Printer(StrPrinter):
    def _print_Exp1(self, _: sp.Expr) -> str:
        return "exp(1)"

    def _print_Float(self, number: sp.Float) -> str:
        return repr(float(number))

    def _print_Dummy(self, symbol: sp.Dummy) -> str:
        return str(symbol.name)


def parse_with(parser: "Parser", rule: Callable[["Parser"], Any], as_typed: bool = False) -> Any:
    if as_typed:
        with sp.evaluate(False):
            parser.is_checked = False
            return rule(parser)
    try:
        return within(_MOST_CALLS, BACKSTOP_SECONDS, lambda: parser.whole(rule))
    except (OutOfWork, TimeoutError, RecursionError):
        raise FormulaError("The formula is too intricate to read: simplify it.") from None


def tokens_of(text: str, start: int = 0) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH}.")
    matches = _TOKEN.finditer(text.translate(_LOOKALIKES), start)
    return [Token(match.lastgroup or "", match.group(), match.start()) for match in matches]


def _lookalike(name: str) -> str | None:
    """Return a character that means a number, a power or a variable, as in a½, xⁿ or italic x."""
    for place, char in enumerate(name):
        form = unicodedata.decomposition(char).partition(" ")[0]
        is_number = unicodedata.category(char) in ("No", "Nl") and not (place and form == "<sub>")
        if is_number or form == "<super>" or unicodedata.normalize("NFKC", name) in ("x", "y"):
            return char
    return None


class Parser:
    """Recursive descent, one method for each level of precedence."""

    def __init__(
        self, text: str, declared: Collection[str], covariates: Collection[str] = ()
    ) -> None:
        self.text = text.translate(_LOOKALIKES)
        self.declared = {*declared, *covariates}
        self.covariates = [sp.Symbol(name, real=True) for name in covariates]
        left_side = _LEFT_SIDE.match(self.text)
        self.tokens = tokens_of(text, left_side.end() if left_side else 0)
        self.tokens.append(Token("end", "", len(text)))
        self.position = 0
        self.depth = 0
        self.is_checked = True

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *texts: str) -> Token | None:
        if self.next.text not in texts:
            return None
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, text: str) -> None:
        if not self.take(text):
            self.reject_next(f"expected {text!r}")

    def fail(self, token: Token, problem: str) -> NoReturn:
        start = max(0, token.place - 50)
        shown = "".join(c if c.isprintable() else "?" for c in self.text[start : token.place + 25])
        raise FormulaError(
            f"Cannot read the formula at character {token.place + 1}: {problem}\n"
            f"    {shown}\n    {' ' * (token.place - start)}^"
        )

    def reject_next(self, otherwise: str) -> NoReturn:
        """Explain a token that cannot follow a complete value."""
        token, before = self.next, self.tokens[self.position - 1]
        if token.kind in ("name", "number") or token.text == "(":
            self.fail(
                token, f"an operator is missing; to multiply write {before.text}*{token.text}"
            )
        self.fail(token, _HINTS.get(token.text, otherwise) if token.text else otherwise)

    def whole(self, rule: Callable[["Parser"], Any]) -> Any:
        result = rule(self)
        if self.next.kind != "end":
            self.reject_next(f"{self.next.text!r} does not belong here")
        result = result.replace(sp.cot, SPELLINGS["cot"])  # sympy makes it from tan(x + pi/2)
        for node in sp.preorder_traversal(result):
            if not isinstance(node, NODES):
                self.fail(self.tokens[0], f"it comes to {result}, which is not a real curve")
        return result

    def formula(self) -> sp.Basic:
        first, result = self.next, self.either()
        names = {token.text: token for token in reversed(self.tokens) if token.kind == "name"}
        strange = {name: token for name, token in names.items() if name not in self.declared}
        if self.next.kind != "end":
            return result
        if not isinstance(result, sp.Expr):
            return self.region(first, result, strange)
        if "y" in strange:
            self.fail(strange["y"], _HINTS["="])
        unknown = sorted(symbol.name for symbol in result.free_symbols)
        is_level = not unknown or (result.is_Symbol and unknown != ["X"])  # as in y = c
        if "x" not in names and not is_level and not result.has(*self.covariates):
            self.fail(first, f"the variable must be called x, but found {', '.join(unknown)}")
        return result

    def region(self, first: Token, condition: sp.Basic, names: dict[str, Token]) -> sp.Basic:
        """Check a condition in x and y, and carry each "not" down to a comparison."""
        if is_equation(self.text):
            self.fail(first, "write either an equation, y = ..., or a condition such as y < ...")
        if condition in (sp.true, sp.false):
            self.fail(first, f"the condition {'covers the plane' if condition else 'is empty'}")
        for name, token in names.items():
            if name in ("X", "Y"):
                self.fail(token, "the variables must be called x and y, in lower case")
            if len(name) == 2 and name.endswith("y"):
                self.fail(token, f"an operator is missing; to multiply write {name[0]}*y")
        condition = sp.to_nnf(condition, simplify=False)
        for each in comparisons(condition):
            if each.has(x, y) and isinstance(each, sp.Eq | sp.Ne):
                self.fail(first, "== and != enclose no area; compare with <, <=, > or >=")
            if not (each.has(x, y) or (each.has(*self.covariates) and condition.has(x, y))):
                self.fail(first, f"the variables must be called x and y, but {each} has neither")
        # Of covariates alone, as in sex == 1. Everything else knows only the four inequalities.
        for each in comparisons(condition):
            if isinstance(each, sp.Eq):
                condition = condition.xreplace({each: sp.Ge(*each.args) & sp.Le(*each.args)})
            elif isinstance(each, sp.Ne):
                condition = condition.xreplace({each: sp.Gt(*each.args) | sp.Lt(*each.args)})
        return condition

    def condition(self) -> sp.Basic:
        first = self.next
        return self.truth(first, self.either())

    def number(self, token: Token, value: Any) -> sp.Expr:
        if not isinstance(value, sp.Expr):
            self.fail(token, "expected a number here, not a condition")
        return value

    def truth(self, token: Token, value: Any) -> sp.Basic:
        if isinstance(value, sp.Expr):
            self.fail(token, "expected a comparison such as x < 1")
        return value

    def either(self) -> Any:
        value = self.both()
        while token := self.take("|", "or"):
            value = sp.Or(self.truth(token, value), self.truth(token, self.both()))
        return value

    def both(self) -> Any:
        value = self.comparison()
        while token := self.take("&", "and"):
            value = sp.And(self.truth(token, value), self.truth(token, self.comparison()))
        return value

    def comparison(self) -> Any:
        left, links = self.sum(), []
        while token := self.take(*_COMPARISONS):
            right = self.sum()
            sides = self.number(token, left), self.number(token, right)
            compare = partial(
                _COMPARISONS[token.text], evaluate=self.is_checked and not _goes_both_ways(*sides)
            )
            links.append(self.apply(token, compare, left, right))
            left = right
        return sp.And(*links) if links else left

    def sum(self) -> Any:
        value = self.product()
        while token := self.take("+", "-"):
            term = self.number(token, self.product())
            value = self.apply(token, sp.Add, value, term if token.text == "+" else -term)
        return value

    def product(self) -> Any:
        value = self.signed()
        while token := self.take("*", "/"):
            factor = self.number(token, self.signed())
            value = self.apply(token, sp.Mul, value, factor if token.text == "*" else 1 / factor)
        return value

    def signed(self) -> Any:
        if self.depth > MAX_NESTING:
            self.fail(self.next, f"it is nested deeper than the limit of {MAX_NESTING}")
        self.depth += 1
        if token := self.take("+", "-"):
            value = self.number(token, self.signed())
            value = -value if token.text == "-" else value
        elif token := self.take("~", "not"):
            value = sp.Not(self.truth(token, self.comparison()))
        else:
            value = self.power()
        self.depth -= 1
        return value

    def power(self) -> Any:
        base, token = self.atom(), self.next
        if token.kind == "raised":
            self.position += 1
            exponent = sp.Integer(token.text.translate(_LOWER))
        elif self.take("**", "^"):
            exponent = self.number(token, self.signed())
        else:
            return base
        if base is sp.E:
            return self.apply(token, sp.exp, exponent)
        if not self.is_checked:
            return sp.Pow(base, exponent)
        if exponent.is_number and abs(exponent) > MAX_EXPONENT:
            self.fail(token, f"the exponent is beyond the limit of {MAX_EXPONENT}")
        if exponent.is_Rational and exponent.q > 12:
            exponent = sp.Float(float(exponent))  # exact, it would breed enormous radicals
        return self.apply(token, sp.Pow, base, exponent)

    def atom(self) -> Any:
        token = self.next
        if self.take("("):
            value = self.either()
            self.expect(")")
            return value
        if token.kind not in ("number", "name", "quoted"):
            self.fail(token, _HINTS.get(token.text, f"expected a value, not {token.text!r}"))
        self.position += 1
        if token.kind != "number":
            return self.call(token) if self.take("(") else self.name(token)
        digits, _, exponent = token.text.lower().partition("e")
        if len(digits) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            self.too_large(token)
        return self.apply(token, sp.Add, sp.Rational(token.text))

    def name(self, token: Token) -> Any:
        name = token.text
        if token.kind == "quoted":
            self.fail(token, f"{name} is not the name of an axis or of a covariate")
        if name == "x":
            return x
        if name in self.declared:
            return sp.Symbol(name, real=True)
        follows_d = any(other.text == "d" for other in self.tokens)
        if name == "e" and follows_d and self.next.text not in ("^", "**"):
            self.fail(token, "e is ambiguous; write exp(1) for the constant or E for a parameter")
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "y":
            return y
        if unicodedata.decomposition(name[0]).startswith("<fraction>") and len(name) == 1:
            return sp.Rational(unicodedata.numeric(name)).limit_denominator(10)
        if odd := _lookalike(name):
            self.fail(
                token, f"{odd} cannot be part of a name; write it in plain letters and digits"
            )
        if name.lower() in _FUNCTIONS or name.removesuffix("x") in _FUNCTIONS:
            self.fail(token, f"a function needs brackets, as in {name.removesuffix('x')}(x)")
        if len(name) == 2 and name.endswith("x"):
            self.fail(token, f"an operator is missing; to multiply write {name[0]}*x")
        return sp.Symbol(name, real=True)

    def call(self, token: Token) -> Any:
        name = token.text.lower()
        if name not in _FUNCTIONS:
            guess = did_you_mean(name, _FUNCTIONS) if len(name) > 1 else ""
            fix = guess or f" To multiply write {token.text}*(...)"
            self.fail(token, f"{token.text} is not a known function.{fix}")
        read = self.piece if name == "piecewise" else self.either
        args = [read()]
        while self.take(","):
            args.append(read())
        self.expect(")")
        if name == "piecewise":
            return sp.Piecewise(*args)
        function = _OF_MANY.get(name) or {1: SPELLINGS, 2: _OF_TWO}.get(len(args), {}).get(name)
        if function is None or (name in _OF_MANY and len(args) < 2):
            self.fail(token, f"{token.text} does not take {len(args)} argument(s); {_HINTS[',']}")
        return self.apply(token, function, *args)

    def piece(self) -> tuple[sp.Expr, sp.Basic]:
        self.expect("(")
        value = self.number(self.next, self.sum())
        self.expect(",")
        condition = self.condition()
        self.expect(")")
        return value, condition

    def apply(self, token: Token, function: Callable[..., Any], *args: Any) -> Any:
        """Build a node, refusing constants that are huge or that sympy would make so."""
        if not self.is_checked:
            return function(*args)
        for arg in args:
            self.number(token, arg)
        if function in (sp.exp, sp.Pow):  # sympy turns exp(n*log(9)) into 9**n
            for term in sp.Add.make_args(args[-1]):
                if term.has(sp.log) and any(abs(n) > MAX_EXPONENT for n in term.atoms(sp.Number)):
                    self.too_large(token)
        try:
            value = function(*args)
        except (TypeError, ValueError):  # sympy will not compare what cannot be real
            value = sp.nan
        if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo, sp.I):
            self.fail(token, "this has no real, finite value")
        for number in value.atoms(sp.Rational):
            if math.log10(max(abs(number.p), number.q)) > MAX_DIGITS:
                self.too_large(token)
        for power in value.atoms(sp.Pow):
            if power.exp.is_Number and abs(power.exp) > MAX_EXPONENT:
                self.fail(token, f"the exponent is beyond the limit of {MAX_EXPONENT}")
        if isinstance(value, sp.Expr) and value.is_number and not value.is_Rational:
            size = complex(value.evalf())
            if size.imag:
                self.fail(token, "this has no real, finite value")
            if not abs(size) <= 10.0**MAX_DIGITS:
                self.too_large(token)
        return value

    def too_large(self, token: Token) -> NoReturn:
        self.fail(token, f"this constant is beyond the limit of {MAX_DIGITS} digits")


def _goes_both_ways(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether a few points show that a comparison is open, which sympy is slow to find."""
    if not all(isinstance(n, NODES) for side in (left, right) for n in sp.preorder_traversal(side)):
        return False
    grid = np.arange(-2.0, 3.0)
    values = {symbol.name: 1.0 for symbol in left.free_symbols | right.free_symbols}
    with np.errstate(all="ignore"):
        a, b = (evaluator(side)(values | {"x": grid, "y": grid[:, None]}) for side in (left, right))
        return bool(np.any(a > b + 0.01) and np.any(a < b - 0.01))
