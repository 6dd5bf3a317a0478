"""Read a table's features and labels, and leave out its incomplete rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hotpot import data
from hotpot.data import Rows, listed
from hotpot.tables.columns import choose_columns
from hotpot.tables.labels import Labels, label_key, read_labels
from hotpot.tables.numbers import read_numbers
from hotpot.tables.table import Table
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Selection:
    """The labelled rows of a table, with every column that may be a feature; NaN for gaps."""

    label: str
    names: list[str]
    features: Floats
    labels: Array
    weights: Floats | None
    lines: Ints
    #: The lines of all the rows read, labelled or not.
    all_lines: Ints
    #: What was decided on the way, for the user to check.
    notes: list[str]

    @cached_property
    def filled(self) -> Floats:
        """The features with each column's median in its gaps, only for choosing among columns."""
        gaps = np.isnan(self.features)
        medians = np.ma.median(np.ma.array(self.features, mask=gaps), axis=0).filled(0)
        return np.where(gaps, medians, self.features)

    def is_complete(self, pair: Sequence[int]) -> Bools:
        return ~(np.isnan(self.features[:, pair[0]]) | np.isnan(self.features[:, pair[1]]))

    def rows(self, pair: Sequence[int], among: Bools | bool = True) -> Rows:
        kept = self.is_complete(pair) & among
        if not kept.any():
            raise InputError("There are no rows with both features and a label.")
        columns = {self.names[i]: self.features[kept, i] for i in pair}
        weights = None if self.weights is None else self.weights[kept]
        return data.read_rows(columns, self.labels[kept], weights)

    def left_out(self, pair: Sequence[int]) -> Ints:
        """Return the lines of the rows that have a missing cell."""
        return np.setdiff1d(self.all_lines, self.lines[self.is_complete(pair)], assume_unique=True)


def select(
    table: Table,
    features: Sequence[str] | None,
    label: str | None,
    positive: str | None,
    weight: str | None,
) -> Selection:
    """Pick columns as told. ``features`` is two names, ["auto"], or None for a plain table."""
    if table.is_blank.all():
        raise InputError("The table has no rows of data.")
    extra = [] if weight is None else [table.place(weight)]
    places, target, identifiers = choose_columns(table, features, label, extra)
    numbers = read_numbers(table, places + extra).columns
    labels = read_labels(table, target)
    is_empty = [np.isnan(column).all() for column in numbers] + [not labels.distinct]
    for place, is_all_missing in zip([*places, *extra, target], is_empty, strict=True):
        if is_all_missing:
            raise InputError(f"Column {table.names[place]!r} is empty: every cell is missing.")
    kept = (labels.codes >= 0) & ~np.isnan(numbers[-1]) if extra else labels.codes >= 0
    features_kept = np.column_stack(numbers[: len(places)])[kept]
    lines = table.lines
    return Selection(
        label=table.names[target],
        names=[table.names[place] for place in places],
        features=features_kept,
        labels=_two_classes(labels, table.names[target], positive)[labels.codes[kept]],
        weights=numbers[-1][kept] if extra else None,
        lines=lines[kept],
        all_lines=lines[~table.is_blank],
        notes=[
            *(f"Line {line} is read as units, not data." for line in table.subheads),
            *(f"Left out {table.names[p]!r}, which looks like an ID." for p in identifiers),
            *labels.notes,
        ],
    )


def _two_classes(labels: Labels, name: str, positive: str | None) -> Array:
    """Return the class for each distinct label."""
    distinct: list[Any] = labels.distinct
    if positive is not None:
        chosen = [label for label in distinct if str(label) == positive]
        chosen = chosen or [
            each for each in distinct if label_key(str(each)) == label_key(positive)
        ]
        if not chosen:
            raise InputError(
                f"Column {name!r} has no label {positive!r}; it has {listed(distinct)}."
            )
        if len(distinct) > 2:
            distinct = [
                str(chosen[0]) if each is chosen[0] else f"not {chosen[0]}" for each in distinct
            ]
    elif len(distinct) > 2:
        counts = np.bincount(labels.codes[labels.codes >= 0])
        shown = ", ".join(
            f"{label!r} ({count})" for label, count in zip(distinct[:12], counts, strict=False)
        )
        raise InputError(
            f"Column {name!r} has {len(distinct):,} labels, and hotpot separates two classes: "
            f"{shown}{', ...' * (len(distinct) > 12)}. "
            "Use --positive VALUE to fit one against the rest."
        )
    if len(distinct) == 1:
        raise InputError(f"Column {name!r} has only one class, {distinct[0]!r}; two are needed.")
    return np.array(distinct)
