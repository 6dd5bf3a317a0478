"""LaTeX that can be pasted into running text or into an equation environment."""

from collections.abc import Sequence
from typing import Any

from hotpot.data import Names
from hotpot.notation.latex import latex_equation
from hotpot.rule import Rule


def to_latex(rule: Rule, names: Names, labels: Sequence[Any]) -> str:
    return rf"\ensuremath{{{latex_equation(rule, names, labels)}}}"
