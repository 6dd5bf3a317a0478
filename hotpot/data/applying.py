"""The one road by which a rule is applied to a table: a class for each row, or a reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from hotpot.data.columns import explain_no_class, to_classify
from hotpot.data.errors import checked_errors
from hotpot.data.features import facing, plane_for
from hotpot.data.locating import LocatedRows, locate, located_by
from hotpot.data.planning import TableReader
from hotpot.data.propagating import Spread, UncertainRows, uncertain_rows
from hotpot.data.ranges import MOST_LIMITS, Ranges, Reached, sweep
from hotpot.data.reasons import Cause, Fault, Reasons, in_any, marked
from hotpot.data.recipes import HasClass, Plan
from hotpot.data.screening import Screening
from hotpot.data.sources import as_source
from hotpot.rules import NO_CLASS, Columns, Plane, Rule
from hotpot.rules.far_edges import warn_of_far_edges
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Bools, Floats, Pair, taken
from hotpot_core.errors import joined


def apply_rule(
    rule: Rule, reader: TableReader, usual: Sequence[Pair] = (), plane: Plane | None = None
) -> "ClassedRows":
    """``usual`` gives the coordinates' ranges in training. ``plane`` is the rule's, if the table's
    columns have been found for it already."""
    located = locate(reader, plane or plane_for(reader.source, rule.plane)[0], usual)
    key = _key(rule, located.plan)
    return reader.preparer.once(key, lambda: ClassedRows(rule, reader, located))


def apply_to(rule: Rule, X: Any, usual: Sequence[Pair] = (), errors: Any = None) -> "ClassedRows":
    """Find a rule's columns: by name in a frame, otherwise by position."""
    source = facing(as_source(X), rule.plane)
    errors = checked_errors(errors, source, [rule.plane])
    return apply_rule(rule, TableReader(source, errors), usual)


def applied_by(reader: TableReader, rule: Rule, plan: Plan) -> "ClassedRows":
    """A diagram is applied once, whether it is asked for or only named in conditions."""

    def applied() -> ClassedRows:
        return ClassedRows(rule, reader, located_by(reader, rule.plane, plan))

    return reader.preparer.once(_key(rule, plan), applied)


def _key(rule: Rule, plan: Plan) -> tuple[Any, ...]:
    return plan, rule.codes, *map(id, rule.regions), id(rule.classes)


def screening(reader: TableReader, plan: Plan) -> Screening:
    return Screening(reader, plan, partial(_has_class, reader))


def _has_class(reader: TableReader, test: HasClass) -> tuple[Floats, Bools]:
    rows = applied_by(reader, test.rule, test.plan)
    return reader.preparer.once(test, partial(rows.has_own_class, test.code))


