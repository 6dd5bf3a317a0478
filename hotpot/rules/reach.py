"""The classes that a rule may give within a small cell, from its corners and its centre."""

import numpy as np
import sympy as sp

from hotpot.rules.axes import Columns, on_axes
from hotpot.rules.polygon import Polygon
from hotpot.rules.rule import Rule
from hotpot_core.arrays import Bools, Floats


def possible_classes(rule: Rule, columns: Columns) -> Bools:
    """Return, by cell and class, whether some point of the cell may have that class.

    Each of ``columns`` is by point and cell, and the first point is the centre.
    """
    at, count = on_axes(columns, rule.axes), columns[0].shape[1]
    found, is_left = np.zeros((count, len(rule.classes)), bool), np.ones(count, bool)
    for region, code in zip(rule.regions, rule.codes, strict=False):
        lows, highs = zip(*map(_bounds, region.differences(at)), strict=True)
        at_least, at_most = (region.holds(region.joined(list(ends))) for ends in (lows, highs))
        found[:, code] |= is_left & (at_least | at_most)
        is_left &= ~(at_least & at_most)
    found[:, rule.codes[-1]] |= is_left
    return found


def _bounds(values: Floats) -> tuple[Floats, Floats]:
    """Allow a smooth function as much again as it is seen to vary, and to bend."""
    low, high = values.min(axis=0), values.max(axis=0)
    with np.errstate(all="ignore"):
        room = (high - low) + 2 * np.abs(values[0] - values[1:].mean(axis=0))
        room = np.where(low == high, 0, room)
        return np.fmax(low - room, -np.inf), np.fmin(high + room, np.inf)


def may_wind(rule: Rule) -> bool:
    """Whether an edge may turn, as a wave or a bump does, with no sign of that at a few points."""
    features = [each.expr for each in rule.plane.own.definitions]
    shapes = [region.shape for region in rule.regions if not isinstance(region.shape, Polygon)]
    if not all(shape.has_closed_form for shape in shapes):
        return True
    calls = (
        call for each in (*features, *(s.expr for s in shapes)) for call in each.atoms(sp.Function)
    )
    return any(call.free_symbols and call.func is not sp.log for call in calls)
