"""Evaluate the ways to some quantities: for a table's rows, or for moved copies of some of them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from hotpot.data.reasons import Fault, rows_text
from hotpot.data.recipes import (
    Converted,
    ConvertedByRow,
    Measured,
    Parts,
    Recalculated,
    Recipe,
    Values,
    Way,
    Worked,
)
from hotpot.data.wholes import Recalculation
from hotpot.rules.conditions import is_helper
from hotpot.rules.formulas import converted, evaluated, tidied
from hotpot.rules.names import in_words, parse_feature
from hotpot.units.vocabulary import ANY, PURE
from hotpot_core import Column
from hotpot_core.arrays import Array, Bools, Floats, Ints

Result = TypeVar("Result")


class Preparer:
    """It evaluates each way once, however many rules share it."""

    def __init__(self) -> None:
        self._known: dict[Any, Any] = {}

    def once(self, key: Any, work: Callable[[], Result]) -> Result:
        if key not in self._known:
            self._known[key] = work()
        found: Result = self._known[key]
        return found

    def values(self, way: Way) -> Values:
        return self.once(way, lambda: self._evaluate(way))

    def _evaluate(self, way: Way) -> Values:
        match way:
            case Measured():
                return Values(way.values, way.faults, way.is_trace, (way,), way.notes)
            case Converted():
                given = self.values(way.given)
                count = np.count_nonzero(~np.isnan(given.numbers))
                note = f"Converted {way.name} from {way.given.unit} to {way.unit}"
                notes = (*given.notes, f"{note}, for {rows_text(count)}.") if count else given.notes
                return given._replace(numbers=converted(given.numbers, way.formula), notes=notes)
            case ConvertedByRow():
                return self._by_row(way)
            case Worked():
                inputs = list(map(self.values, way.inputs))
                numbers = evaluated(parse_feature(way.text), [each.numbers for each in inputs])
                return Values(
                    tidied(numbers),
                    tuple(fault for each in inputs for fault in each.faults),
                    read=tuple(column for each in inputs for column in each.read),
                    notes=tuple(note for each in inputs for note in each.notes),
                )
            case Recipe():
                return self._first_possible(way)
            case Recalculated():
                return self.recalculation(way.parts).values(way.name)

    def recalculation(self, parts: Parts) -> Recalculation:
        def made() -> Recalculation:
            given = {name: self.values(way) for name, way in parts.members}
            return Recalculation(parts.whole, given, parts.meant, parts.counts_outside)

        return self.once(parts, made)

    def _taken(self, values: Array | None) -> Any:
        """Return something that is known of the table's rows, for the rows that are evaluated."""
        return values

    def _by_row(self, way: ConvertedByRow) -> Values:
        given, codes, name = self.values(way.given), self._taken(way.codes), way.given.name
        numbers, faults = np.full(len(codes), np.nan), list(given.faults)
        for code, (unit, formula) in enumerate(zip(way.units, way.formulas, strict=True)):
            rows = (codes == code) & ~np.isnan(given.numbers)
            if formula:
                numbers[rows] = converted(given.numbers[rows], formula)
            else:
                problem = f"is in {unit!r}, which does not convert" if unit else "has no unit"
                faults.append(Fault(rows, f"{name} {problem}"))
        note = f"Converted {name} to {way.unit}, from each row's unit in {way.header_of_units!r}."
        return given._replace(numbers=numbers, faults=tuple(faults), notes=(*given.notes, note))

    def _first_possible(self, recipe: Recipe) -> Values:
        found: Values | None = None
        for way in recipe.ways:
            made = self.checked(self.values(way), recipe.column)
            if recipe.has_own and not found:
                found = made
                continue
            is_new = ~np.isnan(made.numbers) & (np.isnan(found.numbers) if found else True)
            if count := np.count_nonzero(is_new):
                name, text = recipe.column.name, _formula_of(way)
                how = dict(recipe.column.wordings).get(text) or in_words(text)
                note = f"Worked out {name} as {how}, for {rows_text(count)}."
                made = made if is_helper(name) else made._replace(notes=(*made.notes, note))
            else:
                made = made._replace(read=(), notes=())
            found = _filled(found, made, is_new) if found else made
        assert found
        return found

    def checked(self, values: Values, column: Column) -> Values:
        if not (faults := impossible(values.numbers, column)):
            return values
        is_lost = np.any([fault.rows for fault in faults], axis=0)
        numbers = np.where(is_lost, np.nan, values.numbers)
        return values._replace(numbers=numbers, faults=(*values.faults, *faults))


