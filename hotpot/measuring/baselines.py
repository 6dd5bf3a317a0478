"""What a rule has to beat: the majority class, and logistic regression."""

import math
from typing import Any

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.measuring.estimates import independent_units
from hotpot.measuring.holding_out import Method, Predictor
from hotpot.measuring.targets import Target
from hotpot.rules import Names, on_axes
from hotpot_core.arrays import Array, Floats


def majority(known: Rows) -> Predictor:
    totals: Array = np.bincount(known.codes, known.weights.values, len(known.classes))
    shares = totals / totals.sum()
    return lambda rows: (np.full(len(rows), totals.argmax()), np.tile(shares, (len(rows), 1)))


def _regression(table: Floats, codes: Array, weights: Weights, **options: Any) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    each = weights.each(len(table))
    each = each * weights.ungrouped.effective_rows(len(table)) / each.sum()
    steps = StandardScaler(), LogisticRegression(**options)
    given = {f"{type(step).__name__.lower()}__sample_weight": each for step in steps}
    return make_pipeline(*steps).fit(table, codes, **given)


def logistic_regression(axes: Names, class_weight: Any, target: Target | None) -> Method:
    """As for a rule, a target or a class weight moves the boundary and not the probabilities."""

    def table(rows: Rows) -> Floats:
        return np.column_stack(on_axes(rows.coordinates, axes))

    def method(known: Rows) -> Predictor:
        plain = decider = _regression(table(known), known.codes, known.weights)
        if class_weight:
            decider = _regression(table(known), known.codes, known.class_weighted(class_weight))

        def chances_of(rows: Rows) -> Floats:
            chances = np.zeros((len(rows), len(known.classes)))
            chances[:, plain.classes_] = plain.predict_proba(table(rows))
            return chances

        if not target or (own := known.positive) is None:
            return lambda rows: (decider.predict(table(rows)), chances_of(rows))
        cut = _cut(chances_of(known)[:, own], known, target)
        return lambda rows: (
            np.where((chances := chances_of(rows))[:, own] >= cut, own, 1 - own),
            chances,
        )

    return method


def _cut(chances: Floats, rows: Rows, target: Target) -> float:
    levels, rank = np.unique(-chances, return_inverse=True)
    weights, is_positive = rows.weights.each(len(rows)), rows.codes == rows.positive
    true, false = (np.cumsum(np.bincount(rank, weights * s)) for s in (is_positive, ~is_positive))
    unit = weights.sum() / rows.weights.effective_rows(len(rows))
    merits = target.merit(true, false, (false[-1], true[-1]), unit)
    best = np.flatnonzero(merits == merits.max())[0 if target.opposite == "specificity" else -1]
    return float(-levels[best : best + 2].mean())


def adds_to(rows: Rows, axes: Names, place: int) -> float:
    """Return the p-value that the other feature adds nothing to this one, for two classes.

    It is the score test in logistic regression, with the sandwich's variance. For models of which
    one holds the other, that has more power than a comparison of AUCs (Pepe and others, 2013).
    """
    from scipy.special import stdtr

    columns, each = on_axes(rows.columns, axes), rows.weights.each(len(rows))
    own, other = ((c - c.mean()) / c.std() for c in (columns[place], columns[1 - place]))
    chances = _regression(own[:, None], rows.codes, rows.weights, C=1e6, tol=1e-8).predict_proba(
        own[:, None]
    )
    design, root = np.column_stack([own, np.ones(len(own))]), np.sqrt(each * chances.prod(axis=1))
    other = other - design @ np.linalg.lstsq(design * root[:, None], other * root)[0]
    terms = (other * (rows.codes - chances[:, 1]))[None]
    variance = max(w.covariance(terms)[0, 0] for w in (rows.weights, rows.weights.ungrouped))
    degrees = max(independent_units(rows.weights, each > 0) - 1, 1)
    return (
        2 * float(stdtr(degrees, -abs(terms[0] @ each) / math.sqrt(variance))) if variance else 1.0
    )
