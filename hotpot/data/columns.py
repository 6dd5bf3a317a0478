"""Single columns of numbers: their units, masks and checks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hotpot.options.voice import offers, spelled
from hotpot.rules import NO_CLASS, Columns, Names, Rule
from hotpot.tables.floats import widened
from hotpot_core import CurveError, InputError
from hotpot_core.arrays import Array, Floats
from hotpot_core.errors import listed


def to_classify() -> str:
    """Return the advice for a row that can have no class."""
    return " hotpot.classify gives such rows no class, and goes on." if offers("classify") else ""


def aligned(values: Any, X: Any, what: str) -> Any:
    """Put a pandas column in the order of X, if the two have the same index in different orders."""
    first = next(iter(X.values()), None) if isinstance(X, dict) else X
    own: Any = getattr(values, "index", None)
    wanted: Any = getattr(first, "index", None)
    if not all(hasattr(each, "get_indexer") for each in (own, wanted)) or own.equals(wanted):
        return values
    if len(own) != len(wanted) or set(own) != set(wanted):
        return values
    if not own.is_unique:
        raise InputError(
            f"X and {what} have the same index in different orders, and it has repeats, so their "
            "rows cannot be paired. Sort both alike, or reset both indexes."
        )
    return values.reindex(wanted)


class _InUnit(np.ndarray[Any, Any]):
    """Numbers with a unit. Arithmetic may change that, and so drops it."""

    unit: str | None = None


def with_unit(values: Array, unit: str | None) -> Array:
    if not unit:
        return values
    marked = values.view(_InUnit)
    marked.unit = unit
    return marked


def unit_of(column: Any) -> str | None:
    """Return the unit of an astropy quantity or column."""
    unit = getattr(column, "unit", None) if isinstance(column, np.ndarray) else None
    return None if unit is None else str(unit) or None


class ColumnNumbers(np.ndarray[Any, Any]):
    """What a transposed table has for its rows' lines. Any selection of them is one too."""


def _in_file(lines: Array | None) -> str:
    return "in column" if isinstance(lines, ColumnNumbers) else "on line"


def line_noun(lines: Array | None) -> str:
    """Return what a row is in its file."""
    return _in_file(lines).split()[-1]


def where(row: int, lines: Array | None) -> str:
    """Name a row. ``lines`` numbers the rows as in their file."""
    return f"in row {row}" if lines is None else f"{_in_file(lines)} {lines[row]}"


def is_masked(values: Any) -> Array | None:
    """Return the mask of a NumPy or astropy array, if it hides anything."""
    mask = getattr(values, "mask", None)
    return mask if isinstance(mask, np.ndarray) and mask.any() else None


def with_nulls(values: Any) -> Any:
    """Return an Arrow column that has nulls as a list: NumPy drops those of a dictionary."""
    return (
        values.to_pylist()
        if getattr(values, "null_count", 0) and hasattr(values, "to_pylist")
        else values
    )


def as_numbers(values: Any, what: str) -> Floats:
    """Return floats, with NaN where a value is masked."""
    try:
        array = np.asarray(with_nulls(values))
        if array.dtype.kind in "cmM":
            raise TypeError(f"found {array.dtype}")
        numbers = widened(array) if array.dtype.str[1:] == "f4" else array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold real numbers, none missing ({error}).") from None
    mask = is_masked(values)
    return numbers if mask is None else np.where(mask, np.nan, numbers)


def cells_of(values: Any) -> list[Any] | None:
    """Return the cells of a column that may hold text, with None where one is masked."""
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind not in "OUST" or (array := _as_array(values)).dtype.kind not in "OUST":
        return None
    if array.ndim != 1:
        return None
    cells = np.char.decode(array, errors="replace") if array.dtype.kind == "S" else array
    mask = is_masked(values)
    each = (cells if mask is None else np.ma.masked_array(cells, mask)).tolist()
    return [cell.item() if isinstance(cell, np.generic) else cell for cell in each]


def _as_array(values: Any) -> Array:
    try:
        return np.asarray(with_nulls(values))
    except ValueError:  # rows of different lengths
        return np.empty((0, 0))


def require_alike(columns: Sequence[Floats]) -> None:
    shapes = [column.shape for column in columns]
    if len(set(shapes)) > 1 or len(shapes[0]) != 1:
        raise InputError(f"The columns differ in length or shape: {listed(shapes)}.")


def require_finite(columns: Sequence[Floats], names: Sequence[str], lines: Array | None) -> None:
    for column, name in zip(columns, names, strict=True):
        if len(bad := np.flatnonzero(~np.isfinite(column))):
            what = "NaN (a missing value)" if np.isnan(column[bad[0]]) else "infinity"
            advice = ". dropna leaves such rows out." if offers("dropna") else "."
            if lines is None:
                advice = ", counting from 0."
            raise InputError(f"Column {name!r} has {what} {where(bad[0], lines)}{advice}")


def require_in_range(
    columns: Sequence[Floats], axes: Names, names: Sequence[str], lines: Array | None = None
) -> None:
    """Refuse a value that has no logarithm."""
    for column, axis, name in zip(columns, axes, names, strict=True):
        if axis == "log" and len(bad := np.flatnonzero(column <= 0)):
            raise InputError(
                f"Column {name!r} is on a log axis but holds {column[bad[0]]:g} "
                f"{where(bad[0], lines)}. Use the asinh axis, which is like log but takes zero "
                "and negative values."
            )


def classified(rule: Rule, columns: Columns, lines: Array | None = None) -> Array:
    """Return the class of each of some points, or explain the first that has none."""
    codes = rule.classify(columns)
    if len(codes) and codes.min() == NO_CLASS:
        raise explain_no_class(rule, columns, codes, lines)
    return codes


def explain_no_class(rule: Rule, columns: Columns, codes: Array, lines: Array | None) -> InputError:
    try:
        require_finite(columns, [*rule.plane.names, *rule.plane.covariate_names], lines)
        require_in_range(columns[:2], rule.axes, rule.plane.names, lines)
    except InputError as error:
        return InputError(f"{error}{to_classify()}")
    row = int(codes.argmin())
    place = f"at {where(row, lines)[3:]} ({columns[0][row]:g}, {columns[1][row]:g})"
    if any(region.shape.is_condition for region in rule.regions):
        return CurveError(
            f"The condition is undefined {place}. Say what holds there, as in "
            "'x > 0 and y < ln(x)', so that every point gets a class."
        )
    return CurveError(
        f"The curve is not finite {place}. Fit it with a domain, such as "
        f"{spelled('domain', 'x > 0')}, so that every point gets a class."
    )
