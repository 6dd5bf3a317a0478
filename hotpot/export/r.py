"""A function in base R."""

from collections.abc import Sequence
from typing import Any

from hotpot.data import Names
from hotpot.notation.writer import Code, Writer
from hotpot.rule import Rule
from hotpot_core.numeric import EXP_LIMIT

_SCRIPT = """\
# Returns the class of each point, or NA where a value is missing.
# x1 is {names[0]}, x2 is {names[1]}
predict <- function(x1, x2) suppressWarnings({{
  u <- {u}
  v <- {v}
  curve <- {curve}
  ifelse(is.finite(u) & is.finite(v) & !is.na(curve), ifelse(v <= curve, {below}, {above}), NA)
}})
"""


class RWriter(Writer):
    language = "R"
    functions = {  # noqa: RUF012
        "exp": f"exp(pmin(pmax({{}}, -{EXP_LIMIT}), {EXP_LIMIT}))",
        "erf": "(2*pnorm(sqrt(2)*({})) - 1)",
        "Max": "pmax({}, {})",
        "Min": "pmin({}, {})",
        "if": "ifelse({}, {}, {})",
    }
    operators = {"And": "&", "Or": "|", "Not": "!"}  # noqa: RUF012
    infinity, missing = "Inf", "NA"

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        # ifelse takes its length from the condition, which a parameter alone would make 1.
        padded = [(Code(f"rep_len({when.text}, length(u))"), value) for when, value in cases]
        return super().choose(padded, rest)


def to_r(rule: Rule, names: Names, labels: Sequence[Any]) -> str:
    writer = RWriter(rule)
    u, v = writer.frame([Code("x1"), Code("x2")])
    below, above = map(_literal, writer.sides(labels))
    curve, quoted = writer.curve(Code("u")).text, [_literal(name) for name in names]
    return _SCRIPT.format(names=quoted, u=u.text, v=v.text, curve=curve, below=below, above=above)


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # Escapes keep the script ASCII, so that it reads the same in every locale.
    chars = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in value.replace("\\", "\\\\"))
    return '"' + "".join(chars).replace('"', '\\"') + '"'
