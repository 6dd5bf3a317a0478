"""The broths' colours, text that stays text, and figures that can be saved."""

import os
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.cm import ScalarMappable
from matplotlib.colors import (
    LinearSegmentedColormap,
    LogNorm,
    Normalize,
    is_color_like,
    to_hex,
    to_rgb,
)
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.markers import MarkerStyle

from hotpot.data.marking import NOT_GIVEN, OTHER
from hotpot.output.files import replacing
from hotpot_core import InputError
from hotpot_core.arrays import Pair
from hotpot_core.errors import require_choice

STYLES = ("colour", "print")
INK = "#2b1a14"
#: The layer of every line: over the fields and the band, and under the rows, so that one on an edge
#: is seen.
LINES = 1.3
#: For the one thing that a plot of scores points out.
ACCENT = "#b3261e"
#: Broth and points for the first classes: clear, chilli, and on. They differ in lightness, so that
#: they stay apart in greyscale and with any colour blindness. Markers differ too.
_BROTHS = (
    ("#fdf6e7", "#f2c14e"),
    ("#ec8f73", "#fff1ea"),
    ("#a9d6f0", "#15558c"),
    ("#e6d266", "#5c4a00"),
    ("#8f86c4", "#ece8ff"),
    ("#59ad9b", "#0b3d33"),
)
#: Later classes take hues from the palettes of Okabe and Ito and of Paul Tol, lighter or darker.
_HUES = ("#aa4499", "#999933", "#0072b2", "#882255", "#117733", "#d55e00", "#555555")
_MARKERS = ("o", "s", "^", "D", "v", "p", "<", "h", ">", "*", "d")
#: For the names of a column: dark and light by turns, and each with a marker of its own.
_NAME_FACES = (
    *("#0b4f8a", "#f5b53f", "#b3261e", "#a9dcf5", "#117733"),
    *("#f7c6dc", "#5b2a86", "#f4ee8a", "#222222", "#ffffff"),
)
_NAME_MARKERS = ("o", "s", "^", "D", "v", "p", "<", "h", "*", ">")
_NAMELESS_MARKERS = {OTHER: "P", NOT_GIVEN: "X"}
#: A dot has no rim, so none of these is pale.
_DOTS = {
    "colour": (
        *("#0b2545", "#c2255c", "#3fa9e0", "#e08a00", "#117733"),
        *("#e377b5", "#5b2a86", "#a3a31f", "#000000", "#3cc2a8"),
    ),
    "print": ("0", "0.62", "0.35"),
}
_OVERLAY_COLOURS = ("#12407a", "#8a1c14", "#0b5a2a", "#5b2a86", "#6b4a00")
_OVERLAY_DASHES = ((4, 2), (1, 1.4), (5, 1.4, 1, 1.4), (10, 2), (3, 1.2, 1, 1.2, 1, 1.2), (2, 4))
#: Positive numbers that span this factor are coloured by their logarithm.
_WIDE_RANGE = 1000
#: Dots per inch: for a picture of pixels, and for a crowd of rows within one of lines.
_SCREEN_DPI, _PRESS_DPI = 150, 300
_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Hiragino Sans", "PingFang SC", "Yu Gothic"),
    *("Microsoft YaHei", "Malgun Gothic", "IPAGothic", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
)


class Look(NamedTuple):
    """How one class is drawn."""

    field: str
    face: str
    rim: str
    marker: str


def look(code: int, style: str) -> Look:
    marker = _MARKERS[code % len(_MARKERS)]
    if style == "print":
        return Look("none", ("white", "0.2", "0.65")[code % 3], "0.1", marker)
    if code < len(_BROTHS):
        return Look(*_BROTHS[code], INK, marker)
    lap, place = divmod(code - len(_BROTHS), len(_HUES))
    hue = np.array(to_rgb(_HUES[place]))
    return Look(
        to_hex(tuple(1 - (1 - hue) * (0.25, 0.55)[(lap + place) % 2])), _HUES[place], INK, marker
    )


def name_look(code: int, style: str) -> Look:
    """Return the mark for one of a column's names."""
    if code in _NAMELESS_MARKERS:
        return Look("none", "0.8", "0.55", _NAMELESS_MARKERS[code])
    face = ("0.15", "white", "0.6")[code % 3] if style == "print" else _NAME_FACES[code]
    return Look("none", face, ink(style), _NAME_MARKERS[code])


def with_choice(own: Look, marker: Any, colour: Any) -> Look:
    """Put in a marker and a colour that a user chose, if any."""
    if marker is not None and marker not in MarkerStyle.filled_markers:
        raise InputError(
            f"A marker is one of {' '.join(MarkerStyle.filled_markers)}, not {marker!r}."
        )
    if colour is not None and not is_color_like(colour):
        raise InputError(f"A colour is such as red or #b3261e, not {colour!r}.")
    face = own.face if colour is None else to_hex(colour)
    return own._replace(marker=marker or own.marker, face=face)


