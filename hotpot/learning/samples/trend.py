"""Made-up points, such as a fence's posts, that move with the covariates as the rows do."""

from dataclasses import replace

import numpy as np

from hotpot.learning.search.family import scattered
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: With covariates, points must fill one more dimension, and this many times as many are made.
_MORE_POINTS = 4


class Trend:
    """The linear regression of two features on their covariates. With none, it does nothing.

    Taking it off or putting it on is a shear, which changes no area.
    """

    def __init__(self, points: Points) -> None:
        self.points, self.has_covariates = points, len(points.columns) > 2
        if self.has_covariates:
            self.covariates, self.weights = np.array(points.columns[2:]), np.abs(points.votes)
            offsets = self.covariates - np.average(self.covariates, 1, self.weights)[:, None]
            design = offsets.T / np.abs(offsets).max(axis=1).clip(np.finfo(float).tiny)
            roots, features = np.sqrt(self.weights)[:, None], np.transpose(points.columns[:2])
            #: How far it has moved each row.
            self.moves = (design @ np.linalg.lstsq(design * roots, features * roots)[0]).T

    def removed(self) -> Points:
        """Return the rows as they would lie if all had the mean covariates."""
        if not self.has_covariates:
            return self.points
        columns = tuple(np.array(self.points.columns[:2]) - self.moves)
        return replace(self.points, columns=columns)

    def evenly(self, count: int) -> tuple[Floats, Floats]:
        """Return points that fill the unit square, and a share for each, for `restored`."""
        if not self.has_covariates:
            return scattered(count, 2), np.zeros(count)
        filling = scattered(_MORE_POINTS * count, 3)
        return filling[:2], filling[2]

    def restored(self, places: Floats, shares: Floats) -> Columns:
        """Give each of some places the covariates of the row at that share, and its move."""
        if not self.has_covariates:
            return tuple(places)
        order = np.lexsort(self.covariates)
        ends = np.cumsum(self.weights[order])
        rows = order.take(np.searchsorted(ends / ends[-1], shares), mode="clip")
        return *(places + self.moves[:, rows]), *self.covariates[:, rows]
