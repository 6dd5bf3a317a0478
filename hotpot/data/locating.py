"""Give each row of a table its place in a plane, or a reason why it has none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hotpot.data.columns import where
from hotpot.data.plain_numbers import require_no_limit
from hotpot.data.planning import TableReader
from hotpot.data.preparing import Copies, Preparer
from hotpot.data.reasons import Cause, Fault, Reasons, in_any
from hotpot.data.recipes import Measured, Plan, Values, Way
from hotpot.data.sources import Source
from hotpot.rules import Columns, Plane
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints, Pair


class Prepared(NamedTuple):
    """A plane's columns, by its own names, and the features that are made of them."""

    columns: dict[str, Floats]
    features: list[Floats]
    #: Values that are impossible, or are no numbers.
    faults: list[Fault]
    read: list[Measured]
    notes: list[str]

    def coordinates(self, plane: Plane) -> Columns:
        """With any covariates. The first is NaN where there is a fault."""
        first, second = plane.coordinates(self.features)
        if self.faults:
            first = np.where(in_any(self.faults), np.nan, first)
        return first, second, *(self.columns[name] for name in plane.covariate_names)


def prepare(plan: Plan, preparer: Preparer) -> Prepared:
    plane = plan.plane
    own = {name: preparer.values(way) for name in plane.columns if (way := plan.way_to(name))}
    read = [column for each in own.values() for column in each.read]
    notes = [note for each in own.values() for note in each.notes]
    faults = [fault for each in own.values() for fault in each.faults]
    if plan.parts:
        made = preparer.recalculation(plan.parts)
        rest = made.note_on_the_rest(~_lacks_any(list(own.values())))
        read, notes, faults = read + made.read, notes + made.notes + rest, [*faults, made.fault]
    columns = {name: each.numbers for name, each in own.items()}
    features = [plane.feature(place, columns.__getitem__) for place in range(plane.size)]
    return Prepared(columns, features, [each for each in faults if each.rows.any()], read, notes)


def _lacks_any(columns: Sequence[Values]) -> Bools:
    return np.asarray(np.any([np.isnan(each.numbers) for each in columns], axis=0))


def prepare_copies(
    plan: Plan,
    rows: Ints,
    moved: Mapping[Measured, Floats],
    shifts: Mapping[Way, Floats] | None = None,
) -> Prepared:
    """Prepare copies of some rows as the rows were, but with other values in some columns.

    So whatever two features share, such as one flux or the total of an analysis, moves in both.
    """
    copies = Copies(rows, moved, shifts or {})
    found = prepare(plan, copies)
    if not copies.is_impossible.any():
        return found
    return found._replace(faults=[Fault(copies.is_impossible, "impossible"), *found.faults])


@dataclass(frozen=True, eq=False)
class LocatedRows:
    source: Source
    #: As the user knows it, with any names that it has been given.
    plane: Plane
    plan: Plan
    #: A row with a range has it at its limit.
    prepared: Prepared

    @cached_property
    def coordinates(self) -> Columns:
        return self.prepared.coordinates(self.plan.plane)

    @property
    def places(self) -> list[int]:
        """The source's columns that were read."""
        return list(dict.fromkeys(each.place for each in self.plan.measured))

    @property
    def matched(self) -> list[tuple[str, str]]:
        """Each header that was read as a quantity of another name, with that name."""
        read = dict.fromkeys((each.header, each.name) for each in self.prepared.read)
        return [] if self.plan.plane.is_unnamed else [pair for pair in read if pair[0] != pair[1]]

    @property
    def notes(self) -> list[str]:
        matched = ", ".join(f"{header!r} as {name}" for header, name in self.matched)
        return list(dict.fromkeys([f"Read {matched}."] * bool(matched) + self.prepared.notes))

    def faults_of_values(self) -> Iterator[Fault]:
        yield from self.prepared.faults
        for name, values in self.prepared.columns.items():
            yield Fault(np.isnan(values), f"{name} is missing", Cause.GAP)

    def faults_of_places(self) -> Iterator[Fault]:
        """Yield each reason for which a row that has all its values is no point of the plane."""
        plane, (columns, features, *_) = self.plan.plane, self.prepared
        for text, feature in zip(plane.features, features, strict=True):
            yield Fault(~np.isfinite(feature), f"{text} has no finite value")
        for name in plane.covariate_names:
            yield Fault(np.isinf(columns[name]), f"{name} has no finite value")
        is_somewhere = np.isfinite(self.coordinates[0]) & np.isfinite(self.coordinates[1])
        yield Fault(~is_somewhere, "a part is negative or zero")
        for name, axis, values in zip(plane.names, plane.axes, self.coordinates, strict=False):
            if axis == "log":
                yield Fault(values <= 0, f"{name} is not positive, and its axis is logarithmic")

    def require_no_limit(self) -> None:
        for each in self.plan.measured:
            require_no_limit(self.source, each.place, each.limits)

    def require_none_of(self, faults: Sequence[Fault], advice: str) -> None:
        if faults and (reasons := Reasons(self.plan.count, faults)).sentences:
            row = int(np.argmax(reasons.codes >= 0))
            reason = reasons.sentences[reasons.codes[row]]
            raise InputError(
                f"There is no class {where(row, self.source.lines)}: {reason}.{advice}"
            )

    def require_finite_features(self, advice: str, spared: Bools | None = None) -> None:
        """Refuse a row that has all its values, and yet no place in the plane."""
        plane, (columns, features, faults, *_) = self.plan.plane, self.prepared
        if plane.is_plain:
            return
        is_given = ~np.any([*map(np.isnan, columns.values()), *(f.rows for f in faults)], axis=0)
        is_given &= True if spared is None else ~spared
        is_finite = np.isfinite([*features, *self.coordinates[:2]]).all(axis=0)
        if not len(bad := np.flatnonzero(is_given & ~is_finite)):
            return
        row = int(bad[0])
        values = ", ".join(f"{name} = {column[row]:g}" for name, column in columns.items())
        place = f"{where(row, self.source.lines)} ({values})"
        for text, feature in zip(plane.features, features, strict=True):
            if not np.isfinite(feature[row]):
                raise InputError(f"The formula {text!r} has no finite value {place}.{advice}")
        fault = plane.fault([feature[row] for feature in features], place)
        raise InputError((fault or f"The parts are too large to add up {place}.") + advice)


def locate(reader: TableReader, plane: Plane, usual: Sequence[Pair] = ()) -> LocatedRows:
    """``usual`` gives the coordinates' expected ranges, if a model knows them."""
    return located_by(reader, plane, reader.plan(plane, usual))


def located_by(reader: TableReader, plane: Plane, plan: Plan) -> LocatedRows:
    prepared = reader.preparer.once(plan, lambda: prepare(plan, reader.preparer))
    return LocatedRows(reader.source, plane, plan, prepared)
