"""Write a rule in an infix notation. Each language overrides only where it differs.

sympy's printers cannot serve: there is none for SQL or spreadsheets, and putting numbers into
an expression lets sympy rearrange them. Here numbers go in only as the text is written.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import IntEnum
from typing import Any, ClassVar, NamedTuple

import sympy as sp

from hotpot.rule import Rule
from hotpot_core import CurveError, x
from hotpot_core.numeric import split_fraction

_LONGEST = 1_000_000


class Level(IntEnum):
    """How tightly a piece of text holds together."""

    LOGIC, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(6)


class Code(NamedTuple):
    text: str
    level: Level = Level.ATOM


def digits(value: float) -> str:
    """Return the shortest text that reads back as the same float."""
    mantissa, _, exponent = repr(float(value) + 0.0).removesuffix(".0").partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


class Writer:
    language: ClassVar[str]
    #: Templates by sympy's name for a function; one left out is written name(argument).
    functions: ClassVar[Mapping[str, str]] = {}
    #: sympy's signs for comparisons, and And, Or and Not, where the language has others.
    operators: ClassVar[Mapping[str, str]] = {}
    #: Binary templates for what is written without its own brackets.
    times, raised = "{}*{}", "{}^{}"
    brackets, pi, infinity, missing = "({})", "pi", "inf", "undefined"
    under_logic = Level.COMPARISON

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.variable = Code("u")

    # The rule

    def frame(self, features: Sequence[Code]) -> tuple[Code, Code]:
        """Return u and v in terms of the features."""
        centred = []
        for feature, axis, origin in zip(features, self.rule.axes, self.rule.origin, strict=True):
            if axis != "linear":
                feature = self.call("log10" if axis == "log" else axis, feature)
            shift = [(origin > 0, self.number(abs(origin)))] if origin else []
            centred.append(self.sum([(False, feature), *shift]))

        def line(factors: Sequence[float]) -> Code:
            terms = zip(factors, centred, strict=True)
            return self.sum([(k < 0, self.scaled(abs(k), term)) for k, term in terms if k])

        return line(self.rule.u), line(self.rule.v)

    def curve(self, variable: Code, edges: Sequence[tuple[Code, float]] | None = None) -> Code:
        """Return height * f(variable), keeping its edge values beyond a domain."""
        if self.is_flat:
            return self.number(0)
        if edges is None:
            edges = [(beyond, value) for beyond, _, value in self.edges(variable)]
        self.variable, height = variable, self.rule.height
        is_negative, f = self.formula()
        inside = self.sum([(is_negative != (height < 0), self.scaled(abs(height), f))])
        cases = [(beyond, self.constant(value)) for beyond, value in edges]
        return self.choose(cases, inside) if cases else inside

    def formula(self) -> tuple[bool, Code]:
        return self.signed(self.rule.curve.expr)

    def edges(self, variable: Code) -> list[tuple[Code, Code, float]]:
        """Return, for each edge of the domain: beyond it, within it, and the value beyond."""
        curve = self.rule.curve
        if self.is_flat or not curve.domain:
            return []
        at_low, at_high = curve.edge_values(self.rule.values)
        sides = [(curve.interval.low, "<=", ">", at_low), (curve.interval.high, ">=", "<", at_high)]
        return [
            (
                self.compare(beyond, variable, self.write(edge)),
                self.compare(within, variable, self.write(edge)),
                self.rule.height * value,
            )
            for edge, beyond, within, value in sides
            if not edge.is_infinite
        ]

    @property
    def is_flat(self) -> bool:
        return self.rule.curve.expr == 0 or self.rule.height == 0

    def sides(self, labels: Sequence[Any]) -> tuple[Any, Any]:
        """Return the class below the curve and the class above."""
        return (labels[1], labels[0]) if self.rule.second_is_below else (labels[0], labels[1])

    # Expressions

    def write(self, expr: sp.Basic) -> Code:
        code = self.sum([self.signed(expr)])
        if len(code.text) > _LONGEST:
            raise CurveError(f"In {self.language} this curve is over {_LONGEST:,} characters long.")
        return code

    def signed(self, expr: sp.Basic) -> tuple[bool, Code]:
        """Return whether a minus sign goes in front, and what follows it."""
        if expr == x:
            return False, self.variable
        if expr.is_Symbol or expr.is_Float or expr is sp.E:
            value = self.rule.values[expr.name] if expr.is_Symbol else float(expr)
            return value < 0, self.number(abs(value))
        if expr is sp.pi:
            return False, Code(self.pi)
        if expr.is_Add:
            # As people write it: what varies first, and no leading minus if that can be helped.
            ordered = sorted(expr.as_ordered_terms(), key=lambda term: not term.has(x))
            terms = [self.signed(term) for term in ordered]
            lead = next((i for i, (is_negative, _) in enumerate(terms) if not is_negative), 0)
            return False, self.sum([terms.pop(lead if len(terms) == 2 else 0), *terms])
        if expr.is_Mul or expr.is_Rational or (expr.is_Pow and split_fraction(expr)[1]):
            return self.product(expr)
        if expr.is_Pow:
            return False, self.power(expr)
        if isinstance(expr, sp.Piecewise):
            cases = [
                (self.condition(c), self.write(value)) for value, c in expr.args if c != sp.true
            ]
            is_total = expr.args[-1].cond == sp.true
            rest = self.write(expr.args[-1].expr) if is_total else Code(self.missing)
            return False, self.choose(cases, rest)
        return False, self.function(expr)

    def function(self, expr: sp.Expr) -> Code:
        args = [self.write(arg) for arg in expr.args]
        if expr.func is sp.Heaviside:
            cases = [
                (self.compare(sign, args[0], self.number(0)), value)
                for sign, value in ((">", self.number(1)), ("<", self.number(0)))
            ]
            return self.choose(cases, args[1])
        while len(args) > 2:
            args[-2:] = [self.call(expr.func.__name__, *args[-2:])]
        return self.call(expr.func.__name__, *args)

    def power(self, expr: sp.Expr) -> Code:
        base = self.write(expr.base)
        if expr.exp == sp.S.Half:
            return self.call("sqrt", base)
        return self.raise_to(base, self.write(expr.exp))

    def product(self, expr: sp.Expr) -> tuple[bool, Code]:
        coefficient, rest = expr.as_coeff_Mul(rational=True)
        above, below = split_fraction(rest) if rest != 1 else ([], [])
        size = abs(coefficient)
        if _is_decimal(size):
            above.insert(0, sp.Float(size, 17))
        else:
            above[:0], below[:0] = ([sp.Float(n, 17)] * (n != 1) for n in (size.p, size.q))
        factors = [self.factors(part, below) for part in (above, below)]
        minuses = [bool(coefficient < 0), *(minus for part in factors for minus, _ in part)]
        top, bottom = (self.multiply([code for _, code in part]) for part in factors)
        return sum(minuses) % 2 == 1, self.divide(top, bottom) if factors[1] else top

    def factors(self, part: list[sp.Expr], below: list[sp.Expr]) -> list[tuple[bool, Code]]:
        return [self.signed(factor) for factor in sorted(part, key=lambda factor: factor.has(x))]

    def condition(self, expr: sp.Basic) -> Code:
        if expr.is_Relational:
            return self.compare(expr.rel_op, self.write(expr.lhs), self.write(expr.rhs))
        return self.logic(expr.func.__name__, [self.condition(arg) for arg in expr.args])

    # Notation

    def held(self, code: Code, level: Level) -> str:
        """Return the text, in brackets unless it holds together at least as tightly as asked."""
        return code.text if code.level >= level else self.brackets.format(code.text)

    def number(self, value: float) -> Code:
        return Code(digits(value))

    def constant(self, value: float) -> Code:
        if math.isnan(value):
            return Code(self.missing)
        size = Code(self.infinity) if math.isinf(value) else self.number(abs(value))
        return self.sum([(value < 0, size)])

    def scaled(self, factor: float, code: Code) -> Code:
        return self.multiply([self.number(factor), code])

    def sum(self, terms: Sequence[tuple[bool, Code]]) -> Code:
        (is_negative, first), *rest = terms
        if not rest and not is_negative:
            return first
        text = "-" + self.held(first, Level.PRODUCT) if is_negative else self.held(first, Level.SUM)
        for is_negative, term in rest:
            text += f" {'-' if is_negative else '+'} {self.held(term, Level.PRODUCT)}"
        return Code(text, Level.SUM)

    def multiply(self, factors: Sequence[Code]) -> Code:
        one = self.number(1)
        code, *rest = [factor for factor in factors if factor != one] or [one]
        for factor in rest:
            pair = (self.held(code, Level.PRODUCT), self.held(factor, Level.PRODUCT))
            code = Code(self.times.format(*pair), Level.PRODUCT)
        return code

    def divide(self, top: Code, bottom: Code) -> Code:
        return Code(
            f"{self.held(top, Level.PRODUCT)}/{self.held(bottom, Level.POWER)}", Level.PRODUCT
        )

    def raise_to(self, base: Code, exponent: Code) -> Code:
        pair = (self.held(base, Level.ATOM), self.held(exponent, Level.ATOM))
        return Code(self.raised.format(*pair), Level.POWER)

    def call(self, name: str, *args: Code) -> Code:
        texts = [arg.text for arg in args]
        if name in self.functions:
            return Code(self.functions[name].format(*texts))
        return Code(f"{self.function_name(name)}({', '.join(texts)})")

    def function_name(self, name: str) -> str:
        return name.lower()

    def compare(self, sign: str, left: Code, right: Code) -> Code:
        return Code(f"{left.text} {self.operators.get(sign, sign)} {right.text}", Level.COMPARISON)

    def logic(self, name: str, parts: Sequence[Code]) -> Code:
        word = self.operators.get(name, name.lower())
        texts = [self.held(part, self.under_logic) for part in parts]
        return Code(f"{word} {texts[0]}" if name == "Not" else f" {word} ".join(texts), Level.LOGIC)

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        """Return the value of the first case whose condition holds, or else ``rest``."""
        for condition, value in reversed(cases):
            rest = self.call("if", condition, value, rest)
        return rest


def _is_decimal(number: sp.Rational) -> bool:
    """Whether it was surely typed as a decimal, like 0.61, and not as a fraction like 1/2."""
    top, bottom = int(number.p), int(number.q)
    return bottom > 4 and top != 1 and Decimal(repr(top / bottom)) * bottom == top
