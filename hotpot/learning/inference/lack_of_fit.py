"""Test whether the rows follow a boundary of the fitted shape, or one that bends away from it.

The added terms depend only on a row's place along the boundary, and on its covariates: noise of
another form is no lack of fit.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.inference.linearisation import RowTerms
from hotpot.learning.inference.score_test import chi_squared_test, least_of, new_parts, score_test
from hotpot.rules import Columns
from hotpot_core.arrays import Floats

#: The added terms are polynomials of up to this degree, which lets a line bend into an S.
_DEGREE = 3
#: Of the bends that the shape cannot make itself, this many of the largest are tested.
_BENDS = 2


class BoundaryRows(NamedTuple):
    """The rows on the two sides of one boundary, each with one term."""

    terms: RowTerms
    #: How fast each term's number changes with the row's margin.
    rates: Floats
    #: The boundary's nearest point to each row, in scaled units.
    feet: Floats
    covariates: Columns
    weights: Weights
    #: Whether the terms' variances are surely those of their residuals.
    has_known_variances: bool = False


def lack_of_fit(rows: BoundaryRows) -> float | None:
    """Return the test's p-value, or None if the rows cannot show any bend."""
    (residuals,), (variances,), jacobian = rows.terms
    each = rows.weights.each(len(residuals))
    if not (information := each * variances * rows.rates**2).any():
        return None

    def tested(added: Floats) -> float | None:
        bends = new_parts(added * rows.rates, jacobian[:, 0], each * variances)[-_BENDS:]
        scores = bends * residuals
        if not (scores @ each).any():
            return None
        found = score_test(scores, rows.weights)
        if rows.has_known_variances:  # rare outcomes leave the residuals' own too small
            known = rows.weights.ungrouped.covariance(bends * np.sqrt(variances))
            found = max(found, chi_squared_test(scores @ each, known))
        return found

    first, second = _levelled(rows.feet, information)
    powers = [first**i * second**j for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i)]
    of_shape = tested(np.array(powers))
    covariates = [_levelled(own[None], information)[0] for own in rows.covariates]
    # For each covariate: whether its effect bends, and whether it changes along the boundary.
    kinds = [[own**power for power in range(1, _DEGREE + 1)] for own in covariates]
    kinds += [[own * first, own * second] for own in covariates]
    kinds += [[one * other] for one, other in combinations(covariates, 2)]
    return least_of([of_shape, least_of([tested(np.array(kind)) for kind in kinds])])


def _levelled(places: Floats, weights: Floats) -> Floats:
    """Return coordinates about their mean, which level off beyond the rows that matter."""
    offsets = places - np.average(places, axis=1, weights=weights)[:, None]
    squares = np.square(offsets).sum(axis=0)
    spread = np.sqrt(np.average(squares, weights=weights)) or 1.0
    return np.asarray(offsets / np.hypot(2 * spread, np.sqrt(squares)))
