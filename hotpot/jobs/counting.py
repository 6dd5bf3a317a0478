"""How many rows each field has, and what share of those that have a class."""

from typing import Any, NamedTuple

import numpy as np

from hotpot.data.labels import Labels
from hotpot.data.reasons import rows_text
from hotpot.jobs.predicting import Prediction
from hotpot.jobs.sections import NO_CLASS_TEXT
from hotpot.measuring.estimates import Share
from hotpot.measuring.wording import printable
from hotpot_core.arrays import Array, Floats

NOT_GIVEN, ROWS = "(not given)", "rows"
#: A diagram with no more fields than this prints even those that are empty: no row in E is news.
_MOST_EMPTY = 6
_LEVEL = 0.95
_LINE_LENGTH = 100


class Counts(NamedTuple):
    """By field, in the diagram's own order and last for no class; and by some column's value."""

    fields: list[Any]
    values: list[Any]
    rows: Array
    #: Given errors, the sum of the rows' chances. A row that lacks an error counts as it is.
    expected: Floats | None = None

    @property
    def occupied(self) -> list[int]:
        each = self.rows if self.expected is None else self.rows + self.expected
        return [place for place, own in enumerate(each) if own.any()]

    def shares(self, column: int, level: float) -> list[tuple[int, float, float, float]]:
        """Return each field's rows, its percentage, and the ends of Wilson's interval for that."""
        counts = self.rows[:-1, column].tolist()
        found = []
        for count in counts:
            share = Share(count / sum(counts) if any(counts) else np.nan, sum(counts))
            low, high = share.interval(level)
            found.append((count, 100 * share.value, 100 * low, 100 * high))
        return found

    def cells(self) -> list[list[str]]:
        """Return a table to print, with a row of headings."""
        is_whole = self.values == [ROWS]
        columns = [["", *map(printable, self.fields[:-1]), "total", self.fields[-1]]]
        for place, value in enumerate(self.values):
            shares, counts = self.shares(place, _LEVEL), self.rows[:, place].tolist()
            total = sum(counts[:-1])
            columns.append(
                [printable(value), *(f"{n:,}" for n in (*counts[:-1], total, counts[-1]))]
            )
            percents = [f"{each[1]:.1f}" if total else "" for each in shares]
            columns.append(["%", *percents, "100.0" if total else "", ""])
            if is_whole:
                ends = [f"{low:.1f} to {high:.1f}" if total else "" for *_, low, high in shares]
                columns.append([f"{_LEVEL:.0%} interval", *ends, "", ""])
            if self.expected is not None:
                sums = (f"{each:,.1f}" for each in self.expected[:-1, place])
                columns.append(["sum of chances", *sums, "", ""])
        header, *rows, total_row, lacking = map(list, zip(*columns, strict=True))
        if len(rows) > _MOST_EMPTY:
            rows = [rows[place] for place in self.occupied if place < len(rows)]
        return [header, *rows, total_row, *[lacking] * bool(self.rows[-1].any())]

    def in_brief(self, name: str) -> list[str]:
        """Return a sentence, in lines, that has the fields with any rows."""
        shares = zip(self.fields, self.shares(0, _LEVEL), strict=False)
        parts = [
            f"{printable(field)} {n:,} ({share:.1f}%)" for field, (n, share, *_) in shares if n
        ]
        lines = [f"{printable(name)}, {rows_text(self.rows[:-1].sum())}:"]
        for part in (*(f"{each};" for each in parts[:-1]), *parts[-1:]):
            if len(lines[-1]) + len(part) < _LINE_LENGTH:
                lines[-1] += f" {part}"
            else:
                lines.append(f"    {part}")
        return lines


def counted(prediction: Prediction, groups: Labels | None) -> Counts:
    """Rows that the user has left out are not counted."""
    codes, labels = prediction.rows.codes, prediction.model.rule.classes.tolist()
    groups = groups or Labels(np.zeros(len(codes), np.intp), np.array([ROWS]), [])
    values, is_in = [*groups.classes.tolist(), NOT_GIVEN], prediction.is_wanted
    shape = len(labels) + 1, len(values)

    def tally(rows: Array) -> Array:
        places = np.ravel_multi_index((codes[rows], groups.codes[rows]), shape, mode="wrap")
        return np.bincount(places, minlength=np.prod(shape)).reshape(shape)

    cells, expected = tally(is_in), None
    if (chances := prediction.chances) is not None:
        has_chances = ~np.isnan(chances[:, 0])
        expected = tally(is_in & ~has_chances).astype(float)
        np.add.at(expected[:-1].T, groups.codes[has_chances], chances[has_chances])
    order, kept = [*prediction.model.field_order, -1], np.flatnonzero(cells.any(axis=0))
    kept = kept if len(kept) else np.zeros(1, int)
    return Counts(
        [[*labels, NO_CLASS_TEXT][code] for code in order],
        [values[place] for place in kept],
        cells[order][:, kept],
        None if expected is None else expected[order][:, kept],
    )
