"""A legend that goes on matching its artists when they are restyled, and a colour bar."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colorbar import Colorbar
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from hotpot.data.marking import Marking
from hotpot.measuring.wording import printable
from hotpot.output.figures.style import colour_scale, literal

#: A label, and the artists that it explains.
Entry: TypeAlias = tuple[str, tuple[Artist, ...]]


class _Sample(Artist):
    """A small likeness of some artists, made anew each time that it is drawn."""

    def __init__(self, sources: Sequence[Artist], box: tuple[float, float, float, float]) -> None:
        super().__init__()
        self.sources, self.box = sources, box

    def draw(self, renderer: Any) -> None:
        for source in self.sources:
            likeness = self._likeness(source)
            likeness.set(
                transform=self.get_transform(), figure=self.figure, visible=source.get_visible()
            )
            likeness.draw(renderer)

    def _likeness(self, source: Any) -> Artist:
        left, bottom, width, height = self.box
        if isinstance(source, Patch):
            patch = Rectangle((left, bottom - height / 4), width, 1.5 * height, linewidth=0)
            patch.set(facecolor=source.get_facecolor(), hatch=source.get_hatch())
            return patch
        middle = bottom + height / 2
        if isinstance(source, PathCollection):
            face, rim = _solid(source.get_facecolor()), _solid(source.get_edgecolor())
            is_ringed = any(isinstance(each, Line2D) for each in self.sources)
            size, shape = (0.7 if is_ringed else 0.9) * height, source.get_paths()[0]
            return Line2D(
                [left + width / 2], [middle], marker=shape, ms=size, mfc=face, mec=rim, mew=0.5
            )
        if isinstance(source, LineCollection):  # error bars
            cross = Line2D([left + width / 2], [middle], marker="+", ms=1.3 * height)
            cross.set(mec=_solid(source.get_edgecolor()), mew=np.max(source.get_linewidth()))
            return cross
        if source.get_linestyle() == "None":
            ring = Line2D(
                [left + width / 2],
                [middle],
                marker=source.get_marker(),
                mfc="none",
                ms=1.7 * height,
            )
            ring.set(mec=source.get_markeredgecolor(), mew=source.get_markeredgewidth())
            return ring
        line = Line2D([left, left + width], [middle, middle])
        line.update_from(source)  # get_linestyle() calls every pattern of dashes "--"
        line.set(clip_on=False)
        return line


def _solid(colours: Any) -> Any:
    """Return the first of some colours, at full strength though a crowd's dots are faint."""
    return colours[0, :3] if len(colours) else "none"


class _Following(HandlerBase):
    def create_artists(self, legend: Legend, orig_handle: Any, *box: Any) -> list[Artist]:
        left, bottom, width, height, _, transform = box
        sample = _Sample(orig_handle, (-left, -bottom, width, height))
        sample.set_transform(transform)
        return [sample]


def add_legend(ax: Axes, entries: Sequence[Entry], note: str, **where: Any) -> Legend:
    """``where`` goes to matplotlib, and must give the size of the font."""
    handles, blanks = [artists for _, artists in entries], ["-"] * len(entries)
    options: dict[str, Any] = {"framealpha": 1, "handletextpad": 0.5, "columnspacing": 1.2} | where
    if not any(handles):
        options |= {"handlelength": 0, "handletextpad": 0}
    if any(isinstance(each, Line2D) and each.is_dashed() for own in handles for each in own):
        options["handlelength"] = 3.5  # to show a whole pattern
    legend = ax.legend(
        handles,
        blanks,
        handler_map={tuple: _Following()},
        title=note or None,
        title_fontsize=options["fontsize"],
        **options,
    )
    # Set afterwards, because matplotlib would drop a label that starts with an underscore.
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, **literal())
    legend.get_title().set(**literal())
    legend.set_visible(bool(entries or note))
    return legend


def add_colour_bar(owner: Axes, marking: Marking, style: str, **where: Any) -> Colorbar:
    bar = owner.figure.colorbar(colour_scale(marking.limits, style), **where)
    bar.set_label(printable(marking.title), **literal())
    return bar
