"""A turned condition, tested at ``x = (u - shift)/width`` and ``y = (v - offset)/height``."""

from functools import lru_cache

import numpy as np

from hotpot.learning.inference.prior import ANGLE, FIXED
from hotpot.learning.search.family import (
    LARGEST_MARGIN,
    Located,
    agreement,
    lowest,
    scattered,
    spread_rows,
)
from hotpot.learning.search.turned.base import (
    LOG_SIZE,
    PLACE,
    SIZES,
    TRIALS,
    Turned,
    log_sizes,
    single,
)
from hotpot.options.voice import spelled
from hotpot.rules import Columns
from hotpot.rules.closed import closed_side
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points, turn
from hotpot_core.arrays import Floats
from hotpot_core.placing import Placement

#: The shape's centre is in scaled features, so that it stays put as the shape turns. The last
#: two columns hold signs: which class is inside, and whether the shape is mirrored.
TURN, FIRST, SECOND, LOG_WIDTH, LOG_HEIGHT, SIDE, MIRROR = range(7)

#: A shape is measured on a grid of this many lines, reaching as far as the first of these that
#: shows both its sides.
_LINES, _REACHES = 101, (2, 20, 0.2, 2e3, 2e-3)
#: A comparison's slope is the median over this many nodes of that grid, nearest its edge.
_EDGE_NODES = 10
#: The least spread that a start is matched to, in scaled units. A class may lie along a line.
_LEAST_SIZE = 0.01


