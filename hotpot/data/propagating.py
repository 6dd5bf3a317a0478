"""Carry the columns' errors to the plane: moved copies of rows are prepared as the rows were."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.errors import Erring, given_error
from hotpot.data.locating import LocatedRows, prepare_copies
from hotpot.data.reasons import rows_text
from hotpot.data.recipes import Measured, Plan, Way, own_column
from hotpot.rules import Columns
from hotpot_core.arrays import Bools, Floats, Ints, chunks

#: A finite difference's step, in standard errors.
_STEP = 1e-3
#: A bar that would pass into what is impossible is cut back by this many halvings.
_HALVINGS = 30


class StandardError(NamedTuple):
    """That of one quantity. It is independent of every other."""

    name: str
    #: One of the table's columns, a way to something that is worked out, or a feature's formula.
    of: Way | str
    #: For each row, in the quantity's own unit. NaN where it has a value but no error.
    sizes: Floats
    #: If each is a share of the true value, the measured values.
    share_of: Floats | None = None


def uncertain_rows(located: LocatedRows, given: Mapping[str, Any]) -> "UncertainRows | None":
    """Return None if nothing that the rows' places come from has an error."""
    plan, (columns, features, *_) = located.plan, located.prepared
    worked_out: dict[str, tuple[Way | str, Floats]] = {
        name: (way, columns[name])
        for name, way in plan.ways.items()
        if name in columns and not own_column(way)
    }
    each = zip(plan.plane.features, features, strict=True)
    worked_out |= {text: (text, values) for text, values in each if text in plan.plane.formulas}
    # Their order decides which random numbers each gets, so it must not be the user's.
    errors = []
    for name in sorted(worked_out):
        shown = located.plane.pointed.get(name, name)
        if key := next((each for each in (name, shown) if each in given), None):
            of, values = worked_out[name]
            erring = Erring(name, values, None if isinstance(of, str) else of.unit)
            error = given_error(located.source, given[key], erring)
            sizes = np.where(error.sizes < 0, np.nan, error.sizes)
            errors.append(
                StandardError(name, of, sizes, _share_of(values, sizes, error.is_relative))
            )
    for column in plan.measured:
        if column.errors is not None:
            sizes = np.where(np.isnan(column.values), 0, column.errors)
            sizes[column.limits.rows] = 0
            share_of = _share_of(column.values, sizes, column.has_relative_errors)
            errors.append(StandardError(column.name, column, sizes, share_of))
    return UncertainRows(plan, errors) if errors else None


def _share_of(values: Floats, sizes: Floats, is_relative: bool) -> Floats | None:
    """Errors that are the same share of every value are relative too, however they were given."""
    if is_relative:
        return values
    if not (has_error := sizes > 0).any() or not np.ptp(sizes[has_error]):
        return None
    ratios = np.abs(values[has_error]) / sizes[has_error]
    return values if np.allclose(ratios, ratios[0]) else None


