"""A rule's fields, with the rows on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from hotpot.data.columns import in_unit
from hotpot.learning.findings import StepDraws
from hotpot.measuring.wording import printable
from hotpot.output.figures.band import band_classifier
from hotpot.output.figures.fields import Classifier, trace
from hotpot.output.figures.legend import add_legend
from hotpot.output.figures.marks import Marks, draw_marks
from hotpot.output.figures.style import STYLES, Drawn, ink, literal, look, use_real_fonts
from hotpot.output.figures.view import View
from hotpot.rules import Rule
from hotpot_core.arrays import Array
from hotpot_core.errors import require_choice

#: With more classes than this, colours alone are too many to tell apart.
_MOST_UNLABELLED = 4
_DASHES = ("--", "-.", ":", (0, (6, 2, 1, 2, 1, 2)))


class Band(NamedTuple):
    draws: Sequence[StepDraws]
    level: float


@dataclass(frozen=True)
class BoundaryPlot(Drawn):
    """The artists of a plot. ``regions``, ``points`` and ``errors`` have one for each class."""

    ax: Axes
    curve: Line2D
    regions: tuple[PathPatch, ...]
    points: tuple[PathCollection, ...]
    errors: tuple[PathCollection, ...]
    legend: Legend
    band: PathPatch | None
    overlays: tuple[Line2D, ...]
    labels: tuple[Text, ...]


def draw_fields(
    ax: Axes, rule: Rule, view: View, style: str, cells: int = 600
) -> tuple[Line2D, tuple[PathPatch, ...]]:
    paths, dividers = trace(view.classifier(rule), len(rule.classes), cells)
    patches = tuple(
        _patch(ax, view, path, facecolor=look(code, style).field, zorder=0)
        for code, path in enumerate(paths)
    )
    width = matplotlib.rcParams["lines.linewidth"] * (1 if style == "print" else 1.3)
    curve = Line2D(
        *view.in_data(dividers).T, color=ink(style), lw=width, zorder=5, solid_capstyle="round"
    )
    ax.add_line(curve)
    return curve, patches


def plot_boundary(
    ax: Axes,
    rule: Rule,
    view: View,
    marks: Marks,
    style: str = "colour",
    band: Band | None = None,
    overlays: Sequence[tuple[str, Rule]] = (),
    axis_labels: Sequence[str | None] = (None, None),
    tex: bool = False,
) -> BoundaryPlot:
    require_choice("style", style, STYLES)
    view.apply(ax)
    for axis, name, unit, given in zip(
        (ax.xaxis, ax.yaxis), rule.features, rule.units, axis_labels, strict=True
    ):
        own = printable(f"{name} ({unit})" if unit and unit not in name else name)
        axis.set_label_text(
            own if given is None else given, **({"parse_math": True} if tex else literal())
        )
    curve, regions = draw_fields(ax, rule, view, style)
    points, errors, shown, note = draw_marks(ax, rule, view, marks, style)
    names = [printable(label) for label in rule.classes]
    entries: list[tuple[str, tuple[Artist, ...]]] = [
        (name, (region, group) if len(marks.codes) else (region,))
        for name, region, group in zip(names, regions, points, strict=True)
    ]
    if wrong := [group for group in errors if len(np.asarray(group.get_offsets()))]:
        entries.append(("misclassified", (wrong[0],)))
    shade = None
    if band:
        outline = trace(band_classifier(rule, *band, view), 2).paths[1]
        shade = _patch(ax, view, outline, facecolor=ink(style), alpha=0.22, zorder=1)
        is_sound = all(step.has_converged for step in band.draws)
        entries.append(
            (f"{100 * band.level:g}% band" + ", not converged" * (not is_sound), (shade,))
        )
    lines = []
    for place, (name, other) in enumerate(overlays):
        dividers = trace(_overlaid(other, rule, view), len(other.classes)).dividers
        shown = np.append(shown, dividers[~np.isnan(dividers[:, 0])] @ [1, 1j])
        colour = ink(style) if style == "print" else "#12407a"
        lines += ax.plot(
            *view.in_data(dividers).T,
            ls=_DASHES[place % len(_DASHES)],
            color=colour,
            zorder=4.5,
            label=printable(name),
            scalex=False,
            scaley=False,
        )
        entries.append((printable(name), (lines[-1],)))
    labels: list[Text] = []
    if style == "print" or len(names) > _MOST_UNLABELLED:
        labels = _label_fields(ax, rule, view, shown, names, style)
    if style == "print":
        entries = entries[0 if len(marks.codes) else len(names) :]
    legend = add_legend(ax, entries, note)
    legend.set_visible(bool(entries))
    drawn = BoundaryPlot(
        ax, curve, regions, points, errors, legend, shade, tuple(lines), tuple(labels)
    )
    if style == "print":
        use_real_fonts(drawn.figure)
    return drawn


def _patch(ax: Axes, view: View, path: Path, **style: Any) -> PathPatch:
    patch = PathPatch(Path(view.in_data(path.vertices), path.codes), linewidth=0, **style)
    ax.add_artist(patch)
    patch.set_in_layout(False)
    return patch


def _overlaid(other: Rule, rule: Rule, view: View) -> Classifier:
    """Classify by another rule, whose features may be in the other order or in other units."""
    order = (1, 0) if other.features == rule.features[::-1] else (0, 1)

    def classify(shares: Array) -> Array:
        columns = view.features(shares)
        first, second = (
            in_unit(columns[p], rule.units[p], unit, name)
            for p, unit, name in zip(order, other.units, other.features, strict=True)
        )
        return other.classify((first, second))

    return classify


def _label_fields(
    ax: Axes, rule: Rule, view: View, taken: Array, names: list[str], style: str
) -> list[Text]:
    """Name each field at a roomy place, clear of its edges and, if possible, of what is drawn."""
    from scipy.ndimage import distance_transform_edt

    cells = 100
    lines = (np.arange(cells) + 0.5) / cells
    shares = lines + 1j * lines[:, None]
    grid = view.classifier(rule)(shares.ravel()).reshape(shares.shape)
    is_free = np.ones(shares.shape, bool)
    up, across = (np.array([taken.imag, taken.real]) * cells).astype(int).clip(0, cells - 1)
    is_free[up, across] = False
    labels = []
    for code in np.unique(grid[grid >= 0]).tolist():
        squeeze = (1, 1 / max(len(names[code]) / 4, 1))  # a label is wider than it is tall
        room, clear = (
            distance_transform_edt(np.pad(mask, 1), squeeze)[1:-1, 1:-1]
            for mask in (grid == code, is_free & (grid == code))
        )
        merit = 2 * clear.clip(max=5) + room.clip(max=12) / 2 - 4 * np.abs(shares - 0.5 - 0.5j)
        (x,), (y,) = view.features(shares.ravel()[[merit.argmax()]])
        paper = (
            matplotlib.rcParams["axes.facecolor"] if style == "print" else look(code, style).field
        )
        label = ax.text(x, y, names[code], ha="center", va="center", zorder=6, **literal())
        label.set(color=ink(style), bbox={"facecolor": paper, "alpha": 0.75, "pad": 1, "lw": 0})
        labels.append(label)
    return labels