class TurnedCondition(Turned):
    def __init__(self, shape: Boundary, points: Points) -> None:
        super().__init__(shape, points, (ANGLE, PLACE, PLACE, LOG_SIZE, LOG_SIZE, FIXED, FIXED))
        self.scales, self.middle, self.spread = _measured(shape)

    def _own_coordinates(self, thetas: Floats, at: Columns) -> Columns:
        """Return the shape's own x and y."""
        angle, first, second, log_width, log_height, _, mirror = thetas.T[: MIRROR + 1, :, None]
        cos, sin = np.cos(angle), np.sin(angle)
        width, height = np.exp(log_width), np.exp(log_height)
        first, second = at[0] - first, at[1] - second
        x = first * (cos / width) + second * (sin / width)
        y = second * (cos * mirror / height) - first * (sin * mirror / height)
        return x, y

    def _margin_at(self, thetas: Floats, x: Floats, y: Floats) -> Floats:
        log_width, log_height, side = thetas.T[LOG_WIDTH:MIRROR, :, None]
        signed = self.shape.margin(x, y, self.values(thetas), self.scales)
        size = np.exp((log_width + log_height) / 2)
        return np.asarray(signed.clip(-LARGEST_MARGIN, LARGEST_MARGIN) * (side * size))

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        return self._margin_at(thetas, *self._own_coordinates(thetas, at))

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        """By the chain rule, two differences serve the five coordinates that place the shape."""
        (x, y), step = self._own_coordinates(thetas, at), self.step
        margins, right, up = self._margin_at(
            thetas, np.array([x, x + step, x]), np.array([y, y, y + step])
        )
        by_x, by_y = (right - margins) / step, (up - margins) / step
        angle, _, _, log_width, log_height, _, mirror = thetas.T[: MIRROR + 1, :, None]
        cos, sin = np.cos(angle), np.sin(angle)
        width, height = np.exp(log_width), mirror * np.exp(log_height)
        by_u, by_v = by_x / width, by_y / height
        slopes = np.zeros((*thetas.shape, x.shape[1]))
        slopes[:, TURN] = by_u * y * height - by_v * x * width
        slopes[:, FIRST], slopes[:, SECOND] = by_v * sin - by_u * cos, -by_u * sin - by_v * cos
        slopes[:, LOG_WIDTH], slopes[:, LOG_HEIGHT] = margins / 2 - by_x * x, margins / 2 - by_y * y
        for column in range(MIRROR + 1, thetas.shape[1]):
            nudged = thetas + step * np.eye(thetas.shape[1])[column]
            slopes[:, column] = (self._margin_at(nudged, x, y) - margins) / step
        return margins, slopes

    def offset_step(self, theta: Floats, points: Points) -> Floats:
        """A closed shape grows about its centre."""
        if closed_side(self.located(theta).region, self.centre, self.scale) is None:
            raise CurveError(
                f"Copies of {self.shape.name!r} would cross, as it is neither a curve nor closed. "
                f"Take another shape, or leave out {spelled('order')}."
            )
        step = np.zeros(len(theta))
        step[[LOG_WIDTH, LOG_HEIGHT]] = theta[SIDE] / np.exp(theta[[LOG_WIDTH, LOG_HEIGHT]].mean())
        return step

    def starts(self, points: Points, count: int, side: int) -> Floats:
        at = np.clip(self.coordinates(points), -SIZES[1], SIZES[1])
        angle, row, size, aspect, mirror = scattered(TRIALS * len(self.scales), SIDE)
        thetas = np.tile(self.prior.centre, (len(row), 1))
        thetas[:, TURN], thetas[:, SIDE] = 2 * np.pi * angle, 1
        thetas[:, MIRROR] = np.copysign(1, 1 - 2 * mirror)
        thetas[:, FIRST:LOG_WIDTH] = at.T[spread_rows(points, row)]
        thetas[:, LOG_WIDTH] = log_sizes(size)
        thetas[:, LOG_HEIGHT] = thetas[:, LOG_WIDTH] + 2 * aspect - 1
        # A large shape is better tried about the data's middle, with about its own proportions.
        thetas[::2, FIRST:SIDE] /= 2
        sides = [side] if side else [1, -1]
        matched = [self._matched(at, (each * points.votes).clip(0), each) for each in sides]
        # Each further piece of the edge, such as an eye of the taichi, adds places to get stuck.
        return np.vstack([*matched, self._best(thetas, points, count * len(self.scales), side)])

    def rivals(self, theta: Floats, points: Points, count: int) -> Floats:
        moves = 2 * scattered(TRIALS * len(self.scales), MIRROR).T - 1
        thetas = np.tile(theta, (len(moves), 1))
        thetas[:, :SIDE] += moves[:, :SIDE] * LOG_SIZE.scale
        thetas[::2, TURN] += np.pi
        thetas[:, MIRROR] *= np.copysign(1, moves[:, SIDE])
        return self._best(thetas, points, count * len(self.scales), 1)

    def _best(self, thetas: Floats, points: Points, count: int, side: int) -> Floats:
        """Return the placements that agree most with the labels, each on ``side`` or its better."""
        margins = self.margin(thetas.astype(np.float32), single(self.coordinates(points)))
        scores = agreement(margins, points)
        sides = side or np.copysign(1, scores)
        thetas[:, SIDE] *= sides
        return thetas[lowest(-sides * scores, count)]

    def _matched(self, at: Floats, shares: Floats, side: int) -> Floats:
        """Return the placement that gives the shape's inside the mean and spread of one class."""
        mean = at @ shares / shares.sum()
        spreads, axes = np.linalg.eigh(np.cov(at, aweights=shares, ddof=0))
        angle = np.arctan2(axes[1, 1], axes[0, 1]) % np.pi
        sizes = np.sqrt(spreads[::-1].clip(0)).clip(_LEAST_SIZE) / self.spread
        theta = self.prior.centre
        centre = mean - np.transpose(turn(np.degrees(angle), (1, 1))) @ (sizes * self.middle)
        theta[: MIRROR + 1] = angle, *centre, *np.log(sizes), side, 1
        return theta

    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        theta = self.prior.centre
        theta[: MIRROR + 1] = angle, 0, 0, 0, 0, 1 if positive_is_inside else -1, 1
        return theta

    def turned_to(self, theta: Floats, angle: float, is_reversed: bool) -> Floats:
        turned = theta.copy()
        centre = complex(theta[FIRST], theta[SECOND]) * np.exp(1j * (angle - theta[TURN]))
        turned[[TURN, FIRST, SECOND]] = angle, centre.real, centre.imag
        if is_reversed:
            turned[SIDE] *= -1
        return turned

    @staticmethod
    def unturned(shape: Boundary, at: Placement) -> Located:
        return Located(shape, shape.defaults, at, True, _measured(shape)[0])

    def located(self, theta: Floats) -> Located:
        degrees, (width, height) = float(np.degrees(theta[TURN])), np.exp(theta[LOG_WIDTH:SIDE])
        shift, offset = np.dot(turn(degrees, (1, 1)), theta[FIRST:LOG_WIDTH]).tolist()
        sizes = (shift, offset, float(width), float(height * theta[MIRROR]))
        at = Placement(self.centre, self.scale, degrees, *sizes)
        return Located(self.shape, self.plain_values(theta), at, bool(theta[SIDE] > 0), self.scales)


@lru_cache
def _measured(shape: Boundary) -> tuple[tuple[float, ...], Floats, Floats]:
    """Return factors that give each comparison unit slope, and the inside's mean and spread."""
    for reach in _REACHES:
        grid = reach * np.linspace(-1, 1, _LINES)
        x, y = np.meshgrid(grid, grid)
        is_inside = shape.margin(x, y, shape.defaults) >= 0
        if 2 < is_inside.sum() < is_inside.size:
            break
    else:
        raise CurveError(
            f"The condition {'covers the plane' if is_inside.all() else 'is empty'}, at least near "
            "the origin and with its parameters at their starting values."
        )
    scales = []
    for index in range(len(shape.edges)):
        with np.errstate(all="ignore"):
            difference = shape.difference(index, x, y, shape.defaults)
            slopes = np.hypot(*np.gradient(difference, grid, grid))
            nearest = np.argsort(np.abs(difference) / slopes, axis=None)[:_EDGE_NODES]
            scales.append(
                float(np.nan_to_num(1 / np.median(slopes.flat[nearest]), nan=1, posinf=1)) or 1.0
            )
    inside = np.array([x[is_inside], y[is_inside]])
    return tuple(scales), inside.mean(axis=1), inside.std(axis=1) + reach / _LINES
