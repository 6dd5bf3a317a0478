"""The scale on which each feature is taken."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy as sp

from hotpot.options.voice import spelled
from hotpot_core import InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import require_choice

#: The two coordinates of some points, and then any covariates.
Columns: TypeAlias = tuple[Floats, ...]
Names: TypeAlias = tuple[str, str]

SCALES = ("linear", "log", "asinh")
LINEAR = ("linear", "linear")


class Axis(NamedTuple):
    scale: str
    forward: Callable[[Any], Floats]
    backward: Callable[[Any], Floats]
    symbolic: Callable[[sp.Expr], sp.Expr]
    #: What a value is divided by before its asinh is taken.
    cofactor: float = 1.0


def _same(value: Any) -> Any:
    return value


@cache
def axis_of(name: str) -> Axis:
    """Return the axis for "linear", "log", "asinh", or such as "asinh:150"."""
    scale, has_cofactor, text = name.partition(":")
    require_choice("An axis", scale if scale == "asinh" else name, SCALES)
    if scale == "linear":
        return Axis(scale, _same, _same, _same)
    if scale == "log":
        return Axis(
            scale,
            np.log10,
            lambda z: np.power(10.0, z),
            lambda z: sp.log(z) / sp.log(10),
        )
    try:
        size = float(text) if has_cofactor else 1.0
    except ValueError:
        size = math.nan
    if not 0 < size < math.inf:
        raise InputError(
            f"A cofactor must be a positive number, such as the 150 of asinh:150, not {name!r}."
        )
    return Axis(
        scale,
        lambda z: np.arcsinh(z / size),
        lambda z: size * np.sinh(z),
        lambda z: sp.asinh(z / sp.Rational(repr(size))),
        size,
    )


def read_axes(axes: Any, others: tuple[str, ...] = ()) -> Names:
    """Return a scale for each feature; a single name serves both. ``others`` are allowed too."""
    pair = LINEAR if axes is None else (axes, axes) if isinstance(axes, str) else axes
    if np.shape(pair) != (2,) or not all(isinstance(axis, str) for axis in pair):
        raise InputError(
            f"The axes must be a pair, as in {spelled('axes', ('linear', 'log'))}, not {axes!r}."
        )
    for axis in pair:
        if axis.partition(":")[0] != "asinh":
            require_choice("An axis", axis, (*SCALES, *others))
        else:
            axis_of(axis)
    return str(pair[0]), str(pair[1])


def on_axes(columns: Any, axes: Names) -> Columns:
    """Put the first two columns on their scales; not finite where a logarithm does not exist."""
    first, second, *covariates = columns
    with np.errstate(all="ignore"):
        return axis_of(axes[0]).forward(first), axis_of(axes[1]).forward(second), *covariates


def off_axes(columns: Any, axes: Names) -> Columns:
    """Undo `on_axes`."""
    first, second, *covariates = columns
    with np.errstate(over="ignore"):
        return axis_of(axes[0]).backward(first), axis_of(axes[1]).backward(second), *covariates
