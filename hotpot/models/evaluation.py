"""A rule's scores as users get them, with their plots."""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hotpot.data.labels import code_of, one_or_more
from hotpot.data.rows import Rows
from hotpot.measuring.evaluation import Scorecard, checked_prevalence, default_positive
from hotpot.measuring.outcomes import Outcomes
from hotpot.rules import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hotpot.output.figures.calibration import CalibrationPlot
    from hotpot.output.figures.roc import RocPlot


class Evaluation(Scorecard):
    """How well predictions agree with labels. Print it for the whole table.

    A rate with nothing to count, such as the precision of a class that is never predicted, is NaN.
    After repeated cross-validation each figure is the mean over the repeats.

    Attributes
    ----------
    classes : array
        The sorted labels.
    prevalence : float or None
        The positive class's share at which the precision and NPV are given, if not the rows' own.
    """

    @classmethod
    def of(cls, scores: Scorecard) -> Self:
        return cls(**{each.name: getattr(scores, each.name) for each in fields(scores)})

    def plot_roc(self, ax: "Axes | None" = None) -> "RocPlot":
        """Draw the ROC curve, with the rule's own point marked. The title names the rows.

        Parameters
        ----------
        ax : matplotlib axes, optional

        Returns
        -------
        RocPlot
            With ``ax``, ``figure``, ``curve`` and ``point``.
        """
        from hotpot.output.figures.roc import plot_roc

        return plot_roc(ax, self)

    def plot_calibration(self, ax: "Axes | None" = None) -> "CalibrationPlot":
        """Draw how often the positive class occurs against its predicted probability.

        Parameters
        ----------
        ax : matplotlib axes, optional

        Returns
        -------
        CalibrationPlot
            With ``ax``, ``figure``, ``points`` and ``bars``.
        """
        from hotpot.output.figures.calibration import plot_calibration

        return plot_calibration(ax, self)


def evaluation_of(
    rule: Rule, rows: Rows, outcomes: Outcomes, positive: Any, prevalence: Any
) -> Evaluation:
    """Score a rule for its own positive class, for another, or for several of its classes."""
    classes, code = rows.classes, default_positive(rule.positive, rows.classes)
    if positive is not None and set(labels := one_or_more(positive)) != set(rule.merged_positive):
        code, *others = (code_of(label, classes, "The model") for label in labels)
        if others:
            merged = replace(rows, label_name="The model").with_positive(labels)
            outcomes = outcomes.merged([code, *others], merged.positive or 0)
            classes, code = merged.classes, merged.positive
    kept, prevalence = outcomes.kept, checked_prevalence(prevalence, code)
    return Evaluation(
        *(classes, (outcomes,), code, prevalence),
        undecided_label=rule.classes.tolist()[-1],
        origins=None if kept is None else (len(kept), np.flatnonzero(kept)),
    )
