"""Sample a likelihood's posterior with an ensemble of walkers, and judge whether that worked.

Each walker steps along the difference of two others (ter Braak's differential evolution), so
the steps take the posterior's own size and direction.
"""

import numpy as np

from hotpot.learning.likelihood import Likelihood
from hotpot_core import Floats


class Ensemble:
    """Walkers that start about one state. ``free`` lists the columns in which they move."""

    def __init__(self, likelihood: Likelihood, state: Floats, walkers: int) -> None:
        self.likelihood, self.random = likelihood, np.random.default_rng(0)
        self.free = np.flatnonzero(likelihood.precision)
        with np.errstate(all="ignore"):
            information = likelihood.expanded(state[None])[2][0][np.ix_(self.free, self.free)]
        sizes, directions = np.linalg.eigh(np.nan_to_num(information) + np.eye(len(self.free)))
        steps = np.zeros((walkers, len(state)))
        steps[:, self.free] = (
            self.random.standard_normal((walkers, len(self.free)))
            / np.sqrt(sizes.clip(1))
            @ directions.T
        )
        least = self._losses(state[None])[0]
        for _ in range(12):  # the quadratic model is too wide at a bound, or for a sharp boundary
            self.states = state + steps
            self.losses = self._losses(self.states)
            is_far = ~(self.losses < least + 2 * len(self.free))
            if not is_far.any():
                break
            steps[is_far] *= -0.5
        self.states[is_far], self.losses[is_far] = state, least

    def _losses(self, states: Floats) -> Floats:
        likelihood = self.likelihood
        is_allowed = ((likelihood.lowest <= states) & (states <= likelihood.highest)).all(axis=1)
        is_allowed &= likelihood.family.is_allowed(states[:, :-2])
        return np.where(is_allowed, likelihood.loss(states), np.inf)

    def run(self, steps: int) -> Floats:
        """Move every walker ``steps`` times; return the states by step and walker."""
        half, chain = len(self.states) // 2, np.empty((steps, *self.states.shape))
        first = self.random.integers(half, size=(steps, 2, half))
        second = (first + self.random.integers(1, half, size=first.shape)) % half
        # The length that is best for a Gaussian, spread widely for a posterior that is not one.
        lengths = (
            1.4 / len(self.free) ** 0.5 * np.exp(0.6 * self.random.standard_normal(first.shape))
        )
        slack = self.random.standard_exponential(first.shape)
        halves = (slice(half), slice(half, None))
        for step in range(steps):
            for side, own in enumerate(halves):
                others, turn = self.states[halves[1 - side]], (step, side)
                trial = self.states[own] + lengths[turn][:, None] * (
                    others[first[turn]] - others[second[turn]]
                )
                losses = self._losses(trial)
                is_taken = losses < self.losses[own] + slack[turn]
                self.states[own][is_taken], self.losses[own][is_taken] = (
                    trial[is_taken],
                    losses[is_taken],
                )
            chain[step] = self.states
        return chain


def split_r_hat(chain: Floats) -> Floats:
    """Return Gelman and Rubin's ratio for each quantity, on ranks: 1 once the walkers have mixed.

    ``chain`` is by step, walker and quantity.
    """
    steps, _, count = chain.shape
    flat = chain.reshape(-1, count)
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in flat.T])
    halves = np.hstack(np.split(ranks.reshape(chain.shape)[: steps // 2 * 2], 2))
    within, between = halves.var(axis=0).mean(axis=0), halves.mean(axis=0).var(axis=0)
    return np.asarray(np.sqrt(1 + between / np.maximum(within, 1e-9)))
