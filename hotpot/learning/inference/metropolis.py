"""Draw from any density, by walkers that each take two kinds of step in turn.

Both come from a mixture that is fitted again and again to the draws so far (Giordani and Kohn,
2010). One is a random walk, shaped by the component that the walker is in. The other picks, by
importance, between staying and a fresh draw from the whole mixture. That crosses a bent ridge or
reaches a second peak in one step. emcee converges less often: see docs/benchmarks.md.
"""

from collections.abc import Callable

import numpy as np

from hotpot.learning.inference.convergence import has_converged
from hotpot.learning.inference.laplace import symmetric_root
from hotpot.learning.inference.proposal import fit_mixture
from hotpot_core.arrays import Floats, Ints

Function = Callable[[Floats], Floats]

#: A multiple of the four chains into which the test of convergence pools them.
WALKERS = 24
#: The chain is judged at this length, and again each time that it has doubled.
_FIRST_STEPS, ROUNDS = 200, 7
#: The mixture is fitted anew after this many steps, plus this share of those so far.
_BLOCK, _GROWTH = 15, 0.125
#: The mixture's greatest size, and the most draws that it is fitted to.
_MOST_COMPONENTS, _ARCHIVE = 10, 3000
#: A longer chain is thinned to this many steps before it is judged, which only saves time.
_MOST_STEPS_JUDGED = 3000
#: A start that is too far out is drawn halfway in, at most this many times.
_MOST_HALVINGS = 24


def sample(
    loss: Function, centre: Floats, covariance: Floats, watch: Function, tick: Callable[[], None]
) -> tuple[Floats, bool]:
    """Return draws from ``exp(-loss)``, and whether each quantity that is watched has converged."""
    random = np.random.default_rng(0)
    states = _scatter(loss, centre, covariance, random)
    history, blocks = states[None], 0
    for number in range(ROUNDS):
        while len(history) < _FIRST_STEPS << number:
            archive = thinned(history[len(history) // 2 :].reshape(-1, len(centre)), _ARCHIVE)
            components, steps = (
                min(blocks // 2 + 1, _MOST_COMPONENTS),
                _BLOCK + int(_GROWTH * len(history)),
            )
            block = _run(loss, history[-1], archive, components, steps, random)
            history, blocks = np.concatenate([history, block]), blocks + 1
        tick()
        kept = history[len(history) // 3 :]
        judged = kept[:: len(kept) // _MOST_STEPS_JUDGED + 1]
        watched = watch(judged.reshape(-1, len(centre))).T.reshape(-1, *judged.shape[:2])
        if all(map(has_converged, watched)):
            return kept.reshape(-1, len(centre)), True
    return kept.reshape(-1, len(centre)), False


def thinned(draws: Floats, count: int) -> Floats:
    return draws.take(np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int), axis=0)


def _scatter(
    loss: Function, centre: Floats, covariance: Floats, random: np.random.Generator
) -> Floats:
    """Start the walkers from Laplace's approximation, drawn in where it is far too wide."""
    steps = random.standard_normal((WALKERS, len(centre))) @ symmetric_root(covariance)
    most = loss(centre[None])[0] + 2 * len(centre)
    for _ in range(_MOST_HALVINGS):
        if not (is_far := ~(loss(centre + steps) < most)).any():
            break
        steps[is_far] /= -2
    return np.where(is_far[:, None], centre, centre + steps)


def _run(
    loss: Function,
    states: Floats,
    archive: Floats,
    components: int,
    steps: int,
    random: np.random.Generator,
) -> Floats:
    """Return the walkers' states after each of some steps of both kinds."""
    mixture, width = fit_mixture(archive, components, random), states.shape[1]
    # 2.38/sqrt(d) is best for a Gaussian (Roberts, Gelman and Gilks, 1997). It is spread widely,
    # for a density that is not one.
    lengths = 2.38 / np.sqrt(width) * np.exp(random.normal(-1 / 2, 1, (steps, WALKERS, 1)))
    moves = lengths * random.standard_normal((steps, WALKERS, width))
    allowed_rises = random.standard_exponential((steps, WALKERS))
    fresh = mixture.draw(steps * WALKERS, random).reshape(steps, -1, width)
    chain, walkers, losses = np.empty((steps, *states.shape)), np.arange(WALKERS), loss(states)
    shares = mixture.memberships(states)[1]
    for step in range(steps):
        own = _pick(shares, random)
        nearby = states + np.einsum("wij,wj->wi", mixture.roots[own], moves[step])
        costs = loss(trials := np.concatenate([nearby, fresh[step]]))
        densities, trial_shares = mixture.memberships(np.concatenate([trials, states]))
        # The step back must choose the same component, which is Hastings's correction.
        back = trial_shares[own, walkers] - shares[own, walkers]
        stays = walkers[~(costs[:WALKERS] < losses + back + allowed_rises[step])]
        trials[stays], costs[stays] = states[stays], losses[stays]
        densities[stays], trial_shares[:, stays] = densities[stays - WALKERS], shares[:, stays]
        weights = -costs - densities[:-WALKERS]
        picked = _pick(weights.reshape(-1, WALKERS), random) * WALKERS + walkers
        states, losses, shares = trials[picked], costs[picked], trial_shares[:, picked]
        chain[step] = states
    return chain


def _pick(logs: Floats, random: np.random.Generator) -> Ints:
    """Pick a row of each column in proportion to exp(logs), by Gumbel's trick."""
    return np.asarray((logs + random.gumbel(size=logs.shape)).argmax(axis=0))
