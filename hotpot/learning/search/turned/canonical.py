"""One description for one boundary. A symmetric shape has several."""

from dataclasses import replace

import numpy as np

from hotpot.learning.search.family import Located
from hotpot.learning.search.turned.base import symmetry
from hotpot.rules import Region
from hotpot.rules.ellipse import as_ellipse
from hotpot_core.angle import principal
from hotpot_core.placing import Placement

_QUARTER = 90


def canonical(located: Located) -> Located:
    """Give an even shape a positive height, and others an angle in (-90, 90] if they allow it."""
    shape, values, at, is_inside, _ = located
    at = replace(at, angle=principal(at.angle))
    ellipse = as_ellipse(Region(shape, values))
    if ellipse and not (ellipse.centre.any() or ellipse.form[0, 1]):
        # Its longer axis lies along u.
        ratio, at = float(np.divide(*ellipse.half_widths)), replace(at, height=abs(at.height))
        if at.height > ratio * at.width:
            at = replace(_turned(at, 1), width=at.height / ratio, height=at.width * ratio)
        return located._replace(placement=at if _is_upright(at) else _turned(at, 2))
    kind = symmetry(shape, values)
    if kind == "odd" and not _is_upright(at):
        at, is_inside = _turned(at, 2), not is_inside
    elif kind == "even" and at.height < 0:
        at, is_inside = replace(_turned(at, 2), height=-at.height), is_inside == shape.is_condition
    return located._replace(placement=at, positive_is_inside=is_inside)


def _is_upright(at: Placement) -> bool:
    return -_QUARTER < at.angle <= _QUARTER


def _turned(at: Placement, quarters: int) -> Placement:
    """Turn u and v, and leave the shape's origin where it is."""
    for _ in range(quarters):
        at = replace(at, angle=principal(at.angle + _QUARTER), shift=at.offset, offset=0 - at.shift)
    return at
