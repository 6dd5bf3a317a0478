"""Decide signs and zeros with certainty, or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key
from typing import NamedTuple

import sympy as sp

from hotpot_core.proofs.enclosure import Box, Range, Undecided, enclose, iv, span
from hotpot_core.vocabulary import x

_MOST_ZEROS = 200
_MOST_DEGREE = 40
_BISECTIONS = 150

_REWRITES: tuple[Callable[[sp.Expr], sp.Expr], ...] = (
    sp.expand,
    lambda expr: sp.expand(sp.numer(sp.together(expr))),
    lambda expr: sp.expand(sp.numer(sp.together(sp.expand(expr.rewrite(sp.exp))))),
    lambda expr: sp.expand(sp.expand_log(sp.expand_trig(expr), factor=True)),
    lambda expr: sp.expand_log(sp.logcombine(expr).replace(sp.log, lambda z: sp.log(z.cancel()))),
)


class Cell(NamedTuple):
    """An open interval of x."""

    low: sp.Expr
    high: sp.Expr

    def at(self, share: sp.Rational = sp.S.Half) -> sp.Expr:
        """Return a point inside."""
        if self.low.is_infinite:
            return 2 * share - 1 if self.high.is_infinite else self.high - 2 * (1 - share)
        if self.high.is_infinite:
            return self.low + 2 * share
        return self.low + share * (self.high - self.low)


def is_zero(expr: sp.Expr) -> bool:
    """Whether an exact rewrite shows that ``expr`` is zero wherever it is defined."""
    for root in expr.atoms(sp.CRootOf):
        unknown = sp.Dummy()
        top = sp.numer(sp.together(expr.xreplace({root: unknown})))
        if top.is_polynomial(unknown) and sp.rem(top, root.poly.as_expr(unknown), unknown) == 0:
            return True
    return expr == 0 or any(rewrite(expr) == 0 for rewrite in _REWRITES)


@dataclass(frozen=True)
class Signs:
    """Answers that hold for all parameter values in a box. Anything less raises Undecided."""

    box: Box

    def of(self, constant: sp.Expr) -> int:
        """Return the sign of an expression that is free of x."""
        if constant.is_Rational or constant.is_infinite:
            return int(sp.sign(constant))
        if sign := _sign_of_range(constant, self.box):
            return sign
        if constant.free_symbols and (sign := _assumed_sign(constant)):
            return sign
        if is_zero(constant):
            return 0
        raise Undecided

    def compare(self, a: sp.Expr, b: sp.Expr) -> int:
        if a.is_infinite or b.is_infinite:
            return 0 if a == b else 1 if a == sp.oo or b == -sp.oo else -1
        return self.of(a - b)

    def ordered(self, points: list[sp.Expr]) -> list[sp.Expr]:
        """Sort points and drop the repeats."""
        points = sorted(points, key=cmp_to_key(self.compare))
        return [p for i, p in enumerate(points) if not i or self.compare(points[i - 1], p)]

    def range_of(self, cell: Cell) -> Range:
        return span(enclose(cell.low, self.box), enclose(cell.high, self.box))

    def never_negative(self, expr: sp.Expr, cell: Cell) -> bool:
        try:
            return bool(enclose(expr, {**self.box, x: self.range_of(cell)}).a >= 0)
        except Undecided:
            return False

    def throughout(self, expr: sp.Expr, cell: Cell, effort: int = _BISECTIONS) -> int | None:
        """Return +1 or -1 if ``expr`` surely has that sign on the whole cell."""
        if sign := _assumed_sign(expr):
            return sign
        pending, signs = [self.range_of(cell)], set()
        for _ in range(effort):
            stretch = pending.pop(0)
            if sign := _sign_of_range(expr, {**self.box, x: stretch}):
                signs.add(sign)
            else:
                middle = _middle(stretch)
                pending += [span(stretch, middle), span(middle, stretch)]
            if len(signs) > 1:
                break
            if not pending:
                return signs.pop()
        return None

    def zeros(self, expr: sp.Expr, cell: Cell) -> list[sp.Expr]:
        """Return points in the cell that include every zero of a function continuous there."""
        inside = [
            point
            for point in self._candidates(expr, cell)
            if self.compare(cell.low, point) < 0 and self.compare(point, cell.high) < 0
        ]
        return self.ordered(inside)

    def _candidates(self, expr: sp.Expr, cell: Cell) -> list[sp.Expr]:
        if self.throughout(expr, cell, effort=1) or (not expr.has(x) and self.of(expr)):
            return []
        if expr.is_Mul:
            return [point for factor in expr.args for point in self._candidates(factor, cell)]
        if expr.is_Pow:
            return [] if expr.exp.is_negative else self._candidates(expr.base, cell)
        try:
            return self._solutions(expr, cell)
        except Undecided:
            if self.throughout(expr, cell):
                return []
            raise

    def _solutions(self, expr: sp.Expr, cell: Cell) -> list[sp.Expr]:
        if expr.is_rational_function(x):
            return self._roots(sp.numer(sp.together(expr)))
        constant, rest = expr.as_independent(x, as_Add=True)
        factor, call = rest.as_independent(x, as_Add=False)
        if call.is_Add and (factored := sp.factor(expr)).func in (sp.Mul, sp.Pow):
            parts = [part.as_base_exp()[0] for part in sp.Mul.make_args(factored) if part.has(x)]
            if len(parts) > 1 or factored.is_Pow:
                return self._candidates(factored, cell)
        if call.is_Add or call.is_Mul or not self.of(factor):
            raise Undecided
        inner = call.exp if call.is_Pow and not call.base.has(x) else call.args[0]
        levels = self._preimages(call, -constant / factor, cell)
        return [point for level in levels for point in self._candidates(inner - level, cell)]

    def _preimages(self, call: sp.Expr, value: sp.Expr, cell: Cell) -> list[sp.Expr]:
        """Return values of a call's argument that include all at which it equals ``value``."""
        if call.func is sp.exp or (call.is_Pow and not call.base.has(x)):
            base = call.as_base_exp()[0]
            if self.of(base) <= 0 or not self.of(base - 1):
                raise Undecided
            return [sp.log(value) / sp.log(base)] if self.of(value) > 0 else []
        if call.is_Pow and call.exp.is_Rational:
            sign = self.of(value)
            return (
                [side * (sign * value) ** (1 / call.exp) for side in (1, -1)] if sign else [value]
            )
        if call.func in _INVERSES:
            return [_INVERSES[call.func](value)]
        if call.func is sp.tanh:
            return [sp.atanh(value)] if self.of(1 - value**2) > 0 else []
        if call.func is sp.cosh:
            return [sp.acosh(value), -sp.acosh(value)] if self.of(value - 1) >= 0 else []
        if call.func is sp.erf and value == 0:
            return [value]
        if call.func not in (sp.sin, sp.cos, sp.tan):
            raise Undecided
        if call.func is not sp.tan and self.of(1 - value**2) < 0:
            return []
        principal = {sp.sin: sp.asin, sp.cos: sp.acos, sp.tan: sp.atan}[call.func](value)
        twin = {sp.sin: sp.pi - principal, sp.cos: -principal, sp.tan: principal + sp.pi}[call.func]
        turns = enclose(call.args[0], {**self.box, x: self.range_of(cell)}) / (2 * iv.pi)
        if not turns.delta < _MOST_ZEROS / 2:
            raise Undecided
        whole = range(int(turns.a) - 2, int(turns.b) + 2)
        return [angle + 2 * sp.pi * k for k in whole for angle in (principal, twin)]

    def _roots(self, polynomial: sp.Expr) -> list[sp.Expr]:
        if polynomial == 0 or sp.degree(polynomial, x) > _MOST_DEGREE:
            raise Undecided
        roots = []
        for factor in sp.Mul.make_args(sp.factor(polynomial)):
            poly = sp.Poly(factor.base if factor.is_Pow and factor.has(x) else factor, x)
            if not self.of(poly.LC()) or (poly.degree() > 2 and not poly.domain.is_ZZ):
                raise Undecided
            if poly.degree() > 2:
                roots += poly.real_roots()
            elif poly.degree() == 2:
                a, b, c = poly.all_coeffs()
                if self.of(square := sp.expand(b * b - 4 * a * c)) >= 0:
                    roots += [(-b + side * sp.sqrt(square)) / (2 * a) for side in (1, -1)]
            elif poly.degree() == 1:
                roots.append(-poly.TC() / poly.LC())
        return roots


_INVERSES = {
    **{sp.log: sp.exp, sp.sinh: sp.asinh, sp.asinh: sp.sinh, sp.acosh: sp.cosh},
    **{sp.atanh: sp.tanh, sp.asin: sp.sin, sp.acos: sp.cos, sp.atan: sp.tan},
}


def _assumed_sign(expr: sp.Expr) -> int | None:
    return 1 if expr.is_positive else -1 if expr.is_negative else None


def _sign_of_range(expr: sp.Expr, box: Box) -> int | None:
    try:
        values = enclose(expr, box)
    except Undecided:
        return None
    return 1 if values.a > 0 else -1 if values.b < 0 else None


def _middle(stretch: Range) -> Range:
    low, high = stretch.a, stretch.b
    if low == -iv.inf:
        return iv.mpf(0) if high == iv.inf else (high - 1 - abs(high)).a
    return (low + 1 + abs(low)).a if high == iv.inf else stretch.mid
