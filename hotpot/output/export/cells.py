"""The steps that read a table's cells."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hotpot.data.measurements import is_trace
from hotpot.data.recipes import ConvertedByRow, Measured, Origin
from hotpot.output.export.reading import TableReading
from hotpot.output.export.steps import Number, Steps, Truth
from hotpot.output.notation.writer import Code
from hotpot.rules.names import parse_feature
from hotpot.tables.cells import PLAIN, is_number
from hotpot.tables.sentinels import missing_codes
from hotpot.tables.stated_units import bare_unit
from hotpot_core import InputError
from hotpot_core.arrays import Bools

#: What any column may hold for a gap, and words that hotpot cannot read. A table adds its own.
_GAPS, _WORDS = ("", "na", "n/a", "nan", "null"), ("n.a.", "n.d.", "nd", "-", "bdl", "b.d.l.", "tr")
#: The codes for a missing value that are looked for in any column that could hold them; and those
#: that only a table's own values can tell from measurements.
_CODES, _FURTHER_CODES = (-999.0, -9999.0), (-99.0, -99999.0, 999.0, 9999.0, 99999.0)
#: A column's commonest texts are carried, up to this many. Any other gives no class.
_MOST_TEXTS = 30


class Value(NamedTuple):
    number: Number
    #: Where it rests on what an export cannot follow, such as <5. It is then missing.
    is_open: Truth = False
    #: Where it is missing because it cannot be what was given.
    is_impossible: Truth = False


class CellSteps:
    def __init__(self, steps: Steps, reading: TableReading, cell: Callable[[int], Code]) -> None:
        """``cell`` gives what stands for the column at a place."""
        self.steps, self.source, self.cell = steps, reading.source, cell
        self.is_given, self.strictness = reading.is_given, reading.strictness
        #: The places of the columns that are read, and of those that hold measurements.
        self.read, self.of_numbers_at = set[int](), set[int]()
        #: Where each column holds what cannot be followed, by a sentence that says so.
        self.unfollowed: dict[str, Truth] = {}

    def number(self, place: int) -> tuple[Code, Truth]:
        """Return a cell's number, and what must hold for it to have one."""
        value, test = self.steps.writer.number_in(self._cell(place), may_be_text=self.is_given)
        return self.steps.literal(value), self.steps.literal(test, True) if test else True

    def require_read_alike(self) -> None:
        """Refuse a table whose numbers, or later ones, another program would read otherwise."""
        for place in sorted(self.of_numbers_at):
            if self.source.numbers(place).decimal != ".":
                raise InputError(
                    "This table has decimal commas, so 1.250 in it is 1250, which other programs "
                    "would read as 1.25. Save it with decimal points, or export a workbook."
                )

    def number_or_gap(self, place: int) -> Code:
        value, test = self.number(place)
        found = self.steps.only_if(test, value) or value
        return self.steps.named(f"{self.source.names[place]} as read", found)

    def holds(self, place: int, texts: Iterable[str], is_exact: bool = False) -> Truth:
        """A text that is a number is held in any of that number's forms."""
        steps, own = self.steps, list(dict.fromkeys(texts))
        tests = [
            steps.is_so(self.number_or_gap(place), "==", float(t)) for t in own if _is_plain(t)
        ]
        if words := [text for text in own if not _is_plain(text)]:
            tests.append(
                steps.literal(steps.writer.is_among(self._cell(place), words, is_exact), True)
            )
        return steps.any_of(tests)

    def _cell(self, place: int) -> Code:
        self.read.add(place)
        return self.cell(place)

    def _texts_at(self, place: int, rows: Bools) -> list[str]:
        texts = self.source.texts(place)
        return [
            text for text, _ in Counter(texts[row] for row in np.flatnonzero(rows)).most_common()
        ]

    # Words

    def of_words(self, column: Measured) -> Value:
        """Unless a table is given, a blank stands for a column that may not be there."""
        steps, place, number = self.steps, column.place, self.steps.writer.number
        words, first = column.words, 2 - len(column.words)
        # A file's labels match in any case, and a frame's only as they are.
        is_exact = bool(words[1:]) and self.source.own_label(words[0].swapcase(), words) != words[0]
        cases: list[tuple[Truth, Number]] = []
        for code, word in enumerate(column.words, first):
            spellings = [word, *self._texts_at(place, column.values == code)]
            cases.append((self.holds(place, spellings, is_exact), number(code)))
        if not words[1:]:
            cases.append((self.is_given or steps.no(self.holds(place, [""])), number(0)))
        found = steps.chosen(cases)
        return Value(found and steps.named(f"{column.header} is {column.words[-1]}", found))

    def units(self, way: ConvertedByRow) -> list[tuple[Truth, str]]:
        """Return where each conversion applies."""
        place = self.source.place(way.header_of_units)
        texts = dict.fromkeys(self.source.texts(place))
        return [
            (self.holds(place, [text for text in texts if bare_unit(text) == unit], True), formula)
            for unit, formula in zip(way.units, way.formulas, strict=True)
            if formula
        ]

    # Numbers

    def is_as_it_stands(self, column: Measured) -> bool:
        """Whether its value is the cell's number, and nothing else bears on that."""
        origin = column.origin
        return bool(origin and not (origin.flags or origin.errors or self._meanings(column)[0]))

    def is_no_code(self, column: Measured, number: Code, usual: tuple[float, ...]) -> Truth:
        assert column.origin
        own, reading = column.origin.column, self.source.reading
        low = max(each for each in (own.at_least, own.above, -math.inf) if each is not None)
        self.of_numbers_at.add(column.place)
        values, texts = self.source.numbers(column.place).values, self.source.texts(column.place)
        known = np.unique(values[np.isfinite(column.values) & np.isfinite(values)])
        tried = (np.append(known, code) for code in _CODES + _FURTHER_CODES * self.is_given)
        codes = [
            *column.origin.codes,
            *(c for e in tried for c in missing_codes(e, reading, usual)),
        ]
        gaps = {texts[row] for row in np.flatnonzero(np.isnan(column.values) & np.isnan(values))}
        codes += [*reading.missing_numbers, *map(float, filter(_is_plain, sorted(gaps)))]
        high = math.inf if own.at_most is None else own.at_most
        codes = [
            code for code in dict.fromkeys(codes) if not (code < 0 <= low or code > 999 > high)
        ]
        writer = self.steps.writer

        def is_so(sign: str, other: float) -> Code:
            return writer.compare(sign, number, writer.constant(other))

        def is_clear_of(code: float) -> Truth:
            """A table's code stands for its kind: 999 for 999.9, and 99999 for all beyond it."""
            if not (self.is_given and code in _CODES + _FURTHER_CODES):
                return is_so("!=", code)
            short, past = ("<", ">=") if code > 0 else (">", "<=")
            if abs(code) == max(_FURTHER_CODES):
                return is_so(short, code)
            return self.steps.any_of([is_so(short, code), is_so(past, code + np.sign(code))])

        return self.steps.all_of(map(is_clear_of, codes))

    def of_numbers(self, column: Measured, usual: tuple[float, ...]) -> Value:
        assert column.origin
        steps, place, (meanings, gaps) = self.steps, column.place, self._meanings(column)
        read = self.number_or_gap(place)
        words = [
            (self.holds(place, texts), steps.writer.constant(v)) for v, texts in meanings.items()
        ]
        is_plain = steps.any_of([steps.has(read), self.holds(place, gaps), *(t for t, _ in words)])
        is_limit = steps.test(f"{column.header} is a limit", self._is_limit(column, read))
        is_kept = steps.all_of([self.is_no_code(column, read, usual), steps.no(is_limit)])
        found = steps.chosen([*words, (is_kept, read)])
        is_open = steps.any_of([steps.no(is_plain), is_limit])
        self.unfollowed[f"{column.header} is a limit, or is not one plain number"] = is_open
        return Value(found and steps.named(column.name, found), is_open)

    def _meanings(self, column: Measured) -> tuple[dict[float, list[str]], list[str]]:
        """Return the texts that stand for each number, and those that are gaps."""
        assert column.origin
        place, reading, meanings = column.place, self.source.reading, dict[float, list[str]]()
        for word, cell in dict(column.origin.column.words).items():
            if _is_plain(cell) and column.unit in (None, column.origin.column.unit):
                meanings.setdefault(float(cell), []).append(word)
        each = zip(self.source.texts(place), column.values.tolist(), column.is_range, strict=True)
        seen = Counter(
            (text, None if math.isnan(value) else value)
            for text, value, is_range in each
            if not (is_range or _is_plain(text) or is_number(text))
        )
        gaps, usual = list(_GAPS), [(word, None) for word in _WORDS]
        for text, value in dict.fromkeys([*dict(seen.most_common(_MOST_TEXTS)), *usual]):
            is_more = is_trace(text) and (place in self.strictness.of_traces or text[0] in "<≤")
            if value is not None:
                meanings.setdefault(value, []).append(text)
            elif reading.is_gap(text) or not (is_more or place in self.strictness.of_words):
                gaps.append(text)
        return meanings, gaps

    def _is_limit(self, column: Measured, read: Code) -> Truth:
        """Where other columns make a number only a limit, or spoil it."""
        assert column.origin
        steps, tests = self.steps, list[Truth]()
        is_plain = (column.values == self.source.numbers(column.place).values) & ~column.is_range
        for place in column.origin.flags:  # any flag that has not been seen on a plain value
            tests.append(steps.no(self.holds(place, ["", *self._texts_at(place, is_plain)])))
        tests += self._is_weak(column.origin, column.header, read)
        return steps.all_of([steps.has(read), steps.any_of(tests)])

    def _is_weak(self, origin: Origin, header: str, read: Code) -> list[Truth]:
        if not origin.errors:
            return []
        steps, writer = self.steps, self.steps.writer
        self.of_numbers_at.add(origin.errors.place)
        given = {"cell": self.number_or_gap(origin.errors.place), "value": read}
        formula = writer.feature(parse_feature(origin.errors.formula), given.__getitem__)
        error = steps.named(f"error of {header}", formula)
        tests = [steps.is_so(error, "<", 0)]
        if origin.needs_error:
            tests.append(steps.no(steps.is_so(error, ">", 0)))
        if origin.least_errors:
            least = writer.multiply([writer.number(origin.least_errors), error])
            tests.append(steps.is_so(writer.call("Abs", read), "<", least))
        return tests


def _is_plain(text: str) -> bool:
    return bool(re.fullmatch(PLAIN["."], text))
