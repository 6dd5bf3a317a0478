"""A Python function that needs only NumPy."""

import re
from collections.abc import Callable, Sequence

from hotpot.output.export.code import CodeWriter
from hotpot.output.export.functions import Arguments, FunctionBody
from hotpot.output.export.heads import as_comments
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Export
from hotpot.output.export.reading import Exported
from hotpot.output.notation.writer import Code, Level

_MODULE = '''\
{notes}{imports}import numpy as np


def {name}({signature}):
    """{summary}"""
{opening}
    with np.errstate(all="ignore"):
{steps}
{ending}
{helpers}'''

_HELPERS = {
    "cells": '''

def cells(column):
    """Return an array, with None wherever the column is masked."""
    if np.ma.is_masked(column):
        return np.where(np.ma.getmaskarray(column), None, np.ma.getdata(column))
    return np.asarray(column)
''',
    "number": '''

def number(cells):
    """Return each cell's number, or NaN if it has none."""

    def read(cell):
        try:
            return np.nan if "_" in str(cell) else float(cell)
        except (TypeError, ValueError):
            return np.nan

    found = cells.astype(float) if cells.dtype.kind in "biuf" else np.vectorize(read, "d")(cells)
    return np.where(np.isfinite(found), found, np.nan)
''',
    "among": '''

def among(cells, texts, is_exact=False):
    """Return whether each cell holds one of some texts. A gap is the empty text."""

    def holds(cell):
        is_gap = not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")
        text = "" if is_gap else str(cell)
        return (text if is_exact else text.strip().lower()) in texts

    if cells.dtype.kind in "iuf":
        return np.isnan(cells) & ("" in texts)
    return np.vectorize(holds, "?")(cells)
''',
}

_CLASS = """\
    labels = np.array({labels!r}{dtype})
    # The first case that holds gives the label's place, or -1 for none.
    cases = [
{cases}
    ]
    place = np.select(*zip(*cases), default={rest})
    return np.where(place < 0, None, labels[place])[()] if (place < 0).any() else labels[place]"""


class PythonWriter(CodeWriter):
    language = "Python"
    functions = {  # noqa: RUF012
        "erf": "np.vectorize(math.erf, otypes=[float])({})",
        "coalesce": "np.where(np.isnan({0}), {1}, {0})",
        "known": "np.isfinite({})",
    }
    operators = {"And": "&", "Or": "|", "Not": "~"}  # noqa: RUF012
    raised, infinity, missing = "{}**{}", "np.inf", "np.nan"
    under_logic = Level.SUM  # & binds more tightly than <

    def function_name(self, name: str) -> str:
        renamed = {"Max": "maximum", "Min": "minimum", "if": "where"}.get(name, name.lower())
        return "np." + ("arc" + name[1:] if name.startswith("a") else renamed)

    def is_among(self, cell: Code, texts: Sequence[str], is_exact: bool) -> Code:
        own = list(dict.fromkeys(texts if is_exact else map(str.lower, texts)))
        return Code(f"among({cell.text}, {own!r}{', is_exact=True' * is_exact})")

    def negated(self, test: Code) -> Code:
        return Code(f"~{self.bracketed(test, Level.ATOM)}", Level.POWER)

    def verdicts(self, holds: Callable[[bool], Code]) -> tuple[Code, Code | None]:
        code = holds(False)
        if not self.may_be_undefined:
            return code, None
        return code, self.negated(self.logic("Or", [code, holds(True)]))


def to_python(exported: Exported, wanted: Wanted | None) -> Export:
    function = FunctionBody(exported, wanted, PythonWriter)
    program, chances = function.program, function.chances
    lines = [f"{name} = {value}" for name, value in function.assignments]
    if wanted:
        lines += ["chances = [", *(f"    {each}," for each in chances), "]"]
        ending = "    return " + ("np.stack(chances, axis=-1)" if chances[1:] else "chances[0][()]")
        summary = "Return each row's probability, or NaN where it has no class."
    else:
        labels = program.labels
        ending = _CLASS.format(
            labels=labels,
            dtype=", dtype=object" * (len(set(map(type, labels))) > 1),
            cases="\n".join(f"        ({test}, {code})," for test, code in function.cases),
            rest=function.rest,
        )
        summary = "Return each row's class, or None where it has none."
    signature, opening = _opening(function.arguments, sorted(program.cells.read))
    body = "\n".join([opening, *lines, ending])
    head = as_comments(program.head(wanted, "It may also be given"))
    text = _MODULE.format(
        notes="".join(f"# {line}\n" for line in head),
        imports="import math\n\n" * ("math.erf" in body),
        name="predict_proba" if wanted else "predict",
        signature=signature,
        summary=summary,
        opening=opening,
        steps="\n".join(" " * 8 + line for line in lines),
        ending=ending,
        helpers="".join(code for name, code in _HELPERS.items() if re.search(rf"\b{name}\b", body)),
    )
    return Export(text, program.not_carried)


def _opening(arguments: Arguments, read: list[int]) -> tuple[str, str]:
    """Return the function's signature, and the lines that make arrays of its columns."""
    variables, headers, required = arguments
    if required is None:
        return "table", "\n".join(
            f"    {variables[p]} = cells(table[{headers[p]!r}])" for p in read
        )
    own, further = variables[:required], [variables[place] for place in read if place >= required]
    meanings = [f"{v} is {h!r}" for v, h in zip(variables, headers, strict=True) if v != h]
    every = ", ".join(own + further)
    lines = [
        f"    # {', '.join(meanings)}" if meanings else "",
        f"    given = [{every}]",
        f"    [{every}] = np.broadcast_arrays(*map(cells, given))",
    ]
    signature = [*own, *["*"] * bool(further), *(f"{each}=np.nan" for each in further)]
    return ", ".join(signature), "\n".join(filter(None, lines))
