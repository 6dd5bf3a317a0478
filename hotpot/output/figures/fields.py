"""Trace the fields of any classifier, in shares of the view, so that units play no part.

A grid finds the outlines, but does not show in them: every vertex is then moved onto the true
edge by bisection, and more are added wherever an outline turns, which sharpens its corners.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path

from hotpot.rules import NO_CLASS
from hotpot_core.arrays import Array, Floats

#: From points as complex numbers, with the view as the unit square, to their classes.
Classifier: TypeAlias = Callable[[Array], Array]

_BISECTIONS, _SHARPENINGS = 34, 9
#: An outline is looked at more closely where it turns by more than this many radians.
_BEND = 0.06


class Fields(NamedTuple):
    #: The outline of each class.
    paths: list[Path]
    #: Only the parts of the curves that divide two fields, broken by NaN.
    dividers: Floats
    #: The classes on an even grid over the view, by row and column.
    grid: Array


def trace(classify: Classifier, classes: int, cells: int = 600) -> Fields:
    # Coarser lines run on past the view, so that a little zooming out shows no bare edge.
    beyond = np.linspace(0.01, 0.3, 24)
    lines = np.concatenate(
        [-beyond[::-1], (np.arange(cells + 1) - 0.3183) / (cells - 1), 1 + beyond]
    )
    grid = classify((lines + 1j * lines[:, None]).ravel()).reshape(len(lines), -1)
    is_seen = (lines > 0) & (lines < 1)
    in_view, rings, owners = grid[is_seen][:, is_seen], [], []
    for code in range(classes):
        contours: Any = contour_generator(z=grid == code, fill_type="ChunkCombinedOffset")
        (vertices,), (offsets,) = contours.filled(0.5, 2)
        if vertices is not None:
            rings += [ring[:-1] for ring in np.split(vertices, offsets[1:-1])]
            owners += [code] * (len(offsets) - 1)
    if not rings:
        return Fields([Path(np.empty((0, 2)))] * classes, np.empty((0, 2)), in_view)
    ring = np.repeat(np.arange(len(rings)), list(map(len, rings)))
    owner, places = np.array(owners), np.vstack(rings)
    # A vertex is halfway along a line of the grid, between a node inside and one outside.
    low, high = np.floor(places).astype(int).T, np.ceil(places).astype(int).T
    inside, outside = np.where(grid[low[1], low[0]] == owner[ring], (low, high), (high, low))
    points, across = _on_edge(
        classify, owner[ring], *(lines[a] + 1j * lines[b] for a, b in (inside, outside))
    )
    for _ in range(_SHARPENINGS):
        points, across, ring = _sharpened(classify, points, across, ring, owner)

    xy = np.column_stack([points.real, points.imag])
    loops = [
        np.append(rows, rows[0])
        for rows in np.split(np.arange(len(ring)), np.flatnonzero(np.diff(ring)) + 1)
    ]
    paths = [
        Path.make_compound_path(
            *(
                Path(xy[loop], closed=True)
                for loop, own in zip(loops, owners, strict=True)
                if own == code
            )
        )
        for code in range(classes)
    ]
    # Each divider borders two fields, and is drawn with the earlier.
    shown = np.where((across > owner[ring])[:, None], xy, np.nan)
    dividers = np.vstack([part for loop in loops for part in (shown[loop], [[np.nan] * 2])])
    return Fields(paths, dividers, in_view)


def _on_edge(
    classify: Classifier, owners: Array, inside: Array, outside: Array
) -> tuple[Array, Array]:
    """Return where each field ends between two points, and the class beyond it."""
    is_border = inside == outside
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        is_in = classify(middle) == owners
        inside, outside = np.where(is_in, middle, inside), np.where(is_in, outside, middle)
    return inside, np.where(is_border, NO_CLASS, classify(outside))


def _sharpened(
    classify: Classifier, points: Array, across: Array, ring: Array, owner: Array
) -> tuple[Array, Array, Array]:
    """Add a vertex in the middle of each side that is beside a bend or a junction."""
    index = np.arange(len(ring))
    first = np.searchsorted(ring, ring)
    last = np.searchsorted(ring, ring, "right") - 1
    after = np.where(index == last, first, index + 1)
    before = np.where(index == first, last, index - 1)
    sides = points[after] - points
    is_bent = np.abs(np.angle(sides * sides[before].conj())) > _BEND
    is_rough = is_bent | is_bent[after] | (across != across[after])
    rough = np.flatnonzero(is_rough & (np.abs(sides) > 1e-6) & (np.abs(points - 0.5 - 0.5j) < 0.75))
    middles, owners = points[rough] + sides[rough] / 2, owner[ring[rough]]
    # The field lies to the left. Look along the side's normal for the nearest change of class.
    is_in = classify(middles) == owners
    probes = middles + np.outer([0.25, 1, 3, 8], np.where(is_in, -1j, 1j) * sides[rough])
    has_changed = (classify(probes.ravel()).reshape(probes.shape) == owners) != is_in
    far = probes[has_changed.argmax(axis=0), np.arange(len(rough))]
    is_found = has_changed.any(axis=0)
    if not is_found.any():
        return points, across, ring
    ends = np.where(is_in, (middles, far), (far, middles))[:, is_found]
    new, beyond = _on_edge(classify, owners[is_found], *ends)
    at = rough[is_found]
    return (
        np.insert(points, at + 1, new),
        np.insert(across, at + 1, beyond),
        np.insert(ring, at + 1, ring[at]),
    )
