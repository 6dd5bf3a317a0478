"""Recognise an ellipse, whatever formula it was written with."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot.rules.region import Region
from hotpot_core import x, y
from hotpot_core.arrays import Floats
from hotpot_core.numeric import evaluator


class Ellipse(NamedTuple):
    """The points z with ``(z - centre) @ form @ (z - centre) <= 1``, on the rule's axes."""

    centre: Floats
    form: Floats

    @property
    def semi_axes(self) -> Floats:
        """The longer and the shorter."""
        (a, b), (_, c) = self.form
        # The product of the eigenvalues keeps the small one's digits, whatever the units.
        larger = (a + c) / 2 + np.hypot((a - c) / 2, b)
        return np.array([(larger / (a * c - b * b)) ** 0.5, larger**-0.5])

    @property
    def tilt(self) -> float:
        """The longer axis's angle from the first feature's, in degrees."""
        (a, b), (_, c) = self.form
        return float(np.degrees(np.arctan2(-2 * b, c - a)) / 2) + 0.0

    @property
    def half_widths(self) -> Floats:
        """How far it reaches from its centre along each feature."""
        (a, b), (_, c) = self.form
        return np.array([(each / (a * c - b * b)) ** 0.5 for each in (c, a)])


@lru_cache
def _derivatives(edge: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr]] | None:
    """If an edge is a quadratic, return its gradient and its Hessian."""
    if not edge.is_polynomial(x, y):
        return None
    second = sp.hessian(edge, (x, y))
    return None if second.has(x, y) else ([edge.diff(x), edge.diff(y)], list(second))


def as_ellipse(region: Region) -> Ellipse | None:
    """Return the region's edge, if that is one."""
    edges = region.shape.edges
    return ellipse_of(edges[0], region) if len(edges) == 1 and not region.shape.covariates else None


def ellipse_of(edge: sp.Expr, region: Region) -> Ellipse | None:
    """Return the ellipse on which one of a region's edges is zero, if it is one."""
    if not (found := _derivatives(edge)):
        return None
    first, second = found

    def at(expr: sp.Expr, point: Floats) -> float:
        return float(evaluator(expr)({**region.values, "x": point[0], "y": point[1]}))

    middle = np.zeros(2)
    curvature = np.array([at(each, middle) for each in second]).reshape(2, 2)
    if not curvature[0, 0] * curvature[1, 1] > curvature[0, 1] ** 2:
        return None
    middle = -np.linalg.solve(curvature, [at(each, middle) for each in first])
    if not (depth := -2 * at(edge, middle)) * curvature[0, 0] > 0:
        return None
    frame = np.array(region.frame[1:])
    centre = region.frame.origin + np.linalg.solve(frame, middle)
    with np.errstate(all="ignore"):
        ellipse = Ellipse(centre, frame.T @ curvature @ frame / depth)
        sizes = np.array([ellipse.semi_axes, ellipse.half_widths])
    # Past the range of floats it is left as any other curve.
    return ellipse if (np.isfinite(sizes) & (sizes > 0)).all() else None
