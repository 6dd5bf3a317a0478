"""Whether chains have converged, by the standard of Vehtari and others (2021).

A chain is by step and walker. Everything is judged on normal scores of its ranks, with each
walker's steps split in two, so that heavy tails and a drift both show. The limits were set
for four chains, so for R-hat the walkers are pooled into four (Margossian and others, 2024).
"""

import numpy as np

from hotpot_core.arrays import Floats

MOST_R_HAT, LEAST_DRAWS, _CHAINS, _TAIL = 1.01, 400, 4, 0.05


def has_converged(chain: Floats) -> bool:
    if not np.ptp(chain):
        return True
    tails = (chain <= end for end in np.quantile(chain, [_TAIL, 1 - _TAIL], method="lower"))
    series = (_normal_scores(chain), *(tail * 1.0 for tail in tails if np.ptp(tail * 1)))
    return r_hat(chain) < MOST_R_HAT and all(effective_draws(s) > LEAST_DRAWS for s in series)


def r_hat(chain: Floats) -> float:
    """Return the greater of the values for the chain's place and, folded, for its spread."""
    folded = np.abs(chain - np.median(chain))
    both = (
        _variances(_split(_pooled(_normal_scores(each))))
        for each in (chain, folded)
        if np.ptp(each)
    )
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
    return np.asarray(ndtri((np.cumsum(ties) - ties / 2) / chain.size)[places].reshape(chain.shape))


def _pooled(chain: Floats) -> Floats:
    return chain.reshape(-1, _CHAINS)


def _split(chain: Floats) -> Floats:
    return np.hstack(np.split(chain[len(chain) % 2 :], 2))


def _variances(halves: Floats) -> tuple[float, float]:
    """Return the variance within the chains, and the estimate of the whole."""
    between = halves.mean(axis=0).var(ddof=1)
    return float(halves.var(axis=0, ddof=1).mean()), float(halves.var(axis=0).mean() + between)
