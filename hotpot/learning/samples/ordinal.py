"""Rows of classes in order."""

from dataclasses import replace
from functools import partial

import numpy as np

from hotpot.learning.inference.optimizer import Estimate
from hotpot.learning.objectives.ordinal import OrderedPosterior
from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.summary import focused, merged, pooled
from hotpot.learning.search.stepped import Stepped
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Ints, chunks

#: More rows than this are summarised, as one step's are.
_MOST_ROWS = 1500


class OrderedSample(Sample):
    """As a `Sample`, it is of one step: whether each row's class comes before that."""

    def __init__(self, step: Sample, stages: Ints) -> None:
        super().__init__(step.points, step.weights, step.extent, step.true_points)
        self.stages, self.rows = stages, step.rows
        self.is_summarised = len(stages) > _MOST_ROWS

    def posterior(self, family: Stepped, theta: Floats, frame: Points) -> OrderedPosterior:
        """Of many rows, those near any of the steps at ``theta`` are looked at closely."""
        points = replace(self.true_points, centre=frame.centre, scale=frame.scale)
        steps = np.vstack([family.of_step(theta[None], step) for step in range(family.steps)])

        @np.errstate(all="ignore")
        def margins(step: int, own: Points) -> Floats:
            return np.asarray(family.inner.margin(steps[[step]], family.coordinates(own))[0])

        def summaries(stage: int) -> list[Points]:
            own = merged(points[self.stages == stage])
            if not self.is_summarised:
                return [own]
            # Only the steps on each side of a class are in its likelihood.
            before, after = max(stage - 1, 0), min(stage, family.steps - 1)
            nearest = np.where(margins(before, own) + margins(after, own) > 0, before, after)
            return [
                focused(own[nearest == step], partial(margins, step))
                for step in np.unique(nearest).tolist()
            ]

        parts = [pooled(summaries(stage), 1) for stage in range(family.steps + 1)]
        stages = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        return OrderedPosterior(family, pooled(parts, 1), stages, self.rows)

    def linearised(self, estimate: Estimate) -> tuple[Floats, Floats, Floats]:
        """A row has no one residual, so its scores stand for its derivatives. Their squares then
        stand for the information (Berndt, Hall, Hall and Hausman, 1974)."""
        assert isinstance(estimate.family, Stepped)
        points, order = self.true_in_frame_of(estimate), np.argsort(self.stages, kind="stable")
        scores = np.empty((len(estimate.state), len(points)))
        for rows in (order[part] for part in chunks(len(order))):
            own = replace(points[rows], weights=None)
            scores[:, rows] = OrderedPosterior(estimate.family, own, self.stages[rows], 1).scores(
                estimate.state
            )
        return np.ones(len(points)), np.ones(len(points)), scores
