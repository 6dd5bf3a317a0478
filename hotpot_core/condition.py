"""A condition in x and y as a signed function: not negative exactly where it holds."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp

from hotpot_core.arrays import Floats
from hotpot_core.vocabulary import x, y

_LEAST_FLOAT = 5e-324
#: Sides of a comparison that differ by less than this share of its terms are equal as decimals.
ROUNDING = 2e-14


@lru_cache(maxsize=256)
def comparisons(condition: sp.Basic) -> tuple[sp.Rel, ...]:
    """Return the distinct comparisons that are joined by and and or."""
    if condition.is_Relational:
        return (condition,)
    return tuple(dict.fromkeys(each for part in condition.args for each in comparisons(part)))


def difference(comparison: sp.Rel, greater: Any, lesser: Any, scale: Any = None) -> Any:
    """Return how far a comparison holds. On its edge, a strict one is just below zero."""
    excess = greater - lesser if scale is None else (greater - lesser) * scale
    return excess - _LEAST_FLOAT if is_strict(comparison) else excess


def is_strict(comparison: sp.Rel) -> bool:
    return isinstance(comparison, sp.Lt | sp.Gt)


def joined(condition: sp.Basic, differences: Sequence[Floats]) -> Floats:
    """Take the least across an and, and the greatest across an or.

    An undefined comparison leaves the result undefined only where it could change it.
    """
    if len(differences) == 1:
        return differences[0]

    def fold(part: sp.Basic, values: Sequence[Floats]) -> Any:
        if part.is_Relational:
            return values[comparisons(condition).index(part)]
        pick = np.minimum if isinstance(part, sp.And) else np.maximum
        return reduce(pick, (fold(each, values) for each in part.args))

    margin: Floats = fold(condition, differences)
    if not np.isnan(margin).any():
        return margin
    least, most = (
        fold(condition, [np.where(np.isnan(each), guess, each) for each in differences])
        for guess in (-np.inf, np.inf)
    )
    return np.where(least >= 0, least, np.where(most < 0, most, np.nan))


@lru_cache(maxsize=1024)
def rounding_scale(comparison: sp.Rel, computed: tuple[bool, bool]) -> sp.Expr:
    """Return a size that, times ROUNDING, bounds what floats can do to a comparison on its edge.

    ``computed`` says which of x and y have been through arithmetic already. A variable that has
    not is compared with a decimal exactly, since both were rounded alike.
    """
    edge = comparison.gts - comparison.lts
    plain = [
        variable for variable, is_computed in zip((x, y), computed, strict=True) if not is_computed
    ]
    if all(side in plain or side.is_Rational for side in comparison.args):
        return sp.S.Zero
    parts = list(sp.Add.make_args(edge))
    if edge.is_rational_function(x, y) and any(part.atoms(sp.Add) for part in parts):
        parts += [each * edge.diff(each) for each in (x, y)]  # an inner difference loses digits
    parts += [edge.diff(each) for each in {x, y} - set(plain) if edge.diff(each).is_number]
    parts = [-part if part.could_extract_minus_sign() else part for part in parts]
    return sp.Add(*(part if part.is_number else sp.Abs(part, evaluate=False) for part in parts))
