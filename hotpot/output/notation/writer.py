"""Write a region in an infix notation. Each language overrides only where it differs.

sympy's printers cannot serve: there is none for SQL or spreadsheets, and putting numbers into
an expression lets sympy rearrange them. Here numbers go in only as the text is written.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import ClassVar, NamedTuple

import numpy as np
import sympy as sp

from hotpot.rules import Names, Region, axis_of
from hotpot.rules.names import Feature, symbol
from hotpot.rules.polygon import HalfPlane, Polygon
from hotpot_core import Boundary, CurveError, y
from hotpot_core.condition import is_switch
from hotpot_core.numeric import evaluator, fraction, is_decimal, is_reciprocal, terms

_LONGEST, _LONGEST_CHAIN = 1_000_000, 30
#: Less than any measurement, and yet safe to divide by.
TINY = 1e-100
_OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "And": "Or"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Level(IntEnum):
    """How tightly a piece of text holds together."""

    LOGIC, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(6)


class Code(NamedTuple):
    text: str
    level: Level = Level.ATOM


#: Whether a minus sign goes in front, and what follows it.
Signed = tuple[bool, Code]


def digits(value: float) -> str:
    """Return the shortest text that reads back as the same float."""
    mantissa, _, exponent = repr(float(value) + 0.0).removesuffix(".0").partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def joined_parts(condition: sp.Basic) -> list[sp.Basic]:
    """Return the parts of an and or an or. The parser holds == and != as two inequalities each,
    which are put together again."""
    first, second, whole = (
        (sp.Ge, sp.Le, sp.Eq) if isinstance(condition, sp.And) else (sp.Gt, sp.Lt, sp.Ne)
    )
    parts = list(condition.args)
    for each in condition.args:
        if isinstance(each, first) and is_switch(each) and second(*each.args) in parts:
            parts[parts.index(each)] = whole(*each.args, evaluate=False)
            parts.remove(second(*each.args))
    return parts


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
    #: Whether the expression is as its user typed it, and so needs no tidying.
    is_typed = False
    #: Whether anything that was written may be undefined somewhere. Only exports keep track.
    may_be_undefined = False

    def __init__(self, region: Region) -> None:
        self.region = region
        self.variables: dict[sp.Symbol, Code] = {}

    # The region

    def frame(self, features: Sequence[Code], axes: Names) -> tuple[Code, Code]:
        """Return u and v in terms of the features."""
        centred, frame = [], self.region.frame
        for feature, axis, origin in zip(features, axes, frame.origin, strict=True):
            feature = self.on_axis(feature, axis)
            shift = [(origin > 0, self.number(abs(origin)))] if origin else []
            centred.append(self.sum([(False, feature), *shift]))

        def line(factors: Sequence[float]) -> Code:
            each = zip(factors, centred, strict=True)
            return self.sum(
                [(k < 0, self.multiply([self.number(abs(k)), term])) for k, term in each if k]
            )

        return line(frame.u), line(frame.v)

    def on_axis(self, feature: Code, name: str) -> Code:
        if (axis := axis_of(name)).cofactor != 1:
            feature = self.divide(feature, self.number(axis.cofactor))
        function = {"log": "log10", "asinh": "asinh"}.get(axis.scale)
        return self.call(function, feature) if function else feature

    def bind(self, u: Code, v: Code, covariates: Sequence[Code]) -> None:
        """Say what stands for the shape's x, y and covariates from now on."""
        shape = self.region.shape
        self.variables = dict(zip(shape.variables, (u, v), strict=False))
        if shape.covariates:
            self.variables |= zip(shape.covariate_symbols, covariates, strict=True)

    def holds(
        self, u: Code, v: Code, is_negated: bool = False, covariates: Sequence[Code] = ()
    ) -> Code:
        """Return the region's condition, or its opposite. Where undefined, neither holds."""
        shape, is_outside = self.region.shape, self.region.is_inside == is_negated
        self.bind(u, v, covariates)
        if isinstance(shape, Polygon):
            return self.polygon(shape, is_outside)
        if shape.is_condition:
            return self.either_way(self.formula_of(shape), is_outside)
        if self.region.height == 0:
            return self.test("<=", v, self.number(0), is_outside)
        edges = self.edges()
        kept = [
            (self.compare(beyond, u, edge), self.constant(value))
            for beyond, edge, value in edges
            if not math.isinf(value)
        ]
        condition = self.test(
            "<=", v, self.choose(kept, self.curve()) if kept else self.curve(), is_outside
        )
        # An infinite edge is put as people put it: x < b and y <= f(x).
        for beyond, edge, value in (each for each in edges if math.isinf(each[2])):
            name, sign = ("Or", beyond) if value > 0 else ("And", _OPPOSITES[beyond])
            name = _OPPOSITES[name] if is_outside else name
            condition = self.logic(name, [self.test(sign, u, edge, is_outside), condition])
        return condition

    def curve(self) -> Code:
        """Return height * f(u)."""
        height = self.region.height
        is_negative, f = self.signed(self.formula_of(self.region.shape))
        return self.sum(
            [(is_negative != (height < 0), self.multiply([self.number(abs(height)), f]))]
        )

    def edges(self) -> list[tuple[str, Code, float]]:
        """Return each edge of the domain: the sign for beyond it, its place and its value."""
        shape = self.region.shape
        if not shape.domain:
            return []
        ends = zip(
            ("<=", ">="),
            (shape.interval.low, shape.interval.high),
            shape.edge_values(self.region.values),
            strict=True,
        )
        return [
            (sign, self.write(edge), self.region.height * value)
            for sign, edge, value in ends
            if not edge.is_infinite
        ]

    def either_way(self, expr: sp.Basic, is_negated: bool) -> Code:
        if expr.is_Relational:
            return self.test(expr.rel_op, self.write(expr.lhs), self.right_side(expr), is_negated)
        if isinstance(expr, sp.Not):
            return self.either_way(expr.args[0], not is_negated)
        name, parts = expr.func.__name__, sorted(joined_parts(expr), key=lambda part: part.has(y))
        if len(parts) == 1:
            return self.either_way(parts[0], is_negated)
        return self.logic(
            _OPPOSITES[name] if is_negated else name,
            [self.either_way(part, is_negated) for part in parts],
        )

    def formula_of(self, shape: Boundary) -> sp.Basic:
        return shape.expr

    def right_side(self, comparison: sp.Rel) -> Code:
        return self.write(comparison.rhs)

    def polygon(self, shape: Polygon, is_negated: bool) -> Code:
        """Return the condition that a point is in one of the convex pieces."""
        pieces = [self.convex(sides, is_negated) for sides in shape.half_planes]
        return self.chain("And" if is_negated else "Or", pieces)

    def convex(self, sides: Sequence[HalfPlane], is_negated: bool) -> Code:
        def holds(a: float, b: float, c: float, slack: float) -> Code:
            each = zip((a, b), self.variables.values(), strict=True)
            left = self.sum(
                [(k < 0, self.multiply([self.number(abs(k)), z])) for k, z in each if k]
            )
            right = self.sum([(c < 0, self.number(abs(c))), (False, self.number(slack))])
            return self.test("<=", left, right, is_negated)

        return self.chain("Or" if is_negated else "And", [holds(*side) for side in sides])

    def chain(self, name: str, parts: list[Code]) -> Code:
        # In halves, since some engines nest a long chain deeper than they allow.
        if len(parts) > _LONGEST_CHAIN:
            parts = [self.chain(name, parts[::2]), self.chain(name, parts[1::2])]
        return self.logic(name, parts) if parts[1:] else parts[0]

    def test(self, sign: str, left: Code, right: Code, is_negated: bool) -> Code:
        """Return one of the comparisons that the region is made of."""
        return self.compare(_OPPOSITES[sign] if is_negated else sign, left, right)

    # Expressions

    def feature(self, feature: Feature, column: Callable[[str], Code]) -> Code:
        """Return a formula of columns."""
        self.variables = {symbol(i): column(name) for i, name in enumerate(feature.columns)}
        return self.of_columns(feature.expr)

    def of_columns(self, expr: sp.Expr) -> Code:
        return self.write(expr)

    def value(self, expr: sp.Basic) -> float | None:
        """Return the value of an expression that has no variable in it."""
        if expr.free_symbols & self.variables.keys():
            return None
        with np.errstate(all="ignore"):
            return float(evaluator(expr)(self.region.values))

    def write(self, expr: sp.Basic) -> Code:
        code = self.sum([self.signed(expr)])
        if len(code.text) > _LONGEST:
            raise CurveError(f"In {self.language} this curve is over {_LONGEST:,} characters long.")
        return code

    def signed(self, expr: sp.Basic) -> Signed:
        if expr in self.variables:
            return False, self.variables[expr]
        if expr is sp.pi:
            return False, Code(self.pi)
        if expr.is_Rational and not is_decimal(expr):
            return bool(expr < 0), self.divide(self.number(abs(expr.p)), self.number(expr.q))
        if expr.is_Atom and (value := self.value(expr)) is not None:
            return value < 0, self.number(abs(value))
        if expr.is_Add:
            parts = [self.signed(term) for term in self.terms(expr)]
            # 1 - x and 1 + exp(x), not -x + 1 and exp(x) + 1
            if (
                len(parts) == 2
                and not self.is_typed
                and not parts[1][0]
                and (parts[0][0] or (1 in expr.args and expr.has(sp.exp)))
            ):
                parts.reverse()
            return parts[0] if len(parts) == 1 else (False, self.sum(parts))
        if expr.is_Mul or is_reciprocal(expr):
            return self.product(*self.fraction(expr))
        if expr.is_Pow:
            return False, self.power(expr.base, expr.exp)
        if isinstance(expr, sp.Piecewise):
            return False, self.piecewise(expr)
        return False, self.function(expr)

    def terms(self, expr: sp.Expr) -> list[sp.Expr]:
        return terms(expr)

    def fraction(self, expr: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr]]:
        return fraction(expr)

    def piecewise(self, expr: sp.Piecewise) -> Code:
        cases, rest = [], Code(self.missing)
        for value, when in expr.args:
            if (truth := self.value(when)) is None:
                cases.append((self.condition(when), self.write(value)))
            elif truth:
                rest = self.write(value)
                break
        return self.choose(cases, rest) if cases else rest

    def function(self, expr: sp.Expr) -> Code:
        args = [self.write(arg) for arg in expr.args]
        if expr.func is sp.Heaviside:
            zero, one = self.number(0), self.number(1)
            cases = [
                (self.compare(sign, args[0], zero), value)
                for sign, value in ((">", one), ("<", zero), ("==", args[1]))
            ]
            return self.choose(cases, Code(self.missing))
        name = expr.func.__name__
        return self.extreme(name, args) if len(args) > 1 else self.call(name, *args)

    def extreme(self, name: str, args: list[Code]) -> Code:
        """Return the Max or Min of two values or more."""
        return self.call(name, *args)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> Code:
        if (value := self.value(exponent)) in (0.5, 1):
            return self.write(base) if value == 1 else self.call("sqrt", self.write(base))
        return self.raise_to(self.write(base), self.write(exponent))

    def product(self, above: list[sp.Expr], below: list[sp.Expr]) -> Signed:
        return self.quotient(*([self.signed(factor) for factor in part] for part in (above, below)))

    def quotient(self, above: list[Signed], below: list[Signed]) -> Signed:
        top, bottom = (self.multiply([code for _, code in part]) for part in (above, below))
        is_negative = sum(minus for minus, _ in above + below) % 2 == 1
        return is_negative, top if bottom == self.number(1) else self.divide(top, bottom)

    def condition(self, expr: sp.Basic) -> Code:
        if expr.is_Relational:
            return self.compare(expr.rel_op, self.write(expr.lhs), self.write(expr.rhs))
        return self.logic(expr.func.__name__, [self.condition(arg) for arg in expr.args])

    # Notation

    def bracketed(self, code: Code, level: Level) -> str:
        """Return the text, in brackets unless it holds together at least as tightly as asked."""
        return code.text if code.level >= level else self.brackets.format(code.text)

    def number(self, value: float) -> Code:
        return Code(digits(value))

    def constant(self, value: float) -> Code:
        if math.isnan(value):
            return Code(self.missing)
        size = Code(self.infinity) if math.isinf(value) else self.number(abs(value))
        return self.sum([(value < 0, size)])

    def sum(self, parts: Sequence[Signed]) -> Code:
        (is_negative, first), *rest = parts
        if not rest and not is_negative:
            return first
        text = (
            "-" + self.bracketed(first, Level.PRODUCT)
            if is_negative
            else self.bracketed(first, Level.SUM)
        )
        for is_negative, term in rest:
            text += f" {'-' if is_negative else '+'} {self.bracketed(term, Level.PRODUCT)}"
        return Code(text, Level.SUM)

    def add(self, terms: Sequence[Code]) -> Code:
        return self.sum([(False, term) for term in terms])

    def multiply(self, factors: Sequence[Code]) -> Code:
        one = self.number(1)
        code, *rest = [factor for factor in factors if factor != one] or [one]
        for factor in rest:
            pair = (self.bracketed(code, Level.PRODUCT), self.bracketed(factor, Level.PRODUCT))
            code = Code(self.times.format(*pair), Level.PRODUCT)
        return code

    def divide(self, top: Code, bottom: Code) -> Code:
        pair = (self.bracketed(top, Level.PRODUCT), self.bracketed(bottom, Level.POWER))
        return Code("/".join(pair), Level.PRODUCT)

    def raise_to(self, base: Code, exponent: Code) -> Code:
        pair = (self.bracketed(base, Level.ATOM), self.bracketed(exponent, Level.ATOM))
        return Code(self.raised.format(*pair), Level.POWER)

    def call(self, name: str, *args: Code) -> Code:
        texts = [arg.text for arg in args]
        if name in self.functions:
            return Code(self.functions[name].format(*texts))
        return Code(f"{self.function_name(name)}({', '.join(texts)})")

    def hypot(self, first: Code, second: Code) -> Code:
        return self.call("hypot", first, second)

    def function_name(self, name: str) -> str:
        return name.lower()

    def compare(self, sign: str, left: Code, right: Code) -> Code:
        return Code(f"{left.text} {self.operators.get(sign, sign)} {right.text}", Level.COMPARISON)

    def logic(self, name: str, parts: Sequence[Code]) -> Code:
        word = self.operators.get(name, name.lower())
        texts = [self.bracketed(part, self.under_logic) for part in parts]
        return Code(f"{word} {texts[0]}" if name == "Not" else f" {word} ".join(texts), Level.LOGIC)

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        """Return the value of the first case whose condition holds, or else ``rest``."""
        for condition, value in reversed(cases):
            rest = self.call("if", condition, value, rest)
        return rest
