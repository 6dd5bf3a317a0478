"""The objective of a boundary between two classes: the posterior of a logistic regression, with
the link of link.py.

If both features are noisy, the margin is first divided by the length of its gradient: see noise.py.
A state is a family's coordinates, and then the link's.
"""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hotpot.learning.inference.linearisation import RowTerms
from hotpot.learning.objectives.link import (
    CERTAIN,
    LINK,
    SHARPNESS,
    Link,
    linearised_odds,
    log_odds,
)
from hotpot.learning.objectives.measurement_error import TrueCopies
from hotpot.learning.samples.points import UncertainPoints
from hotpot.learning.search.family import LARGEST_MARGIN, Family
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Pair

#: The share of a feature's noise across which a gradient is taken. It is long for a finite
#: difference, because the result is differenced again.
_GRADIENT_STEP = 1e-3
#: Losses are worked out for this many margins at once, which stay in the processor's cache.
_AT_ONCE = 1 << 15


def _with_neighbours(points: Points, noise: Pair) -> Points:
    """Return the points, then each moved a little along the first feature, then the second."""
    (first, second, *_), steps = points.columns, _GRADIENT_STEP * np.array(noise)
    columns = (
        np.concatenate([first, first + steps[0], first]),
        np.concatenate([second, second, second + steps[1]]),
    )
    return replace(
        points, columns=columns, is_positive=np.tile(points.is_positive, 3), weights=None
    )


def _changes(values: Floats) -> tuple[Floats, Floats]:
    """Given values at points and their neighbours, return those at the points, and how much
    each feature's noise changes them."""
    here, *moved = np.split(values, 3, axis=-1)
    return here, (np.array(moved) - here) / _GRADIENT_STEP


def _length(changes: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(changes).sum(axis=0)).clip(1 / LARGEST_MARGIN))


class Posterior:
    """The posterior of a family's boundaries, given weighted points that are worth ``rows`` rows.

    A loss is minus the log of its density. It is infinite for a boundary that is undefined.
    """

    def __init__(self, family: Family, points: Points, rows: float, link: Link = LINK) -> None:
        self.family, self.rows, self.link, self.prior = family, rows, link, family.prior + link
        self._take(points)

    def _take(self, points: Points) -> None:
        family, self.points = self.family, points
        self.copies = TrueCopies(points) if isinstance(points, UncertainPoints) else None
        self.at = family.coordinates(self.copies.points if self.copies else points)
        self.signs, self.weights = np.sign(points.votes), np.abs(points.votes)
        self.weights *= self.rows / self.weights.sum()
        if family.noise:
            self._with_neighbours = family.coordinates(_with_neighbours(points, family.noise))

    def on(self, points: Points) -> Self:
        """Return the same, given other points that stand for the same rows."""
        twin = copy(self)
        twin._take(points)
        return twin

    @np.errstate(all="ignore")
    def margins(self, states: Floats) -> Floats:
        """Return the margins as the link takes them: those of the copies, if there are any."""
        thetas = states[:, :SHARPNESS]
        if not self.family.noise:
            return self.family.margin(thetas, self.at)
        margins, changes = _changes(self.family.margin(thetas, self._with_neighbours))
        return margins / _length(changes)

    def _linearised(self, states: Floats) -> tuple[Floats, Floats]:
        """Return those margins, and their derivatives by the boundary's coordinates."""
        thetas = states[:, :SHARPNESS]
        if not self.family.noise:
            return self.family.linearised(thetas, self.at)
        (margins, changes), (slopes, slope_changes) = map(
            _changes, self.family.linearised(thetas, self._with_neighbours)
        )
        length = _length(changes)
        margins = margins / length
        growth = (changes[:, :, None] * slope_changes).sum(axis=0) / length[:, None]
        return margins, (slopes - margins[:, None] * growth) / length[:, None]

    def log_odds(self, states: Floats) -> Floats:
        return log_odds(self.margins(states), states[:, SHARPNESS:], self.copies)

    def linearised_odds(self, states: Floats) -> tuple[Floats, Floats]:
        """Return each row's log-odds, and their derivatives by the state."""
        return linearised_odds(*self._linearised(states), states[:, SHARPNESS:], self.copies)

    @np.errstate(all="ignore")
    def errors(self, states: Floats) -> Floats:
        """Return how many rows each state gets wrong."""
        margins = self.copies.mean(self.margins(states)) if self.copies else self.margins(states)
        return np.asarray(~(margins * self.signs > 0) @ self.weights)

    @np.errstate(all="ignore")
    def loss(self, states: Floats, margins: Floats | None = None) -> Floats:
        """Return each state's loss, in single precision, where exp and log are far quicker."""
        loss, size = self.prior.loss(states), max(_AT_ONCE // len(self.at[0]), 1)
        for part in (slice(start, start + size) for start in range(0, len(states), size)):
            own = self.margins(states[part]) if margins is None else margins[part]
            odds = log_odds(own.astype(np.float32), states[part, SHARPNESS:], self.copies)
            loss[part] += self._misfit(odds)[0]
        return np.where(np.isnan(loss), np.inf, loss)

    @np.errstate(all="ignore")
    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each state's loss, its gradient, and its curvature by Fisher's information."""
        misfit, residuals, variances, jacobian = self._by_row(states)
        loss, gradient, curvature = self.prior.derivatives(states)
        loss += misfit
        gradient -= (jacobian @ (residuals * self.weights)[..., None])[..., 0]
        jacobian *= np.sqrt(variances * self.weights)[:, None]
        information = jacobian @ jacobian.transpose(0, 2, 1)
        information += curvature[:, None] * np.eye(states.shape[1])
        is_bad = ~np.isfinite(loss + information.sum(axis=(1, 2)))
        loss[is_bad | self.family.is_broken(states[:, :SHARPNESS])] = np.inf
        return loss, gradient, information

    @np.errstate(all="ignore")
    def terms(self, state: Floats) -> RowTerms:
        _, residuals, variances, jacobian = self._by_row(state[None])
        return RowTerms(residuals, variances, jacobian.transpose(1, 0, 2)).finite()

    def _by_row(self, states: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the misfit, and each row's residual, variance and derivatives of its log-odds."""
        odds, jacobian = self.linearised_odds(states)
        misfit, inverse = self._misfit(odds)
        right = 1 / inverse
        wrong = 1 - right
        return misfit, wrong * self.signs, wrong * right, jacobian

    def _misfit(self, odds: Array) -> tuple[Floats, Any]:
        """Return minus the log-likelihood, and one over the chance of each row's own label."""
        inverse = np.exp((odds * -self.signs.astype(odds.dtype)).clip(-CERTAIN, CERTAIN))
        inverse += 1
        return np.log(inverse).astype(float, copy=False) @ self.weights, inverse
