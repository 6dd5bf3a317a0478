"""Shares with their sampling error, for rows that may be weighted, counted or grouped.

A share's interval is Wilson's. For plain rows its n is the count. Otherwise n is the count that
would give the same variance, lowered where that variance rests on few groups (Korn and Graubard,
1998). Means and ratios of shares are built from those intervals (Zou and Donner, 2008).
"""

import math
from statistics import NormalDist
from typing import Any, NamedTuple, Protocol

import numpy as np

from hotpot.data.weights import Weights
from hotpot.options.voice import named
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair

#: A variance below this is only rounding.
NO_VARIANCE = 1e-20


class Statistic(Protocol):
    @property
    def value(self) -> float: ...

    def interval(self, level: float) -> Pair: ...


def checked_share(value: Any, name: str) -> float:
    if not (isinstance(value, int | float | np.floating) and 0 < value < 1):
        raise InputError(f"{named(name)} must be between 0 and 1, such as 0.9, not {value!r}.")
    return float(value)


def critical_value(quantile: float, degrees: float = math.inf) -> float:
    """Return a quantile of Student's t or, with no limit on the degrees, of the normal."""
    if math.isinf(degrees):
        return NormalDist().inv_cdf(quantile)
    from scipy.special import stdtrit

    return float(stdtrit(degrees, quantile))


class Share(NamedTuple):
    """A value from 0 to 1, the independent rows that it is worth, and their degrees of freedom."""

    value: float
    rows: float
    degrees: float = math.inf

    def worth(self, quantile: float | None) -> float:
        """Return the rows, lowered so that a normal quantile gives what Student's would."""
        if quantile in (None, 0.5):
            return self.rows
        assert quantile is not None
        return self.rows * (critical_value(quantile) / critical_value(quantile, self.degrees)) ** 2

    def interval(self, level: float) -> Pair:
        if math.isnan(self.value):
            return math.nan, math.nan
        z, p, n = critical_value(0.5 + level / 2), self.value, self.worth(0.5 + level / 2)
        middle, half = p + z * z / (2 * n), z * (p * (1 - p) / n + (z / (2 * n)) ** 2) ** 0.5
        low, high = (middle - half) / (1 + z * z / n), (middle + half) / (1 + z * z / n)
        return (low if p > 0 else 0.0), (high if p < 1 else 1.0)

    def lower_limit(self, confidence: float) -> float:
        """Return Clopper and Pearson's one-sided limit, by which a target is judged."""
        from scipy.special import betaincinv

        rows = self.worth(confidence)
        if self.value * rows == 0:
            return 0.0
        return float(betaincinv(self.value * rows, (1 - self.value) * rows + 1, 1 - confidence))

    @property
    def complement(self) -> "Share":
        return self._replace(value=1 - self.value)


UNKNOWN = Share(math.nan, 0.0)


class Mean(NamedTuple):
    """The mean of shares, by Newcombe's square and add."""

    parts: tuple[Share, ...]
    correlations: Floats

    @property
    def value(self) -> float:
        return float(np.mean([part.value for part in self.parts]))

    def interval(self, level: float) -> Pair:
        arms = np.array([np.subtract(part.interval(level), part.value) for part in self.parts]).T
        below, above = (math.sqrt(a @ self.correlations.clip(0) @ a) / len(a) for a in arms)
        return max(self.value - below, 0.0), min(self.value + above, 1.0)


class Ratio(NamedTuple):
    """One share over another. The interval holds even where either is zero."""

    top: Share
    bottom: Share
    correlation: float

    @property
    def value(self) -> float:
        with np.errstate(all="ignore"):
            return float(np.divide(self.top.value, self.bottom.value))

    def interval(self, level: float) -> Pair:
        def lower(top: Share, bottom: Share) -> float:
            p, low, q, high = (
                top.value,
                top.interval(level)[0],
                bottom.value,
                bottom.interval(level)[1],
            )
            middle = p * q - min(self.correlation, 0) * (p - low) * (high - q)
            first, second = low * (2 * p - low), high * (2 * q - high)
            return first and first / (middle + math.sqrt(max(middle**2 - first * second, 0)))

        inverse = lower(self.bottom, self.top)
        return lower(self.top, self.bottom), 1 / inverse if inverse else math.inf


class AtPrevalence(NamedTuple):
    """The chance of a class, given its share beforehand and a result's likelihood ratio."""

    ratio: Ratio
    prevalence: float

    def _chance(self, ratio: float) -> float:
        odds = ratio * self.prevalence / (1 - self.prevalence)
        return 1.0 if math.isinf(odds) else odds / (1 + odds)

    @property
    def value(self) -> float:
        return self._chance(self.ratio.value)

    def interval(self, level: float) -> Pair:
        low, high = self.ratio.interval(level)
        return self._chance(low), self._chance(high)


def deviations(values: Array, weights: Weights, among: Bools) -> tuple[float, Floats]:
    """Return the weighted mean of some rows' values, and each row's term in its error."""
    shares = weights.each(len(values)) * among
    total = shares.sum()
    mean = float(shares @ values / total)
    return mean, (values - mean) * among / total


def independent_units(weights: Weights, among: Bools) -> float:
    """Return the effective number of groups or, without groups, of rows."""
    own = weights[among] if weights.values is not None or weights.groups is not None else weights
    return own.effective_rows(int(np.count_nonzero(among)))


def mean_of(values: Bools, weights: Weights, among: Bools) -> Share:
    """Return the share of some rows for which ``values`` holds."""
    if not weights.each(len(values)) @ among:
        return UNKNOWN
    mean, terms = deviations(values, weights, among)
    mean, units = min(mean, 1.0), independent_units(weights, among)
    variance = weights.covariance(terms[None])[0, 0]
    if weights.is_simple or not mean * (1 - mean) > NO_VARIANCE or units < 1.01:
        return Share(mean, units)  # with no error in sight there is only the count to go by
    most = independent_units(weights.ungrouped, among)
    if weights.groups is None:
        return Share(mean, min(mean * (1 - mean) / variance, most))
    rows = mean * (1 - mean) / max(variance * units / (units - 1), NO_VARIANCE)
    return Share(mean, min(rows, most), max(units - 1, 1))


def correlations(values: Bools, weights: Weights, strata: list[Bools]) -> Floats:
    """Return those of some strata's shares, which only groups can tie together."""
    if weights.groups is None or not all(weights.each(len(values)) @ each for each in strata):
        return np.eye(len(strata))
    covariance = weights.covariance(np.array([deviations(values, weights, s)[1] for s in strata]))
    spreads = np.sqrt(covariance.diagonal().clip(NO_VARIANCE))
    return np.where(np.eye(len(strata)), 1, covariance / np.outer(spreads, spreads))
