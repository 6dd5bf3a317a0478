"""Copy a table with each row's prediction added."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hotpot.axes import require_in_range
from hotpot.model import Model
from hotpot.tables.cells import guarded, key
from hotpot.tables.layout import Table
from hotpot.tables.source import TEXT
from hotpot.tables.values import read_numbers
from hotpot_core import InputError

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767
_EXACT_NUMBER = {mark: re.compile(rf"-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?") for mark in ".,"}


class Predictions(NamedTuple):
    """A table's own cells followed by a prediction and its probability."""

    source: Table
    cells: pd.DataFrame
    header: list[str]
    labels: list[Any]
    decimal: str
    #: How many rows, blank ones apart, got no prediction.
    skipped: int


def predict_table(model: Model, table: Table, features: Sequence[str] | None) -> Predictions:
    places = [table.place(name) for name in features or model.features]
    (first, second), decimal = read_numbers(table, places)
    require_in_range((first, second), model.rule.axes, model.features, table.cells.index)
    is_known = ~np.isnan(model.rule.margin((first, second)))
    chances = model.predict_proba(np.column_stack([first, second])[is_known])
    labels, probabilities = np.full(len(first), None), np.full(len(first), np.nan)
    labels[is_known] = np.array(model.classes.tolist(), object)[chances.argmax(axis=1)]
    probabilities[is_known] = chances.max(axis=1).round(6).clip(0.500001, 0.999999)

    cells, header = table.cells.copy(), list(table.header if any(table.header) else table.names)
    for name, values in (("prediction", labels), ("probability", probabilities)):
        taken = set(map(key, header))
        free = (name if count == 1 else f"{name}_{count}" for count in range(1, len(header) + 2))
        cells[len(header)] = pd.Series(values, cells.index, values.dtype)
        header.append(next(option for option in free if option not in taken))
    skipped = int(np.count_nonzero(~is_known & ~table.is_blank))
    return Predictions(table, cells, header, model.classes.tolist(), decimal, skipped)


def encode(result: Predictions, path: Path | None) -> bytes:
    """Return the file's content, in the format that its name asks for; by default, CSV."""
    suffix = path.suffix.lower() if path else ""
    if suffix in (".xls", ".ods", ".json"):
        raise InputError(f"Cannot write {suffix}: use .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx":
        return _workbook(result)
    if suffix in (".parquet", ".pq"):
        return _parquet(result)
    separator = (result.source.separator or ",").replace(" ", "\t")
    if suffix == ".tsv" or (suffix == ".csv" and separator == "\t"):
        separator = "\t" if suffix == ".tsv" else ","
    return _delimited(result, separator).encode()


def _delimited(result: Predictions, separator: str) -> str:
    cells, last = result.cells.copy(), len(result.header) - 1
    labels = {label: guarded(label) for label in result.labels if isinstance(label, str)}
    risky = {label: safe for label, safe in labels.items() if safe != label}
    for place in range(last):
        # Text that was inert in a workbook or Parquet file must stay so. A CSV's own cells
        # are copied as they are, apart from the model's labels.
        if result.source.separator is None and cells[place].dtype.kind not in "iufbM":
            inert = [guarded(cell) if isinstance(cell, str) else cell for cell in cells[place]]
            cells[place] = pd.Series(inert, cells.index, object)
        elif risky:
            cells[place] = cells[place].replace(risky)
    cells[last] = cells[last].astype(TEXT).str.replace(".", result.decimal)
    header = [guarded(name) for name in result.header]
    return str(cells.to_csv(sep=separator, header=header, index=False, lineterminator="\n"))


def _parquet(result: Predictions) -> bytes:
    names = [*result.source.names, *result.header[-2:]]
    if len(set(names)) < len(names):
        raise InputError("Parquet needs every column to have a different name.")

    def of_one_type(column: pd.Series) -> pd.Series:
        typed = _typed(column, result)
        kind = pd.api.types.infer_dtype(typed) if typed.dtype == object else ""
        if kind == "mixed-integer-float":
            return typed.astype(float)
        return column.astype(TEXT) if kind.startswith("mixed") else typed

    cells = result.cells.apply(of_one_type).set_axis(names, axis=1)
    return bytes(cells.to_parquet(index=False))


def _workbook(result: Predictions) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(result.cells) >= _SHEET_ROWS or len(result.header) > _SHEET_COLUMNS:
        raise InputError("The table is too large for a worksheet: write .csv or .parquet.")
    book = Workbook()
    typed = [_typed(result.cells[place], result).astype(object) for place in result.cells]
    for column, (name, values) in enumerate(zip(result.header, typed, strict=True), 1):
        for row, value in enumerate([name, *values.where(values.notna(), None)], 1):
            if _is_native(value):
                book.active.cell(row, column, value)
                continue
            text = str(value)
            if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > _CELL_LENGTH:
                raise InputError(f"A worksheet cannot hold a cell of column {name!r}: write .csv.")
            book.active.cell(row, column, text).data_type = "s"  # even if it starts with =
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _is_native(value: Any) -> bool:
    """Whether a worksheet holds the value exactly as something other than text."""
    if isinstance(value, int):
        return abs(value) < 10**15
    is_date = hasattr(value, "isoformat") and not getattr(value, "tzinfo", None)
    return value is None or is_date or (isinstance(value, float) and bool(np.isfinite(value)))


def _typed(column: pd.Series, result: Predictions) -> pd.Series:
    """Turn a CSV's plain numbers into numbers. 007 and long IDs stay text."""
    if result.source.separator is None or column.dtype != TEXT:
        return column

    def typed(text: str) -> Any:
        if not _EXACT_NUMBER[result.decimal].fullmatch(text.strip()):
            return text or None
        return float(text.replace(",", ".")) if result.decimal in text else int(text)

    return pd.Series([typed(text) for text in column.fillna("")], column.index, object)
