"""Evaluate a shape for many candidates at once. A candidate is a row of its free parameters."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

from hotpot.learning.search.family import LARGEST_MARGIN, TINY, inside_domain, scattered, with_free
from hotpot.rules import Columns, Region
from hotpot_core import Boundary, CurveError, x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, taken
from hotpot_core.condition import joined
from hotpot_core.gaps import may_break, nonzero_guards, require_unbroken
from hotpot_core.numeric import evaluator

Values: TypeAlias = Mapping[str, Any]

#: A finite difference's step. Features far from zero leave too few digits for a shorter one.
LONG_STEP = 1e-4
#: How far inside its domain a curve is held, in scaled units.
_DOMAIN_INSET = 1e-10
#: Rows this near an edge, in scaled units, are those that set its scale.
_NEAR_EDGE = 0.1
#: The places along the data at which a curve is checked for gaps.
_GRID = 65


class Formula(ABC):
    """A shape, and the units of the data that it is fitted to."""

    def __init__(self, shape: Boundary, points: Points) -> None:
        self.shape, self.scale = shape, points.scale
        self.ends = float(points.columns[0].min()), float(points.columns[0].max())
        self.bounds = np.array([param.bounds for param in shape.free.values()]).reshape(-1, 2).T
        self.is_bounded = bool(np.isfinite(self.bounds).any())

    def values(self, candidates: Floats) -> dict[str, Any]:
        return with_free(self.shape, candidates.T[..., None])

    def differences(self, candidates: Floats, at: Columns, inset: float = _DOMAIN_INSET) -> Floats:
        """Return them by comparison, candidate and point, ``inset`` scales inside a domain."""
        # With no free parameter, nothing else gives each candidate its row.
        x = at[0][None].repeat(1 if self.shape.free else len(candidates), axis=0)
        with np.errstate(all="ignore"):
            values = self.shape.with_covariates(self.values(candidates), at[2:])
            return self._differences(x, at[1], values, inset)

    @abstractmethod
    def _differences(self, x: Floats, y: Floats, values: Values, inset: float) -> Floats: ...

    @abstractmethod
    def require_defined(self, values: Mapping[str, float], points: Points) -> None:
        """Refuse values that leave a gap among the data, and name its place."""

    def margins(self, differences: Floats, scales: Floats) -> Floats:
        """Join the comparisons, each multiplied by its candidate's scale."""
        with np.errstate(all="ignore"):
            scaled = (differences * scales.T[..., None]).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
        return joined(self.shape.expr, list(scaled)) if len(scaled) > 1 else scaled[0]

    def is_broken(self, candidates: Floats) -> Any:
        return False

    def surveyed(self, candidates: Floats, points: Points) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the differences, their slopes, each row's nearness to each edge, and the scales.

        A scale turns a difference into about the distance from its edge, in scaled units.
        """
        (first, second, *rest), steps = points.columns, LONG_STEP * np.array(self.scale)
        here = self.differences(candidates, points.columns)
        moved = ((first + steps[0], second, *rest), (first, second + steps[1], *rest))
        with np.errstate(all="ignore"):
            slopes = (
                np.hypot(*(self.differences(candidates, at) - here for at in moved)) / LONG_STEP
            )
            is_known = (slopes > 0) & (slopes < np.inf)
            slopes = np.where(is_known, slopes, 1)
            distances = np.where(is_known, np.abs(here) / slopes, np.inf).clip(max=LARGEST_MARGIN)
            nearness = np.abs(points.votes) / (1 + (distances / _NEAR_EDGE) ** 2) ** 2
            nearness /= nearness.sum(axis=2, keepdims=True)
            # The gentler slopes set the scale, so that a pole's neighbours do not.
            scales = np.where(is_known.any(axis=2), (nearness / slopes).sum(axis=2), 1)
        return here, slopes, nearness, scales.T.clip(np.finfo(float).tiny, np.finfo(float).max)

    def offset_rates(self, values: Mapping[str, float]) -> Floats:
        """Return, by edge and free parameter, how fast the parameter moves the edge. It is zero for
        a parameter that moves any edge by more in one place than in another."""
        shape = self.shape
        rates = np.zeros((len(shape.edges), len(shape.free)))
        for place, symbol in enumerate(sp.symbols(list(shape.free), real=True)):
            slopes = [edge.diff(symbol) for edge in shape.edges]
            is_even = not any(
                each.has(x, y, *shape.covariate_symbols, sp.Derivative) for each in slopes
            )
            if is_even and not shape.interval.condition.has(symbol):
                rates[:, place] = [evaluator(each)(values) for each in slopes]
        return rates

    @cached_property
    def pieces(self) -> list[sp.Expr]:
        """The smooth pieces of the boundary, each as a difference that is zero along it."""
        return [piece for edge in self.shape.edges if edge.has(x, y) for piece in _pieces(edge)]

    @cached_property
    def is_linear(self) -> Bools:
        """Which free parameters are unbounded and, all together, enter linearly."""
        chosen: list[sp.Symbol] = []
        for name, param in self.shape.free.items():
            symbol = sp.Symbol(name, real=True)
            degree = max((_degree(e, {*chosen, symbol}) for e in self.shape.edges), default=0)
            is_in_domain = self.shape.interval.condition.has(symbol)
            if np.isinf(param.bounds).all() and not is_in_domain and degree == 1:
                chosen.append(symbol)
        return np.isin(list(self.shape.free), [symbol.name for symbol in chosen])


class CurveFormula(Formula):
    def _differences(self, x: Floats, y: Floats, values: Values, inset: float) -> Floats:
        return np.asarray(inside_domain(self.shape, x, values, self._length(inset)) - y)[None]

    def require_defined(self, values: Mapping[str, float], points: Points) -> None:
        require_unbroken(self.shape, values, *self.ends)

    def is_broken(self, candidates: Floats) -> Any:
        """Return which curves have a pole or an undefined end among the data."""
        if not (self.shape.domain or may_break(self.shape)):
            return False
        values, inset = self.values(candidates), self._length(_DOMAIN_INSET)
        with np.errstate(all="ignore"):
            low, high = self.shape.interval.edges(values)
            inside = np.linspace(*self.ends, _GRID).clip(low + inset, high - inset)
            inside = np.broadcast_to(inside, (len(candidates), _GRID))
        return self._is_broken_at(inside, values) | np.ravel(low >= high)

    @np.errstate(all="ignore")
    def _is_broken_at(self, x: Floats, values: Values) -> Any:
        """``x`` has a row of places for each candidate."""
        broken: Any = np.isnan(self.shape.formula_at(x, values)).any(axis=1)
        for guard in nonzero_guards(self.shape.expr) if self.shape.edges else ():
            signs = np.sign(evaluator(guard)({**values, "x": x}) + 0 * x)
            broken |= (signs[:, 1:] * signs[:, :-1] <= 0).any(axis=1)
        return broken

    def _length(self, scales: float) -> float:
        return max(scales * self.scale[0], 2 * float(np.spacing(2 * max(map(abs, self.ends)))))


class MovingCurveFormula(CurveFormula):
    """A curve with covariates. It need only be unbroken where there are rows, since a pole may
    move with them."""

    def __init__(self, shape: Boundary, points: Points) -> None:
        super().__init__(shape, points)
        self.probes = _extremes(points) if may_break(shape) else ()

    def require_defined(self, values: Mapping[str, float], points: Points) -> None:
        each = self.shape.with_covariates(values, points.columns[2:])
        if self._is_broken_at(points.columns[0][None], each):
            raise CurveError(
                "The curve has a pole or a gap among the data. Write it as a condition that says "
                "what holds there, as in 'x < b and y < a/(x - b) + c'."
            )

    def is_broken(self, candidates: Floats) -> Any:
        if not self.probes:
            return False
        values = self.shape.with_covariates(self.values(candidates), self.probes[2:])
        return self._is_broken_at(self.probes[0][None].repeat(len(candidates), axis=0), values)


class ConditionFormula(Formula):
    def _differences(self, x: Floats, y: Floats, values: Values, inset: float) -> Floats:
        places = range(len(self.shape.edges))
        return np.array([self.shape.difference(place, x, y, values) for place in places])

    def require_defined(self, values: Mapping[str, float], points: Points) -> None:
        if (is_undefined := np.isnan(Region(self.shape, values).margin(points.columns))).any():
            first, second, *_ = taken(points.columns, is_undefined.argmax())
            raise CurveError(
                f"The condition is undefined among the data, as at x = {first:g}, y = {second:g}. "
                "Say what holds there, as in 'x > 0 and y < ln(x)'."
            )


def formula_for(shape: Boundary, points: Points) -> Formula:
    if shape.is_condition:
        return ConditionFormula(shape, points)
    return (MovingCurveFormula if shape.covariates else CurveFormula)(shape, points)


def _extremes(points: Points) -> Columns:
    """Return the rows that lie furthest out in each of many directions of x and the covariates."""
    table = np.array([points.columns[0], *points.columns[2:]])
    table = (table - table.mean(axis=1, keepdims=True)) / table.std(axis=1, keepdims=True).clip(
        TINY
    )
    directions = scattered(_GRID + 1, len(table))[:, 1:].T - 1 / 2
    return taken(points.columns, [(each @ table).argmax() for each in directions])


def _pieces(expr: sp.Expr) -> Iterator[sp.Expr]:
    """Yield the expression with each branch of each max and min taken in turn."""
    corners = list(sp.ordered(expr.atoms(sp.Max, sp.Min)))
    if not corners:
        yield expr
    for corner in corners:
        yield from (expr.xreplace({corner: branch}) for branch in sp.ordered(corner.args))


def _degree(expr: sp.Expr, symbols: set[sp.Symbol]) -> int:
    """Return 0 or 1 for an expression constant or linear in the symbols, and otherwise more."""
    if not expr.has(*symbols):
        return 0
    if expr.is_Add or expr.is_Mul:
        degrees = [_degree(arg, symbols) for arg in expr.args]
        return max(degrees) if expr.is_Add else sum(degrees)
    return 1 if expr.is_Symbol else 2
