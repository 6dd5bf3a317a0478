"""The one statistical model, behind every fit, interval and probability.

A row's log-odds is ``z / sqrt(1 + (z/ceiling)**2)``, where z is its margin times a sharpness. Near
the boundary that is logistic regression. Far from it the log-odds levels off, which allows for
wrong labels and bounds what any one row can cost. Each side has its own ceiling.

A state is a family's coordinates and then the link's: the log of the sharpness, the mean of the
ceilings' logs, and half their difference.
"""

from typing import Any

import numpy as np

from hotpot.learning.family import HUGE, Family
from hotpot.learning.prior import Coordinate
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats

LINK = (Coordinate(2, 2, -10, 22), Coordinate(1.5, 1, -3, 4), Coordinate(0, 1 / 2, -2, 2))
SHARPNESS, CEILING, SKEW = range(-len(LINK), 0)
#: Log-odds beyond this are certainty, and would overflow in single precision.
_CERTAIN = 80


def link(margins: Array, sharpness: Array, ceilings: Array) -> tuple[Array, Array]:
    """Return the log-odds, and their ratio to those of logistic regression."""
    odds = (margins * sharpness).clip(-HUGE, HUGE)
    ratios = ceilings / np.sqrt(ceilings * ceilings + odds * odds)
    odds *= ratios
    return odds, ratios


def _log_odds(margins: Array, links: Array) -> tuple[Array, Array, Array]:
    """Return what `link` does, and each margin's side as 1 or -1."""
    sharpness, ceiling, skew = np.exp(links.T[..., None]).astype(margins.dtype)
    sides = np.sign(margins)
    ceilings = ceiling * (skew + 1 / skew) / 2 + ceiling * (skew - 1 / skew) / 2 * sides
    return *link(margins, sharpness, ceilings), sides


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
        odds, ratios, sides = _log_odds(margins, states[:, SHARPNESS:])
        misfit, inverse = self._misfit(odds)
        jacobian, squares = np.empty((*states.shape, len(self.signs))), ratios * ratios
        rates = np.exp(states[:, SHARPNESS, None]) * ratios * squares
        np.multiply(slopes, rates[:, None], out=jacobian[:, :SHARPNESS])
        jacobian[:, SHARPNESS] = odds * squares
        jacobian[:, CEILING] = odds - jacobian[:, SHARPNESS]
        jacobian[:, SKEW] = jacobian[:, CEILING] * sides
        right = 1 / inverse
        wrong = 1 - right
        return misfit, wrong * self.signs, wrong * right, jacobian

    def _misfit(self, odds: Array) -> tuple[Floats, Any]:
        """Return minus the log-likelihood, and one over the chance of each row's own label."""
        inverse = np.exp((odds * -self.signs.astype(odds.dtype)).clip(-_CERTAIN, _CERTAIN))
        inverse += 1
        return np.log(inverse).astype(float, copy=False) @ self.weights, inverse
