"""Draw values for a formula's parameters that make sense in the data's units.

The formula is walked from the inside out, as in dimensional analysis. A parameter that multiplies
gets the size at which its term matters: as much as the other terms of its sum, or by about 1 inside
a function. One that is added puts its sum's zero near the data. So neither the units nor a constant
such as 1.38e-23 makes any difference.
"""

from typing import Any

import numpy as np
import sympy as sp

from hotpot.learning.search.family import nearest_of_other_class, spread_rows
from hotpot.learning.search.upright.formula import Formula
from hotpot_core import x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats
from hotpot_core.numeric import evaluator

#: A power nearer zero is taken as this, so that the base's spread does not overflow.
_LEAST_POWER = 0.1
#: The rows at which a term's spread is measured.
_PROBES = 16
#: A term varies over the data by this many times what is asked for, least, likeliest and most.
_SPREADS = (0.1, 1.6, 60.0)
#: Functions that have no scale of their own: a factor passes through them, or becomes a term.
_SCALE_FREE = (sp.Abs, sp.log, sp.sign, sp.Heaviside)


def guesses(formula: Formula, points: Points, count: int, random: np.random.Generator) -> Floats:
    """Return ``count`` candidates, each of which passes through or near the data."""
    shape, walk = formula.shape, _Walk(formula, points, count, random)
    with np.errstate(all="ignore"):
        # In a < Q < 1, the comparison with fewer parameters is the one that sets Q's scale.
        for expression in sorted(formula.pieces, key=lambda each: len(each.free_symbols)):
            walk.move_anchors()
            walk.settle(expression, None, is_edge=True)
        for limit in sp.And.make_args(shape.interval.condition) if shape.domain else ():
            walk.settle(limit, None)
    return np.hstack(
        [walk.values.get(name, np.full((count, 1), p.value)) for name, p in shape.free.items()]
    )


