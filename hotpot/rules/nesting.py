"""Whether some boundaries keep from crossing."""

from collections.abc import Sequence

import numpy as np

from hotpot.rules.axes import on_axes
from hotpot.rules.plane import Plane
from hotpot.rules.region import Region
from hotpot_core.arrays import Pair

#: Along each axis, the points at which they are tried; and a margin that counts as none.
_GRID_POINTS, _ROUNDING = 41, 1e-6


def are_nested(regions: Sequence[Region], plane: Plane, extent: tuple[Pair, Pair]) -> bool:
    """Whether each region holds the one before it, on a grid over an extent."""
    ranges = on_axes(np.array(extent), plane.axes)
    grid = np.meshgrid(*(np.linspace(low, high, _GRID_POINTS) for low, high in ranges))
    typical = (np.full(grid[0].size, (each.typical or (0.0,))[0]) for each in plane.covariates)
    at = grid[0].ravel(), grid[1].ravel(), *typical
    with np.errstate(all="ignore"):
        margins = np.array([each.margin(at) * (1 if each.is_inside else -1) for each in regions])
    return not ((margins[:-1] > _ROUNDING) & (margins[1:] < -_ROUNDING)).any()
