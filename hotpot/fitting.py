"""From checked rows and one curve to a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from hotpot.axes import LINEAR, on_axes, read_axes, require_in_range
from hotpot.calibration import add_margins, calibrate, empty_tally
from hotpot.data import Names, Rows, corners
from hotpot.learn import Learned, learn_all, learn_angle, learn_params
from hotpot.learn.everything import level_with_majority
from hotpot.model import Model, Training, require_classified
from hotpot.rule import Placement, Rule
from hotpot_core import Boundary, InputError
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats, chunks
from hotpot_core.errors import require_choice

LEARN = ("all", "angle", "params")


@dataclass(frozen=True)
class Options:
    """How to fit, whatever the curve."""

    learn: str = "all"
    scale: bool = True
    axes: Names = LINEAR
    class_weight: Mapping[Any, float] | str | None = None

    def __post_init__(self) -> None:
        require_choice("learn", self.learn, LEARN)
        if not isinstance(self.scale, bool | np.bool_):
            raise InputError(f"scale must be True or False, not {self.scale!r}.")
        object.__setattr__(self, "axes", read_axes(self.axes))


def fit_rows(rows: Rows, curve: Boundary, options: Options) -> Model:
    require_in_range(rows.columns, options.axes, rows.names)
    weights = rows.class_weighted(options.class_weight)
    counted = rows.counted
    counted.require_variety()
    points = Points(
        on_axes(counted.columns, options.axes),
        counted.is_second,
        weights if counted is rows else counted.class_weighted(options.class_weight),
    )
    box = Points(on_axes(corners(counted.extent), options.axes), np.zeros(4, bool))

    if options.learn == "all":
        learned = learn_all(points, box, curve, options.scale)
    elif options.learn == "angle":
        at = _onto_unit_square(box) if options.scale else Placement()
        learned = learn_angle(points, box, curve, curve.defaults, at)
    else:
        learned = learn_params(points, curve)
    model, correct = _assess(rows, weights, curve, learned, options)
    if options.learn == "all" and correct < max(points.class_weights) * (1 - 1e-12):
        learned = level_with_majority(points, curve, learned)
        model, _ = _assess(rows, weights, curve, learned, options)
    return model


def _onto_unit_square(box: Points) -> Placement:
    (low1, *_, high1), (low2, *_, high2) = ((column / 2).tolist() for column in box.columns)
    return Placement((low1 + high1, low2 + high2), (high1 - low1, high2 - low2))


def _assess(
    rows: Rows,
    weights: Floats | None,
    curve: Boundary,
    learned: Learned,
    options: Options,
) -> tuple[Model, float]:
    """Classify the training rows as `predict` will; return the model and the weight it gets."""
    values, placement, second_is_below = learned
    rule = Rule.placed(curve, values, options.axes, placement, second_is_below)
    predicted, tally = np.empty(len(rows), bool), empty_tally()
    for part in chunks(len(rows)):
        margin = rule.margin((rows.columns[0][part], rows.columns[1][part]))
        require_classified(margin, rule, rows.columns, rows.names, part.start)
        predicted[part] = rule.is_second(margin)
        is_right = predicted[part] == rows.is_second[part]
        add_margins(tally, margin, is_right, None if weights is None else weights[part])
    cells = (
        (rows.is_second == truth) & (predicted == guess)
        for truth, guess in product((False, True), repeat=2)
    )
    confusion = np.array(
        [
            np.count_nonzero(c) if rows.weights is None else np.einsum("i,i", c, rows.weights)
            for c in cells
        ]
    )
    evidence = max(confusion.sum(), len(rows) if weights is None else np.count_nonzero(weights))
    model = Model(
        rule=rule,
        features=rows.names,
        classes=rows.classes,
        learn=options.learn,
        placement=placement,
        calibration=calibrate(tally, float(evidence)),
        rows=len(rows),
        confusion=confusion.reshape(2, 2),
        extent=rows.extent,
        training=Training(rows.columns, rows.is_second, predicted, weights),
    )
    return model, float(tally[1::2].sum())
