"""Targets, such as a sensitivity of 0.9, and the rule of ranks that makes one hold on new rows.

Put a cut at one of some rows, so that ``right`` of them are on its good side and ``wrong`` are
not. Whatever their distribution, the share of new rows on the good side is then
Beta(right, wrong + 1) (Wilks, 1941). A target is set by that share's mean or, for a stated
confidence, by its quantile, which is the rank of Tong, Feng and Li (2018).

A target for precision or NPV at a prevalence is one for a likelihood ratio. By Bayes' rule it is
restated for the sample's own mix of classes, and then it is met like any other.
"""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from hotpot.measuring.estimates import checked_share
from hotpot.options.voice import named
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Pair
from hotpot_core.errors import listed, require_choice

_MEASURES = {
    **dict.fromkeys(("sensitivity", "recall", "completeness"), "sensitivity"),
    "specificity": "specificity",
    **dict.fromkeys(("precision", "purity", "ppv"), "precision"),
    "npv": "npv",
}
#: Totals of weights that should be equal may differ by this share.
_ROUNDING = 1e-12
#: Merits are rounded to this many places, so that rounding in the totals breaks no tie.
_MERIT_PLACES = 11
#: A predictive value need not fall as the cut moves out, so the last cut that the rule of ranks
#: allows may lie far short of one that it misses by a hair. Each right row that a cut lacks for
#: that rule costs it this many. In simulations at a target of 0.95, the mean on new rows is 0.955
#: with no such allowance and 0.950 with this one, which keeps 9% more rows.
_COST_OF_A_LACKING_ROW = 4


def counted_for(measure: str, is_positive: Bools, is_called: Bools) -> Bools:
    """Return the rows of which a rate is the share that are right."""
    return {
        "sensitivity": is_positive,
        "specificity": ~is_positive,
        "precision": is_called,
        "npv": ~is_called,
    }[measure]


def tally(measure: str, true: Any, false: Any, totals: Pair) -> tuple[Any, Any]:
    """Return a rate's right and wrong weight, from each class's that is called positive."""
    missed, cleared = totals[1] - true, totals[0] - false
    return {
        "sensitivity": (true, missed),
        "specificity": (cleared, false),
        "precision": (true, false),
        "npv": (cleared, missed),
    }[measure]


class Target(NamedTuple):
    measure: str
    least: float
    #: The share of studies in which it must hold on new rows; None for on average.
    confidence: float | None = None
    #: The positive class's share of the population, if a predictive value is meant for another
    #: mix of classes than the sample's.
    prevalence: float | None = None

    @property
    def is_predictive(self) -> bool:
        """Whether the rate is a share of the rows that are called one way, of either class."""
        return self.measure in ("precision", "npv")

    def at_prevalence(self, prevalence: Any) -> "Target":
        if prevalence is None or not self.is_predictive:
            return self
        return self._replace(prevalence=checked_share(prevalence, "prevalence"))

    def in_sample(self, totals: Pair) -> "Target":
        """Return the same target for rows whose negative and positive classes weigh ``totals``."""
        if not self.prevalence:
            return self
        least = _with_odds_times(self.least, 1 / self._odds_ratio(totals))
        return self._replace(least=least, prevalence=None)

    def in_population(self, rate: float, totals: Pair) -> float:
        """Return what a value of the target's rate among such rows comes to at the prevalence."""
        return _with_odds_times(rate, self._odds_ratio(totals)) if self.prevalence else rate

    def _odds_ratio(self, totals: Pair) -> float:
        """Return the rate's odds in the population over its odds in the sample."""
        assert self.prevalence
        ratio = self.prevalence / (1 - self.prevalence) * totals[0] / totals[1]
        return ratio if self.measure == "precision" else 1 / ratio

    @property
    def opposite(self) -> str:
        """The rate that is made as high as the target allows."""
        return "specificity" if self.measure in ("sensitivity", "npv") else "sensitivity"

    @property
    def assurance(self) -> str:
        return f" with {100 * self.confidence:g}% confidence" if self.confidence else ""

    def __str__(self) -> str:
        where = f" at a prevalence of {self.prevalence:g}" if self.prevalence else ""
        return f"{self.measure} >= {self.least:.15g}{where}{self.assurance}"

    @property
    def rows_needed(self) -> float:
        """The fewest independent rows, all of them right, that can bear the target out."""
        if self.least == 1:
            return math.inf
        if self.confidence:
            return math.ceil(math.log1p(-self.confidence) / math.log(self.least) - _ROUNDING)
        return math.ceil(self.least / (1 - self.least) * (1 - _ROUNDING))

    def is_met(self, right: Any, wrong: Any, unit: float) -> Any:
        """Whether it holds on new rows, if ``unit`` is the weight of one independent row.

        With a unit of zero, that is whether it holds on these rows.
        """
        is_met = (right > 0) & (right >= self.least * (right + wrong + unit) * (1 - _ROUNDING))
        if not (unit and self.confidence):  # rows too few for the mean do all that they can
            return is_met | ((right > 0) & (wrong <= _ROUNDING * right))
        from scipy.special import betainc

        shortfall = betainc(np.maximum(right, 0) / unit, wrong / unit + 1, self.least)
        return is_met & (shortfall <= 1 - self.confidence)

    def merit(self, true: Any, false: Any, totals: Pair, unit: float) -> Any:
        """Rank rules by the positive and the negative weight that they call positive.

        One that meets the target scores from 1 to 2, by the opposite rate. Any other scores its
        mean on new rows.
        """
        target = self.in_sample(totals)
        right, wrong = tally(self.measure, true, false, totals)
        kept, lost = tally(self.opposite, true, false, totals)
        if self.is_predictive and not self.confidence and self.least < 1:
            is_met, odds = target.is_met(right, wrong, 0), target.least / (1 - target.least)
            lacking = np.maximum(odds * (wrong + unit) - right, 0)
            most_cost = _COST_OF_A_LACKING_ROW * odds * unit
            net = kept - _COST_OF_A_LACKING_ROW * lacking
            score = (net + most_cost).clip(0) / (kept + lost + most_cost)
        else:
            is_met, score = target.is_met(right, wrong, unit), kept / (kept + lost)
        expected = right / np.maximum(right + wrong + unit, _ROUNDING * sum(totals))
        return np.where(is_met, 1 + score, expected).round(_MERIT_PLACES)


