"""Which shape suits the data, and whether any beats a straight line or a published rule."""

import html
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hotpot.measuring.evaluation import Scorecard
from hotpot.measuring.targets import Target, TwoTargets
from hotpot.measuring.wording import aligned_lines, p_text, printable
from hotpot.models.evaluation import Evaluation
from hotpot_core import Boundary

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Score:
    """One model's held-out figures. Each spread is the standard deviation over the folds."""

    name: str
    accuracy: float
    accuracy_spread: float
    balanced_accuracy: float
    balanced_spread: float
    #: Of the positive class or, if there is none, the smallest. NaN without probabilities.
    auc: float = field(compare=False)
    #: Of the paired test against the best shape or, if none was fitted, the first row.
    p_value: float
    result: Evaluation = field(compare=False, repr=False)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores ranked by accuracy or, under a target, by the rate that it leaves free. Under two,
    they are ranked by the share undecided.

    Iterate over it, or index it by rank or by name.

    Attributes
    ----------
    best : Boundary or None
        The fitted shape that scored best. Of those within 0.002 of it, the one with the best
        Brier score.
    ranked_by : str
        The measure that ranks the scores, and that each ``p_value`` tests. It is "auc" if a class
        is so rare that no model is clearly more accurate than the majority class.
    """

    scores: tuple[Score, ...]
    best: Boundary | None
    folds: int
    repeats: int
    ranked_by: str
    #: The class whose AUC is given.
    auc_label: Any
    target: Target | TwoTargets | None = None

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, key: int | str) -> Score:
        return {s.name: s for s in self}[key] if isinstance(key, str) else self.scores[key]

    @property
    def _leader(self) -> Score:
        return self[self.best.name if self.best else 0]

    @property
    def tied(self) -> list[str]:
        """The names of the other models that cannot be told from the best, at the 5% level."""
        rivals = (s for s in self if s is not self._leader and not misses(s.result, self.target))
        return [score.name for score in rivals if score.p_value >= SIGNIFICANT]

    def _cells(self) -> list[list[str]]:
        rates = [each.measure for each in _each_of(self.target)] + [self.ranked_by] * bool(
            self.target
        )
        headings = rates or ["accuracy", "spread", "balanced", "spread"]
        table = [["model", *headings, "AUC", "Brier", "p"]]
        for s in self:
            if rates:
                values = [getattr(s.result, rate) for rate in rates]
            else:
                values = [s.accuracy, s.accuracy_spread, s.balanced_accuracy, s.balanced_spread]
            cells = ["-" if math.isnan(v) else f"{v:.3f}" for v in (*values, s.auc, s.result.brier)]
            table.append(
                [printable(s.name), *cells, "-" if s is self._leader else p_text(s.p_value)]
            )
        return table

    def _notes(self) -> list[str]:
        name, method = printable(self._leader.name), f"{self.folds}-fold cross-validation"
        if self.repeats > 1:
            method += f", mean of {self.repeats} repeats"
        if not self.target:
            method += "; spread is the folds' standard deviation"
        notes = [f"{method}.", *self._leader.result.fold_notes()]
        if len(self._leader.result.classes) > 2:
            notes.append(f"The AUC is of the smallest class, {printable(self.auc_label)}.")
        if self.ranked_by == "auc":
            notes.append(
                "Ranked by AUC: a class is rare, and no accuracy is clearly above the majority's."
            )
            notes.append(f"p is DeLong's, for the AUC against {name}.")
            if any(math.isnan(score.auc) for score in self):
                notes.append("A rule with no AUC comes last, and its p is McNemar's, for accuracy.")
        else:
            measure = self.ranked_by.replace("undecided", "the share undecided")
            notes.append(f"p is McNemar's, for {measure} against {name}.")
        if self.best:
            notes.append(f"Best curve: {name}")
        missing = [score.name for score in self if misses(score.result, self.target)]
        for title, names in (
            ("Cannot be told from it", self.tied),
            ("Short of the target", missing),
        ):
            if names:
                notes.append(f"{title}: {', '.join(map(printable, names))}")
        return notes

    def __repr__(self) -> str:
        cells = [(name, *(f"{cell:>8}" for cell in row)) for name, *row in self._cells()]
        return "\n".join([*aligned_lines(cells, True), "", *self._notes()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(self)], self._cells(), strict=True)
        )
        notes = "<br>".join(map(html.escape, self._notes()))
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + f"</table><p>{notes}</p>"


def misses(result: Scorecard, target: Target | TwoTargets | None) -> bool:
    """Whether a result falls short of a target by more than chance would."""
    return any(not result.interval(each.measure)[1] >= each.least for each in _each_of(target))


def _each_of(target: Target | TwoTargets | None) -> list[Target]:
    return list(target) if isinstance(target, TwoTargets) else [target] if target else []
