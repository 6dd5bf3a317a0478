"""Follow a scheme's steps for each row of a table: to a class, or to what leaves it unknown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotpot.data.applying import ClassedRows, applied_by, screening
from hotpot.data.planning import TableReader
from hotpot.data.reasons import Cause, Fault, Reasons, in_any
from hotpot.data.recipes import Condition, HasClass, Plan, Recalculated
from hotpot.data.screening import Screening
from hotpot.rules import NO_CLASS
from hotpot.rules.conditions import is_helper, parse_test
from hotpot.rules.procedure import Procedure, diagram_in
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Bools, Floats


def follow(procedure: Procedure, reader: TableReader) -> "FollowedRows":
    return FollowedRows(procedure, reader, reader.plan(procedure.plane))


@dataclass(frozen=True, eq=False)
class FollowedRows:
    rule: Procedure
    reader: TableReader
    plan: Plan

    @cached_property
    def screening(self) -> Screening:
        return screening(self.reader, self.plan)

    @cached_property
    def diagrams(self) -> dict[str, ClassedRows]:
        rules = self.rule.diagrams
        return {name: applied_by(self.reader, rules[name], own) for name, own in self.plan.related}

    @cached_property
    def _outcome(self) -> tuple[Array, list[Fault]]:
        codes = np.full(self.reader.count, NO_CLASS, np.int16)
        faults = [*self.reader.source.left_out, *self.screening.exclusions]
        is_left = ~in_any(faults) if faults else np.ones(len(codes), bool)
        for label, condition in self.plan.steps:
            found = self.screening.verdict(condition)
            faults += self._give(label, is_left & found.holds, codes)
            faults += self._why_unknown(condition, is_left & ~found.holds & ~found.fails)
            is_left = is_left & found.fails
        return codes, faults + self._give(self.rule.otherwise, is_left, codes)

    def _give(self, label: str, rows: Bools, codes: Array) -> list[Fault]:
        labels = self.rule.classes.tolist()
        if not (name := diagram_in(label)):
            codes[rows] = labels.index(label)
            return []
        classed = self.diagrams[name]
        own = [labels.index(each) if each in labels else NO_CLASS for each in classed.rule.classes]
        codes[rows] = np.array([*own, NO_CLASS])[classed.codes[rows]]
        unlisted = Fault(rows & (codes == NO_CLASS), f"the scheme has no such class of {name}")
        return [*self._of_diagram(name, rows), unlisted]

    def _of_diagram(self, name: str, rows: Bools) -> Iterator[Fault]:
        reasons = self.diagrams[name].reasons
        details = CodedColumn(reasons.codes, [f"in {name}, {each}" for each in reasons.sentences])
        for reason, cause, own in reasons.groups() if rows.any() else ():
            if cause is Cause.GAP:
                yield Fault(rows & own, reason, cause)
            else:
                yield Fault(rows & own, f"in {name}, {reason}", cause, details)

    def _why_unknown(self, condition: Condition, rows: Bools) -> Iterator[Fault]:
        if not rows.any():
            return
        for name, given in zip(parse_test(condition.text).columns, condition.inputs, strict=True):
            if isinstance(given, HasClass):
                is_unknown = np.isnan(self.screening.has_class(given)[0])
                yield from self._of_diagram(given.name, rows & is_unknown)
            elif given is None:
                if not is_helper(name):
                    yield Fault(rows, f"{name} is missing", Cause.GAP)
            elif not is_helper(name):
                values = self.reader.preparer.values(given)
                is_gap = rows & np.isnan(values.numbers)
                yield from (each._replace(rows=each.rows & is_gap) for each in values.faults)
                yield Fault(is_gap, f"{name} is missing", Cause.GAP)
        yield Fault(rows, "a limit allows more than one class", Cause.UNDECIDED)

    @property
    def codes(self) -> Array:
        return self._outcome[0]

    @cached_property
    def has_class(self) -> Bools:
        return np.asarray(self.codes != NO_CLASS)

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(len(self.codes), self._outcome[1])

    @cached_property
    def cautions(self) -> list[tuple[str, Bools]]:
        """Its own, and those of its diagrams."""
        found = dict(self.screening.cautions(self.has_class))
        for reason, rows in (each for own in self.diagrams.values() for each in own.cautions):
            found[reason] = found.get(reason, False) | (rows & self.has_class)
        return [(reason, rows) for reason, rows in found.items() if rows.any()]

    @property
    def prepared(self) -> dict[str, Floats]:
        """Its total, and the recalculated parts that its own steps test."""
        each = (way for _, condition in self.plan.steps for way in condition.inputs)
        parts = {way.name: way for way in each if isinstance(way, Recalculated)}
        values = {name: self.reader.preparer.values(way).numbers for name, way in parts.items()}
        return self.reader.totals(self.plan) | values
