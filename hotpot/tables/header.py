"""Tell titles, the header and its units from the data, by the first rows of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from hotpot.tables.cells import MISSING, is_comment, is_measurement, is_number, is_text, key
from hotpot.tables.questions import which_header
from hotpot.tables.stated_units import bare_unit, title_of
from hotpot.tables.summaries import is_title_of_method, is_title_of_units
from hotpot.units.vocabulary import is_unit, looks_like_unit
from hotpot_core import InputError

_YEAR = re.compile("1[89][0-9][0-9]|2[01][0-9][0-9]")


def column_names(row: list[str]) -> list[str]:
    return [re.sub(r"^#+ *(?!of )(?=\S)", "", row[0]), *row[1:]]  # NumPy starts a header with #


def _as_plain_number(cell: str) -> str:
    return "0" if re.search("[<>≤≥±]|\\+/?-", cell) and is_measurement(cell) else cell


def _is_prose(row: list[str]) -> bool:
    names = list(filter(None, row))
    is_sentence = (
        " " in "".join(names[1:]) and names[0][0].isupper() and all(map(str.islower, names[1:]))
    )
    return is_sentence or any(is_number(cell) or cell.endswith(":") for cell in names)


class Head:
    """The first rows that hold anything, as text of equal length, by line."""

    def __init__(self, rows: dict[int, list[str]], is_spaced: bool) -> None:
        # Here a limit, or a number with an error, counts as the number that it has.
        self.texts, self.is_spaced = rows, is_spaced
        self.rows = rows = {line: list(map(_as_plain_number, row)) for line, row in rows.items()}
        counts = {
            line: 0 if is_comment(row) or self._is_titled(line) else sum(map(is_number, row))
            for line, row in rows.items()
        }
        data = [
            line for line, count in counts.items() if count >= (min(2, max(counts.values())) or 1)
        ]
        columns = zip(*(rows[line] for line in data), strict=True)
        #: The columns of numbers.
        self.numeric = [
            place
            for place, cells in enumerate(columns)
            if sum(map(is_number, cells)) > sum(map(is_text, cells))
        ]
        clean = (line for line in data if not any(map(is_text, self._in_numeric(line))))
        #: The first line that reads as data; past the end if there is none.
        self.clean = next(clean, max(rows) + 1)
        self._above = [line for line in rows if line < self.clean]
        self._below = [row for line, row in rows.items() if line > self.clean]
        later = [*self._below, rows.get(self.clean, [])]
        self._words = Counter((p, key(c)) for row in later for p, c in enumerate(row) if is_text(c))

    def header(self, told: int | None, wanted: Sequence[str]) -> int:
        """Return the header's line, or 0. ``wanted`` holds the names that the user asked for."""
        if told and told not in self.rows:
            raise InputError(f"Line {told} cannot be the header: it is empty or far from the top.")
        if told is not None:
            return told
        asked = set(map(key, wanted))
        for line in reversed([line for line in self.rows if line <= self.clean]):
            if len(asked) > 1 and asked <= set(map(key, column_names(self.rows[line]))):
                return line
        if self._holds_years(self.clean):
            return self.clean
        lines = list(filter(self._could_be_names, self._above))
        lines = [n for n in lines if not any(self._describes(n, other) for other in lines)]
        best = max(lines, key=self._merit, default=0)
        rivals = [line for line in lines if line < best and self._heads(line, best)]
        if rivals and not self.is_spaced:
            *others, last = offered = [line for line in lines if rivals[0] <= line <= best]
            either = ", ".join(f"line {line}" for line in others).capitalize()
            raise which_header(f"{either} or line {last} could be the header.", *offered)
        if not best and self._might_be_names(first := self.first_row()):
            raise which_header(f"Line {first} could be a header or a row of data.", first)
        return best

    def subheads(self, header: int) -> list[int]:
        """Return the lines of units, methods or dashes that belong to a header."""

        def is_note(line: int) -> bool:
            cells = self._in_numeric(line)
            is_data = any(map(is_number, cells)) or self._has_known_label(line)
            return self._is_titled(line) or (any(map(is_text, cells)) and not is_data)

        def is_of_units(line: int) -> bool:
            cells = list(filter(None, map(bare_unit, self._in_numeric(line))))
            is_titled = is_title_of_units(title_of(self.rows[line]))
            return bool(cells) and (is_titled or all(map(is_unit, cells)))

        below = (n for n in self._above if n > header and not is_comment(self.rows[n]))
        above = takewhile(self.rows.__contains__, range(header - 1, 0, -1))
        over = [n for n in above if is_of_units(n) and (n == header - 1 or self._is_titled(n))]
        # Between spaces, a short line's words do not show which columns they stand over.
        return [*([] if self.is_spaced else over[:1]), *takewhile(is_note, below)]

    def first_row(self) -> int:
        """Return where the data start if there is no header. A faulty row is not a title."""
        for line in self._above:
            filled = list(filter(None, self.rows[line]))
            is_title = len(filled) == 1 and filled[0].lower() not in MISSING
            has_value = any(cell and not is_text(cell) for cell in self._in_numeric(line))
            is_data = self._has_known_label(line) or (has_value and not is_title)
            if is_data and not is_comment(self.rows[line]):
                return line
        return self.clean

    def _in_numeric(self, line: int) -> list[str]:
        return [self.rows[line][place] for place in self.numeric]

    def _is_titled(self, line: int) -> bool:
        """Whether a line starts with such as "Units" or "Detection limit"."""
        title = title_of(self.rows[line])
        return is_title_of_method(title) or is_title_of_units(title)

    def _likeness_to_units(self, line: int) -> int:
        """2 for a row of units; 1 for one that may also be names, as U, V and J may; else 0."""
        cells = self._in_numeric(line)
        words = [each for each in cells if bare_unit(each)]
        known = [each for each in words if is_unit(each) or bare_unit(each) != each]
        is_plain = any(not re.fullmatch("[A-Za-z]", each) for each in known)
        if is_plain and all(each in known or looks_like_unit(each) for each in words):
            return 2
        return int(self._is_titled(line) or len(known) == len(words))

    def _describes(self, line: int, names: int) -> bool:
        """Whether a line holds the units or the methods of the columns that another names."""
        cells, (upper, lower) = self._in_numeric(names), sorted((line, names))
        return (
            self._likeness_to_units(line) > self._likeness_to_units(names)
            and all(cells)
            and len(set(cells)) == len(cells)
            and is_comment(self.rows[names]) <= is_comment(self.rows[line])
            and all(each in self.rows for each in range(upper, lower))
            and not _is_prose(self.rows[names])
        )

    def _has_known_label(self, line: int) -> bool:
        return any(self._words[place, key(cell)] > 1 for place, cell in enumerate(self.rows[line]))

    def _could_be_names(self, line: int) -> bool:
        cells = self._in_numeric(line) or self.rows[line]
        numbers = [cell for cell in cells if is_number(cell) and not _YEAR.fullmatch(cell)]
        return sum(map(bool, self.rows[line])) > 1 and sum(map(is_text, cells)) > len(numbers)

    def _merit(self, line: int) -> tuple[int, ...]:
        row, data = self.rows[line], self.rows.get(self.clean, [])
        return (
            not self._has_known_label(line),  # or it is a row of bad data
            not is_comment(row),
            all(self._in_numeric(line)),
            -abs(sum(map(bool, row)) - sum(map(bool, data))) * is_comment(row),
            -sum(map(is_number, row)),
            line if self.numeric else -line,
        )

    def _heads(self, upper: int, lower: int) -> bool:
        """Whether a row could name the columns of one below, rather than be a title over them."""
        above, below = self.rows[upper], self.rows[lower]
        names = list(filter(None, above))
        return (
            all(name or not cell for name, cell in zip(above, below, strict=True))
            and len(set(names)) == len(names)
            and is_comment(above) <= is_comment(below)
            and all(line in self.rows for line in range(upper, lower))
            and not _is_prose(above)
        )

    def _holds_years(self, line: int) -> bool:
        """Whether a line's numbers are all years, over columns that hold something else."""
        if line not in self.rows or self._has_known_label(line):
            return False
        years = self._in_numeric(line)
        below = [row[place] for row in self._below for place in self.numeric]
        is_unlike = 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in below) < len(below)
        return len(set(years)) == len(years) and all(map(_YEAR.fullmatch, years)) and is_unlike

    def _might_be_names(self, line: int) -> bool:
        """Whether a line such as ``450,520,class`` has a word that its column never repeats."""
        for place, cell in enumerate(self.rows.get(line, [])):
            below = [key(row[place]) for other, row in self.rows.items() if other > line]
            is_label_column = (
                len(set(below)) == 2 < len(below) or len(below) > 5 * len(set(below)) > 5
            )
            if is_text(cell) and is_label_column and key(cell) not in below:
                return True
        return False
