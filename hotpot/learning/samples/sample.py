"""The rows that one step of a rule is fitted to."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.inference.design_effect import independent_rows
from hotpot.learning.inference.lack_of_fit import BoundaryRows
from hotpot.learning.inference.linearisation import Linearisation, RowTerms
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.samples.points import UncertainPoints, exact
from hotpot.learning.samples.summary import focused, gridded, merged, pooled, standardised
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.family import Family
from hotpot.measuring.estimates import Share, mean_of
from hotpot.measuring.targets import Target, counted_for
from hotpot.rules import Names, Region, on_axes
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints, Pair, chunks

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


def margins_and_feet(family: Family, theta: Floats, points: Points) -> tuple[Floats, Floats]:
    """Return each point's margin and, by one Newton step, the boundary's nearest point to it."""
    [margins], gradients = margins_and_gradients(family, theta[None], points)
    with np.errstate(all="ignore"):
        steps = gradients[:, 0] * margins / np.square(gradients[:, 0]).sum(axis=0)
    margins, steps = (np.nan_to_num(each, posinf=0, neginf=0) for each in (margins, steps))
    return margins, np.array([points.scaled(0), points.scaled(1)]) - steps


class Sample:
    """Two classes of points on their axes, within ``extent``, with what they are worth."""

    def __init__(
        self, points: Points, weights: Weights, extent: Extent, true_points: Points | None = None
    ) -> None:
        self.points, self.weights = replace(points, weights=weights.values), weights
        #: Their true values, if they have errors or limits. The search looks at the means of these,
        #: and the last descent at all. The rule is scored on the others, as it will be applied.
        self.true_points = replace(true_points or points, weights=weights.values)
        self.extent = extent
        #: Made-up points, which are fitted like rows but never counted as rows.
        self.added: list[Points] = []
        #: 1 if the positive class must be inside the shape, -1 if outside, and 0 if either.
        self.side = 0
        #: How many independent rows they are worth. Only a fit can tell what groups cost.
        self.rows = weights.ungrouped.effective_rows(len(points))

    @cached_property
    def scaled(self) -> Points:
        return standardised(merged(exact(self.true_points)))

    @cached_property
    def fine(self) -> Points:
        return gridded(self.scaled, *_FINE)

    @cached_property
    def coarse(self) -> Points:
        return gridded(self.fine, *_COARSE)

    @property
    def is_uncertain(self) -> bool:
        return isinstance(self.true_points, UncertainPoints)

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
        twin = copy(self)
        twin.added = [*self.added, added]
        twin.rows *= 1 + sum(added.class_weights) / sum(self.fine.class_weights)
        for level in _LEVELS:
            setattr(twin, level, pooled([getattr(self, level), added], 1))
        return twin

    def favouring(self, factor: float) -> "Sample":
        """Return the same sample, with the positive class's importance multiplied."""

        def factors(points: Points) -> Floats:
            return np.where(points.is_positive, factor, 1)

        def favoured(points: Points) -> Points:
            return replace(points, weights=np.abs(points.votes) * factors(points))

        weights = self.weights.times(factors(self.points))
        twin = Sample(self.points, weights, self.extent, self.true_points)
        twin.rows *= self.rows / self.weights.ungrouped.effective_rows(len(self.points))
        for level in _LEVELS:
            setattr(twin, level, favoured(getattr(self, level)))
        twin.added = list(map(favoured, self.added))
        return twin

    def in_frame_of(self, estimate: Estimate) -> Points:
        """Return the points, unmerged, in the scaled coordinates that an estimate uses."""
        own = estimate.posterior.points
        return replace(self.points, centre=own.centre, scale=own.scale)

    def true_in_frame_of(self, estimate: Estimate) -> Points:
        own = estimate.posterior.points
        return replace(self.true_points, centre=own.centre, scale=own.scale)

    def true_summary(self, estimate: Estimate) -> Points:
        """Return the uncertain points or, of many, a summary that suits the estimate's boundary."""
        points = merged(self.true_in_frame_of(estimate))
        if len(points) > _FINE[1]:
            points = focused(points, estimate.margin)
        return pooled([points, *self.added], 1)

    def terms(self, estimate: Estimate, rows: Ints | slice) -> RowTerms:
        """Return those of some rows, by every coordinate of the state."""
        points = replace(self.true_in_frame_of(estimate)[rows], weights=None)
        points = points if estimate.posterior.copies else exact(points)
        return Posterior(estimate.family, points, 1).terms(estimate.state)

    def linearised(self, estimate: Estimate) -> Linearisation:
        prior = estimate.posterior.prior

        def terms(rows: Ints) -> RowTerms:
            found = self.terms(estimate, rows)
            return found._replace(jacobian=found.jacobian[prior.free])

        covariance, widths = estimate.covariance[np.ix_(prior.free, prior.free)], prior.widths
        own = self.weights, self.rows, covariance, widths[prior.free]
        return Linearisation(terms, len(self.points), *own, len(estimate.family.prior.free))

    def beside(self, estimate: Estimate) -> BoundaryRows:
        """Return the rows as the test of fit takes them."""
        points = self.true_in_frame_of(estimate)
        parts = [self.terms(estimate, rows) for rows in chunks(len(points))]
        residuals, variances, jacobian = (
            np.concatenate(each, -1) for each in zip(*parts, strict=True)
        )
        margins, feet = margins_and_feet(estimate.family, estimate.theta, points)
        # The log-odds is a function of sharpness times margin, so this is its slope in the margin.
        rates = np.divide(
            jacobian[SHARPNESS, 0], margins, np.zeros(len(points)), where=margins != 0
        )
        if self.is_uncertain:  # unless errors blur it, when a slide shows that
            step = estimate.family.sliding_step(estimate.theta, estimate.posterior.points)
            rates = step @ jacobian[:SHARPNESS, 0]
        terms = RowTerms(residuals, variances, jacobian[estimate.posterior.prior.free])
        return BoundaryRows(terms, rates, feet, points.columns[2:], self.weights)

    def calibrated(self, estimate: Estimate) -> Self:
        """Return the sample, worth as many independent rows as the fit shows it to be."""
        if self.weights.is_simple:
            return self
        twin = copy(self)
        twin.rows = independent_rows(self.linearised(estimate))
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
