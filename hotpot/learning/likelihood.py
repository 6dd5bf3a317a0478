"""The one statistical model, behind every fit, interval and probability.

A row's log-odds is ``tail * asinh(sharpness * margin / tail)``. Near the boundary that is logistic
regression. Once the log-odds passes ``tail`` it grows only as a logarithm, which allows for wrong
labels and bounds the pull of any one row. Each side of the boundary has its own tail.

A state is a family's coordinates and then the link's: the log of the sharpness, the mean of the
tails' logs, and half their difference.
"""

from typing import Any

import numpy as np

from hotpot.learning.family import Family
from hotpot.learning.prior import Coordinate
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats

LINK = (Coordinate(2.5, 1, -10, 22), Coordinate(1, 1, -4, 8), Coordinate(0, 1 / 2, -2, 2))
SHARPNESS, TAIL, SKEW = range(-len(LINK), 0)
#: Log-odds beyond this are certainty, and would overflow in single precision.
_CERTAIN = 40
#: The link is level beyond this many tails.
FARTHEST = 1e6


def link(sizes: Array, sharpness: Array, tails: Array) -> tuple[Array, Array]:
    """Return the log-odds of the side that margins of these sizes are on, and its derivative."""
    z = np.minimum(sizes * sharpness / tails, FARTHEST)
    root = np.sqrt(1 + z * z)
    # asinh(z), from the root that the derivative needs anyway.
    return np.log(z + root) * tails, sharpness * (z < FARTHEST) / root


def _log_odds(margins: Array, links: Array) -> tuple[Array, Array, Array]:
    """Return the positive class's log-odds, their derivatives, and each side as 1 or -1."""
    log_sharpness, log_tail, skew = links.T[..., None].astype(margins.dtype)
    sides = np.copysign(1, margins, dtype=margins.dtype)
    odds, rates = link(np.abs(margins), np.exp(log_sharpness), np.exp(log_tail + skew * sides))
    return odds * sides, rates, sides


class Posterior:
    """The posterior of a family's boundaries, given weighted points that are worth ``rows`` rows.

    A loss is minus the log of its density. It is infinite for a boundary that is undefined.
    """

    def __init__(self, family: Family, points: Points, rows: float) -> None:
        self.family, self.points, self.rows = family, points, rows
        self.prior, self.at = family.prior + LINK, family.coordinates(points)
        self.signs, self.weights = np.sign(points.votes), np.abs(points.votes)
        self.weights *= rows / self.weights.sum()

    def margins(self, states: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.family.margin(states[:, :SHARPNESS], self.at)

    def errors(self, states: Floats) -> Floats:
        """Return how many rows each state gets wrong."""
        return np.asarray(~(self.margins(states) * self.signs > 0) @ self.weights)

    def loss(self, states: Floats, margins: Floats | None = None) -> Floats:
        """Return each state's loss, in single precision, where exp and log are far quicker."""
        margins = self.margins(states) if margins is None else margins
        with np.errstate(all="ignore"):
            odds = _log_odds(margins.astype(np.float32), states[:, SHARPNESS:])[0]
            loss = self.prior.derivatives(states)[0] + self._misfit(odds)[0]
        return np.where(np.isnan(loss), np.inf, loss)

    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each state's loss, its gradient, and its curvature by Fisher's information."""
        with np.errstate(all="ignore"):
            misfit, residuals, variances, jacobian = self.by_row(states)
            loss, gradient, curvature = self.prior.derivatives(states)
            loss += misfit
            gradient -= (jacobian @ (residuals * self.weights)[..., None])[..., 0]
            jacobian *= np.sqrt(variances * self.weights)[:, None]
            information = jacobian @ jacobian.transpose(0, 2, 1)
            information += curvature[:, None] * np.eye(states.shape[1])
            is_bad = ~np.isfinite(loss + information.sum(axis=(1, 2)))
            loss[is_bad | self.family.is_broken(states[:, :SHARPNESS])] = np.inf
        return loss, gradient, information

    def by_row(self, states: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the misfit, and each row's residual, variance and derivatives of its log-odds."""
        margins, slopes = self.family.linearised(states[:, :SHARPNESS], self.at)
        odds, rates, sides = _log_odds(margins, states[:, SHARPNESS:])
        misfit, right = self._misfit(odds)
        jacobian = np.empty((*states.shape, len(self.signs)))
        np.multiply(slopes, rates[:, None], out=jacobian[:, :SHARPNESS])
        jacobian[:, SHARPNESS] = margins * rates
        jacobian[:, TAIL] = odds - jacobian[:, SHARPNESS]
        jacobian[:, SKEW] = jacobian[:, TAIL] * sides
        wrong = 1 - right
        return misfit, wrong * self.signs, wrong * right, jacobian

    def _misfit(self, odds: Array) -> tuple[Floats, Any]:
        """Return minus the log-likelihood, and the chance of each row's own label."""
        against = odds * -self.signs.astype(odds.dtype)
        held = np.minimum(against, _CERTAIN)
        inverse = 1 + np.exp(np.maximum(held, -_CERTAIN))
        return (np.log(inverse) + (against - held)) @ self.weights, 1 / inverse
