"""Find a posterior's centre, from many starts at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.learning.objectives.binary import LINK, SHARPNESS, Posterior
from hotpot.learning.search.family import Family, Located
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: The steps of a whole descent, which usually ends far sooner.
MOST_STEPS = 40
#: The descent ends when a step promises to gain less than this, in log-likelihood.
TOLERANCE = 0.01
#: Marquardt's damping: at first, and its factors after a good step and after a bad one.
_DAMPING, _EASED, _TIGHTENED = 0.01, 0.2, 8
#: Logs of the sharpness and of the ceiling, of which a start takes the best.
_LINKS = np.array([(k, c, 0) for k in range(0, 12, 2) for c in (1 / 2, 2)], float)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A state at which the descent has stopped."""

    posterior: Posterior
    state: Floats
    loss: float

    @property
    def family(self) -> Family:
        return self.posterior.family

    @property
    def theta(self) -> Floats:
        return self.state[:SHARPNESS]

    @property
    def located(self) -> Located:
        return self.family.located(self.theta)

    @cached_property
    def errors(self) -> float:
        return float(self.posterior.errors(self.state[None])[0])

    @cached_property
    def covariance(self) -> Floats:
        """That of the state, by Laplace's approximation, and no wider than the prior."""
        prior, found = self.posterior.prior, np.zeros((len(self.state),) * 2)
        free, widths = np.ix_(prior.free, prior.free), prior.widths[prior.free]
        gains, directions = self._gains
        found[free] = directions / gains @ directions.T * np.outer(widths, widths)
        return found

    @cached_property
    def log_evidence(self) -> float:
        """By Laplace's approximation. A boundary that must be placed just so is charged for it."""
        loss = self.posterior.loss(self.state[None])[0]
        return float(-loss - np.log(self._gains[0]).sum() / 2)

    @cached_property
    def _gains(self) -> tuple[Floats, Floats]:
        """By how many times the rows sharpen the prior, along each of some directions."""
        prior = self.posterior.prior
        information = self.posterior.derivatives(self.state[None])[2][0]
        scaled = np.nan_to_num(information * np.outer(prior.widths, prior.widths))
        gains, directions = np.linalg.eigh(scaled[np.ix_(prior.free, prior.free)])
        return gains.clip(1), directions

    def moved_to(self, theta: Floats) -> "Estimate":
        """Return another boundary of the family, with the same link."""
        return replace(self, state=np.append(theta, self.state[SHARPNESS:]))

    def margin(self, points: Points) -> Floats:
        with np.errstate(all="ignore"):
            found: Floats = self.family.margin(self.theta[None], self.family.coordinates(points))[0]
        return found


def with_links(posterior: Posterior, thetas: Floats) -> Floats:
    """Return states: each boundary with the link, of a few, that suits it."""
    states = np.hstack([thetas.repeat(len(_LINKS), axis=0), np.tile(_LINKS, (len(thetas), 1))])
    margins = posterior.margins(states, len(_LINKS))
    losses = posterior.loss(states, margins).reshape(len(thetas), -1)
    return np.asarray(states[losses.round(2).argmin(axis=1) + len(_LINKS) * np.arange(len(thetas))])


def descend(
    posterior: Posterior,
    states: Floats,
    steps: int,
    freedom: float | None = None,
    tolerance: float = TOLERANCE,
) -> list[Estimate]:
    """Take Levenberg-Marquardt steps from every state, and return the results, the best first.

    The posterior's peak is a poor centre: a boundary that is sharp enough can pick its way
    between single rows, but has little room to do so. That room shrinks as the sharpness to the
    power ``freedom / 2``, so sharpness is penalised, as in restricted maximum likelihood.
    """
    prior = posterior.prior
    if freedom is None:
        freedom = len(prior.free) - len(LINK)
    penalty = freedom / 2

    def expand(states: Floats) -> tuple[Floats, Floats, Floats]:
        loss, gradient, information = posterior.derivatives(states)
        share = 1 / (1 + np.exp(-states[:, SHARPNESS]))
        gradient[:, SHARPNESS] += penalty * share
        information[:, SHARPNESS, SHARPNESS] += penalty * share * (1 - share)
        return loss + penalty * np.logaddexp(0, states[:, SHARPNESS]), gradient, information

    (low, high), identity = prior.bounds, np.eye(states.shape[1])
    states, going = states.clip(low, high), np.arange(len(states))
    dampings, is_constant = np.full(len(states), _DAMPING), prior.widths == 0
    loss, gradient, information = expand(states)
    for _ in range(steps):
        here, slope = states[going], gradient[going]
        is_fixed = np.where(slope > 0, here <= low, here >= high) | is_constant
        is_fixed |= np.isinf(loss[going])[:, None]
        with np.errstate(all="ignore"):
            system = information[going] * (1 + dampings[going, None, None] * identity)
        system += identity * np.finfo(np.float32).eps  # an angle may change nothing
        system = np.where(is_fixed[:, None] | is_fixed[..., None], identity, system)
        slope = np.where(is_fixed, 0, slope)
        move = np.linalg.solve(system, slope[..., None])[..., 0]
        is_going = (move * slope).sum(axis=1) > tolerance
        if not is_going.any():
            break
        # The quadratic model fails where a step would change the link by more than a few times.
        move /= np.abs(move[:, SHARPNESS:]).max(axis=1, keepdims=True).clip(1)
        going, trial = going[is_going], (here - move)[is_going].clip(low, high)
        outcome = expand(trial)
        is_better = outcome[0] < loss[going]
        for old, new in zip((states, loss, gradient, information), (trial, *outcome), strict=True):
            old[going[is_better]] = new[is_better]
        dampings[going] *= np.where(is_better, _EASED, _TIGHTENED)
    # Rounded, so that starts which reach the same curve stay in their first order.
    order = np.argsort(loss.round(2), kind="stable")
    return [Estimate(posterior, states[place], float(loss[place])) for place in order]
