"""Choose a table's feature and label columns, and leave out its incomplete rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hotpot import data
from hotpot.data import Rows, listed
from hotpot.tables.layout import Table
from hotpot.tables.values import Labels, holds_numbers, label_key, read_labels, read_numbers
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
    is_auto = features is not None and list(features) == ["auto"]
    places = [] if is_auto or features is None else [table.place(name) for name in features]
    extra = [] if weight is None else [table.place(weight)]
    told = None if label is None else table.place(label)
    taken = [*places, *extra, *([] if told is None else [told])]
    if len(set(taken)) < len(taken):
        raise InputError("The features, the label and the weight must be different columns.")
    rest = [place for place in _data_columns(table) if place not in taken]
    if len(rest) + len(places) + (told is not None) < 3:
        raise InputError(
            f"Two features and a label are needed, but the columns are {listed(table.names)}."
        )
    if not places and not is_auto and len(rest) + (told is not None) > 3:
        raise InputError(
            f"The table has {len(table.names)} columns: {listed(table.names, 40)}. Which should be "
            "used? Give --features A B and --label COLUMN, or --features auto for the best pair."
        )
    target = (
        _label_column(table, rest, is_plain=not is_auto and len(rest) + len(places) == 3)
        if told is None
        else told
    )
    places = places or [p for p in rest if p != target and (not is_auto or holds_numbers(table, p))]
    names = [table.names[place] for place in places]
    if len(places) < 2 or len(set(names)) < len(names):
        raise InputError(
            f"Two columns of numbers, named differently, are needed; found {listed(names)}."
        )

    numbers = read_numbers(table, places + extra).columns
    labels = read_labels(table, target)
    is_empty = [np.isnan(column).all() for column in numbers] + [not labels.distinct]
    for place, is_all_missing in zip([*places, *extra, target], is_empty, strict=True):
        if is_all_missing:
            raise InputError(f"Column {table.names[place]!r} is empty: every cell is missing.")
    kept = (labels.codes >= 0) & ~np.isnan(numbers[-1]) if extra else labels.codes >= 0
    features_kept = np.column_stack(numbers[: len(places)])[kept]
    lines = table.cells.index.to_numpy()
    return Selection(
        label=table.names[target],
        names=names,
        features=features_kept,
        labels=_two_classes(labels, table.names[target], positive)[labels.codes[kept]],
        weights=numbers[-1][kept] if extra else None,
        lines=lines[kept],
        all_lines=lines[~table.is_blank],
    )


def _data_columns(table: Table) -> list[int]:
    """Leave out unnamed columns, such as a saved index or a note, if enough have names."""
    named = [place for place, name in enumerate(table.header) if name]
    return named if len(named) >= 3 else list(range(len(table.header)))


def _label_column(table: Table, places: list[int], is_plain: bool) -> int:
    """Return the only column that can be the label."""
    if len(places) == 1:
        return places[0]
    words = [place for place in places if not holds_numbers(table, place)]
    if is_plain and words:
        return words[-1]
    is_binary = [
        place for place in reversed(places) if len(read_labels(table, place).distinct) == 2
    ]
    if is_plain:
        return (is_binary or places[-1:])[0]
    if len(is_binary) == 1 and set(words) <= set(is_binary):
        return is_binary[0]
    if len(words) == 1 and not is_binary:
        return words[0]
    names = listed([table.names[place] for place in places], 40)
    raise InputError(f"Which column is the label? Give --label with one of {names}.")


def _two_classes(labels: Labels, name: str, positive: str | None) -> Array:
    """Return the class for each distinct label."""
    distinct: list[Any] = labels.distinct
    if positive is not None:
        chosen = [label for label in distinct if label_key(str(label)) == label_key(positive)]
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
