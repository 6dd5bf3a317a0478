"""Estimates from one or more repeats of a cross-validation on the same rows.

A repeat brings no new rows. So the values are averaged and so are their variances, which is an
upper bound on the variance of the average however the repeats are correlated.
"""

from collections.abc import Sequence

import numpy as np

from hotpot.measuring.auc import Auc
from hotpot.measuring.calibration import Coefficient
from hotpot.measuring.estimates import (
    UNKNOWN,
    AtPrevalence,
    Mean,
    Ratio,
    Share,
    Statistic,
    correlations,
)
from hotpot.measuring.outcomes import Outcomes
from hotpot_core.arrays import Floats

CALIBRATION = ("calibration_slope", "calibration_intercept")


def estimate(
    repeats: Sequence[Outcomes], measure: str, code: int | None, prevalence: float | None
) -> Statistic:
    repeats = [each.at_boundary(measure, code) for each in repeats]
    if measure == "balanced_accuracy" and repeats[0].has_grey_zone:
        return UNKNOWN
    if measure == "balanced_accuracy":
        return _balanced_accuracy(repeats)
    if measure == "auc":
        return _auc(repeats, code or 0)
    if measure in CALIBRATION:
        found = [each.calibration(measure, code or 0) for each in repeats]
        return Coefficient(*np.mean(found, axis=0).tolist())
    if measure.startswith("lr_") or (prevalence and measure in ("precision", "npv")):
        return _by_likelihood_ratio(repeats, measure, code, prevalence or 0)
    return _rate(repeats, measure, code)


def mean_share(shares: Sequence[Share], totals: Sequence[float]) -> Share:
    """Return the share in the repeats' mean table. ``totals`` are the weights that each counts."""
    if len(shares) == 1:
        return shares[0]
    known = [(share, total) for share, total in zip(shares, totals, strict=True) if share.rows]
    if not known:
        return UNKNOWN
    value = sum(share.value * total for share, total in known) / sum(total for _, total in known)
    rows = float(np.mean([share.rows for share in shares]))
    return Share(value, rows, min(share.degrees for share, _ in known))


def _rate(repeats: Sequence[Outcomes], measure: str, code: int | None) -> Share:
    if len(repeats) == 1:
        return repeats[0].rate(measure, code)
    weights = repeats[0].weights.each(len(repeats[0].truth))
    totals = [float(weights @ each.verdicts(measure, code)[1]) for each in repeats]
    return mean_share([each.rate(measure, code) for each in repeats], totals)


def share_called(repeats: Sequence[Outcomes], true: int, called: int) -> Share:
    """Return the share of one class's rows that have some outcome."""
    shares = [each.share_of(each.predicted == called, each.truth == true) for each in repeats]
    return mean_share(shares, [1.0] * len(shares))


def _balanced_accuracy(repeats: Sequence[Outcomes]) -> Mean:
    first = repeats[0]
    present = np.flatnonzero(first.confusion.sum(axis=1)).tolist()
    strata = [first.truth == code for code in present]
    ties: Floats = np.mean([correlations(r.is_right, r.weights, strata) for r in repeats], axis=0)
    return Mean(tuple(_rate(repeats, "sensitivity", code) for code in present), ties)


def _auc(repeats: Sequence[Outcomes], code: int) -> Statistic:
    found = [auc for each in repeats if (auc := each.auc(code))]
    if not found:
        return UNKNOWN
    values, sizes, factors, degrees = zip(*found, strict=True)
    own, others = np.mean(sizes, axis=0).tolist()
    return Auc(float(np.mean(values)), (own, others), float(np.mean(factors)), min(degrees))


def _by_likelihood_ratio(
    repeats: Sequence[Outcomes], measure: str, code: int | None, prevalence: float
) -> Statistic:
    found, cleared = _rate(repeats, "sensitivity", code), _rate(repeats, "specificity", code)
    if not (found.rows and cleared.rows):
        return UNKNOWN
    sides = [repeats[0].truth == code, repeats[0].truth != code]
    ties = [correlations(each.predicted == code, each.weights, sides)[0, 1] for each in repeats]
    tie = float(np.mean(ties))
    positive = Ratio(found, cleared.complement, tie)
    estimates: dict[str, Statistic] = {
        "lr_positive": positive,
        "lr_negative": Ratio(found.complement, cleared, tie),
        "precision": AtPrevalence(positive, prevalence),
        "npv": AtPrevalence(Ratio(cleared, found.complement, tie), 1 - prevalence),
    }
    return estimates[measure]