def _formula_of(way: Way) -> str:
    while isinstance(way, Converted):
        way = way.given
    assert isinstance(way, Worked)
    return way.text


def _filled(own: Values, made: Values, is_new: Bools) -> Values:
    numbers = np.where(is_new, made.numbers, own.numbers) if is_new.any() else own.numbers
    is_left = np.isnan(numbers)
    faults = (fault._replace(rows=fault.rows & is_left) for fault in own.faults + made.faults)
    kept = tuple(fault for fault in faults if fault.rows.any())
    return Values(numbers, kept, own.is_trace, own.read + made.read, own.notes + made.notes)


def impossible(numbers: Floats, column: Column) -> list[Fault]:
    unit = f" {column.unit}" if column.unit not in (None, PURE, ANY) else ""
    faults = []
    if (low := column.at_least) is not None:
        problem = f"is under {low:g}{unit}" if low else "is negative"
        faults.append(Fault(numbers < low, f"{column.name} {problem}"))
    if (low := column.above) is not None:
        problem = f"is not over {low:g}{unit}" if low else "is not positive"
        faults.append(Fault(numbers <= low, f"{column.name} {problem}"))
    if (high := column.at_most) is not None:
        faults.append(Fault(numbers > high, f"{column.name} is over {high:g}{unit}"))
    return [fault for fault in faults if fault.rows.any()]


class Copies(Preparer):
    """Copies of some rows, in which some of the table's columns have other values.

    A quantity that is worked out has no column to move, so its ``shifts`` are added to it.
    """

    def __init__(
        self, rows: Ints, moved: Mapping[Measured, Floats], shifts: Mapping[Way, Floats]
    ) -> None:
        super().__init__()
        self.rows, self.moved, self.shifts = rows, moved, shifts
        #: The copies that a move has made impossible, as a negative flux is. No other way to the
        #: quantity may then stand in for it.
        self.is_impossible = np.zeros(len(rows), bool)

    def _taken(self, values: Array | None) -> Any:
        return None if values is None else values[self.rows]

    def _evaluate(self, way: Way) -> Values:
        if isinstance(way, Measured):
            faults = tuple(each._replace(rows=self._taken(each.rows)) for each in way.faults)
            numbers = self.moved[way] if way in self.moved else self._taken(way.values)
            return Values(numbers, faults, self._taken(way.is_trace), (way,))
        values = super()._evaluate(way)
        if isinstance(way, Recipe) and way.has_own:
            self._mark_impossible(way)
        if way in self.shifts:
            values = values._replace(numbers=values.numbers + self.shifts[way])
            values = self.checked(values, way.column) if isinstance(way, Recipe) else values
        return values

    def _mark_impossible(self, recipe: Recipe) -> None:
        own = self.values(recipe.ways[0])
        if self.moved.keys().isdisjoint(own.read):
            return
        if faults := impossible(own.numbers, recipe.column):
            unmoved = Copies(self.rows, {}, {}).values(recipe.ways[0]).numbers
            was = [fault.rows for fault in impossible(unmoved, recipe.column)]
            is_now = np.any([fault.rows for fault in faults], axis=0)
            self.is_impossible |= is_now & ~np.any(was, axis=0) if was else is_now
