"""Carry the columns' errors to the plane, by preparing moved copies of the rows as the rows were.

So whatever two features share, such as one flux or the total of an analysis, moves in both.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.columns import where
from hotpot.data.errors import (
    StandardError,
    checked_errors,
    exact_columns,
    no_error_for,
    read_errors,
)
from hotpot.data.locating import LocatedRows, prepared_features
from hotpot.data.matching import Match
from hotpot.data.preparing import Preparer, Values
from hotpot.data.reasons import rows_text
from hotpot.rules import Columns, Plane
from hotpot_core import Column, InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints, chunks

#: A finite difference's step, in standard errors.
_STEP = 1e-3


@dataclass(frozen=True, eq=False)
class UncertainRows:
    located: LocatedRows
    errors: list[StandardError]

    @classmethod
    def of(cls, located: LocatedRows, errors: Any) -> "UncertainRows":
        found = read_errors(located, checked_errors(errors, located.source, [located.plane]))
        if not found:
            raise no_error_for(located.plane)
        return cls(located, found)

    @cached_property
    def has_errors(self) -> Bools:
        """Which rows have every error that is given."""
        return np.asarray(~np.any([np.isnan(each.sizes) for each in self.errors], axis=0))

    def require_complete(self) -> None:
        for name, _, sizes in self.errors:
            if len(gaps := np.flatnonzero(np.isnan(sizes))):
                place = where(int(gaps[0]), self.located.source.lines)
                raise InputError(f"The error of {name!r} is missing {place}.")

    def note(self) -> str:
        sentence = f"Took errors for {', '.join(each.name for each in self.errors)}"
        exact = exact_columns(self.located, self.errors)
        sentence += f", and none for {', '.join(exact)}." if exact else "."
        has_place = np.isfinite(self.located.coordinates).all(axis=0)
        for name, _, sizes in self.errors:
            if sizes.any() and (zeros := np.count_nonzero(has_place & (sizes == 0))):
                sentence += f" That of {name} is 0, so exact, in {rows_text(zeros)}."
        return sentence

    def moved(self, rows: Ints, deviates: Floats) -> Columns:
        """Return the coordinates of copies of some rows, by row and then copy.

        ``deviates`` are in standard errors, by row, error and copy. The first coordinate is NaN
        for a copy that has an impossible value, such as a negative flux.
        """
        located, copies = self.located, deviates.shape[2]
        shifts = {
            each.quantity: (each.sizes[rows, None] * deviates[:, place]).ravel()
            for place, each in enumerate(self.errors)
        }
        preparer, plane = _MovingPreparer(located.preparer, rows, copies, shifts), self._plane
        words = {
            each.name: Values(preparer.repeated(located.columns[each.name].numbers), None)
            for each in plane.covariates
            if each.levels
        }
        columns, features, faults = prepared_features(preparer, plane, words)
        for place, text in enumerate(plane.features):
            if text in plane.formulas and text in shifts:
                features[place] = features[place] + shifts[text]
        first, second = plane.coordinates(features)
        for is_impossible in (*preparer.impossible, *(fault.rows for fault in faults)):
            first = np.where(is_impossible, np.nan, first)
        return first, second, *(columns[name].numbers for name in plane.covariate_names)

    @cached_property
    def _plane(self) -> Plane:
        """The checks of a total, and of what a diagram is meant for, are of the row as measured."""
        meanings, total = self.located.plane.meanings, self.located.preparer.total
        whole = meanings.whole and replace(meanings.whole, within=(0, np.inf), totals=(total,))
        return replace(self.located.plane, meanings=replace(meanings, whole=whole, excludes=()))

    @cached_property
    def jacobians(self) -> Floats:
        """How far one standard error moves each coordinate: by row, coordinate and error."""
        count, width = len(self.has_errors), len(self.errors)
        steps = _STEP * np.hstack([np.zeros((width, 1)), np.eye(width), -np.eye(width)])
        found = np.empty((count, len(self.located.coordinates), width))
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

    @property
    def covariances(self) -> Floats:
        """That of each row's coordinates, to first order. NaN for a row that lacks an error."""
        found = np.einsum("nie,nje->nij", self.jacobians, self.jacobians)
        found[~self.has_errors] = np.nan
        return np.asarray(found)


class _MovingPreparer(Preparer):
    """It prepares copies of some rows, with each quantity shifted, and reads nothing anew."""

    def __init__(
        self, measured: Preparer, rows: Ints, copies: int, shifts: Mapping[int | str, Floats]
    ) -> None:
        super().__init__(measured.source, measured.meanings, measured.is_lenient)
        self.measured, self.rows, self.copies, self.shifts = measured, rows, copies, shifts
        self._matches = measured._matches
        #: For each column that a shift has made impossible somewhere, where that is.
        self.impossible: list[Bools] = []

    def repeated(self, values: Array) -> Array:
        return values[self.rows].repeat(self.copies)

    def _cells(self, name: str, found: Match) -> Values:
        own = self.measured._cells(name, found)
        numbers = self.repeated(own.numbers)
        if found.place in self.shifts:
            numbers += self.shifts[found.place]
        is_trace = None if own.is_trace is None else self.repeated(own.is_trace)
        return own._replace(numbers=numbers, faults=(), is_trace=is_trace)

    def _given(self, name: str) -> Values | None:
        is_new, values = name not in self._own, super()._given(name)
        if is_new and values and values.faults and (own := self.measured._given(name)):
            self.impossible.append(np.isnan(values.numbers) & self.repeated(~np.isnan(own.numbers)))
        return values

    def _get(self, name: str, above: tuple[str, ...]) -> Values:
        values = super()._get(name, above)
        if name not in self.shifts:
            return values
        moved = values._replace(numbers=values.numbers + self.shifts[name])
        return self._checked(moved, self.meanings.of(name))

    def _require_plausible(self, column: Column, given: Values, checked: Values, how: str) -> None:
        """The measured rows have passed."""
