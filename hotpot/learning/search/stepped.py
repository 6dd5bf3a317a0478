"""A boundary, and copies of it that are each moved one step further."""

from copy import copy

import numpy as np

from hotpot.learning.inference.prior import Coordinate
from hotpot.learning.search.family import Family, Located, Unbounded
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats

#: The prior of the log of the gap between two steps, in scaled units: about a standard deviation.
LOG_GAP = Coordinate(-1, 2, -20, 4)


class Stepped(Family):
    """The coordinates are those of one step in another family, and then the logs of the gaps.

    Every step has the earlier classes on its positive side. Where a family has one boundary, this
    has that of the step ``shown``.
    """

    def __init__(self, inner: Family, move: Floats, steps: int, base: int) -> None:
        """``move`` is the inner family's `offset_step`, and ``base`` the step that it places."""
        self.inner, self.move, self.steps = inner, move, steps
        self.shown, self.side, self.has_one_peak = base, 1, inner.has_one_peak
        self.shape, self.step, self.is_proportional = inner.shape, inner.step, inner.is_proportional
        self.prior, self.width = inner.prior + [LOG_GAP] * (steps - 1), len(move)
        #: How many times each gap is in each step's offset from the base.
        gaps = np.arange(steps - 1)
        self.spans = 1.0 * (gaps < np.arange(steps)[:, None]) - (gaps < base)

    def showing(self, step: int, is_reversed: bool) -> "Stepped":
        """If it is reversed, the later classes are on the positive side of the step shown."""
        twin = copy(self)
        twin.shown, twin.side = step, -1 if is_reversed else 1
        return twin

    def of_step(self, thetas: Floats, step: int) -> Floats:
        """Return a step's coordinates in the inner family."""
        offsets = np.exp(thetas[:, self.width :]) @ self.spans[step]
        return np.asarray(thetas[:, : self.width] + offsets[:, None] * self.move)

    def by_own_coordinates(self, thetas: Floats, step: int, derivatives: Floats) -> Floats:
        """Turn derivatives by a step's inner coordinates, and any after them, into its own."""
        inner, rest = np.split(derivatives, [self.width], axis=1)
        rates = np.exp(thetas[:, self.width :]) * self.spans[step]
        return np.concatenate(
            [inner, rates[..., None] * (self.move @ inner)[:, None], rest], axis=1
        )

    def coordinates(self, points: Points) -> Columns:
        return self.inner.coordinates(points)

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        return self.side * self.inner.margin(self.of_step(thetas, self.shown), at)

    def sliding_step(self, theta: Floats, points: Points) -> Floats:
        return np.append(self.side * self.move, np.zeros(self.steps - 1))

    def steadied(self, thetas: Floats, at: Columns) -> Floats:
        inner, gaps = np.split(thetas, [self.width], axis=1)
        return np.hstack([self.inner.steadied(inner, at), gaps])

    def is_broken(self, thetas: Floats) -> Bools:
        return np.asarray(self.inner.is_broken(thetas[:, : self.width]))  # an offset opens no gap

    def is_allowed(self, thetas: Floats) -> Bools:
        first, last = (self.inner.is_allowed(self.of_step(thetas, s)) for s in (0, self.steps - 1))
        return np.asarray(first & last & self.prior.holds(thetas))

    def located(self, theta: Floats) -> Located:
        found = self.inner.located(self.of_step(theta[None], self.shown)[0])
        return found._replace(positive_is_inside=found.positive_is_inside == (self.side > 0))

    def unbounded(self, thetas: Floats) -> Unbounded:
        return self.inner.unbounded(thetas[:, : self.width])  # which the steps share

    def parameters(self, thetas: Floats) -> Floats:
        each = (self.inner.parameters(self.of_step(thetas, step)) for step in range(self.steps))
        return np.hstack(list(each))
