"""Get a quantity from a table: matched, converted, checked, and else worked out from others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot.data.matching import Match, match, suits
from hotpot.data.reasons import Fault, rows_text
from hotpot.data.sources import Source
from hotpot.data.units import are_alike, are_same, converted, is_unit
from hotpot.options.voice import spelled
from hotpot.rules.meanings import Meanings, require_distinct
from hotpot.rules.names import Feature, in_words, parse_feature, symbol
from hotpot.rules.plane import as_formula
from hotpot.rules.sums import POWERS_OF_TEN, worked_out
from hotpot_core import Column, InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair
from hotpot_core.numeric import evaluator

#: Arithmetic spoils the last of a float's 16 digits, and could move a row across an edge.
_KEPT_DIGITS = 13
#: A column with more different unreadable cells than this gets one reason for the rest.
_MOST_QUOTED = 20
#: How many formulas deep a column is looked for.
_DEEPEST = 3
_BELOW_LIMIT = ("<", "≤", "bd", "b.d", "lod", "tr")


class Values(NamedTuple):
    """A column, which is NaN where it has a gap or a fault."""

    numbers: Floats
    unit: str | None
    faults: tuple[Fault, ...] = ()
    #: The rows, if any, at which it is too small to measure. In a sum it is nothing there.
    is_trace: Bools | None = None
    #: The quantities whose own columns went into it.
    origins: frozenset[str] = frozenset()
    #: A sentence on each formula that gave some of it.
    steps: tuple[str, ...] = ()


def tidied(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        places = _KEPT_DIGITS - np.ceil(np.log10(np.abs(values)))
        scale = POWERS_OF_TEN.take(places.astype(np.intp), mode="clip")
        rounded = np.rint(values * scale) / scale
    return np.where(np.isfinite(rounded), rounded, values)


class Preparer:
    """It keeps a sentence on each thing that it does."""

    def __init__(self, source: Source, meanings: Meanings, is_lenient: bool = False) -> None:
        """If it is lenient, a cell such as "n.d." spoils only its own row."""
        self.source, self.meanings, self.is_lenient = source, meanings, is_lenient
        self._matches: dict[str, Match | None] = {}
        self._read: dict[int, tuple[Floats, dict[int, str]]] = {}
        self._own: dict[str, Values] = {}
        self._notes: list[str] = []
        #: A column that was only looked at, to fill gaps, is not worth a note.
        self._used: set[str] = set()
        self._conversions: dict[str, str] = {}
        self.decimal = "."
        #: What the parts of a whole were taken to be meant to sum to.
        self.total = 100.0

    # Finding

    def match(self, name: str) -> Match | None:
        if name not in self._matches:
            is_published = name in self.meanings.published
            self._matches[name] = match(self.source, self.meanings.of(name), is_published)
        return self._matches[name]

    def _told_formula(self, name: str) -> Feature | None:
        """Return the formula that a user gave in place of a column's name."""
        found = None if name in self.meanings.published else as_formula(name)
        if not found or found.columns == (name,) or not all(map(self._as_told, found.columns)):
            return None
        # CA-125 is not CA less 125.
        return found if len(found.columns) > 1 or set(name) & set(" */+(^") else None

    def _as_told(self, name: str) -> Match | None:
        return match(self.source, Column(name))

    def _formulas(self, name: str, above: tuple[str, ...]) -> Iterator[tuple[str, Feature]]:
        """Yield the ways to a column that this table allows, and that do not go in a circle."""
        for text in self.meanings.of(name).formulas if len(above) < _DEEPEST else ():
            formula = parse_feature(text)
            if all(self.can_get(each, (*above, name)) for each in formula.columns):
                yield text, formula

    def can_get(self, name: str, above: tuple[str, ...] = ()) -> bool:
        if name in above:
            return False
        try:
            if self.match(name):
                return True
        except InputError:  # several match, which is asked about only if it is needed
            return True
        return bool(self._told_formula(name) or any(self._formulas(name, above)))

    # Reading

    @property
    def places(self) -> list[int]:
        return list(self._read)

    def as_read(self, place: int) -> Floats:
        return self._read[place][0]

    def read_together(self, places: Sequence[int], usual: Sequence[Pair] = ()) -> None:
        """Columns that are read together settle each other's decimal marks and missing codes."""
        if not (places := [place for place in places if place not in self._read]):
            return
        numbers = self.source.numbers(places, usual, self.is_lenient)
        self.decimal = self.decimal if self._read else numbers.decimal
        unread = numbers.unread or [{}] * len(places)
        columns = numbers.columns
        if self.meanings.is_preparing:  # each is passed over many times
            columns = list(map(np.ascontiguousarray, columns))
        self._read |= zip(places, zip(columns, unread, strict=True), strict=True)
        self._notes += numbers.notes

    def get(self, name: str, above: tuple[str, ...] = ()) -> Values:
        values = self._get(name, above)
        if not above:
            values = values._replace(numbers=tidied(values.numbers)) if values.steps else values
            self._used |= values.origins
            self._notes += values.steps
        return values

    def _get(self, name: str, above: tuple[str, ...]) -> Values:
        column, values = self.meanings.of(name), self._given(name)
        has_own = values is not None
        for text, formula in self._formulas(name, above):
            if values and not np.isnan(values.numbers).any():
                break
            try:
                made = self.worked_out(
                    formula, [self.get(n, (*above, name)) for n in formula.columns]
                )
            except InputError:
                if values:  # it was only to fill gaps, which stay gaps
                    continue
                raise
            made = made._replace(unit=column.unit or made.unit)
            checked = self._checked(made, column)
            if not has_own and len(formula.columns) == 1:
                self._require_plausible(column, made, checked, f"worked out as {in_words(text)}")
            values = self._filled(name, values, checked, text)
        assert values
        return values

    def _filled(self, name: str, own: Values | None, made: Values, formula: str) -> Values:
        if own and own.unit and made.unit and are_alike(made.unit, own.unit):
            made = made._replace(numbers=converted(made.numbers, made.unit, own.unit))
        steps = own.steps if own else ()
        is_lacking = np.isnan(own.numbers) if own else np.ones(len(made.numbers), bool)
        if count := np.count_nonzero(is_lacking & ~np.isnan(made.numbers)):
            sentence = f"Worked out {name} as {in_words(formula)}, for {rows_text(count)}."
            steps = (*steps, *made.steps, sentence)
        if not own:
            return made._replace(steps=steps)
        numbers = np.where(is_lacking, made.numbers, own.numbers) if count else own.numbers
        is_left = np.isnan(numbers)
        faults = (fault._replace(rows=fault.rows & is_left) for fault in own.faults + made.faults)
        origins = own.origins | made.origins if count else own.origins
        return own._replace(numbers=numbers, faults=tuple(faults), origins=origins, steps=steps)

    def worked_out(self, formula: Feature, columns: Sequence[Values]) -> Values:
        """The result has a unit if it is a plain sum of columns in one."""
        columns = self.in_common_units(formula.columns, columns)
        numbers = {symbol(place).name: each.numbers for place, each in enumerate(columns)}
        terms = [term.as_coeff_Mul() for term in sp.Add.make_args(formula.expr)]
        with np.errstate(all="ignore"):
            if any(factor < 0 for factor, _ in terms):  # a difference loses digits
                found = worked_out(formula.expr, numbers)
            else:
                found = np.asarray(evaluator(formula.expr)(numbers))
        is_sum = all(abs(factor) == 1 and rest.is_Symbol for factor, rest in terms)
        unit = next((each.unit for each in columns if each.unit), None) if is_sum else None
        faults = tuple(fault for each in columns for fault in each.faults)
        steps = tuple(step for each in columns for step in each.steps)
        origins = frozenset[str]().union(*(each.origins for each in columns))
        return Values(found, unit, faults, origins=origins, steps=steps)

    def in_common_units(self, names: Sequence[str], columns: Sequence[Values]) -> list[Values]:
        """Put each column whose unit is left open in that of the first which is of its kind."""
        found: list[Values] = []
        for name, values in zip(names, columns, strict=True):
            if (unit := values.unit) and not self.meanings.of(name).unit:
                alike = (each.unit for each in found if each.unit and are_alike(unit, each.unit))
                values = self._in_unit(name, values, next(alike, unit))
            found.append(values)
        return found

    def _in_unit(self, name: str, values: Values, wanted: str) -> Values:
        unit, numbers = values.unit, values.numbers
        if unit is None or are_same(unit, wanted) or not is_unit(unit) or not is_unit(wanted):
            return values._replace(unit=wanted)
        if not suits(unit, Column(name, wanted, equivalents=self.meanings.of(name).equivalents)):
            raise InputError(f"Column {name!r} is in {unit}, but the model's is in {wanted}.")
        if np.isnan(numbers).all():
            return values._replace(unit=wanted)
        factors = {wanted: 1.0} | dict(self.meanings.of(name).equivalents)
        via = next(each for each in factors if are_alike(unit, each))
        count = rows_text(np.count_nonzero(~np.isnan(numbers)))
        self._conversions[name] = f"Converted {name} from {unit} to {wanted}, for {count}."
        numbers = tidied(factors[via] * converted(numbers, unit, via))
        return values._replace(numbers=numbers, unit=wanted)

    def _given(self, name: str) -> Values | None:
        """Return the table's own values of a column, if it has any."""
        if name in self._own:
            return self._own[name]
        column = self.meanings.of(name)
        if found := self.match(name):
            values, wanted = self._cells(name, found), found.wanted
        elif formula := self._told_formula(name):
            each = zip(formula.columns, map(self._as_told, formula.columns), strict=True)
            parts = [self._cells(own, found) for own, found in each if found]
            values, wanted = self.worked_out(formula, parts), column.unit
        else:
            return None
        in_unit = self._in_unit(name, values, wanted) if wanted else values
        in_unit = in_unit._replace(origins=in_unit.origins | {name})
        checked = self._checked(in_unit, column)
        if column.unit and not values.unit:
            self._require_plausible(column, in_unit, checked, f"taken to be in {column.unit}")
        self._own[name] = checked
        self._require_distinct()
        return checked

    def _cells(self, name: str, found: Match) -> Values:
        self.read_together([found.place])
        (numbers, unread), rows_with = self._read[found.place], defaultdict[str, list[int]](list)
        for row, text in unread.items():
            is_quoted = text in rows_with or len(rows_with) < _MOST_QUOTED
            rows_with[text if is_quoted else ""].append(row)

        def marked(rows: list[int]) -> Array:
            is_marked = np.zeros(len(numbers), bool)
            is_marked[rows] = True
            return is_marked

        faults = (Fault(marked(rows), _unreadable(name, text)) for text, rows in rows_with.items())
        traces = [row for row, text in unread.items() if text.lower().startswith(_BELOW_LIMIT)]
        is_trace = marked(traces) if traces else None
        return Values(numbers, found.unit, tuple(faults), is_trace, frozenset([name]))

    def _checked(self, values: Values, column: Column) -> Values:
        unit, numbers, faults = f" {column.unit}" if column.unit else "", values.numbers, []
        if (low := column.at_least) is not None:
            problem = f"is under {low:g}{unit}" if low else "is negative"
            faults.append(Fault(numbers < low, f"{column.name} {problem}"))
        if (low := column.above) is not None:
            problem = f"is not over {low:g}{unit}" if low else "is not positive"
            faults.append(Fault(numbers <= low, f"{column.name} {problem}"))
        if (high := column.at_most) is not None:
            faults.append(Fault(numbers > high, f"{column.name} is over {high:g}{unit}"))
        if not (faults := [fault for fault in faults if fault.rows.any()]):
            return values
        numbers = np.where(np.any([fault.rows for fault in faults], axis=0), np.nan, numbers)
        return values._replace(numbers=numbers, faults=(*values.faults, *faults))

    def _require_plausible(self, column: Column, given: Values, checked: Values, how: str) -> None:
        """Stop if most rows are impossible on what was assumed.

        No unit would mend a value of zero or less, which is a code or a limit of detection.
        """
        if checked is given:
            return
        is_positive = given.numbers > 0
        lost, count = np.count_nonzero(is_positive & np.isnan(checked.numbers)), is_positive.sum()
        if lost > max(1, count / 2):
            median = np.median(given.numbers[is_positive])
            example = "NAME/10000" if column.at_most and median > column.at_most else "NAME*10000"
            raise InputError(
                f"{column.name} was {how}, but then {lost:,} of its {count:,} values are "
                f"impossible, with a median of {median:g}. Put the true unit in the header, in "
                "brackets. Or say which column it is, with any factor that it needs, as in "
                f"{spelled('columns', {column.name: example})}."
            )

    def _require_distinct(self) -> None:
        found = {name: each for name in self._own if (each := self._matches.get(name))}
        require_distinct(found, (self.source.names[each.place] for each in found.values()))

    # Telling

    def note(self, sentence: str) -> None:
        self._notes.append(sentence)

    def notes(self) -> list[str]:
        used = [name for name in self._own if name in self._used]
        headers = {n: self.source.names[m.place] for n in used if (m := self._matches.get(n))}
        matched = [f"{header!r} as {name}" for name, header in headers.items() if header != name]
        first = [f"Read {', '.join(matched)}."] if matched else []
        conversions = [text for name, text in self._conversions.items() if name in self._used]
        return list(dict.fromkeys(first + conversions + self._notes))


def _unreadable(name: str, text: str) -> str:
    if text.startswith(("<", "≤")):
        return f"{name} is below a limit of detection, which {spelled('below_limit')} can fill in"
    return (
        f"{name} is {text[:30]!r}, which is no measurement" if text else f"{name} is not a number"
    )
