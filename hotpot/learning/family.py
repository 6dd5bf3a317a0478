"""What the search, the sampler and targets need to know of a way of placing a shape."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hotpot.rules import Columns, Region
from hotpot_core import Boundary
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints
from hotpot_core.placing import Placement


class Located(NamedTuple):
    """A shape put among the features, with the side on which the positive class lies."""

    shape: Boundary
    values: dict[str, float]
    placement: Placement
    positive_is_inside: bool
    scales: tuple[float, ...] = ()

    @property
    def region(self) -> Region:
        """The region of the positive class."""
        return Region.placed(
            self.shape, self.values, self.placement, self.positive_is_inside, self.scales
        )


class Starts(NamedTuple):
    """Boundaries to descend from: those of high likelihood, and those that make few errors."""

    likely: Floats
    accurate: Floats


class Family(ABC):
    """Boundaries numbered by a vector of coordinates. Methods take many vectors, one to a row."""

    shape: Boundary
    #: For each coordinate: a Gaussian prior, and limits. One with no precision is never moved.
    usual: Floats
    precision: Floats
    lowest: Floats
    highest: Floats
    #: The step of the finite differences.
    step = 1e-5

    def coordinates(self, points: Points) -> Columns:
        """Return the points as `margin` takes them."""
        return points.scaled(0), points.scaled(1)

    @abstractmethod
    def margin(self, thetas: Floats, at: Columns) -> Floats:
        """Return how far each point lies on the positive class's side, in about scaled units."""

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        """Return the margins, and their derivatives by boundary, coordinate and point."""
        free = np.flatnonzero(self.precision)
        nudges = np.vstack([np.zeros(len(self.usual)), self.step * np.eye(len(self.usual))[free]])
        moved = (thetas[:, None] + nudges).reshape(-1, len(self.usual))
        margins = self.margin(moved, at).reshape(len(thetas), len(nudges), -1)
        slopes = np.zeros((len(thetas), len(self.usual), margins.shape[2]))
        slopes[:, free] = (margins[:, 1:] - margins[:, :1]) / self.step
        return margins[:, 0], slopes

    @abstractmethod
    def is_broken(self, thetas: Floats) -> Any:
        """Return which boundaries have a pole or a gap where they will be needed."""

    def is_allowed(self, thetas: Floats) -> Bools:
        """Return which boundaries a sampler may visit."""
        is_within = ((self.lowest <= thetas) & (thetas <= self.highest)).all(axis=1)
        return np.asarray(is_within & np.logical_not(self.is_broken(thetas)))

    @abstractmethod
    def located(self, theta: Floats) -> Located: ...


def with_free(shape: Boundary, free: Iterable[Any]) -> dict[str, Any]:
    """Return every parameter's value, given those of the free ones in order."""
    return shape.defaults | dict(zip(shape.free, free, strict=True))


def balanced_votes(points: Points) -> Floats:
    """Return the votes, with each class's adding up to one, so that a small class is heard."""
    return np.asarray(
        points.votes / np.take(points.class_weights, points.is_positive.view(np.uint8)).clip(1e-300)
    )


def agreement(margins: Floats, points: Points) -> Floats:
    """Score each row of margins from -2 to 2, by a softened count of right and wrong."""
    with np.errstate(all="ignore"):
        signs = margins.clip(-1e9, 1e9) / (np.abs(margins).clip(max=1e9) + 0.03)
    return np.asarray(np.nan_to_num(signs @ balanced_votes(points)).round(5))


def nearest_of_other_class(points: Points) -> tuple[Ints, Floats]:
    """Return each of a few points' nearest neighbour in the other class, and its distance."""
    z = points.plane
    apart = np.where(
        points.is_positive == points.is_positive[:, None], np.inf, np.abs(z - z[:, None])
    )
    return apart.argmin(axis=1), apart.min(axis=1).round(6)


def spread_rows(points: Points, shares: Floats) -> Ints:
    """Turn numbers from 0 to 1 into rows, half of them from each class, whatever the labels."""
    order = np.lexsort(points.columns)
    ends = np.cumsum(np.abs(balanced_votes(points))[order])
    return order.take(np.searchsorted(ends / ends[-1], shares), mode="clip")


def inside_domain(curve: Boundary, x: Floats, values: Mapping[str, Any], inset: float) -> Floats:
    """Evaluate for arrays of parameters, stopping just short of a domain's edges."""
    if curve.domain is not None:
        with np.errstate(all="ignore"):
            low, high = curve.interval.edges(values)
        x = np.minimum(np.maximum(x, low + inset), high - inset)
    return curve.formula_at(x, values)
