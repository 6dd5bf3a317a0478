"""Evaluate an expression on arrays.

``lambdify`` would run generated source and round constants to 15 digits. A tree of closures does
neither. The exports take their order of operations from here, and so round alike.
"""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

from hotpot_core.vocabulary import guards, x, y

Evaluator: TypeAlias = Callable[[Mapping[str, Any]], Any]

#: exp saturates here, as in every export, so that exp(x)/(1 + exp(x)) never becomes inf/inf.
EXP_LIMIT = 700


def _erf(z: Any) -> Any:
    from scipy.special import erf

    return erf(z)


_CALLS: dict[type, Callable[..., Any]] = {
    sp.exp: lambda z: np.exp(np.asarray(z).clip(-EXP_LIMIT, EXP_LIMIT)),
    sp.erf: _erf,
    sp.Abs: np.abs,
    sp.Pow: np.power,
    sp.Not: np.logical_not,
    **{
        getattr(sp, name): getattr(np, name.lower())
        for name in (
            *("log", "sign", "floor", "Heaviside", "sin", "cos", "tan", "asin", "acos", "atan"),
            *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
        )
    },
    sp.Lt: np.less,
    sp.Le: np.less_equal,
    sp.Gt: np.greater,
    sp.Ge: np.greater_equal,
    sp.Eq: np.equal,
    sp.Ne: np.not_equal,
}
_FOLDS: dict[type, Callable[..., Any]] = {
    sp.Max: np.maximum,
    sp.Min: np.minimum,
    sp.And: np.logical_and,
    sp.Or: np.logical_or,
}


@lru_cache(maxsize=1024)
def evaluator(expr: sp.Basic) -> Evaluator:
    """Return a function from the symbols' values, by name, to the expression's."""
    if expr.is_Symbol:
        name = expr.name
        return lambda values: values[name]
    if expr.is_Atom:
        constant = np.float64(expr) if isinstance(expr, sp.Expr) else np.bool_(bool(expr))
        return lambda _: constant
    if isinstance(expr, sp.Piecewise):
        pieces = [(evaluator(value), evaluator(when)) for value, when in reversed(expr.args)]
        return lambda values: reduce(
            lambda rest, piece: np.where(piece[1](values), piece[0](values), rest),
            pieces,
            np.array(np.nan),
        )
    if expr.is_Add:
        return _fold(np.add, terms(expr))
    if expr.is_Mul or is_reciprocal(expr):
        above, below = fraction(expr)
        top = _fold(np.multiply, above)
        if not below:
            return top
        divisors = [factor for factor in sp.Mul.make_args(expr) if is_reciprocal(factor)]
        return _off_poles(divisors, _node(np.divide, top, _fold(np.multiply, below)))
    if expr.is_Pow and expr.exp in (2, sp.S.Half):
        return _node(np.square if expr.exp == 2 else np.sqrt, evaluator(expr.base))
    if expr.func in _FOLDS:
        return _fold(_FOLDS[expr.func], list(expr.args))
    return _off_poles([expr], _node(_CALLS[expr.func], *map(evaluator, expr.args)))


def terms(expr: sp.Expr) -> list[sp.Expr]:
    """Return a sum's terms as people write them: what varies first, and the rest as one."""
    ordered = sorted(expr.as_ordered_terms(), key=lambda term: not term.has(x))
    varying, constant = sp.sift(ordered, lambda term: term.has(x, y), binary=True)
    if not varying or len(constant) < 2:
        return [*varying, *constant]
    return [*varying, sp.Add(*constant, evaluate=False)]


def is_reciprocal(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)


def fraction(expr: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """Return a product's factors above and below the line, with the constants first."""
    above, below = [], []
    for factor in sorted(sp.Mul.make_args(expr), key=lambda factor: factor.has(x, y)):
        if is_reciprocal(factor):
            inverse = sp.Pow(factor.base, -factor.exp, evaluate=False)
            below.append(factor.base if factor.exp == -1 else inverse)
        elif factor.is_Rational and (abs(factor.p) == 1 < factor.q or not is_decimal(factor)):
            # Dividing by 10 is exact where multiplying by 0.1 is not.
            above += [sp.Integer(factor.p)] * (factor.p != 1)
            below += [sp.Integer(factor.q)] * (factor.q != 1)
        else:
            above.append(factor)
    return above, below


def is_decimal(number: sp.Rational) -> bool:
    """Whether a float's digits give it exactly, as for 0.61 and not for 1/3."""
    top, bottom = int(number.p), int(number.q)
    return bottom == 1 or Decimal(repr(top / bottom)).as_integer_ratio() == (top, bottom)


def _off_poles(nodes: list[sp.Expr], value: Evaluator) -> Evaluator:
    """Leave 1/0 and ln(0) undefined, where floats would make them infinite."""
    poles = [
        evaluator(guard.expr)
        for node in nodes
        for guard in guards(node.func, node.args)
        if guard.needs != "nonnegative" and node.func is not sp.tan and not guard.is_assured
    ]

    def guarded(values: Mapping[str, Any]) -> Any:
        result = value(values)
        if not np.isinf(result).any():
            return result
        is_pole = reduce(np.logical_or, (pole(values) == 0 for pole in poles))
        return np.where(is_pole & np.isinf(result), np.nan, result)

    return guarded if poles else value


def _fold(operation: Callable[..., Any], args: list[sp.Basic]) -> Evaluator:
    parts = [evaluator(arg) for arg in args or [sp.S.One]]
    return reduce(lambda left, right: _node(operation, left, right), parts)


def _node(operation: Callable[..., Any], *parts: Evaluator) -> Evaluator:
    return lambda values: operation(*[part(values) for part in parts])
