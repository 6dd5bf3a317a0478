"""The numbers that a region prints which are not its shape's own parameters.

Each is a function of the region, so its interval comes from the same function of the draws.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import sympy as sp

from hotpot.learning.search.family import subject_of
from hotpot.output.notation.tidying import folding
from hotpot.rules import UPRIGHT, Region
from hotpot.rules.ellipse import Ellipse, as_ellipse
from hotpot.rules.lines import coefficients
from hotpot_core import x, y
from hotpot_core.arrays import Floats
from hotpot_core.formula import write_formula
from hotpot_core.numeric import evaluator

#: By name, the value as it is printed and its value in each draw, or NaN where that has none.
Derived = dict[str, tuple[float, Floats]]

_ELLIPSE = (
    *("centre x", "centre y", "longer semi-axis", "shorter semi-axis"),
    *("tilt", "half-width x", "half-width y"),
)
_ELLIPSE_DIGITS = 4


def derived_constants(region: Region, printed: Region, draws: Sequence[Region]) -> Derived:
    if not region.shape.has_closed_form:
        return {}
    if ellipse := as_ellipse(region):
        return _of_ellipse(ellipse, draws)
    if region.frame == UPRIGHT and printed.values.keys() == region.values.keys():
        return {}
    if coefficients(draws[0]) is not None:
        return _of_line(printed, draws)
    return _folded(region, printed, draws) if region.frame == UPRIGHT else {}


def ellipse_constants(ellipse: Ellipse) -> dict[str, float]:
    """Return them as they are printed. The centre has the places that the half-widths have."""
    places = _ELLIPSE_DIGITS - 1 - np.floor(np.log10(ellipse.half_widths)).astype(int)
    centre = map(round, ellipse.centre.tolist(), places.tolist())
    others = (float(f"{value:.{_ELLIPSE_DIGITS}g}") for value in _measured(ellipse)[2:])
    return dict(zip(_ELLIPSE, (*centre, *others), strict=True))


def _measured(ellipse: Ellipse) -> list[float]:
    return [*ellipse.centre, *ellipse.semi_axes, ellipse.tilt, *ellipse.half_widths]


def _of_ellipse(ellipse: Ellipse, draws: Sequence[Region]) -> Derived:
    missing = [math.nan] * len(_ELLIPSE)  # a conic's draw may be a hyperbola
    rows = [_measured(each) if each else missing for each in map(as_ellipse, draws)]
    drawn = dict(zip(_ELLIPSE, np.transpose(rows), strict=True))
    # An axis repeats after half a turn, so take the tilt that is nearest the fit's.
    drawn["tilt"] = ellipse.tilt + (drawn["tilt"] - ellipse.tilt + 90) % 180 - 90
    return {name: (value, drawn[name]) for name, value in ellipse_constants(ellipse).items()}


def _of_line(printed: Region, draws: Sequence[Region]) -> Derived:
    """The line is solved for the feature that it is printed for, about the same pivot."""
    own = (subject_of(printed.shape) or (1, 1))[0]
    other = 1 - own
    offsets = ((x, y)[other] - part for part in printed.shape.expr.atoms(sp.Add))
    pivot = next((printed.values.get(str(each), 0) for each in offsets if each.is_Symbol), 0)

    def solved(region: Region) -> list[float]:
        """Return the slope, the intercept, and the side on which the region lies."""
        if (line := coefficients(region)) is None:
            return [math.nan] * 3
        origin, rates = region.frame.origin, line[:2] @ np.array(region.frame[1:])
        with np.errstate(all="ignore"):
            slope = -rates[other] / rates[own]
            intercept = origin[own] + slope * (pivot - origin[other]) - line[2] / rates[own]
        return [slope, intercept, float((rates[own] > 0) == region.is_inside)]

    slope, intercept, side = solved(printed)
    slopes, intercepts, sides = np.transpose(list(map(solved, draws)))
    # A draw on the other side has turned through the vertical, where the slope is infinite.
    slopes[sides != side] = intercepts[sides != side] = math.nan
    # Twelve digits shed the rounding of this arithmetic, and keep any that the equation has.
    return {
        "slope": (float(f"{slope:.12g}"), slopes),
        "intercept": (float(f"{intercept:.12g}"), intercepts),
    }


def _folded(region: Region, printed: Region, draws: Sequence[Region]) -> Derived:
    """Return each stretch of arithmetic, such as b - k1, that is printed as one number."""

    def in_draws(function: Callable[..., Floats]) -> Floats:
        return np.array([function(each.values) for each in draws], float)

    return {
        write_formula(part): (printed.values[name], in_draws(evaluator(part)))
        for name, part in folding(region.shape)[1].items()
        if name in printed.values
    }
