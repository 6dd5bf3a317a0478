"""What sizing a region, and its intervals, need to know of the objective that placed it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from hotpot.learning.inference.laplace import symmetric_root
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.family import Family
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: In scaled units, the margin of a point at which the shape is undefined, and the largest of any.
FAR = 1e12


@dataclass(frozen=True, eq=False)
class Placed(ABC):
    """The boundary ``theta`` of a family, at which some objective is least."""

    family: Family
    theta: Floats
    #: A summary of the rows, centred and scaled as the family takes them.
    summary: Points

    @abstractmethod
    def leave_out_offsets(self, theta: Floats, cloud: Sample) -> Floats:
        """Return how each row's margin from ``theta``, which is this boundary resized, would
        differ had the fit not seen that row or its group."""

    @abstractmethod
    def moves(self, cloud: Sample, deviates: Floats) -> Floats:
        """Turn standard Gaussian draws into plausible changes of the free coordinates."""

    def lack_of_fit(self, cloud: Sample) -> float | None:
        """Return the p-value that the shape suits the rows. A least area claims no such thing."""
        return None

    def framed(self, points: Points) -> Points:
        """Return points with the centre and scale that the family takes."""
        frame = self.summary
        return Points(points.columns, points.is_positive, points.weights, frame.centre, frame.scale)

    @np.errstate(all="ignore")
    def margins(self, theta: Floats, points: Points) -> Floats:
        [found] = self.family.margin(theta[None], self.family.coordinates(self.framed(points)))
        return np.asarray(np.nan_to_num(found, nan=-FAR).clip(-FAR, FAR))

    @np.errstate(all="ignore")
    def linearised(self, theta: Floats, points: Points) -> tuple[Floats, Floats]:
        """Return the margins, and their derivatives by the free coordinates."""
        at = self.family.coordinates(self.framed(points))
        (margins,), (slopes,) = self.family.linearised(theta[None], at)
        slopes = np.nan_to_num(slopes[self.family.prior.free], posinf=0, neginf=0)
        return np.nan_to_num(margins, nan=-FAR).clip(-FAR, FAR), slopes


class SmoothlyPlaced(Placed):
    """The objective is a smooth sum over rows, so all follows from its influence function."""

    @abstractmethod
    def influence(self, cloud: Sample) -> Floats:
        """Return how far a unit of each row's weight moves each free coordinate."""

    def leave_out_offsets(self, theta: Floats, cloud: Sample) -> Floats:
        """Take one Newton step without each row (Pregibon, 1981). What moves all the rows near
        the edge alike changes no rank, so it is left out."""
        margins, slopes = self.linearised(theta, cloud.points)
        slopes -= (slopes @ self.family.nearness(margins, cloud.points))[:, None]
        return np.asarray(-(slopes * cloud.weights.by_unit(self.influence(cloud))).sum(axis=0))

    def moves(self, cloud: Sample, deviates: Floats) -> Floats:
        """By the sandwich estimate of their covariance."""
        return np.asarray(
            deviates @ symmetric_root(cloud.weights.covariance(self.influence(cloud)))
        )
