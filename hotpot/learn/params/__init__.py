"""``learn="params"``: an upright curve in the user's units, found with no starting values."""

import numpy as np

from hotpot.learn.angle import Learned
from hotpot.learn.params.guess import best_guess
from hotpot.learn.params.polish import polished
from hotpot.learn.params.search import Search
from hotpot.rule import Placement
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points
from hotpot_core.gaps import require_unbroken

MAX_PARAMS = 12


def learn_params(points: Points, curve: Boundary) -> Learned:
    if len(curve.free) > MAX_PARAMS:
        raise CurveError(
            f"The curve has {len(curve.free)} free parameters; the limit is {MAX_PARAMS}."
        )
    values, (x, y) = curve.defaults, points.columns
    ends = float(x.min()), float(x.max())
    if curve.free:
        with np.errstate(all="ignore"):
            search = Search(points, curve)
            if (guess := best_guess(search)) is None:
                require_unbroken(curve, values, *ends)  # which names the place, if it can
                raise CurveError("No parameter values were found that keep the curve finite here.")
            values |= zip(curve.free, polished(search, guess).tolist(), strict=True)
    require_unbroken(curve, values, *ends)
    first, second = points.class_weights
    score = points.votes[y <= curve(x, **values)].sum()
    return Learned(values, Placement(), bool(first + score >= second - score))
