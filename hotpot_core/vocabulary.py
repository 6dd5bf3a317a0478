"""What a curve may be built from, and where each part is defined."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import sympy as sp

x, y = sp.symbols("x y", real=True)

#: Functions of one argument that are continuous wherever their guards hold.
CONTINUOUS = (
    *(sp.exp, sp.log, sp.Abs, sp.erf),
    *(sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan),
    *(sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh),
)
JUMPING = (sp.sign, sp.Heaviside, sp.floor, sp.Piecewise)
NODES = (
    *CONTINUOUS,
    *JUMPING,
    *(sp.Add, sp.Mul, sp.Pow, sp.Max, sp.Min, sp.Symbol, sp.Rational, sp.Float, sp.NumberSymbol),
    *(sp.Rel, sp.And, sp.Or, sp.Not, sp.Tuple, type(sp.true), type(sp.false)),
)

#: Each name a formula may call, for one argument, in lower case.
SPELLINGS: dict[str, Callable[[sp.Expr], sp.Expr]] = {
    **{function.__name__.lower(): function for function in (*CONTINUOUS, *JUMPING[:3])},
    **{"arc" + name: getattr(sp, "a" + name) for name in ("sin", "cos", "tan")},
    **{"arc" + name: getattr(sp, "a" + name) for name in ("sinh", "cosh", "tanh")},
    "ln": sp.log,
    "log2": lambda z: sp.log(z) / sp.log(2),
    "log10": lambda z: sp.log(z) / sp.log(10),
    "sqrt": sp.sqrt,
    "cbrt": lambda z: sp.sign(z) * sp.cbrt(abs(z)),
    "ceil": lambda z: -sp.floor(-z),
    "ceiling": lambda z: -sp.floor(-z),
    "erfc": lambda z: 1 - sp.erf(z),
    "cot": lambda z: sp.cos(z) / sp.sin(z),
    "sec": lambda z: 1 / sp.cos(z),
    "csc": lambda z: 1 / sp.sin(z),
    "sech": lambda z: 1 / sp.cosh(z),
}


class Guard(NamedTuple):
    """A node is real and finite only where ``expr`` is as ``needs`` says."""

    expr: sp.Expr
    needs: Literal["nonzero", "positive", "nonnegative"]

    def allows(self, sign: int) -> bool:
        return {"nonzero": sign != 0, "positive": sign > 0, "nonnegative": sign >= 0}[self.needs]

    @property
    def is_assured(self) -> bool:
        """Whether sympy's assumptions alone show that it holds."""
        # Whatever is inside an exp has guards of its own.
        expr = self.expr.xreplace({e: sp.Dummy(positive=True) for e in self.expr.atoms(sp.exp)})
        return bool(getattr(expr, "is_" + self.needs))


def guards(function: type, args: tuple[sp.Expr, ...]) -> list[Guard]:
    """Return the conditions under which ``function(*args)`` is defined."""
    if function is sp.Pow:
        base, exponent = args
        if exponent.is_integer:
            return [] if exponent.is_nonnegative else [Guard(base, "nonzero")]
        return [Guard(base, "nonnegative" if exponent.is_positive else "positive")]
    if function is sp.log:
        return [Guard(args[0], "positive")]
    if function is sp.tan:
        return [Guard(sp.cos(args[0]), "nonzero")]
    if function in (sp.asin, sp.acos):
        return [Guard(1 - args[0], "nonnegative"), Guard(1 + args[0], "nonnegative")]
    if function is sp.atanh:
        return [Guard(1 - args[0], "positive"), Guard(1 + args[0], "positive")]
    if function is sp.acosh:
        return [Guard(args[0] - 1, "nonnegative")]
    return []
