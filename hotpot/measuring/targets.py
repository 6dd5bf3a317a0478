"""Targets, such as a sensitivity of 0.9, and the rule of ranks that makes one hold on new rows.

Put a cut at one of some rows, so that ``right`` of them are on its good side and ``wrong`` are
not. Whatever their distribution, the share of new rows on the good side is then
Beta(right, wrong + 1) (Wilks, 1941). A target is set by that share's mean or, for a stated
confidence, by its quantile, which is the rank of Tong, Feng and Li (2018).
"""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from hotpot.measuring.estimates import checked_share
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Pair
from hotpot_core.errors import require_choice

_MEASURES = {
    **dict.fromkeys(("sensitivity", "recall", "completeness"), "sensitivity"),
    "specificity": "specificity",
    **dict.fromkeys(("precision", "purity", "ppv"), "precision"),
    "npv": "npv",
}
#: Totals of weights that should be equal may differ by this share.
_ROUNDING = 1e-12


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

    @property
    def opposite(self) -> str:
        """The rate that is made as high as the target allows."""
        return "specificity" if self.measure in ("sensitivity", "npv") else "sensitivity"

    @property
    def assurance(self) -> str:
        return f" with {100 * self.confidence:g}% confidence" if self.confidence else ""

    def __str__(self) -> str:
        return f"{self.measure} >= {self.least:.15g}{self.assurance}"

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

        One that meets the target scores from 1 up, by the opposite rate. Any other scores its mean
        on new rows.
        """
        right, wrong = tally(self.measure, true, false, totals)
        kept, lost = tally(self.opposite, true, false, totals)
        reached = right / np.maximum(right + wrong + unit, _ROUNDING * sum(totals))
        return np.where(self.is_met(right, wrong, unit), 1 + kept / (kept + lost), reached).round(
            11
        )


def read_target(text: Any, confidence: Any = None) -> Target | None:
    if confidence is not None:
        confidence = checked_share(confidence, "confidence")
    if text is None:
        if confidence:
            raise InputError("confidence needs a target, such as 'sensitivity >= 0.9'.")
        return None
    found = re.fullmatch(r"\s*(\w+)\s*(?:>=|≥|>|=)\s*([0-9]*\.?[0-9]+)\s*(%?)\s*", str(text))
    if not found:
        raise InputError(f"target must be like 'sensitivity >= 0.9', not {text!r}.")
    require_choice("The target's measure", found[1].lower(), _MEASURES)
    if not 0 < (least := float(found[2]) / (100 if found[3] else 1)) <= 1:
        raise InputError(f"A target must be above 0 and at most 1, or 100%, not {text!r}.")
    return Target(_MEASURES[found[1].lower()], least, confidence)
