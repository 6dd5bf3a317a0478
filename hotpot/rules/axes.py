"""The scale on which each feature is taken."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy as sp

from hotpot_core import InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import require_choice

Columns: TypeAlias = tuple[Floats, Floats]
Names: TypeAlias = tuple[str, str]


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


def read_axes(axes: Any, choices: Collection[str] = tuple(AXES)) -> Names:
    """Return a scale for each feature; a single name serves both."""
    pair = LINEAR if axes is None else (axes, axes) if isinstance(axes, str) else axes
    if np.shape(pair) != (2,):
        raise InputError(f"axes must be a pair such as ('linear', 'log'), not {axes!r}.")
    for axis in pair:
        require_choice("An axis", axis, choices)
    return pair[0], pair[1]


def on_axes(columns: Any, axes: Names) -> Columns:
    """Return two columns on their scales; not finite where a logarithm does not exist."""
    with np.errstate(all="ignore"):
        return AXES[axes[0]].forward(columns[0]), AXES[axes[1]].forward(columns[1])


def off_axes(columns: Any, axes: Names) -> Columns:
    """Undo `on_axes`."""
    with np.errstate(over="ignore"):
        return AXES[axes[0]].backward(columns[0]), AXES[axes[1]].backward(columns[1])
