"""Draw plausible versions of a rule whose lines meet. All its lines move together."""

from dataclasses import replace

import numpy as np

from hotpot.learning.findings import StepDraws
from hotpot.learning.inference.convergence import has_converged
from hotpot.learning.objectives.multinomial import Multinomial, softmax
from hotpot.learning.probabilities.softmax import borders_of
from hotpot.rules import Region, Rule
from hotpot_core.arrays import Array, Floats

#: The draws that are kept, as for one step.
_DRAWS = 500
#: With more rows than this, Laplace's approximation stands in for the sampler.
_MOST_SAMPLED_ROWS = 5000
#: The chains run so long to warm up, and then so long again, doubled until they have converged.
_CHAINS, _WARM_UP, _FIRST_LENGTH, _MOST_DOUBLINGS = 8, 50, 300, 4
#: The leapfrog's steps are tuned to this rate of acceptance (Betancourt and others, 2014).
_ACCEPTANCE = 0.8
#: After a quarter of its orbit, a path through a standard Gaussian has forgotten where it began.
_PATH_LENGTH = np.pi / 2
#: The leapfrog's step is never shorter than this, which bounds the cost of a path.
_LEAST_STEP = 0.05
#: The jackknife pools groups into at most this many, which keeps them independent.
_MOST_GROUPS = 200
#: A line's constants are unbounded if this share of the draws tip over: one tail of 90%.
_TIPPED_SHARE = 0.05


def draw_meeting(fit: Multinomial, rule: Rule, groups: Array | None) -> tuple[StepDraws, ...]:
    random = np.random.default_rng(0)
    if len(fit.points) > _MOST_SAMPLED_ROWS:
        whitened, is_converged = random.standard_normal((_DRAWS, fit.coefficients.size)), True
    else:
        whitened, is_converged = _hamiltonian(fit, random)
    if groups is not None:
        whitened = _for_groups(whitened, fit, groups, random)
    draws = fit.coefficients + (whitened @ fit.root).reshape(-1, *fit.coefficients.shape)
    return tuple(
        _drawn_region(fit, own, region, draws, is_converged)
        for own, region in enumerate(rule.regions)
    )


def _drawn_region(
    fit: Multinomial, own: int, region: Region, draws: Floats, is_converged: bool
) -> StepDraws:
    values, unbounded = dict[str, list[float]](), dict[str, tuple[bool, bool]]()
    for border in borders_of(fit, own):
        slopes, intercepts, rates = border.solved(fit, draws)
        values |= zip(border.names, (slopes.tolist(), intercepts.tolist()), strict=True)
        if np.mean(rates * border.solved(fit, fit.coefficients)[2] < 0) > _TIPPED_SHARE:
            unbounded |= dict.fromkeys(border.names, (True, True))
    regions = tuple(
        replace(region, values=dict(zip(values, each, strict=True)))
        for each in zip(*values.values(), strict=True)
    )
    return StepDraws(regions, unbounded, is_converged)


def _hamiltonian(fit: Multinomial, random: np.random.Generator) -> tuple[Floats, bool]:
    """Sample by Hamiltonian Monte Carlo (Neal, 2011), and say whether the chains have converged.

    The coordinates are those in which Laplace's approximation is a standard Gaussian.
    """
    points, root, shape = fit.points, fit.root, fit.coefficients.shape
    weighted = (points.design * points.weights).T
    totals = np.equal.outer(range(shape[0]), points.places) @ weighted
    single_design, single_weighted = points.design.astype(np.float32), weighted.astype(np.float32)

    def coefficients(states: Floats) -> Floats:
        return np.asarray(fit.coefficients + (states @ root).reshape(-1, *shape))

    def loss(states: Floats) -> Floats:
        scores = (own := coefficients(states)) @ points.design
        top = scores.max(axis=1, keepdims=True)
        normalisers = top[:, 0] + np.log(np.exp(scores - top).sum(axis=1))
        rest = (own * (own / (2 * fit.width**2) - totals)).sum(axis=(1, 2))
        return np.asarray(normalisers @ points.weights + rest)

    def gradient(states: Floats) -> Floats:
        """In single precision: the test of each whole path makes up for any rounding."""
        own = coefficients(states)
        expected = softmax(own.astype(np.float32) @ single_design) @ single_weighted
        return np.asarray((expected - totals + own / fit.width**2).reshape(len(own), -1) @ root)

    states, step = np.zeros((_CHAINS, len(root))), 1 / 2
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
    pooled = kept.reshape(-1, len(root))
    return pooled[random.choice(len(pooled), _DRAWS, replace=False)], is_converged


def _for_groups(
    whitened: Floats, fit: Multinomial, groups: Array, random: np.random.Generator
) -> Floats:
    """Give the draws the covariance of a jackknife over the groups, with Student's tails.

    Each group is left out by one Newton step. In no direction do the draws become narrower than
    the ungrouped rows' information allows.
    """
    root, units = fit.root, np.unique(groups, return_inverse=True)[1] % _MOST_GROUPS
    count, identity, moves = int(units.max()) + 1, np.eye(len(root)), []
    for unit in range(count):
        score, information = fit.score_and_information(fit.points[units == unit])
        moves.append(np.linalg.solve(identity - root @ information @ root, root @ score))
    centred = moves - np.mean(moves, axis=0)
    prior = root @ root / fit.width**2
    effects, directions = np.linalg.eigh(centred.T @ centred * (count - 1) / count + prior)
    least = min(fit.points.weights.sum() / len(fit.points), 1)
    stretch = directions * np.sqrt(effects.clip(least)) @ directions.T
    degrees = max(count - 1, 1)
    lengths = np.sqrt(degrees / random.chisquare(degrees, (len(whitened), 1)))
    return np.asarray(whitened @ stretch * lengths)
