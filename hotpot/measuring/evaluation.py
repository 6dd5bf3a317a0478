"""A rule's score on labelled rows."""

import math
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from operator import itemgetter
from typing import Any, Self

import numpy as np

from hotpot.data.columns import as_numbers
from hotpot.data.labels import code_of
from hotpot.measuring.estimates import Statistic, checked_share
from hotpot.measuring.outcomes import Outcomes
from hotpot.measuring.paired import Paired, beside_score, require_same_rows
from hotpot.measuring.repeats import CALIBRATION, estimate, share_called
from hotpot.measuring.wording import aligned_lines, confusion_cells, printable, share
from hotpot.rules.classes import UNDECIDED, class_array
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Ints, Pair
from hotpot_core.errors import listed, require_choice

OVERALL = ("accuracy", "balanced_accuracy")
RATES = ("sensitivity", "specificity", "precision")
BY_CLASS = (*RATES, "auc")
DIAGNOSTIC = ("npv", "lr_positive", "lr_negative")
_TITLES = {"auc": "AUC", "npv": "NPV", "lr_positive": "LR+", "lr_negative": "LR-"}


def _figure(measure: str, meaning: str) -> Any:
    return property(lambda result: result.estimate(measure).value, doc=meaning)


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    """Every figure of some outcomes, as numbers and as text. `Evaluation` adds the plots."""

    classes: Array
    #: One for each repeat of a cross-validation; else only one.
    by_repeat: tuple[Outcomes, ...]
    positive_code: int | None
    prevalence: float | None = None
    #: Where counts were spread over folds, the first copy of each row that was given.
    given: Ints | slice = field(default_factory=lambda: slice(None))
    is_training: bool = False
    #: If there is a grey zone, what its rows are called.
    undecided_label: Any = UNDECIDED
    #: If known, the rows that its table had, and which of those each outcome is of.
    origins: tuple[int, Ints] | None = None
    _estimates: dict[tuple[Any, ...], Statistic] = field(default_factory=dict)

    accuracy = _figure("accuracy", "The share of rows that are right, of those that are decided.")
    undecided = _figure("undecided", "The share of rows in the grey zone.")
    balanced_accuracy = _figure("balanced_accuracy", "The mean sensitivity of the classes present.")
    sensitivity = _figure("sensitivity", "The share of the positive class that is found.")
    specificity = _figure("specificity", "The share of negative rows predicted negative.")
    precision = _figure("precision", "The share of positive predictions that are right: the PPV.")
    npv = _figure("npv", "The share of negative predictions that are right.")
    lr_positive = _figure("lr_positive", "What a positive result multiplies the odds by.")
    lr_negative = _figure("lr_negative", "What a negative result multiplies the odds by.")
    auc = _figure("auc", "The area under the ROC curve; NaN without probabilities.")
    calibration_slope = _figure(
        "calibration_slope", "Ideally 1. Below that, the probabilities are too extreme."
    )
    calibration_intercept = _figure(
        "calibration_intercept", "Ideally 0. Below that, the probabilities are too high."
    )

    @property
    def outcomes(self) -> Outcomes:
        """Those of the first repeat. Every repeat has the same labels and weights."""
        return self.by_repeat[0]

    @property
    def has_grey_zone(self) -> bool:
        return self.outcomes.has_grey_zone

    @property
    def ruling_out(self) -> Self:
        """The result of a grey zone's lower boundary alone: an undecided row is positive."""
        return self._taking_undecided_as(self.positive_code or 0)

    @property
    def ruling_in(self) -> Self:
        """The result of its upper boundary alone: an undecided row is negative."""
        return self._taking_undecided_as(1 - (self.positive_code or 0))

    def _taking_undecided_as(self, code: int) -> Self:
        by_repeat = tuple(each.taking_undecided_as(code) for each in self.by_repeat)
        return replace(self, by_repeat=by_repeat, _estimates={})

    @property
    def called(self) -> Array:
        """What a row may be predicted as."""
        if not self.has_grey_zone:
            return self.classes
        return class_array([*self.classes.tolist(), self.undecided_label])

    @property
    def repeats(self) -> int:
        """How many times the rows were cross-validated; 1 if they were not."""
        return len(self.by_repeat)

    @property
    def brier(self) -> float:
        """The mean squared error of the positive class's probability, or else of all classes'."""
        return float(np.mean([each.brier(self.positive_code) for each in self.by_repeat]))

    @property
    def positive(self) -> Any:
        """The label that `sensitivity` and the like refer to; None if there is none."""
        return None if self.positive_code is None else self.classes.tolist()[self.positive_code]

    @property
    def rows(self) -> int:
        """The number of rows, each as often as its count."""
        counts = self.outcomes.weights.counts
        return len(self.outcomes.truth) if counts is None else int(counts.sum())

    @property
    def folds(self) -> int | None:
        """The number of folds, if the rows were held out by cross-validation."""
        return self.outcomes.folds.made if self.outcomes.folds else None

    @property
    def confusion(self) -> Array:
        """The rows by true class and then predicted, by weight. Any undecided come last."""
        if self.repeats == 1:
            return self.outcomes.confusion.copy()
        return np.asarray(np.mean([each.confusion for each in self.by_repeat], axis=0))

    @property
    def predicted(self) -> Array:
        """Each row's predicted label, in the order given; of several repeats, the first's."""
        return np.asarray(self.called[self.outcomes.predicted[self.given]])

    @property
    def probabilities(self) -> Floats | None:
        """Each row's chance of each class, as for `predicted`; None for a rule that has none."""
        chances = self.outcomes.probabilities
        return None if chances is None else chances[self.given].copy()

    def __getitem__(self, label: Any) -> Self:
        """Return the same result, with another class as the positive one."""
        code, prevalence = code_of(label, self.classes, "The model"), self.prevalence
        if prevalence and code != self.positive_code:  # of several others, each one's is unknown
            prevalence = 1 - prevalence if len(self.classes) == 2 else None
        return replace(self, positive_code=code, prevalence=prevalence)

    def interval(self, measure: str, level: float = 0.95) -> Pair:
        """Return a confidence interval.

        Parameters
        ----------
        measure : str
            The name of any figure but the Brier score, such as ``"sensitivity"``.
        level : float

        Returns
        -------
        (low, high)
        """
        require_choice(
            "The measure", measure, (*OVERALL, "undecided", *BY_CLASS, *DIAGNOSTIC, *CALIBRATION)
        )
        return self.estimate(measure).interval(checked_share(level, "level"))

    def versus(self, other: Any) -> Paired:
        """Compare this result with another on the same rows, less any that either left out.

        Parameters
        ----------
        other : Evaluation, or a number for each row of the table
            The numbers are any existing score, which is higher for the positive class. Only the
            AUCs are then compared.

        Returns
        -------
        Paired
            With ``difference``, ``interval`` and ``p_value``, for this result's positive class.
        """
        if not isinstance(other, Scorecard):
            return self._versus_score(other)
        if (own := self.classes.tolist()) != (theirs := other.classes.tolist()):
            raise InputError(
                f"The two results are not of the same rows and classes: one has {listed(own)}, "
                f"and the other {listed(theirs)}."
            )
        # A result with fewer repeats, such as a rule's as it stands, is used again.
        in_turn = zip(cycle(self.by_repeat), cycle(other.by_repeat))
        pairs = tuple(
            (first.shared_with(second), second.shared_with(first))
            for first, second in islice(in_turn, max(self.repeats, other.repeats))
        )
        require_same_rows(*pairs[0])
        return Paired(pairs, self.positive_code)

    def _versus_score(self, given: Any) -> Paired:
        if isinstance(given, str) or np.ndim(given) != 1:
            raise InputError(
                "versus takes a result of evaluate or of cross_validate, or a column of scores."
            )
        if self.positive_code is None:
            raise InputError("A score is of one class: compare result[label] instead.")
        if self.outcomes.scores is None:
            raise InputError("This rule has no one score of its own, so it has no AUC to compare.")
        scores, own = as_numbers(given, "The score"), len(self.outcomes.truth)
        count, rows = self.origins or (own, np.arange(own))
        if len(scores) != count:
            raise InputError(f"The score has {len(scores):,} values, and the table {count:,} rows.")
        pairs = tuple(
            beside_score(each, scores[rows], self.positive_code) for each in self.by_repeat
        )
        return Paired(pairs, self.positive_code, is_of_a_score=True)

    def to_dict(self, level: float = 0.95) -> dict[str, Any]:
        """Gather every figure.

        Parameters
        ----------
        level : float
            That of the intervals.

        Returns
        -------
        dict
            Of values that JSON can hold, with None for a figure that is unknown or infinite.
        """

        def plain(value: float) -> float | None:
            return value if math.isfinite(value) else None

        def figures(result: Scorecard, measures: tuple[str, ...]) -> dict[str, Any]:
            known = [m for m in measures if not math.isnan(getattr(result, m))]
            values = {m: plain(getattr(result, m)) for m in (*measures, "brier")}
            spans = {m: tuple(map(plain, result.interval(m, level))) for m in known}
            return values | {"intervals": spans}

        labels, own = self.classes.tolist(), BY_CLASS + DIAGNOSTIC + CALIBRATION
        overall = ("undecided", "accuracy") if self.has_grey_zone else OVERALL
        sides = (
            {"ruling_out": self.ruling_out, "ruling_in": self.ruling_in}
            if self.has_grey_zone
            else {}
        )
        return {
            "rows": self.rows,
            "folds": self.folds,
            "repeats": self.repeats,
            "classes": labels,
            "positive": self.positive,
            "prevalence": self.prevalence,
            "confusion": self.confusion.tolist(),
            "level": level,
            **figures(self, overall if self.positive_code is None else overall + own),
            **{name: figures(each, RATES + DIAGNOSTIC) for name, each in sides.items()},
            "by_class": [{"label": label, **figures(self[label], own)} for label in labels],
        }

    def plotted_class(self) -> int:
        """Return the code of the class whose probabilities a plot shows."""
        if self.outcomes.scores is None:
            raise InputError("A defined rule has no probabilities to plot.")
        if self.positive_code is None:
            raise InputError("This plot is of one class: say which is the positive one.")
        return self.positive_code

    def rows_text(self) -> str:
        """Say which rows were scored."""
        if self.is_training:
            return f"{self.rows:,} training rows"
        if not self.folds:
            return f"{self.rows:,} rows"
        held_out = f"{self.rows:,} rows held out in {self.folds} folds"
        return held_out if self.repeats == 1 else f"{held_out}, mean of {self.repeats} repeats"

    def estimate(self, measure: str) -> Statistic:
        if measure not in (*OVERALL, "undecided") and self.positive_code is None:
            raise InputError(
                f"Each class has its own {measure}: give positive=, or ask for "
                f"result[{self.classes.tolist()[0]!r}].{measure}."
            )
        key = (
            (measure, None, None)
            if measure in OVERALL
            else (measure, self.positive_code, self.prevalence)
        )
        if key not in self._estimates:
            self._estimates[key] = estimate(self.by_repeat, *key)
        return self._estimates[key]

    def stated(self, measure: str) -> str:
        """Return a figure with its 95% interval, as text."""
        if math.isnan(value := getattr(self, measure)):
            return "-"
        low, high = self.interval(measure)
        if measure.startswith("lr_"):
            return f"{value:.3g} ({low:.3g} to {high:.3g})"
        if measure in CALIBRATION and math.isnan(low):
            return f"{value:z.2f} (no interval: the folds are each of one class)"
        if measure in CALIBRATION:
            return f"{value:z.2f} ({low:z.2f} to {high:z.2f})"
        return _with_interval(self.estimate(measure))

    def fold_notes(self) -> list[str]:
        """Say so if there were fewer folds than were asked for."""
        if not (folds := self.outcomes.folds) or folds.made == folds.asked:
            return []
        units = "rows" if self.outcomes.weights.groups is None else "groups"
        return [f"There are {folds.made} folds, not {folds.asked}: one for each of the {units}."]

    def tables(self) -> dict[str, list[list[str]]]:
        """Return every figure, in small tables by their headings. A table may be empty."""
        if self.has_grey_zone:
            return self._tables_of_grey_zone()
        overall = [[_title(measure), self.stated(measure)] for measure in OVERALL]
        if not math.isnan(self.brier):
            is_one_class = len(self.classes) > 2 and self.positive is not None
            whose = f"  for {printable(self.positive)}" if is_one_class else ""
            overall.append(["Brier score", f"{self.brier:.3f}{whose}"])
        tables = {f"{self.rows_text()}, with 95% intervals": overall}
        if len(self.classes) == 2:  # the other class's figures are these same ones, swapped
            known = [m for m in ("auc", *CALIBRATION) if not math.isnan(getattr(self, m))]
            cells = [[_title(m), self.stated(m)] for m in (*RATES, *DIAGNOSTIC, *known)]
            tables[f"For {printable(self.positive)}"] = cells
        else:
            tables["By class"] = self._cells_by_class(BY_CLASS)
            tables["Calibration"] = self._cells_by_class(CALIBRATION)
        confusion = self.confusion if self.repeats == 1 else self.confusion.round(1)
        return tables | {"Confusion matrix": confusion_cells(self.classes, confusion)}

    def _tables_of_grey_zone(self) -> dict[str, list[list[str]]]:
        overall = [["undecided", self.stated("undecided")]]
        overall.append(["accuracy where decided", self.stated("accuracy")])
        overall += [
            [_title(m), self.stated(m)] for m in ("auc", *CALIBRATION) if self.stated(m) != "-"
        ]
        sides = self.ruling_out, self.ruling_in
        rates = [[_title(m), *(each.stated(m) for each in sides)] for m in RATES + DIAGNOSTIC]
        called = [printable(each) for each in self.called]
        counts = self.confusion if self.repeats == 1 else self.confusion.round(1)
        shares = [
            [
                f"true {name}",
                *(_with_interval(share_called(self.by_repeat, true, c)) for c in range(3)),
            ]
            for true, name in enumerate(called[:2])
        ]
        return {
            f"{self.rows_text()}, with 95% intervals": overall,
            f"For {printable(self.positive)}": [["", "to rule out", "to rule in"], *rates],
            "Share of each class": [["", *called], *shares],
            "Confusion matrix": confusion_cells(self.called, counts),
        }

    def prevalence_notes(self) -> list[str]:
        if not self.prevalence:
            return []
        where = f"a prevalence of {self.prevalence:g} of {printable(self.positive)}"
        notes = [f"Predictive values are for {where}."]
        if self.has_grey_zone:
            counts, code = self.confusion, self.positive_code or 0
            with np.errstate(invalid="ignore"):
                own, other = (counts[:, -1] / counts.sum(axis=1))[[code, 1 - code]]
            expected = self.prevalence * own + (1 - self.prevalence) * other
            notes.append(f"At that prevalence, the share undecided would be {share(expected)}.")
        return notes

    def __repr__(self) -> str:
        *tables, (_, confusion) = self.tables().items()
        sections = []
        for heading, cells in filter(itemgetter(1), tables):
            if cells[0][0]:
                sections.append([heading, *aligned_lines(cells)])
            else:
                corner = heading if self.has_grey_zone else "class"
                sections.append(aligned_lines([[corner, *cells[0][1:]], *cells[1:]]))
        sections[1] += self.prevalence_notes()
        sections += [aligned_lines(confusion, are_numbers=True), self.fold_notes()]
        return "\n\n".join("\n".join(lines) for lines in sections if lines)

    def _cells_by_class(self, measures: tuple[str, ...]) -> list[list[str]]:
        labels = sorted(self.classes.tolist(), key=lambda label: label != self.positive)
        known = [m for m in measures if any(self[each].stated(m) != "-" for each in labels)]
        if not known:
            return []
        table = [[printable(each), *map(self[each].stated, known)] for each in labels]
        return [["", *map(_title, known)], *table]


def _with_interval(rate: Statistic) -> str:
    if math.isnan(rate.value):
        return "-"
    low, high = rate.interval(0.95)
    ends = map(share, (low, high)) if low > 0.99 else (f"{end:.3f}" for end in (low, high))
    return "{} ({} to {})".format(share(rate.value), *ends)


def _title(measure: str) -> str:
    return _TITLES.get(measure, measure.replace("_", " "))


def default_positive(positive: int | None, classes: Array) -> int | None:
    """Of two classes the second is the positive one, unless another was named."""
    return 1 if positive is None and len(classes) == 2 else positive


def checked_prevalence(prevalence: Any, positive: int | None) -> float | None:
    if prevalence is not None and positive is None:
        raise InputError("A prevalence is that of one class: say which is the positive one.")
    return None if prevalence is None else checked_share(prevalence, "prevalence")
