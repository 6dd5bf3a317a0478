"""What became of each labelled row, and the estimates that follow from it."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hotpot.data.codes import code_totals
from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.measuring.auc import Auc, auc_of, placements
from hotpot.measuring.calibration import (
    NO_COEFFICIENT,
    Coefficient,
    calibration_intercept,
    calibration_slope,
)
from hotpot.measuring.estimates import NO_VARIANCE, Share, mean_of
from hotpot.measuring.targets import counted_for
from hotpot_core.arrays import Array, Bools, Floats

#: Of a grey zone, the measures of the boundary below which a row is ruled out, and of the other.
RULING_OUT = ("sensitivity", "npv", "lr_negative")
RULING_IN = ("specificity", "precision", "lr_positive")


class Folds(NamedTuple):
    """How rows were held out, and how far a row's outcome depends on the rows that were fitted."""

    made: int
    asked: int
    #: By true class: the variance, between training sets, of whether a row is right.
    verdict_variances: Floats
    #: By positive class, and then for its own rows and the others: that of a row's placement.
    placement_variances: Floats
    #: Whether most folds hold only one class, as when each is one row.
    are_of_one_class: bool = False
    #: As the first, of whether a row is wrong. It differs only where rows may be undecided.
    error_variances: Floats | None = None

    def inflation(self, between_fits: float, between_rows: float) -> float:
        """Return what a variance must be multiplied by, since held-out rows train each other.

        That is Nadeau and Bengio's (2003) factor for the part of it that varies from fit to fit.
        A fit that hardly depends on its rows needs none (Bayle and others, 2020).
        """
        share = min(between_fits / max(between_rows, NO_VARIANCE), 1)
        return 1 + share * self.made / (self.made - 1)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each row's true and predicted class, by code. The features are not kept."""

    truth: Array
    predicted: Array
    weights: Weights
    classes: int
    #: Each has a column for each class. The scores order the rows for the AUC: a rule's log-odds,
    #: which never round to a tie, or a held-out row's percentile under its own fold's fit.
    probabilities: Floats | None
    scores: Floats | None
    #: For each feature by name, a checksum of where it rises from one row to the next.
    fingerprints: dict[str, int]
    folds: Folds | None = None
    #: If a rule left some of a table's rows out, which of them these are.
    kept: Bools | None = None
    #: If so there are two classes, and a row may be predicted as a third: undecided.
    has_grey_zone: bool = False
    _placed: dict[int, Floats] = field(default_factory=dict)

    def at_boundary(self, measure: str, code: int | None) -> "Outcomes":
        """Of a grey zone, return the outcomes at the one boundary that a measure is of."""
        if not self.has_grey_zone or code is None or measure not in RULING_OUT + RULING_IN:
            return self
        return self.taking_undecided_as(code if measure in RULING_OUT else 1 - code)

    def taking_undecided_as(self, code: int) -> "Outcomes":
        folds = self.folds
        if folds and folds.error_variances is not None:  # its own rows are then right if not wrong
            own = np.where(np.arange(2) == code, folds.error_variances, folds.verdict_variances)
            folds = folds._replace(verdict_variances=own)
        predicted = np.where(self.is_undecided, code, self.predicted)
        return replace(self, predicted=predicted, folds=folds, has_grey_zone=False)

    @cached_property
    def is_undecided(self) -> Bools:
        return np.asarray(self.predicted == self.classes)

    def shared_with(self, other: "Outcomes") -> "Outcomes":
        """Keep the rows that both have, as two rules may leave out different ones."""
        own, theirs = (
            np.ones(len(each.truth), bool) if each.kept is None else each.kept
            for each in (self, other)
        )
        if len(own) != len(theirs) or np.array_equal(own, theirs):
            return self
        rows = theirs[own]
        probabilities, scores = (
            None if each is None else each[rows] for each in (self.probabilities, self.scores)
        )
        truth, predicted, weights = self.truth[rows], self.predicted[rows], self.weights[rows]
        found = truth, predicted, weights, self.classes, probabilities, scores
        return Outcomes(*found, {}, self.folds, has_grey_zone=self.has_grey_zone)

    def merged(self, codes: list[int], positive: int) -> "Outcomes":
        """Make two classes: ``positive``, which is 0 or 1, of some classes, and one of the rest."""
        recoded = np.where(np.isin(np.arange(self.classes), codes), positive, 1 - positive)
        chances = None if self.probabilities is None else self.probabilities @ np.eye(2)[recoded]
        return replace(
            self,
            truth=recoded[self.truth],
            predicted=recoded[self.predicted],
            classes=2,
            probabilities=chances,
            scores=chances,
            _placed={},
        )

    @cached_property
    def is_right(self) -> Bools:
        return np.asarray(self.truth == self.predicted)

    @cached_property
    def confusion(self) -> Array:
        outcomes = self.classes + self.has_grey_zone
        return confusion_matrix(self.truth, self.predicted, self.weights, outcomes)[: self.classes]

    def placements(self, code: int) -> Floats | None:
        """Return None if there are no scores, or no rows on one side."""
        if self.scores is None or not self._has_both_sides(code):
            return None
        if code not in self._placed:
            weights = self.weights.each(len(self.truth))
            self._placed[code] = placements(self.scores[:, code], self.truth == code, weights)
        return self._placed[code]

    def verdicts(self, measure: str, code: int | None) -> tuple[Bools, Bools]:
        """Return which rows are right as far as a rate goes, and which rows it counts."""
        if measure == "accuracy":
            return self.is_right, ~self.is_undecided
        if measure == "undecided":
            return self.is_undecided, np.ones(len(self.truth), bool)
        is_positive, is_called = (
            self.truth == code,
            self.at_boundary(measure, code).predicted == code,
        )
        return is_positive == is_called, counted_for(measure, is_positive, is_called)

    def rate_variance_between_fits(self, among: Bools) -> float:
        """Return the variance between fits of whether a row is right, averaged over some rows."""
        if not self.folds:
            return 0.0
        weights = self.weights.each(len(among)) * among
        return float(self.folds.verdict_variances.take(self.truth) @ weights / weights.sum())

    def auc_variance_between_fits(self, code: int) -> float:
        """Return the part of the AUC's variance that comes of the fit's own."""
        if not self.folds:
            return 0.0
        sizes = np.bincount(self.truth != code, self.weights.counts, 2)
        return float(self.folds.placement_variances[code] @ (1 / sizes))

    def rate(self, measure: str, code: int | None) -> Share:
        return self.share_of(*self.verdicts(measure, code))

    def share_of(self, is_so: Bools, among: Bools) -> Share:
        share = mean_of(is_so, self.weights, among)
        if not (self.folds and share.rows):
            return share
        between_fits = self.rate_variance_between_fits(among)
        inflation = self.folds.inflation(between_fits, share.value * (1 - share.value))
        return share._replace(rows=share.rows / inflation)

    def brier(self, code: int | None) -> float:
        """Return the mean squared error of one class's probability, or of all classes' summed."""
        if self.probabilities is None:
            return np.nan
        codes = np.arange(self.classes) if code is None else np.array([code])
        errors = np.square(self.probabilities[:, codes] - (self.truth[:, None] == codes))
        return float(np.average(errors.sum(axis=1), weights=self.weights.values))

    def auc(self, code: int) -> Auc | None:
        if (placed := self.placements(code)) is None:
            return None
        auc = auc_of(placed, self.truth == code, self.weights)
        return auc._replace(factor=auc.factor * self._auc_inflation(auc, code))

    def calibration(self, measure: str, code: int) -> Coefficient:
        if self.probabilities is None or not self._has_both_sides(code):
            return NO_COEFFICIENT
        given = self.probabilities[:, code], self.truth == code, self.weights
        if measure == "calibration_intercept":
            return calibration_intercept(*given)
        slope = calibration_slope(*given)
        if self.folds and self.folds.are_of_one_class:
            # Each fit then leans against its own held-out rows, which lowers the slope.
            return slope._replace(variance=np.nan)
        if self.folds and (placed := self.placements(code)) is not None:
            # Like the AUC, the slope rests on how the fits order the rows.
            inflation = self._auc_inflation(auc_of(placed, *given[1:]), code)
            return slope._replace(variance=slope.variance * inflation)
        return slope

    def _auc_inflation(self, auc: Auc, code: int) -> float:
        if not self.folds:
            return 1.0
        return self.folds.inflation(self.auc_variance_between_fits(code), auc.variance(auc.value))

    def _has_both_sides(self, code: int) -> bool:
        totals = self.confusion.sum(axis=1)
        return bool(0 < totals[code] < totals.sum())


def confusion_matrix(truth: Array, predicted: Array, weights: Weights, classes: int) -> Array:
    cells = code_totals(truth.astype(np.int32) * classes + predicted, weights.values, classes**2)
    return (cells.astype(int) if weights.importance is None else cells).reshape(classes, classes)


def outcomes_of(
    rows: Rows,
    predicted: Array,
    probabilities: Floats | None = None,
    scores: Floats | None = None,
    folds: Folds | None = None,
    has_grey_zone: bool = False,
) -> Outcomes:
    fingerprints = {
        name: zlib.crc32(np.packbits(column[1:] > column[:-1]).tobytes())
        for name, column in zip(rows.names, rows.columns, strict=True)
    }
    scores = probabilities if scores is None else scores
    return Outcomes(
        rows.codes,
        predicted,
        rows.weights,
        len(rows.classes),
        probabilities,
        scores,
        fingerprints,
        folds,
        has_grey_zone=has_grey_zone,
    )
