"""A Python function that needs only NumPy."""

from hotpot.output.export.code import CodeWriter, plain_labels
from hotpot.output.notation.writer import Code, Level
from hotpot.rules import UPRIGHT, Rule

_MODULE = '''\
{imports}import numpy as np


def predict(x1, x2):
    """Return the class of each point, or None where a value is missing."""
    # x1 is {names[0]!r}, x2 is {names[1]!r}
    x1, x2 = np.broadcast_arrays(np.asarray(x1, dtype=float), np.asarray(x2, dtype=float))
    labels = np.array({labels!r}{dtype})
    with np.errstate(all="ignore"):
        # The first case that holds gives the label's place, or -1 for none.
        cases = [(~({present}), -1)]
{steps}
    place = np.select(*zip(*cases), default={last})
    return np.where(place < 0, None, labels[place])[()] if (place < 0).any() else labels[place]
'''


class PythonWriter(CodeWriter):
    language = "Python"
    functions = {"erf": "np.vectorize(math.erf, otypes=[float])({})"}  # noqa: RUF012
    operators = {"And": "&", "Or": "|", "Not": "~"}  # noqa: RUF012
    raised, infinity, missing = "{}**{}", "np.inf", "np.nan"
    under_logic = Level.SUM  # & binds more tightly than <

    def function_name(self, name: str) -> str:
        renamed = {"Max": "maximum", "Min": "minimum", "if": "where"}.get(name, name.lower())
        return "np." + ("arc" + name[1:] if name.startswith("a") else renamed)


def to_python(rule: Rule) -> str:
    lines, labels = [], plain_labels(rule)
    for place, region in enumerate(rule.regions):
        writer = PythonWriter(region)
        u, v = writer.frame([Code("x1"), Code("x2")], rule.axes)
        if region.frame != UPRIGHT:
            lines += [f"u = {u.text}", f"v = {v.text}"]
            u, v = Code("u"), Code("v")
        lines.append(f"cases.append(({writer.holds(u, v).text}, {place}))")
        if writer.may_be_undefined:
            lines.append(f"cases.append((~({writer.holds(u, v, is_negated=True).text}), -1))")
    scaled = (
        f"np.log({n})" if axis == "log" else n
        for n, axis in zip(("x1", "x2"), rule.axes, strict=True)
    )
    return _MODULE.format(
        imports="import math\n\n" * any("math." in line for line in lines),
        names=rule.features,
        labels=labels,
        dtype=", dtype=object" * (len(set(map(type, labels))) > 1),
        present=" & ".join(f"np.isfinite({each})" for each in scaled),
        steps="\n".join(" " * 8 + line for line in lines),
        last=len(rule.regions),
    )
