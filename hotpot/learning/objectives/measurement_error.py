"""The likelihood of a row whose place is uncertain: the mean over its possible true values."""

import numpy as np

from hotpot.learning.samples.points import EXACT, UncertainPoints
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats

#: A value with less chance than this is left out.
_LEAST_CHANCE = 1e-4


class TrueCopies:
    """A copy of each point at each of its true values. A point's copies lie side by side."""

    def __init__(self, points: UncertainPoints) -> None:
        chances = points.true_values.chances[points.kinds]
        chances[points.kinds == EXACT] = np.eye(chances.shape[1])[0]
        owners, values = np.nonzero(chances >= _LEAST_CHANCE)
        kinds = points.kinds[owners]
        moves = points.true_values.moves[kinds, :, values].T * (kinds != EXACT)
        columns = tuple(own[owners] + move for own, move in zip(points.columns, moves, strict=True))
        self.points = Points(columns, points.is_positive[owners], None, points.centre, points.scale)
        self._counts = np.bincount(owners)
        self._starts = np.cumsum(self._counts) - self._counts
        self.chances: Floats = chances[owners, values]
        self.chances /= self.each(self.total(self.chances))

    def total(self, values: Array) -> Array:
        """From the last axis by copy to the same by point."""
        return np.add.reduceat(values, self._starts, axis=-1)

    def mean(self, values: Array) -> Array:
        return self.total(values * self.chances.astype(values.dtype, copy=False))

    def each(self, values: Array) -> Array:
        """From the last axis by point to the same by copy."""
        return values.repeat(self._counts, axis=-1)
