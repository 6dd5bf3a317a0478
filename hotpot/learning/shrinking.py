"""Move a region to where it holds a share of the rows in the least area."""

from dataclasses import replace

import numpy as np

from hotpot.learning.family import HUGE, NEAR, STEP, scattered
from hotpot.learning.optimizer import Estimate
from hotpot.learning.sample import Sample
from hotpot_core.arrays import Floats

#: Area is measured on this many points. They thin outwards, to the sinh of this many spreads.
_SPOTS, _REACH = 5000, 3
#: Each blur of the edge, as a share of the rows' depth. A sharp edge is found by way of a soft one.
_BLURS = (0.2, 0.07, 0.025)


def shrunk(estimate: Estimate, sample: Sample, share: float) -> tuple[Estimate, Floats] | None:
    """Return the smallest region nearby and how far each row moves it, if it gains beyond chance.

    A soft fit is steadier, and for a cloud of its own shape it is the smallest already.
    """
    from scipy.optimize import Bounds, minimize

    problem, free, best = _Area(estimate, sample, share), estimate.family.prior.free, None
    low, high = estimate.family.prior.bounds
    moving, bounds = estimate.theta[free], Bounds(low[free], high[free])
    least, chance = problem.exactly(moving), 1 / np.sqrt(2 * sample.rows * min(share, 1 - share))
    for blur in problem.depth * np.array(_BLURS):
        moving = minimize(problem.softly, moving, (blur,), jac=True, bounds=bounds, tol=STEP).x
        is_allowed = estimate.family.is_allowed(problem.whole(moving))[0]
        if is_allowed and (area := problem.exactly(moving)) < least - chance:
            least, best = area, (moving, blur)
    if not best:
        return None
    state = np.append(problem.whole(best[0])[0], estimate.state[len(estimate.theta) :])
    return replace(estimate, state=state), problem.influence(*best)


class _Area:
    """The log of the area that holds the share, as a function of a family's free coordinates."""

    def __init__(self, estimate: Estimate, sample: Sample, share: float) -> None:
        self.family, self.theta, self.sample, self.share = (
            estimate.family,
            estimate.theta,
            sample,
            share,
        )
        points = sample.in_frame_of(estimate)
        self.rows, self.total = self.family.coordinates(points), np.abs(points.votes).sum()
        self.weights = np.abs(points.votes) / self.total
        depths = (margins := np.nan_to_num(estimate.margin(points), nan=-HUGE)) - self._level(
            margins
        )
        held, self.depth = np.array(points.columns)[:, depths >= 0], np.median(depths[depths >= 0])
        sizes, directions = np.linalg.eigh(np.nan_to_num(np.corrcoef(held)) + STEP * np.eye(2))
        root = held.std(axis=1)[:, None] * directions * np.sqrt(sizes) @ directions.T
        evenly = (2 * scattered(_SPOTS, 2) - 1) * _REACH
        first, second = held.mean(axis=1)[:, None] + 2 * root @ np.sinh(evenly)
        self.areas = np.cosh(evenly).prod(axis=0)
        self.spots = self.family.coordinates(replace(points, columns=(first, second)))

    def _level(self, margins: Floats) -> float:
        return float(
            np.quantile(margins, 1 - self.share, weights=self.weights, method="inverted_cdf")
        )

    def whole(self, moving: Floats) -> Floats:
        (found := self.theta.copy())[self.family.prior.free] = moving
        return found[None]

    def exactly(self, moving: Floats) -> float:
        rows, spots = (
            np.nan_to_num(self.family.margin(self.whole(moving), at)[0], nan=-HUGE)
            for at in (self.rows, self.spots)
        )
        return float(np.log1p(self.areas @ (spots >= self._level(rows))))

    def _expanded(self, moving: Floats, blur: float) -> tuple[float, Floats, Floats]:
        """Move the soft edge until it holds the share. Return the loss there, its gradient, and
        each row's part in that. The loss grows with that move too, which fixes the size."""
        from scipy.optimize import brentq

        (rows, by_row), (spots, by_spot) = (
            [
                np.nan_to_num(each[0]).clip(-HUGE, HUGE)
                for each in self.family.linearised(self.whole(moving), at)
            ]
            for at in (self.rows, self.spots)
        )

        def inside(margins: Floats, level: float) -> Floats:
            return np.asarray((1 + np.tanh((margins - level) / blur)) / 2)

        ends = rows.min() - blur / NEAR, rows.max() + blur / NEAR
        level = brentq(lambda at: inside(rows, at) @ self.weights - self.share, *ends, disp=False)
        held, covered = inside(rows, level), inside(spots, level)
        nearness = held * (1 - held) / ((held * (1 - held)) @ self.weights + 1 / HUGE)
        area, rise = covered @ self.areas + NEAR, (by_row @ (nearness * self.weights))[:, None]
        edge, free = 2 * covered * (1 - covered) / blur * self.areas / area, self.family.prior.free
        gradient = (by_spot - rise) @ edge + rise[:, 0] * level / self.depth**2
        pulls = (by_row - rise) * nearness * edge.sum()
        return np.log(area) + (level / self.depth) ** 2 / 2, gradient[free], pulls[free]

    def softly(self, moving: Floats, blur: float) -> tuple[float, Floats]:
        return self._expanded(moving, blur)[:2]

    def influence(self, moving: Floats, blur: float) -> Floats:
        """Return one Newton step for each row, with its group."""
        nudges = blur * np.eye(len(moving))
        curvature = np.array(
            [self.softly(moving + n, blur)[1] - self.softly(moving - n, blur)[1] for n in nudges]
        )
        sizes, directions = np.linalg.eigh((curvature + curvature.T) / (4 * blur))
        pulls = self.sample.weights.by_unit(self._expanded(moving, blur)[2]) / self.total
        return np.asarray(directions / np.abs(sizes).clip(NEAR) @ directions.T @ pulls)
