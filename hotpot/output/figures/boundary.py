"""A rule's fields, with the rows on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple
from unicodedata import category

import matplotlib
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colorbar import Colorbar
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.quiver import Quiver
from matplotlib.text import Text

from hotpot.learning.findings import StepDraws
from hotpot.measuring.wording import printable
from hotpot.options.voice import named
from hotpot.output.figures.arranging import Arranger
from hotpot.output.figures.band import band_areas
from hotpot.output.figures.fields import (
    CELLS,
    FieldPiece,
    as_path,
    excluded_ground,
    guide_line,
    overlaid_line,
    pieces_in_view,
    shown_fields,
)
from hotpot.output.figures.halo import HaloedText
from hotpot.output.figures.legend import Entry, add_colour_bar
from hotpot.output.figures.marks import CAUTIONED, Marks, classes_to_explain, draw_marks
from hotpot.output.figures.naming import GuideLabel, Name
from hotpot.output.figures.room import Scene
from hotpot.output.figures.style import (
    LINES,
    STYLES,
    Drawn,
    edge_look,
    ink,
    literal,
    look,
    overlay_look,
)
from hotpot.output.figures.view import View
from hotpot.output.presentation import Presentation
from hotpot.rules import Rule
from hotpot.rules.covariates import Covariate
from hotpot.rules.geometry.fields import cut
from hotpot.rules.geometry.slices import Slice, values_text
from hotpot.rules.geometry.windows import UNIT, Geometry, as_box
from hotpot_core.arrays import Floats
from hotpot_core.diagram import Guide
from hotpot_core.errors import require_choice

#: Under marks that have colours of their own, a field keeps this share of its colour.
_PALE = 0.3
#: With more classes than this, colours alone are too many to tell apart.
_MOST_UNNAMED = 4
#: What a diagram calls the points outside its fields. They are no field, and get no name.
_NO_FIELD = "unclassified"
#: A further piece of a published field is always named if it has this share of the view.
_LEAST_NAMED = 1e-3
_AS_COMPLEX = np.array([1, 1j])
_OVER_THE_ROWS = 4
_OF_ARROWS = "Arrows mark limits, and point to where the true values lie."
_OF_STROKES = "A stroke marks a row whose class has a caution."
OF_MARKS = (_OF_ARROWS, _OF_STROKES)
_BROKEN = (0, (4, 2.5))
_NOTHING_STATED = Presentation()
_BANDS = {"colour": "#c4b5ac", "print": "0.82"}
#: In colour it is bluish, so as not to look like a band.
_GREY_ZONES = {"colour": "#d9e2ec", "print": "0.92"}
#: Where there are several bands, each is this share of the way from its ground's colour to black.
_BAND_DARKENING, _BAND_EDGE_WIDTH = 0.16, 0.5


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
    rings: Line2D
    band: PathPatch | None
    overlays: tuple[Line2D, ...]
    #: The dividers that a diagram draws dashed, which ``curve`` leaves out.
    dashed: Line2D
    guides: tuple[Line2D, ...]
    _arranger: Arranger
    colorbar: Colorbar | None = None
    #: At several values of covariates, a labelled line for each. ``curve`` is the first.
    edges: tuple[Line2D, ...] = ()
    error_bars: LineCollection | None = None
    #: For each limit, from its row's mark towards where the row may lie.
    arrows: Quiver | None = None
    #: A stroke through the mark of each row that has a caution.
    cautions: Line2D | None = None
    #: The sentences that a caption needs, on the covariates' values and on the marks.
    remarks: tuple[str, ...] = ()

    @property
    def caption(self) -> str:
        return " ".join(self.remarks)

    def finish(self) -> None:
        """Place the names and the legend now, and not when the figure is drawn."""
        self._arranger.finish()

    @property
    def legend(self) -> Legend:
        self.finish()
        legend = self.ax.get_legend()
        assert legend
        return legend

    @property
    def keys(self) -> list[tuple[int, str]]:
        """If the fields' names do not all fit, the number that stands for each, and that name."""
        self.finish()
        return self._arranger.keys

    @property
    def codes(self) -> dict[str, str]:
        """If the fields are shown by their codes, the name that each stands for."""
        self.finish()
        return self._arranger.codes

    @property
    def labels(self) -> tuple[Text, ...]:
        """The name of each field that is in view, or its code or key; one for each piece."""
        self.finish()
        return tuple(name.label for name in self._arranger.names if name.label.get_visible())


