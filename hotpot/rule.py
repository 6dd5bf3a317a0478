"""A curve placed in the plane of the user's two features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hotpot.axes import on_axes
from hotpot.data import Columns, Names
from hotpot_core import Boundary
from hotpot_core.angle import turn
from hotpot_core.arrays import Bools, Floats, Pair


@dataclass(frozen=True)
class Placement:
    """Where a fit put the curve.

    With ``z = (feature - centre)/scale`` turned by ``angle`` degrees into (u, v), a point is
    below when ``v <= height * f((u - shift)/width) + offset``.
    """

    centre: Pair = (0.0, 0.0)
    scale: Pair = (1.0, 1.0)
    angle: float = 0.0
    shift: float = 0.0
    offset: float = 0.0
    width: float = 1.0
    height: float = 1.0


@dataclass(frozen=True)
class Rule:
    """A point is below when ``v <= height * f(u)``, with u and v linear about ``origin``.

    This is a Placement with its constants folded together. Predictions, equations and
    exports all do this same arithmetic.
    """

    curve: Boundary
    values: Mapping[str, float]
    axes: Names
    origin: Pair
    u: Pair
    v: Pair
    height: float
    second_is_below: bool

    @classmethod
    def placed(
        cls,
        curve: Boundary,
        values: Mapping[str, float],
        axes: Names,
        at: Placement,
        second_is_below: bool,
    ) -> "Rule":
        (a, b), v = turn(at.angle, at.scale)
        (cos, sin), _ = turn(at.angle, (1, 1))
        origin = (
            at.centre[0] + at.scale[0] * (at.shift * cos - at.offset * sin),
            at.centre[1] + at.scale[1] * (at.shift * sin + at.offset * cos),
        )
        u = (a / at.width, b / at.width)
        return cls(curve, dict(values), axes, origin, u, v, at.height, second_is_below)

    @property
    def is_upright(self) -> bool:
        """Whether u and v are the features themselves."""
        return (self.origin, self.u, self.v) == ((0, 0), (1, 0), (0, 1))

    def frame(self, columns: Columns) -> Columns:
        """Return u and v."""
        first, second = on_axes(columns, self.axes)
        first, second = first - self.origin[0], second - self.origin[1]
        u = first * self.u[0]
        u += second * self.u[1]
        first *= self.v[0]
        second *= self.v[1]
        first += second
        return u, first

    def level(self, u: Floats) -> Floats:
        """Return the v at which the curve stands."""
        if self.height == 0:  # even where f is infinite
            return np.zeros_like(u)
        f = self.curve(u, **self.values)
        return f if self.height == 1 else self.height * f

    def margin(self, columns: Columns) -> Floats:
        """Return how far each point lies below the curve; NaN for one that has no class."""
        with np.errstate(all="ignore"):
            u, v = self.frame(columns)
            is_all_finite = np.isfinite(v.sum())
            margin = self.level(u) - v
            return margin if is_all_finite else np.where(np.isfinite(v), margin, np.nan)

    def is_second(self, margin: Floats) -> Bools:
        return margin >= 0 if self.second_is_below else margin < 0
