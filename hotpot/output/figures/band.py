"""The band within which plausible rules disagree."""

from collections.abc import Sequence
from functools import partial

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


def band_areas(
    shown: Slice, draws: Sequence[StepDraws], level: float, view: View
) -> list[Geometry]:
    """Return where the central ``level`` of each region's drawn edges may pass, in shares.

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

    def holds(step: int, columns: Columns) -> Bools:
        shares = columns[0] + 1j * columns[1]
        places = (np.array([shares.imag, shares.real]) + _EDGE) / (1 + 2 * _EDGE) * (_NODES - 1)
        is_in = map_coordinates(limits[step][1], places, order=1, cval=-1) >= 0
        for least, _ in limits[: step + 1]:  # an edge matters only where no earlier region is sure
            is_in &= map_coordinates(least, places, order=1, cval=-1) < 0
        return np.asarray(is_in & (view.nearest(shares) == shares))

    return [trace(partial(holds, step), padded(UNIT, _EDGE)) for step in range(len(draws))]
