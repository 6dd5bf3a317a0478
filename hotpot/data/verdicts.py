"""Try a condition on every row, over all that is known of it."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from hotpot.data.preparing import Copies, Preparer
from hotpot.data.ranges import MOST_LIMITS, along
from hotpot.data.recipes import Condition, HasClass, Measured, Way, parts_of
from hotpot.rules.conditions import parse_test, truth
from hotpot_core.arrays import Bools, Floats, Ints

#: By how many of its columns have limits, the points that are tried along each one's range.
_POINTS = {1: 17, 2: 5, 3: 3}

#: For each row: 1 if it has the class, 0 if it surely has not, and else NaN. Then, whether a limit
#: is why that is unknown.
ClassTest = Callable[[HasClass], tuple[Floats, Bools]]


class RowVerdicts(NamedTuple):
    """A row that is in none of these lacks a value that would tell."""

    holds: Bools
    fails: Bools
    #: Where a limit allows either.
    is_open: Bools

    @property
    def is_unknown(self) -> Bools:
        return np.asarray(~(self.holds | self.fails | self.is_open))


def verdict(
    condition: Condition, count: int, preparer: Preparer, has_class: ClassTest
) -> RowVerdicts:
    test, inputs = parse_test(condition.text), condition.inputs
    of_classes = {each: has_class(each) for each in inputs if isinstance(each, HasClass)}

    def tried(preparer: Preparer, rows: Ints | slice) -> tuple[Bools, Bools]:
        def values(given: Way | HasClass | None) -> Floats:
            if isinstance(given, HasClass):
                return of_classes[given][0][rows]
            return preparer.values(given).numbers if given else np.broadcast_to(np.nan, count)[rows]

        return truth(test, list(map(values, inputs)))

    must_hold, must_fail = tried(preparer, slice(None))
    may_hold = must_hold.copy()
    is_open = np.zeros(count, bool)
    for columns, rows in _with_limits(condition):
        if len(columns) > MOST_LIMITS:
            is_open[rows] = True
            continue
        for shares in product(np.linspace(0, 1, _POINTS.get(len(columns), 2)), repeat=len(columns)):
            moved = {c: along(c, rows, share) for c, share in zip(columns, shares, strict=True)}
            holds, fails = tried(copies := Copies(rows, moved, {}), rows)
            may_hold[rows] |= holds
            # A range may run on past what is possible, as >3 does for a percentage.
            must_hold[rows] &= holds | copies.is_impossible
            must_fail[rows] &= fails | copies.is_impossible
    is_open |= may_hold & ~must_hold
    for _, is_undecided in of_classes.values():
        is_open |= is_undecided & ~(must_hold | must_fail)
    return RowVerdicts(must_hold & ~is_open, must_fail & ~is_open, is_open)


def _with_limits(condition: Condition) -> list[tuple[list[Measured], Ints]]:
    """Return each set of its columns in which some rows have limits, with those rows."""
    every = dict.fromkeys(part for way in condition.ways for part in parts_of(way))
    columns = [each for each in every if isinstance(each, Measured) and each.far_ends is not None]
    if not columns:
        return []
    rows = np.flatnonzero(np.any([each.is_range for each in columns], axis=0))
    has_limit = np.array([each.is_range[rows] for each in columns])
    patterns, kinds = np.unique(np.packbits(has_limit, axis=0), axis=1, return_inverse=True)
    found = []
    for kind in range(patterns.shape[1]):
        own = rows[kinds.ravel() == kind]
        found.append(([each for each in columns if each.is_range[own[0]]], own))
    return found
