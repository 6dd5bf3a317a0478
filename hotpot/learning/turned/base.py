"""What turned curves and turned conditions share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from hotpot.learning.family import Family, Starts, with_free
from hotpot.rules import Columns
from hotpot_core import Boundary, FormulaError
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats

#: A light pull on each free parameter, towards its starting value.
_PARAM_PRECISION = 0.2
_ROUNDING = sp.Rational(1, 50)

#: A coordinate's precision about zero, and how far from zero it may go.
Column = tuple[float, float]


class Turned(Family):
    """The shape's free parameters follow the coordinates that place it."""

    columns: Sequence[Column]

    def __init__(self, shape: Boundary, points: Points) -> None:
        self.shape, self.smooth = shape, _rounded(shape)
        self.centre, self.scale, self.reach = points.centre, points.scale, points.reach
        free = list(shape.free.values())
        self.units = np.array([min(np.ptp(p.bounds) / 2, max(abs(p.value), 0.5)) for p in free])
        precision, limits = np.transpose(self.columns)
        self.usual = np.append(np.zeros(len(limits)), [p.value for p in free])
        self.precision = np.append(precision, _PARAM_PRECISION / self.units**2)
        self.lowest = np.append(-limits, [p.bounds[0] for p in free])
        self.highest = np.append(limits, [p.bounds[1] for p in free])

    def values(self, thetas: Floats) -> dict[str, Any]:
        return with_free(self.shape, thetas.T[len(self.columns) :, :, None])

    def plain_values(self, theta: Floats) -> dict[str, float]:
        return with_free(self.shape, theta[len(self.columns) :].tolist())

    @abstractmethod
    def starts(self, points: Points, count: int) -> Starts:
        """Try many placements roughly, and return about ``count`` of the most promising."""

    @abstractmethod
    def rivals(self, theta: Floats, points: Points) -> Floats:
        """Return other placements whose edges run near this one's, such as by another hump."""

    @abstractmethod
    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        """Return the coordinates of the shape only turned, by ``angle`` radians."""


def single(at: Columns) -> tuple[Array, Array]:
    """Return points in single precision, which is enough for screening, and twice as quick."""
    return at[0].astype(np.float32), at[1].astype(np.float32)


def symmetry(shape: Boundary, values: Mapping[str, float]) -> str | None:
    """Return "odd" or "even" if a shape shows it at these values. It need claim nothing."""
    x, y = 6 * scattered(2000 if shape.is_condition else 200, 2) - 3
    if shape.is_condition:
        here = shape(x, y, **values)
        shown = {
            "odd": (shape(-x, -y, **values) != here).all(),
            "even": (shape(-x, y, **values) == here).all(),
        }
    else:
        here, there = shape(x, **values), shape(-x, **values)
        shown = {
            name: np.allclose(there, way * here, 1e-9, 1e-12)
            for name, way in (("odd", -1), ("even", 1))
        }
    return next((name for name, holds in shown.items() if holds), None)


@cache
def scattered(count: int, dimensions: int) -> Floats:
    """Return points that fill the unit cube evenly: the multiples of powers of a golden ratio."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    strides = ratio ** -np.arange(1.0, dimensions + 1)
    return np.asarray((0.5 + np.outer(strides, np.arange(count))) % 1)


@lru_cache(maxsize=64)
def _rounded(shape: Boundary) -> Boundary:
    """Return the shape with its corners rounded off.

    Descent along a cusp is chaotic: a change of units in the last digit would change the model.
    """
    if not shape.has_closed_form or not shape.expr.has(sp.Abs, sp.sign, sp.Max, sp.Min):
        return shape

    def size(z: sp.Expr) -> sp.Expr:
        return sp.sqrt(z**2 + _ROUNDING**2)

    def larger(a: sp.Expr, *rest: sp.Expr) -> sp.Expr:
        b = larger(*rest) if len(rest) > 1 else rest[0]
        # (a + b + size(a - b))/2, written so that nothing cancels far from the corner.
        return sp.Max(a, b) + _ROUNDING**2 / (2 * (size(a - b) + abs(a - b)))

    expr = shape.expr.replace(sp.Abs, size).replace(sp.sign, lambda z: z / size(z))
    expr = expr.replace(sp.Max, larger).replace(sp.Min, lambda *zs: -larger(*(-z for z in zs)))
    try:
        return replace(shape, formula=expr)
    except FormulaError:  # too long
        return shape
