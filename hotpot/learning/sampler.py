"""Draw from any density, by walkers that each take two kinds of step in turn.

One is along the difference of two earlier draws (ter Braak and Vrugt, 2008), and finds new ground.
The other picks, by importance, between staying and a few fresh draws from a mixture fitted to the
earlier ones (Andrieu, Doucet and Holenstein, 2010). It crosses a bent ridge or a second peak in
one step, which emcee's moves do not: docs/benchmarks.md has the comparison.
"""

from collections.abc import Callable

import numpy as np

from hotpot.learning.convergence import has_converged
from hotpot.learning.mixture import fit_mixture
from hotpot_core.arrays import Floats

Function = Callable[[Floats], Floats]

WALKERS = 12
#: Each round is twice as long as the last, whose draws shape its steps.
_FIRST_STEPS, ROUNDS, _WARM_UP = 25, 9, 3
_FRESH, _MOST_COMPONENTS, _ARCHIVE = 3, 24, 3000


def sample(
    loss: Function, centre: Floats, covariance: Floats, watch: Function, tick: Callable[[], None]
) -> tuple[Floats, bool]:
    """Return draws from ``exp(-loss)``, and whether each quantity that is watched has converged."""
    random = np.random.default_rng(0)
    states = _scatter(loss, centre, covariance, random)
    earlier = states[None]
    for number in range(ROUNDS):
        archive = thinned(earlier.reshape(-1, len(centre)), _ARCHIVE)
        components = min(number**2 + 1, _MOST_COMPONENTS)
        chain = _run(loss, earlier[-1], archive, components, _FIRST_STEPS << number, random)
        # The last two rounds are kept, which is three quarters of all the steps.
        earlier = np.vstack([earlier[-(len(chain) // 2) :], chain]) if number > 1 else chain
        tick()
        if number >= _WARM_UP:
            kept = earlier[:: len(earlier) // _ARCHIVE + 1]
            watched = watch(kept.reshape(-1, len(centre))).T.reshape(-1, *kept.shape[:2])
            if all(map(has_converged, watched)):
                return earlier.reshape(-1, len(centre)), True
    return earlier.reshape(-1, len(centre)), False


def thinned(draws: Floats, count: int) -> Floats:
    return draws[np.linspace(0, len(draws) - 1, min(count, len(draws))).astype(int)]


def _scatter(
    loss: Function, centre: Floats, covariance: Floats, random: np.random.Generator
) -> Floats:
    """Start the walkers from Laplace's approximation, drawn in where it is far too wide."""
    sizes, directions = np.linalg.eigh(covariance)
    # The symmetric root does not depend on the signs that eigh gives the directions.
    root = directions * np.sqrt(sizes.clip(0)) @ directions.T
    steps = random.standard_normal((WALKERS, len(centre))) @ root
    most = loss(centre[None])[0] + 2 * len(centre)
    for _ in range(WALKERS):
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
    chain, walkers, losses = np.empty((steps, *states.shape)), np.arange(WALKERS), loss(states)
    for step in range(steps):
        first, second = archive[random.integers(len(archive), size=(2, WALKERS))]
        # 2.38/sqrt(2 d) is best for a Gaussian. It is spread widely for a density that is not one.
        lengths = 2.38 / np.sqrt(2 * width) * np.exp(random.normal(-1, 1, (WALKERS, 1)))
        trials = np.vstack(
            [states + lengths * (first - second), mixture.draw(_FRESH * WALKERS, random)]
        )
        costs = loss(trials)
        is_taken = costs[:WALKERS] < losses + random.standard_exponential(WALKERS)
        trials[:WALKERS][~is_taken], costs[:WALKERS][~is_taken] = (
            states[~is_taken],
            losses[~is_taken],
        )
        # Adding Gumbel noise and taking the greatest picks in proportion to the weights.
        weights = random.gumbel(size=len(costs)) - costs - mixture.log_density(trials)
        picked = weights.reshape(-1, WALKERS).argmax(axis=0) * WALKERS + walkers
        chain[step], losses = (states := trials[picked]), costs[picked]
    return chain
