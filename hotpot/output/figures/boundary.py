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
from hotpot.output.figures.style import STYLES, Drawn, ink, literal, look, use_real_fonts
from hotpot.output.figures.view import View
from hotpot.rules import Columns, Rule
from hotpot_core import Array, Ints, require_choice

_MOST_SHOWN = 5000
#: With more classes than this, colours alone are too many to tell apart.
_MOST_UNLABELLED = 4
_DASHES = ("--", "-.", ":", (0, (6, 2, 1, 2, 1, 2)))


class Marks(NamedTuple):
    """Rows to draw: their features, their classes, and the classes that the rule gives them."""

    columns: Columns
    codes: Array
    predicted: Array


NO_MARKS = Marks((np.empty(0), np.empty(0)), np.empty(0, int), np.empty(0, int))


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
    for label, name, unit, given in zip(
        (ax.set_xlabel, ax.set_ylabel), rule.features, rule.units, axis_labels, strict=True
    ):
        text = (
            printable(name + f" ({unit})" * bool(unit and unit not in name))
            if given is None
            else given
        )
        label(text, **({"parse_math": True} if tex else literal()))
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


def draw_marks(
    ax: Axes, rule: Rule, view: View, marks: Marks, style: str
) -> tuple[tuple[PathCollection, ...], tuple[PathCollection, ...], Array, str | None]:
    """Return the right rows' artists, the wrong ones', where all are, and a note on those left out."""
    places = view.shares(marks.columns)
    is_framed = (np.abs(places.real - 0.5) <= 0.5) & (np.abs(places.imag - 0.5) <= 0.5)
    chosen = _thinned(
        [np.flatnonzero(is_framed & (marks.codes == code)) for code in range(len(rule.classes))]
    )
    count = sum(map(len, chosen))
    size = matplotlib.rcParams["lines.markersize"] ** 2 * float(
        np.clip(250 / max(count, 1), 0.15, 0.7)
    )
    groups: list[list[PathCollection]] = [[], []]
    for code, rows in enumerate(chosen):
        _, face, rim, marker = look(code, style)
        # A small class goes on top of a large one, and the curve on top of all.
        height = 3 - len(rows) / (count + 1)
        for is_wrong, group in enumerate(groups):
            own = rows[(marks.predicted[rows] != code) == is_wrong]
            options: dict[str, Any] = (
                {"marker": "X", "s": 1.7 * size}
                if is_wrong
                else {
                    "marker": marker,
                    "s": size,
                    "label": printable(rule.classes[code]).replace("$", r"\$"),
                }
            )
            group.append(
                ax.scatter(
                    marks.columns[0][own],
                    marks.columns[1][own],
                    facecolors=face,
                    edgecolors=rim,
                    linewidths=0.11 * size**0.5,
                    zorder=height + is_wrong,
                    **options,
                )
            )
    outside = len(places) - int(is_framed.sum())
    notes = [f"{count:,} of {len(places):,} rows shown"] * (count < len(places) - outside)
    notes += [f"{outside:,} outside the frame"] * bool(outside)
    return (
        tuple(groups[0]),
        tuple(groups[1]),
        places[np.concatenate(chosen)],
        "\n".join(notes) or None,
    )


def _thinned(classes: list[Ints]) -> list[Ints]:
    """Sample only the largest classes, so that a rare one is drawn whole."""
    sizes, most = sorted(map(len, classes)), _MOST_SHOWN
    for place, size in enumerate(sizes):
        most = (_MOST_SHOWN - sum(sizes[:place])) // (len(sizes) - place)
        if size > most:
            break
    random = np.random.default_rng(0)
    return [
        random.choice(rows, most, replace=False) if len(rows) > most else rows for rows in classes
    ]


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
    """Name each field at a roomy place, clear of its edges and, if possible, of the points."""
    from scipy.ndimage import distance_transform_edt

    cells = 100
    lines = (np.arange(cells) + 0.5) / cells
    shares = lines + 1j * lines[:, None]
    grid, is_free = (
        view.classifier(rule)(shares.ravel()).reshape(shares.shape),
        np.ones(shares.shape, bool),
    )
    is_free[tuple((np.array([taken.imag, taken.real]) * cells).astype(int).clip(0, cells - 1))] = (
        False
    )
    labels = []
    for code, name in enumerate(names):
        if (grid == code).any():
            squeeze = (1, 1 / max(len(name) / 4, 1))  # a label is wider than it is tall
            room, clear = (
                distance_transform_edt(np.pad(mask, 1), squeeze)[1:-1, 1:-1]
                for mask in (grid == code, is_free & (grid == code))
            )
            (across,), (up,) = view.features(
                shares.ravel()[
                    [
                        np.argmax(
                            np.minimum(clear, 5)
                            + np.minimum(room, 5)
                            + room / 20
                            - 8 * np.abs(shares - 0.5 - 0.5j)
                        )
                    ]
                ]
            )
            backing = {
                "facecolor": matplotlib.rcParams["axes.facecolor"]
                if style == "print"
                else look(code, style).field,
                "alpha": 0.75,
                "pad": 1,
                "lw": 0,
            }
            labels.append(
                ax.text(
                    across,
                    up,
                    name,
                    ha="center",
                    va="center",
                    color=ink(style),
                    bbox=backing,
                    zorder=6,
                    **literal(),
                )
            )
    return labels
