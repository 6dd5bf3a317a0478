"""The one road by which a rule is applied to a table: a class for each row, or a reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.columns import explain_no_class, to_classify
from hotpot.data.errors import checked_errors
from hotpot.data.features import facing, plane_for
from hotpot.data.locating import LocatedRows, locate
from hotpot.data.planning import TableReader
from hotpot.data.propagating import Spread, UncertainRows, uncertain_rows
from hotpot.data.ranges import MOST_LIMITS, Ranges, Reached, sweep
from hotpot.data.reasons import Cause, Fault, Reasons, marked, no_samples
from hotpot.data.sources import as_source
from hotpot.rules import NO_CLASS, Columns, Plane, Rule
from hotpot.rules.far_edges import warn_of_far_edges
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Bools, Floats, Pair


def apply_rule(
    rule: Rule, reader: TableReader, usual: Sequence[Pair] = (), plane: Plane | None = None
) -> "ClassedRows":
    """``usual`` gives the coordinates' ranges in training. ``plane`` is the rule's, if the table's
    columns have been found for it already."""
    plane, assumed = (plane, []) if plane else plane_for(reader.source, rule.plane)
    located = locate(reader, plane, usual)
    summaries = reader.preparer.once("summaries", reader.source.summary_rows)
    return ClassedRows(rule, located, uncertain_rows(located, reader.errors), summaries, assumed)


def apply_to(rule: Rule, X: Any, usual: Sequence[Pair] = (), errors: Any = None) -> "ClassedRows":
    """Find a rule's columns: by name in a frame, otherwise by position."""
    source = facing(as_source(X), rule.plane)
    return apply_rule(
        rule, TableReader(source, checked_errors(errors, source, [rule.plane])), usual
    )


@dataclass(frozen=True, eq=False)
class ClassedRows:
    rule: Rule
    located: LocatedRows
    uncertain: UncertainRows | None
    #: The rows that are no samples.
    summaries: list[int]
    #: What was assumed in finding the columns.
    assumed: list[str]

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.located.plan, self.located.prepared)

    @cached_property
    def _reached(self) -> Reached | None:
        return sweep(self.rule, self.ranges) if self.ranges.columns else None

    @cached_property
    def coordinates(self) -> Columns:
        """The first is NaN for a row that has a fault, or whose range allows several classes."""
        if not (self._reached or self.summaries):
            return self.located.coordinates
        found = np.array(self.located.coordinates)
        if reached := self._reached:
            is_decided = (reached.classes.sum(axis=1) == 1) & ~reached.classes[:, NO_CLASS]
            found[:, self.ranges.rows] = np.where(is_decided, reached.points, np.nan)
        found[0, self.summaries] = np.nan
        return tuple(found)

    @cached_property
    def codes(self) -> Array:
        """Each row's class, or NO_CLASS."""
        codes = self.rule.classify(self.coordinates)
        warn_of_far_edges(self.rule, self.coordinates, codes)
        return codes

    @cached_property
    def has_class(self) -> Bools:
        return np.asarray(self.codes != NO_CLASS)

    @cached_property
    def reasons(self) -> Reasons:
        return Reasons(len(self.codes), () if self.has_class.all() else self.faults())

    def faults(self) -> Iterator[Fault]:
        yield from self._of_the_table()
        is_lacking = ~self.has_class
        for fault in self.located.faults():
            yield fault._replace(rows=fault.rows & is_lacking)
        yield Fault(is_lacking, "the rule is undefined there")

    def _of_the_table(self) -> Iterator[Fault]:
        count = self.located.plan.count
        if self.summaries:
            yield no_samples(self.summaries, count)
        if reached := self._reached:
            rows = self.ranges.rows
            limits = np.sum([each.is_range[rows] for each in self.ranges.columns], axis=0)
            reason = f"it has more than {MOST_LIMITS} limits, which are too many to follow"
            yield Fault(marked(rows[limits > MOST_LIMITS], count), reason, Cause.UNDECIDED)
            yield self._undecided(reached)

    def _undecided(self, reached: Reached) -> Fault:
        """Each row's reason names its limits, and the fields that it may be in."""
        count, columns = self.located.plan.count, self.ranges.columns
        is_undecided = reached.classes.sum(axis=1) > 1
        rows = self.ranges.rows[is_undecided]
        has = np.array([each.is_range[rows] for each in columns])
        matters = np.array([np.isin(rows, self.ranges.rows_where_it_matters(c)) for c in columns])
        named = np.where(matters.any(axis=0), matters, has)
        kinds, codes = np.unique(
            np.vstack([named, reached.classes[is_undecided].T]), axis=1, return_inverse=True
        )
        fields = [*map(repr, self.rule.classes.tolist()), "in no field"]
        order = [*dict.fromkeys(self.rule.codes), NO_CLASS]
        sentences = []
        for kind in kinds.T:
            names = dict.fromkeys(
                c.name for c, is_named in zip(columns, kind, strict=False) if is_named
            )
            are = "is only a limit" if len(names) == 1 else "are only limits"
            possible = [fields[code] for code in order if kind[len(columns) :][code]]
            sentences.append(
                f"{_joined(list(names), 'and')} {are}, so it may be {_joined(possible, 'or')}"
            )
        details = np.full(count, -1)
        details[rows] = codes.ravel()
        summary = "a limit allows more than one field"
        return Fault(details >= 0, summary, Cause.UNDECIDED, CodedColumn(details, sentences))

    @cached_property
    def has_no_one_place(self) -> Bools:
        """Which rows have a limit in the table that matters. They have no probability."""
        found = np.zeros(self.located.plan.count, bool)
        for column in self.ranges.columns:
            found[np.intersect1d(self.ranges.rows_where_it_matters(column), column.limits.rows)] = (
                True
            )
        return found

    @cached_property
    def prepared(self) -> dict[str, Floats]:
        """The columns and features, with NaN where a limit leaves one unknown."""
        columns, features, *_ = self.located.prepared
        found = columns | dict(zip(self.located.plan.plane.features, features, strict=True))
        for name, values in found.items() if self.ranges.columns else ():
            if len(rows := self.ranges.uncertain_rows(name)):
                found[name] = np.where(marked(rows, len(values)), np.nan, values)
        return found

    @property
    def spread(self) -> Spread:
        arrows = tuple(self.ranges.arrows())
        return Spread(np.arange(self.located.plan.count), self.uncertain, arrows)

    def require_places(self, passed: Sequence[Cause] = ()) -> None:
        """Refuse a row that has all its values, and yet no place, unless its cause is passed."""
        has_fault = np.isnan(self.coordinates[0]) if self._reached else True
        own = (each._replace(rows=each.rows & has_fault) for each in self.located.prepared.faults)
        faults = [each for each in (*self._of_the_table(), *own) if each.cause not in passed]
        self.located.require_none_of(faults, to_classify())
        self.located.require_finite_features(to_classify())

    def every_class(self) -> Array:
        """Return each row's class, or explain the first row that has none."""
        self.require_places()
        if not self.has_class.all():
            raise explain_no_class(
                self.rule, self.coordinates, self.codes, self.located.source.lines
            )
        return self.codes

    def every_place(self) -> Columns:
        """Return the rows' coordinates, for what needs one place for each."""
        self.located.require_no_limit()
        self.require_places()
        return self.coordinates


def _joined(words: Sequence[str], last: str) -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final
