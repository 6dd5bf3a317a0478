"""Hamiltonian Monte Carlo (Neal, 2011), for a density with one peak and many coordinates."""

from collections.abc import Callable

import numpy as np

from hotpot.learning.inference.convergence import has_converged
from hotpot_core.arrays import Floats

#: The chains run so long to warm up, and then so long again, doubled until they have converged.
_CHAINS, _WARM_UP, _FIRST_LENGTH, _MOST_DOUBLINGS = 8, 50, 300, 4
#: The leapfrog's steps are tuned to this rate of acceptance (Betancourt and others, 2014).
_ACCEPTANCE = 0.8
#: After a quarter of its orbit, a path through a standard Gaussian has forgotten where it began.
_PATH_LENGTH = np.pi / 2
#: The leapfrog's step is never shorter than this, which bounds the cost of a path.
_LEAST_STEP = 0.05


def hamiltonian_draws(
    loss: Callable[[Floats], Floats], gradient: Callable[[Floats], Floats], size: int
) -> tuple[Floats, bool]:
    """Return draws from ``exp(-loss)``, which should be near a standard Gaussian, and whether the
    chains have converged. The test of each whole path makes up for any error in the gradient."""
    random = np.random.default_rng(0)
    states, step = np.zeros((_CHAINS, size)), 1 / 2
    losses, chain = loss(states), list[Floats]()
    for doublings in range(_MOST_DOUBLINGS + 1):
        while len(chain) < _WARM_UP + (_FIRST_LENGTH << doublings):
            momenta, trials = random.standard_normal(states.shape), states
            before = losses + np.square(momenta).sum(axis=1) / 2
            # Steps of varied size keep a path from falling into time with an orbit.
            sizes = step * random.uniform(1 / 2, 3 / 2, (_CHAINS, 1))
            for _ in range(int(np.ceil(_PATH_LENGTH / step))):
                trials = trials + sizes / 2 * momenta
                momenta = momenta - sizes * gradient(trials)
                trials = trials + sizes / 2 * momenta
            costs = loss(trials)
            rise = costs + np.square(momenta).sum(axis=1) / 2 - before
            is_taken = rise < random.standard_exponential(_CHAINS)
            states = np.where(is_taken[:, None], trials, states)
            losses = np.where(is_taken, costs, losses)
            if len(chain) < _WARM_UP:
                change = (is_taken.mean() - _ACCEPTANCE) / np.sqrt(1 + len(chain))
                step = float(np.clip(step * np.exp(change), _LEAST_STEP, 1))
            chain.append(states)
        kept = np.array(chain[_WARM_UP:])
        if is_converged := all(map(has_converged, kept.transpose(2, 0, 1))):
            break
    return kept.reshape(-1, size), is_converged