class Lettering(NamedTuple):
    #: For each feature, or None for its own name; and whether $...$ in them is mathematics.
    axis_labels: Sequence[str | None]
    tex: bool
    about: Presentation
    #: If the classes are in order, their codes in it, which the legend follows.
    order: Sequence[int] = ()


class DrawnFields(NamedTuple):
    curve: Line2D
    regions: tuple[PathPatch, ...]
    #: In shares of the view: the field of each class, and the lines between them.
    fields: list[Geometry]
    dividers: Floats
    dashed: Line2D
    edges: tuple[Line2D, ...] = ()


def _fill(rule: Rule, code: int, style: str, is_pale: bool) -> str:
    if code == rule.undecided:
        return _GREY_ZONES[style]
    colour = look(code, style).field
    if not is_pale or colour == "none":
        return colour
    red, green, blue = (1 - _PALE * (1 - each) for each in to_rgb(colour))
    return to_hex((red, green, blue))


def draw_fields(
    ax: Axes,
    rule: Rule,
    view: View,
    style: str,
    cells: int = CELLS,
    about: Presentation = _NOTHING_STATED,
    is_pale: bool = False,
) -> DrawnFields:
    fields, dividers, broken = shown_fields(rule, view, cells, about.dashed)
    patches = tuple(
        _patch(ax, view, field, facecolor=_fill(rule, code, style, is_pale), zorder=0)
        for code, field in enumerate(fields)
    )
    width = matplotlib.rcParams["lines.linewidth"] * (1 if style == "print" else 1.3)
    width /= 2 if about.names_fields or len(rule.classes) > _MOST_UNNAMED else 1
    curve = Line2D(*view.in_data(dividers).T, color=ink(style), lw=width, zorder=LINES)
    curve.set_solid_capstyle("round")
    ax.add_line(curve)
    dashed = Line2D(*view.in_data(broken).T, color=ink(style), lw=width, ls=_BROKEN, zorder=LINES)
    ax.add_line(dashed)
    return DrawnFields(curve, patches, fields, _joined([dividers, broken]), dashed)


def _draw_slices(ax: Axes, slices: Sequence[Slice], view: View, style: str) -> DrawnFields:
    """Draw each one's edges as a line, and fill nothing: a point's class depends on its row."""
    shown, edges = [shown_fields(each.rule, view) for each in slices], []
    for place, (each, own) in enumerate(zip(slices, shown, strict=True)):
        line = Line2D(*view.in_data(own.dividers).T, zorder=LINES - place / 1000)
        line.set(label=printable(each.name).replace("$", r"\$"), **edge_look(place, style))
        edges.append(ax.add_line(line))
    fields = [_common_ground(areas) for areas in zip(*(own.areas for own in shown), strict=True)]
    patches = tuple(_patch(ax, view, field, facecolor="none", zorder=0) for field in fields)
    dividers, no_dashes = _joined([own.dividers for own in shown]), ax.add_line(Line2D([], []))
    return DrawnFields(edges[0], patches, fields, dividers, no_dashes, tuple(edges))


def _common_ground(areas: Sequence[Geometry]) -> Geometry:
    """Return where a field is named: the ground that it always has, or else the most it has."""
    seen = [cut(area, as_box(UNIT)) for area in areas]
    common = reduce(cut, seen)
    return common if common.area > _LEAST_NAMED else max(seen, key=lambda area: area.area)


