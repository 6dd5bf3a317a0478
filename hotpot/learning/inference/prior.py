"""The prior: a Student's t for each coordinate, as Gelman and others (2008) advise.

Near its centre it steadies a fit to few rows. Its heavy tails let many rows overrule it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hotpot_core.arrays import Bools, Floats, Ints

DEGREES_OF_FREEDOM = 2


class Coordinate(NamedTuple):
    """One coordinate's prior. A scale of zero fixes it."""

    centre: float = 0.0
    scale: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    #: For an angle, the turn after which the boundary repeats. Its prior is flat.
    period: float = np.inf


def periodic(period: float = 2 * np.pi) -> Coordinate:
    """Its scale is that of the Gaussian that is as dense at its peak."""
    return Coordinate(scale=period / np.sqrt(2 * np.pi), period=period)


FIXED, ANGLE, OFFSET = Coordinate(), periodic(), Coordinate(0, 2)


@dataclass(frozen=True, eq=False)
class Prior:
    coordinates: tuple[Coordinate, ...]

    def __add__(self, more: Iterable[Coordinate]) -> "Prior":
        return Prior((*self.coordinates, *more))

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        table = np.array(self.coordinates, float).reshape(-1, len(FIXED))
        return dict(zip(Coordinate._fields, table.T, strict=True))

    @property
    def centre(self) -> Floats:
        return self._columns["centre"].copy()

    @property
    def widths(self) -> Floats:
        return self._columns["scale"]

    @cached_property
    def free(self) -> Ints:
        return np.flatnonzero(self.widths)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self._columns["low"], self._columns["high"]

    @cached_property
    def _room(self) -> Floats:
        is_flat = np.isfinite(self._columns["period"]) | (self.widths == 0)
        return np.where(is_flat, np.inf, DEGREES_OF_FREEDOM * self.widths**2)

    def holds(self, states: Floats) -> Bools:
        low, high = self.bounds
        return np.asarray(((low <= states) & (states <= high)).all(axis=1))

    def bounds_about(self, state: Floats) -> tuple[Floats, Floats]:
        """Return the bounds, with every angle held within half a period of this state's."""
        (low, high), half = self.bounds, self._columns["period"] / 2
        return np.maximum(low, state - half), np.minimum(high, state + half)

    def loss(self, states: Floats) -> Floats:
        """Return minus the log density."""
        squares = np.square(states - self._columns["centre"])
        return np.asarray((DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(squares / self._room).sum(axis=1))

    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the loss, its gradient, and a positive bound on its curvature."""
        offsets = states - self._columns["centre"]
        curvature = (DEGREES_OF_FREEDOM + 1) / (self._room + offsets**2)
        return self.loss(states), curvature * offsets, curvature