def dot_look(code: int, style: str) -> Look:
    """Return the mark for a class or a name in a crowd of rows."""
    if code in _NAMELESS_MARKERS:
        return name_look(code, style)
    faces = _DOTS["print" if style == "print" else "colour"]
    return Look("none", faces[code % len(faces)], "none", _NAME_MARKERS[code % len(_NAME_MARKERS)])


def colour_scale(limits: Pair, style: str) -> ScalarMappable:
    """Return colours that darken steadily as numbers grow, so that they read in greyscale."""
    low, high = limits
    if low == high:
        low, high = low - abs(low) / 10, high + abs(high) / 10
    norm = LogNorm(low, high) if 0 < _WIDE_RANGE * low <= high else Normalize(low, high)
    greys = LinearSegmentedColormap.from_list("greys", ["0.9", "0"])
    return ScalarMappable(norm, greys if style == "print" else "viridis_r")


def overlay_look(place: int, style: str) -> dict[str, Any]:
    """Return a line's properties. Its dashes and weight alone tell it from every other."""
    lap, dashes = divmod(place, len(_OVERLAY_DASHES))
    colour = ink(style) if style == "print" else _OVERLAY_COLOURS[place % len(_OVERLAY_COLOURS)]
    width = matplotlib.rcParams["lines.linewidth"] * (0.7 + 0.5 * lap)
    return {"color": colour, "linewidth": width, "linestyle": (0, _OVERLAY_DASHES[dashes])}


def edge_look(place: int, style: str) -> dict[str, Any]:
    """Return the properties of the edges at one of several values. The first are solid."""
    if place:
        return overlay_look(place - 1, style)
    return overlay_look(0, style) | {"color": ink(style), "linestyle": "-"}


def ink(style: str) -> str:
    """Return the colour of lines: over no fill, that of matplotlib's own text."""
    return str(matplotlib.rcParams["text.color"]) if style == "print" else INK


def literal() -> dict[str, Any]:
    """Return text properties for a user's words: no maths, no TeX, and fonts for their script."""
    family = [*matplotlib.rcParams["font.family"], *_fallback_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


@cache
def _fallback_fonts() -> list[str]:
    return sorted(set(_EAST_ASIAN_FONTS) & set(fontManager.get_font_names()))


def given_or_new(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    figure = ax.get_figure(root=True)
    assert isinstance(figure, Figure)
    use_real_fonts(figure)
    return ax


def offscreen(size: tuple[float, float] | None = None) -> Figure:
    """Return a figure that needs no display and that pyplot does not keep."""
    use_real_fonts(figure := Figure(size, layout="constrained"))
    return figure


def use_real_fonts(figure: Figure) -> None:
    """Have this figure saved with text that a publisher can edit, and not Type 3 or outlines.

    matplotlib has only a global setting for that, which it reads at the moment of saving.
    """
    vars(figure)["savefig"] = partial(_with_real_fonts, figure)


def _with_real_fonts(figure: Figure, fname: Any, **options: Any) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    fonts: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}
    # PdfPages writes its fonts when it closes, by the setting of that moment.
    with matplotlib.rc_context({} if isinstance(fname, PdfPages) else fonts):
        type(figure).savefig(figure, fname, **options)


def picture_format(path: str | os.PathLike[str]) -> str:
    extension = os.path.splitext(path)[1][1:].lower()  # noqa: PTH122
    known = set(FigureCanvasBase.get_supported_filetypes()) - {"pgf", "raw", "rgba"}
    require_choice("A picture's file extension", extension, sorted(known))
    return extension


def save_figure(figure: Figure, path: str | os.PathLike[str], dpi: float | None = None) -> None:
    """Save whole or not at all; by default at the resolution that matplotlib is set to, if any."""
    form = picture_format(path)
    usual = _PRESS_DPI if form in ("pdf", "svg", "svgz", "eps", "ps") else _SCREEN_DPI
    configured = matplotlib.rcParams["savefig.dpi"]
    with replacing(path) as draft:
        figure.savefig(
            draft,
            format=form,
            dpi=dpi or (usual if configured == "figure" else configured),
        )


def save_pages(figures: Sequence[Figure], path: str | os.PathLike[str], dpi: int | None) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    if picture_format(path) != "pdf":
        raise InputError(f"Only a PDF has pages, and {os.fspath(path)} is not named as one.")
    # The kind of font is looked up again when the file closes.
    with (
        matplotlib.rc_context({"pdf.fonttype": 42}),
        replacing(path) as draft,
        PdfPages(draft) as pdf,
    ):
        for figure in figures:
            pdf.savefig(figure, dpi=dpi or _PRESS_DPI)


class Drawn:
    """What every plot returns, beside its own artists."""

    ax: Axes

    @property
    def figure(self) -> Figure:
        figure = self.ax.get_figure(root=True)
        assert isinstance(figure, Figure)
        return figure
