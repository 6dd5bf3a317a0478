"""Sample a likelihood's posterior with an ensemble of walkers, and judge whether that worked.

Each walker steps along the difference of two others (ter Braak's differential evolution), so
the steps take the posterior's own size and direction. Where the posterior is a bent ridge, as
for a hyperbola's three parameters, the steps are taken along the bend.
"""

from collections.abc import Callable

import numpy as np

from hotpot.learning.likelihood import SHARPNESS, Likelihood
from hotpot_core.arrays import Floats

_AGREED, _SPREADING = 1.12, 1.15


class Ensemble:
    """Walkers that start about one state. ``free`` lists the columns in which they move."""

    def __init__(self, likelihood: Likelihood, state: Floats, walkers: int) -> None:
        self.likelihood, self.random = likelihood, np.random.default_rng(0)
        self.free = np.flatnonzero(likelihood.precision)
        self.bend: Callable[[Floats], Floats] = np.zeros_like
        steps = likelihood.steps_about(state, walkers, self.random)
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
        is_allowed &= likelihood.family.is_allowed(states[:, :SHARPNESS])
        return np.where(is_allowed, likelihood.loss(states), np.inf)

    def follow_bend(self, chain: Floats) -> None:
        """Take the other columns as cubics in the one column that predicts them best.

        Taking that away is a shear, which keeps volumes, so the posterior is sampled as before.
        """
        states, free = chain[:: len(chain) // 25].reshape(-1, chain.shape[2]), self.free

        def bend_along(column: int) -> Callable[[Floats], Floats]:
            low, high = states[:, column].min(), states[:, column].max() + 1e-300

            def powers(each: Floats) -> Floats:  # carried on past the walkers, to lead them out
                return np.vander(((each[:, column] - low) / (high - low)).clip(-1, 2), 4)

            cubics = np.zeros((4, states.shape[1]))
            cubics[:, free] = np.linalg.lstsq(powers(states), states[:, free])[0]
            cubics[:, column] = 0
            return lambda each: powers(each) @ cubics

        def volume(bend: Callable[[Floats], Floats]) -> float:
            return float(np.linalg.slogdet(np.cov((states - bend(states))[:, free].T))[1])

        self.bend = min(map(bend_along, free.tolist()), key=volume)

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
        straight = self.states - self.bend(self.states)
        for step in range(steps):
            for side, own in enumerate(halves):
                others, turn = straight[halves[1 - side]], (step, side)
                moved = straight[own] + lengths[turn][:, None] * (
                    others[first[turn]] - others[second[turn]]
                )
                losses = self._losses(trial := moved + self.bend(moved))
                is_taken = losses < self.losses[own] + slack[turn]
                for old, new in ((straight, moved), (self.states, trial), (self.losses, losses)):
                    old[own][is_taken] = new[is_taken]
            chain[step] = self.states
        return chain


def has_mixed(chain: Floats) -> bool:
    """Whether a chain, by step, walker and quantity, agrees and has stopped spreading.

    Agreement is Gelman and Rubin's ratio, on ranks and with each walker's chain split in two.
    """
    steps, _, count = chain.shape
    ranks = np.column_stack(
        [np.searchsorted(np.sort(each), each) for each in chain.reshape(-1, count).T]
    )
    halves = np.hstack(np.split(ranks.reshape(chain.shape)[: steps // 2 * 2], 2))
    within, between = halves.var(axis=0).mean(axis=0), halves.mean(axis=0).var(axis=0)
    early, late = (
        np.ptp(np.quantile(half, [0.05, 0.95], axis=(0, 1)), axis=0)
        for half in np.array_split(chain, 2)
    )
    return bool(
        (within + between <= _AGREED**2 * within).all() and (late <= _SPREADING * early).all()
    )
