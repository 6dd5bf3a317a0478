"""Give each row of a table its place in a plane, or a reason why it has none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotpot.data.columns import where
from hotpot.data.covariates import coded, require_numbers
from hotpot.data.preparing import Preparer, Values
from hotpot.data.reasons import Fault, Reasons
from hotpot.data.sources import Source
from hotpot.data.wholes import recalculated
from hotpot.rules import Columns, Plane
from hotpot.rules.names import parse_test, where_holds
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Pair


@dataclass(frozen=True, eq=False)
class LocatedRows:
    plane: Plane
    source: Source
    #: The plane's columns as they were prepared, and the features that are made of them.
    columns: dict[str, Values]
    features: list[Floats]
    #: With any covariates. The first is NaN for a row that has a fault.
    coordinates: Columns
    #: Those that the columns' meanings found: an impossible value, or a row that is excluded.
    faults: list[Fault]
    #: The source's columns that were read as numbers, and their decimal mark.
    places: list[int]
    decimal: str
    notes: list[str]
    preparer: Preparer

    @property
    def prepared(self) -> dict[str, Floats]:
        columns = {name: values.numbers for name, values in self.columns.items()}
        return columns | dict(zip(self.plane.features, self.features, strict=True))

    @cached_property
    def all_faults(self) -> list[Fault]:
        return [*self.faults, *self._gaps(), *self._undefined()]

    def _gaps(self) -> Iterator[Fault]:
        for name, values in self.columns.items():
            yield Fault(np.isnan(values.numbers), f"{name} is missing", is_gap=True)

    def _undefined(self) -> Iterator[Fault]:
        for text, feature in zip(self.plane.features, self.features, strict=True):
            yield Fault(~np.isfinite(feature), f"{text} has no finite value")
        for name, values in zip(self.plane.covariate_names, self.coordinates[2:], strict=True):
            yield Fault(np.isinf(values), f"{name} has no finite value")
        is_nowhere = ~(np.isfinite(self.coordinates[0]) & np.isfinite(self.coordinates[1]))
        yield Fault(is_nowhere, "a part is negative or zero")
        for name, axis, values in zip(
            self.plane.names, self.plane.axes, self.coordinates, strict=False
        ):
            if axis == "log":
                yield Fault(values <= 0, f"{name} is not positive, and its axis is logarithmic")

    def require_defined(self, advice: str = "", allows_excluded: bool = False) -> None:
        """Refuse a row that has all its values, and yet no place in the plane."""
        faults = [each for each in self.faults if not (allows_excluded and each.is_exclusion)]
        if faults and (reasons := Reasons(len(self.features[0]), faults)).sentences:
            row = int(np.argmax(reasons.codes >= 0))
            reason = reasons.sentences[reasons.codes[row]]
            raise InputError(
                f"There is no class {where(row, self.source.lines)}: {reason}.{advice}"
            )
        if self.plane.is_plain:
            return
        columns = {name: values.numbers for name, values in self.columns.items()}
        is_given = ~np.any(
            [*map(np.isnan, columns.values()), *(f.rows for f in self.faults)], axis=0
        )
        is_finite = np.isfinite([*self.features, *self.coordinates[:2]]).all(axis=0)
        if not len(bad := np.flatnonzero(is_given & ~is_finite)):
            return
        row = int(bad[0])
        values = ", ".join(f"{name} = {column[row]:g}" for name, column in columns.items())
        place = f"{where(row, self.source.lines)} ({values})"
        for text, feature in zip(self.plane.features, self.features, strict=True):
            if not np.isfinite(feature[row]):
                raise InputError(f"The formula {text!r} has no finite value {place}.{advice}")
        fault = self.plane.fault([feature[row] for feature in self.features], place)
        raise InputError((fault or f"The parts are too large to add up {place}.") + advice)


def locate(
    source: Source, plane: Plane, usual: Sequence[Pair] = (), is_lenient: bool = False
) -> LocatedRows:
    """``usual`` gives the coordinates' expected ranges, if a model knows them."""
    preparer = Preparer(source, plane.meanings, is_lenient)
    words = _covariates_in_words(preparer, plane)
    numeric = [name for name in plane.columns if name not in words]
    matches = [found for name in numeric if (found := preparer.match(name))]
    is_as_known = len(matches) == len(numeric) == 2
    is_as_known &= all(each.unit in (None, each.wanted) for each in matches)
    preparer.read_together(
        [m.place for m in matches], usual if plane.is_plain and is_as_known else ()
    )
    columns, features, faults = prepared_features(preparer, plane, words)
    first, second = plane.coordinates(features)
    for fault in faults:
        first = np.where(fault.rows, np.nan, first)
    notes = preparer.notes()
    return LocatedRows(
        plane,
        source,
        columns,
        features,
        (first, second, *(columns[name].numbers for name in plane.covariate_names)),
        faults,
        preparer.places,
        preparer.decimal,
        notes,
        preparer,
    )


def prepared_features(
    preparer: Preparer, plane: Plane, words: dict[str, Values]
) -> tuple[dict[str, Values], list[Floats], list[Fault]]:
    """Return a plane's columns, features and faults. ``words`` are its covariates of two words."""
    columns, faults = _prepared(preparer, plane, words)
    for names in plane.comparable:
        alike = preparer.in_common_units(names, [columns[name] for name in names])
        columns |= zip(names, alike, strict=True)
    features = [
        plane.feature(place, lambda name: columns[name].numbers) for place in range(plane.size)
    ]
    return columns, features, faults


def _covariates_in_words(preparer: Preparer, plane: Plane) -> dict[str, Values]:
    found = {}
    for covariate in plane.covariates:
        if not (column := preparer.match(covariate.name)):
            continue
        if covariate.levels:
            found[covariate.name] = coded(preparer.source, covariate, column.place)
        else:
            require_numbers(preparer.source, covariate, column.place)
    return found


def _prepared(
    preparer: Preparer, plane: Plane, words: dict[str, Values]
) -> tuple[dict[str, Values], list[Fault]]:
    meanings = plane.meanings
    tests = [(reason, parse_test(text)) for reason, text in meanings.excludes]
    tests = [
        (reason, test)
        for reason, test in tests
        if all(name in plane.columns or preparer.can_get(name) for name in test.columns)
    ]
    names = list(dict.fromkeys([*plane.columns, *(n for _, test in tests for n in test.columns)]))
    names = [name for name in names if name not in words]
    columns: dict[str, Values] = {}
    of_rows: list[Fault] = []
    if meanings.whole:
        count = len(preparer.get(next(filter(preparer.can_get, plane.columns))).numbers)
        columns, of_rows = recalculated(preparer, meanings.whole, names, plane.columns, count)
    columns |= words | {name: preparer.get(name) for name in names if name not in columns}
    for reason, test in tests:
        values = [columns[name].numbers for name in test.columns]
        holds = where_holds(test, values)
        if holds.any():  # a row that lacks a value has that for its reason
            needed = [*values, *(columns[name].numbers for name in plane.columns)]
            of_rows.append(Fault(holds & ~np.isnan(needed).any(axis=0), reason, is_exclusion=True))
    own = {name: columns[name] for name in plane.columns}
    faults = [fault for values in own.values() for fault in values.faults] + of_rows
    return own, [fault for fault in faults if fault.rows.any()]
