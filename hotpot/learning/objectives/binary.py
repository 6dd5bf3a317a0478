"""The one statistical model, behind every fit, interval and probability.

A row's log-odds is ``z / sqrt(1 + (z/ceiling)**2)``, where z is its margin times a sharpness. Near
the boundary that is logistic regression. Far from it the log-odds levels off, which allows for
wrong labels and bounds what any one row can cost. Each side has its own ceiling.

If both features are noisy, the margin is first divided by the length of its gradient: see noise.py.
If each row's errors are known, the margin is its mean over them, made smaller: see blurring.py.

A state is a family's coordinates and then the link's: the log of the sharpness, the mean of the
ceilings' logs, and half their difference.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.learning.inference.prior import Coordinate
from hotpot.learning.objectives.measurement_error import blurred, by_copy, shrinking, spread_points
from hotpot.learning.search.family import LARGEST_MARGIN, Family
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Pair

#: The link's prior. It is centred on a blur of a quarter of a standard deviation, and on ceilings
#: that leave 1% of far labels wrong.
LINK = (Coordinate(2, 2, -10, 22), Coordinate(1.5, 1, -3, 4), Coordinate(0, 1 / 2, -2, 2))
SHARPNESS, CEILING, SKEW = range(-len(LINK), 0)
#: Log-odds beyond this are certainty, and would overflow in single precision.
_CERTAIN = 80
#: Far past any ceiling, but its square is still a single float.
_LARGEST_Z = 1e12
#: The share of a feature's noise across which a gradient is taken. It is long for a finite
#: difference, because the result is differenced again.
_GRADIENT_STEP = 1e-3


def link(margins: Array, sharpness: Array, ceilings: Array) -> tuple[Array, Array]:
    """Return the log-odds, and their ratio to those of logistic regression."""
    odds = (margins * sharpness).clip(-_LARGEST_Z, _LARGEST_Z)
    ratios = ceilings / np.sqrt(ceilings * ceilings + odds * odds)
    odds *= ratios
    return odds, ratios


def _log_odds(margins: Array, links: Array) -> tuple[Array, Array, Array]:
    """Return what `link` does, and each margin's side as 1 or -1."""
    sharpness, ceiling, skew = np.exp(links.T[..., None]).astype(margins.dtype)
    sides = np.sign(margins)
    ceilings = ceiling * (skew + 1 / skew) / 2 + ceiling * (skew - 1 / skew) / 2 * sides
    return *link(margins, sharpness, ceilings), sides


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

    def __init__(self, family: Family, points: Points, rows: float) -> None:
        self.family, self.points, self.rows = family, points, rows
        self.prior, self.at = family.prior + LINK, family.coordinates(points)
        self.signs, self.weights = np.sign(points.votes), np.abs(points.votes)
        self.weights *= rows / self.weights.sum()
        if family.noise:
            self._with_neighbours = family.coordinates(_with_neighbours(points, family.noise))
        self._spread = None
        if points.covariances is not None:
            self._spread = family.coordinates(spread_points(points))

    @np.errstate(all="ignore")
    def margins(self, states: Floats, repeats: int = 1) -> Floats:
        """Return the margins as the link takes them. Each boundary comes ``repeats`` times."""
        thetas = states[::repeats, :SHARPNESS]
        if self._spread:
            margins = by_copy(self.family.margin(thetas, self._spread), len(self.points))
            means, variances = (
                each(margins, axis=1).repeat(repeats, 0) for each in (np.mean, np.var)
            )
            return np.asarray(means * shrinking(variances, np.exp(states[:, SHARPNESS, None])))
        if self.family.noise:
            margins, changes = _changes(self.family.margin(thetas, self._with_neighbours))
            margins = margins / _length(changes)
        else:
            margins = self.family.margin(thetas, self.at)
        return margins if repeats == 1 else margins.repeat(repeats, axis=0)

    def _linearised(self, states: Floats) -> tuple[Floats, Floats, Floats | None]:
        """Return those margins, their derivatives by the boundary's coordinates and, if the rows
        have errors, the factor by which those shrank each."""
        thetas = states[:, :SHARPNESS]
        if self._spread:
            margins, slopes = (
                by_copy(each, len(self.points))
                for each in self.family.linearised(thetas, self._spread)
            )
            return blurred(margins, slopes, np.exp(states[:, SHARPNESS, None]))
        if not self.family.noise:
            return *self.family.linearised(thetas, self.at), None
        (margins, changes), (slopes, slope_changes) = map(
            _changes, self.family.linearised(thetas, self._with_neighbours)
        )
        length = _length(changes)
        margins = margins / length
        growth = (changes[:, :, None] * slope_changes).sum(axis=0) / length[:, None]
        return margins, (slopes - margins[:, None] * growth) / length[:, None], None

    def log_odds(self, states: Floats) -> Floats:
        return _log_odds(self.margins(states), states[:, SHARPNESS:])[0]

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
        odds, jacobian = self.linearised_odds(states)
        misfit, inverse = self._misfit(odds)
        right = 1 / inverse
        wrong = 1 - right
        return misfit, wrong * self.signs, wrong * right, jacobian

    def linearised_odds(self, states: Floats) -> tuple[Floats, Floats]:
        """Return each row's log-odds, and their derivatives by the state."""
        margins, slopes, shrunk = self._linearised(states)
        odds, ratios, sides = _log_odds(margins, states[:, SHARPNESS:])
        jacobian, squares = np.empty((*states.shape, len(self.signs))), ratios * ratios
        rates = np.exp(states[:, SHARPNESS, None]) * ratios * squares
        np.multiply(slopes, rates[:, None], out=jacobian[:, :SHARPNESS])
        jacobian[:, SHARPNESS] = odds * squares
        jacobian[:, CEILING] = odds - jacobian[:, SHARPNESS]
        jacobian[:, SKEW] = jacobian[:, CEILING] * sides
        if shrunk is not None:  # the sharper the link, the more the errors take from a margin
            jacobian[:, SHARPNESS] *= shrunk * shrunk
        return odds, jacobian

    def _misfit(self, odds: Array) -> tuple[Floats, Any]:
        """Return minus the log-likelihood, and one over the chance of each row's own label."""
        inverse = np.exp((odds * -self.signs.astype(odds.dtype)).clip(-_CERTAIN, _CERTAIN))
        inverse += 1
        return np.log(inverse).astype(float, copy=False) @ self.weights, inverse
