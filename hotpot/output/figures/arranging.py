"""Place the fields' names and the legend where they cover nothing."""

import textwrap
from collections.abc import Sequence
from typing import Any, cast

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from hotpot.output.figures.legend import Entry, add_legend
from hotpot.output.figures.naming import SMALLEST, GuideLabel, Name, Namer, keys_of, size_of
from hotpot.output.figures.room import CELL, NO_PIECE, Room, Scene

#: Axes this many points wide get text of the usual size.
_FULL_WIDTH = 320
_MOST_INSIDE, _KEY_LENGTH = 6, 60
_INSIDE: tuple[Any, ...] = (
    *("upper right", "upper left", "lower left", "lower right"),
    *("center right", "center left", "lower center", "upper center"),
)


class Arranger(Artist):
    """Draws nothing, but arranges again if the axes have changed size and nothing was retouched."""

    def __init__(
        self,
        ax: Axes,
        scene: Scene,
        names: Sequence[Name],
        entries: Sequence[Entry],
        notes: list[str],
        guides: Sequence[GuideLabel] = (),
        lists_keys: bool = True,
    ) -> None:
        super().__init__()
        self.ax, self.scene, self.names, self.entries, self.notes = ax, scene, names, entries, notes
        self.guides, self._to_data = (
            guides,
            cast(Transform, (ax.transScale + ax.transLimits).inverted().frozen()),
        )
        #: If not, the keys are left for a plate to list.
        self._lists_keys = lists_keys
        own = [each.label for each in names] + [each.label for each in guides]
        self._frame_texts = [text for text in ax.texts if text not in own]
        self.set(zorder=-100, in_layout=False)
        self._ceded, self._renderer = 0.0, None
        #: Whether the legend is below the axes, and the classes that have keys in it.
        self._is_below, self._keyed = False, list[int]()
        #: The size of the axes when everything was placed, or None if that is still to do.
        self._arranged_at: complex | None = None
        self._left_as: list[Any] = []
        self._has_legend = False
        self._root.add_artist(self)
        usual = FontProperties(size=matplotlib.rcParams["legend.fontsize"])
        self._usual_font = usual.get_size_in_points()
        self._font = self._font_for(self._size(ax.bbox).real)
        # Under a layout engine, a panel's size is not known until the others are there.
        if len(self._root.axes) == 1 or not _has_engine(self._root):
            self.finish()
        else:
            self._has_legend = True
            add_legend(ax, entries, "\n".join(notes), fontsize=self._font, loc="upper right")

    @property
    def _root(self) -> Figure:
        figure = self.ax.get_figure(root=True)
        assert figure
        return figure

    def draw(self, renderer: Any) -> None:
        if not (self._is_untouched() and self._is_out_of_date()):
            return
        panels = self._panels()
        for each in panels:
            each._renderer = renderer  # text would be measured with its last one, at another dpi
        _settle(self._root, panels, is_laid_out=True)
        for each in panels:
            each._renderer = None

    def finish(self) -> None:
        """Place the names now, if they are waiting for the figure to be drawn."""
        if self._arranged_at is None:
            _settle(self._root, self._panels(), is_laid_out=False)

    def _panels(self) -> list["Arranger"]:
        """Return those that must be arranged with this one, since a layout engine ties them."""
        if not _has_engine(self._root):
            return [self]
        every = [each for each in self._root.artists if isinstance(each, Arranger)]
        return [each for each in every if each._is_untouched()]

    def _is_untouched(self) -> bool:
        if self.ax not in self._root.axes:
            return False
        return self._arranged_at is None or self._state() == self._left_as

    def _is_out_of_date(self) -> bool:
        self.ax.apply_aspect()
        return self._arranged_at is None or abs(self._size(self.ax.bbox) - self._arranged_at) > CELL

    def _state(self) -> list[Any]:
        legend, labels = self.ax.get_legend(), (name.label for name in self.names)
        texts: list[Any] = (
            [(t.get_text(), t.get_fontsize(), t.get_visible()) for t in legend.get_texts()]
            if legend
            else []
        )
        texts += [(t.get_text(), t.get_fontsize(), t.get_position()) for t in labels]
        own = legend and (legend, legend.get_visible(), legend.get_title().get_text())
        return [own, self.ax.get_xlim(), self.ax.get_ylim(), *texts]

    def _size(self, box: Bbox) -> complex:
        return complex(box.width, box.height) * 72 / self._root.dpi

    def _font_for(self, width: float) -> float:
        usual = self._usual_font
        return max(usual * min(width / _FULL_WIDTH, 1), min(SMALLEST + 1, usual))

    def start_again(self) -> bool:
        """Take the legend away. Return whether it was below the axes."""
        was_below = self._is_below
        if legend := self.ax.get_legend():
            legend.remove()
        elif self._has_legend:  # it was removed before the figure was first drawn
            self.entries, self.notes = [], []
        self._cede(0)
        self._is_below, self._keyed, self._arranged_at = False, [], None
        return was_below

    def arrange(self) -> bool:
        """Place everything, or else return True: the legend below the axes needs more room."""
        if not self._is_out_of_date():
            return False
        self._arranged_at, size = None, self._size(self.ax.bbox)
        room = Room(self.scene, size.real, size.imag)
        for text in self._frame_texts:
            self._keep_off(room, text)
        if not self._is_below:
            self._font = self._font_for(size.real)
            if not self._legend_inside(room):
                self._legend_below()
                return True
        namer = Namer(self._to_data, room, self.names, self._font)
        if not namer.name_fields(self._keyed):
            self._keyed = sorted({name.code for name in self.names})
            self._legend_below()
            return True
        namer.label_guides(self.guides)
        self._arranged_at, self._left_as = size, self._state()
        return False

    def _keep_off(self, room: Room, text: Text) -> None:
        box = text.get_window_extent(self._renderer).padded(2 * self._root.dpi / 72)
        under = room.cells(*box.transformed(self.ax.transAxes.inverted()).extents)
        # The upright box round a slanting label reaches into the triangle, though its words do not.
        room.is_taken[under] |= room.pieces[under] == NO_PIECE
        room.is_written[under] |= room.pieces[under] == NO_PIECE

    def _cede(self, share: float) -> None:
        """With no layout engine to do it, raise the axes' foot by a share of the figure."""
        if share != self._ceded:
            left, bottom, right, top = self.ax.get_position(original=True).extents
            self.ax.set_position(Bbox.from_extents(left, bottom + share - self._ceded, right, top))
            self.ax.set_in_layout(True)
            self._ceded = share

    # The legend

    def _legend_inside(self, room: Room) -> bool:
        if len(self.entries) > _MOST_INSIDE:
            return False
        legend = add_legend(self.ax, self.entries, "\n".join(self.notes), fontsize=self._font)
        if not legend.get_visible():
            return True
        chosen = matplotlib.rcParams["legend.loc"]
        for place in _INSIDE if chosen == "best" else [chosen, *_INSIDE]:
            legend.set_loc(place)
            box = (
                legend.get_window_extent(self._renderer)
                .padded(2)
                .transformed(self.ax.transAxes.inverted())
            )
            under = room.cells(*box.extents)
            shown = room.pieces[under]
            is_clear = not (room.is_taken[under].any() or room.is_marked[under].any())
            # It must not straddle a triangle's side, nor hide most of a field.
            is_clear &= not shown.size or (
                shown.min() == shown.max()
                and shown.min() >= 0
                and 2 * shown.size < (room.pieces == shown.min()).sum()
                and max(box.width, box.height) < 1
            )
            if is_clear:
                room.write(under)
                return True
        return False

    @property
    def keys(self) -> list[tuple[int, str]]:
        """If the names do not all fit, the number that stands in each field, and its name."""
        # Once the names are placed, a key that found no room is not listed.
        shown = (n for n in self.names if self._arranged_at is None or n.label.get_visible())
        words = {name.code: name.words for name in shown}
        return [
            (int(number), textwrap.shorten(words[code], _KEY_LENGTH, placeholder="…"))
            for code, number in keys_of(self._keyed, self.names).items()
            if code in words
        ]

    @property
    def codes(self) -> dict[str, str]:
        """The name of each field that is shown by its code."""
        shown = (name for name in self.names if name.label.get_visible())
        return {
            name.short: name.words
            for name in shown
            if name.short != name.words and name.label.get_text().split() == name.short.split()
        }

    def _legend_below(self) -> None:
        if not (self._lists_keys or self.entries or self.notes):
            return
        self._is_below = True
        keys: list[Entry] = [(f"{number}  {words}", ()) for number, words in self.keys]
        unnamed = len(self._keyed) - len(keys)
        note = "; ".join(self.notes + [f"{unnamed} fields are not named"] * bool(unnamed))
        entries = [*self.entries, *keys] if self._lists_keys else list(self.entries)
        if old := self.ax.get_legend():
            old.remove()
        self._cede(0)
        self.ax.apply_aspect()
        below = [self.ax.xaxis.get_tightbbox(self._renderer)]
        below += [text.get_window_extent(self._renderer) for text in self._frame_texts]
        whole = Bbox.union([self.ax.bbox, *filter(None, below)])
        drop = ScaledTranslation(
            0, (whole.y0 - self.ax.bbox.y0) / self._root.dpi, self._root.dpi_scale_trans
        )
        where = {"bbox_to_anchor": (0.5, 0), "bbox_transform": self.ax.transAxes + drop}
        where |= {
            "loc": "upper center",
            "frameon": False,
            "borderaxespad": 0.2,
            "labelspacing": 0.3,
        }
        middle, page = self.ax.bbox.intervalx.mean(), self._root.bbox
        width = min(2 * min(middle - page.x0, page.x1 - middle), 1.25 * self.ax.bbox.width)
        font = (
            self._font
            if len(entries) <= _MOST_INSIDE
            else min(self._font, max(0.8 * self._font, SMALLEST))
        )
        most = min(len(entries), _MOST_INSIDE) or 1
        if self.names and entries:  # making a legend is slow, so pass over those that cannot fit
            lengths = sorted(font * size_of(text, self.names[0].label).real for text, _ in entries)
            while most > 1 and lengths[-1] + sum(lengths[: most - 1]) > width * 72 / self._root.dpi:
                most -= 1
        for columns in range(most, 0, -1):
            legend = add_legend(self.ax, entries, note, fontsize=font, ncols=columns, **where)
            if legend.get_window_extent(self._renderer).width <= width:
                break
        if not _has_engine(self._root):
            self._cede(self._shortfall(legend))

    def _shortfall(self, legend: Legend) -> float:
        """Return how far a legend hangs below its axes' part of the figure, as a share of that."""
        spec, page = self.ax.get_subplotspec(), self._root.bbox
        rows = spec.get_gridspec().nrows if spec else 1
        floor = page.y0 + page.height * (1 - spec.rowspan.stop / rows) if spec else page.y0
        short = (floor + 2 - legend.get_window_extent(self._renderer).y0) / page.height
        return float(min(max(short, 0), self.ax.get_position().height / 2))


def _has_engine(figure: Figure) -> bool:
    engine = figure.get_layout_engine()
    return engine is not None and not isinstance(engine, PlaceHolderLayoutEngine)


def _settle(figure: Figure, arrangers: Sequence[Arranger], is_laid_out: bool) -> None:
    """Arrange panels together, since laying a figure out costs as much for one as for all.

    Keys lengthen a legend, and a legend below its axes leaves less room for names.
    """
    engine = figure.get_layout_engine()
    had_legends_below = [each.start_again() for each in arrangers]
    has_moved = any(had_legends_below) or not is_laid_out
    while True:
        if engine and has_moved:
            engine.execute(figure)
        asked_for_room = [each.arrange() for each in arrangers]
        if not (has_moved := any(asked_for_room)):
            return
