"""The one language of conditions on a row: of exclusions, cautions, schemes and ``where``.

A row may lack a value, so a condition holds, fails, or is unknown (Kleene, 1952).
"""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np
import sympy as sp

from hotpot.rules.names import Feature, FeatureParser, symbol, word_test
from hotpot_core.arrays import Bools, Floats
from hotpot_core.errors import FormulaError
from hotpot_core.formula import parse_with
from hotpot_core.numeric import evaluator

#: What a condition calls the sum of a whole's parts, before they are recalculated.
TOTAL = "total"
#: Two sides that are worked out are equal if they differ by this share: 4.1 - 2 is 2.1.
SLACK = 1e-12


@lru_cache(maxsize=512)
def parse_test(text: str) -> Feature:
    """Read such as ``MgO > 18 and tas != 'basalt'``. Each "not" is carried down to a comparison."""
    if not isinstance(text, str):
        raise FormulaError(f"A condition is a text such as 'a > 1', not {text!r}.")
    parser = FeatureParser(text)
    try:
        expr = parse_with(parser, lambda p: p.truth(p.next, p.either()))
    except FormulaError as error:
        if not re.search("(?<![<>=!])=(?!=)", text):
            raise
        advice = "Write == for equals, and put a word in quotes, as in site == 'A'."
        raise FormulaError(f"{advice} {error}") from None
    if not expr.free_symbols:
        raise FormulaError(f"The condition {text!r} depends on no column.")
    return Feature(sp.to_nnf(expr, simplify=False), tuple(parser.columns))


def numbers_in(text: str) -> list[str]:
    """Return the names that a condition takes as numbers."""
    return [name for name in parse_test(text).columns if not word_test(name)]


def words_in(text: str) -> list[tuple[str, str]]:
    """Return each name that a condition compares with a word, and that word."""
    return list(filter(None, map(word_test, parse_test(text).columns)))


def is_helper(name: str) -> bool:
    """Whether a diagram only works a quantity out on its way. No table has it, or hears of it."""
    return name.startswith("_")


def is_exact(comparison: sp.Basic) -> bool:
    return all(side.is_Atom for side in comparison.args)


def truth(test: Feature, columns: Sequence[Floats]) -> tuple[Bools, Bools]:
    """Return where a condition surely holds, and where it surely fails."""
    values = {symbol(place).name: each for place, each in enumerate(columns)}

    def of(expr: sp.Basic) -> tuple[Bools, Bools]:
        if not isinstance(expr, sp.And | sp.Or):
            return _compared(expr, *(evaluator(side)(values) for side in expr.args))
        holds, fails = zip(*map(of, expr.args), strict=True)
        if isinstance(expr, sp.And):
            return reduce(np.logical_and, holds), reduce(np.logical_or, fails)
        return reduce(np.logical_or, holds), reduce(np.logical_and, fails)

    with np.errstate(all="ignore"):
        return of(test.expr)


def _compared(comparison: sp.Basic, left: Floats, right: Floats) -> tuple[Bools, Bools]:
    difference = left - right
    slack = 0 if is_exact(comparison) else SLACK * np.nan_to_num(np.abs(right), posinf=0)
    more, less, is_known = difference > slack, difference < -slack, ~np.isnan(difference)
    match comparison:
        case sp.StrictGreaterThan():
            holds = more
        case sp.StrictLessThan():
            holds = less
        case sp.GreaterThan():
            holds = is_known & ~less
        case sp.LessThan():
            holds = is_known & ~more
        case sp.Equality():
            holds = is_known & ~(more | less)
        case _:
            holds = more | less
    return holds, is_known & ~holds
