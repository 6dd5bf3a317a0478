"""Two results on the same rows, set against each other."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.weights import Weights
from hotpot.measuring.auc import delong
from hotpot.measuring.estimates import (
    NO_VARIANCE,
    checked_share,
    critical_value,
    deviations,
    independent_units,
)
from hotpot.measuring.outcomes import Outcomes
from hotpot.measuring.repeats import estimate
from hotpot.measuring.wording import aligned_lines, p_text
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair
from hotpot_core.errors import require_choice

MEASURES = ("accuracy", "undecided", "sensitivity", "specificity", "auc")
#: With fewer rows than this in a class, DeLong's statistic is referred to Student's t.
_FEW = 25


class Difference(NamedTuple):
    value: float
    p_value: float
    #: The interval's centre, and its standard error with that error's degrees of freedom.
    centre: float
    error: float
    degrees: float = math.inf


_UNKNOWN = Difference(math.nan, math.nan, math.nan, math.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Paired:
    """One result less another, on the same rows. Print it for the whole table.

    Rates are compared by McNemar's exact test, and AUCs by DeLong's.
    """

    #: The first result's outcomes and the second's, for each repeat of a cross-validation.
    pairs: tuple[tuple[Outcomes, Outcomes], ...]
    positive_code: int | None
    #: Whether the second is a bare score, which calls no row one way or the other.
    is_of_a_score: bool = False
    _found: dict[str, Difference] = field(default_factory=dict)

    def difference(self, measure: str) -> float:
        """Return the first result's ``measure`` less the second's.

        Parameters
        ----------
        measure : {"accuracy", "undecided", "sensitivity", "specificity", "auc"}

        Returns
        -------
        float
        """
        return self._difference(measure).value

    def interval(self, measure: str, level: float = 0.95) -> Pair:
        """Return a confidence interval for the difference.

        Parameters
        ----------
        measure : as for `difference`
        level : float

        Returns
        -------
        (low, high)
        """
        _, _, centre, error, degrees = self._difference(measure)
        half = critical_value(0.5 + checked_share(level, "level") / 2, degrees) * error
        return max(centre - half, -1.0), min(centre + half, 1.0)

    def p_value(self, measure: str) -> float:
        """Return the two-sided chance of so large a difference, if there is truly none.

        Parameters
        ----------
        measure : as for `difference`

        Returns
        -------
        float
        """
        return self._difference(measure).p_value

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """Return each known measure's ``difference``, 95% ``interval`` and ``p_value``."""
        return {
            m: {
                "difference": self.difference(m),
                "interval": self.interval(m),
                "p_value": self.p_value(m),
            }
            for m in (MEASURES if self.positive_code is not None else MEASURES[:1])
            if not math.isnan(self.difference(m))
        }

    def cells(self) -> list[list[str]]:
        table = [["", "difference", "95% interval", "p"]]
        for measure, found in self.to_dict().items():
            title = measure.replace("auc", "AUC").replace("undecided", "undecided (less is better)")
            if self.is_of_a_score:
                sides = zip(*self.pairs, strict=True)
                own, other = (estimate(e, "auc", self.positive_code, None).value for e in sides)
                title = f"AUC, {own:.3f} less {other:.3f}"
            cells = f"{found['difference']:+.3f}", "{:.3f} to {:.3f}".format(*found["interval"])
            table.append([title, *cells, p_text(found["p_value"])])
        return table

    def __repr__(self) -> str:
        return "\n".join(aligned_lines(self.cells()))

    def _difference(self, measure: str) -> Difference:
        require_choice("The measure", measure, MEASURES)
        if measure != "accuracy" and self.positive_code is None:
            raise InputError(f"Each class has its own {measure}: compare result[label] instead.")
        if measure not in self._found:
            self._found[measure] = self._of_aucs() if measure == "auc" else self._of_rates(measure)
        return self._found[measure]

    def _of_rates(self, measure: str) -> Difference:
        from scipy.special import betainc

        # Two grey zones decide different rows, so their accuracies are not paired.
        unpaired = "accuracy" if any(each.has_grey_zone for each in self.pairs[0]) else "undecided"
        if self.is_of_a_score or measure == unpaired:
            return _UNKNOWN
        tables = [_discordance(*pair, measure, self.positive_code) for pair in self.pairs]
        value, b, c, rows, degrees = np.mean(tables, axis=0).tolist()
        if math.isnan(value):
            return _UNKNOWN
        p_value = min(2 * float(betainc(max(b, c), min(b, c) + 1, 0.5)), 1.0) if b + c else 1.0
        # Bonett and Price (2012) add one row to each kind of disagreement.
        n = rows + 2
        centre = (b - c) / n
        error = math.sqrt(((b + c + 2) / n - centre**2) / n)
        return Difference(value, p_value, centre, error, degrees)

    def _of_aucs(self) -> Difference:
        from scipy.special import stdtr

        found = [_auc_difference(*pair, self.positive_code or 0) for pair in self.pairs]
        value, variance, degrees = np.mean(found, axis=0).tolist()
        if math.isnan(value):
            return _UNKNOWN
        error = math.sqrt(variance)
        p_value = 2 * float(stdtr(degrees, -abs(value) / max(error, NO_VARIANCE**0.5)))
        return Difference(value, p_value, value, error, degrees)


