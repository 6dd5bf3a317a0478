"""What the optimizer, the sampler and targets need to know of a way of placing a shape."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from hotpot.learning.inference.prior import Prior
from hotpot.rules import Columns, Region
from hotpot_core import Boundary, x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats, Ints, Pair
from hotpot_core.placing import Placement

#: A finite difference's step, in scaled units: about the cube root of a float's precision.
DIFFERENCE_STEP = 1e-5
#: Margins are clipped to this, in scaled units, so that their squares are still single floats.
LARGEST_MARGIN = 1e12
#: Added to a divisor of about unit size that may be zero.
TINY = 1e-12
#: Scores are rounded to this many places, so that ties fall alike whatever the data's units.
TIE_PLACES = 5
#: The share of the rows, nearest a boundary, that say where it lies: about a third.
_SHARE_NEAR = np.sqrt(0.1)
#: The ridge of a least-squares step, as a share of its matrix's trace.
_RIDGE = 1e-5
#: The least ratio of a boundary's two sides whose log is taken. A curve may dip below zero.
LEAST_RATIO = 1e-5
#: In screening, a row this far from the boundary, in scaled units, counts as half right or wrong.
_SOFTNESS = 0.01
#: Cumulative shares are rounded to this many places: past rounding error, but short of one row.
_SHARE_PLACES = 10


#: The parameters that the rows leave free: for each, whether below, and whether above.
Unbounded = dict[str, tuple[bool, bool]]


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


class Family(ABC):
    """Boundaries numbered by a vector of coordinates. Methods take many vectors, one to a row."""

    shape: Boundary
    prior: Prior
    #: Whether the margin is the log of a ratio, so that the blur is a share of a feature.
    is_proportional = False
    #: If both features are noisy, their standard deviations on their axes, up to a common factor.
    #: The likelihood then divides the margin by the length of its gradient.
    noise: Pair | None = None
    step = DIFFERENCE_STEP
    #: Whether its posterior has only one, as that of a straight line does.
    has_one_peak = False

    def coordinates(self, points: Points) -> Columns:
        """Return the points as `margin` takes them."""
        return points.scaled(0), points.scaled(1)

    @abstractmethod
    def margin(self, thetas: Floats, at: Columns) -> Floats:
        """Return how far each point lies on the positive class's side, in about scaled units."""

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        """Return the margins, and their derivatives by boundary, coordinate and point."""
        free, width = self.prior.free, thetas.shape[1]
        nudges = np.vstack([np.zeros(width), self.step * np.eye(width)[free]])
        margins = self.margin((thetas[:, None] + nudges).reshape(-1, width), at)
        margins = margins.reshape(len(thetas), len(nudges), -1)
        slopes = np.zeros((*thetas.shape, margins.shape[2]))
        slopes[:, free] = (margins[:, 1:] - margins[:, :1]) / self.step
        return margins[:, 0], slopes

    def nearness(self, margins: Floats, points: Points) -> Floats:
        """Return weights, which add up to one, that favour the rows nearest the boundary."""
        weights, sizes = np.abs(points.votes), np.abs(margins).clip(max=LARGEST_MARGIN)
        reach = np.quantile(sizes, _SHARE_NEAR, weights=weights, method="inverted_cdf")
        nearness = weights / (1 + (sizes / (reach + TINY)) ** 2) ** 2
        return np.asarray(nearness / nearness.sum())

    def sliding_step(self, theta: Floats, points: Points) -> Floats:
        """Return the change of coordinates that best adds 1 to the margin of every nearby point."""
        with np.errstate(all="ignore"):
            (margins,), (slopes,) = self.linearised(theta[None], self.coordinates(points))
        slopes = np.nan_to_num(slopes * self.prior.widths[:, None], posinf=0, neginf=0)
        weighted = slopes * self.nearness(np.nan_to_num(margins), points)
        normal_matrix = weighted @ slopes.T
        normal_matrix += np.eye(len(theta)) * (np.trace(normal_matrix) * _RIDGE + TINY)
        return np.asarray(np.linalg.solve(normal_matrix, weighted.sum(axis=1)) * self.prior.widths)

    def offset_step(self, theta: Floats, points: Points) -> Floats:
        """Return a change of coordinates that widens the positive side and keeps the shape.

        Boundaries that differ by any multiple of it do not cross.
        """
        return self.sliding_step(theta, points)

    def steadied(self, thetas: Floats, at: Columns) -> Floats:
        """Shear coordinates so that changing the shape leaves the boundary near these points.

        A shear keeps volumes, so a sampler may move in the coordinates that go into it.
        """
        return thetas

    def is_broken(self, thetas: Floats) -> Any:
        """Return which boundaries have a pole or a gap where they will be needed."""
        return False

    def is_allowed(self, thetas: Floats) -> Bools:
        return np.asarray(self.prior.holds(thetas) & np.logical_not(self.is_broken(thetas)))

    @abstractmethod
    def located(self, theta: Floats) -> Located: ...

    def regions(self, thetas: Floats) -> tuple[Region, ...]:
        return tuple(self.located(theta).region for theta in thetas)

    def parameters(self, thetas: Floats) -> Floats:
        """Return the values of the shape's free parameters."""
        return thetas[:, thetas.shape[1] - len(self.shape.free) :]

    def unbounded(self, thetas: Floats) -> dict[str, tuple[bool, bool]]:
        """Given draws, return the parameters that the rows leave free below, or above."""
        return {}


