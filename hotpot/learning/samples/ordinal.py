"""Rows of classes in order."""

from dataclasses import replace
from functools import partial

import numpy as np

from hotpot.learning.inference.linearisation import RowTerms
from hotpot.learning.objectives.ordinal import OrderedPosterior
from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.summary import focused, merged, pooled
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.stepped import Stepped
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, Ints

#: More rows than this are summarised, as one step's are.
_MOST_ROWS = 1500


class OrderedSample(Sample):
    """As a `Sample`, it is of one step: whether each row's class comes before that."""

    def __init__(self, step: Sample, stages: Ints) -> None:
        super().__init__(step.points, step.weights, step.extent, step.true_points)
        self.stages, self.rows = stages, step.rows
        self.is_summarised = len(stages) > _MOST_ROWS

    def posterior(self, family: Stepped, theta: Floats, first: Estimate) -> OrderedPosterior:
        """Of many rows, those near any of the steps at ``theta`` are looked at closely.

        ``first`` is the fit of one step, whose frame is kept.
        """
        frame = first.posterior.points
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
        return OrderedPosterior(family, pooled(parts, 1), stages, self.rows, first.link_prior)

    def terms(self, estimate: Estimate, rows: Ints | slice) -> RowTerms:
        assert isinstance(estimate.family, Stepped)
        points = replace(self.true_in_frame_of(estimate)[rows], weights=None)
        order = np.argsort(stages := self.stages[rows], kind="stable")
        posterior = OrderedPosterior(estimate.family, points[order], stages[order], 1)
        return RowTerms(*(each[..., order.argsort()] for each in posterior.terms(estimate.state)))
