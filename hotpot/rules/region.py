"""One side of a shape, placed in the plane of the two features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hotpot.rules.axes import Columns
from hotpot.rules.covariates import held
from hotpot.rules.polygon import Polygon
from hotpot.rules.slack import Computed, decimal_differences
from hotpot_core import Boundary
from hotpot_core.angle import turn
from hotpot_core.arrays import Bools, Floats, Pair
from hotpot_core.condition import joined
from hotpot_core.placing import Placement


class Frame(NamedTuple):
    """A shape's own coordinates u and v, each linear in the features about ``origin``."""

    origin: Pair
    u: Pair
    v: Pair

    def of(self, columns: Columns) -> Columns:
        """Return u and v for features that are already on their axes."""
        if self == UPRIGHT:
            return columns[0], columns[1]
        first, second = columns[0] - self.origin[0], columns[1] - self.origin[1]
        u = first * self.u[0]
        u += second * self.u[1]
        first *= self.v[0]
        second *= self.v[1]
        first += second
        return u, first


UPRIGHT = Frame((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))


@dataclass(frozen=True)
class Region:
    """The points inside a shape or, if ``is_inside`` is false, all the others.

    Inside a curve means ``v <= height * f(u)``. Inside a condition means that it holds at
    ``x = u`` and ``y = v``. Predictions and exports all do this same arithmetic.
    """

    shape: Boundary
    values: Mapping[str, float]
    frame: Frame = UPRIGHT
    is_inside: bool = True
    height: float = 1.0
    #: Factors that put a condition's comparisons on one footing. They change no class.
    scales: tuple[float, ...] = ()
    #: For a region that was written down, how inexact x and y are. A point on its edge then goes
    #: by its decimals. A rule keeps this in step with its plane. None for one that was fitted.
    computed: Computed | None = None

    @classmethod
    def placed(
        cls,
        shape: Boundary,
        values: Mapping[str, float],
        at: Placement,
        is_inside: bool = True,
        scales: tuple[float, ...] = (),
    ) -> "Region":
        """Fold a placement's constants together."""
        (a, b), (c, d) = turn(at.angle, at.scale)
        (cos, sin), _ = turn(at.angle, (1, 1))
        origin = (
            at.centre[0] + at.scale[0] * (at.shift * cos - at.offset * sin),
            at.centre[1] + at.scale[1] * (at.shift * sin + at.offset * cos),
        )
        stretch, height = (at.height, 1.0) if shape.is_condition else (1.0, at.height)
        frame = Frame(origin, (a / at.width, b / at.width), (c / stretch, d / stretch))
        return cls(shape, dict(values), frame, is_inside, height, scales)

    def margin(self, columns: Columns) -> Floats:
        """Return the shape's signed function: not negative inside, and NaN where undefined."""
        with np.errstate(all="ignore"):
            u, v = self.frame.of(columns)
            values = self.shape.with_covariates(self.values, columns[2:])
            if self.computed and self.shape.edges:  # a polygon's sides have their own slack
                return self.joined(decimal_differences(self.shape, u, v, values, self.computed))
            if self.shape.is_condition:
                return self.shape.margin(u, v, values, self.scales)
            if self.height == 0:  # even where f is infinite
                return 0 - v
            f: Floats = self.shape(u, **values)
            return (f if self.height == 1 else self.height * f) - v

    def differences(self, columns: Columns) -> list[Floats]:
        """Return how far each of its comparisons holds. Each is smooth, where `margin` is not."""
        if not self.shape.is_condition:
            return [self.margin(columns)]
        with np.errstate(all="ignore"):
            u, v = self.frame.of(columns)
            if isinstance(self.shape, Polygon):
                return self.shape.differences(u, v)
            values = self.shape.with_covariates(self.values, columns[2:])
            return decimal_differences(self.shape, u, v, values, self.computed)

    def joined(self, differences: list[Floats]) -> Floats:
        """Return a margin that is not negative inside the shape. It rises with each of them."""
        if isinstance(self.shape, Polygon):
            return self.shape.joined(differences)
        return joined(self.shape.expr, differences) if self.shape.is_condition else differences[0]

    def at(self, covariates: Sequence[float]) -> "Region":
        """Return the region in the plane alone, as it is at one value of each covariate."""
        if not self.shape.covariates:
            return self
        values = dict(self.shape.with_covariates(self.values, covariates))
        shape, kept = held(self.shape, values)
        scales = tuple(self.scales[place] for place in kept) if self.scales else ()
        values = {name: values[name] for name in shape.params}
        return replace(self, shape=shape, values=values, scales=scales)

    def holds(self, margin: Floats) -> Bools:
        return margin >= 0 if self.is_inside else margin < 0
