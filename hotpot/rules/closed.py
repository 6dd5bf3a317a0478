"""Whether one side of a shape stays within bounds."""

import numpy as np

from hotpot.rules.region import Region
from hotpot_core.arrays import Pair

_FAR, _DIRECTIONS, _ZOOMS = 1e6, 256, 6


def closed_side(region: Region, centre: Pair, scale: Pair) -> bool | None:
    """Return True if the region is bounded, False if the rest of the plane is, and else None.

    A far circle is searched ever more closely, so that even a thin strip is seen to cross it.
    """
    for side in (1, -1) if len(region.shape.variables) > 1 else ():
        angles = np.linspace(0, 2 * np.pi, _DIRECTIONS)
        for _ in range(_ZOOMS):
            far = np.array([np.cos(angles), np.sin(angles)]).T * _FAR * scale + centre
            margins = np.nan_to_num(side * region.margin((far[:, 0], far[:, 1])), nan=-np.inf)
            if margins.max() >= 0:
                break
            angles = angles[margins.argmax()] + np.linspace(-1, 1, _DIRECTIONS) * np.diff(angles)[0]
        else:
            return (side > 0) == region.is_inside
    return None
