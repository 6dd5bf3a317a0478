"""What blurs a boundary, and so what a row's margin must be divided by.

Noise is the same all along the boundary, or multiplies one feature, or is in both features. The
last blurs the margin m by ``hypot(s1 * dm/dx1, s2 * dm/dx2)``, to first order, so the margin is
taken over that: Sampson's distance.
"""

from functools import lru_cache

import numpy as np
import sympy as sp

from hotpot.learning.search.family import log_ratio
from hotpot.rules import Columns, Region
from hotpot_core import Boundary, x, y
from hotpot_core.arrays import Floats, Pair
from hotpot_core.numeric import evaluator
from hotpot_core.vocabulary import JUMPING


def standardised_margin(
    region: Region, margin: Floats, at: Columns, is_proportional: bool, noise: Pair | None
) -> Floats:
    """Return what the link takes. ``noise`` is that of the two features, on their axes."""
    if is_proportional:
        return log_ratio(region.shape, margin, at)
    if noise is None:
        return margin
    first, second = gradient(region, at)
    with np.errstate(all="ignore"):
        found = margin / np.hypot(noise[0] * first, noise[1] * second)
    return np.where(np.isnan(found), margin, found)


def gradient(region: Region, at: Columns) -> Columns:
    """Return the margin's derivatives by the two features, for a shape with `derivatives`."""
    formulas, frame = derivatives(region.shape), region.frame
    assert formulas
    with np.errstate(all="ignore"):
        u, v = frame.of(at)
        values = {**region.values, "x": u, "y": v}
        by_u, by_v = (np.broadcast_to(evaluator(each)(values), u.shape) for each in formulas)
        if not region.shape.is_condition:
            by_u = by_u * region.height
        elif region.scales:
            by_u, by_v = by_u * region.scales[0], by_v * region.scales[0]
        return by_u * frame.u[0] + by_v * frame.v[0], by_u * frame.u[1] + by_v * frame.v[1]


@lru_cache
def derivatives(shape: Boundary) -> tuple[sp.Expr, sp.Expr] | None:
    """Return those of a shape's margin by its own x and y, if it is one smooth, bent edge.

    On a straight edge the gradient is constant, and at a corner a contour would break.
    """
    if not shape.has_closed_form or shape.domain or shape.covariates or len(shape.edges) != 1:
        return None
    if shape.edges[0].has(sp.Abs, sp.Max, sp.Min, *JUMPING):
        return None
    # The same function, but its derivative does not overflow.
    z = sp.Wild("z")
    edge = shape.edges[0].replace(1 / (1 + sp.exp(z)), (1 - sp.tanh(z / 2)) / 2)
    by_x, by_y = (sp.powsimp(edge.diff(variable)) for variable in (x, y))
    return (by_x, by_y) if by_x.has(x, y) or by_y.has(x, y) else None
