"""``where``: find the diagrams that a user's condition names, and keep the rows that meet it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hotpot.data.errors import checked_errors
from hotpot.data.matching import match
from hotpot.data.sources import Source
from hotpot.data.where import kept_where
from hotpot.models.records import installed_diagram, of_scheme
from hotpot.options.voice import named
from hotpot.rules import Rule
from hotpot.rules.conditions import words_in
from hotpot.rules.pointing import own_pointing, with_columns
from hotpot.rules.procedure import Procedure
from hotpot_core import Column, InputError
from hotpot_core.discovery import registry


def keeping(
    source: Source,
    where: str | None,
    at_hand: Mapping[str, Rule | Procedure] | None = None,
    errors: Any = None,
    columns: Mapping[str, str] | None = None,
) -> Source:
    """A name is a column's if the table has it; else that of a rule at hand, or one installed.

    An installed one reads the columns and the errors that the job's own rules do.
    """
    if where is None:
        return source
    if not isinstance(where, str):
        raise InputError(
            f"{named('where')} takes a condition as text, such as 'age > 18'. To choose rows by "
            "an array, index the table with it."
        )
    at_hand, rules = at_hand or {}, dict[str, Rule | Procedure]()
    pointed = {name: to for each in at_hand.values() for name, to in each.plane.pointed.items()}
    pointed |= columns or {}
    for name, _ in words_in(where):
        if match(source, Column(name)):
            continue
        if name in at_hand:
            rules[name] = at_hand[name]
        elif name in registry().diagrams:
            rules[name] = _pointed(pointed, installed_diagram(name).rule)
        elif name in registry().schemes:
            rules[name] = _pointed(pointed, of_scheme(registry().schemes[name].offer)[0])
    planes = [each.plane for each in (*at_hand.values(), *rules.values())]
    if isinstance(errors, Mapping) and not at_hand:  # a fit's may be of its own formulas
        errors = {name: each for name, each in errors.items() if match(source, Column(str(name)))}
    return kept_where(source, where, rules, checked_errors(errors, source, planes) if rules else {})


def _pointed(pointed: Mapping[str, str], rule: Rule | Procedure) -> Rule | Procedure:
    return replace(rule, plane=with_columns(rule.plane, own_pointing(rule.plane, pointed)))
