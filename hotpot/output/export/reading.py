"""The table that an export is written for: the user's, or one with the rule's own columns."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hotpot.data.features import facing, plane_for
from hotpot.data.planning import TableReader
from hotpot.data.recipes import Measured, Plan, Way, parts_of
from hotpot.data.sources import Source, in_memory
from hotpot.rules import Plane, Rule
from hotpot.rules.conditions import TOTAL, is_helper, parse_test
from hotpot.rules.names import quantities_in, word_test
from hotpot.rules.plane import ABSENT
from hotpot.rules.pointing import is_arithmetic, with_columns
from hotpot.rules.procedure import Procedure
from hotpot_core import InputError
from hotpot_core.arrays import Pair


class Further(IntEnum):
    """Which columns an export reads beside the rule's own, if it is given no table."""

    NONE, OF_THE_WHOLE, OF_EXCLUSIONS, OF_CAUTIONS = range(4)


class Strictness(NamedTuple):
    """The places of the columns in which a word is more than a gap."""

    #: Those of a whole's parts, where a trace is not lacking.
    of_traces: set[int]
    #: Those of a whole that may lack one, where only a blank is filled in.
    of_words: set[int]


@dataclass(frozen=True, eq=False)
class Exported:
    rule: Rule | Procedure
    #: The coordinates' ranges in training.
    usual: tuple[Pair, ...] = ()
    table: Source | None = None

    def reading(self, further: Further) -> "TableReading":
        plane = self.rule.plane
        if self.table is None:
            return self._with_own_columns(further)
        source = facing(self.table, plane)
        plane = plane_for(source, plane)[0] if isinstance(self.rule, Rule) else plane
        plan = TableReader(source).plan(plane, self.usual)
        with suppress(InputError):  # a column that no row needs as yet is not asked about
            plan = TableReader(source, for_new_rows=True).plan(plane, self.usual)
        return TableReading(self, further, source, plan)

    def _with_own_columns(self, further: Further) -> "TableReading":
        plane = self.rule.plane
        _require_plain_pointing(plane, is_by_name=further is Further.OF_THE_WHOLE)
        # A covariate in another unit is shown by its own name, and so is taken in its own unit.
        unshown = set(plane.own.covariate_names) & set(plane.covariate_names)
        pointed = {
            n: to for n, to in plane.pointed.items() if n not in unshown or to in plane.columns
        }
        names = [pointed.get(name, name) for name in _quantities(plane.own, further)]
        names = [*plane.columns, *(name for name in names if name != ABSENT)]
        if further >= Further.OF_EXCLUSIONS:
            columns = (plane.own.meanings.of(name) for name in plane.own.columns)
            weak = (pointed.get(each.name, each.name) for each in columns if each.signal_to_noise)
            names += [f"{name}_err" for name in weak if name in plane.columns]
        source = in_memory(dict.fromkeys(names, np.full(1, np.nan)))
        reader = TableReader(source, for_new_rows=True)
        plan = reader.plan(with_columns(plane.own, pointed), self.usual)
        return TableReading(self, further, source, plan)


def _require_plain_pointing(plane: Plane, is_by_name: bool) -> None:
    """Only a table shows what is left to work a quantity out from."""
    own = {*plane.own.columns, *plane.own.features}
    inputs = {
        n
        for name in own
        for text in plane.own.meanings.of(name).formulas
        for n in quantities_in(text)
    }
    for name, text in plane.pointed.items():
        is_lost = name in own and (text == ABSENT or (is_by_name and is_arithmetic(text)))
        if is_lost or (name in inputs - own - set(plane.own.meanings.members) and text != ABSENT):
            raise InputError(f"With {name} as {text!r}, an export must be given the table too.")


def _quantities(plane: Plane, further: Further) -> Iterator[str]:
    """Yield those that a table may have. A helper stands for what it is made of."""
    meanings, related = plane.meanings, dict(plane.meanings.related)

    def expanded(name: str) -> Iterator[str]:
        name = (word_test(name) or [name])[0]
        if is_helper(name):
            for text in meanings.of(name).formulas:
                yield from (each for own in quantities_in(text) for each in expanded(own))
        elif name not in related and not (name == TOTAL and meanings.whole):
            yield name

    names = list(meanings.members) if further >= Further.OF_THE_WHOLE else []
    if further >= Further.OF_EXCLUSIONS:
        conditions = [*meanings.excludes, *meanings.unplaced, *meanings.steps]
        conditions += meanings.cautions if further >= Further.OF_CAUTIONS else ()
        names += meanings.whole.outside if meanings.whole else ()
        names += [name for _, text in conditions for name in parse_test(text).columns]
    yield from (each for name in names for each in expanded(name))
    for rule in related.values() if further >= Further.OF_EXCLUSIONS or meanings.steps else ():
        yield from (*rule.plane.own.columns, *_quantities(rule.plane.own, further))


@dataclass(frozen=True, eq=False)
class TableReading:
    exported: Exported
    further: Further
    source: Source
    plan: Plan

    @property
    def is_given(self) -> bool:
        return self.exported.table is not None

    @cached_property
    def plans(self) -> list[Plan]:
        """Its own, and those of the diagrams that its conditions test."""
        found = [self.plan]
        for plan in found:
            found += [own for _, own in plan.related if own not in found]
        return found

    @property
    def strictness(self) -> Strictness:
        found = Strictness(set(), set())
        for parts in filter(None, (plan.parts for plan in self.plans)):
            ways = [way for name, way in parts.members if name in parts.whole.parts]
            found.of_traces.update(_places(ways))
            found.of_words.update(_places(ways) if parts.whole.may_lack_one else ())
        return found


def _places(ways: list[Way]) -> set[int]:
    return {part.place for way in ways for part in parts_of(way) if isinstance(part, Measured)}
