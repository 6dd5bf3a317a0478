"""The band within which plausible rules disagree."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import map_coordinates

from hotpot.learning.findings import StepDraws
from hotpot.output.figures.view import View
from hotpot.rules import Columns, on_axes
from hotpot.rules.geometry.slices import Slice
from hotpot.rules.geometry.tracing import trace
from hotpot.rules.geometry.windows import UNIT, Geometry, padded
from hotpot_core.arrays import Bools

_NODES, _EDGE = 150, 0.02


def band_area(shown: Slice, draws: Sequence[StepDraws], level: float, view: View) -> Geometry:
    """Return where the central ``level`` of a region's drawn edges may pass, in shares.

    The margins' quantiles are smooth, so a band far thinner than the grid is still found whole.
    """
    lines = np.linspace(-_EDGE, 1 + _EDGE, _NODES)
    nodes = view.nearest((lines + 1j * lines[:, None]).ravel())
    covariates = (np.full(len(nodes), value) for value in shown.values)
    grid, limits = on_axes((*view.coordinates(nodes), *covariates), shown.rule.axes), []
    for step in draws:
        margins = np.array(
            [each.margin(grid) * (1 if each.is_inside else -1) for each in step.regions]
        )
        margins = np.nan_to_num(margins, nan=-1e30).clip(-1e30, 1e30).astype(np.float32)
        ends = np.quantile(margins, [0.5 - level / 2, 0.5 + level / 2], axis=0)
        limits.append(np.reshape(ends, (2, _NODES, _NODES)))

    def holds(columns: Columns) -> Bools:
        shares = columns[0] + 1j * columns[1]
        places = (np.array([shares.imag, shares.real]) + _EDGE) / (1 + 2 * _EDGE) * (_NODES - 1)
        is_in, is_open = np.zeros(len(shares), bool), view.nearest(shares) == shares
        for ends in limits:
            least, most = (map_coordinates(end, places, order=1, cval=-1) for end in ends)
            is_in |= is_open & (least < 0) & (most >= 0)
            is_open &= least < 0  # a later edge matters only where no earlier region is sure
        return is_in

    return trace(holds, padded(UNIT, _EDGE))
