"""Turn arrays, lists and frames into checked columns, labels and weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

import numpy as np

from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair, chunks
from hotpot_core.errors import InputError, did_you_mean

Columns: TypeAlias = tuple[Floats, Floats]
Names: TypeAlias = tuple[str, str]

UNNAMED = ("x1", "x2")
#: Smaller columns are copied, so that a model does not change with the caller's array.
_COPIED_ROWS = 1 << 18


@dataclass(frozen=True, eq=False)
class Rows:
    """Two finite features and a label of two classes."""

    names: Names
    columns: Columns
    classes: Array
    is_second: Bools
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.is_second)

    def __getitem__(self, rows: Ints | Bools) -> "Rows":
        return replace(
            self,
            columns=(self.columns[0][rows], self.columns[1][rows]),
            is_second=self.is_second[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    @cached_property
    def extent(self) -> tuple[Pair, Pair]:
        """The least and greatest value of each feature."""

        def ends(rows: slice) -> list[Pair]:
            # NumPy's reductions are far quicker on contiguous memory.
            parts = (np.ascontiguousarray(column[rows]) for column in self.columns)
            return [(part.min(), part.max()) for part in parts]

        found = np.array([ends(rows) for rows in chunks(len(self))])
        low, high = found[..., 0].min(axis=0).tolist(), found[..., 1].max(axis=0).tolist()
        return (low[0], high[0]), (low[1], high[1])

    @property
    def counted(self) -> "Rows":
        """The rows whose weight is not zero."""
        return self if self.weights is None or self.weights.min() else self[self.weights > 0]

    @property
    def can_be_split(self) -> bool:
        return bool(np.bincount(self.is_second, minlength=2).min() >= 2)

    def require_variety(self) -> None:
        for name, (low, high) in zip(self.names, self.extent, strict=True):
            if low == high:
                raise InputError(f"Column {name!r} is constant ({low:g}), so it divides nothing.")

    def class_weighted(self, class_weight: Mapping[Any, float] | str | None) -> Floats | None:
        return weigh_classes(self.classes, self.is_second, self.weights, class_weight)


def corners(extent: tuple[Pair, Pair]) -> Columns:
    """Return the four corners of the features' range, as rows."""
    return np.repeat(extent[0], 2), np.tile(extent[1], 2)


def read_rows(X: Any, y: Any, sample_weight: Any = None) -> Rows:
    """Check a training set."""
    names = column_names(X) or UNNAMED
    if len(names) != 2:
        _wrong_width(len(names))
    if names[0] == names[1]:
        raise InputError(f"Both columns are named {names[0]!r}; give them different names.")
    first, second = _columns(X, (0, 1), names)
    if not len(first):
        raise InputError("X has no rows.")
    if len(first) <= _COPIED_ROWS:
        first, second = first.copy(), second.copy()
    classes, is_second = read_labels(y, len(first))
    weights = read_weights(sample_weight, is_second)
    rows = Rows((names[0], names[1]), (first, second), classes, is_second, weights)
    if not np.isfinite(rows.extent).all():
        require_finite(rows.columns, rows.names)
    return rows


def read_features(X: Any, names: Names) -> Columns:
    """Return a model's two columns: by name from a frame, otherwise by position."""
    present = column_names(X)
    if present is None or (names == UNNAMED and not set(names) & set(present)):
        if present is not None and len(present) != 2:
            _wrong_width(len(present))
        return _columns(X, (0, 1), names)
    for name in names:
        if present.count(name) != 1:
            others = [other for other in present if other not in names]
            raise InputError(
                f"X has {'more than one' if name in present else 'no'} column named {name!r}; "
                f"its columns are {listed(present)}.{did_you_mean(name, others)}"
            )
    return _columns(X, (present.index(names[0]), present.index(names[1])), names)


def column_names(X: Any) -> list[str] | None:
    """Return a frame's column names; None for an array, or for pandas' 0, 1, ..."""
    columns = list(X) if _is_mapping(X) else list(getattr(X, "columns", []))
    return None if columns == list(range(len(columns))) else [str(name) for name in columns]


def _is_mapping(X: Any) -> bool:
    return isinstance(X, Mapping) and not hasattr(X, "shape")  # a sparse matrix may be a dict


def _columns(X: Any, positions: tuple[int, int], names: Sequence[str]) -> Columns:
    if _is_mapping(X):
        picked = [list(X.values())[i] for i in positions]
    elif hasattr(X, "columns") and column_names(X):
        picked = [X.iloc[:, i] if hasattr(X, "iloc") else X[X.columns[i]] for i in positions]
    else:
        table = as_numbers(X, "X")
        table = table.reshape(0, 2) if table.shape == (0,) else table
        if table.ndim != 2:
            raise InputError(
                f"X must be a table of rows with two columns, not shape {table.shape}."
            )
        if table.shape[1] != 2:
            _wrong_width(table.shape[1])
        picked = [table[:, 0], table[:, 1]]
    first, second = (as_numbers(c, f"Column {n!r}") for c, n in zip(picked, names, strict=True))
    if first.ndim != 1 or first.shape != second.shape:
        raise InputError(f"The columns differ in length or shape: {first.shape}, {second.shape}.")
    return first, second


