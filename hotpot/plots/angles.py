"""Accuracy against angle: the step function that the optimizer maximises."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hotpot.axes import on_axes
from hotpot.learn.angle import placed_curve
from hotpot.model import Model
from hotpot.plots.boundary import labelled_rows
from hotpot.plots.style import BROTHS, INK, POINTS, given_or_new
from hotpot_core import InputError
from hotpot_core.angle import Points, angle_profile


@dataclass(frozen=True)
class AnglePlot:
    """The artists of a plot: the whole step function, and its best arc."""

    ax: Axes
    steps: Line2D
    best: Line2D

    @property
    def figure(self) -> Figure:
        return cast(Figure, self.ax.get_figure(root=True))


def require_angle(model: Model) -> None:
    if model.learn == "params":
        raise InputError("A model fitted with learn='params' is upright: it has no angle to turn.")


def plot_angles(model: Model, X: Any, y: Any, ax: Axes | None) -> AnglePlot:
    require_angle(model)
    rows, at = labelled_rows(model, X, y), model.placement
    columns = on_axes(rows.columns, model.rule.axes)
    points = Points(columns, rows.is_second, rows.weights, at.centre, at.scale)
    arcs = angle_profile(points, placed_curve(model.boundary, model.params, at, points.reach))
    first, second = points.class_weights
    is_real = arcs.ends - arcs.starts > 1e-12
    right = (first + arcs.scores if model.rule.second_is_below else second - arcs.scores)[is_real]
    accuracy, widths = right / (first + second), np.degrees(arcs.ends - arcs.starts)[is_real]
    starts = (np.degrees(arcs.starts[is_real]) + 180) % 360 - 180
    order = np.argsort(starts, kind="stable")

    ax = given_or_new(ax)
    edges = np.concatenate([[-180], starts[order], [180]])
    levels = accuracy[np.concatenate([order[-1:], order, order[-1:]])]
    (steps,) = ax.plot(edges, levels, drawstyle="steps-post", color=INK, lw=1)
    tied = np.flatnonzero(accuracy >= accuracy.max() - 1e-12)
    distances = np.abs((starts[tied] + widths[tied] / 2 - model.angle + 180) % 360 - 180)
    top = tied[distances.argmin()]
    start, end = starts[top], starts[top] + widths[top]
    # An arc across 180 degrees is drawn in two parts.
    arc = [start, end] if end <= 180 else [start, 180, np.nan, -180, end - 360]
    label = f"best: {accuracy[top]:.3f} from {start:.2f}° to {(end + 180) % 360 - 180:.2f}°"
    (best,) = ax.plot(arc, [accuracy[top]] * len(arc), "o-", color=POINTS[1], lw=4, label=label)
    ax.axhline(
        max(first, second) / (first + second), color=BROTHS[1], ls="--", label="majority class"
    )
    ax.set(xlim=(-180, 180), xticks=range(-180, 181, 60), facecolor=BROTHS[0])
    ax.set(xlabel="angle (degrees)", ylabel="weighted " * (rows.weights is not None) + "accuracy")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return AnglePlot(ax, steps, best)
