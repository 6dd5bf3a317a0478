"""Evaluate an expression on arrays.

``lambdify`` would run generated source and round constants to 15 digits.
A tree of closures does neither.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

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
    sp.Add: np.add,
    sp.Mul: np.multiply,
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
    if expr.is_Mul or expr.is_Pow:
        above, below = split_fraction(expr)
        if below:
            return _node(np.divide, _fold(np.multiply, above), _fold(np.multiply, below))
    if expr.is_Pow and expr.exp in (2, sp.S.Half):
        return _node(np.square if expr.exp == 2 else np.sqrt, evaluator(expr.base))
    if expr.func in _FOLDS:
        return _fold(_FOLDS[expr.func], list(expr.args))
    return _node(_CALLS[expr.func], *map(evaluator, expr.args))


def split_fraction(expr: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr]]:
    """Return a product's factors above and below the line, without rearranging any."""
    above, below = [], []
    for factor in sp.Mul.make_args(expr):
        if factor.is_Pow and factor.exp.is_Number and factor.exp < 0:
            inverse = sp.Pow(factor.base, -factor.exp, evaluate=False)
            below.append(factor.base if factor.exp == -1 else inverse)
        else:
            above.append(factor)
    return above, below


def _fold(operation: Callable[..., Any], args: list[sp.Basic]) -> Evaluator:
    parts = [evaluator(arg) for arg in args or [sp.S.One]]
    return reduce(lambda left, right: _node(operation, left, right), parts)


def _node(operation: Callable[..., Any], *parts: Evaluator) -> Evaluator:
    return lambda values: operation(*[part(values) for part in parts])
