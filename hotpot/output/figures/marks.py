"""Every row of a picture, marked by its class or by a column, and ringed if it is misclassified."""

import textwrap
from functools import partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.quiver import Quiver
from matplotlib.transforms import Affine2D

from hotpot.data.marking import MOST_NAMES, NOT_GIVEN, OTHER, Marking
from hotpot.data.propagating import Spread
from hotpot.measuring.wording import printable
from hotpot.output.figures.bars import Bars, barred_rows, draw_arrows, draw_bars
from hotpot.output.figures.legend import Entry
from hotpot.output.figures.style import (
    Look,
    colour_scale,
    dot_look,
    ink,
    look,
    name_look,
    with_choice,
)
from hotpot.output.figures.view import View
from hotpot.rules import Columns, Rule
from hotpot_core.arrays import Array, Bools, Floats, Ints, taken

#: More rows than this are a crowd: dots with no rim and no ring, in a raster.
_MOST_MARKS = 5000
#: On axes narrower than this many inches, the marks are smaller.
_FULL_WIDTH = 5
#: A crowd's dots shrink, in square points, and then fade, until they would cover this share of the
#: axes if they were spread evenly. So the shade shows the density.
_COVER, _SMALLEST_DOT, _LARGEST_DOT, _FAINTEST_DOT = 0.3, 0.5, 4.0, 0.15
#: A crowd's numbers are averaged in cells of this many points a side.
_CELL = 2.0
#: Letters in a line of a legend, which must fit a journal's column.
_LONGEST_LINE = 40
#: A polygon of two corners, turned by 45 degrees.
_STROKE: Any = (2, 0, 45)
CAUTIONED = "with a caution"


class Marks(NamedTuple):
    """Rows to draw: their features, their classes, and the classes that the rule gives them."""

    columns: Columns
    codes: Array
    predicted: Array
    #: What marks them in place of their classes.
    marking: Marking | None = None
    #: On a plate, the rows of its fullest panel. Its panels share a size of mark and a legend.
    plate_rows: int = 0
    #: Their own style, if it is not the picture's.
    style: str | None = None
    #: Any errors and limits that they have.
    spread: Spread | None = None

    @property
    def has_covariates(self) -> bool:
        """If so, where a row lies does not tell its class."""
        return len(self.columns) > 2


NO_MARKS = Marks((np.empty(0), np.empty(0)), np.empty(0, int), np.empty(0, int))


class DrawnMarks(NamedTuple):
    """For each class or name, its right rows and its wrong ones; and the rings round those."""

    points: tuple[PathCollection, ...]
    errors: tuple[PathCollection, ...]
    rings: Line2D
    #: Where each row is in the view, and how far its mark reaches, in points.
    places: Array
    radius: float
    #: What the legend must say of the marking and the rings.
    entries: list[Entry]
    titles: list[str]
    bars: Bars | None
    arrows: Quiver | None
    #: Through the marks of the rows that have cautions.
    strokes: Line2D | None
    is_crowd: bool


def is_framed(places: Array) -> Bools:
    return np.asarray(np.maximum(np.abs(places.real - 0.5), np.abs(places.imag - 0.5)) < 0.5 + 1e-9)


def count_of(group: PathCollection) -> int:
    return len(np.asarray(group.get_offsets()))


def _area(marker: str) -> float:
    shape = MarkerStyle(marker)
    [outline] = shape.get_path().to_polygons(shape.get_transform() + Affine2D().scale(100))
    return float(shapely.Polygon(outline).area)


