"""A shape moved and stretched about the pivot that it will turn on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from hotpot_core.angle import Outline, Shape
from hotpot_core.arrays import Floats, Pair
from hotpot_core.boundary import Boundary
from hotpot_core.condition import comparisons
from hotpot_core.gaps import require_unbroken


@dataclass(frozen=True)
class Placement:
    """Where a fit put a shape.

    With ``z = (feature - centre)/scale`` turned by ``angle`` degrees into (u, v), a point is
    below a curve when ``v <= height * f((u - shift)/width) + offset``. A condition is tested
    at ``x = (u - shift)/width`` and ``y = (v - offset)/height``.
    """

    centre: Pair = (0.0, 0.0)
    scale: Pair = (1.0, 1.0)
    angle: float = 0.0
    shift: float = 0.0
    offset: float = 0.0
    width: float = 1.0
    height: float = 1.0


def placed(shape: Boundary, values: Mapping[str, float], at: Placement, reach: float) -> Shape:
    """Return the shape in u and v. A curve must be unbroken as far as the points ``reach``."""

    def field(index: int | None, u: Floats, v: Floats) -> Floats:
        x, y = (u - at.shift) / at.width, (v - at.offset) / at.height
        return (
            shape.margin(x, y, values) if index is None else shape.difference(index, x, y, values)
        )

    def curve(u: Floats) -> Floats:
        f: Floats = shape((u - at.shift) / at.width, **values)
        return at.height * f + at.offset

    if shape.is_condition:
        count = len(comparisons(shape.expr))
        return Outline([partial(field, index) for index in range(count)], partial(field, None))
    if at.height == 0:
        return lambda u: 0 * u + at.offset
    require_unbroken(shape, values, (-reach - at.shift) / at.width, (reach - at.shift) / at.width)
    is_plain = (at.shift, at.offset, at.width, at.height) == (0, 0, 1, 1)
    return partial(shape, **values) if is_plain else curve
