"""Whether each feature or covariate tells anything of the class, given all the others.

It is the score test in logistic regression, with the sandwich's variance if that is greater. For
models of which one holds the other, it has more power than a comparison of AUCs (Pepe and others,
2013).
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.inference.score_test import new_parts
from hotpot.learning.objectives.multinomial import Multinomial, row_terms
from hotpot.learning.samples.class_points import ClassPoints
from hotpot.learning.samples.on_axes import RowsOnAxes
from hotpot.learning.search.upright.line import line_basis, terms_at
from hotpot.measuring.estimates import independent_units
from hotpot.rules import Rule
from hotpot_core import x, y
from hotpot_core.arrays import Array, Floats

#: The regression gets squares and products too, if their own test has a p-value under this.
_BENDS_LEVEL = 0.01
#: The prior's width, in log-odds for each standard deviation: too wide to matter, unless the
#: classes are separated.
_WIDTH = 1000.0


class _Predictor(NamedTuple):
    #: The places of the coordinates that it is made of.
    made_of: frozenset[int]
    values: Floats


def added_values(rows: Rows, rule: Rule) -> dict[str, float]:
    """Return a p-value for each of the rule's two coordinates, and then for each covariate."""
    rows = rows.counted
    placed, weights = RowsOnAxes.of(rows, rule.axes), rows.weights
    # Else a marker would seem to add whatever it tells of another's error.
    columns = placed.true_places.means if placed.true_places else placed.columns
    places = np.unique(rows.codes, return_inverse=True)[1]
    plain = [_Predictor(frozenset([place]), each) for place, each in enumerate(columns)]
    terms, shape = plain, rule.regions[0].shape
    if shape.covariates and (basis := line_basis(shape)):  # its own, such as log(age)
        symbols = (x, y, *shape.covariate_symbols)
        each = zip(basis.terms, terms_at(shape, basis, columns), strict=True)
        own = [
            _Predictor(frozenset(p for p, s in enumerate(symbols) if term.has(s)), values)
            for term, values in each
        ]
        terms = own + [e for e in plain if not any(e.made_of <= other.made_of for other in own)]
    bends = [
        _Predictor(
            a.made_of | b.made_of, _standard(a.values, weights) * _standard(b.values, weights)
        )
        for a, b in combinations_with_replacement(plain, 2)
    ]
    if _p_value(terms, bends, places, weights) < _BENDS_LEVEL:
        terms = terms + bends
    return {
        name: _p_value(
            [each for each in terms if place not in each.made_of],
            [each for each in terms if place in each.made_of],
            places,
            weights,
        )
        for place, name in enumerate((*rows.names, *rule.plane.covariate_names))
    }


def _standard(values: Floats, weights: Weights) -> Floats:
    offsets = values - np.average(values, weights=weights.values)
    return np.asarray(offsets / (np.sqrt(np.average(offsets**2, weights=weights.values)) or 1))


def _p_value(
    kept: list[_Predictor], added: list[_Predictor], places: Array, weights: Weights
) -> float:
    from scipy.special import fdtrc

    each, classes = weights.each(len(places)), int(places.max()) + 1
    design = np.array([np.ones(len(places)), *(_standard(t.values, weights) for t in kept + added)])
    points = ClassPoints(design, places, each, (0, 0), (1, 1))
    points, size = points.worth(weights.ungrouped.effective_rows(len(places))), 1 + len(kept)
    without = ClassPoints(design[:size], places, points.weights, (0, 0), (1, 1))
    fitted = Multinomial(without, np.zeros((classes, size)), _WIDTH).at_mode().coefficients
    residuals, variances, jacobian = row_terms(np.pad(fitted, [(0, 0), (0, len(added))]), points)
    # Only differences between the classes count, so the first needs no coefficients.
    by_term = jacobian.reshape(classes, len(design), -1)[1:]
    old, new = (part.reshape(-1, residuals.size) for part in np.split(by_term, [size], axis=1))
    parts = new_parts(new, old, (variances * each).ravel()).reshape(-1, *residuals.shape)
    if not len(parts):
        return 1.0
    scores, by_class = (parts * residuals).sum(axis=1), (parts * np.sqrt(variances)).swapaxes(0, 1)
    # Neither groups nor a few small residuals are taken to add anything.
    covariances = weights.covariance(scores), sum(map(weights.ungrouped.covariance, by_class))
    totals = scores @ each
    statistic = min(totals @ np.linalg.pinv(own) @ totals for own in covariances)
    degrees = max(independent_units(weights, each > 0) - 1, 1)
    return float(fdtrc(len(totals), degrees, statistic / len(totals)))
