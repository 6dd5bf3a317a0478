"""Predict each row from a fit that has not seen it."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import TypeAlias

import numpy as np

from hotpot.data.rows import Rows
from hotpot.measuring.auc import percentile_ranks, placements
from hotpot.measuring.evaluation import Scorecard, default_positive
from hotpot.measuring.folds import repeated_folds, written_out
from hotpot.measuring.outcomes import Folds, Outcomes, outcomes_of
from hotpot.options.progress import progress_bar
from hotpot_core.arrays import Array, Floats, Ints

#: From rows to their predicted classes, and their probabilities.
Predictor: TypeAlias = Callable[[Rows], tuple[Array, Floats]]
Method: TypeAlias = Callable[[Rows], Predictor]

#: Every fold's fit also scores the same probes: about this many rows of each class, at most.
#: They give the fits a common scale, and show how far the fits differ.
_PROBES = 2000


class Split:
    """Rows dealt into folds, on which any number of methods can be tried alike."""

    def __init__(
        self,
        rows: Rows,
        folds: int,
        repeats: int = 1,
        seed: int | None = None,
        has_grey_zone: bool = False,
    ) -> None:
        """With a grey zone, a method may predict one more than the last class: undecided."""
        self.has_grey_zone = has_grey_zone
        (self.rows, self.given), self.asked = written_out(rows), folds
        #: For each repeat, each row's fold.
        self.assignments = repeated_folds(self.rows, folds, repeats, seed)
        self.count = int(self.assignments[0].max()) + 1
        self.fits = self.count * repeats
        counted = self.rows.counted
        own = (np.flatnonzero(counted.codes == code) for code in np.flatnonzero(counted.sizes))
        self.probes = counted[np.concatenate([_spread(counted, each) for each in own])]

    @property
    def origins(self) -> Ints:
        """For each of `rows`, the given row that it is a copy of."""
        places = np.arange(len(self.rows))
        if isinstance(self.given, slice):
            return places
        return np.searchsorted(self.given, places, side="right") - 1

    def with_features(self, places: Sequence[int]) -> "Split":
        twin = copy(self)
        twin.rows, twin.probes = self.rows.with_features(places), self.probes.with_features(places)
        return twin

    def hold_out(self, method: Method, progress: bool | Callable[[], None] = False) -> Scorecard:
        """``progress`` says whether to show a bar, or is called after each fold."""
        with progress_bar("Cross-validating", self.fits, progress is True) as tick:
            after_fold = progress if callable(progress) else tick
            return self._scorecard(
                [self._held_out(method, fold, after_fold) for fold in self.assignments]
            )

    def scored(self, predicted: Array, chances: Floats | None, scores: Floats | None) -> Scorecard:
        """Score predictions that owe nothing to these rows, and so need no folds."""
        return self._scorecard(
            [outcomes_of(self.rows, predicted, chances, scores, None, self.has_grey_zone)]
        )

    def _scorecard(self, repeats: list[Outcomes]) -> Scorecard:
        positive = default_positive(self.rows.positive, self.rows.classes)
        return Scorecard(self.rows.classes, tuple(repeats), positive, given=self.given)

    @property
    def _probe_weights(self) -> Floats:
        """How many rows each probe stands for."""
        codes = self.probes.codes
        return np.asarray(self.rows.sizes[codes] / self.probes.sizes[codes])

    def _held_out(self, method: Method, fold: Ints, after_fold: Callable[[], None]) -> Outcomes:
        rows, probed = self.rows, []
        predicted, chances = np.empty(len(rows), np.int16), np.empty((len(rows), len(rows.classes)))
        ranks = np.empty_like(chances)
        for is_held in (fold == number for number in range(self.count)):
            predict = method(rows[~is_held].counted)
            predicted[is_held], chances[is_held] = predict(rows[is_held])
            probed.append(predict(self.probes))
            # A fit's probabilities shift against the rows that it lacks, so to pool them would
            # lower the AUC (Parker and others, 2007). Percentiles keep only the fit's order.
            for code, reference in enumerate(probed[-1][1].T):
                ranks[is_held, code] = percentile_ranks(
                    chances[is_held, code], reference, self._probe_weights
                )
            after_fold()
        is_pure = [not np.ptp(rows.codes[fold == number]) for number in range(self.count)]
        folds = self._between_fits(probed)._replace(are_of_one_class=bool(np.mean(is_pure) > 1 / 2))
        return outcomes_of(rows, predicted, chances, ranks, folds, self.has_grey_zone)

    def _between_fits(self, probed: list[tuple[Array, Floats]]) -> Folds:
        """The folds' fits are a jackknife, which gives each row's variance between fits."""
        truth, weights, classes = self.probes.codes, self._probe_weights, len(self.rows.classes)

        def mean_variance(values: list[Array], kinds: Array, count: int) -> Floats:
            variances = (self.count - 1) * np.var(values, axis=0)
            totals = np.bincount(kinds, weights, count)
            return np.asarray(np.bincount(kinds, weights * variances, count) / totals.clip(1))

        def of_placements(code: int) -> Floats:
            placed = [placements(chances[:, code], truth == code, weights) for _, chances in probed]
            return mean_variance(placed, truth != code, 2)

        of_verdicts = mean_variance([own == truth for own, _ in probed], truth, classes)
        by_class = np.array([of_placements(code) for code in range(classes)])
        folds = Folds(self.count, self.asked, of_verdicts, by_class)
        if not self.has_grey_zone:
            return folds
        of_errors = mean_variance([own == 1 - truth for own, _ in probed], truth, classes)
        return folds._replace(error_variances=of_errors)


def _spread(rows: Rows, places: Ints) -> Ints:
    """Return some of the places, evenly along the first feature, whatever the rows' order."""
    if len(places) <= _PROBES:
        return places
    return places[np.argsort(rows.columns[0][places])[:: len(places) // _PROBES + 1]]
