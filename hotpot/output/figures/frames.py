"""The frame of a figure, with its ticks and labels: a box, or a triangle."""

from copy import copy
from functools import lru_cache, partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    FuncFormatter,
    Locator,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
)

from hotpot.output.figures.naming import SMALLEST
from hotpot.output.figures.style import LINES
from hotpot.rules import Names, axis_of
from hotpot.rules.axes import off_axes
from hotpot_core.arrays import Floats

#: Ticks on a log axis are written out between these, and otherwise as powers of ten.
_PLAIN = (1e-4, 1e5)
_MOST_TICKS = 12
_HEIGHT = 3**0.5 / 2


def draw_box(ax: Axes, axes: Names, ends: Floats, labels: list[str], text: dict[str, Any]) -> None:
    limits, scales = np.array(off_axes(ends, axes)), [axis_of(name) for name in axes]
    for setter, scale in zip((ax.set_xscale, ax.set_yscale), scales, strict=True):
        setter(scale.scale, **({"linear_width": scale.cofactor} if scale.scale == "asinh" else {}))
    ax.set(xlim=limits[0], ylim=limits[1])
    sizes = [
        np.abs(own).clip(scale.cofactor * (scale.scale == "asinh"))
        for own, scale in zip(limits, scales, strict=True)
        if scale.scale != "linear"
    ]
    # One way of writing numbers serves the whole figure.
    is_plain = all(_PLAIN[0] <= own.min() and own.max() < _PLAIN[1] for own in sizes)
    for place, (axis, scale) in enumerate(zip((ax.xaxis, ax.yaxis), scales, strict=True)):
        axis.set_label_text(labels[place], **text)
        if scale.scale == "linear":
            if place == 0 and np.abs(limits[0]).max() >= _PLAIN[1]:  # or long numbers would collide
                axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            continue
        axis.set_minor_formatter(NullFormatter())  # or over a short range they would collide
        axis.set_major_formatter(FuncFormatter(partial(_number, is_plain)))
        axis.set_major_locator(_RoundTicks(axes[place], is_plain))
        ax.add_artist(_MinorTicks(axis))


class _MinorTicks(Artist):
    """An axis's minor ticks as one line of markers. Each tick of matplotlib's is five artists,
    and those of log axes would take longer to draw than all the rest of a plate."""

    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self.axis, self.locator, self.unused = axis, axis.get_minor_locator(), NullLocator()
        axis.set_minor_locator(self.unused)
        self.set(zorder=axis.get_zorder(), in_layout=False)

    def draw(self, renderer: Any) -> None:
        if self.axis.get_minor_locator() is not self.unused:  # the user has chosen others
            return
        if not (self.axis.get_visible() and self.axis.axes.axison):
            return
        low, high = sorted(self.axis.get_view_interval())
        places = np.setdiff1d(self.locator(), self.axis.get_majorticklocs())
        places = places[(low <= places) & (places <= high)]
        [pattern] = self.axis.get_minor_ticks(1)  # which follows tick_params
        for side, own in enumerate((pattern.tick1line, pattern.tick2line)):
            line, sides = copy(own), np.full(len(places), side)
            line.set_data(*((places, sides) if isinstance(self.axis, XAxis) else (sides, places)))
            line.draw(renderer)


class _RoundTicks(Locator):
    """Round numbers on a log or asinh axis, as many as its length has room for."""

    def __init__(self, name: str, is_plain: bool) -> None:
        self.name, self.is_plain = name, is_plain

    def __call__(self) -> Any:
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        digits = max(len(f"{float(f'{end:.0e}'):g}") for end in (low, high)) if self.is_plain else 3
        # matplotlib allows a label three ems across, which is four digits and a gap.
        is_across = isinstance(self.axis, XAxis)
        count = self.axis.get_tick_space() * (4 / max(digits, 3.5) if is_across else 1.3)
        return _round_ticks(self.name, low, high, min(max(count, 3), _MOST_TICKS))

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        usual = LogLocator() if self.name == "log" else Locator()
        usual.axis = self.axis
        return usual.nonsingular(v0, v1)


