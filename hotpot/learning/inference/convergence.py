"""Whether chains have converged, by the standard of Vehtari and others (2021).

A chain is by step and walker. Everything is judged on normal scores of its ranks, with each
chain split in two, so that heavy tails and a drift both show.

Their limit for R-hat was set for four long chains. Many short ones exceed it by chance alone
(Margossian and others, 2024), so R-hat is taken over four chains that each pool a quarter of the
walkers. The effective draws are counted over the separate walkers, where one that is stuck shows.
"""

import numpy as np

from hotpot_core.arrays import Floats

#: Vehtari and others' limits, the number of chains that they advise, and their tail quantile.
MOST_R_HAT, LEAST_DRAWS, _CHAINS, _TAIL = 1.01, 400, 4, 0.05
#: Blom's offset, in turning ranks into normal scores.
_BLOM = 3 / 8


def has_converged(chain: Floats) -> bool:
    if not np.ptp(chain):
        return True
    series = [_normal_scores(chain)]
    for end in np.quantile(chain, [_TAIL, 1 - _TAIL], method="lower"):
        if end < chain.max():
            series.append((chain <= end).astype(float))
    return r_hat(pooled_walkers(chain)) < MOST_R_HAT and all(
        effective_draws(each) > LEAST_DRAWS for each in series
    )


def pooled_walkers(chain: Floats) -> Floats:
    """Return four chains, each of which holds every fourth walker's draws in order of step."""
    return chain.reshape(-1, _CHAINS)


def r_hat(chain: Floats) -> float:
    """Return the greater of the values for the chain's place and, folded, for its spread."""
    folded = np.abs(chain - np.median(chain))
    both = (_variances(_split(_normal_scores(each))) for each in (chain, folded) if np.ptp(each))
    return max(float(np.sqrt(total / within)) if within else np.inf for within, total in both)


def effective_draws(chain: Floats) -> float:
    """Sum the autocorrelations in pairs, for as long as those fall and are positive (Geyer)."""
    halves = _split(chain)
    (within, total), steps = _variances(halves), len(halves)
    power = np.abs(np.fft.rfft(halves - halves.mean(axis=0), 2 * steps, axis=0)) ** 2
    covariances = np.fft.irfft(power.mean(axis=1))[: steps // 2 * 2] / steps
    pairs = (1 - (within - covariances) / total).reshape(-1, 2).sum(axis=1)
    return float(halves.size / max(2 * np.minimum.accumulate(pairs).clip(0).sum() - 1, 1))


def _normal_scores(chain: Floats) -> Floats:
    from scipy.special import ndtri

    _, places, ties = np.unique(chain, return_inverse=True, return_counts=True)
    ranks = np.cumsum(ties) - (ties - 1) / 2
    scores = ndtri((ranks - _BLOM) / (chain.size + 1 - 2 * _BLOM))
    return np.asarray(scores[places].reshape(chain.shape))


def _split(chain: Floats) -> Floats:
    return np.hstack(np.split(chain[len(chain) % 2 :], 2))


def _variances(halves: Floats) -> tuple[float, float]:
    """Return the variance within the chains, and the estimate of the whole."""
    between = halves.mean(axis=0).var(ddof=1)
    return float(halves.var(axis=0, ddof=1).mean()), float(halves.var(axis=0).mean() + between)
