"""The objective of a closed region: the least area that holds a share of the rows."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.inference.laplace import symmetric_root
from hotpot.learning.objectives.density import CONTOUR_SHARE, densest, density_contour, every_row
from hotpot.learning.objectives.one_class import Placed
from hotpot.learning.samples.one_class import is_large, stand_in, weights_of
from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.trend import Trend
from hotpot.learning.search.strategies import ByPosterior
from hotpot.learning.targets.tolerance_region import holding, quantile_level, share_held
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: Area is summed over this many nodes. They thin outwards, to the sinh of this many spreads.
_NODES, _REACH = 5000, 3
#: Each bandwidth, as a share of the rows' median depth. A sharp edge is found by way of soft ones.
_BANDWIDTHS = (0.2, 0.07, 0.025)
#: This many bandwidths from the edge, a point is wholly in or out.
_KERNEL_REACH = 10
#: The descent ends when the log of the area gains less than this.
_TOLERANCE = 1e-4
#: Added to a smoothed area and to the rows' correlation matrix, so that neither is zero.
_LEAST_AREA, _RIDGE = 0.1, 1e-5
#: Area is minimised at a share that leaves this many rows outside, and this many inside. With
#: fewer the edge follows chance gaps, and holds less of new rows than refitting can show.
_FEWEST_OUTSIDE, _FEWEST_INSIDE = 15, 60
#: The densest rows are found among at least this many.
_FEWEST_DENSE = 30
#: A contour round the densest rows must be smaller by this many standard errors.
_DENSE_GAIN = 3
_FOLDS = 10


def closed_region(way: ByPosterior, whole: Sample, share: float) -> Placed:
    """Start from a contour of the density, and go to the least area if that gains more than chance.

    The contour is steadier, and for a cloud of its own shape it is the smallest already.
    """
    points, rows = whole.fine if is_large(whole) else whole.points, whole.rows
    start: Placed = density_contour(way, whole, every_row)
    if not len(start.family.prior.free):
        return start
    if share < CONTOUR_SHARE:
        dense_share = min(max(share / CONTOUR_SHARE, _FEWEST_DENSE / rows), 1)
        dense = density_contour(way, whole, densest(whole, dense_share))
        if _gain(start, dense, points, share) > _DENSE_GAIN * _standard_error(rows, share):
            start = dense
    highest = max(CONTOUR_SHARE, 1 - _FEWEST_OUTSIDE / rows)
    steady_share = min(max(share, _FEWEST_INSIDE / rows), highest)
    chance_gain = _standard_error(_independent_rows(start, whole, steady_share), steady_share)
    area = _Area(start, points, steady_share, chance_gain)
    theta = area.least(points, start.theta, _BANDWIDTHS)
    if theta is start.theta:
        return start
    least = LeastArea(start.family, theta, start.summary, area, share, is_large(whole))
    return least if _gain(start, least, points, share) > 0 else start


@dataclass(frozen=True, eq=False)
class LeastArea(Placed):
    """A sharp edge picks its way between rows, which no derivative shows. So it is refitted
    without each tenth of them."""

    area: "_Area"
    share: float
    is_large: bool

    def leave_out_offsets(self, theta: Floats, cloud: Sample) -> Floats:
        folds, refits = self._refits(cloud)
        margins = np.array([self.margins(each, cloud.points) for each in refits])
        return np.asarray((folds * margins).sum(axis=0) - self.margins(theta, cloud.points))

    def moves(self, cloud: Sample, deviates: Floats) -> Floats:
        """By the covariance of those refits."""
        refits = self._refits(cloud)[1][:, self.family.prior.free]
        covariance = np.atleast_2d(np.cov(refits.T, ddof=0)) * (len(refits) - 1)
        return np.asarray(deviates @ symmetric_root(covariance))

    def _refits(self, cloud: Sample) -> tuple[Floats, Floats]:
        folds, refits = _folds(cloud), []
        for fold in folds:
            weights = weights_of(cloud.points) * (1 - fold)
            rest = replace(cloud.points, weights=weights)[weights > 0]
            if self.is_large:  # very many rows leave no gaps to pick a way between
                cells = Sample(rest, Weights(counts=rest.weights), cloud.extent).fine
                theta = self.area.descend(cells, self.theta, _BANDWIDTHS[-1])
            else:
                theta = self.area.least(rest, self.area.start.theta, _BANDWIDTHS)
            refits.append(holding(self, theta, rest, self.share))
        return folds, np.array(refits)


def _folds(cloud: Sample) -> Floats:
    """Return each row's share in each fold. A group stays together, and repeats are dealt out."""
    groups, counts, random = cloud.weights.groups, cloud.weights.counts, np.random.default_rng(0)
    if groups is not None:
        units = np.unique(groups, return_inverse=True)[1]
        if count := int(units.max()):
            places = random.permutation(count + 1)[units] % _FOLDS
            return np.asarray(places == np.arange(places.max() + 1)[:, None], float)
    repeats = np.ones(len(cloud.points), int) if counts is None else counts.round().astype(int)
    return np.asarray(random.multinomial(repeats, [1 / _FOLDS] * _FOLDS).T / repeats)


