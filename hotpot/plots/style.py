"""The hotpot's two broths, and text that stays text."""

import os
from functools import cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from hotpot.files import replacing
from hotpot_core.errors import require_choice

#: For the first class and the second. They differ in lightness and shape too, for greyscale.
BROTHS = ("#fdf6e7", "#e58368")
POINTS = ("#ffffff", "#8f1610")
MARKERS = ("o", "s")
INK = "#2b1a14"

_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Hiragino Sans", "PingFang SC", "Yu Gothic"),
    *("Microsoft YaHei", "Malgun Gothic", "IPAGothic", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
)


def literal() -> dict[str, Any]:
    """Return text properties for a user's words: no maths, no TeX, and fonts for their script."""
    from matplotlib import rcParams

    family = [*rcParams["font.family"], *_fallback_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


@cache
def _fallback_fonts() -> list[str]:
    return sorted(set(_EAST_ASIAN_FONTS) & set(fontManager.get_font_names()))


def given_or_new(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    return ax


def offscreen(width: float = 6.4, height: float = 5.2) -> Figure:
    """Return a figure that needs no display and that pyplot does not keep."""
    return Figure((width, height), layout="constrained")


def picture_format(path: str | os.PathLike[str]) -> str:
    extension = os.path.splitext(path)[1][1:].lower()  # noqa: PTH122
    known = set(FigureCanvasBase.get_supported_filetypes()) - {"pgf", "raw", "rgba"}
    require_choice("A picture's file extension", extension, sorted(known))
    return extension


def save_figure(figure: Figure, path: str | os.PathLike[str], dpi: int = 150) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, format=picture_format(path), dpi=dpi)
