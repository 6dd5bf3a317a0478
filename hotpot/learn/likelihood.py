"""The smooth stand-in for accuracy that ``learn="all"`` descends, for many starts at once.

A point's log-odds of the second class is ``rise * f((u - shift)/width) + bias - gain * v``.
A learned share of labels is taken to be noise, which bounds the harm any one row can do.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from hotpot_core import Boundary, FormulaError
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: The columns of a state; the curve's free parameters follow, each in its own unit.
ANGLE, SHIFT, LOG_WIDTH, RISE, BIAS, GAIN, NOISE, PARAMS = range(8)

# A light Gaussian prior on each column, as a precision, so that separable data has an optimum.
_PRECISION = [1e-9, 0.5, 0.5, 0.0005, 1e-9, 0.0005, 0.5]
_PARAM_PRECISION = 0.2
_USUAL_NOISE = -3.0
_LOWEST = [-np.inf, -6, -4, -np.inf, -np.inf, -np.inf, -14]
_HIGHEST = [np.inf, 6, 4, np.inf, np.inf, np.inf, 1.5]
_STEP = 1e-5
_ROUNDING = sp.Rational(1, 50)
_TALLEST = 1e4


def inside_domain(curve: Boundary, x: Floats, values: Mapping[str, Any], inset: float) -> Floats:
    """Evaluate for arrays of parameters, stopping just short of a domain's edges."""
    if curve.domain is not None:
        with np.errstate(all="ignore"):
            low, high = curve.interval.edges(values)
        x = np.minimum(np.maximum(x, low + inset), high - inset)
    return curve.formula_at(x, values)


@lru_cache(maxsize=64)
def rounded(curve: Boundary) -> Boundary:
    """Return the curve with its corners rounded off.

    Descent along a cusp is chaotic: a change of units in the last digit would change the model.
    """
    if not curve.has_closed_form or not curve.expr.has(sp.Abs, sp.sign, sp.Max, sp.Min):
        return curve

    def size(z: sp.Expr) -> sp.Expr:
        return sp.sqrt(z**2 + _ROUNDING**2)

    def larger(a: sp.Expr, *rest: sp.Expr) -> sp.Expr:
        b = larger(*rest) if len(rest) > 1 else rest[0]
        # (a + b + size(a - b))/2, written so that nothing cancels far from the corner.
        return sp.Max(a, b) + _ROUNDING**2 / (2 * (size(a - b) + abs(a - b)))

    expr = curve.expr.replace(sp.Abs, size).replace(sp.sign, lambda z: z / size(z))
    expr = expr.replace(sp.Max, larger).replace(sp.Min, lambda *zs: -larger(*(-z for z in zs)))
    try:
        return replace(curve, formula=expr)
    except FormulaError:  # too long
        return curve