def _independent_rows(placed: Placed, whole: Sample, share: float) -> float:
    """Return what the rows are worth, for telling where a share of them ends."""
    if whole.weights.groups is None:
        return whole.rows
    cloud = stand_in(whole)
    margins = placed.margins(placed.theta, cloud.points)
    return share_held(
        margins >= quantile_level(margins, weights_of(cloud.points), share), cloud
    ).rows


def _standard_error(rows: float, share: float) -> float:
    """Return about that of the log of an area, which the rows and the nodes both limit."""
    return float(1 / np.sqrt(min(2 * rows * min(share, 1 - share), _NODES)))


def _gain(old: Placed, new: Placed, points: Points, share: float) -> float:
    """Return by how much the log of the area that holds a share is less for the new region."""
    before, after = (_Area(each, points, share).exact(each.theta, points) for each in (old, new))
    return before - after


class _Area:
    """The log of the area that holds a share of some points, for boundaries near ``start``."""

    def __init__(self, start: Placed, points: Points, share: float, least_gain: float = 0) -> None:
        self.start, self.share, self.least_gain = start, share, least_gain
        margins = start.margins(start.theta, points)
        depths = margins - self._level(margins, points)
        trend = Trend(points[depths >= 0])
        held = np.array(trend.removed().columns)
        self.depth = float(np.median(depths[depths >= 0]))
        with np.errstate(all="ignore"):
            correlations = np.nan_to_num(np.corrcoef(held)) + _RIDGE * np.eye(2)
        sizes, directions = np.linalg.eigh(correlations)
        root = held.std(axis=1)[:, None] * directions * np.sqrt(sizes) @ directions.T
        square, shares = trend.evenly(_NODES)
        evenly = (2 * square - 1) * _REACH
        places = held.mean(axis=1)[:, None] + 2 * root @ np.sinh(evenly)
        self.nodes = Points(trend.restored(places, shares), np.ones(len(shares), bool))
        self.areas, self.log_unit = np.cosh(evenly).prod(axis=0), np.linalg.slogdet(root)[1]

    def exact(self, theta: Floats, points: Points) -> float:
        level = self._level(self.start.margins(theta, points), points)
        is_covered = self.start.margins(theta, self.nodes) >= level
        return float(np.log1p(self.areas @ is_covered) + self.log_unit)

    def least(self, points: Points, theta: Floats, bandwidths: tuple[float, ...]) -> Floats:
        """Return the best boundary at any bandwidth, or ``theta`` if none gains enough."""
        best, least = theta, self.exact(theta, points) - self.least_gain
        for bandwidth in bandwidths:
            theta = self.descend(points, theta, bandwidth)
            if (area := self.exact(theta, points)) < least:
                best, least = theta, area
        return best

    @np.errstate(all="ignore")
    def descend(self, points: Points, theta: Floats, bandwidth: float) -> Floats:
        from scipy.optimize import Bounds, minimize

        family, found = self.start.family, theta.copy()
        (low, high), free = family.prior.bounds, family.prior.free

        def loss(coordinates: Floats) -> tuple[float, Floats]:
            found[free] = coordinates
            return self._smoothed(found, points, bandwidth * self.depth)

        bounds = Bounds(low[free], high[free])
        found[free] = minimize(loss, theta[free], jac=True, bounds=bounds, tol=_TOLERANCE).x
        return found if family.is_allowed(found[None])[0] else theta

    def _level(self, margins: Floats, points: Points) -> float:
        weights = weights_of(points)
        return float(np.quantile(margins, 1 - self.share, weights=weights, method="inverted_cdf"))

    def _smoothed(self, theta: Floats, points: Points, width: float) -> tuple[float, Floats]:
        """Move a soft edge until it holds the share. Return the log of its area, and the gradient.
        The move is charged for too, which fixes the size that the area leaves free."""
        from scipy.optimize import brentq

        def inside(margins: Floats, level: float) -> Floats:
            return np.asarray((1 + np.tanh((margins - level) / width)) / 2)

        weights = weights_of(points) / weights_of(points).sum()
        rows, row_slopes = self.start.linearised(theta, points)
        ends = rows.min() - _KERNEL_REACH * width, rows.max() + _KERNEL_REACH * width
        level = brentq(lambda at: inside(rows, at) @ weights - self.share, *ends, disp=False)
        held = inside(rows, level)
        on_edge = held * (1 - held) * weights
        level_slopes = row_slopes @ on_edge / (on_edge.sum() + np.finfo(float).tiny)

        nodes = self.start.margins(theta, self.nodes)
        covered = inside(nodes, level)
        area = covered @ self.areas + _LEAST_AREA
        is_near = np.abs(nodes - level) < _KERNEL_REACH * width
        edge = (2 * covered * (1 - covered) / width * self.areas / area)[is_near]
        node_slopes = self.start.linearised(theta, self.nodes[is_near])[1] if len(edge) else 0
        gradient = ((node_slopes - level_slopes[:, None]) * edge).sum(axis=1)
        charge = (level / self.depth) ** 2 / 2
        return np.log(area) + charge, gradient + level_slopes * level / self.depth**2
