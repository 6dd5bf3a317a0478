"""hotpot's sampler against emcee, on the same densities and by the same test, as Markdown.

Usage: python tests/benchmarks/sampler.py [SAMPLES]    (needs `pip install emcee`)

emcee's walkers start from hotpot's own draws, so it has no burn-in to do.
"""

import sys
import time
from functools import partial
from multiprocessing import Pool
from unittest.mock import patch

import emcee
import numpy as np
from intervals import LINE, sample

import hotpot
from hotpot.learning.inference import metropolis
from hotpot.learning.inference.convergence import has_converged
from hotpot.learning.inference.metropolis import sample as walk
from hotpot.learning.inference.metropolis import thinned

CASES = {
    "a line": lambda seed: hotpot.fit(*sample(LINE, "blurred", seed), LINE),
    "the sigmoid, on an S": lambda seed: hotpot.fit(
        *hotpot.make_hotpot(400, noise=0.08, random_state=seed)
    ),
    "the sigmoid, on a line": lambda seed: hotpot.fit(*sample(LINE, "blurred", seed)),
}
MOVES = {"stretch": emcee.moves.StretchMove, "differential evolution": emcee.moves.DEMove}
WALKERS, ALLOWANCE = 48, 3


def with_emcee(move, loss, starts, watch, seconds):
    ensemble = emcee.EnsembleSampler(*starts.shape, lambda s: -loss(s), vectorize=True, moves=move)
    state = emcee.State(starts, random_state=np.random.RandomState(0).get_state())
    end = time.process_time() + seconds
    while time.process_time() < end:
        state = ensemble.run_mcmc(state, 50, skip_initial_state_check=True)
    chain = ensemble.get_chain(thin=ensemble.iteration // 3000 + 1)
    watched = watch(chain.reshape(-1, starts.shape[1])).T.reshape(-1, *chain.shape[:2])
    return all(map(has_converged, watched))


def outcomes(case, seed):
    """Return whether each sampler converges. emcee is given more time than hotpot took."""
    found = []

    def both(loss, centre, covariance, watch, tick):
        start = time.process_time()
        draws, converged = walk(loss, centre, covariance, watch, tick)
        seconds, starts = time.process_time() - start, thinned(draws, WALKERS)
        peers = (with_emcee(m(), loss, starts, watch, ALLOWANCE * seconds) for m in MOVES.values())
        found.extend([converged, *peers])
        return draws, converged

    no_shortcut = patch("hotpot.learning.fits.draws.importance_draws", return_value=None)
    with patch.object(metropolis, "sample", both), no_shortcut:
        CASES[case](seed).uncertainty()
    return found


def main(samples="20"):
    print("| Converged | hotpot |", " | ".join(f"emcee, {name}" for name in MOVES), "|")
    print("| --- | --- | --- | --- |")
    with Pool() as pool:
        for case in CASES:
            counts = np.sum(pool.map(partial(outcomes, case), range(int(samples))), axis=0)
            print(f"| {case} |", " | ".join(f"{n} of {samples}" for n in counts), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
