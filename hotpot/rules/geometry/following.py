"""Follow the curve on which an equation holds. All is in shares of a frame.

The edge of the area where one side is the greater would not do: it also runs along each pole, and
round each place where the equation is undefined.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
import shapely
import sympy as sp
from contourpy import contour_generator
from scipy.spatial import KDTree

from hotpot.rules.geometry.tracing import CELLS, GRID_OFFSET
from hotpot_core.arrays import Bools, Floats

#: A formula's value at some points, and NaN where it is undefined.
Values: TypeAlias = Callable[[Floats], Floats]

#: A curve is followed this far beyond the frame, and this closely.
_BEYOND, _TOLERANCE = 0.02, 1e-4
_CELL = (1 + 2 * _BEYOND) / CELLS
#: An open piece that is shorter than this has broken off a longer one.
_CRUMB = 4 * _CELL
#: On a zero itself, 0/0 is mere rounding. So it is tested this share of the way to a node.
_ASIDE = 1e-6
_HALVINGS = 50
_NEIGHBOURS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


def factors_of(difference: sp.Expr) -> list[sp.Expr]:
    """Return formulas with no fraction's pole, one of which is zero wherever this is."""
    factors = sp.Mul.make_args(sp.together(difference).as_numer_denom()[0])
    bases = (each.base if each.is_Pow and each.exp.is_positive else each for each in factors)
    return [each for each in bases if each.free_symbols]


def curves_of(factor: Values, difference: Values) -> list[Floats]:
    """Return the vertices of each piece of the curve on which a factor of ``difference`` is 0."""
    nodes, values = _grid(factor)
    signs = np.ma.array(values > 0, mask=np.isnan(values))
    contours: Any = contour_generator(z=signs, corner_mask=False, line_type="Separate")
    found: list[Floats] = []
    for places in contours.lines(0.5):
        # A vertex is halfway along a line of the grid, between two nodes of unlike sign.
        near, far = (nodes[*to(places).astype(int).T[::-1]] for to in (np.floor, np.ceil))
        points = _narrowed(lambda at: factor(at) > 0, near, far)
        beside = points + _ASIDE * (near - points)
        found += _runs(points, _is_edge(*map(difference, (beside, near, far))))
    return [each for each in found if _is_closed(each) or shapely.LineString(each).length > _CRUMB]


def _grid(factor: Values) -> tuple[Floats, Floats]:
    """Return the nodes and their values. A root's curve runs close by the last places at which it
    is defined, so the first nodes beyond those are moved back onto them."""
    lines = (np.arange(CELLS + 1) + GRID_OFFSET) * _CELL - _BEYOND
    nodes = np.stack(np.meshgrid(lines, lines), axis=-1)
    values = factor(nodes.reshape(-1, 2)).reshape(len(lines), -1).copy()
    is_defined = np.pad(~np.isnan(values), 1)
    for up, across in _NEIGHBOURS if np.isnan(values).any() else ():
        has_neighbour = np.roll(is_defined, (-up, -across), axis=(0, 1))[1:-1, 1:-1]
        rows, columns = np.nonzero(np.isnan(values) & has_neighbour)
        inside, outside = nodes[rows + up, columns + across], nodes[rows, columns]
        nodes[rows, columns] = _narrowed(lambda at: np.isnan(factor(at)), inside, outside)
        values[rows, columns] = factor(nodes[rows, columns])
    return nodes, values


def _is_closed(curve: Floats) -> bool:
    return bool((curve[0] == curve[-1]).all())


def _is_edge(there: Floats, before: Floats, after: Floats) -> Bools:
    """Whether a difference falls to zero, or jumps across it. Towards a pole it grows instead."""
    nearby, is_across = np.fmax(np.abs(before), np.abs(after)), (before > 0) != (after > 0)
    return np.asarray(np.abs(there) <= np.where(is_across, 2 * nearby, nearby / 2))


def simplified(curve: Floats) -> Floats:
    return np.asarray(shapely.LineString(curve).simplify(_TOLERANCE).coords)


def near_misses(curves: list[Floats]) -> Floats:
    """Return the places where two pieces are too close for the grid to tell whether they meet."""
    if len(curves) < 2:
        return np.empty((0, 2))
    points = np.vstack(curves)
    pieces = np.repeat(np.arange(len(curves)), [len(each) for each in curves])
    first, second = KDTree(points).query_pairs(2 * _CELL, output_type="ndarray").T
    close = points[first[pieces[first] != pieces[second]]]
    ends = [end for each in curves if not _is_closed(each) for end in each[[0, -1]]]
    return np.asarray(close[KDTree(ends).query(close)[0] > _CRUMB] if ends else close)


def _runs(points: Floats, is_kept: Bools) -> Iterator[Floats]:
    edges = np.flatnonzero(np.diff(is_kept, prepend=False, append=False))
    return (points[start:stop] for start, stop in edges.reshape(-1, 2) if stop - start > 1)


def _narrowed(test: Callable[[Floats], Bools], near: Floats, far: Floats) -> Floats:
    """Return the last place, from each near point to its far one, before a test changes."""
    at_first = test(near)
    for _ in range(_HALVINGS):
        is_alike = (test(middle := (near + far) / 2) == at_first)[:, None]
        near, far = np.where(is_alike, middle, near), np.where(is_alike, far, middle)
    return near
