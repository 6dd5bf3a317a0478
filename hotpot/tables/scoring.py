"""Apply a model to a table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hotpot.api.model import Model
from hotpot.data.columns import UNNAMED, in_unit, require_in_range
from hotpot.data.labels import class_array
from hotpot.data.rows import Rows, in_classes_of, in_order_of
from hotpot.measuring.advice import are_far_outside
from hotpot.measuring.evaluation import Evaluation
from hotpot.rules import NO_CLASS, Columns
from hotpot.tables.columns import data_columns
from hotpot.tables.numbers import holds_numbers, read_numbers
from hotpot.tables.selection import Selection, Wanted, matching, select
from hotpot.tables.table import Table
from hotpot.tables.writing import Copy
from hotpot_core import InputError
from hotpot_core.errors import listed


class Features(NamedTuple):
    """A model's two columns, with NaN for gaps; their places, and their decimal mark."""

    columns: Columns
    places: list[int]
    decimal: str


def read_features(model: Model, table: Table, names: Sequence[str] | None) -> Features:
    if names or not _is_positional(model, table):
        places = [table.place(name) for name in names or model.features]
    elif len(places := [p for p in data_columns(table) if holds_numbers(table, p)]) != 2:
        raise InputError(
            "The model does not name its features. Give --features with two of "
            f"{listed(table.names, 40)}."
        )
    numbers = read_numbers(table, places, _usual(model, table, places))
    first, second = map(
        in_unit, numbers.columns, map(table.unit, places), model.rule.units, model.features
    )
    require_in_range((first, second), model.axes, model.features, table.lines)
    return Features((first, second), places, numbers.decimal)


def _is_positional(model: Model, table: Table) -> bool:
    return model.features == UNNAMED and not set(UNNAMED) <= set(table.names)


def _usual(model: Model, table: Table, places: Sequence[int]) -> Any:
    has_own_units = any(
        table.unit(p) not in (None, unit) for p, unit in zip(places, model.rule.units, strict=False)
    )
    return model.findings.extent if model.findings and not has_own_units else ()


def predict_table(
    model: Model, table: Table, names: Sequence[str] | None
) -> tuple[Copy, list[str]]:
    """Return the table with predictions added, and a sentence on each thing to know about them."""
    columns, places, decimal = read_features(model, table, names)
    codes = model.rule.classify(columns)
    is_known, notes = codes != NO_CLASS, []
    added = {"prediction": np.array([*model.classes.tolist(), None], object)[codes].tolist()}
    if not names and _is_positional(model, table):
        first, second = (table.names[place] for place in places)
        notes.append(f"Read {first!r} and {second!r} as the model's x1 and x2.")
    if skipped := np.count_nonzero(~is_known & ~table.is_blank):
        notes.append(f"No prediction for {skipped:,} row(s): a missing feature, or no curve there.")
    if model.findings:
        known, chances = (columns[0][is_known], columns[1][is_known]), np.full(len(codes), None)
        own = model.findings.odds.probabilities(known)[np.arange(len(known[0])), codes[is_known]]
        chances[is_known] = own.clip(1e-6, 1 - 1e-6).round(6)  # rounding must not suggest certainty
        added["probability"] = chances.tolist()
        if far := np.count_nonzero(are_far_outside(model.rule, model.findings.extent, known)):
            notes.append(
                f"{far:,} row(s) lie far outside the training data, where the rule is untested."
            )
    return Copy(table, added, decimal, places), notes


def held_out_table(selection: Selection, rows: Rows, result: Evaluation) -> Copy:
    """Return the table with each fitted row's held-out prediction, and its probabilities."""
    table = selection.table
    places = np.searchsorted(table.lines, np.asarray(rows.lines))
    found = {"prediction": result.predicted}
    for label, chances in zip(
        result.classes.tolist(), np.asarray(result.probabilities).T, strict=True
    ):
        found[f"probability of {label}"] = chances.round(6)
    added = {}
    for name, values in found.items():
        cells = np.full(len(table.lines), None)
        cells[places] = values.tolist()
        added[name] = cells.tolist()
    features = [table.names.index(name) for name in rows.names]
    return Copy(table, added, read_numbers(table, features).decimal, features)


def labelled_for(model: Model, table: Table, wanted: Wanted) -> Selection:
    """Return a table's complete rows, with the model's features, units and classes."""
    names = wanted.features or (None if _is_positional(model, table) else model.features)
    selection = select(
        table,
        wanted._replace(features=names),
        _usual(model, table, [table.place(n) for n in names or ()]),
    )
    rows, known = selection.complete((0, 1)), [*model.classes.tolist(), *model.rule.merged]
    rows = replace(
        rows,
        names=model.features,
        classes=class_array([matching(label, known) for label in rows.classes.tolist()]),
    )
    rows = replace(
        in_classes_of(model.rule, rows),
        columns=in_order_of(model.rule, rows),
        units=model.rule.units,
        names=selection.rows.names,
    )
    return replace(selection, rows=rows)
