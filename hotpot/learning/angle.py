"""The exact angle: all of ``learn="angle"``, and the last step of ``learn="all"``."""

from dataclasses import replace

import numpy as np

from hotpot.learning.family import Located
from hotpot.rules import Region
from hotpot_core import CurveError
from hotpot_core.angle import Points, best_angle, turn
from hotpot_core.arrays import Pair
from hotpot_core.placing import Placement, placed

Extent = tuple[Pair, Pair]


def onto_unit_square(extent: Extent) -> Placement:
    (low1, high1), (low2, high2) = np.divide(extent, 2).tolist()
    return Placement((low1 + high1, low2 + high2), (high1 - low1, high2 - low2))


def turned_exactly(located: Located, points: Points, extent: Extent) -> tuple[Located, float]:
    """Return a placed shape turned to its exactly best angle, and the weight it gets right."""
    shape, values, at = located[:3]
    points = replace(points, centre=at.centre, scale=at.scale)
    corner = np.abs((np.transpose(extent) - at.centre) / at.scale).max(axis=0)
    try:  # the corners' reach saves a pass over the rows, unless the curve breaks before it
        edge = placed(shape, values, at, reach := float(np.hypot(*corner)) or 1.0)
    except CurveError:
        edge = placed(shape, values, at, reach := points.reach)
    choice = best_angle(points, edge, reach)
    at, is_inside = replace(at, angle=choice.angle), choice.positive_is_inside
    return located._replace(placement=at, positive_is_inside=is_inside), choice.correct


def unscaled(at: Placement) -> Placement:
    """Express a placement with equal scales about the origin of the features themselves."""
    unit = at.scale[0]
    along, across = np.dot(turn(at.angle, (1, 1)), at.centre).tolist()
    sizes = (along + unit * at.shift, across + unit * at.offset, unit * at.width, unit * at.height)
    return Placement((0.0, 0.0), (1.0, 1.0), at.angle, *sizes)


def no_worse_than_majority(located: Located, points: Points) -> Located:
    """Flatten a curve and give it the best offset, or move a condition away from all the rows."""
    negative, positive = points.class_weights
    if located.shape.is_condition:
        at = located.placement
        far = 1e3 * (abs(at.height) + replace(points, centre=at.centre, scale=at.scale).reach)
        moved = located._replace(placement=replace(at, offset=far))
        is_inside = moved.region.margin(points.columns) >= 0
        side = bool(is_inside[0] == (positive >= negative))
        return (
            moved._replace(positive_is_inside=side)
            if is_inside.all() == is_inside.any()
            else located
        )
    flat = replace(located.placement, height=0.0, offset=0.0)
    heights = -Region.placed(located.shape, located.values, flat).margin(points.columns)
    order = np.argsort(heights)
    heights = heights[order]
    room = max(heights[-1] - heights[0], 1e-6 * np.abs(heights).max(), 1.0)
    cuts = np.append(heights[:-1] / 2 + heights[1:] / 2, heights[-1] + room)
    scores = np.cumsum(points.votes[order])
    correct = np.maximum(negative + scores, positive - scores)
    correct[:-1][np.diff(heights) <= 1e-6 * np.maximum(1, np.abs(heights[1:]))] = -np.inf
    best = len(correct) - 1 - int(correct[::-1].argmax())
    side = bool(negative + scores[best] >= positive - scores[best])
    return located._replace(
        placement=replace(flat, offset=float(cuts[best])), positive_is_inside=side
    )
