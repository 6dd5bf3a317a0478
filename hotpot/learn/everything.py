"""``learn="all"``: place and shape the curve by likelihood, then turn it exactly."""

from dataclasses import replace
from itertools import product

import numpy as np

from hotpot.axes import LINEAR
from hotpot.learn.angle import Learned, learn_angle
from hotpot.learn.likelihood import ANGLE, LOG_WIDTH, NOISE, PARAMS, SHIFT, Likelihood
from hotpot.learn.summary import FEW_ROWS, condensed, gridded, merged, standardised
from hotpot.rule import Placement, Rule
from hotpot_core import Boundary
from hotpot_core.angle import Points, turn
from hotpot_core.arrays import Floats
from hotpot_core.gaps import require_unbroken

_ANGLES_PER_HALF_TURN = 6
_SHIFTS = (-0.4, 0.0, 0.4)
_WIDTHS = (0.5, 1.2)


def learn_all(points: Points, box: Points, curve: Boundary, scale: bool) -> Learned:
    if len(points) <= FEW_ROWS:
        points = merged(points)
    points = standardised(points)
    if not scale:
        points = replace(points, scale=(max(points.scale),) * 2)
    state = _best_state(points, curve)
    angle, shift, log_width, rise, bias, gain = state[:NOISE].tolist()
    gain = float(np.copysign(max(abs(gain), 1e-6 * np.hypot(rise, bias), 1e-9), gain))
    values = curve.defaults | dict(zip(curve.free, state[PARAMS:].tolist(), strict=True))
    shape = (shift, bias / gain, float(np.exp(log_width)), rise / gain)
    at = Placement(points.centre, points.scale, float(np.degrees(angle)), *shape)
    return learn_angle(points, box, curve, values, at if scale else _unscaled(at))


def _best_state(points: Points, curve: Boundary) -> Floats:
    """Race many starts on a coarse summary, and finish the leaders on a fine one."""
    fine = condensed(points, cells=160, limit=100)
    reach = float(np.abs(fine.plane).max())
    coarse = Likelihood(curve, gridded(fine, cells=20, limit=4), min(len(points), 500), reach)
    states, losses = coarse.descend(_starts(curve, coarse.usual), steps=5, damping=0.3)
    if np.isinf(losses[0]):
        require_unbroken(curve, curve.defaults, -reach, reach)
    states, losses = coarse.descend(states[:16], steps=12, damping=0.01)
    is_distinct = np.diff(losses.clip(max=1e300), prepend=-np.inf) > 0.01
    leaders = states[is_distinct & (losses <= losses[0] + 5)][:2]
    finish = Likelihood(curve, fine, min(len(points), 100_000), reach)
    best: Floats = finish.descend(leaders, steps=25, damping=0.001)[0][0]
    return best


def _starts(curve: Boundary, usual: Floats) -> Floats:
    # Rise and gain take either sign, so a symmetric curve repeats itself after half a turn.
    count = _ANGLES_PER_HALF_TURN * (1 if curve.symmetry and not curve.domain else 2)
    angles = (np.arange(count) + 0.25) * np.pi / _ANGLES_PER_HALF_TURN
    grid = np.array(list(product(angles, _SHIFTS, np.log(_WIDTHS))))
    states = np.tile(usual, (len(grid), 1))
    states[:, [ANGLE, SHIFT, LOG_WIDTH]] = grid
    return states


def _unscaled(at: Placement) -> Placement:
    """Express a placement with equal scales about the origin of the features themselves."""
    unit = at.scale[0]
    along, across = np.dot(turn(at.angle, (1, 1)), at.centre).tolist()
    shape = (along + unit * at.shift, across + unit * at.offset, unit * at.width, unit * at.height)
    return Placement((0.0, 0.0), (1.0, 1.0), at.angle, *shape)


def level_with_majority(points: Points, curve: Boundary, learned: Learned) -> Learned:
    """Flatten the curve and give it the best offset, which may put every row on one side."""
    flat = replace(learned.placement, height=0.0, offset=0.0)
    heights = -Rule.placed(curve, learned.values, LINEAR, flat, True).margin(points.columns)
    order = np.argsort(heights)
    heights = heights[order]
    room = max(heights[-1] - heights[0], 1e-6 * np.abs(heights).max(), 1.0)
    cuts = np.append(heights[:-1] / 2 + heights[1:] / 2, heights[-1] + room)
    scores = np.cumsum(points.votes[order])
    first, second = points.class_weights
    correct = np.maximum(first + scores, second - scores)
    correct[:-1][np.diff(heights) <= 1e-6 * np.maximum(1, np.abs(heights[1:]))] = -np.inf
    best = len(correct) - 1 - int(correct[::-1].argmax())
    second_is_below = bool(first + scores[best] >= second - scores[best])
    return Learned(learned.values, replace(flat, offset=float(cuts[best])), second_is_below)