class _Pen:
    """Draws some of the rows, all at one size."""

    def __init__(self, ax: Axes, view: View, marks: Marks) -> None:
        self.ax, self.clips = ax, view.clips
        self.places = view.shares(marks.columns)
        self.across, self.up = view.rows_in_data(marks.columns)
        self.is_shown = is_framed(self.places)
        self.count = marks.plate_rows or max(int(self.is_shown.sum()), 1)
        self.is_crowd = self.count > _MOST_MARKS
        # A triangle is drawn smaller than a box, and its marks must not be.
        whole = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        self.width, self.height = (side * 72 / ax.figure.dpi for side in whole.size)
        if self.is_crowd:
            share = _COVER * self.width * self.height / self.count
            self.size = float(np.clip(share, _SMALLEST_DOT, _LARGEST_DOT))
            self.alpha = float(np.clip(share / self.size, _FAINTEST_DOT, 1))
        else:
            self.size = matplotlib.rcParams["lines.markersize"] ** 2
            self.size *= np.clip(250 / self.count, 0.15, 0.7)
            self.size *= np.clip(self.width / 72 / _FULL_WIDTH, 1 / 3, 1)

    def scatter(self, rows: Ints, own: Look, zorder: float) -> PathCollection:
        paint: dict[str, Any] = {"fc": own.face, "ec": own.rim}
        size = self.size
        if self.is_crowd:
            # A rim of no width keeps matplotlib on its quick path, which no rim at all does not.
            paint = {"fc": own.face, "ec": own.face, "alpha": self.alpha, "snap": False}
            size *= _area("o") / _area(own.marker)  # or squares would outweigh circles
        across, up = self.across[rows], self.up[rows]
        return self._scatter(across, up, size, marker=own.marker, zorder=zorder, **paint)

    def shade(self, rows: Ints, marking: Marking, style: str) -> PathCollection:
        """Colour rows by their numbers, so that the table's order decides nothing."""
        assert marking.numbers is not None
        drawn, size = [self.across[rows], self.up[rows], marking.numbers[rows]], self.size
        if self.is_crowd:
            column = (self.places[rows].real * self.width / _CELL).astype(int)
            row = (self.places[rows].imag * self.height / _CELL).astype(int)
            cells = row * (column.max(initial=0) + 1) + column
            sizes = np.bincount(cells)
            drawn = [np.bincount(cells, each)[sizes > 0] / sizes[sizes > 0] for each in drawn]
            size = (1.4 * _CELL) ** 2
        order = np.random.default_rng(0).permutation(len(drawn[0]))
        across, up, numbers = (each[order] for each in drawn)
        scale, rim = colour_scale(marking.limits, style), "none" if self.is_crowd else ink(style)
        return self._scatter(
            across, up, size, c=numbers, cmap=scale.cmap, norm=scale.norm, ec=rim, zorder=3
        )

    def _scatter(self, across: Array, up: Array, size: float, **options: Any) -> PathCollection:
        width = 0 if self.is_crowd else 0.11 * size**0.5
        group = self.ax.scatter(across, up, size, lw=width, rasterized=self.is_crowd, **options)
        group.set(clip_on=self.clips, in_layout=False)
        return group

    def ring(self, rows: Ints, style: str) -> Line2D:
        rings = Line2D(self.across[rows], self.up[rows], ls="none", marker="o", zorder=4)
        rings.set(ms=2 * self.size**0.5, mfc="none", mec=ink(style), mew=0.14 * self.size**0.5)
        self.ax.add_artist(rings)
        return rings

    def stroke(self, rows: Ints, style: str) -> Line2D:
        strokes = Line2D(self.across[rows], self.up[rows], ls="none", marker=_STROKE, zorder=4)
        strokes.set(ms=2.1 * self.size**0.5, mec=ink(style), mew=0.12 * self.size**0.5)
        strokes.set(rasterized=self.is_crowd, clip_on=self.clips, in_layout=False)
        self.ax.add_artist(strokes)
        return strokes


