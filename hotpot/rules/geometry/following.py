"""From the edge between an equation's two sides to the curve on which it holds.

All is in shares of a frame.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import shapely
from scipy.optimize import newton

from hotpot.rules.geometry.windows import Geometry
from hotpot_core.arrays import Floats

#: The difference of an equation's sides at some points, and NaN where it is undefined.
Difference: TypeAlias = Callable[[Floats], Floats]

#: Where an equation stops being defined, its edge breaks into pieces that are shorter than this.
_CRUMB = 0.005
_HALVINGS, _POINTS_AT_AN_END = 60, 24


def curves_in(edge: Geometry, difference: Difference) -> list[Floats]:
    """Return the vertices of each piece of the curve."""
    parts = (each for each in shapely.get_parts(edge) if each.length > _CRUMB)
    lines = [line for line in map(shapely.get_coordinates, parts) if not _is_pole(line, difference)]
    return [_carried(_carried(line, difference)[::-1], difference) for line in lines]


def _is_pole(line: Floats, difference: Difference) -> bool:
    """The sides change places at a pole too, but there they part as it is neared."""
    if len(line) > 2:
        return False
    along = line[1] - line[0]
    across = np.outer([1, -1], along[::-1] * [1, -1]) * _CRUMB / np.hypot(*along)
    near, far = (np.abs(difference(line.mean(axis=0) + share * across)) for share in (0.25, 1))
    return bool((near > far).any())


def _carried(line: Floats, difference: Difference) -> Floats:
    """Carry its last vertex on to where the equation stops being defined, as a root's does."""

    def moved(by: Floats, points: Floats, way: Floats) -> Floats:
        return difference(points + by[:, None] * way)

    for step in 2 * _CRUMB * np.vstack([np.eye(2), -np.eye(2)]):
        inside, outside = line[-1], line[-1] + step
        if np.isnan(difference(np.array([inside, outside]))).tolist() != [False, True]:
            continue
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            is_defined = not np.isnan(difference(middle[None])[0])
            inside, outside = (middle, outside) if is_defined else (inside, middle)
        left = np.linspace(1, 0, _POINTS_AT_AN_END)[1:, None] ** 2
        starts, across = inside + left * (line[-1] - inside), step[::-1]
        try:
            moves = newton(moved, np.zeros(len(starts)), args=(starts, across))
        except RuntimeError:  # it then ends in the open, which is told
            continue
        if np.isfinite(moves).all():
            return np.vstack([line, starts + moves[:, None] * across])
    return line
