"""Bars of one standard error, beneath the rows' marks."""

from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hotpot.output.figures.view import View
from hotpot.rules import Columns
from hotpot_core.arrays import Array, Floats, Ints

#: Bars on more rows than this would hide them. One row in each cell of a grid then has its bars.
_MOST_BARRED, _CELLS_ACROSS = 200, 8
#: A thin line that is any lighter is lost on the fields, so a pale mark's bars are darkened.
_LIGHTEST = 0.4
_LUMA = np.array([0.299, 0.587, 0.114])
#: As a share of the usual width of a line, and at least in points.
_WIDTH, _THINNEST = 0.35, 0.35


class Bars(NamedTuple):
    lines: LineCollection
    #: What a legend or a caption must say of them.
    words: str


def barred_rows(places: Array, rows: Ints) -> Ints:
    """Return all of a few rows or, of many, a random one from each part of the picture."""
    if len(rows) <= _MOST_BARRED:
        return rows
    across, up = (
        (shares * _CELLS_ACROSS).astype(int).clip(0, _CELLS_ACROSS - 1)
        for shares in (places[rows].real, places[rows].imag)
    )
    cells, random = up * _CELLS_ACROSS + across, np.random.default_rng(0)
    filled = np.flatnonzero(np.bincount(cells))
    return np.sort([random.choice(rows[cells == cell]) for cell in filled])


def draw_bars(
    ax: Axes, view: View, columns: Columns, covariances: Floats, colours: Floats, among: int
) -> Bars:
    """Draw the bars of some rows, ``among`` all those in the picture. Colours are RGB."""
    ends, count = view.error_bars(columns, covariances[:, :2, :2]), len(covariances)
    darkened = colours * (_LIGHTEST / np.maximum(colours @ _LUMA, _LIGHTEST))[:, None]
    lines = LineCollection(
        list(ends.reshape(-1, 2, 2)),
        colors=darkened.repeat(ends.shape[1], axis=0),
        linewidths=max(_WIDTH * matplotlib.rcParams["lines.linewidth"], _THINNEST),
        zorder=1.5,
    )
    ax.add_collection(lines, autolim=False).set_in_layout(False)
    words = "±1 standard error"
    return Bars(lines, words if count == among else f"{words}, on {count:,} of {among:,} rows")