@dataclass(frozen=True, eq=False)
class UncertainRows:
    plan: Plan
    errors: list[StandardError]

    @cached_property
    def has_errors(self) -> Bools:
        """Which rows have every error that is given."""
        return np.asarray(~np.any([np.isnan(each.sizes) for each in self.errors], axis=0))

    def note(self, has_place: Bools) -> str:
        names = dict.fromkeys(each.name for each in self.errors)
        sentence, exact = f"Took errors for {', '.join(names)}", self._exact_columns()
        sentence += f", and none for {', '.join(exact)}." if exact else "."
        for name, of, sizes, _ in self.errors:
            is_zero = has_place & (sizes == 0)
            if isinstance(of, Measured):
                is_zero &= ~np.isnan(of.values) & ~of.is_range
            if sizes.any() and (zeros := np.count_nonzero(is_zero)):
                sentence += f" That of {name} is 0, so exact, in {rows_text(zeros)}."
        return sentence

    def _exact_columns(self) -> list[str]:
        """Return the plane's columns of numbers that the table holds, and that have no error."""
        plane, uncertain = self.plan.plane, [each.of for each in self.errors]
        each = zip(plane.features, plane.definitions, strict=True)
        covered = {name for text, own in each if text in uncertain for name in own.columns}
        covered |= {each.name for each in plane.covariates if each.levels}
        own = {
            name: own_column(way) for name, way in self.plan.ways.items() if name in plane.columns
        }
        return [
            name for name, of in own.items() if of and of.errors is None and name not in covered
        ]

    def moved(self, rows: Ints, deviates: Floats) -> Columns:
        """Return the coordinates of copies of some rows, by row and then copy.

        ``deviates`` are in standard errors, by row, error and copy. The first coordinate is NaN
        for a copy that has an impossible value, such as a negative flux.
        """
        steps = []
        for place, (_, of, sizes, _) in enumerate(self.errors):
            own, size = deviates[:, place], sizes[rows, None]
            if isinstance(of, Measured) and of.weak_values is not None:
                own = _about_weak_values(
                    own, of.weak_values[rows, None], of.values[rows, None], size
                )
            steps.append((size * own).ravel())
        return self.stepped(rows.repeat(deviates.shape[2]), steps)

    def stepped(
        self, rows: Ints, steps: list[Floats], within: Mapping[Measured, Floats] | None = None
    ) -> Columns:
        """Return the coordinates of copies of rows, each with a step for each error and, ``within``
        any range that it has, a value."""
        plan, each = self._unchecked, list(zip(self.errors, steps, strict=True))
        moved = self.stepped_columns(rows, steps, within or {})
        shifts: dict[Way, Floats] = {
            e.of: step for e, step in each if not isinstance(e.of, Measured | str)
        }
        prepared = prepare_copies(plan, rows, moved, shifts)
        for error, step in each:
            if isinstance(error.of, str):
                place = plan.plane.features.index(error.of)
                prepared.features[place] = prepared.features[place] + step
        return prepared.coordinates(plan.plane)

    def stepped_columns(
        self, rows: Ints, steps: list[Floats], within: Mapping[Measured, Floats]
    ) -> dict[Measured, Floats]:
        each = zip(self.errors, steps, strict=True)
        moved = {e.of: e.of.values[rows] + step for e, step in each if isinstance(e.of, Measured)}
        for column, values in within.items():
            unlimited = moved[column] if column in moved else column.values[rows]
            moved[column] = np.where(column.is_range[rows], values, unlimited)
        return moved

    @cached_property
    def _unchecked(self) -> Plan:
        """The check of a total is of the row as measured."""
        if not (parts := self.plan.parts):
            return self.plan
        whole = replace(parts.whole, within=(0, np.inf), totals=(parts.meant,))
        return replace(self.plan, parts=replace(parts, whole=whole))

    @cached_property
    def jacobians(self) -> Floats:
        """How far one standard error moves each coordinate: by row, coordinate and error."""
        count, width = len(self.has_errors), len(self.errors)
        steps = _STEP * np.hstack([np.zeros((width, 1)), np.eye(width), -np.eye(width)])
        found = np.empty((count, 2 + len(self.plan.plane.covariates), width))
        for part in chunks(count):
            rows = np.arange(count)[part]
            at = np.reshape(self.moved(rows, steps[None]), (-1, len(rows), steps.shape[1]))
            with np.errstate(invalid="ignore"):
                at[:, np.isnan(at[0])] = np.nan
                ahead, behind = np.split((at[..., 1:] - at[..., :1]) / _STEP, 2, axis=2)
                # A value at its limit, such as no clay at all, can move only one way.
                slopes = np.where(np.isnan(ahead), -behind, ahead)
                slopes = np.where(np.isnan(ahead - behind), slopes, (ahead - behind) / 2)
            found[part] = np.nan_to_num(slopes, posinf=0, neginf=0).transpose(1, 0, 2)
        return found

    def bar_ends(self, rows: Ints) -> Floats:
        """Return how low and how high one standard error takes each feature: by row, feature, end.

        Each error moves the row both ways, and the moves to each side add in quadrature. So a bar
        need not be even. A weak value has an arrow, and adds nothing.
        """
        plane, count = self.plan.plane, len(self.errors)
        centres = np.array(plane.features_at(self.stepped(rows, [np.zeros(len(rows))] * count)))
        sizes = np.array(
            [np.where(_is_range(of, rows), 0, own[rows]) for _, of, own, _ in self.errors]
        )
        # One copy for each error and each way, by error and copy
        full = np.kron(np.hstack([np.eye(count), -np.eye(count)]), np.ones(len(rows)))
        full, copies = full * np.tile(sizes, 2 * count), np.tile(rows, 2 * count)
        reached, shares, step = np.tile(centres, 2 * count), np.zeros(len(copies)), 1.0
        for _ in range(_HALVINGS):
            tried = np.minimum(shares + step, 1)
            at = np.array(plane.features_at(self.stepped(copies, list(full * tried))))
            is_possible = np.isfinite(at).all(axis=0)
            reached, shares = (
                np.where(is_possible, at, reached),
                np.where(is_possible, tried, shares),
            )
            if (shares == 1).all():
                break
            step /= 2
        moves = reached.reshape(plane.size, 2, count, -1) - centres[:, None, None]
        down, up = (
            np.linalg.norm(side, axis=1)
            for side in (moves.min(axis=1).clip(None, 0), moves.max(axis=1).clip(0))
        )
        return np.array([centres - down, centres + up]).T


