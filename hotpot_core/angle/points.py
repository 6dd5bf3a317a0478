"""Labelled, weighted points about the pivot that the curve turns on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from hotpot_core.angle.outline import Shape, is_inside
from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair, chunks, taken

Angle = TypeVar("Angle", float, Floats)


def principal(degrees: Angle) -> Angle:
    """Return the same angle in (-180, 180]."""
    return 180 - (180 - degrees) % 360


def turn(degrees: float, scale: Pair) -> tuple[Pair, Pair]:
    """Return the coefficients of u and of v on the two centred features."""
    cos, sin = float(np.cos(np.radians(degrees))), float(np.sin(np.radians(degrees)))
    return (cos / scale[0], sin / scale[1]), (-sin / scale[0], cos / scale[1])


@dataclass(frozen=True, eq=False)
class Points:
    """Rows at ``(column - centre) / scale``, scaled on demand so as not to copy the columns."""

    #: The two features, and then any covariates, which are neither scaled nor turned.
    columns: tuple[Floats, ...]
    is_positive: Bools
    weights: Floats | None = None
    centre: Pair = (0.0, 0.0)
    scale: Pair = (1.0, 1.0)

    def __len__(self) -> int:
        return len(self.is_positive)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Points":
        return replace(
            self,
            columns=taken(self.columns, rows),
            is_positive=self.is_positive[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def scaled(self, axis: int, kind: type = float) -> Array:
        z = self.columns[axis] - self.centre[axis]
        z *= 1 / self.scale[axis]
        return z.astype(kind, copy=False)

    @property
    def plane(self) -> Array:
        """The points as complex numbers."""
        z = np.empty(len(self), complex)
        z.real, z.imag = self.scaled(0), self.scaled(1)
        return z

    @property
    def votes(self) -> Floats:
        """Each row's weight: with a minus sign unless it is of the positive class."""
        signs = self.is_positive * 2.0 - 1
        return signs if self.weights is None else signs * self.weights

    @cached_property
    def class_weights(self) -> Pair:
        """The weight of the negative class and that of the positive."""
        if self.weights is None:
            positive = np.count_nonzero(self.is_positive)
            return float(len(self) - positive), float(positive)
        total = float(self.weights.sum())
        net = sum(float(self[rows].votes.sum()) for rows in chunks(len(self)))
        return (total - net) / 2, (total + net) / 2

    @cached_property
    def reach(self) -> float:
        """The largest radius."""
        return max(float(np.abs(self[rows].plane).max()) for rows in chunks(len(self))) or 1.0

    @cached_property
    def typical_radius(self) -> float:
        radii = np.sort(np.abs(self[:: len(self) // 2048 + 1].plane))
        radii = radii[radii > 1e-100 * radii[-1]]
        return float(radii[(len(radii) - 1) // 2]) if len(radii) else self.reach

    def score(self, shape: Shape, degrees: float) -> float:
        """Count the votes inside the shape at one angle, in the arithmetic of a prediction."""
        (a, b), (c, d) = turn(degrees, self.scale)
        first, second = self.columns[0] - self.centre[0], self.columns[1] - self.centre[1]
        return float(
            self.votes[is_inside(shape, a * first + b * second, c * first + d * second)].sum()
        )
