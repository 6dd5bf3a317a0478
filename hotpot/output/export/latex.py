"""LaTeX that can be pasted into running text or an equation, in TeX, KaTeX or MathJax."""

from hotpot.output.notation.latex import latex_equation
from hotpot.rules import Rule
from hotpot_core.errors import require_choice


def to_latex(rule: Rule, dialect: str = "portable") -> str:
    require_choice("The LaTeX dialect", dialect, ("portable", "unicode"))
    # \text works in either mode, and \ensuremath only in TeX itself.
    return rf"\text{{\({latex_equation(rule, dialect == 'unicode')}\)}}"
