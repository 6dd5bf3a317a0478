"""One-sided limits, by the rules of a first calculus course. sympy's own are not certain."""

from dataclasses import dataclass

import sympy as sp

from hotpot_core.proofs.cells import sign_on, value_at
from hotpot_core.proofs.enclosure import Undecided
from hotpot_core.proofs.signs import Cell, Signs
from hotpot_core.vocabulary import x

_MONOTONE = (sp.exp, sp.log, sp.atan, sp.tanh, sp.erf, sp.sinh, sp.asinh)


@dataclass(frozen=True)
class Approach:
    """x tends to ``point``, an end of ``cell``, from inside the cell."""

    point: sp.Expr
    cell: Cell
    signs: Signs

    def limit(self, expr: sp.Expr, tries: int = 4) -> sp.Expr:
        """Return the limit of a formula that is smooth on the cell; it may be infinite."""
        # 0**0 has a value, but need not have that limit.
        expr = expr.replace(
            lambda node: node.is_Pow and node.base.has(x) and node.exp.has(x),
            lambda node: sp.exp(node.exp * sp.log(node.base), evaluate=False),
        )
        if (value := value_at(expr, self.point, self.signs)) is not None:
            return value
        if expr.is_Mul:
            return self._of_product(expr, tries)
        inner = [self.limit(arg, tries) for arg in expr.args]
        if expr.is_Add and not {sp.oo, -sp.oo} <= set(inner):
            return next((term for term in inner if term.is_infinite), sp.Add(*inner))
        if expr.is_Pow and expr.exp.is_Rational:
            return self._of_power(expr, inner[0])
        if expr.func in _MONOTONE and inner[0].is_infinite:
            return expr.func(inner[0])
        if expr.func is sp.log and not inner[0].is_infinite and not self.signs.of(inner[0]):
            return -sp.oo
        if expr.is_Pow or expr.is_Add or inner[0].is_infinite:
            raise Undecided
        return self._finite(expr.func(x, evaluate=False), inner[0])

    def _finite(self, outer: sp.Expr, inner: sp.Expr) -> sp.Expr:
        if (value := value_at(outer, inner, self.signs)) is None:
            raise Undecided
        return value

    def _of_power(self, expr: sp.Expr, base: sp.Expr) -> sp.Expr:
        if not base.is_infinite and self.signs.of(base):
            return self._finite(x**expr.exp, base)
        if bool(base.is_infinite) == bool(expr.exp < 0):
            return sp.S.Zero
        return sign_on(expr, self.cell, self.signs) * sp.oo

    def _of_product(self, expr: sp.Expr, tries: int) -> sp.Expr:
        waves = [f for f in expr.args if f.func in (sp.sin, sp.cos)]
        wild = [f for f in waves if value_at(f, self.point, self.signs) is None]
        limits = {f: self.limit(f, tries) for f in expr.args if f not in wild}
        large = [f for f, limit in limits.items() if limit.is_infinite]
        small = [f for f, limit in limits.items() if not self.signs.of(limit)]
        if small and not large:  # which squeezes any wild but bounded factor
            return sp.S.Zero
        if wild or (small and not tries):
            raise Undecided
        if not small:
            signs = sp.Mul(*map(self.signs.of, limits.values()))
            return signs * sp.oo if large else sp.Mul(*limits.values())
        # l'Hopital's rule: for 0/0 or, as differentiation removes a logarithm, for inf/inf.
        bottom = 1 / sp.Mul(*(small if any(f.func is sp.log for f in large) else large))
        return self.limit(sp.together((expr * bottom).diff(x) / bottom.diff(x)), tries - 1)
