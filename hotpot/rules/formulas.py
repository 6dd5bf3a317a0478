"""Evaluate a formula of columns, so that the arithmetic moves no row across an edge."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from hotpot.rules.names import Feature, parse_feature, symbol
from hotpot.rules.sums import POWERS_OF_TEN, worked_out
from hotpot.units.conversions import SAME
from hotpot_core.arrays import Floats
from hotpot_core.numeric import evaluator

#: Arithmetic spoils the last of a float's 16 digits.
KEPT_DIGITS = 13


def tidied(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        places = KEPT_DIGITS - np.ceil(np.log10(np.abs(values)))
        scale = POWERS_OF_TEN.take(places.astype(np.intp), mode="clip")
        rounded = np.rint(values * scale) / scale
    # A flux of 1e-300 has more decimal places than there are powers here.
    return np.where(np.isfinite(rounded) & (places < len(POWERS_OF_TEN)), rounded, values)


def has_difference(formula: Feature) -> bool:
    """A difference loses digits."""
    return any(factor < 0 for factor, _ in _terms(formula))


def evaluated(formula: Feature, columns: Sequence[Floats]) -> Floats:
    numbers = {symbol(place).name: each for place, each in enumerate(columns)}
    if has_difference(formula):
        return worked_out(formula.expr, numbers)
    with np.errstate(all="ignore"):
        return np.asarray(evaluator(formula.expr)(numbers))


def converted(values: Floats, formula: str) -> Floats:
    """Apply a conversion, which is a formula in x."""
    return values if formula == SAME else tidied(evaluated(parse_feature(formula), [values]))


def keeps_unit(formula: Feature) -> bool:
    """Whether it is in the unit of its columns, as their sum, difference, mean or greatest is."""
    if all(abs(factor) == 1 and rest.is_Symbol for factor, rest in _terms(formula)):
        return True
    return is_an_average(formula)


def is_an_average(formula: Feature) -> bool:
    """Whether several columns that are all alike give just that value."""
    alike = np.array([2.0, 7.0])
    found = evaluated(formula, [alike] * len(formula.columns))
    return len(formula.columns) > 1 and bool(np.allclose(found, alike))


def is_weighted_sum(formula: Feature) -> bool:
    """Whether it is a sum of columns, each times a positive number."""
    return all(factor > 0 and rest.is_Symbol for factor, rest in _terms(formula))


def _terms(formula: Feature) -> list[tuple[sp.Expr, sp.Expr]]:
    return [term.as_coeff_Mul() for term in sp.Add.make_args(formula.expr)]
