"""How a quantity is got from one table: read, converted, or worked out from others.

These are a small tree of plain values. `planning` builds it once, and `preparing` evaluates it:
for the rows as they were measured, and for copies that are moved by their errors or limits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from hotpot.data.reasons import Fault
from hotpot.rules import Plane, Rule
from hotpot.rules.conditions import TOTAL
from hotpot.rules.formulas import converted
from hotpot.tables.numbers import NO_LIMITS, Limits
from hotpot_core import Column, Whole
from hotpot_core.arrays import Bools, Floats, Ints


class ErrorCells(NamedTuple):
    """The column that a value's errors are read from."""

    place: int
    #: The standard error, as a formula of that column's ``cell`` and of the ``value``.
    formula: str


class Origin(NamedTuple):
    """What else bears on a column's cells, for an export to follow."""

    column: Column
    #: The numbers that were taken for codes of a missing value.
    codes: tuple[float, ...] = ()
    #: The places of the columns that may mark a value as a limit.
    flags: tuple[int, ...] = ()
    errors: ErrorCells | None = None
    #: Whether a value with a blank error is a limit, and under how many errors one is.
    needs_error: bool = False
    least_errors: float | None = None


@dataclass(frozen=True, eq=False)
class Measured:
    """What is known of each row's value in one of a table's columns, in that column's unit."""

    name: str
    place: int
    header: str
    unit: str | None
    #: NaN where there is none. Where it is a range, the end that is the limit.
    values: Floats
    #: The other end of each range, and NaN for any other row. None if there is no range.
    far_ends: Floats | None = None
    #: Those of the ranges that the table itself states.
    limits: Limits = NO_LIMITS
    #: Each row's standard error, or NaN, if the user asked for them.
    errors: Floats | None = None
    #: Where a value is a range because it is too weak, that value. NaN for any other row.
    weak_values: Floats | None = None
    #: The rows, if any, at which a word says that it is too small to measure.
    is_trace: Bools | None = None
    faults: tuple[Fault, ...] = ()
    notes: tuple[str, ...] = ()
    #: The rows, if any, that have no error by which to tell whether the value is too weak.
    may_be_weak: Bools | None = None
    has_relative_errors: bool = False
    origin: Origin | None = None
    #: If the column holds words: the one that is 1, as any other is 0; or the two that are 0 and 1.
    words: tuple[str, ...] = ()

    @cached_property
    def is_range(self) -> Bools:
        if self.far_ends is None:
            return np.zeros(len(self.values), bool)
        return np.asarray(~np.isnan(self.far_ends))


@dataclass(frozen=True)
class Converted:
    given: "Way"
    #: In x.
    formula: str
    name: str
    unit: str


@dataclass(frozen=True, eq=False)
class ConvertedByRow:
    """A column whose rows each have their unit in another."""

    given: Measured
    #: Each unit that is met, its formula in x if it converts, and each row's place among those.
    units: tuple[str, ...]
    formulas: tuple[str | None, ...]
    codes: Ints
    header_of_units: str
    unit: str


@dataclass(frozen=True)
class Worked:
    """A formula, with a way to each of its columns."""

    text: str
    inputs: tuple["Way", ...]
    unit: str | None


@dataclass(frozen=True)
class Recipe:
    """A quantity. Each row takes the first of its ways that gives a possible value."""

    column: Column
    ways: tuple["Way", ...]
    #: Whether the first is the table's own column, or a formula that the user gave for it.
    has_own: bool

    @property
    def unit(self) -> str | None:
        return self.ways[0].unit


@dataclass(frozen=True)
class Parts:
    """The members of a whole that a table has, with any that are outside it."""

    whole: Whole
    members: tuple[tuple[str, "Way"], ...]
    #: What they are meant to sum to, and whether that counts what is outside. None if the table
    #: does not show.
    meant: float
    counts_outside: bool | None


@dataclass(frozen=True)
class Recalculated:
    """A member of a whole, as a percentage of its sum; or, by the name `TOTAL`, that sum."""

    parts: Parts
    name: str

    @property
    def unit(self) -> None:
        return None