def _is_range(of: Way | str, rows: Ints) -> Bools:
    return of.is_range[rows] if isinstance(of, Measured) else np.zeros(len(rows), bool)


def _about_weak_values(deviates: Floats, weak: Floats, limits: Floats, sizes: Floats) -> Floats:
    """A weak value stands at its limit. Its copies lie about the value itself, and above zero."""
    from scipy.special import ndtr, ndtri

    with np.errstate(all="ignore"):
        cut = -ndtri(ndtr(weak / sizes) * ndtr(-deviates))
        return np.where(np.isnan(weak), deviates, (weak - limits) / sizes + cut)


@dataclass(frozen=True, eq=False)
class Spread:
    """What a picture shows of how well some of a table's rows are known."""

    rows: Ints
    uncertain: UncertainRows | None = None
    #: For each column that has limits: the rows of the table, and a point that each may be at.
    arrows: tuple[tuple[Ints, Columns], ...] = ()
    #: Which of the table's rows, if any, have a caution.
    is_doubted: Bools | None = None
    #: If both features were converted from one unit: that, and what each was multiplied by.
    table_unit: tuple[str, float] | None = None

    def __getitem__(self, some: Ints | Bools) -> "Spread":
        return replace(self, rows=self.rows[some])

    @property
    def has_errors(self) -> Bools:
        if not self.uncertain:
            return np.zeros(len(self.rows), bool)
        return np.asarray(self.uncertain.has_errors[self.rows])

    @property
    def has_caution(self) -> Bools:
        if self.is_doubted is None:
            return np.zeros(len(self.rows), bool)
        return np.asarray(self.is_doubted[self.rows])

    def bar_ends(self, some: Ints) -> Floats:
        assert self.uncertain
        return self.uncertain.bar_ends(self.rows[some])

    def own_arrows(self) -> tuple[Ints, Floats]:
        """Return the place of each arrow's row among these, and by coordinate where it points."""
        places, heads = [np.empty(0, np.intp)], [np.empty((2, 0))]
        for rows, points in self.arrows:
            _, own, theirs = np.intersect1d(self.rows, rows, return_indices=True)
            places.append(own)
            heads.append(np.array(points)[:, theirs])
        return np.concatenate(places), np.hstack(heads)
