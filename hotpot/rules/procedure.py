"""A scheme, as it is applied: steps that are tried in turn on a row's columns and classes."""

import re
from dataclasses import dataclass
from functools import cached_property

from hotpot.rules.plane import Plane
from hotpot.rules.rule import Rule
from hotpot_core.arrays import Array

_OF_A_DIAGRAM = re.compile(r"\{(.+)\}")


class NoAxes(Plane):
    """Columns that are only tested. Its features are those that a table must have."""

    @property
    def is_plain(self) -> bool:
        return False

    @property
    def is_unnamed(self) -> bool:
        return False


def diagram_in(label: str) -> str | None:
    """Return the diagram whose own class a label such as {tas} stands for."""
    found = _OF_A_DIAGRAM.fullmatch(label)
    return found and found[1]


@dataclass(frozen=True, eq=False)
class Procedure:
    plane: Plane
    classes: Array
    #: The label of a row that none of the plane's ``steps`` names.
    otherwise: str

    @cached_property
    def diagrams(self) -> dict[str, Rule]:
        return dict(self.plane.own.meanings.related)
