"""Notice a condition such as ``x > 20`` that takes x for a feature, where x is its logarithm."""

import math
import warnings

import numpy as np

from hotpot.rules.axes import LINEAR, Columns, axis_of
from hotpot.rules.names import names_in, quoted
from hotpot.rules.plane import Plane
from hotpot.rules.rule import Rule
from hotpot_core import Boundary, x, y
from hotpot_core.arrays import Array, Floats
from hotpot_core.condition import comparisons

#: An edge is suspect if it is more than this many factors of ten from every row,
_FAR_DECADES = 6
#: and yet would be within this many if x and y were the features themselves.
_NEAR_DECADES = 2
_GRID_SIDE, _SAMPLED_ROWS = 41, 2000
#: The length of a factor of ten on each axis.
_DECADE = {"log": 1.0, "asinh": math.log(10)}


def warn_of_far_edges(rule: Rule, columns: Columns, codes: Array) -> None:
    """Give each sentence of `far_edges` as a warning."""
    for sentence in far_edges(rule, columns, codes):
        warnings.warn(sentence, UserWarning, stacklevel=2)


def far_edges(rule: Rule, columns: Columns, codes: Array) -> list[str]:
    """Return a sentence on each such condition. ``codes`` are the rows' predicted classes."""
    plane = rule.plane
    written = [
        (label, region.shape)
        for label, region in zip(rule.labels, rule.regions, strict=False)
        if region.computed and region.shape.edges and not region.shape.covariates
    ]
    if plane.axes == LINEAR or not written or all((codes == code).any() for code in rule.codes):
        return []
    stride = max(len(codes) // _SAMPLED_ROWS, 1)
    rows = np.array([column[::stride] for column in columns[:2]])[:, codes[::stride] >= 0]
    if not rows.size:
        return []
    sentences = []
    for label, shape in written:
        for place in _bare_logarithms(shape, plane):
            if _has_far_edge(shape, plane, rows, place):
                sentences.append(_sentence(label, plane, place))
                break
    return sentences


def _bare_logarithms(shape: Boundary, plane: Plane) -> list[int]:
    """Return the places of the logarithms that a condition has as x or y, and not by name."""
    text = str(shape.formula)
    for meaning, axis in zip(plane.variables.values(), plane.axes, strict=True):
        if axis != "linear":
            text = text.replace(meaning, "1")
    names = names_in(text)
    return [place for place in (0, 1) if plane.axes[place] != "linear" and "xy"[place] in names]


def _has_far_edge(shape: Boundary, plane: Plane, rows: Floats, place: int) -> bool:
    axes = [axis_of(name) for name in plane.axes]
    far = [_around(*each, _FAR_DECADES) for each in zip(rows, plane.axes, strict=True)]
    near = [
        axis.backward(_around(column, name, _NEAR_DECADES))
        for axis, column, name in zip(axes, rows, plane.axes, strict=True)
    ]
    as_features = np.hstack([rows, np.reshape(np.meshgrid(*near), (2, -1))])
    # A small closed field can fall between the lines of one grid, so both readings share points.
    is_shared = np.all(
        [(z[0] <= c) & (c <= z[-1]) for z, c in zip(far, as_features, strict=True)], axis=0
    )
    as_written = np.hstack([as_features[:, is_shared], np.reshape(np.meshgrid(*far), (2, -1))])

    def is_crossed(index: int, points: Floats) -> bool:
        excess = shape.difference(index, points[0], points[1], shape.defaults)
        return bool((excess >= 0).any() and (excess < 0).any())

    return any(
        each.has((x, y)[place])
        and is_crossed(index, as_features)
        and not is_crossed(index, as_written)
        for index, each in enumerate(comparisons(shape.expr))
    )


def _around(column: Floats, name: str, decades: int) -> Floats:
    """Return places on an axis, from well below a column's values to well above them."""
    axis = axis_of(name)
    low, high = axis.forward(np.array([column.min(), column.max()]))
    room = decades * _DECADE.get(axis.scale, max(abs(low), abs(high)))
    return np.linspace(low - room, high + room, _GRID_SIDE)


def _sentence(label: object, plane: Plane, place: int) -> str:
    variable, name, axis = "xy"[place], quoted(plane.features[place]), axis_of(plane.axes[place])
    divisor = "" if axis.cofactor == 1 else f"/{axis.cofactor:g}"
    on_axis = f"{'log10' if axis.scale == 'log' else 'asinh'}({{}}{divisor})".format
    return (
        f"The condition for {label!r} has an edge nowhere near these rows, because {variable} "
        f"stands for {on_axis(name)}. If you meant the value itself, write its name, as in "
        f"'{name} > 20', or put the number on the axis, as in '{variable} > {on_axis(20)}'."
    )
