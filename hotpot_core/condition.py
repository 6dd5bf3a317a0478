"""A condition in x and y as a signed function: not negative exactly where it holds."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import permutations
from typing import Any

import numpy as np
import sympy as sp

from hotpot_core.arrays import Floats
from hotpot_core.vocabulary import x, y

_LEAST_FLOAT = 5e-324
#: How far a switch holds or fails. It is beyond any distance from an edge, and can be squared.
_SWITCHED = 1e100
#: A row exactly at a pole that its condition leaves out has the margin of one this far from it.
_OFF_THE_POLE = sp.Float(1e-30)


@lru_cache(maxsize=256)
def comparisons(condition: sp.Basic) -> tuple[sp.Rel, ...]:
    """Return the distinct comparisons that are joined by and and or."""
    if condition.is_Relational:
        return (condition,)
    return tuple(dict.fromkeys(each for part in condition.args for each in comparisons(part)))


@lru_cache(maxsize=256)
def sides(condition: sp.Basic) -> dict[sp.Rel, tuple[sp.Expr, sp.Expr]]:
    """Return each comparison's greater side and its lesser, as its margin takes them.

    In ``x < b and y < a/(x - b)``, the second leaps from failing to holding at its pole, which
    would leave the first as an edge where there is none. So beyond the pole it is mirrored, as
    is a logarithm or a root beyond its end.
    """
    found = {each: (each.gts, each.lts) for each in comparisons(condition)}
    for part in condition.atoms(sp.And, sp.Or):
        own = [each for each in part.args if each.is_Relational]
        for guard, each in permutations(own, 2):
            # The other comparison matters only where this is positive.
            excess = guard.gts - guard.lts if isinstance(part, sp.And) else guard.lts - guard.gts
            gap = _OFF_THE_POLE if is_strict(guard) == isinstance(part, sp.And) else 0
            mirrored = {
                call: call.func(sp.sign(factor) * (sp.Abs(call.args[0]) + gap), *call.args[1:])
                for call in each.atoms(sp.Pow, sp.log)
                if not (call.is_Pow and call.exp.is_Integer and call.exp > 0)
                for factor in (call.args[0] / excess, -(-call.args[0] / excess))
                if factor.is_Number
            }
            if mirrored and condition.count(each) == 1:
                greater, lesser = found[each]
                found[each] = greater.xreplace(mirrored), lesser.xreplace(mirrored)
    return found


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
