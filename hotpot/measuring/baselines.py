"""What a rule has to beat: the majority class, and logistic regression."""

from typing import Any

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.measuring.holding_out import Method, Predictor
from hotpot.measuring.targets import Target, TwoTargets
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


def logistic_regression(
    axes: Names, class_weight: Any, target: Target | TwoTargets | None
) -> Method:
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
        both = target if isinstance(target, TwoTargets) else (target, target)
        low, high = (_cut(chances_of(known)[:, own], known, each) for each in both)
        if low > high:  # one cut meets both
            low = high = high if any(each.is_predictive for each in both) else (low + high) / 2

        def predict(rows: Rows) -> tuple[Array, Floats]:
            chances = chances_of(rows)
            cases = [chances[:, own] >= high, chances[:, own] < low]
            return np.select(cases, [own, 1 - own], len(known.classes)), chances

        return predict

    return method


def _cut(chances: Floats, rows: Rows, target: Target) -> float:
    levels, rank = np.unique(-chances, return_inverse=True)
    weights, is_positive = rows.weights.each(len(rows)), rows.codes == rows.positive
    true, false = (np.cumsum(np.bincount(rank, weights * s)) for s in (is_positive, ~is_positive))
    unit = weights.sum() / rows.weights.effective_rows(len(rows))
    merits = target.merit(true, false, (false[-1], true[-1]), unit)
    best = np.flatnonzero(merits == merits.max())[0 if target.opposite == "specificity" else -1]
    return float(-levels[best : best + 2].mean())
