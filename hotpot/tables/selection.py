"""From a table's columns to labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.labels import class_array, in_order
from hotpot.data.rows import Rows
from hotpot.data.weights import read_weights
from hotpot.tables.cells import as_text
from hotpot.tables.columns import choose_columns
from hotpot.tables.labels import label_key, read_labels
from hotpot.tables.numbers import read_numbers
from hotpot.tables.table import Table
from hotpot_core import InputError
from hotpot_core.arrays import Ints, Pair


class Wanted(NamedTuple):
    """The columns that a user named. ``features`` is two names, ["auto"], or None."""

    features: Sequence[str] | None = None
    label: str | None = None
    weight: str | None = None
    group: str | None = None
    count: str | None = None


@dataclass(frozen=True, eq=False)
class Selection:
    """What was read from a table."""

    #: The rows that have a label, with every column that may be a feature, and NaN for gaps.
    rows: Rows
    label: str
    #: The lines of all the rows, labelled or not.
    all_lines: Ints
    #: What was decided on the way, for the user to check.
    notes: list[str]
    table: Table

    def complete(self, pair: Sequence[int]) -> Rows:
        """Return the rows that have both features of a pair, still with all their columns."""
        is_complete = ~(np.isnan(self.rows.columns[pair[0]]) | np.isnan(self.rows.columns[pair[1]]))
        if not is_complete.any():
            raise InputError("There are no rows with both features and a label.")
        return self.rows if is_complete.all() else self.rows[is_complete]

    def left_out(self, rows: Rows) -> Ints:
        assert rows.lines is not None
        return self.all_lines[~np.isin(self.all_lines, rows.lines, kind="table")]

    def for_training(self, positive: str | None) -> "Selection":
        rows = self.rows.with_positive(
            None if positive is None else matching(positive, self.rows.classes)
        )
        if slip := rows.slip():
            raise InputError(f"{slip} --positive VALUE fits one class against the rest.")
        return replace(self, rows=rows)


def select(table: Table, wanted: Wanted, usual: Sequence[Pair] = ()) -> Selection:
    """Read the wanted columns. ``usual`` gives the features' ranges, if a model knows them."""
    if table.is_blank.all():
        raise InputError("The table has no rows of data.")
    weighing, grouping, counting = (
        [] if name is None else [table.place(name)] for name in wanted[2:]
    )
    places, target, identifiers = choose_columns(
        table, wanted.features, wanted.label, weighing + counting + grouping
    )
    features, labels = read_numbers(table, places, usual).columns, read_labels(table, target)
    weights = [read_numbers(table, [place]).columns[0] for place in weighing + counting]
    groups = [_groups(table, place) for place in grouping]
    gaps = [*map(np.isnan, features + weights), *(codes < 0 for codes in (*groups, labels.codes))]
    for place, is_gap in zip([*places, *weighing, *counting, *grouping, target], gaps, strict=True):
        if is_gap.all():
            raise InputError(f"Column {table.names[place]!r} is empty: every cell is missing.")
    is_kept = ~np.any(gaps[len(places) :], axis=0)
    given = (
        ["sample_weight"] * len(weighing) + ["counts"] * len(counting) + ["groups"] * len(groups)
    )
    kept = {name: each[is_kept] for name, each in zip(given, [*weights, *groups], strict=True)}
    order = in_order(labels.distinct)
    rows = Rows(
        names=tuple(table.names[place] for place in places),
        columns=tuple(column[is_kept] for column in features),
        units=tuple(map(table.unit, places)),
        classes=class_array([labels.distinct[place] for place in order]),
        codes=np.argsort(order)[labels.codes[is_kept]],
        weights=read_weights(None, int(is_kept.sum()), **kept),
        label_name=f"Column {table.names[target]!r}",
        lines=table.lines[is_kept],
    )
    notes = [
        *(f"Line {line} is read as units, not data." for line in table.subheads),
        *(f"Left out {table.names[place]!r}, which looks like an ID." for place in identifiers),
        *labels.notes,
    ]
    return Selection(rows, table.names[target], table.lines[~table.is_blank], notes, table)


def _groups(table: Table, place: int) -> Ints:
    """Number the subjects by their names, whatever the order of the rows; -1 for none."""
    texts = list(map(as_text, table.cells(place, None)))
    numbers = {text: number for number, text in enumerate(sorted(set(texts)))}
    numbers |= {text: -1 for text in numbers if table.reading.is_gap(text)}
    return np.array([numbers[text] for text in texts])


def matching(text: Any, labels: Any) -> Any:
    """Return the label that a typed or saved one stands for; itself, if there is no one such."""
    known = np.asarray(labels, object).tolist()
    found = [label for label in known if str(label) == str(text)]
    found = found or [label for label in known if label_key(str(label)) == label_key(str(text))]
    return found[0] if len(found) == 1 else text
