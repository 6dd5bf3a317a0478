"""A turned condition, tested at ``x = (u - shift)/width`` and ``y = (v - offset)/height``."""

from functools import lru_cache
from typing import Any

import numpy as np

from hotpot.learning.family import Located, Starts, agreement, spread_rows
from hotpot.learning.turned.base import Turned, scattered, single
from hotpot.rules import Columns
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points, turn
from hotpot_core.arrays import Floats
from hotpot_core.condition import comparisons
from hotpot_core.placing import Placement

#: The shape's centre is in scaled features, so that it stays put as the shape turns. The last
#: two columns hold signs: which class is inside, and whether the shape is mirrored.
ANGLE, FIRST, SECOND, LOG_WIDTH, LOG_HEIGHT, SIDE, MIRROR = range(7)

#: How many placements are screened for each comparison, over what sizes.
_TRIALS, _SIZES = 300, (0.15, 2.5)


class TurnedCondition(Turned):
    columns = ((1e-9, np.inf), (0.2, 50), (0.2, 50), (0.5, 6), (0.5, 6), (0, 1), (0, 1))

    def __init__(self, shape: Boundary, points: Points) -> None:
        super().__init__(shape, points)
        self.scales, self.middle, self.spread = measured(shape)

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        angle, first, second, log_width, log_height, side, mirror = thetas.T[: MIRROR + 1, :, None]
        cos = np.cos(angle)
        sin = np.sin(angle)
        width = np.exp(log_width)
        height = np.exp(log_height)
        first, second = at[0] - first, at[1] - second
        x = first * (cos / width) + second * (sin / width)
        y = second * (cos * mirror / height) - first * (sin * mirror / height)
        signed = self.smooth.margin(x, y, self.values(thetas), self.scales)
        return np.asarray(signed.clip(-1e12, 1e12) * (side * np.sqrt(width * height)))

    def is_broken(self, thetas: Floats) -> Any:
        return False

    def starts(self, points: Points, count: int) -> Starts:
        at = self.coordinates(points)
        angle, row, width, height, mirror = scattered(_TRIALS * len(self.scales), 5)
        thetas, rows = np.tile(self.usual, (len(row), 1)), spread_rows(points, row)
        thetas[:, ANGLE], thetas[:, MIRROR] = 2 * np.pi * angle, np.where(mirror < 0.5, 1, -1)
        thetas[:, FIRST], thetas[:, SECOND] = at[0][rows].clip(-3, 3), at[1][rows].clip(-3, 3)
        thetas[:, LOG_WIDTH] = np.log(_SIZES[0]) + width * np.log(_SIZES[1] / _SIZES[0])
        thetas[:, LOG_HEIGHT] = thetas[:, LOG_WIDTH] + 1.6 * (height - 0.5)
        # A large shape is better tried about the data's middle, with about its own proportions.
        thetas[::2, FIRST : SECOND + 1] *= 0.4
        thetas[::2, LOG_WIDTH : LOG_HEIGHT + 1] = (
            0.5 * thetas[::2, LOG_WIDTH : LOG_HEIGHT + 1] - 0.1
        )
        thetas[:, SIDE] = 1
        with np.errstate(all="ignore"):
            best = self._best(thetas, points, 2 * count // 3 * len(self.scales))
        hugging = [self._hugging(at, (side * points.votes).clip(0), side) for side in (1, -1)]
        return Starts(np.vstack([*hugging, best[::2]]), best[1::2])

    def rivals(self, theta: Floats, points: Points) -> Floats:
        if len(self.scales) == 1 and not self.shape.free:
            return np.empty((0, len(theta)))
        moves = 2 * scattered(_TRIALS * len(self.scales), 6).T - 1
        thetas = np.tile(theta, (len(moves), 1))
        thetas[:, :SIDE] += moves[:, :SIDE] * (0.7, 0.8, 0.8, 0.6, 0.6)
        thetas[::2, ANGLE] += np.pi
        thetas[:, MIRROR] *= np.where(moves[:, SIDE] < 0, -1, 1)
        return self._best(thetas.clip(self.lowest, self.highest), points, 10)

    def _best(self, thetas: Floats, points: Points, count: int) -> Floats:
        """Return the placements that agree most with the labels, each with its better side."""
        scores = agreement(
            self.margin(thetas.astype(np.float32), single(self.coordinates(points))), points
        )
        thetas[:, SIDE] *= np.where(scores < 0, -1, 1)
        return thetas[np.argsort(-np.abs(scores), kind="stable")[:count]]

    def _hugging(self, at: Columns, shares: Floats, side: int) -> Floats:
        """Return the placement that gives the shape's inside the mean and spread of one class."""
        z = np.array(at).clip(-4, 4)
        mean = z @ shares / shares.sum()
        spreads, axes = np.linalg.eigh(np.cov(z, aweights=shares, ddof=0))
        angle = np.arctan2(axes[1, 1], axes[0, 1]) % np.pi
        sizes = np.sqrt(spreads[::-1].clip(1e-4)) / self.spread
        theta = self.usual.copy()
        centre = mean - np.transpose(turn(np.degrees(angle), (1, 1))) @ (sizes * self.middle)
        theta[: MIRROR + 1] = angle, *centre, *np.log(sizes), side, 1
        return theta.clip(self.lowest, self.highest)

    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        theta = self.usual.copy()
        theta[[ANGLE, SIDE, MIRROR]] = angle, 1 if positive_is_inside else -1, 1
        return theta

    def located(self, theta: Floats) -> Located:
        degrees, (width, height) = float(np.degrees(theta[ANGLE])), np.exp(theta[LOG_WIDTH:SIDE])
        shift, offset = np.dot(turn(degrees, (1, 1)), theta[FIRST:LOG_WIDTH]).tolist()
        sizes = (shift, offset, float(width), float(height * theta[MIRROR]))
        at = Placement(self.centre, self.scale, degrees, *sizes)
        return Located(self.shape, self.plain_values(theta), at, bool(theta[SIDE] > 0), self.scales)


@lru_cache(maxsize=64)
def measured(shape: Boundary) -> tuple[tuple[float, ...], Floats, Floats]:
    """Return factors that give each comparison unit slope, and the inside's mean and spread."""
    for reach in (2, 20, 0.2, 2e3, 2e-3):
        grid = reach * np.linspace(-1, 1, 101)
        x, y = np.meshgrid(grid, grid)
        is_inside = shape.margin(x, y, shape.defaults) >= 0
        if 4 < is_inside.sum() < is_inside.size:
            break
    else:
        raise CurveError(
            f"The condition {'covers the plane' if is_inside.all() else 'is empty'}, at least near "
            "the origin and with its parameters at their starting values."
        )
    scales = []
    for index in range(len(comparisons(shape.expr))):
        with np.errstate(all="ignore"):
            difference = shape.difference(index, x, y, shape.defaults)
            slopes = np.hypot(*np.gradient(difference, grid, grid))
            nearest = np.argsort(np.abs(difference) / slopes, axis=None)[:20]
            scales.append(
                float(np.nan_to_num(1 / np.median(slopes.flat[nearest]), nan=1, posinf=1)) or 1.0
            )
    inside = np.array([x[is_inside], y[is_inside]])
    return tuple(scales), inside.mean(axis=1), inside.std(axis=1) + reach / 100
