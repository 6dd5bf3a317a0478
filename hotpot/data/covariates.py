"""Read a covariate that holds two words, such as F and M, as 0 and 1."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hotpot.data.matching import match
from hotpot.data.reasons import Fault
from hotpot.data.recipes import Measured
from hotpot.data.sources import Source
from hotpot.options.voice import offers, spelled
from hotpot.rules.covariates import Covariate
from hotpot.rules.names import quoted
from hotpot_core import Column, InputError
from hotpot_core.errors import listed


def as_found_in(source: Source, covariates: Sequence[Covariate]) -> tuple[Covariate, ...]:
    """Give each covariate that is to be learned from its column's own name, and any two words."""
    found = []
    for covariate in covariates:
        if not (column := match(source, Column(covariate.name))):
            raise InputError(f"A covariate is missing. {source.lacks(covariate.name)}")
        name, levels = source.names[column.place], covariate.levels
        if not levels and (words := words_in(source, column.place)):
            if len(words) != 2:
                raise InputError(
                    f"The covariate {name!r} must hold numbers or two different words, but has "
                    f"{len(words)}: {listed(words)}."
                )
            levels = words
        found.append(replace(covariate, name=name, levels=levels))
    return tuple(found)


def words_in(source: Source, place: int) -> tuple[str, ...]:
    """Return a column's different words; nothing, if it is meant to hold numbers."""
    if source.holds_words(place):
        return tuple(map(str, source.labels(place).classes.tolist()))
    return ()


def require_numbers(source: Source, covariate: Covariate, place: int) -> None:
    """Refuse words for a covariate of which the rule does not say what each counts as."""
    if len(words := words_in(source, place)) in (1, 2):
        coding = {covariate.name: (*words, "OTHER")[:2]}
        advice = "In the table, put for each word the number that it stands for."
        if offers("covariates", coding):
            advice = (
                "Say which word counts as 0 and which as 1 where the rule is defined, as in "
                f"{spelled('covariates', coding)}."
            )
        raise InputError(
            f"The rule takes {quoted(covariate.name)} for a number, but the column holds "
            f"{listed(words)}. {advice}"
        )


def coded(source: Source, covariate: Covariate, place: int) -> Measured:
    """Return 0 and 1 for its two words, and NaN with a reason for any other."""
    codes, classes, *_ = source.labels(place)
    numbers, faults = np.full(len(codes), np.nan), list[str]()
    for code, label in enumerate(classes.tolist()):
        word = source.own_label(str(label), covariate.levels)
        if word in covariate.levels:
            numbers[codes == code] = covariate.levels.index(word)
        elif not faults:
            first, second = covariate.levels
            faults.append(f"{covariate.name} is neither {first} nor {second}, but such as {word!r}")
    is_unknown = np.isnan(numbers) & (codes >= 0)
    own = tuple(Fault(is_unknown, reason) for reason in faults)
    header, words = source.names[place], covariate.levels
    return Measured(covariate.name, place, header, None, numbers, faults=own, words=words)
