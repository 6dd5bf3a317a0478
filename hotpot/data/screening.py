"""Which rows a rule is not meant for, and which it doubts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from hotpot.data.planning import TableReader
from hotpot.data.reasons import Cause, Fault, rows_text
from hotpot.data.recipes import Condition, HasClass, Plan, Way
from hotpot.data.verdicts import ClassTest, RowVerdicts, verdict
from hotpot.rules.conditions import TOTAL, is_helper, parse_test
from hotpot.rules.names import word_test
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Bools


@dataclass(frozen=True, eq=False)
class Screening:
    reader: TableReader
    plan: Plan
    has_class: ClassTest

    def verdict(self, condition: Condition) -> RowVerdicts:
        """Rules that share a condition share its verdict."""
        preparer = self.reader.preparer
        work = partial(verdict, condition, self.reader.count, preparer, self.has_class)
        return preparer.once(condition, work)

    @cached_property
    def exclusions(self) -> list[Fault]:
        sure, open_ = [], []
        for reason, condition in self.plan.excludes:
            holds, _, is_open = self.verdict(condition)
            sure.append(Fault(holds, reason, Cause.EXCLUDED))
            open_.append(Fault(is_open, f"a limit leaves open whether {reason}", Cause.UNDECIDED))
        return [fault for fault in sure + open_ if fault.rows.any()]

    def cautions(self, among: Bools) -> list[tuple[str, Bools]]:
        each = ((reason, self.verdict(own).holds & among) for reason, own in self.plan.cautions)
        return [(reason, rows) for reason, rows in each if rows.any()]

    def untested(self, among: Bools) -> Iterator[tuple[str, tuple[str, ...], Bools]]:
        """Yield each reason that some rows have nothing to test by, what they lack, and which."""
        for reason, condition in (*self.plan.excludes, *self.plan.cautions):
            if not (is_untested := self.verdict(condition).is_unknown & among).any():
                continue
            names, lacks_any = [], np.zeros(len(among), bool)
            for name, given in zip(
                parse_test(condition.text).columns, condition.inputs, strict=True
            ):
                if name in self.plan.plane.columns or is_helper(name) or name == TOTAL:
                    continue
                if (is_lacking := is_untested & self._is_missing(given)).any():
                    names += _lacking(name, self.plan)
                    lacks_any |= is_lacking
            if names:
                yield reason, tuple(dict.fromkeys(names)), lacks_any
        for reason, condition in self.plan.cautions:
            if (is_open := self.verdict(condition).is_open & among).any():
                yield reason, ("more than a limit",), is_open
        unsure = [each.may_be_weak for each in self.plan.measured if each.may_be_weak is not None]
        if unsure and (rows := np.any(unsure, axis=0) & among).any():
            yield "a value is too weak beside its error", ("errors",), rows

    def _is_missing(self, given: Way | HasClass | None) -> Bools:
        if isinstance(given, HasClass):
            return np.asarray(np.isnan(self.has_class(given)[0]))
        if given is None:
            return np.ones(self.reader.count, bool)
        return np.asarray(np.isnan(self.reader.preparer.values(given).numbers))


def by_row(cautions: list[tuple[str, Bools]], count: int) -> CodedColumn:
    """Return all of each row's cautions, as one text."""
    codes, texts = np.full(count, -1, np.int32), list[str]()
    for reason, rows in cautions:
        earlier, places = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(texts) + places
        texts += [reason if code < 0 else f"{texts[code]}; {reason}" for code in earlier]
    return CodedColumn(codes, texts)


def caution_note(reason: str, rows: Bools) -> str:
    return f"Caution for {rows_text(np.count_nonzero(rows))}: {reason}."


def _lacking(name: str, plan: Plan) -> list[str]:
    """For another diagram's class, name those of its columns that this one does not read."""
    name = (word_test(name) or [name])[0]
    if not (rule := dict(plan.plane.meanings.related).get(name)):
        return [name]
    return [each for each in rule.plane.columns if each not in plan.plane.columns] or [name]
