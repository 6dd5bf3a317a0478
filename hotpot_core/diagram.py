"""A published diagram, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False)
class Diagram:
    """A published rule, with what a reader needs in order to use it and to cite it.

    Parameters
    ----------
    name : str
    regions : dict, or list of pairs
        Each label's condition or polygon, in order: the first that holds names a point.
    otherwise : label
        The class of every other point.
    features : two names or formulas of columns, or three parts of a whole
    citation : str
    axes : as for `hotpot.define`
    description : str, optional
    units : dict, optional
        Each column's unit, for people to read.
    conditions : str, optional
        What the diagram may be used for, and what must be done to the data first.
    frame : ((low, high), (low, high)), optional
        The range of each feature that its figure shows.
    labels : one text for each feature, optional
        The figure's axis labels.
    apex : str, optional
        Of three parts, the one at the top of the triangle. By default, the second.
    """

    name: str
    regions: Mapping[Any, Any] | Sequence[tuple[Any, Any]]
    otherwise: Any
    features: Sequence[str]
    citation: str
    _: KW_ONLY
    axes: Any = "linear"
    description: str = ""
    units: Mapping[str, str] = field(default_factory=dict)
    conditions: str = ""
    frame: Sequence[Sequence[float]] | None = None
    labels: Sequence[str] | None = None
    apex: str | None = None