def plot_boundary(
    ax: Axes,
    slices: Sequence[Slice],
    covariates: Sequence[Covariate],
    view: View,
    marks: Marks,
    style: str,
    band: Band | None,
    overlays: Sequence[tuple[str, Rule]],
    lettering: Lettering,
) -> BoundaryPlot:
    """``slices`` are the rule at the typical values of ``covariates``."""
    require_choice(named("style"), style, STYLES)
    rule = slices[0].rule
    others = [overlaid_line(other, rule, view) for _, other in overlays]
    labels = [
        # A triangle's sides are in percent of the three parts, and in no part's own unit.
        axis_label(feature, None if rule.plane.is_in_percent else rule.plane.unit(feature))
        if given is None
        else _by_line(given)
        for feature, given in zip(rule.plane.features, lettering.axis_labels, strict=True)
    ]
    view.apply(ax, labels, **({"parse_math": True} if lettering.tex else literal()))
    about, is_pale = lettering.about, marks.marking is not None
    curve, regions, fields, dividers, dashed, edges = (
        draw_fields(ax, rule, view, style, about=about, is_pale=is_pale)
        if len(slices) == 1
        else _draw_slices(ax, slices, view, style)
    )
    pieces = pieces_in_view(fields, excluded_ground(rule.plane, view))
    paths = [guide_line(guide, rule, view) for guide in about.guides]
    guides = tuple(
        _guide(ax, guide, view.in_data(path), curve)
        for guide, path in zip(about.guides, paths, strict=True)
    )
    marking, bar = None if marks.plate_rows else marks.marking, None
    if marking and marking.numbers is not None:
        bar = add_colour_bar(ax, marking, marks.style or style, ax=ax)
    drawn = draw_marks(ax, rule, view, marks, style)
    is_named = about.names_fields or style == "print" or len(rule.classes) > _MOST_UNNAMED
    is_named |= marks.marking is not None  # which then has the legend to itself
    is_named |= bool(edges)  # and so no fill
    order = lettering.order or range(len(rule.classes))
    classes = [(code, printable(rule.classes[code])) for code in order]
    names = _names(ax, rule, pieces, style, about, not edges, is_pale) if is_named else []
    has_class_marks = len(marks.codes) and not marks.marking
    explained = classes_to_explain(drawn, {name.code for name in names}, marks.has_covariates)
    marked = {code for code in order if code != rule.undecided or code in marks.codes}
    marked = marked if has_class_marks else set()
    entries: list[Entry] = [
        (words, (regions[code], drawn.points[code]) if code in marked else (regions[code],))
        for code, words in classes
        if not is_named or code in explained
    ]
    entries += drawn.entries
    entries += [(printable(each.name), (line,)) for each, line in zip(slices, edges, strict=False)]
    notes, caption = list(drawn.titles), []
    if covariates:
        caption.append(f"Edges at {printable(values_text(covariates))}.")
    if held := [each for each in covariates if len(each.typical) == 1]:
        notes.insert(0, f"edges at {printable(values_text(held))}")
    if drawn.bars:
        caption.append(f"Bars are {drawn.bars.words}.")
        if not marks.plate_rows:
            entries.append((drawn.bars.words.replace(", ", ",\n"), (drawn.bars.lines,)))
    if drawn.arrows:
        caption.append(_OF_ARROWS)
    if drawn.strokes:
        caption.append(_OF_STROKES)
        if not marks.plate_rows:
            entries.append((CAUTIONED, (drawn.strokes,)))
    shade = None
    if band:
        areas = [band_areas(each, *band, view) for each in slices]
        shade = _draw_bands(ax, view, areas, fields, regions, edges or (curve,), style)
        is_sound = all(step.has_converged for step in band.draws)
        entries.append(
            (f"{100 * band.level:g}% band" + ", not converged" * (not is_sound), (shade,))
        )
    lines = []
    for place, ((name, _), other) in enumerate(zip(overlays, others, strict=True)):
        line = Line2D(*view.in_data(other).T, zorder=LINES - 0.1)
        line.set(label=printable(name), **overlay_look(len(slices) - 1 + place, style))
        lines.append(ax.add_line(line))
        entries.append((printable(name), (line,)))
    for spine in ax.spines.values():
        spine.set_zorder(LINES)
    if drawn.is_crowd:  # which would bury the lines
        for each in (curve, dashed, *edges, *guides, *lines):
            each.set_zorder(each.get_zorder() + _OVER_THE_ROWS)
    every = np.append(_joined([dividers, *others, *paths]) @ _AS_COMPLEX, view.outline)
    scene = Scene([piece.polygon for piece in pieces], every, drawn.places, drawn.radius)
    guide_labels = [
        GuideLabel(path @ _AS_COMPLEX, _label(ax, printable(guide.label), style))
        for guide, path in zip(about.guides, paths, strict=True)
        if guide.label
    ]
    arranger = Arranger(ax, scene, names, entries, notes, guide_labels, not marks.plate_rows)
    return BoundaryPlot(
        ax,
        curve,
        regions,
        *drawn[:3],
        shade,
        tuple(lines),
        dashed,
        guides,
        arranger,
        colorbar=bar,
        edges=edges,
        error_bars=drawn.bars.lines if drawn.bars else None,
        arrows=drawn.arrows,
        cautions=drawn.strokes,
        remarks=tuple(caption),
    )


