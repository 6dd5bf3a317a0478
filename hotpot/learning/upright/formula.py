"""Evaluate a shape for many candidates at once. A candidate is a row of its free parameters."""

from typing import Any

import numpy as np
import sympy as sp

from hotpot.learning.family import inside_domain, with_free
from hotpot.rules import Columns
from hotpot_core import Boundary, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats
from hotpot_core.condition import comparisons, joined
from hotpot_core.gaps import may_break, nonzero_guards
from hotpot_core.numeric import evaluator

#: Rows this near an edge, in scaled units, count half as much as those on it.
_NEAR = 0.1


class Formula:
    """A shape, and the units of the data that it is fitted to. A curve has one comparison."""

    def __init__(self, shape: Boundary, points: Points) -> None:
        self.shape, self.scale = shape, points.scale
        self.ends = float(points.columns[0].min()), float(points.columns[0].max())
        self.bounds = np.array([param.bounds for param in shape.free.values()]).reshape(-1, 2).T
        #: Each comparison's difference, positive inside. A Python function has none.
        self.expressions: list[sp.Expr] = []
        if shape.is_condition:
            self.expressions = [each.gts - each.lts for each in comparisons(shape.expr)]
        elif shape.has_closed_form:
            self.expressions = [shape.expr - y]
        self.is_linear = self._linear_params()
        self.is_bounded = bool(np.isfinite(self.bounds).any())
        self._grid = np.linspace(*self.ends, 65)
        self._may_break = not shape.is_condition and bool(shape.domain or may_break(shape))

    def values(self, candidates: Floats) -> dict[str, Any]:
        return with_free(self.shape, candidates.T[..., None])

    def differences(self, candidates: Floats, at: Columns, inset: float = 1e-9) -> Floats:
        """Return them by comparison, candidate and point, ``inset`` scales inside a domain."""
        # With no free parameter, nothing else gives each candidate its row.
        values = self.values(candidates)
        x = at[0][None].repeat(1 if self.shape.free else len(candidates), axis=0)
        with np.errstate(all="ignore"):
            if self.shape.is_condition:
                count = len(self.expressions)
                return np.array([self.shape.difference(i, x, at[1], values) for i in range(count)])
            f = inside_domain(self.shape, x, values, self._length(inset))
            return np.asarray(f - at[1])[None]

    def margins(self, differences: Floats, scales: Floats) -> Floats:
        """Join the comparisons, each multiplied by its candidate's scale."""
        with np.errstate(all="ignore"):
            scaled = (differences * scales.T[..., None]).clip(-1e12, 1e12)
        return joined(self.shape.expr, list(scaled)) if self.shape.is_condition else scaled[0]

    def surveyed(self, candidates: Floats, points: Points) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the differences, their slopes, each row's nearness to each edge, and the scales.

        A scale turns a difference into about the distance from its edge, in scaled units.
        """
        (first, second), steps = points.columns, 1e-4 * np.array(self.scale)
        here = self.differences(candidates, points.columns)
        moved = ((first + steps[0], second), (first, second + steps[1]))
        with np.errstate(all="ignore"):
            slopes = np.hypot(*(self.differences(candidates, at) - here for at in moved)) / 1e-4
            is_known = (slopes > 0) & (slopes < np.inf)
            slopes = np.where(is_known, slopes, 1)
            distances = np.where(is_known, np.abs(here) / slopes, np.inf).clip(max=1e9)
            nearness = np.abs(points.votes) / (1 + (distances / _NEAR) ** 2) ** 2
            nearness /= nearness.sum(axis=2, keepdims=True)
            # The gentler slopes set the scale, so that a pole's neighbours do not.
            scales = np.where(is_known.any(axis=2), (nearness / slopes).sum(axis=2), 1)
        return here, slopes, nearness, scales.T.clip(1e-300, 1e300)

    def is_broken(self, candidates: Floats) -> Any:
        """Return which curves have a pole or an undefined end among the data."""
        if not self._may_break:
            return False
        values, grid = self.values(candidates), self._grid
        guards = nonzero_guards(self.shape.expr) if self.expressions else ()
        with np.errstate(all="ignore"):
            low, high = self.shape.interval.edges(values)
            inside = grid.clip(low + self._length(1e-9), high - self._length(1e-9))
            inside = np.broadcast_to(inside, (len(candidates), len(grid)))
            broken: Any = np.isnan(self.shape.formula_at(inside[:, ::8], values)).any(axis=1)
            for guard in guards:
                signs = np.sign(evaluator(guard)({**values, "x": inside}))
                broken |= (signs[:, 1:] * signs[:, :-1] <= 0).any(axis=1)
        return broken | np.ravel(low >= high)

    def _length(self, scales: float) -> float:
        return max(scales * self.scale[0], 4 * float(np.spacing(max(map(abs, self.ends)))))

    def _linear_params(self) -> Bools:
        """Return which free parameters are unbounded and, all together, enter linearly."""
        chosen: list[sp.Symbol] = []
        for name, param in self.shape.free.items():
            symbol = sp.Symbol(name, real=True)
            is_in_domain = self.shape.interval.condition.has(symbol)
            is_plain = np.isinf(param.bounds).all() and not is_in_domain
            if (
                is_plain
                and max((_degree(e, {*chosen, symbol}) for e in self.expressions), default=0) == 1
            ):
                chosen.append(symbol)
        return np.isin(list(self.shape.free), [symbol.name for symbol in chosen])


def _degree(expr: sp.Expr, symbols: set[sp.Symbol]) -> int:
    """Return 0 or 1 for an expression constant or linear in the symbols, and otherwise more."""
    if not expr.has(*symbols):
        return 0
    if expr.is_Add or expr.is_Mul:
        degrees = [_degree(arg, symbols) for arg in expr.args]
        return max(degrees) if expr.is_Add else sum(degrees)
    return 1 if expr.is_Symbol else 2
