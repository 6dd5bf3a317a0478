"""Laplace's approximation: a posterior as the Gaussian with its curvature at the peak."""

from functools import cached_property

import numpy as np

from hotpot_core.arrays import Floats


class Laplace:
    """It is never wider than the prior, whose ``widths`` are zero where a coordinate is fixed."""

    def __init__(self, information: Floats, widths: Floats) -> None:
        self._widths, self._free = widths, np.ix_(*[np.flatnonzero(widths)] * 2)
        scaled = np.nan_to_num(information * np.outer(widths, widths))
        gains, self._directions = np.linalg.eigh(scaled[self._free])
        #: By how many times the rows sharpen the prior, along each of some directions.
        self._gains = gains.clip(1)

    @cached_property
    def covariance(self) -> Floats:
        found = np.zeros((len(self._widths),) * 2)
        found[self._free] = self._directions / self._gains @ self._directions.T
        return found * np.outer(self._widths, self._widths)

    @property
    def log_occam_factor(self) -> float:
        """What a model is charged for having to be placed just so (MacKay, 1992)."""
        return float(-np.log(self._gains).sum() / 2)


def symmetric_root(covariance: Floats) -> Floats:
    """Unlike eigenvectors, this root has no signs for rounding to choose."""
    sizes, directions = np.linalg.eigh(covariance)
    return np.asarray(directions * np.sqrt(sizes.clip(0)) @ directions.T)