@lru_cache(maxsize=256)
def _round_ticks(name: str, low: float, high: float, count: float) -> tuple[float, ...]:
    """Return the densest series of round numbers that are 1/count of the axis apart."""
    scale = axis_of(name)
    room = (scale.forward(high) - scale.forward(low)) / count
    top = int(np.floor(np.log10(max(-low, high))))
    bottom = np.log10(low if low > 0 else -high if high < 0 else scale.cofactor / 1e3)
    powers = range(int(np.floor(bottom)), top + 1)
    series = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), step) for step in range(1, len(powers) + 1))]
    if name == "log":  # over two decades 2 and 5 are clutter, and over three, so is 3
        del series[: int(np.clip(np.log10(high) - np.log10(low) - 1 + 1e-9, 0, 2))]
    for factors, step in series:
        sizes = [float(f"{each}e{p}") for p in powers if p % step == 0 for each in factors]
        if low <= 0 <= high:  # an asinh axis is straight near zero, where they would crowd
            sizes = [0.0, *(size for size in sizes if scale.forward(size) >= room)]
        ticks = sorted(
            {w * size + 0.0 for size in sizes for w in (1, -1) if low <= w * size <= high}
        )
        if (np.diff(scale.forward(np.array(ticks))) >= room).all():
            break
    if len(ticks) > 2:
        return tuple(ticks)
    if room * count < (1 if name == "log" else 2):  # it is nearly straight
        choice = list(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
    else:
        choice = [0.0, *(float(f"{each}e{p}") for p in powers for each in (1, 2, 5, -1, -2, -5))]
    kept: list[float] = []
    for tick in sorted((each for each in choice if low <= each <= high), key=abs):
        if all(abs(scale.forward(tick) - scale.forward(each)) >= room / 1.2 for each in kept):
            kept.append(float(tick))
    return tuple(sorted(kept))


def _number(is_plain: bool, value: float, _position: int) -> str:
    if is_plain or not value:
        return f"{value:g}".replace("-", "−")
    digits, power = f"{value:.4e}".split("e")
    factor = {1: "", -1: "-"}.get(float(digits), rf"{float(digits):g}\times")  # type: ignore[call-overload]
    return rf"$\mathdefault{{{factor}10^{{{int(power)}}}}}$"


def draw_triangle(ax: Axes, labels: list[str], text: dict[str, Any], names_corners: bool) -> None:
    """``labels`` are for the left corner, the right and the apex.

    Each part's scale runs clockwise up to its own corner, and its ticks lie along its grid lines.
    If the labels go at the corners, the ticks have no numbers.
    """
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect=_HEIGHT, xticks=[], yticks=[], frame_on=False)
    settings, corners = matplotlib.rcParams, np.array([0, 1, 0.5 + 1j])
    ink: dict[str, Any] = {"color": settings["axes.edgecolor"], "lw": settings["axes.linewidth"]}
    size = 0.8 * FontProperties(size=settings["xtick.labelsize"]).get_size_in_points()
    size = max(size, min(SMALLEST, size / 0.8))
    options = {"fontsize": settings["axes.labelsize"], **text}
    strokes = list(corners[[0, 1, 2, 0]])
    for own, label in enumerate(labels):
        end, start, opposite = corners[[own, (own + 1) % 3, (own + 2) % 3]]
        along, outwards = (
            (step := each.real + 1j * _HEIGHT * each.imag) / abs(step)
            for each in (end - start, start - opposite)
        )
        for share in np.arange(1, 10) / 10:
            at = start + share * (end - start)
            tick = at + (start - opposite) / 60
            strokes += [complex(np.nan, np.nan), at, tick]
            if round(10 * share) % 2 == 0 and not names_corners:
                _write(ax, f"{100 * share:.0f}", tick, outwards * size, fontsize=size)
        if not names_corners:
            turn = (np.degrees(np.angle(along)) + 90) % 180 - 90
            _write(ax, label, (start + end) / 2, 1j * along * 3.2 * size, rotation=turn, **options)
        elif end.imag:
            _write(ax, label, end, 3j, va="bottom", **options)
        else:
            # A long label runs inwards, or it would take the triangle's width.
            side = "center" if len(label) <= 3 else "right" if end.real else "left"
            _write(ax, label, end, -6j, va="top", ha=side, **options)
    ax.add_artist(Line2D(np.real(strokes), np.imag(strokes), clip_on=False, zorder=LINES, **ink))


def _write(ax: Axes, words: str, at: complex, offset: complex, **options: Any) -> None:
    options = {"textcoords": "offset points", "ha": "center", "va": "center"} | options
    ax.annotate(
        words, (at.real, at.imag), (offset.real, offset.imag), annotation_clip=False, **options
    )
