"""What turned curves and turned conditions share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from hotpot.learning.inference.prior import Coordinate, Prior
from hotpot.learning.search.family import Family, Located, scattered, with_free
from hotpot.rules import Columns
from hotpot_core import Boundary
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats
from hotpot_core.placing import Placement

#: The prior of a shape's place, and of the log of its size, in scaled units.
PLACE, LOG_SIZE = Coordinate(0, 1, -50, 50), Coordinate(-0.2, 1 / 2, -6, 6)
#: How many placements are screened, and the least and greatest size among them.
TRIALS, SIZES = 400, (0.1, 2.5)
#: The points at which a shape is compared with its mirror image.
_SYMMETRY_PROBES = 4000


class Turned(Family):
    """The shape's free parameters follow the coordinates that place it."""

    def __init__(self, shape: Boundary, points: Points, placing: Sequence[Coordinate]) -> None:
        self.shape = shape
        self.centre, self.scale, self.reach = points.centre, points.scale, points.reach
        self.prior = Prior(tuple(placing)) + (
            Coordinate(p.value, min(np.ptp(p.bounds), 2 * max(abs(p.value), 1)), *p.bounds)
            for p in shape.free.values()
        )

    def values(self, thetas: Floats) -> dict[str, Any]:
        return with_free(self.shape, self.parameters(thetas).T[..., None])

    def plain_values(self, theta: Floats) -> dict[str, float]:
        return with_free(self.shape, self.parameters(theta[None])[0].tolist())

    @abstractmethod
    def starts(self, points: Points, count: int, side: int) -> Floats:
        """Try many placements roughly, and return about ``count`` of the most promising.

        ``side`` is that of `Sample`.
        """

    @abstractmethod
    def rivals(self, theta: Floats, points: Points, count: int) -> Floats:
        """Return other placements whose edges run near this one's, such as by another hump."""

    @abstractmethod
    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        """Return the coordinates of the shape only turned, by ``angle`` radians."""

    @abstractmethod
    def turned_to(self, theta: Floats, angle: float, is_reversed: bool) -> Floats:
        """Turn a placement about the data's centre to ``angle`` radians, and maybe swap sides."""

    @staticmethod
    def unturned(shape: Boundary, at: Placement) -> Located:
        return Located(shape, shape.defaults, at, True)

    def require_defined(self) -> None:
        """Name the place where the shape is undefined, if one can be named."""


def single(at: Columns) -> tuple[Array, Array]:
    """Return points in single precision, which is enough for screening, and twice as quick."""
    return at[0].astype(np.float32), at[1].astype(np.float32)


def log_sizes(shares: Floats) -> Floats:
    return np.interp(shares, (0, 1), np.log(SIZES))


def symmetry(shape: Boundary, values: Mapping[str, float]) -> str | None:
    """Return "odd" or "even" if a shape shows it at these values. It need claim nothing."""
    return _symmetry(shape, tuple(values.items()))


@lru_cache
def _symmetry(shape: Boundary, items: tuple[tuple[str, float], ...]) -> str | None:
    x, y = SIZES[1] * (2 * scattered(_SYMMETRY_PROBES, 2)[:, 1:] - 1)  # the first is the origin
    values = dict(items)
    here = shape(x, y, **values)
    if (shape(-x, -y, **values) != here).all():
        return "odd"
    return "even" if (shape(-x, y, **values) == here).all() else None
