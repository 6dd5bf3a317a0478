"""A function in base R."""

from collections.abc import Sequence
from typing import Any

from hotpot.output.export.code import CodeWriter, Inputs, opening_notes, plain_labels, word_columns
from hotpot.output.export.probability import Wanted, named_chances
from hotpot.output.notation.writer import Code
from hotpot.rules import UPRIGHT, Rule

_SCRIPT = """\
{notes}# predict({arguments}) returns the class of each point, or NA where a value is missing.
# {meanings}
# It is a method for numbers, so predict goes on working for every other model.
predict.numeric <- function({arguments}, ...) suppressWarnings({{
{setup}
  label <- {last}
  # From the last region to the first, so that the first to hold has the final word.
{steps}
  ifelse(present %in% TRUE, label, NA)
}})
"""

_CHANCES = """\
{notes}# predict_proba({arguments}) gives NA where a point has no class.
# {meanings}
predict_proba <- function({arguments}) suppressWarnings({{
{setup}
{steps}
}})
"""


class RWriter(CodeWriter):
    language = "R"
    functions = {  # noqa: RUF012
        "clip": "pmin(pmax({}, {}), {})",
        "erf": "(2*pnorm(sqrt(2)*({})) - 1)",
        "Max": "pmax({}, {})",
        "Min": "pmin({}, {})",
        "coalesce": "ifelse(is.na({0}), {1}, {0})",
        "hypot": "Mod(complex(real = {}, imaginary = {}))",
        "if": "ifelse({}, {}, {})",
    }
    operators = {"And": "&", "Or": "|", "Not": "!"}  # noqa: RUF012
    infinity, missing = "Inf", "NA"


def to_r(rule: Rule) -> str:
    lines, labels = [], list(map(_literal, plain_labels(rule)))
    inputs, setup = _reading(rule)
    for region, label in reversed(list(zip(rule.regions, labels, strict=False))):
        writer = RWriter(region)
        u, v = writer.frame(inputs.coordinates, rule.axes)
        if region.frame != UPRIGHT:
            lines += [f"u <- {u.text}", f"v <- {v.text}"]
            u, v = Code("u"), Code("v")
        holds = writer.holds(u, v, covariates=inputs.covariates)
        lines.append(f"label <- ifelse(rep_len({holds.text}, n), {label}, label)")
    return _SCRIPT.format(**_parts(rule, setup, lines), last=labels[-1])


def probability_to_r(wanted: Wanted) -> str:
    rule = wanted.odds.rule
    inputs, setup = _reading(rule)
    steps, chances = named_chances(wanted, RWriter, inputs)
    lines = [f"{name.text} <- {value.text}" for name, value in steps]
    results = [f"ifelse(present %in% TRUE, {each.text}, NA_real_)" for each in chances]
    if len(results) == 1:
        lines += results
    else:
        names = ", ".join(_literal(str(label)) for label in wanted.labels)
        lines += ["chances <- cbind(", "  " + ",\n    ".join(results), ")"]
        lines += [f"colnames(chances) <- c({names})", "chances"]
    return _CHANCES.format(**_parts(rule, setup, lines, [wanted.note]))


def _arguments(rule: Rule) -> list[str]:
    return [f"x{place}" for place in range(1, len(rule.plane.columns) + 1)]


def _reading(rule: Rule) -> tuple[Inputs, list[str]]:
    """Return a rule's inputs, and the lines that find them and say whether they are present."""
    plane, arguments, words = rule.plane, _arguments(rule), word_columns(rule.plane)
    inputs = RWriter(rule.regions[0]).inputs(plane, list(map(Code, arguments)))
    # All have one length, since ifelse is only as long as its test. Integers would overflow.
    setup = [f"n <- max(lengths(list({', '.join(arguments)})))"]
    for each, column in zip(arguments, plane.columns, strict=True):
        number = f"as.double({each})"
        if column in words:
            levels = ", ".join(map(_literal, words[column]))
            number = f"match(as.character({each}), c({levels})) - 1"
        setup.append(f"{each} <- rep_len({number}, n)")
    if not plane.is_plain:
        first, second = inputs.coordinates
        setup += [f"first <- {first.text}", f"second <- {second.text}"]
        inputs = inputs._replace(coordinates=[Code("first"), Code("second")])
        arguments += ["first", "second"]
    present = [*map("is.finite({})".format, arguments), *(need.text for need in inputs.needs)]
    return inputs, [*setup, f"present <- {' & '.join(present)}"]


def _parts(
    rule: Rule, setup: list[str], steps: list[str], notes: Sequence[str] = ()
) -> dict[str, str]:
    """Return what both scripts are filled in with."""
    arguments, columns = _arguments(rule), map(_literal, rule.plane.columns)
    comments = "".join(f"# {note}\n" for note in opening_notes(rule.plane, notes))
    return {
        "notes": comments.encode("ascii", "backslashreplace").decode(),
        "arguments": ", ".join(arguments),
        "meanings": ", ".join(map("{} is {}".format, arguments, columns)),
        "setup": "\n".join("  " + line for line in setup),
        "steps": "\n".join("  " + line for line in steps),
    }


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # Escapes keep the script ASCII, so that it reads the same in every locale.
    chars = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in value.replace("\\", "\\\\"))
    return '"' + "".join(chars).replace('"', '\\"') + '"'
