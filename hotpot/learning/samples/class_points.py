"""The rows of several classes as one set of scaled points, and a quick guess at their order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.learning.objectives.measurement_error import TrueCopies
from hotpot.learning.samples.points import TrueValues, UncertainPoints, uncertain
from hotpot.learning.samples.summary import gridded, merged, pooled, standardised
from hotpot.learning.search.screening import logistic
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Ints, Pair

#: More rows than this are summarised on a grid with so many cells to a side, as one step's are.
_MOST_ROWS, _GRID_CELLS = 1500, 40
#: The points that are worked on at once, each of which may have a term for every two classes.
_AT_ONCE = 4096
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
    #: If the points are uncertain, as for `UncertainPoints`, but in scaled units.
    kinds: Ints | None = None
    true_values: TrueValues | None = None

    @classmethod
    def of(cls, points: Points, places: Array, has_one_scale: bool = False) -> "ClassPoints":
        frame = standardised(
            merged(Points(points.columns, np.zeros(len(places), bool), points.weights))
        )
        scale = (max(frame.scale), max(frame.scale)) if has_one_scale else frame.scale
        design = design_of(points.columns, frame.centre, scale)
        found = cls(design, places, np.abs(points.votes), frame.centre, scale)
        if not isinstance(points, UncertainPoints):
            return found
        values = replace(
            points.true_values, moves=points.true_values.moves / np.array(scale)[:, None]
        )
        return replace(found, kinds=points.kinds, true_values=values)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: slice | Array) -> "ClassPoints":
        return replace(
            self,
            design=self.design[:, rows],
            places=self.places[rows],
            weights=self.weights[rows],
            kinds=None if self.kinds is None else self.kinds[rows],
        )

    @cached_property
    def parts(self) -> list["ClassPoints"]:
        return [self[start : start + _AT_ONCE] for start in range(0, len(self), _AT_ONCE)]

    def worth(self, rows: float) -> "ClassPoints":
        return replace(self, weights=self.weights * (rows / self.weights.sum()))

    def moved_to(self, columns: Columns) -> "ClassPoints":
        """Return the points just at other places."""
        return replace(self, design=design_of(columns, self.centre, self.scale), true_values=None)

    def with_other_clouds(self) -> Iterator["ClassPoints"]:
        others = self.true_values.others() if self.true_values else ()
        return (replace(self, true_values=each) for each in others)

    def _as_points(self) -> Points:
        points = Points((self.design[0], self.design[1]), np.ones(len(self), bool), self.weights)
        if self.true_values is None or self.kinds is None:
            return points
        return uncertain(points, self.kinds, self.true_values)

    @cached_property
    def copies(self) -> TrueCopies | None:
        points = self._as_points()
        return TrueCopies(points) if isinstance(points, UncertainPoints) else None

    @cached_property
    def design_of_copies(self) -> Floats:
        """A point that is exact is its own only copy."""
        return design_of(self.copies.points.columns, (0, 0), (1, 1)) if self.copies else self.design

    @cached_property
    def places_of_copies(self) -> Array:
        return self.copies.each(self.places) if self.copies else self.places

    def summary(self) -> "ClassPoints":
        """Return each class's centroid in each cell of a grid, unless the points are few."""
        if len(self) <= _MOST_ROWS:
            return self
        present = np.flatnonzero(np.bincount(self.places))
        parts = [gridded(self[self.places == each]._as_points(), _GRID_CELLS) for each in present]
        cells = pooled(parts, 1)
        return replace(
            self,
            design=design_of(cells.columns, (0, 0), (1, 1)),
            places=present.repeat(list(map(len, parts))),
            weights=cells.votes,
            kinds=cells.kinds if isinstance(cells, UncertainPoints) else None,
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
