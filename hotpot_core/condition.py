"""A condition in x and y as a signed function: not negative exactly where it holds."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy as sp

from hotpot_core.arrays import Floats
from hotpot_core.vocabulary import x, y

_LEAST_FLOAT = 5e-324
#: How far a switch holds or fails. It is beyond any distance from an edge, and can be squared.
_SWITCHED = 1e100


@lru_cache(maxsize=256)
def comparisons(condition: sp.Basic) -> tuple[sp.Rel, ...]:
    """Return the distinct comparisons that are joined by and and or."""
    if condition.is_Relational:
        return (condition,)
    return tuple(dict.fromkeys(each for part in condition.args for each in comparisons(part)))


def difference(comparison: sp.Rel, greater: Any, lesser: Any, scale: Any = None) -> Any:
    """Return how far a comparison holds. On its edge, a strict one is just below zero."""
    if is_switch(comparison):
        holds = greater > lesser if is_strict(comparison) else greater >= lesser
        return np.where(np.isnan(greater - lesser), np.nan, np.where(holds, _SWITCHED, -_SWITCHED))
    excess = greater - lesser if scale is None else (greater - lesser) * scale
    return excess - _LEAST_FLOAT if is_strict(comparison) else excess


@lru_cache(maxsize=1024)
def is_switch(comparison: sp.Rel) -> bool:
    """Whether it compares covariates alone, as ``z < 0.5`` does, and so is no edge in the plane."""
    return not comparison.has(x, y)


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
