"""A rule's score on labelled rows."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.labels import code_of
from hotpot.data.rows import Rows
from hotpot.measuring.estimates import UNKNOWN, Share, mean_of, placements
from hotpot.measuring.wording import aligned_lines, confusion_lines, printable, share
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair, code_totals
from hotpot_core.errors import require_choice

OVERALL = ("accuracy", "balanced_accuracy")
BY_CLASS = ("sensitivity", "specificity", "precision", "auc")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How well predictions agree with labels. Print it for the whole table.

    A rate with nothing to count, such as the precision of a class that is never predicted, is NaN.

    Attributes
    ----------
    classes : array
        The sorted labels.
    confusion : array
        The rows by true class and then predicted, each counted by its weight.
    rows : int
    """

    classes: Array
    confusion: Array
    rows: int
    shares: dict[tuple[str, int | None], Share]
    positive_code: int | None

    @property
    def positive(self) -> Any:
        """The label that `sensitivity` and its like speak of; None if there is none."""
        return None if self.positive_code is None else self.classes.tolist()[self.positive_code]

    @property
    def accuracy(self) -> float:
        """The share of rows that are right."""
        return self._share("accuracy").value

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity of the classes that are present."""
        return self._share("balanced_accuracy").value

    @property
    def sensitivity(self) -> float:
        """The share of the positive class that is found: its recall, or completeness."""
        return self._share("sensitivity").value

    @property
    def specificity(self) -> float:
        """The share of the other rows that are not called positive."""
        return self._share("specificity").value

    @property
    def precision(self) -> float:
        """The share of the rows called positive that are: the purity, or PPV."""
        return self._share("precision").value

    @property
    def auc(self) -> float:
        """The area under the ROC curve. NaN for a defined rule, which has no probabilities."""
        return self._share("auc").value

    def __getitem__(self, label: Any) -> "Evaluation":
        """Return the same result, with another class as the positive one."""
        return replace(self, positive_code=code_of(label, self.classes, "The model"))

    def interval(self, measure: str, level: float = 0.95) -> Pair:
        """Return a confidence interval: Wilson's, with DeLong's variance for the AUC.

        Parameters
        ----------
        measure : str
            The name of any of the six figures, such as ``"sensitivity"``.
        level : float

        Returns
        -------
        (low, high)
        """
        require_choice("The measure", measure, OVERALL + BY_CLASS)
        return self._share(measure).interval(level)

    def to_dict(self, level: float = 0.95) -> dict[str, Any]:
        """Gather every figure.

        Parameters
        ----------
        level : float
            That of the intervals.

        Returns
        -------
        dict
            Of values that JSON can hold, with None for a figure that is unknown.
        """

        def figures(result: Evaluation, measures: tuple[str, ...]) -> dict[str, Any]:
            known = [m for m in measures if not math.isnan(getattr(result, m))]
            values = dict.fromkeys(measures) | {m: getattr(result, m) for m in known}
            return values | {"intervals": {m: result.interval(m, level) for m in known}}

        labels = self.classes.tolist()
        return {
            "rows": self.rows,
            "classes": labels,
            "positive": self.positive,
            "confusion": self.confusion.tolist(),
            "level": level,
            **figures(self, OVERALL + BY_CLASS * (self.positive_code is not None)),
            "by_class": [{"label": label, **figures(self[label], BY_CLASS)} for label in labels],
        }

    def _share(self, measure: str) -> Share:
        if measure in BY_CLASS and self.positive_code is None:
            raise InputError(
                f"Each class has its own {measure}: give positive=, or ask for "
                f"result[{self.classes.tolist()[0]!r}].{measure}."
            )
        return self.shares[measure, self.positive_code if measure in BY_CLASS else None]

    def stated(self, measure: str) -> str:
        """Return a figure with its 95% interval, as text."""
        value, (low, high) = getattr(self, measure), self.interval(measure)
        return "-" if math.isnan(value) else f"{share(value)} ({low:.3f} to {high:.3f})"

    def __repr__(self) -> str:
        overall = [[measure.replace("_", " "), self.stated(measure)] for measure in OVERALL]
        labels = sorted(self.classes.tolist(), key=lambda label: label != self.positive)
        measures = [m for m in BY_CLASS if any(self[each].stated(m) != "-" for each in labels)]
        table = [["class", *(m.replace("auc", "AUC") for m in measures)]]
        table += [[printable(each), *map(self[each].stated, measures)] for each in labels]
        sections = [
            [f"{self.rows:,} rows, with 95% intervals", *aligned_lines(overall)],
            aligned_lines(table),
            confusion_lines(self.classes, self.confusion),
        ]
        return "\n\n".join(map("\n".join, sections))


def confusion_matrix(truth: Array, predicted: Array, weights: Floats | None, classes: int) -> Array:
    cells = code_totals(truth.astype(np.int32) * classes + predicted, weights, classes**2)
    return cells.reshape(classes, classes)


def evaluation(rows: Rows, predicted: Array, scores: Floats | None) -> Evaluation:
    """Score predicted codes. ``scores`` has a column for each class, rising with its chance."""
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    count, is_right = len(rows.classes), predicted == rows.codes
    members = [rows.codes == code for code in range(count)]
    present = [is_member for is_member in members if weights[is_member].any()]
    shares: dict[tuple[str, int | None], Share] = {
        ("accuracy", None): mean_of(is_right, weights, [np.ones(len(rows), bool)], rows.groups),
        ("balanced_accuracy", None): mean_of(is_right, weights, present, rows.groups),
    }
    for code, is_member in enumerate(members):
        is_called = predicted == code
        shares["sensitivity", code] = mean_of(is_called, weights, [is_member], rows.groups)
        shares["specificity", code] = mean_of(~is_called, weights, [~is_member], rows.groups)
        shares["precision", code] = mean_of(is_member, weights, [is_called], rows.groups)
        shares["auc", code] = UNKNOWN
        if scores is not None:
            placed = placements(scores[:, code], is_member, weights)
            both = [is_member, ~is_member]
            shares["auc", code] = mean_of(placed, weights, both, rows.groups, is_sum=True)
    confusion = confusion_matrix(rows.codes, predicted, rows.weights, count)
    positive = 1 if rows.positive is None and count == 2 else rows.positive
    return Evaluation(rows.classes, confusion, len(rows), shares, positive)
