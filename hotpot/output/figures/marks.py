"""The rows of a picture, with a cross for each that the rule gets wrong."""

from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection

from hotpot.measuring.wording import printable
from hotpot.output.figures.style import look
from hotpot.output.figures.view import View
from hotpot.rules import Columns, Rule
from hotpot_core.arrays import Array, Ints

_MOST_SHOWN = 5000


class Marks(NamedTuple):
    """Rows to draw: their features, their classes, and the classes that the rule gives them."""

    columns: Columns
    codes: Array
    predicted: Array


NO_MARKS = Marks((np.empty(0), np.empty(0)), np.empty(0, int), np.empty(0, int))


def draw_marks(
    ax: Axes, rule: Rule, view: View, marks: Marks, style: str
) -> tuple[tuple[PathCollection, ...], tuple[PathCollection, ...], Array, str | None]:
    """Return artists for right and wrong rows, where they are, and a note on those left out."""
    places = view.shares(marks.columns)
    is_framed = (np.abs(places.real - 0.5) <= 0.5) & (np.abs(places.imag - 0.5) <= 0.5)
    codes = range(len(rule.classes))
    chosen = _thinned([np.flatnonzero(is_framed & (marks.codes == code)) for code in codes])
    count = sum(map(len, chosen))
    size = matplotlib.rcParams["lines.markersize"] ** 2 * np.clip(250 / max(count, 1), 0.15, 0.7)

    def scatter(rows: Ints, code: int, **options: Any) -> PathCollection:
        _, face, rim, _ = look(code, style)
        first, second = (column[rows] for column in marks.columns)
        return ax.scatter(first, second, fc=face, ec=rim, lw=0.11 * size**0.5, **options)

    points, errors = [], []
    for code, rows in enumerate(chosen):
        # A small class goes on top of a large one, and the curve on top of all.
        height = 3 - len(rows) / (count + 1)
        is_right, marker = marks.predicted[rows] == code, look(code, style).marker
        points.append(scatter(rows[is_right], code, marker=marker, s=size, zorder=height))
        points[-1].set_label(printable(rule.classes[code]).replace("$", r"\$"))
        errors.append(scatter(rows[~is_right], code, marker="X", s=1.7 * size, zorder=height + 1))
    outside = len(places) - int(is_framed.sum())
    notes = [f"{count:,} of {len(places):,} rows shown"] * (count < len(places) - outside)
    notes += [f"{outside:,} outside the frame"] * bool(outside)
    return tuple(points), tuple(errors), places[np.concatenate(chosen)], "\n".join(notes) or None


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
