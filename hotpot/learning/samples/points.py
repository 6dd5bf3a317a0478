"""Points whose places are uncertain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints

#: The kind of a point that is exact, such as a fence's post.
EXACT = -1


@dataclass(frozen=True, eq=False)
class TrueValues:
    """For each kind of row, the values that it may truly have, and the chance of each."""

    #: From the mean of the values, on the axes: by kind, coordinate and value.
    moves: Floats
    chances: Floats
    #: It yields the chances as other samples of such rows might give them.
    other_chances: Callable[[], Iterator[Floats]]

    def others(self) -> Iterator["TrueValues"]:
        return (replace(self, chances=each) for each in self.other_chances())

    @cached_property
    def variances(self) -> Floats:
        """By kind and feature. The last kind is `EXACT`."""
        found = np.einsum("kcn,kn->kc", np.square(self.moves[:, :2]), self.chances)
        return np.vstack([found, np.zeros(2)])


@dataclass(frozen=True, eq=False, kw_only=True)
class UncertainPoints(Points):
    """Each lies at the mean of its true values."""

    kinds: Ints
    true_values: TrueValues

    def __getitem__(self, rows: slice | Ints | Bools) -> "Points":
        return uncertain(exact(self)[rows], self.kinds[rows], self.true_values)

    @property
    def spreads(self) -> Floats:
        """How far each one's true values lie from their mean, in scaled units."""
        return np.asarray(
            np.sqrt(self.true_values.variances @ np.power(self.scale, -2.0))[self.kinds]
        )


def uncertain(points: Points, kinds: Ints, true_values: TrueValues) -> UncertainPoints:
    own = points.columns, points.is_positive, points.weights, points.centre, points.scale
    return UncertainPoints(*own, kinds=kinds, true_values=true_values)


def with_other_clouds(points: Points) -> Iterator[Points]:
    """Yield any uncertain points with the chances that other samples of such rows might give."""
    if isinstance(points, UncertainPoints):
        yield from (replace(points, true_values=each) for each in points.true_values.others())


def exact(points: Points) -> Points:
    """Return the points as if each were just at its mean."""
    if not isinstance(points, UncertainPoints):
        return points
    return Points(points.columns, points.is_positive, points.weights, points.centre, points.scale)
