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
    """One coordinate's prior. A scale of zero fixes it, and an infinite one makes it an angle."""

    centre: float = 0.0
    scale: float = 0.0
    low: float = -np.inf
    high: float = np.inf


FIXED, ANGLE = Coordinate(), Coordinate(scale=np.inf)


@dataclass(frozen=True, eq=False)
class Prior:
    coordinates: tuple[Coordinate, ...]

    def __add__(self, more: Iterable[Coordinate]) -> "Prior":
        return Prior((*self.coordinates, *more))

    @cached_property
    def _columns(self) -> Floats:
        return np.array(self.coordinates, float).reshape(-1, len(FIXED)).T

    @property
    def centre(self) -> Floats:
        return np.array(self._columns[0])

    @cached_property
    def free(self) -> Ints:
        return np.flatnonzero(self._columns[1])

    @property
    def widths(self) -> Floats:
        """The scales. An angle has as much room as a Gaussian with its density, 1/(2 pi)."""
        return np.where(np.isinf(self._columns[1]), np.sqrt(2 * np.pi), self._columns[1])

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self._columns[2], self._columns[-1]

    def holds(self, states: Floats) -> Bools:
        low, high = self.bounds
        return np.asarray(((low <= states) & (states <= high)).all(axis=1))

    def is_near(self, states: Floats, state: Floats) -> Bools:
        """Return which states have every angle within half a turn of this one's."""
        is_angle = np.isinf(self._columns[1])
        return np.asarray((np.abs(states - state)[:, is_angle] <= np.pi).all(axis=1))

    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return minus the log density, its gradient, and a positive bound on its curvature."""
        centre, scale = self._columns[:2]
        room = DEGREES_OF_FREEDOM * np.where(scale > 0, scale, np.inf) ** 2
        squares = (states - centre) ** 2
        curvature = (DEGREES_OF_FREEDOM + 1) / (room + squares)
        loss = (DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(squares / room).sum(axis=1)
        return loss, curvature * (states - centre), curvature