def _wrong_width(count: int) -> NoReturn:
    advice = " Select two, or let HotpotClassifier choose the pair." if count > 2 else ""
    raise InputError(f"X must have exactly two columns, but has {count}.{advice}")


def as_numbers(values: Any, what: str) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"found {array.dtype}")
        numbers = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold real numbers, none missing ({error}).") from None
    return np.where(values.mask, np.nan, numbers) if np.ma.is_masked(values) else numbers


def require_finite(columns: Columns, names: Names) -> None:
    for column, name in zip(columns, names, strict=True):
        if len(bad := np.flatnonzero(~np.isfinite(column))):
            what = "NaN (a missing value)" if np.isnan(column[bad[0]]) else "infinity"
            raise InputError(f"Column {name!r} has {what} in row {bad[0]}, counting from 0.")


def read_labels(y: Any, rows: int) -> tuple[Array, Bools]:
    """Return the two classes, sorted, and which rows have the second."""
    labels = label_array(y, rows)
    try:
        # Two comparisons, where np.unique would sort.
        is_like_first = labels == labels[0]
        other = int(is_like_first.argmin())
        is_like_other = labels == labels[other]
        is_binary = np.count_nonzero(is_like_first != is_like_other) == rows
    except TypeError:
        is_binary = False
    if not is_binary or any(map(_is_missing, labels[[0, other]].tolist())):
        _explain_labels(labels.tolist())
    pair = labels[[0, other]]
    try:
        is_sorted = pair[0] < pair[1]
    except TypeError:
        is_sorted = str(pair[0]) < str(pair[1])
    return (pair, is_like_other) if is_sorted else (pair[::-1].copy(), is_like_first)


def label_array(y: Any, rows: int) -> Array:
    try:
        labels = np.asarray(y)
    except ValueError:
        raise InputError("y must be one column of labels, but its rows differ in length.") from None
    if isinstance(y, list | tuple) and labels.dtype.kind == "U" and set(map(type, y)) != {str}:
        labels = np.array(y, object)  # or NumPy would turn 1 and NaN into text
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if labels.ndim != 1:
        raise InputError(f"y must be one column of labels, not shape {labels.shape}.")
    if len(labels) != rows:
        raise InputError(f"X and y differ in length: {rows} rows but {len(labels)} labels.")
    return labels


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or label in (np.inf, -np.inf)
    except TypeError:  # pandas.NA
        return True


def _explain_labels(labels: list[Any]) -> NoReturn:
    for row, label in enumerate(labels):
        if _is_missing(label):
            raise InputError(f"y has a missing label (NaN, None or infinity) in row {row}.")
    distinct = list(dict.fromkeys(labels))
    if len(distinct) == 1:
        raise InputError(f"y has only one class, {distinct[0]!r}; two are needed.")
    raise InputError(
        f"y has {len(distinct)} classes ({listed(distinct)}) but must have two. "
        "Fit one against the rest, as in y == value."
    )


def read_weights(sample_weight: Any, is_second: Bools) -> Floats | None:
    if sample_weight is None:
        return None
    weights = as_numbers(sample_weight, "sample_weight")
    if weights.shape != is_second.shape:
        raise InputError(
            f"sample_weight must have length {len(is_second)}, like y, not shape {weights.shape}."
        )
    if not (weights.min() >= 0 and np.isfinite(weights.sum())):
        raise InputError("sample_weight must be finite and not negative, with no NaN.")
    if not weights.min() and not np.bincount(is_second, weights, 2).all():
        raise InputError("sample_weight is zero for a whole class, which leaves at most one class.")
    return weights


def weigh_classes(
    classes: Array, is_second: Bools, weights: Floats | None, class_weight: Any
) -> Floats | None:
    """Return each row's weight times that of its class."""
    if class_weight is None:
        return weights
    labels = classes.tolist()
    if isinstance(class_weight, Mapping):
        if unknown := [label for label in class_weight if label not in labels]:
            raise InputError(f"class_weight names {unknown[0]!r}; the classes are {labels}.")
        factors = as_numbers([class_weight.get(label, 1) for label in labels], "class_weight")
        if not (np.isfinite(factors) & (factors > 0)).all():
            raise InputError(f"Each class_weight must be positive and finite: {class_weight}.")
    elif isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(is_second, weights, 2)
        factors = totals.sum() / (2 * totals)
    else:
        raise InputError(f"class_weight must be a dict or 'balanced', not {class_weight!r}.")
    by_row: Floats = np.where(is_second, factors[1], factors[0])
    return by_row if weights is None else by_row * weights


def listed(values: Sequence[Any], most: int = 12) -> str:
    return ", ".join(map(repr, values[:most])) + ", ..." * (len(values) > most)
