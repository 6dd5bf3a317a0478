"""A function in base R."""

from typing import Any

from hotpot.output.export.code import CodeWriter, plain_labels
from hotpot.output.notation.writer import Code
from hotpot.rules import UPRIGHT, Rule

_SCRIPT = """\
# predict(x1, x2) returns the class of each point, or NA where a value is missing.
# x1 is {names[0]}, x2 is {names[1]}
# It is a method for numbers, so predict goes on working for every other model.
predict.numeric <- function(x1, x2, ...) suppressWarnings({{
  label <- {last}
  # From the last region to the first, so that the first to hold has the final word.
{steps}
  ifelse({present}, label, NA)
}})
"""


class RWriter(CodeWriter):
    language = "R"
    functions = {  # noqa: RUF012
        "clip": "pmin(pmax({}, {}), {})",
        "erf": "(2*pnorm(sqrt(2)*({})) - 1)",
        "Max": "pmax({}, {})",
        "Min": "pmin({}, {})",
        "if": "ifelse({}, {}, {})",
    }
    operators = {"And": "&", "Or": "|", "Not": "!"}  # noqa: RUF012
    infinity, missing = "Inf", "NA"


def to_r(rule: Rule) -> str:
    lines, labels = [], list(map(_literal, plain_labels(rule)))
    for region, label in reversed(list(zip(rule.regions, labels, strict=False))):
        writer = RWriter(region)
        u, v = writer.frame([Code("x1"), Code("x2")], rule.axes)
        if region.frame != UPRIGHT:
            lines += [f"u <- {u.text}", f"v <- {v.text}"]
            u, v = Code("u"), Code("v")
        lines.append(
            f"label <- ifelse(rep_len({writer.holds(u, v).text}, length(x1 + x2)), {label}, label)"
        )
    scaled = (
        f"log({n})" if axis == "log" else n for n, axis in zip(("x1", "x2"), rule.axes, strict=True)
    )
    return _SCRIPT.format(
        names=list(map(_literal, rule.features)),
        last=labels[-1],
        steps="\n".join("  " + line for line in lines),
        present=" & ".join(f"is.finite({each})" for each in scaled),
    )


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # Escapes keep the script ASCII, so that it reads the same in every locale.
    chars = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in value.replace("\\", "\\\\"))
    return '"' + "".join(chars).replace('"', '\\"') + '"'
