"""The exact angle: all of ``learn="angle"``, and a check on a poor fit of ``learn="all"``."""

from dataclasses import replace

import numpy as np

from hotpot.learning.samples.sample import Extent
from hotpot.learning.search.family import Located
from hotpot.measuring.targets import Target
from hotpot_core import CurveError
from hotpot_core.angle import Points, angle_profile, best_angle, principal, turn
from hotpot_core.angle.choice import NARROW
from hotpot_core.placing import Placement, placed


def onto_unit_square(extent: Extent) -> Placement:
    (low1, high1), (low2, high2) = np.divide(extent, 2).tolist()
    return Placement((low1 + high1, low2 + high2), (high1 - low1, high2 - low2))


def turn_exactly(located: Located, points: Points, extent: Extent) -> tuple[Located, float]:
    """Return a placed shape turned to its exactly best angle, and the weight it gets right."""
    shape, values, at, *_ = located
    points = replace(points, centre=at.centre, scale=at.scale)
    corner = np.abs((np.transpose(extent) - at.centre) / at.scale).max(axis=0)
    try:  # the corners' reach saves a pass over the rows, unless the curve breaks before it
        edge = placed(shape, values, at, reach := float(np.hypot(*corner)) or 1.0)
    except CurveError:
        edge = placed(shape, values, at, reach := points.reach)
    choice = best_angle(points, edge, reach)
    at, is_inside = replace(at, angle=choice.angle), choice.positive_is_inside
    return located._replace(placement=at, positive_is_inside=is_inside), choice.correct


def turn_to_target(
    located: Located, points: Points, target: Target, unit: float
) -> tuple[Located, float]:
    """Return the angle and side with the most merit, from the exact counts at every angle."""
    shape, values, at, *_ = located
    points = replace(points, centre=at.centre, scale=at.scale)
    edge, (negative, positive) = placed(shape, values, at, points.reach), points.class_weights
    arcs, both = (
        angle_profile(replace(points, weights=w), edge)
        for w in (points.votes.clip(0), np.abs(points.votes))
    )
    true, false, widths = arcs.scores, arcs.scores - both.scores, arcs.ends - arcs.starts
    sides = [(true, false), (positive - true, negative - false)]
    each = [target.merit(*side, points.class_weights, unit) for side in sides]
    merits = np.where(widths > NARROW, each, -1)
    side, arc = np.unravel_index(((merits == merits.max()) * widths).argmax(), merits.shape)
    angle = principal(float(np.degrees(arcs.starts[arc] + widths[arc] / 2)))
    turned = located._replace(placement=replace(at, angle=angle), positive_is_inside=not side)
    return turned, float(merits.max())


def unscaled(at: Placement) -> Placement:
    """Express a placement with equal scales about the origin of the features themselves."""
    unit = at.scale[0]
    along, across = np.dot(turn(at.angle, (1, 1)), at.centre).tolist()
    sizes = (along + unit * at.shift, across + unit * at.offset, unit * at.width, unit * at.height)
    return Placement((0.0, 0.0), (1.0, 1.0), at.angle, *sizes)
