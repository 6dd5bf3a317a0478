"""Leave out the rows that do not meet a user's condition."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hotpot.data.applying import applied_by
from hotpot.data.following import FollowedRows
from hotpot.data.matching import header_index, match
from hotpot.data.planning import TableReader
from hotpot.data.reasons import Cause, Fault
from hotpot.data.recipes import HasClass
from hotpot.data.screening import Screening
from hotpot.data.sources import Source
from hotpot.data.words import as_word
from hotpot.options.voice import named
from hotpot.rules import Rule
from hotpot.rules.conditions import numbers_in, words_in
from hotpot.rules.meanings import Meanings
from hotpot.rules.procedure import NoAxes, Procedure
from hotpot_core import Column, InputError
from hotpot_core.arrays import Bools, Floats
from hotpot_core.errors import did_you_mean, listed


def kept_where(
    source: Source, text: str, rules: Mapping[str, Rule | Procedure], errors: Mapping[str, Any]
) -> Source:
    """``rules`` are those whose classes the condition tests."""
    for name in numbers_in(text):
        if not header_index(source).matches(Column(name), False):
            raise InputError(
                f"In {named('where')}: {source.lacks(name)} A word goes in quotes, and a name "
                "with spaces in backticks."
            )
    for name, word in words_in(text):
        if name not in rules:
            _require_word(source, name, word)
    meanings = Meanings(excludes=(("", text),), related=tuple(rules.items())).checked()
    reader = TableReader(source, errors)
    for rule in rules.values():
        reader.consider(rule.plane)  # which says what one lacks
    plan = reader.plan(NoAxes((), meanings=meanings))

    def has_class(test: HasClass) -> tuple[Floats, Bools]:
        if not isinstance(rule := rules[test.name], Procedure):
            return applied_by(reader, rule, test.plan).has_own_class(test.code)
        rows = FollowedRows(rule, reader, test.plan)
        return np.where(rows.has_class, rows.codes == test.code, np.nan), np.zeros(
            source.count, bool
        )

    found = Screening(reader, plan, has_class).verdict(plan.excludes[0][1])
    if not found.holds.any():
        raise InputError(f"No row meets {named('where')}: {text}")
    return source.without(
        Fault(found.fails, f"it does not meet {text}", Cause.UNWANTED),
        Fault(~found.holds, f"a gap or a limit leaves open whether {text}", Cause.UNWANTED),
    )


def _require_word(source: Source, name: str, word: str) -> None:
    """A slip in a word would keep every row, or none."""
    if not (found := match(source, Column(name))):
        raise InputError(f"In {named('where')}: {source.lacks(name)} Nor is that a diagram.")
    texts = sorted(set(source.texts(found.place)))
    if word and as_word(word) not in set(map(as_word, texts)):
        raise InputError(
            f"No cell of column {source.names[found.place]!r} is {word!r}."
            f"{did_you_mean(word, texts)} It has {listed(texts, 10)}."
        )
