"""Lettered panels that share one legend, one weight of line and one setting of type.

Lengths are in inches. The panels are placed by arithmetic, because a layout engine would measure
every panel again for each one that is added.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from hotpot.data.marking import Marking
from hotpot.measuring.wording import printable
from hotpot.output.figures.boundary import OF_MARKS, BoundaryPlot
from hotpot.output.figures.legend import Entry, add_colour_bar, add_legend
from hotpot.output.figures.marks import CAUTIONED, count_of, names_in
from hotpot.output.figures.style import literal, use_real_fonts
from hotpot_core import InputError
from hotpot_core.arrays import Pair

#: A journal's column and its page, and the most height that a page has.
_COLUMN, _PAGE, PAGE_HEIGHT = 3.35, 7.0, 9.5
MOST_ON_A_PAGE = 12
#: A panel with its margins is at least this wide, if the plate is; and its axes have this shape.
_NARROWEST, _ASPECT = 2.2, 0.88
_SMALLEST_AXES = 0.7
#: Round each panel's axes, for its letter, ticks and labels.
_LEFT, _RIGHT, _HEAD, _FOOT = 0.56, 0.15, 0.2, 0.38
_GAP, _BAR, _BAR_LABELS = 0.06, 0.1, 0.36
#: Text is a little wider at some resolutions than it was measured to be.
_FULLEST_LINE = 0.96
#: In points.
_TYPE, _SMALLEST_TYPE, _LINE = 7.0, 6.0, 0.6
_SETTINGS: Any = {
    "font.size": _TYPE,
    **dict.fromkeys(("axes.labelsize", "xtick.labelsize", "ytick.labelsize"), _TYPE),
    "legend.fontsize": _TYPE,
    "axes.labelpad": 2,
    "axes.linewidth": _LINE,
    "lines.linewidth": _LINE,
}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], BoundaryPlot]
    #: Its place in the whole plate, which may run over several pages.
    number: int
    is_alone: bool = False

    @property
    def letter(self) -> str:
        lap, letter = divmod(self.number, len(ascii_lowercase))
        return "" if self.is_alone else f"({ascii_lowercase[letter] * (lap + 1)})"


@dataclass(frozen=True)
class Plate:
    figure: Figure
    panels: tuple[BoundaryPlot, ...]
    legend: Legend | None
    colorbar: Colorbar | None
    #: Which diagram has which letter.
    caption: str


def draw_plate(
    figure: Figure | None,
    panels: Sequence[Panel],
    marking: Marking | None,
    style: str,
    size: Pair | None,
) -> Plate:
    """With no size, it has a journal's width, and the height that its panels need."""
    width = size[0] if size else _COLUMN if len(panels) == 1 else _PAGE
    columns = _columns(len(panels), width, size[1] if size else None)
    rows = math.ceil(len(panels) / columns)
    tall = _ASPECT * (width / columns - _LEFT - _RIGHT)
    if size:
        tall = (size[1] - _GAP) / rows - _HEAD - _FOOT
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
    figure.set_layout_engine("none")
    use_real_fonts(figure)
    with matplotlib.rc_context(_SETTINGS):
        # The legends' heights are known only once they are drawn.
        while min(tall, width / columns - _LEFT - _RIGHT) >= _SMALLEST_AXES:
            figure.clear()
            sheet = _Sheet(figure, width, columns, tall)
            plate = sheet.fill(panels, marking, style)
            if not size or sheet.used <= size[1]:
                sheet.trim(size[1] if size else sheet.used)
                return plate
            tall -= (sheet.used - size[1] + _GAP) / rows
    raise InputError(
        f"The plate is too small for {len(panels)} panels and their legends. Give it a larger "
        "size, or none, or name fewer diagrams."
    )


def in_pages(panels: Sequence[Panel]) -> list[Sequence[Panel]]:
    """Share the panels evenly among as few pages as will hold them."""
    each = math.ceil(len(panels) / math.ceil(len(panels) / MOST_ON_A_PAGE))
    return [panels[start : start + each] for start in range(0, len(panels), each)]


def _columns(count: int, width: float, height: float | None) -> int:
    """Fill a given height with the largest panels, or else keep the grid nearly square."""
    if height:
        return max(range(1, count + 1), key=lambda n: min(width / n, height / math.ceil(count / n)))
    most = max(int(width / _NARROWEST), 1)
    return count if count <= most else min(most, math.ceil(count**0.5))


def _caption(panels: Sequence[Panel], drawn: Sequence[BoundaryPlot]) -> str:
    """What the marks of several panels mean is said once, at the end."""
    counts, parts = Counter(each for own in drawn for each in own.remarks), []
    for panel, own in zip(panels, drawn, strict=True):
        codes = "; ".join(f"{code}, {name}" for code, name in sorted(own.codes.items()))
        parts += [panel.letter, f"{panel.title}.", codes and f"{codes}."]
        parts += [each for each in own.remarks if counts[each] == 1 or each not in OF_MARKS]
    return " ".join(filter(None, [*parts, *(each for each in OF_MARKS if counts[each] > 1)]))


