"""A model's regions with the rows on top."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch

from hotpot.axes import AXES, on_axes
from hotpot.data import label_array, read_features
from hotpot.model import Model, Training
from hotpot.notation.text import printable
from hotpot.plots.regions import draw_regions
from hotpot.plots.style import BROTHS, INK, MARKERS, POINTS, given_or_new, literal
from hotpot_core import InputError
from hotpot_core.arrays import Floats

_MOST_SHOWN = 5000


@dataclass(frozen=True)
class BoundaryPlot:
    """The artists of a plot. Each pair is for the first class and the second."""

    ax: Axes
    curve: Line2D
    regions: tuple[PathPatch, PathPatch]
    points: tuple[PathCollection, ...]
    errors: tuple[PathCollection, ...]
    legend: Legend

    @property
    def figure(self) -> Figure:
        return cast(Figure, self.ax.get_figure(root=True))


def labelled_rows(model: Model, X: Any, y: Any) -> Training:
    """Return the rows to draw: those given, or else the training rows."""
    if X is None and y is None:
        return model.training_rows()
    if X is None:
        raise InputError("y was given without X.")
    columns, predicted = read_features(X, model.features), model.predict(X)
    labels = predicted if y is None else label_array(y, len(predicted))
    is_first, is_second = (labels == label for label in model.classes)
    if len(strangers := labels[~(is_first | is_second)].tolist()):
        raise InputError(f"y holds {strangers[0]!r}; the classes are {model.classes.tolist()}.")
    return Training(columns, is_second, predicted == model.classes[1], None)


def plot_boundary(model: Model, X: Any, y: Any, ax: Axes | None) -> BoundaryPlot:
    is_bare = X is None and y is None and model.training is None
    return draw_model(given_or_new(ax), model, None if is_bare else labelled_rows(model, X, y))


def draw_model(ax: Axes, model: Model, rows: Training | None) -> BoundaryPlot:
    nothing = Training((np.empty(0), np.empty(0)), np.empty(0, bool), np.empty(0, bool), None)
    columns, is_second, predicted, _ = rows or nothing
    view = _view(model, columns)
    for name, axis, ends, letter in zip(model.features, model.rule.axes, view.T, "xy", strict=True):
        ax.set(**{f"{letter}scale": axis})
        ax.set(**{f"{letter}lim": AXES[axis].backward(ends)})
        getattr(ax, f"set_{letter}label")(printable(name), **literal())
    curve, regions = draw_regions(ax, model.rule, view)

    share = min(1, _MOST_SHOWN / max(len(predicted), 1))
    size = float(np.clip(9000 / max(share * len(predicted), 1), 7, 26))
    drawn = []
    for is_wrong in (False, True):
        for side in (0, 1):
            group = np.flatnonzero((is_second == side) & ((predicted != is_second) == is_wrong))
            count = min(len(group), max(round(share * len(group)), 20))
            group = np.random.default_rng(0).choice(group, count, replace=False)
            drawn.append(
                ax.scatter(
                    columns[0][group],
                    columns[1][group],
                    s=size * (2.2 if is_wrong else 1 - side / 5),
                    marker="X" if is_wrong else MARKERS[side],
                    color=POINTS[side],
                    edgecolors=INK,
                    linewidths=0.5,
                    zorder=4 if is_wrong else 2,
                )
            )
    shown = sum(len(np.asarray(group.get_offsets())) for group in drawn)
    note = f"{shown:,} of {len(predicted):,} rows shown" if shown < len(predicted) else None
    legend = _legend(ax, model, bool((predicted != is_second).any()), note)
    return BoundaryPlot(ax, curve, regions, tuple(drawn[:2]), tuple(drawn[2:]), legend)


def _view(model: Model, columns: tuple[Floats, Floats]) -> Floats:
    """Return the low and high corner, on the model's axes, with a margin round the rows."""
    ends = [
        np.array(
            [column.min(), column.max()]
            if len(column) and np.ptp(column)
            else [*extent, *column[:1]]
        )
        for column, extent in zip(columns, model.extent, strict=True)
    ]
    first, second = on_axes((ends[0], ends[1]), model.rule.axes)
    low, high = np.array([first.min(), second.min()]), np.array([first.max(), second.max()])
    return np.array([low - 0.05 * (high - low), high + 0.05 * (high - low)])


def _legend(ax: Axes, model: Model, has_errors: bool, note: str | None) -> Legend:
    def marker(shape: str, colour: str) -> Line2D:
        return Line2D([], [], ls="", marker=shape, mfc=colour, mec=INK, mew=0.5, ms=6)

    handles: list[Any] = [
        (Patch(facecolor=broth, edgecolor=INK, linewidth=0.4), marker(shape, colour))
        for broth, shape, colour in zip(BROTHS, MARKERS, POINTS, strict=True)
    ]
    handles += [marker("X", "#9a8f8a")] * has_errors
    where: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
    legend = ax.legend(
        handles, ["-"] * len(handles), title=note, frameon=False, handleheight=1.3, **where
    )
    # Set afterwards, because matplotlib would drop a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), [*model.classes, "misclassified"], strict=False):
        text.set(text=printable(label), **literal())
    return legend
