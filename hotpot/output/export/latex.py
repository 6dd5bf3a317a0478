"""LaTeX that can be pasted into running text or an equation, in TeX, KaTeX or MathJax."""

from collections.abc import Mapping, Sequence

from hotpot.output.notation.latex import latex_equation
from hotpot.rules import Rule
from hotpot_core.errors import require_choice


def to_latex(
    rule: Rule, dialect: str = "portable", symbols: Mapping[str, str] | Sequence[str] = ()
) -> str:
    require_choice("The LaTeX dialect", dialect, ("portable", "unicode"))
    # \text works in either mode, and \ensuremath only in TeX itself.
    return rf"\text{{\({latex_equation(rule, dialect == 'unicode', symbols)}\)}}"
