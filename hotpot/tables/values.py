"""Read columns as numbers or as labels."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hotpot.tables.cells import MISSING, NUMBER, is_number, is_text, key, tidy_number, unguarded
from hotpot.tables.layout import Table
from hotpot.tables.source import HEAD, TEXT, as_text
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints

_OTHER_MARK = {".": ",", ",": "."}


class Numbers(NamedTuple):
    """Columns with NaN for missing cells, and the decimal mark that the first is written with."""

    columns: list[Floats]
    decimal: str


class _Column:
    """A column's numbers, read as far as they can be without knowing the decimal mark."""

    def __init__(self, table: Table, place: int) -> None:
        self.table, self.place, cells = table, place, table.cells[place]
        if cells.dtype == object:
            is_typed = cells.map(lambda cell: type(cell) in (int, float)).to_numpy(bool)
        else:
            is_typed = np.full(len(cells), cells.dtype.kind in "iuf")
        self.values: Floats = np.full(len(cells), np.nan)
        if is_typed.any():
            self.values[is_typed] = cells[is_typed].to_numpy(float, na_value=np.nan)
        text = as_text(cells[~is_typed])
        is_present = ~text.str.lower().isin(MISSING).to_numpy(bool)
        self.rows, self.text = np.flatnonzero(~is_typed)[is_present], text[is_present]
        if (is_odd := self.text.str.contains("[^0-9.,eE+-]").to_numpy(bool)).any():
            self.text[is_odd] = self.text[is_odd].map(tidy_number).astype(TEXT)
        self.fits: dict[str, Bools] = {
            mark: self.text.str.fullmatch(pattern).to_numpy(bool)
            for mark, pattern in NUMBER.items()
        }
        lead = int(self.fits["."].sum() - self.fits[","].sum())
        #: The decimal mark that this column's own cells show, if they show one.
        self.mark = "." if lead > 0 else "," if lead < 0 else None

    def finish(self, mark: str | None) -> Floats:
        if mark is None:
            self.require_no_doubt()
        mark = mark or "."
        if not (fits := self.fits[mark]).all():
            is_mixed = self.fits[_OTHER_MARK[mark]][fits.argmin()]
            self.refuse(
                ~fits, "is not a number" + f" with the decimal mark {mark!r}" * int(is_mixed)
            )
        plain = self.text.str.replace(_OTHER_MARK[mark], "").str.replace(",", ".")
        self.values[self.rows] = plain.astype("float64[pyarrow]").to_numpy(float)
        if np.isinf(self.values).any():
            row = int(np.isinf(self.values).argmax())
            raise InputError(f"{self.table.where(row, self.place)}: the value is infinite.")
        return self.values

    def require_no_doubt(self) -> None:
        """Refuse cells like 1,234 when nothing else shows which mark is the decimal one."""
        has = {mark: self.text.str.contains(mark, regex=False).to_numpy(bool) for mark in ".,"}
        # 1.250 beside 980 is how thousands look where semicolons separate cells.
        is_grouped = self.table.separator == ";" and not has["."].all()
        doubtful = (has[","] | (has["."] & is_grouped)) & self.fits["."] & self.fits[","]
        if doubtful.any():
            advice = "say which is the decimal mark with --decimal , or --decimal ."
            self.refuse(doubtful, f"may have a decimal mark or a thousands separator: {advice}")

    def refuse(self, is_bad: Bools, problem: str) -> None:
        row = int(self.rows[is_bad.argmax()])
        cell = str(self.table.cells[self.place].iloc[row]).strip()[:60]
        raise InputError(f"{self.table.where(row, self.place)}: {cell!r} {problem}")


def read_numbers(table: Table, places: Sequence[int]) -> Numbers:
    columns = [_Column(table, place) for place in places]
    shown = {column.mark for column in columns} - {None}
    shared = shown.pop() if len(shown) == 1 else None
    marks = [table.decimal or column.mark or shared for column in columns]
    return Numbers([c.finish(m) for c, m in zip(columns, marks, strict=True)], marks[0] or ".")


def holds_numbers(table: Table, place: int) -> bool:
    """Whether a column is meant to be numbers, to judge by its first cells."""
    head = as_text(table.cells[place].iloc[: 10 * HEAD]).tolist()
    return sum(map(is_number, head)) > sum(map(is_text, head))


class Labels(NamedTuple):
    """Each row's place among the distinct labels, or -1 where it has none."""

    codes: Ints
    distinct: list[Any]


def read_labels(table: Table, place: int) -> Labels:
    """Merge spellings that differ only in case or spacing, under the commonest of them."""
    codes, spellings = pd.factorize(as_text(table.cells[place]))
    counts, texts = np.bincount(codes, minlength=len(spellings)), spellings.tolist()
    groups: dict[Any, Counter[str]] = {}
    keys = [None if text.lower() in MISSING else label_key(text) for text in texts]
    for identity, text, count in zip(keys, texts, counts, strict=True):
        if identity is not None:
            groups.setdefault(identity, Counter())[unguarded(" ".join(text.split()))] += count
    numbering = {identity: number for number, identity in enumerate(groups)}
    is_numeric = not any(isinstance(identity, str) for identity in groups)
    distinct = list(groups) if is_numeric else [g.most_common(1)[0][0] for g in groups.values()]
    return Labels(
        np.array([numbering.get(identity, -1) for identity in keys], int)[codes], distinct
    )


def label_key(text: str) -> Any:
    """Return a label's identity: 1 and 1.0 are one number, but 007 stays text."""
    digits = text.strip().lstrip("+-")
    if is_number(text) and len(digits) <= 15 and not (digits[:1] == "0" and digits[1:2].isdigit()):
        try:
            number = float(tidy_number(text).replace(",", "."))
        except ValueError:
            return key(text)
        if math.isfinite(number):
            return int(number) if number.is_integer() else number
    return key(text)
