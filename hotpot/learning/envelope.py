"""A curve with a stated share of the rows on one side: quantile regression."""

from dataclasses import replace

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.family import HUGE, NEAR, subject_of
from hotpot.learning.likelihood import Posterior
from hotpot.learning.optimizer import Estimate
from hotpot.learning.sample import Sample
from hotpot.learning.upright.family import Upright
from hotpot.learning.upright.search import search_upright
from hotpot_core import Boundary
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

_ROUNDS = 3


def fit_envelope(
    shape: Boundary, sample: Sample, coverage: float, side: int
) -> tuple[Estimate, Floats]:
    """Return the curve, and how far each row moves it. ``side`` is 1 for the shape's inside.

    Noise may add or multiply. The one with the greater asymmetric Laplace likelihood is taken.
    """
    (place, lesser), rows = subject_of(shape) or (1, 1), sample.fine
    column, found = rows.columns[place], []
    # A row far out along the curve would have too much leverage (Mallows's weights).
    weights = np.abs(rows.votes) / _leverage(rows, place)
    for is_proportional in (False, True) if column.min() > 0 else (False,):
        # The usual search needs two classes: the rows, and a copy of them beyond the curve.
        moved, way = list(rows.columns), side * lesser
        spread = np.std(np.log(column)) if is_proportional else rows.scale[place]
        moved[place] = column * np.exp(way * spread) if is_proportional else column + way * spread
        first, second = np.hstack([rows.columns, moved])
        is_real = np.arange(2 * len(rows)) < len(rows)
        both = Sample(
            Points((first, second), is_real), Weights(counts=np.tile(weights, 2)), sample.extent
        )
        both.side, both.rows = side, 2 * sample.rows
        start = search_upright(shape, both)
        assert isinstance(start.family, Upright)
        formula, values = start.family.formula, start.family.parameters(start.theta[None])
        for _ in range(_ROUNDS):  # coordinates suit only the place where they were made
            family = Upright(formula, values, np.array([float(side)]), both.coarse, is_proportional)
            theta, loss, width = _regress(family, rows, weights, coverage, sample.rows)
            values = family.parameters(theta[None])
        stretch = (
            np.log(column) @ weights / weights.sum()
            if is_proportional
            else -np.log(family.scales[0, 0])
        )
        found.append((np.log(loss) + stretch, family, theta, width))
    _, family, theta, width = min(found, key=lambda each: each[0])
    points = replace(sample.points, centre=rows.centre, scale=rows.scale)
    with np.errstate(all="ignore"):
        (margins,), (slopes,) = map(np.nan_to_num, family.linearised(theta[None], points.columns))
    slopes, outside = slopes[family.prior.free], _outside(margins, width)
    each = np.abs(points.votes) / _leverage(points, place)
    curvature = (slopes * (each * outside * (1 - outside) / width)) @ slopes.T
    pulls = sample.weights.by_unit(slopes * (outside - (1 - coverage)) / _leverage(points, place))
    state = np.append(theta, start.state[len(theta) :])
    estimate = Estimate(Posterior(family, both.fine[both.fine.is_positive], sample.rows), state, 0)
    return estimate, np.linalg.pinv(curvature) @ pulls


def _leverage(points: Points, place: int) -> Floats:
    return np.asarray(np.abs(points.scaled(1 - place) / 2).clip(1) ** 2)


def _outside(margins: Floats, width: float) -> Floats:
    return np.asarray((1 - np.tanh(margins / (2 * width))) / 2)


def _regress(
    family: Upright, rows: Points, weights: Floats, coverage: float, count: float
) -> tuple[Floats, float, float]:
    """Minimise the check loss, smoothed as by He and others (2023). Return the coordinates, the
    mean loss, and the width of the smoothing."""
    from scipy.optimize import minimize

    weights, origin = weights / weights.sum(), family.origins[0]
    with np.errstate(all="ignore"):
        margins = np.nan_to_num(family.margin(origin[None], rows.columns)[0]).clip(-HUGE, HUGE)
    low, high = np.quantile(margins, [NEAR, 1 - NEAR], weights=weights, method="inverted_cdf")
    spread = high - low or 1 / HUGE
    width = NEAR * spread * np.cbrt(len(origin) / count) * 2

    def loss(steps: Floats) -> tuple[float, Floats]:
        theta = np.append(0, steps * spread)[None]
        with np.errstate(all="ignore"):
            (margins,), (slopes,) = family.linearised(theta, rows.columns)
            each = (1 - coverage) * margins + width * np.logaddexp(0, -margins / width)
            gradient = slopes[1:] @ (weights * (1 - coverage - _outside(margins, width)))
        is_sound = np.isfinite(gradient).all() and not np.any(family.is_broken(theta))
        return (weights @ each / spread, gradient) if is_sound else (HUGE, steps)

    best = minimize(loss, origin[1:], jac=True, method="BFGS")
    return np.append(0, best.x * spread), float(best.fun * spread), float(width)
