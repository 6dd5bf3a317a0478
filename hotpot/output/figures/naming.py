"""Write each field's name, or its code, and each guide's label, where it covers nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Transform

from hotpot.output.figures.halo import HaloedText
from hotpot.output.figures.room import CELL, Room, Spot, edge_towards
from hotpot.output.figures.style import LINES
from hotpot_core.arrays import Array

#: Journals take no text under this many points.
SMALLEST = 6.0
#: If more names than this need leader lines, the lines would tangle, and all give way to keys.
_MOST_LEADERS = 4
#: Standard codes are known to the reader, so the names give way to those sooner.
_MOST_IN_PLACE_OF_CODES = 2
_MOST_KEYS = 40
#: The share of their box that rows may cover, for words to be read beneath them.
_MOST_COVERED = 0.3
_OVER_THE_ROWS = 6
#: Words of up to this many letters are as short as a key, and are turned only as a last resort.
_SHORT = 4
#: This many points of a line's height are blank above and below most letters.
_BLANK = 2.0
#: Text is measured at this size, and may grow by this factor when it is fitted to pixels.
_MEASURED_AT, _HINTING = 40.0, 1.03


class Name(NamedTuple):
    """The name of one piece of a field, with the artists that show it."""

    #: The field's class, and the piece's place in the scene.
    code: int
    piece: int
    #: The middle of the piece, as a share of the view.
    heart: complex
    words: str
    #: The field's standard code, if it has one.
    short: str
    #: Whether it may be left out, as on a scrap of a field that is named elsewhere.
    is_optional: bool
    #: A published field's name stays in it, even over rows: elsewhere it would misname the ground.
    #: A fitted field's rows are what it shows, so its name makes way for them.
    is_published: bool
    #: The colour behind it.
    ground: str
    label: HaloedText
    leader: Line2D


class GuideLabel(NamedTuple):
    #: In shares of the view, broken by NaN.
    line: Array
    label: HaloedText


class _Setting(NamedTuple):
    """Words as they might be set, and where."""

    text: str
    font: float
    size: complex
    spot: Spot


def keys_of(keyed: Sequence[int], names: Sequence[Name]) -> dict[int, str]:
    """Number some classes, passing over any number that is a name or a code."""
    used = {words for name in names for words in (name.words, name.short)}
    numbers = (number for number in map(str, count(1)) if number not in used)
    return dict(zip(keyed[:_MOST_KEYS], numbers, strict=False))


class Namer:
    """Places words in a room, whose space they use up."""

    def __init__(self, to_data: Transform, room: Room, names: Sequence[Name], font: float) -> None:
        """``to_data`` takes shares of the view to matplotlib's data coordinates."""
        self.to_data, self.room, self.names = to_data, room, names
        self._empty_room = room
        largest = max(0.85 * font, min(SMALLEST, font))
        self.fonts = list(dict.fromkeys((largest, min(max(0.8 * largest, SMALLEST), largest))))

    def name_fields(self, keyed: Sequence[int]) -> bool:
        """Write all the names, or else all the codes. Return False if it takes keys instead."""
        if keyed:
            self._put_all(keys_of(keyed, self.names), is_last=True)
            return True
        words = {name.code: name.words for name in self.names}
        codes = {name.code: name.short or name.words for name in self.names}
        has_codes = all(name.short or len(name.words) <= _SHORT for name in self.names)
        if not has_codes:
            return self._put_all(words)
        if codes == words or not self._put_all(words, may_hide=False):
            self._put_all(codes, is_last=True)
        return True

    def _put_all(
        self, texts: Mapping[int, str], may_hide: bool = True, is_last: bool = False
    ) -> bool:
        """Give up at the first text that has no place, unless nothing else is left to try."""
        self.room, waiting, led = self._empty_room.copy(), [], []
        for name in self.names:
            name.label.set_visible(False)
            name.leader.set_visible(False)
        for name in (each for each in self.names if each.code in texts):
            setting = self._best(name, texts[name.code], self._level)
            if setting and not setting.spot.hidden:
                self._put(name, setting)
            elif not name.is_optional:
                waiting.append(name)
        is_crowded = len(waiting) > _MOST_LEADERS
        for name in waiting:
            setting = self._squeezed(name, texts[name.code])
            stays = may_hide and (name.is_published or is_crowded)
            if setting and (stays or not setting.spot.hidden):
                self._put(name, setting)
            else:
                led.append(name)
            if not is_last and len(led) > (_MOST_LEADERS if may_hide else _MOST_IN_PLACE_OF_CODES):
                return False
        # The smallest are the most easily walled in.
        for name in sorted(led, key=lambda each: self.room.area(each.piece)):
            if not self._put_somehow(name, texts[name.code], may_hide) and not is_last:
                return False
        return True

    def _put_somehow(self, name: Name, words: str, may_hide: bool) -> bool:
        tips = [self.room.in_cells(name.heart), *self.room.other_tips(name.piece)]
        if any(self._put_led(name, words, tip) for tip in tips):
            return True
        if may_hide and (setting := self._squeezed(name, words)):
            self._put(name, setting)
            return True
        return False

    def label_guides(self, guides: Sequence[GuideLabel]) -> None:
        for line, label in guides:
            size = self.fonts[-1] * size_of(label.get_text(), label)
            spot = self.room.beside(line, size)
            label.set_visible(spot is not None)
            if spot:
                self._write(label, _Setting(label.get_text(), self.fonts[-1], size, spot), "white")
                self.room.take(spot, size)

    def _squeezed(self, name: Name, words: str) -> _Setting | None:
        """Set words in their field in any way: level, turned, or touching its edges."""
        ways = [self._level, self._snug]
        if len(words) > _SHORT:
            ways[1:1] = [self._on_end, self._slanted]
        if len(words) <= _SHORT or words == name.short:
            ways.append(self._tight)
        found = []
        for way in ways:
            if setting := self._best(name, words, way):
                if not setting.spot.hidden:
                    return setting
                found.append(setting)
        return next(iter(found), None)

    def _best(
        self, name: Name, words: str, way: Callable[[int, complex, complex], Spot | None]
    ) -> _Setting | None:
        """Set words as large and as whole as will hide no rows, or else so as to hide fewest."""
        found, heart = [], self.room.in_cells(name.heart)
        for font in self.fonts:
            for text in _wrappings(words):
                size = font * size_of(text, name.label)
                if spot := way(name.piece, size, heart):
                    found.append(_Setting(text, font, size, spot))
                    if not spot.hidden:
                        return found[-1]
        return min(found, key=lambda each: each.spot.hidden, default=None)

    def _level(self, piece: int, size: complex, near: complex) -> Spot | None:
        return self.room.within(piece, size, near, is_snug=False)

    def _snug(self, piece: int, size: complex, near: complex) -> Spot | None:
        return self.room.within(piece, size, near, is_snug=True)

    def _tight(self, piece: int, size: complex, near: complex) -> Spot | None:
        """Find room for a code's letters alone, level or along a narrow field."""
        letters = size - 1j * _BLANK
        spot = self._snug(piece, letters, near)
        if (not spot or spot.hidden) and size.real > size.imag:
            turned = self.room.slanted(piece, letters, near, is_snug=True)
            if turned and not (spot and turned.hidden):
                spot = turned
        if not spot and (spot := self._snug(piece, complex(letters.imag, letters.real), near)):
            spot = spot._replace(angle=90)
        return spot if spot and self.room.is_unwritten(spot, size) else None

    def _on_end(self, piece: int, size: complex, near: complex) -> Spot | None:
        spot = self._level(piece, complex(size.imag, size.real), near)
        return spot._replace(angle=90) if spot else None

    def _slanted(self, piece: int, size: complex, near: complex) -> Spot | None:
        return self.room.slanted(piece, size, near) if size.real > 2 * size.imag else None

    def _put(self, name: Name, setting: _Setting) -> None:
        self._write(name.label, setting, name.ground)
        self.room.take(setting.spot, setting.size)

    def _put_led(self, name: Name, words: str, tip: complex) -> bool:
        font = self.fonts[-1]
        named, found = [each.piece for each in self.names], []
        for text in _wrappings(words)[:3]:
            size = font * size_of(text, name.label)
            if spot := self.room.led(size, tip, named):
                found.append(_Setting(text, font, size, spot))
        if not found:
            return False
        best = min(found, key=lambda each: abs(each.spot.centre - tip))
        self._write(name.label, best, name.ground)
        self.room.take(best.spot, best.size, tip)
        start = complex(edge_towards(np.array(best.spot.centre), best.size, tip))
        ends = zip(self._in_data(start), self._in_data(tip), strict=True)
        name.leader.set_data(*ends)
        name.leader.set_visible(True)
        return True

    def _write(self, label: HaloedText, setting: _Setting, ground: str) -> None:
        centre, hidden, angle = setting.spot
        label.set_text(setting.text)
        label.set_fontsize(setting.font)
        label.set_position(self._in_data(centre))
        label.set_rotation(angle)
        label.set_visible(True)
        # A few rows are seen over the words. A mass of them would bury the words.
        is_buried = hidden > _MOST_COVERED * setting.size.real * setting.size.imag / CELL**2
        label.halo = ground if is_buried else None
        label.set_zorder(_OVER_THE_ROWS if is_buried or not hidden else LINES)

    def _in_data(self, centre: complex) -> tuple[float, float]:
        share = self.room.as_share(centre)
        across, up = self.to_data.transform((share.real, share.imag))
        return float(across), float(up)


