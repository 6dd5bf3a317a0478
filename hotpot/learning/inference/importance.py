"""Adaptive importance sampling (Cappé and others, 2008), for a density with one plain peak.

Where it serves, it needs a fraction as many evaluations as a Markov chain.
"""

from collections.abc import Callable

import numpy as np

from hotpot.learning.inference.proposal import Mixture, fit_mixture
from hotpot_core.arrays import Floats

#: For each round that fits the proposal anew: its draws, and the components that are fitted.
_ROUNDS = ((300, 1), (400, 2), (500, 3), (600, 4))
#: The weights of such a round are flattened until they are worth this share of its draws.
_SHARE_TO_ADAPT = 0.25
#: Adapting ends once they are worth this share as they are.
_GOOD_SHARE = 0.5
#: Batches are then drawn, up to so many, until they are worth this many draws of the density.
_BATCH, _MOST_BATCHES, _EFFECTIVE_DRAWS = 700, 6, 600
#: The draws that are returned.
_DRAWS = 2000


def importance_draws(
    loss: Callable[[Floats], Floats], centre: Floats, covariance: Floats
) -> Floats | None:
    """Return draws from ``exp(-loss)``, or None if it is too far from any proposal."""
    random = np.random.default_rng(0)

    def weighted(proposal: Mixture, count: int) -> tuple[Floats, Floats]:
        draws = proposal.draw(count, random)
        return draws, -loss(draws) - proposal.memberships(draws)[0]

    try:
        roots = np.linalg.cholesky(covariance).astype(float)[None]
    except np.linalg.LinAlgError:
        return None
    proposal = Mixture(np.ones(1), centre[None], roots, np.linalg.inv(roots).astype(float))
    for count, components in _ROUNDS:
        draws, logs = weighted(proposal, count)
        if np.isfinite(logs).mean() < 2 * _SHARE_TO_ADAPT:
            return None
        is_good = _worth(logs) >= _GOOD_SHARE * count
        while _worth(logs) < _SHARE_TO_ADAPT * count:
            logs *= 0.8
        proposal = fit_mixture(_resampled(draws, logs, count), components, random)
        if is_good:
            break
    batches = []
    for _ in range(_MOST_BATCHES):
        batches.append(weighted(proposal, _BATCH))
        draws, logs = map(np.concatenate, zip(*batches, strict=True))
        if _worth(logs) >= _EFFECTIVE_DRAWS:
            return _resampled(draws, logs, _DRAWS)
    return None


def _worth(logs: Floats) -> float:
    """Return Kish's effective number of draws, given the logs of their weights."""
    weights = np.exp(logs - logs.max())
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _resampled(draws: Floats, logs: Floats, count: int) -> Floats:
    """Resample systematically, in an order that keeps the first coordinate's quantiles."""
    order = np.argsort(draws[:, 0])
    ends = np.cumsum(np.exp(logs - logs.max())[order])
    return np.asarray(
        draws[order[np.searchsorted(ends, (np.arange(count) + 0.5) / count * ends[-1])]]
    )
