"""A Python function that needs only NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

from hotpot.output.export.code import CodeWriter, Inputs, opening_notes, plain_labels, word_columns
from hotpot.output.export.probability import Wanted, named_chances
from hotpot.output.notation.writer import Code, Level
from hotpot.rules import UPRIGHT, Rule

_FUNCTION = '''\
{notes}{imports}import numpy as np
{helpers}

def {name}({arguments}):
    """{summary}"""
    # {meanings}
{coding}\
    [{arguments}] = np.broadcast_arrays(*(np.asarray(z, dtype=float) for z in [{arguments}]))
{body}'''

_CODED = '''

def coded(words, numbers):
    """Return each word's number, or NaN if it has none."""
    words = np.asarray(words, dtype=object)
    found = [np.nan if word is None else numbers.get(str(word), np.nan) for word in words.flat]
    return np.reshape(found, words.shape)
'''

_CLASSES = """\
    labels = np.array({labels!r}{dtype})
    with np.errstate(all="ignore"):
        # The first case that holds gives the label's place, or -1 for none.
        cases = [(~({present}), -1)]
{steps}
    place = np.select(*zip(*cases), default={last})
    return np.where(place < 0, None, labels[place])[()] if (place < 0).any() else labels[place]
"""

_CHANCES = """\
    with np.errstate(all="ignore"):
{steps}
        return {result}
"""


class PythonWriter(CodeWriter):
    language = "Python"
    functions = {  # noqa: RUF012
        "erf": "np.vectorize(math.erf, otypes=[float])({})",
        "coalesce": "np.where(np.isnan({0}), {1}, {0})",
    }
    operators = {"And": "&", "Or": "|", "Not": "~"}  # noqa: RUF012
    raised, infinity, missing = "{}**{}", "np.inf", "np.nan"
    under_logic = Level.SUM  # & binds more tightly than <

    def function_name(self, name: str) -> str:
        renamed = {"Max": "maximum", "Min": "minimum", "if": "where"}.get(name, name.lower())
        return "np." + ("arc" + name[1:] if name.startswith("a") else renamed)


class _Reading(NamedTuple):
    """How a function gets from its arguments to a rule's inputs, and whether they are there."""

    inputs: Inputs
    lines: list[str]
    present: str


def to_python(rule: Rule) -> str:
    (inputs, lines, present), labels = _reading(rule), plain_labels(rule)
    for place, region in enumerate(rule.regions):
        writer = PythonWriter(region)
        u, v = writer.frame(inputs.coordinates, rule.axes)
        if region.frame != UPRIGHT:
            lines += [f"u = {u.text}", f"v = {v.text}"]
            u, v = Code("u"), Code("v")
        holds = writer.holds(u, v, covariates=inputs.covariates)
        lines.append(f"cases.append(({holds.text}, {place}))")
        if writer.may_be_undefined:
            fails = writer.holds(u, v, is_negated=True, covariates=inputs.covariates)
            lines.append(f"cases.append((~({fails.text}), -1))")
    body = _CLASSES.format(
        labels=labels,
        dtype=", dtype=object" * (len(set(map(type, labels))) > 1),
        present=present,
        steps=_indented(lines),
        last=len(rule.regions),
    )
    summary = "Return the class of each point, or None where a value is missing."
    return _module(rule, "predict", summary, body)


def probability_to_python(wanted: Wanted) -> str:
    rule = wanted.odds.rule
    inputs, lines, present = _reading(rule)
    steps, chances = named_chances(wanted, PythonWriter, inputs)
    lines += [f"{name.text} = {value.text}" for name, value in steps]
    lines.append(f"present = {present}")
    results = [f"np.where(present, {each.text}, np.nan)" for each in chances]
    if len(results) == 1:
        result = f"{results[0]}[()]"
    else:
        lines += ["columns = [", *(f"    {each}," for each in results), "]"]
        result = "np.stack(columns, axis=-1)"
    body = _CHANCES.format(steps=_indented(lines), result=result)
    summary = "Return each point's probability, or NaN where it has no class."
    return _module(rule, "predict_proba", summary, body, [wanted.note])


def _arguments(rule: Rule) -> dict[str, str]:
    return {name: f"x{place}" for place, name in enumerate(rule.plane.columns, 1)}


def _reading(rule: Rule) -> _Reading:
    arguments = list(map(Code, _arguments(rule).values()))
    inputs = PythonWriter(rule.regions[0]).inputs(rule.plane, arguments)
    lines, known = [], arguments
    if not rule.plane.is_plain:
        first, second = inputs.coordinates
        lines, known = [f"first, second = {first.text}, {second.text}"], [*known, first, second]
        inputs = inputs._replace(coordinates=[Code("first"), Code("second")])
    present = [f"np.isfinite({each.text})" for each in known]
    present += [f"({need.text})" for need in inputs.needs]
    return _Reading(inputs, lines, " & ".join(present))


def _indented(lines: Sequence[str]) -> str:
    return "\n".join(" " * 8 + line for line in lines)


def _module(rule: Rule, name: str, summary: str, body: str, notes: Sequence[str] = ()) -> str:
    arguments, coding = _arguments(rule), []
    for column, (zero, one) in word_columns(rule.plane).items():
        numbers = {zero: 0, one: 1}
        coding.append(f"    {arguments[column]} = coded({arguments[column]}, {numbers!r})\n")
    return _FUNCTION.format(
        notes="".join(f"# {note}\n" for note in opening_notes(rule.plane, notes)),
        imports="import math\n\n" * ("math.erf" in body),
        helpers=_CODED if coding else "",
        name=name,
        arguments=", ".join(arguments.values()),
        summary=summary,
        meanings=", ".join(f"{own} is {column!r}" for column, own in arguments.items()),
        coding="".join(coding),
        body=body,
    )