@dataclass(frozen=True, eq=False)
class ClassedRows:
    rule: Rule
    reader: TableReader
    located: LocatedRows

    @cached_property
    def uncertain(self) -> UncertainRows | None:
        return uncertain_rows(self.located, self.reader.errors)

    @cached_property
    def screening(self) -> Screening:
        return screening(self.reader, self.located.plan)

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.located.plan, self.located.prepared)

    @cached_property
    def _reached(self) -> Reached | None:
        return sweep(self.rule, self.ranges) if self.ranges.columns else None

    @cached_property
    def coordinates(self) -> Columns:
        """The first is NaN for a row that has a fault, or whose range allows several classes."""
        set_aside = [*self.reader.source.left_out, *self.screening.exclusions]
        first, *rest = self.located.coordinates
        if reached := self._reached:
            is_decided = (reached.classes.sum(axis=1) == 1) & ~reached.classes[:, NO_CLASS]
            found = np.array(self.located.coordinates)
            found[:, self.ranges.rows] = np.where(is_decided, reached.points, np.nan)
            first, *rest = found
        return np.where(in_any(set_aside), np.nan, first) if set_aside else first, *rest

    @cached_property
    def _codes_by_place(self) -> Array:
        # Most of a table may be set aside, and then costs nothing.
        rows = np.flatnonzero(~np.isnan(self.coordinates[0]))
        codes = np.full(len(self.coordinates[0]), NO_CLASS, np.int16)
        placed = self.coordinates if len(rows) == len(codes) else taken(self.coordinates, rows)
        codes[rows] = found = self.rule.classify(placed)
        warn_of_far_edges(self.rule, placed, found)
        return codes

    @cached_property
    def codes(self) -> Array:
        """Each row's class, or NO_CLASS."""
        codes, labels = self._codes_by_place, list(map(str, self.rule.classes.tolist()))
        for label, condition in self.located.plan.unplaced:
            is_named = self.screening.verdict(condition).holds & (codes == NO_CLASS)
            is_named &= ~self.reader.source.is_left_out
            codes = np.where(is_named, np.int16(labels.index(label)), codes)
        return codes

    @cached_property
    def has_class(self) -> Bools:
        return np.asarray(self.codes != NO_CLASS)

    @cached_property
    def has_place(self) -> Bools:
        """Which rows have their class from where they lie, and so can be drawn."""
        return np.asarray(self._codes_by_place != NO_CLASS)

    def has_own_class(self, code: int) -> tuple[Floats, Bools]:
        """Return 1 for a row of that class, 0 for one that is surely not, and else NaN; and
        whether a limit is why that is unknown."""
        found = np.where(self.has_class, self.codes == code, np.nan)
        is_undecided = np.zeros(len(found), bool)
        if reached := self._reached:
            is_several = reached.classes.sum(axis=1) > 1
            is_undecided[self.ranges.rows[is_several & reached.classes[:, code]]] = True
            found[self.ranges.rows[is_several & ~reached.classes[:, code]]] = 0
        for rows, _, cause, _ in self.screening.exclusions:
            if cause is Cause.EXCLUDED:
                found[rows & ~self.has_class] = 0
            else:
                is_undecided |= rows
        return found, is_undecided & np.isnan(found)

    @cached_property
    def reasons(self) -> Reasons:
        if self.has_class.all():
            return Reasons(len(self.codes), ())
        return Reasons(len(self.codes), self.faults(among=~self.has_class))

    @cached_property
    def cautions(self) -> list[tuple[str, Bools]]:
        return self.screening.cautions(self.has_class)

    def faults(self, among: Bools) -> Iterator[Fault]:
        """Yield every reason for which one of some rows has no place, the most telling first."""
        every = [
            self.reader.source.left_out,
            self.located.faults_of_values(),
            self.screening.exclusions,
            self._of_limits(),
            self.located.faults_of_places(),
        ]
        yield from (each._replace(rows=each.rows & among) for own in every for each in own)
        yield Fault(among, "the rule is undefined there")

    def _of_limits(self) -> Iterator[Fault]:
        if reached := self._reached:
            rows, count = self.ranges.rows, self.located.plan.count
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
            is_named, is_possible = np.split(kind, [len(columns)])
            names = list(dict.fromkeys(columns[each].name for each in np.flatnonzero(is_named)))
            are = "is only a limit" if len(names) == 1 else "are only limits"
            possible = [fields[code] for code in order if is_possible[code]]
            sentences.append(f"{joined(names)} {are}, so it may be {joined(possible, 'or')}")
        details = np.full(count, -1)
        details[rows] = codes.ravel()
        summary = "a limit allows more than one field"
        return Fault(details >= 0, summary, Cause.UNDECIDED, CodedColumn(details, sentences))

    @cached_property
    def has_one_place(self) -> Bools:
        """A row that has a limit in the table that matters has none, and so has no probability."""
        found = self.has_place.copy()
        for column in self.ranges.columns:
            matters = self.ranges.rows_where_it_matters(column)
            found[np.intersect1d(matters, column.limits.rows)] = False
        return found

    @cached_property
    def prepared(self) -> dict[str, Floats]:
        """The columns and features, with NaN where a limit leaves one unknown; and any total."""
        columns, features, *_ = self.located.prepared
        found = columns | dict(zip(self.located.plan.plane.features, features, strict=True))
        for name, values in found.items() if self.ranges.columns else ():
            if len(rows := self.ranges.uncertain_rows(name)):
                found[name] = np.where(marked(rows, len(values)), np.nan, values)
        return found | self.reader.totals(self.located.plan)

    @property
    def spread(self) -> Spread:
        arrows = tuple(self.ranges.arrows())
        doubted = in_any([Fault(rows, "") for _, rows in self.cautions]) if self.cautions else None
        plan = self.located.plan
        return Spread(np.arange(plan.count), self.uncertain, arrows, doubted, plan.table_unit)

    def require_places(self, passed: Sequence[Cause] = (), among: Bools | None = None) -> None:
        """Refuse a row that has all its values, and yet no place, unless its cause is passed."""
        among = np.isnan(self.coordinates[0]) if among is None else among
        is_refused, faults = among.copy(), []
        for fault in (
            *self.reader.source.left_out,
            *self.located.prepared.faults,
            *self.screening.exclusions,
            *self._of_limits(),
        ):
            if fault.cause in passed:
                is_refused &= ~fault.rows
            else:
                faults.append(fault._replace(rows=fault.rows & is_refused))
        self.located.require_none_of(faults, to_classify())
        self.located.require_finite_features(to_classify(), spared=among & ~is_refused)

    def every_class(self) -> Array:
        """Return each row's class, or explain the first row that has none."""
        if self.has_class.all():
            return self.codes
        self.require_places(among=~self.has_class)
        raise explain_no_class(self.rule, self.coordinates, self.codes, self.located.source.lines)

    def every_place(self) -> Columns:
        """Return the rows' coordinates, for what needs one place for each."""
        self.located.require_no_limit()
        self.require_places()
        return self.coordinates