class Likelihood:
    """The penalised negative log-likelihood of a curve on weighted points worth ``rows`` rows."""

    def __init__(self, curve: Boundary, points: Points, rows: float, reach: float) -> None:
        assert points.weights is not None
        self.curve, self.reach = rounded(curve), reach
        self.first, self.second = points.columns
        self.sign = points.is_second * 2.0 - 1
        self.weights = points.weights * (rows / points.weights.sum())
        free = list(curve.free.values())
        self.units = np.array([min(np.ptp(p.bounds) / 2, max(abs(p.value), 0.5)) for p in free])
        self.usual = np.array([0] * NOISE + [_USUAL_NOISE] + [p.value for p in free], float)
        self.lowest = np.array(_LOWEST + [p.bounds[0] for p in free])
        self.highest = np.array(_HIGHEST + [p.bounds[1] for p in free])
        self.precision = np.concatenate([_PRECISION, _PARAM_PRECISION / self.units**2])

    def values(self, states: Floats) -> dict[str, Any]:
        free = {name: states[:, PARAMS + i, None] for i, name in enumerate(self.curve.free)}
        return {**self.curve.defaults, **free}

    def shape(self, x: Floats, values: Mapping[str, Any]) -> Floats:
        return inside_domain(self.curve, x, values, 1e-4).clip(-_TALLEST, _TALLEST)

    def at(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each state's loss, gradient and Fisher information."""
        angle, shift, log_width, rise, bias, gain, noise = states.T[:PARAMS, :, None]
        cos, sin, narrowing = np.cos(angle), np.sin(angle), np.exp(-log_width)
        u, v = self.first * cos + self.second * sin, self.second * cos - self.first * sin
        x, values = (u - shift) * narrowing, self.values(states)
        f = self.shape(x, values)
        # A difference, not sympy's derivative, so that callables are served too.
        slope = (self.shape(x + _STEP, values) - f) * (rise / _STEP)

        jacobian = np.empty((len(states), states.shape[1], len(self.sign)))
        jacobian[:, SHIFT] = slope * -narrowing
        jacobian[:, ANGLE] = gain * u - jacobian[:, SHIFT] * v
        jacobian[:, LOG_WIDTH] = -slope * x
        jacobian[:, RISE], jacobian[:, BIAS], jacobian[:, GAIN], jacobian[:, NOISE] = f, 1, -v, 0
        for i, name in enumerate(self.curve.free):
            step = _STEP * self.units[i]
            step = np.where(values[name] + step > self.highest[PARAMS + i], -step, step)
            moved = self.shape(x, values | {name: values[name] + step})
            jacobian[:, PARAMS + i] = (moved - f) * (rise / step)

        odds = ((rise * f + bias - gain * v) * self.sign).clip(-40, 40)
        clean, flips = 1 / (1 + np.exp(-odds)), 0.5 / (1 + np.exp(-noise))
        right = flips + (1 - 2 * flips) * clean
        # From here the Jacobian is that of `right`, times the root of the row's information.
        root = np.sqrt(self.weights / (right * (1 - right)))
        jacobian *= ((1 - 2 * flips) * clean * (1 - clean) * self.sign * root)[:, None]
        jacobian[:, NOISE] = (1 - 2 * clean) * (flips * (1 - 2 * flips)) * root

        excess = states - self.usual
        loss = (self.precision * excess**2).sum(axis=1) / 2 - (np.log(right) * self.weights).sum(1)
        gradient = self.precision * excess - (jacobian @ ((1 - right) * root)[..., None])[..., 0]
        information = jacobian @ jacobian.transpose(0, 2, 1) + np.diag(self.precision)
        # The exact angle will swing the curve round the whole disc, so it must exist there.
        ends = self.shape(([-self.reach, self.reach] - shift) * narrowing, values)
        loss[~np.isfinite(loss + gradient.sum(axis=1) + ends.sum(axis=1))] = np.inf
        return loss, gradient, information

    def descend(self, states: Floats, steps: int, damping: float) -> tuple[Floats, Floats]:
        """Take Levenberg-Marquardt steps from every state; return states and losses, best first."""
        dampings, identity = np.full(len(states), damping), np.eye(states.shape[1])
        states = states.copy()
        with np.errstate(all="ignore"):
            loss, gradient, information = self.at(states)
            for _ in range(steps):
                is_pinned = np.where(gradient > 0, states <= self.lowest, states >= self.highest)
                is_held = is_pinned | np.isinf(loss)[:, None]
                system = information * (1 + dampings[:, None, None] * identity)
                system = np.where(is_held[:, None] | is_held[..., None], identity, system)
                pull = np.where(is_held, 0, gradient)
                move = np.linalg.solve(system, pull[..., None])[..., 0]
                if (move * pull).sum(axis=1).max() < 1e-4:
                    break
                trial = (states - move).clip(self.lowest, self.highest)
                outcome = self.at(trial)
                is_better = outcome[0] < loss
                olds = (states, loss, gradient, information)
                for old, new in zip(olds, (trial, *outcome), strict=True):
                    old[is_better] = new[is_better]
                dampings = np.where(is_better, dampings / 5, dampings * 8).clip(1e-9)
        # Rounded, so that starts which reach the same curve stay in their first order.
        order = np.argsort(loss.round(3), kind="stable")
        return states[order], loss[order]