class TwoTargets(NamedTuple):
    """Those of a grey zone. Each has half the risk that the two may run together (Bonferroni)."""

    ruling_out: Target
    ruling_in: Target

    def at_prevalence(self, prevalence: Any) -> "TwoTargets":
        return TwoTargets(*(each.at_prevalence(prevalence) for each in self))

    @property
    def prevalence(self) -> float | None:
        return self.ruling_out.prevalence or self.ruling_in.prevalence

    @property
    def assurance(self) -> str:
        each = self.ruling_out.confidence
        return f" with {100 * (2 * each - 1):g}% confidence" if each else ""

    @property
    def why_so_sure(self) -> str:
        return f" That confidence is for both targets to hold{self.assurance}." * bool(
            self.assurance
        )

    def __str__(self) -> str:
        both = " and ".join(f"{each.measure} >= {each.least:.15g}" for each in self)
        where = f" at a prevalence of {self.prevalence:g}" if self.prevalence else ""
        return both + where + self.assurance


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)


def read_target(text: Any, confidence: Any = None) -> Target | None:
    if confidence is not None:
        confidence = checked_share(confidence, "confidence")
    if text is None:
        if confidence:
            raise InputError(f"{named('confidence')} needs a target, such as 'sensitivity >= 0.9'.")
        return None
    found = re.fullmatch(r"\s*(\w+)\s*(?:>=|≥|>|=)\s*([0-9]*\.?[0-9]+)\s*(%?)\s*", str(text))
    if not found:
        raise InputError(f"{named('target')} must be like 'sensitivity >= 0.9', not {text!r}.")
    require_choice("The target's measure", found[1].lower(), _MEASURES)
    if not 0 < (least := float(found[2]) / (100 if found[3] else 1)) <= 1:
        raise InputError(f"A target must be above 0 and at most 1, or 100%, not {text!r}.")
    return Target(_MEASURES[found[1].lower()], least, confidence)


def read_targets(given: Any, confidence: Any = None) -> Target | TwoTargets | None:
    texts = list(given) if isinstance(given, list | tuple) else [given]
    if len(texts) < 2:
        return read_target(texts[0] if texts else None, confidence)
    each = None if confidence is None else (1 + checked_share(confidence, "confidence")) / 2
    targets = [read_target(str(text), each) for text in texts]
    by_side = {target.opposite: target for target in targets if target}
    if len(texts) > 2 or len(by_side) < 2:
        raise InputError(
            "A grey zone takes two targets: a sensitivity or an NPV, which rules out, and a "
            f"specificity or a precision, which rules in. These are {listed(texts)}."
        )
    return TwoTargets(by_side["specificity"], by_side["sensitivity"])
