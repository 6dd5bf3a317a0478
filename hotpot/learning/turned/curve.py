"""A turned curve. Its margin is ``sin(tilt) * f((u - shift)/width) + bias - cos(tilt) * v``.

The height is tan(tilt), so the descent can pass through a flat curve and an infinitely tall one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hotpot.learning.family import Located, Starts, agreement, inside_domain, nearest_of_other_class
from hotpot.learning.logistic import logistic
from hotpot.learning.turned.base import Turned, scattered, single, symmetry
from hotpot.rules import Columns
from hotpot_core import Boundary, x
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Ints
from hotpot_core.placing import Placement

ANGLE, SHIFT, LOG_WIDTH, TILT, BIAS, PARAMS = range(6)

_FREE = (1e-9, np.inf)
#: How many placements are screened, and over what widths.
_TRIALS, _WIDTHS = 400, (0.1, 2.0)
#: How many rivals of a fitted curve are raced, out of how many.
_RIVALS, _RIVAL_TRIALS = 8, 2400
_TALLEST = 1e12


def is_straight(shape: Boundary) -> bool:
    return shape.has_closed_form and not (shape.is_condition or shape.expr.has(x))


class TurnedCurve(Turned):
    columns = (_FREE, (0.5, 6), (0.3, 5), _FREE, _FREE)

    def _f(self, along: Floats, values: Mapping[str, Any]) -> Floats:
        return inside_domain(self.smooth, along, values, 1e-4).clip(-_TALLEST, _TALLEST)

    def _frame(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats, Floats]:
        """Return u, v and the curve's own x."""
        angle, shift, log_width = thetas.T[:TILT, :, None]
        cos, sin = np.cos(angle), np.sin(angle)
        u, v = at[0] * cos + at[1] * sin, at[1] * cos - at[0] * sin
        return u, v, (u - shift) * np.exp(-log_width)

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        _, v, along = self._frame(thetas, at)
        tilt, bias = thetas.T[TILT:PARAMS, :, None]
        return np.asarray(
            np.sin(tilt) * self._f(along, self.values(thetas)) + bias - np.cos(tilt) * v
        )

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        (u, v, along), values = self._frame(thetas, at), self.values(thetas)
        log_width, tilt, bias = thetas.T[LOG_WIDTH:PARAMS, :, None]
        f, rise, gain = self._f(along, values), np.sin(tilt), np.cos(tilt)
        # A difference, not sympy's derivative, so that callables are served too.
        slope = (self._f(along + self.step, values) - f) * (rise / self.step)
        slopes = np.empty((*thetas.shape, f.shape[1]))
        slopes[:, SHIFT] = slope * -np.exp(-log_width)
        slopes[:, ANGLE] = gain * u - slopes[:, SHIFT] * v
        slopes[:, LOG_WIDTH] = -slope * along
        slopes[:, TILT], slopes[:, BIAS] = gain * f + rise * v, 1
        for column, (name, unit) in enumerate(
            zip(self.shape.free, self.units, strict=True), PARAMS
        ):
            step = (
                self.step
                * unit
                * np.where(values[name] + self.step * unit > self.highest[column], -1, 1)
            )
            nudged = self._f(along, values | {name: values[name] + step})
            slopes[:, column] = (nudged - f) * (rise / step)
        return rise * f + bias - gain * v, slopes

    def is_broken(self, thetas: Floats) -> Any:
        # The exact angle will swing the curve round the whole disc, so it must exist there.
        shift, log_width = thetas.T[SHIFT:TILT, :, None]
        ends = ([-self.reach, self.reach] - shift) * np.exp(-log_width)
        return np.isnan(self._f(ends, self.values(thetas))).any(axis=1)

    def starts(self, points: Points, count: int) -> Starts:
        at, votes = self.coordinates(points), points.votes
        # The best straight line is always a start: it suits any units, and keeps a rare class.
        a, b, c = logistic(np.array([[*at, np.ones(len(points))]]), votes, steps=10)[0][0]
        straight = self.usual.copy()
        straight[[ANGLE, BIAS]] = np.arctan2(a, -b), c / (np.hypot(a, b) or 1)
        thetas, height = self._trials(_TRIALS // (8 if is_straight(self.shape) else 1))
        with np.errstate(all="ignore"):
            _, v, along = self._frame(thetas.astype(np.float32), single(at))
            f: Array = self._f(along, self.shape.defaults).astype(np.float32)
        is_whole = ~np.isnan(f).any(axis=1)
        thetas, f, v, height = thetas[is_whole], f[is_whole], v[is_whole], height[is_whole]
        if not len(thetas):
            return Starts(straight[None], thetas)
        # Each trial's curve is given about unit height among the bulk of the points.
        bulk = np.hypot(*at) < 2
        sizes = np.maximum(np.sqrt(np.square(f[:, bulk].clip(-1e3, 1e3)).mean(axis=1)), 1e-3)
        f /= sizes[:, None]

        def placed(rows: Ints, rise: Floats, gain: Floats, bias: Floats) -> Floats:
            found, rise = thetas[rows], rise / sizes[rows]
            found[:, TILT] = np.arctan2(rise, gain)
            found[:, BIAS] = bias / (np.hypot(rise, gain) + 1e-9)
            return found

        rise = (0.5 * np.tan(0.9 * np.pi * (height - 0.5))).astype(np.float32)
        errors, sides, cuts = _best_cuts(rise[:, None] * f - v, points)
        rows = np.argsort(errors.round(6), kind="stable")[
            : 2 if is_straight(self.shape) else count // 3
        ]
        accurate = placed(rows, (sides * rise)[rows], sides[rows], -(sides * cuts)[rows])
        if is_straight(self.shape):
            return Starts(straight[None], accurate)
        design = np.stack([f, -v, np.ones_like(v)], axis=1)
        rows = np.argsort(logistic(design, votes, steps=1)[1].round(5), kind="stable")[: 3 * count]
        coefficients, losses = logistic(design[rows], votes, steps=6)
        best = np.argsort(losses.round(5), kind="stable")[: count - len(accurate) - 1]
        return Starts(np.vstack([straight, placed(rows[best], *coefficients[best].T)]), accurate)

    def rivals(self, theta: Floats, points: Points) -> Floats:
        if is_straight(self.shape):
            return np.empty((0, len(theta)))
        at = self.coordinates(points)
        order = np.argsort(np.abs(self.margin(theta[None], at)[0]), kind="stable")
        near = points[order[: min(max(len(points) // 2, 30), 300)]]
        partners, gaps = nearest_of_other_class(near)
        closest = np.argsort(gaps, kind="stable")[: max(len(near) // 7, 8)]
        edge = (near.plane[closest] + near.plane[partners[closest]]) / 2
        thetas = self._trials(_RIVAL_TRIALS, reach=1.3)[0]
        thetas[:, PARAMS:] = theta[PARAMS:]
        thetas = thetas[np.argsort(thetas[:, ANGLE])]
        _, v, along = self._frame(thetas.astype(np.float32), single((edge.real, edge.imag)))
        # Least squares gives the height and offset that pass between unlike neighbours.
        f = self._f(along, self.plain_values(theta))
        df, dv = f - f.mean(axis=1, keepdims=True), v - v.mean(axis=1, keepdims=True)
        height = np.nan_to_num((df * dv).sum(axis=1) / ((df * df).sum(axis=1) + 1e-12))
        misses = np.nan_to_num(np.square(dv - height[:, None] * df).sum(axis=1), nan=np.inf)
        thetas[:, TILT] = np.arctan(height)
        thetas[:, BIAS] = np.cos(thetas[:, TILT]) * (v.mean(axis=1) - height * f.mean(axis=1))
        # The best in each range of angles, or all would be this same placement.
        ranges = misses.round(6).reshape(3 * _RIVALS, -1)
        best = ranges.argmin(axis=1) + ranges.shape[1] * np.arange(len(ranges))
        thetas = thetas[best[np.argsort(ranges.min(axis=1), kind="stable")[:_RIVALS]]]
        scores = agreement(self.margin(thetas, at), points)
        thetas[scores < 0, TILT] += np.pi
        thetas[scores < 0, BIAS] *= -1
        return np.asarray(thetas)

    def _trials(self, count: int, reach: float = 1.0) -> tuple[Floats, Floats]:
        """Return placements spread over angles, shifts and widths, and a spare number for each."""
        # Tilt takes either sign, so a symmetric curve repeats itself after half a turn.
        turns = 1 if symmetry(self.shape, self.shape.defaults) else 2
        angle, shift, width, spare = scattered(count * turns, 4)
        thetas = np.tile(self.usual, (len(angle), 1))
        thetas[:, ANGLE], thetas[:, SHIFT] = np.pi * turns * angle, reach * (2 * shift - 1)
        thetas[:, LOG_WIDTH] = np.log(_WIDTHS[0]) + width * np.log(reach * _WIDTHS[1] / _WIDTHS[0])
        return thetas, spare

    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        theta = self.usual.copy()
        theta[[ANGLE, TILT]] = angle, np.pi / 4 if positive_is_inside else -3 * np.pi / 4
        return theta

    def located(self, theta: Floats) -> Located:
        angle, shift, log_width, tilt, bias = theta[:PARAMS].tolist()
        values, rise, gain = self.plain_values(theta), np.sin(tilt), np.cos(tilt)
        gain = np.copysign(max(abs(gain), 1e-6 * np.hypot(rise, bias)), gain)
        sizes = (shift, float(bias / gain), float(np.exp(log_width)), float(rise / gain))
        if is_straight(self.shape):  # a straight line has neither width nor height
            level = float(self.shape(0.0, **values))
            sizes = (0.0, sizes[1] + (sizes[3] - 1) * level, 1.0, 1.0)
        at = Placement(self.centre, self.scale, float(np.degrees(angle)), *sizes)
        return Located(self.shape, values, at, bool(gain > 0))


def _best_cuts(heights: Array, points: Points) -> tuple[Floats, Floats, Floats]:
    """Return each row's fewest errors, the side of the positive class, and where to cut."""
    order = np.argsort(heights, axis=1)
    rows, (negative, positive) = np.arange(len(order)), points.class_weights
    beneath = np.cumsum(points.votes[order[:, :-1]], axis=1)
    at = np.abs(2 * beneath + (negative - positive)).argmax(axis=1)
    if_above, if_below = negative + beneath[rows, at], positive - beneath[rows, at]
    cuts = heights[rows, order[rows, at]] / 2 + heights[rows, order[rows, at + 1]] / 2
    return np.minimum(if_above, if_below), np.where(if_above <= if_below, 1.0, -1.0), cuts