def _draw_bands(
    ax: Axes,
    view: View,
    areas: list[list[Geometry]],
    fields: Sequence[Geometry],
    grounds: Sequence[PathPatch],
    edges: Sequence[Line2D],
    style: str,
) -> PathPatch:
    """``areas`` are by slice and step. They are opaque, because EPS has no transparency.

    Several would hide the fields and each other. So they darken each field's own colour, and each
    has a thin edge in the colour of its line.
    """
    every = [area for own in areas for area in own]
    whole = shapely.union_all(every)
    if len(every) == 1:
        return _patch(ax, view, whole, facecolor=_BANDS[style], zorder=1)
    shade = _patch(ax, view, whole, facecolor=str(1 - _BAND_DARKENING), zorder=1)
    for field, ground in zip(fields, grounds, strict=True):
        *colour, opacity = to_rgba(ground.get_facecolor())
        if opacity:
            darker = tuple((1 - _BAND_DARKENING) * np.array(colour))
            _patch(ax, view, cut(field, whole), facecolor=darker, zorder=1)
    for own, edge in zip(areas, edges, strict=True):
        for area in own:
            outline = _patch(
                ax, view, area, facecolor="none", edgecolor=edge.get_color(), zorder=1.1
            )
            outline.set(linewidth=_BAND_EDGE_WIDTH, linestyle=edge.get_linestyle())
    return shade


def _by_line(label: str) -> str:
    """A control character would make an SVG file invalid. A line break is meant."""
    return "".join(
        printable(c) if c != "\n" and category(c) in ("Cc", "Cn", "Cs") else c for c in label
    )


def axis_label(feature: str, unit: str | None) -> str:
    return printable(f"{feature} ({unit})" if unit and unit not in feature else feature)


def _joined(lines: Sequence[Floats]) -> Floats:
    return np.vstack([part for line in lines for part in (line, [[np.nan] * 2])])


def _guide(ax: Axes, guide: Guide, vertices: Floats, curve: Line2D) -> Line2D:
    """It is lighter than the fields' own edges, so that it is not taken for one."""
    line = Line2D(
        *vertices.T, color=curve.get_color(), lw=0.67 * curve.get_linewidth(), zorder=LINES
    )
    line.set_linestyle(_BROKEN if guide.dashed else "-")
    return ax.add_line(line)


def _names(
    ax: Axes,
    rule: Rule,
    pieces: Sequence[FieldPiece],
    style: str,
    about: Presentation,
    is_filled: bool,
    is_pale: bool,
) -> list[Name]:
    names: list[Name] = []
    for place, (code, polygon, heart) in enumerate(pieces):
        words = printable(rule.classes[code])
        if code == rule.codes[-1] and words == _NO_FIELD:
            continue
        short = printable(about.codes[code]) if about.codes else ""
        is_further = bool(names) and names[-1].code == code
        is_optional = is_further and not (about.names_fields and polygon.area > _LEAST_NAMED)
        ground = _fill(rule, code, style, is_pale) if is_filled else "none"
        ground = to_hex(ax.get_facecolor()) if ground == "none" else ground
        leader = Line2D([], [], color=ink(style), lw=0.4, zorder=LINES, solid_capstyle="butt")
        leader.set_visible(False)
        ax.add_artist(leader).set_in_layout(False)
        label = _label(ax, words, style)
        names.append(
            Name(
                code,
                place,
                heart,
                words,
                short,
                is_optional,
                about.names_fields,
                ground,
                label,
                leader,
            )
        )
    return names


def _label(ax: Axes, words: str, style: str) -> HaloedText:
    """Return a text that is hidden until it is given a place."""
    options = {"color": ink(style), "in_layout": False, "visible": False, **literal()}
    label = HaloedText(0, 0, words, ha="center", va="center", zorder=6, linespacing=1.0, **options)
    ax.add_artist(label).set_clip_on(False)
    return label


def _patch(ax: Axes, view: View, field: Geometry, **style: Any) -> PathPatch:
    path = as_path(field)
    patch = PathPatch(Path(view.in_data(path.vertices), path.codes), linewidth=0, **style)
    ax.add_artist(patch)
    patch.set_in_layout(False)
    return patch