def draw_marks(ax: Axes, rule: Rule, view: View, marks: Marks, style: str) -> DrawnMarks:
    pen, marking = _Pen(ax, view, marks), marks.marking
    style = marks.style or style
    is_wrong = pen.is_shown & (marks.predicted != marks.codes) & (marks.predicted != rule.undecided)
    if marking:
        codes, kinds = marking.codes, _kinds_of_marking(marking, style, pen.is_crowd)
    else:
        is_mixed = bool(is_wrong.any()) or marks.has_covariates or rule.has_grey_zone
        codes, kinds = marks.codes, _kinds_of_class(rule, style, pen.is_crowd, is_mixed)
    points, errors, entries = [], [], list[Entry]()
    if marking and marking.numbers is not None:
        points.append(pen.shade(np.flatnonzero(pen.is_shown & (codes == 0)), marking, style))
    for code, (words, own) in kinds.items():
        rows = np.flatnonzero(pen.is_shown & (codes == code))
        # A small class goes on top of a large one, and the curve on top of all.
        height = 3 - len(rows) / (pen.count + 1) if code >= 0 else 1.9
        if marking:
            points.append(pen.scatter(rows, own, height))
            if len(rows) and not marks.plate_rows:
                entries.append((words, (points[-1],)))
        else:
            points.append(pen.scatter(rows[~is_wrong[rows]], own, height))
            errors.append(
                pen.scatter(rows[is_wrong[rows]], own, height if pen.is_crowd else height + 1)
            )
        points[-1].set_label(words.replace("$", r"\$"))
    titles = [printable(marking.title)] if marking and marking.names and entries else []
    # In a crowd, rings would hide the rows that are right.
    ringed = np.empty(0, int) if pen.is_crowd else np.flatnonzero(is_wrong)
    rings = pen.ring(ringed, style)
    if len(ringed):
        example = max(errors or points, key=count_of)
        entries.append(("misclassified", (example, rings)))
    radius = pen.size**0.5 * (1 if len(ringed) else 0.6)
    bars = arrows = strokes = None
    if spread := marks.spread:
        colours = partial(_colours, codes=codes, kinds=kinds, marking=marking, style=style)
        if len(rows := barred_rows(pen.places, np.flatnonzero(pen.is_shown & spread.has_errors))):
            own_columns, shown = taken(marks.columns, rows), int(pen.is_shown.sum())
            bars = draw_bars(ax, view, own_columns, spread.bar_ends(rows), colours(rows), shown)
        rows, heads = spread.own_arrows()
        rows, towards = rows[pen.is_shown[rows]], view.shares(tuple(heads))[pen.is_shown[rows]]
        arrows = draw_arrows(ax, view, pen.places[rows], towards, colours(rows))
        if len(rows := np.flatnonzero(pen.is_shown & spread.has_caution)):
            strokes = pen.stroke(rows, style)
    places = pen.places[pen.is_shown]
    return DrawnMarks(
        tuple(points),
        tuple(errors),
        rings,
        places,
        radius,
        entries,
        titles,
        bars,
        arrows,
        strokes,
        pen.is_crowd,
    )


def _colours(
    rows: Ints,
    codes: Array,
    kinds: dict[int, tuple[str, Look]],
    marking: Marking | None,
    style: str,
) -> Floats:
    """Return those of some rows' marks, as RGB."""
    found = np.zeros((len(rows), 3))
    for code, (_, own) in kinds.items():
        found[codes[rows] == code] = to_rgb(own.face)
    if marking and marking.numbers is not None:
        on_scale = codes[rows] == 0
        scale = colour_scale(marking.limits, style)
        found[on_scale] = scale.to_rgba(marking.numbers[rows[on_scale]])[:, :3]
    return found


def classes_to_explain(drawn: DrawnMarks, named: set[int], has_covariates: bool) -> list[int]:
    """Return the classes whose marks need a key, though the ``named`` have their name in place.

    A named field explains the marks in it, until some of them belong to another class.
    """
    if not (drawn.errors and (has_covariates or any(map(count_of, drawn.errors)))):
        return []
    sizes = [(count_of(a), count_of(b)) for a, b in zip(drawn.points, drawn.errors, strict=True)]
    present = [code for code, (right, wrong) in enumerate(sizes) if right or wrong]
    if len(present) <= MOST_NAMES:
        return present
    return [code for code in present if sizes[code][1] and not (code in named and sizes[code][0])]


def names_in(marking: Marking) -> dict[int, str]:
    """Return the legend's words for each code that is not on a scale."""
    names = dict(enumerate(textwrap.fill(printable(name), _LONGEST_LINE) for name in marking.names))
    return names | {OTHER: "all others", NOT_GIVEN: marking.blank}


def _kinds_of_marking(marking: Marking, style: str, is_crowd: bool) -> dict[int, tuple[str, Look]]:
    usual = partial(dot_look if is_crowd else name_look, style=style)
    chosen = [with_choice(usual(code), *pair) for code, pair in enumerate(marking.looks)]
    # The other names first get the markers that the user has left.
    taken_markers = {each.marker for each in chosen}
    others = sorted(map(usual, range(MOST_NAMES)), key=lambda each: each.marker in taken_markers)
    looks = dict(enumerate(chosen + others)) | {code: usual(code) for code in (OTHER, NOT_GIVEN)}
    return {
        code: (words, looks[code])
        for code, words in names_in(marking).items()
        if code >= 0 or (marking.codes == code).any()
    }


def _kinds_of_class(
    rule: Rule, style: str, is_crowd: bool, is_mixed: bool
) -> dict[int, tuple[str, Look]]:
    def own(code: int) -> Look:
        if not is_crowd:
            return look(code, style)
        # If the fields tell the classes, darker dots in one would only look like more rows.
        return dot_look(code if is_mixed else 0, style)

    return {code: (printable(label), own(code)) for code, label in enumerate(rule.classes)}
