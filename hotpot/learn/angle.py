"""``learn="angle"``, which is also the last step of ``learn="all"``."""

from dataclasses import replace
from typing import NamedTuple

from hotpot.rule import Placement
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points, best_angle
from hotpot_core.arrays import Curve, Floats
from hotpot_core.gaps import require_unbroken


class Learned(NamedTuple):
    values: dict[str, float]
    placement: Placement
    second_is_below: bool


def placed_curve(curve: Boundary, values: dict[str, float], at: Placement, reach: float) -> Curve:
    """Return v as a function of u, once it is known to be unbroken as far as the points reach."""
    if at.height == 0:
        return lambda u: 0 * u + at.offset
    require_unbroken(curve, values, (-reach - at.shift) / at.width, (reach - at.shift) / at.width)

    def placed(u: Floats) -> Floats:
        return at.height * curve((u - at.shift) / at.width, **values) + at.offset

    is_plain = (at.shift, at.offset, at.width, at.height) == (0, 0, 1, 1)
    return (lambda u: curve(u, **values)) if is_plain else placed


def learn_angle(
    points: Points, box: Points, curve: Boundary, values: dict[str, float], at: Placement
) -> Learned:
    """Turn a placed curve to its exactly best angle. ``box`` holds the data's corners."""
    points, box = (replace(each, centre=at.centre, scale=at.scale) for each in (points, box))
    try:  # the corners' reach saves a pass over the rows, unless the curve breaks before it
        placed, reach = placed_curve(curve, values, at, box.reach), box.reach
    except CurveError:
        placed, reach = placed_curve(curve, values, at, points.reach), points.reach
    choice = best_angle(points, placed, reach)
    return Learned(values, replace(at, angle=choice.angle), choice.second_is_below)
