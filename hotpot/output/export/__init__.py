"""A rule in another language. All but LaTeX carry every digit, to agree with `predict`.

A new export is a module here with a function of the rule, listed in EXPORTERS. If it can
give probabilities, it has a second function, in PROBABILITY_EXPORTERS.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

from hotpot.learning.probabilities.calibration import Odds
from hotpot.output.export.excel import probability_to_excel, to_excel
from hotpot.output.export.gatingml import to_gatingml
from hotpot.output.export.latex import probability_to_latex, to_latex
from hotpot.output.export.probability import wanted_classes
from hotpot.output.export.python import probability_to_python, to_python
from hotpot.output.export.r import probability_to_r, to_r
from hotpot.output.export.sql import probability_to_sql, to_sql
from hotpot.rules import Rule
from hotpot_core import InputError
from hotpot_core.arrays import Pair
from hotpot_core.errors import require_choice

EXPORTERS: dict[str, Callable[..., str]] = {
    "latex": to_latex,
    "python": to_python,
    "r": to_r,
    "sql": to_sql,
    "excel": to_excel,
    "gatingml": to_gatingml,
}
PROBABILITY_EXPORTERS: dict[str, Callable[..., str]] = {
    "latex": probability_to_latex,
    "python": probability_to_python,
    "r": probability_to_r,
    "sql": probability_to_sql,
    "excel": probability_to_excel,
}


def export(to: str, rule: Rule, **options: Any) -> str:
    require_choice("The format", to, EXPORTERS)
    if "label" in options:
        raise InputError("Only a probability is of one class: add probability=True.")
    _require_options(to, EXPORTERS[to], options)
    return EXPORTERS[to](rule, **options)


def export_probability(
    to: str, odds: Odds, extent: tuple[Pair, Pair], label: Any = None, **options: Any
) -> str:
    """Write what `predict_proba` gives. ``extent`` is that of the training rows."""
    require_choice("The format", to, EXPORTERS)
    if to not in PROBABILITY_EXPORTERS:
        raise InputError(
            "A gate holds an event or does not, and has no probability. Take the contour at the "
            "probability that you want, and export that."
        )
    _require_options(to, PROBABILITY_EXPORTERS[to], options)
    return PROBABILITY_EXPORTERS[to](wanted_classes(odds, extent, label), **options)


def _require_options(to: str, exporter: Callable[..., str], options: dict[str, Any]) -> None:
    if unknown := set(options) - set(signature(exporter).parameters):
        raise InputError(f"The {to} export has no option {unknown.pop()!r}.")
