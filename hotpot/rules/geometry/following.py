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
from scipy.optimize import newton
from scipy.spatial import KDTree

from hotpot.rules.geometry.tracing import CELLS, GRID_OFFSET
from hotpot_core.arrays import Bools, Floats

#: A formula's value at some points, and NaN where it is undefined.
Values: TypeAlias = Callable[[Floats], Floats]

#: A curve is followed this far beyond the frame, and this closely.
_BEYOND, _TOLERANCE = 0.02, 1e-4
_CELL = (1 + 2 * _BEYOND) / CELLS
#: How far from a traced end the formula may stop being defined.
_REACH = 4 * _CELL
#: On a zero itself, 0/0 is mere rounding. So it is tested this share of the way to a node.
_ASIDE = 1e-6
_HALVINGS, _POINTS_AT_AN_END = 50, 24


def factors_of(difference: sp.Expr) -> list[sp.Expr]:
    """Return formulas with no fraction's pole, one of which is zero wherever this is."""
    factors = sp.Mul.make_args(sp.together(difference).as_numer_denom()[0])
    bases = (each.base if each.is_Pow and each.exp.is_positive else each for each in factors)
    return [each for each in bases if each.free_symbols]


def curves_of(factor: Values, difference: Values) -> list[Floats]:
    """Return the vertices of each piece of the curve on which a factor of ``difference`` is 0."""
    grid = (np.arange(CELLS + 1) + GRID_OFFSET) * _CELL - _BEYOND
    values = factor(np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2))
    signs = np.ma.array(values > 0, mask=np.isnan(values)).reshape(len(grid), -1)
    contours: Any = contour_generator(z=signs, corner_mask=False, line_type="Separate")
    found = []
    for places in contours.lines(0.5):
        # A vertex is halfway along a line of the grid, between two nodes of unlike sign.
        nodes = grid[np.floor(places).astype(int)], grid[np.ceil(places).astype(int)]
        points = _narrowed(lambda at: factor(at) > 0, *nodes)
        beside = points + _ASIDE * (nodes[0] - points)
        for piece in _runs(points, _is_edge(*map(difference, (beside, *nodes)))):
            if (piece[0] == piece[-1]).all():
                found.append(piece)
            elif shapely.LineString(piece).length > _REACH:  # or it is a crumb of a longer one
                found.append(_carried(_carried(piece, factor)[::-1], factor))
    return found


def _is_edge(there: Floats, before: Floats, after: Floats) -> Bools:
    """Whether a difference falls to zero, or jumps across it. Towards a pole it grows instead."""
    nearby, is_across = np.maximum(np.abs(before), np.abs(after)), (before > 0) != (after > 0)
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
    ends = [end for each in curves if (each[0] != each[-1]).any() for end in each[[0, -1]]]
    return np.asarray(close[KDTree(ends).query(close)[0] > _REACH] if ends else close)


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


def _carried(line: Floats, factor: Values) -> Floats:
    """Carry its last vertex on to where the formula stops being defined, as a root's does."""

    def moved(by: Floats, points: Floats, way: Floats) -> Floats:
        return factor(points + by[:, None] * way)

    end = line[-1:]
    for step in _REACH * np.vstack([np.eye(2), -np.eye(2)]):
        if not np.isnan(factor(end + step)[0]):
            continue
        last = _narrowed(lambda at: np.isnan(factor(at)), end, end + step)
        left = np.linspace(1, 0, _POINTS_AT_AN_END)[1:, None] ** 2
        starts, across = last + left * (end - last), step[::-1]
        try:
            moves = newton(moved, np.zeros(len(starts)), args=(starts, across))
        except RuntimeError:  # it then ends in the open, which is told
            continue
        if np.isfinite(moves).all() and abs(moves[0]) < 1:  # or it has leapt to another branch
            return np.vstack([line, starts + moves[:, None] * across])
    return line
