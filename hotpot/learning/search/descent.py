"""Descend to the centre of a posterior of boundaries."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.learning.inference.laplace import Laplace
from hotpot.learning.inference.optimizer import MOST_STEPS, TOLERANCE, minimise
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import LINK, SHARPNESS, Link, link_prior
from hotpot.learning.search.family import Family, Located
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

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
    def laplace(self) -> Laplace:
        information = self.posterior.derivatives(self.state[None])[2][0]
        return Laplace(information, self.posterior.prior.widths)

    @property
    def covariance(self) -> Floats:
        return self.laplace.covariance

    @cached_property
    def log_evidence(self) -> float:
        return float(-self.posterior.loss(self.state[None])[0]) + self.laplace.log_occam_factor

    def log_evidence_on(self, points: Points, rows: float) -> float:
        """Return that from other points, such as the rows without any that were made up."""
        return replace(self, posterior=Posterior(self.family, points, rows)).log_evidence

    @property
    def link_prior(self) -> Link:
        return link_prior(self.errors, len(self.family.prior.free))

    def for_probabilities(self) -> "Estimate":
        """Return the centre under the link's prior that probabilities have."""
        own = self.posterior
        if (link := self.link_prior) == own.link:
            return self
        return descend(Posterior(self.family, own.points, own.rows, link), self.state[None])[0]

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
    margins = posterior.margins(states[:: len(_LINKS)]).repeat(len(_LINKS), axis=0)
    losses = posterior.loss(states, margins).reshape(len(thetas), -1)
    return np.asarray(states[losses.round(2).argmin(axis=1) + len(_LINKS) * np.arange(len(thetas))])


def descend(
    posterior: Posterior,
    states: Floats,
    steps: int = MOST_STEPS,
    freedom: float | None = None,
    tolerance: float = TOLERANCE,
) -> list[Estimate]:
    """Descend from every state, and return the results, the best first.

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

    # The quadratic model fails where a step would change the link by more than a few times.
    states, loss = minimise(expand, states, prior, steps, tolerance, slice(SHARPNESS, None))
    # Rounded, so that starts which reach the same curve stay in their first order.
    order = np.argsort(loss.round(2), kind="stable")
    return [Estimate(posterior, states[place], float(loss[place])) for place in order]
