"""Classify a table's rows."""

from collections.abc import Sequence

import numpy as np

from hotpot.axes import require_in_range
from hotpot.model import Model
from hotpot.tables.numbers import read_numbers
from hotpot.tables.table import Table
from hotpot.tables.writing import Copy


def predict_table(model: Model, table: Table, features: Sequence[str] | None) -> tuple[Copy, int]:
    places = [table.place(name) for name in features or model.features]
    (first, second), decimal = read_numbers(table, places, model.extent)
    require_in_range((first, second), model.rule.axes, model.features, table.lines)
    is_known = ~np.isnan(model.rule.margin((first, second)))
    chances = model.predict_proba(np.column_stack([first, second])[is_known])
    labels, probabilities = np.full(len(first), None), np.full(len(first), None)
    labels[is_known] = np.array(model.classes.tolist(), object)[chances.argmax(axis=1)]
    probabilities[is_known] = chances.max(axis=1).round(6).clip(0.500001, 0.999999)
    added = {"prediction": labels.tolist(), "probability": probabilities.tolist()}
    return Copy(table, added, decimal, places), int(np.count_nonzero(~is_known & ~table.is_blank))
