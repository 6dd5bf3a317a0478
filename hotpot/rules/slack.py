"""Put a point that is on an edge, as its decimals are written, on the side that the rule says."""

from collections.abc import Mapping
from enum import Enum
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

from hotpot_core import Boundary, x, y
from hotpot_core.arrays import Floats
from hotpot_core.condition import comparisons, is_strict, is_switch
from hotpot_core.numeric import evaluator

#: Sides of a comparison that differ by less than this share of its terms are equal as decimals.
ROUNDING = 2e-14


class Inexactness(Enum):
    """How far floats may have taken a coordinate from what its columns' decimals give."""

    #: It is a column as it was read, and so is rounded just as a constant is.
    NONE = "none"
    #: By a share of its own size, as a ratio is, or a sum that `sums` has rounded.
    RELATIVE = "relative"
    #: By a share of 1 as well, as a logarithm is even where it is near zero.
    ABSOLUTE = "absolute"


#: That of x, and of y.
Computed: TypeAlias = tuple[Inexactness, Inexactness]


def inexactness_of(feature: sp.Expr) -> Inexactness:
    if feature.is_Symbol:
        return Inexactness.NONE
    # Each of these is zero somewhere that its argument is not.
    crossing = feature.atoms(sp.log, sp.sin, sp.cos, sp.tan, sp.acos, sp.acosh)
    if any(each.free_symbols for each in crossing):
        return Inexactness.ABSOLUTE
    return Inexactness.RELATIVE


@lru_cache(maxsize=1024)
def rounding_scale(comparison: sp.Rel, computed: Computed) -> sp.Expr:
    """Return a size that, times ROUNDING, bounds what floats can do to a comparison on its edge."""
    edge, inexactness = comparison.gts - comparison.lts, dict(zip((x, y), computed, strict=True))
    if is_switch(comparison):
        return sp.S.Zero
    if all(inexactness.get(s) is Inexactness.NONE or s.is_Rational for s in comparison.args):
        return sp.S.Zero
    parts = list(sp.Add.make_args(edge))
    if edge.is_rational_function(x, y) and any(part.atoms(sp.Add) for part in parts):
        parts += [each * edge.diff(each) for each in (x, y)]  # an inner difference loses digits
    for variable, kind in inexactness.items():
        if kind is Inexactness.ABSOLUTE and edge.diff(variable).is_number:
            parts.append(edge.diff(variable))
    parts = [-part if part.could_extract_minus_sign() else part for part in parts]
    return sp.Add(*(part if part.is_number else sp.Abs(part, evaluate=False) for part in parts))


def decimal_differences(
    shape: Boundary,
    first: Floats,
    second: Floats,
    values: Mapping[str, Any],
    computed: Computed | None,
) -> list[Floats]:
    """Return how far each comparison holds, moved by what rounding could do to a written one."""
    found, names = [], {**values, "x": first, "y": second}
    for index, each in enumerate(comparisons(shape.expr)):
        excess = shape.difference(index, first, second, values)
        if computed and (scale := rounding_scale(each, computed)):
            slack = np.nan_to_num(ROUNDING * evaluator(scale)(names), posinf=0)
            excess = excess - slack if is_strict(each) else excess + slack
        found.append(excess)
    return found
