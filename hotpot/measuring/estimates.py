"""Shares with their sampling error, for rows that may be weighted or grouped.

Every interval is Wilson's. For plain rows its n is the count. Otherwise n is the count that
would give the same variance, which is estimated from each group's influence on the share.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair


class Share(NamedTuple):
    """A value from 0 to 1, and the number of independent rows that it is worth."""

    value: float
    rows: float

    def interval(self, level: float) -> Pair:
        if np.isnan(self.value):
            return np.nan, np.nan
        z, p, n = NormalDist().inv_cdf(0.5 + checked_level(level) / 2), self.value, self.rows
        middle, half = p + z * z / (2 * n), z * (p * (1 - p) / n + (z / (2 * n)) ** 2) ** 0.5
        low, high = (middle - half) / (1 + z * z / n), (middle + half) / (1 + z * z / n)
        return (low if p > 0 else 0.0), (high if p < 1 else 1.0)


UNKNOWN = Share(np.nan, 0.0)


def checked_level(level: float) -> float:
    if not (isinstance(level, int | float | np.floating) and 0 < level < 1):
        raise InputError(f"level must be between 0 and 1, such as 0.9, not {level!r}.")
    return float(level)


def effective_count(weights: Floats) -> float:
    """Return Kish's effective sample size: the count itself, if all weights are equal."""
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def mean_of(
    values: Array, weights: Floats, strata: list[Bools], groups: Array | None, is_sum: bool = False
) -> Share:
    """Return the mean over strata of each one's weighted mean.

    With ``is_sum``, each stratum estimates the whole by itself, and their errors add, as the two
    classes' do in DeLong's variance of the AUC.
    """
    shares = [weights * within for within in strata]
    if not all(share.any() for share in shares):
        return UNKNOWN
    shares = [share / share.sum() for share in shares]
    means = [float((share * values).sum() / share.sum()) for share in shares]
    value = min(float(np.mean(means)), 1.0)

    def by_group(amounts: Floats) -> Floats:
        return amounts if groups is None else np.asarray(np.bincount(groups, amounts), float)

    influence = by_group(
        np.sum([s * (values - m) for s, m in zip(shares, means, strict=True)], axis=0)
    )
    variance = influence @ influence / (1 if is_sum else len(strata)) ** 2
    # With no error in sight there is no variance to go by, only the count.
    if variance < 1e-20:
        return Share(value, min(effective_count(by_group(share)) for share in shares))
    most = np.inf if is_sum else sum(effective_count(share) for share in shares)
    return Share(value, min(float(value * (1 - value) / variance), most))


def placements(scores: Floats, is_positive: Bools, weights: Floats) -> Floats:
    """Return, for each row, the share of the other class that its score rightly outranks."""
    _, rank = np.unique(scores, return_inverse=True)
    found = np.zeros(len(scores))
    for own in (True, False):
        others = np.bincount(rank, weights * (is_positive != own))
        beneath = (np.cumsum(others) - others / 2) / (others.sum() or 1)
        found[is_positive == own] = (beneath if own else 1 - beneath)[rank[is_positive == own]]
    return found
