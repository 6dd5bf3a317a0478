"""The units that stand round a header: in a row above or below it, or in a title."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hotpot.tables.cells import MISSING, key
from hotpot.tables.summaries import is_title_of_method, is_title_of_units
from hotpot.units.vocabulary import is_unit, looks_like_unit

_IN_BRACKETS = re.compile(r"\(([^()]*(?:\([^()]*\))?)\)|\[([^\[\]]*)\]")
_AFTER_IN = re.compile(r"\b(?:in|as|are|units?:) +(\S+?)[.,;]?(?= |$)", re.IGNORECASE)
#: Units that need no brackets to be known. K and Ga, say, could be elements.
_CONCENTRATION = re.compile(r"(?i)\b(?:wt|vol|mol|mass|weight)\.? ?%|\bpp[mbt]\b|\b.g/k?g\b")
#: Above a name, such a word may be an unknown unit. A group of columns has a capital.
_LOWER_CASE_WORD = re.compile(r"[a-zµμ][^\W\d]*")

Rows = Mapping[int, Sequence[str]]


class PossibleUnit(NamedTuple):
    """A text that may be meant as a column's unit."""

    line: int
    text: str
    #: Whether it stands over or under this very column, and not over a span that may reach it.
    is_own: bool


def bare_unit(cell: str) -> str:
    """Return a cell of a row of units without its brackets. Dashes are no unit."""
    if _IN_BRACKETS.fullmatch(cell):
        cell = cell[1:-1].strip()
    cell = re.sub(r"(?i)^in +(?=\S)", "", cell)
    is_nothing = not cell.strip("-–—_=:+. ") or cell.lower() in (*MISSING, "none")
    return "" if is_nothing else cell


def units_in_title(title: str) -> list[str]:
    """Return the units in such as "Trace elements (ppm)" or "All values are in mg/L"."""
    if is_unit(bare_unit(title)):
        return [bare_unit(title)]
    marked = [bare_unit(each[0]) for each in _IN_BRACKETS.finditer(title)]
    marked += [each for each in _AFTER_IN.findall(title) if len(each) > 2 or each == "%"]
    return list(dict.fromkeys(filter(is_unit, marked))) or _CONCENTRATION.findall(title)


def title_of(row: Sequence[str]) -> str:
    return next(filter(None, row), "")


class StatedUnits:
    """What the lines round a header say of each column. All are as wide as the header."""

    def __init__(self, header: Sequence[str], subheads: Rows, remarks: Rows, above: int) -> None:
        """``remarks`` are the titles and footnotes, of which line ``above`` adjoins the header."""
        self._header, self._remarks, self._above = header, remarks, above
        rows = {
            line: [bare_unit(cell) if key(cell) != key(name) else "" for cell, name in cells]
            for line, row in subheads.items()
            if not is_title_of_method(title_of(row)) and (cells := zip(row, header, strict=True))
        }
        rows = {line: row for line, row in rows.items() if any(row)}
        self._of_units = (
            {n: row for n, row in rows.items() if is_title_of_units(title_of(row))}
            or {n: row for n, row in rows.items() if any(map(is_unit, row))}
            or {n: row for n, row in rows.items() if any(map(looks_like_unit, row))}
            or rows
        )

    def sure(self, place: int) -> str | None:
        """Return the unit that a row of units gives a column, which may be an unknown word."""
        texts = list(dict.fromkeys(row[place] for row in self._of_units.values() if row[place]))
        return " or ".join(list(filter(is_unit, texts)) or texts) or None

    def possible(self, place: int) -> list[PossibleUnit]:
        """A merged cell that is saved as CSV stands in its first column, and the rest are blank."""
        found = []
        for line, row in {**self._of_units, **self._remarks}.items():
            start = next((each for each in range(place, -1, -1) if row[each]), None)
            if start is None:
                continue
            cell, is_own = row[start], start == place
            found += [PossibleUnit(line, unit, is_own) for unit in units_in_title(cell)]
            is_beside = line == self._above or line in self._of_units
            if is_beside and not units_in_title(cell) and self._may_be_unit(row, start):
                found.append(PossibleUnit(line, bare_unit(cell), is_own))
        return found

    def _may_be_unit(self, row: Sequence[str], place: int) -> bool:
        """A first cell is likelier to be a title, a file's name or a date."""
        cell = row[place]
        if _IN_BRACKETS.fullmatch(cell):
            return bool(bare_unit(cell))
        if place == 0:
            return looks_like_unit(cell) and not re.search(r"\d\d|\w\.\w\w|\w \w+ \w|#", cell)
        is_word = _LOWER_CASE_WORD.fullmatch(cell) and key(cell) != key(self._header[place])
        return bool(is_word or (looks_like_unit(cell) and not re.search(r"\d\d", cell)))
