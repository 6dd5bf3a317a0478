"""What a user would otherwise miss: a skewed column, a neglected class, rows far from the data."""

import numpy as np

from hotpot.data.rows import Rows
from hotpot.measuring.wording import printable
from hotpot.options.voice import spelled
from hotpot.rules import Columns, Names, Rule, on_axes
from hotpot_core.arrays import Array, Bools, Floats, Pair

#: A column is strongly skewed if its upper tail is this many times as long as its lower one.
_LOPSIDED = 4.0
#: A class is rare below this share of an even split.
_RARE = 0.5


def _lopsidedness(column: Floats) -> float:
    """Compare the tails by quantiles, so that one wild value decides nothing."""
    low, middle, high = np.quantile(column, [0.05, 0.5, 0.95])
    return float((high - middle) / (middle - low)) if middle > low else 1.0


def wants_log(column: Floats) -> bool:
    """Whether a column is strongly skewed, and a logarithm would make it much less so."""
    if column.min() <= 0 or (before := _lopsidedness(column)) < _LOPSIDED:
        return False
    after = _lopsidedness(np.log(column))
    return max(after, 1 / after) < before / 2


def chosen_axes(rows: Rows, axes: Names) -> Names:
    """Settle each axis that is "auto"."""
    first, second = (
        axis if axis != "auto" else "log" if wants_log(column) else "linear"
        for axis, column in zip(rows.plane(axes).axes, rows.columns, strict=True)
    )
    return first, second


def skew_hints(rule: Rule, columns: Columns) -> list[str]:
    if not rule.plane.has_axes:
        return []
    better = list(rule.axes)
    for place, column in enumerate(columns[:2]):
        if better[place] == "linear" and wants_log(column):
            better[place] = "log"
        elif (
            better[place] == "linear"
            and column.min() <= 0
            and _lopsidedness(column) > 2 * _LOPSIDED
        ):
            better[place] = "asinh"
    names = [
        printable(name)
        for name, old, new in zip(rule.plane.names, rule.axes, better, strict=True)
        if old != new
    ]
    if not names:
        return []
    verb = "is" if len(names) == 1 else "are"
    return [
        f"{' and '.join(names)} {verb} strongly skewed, and may fit better "
        f"with {spelled('axes', tuple(better))}."
    ]


def order_hints(rows: Rows) -> list[str]:
    order = [label for label in rows.stated_order if label in rows.classes.tolist()]
    if not 2 < len(order) == len(rows.classes):
        return []
    return [
        f"The labels are in order, but their boundaries were fitted apart and may cross. "
        f"{spelled('order', order)} fits them together."
    ]


def are_rare(totals: Array) -> Bools:
    """Return which classes are rare, given each one's weight."""
    return np.asarray(totals < _RARE * totals.mean())


def rare_class_hints(rule: Rule, confusion: Array) -> list[str]:
    totals = confusion.sum(axis=1)
    each = zip(rule.classes, confusion.diagonal(), totals, are_rare(totals), strict=True)
    return [
        f"The rule finds {f'only {found / total:.0%}' if found else 'none'} of the rare class "
        f"{printable(label)}. "
        "A balanced class weight, or a target, would find more."
        for label, found, total, is_rare in each
        if is_rare and 2 * found < total
    ]


def are_far_outside(rule: Rule, extent: tuple[Pair, Pair], columns: Columns) -> Bools:
    """Return the rows that lie beyond the training range by over half its length."""
    is_far = np.zeros(len(columns[0]), bool)
    of_covariates = (each.extent or (-np.inf, np.inf) for each in rule.plane.covariates)
    ends = on_axes(np.array([*extent, *of_covariates]), rule.axes)
    for column, (low, high) in zip(on_axes(columns, rule.axes), ends, strict=True):
        is_far |= (column < low - (high - low) / 2) | (column > high + (high - low) / 2)
    return is_far
