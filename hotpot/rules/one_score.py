"""The score of a rule that only sets thresholds on one, which then ranks the rows."""

import numpy as np
import sympy as sp

from hotpot.rules.axes import Columns, on_axes
from hotpot.rules.polygon import Polygon
from hotpot.rules.rule import Rule
from hotpot_core.arrays import Floats
from hotpot_core.condition import comparisons
from hotpot_core.numeric import evaluator


def score_of(rule: Rule, columns: Columns) -> Floats | None:
    """Return a score that rises towards the second of two classes; None if there is none."""
    scores, directions = set[sp.Expr](), set[bool]()
    for region, code in zip(rule.regions, rule.codes, strict=False):
        shape = region.shape
        if isinstance(shape, Polygon) or not (region.computed and len(rule.decided) == 2):
            return None
        for each in (own := comparisons(shape.expr)):
            if not (each.gts.is_number or each.lts.is_number):
                return None
            scores.add(each.gts if each.lts.is_number else each.lts)
            if code != rule.undecided:
                is_high = bool(each.lts.is_number) == region.is_inside
                directions |= {is_high == (code == 1)} if len(own) == 1 else {True, False}
    if len(scores) != 1 or len(directions) != 1:
        return None
    symbols = ("x", "y", *(each.name for each in shape.covariate_symbols))
    with np.errstate(all="ignore"):
        values = evaluator(scores.pop())(
            dict(zip(symbols, on_axes(columns, rule.axes), strict=False))
        )
    return np.asarray(values if directions.pop() else -values, float)
