"""LaTeX that can be pasted into running text or an equation, in TeX, KaTeX or MathJax."""

from collections.abc import Mapping, Sequence

from hotpot.output.export.heads import as_comments, prepared_lines
from hotpot.output.export.probability import Wanted
from hotpot.output.notation.latex import latex_equation
from hotpot.output.notation.probability import probability_latex
from hotpot.rules import Plane, Rule
from hotpot_core.errors import require_choice


def to_latex(
    rule: Rule,
    wanted: Wanted | None,
    dialect: str = "portable",
    symbols: Mapping[str, str] | Sequence[str] = (),
) -> str:
    if not wanted:
        return _pasteable(rule.plane, latex_equation(rule, _is_unicode(dialect), symbols))
    odds, extent, codes = wanted
    maths = probability_latex(odds, extent, symbols, is_unicode=_is_unicode(dialect), codes=codes)
    return _pasteable(rule.plane, maths)


def _is_unicode(dialect: str) -> bool:
    require_choice("The LaTeX dialect", dialect, ("portable", "unicode"))
    return dialect == "unicode"


def _pasteable(plane: Plane, maths: str) -> str:
    # \text works in either mode, and \ensuremath only in TeX itself.
    notes = as_comments(prepared_lines(plane)) if plane.own.meanings.is_preparing else []
    comments = "".join(f"% {note}\n" for note in notes).encode("ascii", "replace").decode()
    return comments + rf"\text{{\({maths}\)}}"
