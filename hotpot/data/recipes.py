"""How a quantity is got from one table: read, converted, or worked out from others.

These are a small tree of plain values. `planning` builds it once, and `preparing` evaluates it:
for the rows as they were measured, and for copies that are moved by their errors or limits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from hotpot.data.reasons import Fault
from hotpot.rules import Plane
from hotpot.rules.names import Feature
from hotpot.tables.numbers import NO_LIMITS, Limits
from hotpot_core import Column
from hotpot_core.arrays import Bools, Floats, Ints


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


Way: TypeAlias = Measured | Converted | ConvertedByRow | Worked | Recipe


def parts_of(way: Way) -> Iterator[Way]:
    """Yield a way, and all that it is made of."""
    yield way
    match way:
        case Converted(given=given) | ConvertedByRow(given=given):
            yield from parts_of(given)
        case Worked(inputs=parts) | Recipe(ways=parts):
            for part in parts:
                yield from parts_of(part)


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
    #: To its columns, to the members of its whole, and to what its exclusions test.
    ways: dict[str, Way]
    #: The exclusions that this table can test, each with its reason.
    tests: tuple[tuple[str, Feature], ...] = ()
    #: What the parts of the whole are meant to sum to, and whether that counts what is outside
    #: it. None if the table does not show.
    total: float = 100.0
    counts_outside: bool | None = None

    @cached_property
    def measured(self) -> list[Measured]:
        every = (part for way in self.ways.values() for part in parts_of(way))
        return list(dict.fromkeys(part for part in every if isinstance(part, Measured)))

    @property
    def is_converted(self) -> bool:
        return any(isinstance(p, Converted) for way in self.ways.values() for p in parts_of(way))

    @property
    def members(self) -> list[str]:
        """Those of the whole's columns that are read, with any that are outside it."""
        meanings = self.plane.meanings
        outside = meanings.whole.outside if meanings.whole else ()
        return [name for name in (*meanings.members, *outside) if name in self.ways]

    @property
    def count(self) -> int:
        return len(self.measured[0].values)
