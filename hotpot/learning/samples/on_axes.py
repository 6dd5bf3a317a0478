"""The rows of any number of classes, from which each step takes its sample."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.inference.optimizer import Estimate
from hotpot.learning.samples.deconvolution import true_places
from hotpot.learning.samples.sample import Extent, Sample, extent_on
from hotpot.rules import Columns, Names, on_axes
from hotpot.rules.axes import covariances_on_axes
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints, taken

#: The cloud is fitted again to this many bootstraps. What it adds to an interval is a fifth or so
#: of its variance, and is then known to a third of that.
_BOOTSTRAPS = 20


@dataclass(frozen=True, eq=False)
class RowsOnAxes:
    rows: Rows
    axes: Names
    columns: Columns
    extent: Extent
    #: If they have errors, the mean and the covariance of each one's true place.
    true_places: tuple[Columns, Floats] | None

    @classmethod
    def of(cls, rows: Rows, axes: Names) -> "RowsOnAxes":
        columns, true = on_axes(rows.coordinates, axes), None
        if rows.covariances is not None:
            covariances = covariances_on_axes(rows.coordinates, rows.covariances, axes)
            true = true_places(columns, covariances, rows.weights, rows.names)
        return cls(rows, axes, columns, extent_on(axes, rows.counted), true)

    def redrawn(self, random: np.random.Generator) -> "RowsOnAxes":
        """Return rows that have errors, with their true places as other such rows might tell."""
        rows = self.rows
        assert rows.covariances is not None
        covariances = covariances_on_axes(rows.coordinates, rows.covariances, self.axes)
        true = true_places(self.columns, covariances, rows.weights, random=random)
        return replace(self, true_places=true)

    def sample(self, is_positive: Bools, among: Bools | Ints | slice, weights: Weights) -> Sample:
        points = Points(self.columns, is_positive)[among]
        return Sample(points, weights[among], self.extent, self.true_points(points, among))

    def true_points(self, points: Points, among: Bools | Ints | slice) -> Points | None:
        """Move the points of some of the rows to their true places."""
        if not self.true_places:
            return None
        means, covariances = self.true_places
        return replace(points, columns=taken(means, among), covariances=covariances[among])

    def widened_for_errors(
        self, thetas: Floats, estimate: Estimate, sample: Sample, among: Bools | Ints | slice
    ) -> Floats:
        """The likelihood takes the cloud of true points as known. Add to a posterior's draws how
        far the fit would move with it, by one Newton step (Murphy and Topel, 1985)."""
        random, free = np.random.default_rng(0), estimate.family.prior.free
        weights = sample.weights.each(len(sample.points))

        def step(rows: RowsOnAxes) -> Floats:
            twin = copy(sample)
            twin.true_points = rows.true_points(sample.points, among) or sample.points
            residuals, _, jacobian = twin.linearised(estimate)
            score = jacobian @ (residuals * weights) * sample.rows / weights.sum()
            return np.asarray(estimate.covariance[free] @ score)

        steps = np.array([step(self.redrawn(random)) for _ in range(_BOOTSTRAPS)])
        steps = (steps - steps.mean(axis=0)) / np.sqrt(_BOOTSTRAPS - 1)
        moved = thetas.copy()
        moved[:, free] += random.standard_normal((len(thetas), _BOOTSTRAPS)) @ steps
        return np.where(estimate.family.is_allowed(moved)[:, None], moved, thetas)
