"""Of parameter values that give the same boundary, the ones that a person would write."""

import math

import numpy as np
import sympy as sp

from hotpot.learning.search.family import LARGEST_MARGIN, Located
from hotpot_core import Boundary, x, y
from hotpot_core.angle import Points
from hotpot_core.numeric import evaluator

#: Two margins are the same within this share of their size or, if more, of a small margin: that
#: below which this share of the rows lie.
_SAME, _SHARE_SMALL = 1e-5, 0.1
_PERIODS = {sp.sin: 2 * math.pi, sp.cos: 2 * math.pi, sp.tan: math.pi}


def canonical_values(located: Located, points: Points) -> Located:
    """Bring a phase within half a turn of zero, and drop a minus sign that does nothing."""
    margins = located.region.margin(points.columns).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
    for name, param in located.shape.free.items():
        value, period = located.values[name], _period(located.shape, name, located.values)
        simpler = math.remainder(value, period) if period else abs(value)
        if simpler != value and param.bounds[0] <= simpler <= param.bounds[1]:
            trial = located._replace(values=located.values | {name: simpler})
            moved = trial.region.margin(points.columns).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
            small = np.quantile(np.abs(margins), _SHARE_SMALL)
            if np.allclose(moved, margins, _SAME, _SAME * small):
                located = trial
    return located


def _period(shape: Boundary, name: str, values: dict[str, float]) -> float | None:
    """Return the change in a parameter that takes a wave round once, if it is a phase."""
    symbol = sp.Symbol(name, real=True)
    for wave in sp.ordered(shape.expr.atoms(*_PERIODS) if shape.has_closed_form else ()):
        rate = wave.args[0].diff(symbol)
        if rate != 0 and not rate.has(
            x, y, symbol, *shape.covariate_symbols, sp.Derivative, sp.DiracDelta
        ):
            size = abs(float(evaluator(rate)(values)))
            return _PERIODS[wave.func] / size if 0 < size < math.inf else None
    return None
