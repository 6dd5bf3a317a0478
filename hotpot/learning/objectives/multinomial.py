"""Multinomial logistic regression, with a Gaussian prior whose width the evidence chooses.

Each class has a score that is linear in the scaled features, and its chance is in proportion to
the exponential of that. Every class has coefficients of its own, so that none is a baseline and the
prior treats all alike. Coefficients are by class and term.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.samples.class_points import ClassPoints
from hotpot_core.arrays import Array, Floats, chunks

#: The prior's widths that are tried, in log-odds for each scaled unit.
_WIDTHS = 2.0 ** np.arange(17)
#: Their logs have the prior that one boundary's sharpness has: t with 2 degrees, about 2, scale 2.
_WIDTH_PRIOR = (1 + (np.log(_WIDTHS) - 2) ** 2 / 8) ** -1.5
#: Newton's method ends when a step promises to gain less than this, in log-likelihood.
_TOLERANCE = 1e-6
#: Limits that only rounding can reach, since the loss is convex.
_MOST_STEPS, _MOST_HALVINGS = 50, 40


@dataclass(frozen=True, eq=False)
class Multinomial:
    """Coefficients, and the posterior about them. The points' weights are in independent rows."""

    points: ClassPoints
    coefficients: Floats
    #: The place of the prior's width in `_WIDTHS`.
    rung: int = 0

    @property
    def width(self) -> float:
        return float(_WIDTHS[self.rung])

    @cached_property
    def log_likelihood(self) -> float:
        total = 0.0
        for rows in chunks(len(self.points)):
            part = self.points[rows]
            scores = self.coefficients @ part.design
            scores -= scores.max(axis=0)
            own = scores[part.places, np.arange(len(part))]
            total += float(part.weights @ (own - np.log(np.exp(scores).sum(axis=0))))
        return total

    @property
    def loss(self) -> float:
        return float(np.square(self.coefficients / self.width).sum() / 2 - self.log_likelihood)

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of the loss."""
        score, information = self.score_and_information(self.points)
        precision = self.width**-2
        gradient = precision * self.coefficients.ravel() - score
        return gradient, information + precision * np.eye(len(score))

    def score_and_information(self, points: ClassPoints) -> tuple[Floats, Floats]:
        """Return the gradient of some points' log-likelihood, and minus its Hessian."""
        classes, terms = self.coefficients.shape
        score, information = np.zeros((classes, terms)), np.zeros((classes * terms,) * 2)
        for rows in chunks(len(points)):
            part = points[rows]
            chances, weighted = softmax(self.coefficients @ part.design), part.design * part.weights
            score += (np.equal.outer(range(classes), part.places) - chances) @ weighted.T
            spread = (chances[:, None] * part.design).reshape(classes * terms, -1)
            information -= (spread * part.weights) @ spread.T
            blocks = (spread @ weighted.T).reshape(classes, terms, terms)
            for place, block in enumerate(blocks):
                own = slice(place * terms, (place + 1) * terms)
                information[own, own] += block
        return score.ravel(), information

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, which rounding may not put below the prior's, and vectors."""
        sizes, directions = np.linalg.eigh(self.derivatives[1])
        return sizes.clip(self.width**-2), directions

    @property
    def root(self) -> Floats:
        """The symmetric square root of the covariance, by Laplace's approximation."""
        sizes, directions = self._spectrum
        return np.asarray(directions / np.sqrt(sizes) @ directions.T)

    @property
    def log_evidence(self) -> float:
        """By Laplace's approximation, with the chance of this width beforehand."""
        narrowing = np.log(self._spectrum[0] * self.width**2).sum() / 2
        return float(np.log(_WIDTH_PRIOR[self.rung] / _WIDTH_PRIOR.sum()) - self.loss - narrowing)

    def at_mode(self) -> "Multinomial":
        """Take Newton's steps, each halved until it gains."""
        here = self
        for _ in range(_MOST_STEPS):
            gradient, root = here.derivatives[0], here.root
            step = root @ (root @ gradient)
            if step @ gradient < _TOLERANCE:
                break
            for halvings in range(_MOST_HALVINGS):
                move = step.reshape(here.coefficients.shape) / 2**halvings
                trial = replace(here, coefficients=here.coefficients - move)
                if trial.loss < here.loss:
                    break
            else:
                break
            here = trial
        return here

    def widened(self) -> "Multinomial":
        """Return the mode, with the prior widened while the evidence rises (MacKay, 1992)."""
        best = self.at_mode()
        for rung in range(self.rung + 1, len(_WIDTHS)):
            trial = replace(best, rung=rung).at_mode()
            if trial.log_evidence <= best.log_evidence:
                break
            best = trial
        return best


def softmax(scores: Array) -> Array:
    """Turn scores, by class and point, into chances."""
    chances = np.exp(scores - scores.max(axis=-2, keepdims=True))
    chances /= chances.sum(axis=-2, keepdims=True)
    return np.asarray(chances)


def fit_multinomial(points: ClassPoints, weights: Weights) -> Multinomial:
    """Fit to rows, with the likelihood scaled to the independent rows that they are worth."""

    def fitted(worth: float) -> Multinomial:
        scaled = replace(points, weights=points.weights * (worth / points.weights.sum()))
        start = np.zeros((int(points.places.max()) + 1, len(points.design)))
        rough = Multinomial(scaled.summary(), start).widened()
        if rough.points is scaled:
            return rough
        # Centroids can be parted more sharply than their rows, so begin one width back.
        return Multinomial(scaled, rough.coefficients, max(rough.rung - 1, 0)).widened()

    found = fitted(weights.ungrouped.effective_rows(len(points)))
    return found if weights.is_simple else fitted(_worth(found, weights))


def _worth(fit: Multinomial, weights: Weights) -> float:
    """Return the rows' weight over Rao and Scott's (1981) mean design effect."""
    points, each = fit.points, weights.each(len(fit.points))
    is_own = np.equal.outer(range(len(fit.coefficients)), points.places)
    residuals = is_own - softmax(fit.coefficients @ points.design)
    simple = grouped = ungrouped = 0.0
    for direction in fit.root:
        scores = (direction.reshape(fit.coefficients.shape).T @ residuals * points.design).sum(0)
        simple += float(each @ scores**2)
        grouped += float(weights.covariance(scores[None])[0, 0])
        ungrouped += float(weights.ungrouped.covariance(scores[None])[0, 0])
    if not simple:
        return weights.effective_rows(len(points))
    # Groups are never taken to add anything, nor weights to be worth more than the rows.
    most = Weights(counts=weights.counts).effective_rows(len(points))
    return min(float(each.sum()) * simple / max(grouped, ungrouped), most)
