"""Tell titles, comments and the header from the data, by the first rows of a file."""

import re
from collections import Counter
from collections.abc import Callable

from hotpot.tables.cells import MISSING, is_number, is_text, key
from hotpot_core import InputError

ADVICE = "Give the header's line with --header N, or --header 0 if there is none."
_UNIT = re.compile(r"\(.*\)|\[.*\]|-")


def is_comment(row: list[str]) -> bool:
    """Whether a row is a remark. One that starts #DIV/0! or #17, as an ID might, is not."""
    first = row[0]
    if not (first.startswith("#") and is_text(first)):
        return False
    is_set_off = first[1:2] in "# " and not is_number(first[1:])
    return is_set_off or not any(map(is_number, row))


class Head:
    """The first rows that hold anything, as text, by line."""

    def __init__(self, rows: dict[int, list[str]]) -> None:
        self.rows = rows
        counts = {line: sum(map(is_number, row)) for line, row in rows.items()}
        enough = min(2, max(counts.values())) or 1
        data = [line for line, count in counts.items() if count >= enough]
        #: The columns of numbers.
        self.numeric = [
            place
            for place, cells in enumerate(zip(*(rows[line] for line in data), strict=True))
            if sum(map(is_number, cells)) > sum(map(is_text, cells))
        ]
        #: The first line that is surely data; past the end if there is none.
        self.clean = next(
            (
                line
                for line in data
                if not self._count(line, is_text) and not is_comment(rows[line])
            ),
            max(rows) + 1,
        )
        self._words = Counter(
            (place, key(cell))
            for line, row in rows.items()
            for place, cell in enumerate(row)
            if line >= self.clean and is_text(cell)
        )

    def layout(self, told: int | None) -> tuple[int, int]:
        """Return the header's line, or 0, and the line on which the rows start."""
        if told and told not in self.rows:
            raise InputError(f"Line {told} cannot be the header: it is empty or far from the top.")
        if header := self._header() if told is None else told:
            return header, header + 1
        first = next(filter(self._is_faulty_row, self._above), self.clean)
        if told is None and self._might_be_names(first):
            raise InputError(f"Line {first} could be a header or a row of data. {ADVICE}")
        return 0, first

    @property
    def _above(self) -> list[int]:
        return [line for line in self.rows if line < self.clean]

    def _count(self, line: int, test: Callable[[str], object]) -> int:
        """Count a line's cells that pass a test, in the columns of numbers."""
        return sum(bool(test(self.rows[line][place])) for place in self.numeric)

    def _has_known_label(self, line: int) -> bool:
        return any(self._words[place, key(cell)] > 1 for place, cell in enumerate(self.rows[line]))

    def _header(self) -> int:
        wide = [line for line in self._above if sum(map(bool, self.rows[line])) > 1]
        if not self.numeric:
            return min(wide, default=0)
        wordy = [line for line in wide if self._count(line, is_text) > self._count(line, is_number)]

        def merit(line: int) -> tuple[int, ...]:
            row = self.rows[line]
            return (
                self._count(line, bool) == len(self.numeric),
                not self._has_known_label(line),  # or it is a row of bad data
                not is_comment(row),
                not any(map(_UNIT.fullmatch, row)),
                -self._count(line, is_number),
                len(set(filter(None, row))),
                line,
            )

        return max(wordy, key=merit, default=0)

    def _is_faulty_row(self, line: int) -> bool:
        """Whether a line above the clean data is data too, and so must not pass for a title."""
        filled = list(filter(None, self.rows[line]))
        is_title = len(filled) == 1 and filled[0].lower() not in MISSING
        has_value = self._count(line, lambda cell: cell and not is_text(cell)) > 0
        is_data = self._has_known_label(line) or (has_value and not is_title)
        return is_data and not is_comment(self.rows[line])

    def _might_be_names(self, line: int) -> bool:
        """Whether a line such as ``450,520,class`` has a word that its column never repeats."""
        for place, cell in enumerate(self.rows.get(line, [])):
            below = [key(row[place]) for other, row in self.rows.items() if other > line]
            is_label_column = len(set(below)) == 2 < len(below)
            if is_text(cell) and is_label_column and key(cell) not in below:
                return True
        return False
