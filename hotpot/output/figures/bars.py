"""Bars of one standard error, and the arrows of limits, beneath the rows' marks."""

from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.quiver import Quiver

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
#: The length of an arrow, as a share of the picture. A limit that moves a row less gets none.
_ARROW, _LEAST_MOVE = 0.045, 1e-3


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
    ax: Axes, view: View, columns: Columns, reaches: Floats, colours: Floats, among: int
) -> Bars:
    """Draw the bars of some rows, ``among`` all those in the picture. Colours are RGB."""
    ends, count = view.error_bars(columns, reaches), len(reaches)
    lines = LineCollection(
        list(ends.reshape(-1, 2, 2)),
        colors=_darkened(colours).repeat(ends.shape[1], axis=0),
        linewidths=_width(),
        zorder=1.5,
    )
    ax.add_collection(lines, autolim=False).set_in_layout(False)
    words = "±1 standard error"
    return Bars(lines, words if count == among else f"{words}, on {count:,} of {among:,} rows")


def draw_arrows(
    ax: Axes, view: View, tails: Array, towards: Array, colours: Floats
) -> Quiver | None:
    """Point each of some places in the view towards another. No arrow goes past that."""
    moves = towards - tails
    if not (is_seen := np.abs(moves) > _LEAST_MOVE).any():
        return None
    tails, moves = tails[is_seen], moves[is_seen]
    heads = tails + moves * np.minimum(_ARROW / np.abs(moves), 1)
    start, end = (view.in_data(np.column_stack([z.real, z.imag])) for z in (tails, heads))
    limits = ax.get_xlim(), ax.get_ylim()
    arrows = ax.quiver(
        *start.T,
        *(end - start).T,
        color=_darkened(colours[is_seen]),
        angles="xy",
        scale_units="xy",
        scale=1,
        units="inches",
        width=1.3 * _width() / 72,
        headwidth=5.5,
        headlength=6,
        headaxislength=5,
        zorder=1.6,
        rasterized=len(tails) > 10 * _MOST_BARRED,
    )
    ax.set(xlim=limits[0], ylim=limits[1])
    arrows.set(in_layout=False, clip_on=view.clips)
    return arrows


def _darkened(colours: Floats) -> Floats:
    return np.asarray(colours * (_LIGHTEST / np.maximum(colours @ _LUMA, _LIGHTEST))[:, None])


def _width() -> float:
    return float(max(_WIDTH * matplotlib.rcParams["lines.linewidth"], _THINNEST))
