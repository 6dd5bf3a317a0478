"""A published procedure that gives one final class from several diagrams, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from hotpot_core.columns import Column, Whole


@dataclass(frozen=True, eq=False)
class Scheme:
    """The first step whose condition holds names a row.

    Parameters
    ----------
    name : str
    steps : dict, or list of pairs
        Each label, with a condition on columns and on installed diagrams' classes, such as
        ``"MgO > 8 and tas == 'andesite'"``. The label ``"{tas}"`` is that diagram's own class.
    otherwise : label
        The class of every other row.
    citation, description, subject : as for `Diagram`
    columns, whole, excludes, cautions, conditions, order : as for `Diagram`
    """

    name: str
    steps: Mapping[str, str] | Sequence[tuple[str, str]]
    otherwise: str
    citation: str
    _: KW_ONLY
    description: str = ""
    columns: Sequence[Column] = ()
    whole: Whole | None = None
    excludes: Mapping[str, str] = field(default_factory=dict)
    cautions: Mapping[str, str] = field(default_factory=dict)
    conditions: str = ""
    order: Sequence[str] = ()
    subject: str = ""
