"""The stretch of x on which a formula holds, and the value the curve keeps beyond it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp

from hotpot_core.errors import FormulaError
from hotpot_core.formula import parse_condition
from hotpot_core.numeric import evaluator
from hotpot_core.vocabulary import x, y


@dataclass(frozen=True)
class Interval:
    """An interval of x. Its ends may be infinite or depend on parameters."""

    low: sp.Expr = -sp.oo
    high: sp.Expr = sp.oo
    includes_low: bool = False
    includes_high: bool = False

    @property
    def condition(self) -> sp.Basic:
        above = x >= self.low if self.includes_low else x > self.low
        return sp.And(above, x <= self.high if self.includes_high else x < self.high)

    def edges(self, values: Mapping[str, Any]) -> tuple[Any, Any]:
        return evaluator(self.low)(values), evaluator(self.high)(values)

    def __str__(self) -> str:
        low = f"{self.low} {'<=' if self.includes_low else '<'} " if self.low != -sp.oo else ""
        high = f" {'<=' if self.includes_high else '<'} {self.high}" if self.high != sp.oo else ""
        return f"{low}x{high}" if low or high else "all x"


def parse_domain(text: str, declared: Collection[str] = ()) -> Interval:
    """Read ``x < b``, ``0 <= x <= 1`` or ``abs(x) < r``."""
    ends: list[tuple[str, sp.Expr, bool]] = []
    for link in sp.And.make_args(parse_condition(text, declared)):
        is_ordering = isinstance(link, sp.Lt | sp.Le | sp.Gt | sp.Ge)
        less, more = (link.lts, link.gts) if is_ordering else (x, x)
        closed = isinstance(link, sp.Le | sp.Ge)
        if link.has(y) and "y" not in declared:
            ends.append(("neither", x, closed))
        elif less in (x, abs(x)) and not more.has(x):
            ends += [("high", more, closed)] + [("low", -more, closed)] * (less != x)
        elif more == x and not less.has(x):
            ends.append(("low", less, closed))
        else:
            ends.append(("neither", x, closed))
    sides = sorted(side for side, _, _ in ends)
    if sides not in (["low"], ["high"], ["high", "low"]):
        raise FormulaError(
            f"The domain {text!r} must be one interval of x, such as 'x < b' or '0 <= x <= 1'."
        )
    fields = {side: end for side, end, _ in ends}
    return Interval(**fields, **{f"includes_{side}": closed for side, _, closed in ends})


def edge_value(expr: sp.Expr, edge: sp.Expr, inward: int, values: Mapping[str, float]) -> float:
    """Return the limit of ``expr`` at a domain's edge: infinite at a pole, NaN if not real.

    Floats cannot tell: a/(x - b) at b has the sign of the wrong side. So approach the edge
    in high precision, and see whether the steps die away.
    """
    digits = 200
    exact = {s: sp.Float(repr(values[s.name]), digits) for s in (expr + edge).free_symbols - {x}}
    place = sp.N(edge.xreplace(exact), digits)
    steps = [inward * sp.Float(10, digits) ** -power for power in (30, 50, 70)]
    # A pole inside an exponential would otherwise be too large even for mpmath.
    tame = expr.replace(sp.exp, lambda z: sp.exp(sp.Min(z, 10**6, evaluate=False), evaluate=False))
    try:
        far, near, nearest = (
            sp.Float(sp.N(tame.xreplace({**exact, x: place + step}), digits), digits)
            for step in steps
        )
    except (TypeError, ValueError):
        return math.nan
    if abs(nearest - near) > max(abs(near - far) / 2, abs(nearest) * 1e-40):
        return math.copysign(math.inf, 1 if nearest > near else -1)
    return 0.0 if abs(nearest) < abs(near) / 100 else float(nearest)
