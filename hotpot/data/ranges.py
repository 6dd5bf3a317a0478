"""Follow rows that have limits, such as <5, over their whole ranges.

A row's limits make a box. It is halved again and again, and a part is dropped as soon as it can
hold no class that has not been found already (branch and bound).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from hotpot.data.locating import Prepared, prepare_copies
from hotpot.data.recipes import Measured, Plan
from hotpot.options.progress import progress_bar
from hotpot.rules import NO_CLASS, Columns, Rule, on_axes
from hotpot.rules.reach import may_wind, possible_classes
from hotpot_core.arrays import Bools, Floats, Ints

#: A box has two to the power of this many corners.
MOST_LIMITS = 10
#: How often a box may be halved; and how often it must be, if an edge may wind or if nothing
#: possible has been seen in it.
_MOST_HALVINGS, _BLIND_HALVINGS = 24, 6
#: The parts that are kept of a row while it has one class, and once it is known to have several.
_MOST_PARTS, _MOST_PARTS_IF_UNDECIDED = 256, 32
#: The points that are prepared at once, and the corners with which a batch of rows starts.
_AT_ONCE = 1 << 16
#: A limit matters to a value that it leaves uncertain by more than this share.
_MATTERS = 0.01
#: If the far end of a range has no place, its arrow points to this share of the way there.
_ARROW_SHARE = 0.15


def along(column: Measured, rows: Ints, shares: Floats) -> Floats:
    """Return values some way from the limit to the far end."""
    assert column.far_ends is not None
    return between(column.values[rows], column.far_ends[rows], shares)


def between(near: Floats, far: Floats, shares: Floats) -> Floats:
    """By factors, if both ends have one sign."""
    with np.errstate(all="ignore"):
        by_factors = near * (far / near) ** shares
    return np.where(near * far > 0, by_factors, near + (far - near) * shares)


@dataclass(frozen=True, eq=False)
class Ranges:
    """The rows of a table that have a limit in some column."""

    plan: Plan
    #: The rows as they are prepared at their limits.
    at_limits: Prepared

    @cached_property
    def columns(self) -> list[Measured]:
        return [each for each in self.plan.measured if each.far_ends is not None]

    @cached_property
    def rows(self) -> Ints:
        is_ranged = np.any([each.is_range for each in self.columns], axis=0)
        return np.flatnonzero(is_ranged)

    def moved(self, column: Measured, share: float) -> tuple[Ints, Prepared]:
        """Return the rows with a limit in one column, moved some way along that range alone."""
        rows = np.flatnonzero(column.is_range)
        values = along(column, rows, np.array(share))
        return rows, prepare_copies(self.plan, rows, {column: values})

    @cached_property
    def _effects(self) -> dict[Measured, dict[str, Ints]]:
        """For each column, the rows in which its limit matters to each prepared value."""
        found, plane = {}, self.plan.plane
        before = self.at_limits.columns | dict(
            zip(plane.features, self.at_limits.features, strict=True)
        )
        for column in self.columns:
            rows, far = self.moved(column, 1)
            after = far.columns | dict(zip(plane.features, far.features, strict=True))
            found[column] = {
                name: rows[~np.isclose(values, before[name][rows], _MATTERS, 0, equal_nan=True)]
                for name, values in after.items()
            }
        return found

    def uncertain_rows(self, name: str) -> Ints:
        """Return the rows in which a limit leaves a column or a feature with no one value."""
        return np.concatenate(
            [np.empty(0, np.intp), *(own[name] for own in self._effects.values())]
        )

    def rows_where_it_matters(self, column: Measured) -> Ints:
        return np.unique(np.concatenate(list(self._effects[column].values())))

    def arrows(self) -> list[tuple[Ints, Columns]]:
        """For each column, the rows to which its limit matters, and a point that each may be at."""
        found: list[tuple[Ints, Columns]] = []
        for column in self.columns:
            (rows, far), (_, near) = self.moved(column, 1), self.moved(column, _ARROW_SHARE)
            ends = [np.array(self.plan.plane.coordinates(each.features)) for each in (far, near)]
            heads = np.where(np.isfinite(ends[0]).all(axis=0), *ends)
            matters = np.isin(rows, self.rows_where_it_matters(column))
            found.append((rows[matters], tuple(heads[:, matters])))
        return found


class Reached(NamedTuple):
    """What was found in the range of each of some rows."""

    #: By row and class. The last column is for a point that the rule cannot class.
    classes: Bools
    #: By coordinate and row: a point of the range that has a class, as near its limits as any.
    points: Floats


def sweep(rule: Rule, ranges: Ranges) -> Reached:
    """A row with more than `MOST_LIMITS` is not followed, and reaches nothing."""
    rows, width = ranges.rows, 2 + len(rule.plane.covariates)
    found = Reached(
        np.zeros((len(rows), len(rule.classes) + 1), bool), np.full((width, len(rows)), np.nan)
    )
    has_limit = np.array([each.is_range[rows] for each in ranges.columns])
    patterns, kinds = np.unique(np.packbits(has_limit, axis=0), axis=1, return_inverse=True)
    batches = []
    for kind in range(patterns.shape[1]):
        own = np.flatnonzero(kinds.ravel() == kind)
        columns = [
            each for each, has in zip(ranges.columns, has_limit[:, own[0]], strict=True) if has
        ]
        if len(columns) <= MOST_LIMITS:
            size = max(_AT_ONCE // (8 << len(columns)), 1)
            batches += [(columns, own[start : start + size]) for start in range(0, len(own), size)]
    with progress_bar("Following the limits", len(batches)) as tick:
        for columns, own in batches:
            found.classes[own], found.points[:, own] = _Search(
                rule, ranges.plan, columns, rows[own]
            ).run()
            tick()
    return found


class _Search:
    """Rows that have their limits in the same columns. A part of a box is in shares of each."""

    def __init__(self, rule: Rule, plan: Plan, columns: list[Measured], rows: Ints) -> None:
        self.rule, self.plan, self.columns, self.rows = rule, plan, columns, rows
        self.classes = np.zeros((len(rows), len(rule.classes) + 1), bool)
        self.points = np.full((2 + len(rule.plane.covariates), len(rows)), np.nan)
        #: The centre, and then the corners from the limits' own.
        self.stencil = np.array([[0.5] * len(columns), *product((0.0, 1.0), repeat=len(columns))])

    def run(self) -> Reached:
        owners, shape = np.arange(len(self.rows)), (len(self.rows), len(self.columns))
        starts, sizes = np.zeros(shape), np.ones(shape)
        least = _BLIND_HALVINGS if may_wind(self.rule) else 0
        step = max(_AT_ONCE // len(self.stencil), 1)
        for halvings in range(_MOST_HALVINGS + 1):
            each = (slice(start, start + step) for start in range(0, len(owners), step))
            looks = [self._look(owners[part], starts[part], sizes[part]) for part in each]
            possible, is_empty, changes = map(np.concatenate, zip(*looks, strict=True))
            is_open = (possible & ~self.classes[owners, :-1]).any(axis=1) & ~is_empty
            if halvings < _BLIND_HALVINGS:
                is_open |= is_empty & ~self.classes[owners].any(axis=1)
                is_open |= ~is_empty & (halvings < least)
            # Only the names in its reason are still at stake for a row that has two classes.
            most = np.where(self.classes.sum(axis=1) > 1, _MOST_PARTS_IF_UNDECIDED, _MOST_PARTS)
            is_open &= (np.bincount(owners[is_open], minlength=len(most)) <= most)[owners]
            if not is_open.any():
                break
            owners, starts, sizes = _halved(
                owners[is_open], starts[is_open], sizes[is_open], changes[is_open]
            )
        return Reached(self.classes, self.points)

    def _look(self, owners: Ints, starts: Floats, sizes: Floats) -> tuple[Bools, Bools, Floats]:
        """Class the stencil's points in some parts.

        Return the classes that each part may hold, whether it has no possible point, and how far
        each limit moves it.
        """
        shares = starts + self.stencil[:, None] * sizes
        rows = np.tile(self.rows[owners], len(self.stencil))
        moved = {c: along(c, rows, shares[..., i].ravel()) for i, c in enumerate(self.columns)}
        prepared = prepare_copies(self.plan, rows, moved)
        every = prepared.coordinates(self.plan.plane)
        at = np.reshape(every, (len(every), len(self.stencil), -1))
        scaled = np.array(on_axes(at, self.rule.axes))
        is_possible = np.isfinite(scaled).all(axis=0)
        codes = self.rule.classify(every).reshape(is_possible.shape)
        each_owner = np.broadcast_to(owners, codes.shape)
        self.classes[each_owner[is_possible], codes[is_possible]] = True  # NO_CLASS is the last
        for point in (*range(1, len(self.stencil)), 0):
            is_first = (codes[point] != NO_CLASS) & np.isnan(self.points[0, owners])
            self.points[:, owners[is_first]] = at[:, point, is_first]
        possible = possible_classes(self.rule, tuple(at))
        possible[~is_possible.all(axis=0)] = True
        possible[(codes == NO_CLASS).all(axis=0) & is_possible.all(axis=0)] = False
        return possible, np.asarray(~is_possible.any(axis=0)), _changes(scaled[:, 1:], sizes)


def _changes(corners: Floats, sizes: Floats) -> Floats:
    """Return, by part and limit, the greatest share of a coordinate's change that is its doing."""
    count = sizes.shape[1]
    box = corners.reshape(len(corners), *[2] * count, -1)
    with np.errstate(all="ignore"):
        steps = np.array(
            [
                np.abs(np.diff(box, axis=1 + each)).reshape(len(box), -1, len(sizes)).max(axis=1)
                for each in range(count)
            ]
        )
        shares = np.fmax.reduce(steps / steps.sum(axis=0), axis=1).T
    # Where that is not known, the widest side is halved.
    return np.where(np.isnan(shares).any(axis=1, keepdims=True), sizes, shares * (1 + sizes))


def _halved(
    owners: Ints, starts: Floats, sizes: Floats, changes: Floats
) -> tuple[Ints, Floats, Floats]:
    is_cut = np.arange(sizes.shape[1]) == changes.argmax(axis=1)[:, None]
    halves = np.where(is_cut, sizes / 2, sizes)
    both = np.vstack([starts, starts + halves * is_cut])
    return np.tile(owners, 2), both, np.tile(halves, (2, 1))
