"""What inference needs of any objective: how each row pulls on it, near its optimum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hotpot.data.weights import Weights
from hotpot_core.arrays import Floats, Ints

#: The rows whose terms are held at once.
_AT_ONCE = 8192


class RowTerms(NamedTuple):
    """A row's loss is a sum of terms, each a function of one number, such as a log-odds."""

    #: By term and row: minus the term's derivative by that number, and its curvature.
    residuals: Floats
    variances: Floats
    #: By coordinate, term and row: that number's derivatives.
    jacobian: Floats

    @property
    def scores(self) -> Floats:
        return np.asarray((self.jacobian * self.residuals).sum(axis=1))

    def finite(self) -> "RowTerms":
        """A row at which a boundary is undefined pulls on nothing."""
        return RowTerms(*(np.nan_to_num(each, posinf=0, neginf=0) for each in self))


@dataclass(frozen=True, eq=False)
class Linearisation:
    """An objective at its optimum, in its free coordinates. The boundary's come first."""

    #: From some of the rows to their terms.
    terms: Callable[[Ints], RowTerms]
    count: int
    weights: Weights
    #: How many independent rows the loss counts them as.
    worth: float
    #: The inverse of the loss's curvature.
    covariance: Floats
    #: The prior's, for each coordinate.
    widths: Floats
    #: How many of the coordinates are the boundary's.
    size: int

    @cached_property
    def scores(self) -> Floats:
        """Minus the gradient of each row's loss, by coordinate and row."""
        return np.hstack([self.terms(rows).scores for rows in _parts(np.arange(self.count))])

    @property
    def unit(self) -> float:
        """What a unit of weight counts for in the loss."""
        return self.worth / float(self.weights.each(self.count).sum())

    def informations(self, sets: Ints) -> Floats:
        """Return the curvature that each set of rows gives to the loss."""
        found = np.zeros((sets.max() + 1, *self.covariance.shape))
        weights = self.weights.each(self.count) * self.unit
        for rows in _parts(np.argsort(sets, kind="stable")):
            _, variances, jacobian = self.terms(rows)
            roots = (jacobian * np.sqrt(variances * weights[rows])).transpose(0, 2, 1)
            starts = np.flatnonzero(np.diff(sets[rows], prepend=-1, append=-1))
            for start, end in pairwise(starts):
                own = roots[:, start:end].reshape(len(roots), -1)
                found[sets[rows[start]]] += own @ own.T
        return found

    def influence(self) -> Floats:
        """Return how far each row, with its group, has moved each coordinate of the boundary.

        That is one Newton step without it (Pregibon, 1981), with the other coordinates held.
        """
        scores = self.weights.by_unit(self.scores[: self.size]) * self.unit
        return np.asarray(self.covariance[: self.size, : self.size] @ scores)


def _parts(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE))