class _Walk:
    """Every value is a column, with a row for each candidate."""

    def __init__(
        self, formula: Formula, points: Points, count: int, random: np.random.Generator
    ) -> None:
        self.params = formula.shape.free
        self.points = points
        self.random = random
        self.size = (count, 1)
        defaults = formula.shape.defaults
        self.values: dict[str, Any] = {n: v for n, v in defaults.items() if n not in self.params}
        rows = spread_rows(points, (np.arange(_PROBES) + 1 / 2) / _PROBES)
        self.columns = dict(
            zip(("x", "y", *formula.shape.covariates), points.columns, strict=False)
        )
        self.variables = (x, y, *formula.shape.covariate_symbols)
        self.probes = {name: column[rows] for name, column in self.columns.items()}
        self.partners, self.gaps = nearest_of_other_class(points)

    def move_anchors(self) -> None:
        """Pick a place for each candidate: a row or, more often, a gap between the classes."""
        rows, other = spread_rows(self.points, self.random.random((2, *self.size)))
        is_gap = self.random.random(self.size) < 1 / 2
        rows = np.where(is_gap & (self.gaps[other] < self.gaps[rows]), other, rows)
        ends = np.where(is_gap, self.partners[rows], rows)
        self.anchors = {name: c[rows] / 2 + c[ends] / 2 for name, c in self.columns.items()}

    def settle(self, expr: sp.Basic, spread: Any, is_edge: bool = False) -> None:
        """Give values to an expression's parameters, so that it varies by about ``spread``."""
        if not self.is_open(expr):
            return
        if expr.is_Add or expr.is_Relational:
            self.settle_sum(expr if expr.is_Add else expr.lhs - expr.rhs, spread, is_edge)
        elif (
            expr.is_Mul
            or expr.is_Symbol
            or (expr.is_Pow and expr.exp.is_Number and expr.base.is_Symbol)
        ):
            self.settle_product(expr, spread)
        elif expr.is_Pow:
            self.settle_power(expr, spread)
        for part in expr.args:  # a function's argument, and whatever has cancelled above
            is_scaled = expr.is_Function and not isinstance(
                expr, (*_SCALE_FREE, sp.Piecewise, sp.Max, sp.Min)
            )
            self.settle(part, 1.0 if is_scaled else spread)

    def settle_power(self, expr: sp.Expr, spread: Any) -> None:
        base, exponent = expr.args
        if exponent.has(*self.variables):
            if base.is_Symbol and self.is_open(base):
                self.values[base.name] = np.exp(
                    self.signs() * self.ratios() / self.spread_of(exponent)
                )
            self.settle(base, 1.0)
            self.settle(exponent, 1 / np.abs(np.log(np.abs(self.at(base, self.anchors)))))
            return
        for symbol in filter(self.is_open, sp.ordered(exponent.free_symbols)):
            self.assign(symbol, 2 * self.random.standard_normal(self.size))
        self.settle(
            base,
            None
            if spread is None
            else spread ** (1 / np.abs(self.at(exponent, {})).clip(_LEAST_POWER)),
        )

    def settle_product(self, expr: sp.Expr, spread: Any, value: Any = None) -> None:
        """Solve for one plain factor, so that the product has the spread or the value asked for."""
        factors = [factor.as_base_exp() for factor in sp.Mul.make_args(expr)]
        plain = [(b, e) for b, e in factors if b.is_Symbol and e.is_Number and self.is_open(b)]
        for factor in sp.Mul.make_args(expr):
            if factor.as_base_exp() not in plain:
                self.settle(factor, None if plain else spread)
        plain = [(symbol, power) for symbol, power in plain if self.is_open(symbol)]
        for symbol, _ in plain:
            self.assign(symbol, np.ones(self.size))
        if not plain:
            return
        (symbol, power), self.values[plain[-1][0].name] = plain[-1], 1.0
        if value is not None:
            wanted = value / self.at(expr, self.anchors)
        else:
            size = 1.0 if spread is None else spread / self.spread_of(expr)
            wanted = self.signs() * self.ratios() * size
        is_odd = power.is_Integer and power % 2
        self.assign(
            symbol, np.abs(wanted) ** (1 / float(power)) * (np.sign(wanted) if is_odd else 1)
        )

    def settle_sum(self, expr: sp.Expr, spread: Any, is_edge: bool) -> None:
        varying, constant = sp.sift(
            sp.ordered(sp.Add.make_args(expr)), lambda t: t.has(*self.variables), binary=True
        )
        known = [term for term in varying if not self.is_open(term)]
        fixed = [term for term in constant if not self.is_open(term)]
        if known or (fixed and spread is None):
            spread = self.spread_of(sp.Add(*(known or fixed)))
        for term in varying:
            self.settle(term, spread)
            spread = self.spread_of(term) if spread is None else spread
        offsets = [term for term in constant if self.is_open(term)]
        for term in offsets[1:] if varying else offsets:
            self.settle(term, spread)
        if offsets and varying and self.is_open(offsets[0]):
            # The boundary itself goes through the anchor. A pole or a centre may be well outside.
            is_exact = is_edge | (self.random.random(self.size) < 1 / 2)
            jitter = np.where(is_exact, 0, np.sinh(2 * self.random.standard_normal(self.size)) / 4)
            rest = self.at(expr - offsets[0], self.anchors)
            self.settle_product(offsets[0], None, jitter * self.spread_of(sp.Add(*varying)) - rest)

    def is_open(self, expr: sp.Basic) -> bool:
        return any(s.name in self.params and s.name not in self.values for s in expr.free_symbols)

    def assign(self, symbol: sp.Symbol, value: Floats) -> None:
        """Set a parameter. A value out of its bounds is reflected in, or drawn between them."""
        param = self.params[symbol.name]
        (low, high), value = param.bounds, np.where(np.isfinite(value), value, param.value)
        if np.isfinite(high - low):
            inside = self.random.uniform(low, high, self.size)
        else:
            inside = 2 * (low if np.isfinite(low) else high) - value
        self.values[symbol.name] = np.where(
            (low <= value) & (value <= high), value, inside
        ) + np.zeros(self.size)

    def at(self, expr: sp.Expr, place: dict[str, Floats]) -> Any:
        ones = {symbol.name: 1.0 for symbol in expr.free_symbols}
        return evaluator(expr)(ones | place | self.values)

    def spread_of(self, expr: sp.Expr) -> Any:
        """Return how much an expression varies over the data or, if it is constant, its size."""
        values = np.sort(np.atleast_2d(self.at(expr, self.probes)), axis=1)
        if values.shape[1] == 1:
            return np.abs(values)
        middle = values[:, [-2]] - values[:, [1]]
        return np.where(middle > 0, middle, np.ptp(values, axis=1, keepdims=True))

    def signs(self) -> Floats:
        return self.random.choice([-1.0, 1.0], self.size)

    def ratios(self) -> Floats:
        least, likeliest, most = np.log(_SPREADS)
        return np.exp(self.random.triangular(least, likeliest, most, self.size))
