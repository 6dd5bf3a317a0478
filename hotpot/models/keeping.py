"""``where``: find the diagrams that a user's condition names, and keep the rows that meet it."""

from collections.abc import Mapping

from hotpot.data.matching import match
from hotpot.data.sources import Source
from hotpot.data.where import kept_where
from hotpot.models.records import installed_diagram, of_scheme
from hotpot.rules import Rule
from hotpot.rules.conditions import words_in
from hotpot.rules.procedure import Procedure
from hotpot_core import Column
from hotpot_core.discovery import registry


def keeping(
    source: Source, where: str | None, at_hand: Mapping[str, Rule | Procedure] | None = None
) -> Source:
    """A name is a column's if the table has it; else that of a rule at hand, or one installed."""
    if where is None:
        return source
    rules: dict[str, Rule | Procedure] = {}
    for name, _ in words_in(where):
        if match(source, Column(name)):
            continue
        if at_hand and name in at_hand:
            rules[name] = at_hand[name]
        elif name in registry().diagrams:
            rules[name] = installed_diagram(name).rule
        elif name in registry().schemes:
            rules[name] = of_scheme(registry().schemes[name].offer)[0]
    return kept_where(source, where, rules)
