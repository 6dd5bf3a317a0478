"""Cross-validation of a whole procedure: whatever is chosen is chosen anew in each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hotpot.data.columns import require_in_range
from hotpot.data.rows import Rows
from hotpot.learning.feature_choice import best_pair, filled
from hotpot.learning.fits.stepwise import fit_rule
from hotpot.learning.options import Options
from hotpot.learning.samples.on_axes import at_expected_values
from hotpot.measuring.advice import chosen_axes
from hotpot.measuring.baselines import majority
from hotpot.measuring.holding_out import Method, Predictor
from hotpot.rules import NO_CLASS
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Array, Floats


def prepared(rows: Rows, options: Options) -> tuple[Rows, Options]:
    """Check the rows as a fit would. The axes use no labels, so all rows may choose them. Nor
    does the place at which a row with a limit is scored."""
    rows.require_classes()
    if len(rows.columns) > 2:
        return filled(rows), options
    options = replace(options, axes=chosen_axes(rows, options.axes))
    require_in_range(rows.columns, options.axes, rows.names, rows.lines)
    rows.counted.require_variety()
    return at_expected_values(rows, options.axes), options


def fitting(shapes: Sequence[Boundary], options: Options) -> Method:
    def method(known: Rows) -> Predictor:
        pair = best_pair(known, shapes, options)
        known = known.with_features(pair)
        if not np.ptp(known.extent, axis=1).all():  # a fold can lose a column's variety
            return majority(known)
        try:
            fit = fit_rule(known, shapes, options)
        except InputError as error:
            raise type(error)(f"In one fold of the cross-validation: {error}") from None

        def predict(rows: Rows) -> tuple[Array, Floats]:
            columns = rows.with_features(pair).coordinates
            predicted, chances = fit.rule.classify(columns), fit.probabilities(columns)
            # A row that the rule leaves without a class counts as wrong.
            wrong = (rows.codes - 1) % len(rows.classes)
            chances = np.where(np.isnan(chances), np.eye(len(rows.classes))[wrong], chances)
            return np.where(predicted == NO_CLASS, wrong, predicted), chances

        return predict

    return method