def with_free(shape: Boundary, free: Iterable[Any]) -> dict[str, Any]:
    """Return every parameter's value, given those of the free ones in order."""
    return shape.defaults | dict(zip(shape.free, free, strict=True))


@lru_cache
def subject_of(shape: Boundary) -> tuple[int, int] | None:
    """If one feature stands alone on one side of the boundary, return its place, and 1 if that is
    the lesser side or -1 if the greater."""
    if len(shape.edges) == 1:
        for place, variable in ((1, y), (0, x)):
            for side in (1, -1):
                if not (shape.edges[0] + side * variable).has(variable):
                    return place, side
    return None


def log_ratio(shape: Boundary, difference: Floats, at: Columns) -> Floats:
    """Turn the difference of a boundary's two sides into the log of their ratio.

    This is Carroll and Ruppert's (1984) transform of both sides, for noise that multiplies.
    """
    place, side = subject_of(shape) or (1, 1)
    with np.errstate(all="ignore"):
        share = side * difference / np.abs(at[place])
    return np.asarray(side * np.log1p(share.clip(LEAST_RATIO - 1, LARGEST_MARGIN)))


def lowest(scores: Floats, count: int) -> Ints:
    """Return the places of the least scores, in order."""
    return np.argsort(scores.round(TIE_PLACES), kind="stable")[:count]


def balanced_weights(points: Points) -> Floats:
    """Return the signed weights, with each class's adding up to one, so a small class counts."""
    return np.asarray(points.votes / np.take(points.class_weights, points.is_positive.view("u1")))


def agreement(margins: Floats, points: Points) -> Floats:
    """Score each row of margins from -2 to 2, by a softened count of right and wrong."""
    margins = np.nan_to_num(margins).clip(-LARGEST_MARGIN, LARGEST_MARGIN)
    return np.asarray(margins / (np.abs(margins) + _SOFTNESS) @ balanced_weights(points))


def nearest_of_other_class(points: Points) -> tuple[Ints, Floats]:
    """Return each of a few points' nearest neighbour in the other class, and its distance."""
    z, is_alike = points.plane, points.is_positive == points.is_positive[:, None]
    apart = np.where(is_alike, np.inf, np.abs(z - z[:, None]).round(TIE_PLACES))
    return apart.argmin(axis=1), apart.min(axis=1)


def spread_rows(points: Points, shares: Floats) -> Ints:
    """Turn numbers from 0 to 1 into rows, half of them from each class, whatever the labels."""
    order = np.lexsort(points.columns)
    ends = np.cumsum(np.abs(balanced_weights(points))[order])
    return order.take(np.searchsorted((ends / ends[-1]).round(_SHARE_PLACES), shares), mode="clip")


def inside_domain(curve: Boundary, x: Floats, values: Mapping[str, Any], inset: float) -> Floats:
    """Evaluate for arrays of parameters, stopping just short of a domain's edges."""
    if curve.domain is not None:
        low, high = curve.interval.edges(values)
        x = np.minimum(np.maximum(x, low + inset), high - inset)
    return curve.formula_at(x, values)


@cache
def scattered(count: int, dimensions: int) -> Floats:
    """Return points that fill the unit cube evenly: the multiples of powers of a golden ratio."""
    ratio = np.roots([1, *[0] * (dimensions - 1), -1, -1]).real.max()  # of z**(d + 1) = z + 1
    strides = ratio ** -np.arange(1.0, dimensions + 1)
    return np.asarray((1 / 2 + np.outer(strides, np.arange(count))) % 1)
