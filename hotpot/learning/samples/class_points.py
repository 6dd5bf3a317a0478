"""The rows of several classes as one set of scaled points, and a quick guess at their order."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.samples.summary import gridded, merged, standardised
from hotpot.learning.search.screening import logistic
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Pair

#: More rows than this are summarised on a grid with so many cells to a side, as one step's are.
_MOST_ROWS, _GRID_CELLS = 1500, 40
#: In scaled units. A point further out is drawn in to here, where its square is still a float32.
_FURTHEST = 1e9
#: From zero, Newton's method settles a logistic regression in about this many steps.
_NEWTON_STEPS = 8


@dataclass(frozen=True, eq=False)
class ClassPoints:
    #: The two scaled coordinates and a constant, by term and point.
    design: Floats
    #: Each point's class, as its place in some list of the classes.
    places: Array
    weights: Floats
    centre: Pair
    scale: Pair

    @classmethod
    def of(
        cls, columns: Columns, places: Array, weights: Weights, has_one_scale: bool = False
    ) -> "ClassPoints":
        frame = standardised(merged(Points(columns, np.zeros(len(places), bool), weights.values)))
        scale = (max(frame.scale), max(frame.scale)) if has_one_scale else frame.scale
        design = design_of(columns, frame.centre, scale)
        return cls(design, places, weights.each(len(places)), frame.centre, scale)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: slice | Array) -> "ClassPoints":
        return replace(
            self, design=self.design[:, rows], places=self.places[rows], weights=self.weights[rows]
        )

    def summary(self) -> "ClassPoints":
        """Return each class's centroid in each cell of a grid, unless the points are few."""
        if len(self) <= _MOST_ROWS:
            return self
        designs, places, weights = [], [], []
        for place in np.flatnonzero(np.bincount(self.places)):
            own = self[self.places == place]
            points = Points((own.design[0], own.design[1]), np.ones(len(own), bool), own.weights)
            cells = gridded(points, _GRID_CELLS)
            designs.append([*cells.columns, np.ones(len(cells))])
            places.append(np.full(len(cells), place))
            weights.append(cells.votes)
        return replace(
            self, design=np.hstack(designs), places=np.hstack(places), weights=np.hstack(weights)
        )

    def impurities(self, places: list[int], is_quadratic: bool) -> list[float]:
        """Return the errors of logistic regression for each class against all the others, as a
        share of those that having no boundary would make."""
        first, second, _ = design = self.design
        if is_quadratic:
            design = np.vstack([design, first * first, first * second, second * second])
        found = []
        for place in places:
            is_own = self.places == place
            signed = np.where(is_own, self.weights, -self.weights)
            [coefficients], _ = logistic(design[None], signed, _NEWTON_STEPS)
            errors = self.weights @ ((coefficients @ design > 0) != is_own)
            found.append(float(errors / min(self.weights @ is_own, self.weights @ ~is_own)))
        return found


def design_of(columns: Columns, centre: Pair, scale: Pair) -> Floats:
    design = np.ones((3, len(columns[0])))
    for axis in (0, 1):
        design[axis] = (columns[axis] - centre[axis]) / scale[axis]
    return design.clip(-_FURTHEST, _FURTHEST, out=design)
