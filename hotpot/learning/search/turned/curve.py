"""A turned curve. Its margin is ``sin(tilt) * f((u - shift)/width) + bias - cos(tilt) * v``.

The height is tan(tilt), so the descent can pass through a flat curve and an infinitely tall one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp

from hotpot.learning.inference.prior import ANGLE, FIXED, OFFSET, periodic
from hotpot.learning.search.family import (
    DIFFERENCE_STEP,
    LARGEST_MARGIN,
    TINY,
    Located,
    agreement,
    inside_domain,
    lowest,
    nearest_of_other_class,
    scattered,
)
from hotpot.learning.search.screening import RANKING_STEPS, logistic, regression_line
from hotpot.learning.search.turned.base import (
    LOG_SIZE,
    PLACE,
    TRIALS,
    Turned,
    log_sizes,
    single,
    symmetry,
)
from hotpot.rules import Columns
from hotpot_core import Boundary, x
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats
from hotpot_core.gaps import may_break, require_unbroken
from hotpot_core.placing import Placement

TURN, SHIFT, LOG_WIDTH, TILT, BIAS, PARAMS = range(6)

#: How far inside its domain a curve is held, in its own x: more than a finite difference's step.
_DOMAIN_INSET = 10 * DIFFERENCE_STEP
#: A vertical tilt has no height, so the published one stops this far short of it.
_LEAST_COSINE = 1e-6
#: Added to a trial curve's mean height, which is zero if it is flat among the rows.
_LEAST_HEIGHT = 1e-5
#: Points within this radius, in scaled units, are the bulk: four standard deviations.
_BULK_RADIUS = 2
#: The ends of the chord that the sampler holds steady, in u: the middle of the data.
_CHORD = np.array([-1, 1]) / 2
#: A slope is taken across this much of a curve with corners. Descent along a cusp is otherwise
#: chaotic: a change of units in the last digit would change the model.
_ACROSS = 0.02


def is_straight(shape: Boundary) -> bool:
    return len(shape.variables) == len(shape.edges) == 1 and not shape.expr.has(x)


class TurnedCurve(Turned):
    def __init__(self, shape: Boundary, points: Points) -> None:
        # Tilt takes either sign, so a symmetric curve repeats itself after half a turn.
        self.half_turns = 1 if symmetry(shape, shape.defaults) else 2
        bent = (periodic(np.pi * self.half_turns), PLACE, LOG_SIZE, ANGLE)
        placing = (ANGLE, FIXED, FIXED, FIXED) if is_straight(shape) else bent
        super().__init__(shape, points, (*placing, OFFSET))
        self.has_one_peak = is_straight(shape)
        self.has_corners = shape.has_closed_form and shape.expr.has(sp.Abs, sp.sign, sp.Max, sp.Min)

    def _f(self, along: Floats, values: Mapping[str, Any]) -> Floats:
        return inside_domain(self.shape, along, values, _DOMAIN_INSET).clip(
            -LARGEST_MARGIN, LARGEST_MARGIN
        )

    def _frame(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats, Floats]:
        """Return u, v and the curve's own x."""
        angle, shift, log_width = thetas.T[:TILT, :, None]
        cos, sin = np.cos(angle), np.sin(angle)
        u, v = at[0] * cos + at[1] * sin, at[1] * cos - at[0] * sin
        return u, v, (u - shift) * np.exp(-log_width)

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        _, v, along = self._frame(thetas, at)
        tilt, bias = thetas.T[TILT:PARAMS, :, None]
        f = self._f(along, self.values(thetas))
        return np.asarray(np.sin(tilt) * f + bias - np.cos(tilt) * v)

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        (u, v, along), values = self._frame(thetas, at), self.values(thetas)
        log_width, tilt, bias = thetas.T[LOG_WIDTH:PARAMS, :, None]
        f, rise, gain = self._f(along, values), np.sin(tilt), np.cos(tilt)
        # A difference, not sympy's derivative, so that callables are served too.
        if self.has_corners:
            ahead, behind = (self._f(along + way * _ACROSS, values) for way in (1, -1))
            slope = (ahead - behind) * (rise / (2 * _ACROSS))
        else:
            slope = (self._f(along + DIFFERENCE_STEP, values) - f) * (rise / DIFFERENCE_STEP)
        slopes = np.empty((*thetas.shape, f.shape[1]))
        slopes[:, SHIFT] = slope * -np.exp(-log_width)
        slopes[:, TURN] = gain * u - slopes[:, SHIFT] * v
        slopes[:, LOG_WIDTH] = -slope * along
        slopes[:, TILT], slopes[:, BIAS] = gain * f + rise * v, 1
        for column, name in enumerate(self.shape.free, PARAMS):
            _, unit, _, high, _ = self.prior.coordinates[column]
            step = (
                DIFFERENCE_STEP
                * unit
                * np.where(values[name] + DIFFERENCE_STEP * unit > high, -1, 1)
            )
            nudged = self._f(along, values | {name: values[name] + step})
            slopes[:, column] = (nudged - f) * (rise / step)
        return rise * f + bias - gain * v, slopes

    def is_broken(self, thetas: Floats) -> Any:
        if not may_break(self.shape):
            return False
        # The exact angle swings the curve round the whole disc, so it must exist there.
        shift, log_width = thetas.T[SHIFT:TILT, :, None]
        with np.errstate(all="ignore"):
            ends = ([-self.reach, self.reach] - shift) * np.exp(-log_width)
            return np.isnan(self._f(ends, self.values(thetas))).any(axis=1)

    def steadied(self, thetas: Floats, at: Columns) -> Floats:
        """The first is kept as it is. The others are turned and moved to follow its chord."""
        if len(self.prior.free) < PARAMS:
            return thetas
        shift, log_width, tilt = thetas.T[SHIFT:BIAS]
        ends = self._f((_CHORD - shift[:, None]) * np.exp(-log_width)[:, None], self.values(thetas))
        chords = np.arctan2(np.sin(tilt) * np.diff(ends)[:, 0], np.cos(tilt) * np.ptp(_CHORD))
        moved = thetas.copy()
        moved[:, TURN] -= (chords - chords[0] + np.pi) % (2 * np.pi) - np.pi
        levels = self.margin(moved, at).mean(axis=1) - thetas[:, BIAS]
        moved[:, BIAS] -= levels - levels[0]
        return moved

    def sliding_step(self, theta: Floats, points: Points) -> Floats:
        is_exact = BIAS in self.prior.free
        return np.eye(len(theta))[BIAS] if is_exact else super().sliding_step(theta, points)

    def require_defined(self) -> None:
        require_unbroken(self.shape, self.shape.defaults, -self.reach, self.reach)

    def starts(self, points: Points, count: int, side: int) -> Floats:
        """Given the angle, shift and width, the tilt and bias are a logistic regression."""
        at, signed_weights = self.coordinates(points), points.votes
        # The best straight line is always a start: it suits any units, and keeps a rare class.
        straight = self.prior.centre
        straight[[TURN, BIAS]] = regression_line(at, signed_weights)
        if is_straight(self.shape):
            return straight[None]
        thetas = self._trials(TRIALS)
        _, v, along = self._frame(thetas.astype(np.float32), single(at))
        f = self._f(along, self.shape.defaults).astype(np.float32)
        is_whole = ~np.isnan(f).any(axis=1)
        thetas, f, v = thetas[is_whole], f[is_whole], v[is_whole]
        # Each trial's curve is given about unit height among the bulk of the points.
        sizes = np.abs(f[:, np.hypot(*at) < _BULK_RADIUS]).mean(axis=1) + _LEAST_HEIGHT
        design = np.stack([f / sizes[:, None], -v, np.ones_like(v)], axis=1)
        rows = lowest(logistic(design, signed_weights, steps=1)[1], 2 * count)
        coefficients, losses = logistic(design[rows], signed_weights, RANKING_STEPS)
        best = lowest(losses, count - 1)
        (rise, gain, bias), thetas = coefficients[best].T, thetas[rows[best]]
        rise /= sizes[rows[best]]
        thetas[:, TILT], thetas[:, BIAS] = np.arctan2(rise, gain), bias / np.hypot(rise, gain)
        return np.vstack([straight, np.nan_to_num(thetas)])

    def rivals(self, theta: Floats, points: Points, count: int) -> Floats:
        if is_straight(self.shape):
            return theta[None]
        at = self.coordinates(points)
        near = points[lowest(np.abs(self.margin(theta[None], at)[0]), TRIALS)]
        partners, gaps = nearest_of_other_class(near)
        closest = lowest(gaps, 2 * count)
        edge = (near.plane[closest] + near.plane[partners[closest]]) / 2
        thetas = self._trials(TRIALS * count // 2 * 2)
        thetas[:, PARAMS:] = theta[PARAMS:]
        thetas = thetas[np.argsort(thetas[:, TURN])]
        _, v, along = self._frame(thetas.astype(np.float32), single((edge.real, edge.imag)))
        # Least squares gives the height and offset that pass between unlike neighbours.
        f = self._f(along, self.plain_values(theta))
        df, dv = f - f.mean(axis=1, keepdims=True), v - v.mean(axis=1, keepdims=True)
        height = np.nan_to_num((df * dv).sum(axis=1) / ((df * df).sum(axis=1) + TINY))
        misses = np.nan_to_num(np.square(dv - height[:, None] * df).sum(axis=1), nan=np.inf)
        thetas[:, TILT] = np.arctan(height)
        thetas[:, BIAS] = np.cos(thetas[:, TILT]) * (v.mean(axis=1) - height * f.mean(axis=1))
        # The best in each range of angles, or all would be this same placement.
        ranges = misses.reshape(2 * count, -1)
        best = ranges.argmin(axis=1) + ranges.shape[1] * np.arange(len(ranges))
        thetas = thetas[best[lowest(ranges.min(axis=1), count)]]
        is_reversed = agreement(self.margin(thetas, at), points) < 0
        thetas[is_reversed, TILT] += np.pi
        thetas[is_reversed, BIAS] *= -1
        return np.asarray(thetas)

    def _trials(self, count: int) -> Floats:
        """Return placements spread over angles, shifts and widths."""
        turns = self.half_turns
        angle, shift, width = scattered(count * turns, TILT)
        thetas = np.tile(self.prior.centre, (len(angle), 1))
        thetas[:, TURN], thetas[:, SHIFT] = np.pi * turns * angle, 2 * shift - 1
        thetas[:, LOG_WIDTH] = log_sizes(width)
        return thetas

    def as_given(self, angle: float, positive_is_inside: bool) -> Floats:
        theta = self.prior.centre
        theta[[TURN, LOG_WIDTH, TILT]] = angle, 0, np.arctan(1)
        if not positive_is_inside:
            theta[TILT] -= np.pi
        return theta

    def turned_to(self, theta: Floats, angle: float, is_reversed: bool) -> Floats:
        turned = theta.copy()
        turned[TURN] = angle
        if is_reversed:
            turned[TILT] += np.pi
            turned[BIAS] *= -1
        return turned

    def located(self, theta: Floats) -> Located:
        angle, shift, log_width, tilt, bias = theta[:PARAMS].tolist()
        values, rise, gain = self.plain_values(theta), np.sin(tilt), np.cos(tilt)
        gain = np.copysign(max(abs(gain), _LEAST_COSINE * np.hypot(rise, bias)), gain)
        sizes = (shift, float(bias / gain), float(np.exp(log_width)), float(rise / gain))
        if is_straight(self.shape):  # a straight line has neither width nor height
            level = float(self.shape(0.0, **values))
            sizes = (0.0, sizes[1] + (sizes[-1] - 1) * level, 1.0, 1.0)
        at = Placement(self.centre, self.scale, float(np.degrees(angle)), *sizes)
        return Located(self.shape, values, at, bool(gain > 0))
