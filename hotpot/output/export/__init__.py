"""A rule in another language. All but LaTeX carry every digit, to agree with `predict`.

A new export is a module here with a function of the rule, listed in EXPORTERS.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from hotpot.output.export.excel import to_excel
from hotpot.output.export.gatingml import to_gatingml
from hotpot.output.export.latex import to_latex
from hotpot.output.export.python import to_python
from hotpot.output.export.r import to_r
from hotpot.output.export.sql import to_sql
from hotpot.rules import Rule
from hotpot_core import InputError
from hotpot_core.errors import require_choice

EXPORTERS: dict[str, Callable[..., str]] = {
    "latex": to_latex,
    "python": to_python,
    "r": to_r,
    "sql": to_sql,
    "excel": to_excel,
    "gatingml": to_gatingml,
}


def export(to: str, rule: Rule, **options: Any) -> str:
    require_choice("The format", to, EXPORTERS)
    if unknown := set(options) - set(signature(EXPORTERS[to]).parameters):
        raise InputError(f"The {to} export has no option {unknown.pop()!r}.")
    return EXPORTERS[to](rule, **options)