@lru_cache(maxsize=1024)
def _wrappings(words: str) -> list[str]:
    """Return the words on one line, and then on more and more, broken at spaces and hyphens."""
    parts, forms = re.split(r"(?<= )|(?<=\w\w-)", words), []
    for width in (len(words), 2 * len(words) // 3, len(words) // 2, len(words) // 3, 1):
        lines = parts[:1]
        for part in parts[1:]:
            if len((lines[-1] + part).rstrip()) <= width:
                lines[-1] += part
            else:
                lines.append(part)
        forms.append("\n".join(line.rstrip() for line in lines))
    return list(dict.fromkeys(forms))


def size_of(text: str, label: Text) -> complex:
    """Return the width and height that a text has in the label's font, at a size of one point."""
    font = label.get_fontproperties()
    return _measured(text, tuple(font.get_family()), font.get_style(), font.get_weight())


@lru_cache(maxsize=4096)
def _measured(text: str, family: tuple[str, ...], style: Any, weight: str | int) -> complex:
    font = FontProperties(family=list(family), style=style, weight=weight, size=_MEASURED_AT)
    sample = Text(text=text, fontproperties=font, linespacing=1.0, parse_math=False, usetex=False)
    sample.set_figure(_sheet())
    box = sample.get_window_extent()
    return complex(box.width, box.height) * _HINTING / _MEASURED_AT


@cache
def _sheet() -> Figure:
    return FigureCanvasAgg(Figure((1, 1), dpi=72)).figure
