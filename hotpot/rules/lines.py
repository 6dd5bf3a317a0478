"""Recognise a straight line, whatever formula it was written with."""

from functools import lru_cache

import numpy as np
import sympy as sp

from hotpot.rules.region import Region
from hotpot.rules.rule import Rule
from hotpot_core import Boundary, x, y
from hotpot_core.arrays import Floats
from hotpot_core.condition import is_strict
from hotpot_core.numeric import evaluator

#: A line is solved for the first feature if it is this many times steeper than the data's diagonal.
STEEP = 100


@lru_cache
def linear_terms(shape: Boundary) -> tuple[sp.Expr, ...] | None:
    """Return the margin's coefficients of x, y and 1, if those are all that it has."""
    if shape.domain or shape.covariates or len(shape.edges) != 1:
        return None
    return factors_of_line(shape.edges[0])


def factors_of_line(edge: sp.Expr) -> tuple[sp.Expr, ...] | None:
    if not edge.is_polynomial(x, y) or sp.total_degree(edge, x, y) > 1:
        return None
    return edge.diff(x), edge.diff(y), sp.S(edge.xreplace({x: 0, y: 0}))


def coefficients(region: Region) -> Floats | None:
    """Return (p, q, r) if the margin is ``p*u + q*v + r``."""
    if not region.height:
        return np.array([0.0, -1, 0])
    if (terms := linear_terms(region.shape)) is None:
        return None
    p, q, r = (float(evaluator(each)(region.values)) for each in terms)
    return np.array([region.height * p, q, region.height * r])


def is_vertical(line: Floats, box: Floats) -> bool:
    """Whether an upright line, in which both features stand, is too steep to solve for y."""
    across, up = np.abs(line[:2]) * np.ptp(box, axis=1)
    return bool(across > STEEP * up > 0)


def power_law(rule: Rule, region: Region) -> tuple[float, float, str] | None:
    """For a line on log axes, return c, k and the sign for which it holds ``y sign c*x**k``."""
    if rule.axes != ("log", "log") or (line := coefficients(region)) is None:
        return None
    across, up = rates = line[:2] @ np.array(region.frame[1:])
    if not up:
        return None
    level = np.clip((rates @ region.frame.origin - line[2]) / up, -300, 300)
    has_edge = not (region.shape.is_condition and is_strict(region.shape.expr))
    sign = ">" if bool(up > 0) == region.is_inside else "<"
    if has_edge == region.is_inside:
        sign += "="
    # These keep one digit more than the line's own constants have.
    constants = (*region.values.values(), *region.frame.origin)
    count = 1 + max(len(f"{abs(each):.12g}".replace(".", "").strip("0")) for each in constants)
    size, exponent = (float(f"{each:.{max(count, 3)}g}") for each in (10**level, -across / up))
    return size, exponent, sign
