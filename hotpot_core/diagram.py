"""A published diagram, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from hotpot_core.columns import Column, Whole


@dataclass(frozen=True)
class Guide:
    """A line that a diagram draws, and that is no class's edge.

    Parameters
    ----------
    path : list of vertices, or a formula
        Vertices are in the features' units. A formula is such as ``"y = 0.9*(x - 8)"``.
    label : str, optional
    dashed : bool
    """

    path: Sequence[Sequence[float]] | str
    label: str = ""
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Diagram:
    """A published rule, with what a reader needs in order to use it and to cite it.

    Parameters
    ----------
    name : str
    regions : dict, or list of pairs
        Each label's condition or polygon, in order: the first that holds names a point. A label
        that comes twice is a field in two pieces.
    otherwise : label
        The class of every other point.
    features : two names or formulas of columns, or three parts of a whole
    citation : str
    axes : as for `hotpot.define`
    description : str, optional
    covariates : as for `hotpot.define`
    at : dict, optional
        For each covariate, the values at which its figure draws the edges.
    lines : list, optional
        With ``fields``, in place of regions. Each is a list of vertices, or a formula such as
        ``"y = 8 - x/2"``. They cut the ``frame``, or the triangle, into faces.
    fields : dict, or list of pairs, optional
        For each label, a point in its face, or a list of points if it has several.
    undecided : label, optional
        As for `hotpot.define`.
    columns : list of Column, optional
        What each column means, with any that it may be worked out from. Others are ignored, so
        several diagrams may share a list. The name of an installed plugin, such as ``"rocks"``,
        or of a diagram, stands for its columns.
    units : dict, optional
        Each column's unit, if that is all that there is to say of it.
    whole : Whole, optional
        The columns that are first recalculated to 100; or the name of a diagram that has them.
    excludes : dict, optional
        For each reason why the diagram does not apply to a row, a condition on its columns, on
        the ``total`` of its whole, or on other diagrams' classes, as in ``"tas == 'dacite'"``.
    cautions : dict, optional
        The same, for each reason to doubt a row's class.
    unplaced : dict, optional
        For a label, the condition under which a row has it although it has no place in the figure.
    conditions : str, optional
        Those conditions of its use that no table can test.
    order : labels, optional
        The order in which its fields are reported. By default, that of ``regions``.
    frame : ((low, high), (low, high)), optional
        The range of each feature that its figure shows.
    labels : one text for each feature, optional
        The figure's axis labels.
    apex : str, optional
        Of three parts, the one at the top of the triangle. By default, the second.
    corners : three texts, optional
        What is written at each part's corner of the triangle, in place of labels along its sides.
    codes : dict, optional
        Each field's standard code, such as "B" for basalt, which a small figure shows.
    guides : list of Guide, optional
    dashed : list of pairs of labels, optional
        The fields whose shared edge is drawn dashed.
    subject : str, optional
        The heading under which it is listed, such as "igneous rocks".
    """

    name: str
    regions: Mapping[Any, Any] | Sequence[tuple[Any, Any]]
    otherwise: Any
    features: Sequence[str]
    citation: str
    _: KW_ONLY
    axes: Any = "linear"
    description: str = ""
    covariates: Sequence[str] | Mapping[str, Sequence[str]] = ()
    at: Mapping[str, Any] = field(default_factory=dict)
    lines: Sequence[Any] = ()
    fields: Mapping[Any, Any] | Sequence[tuple[Any, Any]] = ()
    undecided: Any = None
    columns: Sequence[Column | str] | str = ()
    whole: Whole | str | None = None
    excludes: Mapping[str, str] = field(default_factory=dict)
    cautions: Mapping[str, str] = field(default_factory=dict)
    unplaced: Mapping[Any, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    conditions: str = ""
    order: Sequence[Any] = ()
    frame: Sequence[Sequence[float]] | None = None
    labels: Sequence[str] | None = None
    apex: str | None = None
    corners: Sequence[str] | None = None
    codes: Mapping[Any, str] = field(default_factory=dict)
    guides: Sequence[Guide] = ()
    dashed: Sequence[tuple[Any, Any]] = ()
    subject: str = ""
