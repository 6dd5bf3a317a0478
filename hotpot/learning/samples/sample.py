"""The rows that one step of a rule is fitted to."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.inference.optimizer import Estimate
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.samples.summary import gridded, merged, pooled, standardised
from hotpot.learning.search.family import Family
from hotpot.measuring.estimates import Share, mean_of
from hotpot.measuring.targets import Target, counted_for
from hotpot.rules import Names, Region, on_axes
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Pair, chunks

Extent = tuple[Pair, Pair]

#: Cells to a side of each summary's grid, and the most rows that are used as they are instead.
_COARSE, _FINE = (15, 260), (40, 1500)
_LEVELS = ("scaled", "fine", "coarse")
#: The share of the rows, nearest a boundary, that show what moving it would take in.
_SHARE_NEAR_BOUNDARY = 0.2
#: The step of a margin's finite difference, in scaled units. It is long enough for a feature
#: that lies 1e9 times its spread from zero.
_GRADIENT_STEP = 1 / 3000


def extent_on(axes: Names, rows: Rows) -> Extent:
    (low1, high1), (low2, high2) = np.array(on_axes(np.array(rows.extent), axes)).tolist()
    return (low1, high1), (low2, high2)


def margins_and_gradients(family: Family, thetas: Floats, points: Points) -> tuple[Floats, Floats]:
    """Return margins by boundary and point, and their derivatives by each scaled feature."""
    (first, second, *rest), (across, up) = points.columns, np.array(points.scale) * _GRADIENT_STEP
    with np.errstate(all="ignore"):
        here, *moved = (
            family.margin(thetas, family.coordinates(replace(points, columns=(*pair, *rest))))
            for pair in ((first, second), (first + across, second), (first, second + up))
        )
        return here, (np.array(moved) - here) / _GRADIENT_STEP


class Sample:
    """Two classes of points on their axes, within ``extent``, with what they are worth."""

    def __init__(
        self, points: Points, weights: Weights, extent: Extent, true_points: Points | None = None
    ) -> None:
        self.points, self.weights = replace(points, weights=weights.values), weights
        #: Where they are likely to be, if they have errors. A rule is fitted to these, and then
        #: scored on the others, as it will be applied.
        self.true_points = replace(true_points or points, weights=weights.values)
        self.extent = extent
        #: 1 if the positive class must be inside the shape, -1 if outside, and 0 if either.
        self.side = 0
        #: How many independent rows they are worth. Only a fit can tell what groups cost.
        self.rows = weights.ungrouped.effective_rows(len(points))

    @cached_property
    def scaled(self) -> Points:
        return standardised(merged(self.true_points))

    @cached_property
    def fine(self) -> Points:
        return gridded(self.scaled, *_FINE)

    @cached_property
    def coarse(self) -> Points:
        return gridded(replace(self.fine, covariances=None), *_COARSE)

    def with_one_scale(self) -> "Sample":
        twin = Sample(self.points, self.weights, self.extent, self.true_points)
        twin.scaled = replace(self.scaled, scale=(max(self.scaled.scale),) * 2)
        twin.rows, twin.side = self.rows, self.side
        return twin

    def reversed(self) -> "Sample":
        """Return the sample with the other class as its positive one."""
        points, true_points = (
            replace(each, is_positive=~each.is_positive) for each in (self.points, self.true_points)
        )
        return Sample(points, self.weights, self.extent, true_points)

    def with_points(self, added: Points) -> "Sample":
        """Return the sample with points that are fitted like rows, but never counted as rows."""
        twin = copy(self)
        twin.rows *= 1 + sum(added.class_weights) / sum(self.fine.class_weights)
        for level in _LEVELS:
            setattr(twin, level, pooled([getattr(self, level), added], 1))
        return twin

    def favouring(self, factor: float) -> "Sample":
        """Return the same sample, with the positive class's importance multiplied."""

        def factors(points: Points) -> Floats:
            return np.where(points.is_positive, factor, 1)

        weights = self.weights.times(factors(self.points))
        twin = Sample(self.points, weights, self.extent, self.true_points)
        twin.rows *= self.rows / self.weights.ungrouped.effective_rows(len(self.points))
        for level in _LEVELS:
            own = getattr(self, level)
            setattr(twin, level, replace(own, weights=np.abs(own.votes) * factors(own)))
        return twin

    def in_frame_of(self, estimate: Estimate) -> Points:
        """Return the points, unmerged, in the scaled coordinates that an estimate uses."""
        own = estimate.posterior.points
        return replace(self.points, centre=own.centre, scale=own.scale)

    def true_in_frame_of(self, estimate: Estimate) -> Points:
        own = estimate.posterior.points
        return replace(self.true_points, centre=own.centre, scale=own.scale)

    def linearised(self, estimate: Estimate) -> tuple[Floats, Floats, Floats]:
        """Return each row's residual and variance, and its log-odds' derivatives by the state."""
        points, parts = self.true_in_frame_of(estimate), []
        for part in chunks(len(points)):
            with np.errstate(all="ignore"):
                posterior = Posterior(estimate.family, points[part], 1)
                _, residuals, variances, jacobian = posterior.by_row(estimate.state[None])
            parts.append(np.vstack([residuals, variances, jacobian[0]]))
        found = np.nan_to_num(np.hstack(parts), copy=False, posinf=0, neginf=0)
        return found[0], found[1], found[2:]

    def scores(self, estimate: Estimate) -> Floats:
        """Return the gradient of each row's log-likelihood, by the boundary's free coordinates."""
        residuals, _, jacobian = self.linearised(estimate)
        return np.asarray(jacobian[estimate.family.prior.free] * residuals)

    def calibrated(self, estimate: Estimate) -> Self:
        """Return the sample, worth its weight over Rao and Scott's (1981) mean design effect."""
        if self.weights.is_simple:
            return self
        scores, weights = self.scores(estimate), self.weights.each(len(self.points))
        free = np.ix_(*[estimate.family.prior.free] * 2)
        simple, actual, ungrouped = (
            float((each * estimate.covariance[free]).sum())
            for each in (
                (scores * weights) @ scores.T,
                self.weights.covariance(scores),
                self.weights.ungrouped.covariance(scores),
            )
        )
        twin = copy(self)
        twin.rows = self.weights.effective_rows(len(weights))
        if simple > 0:
            # Groups are never taken to add anything, nor weights to be worth more than the rows.
            most = Weights(counts=self.weights.counts).effective_rows(len(weights))
            twin.rows = min(float(weights.sum()) * simple / max(actual, ungrouped), most)
        return twin

    def holds(self, region: Region) -> Bools:
        return region.holds(region.margin(self.points.columns))

    def called(self, region: Region) -> float:
        """Return the weight that a region holds."""
        return float(np.abs(self.points.votes) @ self.holds(region))

    def correct(self, region: Region) -> float:
        return float(self.points.votes @ self.holds(region)) + self.points.class_weights[0]

    def gain(self, old: Region, new: Region, favour: float = 1) -> float:
        """Return how much more one region gets right than another, in standard errors (McNemar)."""
        signed_weights = np.where(self.points.is_positive, favour, -1)
        changes = signed_weights * (1.0 * self.holds(new) - self.holds(old))
        spread = np.sqrt(self.weights.covariance(changes[None])[0, 0])
        return float(changes @ self.weights.each(len(changes)) / spread) if spread else 0.0

    def trade_off(self, region: Region) -> float:
        """Return the negative weight that moving a boundary takes in with each unit of positive."""
        sizes, each = np.abs(region.margin(self.points.columns)), np.abs(self.points.votes)
        is_near = sizes <= np.quantile(
            sizes, _SHARE_NEAR_BOUNDARY, weights=each, method="inverted_cdf"
        )
        totals = np.bincount(self.points.is_positive, each * is_near, 2) + each.sum() / self.rows
        return float(totals[0] / totals[1])

    def share(self, region: Region, measure: str) -> Share:
        """Return a rate, such as the sensitivity, of the region of the positive class."""
        is_positive, is_called = self.points.is_positive, self.holds(region)
        among = counted_for(measure, is_positive, is_called)
        return mean_of(is_positive == is_called, self.weights, among)

    def unit(self, region: Region, target: Target) -> float:
        """Return the weight of one independent row, as far as a target's rate goes."""
        among = counted_for(target.measure, self.points.is_positive, self.holds(region))
        weight = float(np.abs(self.points.votes) @ among)
        if not weight:
            return sum(self.points.class_weights) / self.rows
        return weight / self.share(region, target.measure).worth(target.confidence)
