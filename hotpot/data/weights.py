"""What the rows are worth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotpot.options.voice import named, spelled
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Weights:
    """Each part has a value for every row, or is None if the rows do not differ in that way."""

    #: How much a row matters beside the others. The scale means nothing.
    importance: Floats | None = None
    #: How many times a row was seen.
    counts: Floats | None = None
    #: Rows with the same number here are not independent.
    groups: Array | None = None

    def __getitem__(self, rows: slice | Ints | Bools) -> "Weights":
        parts = (self.importance, self.counts, self.groups)
        return Weights(*(None if part is None else part[rows] for part in parts))

    @cached_property
    def values(self) -> Floats | None:
        """What each row adds to a total or a mean."""
        if self.importance is None or self.counts is None:
            return self.counts if self.importance is None else self.importance
        return self.importance * self.counts

    def each(self, rows: int) -> Floats:
        """Return `values`, with ones in place of None."""
        return np.ones(rows) if self.values is None else self.values

    def times(self, factors: Floats | None) -> "Weights":
        """Return the weights with each row's importance multiplied."""
        if factors is None:
            return self
        importance = factors if self.importance is None else factors * self.importance
        return Weights(importance, self.counts, self.groups)

    @property
    def ungrouped(self) -> "Weights":
        return Weights(self.importance, self.counts)

    @property
    def is_simple(self) -> bool:
        """Whether the rows are a simple random sample."""
        return self.importance is None and self.groups is None

    def covariance(self, terms: Floats) -> Floats:
        """Return the covariance of weighted totals, given each row's term about its expectation.

        ``terms`` is by quantity and row. The independent units are the groups or, without them,
        the repeats of each row. This is the middle of the sandwich estimator.
        """
        weighted = terms if self.values is None else terms * self.values
        if self.groups is not None:
            totals = np.array([np.bincount(self.groups, each) for each in weighted])
            return np.asarray(totals @ totals.T)
        repeats = 1 if self.counts is None else np.where(self.counts > 0, self.counts, 1)
        return np.asarray(weighted @ (weighted / repeats).T)

    def by_unit(self, terms: Floats) -> Floats:
        """Return, for each row, the weighted total of the terms of its own independent unit."""
        if self.groups is None:
            return terms if self.importance is None else terms * self.importance
        weighted = terms * self.each(terms.shape[1])
        totals = [np.bincount(self.groups, each)[self.groups] for each in weighted]
        return np.reshape(totals, terms.shape)

    def effective_rows(self, rows: int) -> float:
        """Return Kish's effective sample size, as if the rows of a group were all alike."""
        if self.is_simple:
            return float(rows if self.counts is None else self.counts.sum())
        share = np.full((1, rows), 1 / self.each(rows).sum())
        return float(1 / self.covariance(share)[0, 0])


def checked_weights(
    sample_weight: Floats | None, counts: Floats | None, groups: Array | None
) -> Weights:
    """Check what a user gave, and copy it. The groups are numbered in the order of their names."""
    repeats = _amounts(counts, "counts")
    if repeats is not None and (repeats % 1).any():
        raise InputError(
            f"Counts must be whole numbers. For other weights, give {spelled('sample_weight')}."
        )
    if groups is not None:  # without the numbers of any whose rows were all left out
        groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    weights = Weights(_amounts(sample_weight, "sample_weight"), repeats, groups)
    if weights.values is not None and not weights.values.any():
        raise InputError("Every row's weight or count is zero.")
    return weights


def _amounts(amounts: Floats | None, role: str) -> Floats | None:
    if amounts is None:
        return None
    if not (amounts.min() >= 0 and np.isfinite(amounts.sum())):
        raise InputError(f"{named(role)} must be finite and not negative.")
    return amounts.copy()
