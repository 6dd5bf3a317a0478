"""The smooth stand-in for accuracy that every fit descends, from many starts at once.

A point's log-odds is its margin times a sharpness. A learned share of labels is taken to be
flipped, which bounds the harm that any one row can do. A state is a family's coordinates, then
the log of the sharpness, then the log-odds of a random label.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hotpot.learning.family import Family, Located
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

SHARPNESS, NOISE = -2, -1


class Prior(NamedTuple):
    """Gaussians on the last two columns of a state."""

    usual: tuple[float, float]
    precision: tuple[float, float]


#: Wide enough that the rows can ask for a boundary a million times sharper than their spread.
FITTING = Prior(usual=(2.5, -3.0), precision=(0.4, 0.2))
_LOWEST, _HIGHEST = (-4.0, -16.0), (22.0, 1.5)
#: No step changes a column's logarithm by more than this; the quadratic model fails beyond it.
_LONGEST_STEP = 1.5
#: An angle has no prior, but only so much room: about that of a Gaussian with this precision.
_WIDEST = 0.3
_CONVERGED = 1e-3


def _flips(states: Floats) -> Floats:
    return np.asarray(0.5 / (1 + np.exp(-states[:, NOISE, None])))


class Likelihood:
    """The penalised negative log-likelihood of weighted points that are worth ``rows`` rows."""

    def __init__(self, family: Family, points: Points, rows: float, prior: Prior = FITTING) -> None:
        self.family, self.at = family, family.coordinates(points)
        self.signs, self.weights = np.sign(points.votes), np.abs(points.votes)
        self.weights *= rows / self.weights.sum()
        # Flips must be rarer than the rarer class, or they would explain it away.
        rarity = np.log(np.clip(5 * min(points.class_weights) / sum(points.class_weights), 1e-9, 1))
        self.usual = np.append(family.usual, np.add(prior.usual, (0, rarity)))
        self.precision = np.append(family.precision, prior.precision)
        self.lowest = np.append(family.lowest, _LOWEST)
        self.highest = np.append(family.highest, _HIGHEST)

    def penalty(self, states: Floats) -> Floats:
        return np.asarray((states - self.usual) ** 2 @ self.precision / 2)

    def loss(self, states: Floats, margins: Floats | None = None) -> Floats:
        """Return each state's loss, in single precision, where exp and log are far quicker."""
        with np.errstate(all="ignore"):
            if margins is None:
                margins = self.family.margin(states[:, :SHARPNESS], self.at)
            against = (margins * -self.signs).astype(np.float32)
            against *= np.exp(states[:, SHARPNESS, None]).astype(np.float32)
            flips = _flips(states).astype(np.float32)
            right = flips + (1 - 2 * flips) / (1 + np.exp(against.clip(-40, 40, out=against)))
            loss = self.penalty(states) - np.log(right) @ self.weights
        return np.where(np.isnan(loss), np.inf, loss)

    def surprise(self, state: Floats) -> float:
        """Return minus the log of the evidence, by Laplace's approximation about an optimum.

        A boundary that fits only when placed just so is charged for that precision.
        """
        free = np.flatnonzero(self.precision)
        with np.errstate(all="ignore"):
            (loss,), _, (information,) = self.expanded(state[None])
        prior = np.maximum(self.precision, _WIDEST)[free]
        seen = information[np.ix_(free, free)] - np.diag(self.precision[free])
        gains = np.linalg.eigvalsh(np.nan_to_num(seen / np.sqrt(np.outer(prior, prior))))
        return float(loss + np.log1p(gains.clip(0)).sum() / 2)

    def steps_about(self, state: Floats, count: int, random: np.random.Generator) -> Floats:
        """Draw steps from an optimum to states about as likely, by Laplace's approximation."""
        free, steps = np.flatnonzero(self.precision), np.zeros((count, len(state)))
        with np.errstate(all="ignore"):
            information = np.nan_to_num(self.expanded(state[None])[2][0][np.ix_(free, free)])
        sizes, directions = np.linalg.eigh(information + np.eye(len(free)))
        # The symmetric root does not depend on the signs that eigh gives the directions.
        root = directions / np.sqrt(sizes.clip(1)) @ directions.T
        steps[:, free] = random.standard_normal((count, len(free))) @ root
        return steps

    def errors(self, states: Floats) -> Floats:
        """Return the weight that each state gets wrong."""
        with np.errstate(all="ignore"):
            margins = self.family.margin(states[:, :SHARPNESS], self.at)
        return np.asarray(~(margins * self.signs > 0) @ self.weights)

    def retuned(self, thetas: Floats) -> Floats:
        """Return states: each boundary with the sharpness and noise, of a few, that suit it."""
        grid = np.array([(k, n) for k in (0, 1, 2, 3, 4.5, 6.5, 9, 12) for n in (-1.0, 2.0)])
        grid[:, 1] += self.usual[NOISE]
        states = np.hstack([thetas.repeat(len(grid), axis=0), np.tile(grid, (len(thetas), 1))])
        with np.errstate(all="ignore"):
            margins = self.family.margin(thetas, self.at)
        losses = self.loss(states, margins.repeat(len(grid), axis=0)).reshape(len(thetas), -1)
        best = losses.round(2).argmin(axis=1) + len(grid) * np.arange(len(thetas))
        return np.asarray(states[best])

    def expanded(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each state's loss, gradient and Fisher information."""
        thetas, sharpness = states[:, :SHARPNESS], np.exp(states[:, SHARPNESS, None])
        margins, slopes = self.family.linearised(thetas, self.at)
        odds = (margins * (sharpness * self.signs)).clip(-40, 40)
        clean, flips = 1 / (1 + np.exp(-odds)), _flips(states)
        right = flips + (1 - 2 * flips) * clean
        # The Jacobian is that of `right`, times the root of each row's information.
        root = np.sqrt(self.weights / (right * (1 - right)))
        rise = (1 - 2 * flips) * clean * (1 - clean) * root * (np.abs(odds) < 40)
        jacobian = np.empty((*states.shape, len(self.signs)))
        np.multiply(slopes, (rise * (sharpness * self.signs))[:, None], out=jacobian[:, :SHARPNESS])
        jacobian[:, SHARPNESS] = rise * odds
        jacobian[:, NOISE] = (1 - 2 * clean) * (flips * (1 - 2 * flips)) * root

        loss = self.penalty(states) - np.log(right) @ self.weights
        gradient = self.precision * (states - self.usual)
        gradient -= (jacobian @ ((1 - right) * root)[..., None])[..., 0]
        information = jacobian @ jacobian.transpose(0, 2, 1) + np.diag(self.precision)
        is_bad = ~np.isfinite(loss + information.sum(axis=(1, 2))) | self.family.is_broken(thetas)
        loss[is_bad] = np.inf
        return loss, gradient, information

    def descend(self, states: Floats, steps: int, damping: float) -> tuple[Floats, Floats]:
        """Take Levenberg-Marquardt steps from every state; return the states and their losses."""
        dampings, identity = np.full(len(states), damping), np.eye(states.shape[1])
        states, going = states.copy(), np.arange(len(states))
        with np.errstate(all="ignore"):
            loss, gradient, information = self.expanded(states)
            for _ in range(steps):
                here, pull = states[going], gradient[going]
                is_fixed = np.where(pull > 0, here <= self.lowest, here >= self.highest)
                is_fixed |= np.isinf(loss[going])[:, None] | (self.precision == 0)
                system = information[going] * (1 + dampings[going, None, None] * identity)
                system = np.where(is_fixed[:, None] | is_fixed[..., None], identity, system)
                pull = np.where(is_fixed, 0, pull)
                move = np.linalg.solve(system, pull[..., None])[..., 0]
                is_going = (move * pull).sum(axis=1) > _CONVERGED
                if not is_going.any():
                    break
                move /= (
                    np.abs(move[:, SHARPNESS:]).max(axis=1, keepdims=True).clip(_LONGEST_STEP)
                    / _LONGEST_STEP
                )
                going = going[is_going]
                trial = (here - move)[is_going].clip(self.lowest, self.highest)
                outcome = self.expanded(trial)
                is_better = outcome[0] < loss[going]
                for old, new in zip(
                    (states, loss, gradient, information), (trial, *outcome), strict=True
                ):
                    old[going[is_better]] = new[is_better]
                dampings[going] = (dampings[going] * np.where(is_better, 1 / 5, 8)).clip(1e-9)
        return states, loss

    def ranked(self, states: Floats, steps: int, damping: float) -> list["Estimate"]:
        """Descend from every state, and return the results with the least cost first."""
        states, losses = self.descend(states, steps, damping)
        each = zip(states, losses.tolist(), self.errors(states).tolist(), strict=True)
        # Rounded, so that starts which reach the same curve stay in their first order.
        return sorted((Estimate(self.family, *row) for row in each), key=lambda e: round(e.cost, 2))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A boundary that the likelihood favours, with its loss and its errors, both in rows."""

    family: Family
    state: Floats
    loss: float
    errors: float

    @property
    def cost(self) -> float:
        """What boundaries are ranked by. The loss alone would overlook many with fewer errors."""
        return self.loss + self.errors

    @property
    def theta(self) -> Floats:
        return self.state[:SHARPNESS]

    @property
    def located(self) -> Located:
        return self.family.located(self.theta)

    def moved_to(self, theta: Floats) -> "Estimate":
        return replace(self, state=np.append(theta, self.state[SHARPNESS:]))

    def margin(self, points: Points) -> Floats:
        with np.errstate(all="ignore"):
            found: Floats = self.family.margin(self.theta[None], self.family.coordinates(points))[0]
        return found
