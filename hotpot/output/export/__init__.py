"""A rule in another language. All but LaTeX carry every digit, to agree with `predict`.

`program` makes one list of steps from a rule, which the module of each language prints.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from hotpot.output.export.excel import to_excel
from hotpot.output.export.gatingml import to_gatingml
from hotpot.output.export.latex import to_latex
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Export
from hotpot.output.export.python import to_python
from hotpot.output.export.r import to_r
from hotpot.output.export.reading import Exported
from hotpot.output.export.sql import to_sql
from hotpot.rules import Rule
from hotpot_core import InputError
from hotpot_core.errors import require_choice

#: Those that start from a table's cells.
_PROGRAMS: dict[str, Callable[..., Export]] = {
    "python": to_python,
    "r": to_r,
    "sql": to_sql,
    "excel": to_excel,
}
#: And those that have only the fields.
_OF_THE_FIELDS: dict[str, Callable[..., str]] = {"latex": to_latex, "gatingml": to_gatingml}
FORMATS = ("latex", *_PROGRAMS, "gatingml", "toml")


def export(to: str, exported: Exported, wanted: Wanted | None, **options: Any) -> Export:
    """Write the class or, if any are ``wanted``, probabilities."""
    if to == "xlsx":
        raise InputError("A workbook is a file, and not a text: use save_workbook.")
    require_choice("The format", to, FORMATS)
    if to == "toml":  # which a model writes itself
        raise InputError("A scheme has no such file: export its diagrams.")
    if "label" in options:
        raise InputError("Only a probability is of one class: add probability=True.")
    if unknown := set(options) - set(signature((_PROGRAMS | _OF_THE_FIELDS)[to]).parameters):
        raise InputError(f"The {to} export has no option {unknown.pop()!r}.")
    if to in _PROGRAMS:
        return _PROGRAMS[to](exported, wanted, **options)
    if not isinstance(exported.rule, Rule):
        raise InputError(
            f"A scheme has no fields of its own to write as {to}: export its diagrams."
        )
    if exported.table is not None:
        raise InputError(f"The {to} export has only the fields, and reads no table.")
    return Export(_OF_THE_FIELDS[to](exported.rule, wanted, **options))
