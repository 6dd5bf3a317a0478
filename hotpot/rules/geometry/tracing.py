"""Trace the area in which a test holds.

A grid finds the outlines, but does not show in them: every vertex is then moved onto the true
edge by bisection, and more are added wherever an outline turns, which sharpens its corners.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import shapely
from contourpy import contour_generator

from hotpot.rules.axes import Columns
from hotpot.rules.geometry.windows import NOTHING, Geometry, Window, from_unit, solid
from hotpot_core.arrays import Array, Bools

#: Points are complex numbers here, with the window as the unit square.
_Test: TypeAlias = Callable[[Array], Bools]

CELLS = 600
#: A smooth edge strays from its outline by about this share of the window, at most: a side of
#: length L that turns by _BEND radians is L * _BEND / 8 from its arc.
TOLERANCE = 2e-5
_BEND = 0.06
_BISECTIONS, _SHARPENINGS = 34, 9
#: The grid is set off from round numbers, on which edges tend to lie, by this share of a cell.
GRID_OFFSET = 0.3183


def trace(holds: Callable[[Columns], Bools], window: Window, cells: int = CELLS) -> Geometry:
    """A part that is narrower than a cell may be missed: `auditing` finds such parts."""
    (left, bottom), (width, height) = window[:, 0], np.ptp(window, axis=1)

    def test(points: Array) -> Bools:
        return holds((left + width * points.real, bottom + height * points.imag))

    lines = np.concatenate([[0], (np.arange(cells) + GRID_OFFSET) / cells, [1]])
    grid = test((lines + 1j * lines[:, None]).ravel()).reshape(len(lines), -1)
    contours: Any = contour_generator(z=grid, fill_type="ChunkCombinedOffsetOffset")
    (places,), (offsets,), (outers,) = contours.filled(0.5, 2)
    if places is None:
        return NOTHING
    ring = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets) - 1)
    places = np.delete(places, offsets[1:] - 1, axis=0)
    # A vertex is halfway along a line of the grid, between a node inside and one outside.
    low, high = np.floor(places).astype(int).T, np.ceil(places).astype(int).T
    inside, outside = np.where(grid[low[1], low[0]], (low, high), (high, low))
    points = _on_edge(test, *(lines[a] + 1j * lines[b] for a, b in (inside, outside)))
    for _ in range(_SHARPENINGS):
        points, ring = _sharpened(test, points, ring)
    loops = shapely.linearrings(points.real, points.imag, indices=ring)
    found = shapely.polygons(loops, indices=np.repeat(np.arange(len(outers) - 1), np.diff(outers)))
    # Simplifying by so little drops only the vertices along straight sides.
    found = shapely.simplify(shapely.multipolygons(found), 1e-11, preserve_topology=False)
    return solid(shapely.make_valid(from_unit(found, window), method="structure"))


def _on_edge(test: _Test, inside: Array, outside: Array) -> Array:
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        is_in = test(middle)
        inside, outside = np.where(is_in, middle, inside), np.where(is_in, outside, middle)
    return inside


def _sharpened(test: _Test, points: Array, ring: Array) -> tuple[Array, Array]:
    """Add a vertex in the middle of each side that is beside a bend."""
    index = np.arange(len(ring))
    first = np.searchsorted(ring, ring)
    last = np.searchsorted(ring, ring, "right") - 1
    after = np.where(index == last, first, index + 1)
    before = np.where(index == first, last, index - 1)
    sides = points[after] - points
    is_bent = np.abs(np.angle(sides * sides[before].conj())) > _BEND
    middles = points + sides / 2
    rough = np.flatnonzero((is_bent | is_bent[after]) & (np.abs(sides) > 1e-6) & _within(middles))
    if not len(rough):
        return points, ring
    middles = middles[rough]
    # The area lies to the left. Look along the side's normal for the nearest change.
    is_in = test(middles)
    probes = middles + np.outer([0.25, 1, 3, 8], np.where(is_in, -1j, 1j) * sides[rough])
    has_changed = (test(probes.ravel()).reshape(probes.shape) != is_in) & _within(probes)
    far = probes[has_changed.argmax(axis=0), np.arange(len(rough))]
    is_found = has_changed.any(axis=0)
    if not is_found.any():
        return points, ring
    new = _on_edge(test, *np.where(is_in, (middles, far), (far, middles))[:, is_found])
    at = rough[is_found]
    return np.insert(points, at + 1, new), np.insert(ring, at + 1, ring[at])


def _within(points: Array) -> Bools:
    return np.asarray(np.maximum(np.abs(points.real - 0.5), np.abs(points.imag - 0.5)) < 0.5)
