"""Where a fitted formula adds columns that are in different units, write the factor into it."""

from dataclasses import replace

import numpy as np
import sympy as sp

from hotpot.rules.formulas import converted
from hotpot.rules.names import Feature, added_in, quoted, substituted, symbol, terms_of
from hotpot.rules.plane import Composition, Plane
from hotpot.units.conversions import SAME, applied, conversion
from hotpot.units.headers import unit_in


def with_factors(plane: Plane) -> Plane:
    """Return a plane whose sums are each in the unit of their first column."""
    shared = plane.added[:1] if isinstance(plane, Composition) else []
    features, formulas = [], set()
    for text, definition in zip(plane.features, plane.definitions, strict=True):
        changes = {
            name: applied(change, quoted(name))
            for group in (*shared, *added_in(definition))
            for name, change in _conversions(plane, group).items()
            if name in definition.columns and not _is_converted(definition, group, name, change)
        }
        written = text if text in plane.formulas else quoted(text)
        features.append(substituted(written, changes) if changes else text)
        if changes or text in plane.formulas:
            formulas.add(features[-1])
    return replace(plane, features=tuple(features), formulas=frozenset(formulas))


def _conversions(plane: Plane, group: tuple[str, ...]) -> dict[str, str]:
    units = {name: unit for name in group if (unit := plane.unit(name))}
    # Whoever typed a name with its unit, and a factor, has done the conversion.
    if any(map(unit_in, group)) and any(_has_factor(each, group) for each in plane.definitions):
        return {}
    first = next(iter(units.values()), "")
    found = {name: conversion(unit, first) for name, unit in units.items()}
    return {name: change for name, change in found.items() if change and change != SAME}


def _is_converted(formula: Feature, group: tuple[str, ...], name: str, change: str) -> bool:
    """Whether the user has typed that very factor, as in A + B/1000 and in 1000*A + B."""
    factors = dict.fromkeys(group, 1.0)
    for factor, rest in (each.as_coeff_Mul() for each in formula.expr.atoms(sp.Mul)):
        base, power = rest.as_base_exp()
        for own in terms_of(base, formula.columns) if base.is_Symbol and power.is_Number else ():
            factors[own] = abs(float(factor)) ** (1 / float(power))
    size = converted(np.ones(1), change)[0]
    return bool(np.isclose(factors[name] / factors[group[0]], size, rtol=1e-3, atol=0))


def _has_factor(formula: Feature, names: tuple[str, ...]) -> bool:
    symbols = {symbol(place) for place, name in enumerate(formula.columns) if name in names}
    terms = (each.as_coeff_Mul() for each in formula.expr.atoms(sp.Mul))
    return any(abs(factor) != 1 and rest in symbols for factor, rest in terms)
