"""The scale on which each feature is taken."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from hotpot.data import Columns, Names
from hotpot_core.arrays import Floats
from hotpot_core.errors import InputError, require_choice


class Axis(NamedTuple):
    forward: Callable[[Any], Floats]
    backward: Callable[[Any], Floats]
    symbolic: Callable[[sp.Expr], sp.Expr]


def _same(value: Any) -> Any:
    return value


AXES = {
    "linear": Axis(_same, _same, _same),
    "log": Axis(np.log10, lambda z: np.power(10.0, z), lambda z: sp.log(z) / sp.log(10)),
    "asinh": Axis(np.arcsinh, np.sinh, sp.asinh),
}
LINEAR = ("linear", "linear")


def read_axes(axes: Any) -> Names:
    """Return a scale for each feature; a single name serves both."""
    pair = LINEAR if axes is None else (axes, axes) if isinstance(axes, str) else axes
    if np.shape(pair) != (2,):
        raise InputError(f"axes must be a pair such as ('linear', 'log'), not {axes!r}.")
    for axis in pair:
        require_choice("An axis", axis, AXES)
    return pair[0], pair[1]


def on_axes(columns: Columns, axes: Names) -> Columns:
    """Return the columns on their scales; not finite where a logarithm does not exist."""
    with np.errstate(all="ignore"):
        return AXES[axes[0]].forward(columns[0]), AXES[axes[1]].forward(columns[1])


def require_in_range(columns: Columns, axes: Names, names: Names, lines: Any = None) -> None:
    """Refuse a value that has no logarithm. ``lines`` numbers the rows as in their file."""
    for column, axis, name in zip(columns, axes, names, strict=True):
        if axis == "log" and len(bad := np.flatnonzero(column <= 0)):
            where = f"in row {bad[0]}" if lines is None else f"on line {lines[bad[0]]}"
            raise InputError(
                f"Column {name!r} is on a log axis but holds {column[bad[0]]:g} {where}. "
                "Use the asinh axis, which is like log but takes zero and negative values."
            )
