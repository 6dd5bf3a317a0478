"""Cross-validation of a whole procedure: whatever is chosen is chosen anew in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from hotpot.data.columns import require_in_range
from hotpot.data.rows import Rows
from hotpot.learning.options import Options
from hotpot.learning.pairs import best_pair, filled
from hotpot.learning.progress import progress_bar
from hotpot.learning.steps import fit_rule
from hotpot.measuring.advice import chosen_axes
from hotpot.measuring.evaluation import Evaluation, evaluation
from hotpot.measuring.folds import assign_folds
from hotpot.rules import NO_CLASS, on_axes
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Array, Floats, Ints

#: Given rows to learn from and unseen rows, return a probability for each class of each of those.
Method: TypeAlias = Callable[[Rows, Rows], Floats]


def cross_validated(
    rows: Rows, shapes: Sequence[Boundary], options: Options, folds: int, progress: bool
) -> Evaluation:
    rows, options = prepared(rows, options)
    fold = assign_folds(rows, folds)
    with progress_bar("Cross-validating", int(fold.max()) + 1, progress) as tick:
        chances = held_out(rows, fold, fitting(shapes, options), tick)
    return evaluation(rows, chances.argmax(axis=1), chances)


def prepared(rows: Rows, options: Options) -> tuple[Rows, Options]:
    """Check the rows as a fit would. The axes use no labels, so all rows may choose them."""
    rows.require_classes()
    rows = rows.counted
    if len(rows.columns) > 2:
        return filled(rows), options
    options = replace(options, axes=chosen_axes(rows, options.axes))
    require_in_range(rows.columns, options.axes, rows.names, rows.lines)
    rows.require_variety()
    return rows, options


def held_out(rows: Rows, fold: Ints, method: Method, tick: Callable[[], None]) -> Floats:
    """Return each row's probabilities from the method when it has not seen that row's fold."""
    chances = np.empty((len(rows), len(rows.classes)))
    for number in range(fold.max() + 1):
        chances[fold == number] = method(rows[fold != number], rows[fold == number])
        tick()
    return chances


def fitting(shapes: Sequence[Boundary], options: Options) -> Method:
    def method(known: Rows, unseen: Rows) -> Floats:
        pair = best_pair(known, shapes, options)
        known, unseen = known.with_features(pair), unseen.with_features(pair)
        if not np.ptp(known.extent, axis=1).all():  # a fold can lose a column's variety
            return majority(known, unseen)
        try:
            fit = fit_rule(known, shapes, options)
        except InputError as error:
            raise type(error)(f"In one fold of the cross-validation: {error}") from None
        # A row that the rule leaves without a class counts as wrong.
        chances: Floats = np.eye(len(known.classes))[unseen.codes - 1]
        has_class = fit.rule.classify(unseen.pair) != NO_CLASS
        chances[has_class] = fit.findings.probabilities(fit.rule, unseen[has_class].pair)
        return chances

    return method


def majority(known: Rows, unseen: Rows) -> Floats:
    totals: Array = np.bincount(known.codes, known.weights, len(known.classes))
    return np.tile(totals / totals.sum(), (len(unseen), 1))


def logistic_regression(options: Options) -> Method:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    def method(known: Rows, unseen: Rows) -> Floats:
        seen, new = (
            np.column_stack(on_axes(rows.columns, options.axes)) for rows in (known, unseen)
        )
        scaler = StandardScaler().fit(seen)
        peer = LogisticRegression().fit(
            scaler.transform(seen), known.codes, known.class_weighted(options.class_weight)
        )
        chances = np.zeros((len(unseen), len(known.classes)))
        chances[:, peer.classes_] = peer.predict_proba(scaler.transform(new))
        return chances

    return method
