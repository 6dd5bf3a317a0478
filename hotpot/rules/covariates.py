"""Further columns that a rule's edges move with, such as age or redshift."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from hotpot.options.voice import spelled
from hotpot.rules.names import names_in, quoted, renamed
from hotpot.units.headers import headings
from hotpot_core import Boundary, CurveError, InputError, Param, x
from hotpot_core.arrays import Floats, Pair
from hotpot_core.condition import comparisons, is_switch
from hotpot_core.errors import listed, require_choice
from hotpot_core.formula import tokens_of

MAX_COVARIATES = 4
#: How questionnaires code a question with two answers, and an answer that is not known.
_TWO_CODES, _CODES_FOR_UNKNOWN = ([0, 1], [1, 2]), (-999, -99, -9, 8, 9, 88, 98, 99, 999)
#: A covariate's typical values are these quantiles of its rows.
_TYPICAL_SHARES = (0.1, 0.5, 0.9)


@dataclass(frozen=True)
class Covariate:
    name: str
    #: If it holds two words, the one that a formula takes for 0 and the one that it takes for 1.
    levels: tuple[str, ...] = ()
    #: The values at which a figure draws the edges, unless it is given others.
    typical: tuple[float, ...] = ()
    #: If the rule was fitted, the least and greatest value among its rows.
    extent: Pair | None = None

    def seen_in(self, values: Floats) -> "Covariate":
        """Return it with the extent and the typical values of some rows."""
        low, high = float(values.min()), float(values.max())
        self._require_no_code(values)
        typical = [low, high]
        if ((low < values) & (values < high)).any():
            found = np.quantile(values, _TYPICAL_SHARES, method="inverted_cdf")
            # Round numbers, a tenth of the span or less apart.
            places = 1 - int(np.floor(np.log10(np.ptp(found) or high - low)))
            typical = found.round(places).clip(low, high).tolist()
        return replace(self, typical=tuple(dict.fromkeys(typical)), extent=(low, high))

    def _require_no_code(self, values: Floats) -> None:
        """One such code, taken for a number, would all but wipe out the covariate's effect."""
        is_code = np.isin(values, _CODES_FOR_UNKNOWN)
        if is_code.any() and (rest := np.unique(values[~is_code]).tolist()) in _TWO_CODES:
            raise InputError(
                f"The covariate {self.name!r} holds {rest[0]:g} or {rest[1]:g}, but "
                f"{values[is_code][0]:g} in {is_code.sum():,} of its rows. If that stands for "
                "unknown, empty those cells."
            )

    def number(self, value: Any) -> float:
        """Return what a formula takes for a value that a user gave."""
        if self.levels:
            require_choice(f"The covariate {self.name!r}", str(value), self.levels)
            return float(self.levels.index(str(value)))
        try:
            if np.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError):
            pass
        raise InputError(f"The covariate {self.name!r} takes a number, not {value!r}.")

    def text(self, number: float) -> str:
        """Undo `number`."""
        return self.levels[int(number)] if self.levels else f"{number:g}"


def read_covariates(given: Any) -> tuple[Covariate, ...]:
    """Check a name, a list of names, or a dict that gives some of them their two words."""
    if given is None:
        return ()
    if isinstance(given, str):
        given = [given]
    names = list(given) if np.iterable(given) else [given]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError(
            f"{spelled('covariates')} takes the names of different columns, not {listed(names)}."
        )
    if len(names) > MAX_COVARIATES:
        raise InputError(f"There are {len(names)} covariates; the limit is {MAX_COVARIATES}.")
    found = []
    for name in names:
        if name in ("x", "y"):
            raise InputError(f"A covariate cannot be called {name}, as an axis is: rename it.")
        words = given[name] if isinstance(given, Mapping) else None
        is_list = np.iterable(words) and not isinstance(words, str)
        levels = tuple(map(str, words or ())) if is_list else ()
        if words and not len(set(levels)) == len(levels) == 2:
            raise InputError(
                f"The covariate {name!r} may have two different words, for 0 and 1, not {words!r}."
            )
        found.append(Covariate(name, levels))
    return tuple(found)


