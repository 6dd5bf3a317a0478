"""Place the fields' names and the legend where they cover nothing."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation

from hotpot.output.figures.legend import Entry, add_legend
from hotpot.output.figures.room import CELL, Room, Scene, Spot

#: Journals take no text under 6 points. Axes this many points wide get text of the usual size.
_SMALLEST, _FULL_WIDTH = 6.0, 320
#: If more names than this do not fit, leader lines would tangle, and they get keys.
_MOST_LEADERS = 3
_MOST_INSIDE, _MOST_KEYS, _KEY_LENGTH = 6, 40, 60
_INSIDE: tuple[Any, ...] = (
    *("upper right", "upper left", "lower left", "lower right"),
    *("center right", "center left", "lower center", "upper center"),
)


class Name(NamedTuple):
    """A field's name, with the artists that show it."""

    code: int
    words: str
    label: Text
    leader: Line2D


class Arranger(Artist):
    """Draws nothing, but arranges again if the axes have changed size and nothing was retouched."""

    def __init__(
        self,
        ax: Axes,
        scene: Scene,
        names: Sequence[Name],
        entries: Sequence[Entry],
        notes: list[str],
    ) -> None:
        super().__init__()
        self.ax, self.scene, self.names, self.entries, self.notes = ax, scene, names, entries, notes
        self.set(zorder=-100, in_layout=False)
        self._ceded, self._renderer = 0.0, None
        self.arrange()
        self._root.add_artist(self)

    @property
    def _root(self) -> Figure:
        figure = self.ax.get_figure(root=True)
        assert figure
        return figure

    def draw(self, renderer: Any) -> None:
        if self.ax not in self._root.axes or self._state() != self._left_as:
            return
        if abs(self._size(self.ax.bbox) - self._arranged_at) > CELL:
            self._renderer = renderer  # text would be measured with its last one, at another dpi
            self.arrange()
            self._renderer = None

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

    def arrange(self) -> None:
        """Keys lengthen the legend, and a legend below the axes leaves less room for names."""
        keyed: list[Name] = []
        if legend := self.ax.get_legend():
            legend.remove()
        self._cede(0)
        room = self._room()
        usual = FontProperties(size=matplotlib.rcParams["legend.fontsize"]).get_size_in_points()
        self._font = max(
            usual * min(room.shape[1] * CELL / _FULL_WIDTH, 1), min(_SMALLEST + 1, usual)
        )
        if not self._legend_inside(room):
            self._legend_below(keyed)
            room = self._room()
        while len(misfits := self._place_names(room, keyed)) > len(keyed):
            self._legend_below(keyed := misfits)
            room = self._room()
        self._arranged_at, self._left_as = self._size(self.ax.bbox), self._state()

    def _room(self) -> Room:
        if engine := self._root.get_layout_engine():
            engine.execute(self._root)
        self.ax.apply_aspect()
        size = self._size(self.ax.bbox)
        return Room(self.scene, size.real, size.imag)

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
        chosen = matplotlib.rcParams["legend.loc"]
        for place in _INSIDE if chosen == "best" else [chosen, *_INSIDE]:
            legend.set_loc(place)
            box = (
                legend.get_window_extent(self._renderer)
                .padded(2)
                .transformed(self.ax.transAxes.inverted())
            )
            under = room.cells(*box.extents) if legend.get_visible() else (slice(0), slice(0))
            shown = room.classes[under]
            is_clear = not (room.is_taken[under].any() or room.is_marked[under].any())
            # It must not straddle a triangle's side, nor hide most of a field.
            is_clear &= not shown.size or (
                shown.min() == shown.max()
                and shown.min() >= 0
                and 2 * shown.size < (room.classes == shown.min()).sum()
                and max(box.width, box.height) < 1
            )
            if is_clear:
                room.is_taken[under] = True
                return True
        return False

    def _legend_below(self, keyed: list[Name]) -> None:
        keys: list[Entry] = [
            (f"{number}  {textwrap.shorten(name.words, _KEY_LENGTH, placeholder='…')}", ())
            for number, name in enumerate(keyed[:_MOST_KEYS], 1)
        ]
        unnamed = len(keyed) - len(keys)
        note = "; ".join(self.notes + [f"{unnamed} small fields are not named"] * bool(unnamed))
        entries = [*self.entries, *keys]
        if old := self.ax.get_legend():
            old.remove()
        self._cede(0)
        self._room()
        whole = self.ax.get_tightbbox(self._renderer)
        assert whole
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
            else min(self._font, max(0.8 * self._font, _SMALLEST))
        )
        for columns in range(min(len(entries), _MOST_INSIDE) or 1, 0, -1):
            legend = add_legend(self.ax, entries, note, fontsize=font, ncols=columns, **where)
            if legend.get_window_extent(self._renderer).width <= width:
                break
        if not self._root.get_layout_engine():
            self._cede(self._shortfall(legend))

    def _shortfall(self, legend: Legend) -> float:
        """Return how far a legend hangs below its axes' part of the figure, as a share of that."""
        spec, page = self.ax.get_subplotspec(), self._root.bbox
        rows = spec.get_gridspec().nrows if spec else 1
        floor = page.y0 + page.height * (1 - spec.rowspan.stop / rows) if spec else page.y0
        short = (floor + 2 - legend.get_window_extent(self._renderer).y0) / page.height
        return float(min(max(short, 0), self.ax.get_position().height / 2))

    # The names

    def _place_names(self, room: Room, keyed: list[Name]) -> list[Name]:
        """Return the names that need a key. If there are no more than have one, all are placed."""
        hearts = {name.code: room.heart(name.code) for name in self.names}
        for name in self.names:
            name.label.set_visible(False)
            name.leader.set_visible(False)
        seen = {name: heart for name in self.names if (heart := hearts[name.code]) is not None}
        misfits = [
            name
            for name, heart in seen.items()
            if name in keyed or not self._put(room, name, name.words, heart, is_led=False)
        ]
        if not keyed and len(misfits) <= _MOST_LEADERS:
            misfits = [n for n in misfits if not self._put(room, n, n.words, seen[n], is_led=True)]
        for number, name in enumerate(keyed[:_MOST_KEYS] if len(misfits) <= len(keyed) else (), 1):
            with suppress(KeyError):  # a sliver may be out of view at this size
                key, heart = str(number), seen[name]
                _ = self._put(room, name, key, heart, False, True) or self._put(
                    room, name, key, heart, True, True
                )
        return misfits

    def _put(
        self,
        room: Room,
        name: Name,
        words: str,
        heart: complex,
        is_led: bool,
        may_hide: bool = False,
    ) -> bool:
        """Write words in their field or at the end of a line, as large and as whole as will fit."""
        label, found = name.label, list[tuple[Spot, complex, str, float]]()
        widths = (len(words), 2 * len(words) // 3, 1)
        forms = dict.fromkeys(
            textwrap.fill(words, max(w, 1), break_long_words=False) for w in widths
        )
        largest = max(0.85 * self._font, min(_SMALLEST, self._font))
        for font in dict.fromkeys((largest, min(max(0.8 * largest, _SMALLEST), largest))):
            for form in forms:
                label.set(text=form, fontsize=font, visible=True)
                size = self._size(label.get_window_extent(self._renderer))
                if (
                    spot := room.anywhere(size, heart)
                    if is_led
                    else room.within(name.code, size, heart)
                ):
                    found.append((spot, size, form, font))
                if found and not found[-1][0].hidden:
                    break
            else:
                continue
            break
        best = min(found, key=lambda each: each[0].hidden, default=None)
        if best is None or (best[0].hidden and not may_hide):
            label.set_visible(False)
            return False
        (centre, _), size, form, font = best
        label.set(text=form, fontsize=font, position=self._in_data(room, centre))
        room.take(centre, size, heart if is_led else None)
        if is_led:
            way, half = heart - centre, size / (2 * CELL) + 1 + 1j
            start = centre + way / max(abs(way.real) / half.real, abs(way.imag) / half.imag, 1)
            ends = zip(self._in_data(room, start), self._in_data(room, heart), strict=True)
            name.leader.set(data=tuple(ends), visible=True)
        return True

    def _in_data(self, room: Room, centre: complex) -> tuple[float, float]:
        share = room.as_share(centre)
        across, up = (self.ax.transAxes - self.ax.transData).transform((share.real, share.imag))
        return float(across), float(up)
