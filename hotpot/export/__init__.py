"""A rule in another language. All but LaTeX carry every digit, to agree with `predict`."""

from collections.abc import Callable, Sequence
from typing import Any

from hotpot.data import Names
from hotpot.export.excel import to_excel
from hotpot.export.latex import to_latex
from hotpot.export.python import to_python
from hotpot.export.r import to_r
from hotpot.export.sql import to_sql
from hotpot.rule import Rule
from hotpot_core.errors import InputError, require_choice

EXPORTERS: dict[str, Callable[..., str]] = {
    "latex": to_latex,
    "python": to_python,
    "r": to_r,
    "sql": to_sql,
    "excel": to_excel,
}


def export(to: str, rule: Rule, names: Names, labels: Sequence[Any], **options: Any) -> str:
    require_choice("The format", to, EXPORTERS)
    if unknown := set(options) - ({"cells"} if to == "excel" else set()):
        raise InputError(f"The {to} export has no option {unknown.pop()!r}.")
    plain = [label if isinstance(label, int | float) else str(label) for label in labels]
    return EXPORTERS[to](rule, names, plain, **options)