def with_typical(
    covariates: Sequence[Covariate], at: Mapping[str, Any] | None
) -> tuple[Covariate, ...]:
    """Return them with the values that a user gave as their typical ones: one each, or a list."""
    if not isinstance(at := {} if at is None else at, Mapping):
        raise InputError(f"{spelled('at')} takes a value for each covariate's name, not {at!r}.")
    if at and not covariates:
        raise InputError(f"The rule has no covariate, so {spelled('at')} has nothing to set.")
    found = {each.name: each for each in covariates}
    for name, given in at.items():
        require_choice("A covariate", name, found)
        values = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if not values:
            raise InputError(f"{spelled('at')} has no value for {name!r}.")
        typical = tuple(dict.fromkeys(map(found[name].number, values)))
        found[name] = replace(found[name], typical=typical)
    return tuple(found.values())


def with_symbols(text: str, covariates: Sequence[Covariate]) -> tuple[str, tuple[str, ...]]:
    """Return a formula with a plain name for each covariate, and those names.

    Where the formula does not have a covariate's own name, it may have it in another case, or
    without its unit.
    """
    used, symbols, replacements = names_in(text), [], {}
    for place, name in enumerate(each.name for each in covariates):
        bare = {name.casefold(), *(each.name for each in headings(name) if each.states_unit)}
        alike = (each for each in used if len(each) > 1 and each.casefold() in bare)
        typed = name if name in used else next(alike, name)
        is_plain = quoted(typed) == typed and [each.text for each in tokens_of(typed)] == [typed]
        symbols.append(typed if is_plain else f"covariate_{place + 1}")
        replacements[typed] = symbols[-1]
    return renamed(text, replacements), tuple(symbols)


def require_used(covariates: Sequence[Covariate], shapes: Collection[Boundary]) -> None:
    for place, covariate in enumerate(covariates):
        if not any(s.covariates and s.expr.has(s.covariate_symbols[place]) for s in shapes):
            raise CurveError(
                f"No formula has the covariate {covariate.name!r}. Add a term for it, such as "
                f"'+ c*{quoted(covariate.name)}', or leave it out."
            )


def held(shape: Boundary, values: Mapping[str, float]) -> tuple[Boundary, list[int]]:
    """Return a shape whose covariates are fixed parameters, and the comparisons that it keeps.

    Those of covariates alone are then true or false, and go.
    """
    fixed = tuple((name, float(values[name])) for name in shape.covariates)
    truths = tuple(
        (each, bool(shape.difference(place, np.zeros(1), np.zeros(1), values)[0] >= 0))
        for place, each in enumerate(comparisons(shape.expr) if shape.is_condition else ())
        if is_switch(each)
    )
    return _held(shape, tuple(shape.params.items()), fixed, truths)


@lru_cache(maxsize=256)
def _held(
    shape: Boundary,
    params: tuple[tuple[str, Param], ...],
    fixed: tuple[tuple[str, float], ...],
    truths: tuple[tuple[sp.Rel, bool], ...],
) -> tuple[Boundary, list[int]]:
    """It is cached because hundreds of draws share it, and parsing a formula is slow."""
    expr = shape.expr.xreplace({each: sp.S(truth) for each, truth in truths})
    if not expr.free_symbols and shape.is_condition:  # it holds everywhere, or nowhere
        expr = sp.Le(sp.tanh(x), 2) if expr else sp.Ge(sp.tanh(x), 2)
    names = {symbol.name for symbol in expr.free_symbols}
    settings = {name: each for name, each in (*params, *fixed) if name in names}
    if not shape.is_condition:  # whose text must have an x in it, even if it is level
        level = "" if expr.has(x) else " + 0*x"
        return Boundary(shape.name, f"{shape.formula}{level}", settings), [0]
    found = Boundary(shape.name, expr, settings)
    before = comparisons(shape.expr)
    return found, [before.index(each) if each in before else 0 for each in comparisons(found.expr)]
