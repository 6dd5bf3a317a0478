"""Multinomial logistic regression, with a Gaussian prior whose width the evidence chooses.

Each class has a score that is linear in the scaled features, and its chance is in proportion to
the exponential of that. Every class has coefficients of its own, so that none is a baseline and the
prior treats all alike. Coefficients are by class and term, and a state is those in one row.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.inference.design_effect import independent_rows
from hotpot.learning.inference.laplace import Laplace, symmetric_root
from hotpot.learning.inference.linearisation import Linearisation, RowTerms
from hotpot.learning.inference.optimizer import minimise
from hotpot.learning.inference.prior import Coordinate, Prior
from hotpot.learning.samples.class_points import ClassPoints
from hotpot_core.arrays import Array, Floats

#: The prior's widths that are tried, in log-odds for each scaled unit.
_WIDTHS = 2.0 ** np.arange(17)
#: Their logs have the prior that one boundary's sharpness has: t with 2 degrees, about 2, scale 2.
_WIDTH_PRIOR = (1 + (np.log(_WIDTHS) - 2) ** 2 / 8) ** -1.5
#: The loss is convex, so its descent may go on until a step promises to gain only this.
_TOLERANCE, _MOST_STEPS = 1e-6, 100
#: The least chance whose log is taken.
_LEAST_CHANCE = 1e-30


@dataclass(frozen=True, eq=False)
class Multinomial:
    """Coefficients, and the posterior about them. The points' weights are in independent rows."""

    points: ClassPoints
    coefficients: Floats
    #: The prior's.
    width: float = 1.0

    def loss(self, states: Floats) -> Floats:
        total = np.square(states / self.width).sum(axis=1) / 2
        for part in self.points.parts:
            scores = self._as_coefficients(states) @ part.design_of_copies
            scores -= scores.max(axis=1, keepdims=True)
            logs = scores[:, part.places_of_copies, np.arange(scores.shape[2])]
            logs -= np.log(np.exp(scores).sum(axis=1))
            if part.copies:
                logs = np.log(part.copies.mean(np.exp(logs)).clip(_LEAST_CHANCE))
            total -= logs @ part.weights
        return np.asarray(total)

    def gradient(self, states: Floats, kind: type = float) -> Floats:
        total = states / self.width**2
        for part in self.points.parts:
            design: Array = part.design_of_copies.astype(kind)
            chances = softmax(self._as_coefficients(states).astype(kind) @ design)
            own, weights = (
                (slice(None), part.places_of_copies, np.arange(design.shape[1])),
                part.weights,
            )
            if copies := part.copies:  # each counts by its share in its row's likelihood
                likelihoods = copies.mean(chances[own]).clip(_LEAST_CHANCE)
                weights = (copies.each(weights / likelihoods) * copies.chances * chances[own])[
                    :, None
                ]
            chances[own] -= 1
            chances *= weights.astype(kind)
            total += (chances @ design.T).reshape(total.shape)
        return np.asarray(total)

    def derivatives(self, states: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each state's loss, its gradient, and its curvature by Fisher's information."""
        informations = np.array([self._information(each) for each in self._as_coefficients(states)])
        return self.loss(states), self.gradient(states), informations

    def _information(self, coefficients: Floats) -> Floats:
        (classes, terms), found = coefficients.shape, np.eye(coefficients.size) / self.width**2
        for part in self.points.parts:
            if part.copies:
                _, variances, jacobian = row_terms(coefficients, part)
                roots = (jacobian * np.sqrt(variances * part.weights)).reshape(len(found), -1)
                found += roots @ roots.T
                continue
            # The same sum, without a term for each class
            chances = softmax(coefficients @ part.design)
            spread = (chances[:, None] * part.design).reshape(len(found), -1)
            found -= (spread * part.weights) @ spread.T
            blocks = (spread @ (part.design * part.weights).T).reshape(classes, terms, terms)
            for place, block in enumerate(blocks):
                own = slice(place * terms, (place + 1) * terms)
                found[own, own] += block
        return found

    def _as_coefficients(self, states: Floats) -> Floats:
        return states.reshape(-1, *self.coefficients.shape)

    @property
    def state(self) -> Floats:
        return self.coefficients.ravel()

    @property
    def log_likelihood(self) -> float:
        return float(np.square(self.state / self.width).sum() / 2 - self.loss(self.state[None])[0])

    @cached_property
    def laplace(self) -> Laplace:
        return Laplace(self._information(self.coefficients), np.full(self.state.size, self.width))

    @cached_property
    def root(self) -> Floats:
        return symmetric_root(self.laplace.covariance)

    @cached_property
    def log_evidence(self) -> float:
        """With the chance of this width beforehand."""
        chance = np.interp(self.width, _WIDTHS, _WIDTH_PRIOR) / _WIDTH_PRIOR.sum()
        return (
            float(np.log(chance) - self.loss(self.state[None])[0]) + self.laplace.log_occam_factor
        )

    def linearised(self, rows: ClassPoints, weights: Weights) -> Linearisation:
        """``rows`` are those that the points stand for."""
        return Linearisation(
            lambda some: row_terms(self.coefficients, rows[some]),
            len(rows),
            weights,
            float(self.points.weights.sum()),
            self.laplace.covariance,
            np.full(self.state.size, self.width),
            self.state.size,
        )

    def at_mode(self) -> "Multinomial":
        prior = Prior((Coordinate(0, self.width),) * self.state.size)
        [state], _ = minimise(self.derivatives, self.state[None], prior, _MOST_STEPS, _TOLERANCE)
        return replace(self, coefficients=state.reshape(self.coefficients.shape))

    def widened(self) -> "Multinomial":
        """Return the mode, with the prior widened while the evidence rises (MacKay, 1992)."""
        best = self.at_mode()
        for width in _WIDTHS[self.width < _WIDTHS].tolist():
            trial = replace(best, width=width).at_mode()
            if trial.log_evidence <= best.log_evidence:
                break
            best = trial
        return best

    def tempered(self, measured: ClassPoints) -> "Multinomial":
        """Return the same lines with the sharpness that suits the rows as they were measured."""
        whole = replace(self, points=measured)

        def derivatives(factors: Floats) -> tuple[Floats, Floats, Floats]:
            loss, gradient, information = whole.derivatives(factors * self.state)
            curvature = self.state @ information @ self.state
            return loss, (gradient @ self.state)[:, None], curvature[:, None, None]

        [[factor]], _ = minimise(derivatives, np.ones((1, 1)), Prior((Coordinate(1, 1, 1e-3, 1),)))
        return replace(whole, coefficients=self.coefficients * factor)


def softmax(scores: Array) -> Array:
    """Turn scores, by class and point, into chances."""
    chances = np.exp(scores - scores.max(axis=-2, keepdims=True))
    chances /= chances.sum(axis=-2, keepdims=True)
    return np.asarray(chances)


def row_terms(coefficients: Floats, points: ClassPoints) -> RowTerms:
    """A row has a term for each class, whose number is the log of that class's chance."""
    design, identity = points.design_of_copies, np.eye(len(coefficients))
    chances = softmax(coefficients @ design)
    jacobian = (identity[..., None] - chances[:, None])[:, None] * design[:, None]
    if copies := points.copies:
        means = copies.mean(chances).clip(_LEAST_CHANCE)
        jacobian, chances = copies.mean(jacobian * chances) / means, means
    residuals = identity[:, points.places] - chances
    return RowTerms(residuals, chances, jacobian.reshape(-1, *chances.shape))


def fit_multinomial(points: ClassPoints, weights: Weights) -> Multinomial:
    """Fit to rows, with the likelihood scaled to the independent rows that they are worth."""

    def fitted(worth: float) -> Multinomial:
        scaled = points.worth(worth)
        start = np.zeros((int(points.places.max()) + 1, len(points.design)))
        summary = scaled.summary()
        rough = Multinomial(replace(summary, true_values=None), start).widened()
        if summary is scaled and not points.true_values:
            return rough
        # Centroids can be parted more sharply than their rows, so begin one width back.
        fine = summary if points.true_values else scaled
        return Multinomial(fine, rough.coefficients, max(rough.width / 2, 1)).widened()

    found = fitted(weights.ungrouped.effective_rows(len(points)))
    if weights.is_simple:
        return found
    return fitted(independent_rows(found.linearised(points, weights)))
