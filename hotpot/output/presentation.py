"""How a rule is shown and cited. None of it changes a class."""

from dataclasses import dataclass

from hotpot_core.arrays import Pair
from hotpot_core.diagram import Guide


@dataclass(frozen=True)
class Presentation:
    #: The range of each feature that its figure shows. It grows to hold the rows.
    frame: tuple[Pair, Pair] | None = None
    #: The range of the rows that it was made from. A figure with no frame and no rows shows that.
    extent: tuple[Pair, Pair] | None = None
    #: Whether a figure writes each field's name on it, and not only in the legend.
    names_fields: bool = False
    #: The figure's label for each feature.
    labels: tuple[str, ...] = ()
    #: Of three parts, the place of the one at the top of the triangle.
    apex: int = 1
    #: What is written at each part's corner, in place of labels along the triangle's sides.
    corners: tuple[str, ...] = ()
    #: The standard code of each class, or "" if it has none. Empty if no class has one.
    codes: tuple[str, ...] = ()
    guides: tuple[Guide, ...] = ()
    #: The pairs of classes, by their places, whose shared edge is dashed.
    dashed: tuple[tuple[int, int], ...] = ()
    #: The classes, by their places, in the order in which they are reported; or empty.
    order: tuple[int, ...] = ()
    citation: str = ""
    #: Those conditions of its use that no table can test.
    conditions: str = ""
    #: What was done to its lines to make fields of them.
    notes: tuple[str, ...] = ()
    #: The column of classes that it was fitted to, if that had a name.
    label_column: str | None = None

    @property
    def style(self) -> str:
        """The style of its figure, unless another is asked for. A published diagram is plain."""
        return "print" if self.names_fields else "colour"
