"""The curves, side by side."""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hotpot.output.figures.boundary import draw_fields
from hotpot.output.figures.style import literal
from hotpot.output.figures.view import View
from hotpot.rules import LINEAR, Plane, Region, Rule
from hotpot_core import InputError, list_boundaries
from hotpot_core.discovery import as_boundary

_VIEW = View(LINEAR, np.array([[-1.6, 1.6], [-1.6, 1.6]]))


@dataclass(frozen=True)
class GalleryPlot:
    """The artists of a gallery, one axes and one line for each curve."""

    axes: list[Axes]
    curves: list[Line2D]

    @property
    def figure(self) -> Figure:
        return cast(Figure, self.axes[0].get_figure(root=True))


def gallery_axes(figure: Figure, count: int) -> list[Axes]:
    """Size a figure for so many curves, and return an axes for each."""
    columns = min(count, 5 if count % 5 == 0 else 3 if count % 3 == 0 else 4)
    rows = math.ceil(count / columns)
    figure.set_size_inches(2.6 * columns, 3.0 * rows)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def plot_gallery(boundaries: Iterable[Any] | None = None, ax: Any = None) -> GalleryPlot:
    """Draw shapes upright, side by side.

    Parameters
    ----------
    boundaries : list of curve arguments, optional
        By default, all that are installed.
    ax : matplotlib axes, or an array of them, optional
        One for each shape.

    Returns
    -------
    GalleryPlot
        With ``axes``, ``curves`` and ``figure``.
    """
    boundaries = [boundaries] if isinstance(boundaries, str) else boundaries
    curves = [as_boundary(each) for each in boundaries or list_boundaries()]
    if ax is None:
        from matplotlib import pyplot

        ax = gallery_axes(pyplot.figure(layout="constrained"), len(curves))
    axes = list(np.ravel(ax))[: len(curves)]
    if len(axes) < len(curves):
        raise InputError(f"{len(curves)} curves need as many axes, but ax holds {len(axes)}.")
    lines = []
    for curve, panel in zip(curves, axes, strict=True):
        _VIEW.apply(panel, ["", ""])
        panel.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], aspect=1)
        panel.set_title(curve.name, **literal())
        formula = str(curve.formula) if curve.has_closed_form else ""
        panel.set_xlabel(textwrap.fill(formula, 34, max_lines=2), fontsize=8, **literal())
        rule = Rule(Plane(("x", "y")), np.arange(2), (Region(curve, curve.defaults),), (1, 0))
        lines.append(draw_fields(panel, rule, _VIEW, "colour").curve)
    return GalleryPlot(axes, lines)
