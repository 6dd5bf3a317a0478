"""A Python function that needs only NumPy."""

from collections.abc import Sequence
from typing import Any

from hotpot.data import Names
from hotpot.notation.writer import Code, Level, Writer
from hotpot.rule import Rule
from hotpot_core.numeric import EXP_LIMIT

_MODULE = '''\
{imports}import numpy as np


def predict(x1, x2):
    """Return the class of each point, or None where a value is missing."""
    # x1 is {names[0]!r}, x2 is {names[1]!r}
    x1, x2 = np.asarray(x1, dtype=float), np.asarray(x2, dtype=float)
    with np.errstate(all="ignore"):
        u = {u}
        v = {v}
        curve = {curve}
    labels = np.array([{above!r}, {below!r}]{dtype})[(v <= curve).astype(int)]
    is_missing = ~(np.isfinite(u) & np.isfinite(v)) | np.isnan(curve)
    return np.where(is_missing, None, labels)[()] if is_missing.any() else labels
'''


class PythonWriter(Writer):
    language = "Python"
    functions = {  # noqa: RUF012
        "exp": f"np.exp(np.clip({{}}, -{EXP_LIMIT}, {EXP_LIMIT}))",
        "erf": "np.vectorize(math.erf, otypes=[float])({})",
    }
    operators = {"And": "&", "Or": "|", "Not": "~"}  # noqa: RUF012
    raised, pi, infinity, missing = "{}**{}", "np.pi", "np.inf", "np.nan"
    under_logic = Level.SUM  # & binds more tightly than <

    def function_name(self, name: str) -> str:
        renamed = {"Max": "maximum", "Min": "minimum", "if": "where"}.get(name, name.lower())
        return "np." + ("arc" + name[1:] if name.startswith("a") else renamed)


def to_python(rule: Rule, names: Names, labels: Sequence[Any]) -> str:
    writer = PythonWriter(rule)
    u, v = writer.frame([Code("x1"), Code("x2")])
    curve = writer.curve(Code("u")).text
    below, above = writer.sides(labels)
    return _MODULE.format(
        imports="import math\n\n" * ("math." in curve),
        dtype=", dtype=object" * (type(below) is not type(above)),
        names=names,
        u=u.text,
        v=v.text,
        curve=curve,
        below=below,
        above=above,
    )