class Discordance(NamedTuple):
    """McNemar's table, counted in independent rows."""

    difference: float
    won: float = math.nan
    lost: float = math.nan
    rows: float = math.nan
    degrees: float = math.nan


def _discordance(first: Outcomes, second: Outcomes, measure: str, code: int | None) -> Discordance:
    first, second = first.at_boundary(measure, code), second.at_boundary(measure, code)
    (own, among), (other, _) = first.verdicts(measure, code), second.verdicts(measure, code)
    weights, changes = first.weights, (1.0 * own - other) * among
    each = weights.each(len(among))
    if not (total := float(each @ among)):
        return Discordance(math.nan)
    won, lost = float(each @ (changes > 0)), float(each @ (changes < 0))
    # The weight of one independent row, which makes weights into counts.
    unit = total / independent_units(weights.ungrouped, among)
    if won + lost:
        spreads = (w.covariance(changes[None])[0, 0] for w in (weights, weights.ungrouped))
        unit = max(spreads) / (won + lost)
        if folds := first.folds or second.folds:
            between_fits = sum(side.rate_variance_between_fits(among) for side in (first, second))
            unit *= folds.inflation(between_fits, (won + lost) / total)
    difference = deviations(changes, weights, among)[0]
    return Discordance(difference, won / unit, lost / unit, total / unit, _degrees(weights, among))


def _auc_difference(first: Outcomes, second: Outcomes, code: int) -> tuple[float, float, float]:
    """Return the difference, its variance, and that variance's degrees of freedom."""
    own, other = first.placements(code), second.placements(code)
    if own is None or other is None:
        return math.nan, math.nan, math.nan
    is_positive, weights = first.truth == code, first.weights
    value, variance, degrees, _ = delong(own - other, is_positive, weights)
    fewest = min(independent_units(weights, each) for each in (is_positive, ~is_positive))
    if fewest < _FEW:
        degrees = min(degrees, max(fewest - 1, 1))
    if folds := first.folds or second.folds:
        between_fits = sum(side.auc_variance_between_fits(code) for side in (first, second))
        variance *= folds.inflation(between_fits, variance)
    return value, variance, degrees


def _degrees(weights: Weights, among: Array) -> float:
    return math.inf if weights.groups is None else max(independent_units(weights, among) - 1, 1)


def beside_score(own: Outcomes, scores: Floats, code: int) -> tuple[Outcomes, Outcomes]:
    """Return some outcomes and those of a score for one class, on the rows that have a score."""
    own = replace(own, kept=None).shared_with(replace(own, kept=(has_one := ~np.isnan(scores))))
    signs = np.where(np.arange(own.classes) == code, 1, -1)
    other = replace(own, scores=np.outer(scores[has_one], signs), folds=None, _placed={})
    if not has_one.any() or not (auc := other.auc(code)):
        raise InputError("The score needs values in rows of the positive class, and of another.")
    if auc.interval(0.95)[1] < 1 / 2:  # to turn it round unasked could hide a wrong positive class
        raise InputError(
            f"The score is lower for the positive class: its AUC is {auc.value:.3f}. Give its "
            "negative, or name the other class as positive."
        )
    return own, other


def require_same_rows(first: Outcomes, second: Outcomes) -> None:
    ours, theirs = first.fingerprints, second.fingerprints
    is_shared = bool(set(ours.values()) & set(theirs.values()))
    own, other = first.weights, second.weights
    checks = {
        "they have none in common": len(first.truth) > 0,
        f"one has {len(first.truth):,} and the other {len(second.truth):,}": (
            len(first.truth) == len(second.truth)
        ),
        "their labels differ, or are in another order": np.array_equal(first.truth, second.truth),
        "their weights, counts or groups differ": all(
            np.array_equal(getattr(own, part), getattr(other, part))
            for part in ("importance", "counts", "groups")
        ),
        "columns of the same name have other values. If these are other columns of the same "
        "rows, give them their own names": is_shared or not ours.keys() & theirs.keys(),
    }
    for problem, holds in checks.items():
        if not holds:
            raise InputError(f"The two results are not of the same rows: {problem}.")
