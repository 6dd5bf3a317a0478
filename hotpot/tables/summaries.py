"""Rows that are no samples: a mean or a total of others, or a laboratory's limits and methods."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hotpot.tables.cells import as_number, as_text, is_text, key

# The patterns are for titles as `_title` leaves them. A count or a unit may follow in brackets.
_ENDING = r"(?:\(.*\))?:?"
_SUMMARY_WORD = (
    r"(?:grand|geo|geometric|overall|weighted|sub-?)?(?:mean|average|total)s?|avg|median|sum"
    r"|st(?:an)?d(?:ard)?(?:dev(?:iation)?|err(?:or)?)?|stdev[ps]?|mittelwert|summe|moyenne|平均|合計"
)
_SUMMARY = re.compile(f"(?:{_SUMMARY_WORD}){_ENDING}")
#: Such as "Mean of suite A". It may also be a sample, as "Average MORB" is.
_SUMMARY_AND_NAME = re.compile(f"(?:{_SUMMARY_WORD})(.+)|(.+?)(?:{_SUMMARY_WORD}){_ENDING}")
#: These count only beside one of those: SD is also a state, and Max a name.
_COMPANION = re.compile(
    r"(?:±?[12]?(?:s[de]?|σ|sigma)|sem|%?(?:r?sd|cv)%?|n|count|m(?:in|ax)(?:imum)?|range"
    rf"|(?:9\d%)?ci|iqr|variance|dl){_ENDING}"
)
_OF_THE_METHOD = (
    r"(?:lower|upper|method)?(?:detection|reporting|quantification|det)limits?|lod|loq|mdl|lld"
    r"|limits?of(?:detection|reporting|quanti(?:fica|ta)tion)|(?:analysis|analytical)method"
)
_METHOD = re.compile(f"(?:{_OF_THE_METHOD}){_ENDING}")
_UNITS = re.compile(r"units?(?:symbol|ofmeasure(?:ment)?)?:?|uom")
#: Next to the header, shorter titles are sure too.
_IN_THE_HEAD = re.compile(
    f"(?:{_OF_THE_METHOD}|dl|ldl|lor|rl|method(?:code)?|technique|instrument|digestion){_ENDING}"
)
#: One of these is in every such title, so a column with none need not be looked through.
_STEMS = (
    *("mean", "av", "total", "median", "sum", "st", "mittel", "moyenne", "平均", "合計"),
    *("limit", "lod", "loq", "mdl", "lld", "method"),
)
_HAS_STEM = re.compile("|".join(_STEMS), re.IGNORECASE).search
#: Titles stand in one of the first few columns.
TITLE_COLUMNS = 3
#: In testing whether a row sums up those above it: the most rows, columns and titles to try.
_MOST_SUMMED, _MOST_COLUMNS, _MOST_TRIED = 2000, 12, 5

#: Given a column's place and some rows, it returns their cells.
Cells = Callable[[int, slice], Sequence[Any]]


def _title(cell: Any) -> str:
    return key(as_text(cell)).replace(".", "")


def is_title_of_units(cell: str) -> bool:
    return bool(_UNITS.fullmatch(_title(cell)))


def is_title_of_method(cell: str) -> bool:
    """Whether a row beside the header that starts so has the methods or their limits."""
    return bool(_IN_THE_HEAD.fullmatch(_title(cell)))


def summary_rows(cells: Cells, width: int, keep: Sequence[str]) -> list[int]:
    """Return the rows of a table that are no samples."""
    found: set[int] = set()
    for place in range(min(TITLE_COLUMNS, width)):
        column = cells(place, slice(None))
        titled = _titled_rows(column, set(map(key, keep)))
        ends = np.sort([row for rows in titled.values() for row in rows])
        for title, rows in titled.items():
            if _are_no_samples(title, rows, column, _Above(cells, width, place, ends)):
                found.update(each for row in rows for each in _with_companions(column, row))
    return sorted(found)


def _titled_rows(column: Sequence[Any], kept: set[str]) -> dict[str, list[int]]:
    """Return the rows of each title that could be a summary's."""
    texts = {cell for cell in column if isinstance(cell, str)}
    if not any(map("\0".join(texts).lower().__contains__, _STEMS)):
        return {}
    titles = {
        cell: title
        for cell in filter(_HAS_STEM, texts)
        if key(cell) not in kept
        and any(p.fullmatch(title := _title(cell)) for p in (_SUMMARY, _METHOD, _SUMMARY_AND_NAME))
    }
    found: dict[str, list[int]] = {}
    for row, cell in enumerate(column if titles else ()):
        if isinstance(cell, str) and cell in titles:
            found.setdefault(titles[cell], []).append(row)
    return found