Way: TypeAlias = Measured | Converted | ConvertedByRow | Worked | Recipe | Recalculated


@dataclass(frozen=True)
class HasClass:
    """The test of whether another diagram gives a row some class."""

    name: str
    rule: Rule
    plan: "Plan"
    code: int


@dataclass(frozen=True)
class Condition:
    text: str
    #: For each of its names; None if the table cannot give it.
    inputs: tuple[Way | HasClass | None, ...]

    @property
    def ways(self) -> list[Way]:
        return [each for each in self.inputs if each and not isinstance(each, HasClass)]


#: Each with its reason or its label.
Conditions: TypeAlias = tuple[tuple[str, Condition], ...]


def parts_of(way: Way) -> Iterator[Way]:
    """Yield a way, and all that it is made of."""
    yield way
    match way:
        case Converted(given=given) | ConvertedByRow(given=given):
            yield from parts_of(given)
        case Worked(inputs=parts) | Recipe(ways=parts):
            for part in parts:
                yield from parts_of(part)
        case Recalculated(parts=whole):
            for _, member in whole.members:
                yield from parts_of(member)


def own_column(way: Way | None) -> Measured | None:
    """Return the column from which a way is read with no arithmetic but a conversion."""
    while isinstance(way, Converted | ConvertedByRow | Recipe):
        way = way.ways[0] if isinstance(way, Recipe) else way.given
    return way if isinstance(way, Measured) else None


@dataclass(frozen=True, eq=False)
class Plan:
    """How one table gives the coordinates of one plane."""

    #: By its own names, and with any feature that the table has worked out as a column.
    plane: Plane
    #: To its columns and to the members of its whole, before they are recalculated.
    ways: dict[str, Way]
    parts: Parts | None = None
    excludes: Conditions = ()
    cautions: Conditions = ()
    unplaced: Conditions = ()
    steps: Conditions = ()
    #: The name and the plan of each diagram that its conditions test.
    related: tuple[tuple[str, "Plan"], ...] = ()

    def way_to(self, name: str) -> Way | None:
        """Return a quantity as the diagram takes it."""
        if self.parts:
            whole, given = self.parts.whole, dict(self.parts.members)
            is_member = name in (*whole.parts, *whole.minor)
            if name == TOTAL or (is_member and (name in given or whole.may_lack_one)):
                return Recalculated(self.parts, name)
        return self.ways.get(name)

    @cached_property
    def measured(self) -> list[Measured]:
        every = (part for way in self.ways.values() for part in parts_of(way))
        return list(dict.fromkeys(part for part in every if isinstance(part, Measured)))

    @property
    def is_converted(self) -> bool:
        return any(isinstance(p, Converted) for way in self.ways.values() for p in parts_of(way))

    @property
    def table_unit(self) -> tuple[str, float] | None:
        """If every feature is a column that a factor converts from the same unit, those two."""
        found = []
        for way in map(self.ways.get, self.plane.features):
            way = way.ways[0] if isinstance(way, Recipe) else way
            if not (isinstance(way, Converted) and way.given.unit):
                return None
            once, twice = converted(np.array([1.0, 2.0]), way.formula)
            found.append((way.given.unit, float(once)))
            # One unit may be spelled in two ways, as mM and mmol/L are.
            if not np.allclose([once, twice / 2], found[0][1], atol=0):
                return None
        return found[0]

    @property
    def count(self) -> int:
        return len(self.measured[0].values)


class Values(NamedTuple):
    """A column, which is NaN where it has a gap or a fault."""

    numbers: Floats
    faults: tuple[Fault, ...] = ()
    #: The rows, if any, at which it is too small to measure. In a sum it is nothing there.
    is_trace: Bools | None = None
    #: The table's columns that went into it, and a sentence on each thing that was done to them.
    read: tuple[Measured, ...] = ()
    notes: tuple[str, ...] = ()
