"""A rule with covariates has fields in the plane only once each covariate is given a value."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from hotpot.options.voice import spelled
from hotpot.rules.axes import Columns
from hotpot.rules.covariates import Covariate, with_typical
from hotpot.rules.rule import Rule
from hotpot_core import InputError

#: The lines that a reader follows with ease, and the most that can be told apart at all.
_READABLE, _MOST_DRAWN = 6, 12


class Slice(NamedTuple):
    """A rule in the plane alone, at one value of each covariate."""

    rule: Rule
    values: tuple[float, ...]
    #: What tells it from the other slices, such as "age = 40". Empty if it is the only one.
    name: str


def valued(
    covariates: Sequence[Covariate], at: Mapping[str, Any] | None, columns: Columns = ()
) -> list[Covariate]:
    """Give each some typical values: those stated, its own, the rows', or else both its words."""
    found = []
    for place, each in enumerate(with_typical(covariates, at), 2):
        seen = columns[place] if place < len(columns) else np.empty(0)
        if each.typical:
            found.append(each)
        elif len(seen):
            found.append(each.seen_in(seen))
        elif each.levels:
            found.append(replace(each, typical=(0.0, 1.0)))
        else:
            raise InputError(
                f"The edges move with {each.name!r}, and no value of it is known. "
                f"Give one with {spelled('at')}."
            )
    return found


def readable(
    covariates: Sequence[Covariate], stated: Mapping[str, Any] | None, is_one_enough: bool = False
) -> list[Covariate]:
    """Hold at its middle value each that was not stated, and would make too many lines."""
    stated, found = stated or {}, []
    lines = math.prod(len(each.typical) for each in covariates if each.name in stated)
    if lines > _MOST_DRAWN:
        raise InputError(
            f"{spelled('at')} asks for {lines} lines, and only {_MOST_DRAWN} can be told apart."
        )
    for each in covariates:
        count = len(each.typical)
        if each.name in stated:
            found.append(each)
        elif not is_one_enough and (lines * count <= _READABLE or lines == 1):
            found.append(each)
            lines *= count
        else:
            found.append(replace(each, typical=(sorted(each.typical)[(count - 1) // 2],)))
    return found


def only_slice(rule: Rule, at: Mapping[str, Any] | None) -> Rule:
    """Return the rule at the one value that each covariate must be given."""
    covariates = with_typical(rule.plane.covariates, at)
    for each in covariates:
        if each.name not in (at or {}) or len(each.typical) != 1:
            raise InputError(
                f"The fields move with {each.name!r}: give one value of it with {spelled('at')}."
            )
    return slices_of(rule, covariates)[0].rule


def slices_of(rule: Rule, covariates: Sequence[Covariate]) -> list[Slice]:
    """Return one for each combination of the typical values. With no covariate, the rule is it."""
    if not covariates:
        return [Slice(rule, (), "")]
    found = []
    for values in product(*(each.typical for each in covariates)):
        names = [
            f"{each.name} = {each.text(value)}"
            for each, value in zip(covariates, values, strict=True)
            if len(each.typical) > 1
        ]
        found.append(Slice(rule.at(values), values, ", ".join(names)))
    return found


def values_text(covariates: Sequence[Covariate]) -> str:
    """Return such as "age = 40, 60 and sex = F"."""
    return " and ".join(
        f"{each.name} = {', '.join(map(each.text, each.typical))}" for each in covariates
    )