class _Above:
    """The rest of the table, as it bears on the titles of one column."""

    def __init__(self, cells: Cells, width: int, place: int, ends: Any) -> None:
        self.cells, self.width, self.place, self.ends = cells, width, place, ends

    def is_first_text(self, row: int) -> bool:
        before = (self.cells(place, slice(row, row + 1))[0] for place in range(self.place))
        return not any(is_text(as_text(cell)) for cell in before)

    def is_summed_up_by(self, row: int, column: Sequence[Any]) -> bool:
        """Whether a row has the mean, median or sum of those since the last summary."""
        earlier = self.ends[self.ends < row]
        start = max(_with_companions(column, earlier[-1])) + 1 if len(earlier) else 0
        if not 2 <= row - start <= _MOST_SUMMED:
            return False
        agreements = []
        for place in range(self.place + 1, min(self.width, self.place + 1 + _MOST_COLUMNS)):
            *above, own = map(_number, self.cells(place, slice(start, row + 1)))
            values = [each for each in above if each is not None]
            if own is not None and len(set(values)) > 1:
                last_digit = 10.0 ** -len(f"{own:.10g}".partition(".")[2])
                summaries = np.array([np.mean(values), np.median(values), sum(values)])
                agreements.append(np.isclose(summaries, own, rtol=1e-3, atol=0.51 * last_digit))
        return bool(agreements) and bool((np.mean(agreements, axis=0) > 0.75).any())


def _number(cell: Any) -> float | None:
    number = as_number(text := as_text(cell), ".")
    return as_number(text, ",") if number is None else number


def _are_no_samples(title: str, rows: list[int], column: Sequence[Any], table: _Above) -> bool:
    """A word that a column repeats may be a class, as "average" is of a rating."""
    tried = rows[:_MOST_TRIED]
    if _METHOD.fullmatch(title):
        return all(map(table.is_first_text, tried))
    if rows[0] == 0:
        return False
    if all(len(list(_with_companions(column, row))) > 1 for row in tried):
        return True
    if _SUMMARY.fullmatch(title) and all(map(table.is_first_text, tried)):
        names = [cell for cell in column[:_MOST_SUMMED] if as_text(cell)]
        are_names = len(set(names)) + len(rows) > 0.9 * len(names) > 2 * len(rows)
        if len(rows) == 1 or (are_names and np.diff(rows).min() > 1):
            return True
    return all(table.is_summed_up_by(row, column) for row in tried)


def _with_companions(column: Sequence[Any], row: int) -> Iterator[int]:
    """Yield a summary's row, and the rows such as SD and Max that adjoin it."""
    title = _title(column[row])
    named = None if _SUMMARY.fullmatch(title) else _SUMMARY_AND_NAME.fullmatch(title)
    name, seen = (named[1] or named[2]) if named else "", {title}
    yield row
    for step in (1, -1):
        other = row + step
        while 0 <= other < len(column) and (own := _title(column[other])) not in seen:
            bare = own.removeprefix(name).removesuffix(name)
            if not (_COMPANION.fullmatch(bare) or (_SUMMARY.fullmatch(bare) and bare != title)):
                break
            seen.add(own)
            yield other
            other += step