class _Sheet:
    """A figure that is filled from the top, and then cut to length."""

    def __init__(self, figure: Figure, width: float, columns: int, tall: float) -> None:
        self.figure, self.width, self.columns, self.tall = figure, width, columns, tall
        # Until it is cut, every axes hangs from the top, with room below for a legend.
        self.height = tall + PAGE_HEIGHT
        figure.set_size_inches(width, self.height)
        self.used = 0.0
        #: The left, the depth of the top, the width and the height of each axes.
        self.boxes: dict[Axes, tuple[float, float, float, float]] = {}

    def fill(self, panels: Sequence[Panel], marking: Marking | None, style: str) -> Plate:
        cell, row = self.width / self.columns, _HEAD + self.tall + _FOOT
        # With all the axes there first, the names in all of them are placed once, together.
        grid = [divmod(place, self.columns) for place in range(len(panels))]
        axes = [
            self._axes(cell * across + _LEFT, row * down + _HEAD, cell - _LEFT - _RIGHT, self.tall)
            for down, across in grid
        ]
        drawn = list(map(self._panel, axes, panels))
        for start in range(0, len(panels), self.columns):
            own = slice(start, start + self.columns)
            for ax in axes[own]:
                left, _, wide, tall = self.boxes[ax]
                self.boxes[ax] = left, self.used + _HEAD, wide, tall
            self.used += row + max(map(self._overhang, drawn[own]))
        bar = legend = None
        if marking and marking.numbers is not None:
            bar = self._colour_bar(marking, style)
        entries = _shared_entries(drawn, marking) if marking else []
        title = printable(marking.title) if marking and entries and not bar else ""
        if strokes := next((each.cautions for each in drawn if each.cautions), None):
            entries.append((CAUTIONED, (strokes,)))
        if entries:
            legend = self._legend(entries, title)
        self._list_keys(panels, drawn)
        self.used += _GAP
        caption = _caption(panels, drawn)
        return Plate(self.figure, tuple(drawn), legend, bar, caption)

    def _overhang(self, panel: BoundaryPlot) -> float:
        """Return how far a panel's own legend, as of its covariates, hangs below its margin."""
        panel.finish()
        legend = panel.ax.get_legend()
        if not (legend and legend.get_visible()):
            return 0.0
        depth = (panel.ax.bbox.y1 - legend.get_window_extent().y0) / self.figure.dpi
        return max(depth - self.tall - _FOOT, 0.0)

    def trim(self, height: float) -> None:
        self.figure.set_size_inches(self.width, height)
        for ax, (left, depth, wide, tall) in self.boxes.items():
            bottom = height - depth - tall
            ax.set_position((left / self.width, bottom / height, wide / self.width, tall / height))
            ax.set_in_layout(True)  # which set_position turns off, and a tight crop needs

    def _axes(self, left: float, depth: float, wide: float, tall: float) -> Axes:
        box = left / self.width, 1 - tall / self.height, wide / self.width, tall / self.height
        ax = self.figure.add_axes(box)
        # Ticks are made as the figure is saved, when the plate's settings no longer hold.
        ax.tick_params(labelsize=_TYPE, width=_LINE, pad=1.5, length=2.5)
        self.boxes[ax] = left, depth, wide, tall
        return ax

    def _panel(self, ax: Axes, panel: Panel) -> BoundaryPlot:
        drawn = panel.draw(ax)
        for line in (drawn.curve, drawn.dashed, *drawn.edges, *drawn.guides):
            line.set_linewidth(_LINE)
        # A fixed place for each saves measuring the ticks whenever the figure is drawn.
        ax.set_title("", y=1)
        ax.xaxis.set_label_coords(0.5, -0.19 / self.tall)
        ax.set_anchor("N")
        if panel.letter:
            ax.annotate(
                panel.letter,
                (0, 1),
                (-72 * (_LEFT - _GAP), 4),
                "axes fraction",
                "offset points",
                fontweight="bold",
            )
        return drawn

    def _list_keys(self, panels: Sequence[Panel], drawn: Sequence[BoundaryPlot]) -> None:
        """Write the keys of all panels as one paragraph, so that none lengthens its own row."""
        phrases = []
        for panel, each in zip(panels, drawn, strict=True):
            if own := [f"{number} {words};" for number, words in each.keys]:
                own[0] = f"{panel.letter} {own[0]}".lstrip()
                own[-1] = own[-1].removesuffix(";") + ".  "
                phrases += own
        if not phrases:
            return
        ax = self._axes(_GAP, self.used + _GAP, self.width - 2 * _GAP, _GAP)
        ax.set_axis_off()
        text = ax.text(0, 1, "", va="top", fontsize=_SMALLEST_TYPE, **literal())
        lines = phrases[:1]
        for phrase in phrases[1:]:
            text.set_text(longer := f"{lines[-1]} {phrase}")
            if text.get_window_extent().width <= _FULLEST_LINE * ax.bbox.width:
                lines[-1] = longer
            else:
                lines.append(phrase)
        text.set_text("\n".join(lines))
        self.used += _GAP + text.get_window_extent().height / self.figure.dpi

    def _colour_bar(self, marking: Marking, style: str) -> Colorbar:
        wide = min(_COLUMN, 0.7 * self.width)
        ax = self._axes((self.width - wide) / 2, self.used + _GAP, wide, _BAR)
        self.used += _GAP + _BAR + _BAR_LABELS
        return add_colour_bar(ax, marking, style, cax=ax, orientation="horizontal")

    def _legend(self, entries: list[Entry], title: str) -> Legend:
        ax = self._axes(0, self.used, self.width, _GAP)
        ax.set_axis_off()
        where = {"loc": "upper center", "frameon": False, "fontsize": _TYPE, "borderaxespad": 0}
        for columns in range(len(entries), 0, -1):
            legend = add_legend(ax, entries, title, ncols=columns, **where)
            wide, tall = (side / self.figure.dpi for side in legend.get_window_extent().size)
            if wide <= self.width:
                break
        self.used += tall
        return legend


def _shared_entries(drawn: Sequence[BoundaryPlot], marking: Marking) -> list[Entry]:
    """Return an entry for each mark that any panel shows, in the marking's order."""
    shown = {
        str(group.get_label()): group for each in drawn for group in each.points if count_of(group)
    }
    labels = {words: words.replace("$", r"\$") for words in names_in(marking).values()}
    return [(words, (shown[label],)) for words, label in labels.items() if label in shown]
