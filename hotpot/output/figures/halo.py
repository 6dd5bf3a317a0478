"""A thin rim of the ground's colour, which lets words be read among the rows."""

from typing import Any

from matplotlib.patheffects import Stroke
from matplotlib.text import Text

#: In points.
_WIDTH = 1.5


class HaloedText(Text):
    """matplotlib's withStroke would save the words as outlines, which no one could edit."""

    #: The halo's colour, if it has one.
    halo: str | None = None

    def draw(self, renderer: Any) -> None:
        if self.halo:
            own = self.get_path_effects()
            self.set_path_effects([Stroke(linewidth=_WIDTH, foreground=self.halo)])
            super().draw(renderer)
            self.set_path_effects(own)
        super().draw(renderer)
