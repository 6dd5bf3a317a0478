"""Place a closed shape along a contour of the rows' density.

The contour is the boundary that best tells the rows from a uniform measure (Steinwart, Hush and
Scovel, 2005). That loss is bounded for each row, so wild rows have little say.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.objectives.one_class import SmoothlyPlaced
from hotpot.learning.samples.one_class import weights_of
from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.trend import Trend
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.strategies import ByPosterior
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints

#: The contour would hold this share of a Gaussian cloud. Many rows lie near it, so it is steady.
CONTOUR_SHARE = 0.8
#: The uniform measure is summed over this many points in each of two boxes.
_NODES = 700
#: A box is this many times as wide as the span between these quantiles of the rows. For a
#: Gaussian that span is 2.56 standard deviations.
_BOX_WIDTH, _QUANTILES, _GAUSSIAN_SPAN = 4, (0.1, 0.9), 2.56
#: In scaled units, the least width of a box, and the least variance of a cloud in any direction.
_LEAST_WIDTH, _LEAST_VARIANCE = 1e-5, 1e-5
#: A node on a box's edge is within it, whatever the rounding.
_HALF_BOX = 0.50001
#: In finding the cloud's orientation, rows count as no further out than this many scaled units.
_WINSORISED = 2

Chooser = Callable[[Points], Bools]


@dataclass(frozen=True, eq=False)
class DensityContour(SmoothlyPlaced):
    estimate: Estimate
    #: Which rows the contour was fitted to, and how many independent rows all of them are worth.
    is_used: Chooser
    rows: float

    def influence(self, cloud: Sample) -> Floats:
        free, weights = self.family.prior.free, weights_of(cloud.points)
        is_used = self.is_used(cloud.points)
        scores = cloud.linearised(self.estimate).scores[: len(free)]
        # The uniform measure is in proportion to the rows, so each takes its part of that along.
        scores = (scores - np.average(scores, 1, weights * is_used)[:, None]) * is_used
        inverse_curvature = self.estimate.covariance[np.ix_(free, free)]
        return np.asarray(inverse_curvature @ scores * self.rows / weights.sum())

    def leave_out_offsets(self, theta: Floats, cloud: Sample) -> Floats:
        """A group is too large a part of the rows for a step that suits one row. It takes its
        curvature away with it (Mancl and DeRouen, 2001). And it is much of what lies near the
        edge, so what moves those rows alike is largely its own pull, and is kept."""
        groups = cloud.weights.groups
        if groups is None or not np.ptp(groups):
            return super().leave_out_offsets(theta, cloud)
        _, firsts, units = np.unique(groups, return_index=True, return_inverse=True)
        pulls = cloud.weights.by_unit(self.influence(cloud))[:, firsts].T
        steps = np.linalg.solve(self._curvature_left(cloud, units), pulls[..., None])[..., 0]
        slopes = self.linearised(theta, cloud.points)[1]
        return np.asarray(-(slopes * steps[units].T).sum(axis=0))

    def _curvature_left(self, cloud: Sample, units: Ints) -> Floats:
        """Return the identity less each group's leverage matrix."""
        free, weights = self.family.prior.free, weights_of(cloud.points)
        shares, identity = weights / weights.sum(), np.eye(len(free))
        used = shares * self.is_used(cloud.points)
        rows = replace(
            cloud.linearised(self.estimate), weights=Weights(used), worth=self.rows * used.sum()
        )
        own = rows.informations(units)[:, : len(free), : len(free)]
        own = self.estimate.covariance[np.ix_(free, free)] @ own
        # The rest of the curvature is the uniform measure's, of which a group takes its share.
        uniform = np.multiply.outer(np.bincount(units, shares), identity - own.sum(axis=0))
        return np.asarray(identity - own - uniform)


def every_row(points: Points) -> Bools:
    return np.ones(len(points), bool)


def density_contour(way: ByPosterior, cloud: Sample, is_used: Chooser) -> DensityContour:
    points = cloud.fine
    counts = weights_of(points) * cloud.rows / weights_of(points).sum()
    if not (is_kept := is_used(points)).all():
        points = Sample(points[is_kept], Weights(counts=counts[is_kept]), cloud.extent).fine
        counts = weights_of(points)
    nodes, masses = _uniform_measure(points)
    columns = np.hstack([points.columns, nodes])
    both = Sample(
        Points(tuple(columns), np.arange(columns.shape[1]) < len(points)),
        Weights(counts=np.append(counts, masses * counts.sum())),
        cloud.extent,
    )
    both.scaled = replace(both.scaled, centre=points.centre, scale=points.scale)
    both.side = 1
    estimate = way.centre(way.sketch(both))
    frame = estimate.posterior.points
    summary = replace(cloud.fine, centre=frame.centre, scale=frame.scale)
    return DensityContour(estimate.family, estimate.theta, summary, estimate, is_used, cloud.rows)


def densest(cloud: Sample, share: float) -> Chooser:
    """Choose the share of the rows whose neighbours are nearest: of several clouds, the tightest.

    Density is judged by the 2*sqrt(n) nearest neighbours, after whitening.
    """
    from scipy.spatial import KDTree

    known, weights = cloud.fine, weights_of(cloud.fine)

    def scaled(points: Points) -> Floats:
        return np.asarray((np.transpose(points.columns[:2]) - known.centre) / known.scale)

    spread = np.cov(scaled(known).clip(-_WINSORISED, _WINSORISED).T, aweights=weights, ddof=0)
    whitening = np.linalg.cholesky(np.linalg.inv(spread + _LEAST_VARIANCE * np.eye(2)))
    tree, neighbours = KDTree(scaled(known) @ whitening), int(2 * np.sqrt(len(known)))

    def density(points: Points) -> Floats:
        distances, nearest = tree.query(scaled(points) @ whitening, min(neighbours, len(known)))
        return np.asarray(weights[nearest].sum(axis=1) / np.square(np.max(distances, axis=1)))

    least = np.quantile(density(known), 1 - share, weights=weights, method="inverted_cdf")
    return lambda points: density(points) >= least


def _uniform_measure(rows: Points) -> tuple[Columns, Floats]:
    """Return nodes and their masses, for the density at the contour of rows that weigh 1."""
    points = (trend := Trend(rows)).removed()
    z, weights, boxes = np.array([points.scaled(0), points.scaled(1)]), weights_of(points), []
    for turn in (np.eye(2), np.array([[1, 1], [-1, 1]]) / np.sqrt(2)):  # a thin cloud is diagonal
        ends = np.quantile(turn @ z, _QUANTILES, axis=1, weights=weights, method="inverted_cdf")
        sides = _BOX_WIDTH * np.ptp(ends, axis=0).clip(_LEAST_WIDTH)
        boxes.append((turn, ends.mean(axis=0), sides))
    square, shares = trend.evenly(_NODES)
    evenly = square.T - 1 / 2
    nodes = np.vstack([(middle + evenly * sides) @ turn for turn, middle, sides in boxes])
    crowding = len(evenly) * sum(
        (np.abs(nodes @ turn.T - middle) <= sides * _HALF_BOX).all(axis=1) / sides.prod()
        for turn, middle, sides in boxes
    )
    deviations = min(sides.prod() for *_, sides in boxes) / (_BOX_WIDTH * _GAUSSIAN_SPAN) ** 2
    level = (1 - CONTOUR_SHARE) / (2 * np.pi * deviations)
    places = (nodes * points.scale + points.centre).T
    return trend.restored(places, np.tile(shares, len(boxes))), np.asarray(level / crowding)
