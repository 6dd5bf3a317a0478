"""Where a row stands among the reference rows of a region that was fitted to one class."""

from dataclasses import dataclass

import numpy as np

from hotpot.learning.search.family import log_ratio
from hotpot.rules import Columns, Region
from hotpot_core.arrays import Floats


@dataclass(frozen=True)
class Reference:
    """Rising distances outside a region, and the share of new rows that lie further in."""

    distances: tuple[float, ...]
    shares: tuple[float, ...]
    is_proportional: bool

    def percentiles(self, region: Region, columns: Columns) -> Floats:
        outside = distances(region, columns, self.is_proportional)
        return 100 * np.interp(outside, self.distances, self.shares, left=0, right=1)


def distances(region: Region, columns: Columns, is_proportional: bool) -> Floats:
    """Return how far outside a region each point is, in the units of its margin."""
    margin = region.margin(columns)
    margin = log_ratio(region.shape, margin, columns) if is_proportional else margin
    return -margin if region.is_inside else margin
