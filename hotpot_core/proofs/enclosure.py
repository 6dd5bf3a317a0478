"""Interval arithmetic: a range that is certain to hold an expression's values."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeAlias

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext

Range: TypeAlias = Any
Box: TypeAlias = Mapping[sp.Symbol, Range]

# Contexts of our own, so that the user's mpmath precision is left alone.
iv = MPIntervalContext()
iv.prec = 256
_mp = MPContext()
_mp.prec = 320

_LARGEST_EXPONENT = 1e15


class Undecided(Exception):
    """This line of argument cannot settle the question."""


def span(low: Range, high: Range) -> Range:
    return iv.mpf([low.a, high.b])


def enclose(expr: sp.Expr, box: Box) -> Range:
    """Return a range for ``expr``, or raise Undecided unless it is surely defined on the box."""
    if expr.is_Symbol:
        return box[expr]
    if expr.is_Rational:
        return iv.mpf(expr.p) / expr.q
    if expr in _CONSTANTS:
        return +_CONSTANTS[expr]
    if isinstance(expr, sp.CRootOf):
        near, width = expr.eval_rational(dx=sp.Rational(1, 10**70)), sp.Rational(2, 10**70)
        return span(enclose(near - width, box), enclose(near + width, box))
    if expr.is_Pow and expr.exp.is_Integer:
        base = enclose(expr.base, box)
        _require(expr.exp > 0 or 0 not in base)
        return base ** int(expr.exp)
    if expr.func not in _RULES:
        raise Undecided
    return _RULES[expr.func](*(enclose(arg, box) for arg in expr.args))


def _require(condition: object) -> None:
    if not condition:
        raise Undecided


def _rising(name: str, low: float = -float("inf"), high: float = float("inf")) -> Any:
    """Enclose a rising function by its values at the ends, taken to spare digits and padded."""

    def rule(z: Range) -> Range:
        _require(z.a >= low and z.b <= high)
        least, most = (iv.mpf(getattr(_mp, name)(_mp.mpf(end))) for end in (z.a, z.b))
        pad = 1 + iv.mpf([-1, 1]) * iv.mpf(2) ** -250
        return span(least * pad, most * pad)

    return rule


def _within_one(rule: Callable[[Range], Range]) -> Callable[[Range], Range]:
    return lambda z: _largest(iv.mpf(-1), -_largest(iv.mpf(-1), -rule(z)))


def _largest(*ranges: Range) -> Range:
    return iv.mpf([max(z.a for z in ranges), max(z.b for z in ranges)])


def _exp(z: Range) -> Range:
    low = -iv.inf if z.a < -_LARGEST_EXPONENT else min(z.a, iv.mpf(_LARGEST_EXPONENT))
    high = iv.inf if z.b > _LARGEST_EXPONENT else max(z.b, iv.mpf(-_LARGEST_EXPONENT))
    return iv.exp(iv.mpf([low, high]))


def _log(z: Range) -> Range:
    _require(z.a > 0)
    return iv.log(z)


def _power(base: Range, exponent: Range) -> Range:
    _require(base.a > 0 or (base.a == 0 and exponent.a > 0))
    return base if base.b == 0 else _exp(exponent * iv.log(base))


def _wave(function: Callable[[Range], Range]) -> Callable[[Range], Range]:
    return lambda z: function(z) if abs(z).b < 1e60 else iv.mpf([-1, 1])


def _tan(z: Range) -> Range:
    cosine = _wave(iv.cos)(z)
    _require(0 not in cosine)
    return iv.sin(z) / cosine


def _atanh(z: Range) -> Range:
    return (_log(1 + z) - _log(1 - z)) / 2


def _cosh(z: Range) -> Range:
    least, most = (_exp(end) + _exp(-end) for end in (abs(z).a, abs(z).b))
    return span(least, most) / 2


def _sinh(z: Range) -> Range:
    return (_exp(z) - _exp(-z)) / 2


def _saturating(name: str) -> Callable[[Range], Range]:
    """Enclose a function that rises from -1 to 1, and is there to 256 bits by 100."""

    def rule(z: Range) -> Range:
        low, high = (max(iv.mpf(-100), min(iv.mpf(100), end)) for end in (z.a, z.b))
        return _rising(name)(iv.mpf([low, high]))

    return _within_one(rule)


_CONSTANTS = {sp.pi: iv.pi, sp.E: iv.e, sp.oo: iv.inf, -sp.oo: -iv.inf}
_RULES: dict[type, Callable[..., Range]] = {
    sp.Add: lambda *terms: reduce(lambda a, b: a + b, terms),
    sp.Mul: lambda *factors: reduce(lambda a, b: a * b, factors),
    sp.Pow: _power,
    sp.Abs: abs,
    sp.Max: _largest,
    sp.Min: lambda *ranges: -_largest(*(-z for z in ranges)),
    sp.exp: _exp,
    sp.log: _log,
    sp.sin: _wave(iv.sin),
    sp.cos: _wave(iv.cos),
    sp.tan: _tan,
    sp.asin: _rising("asin", -1, 1),
    sp.acos: lambda z: iv.pi / 2 - _rising("asin", -1, 1)(z),
    sp.atan: _rising("atan"),
    sp.sinh: _sinh,
    sp.cosh: _cosh,
    sp.tanh: _saturating("tanh"),
    sp.erf: _saturating("erf"),
    sp.asinh: _rising("asinh"),
    sp.acosh: _rising("acosh", 1),
    sp.atanh: _atanh,
}
