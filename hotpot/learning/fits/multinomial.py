"""A rule whose lines meet. All its lines move together."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.columns import classified
from hotpot.data.weights import Weights
from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.fit import DRAWS, Fit
from hotpot.learning.inference.hamiltonian import hamiltonian_draws
from hotpot.learning.inference.lack_of_fit import BoundaryRows, lack_of_fit
from hotpot.learning.inference.linearisation import Linearisation, RowTerms
from hotpot.learning.inference.metropolis import thinned
from hotpot.learning.inference.score_test import least_of
from hotpot.learning.inference.widening import widened
from hotpot.learning.objectives.multinomial import Multinomial, fit_multinomial, row_terms
from hotpot.learning.probabilities.softmax import (
    Border,
    borders_of,
    has_distinct_classes,
    softmax_odds,
    upright_placement,
)
from hotpot.learning.samples.class_points import ClassPoints
from hotpot.learning.samples.on_axes import RowsOnAxes
from hotpot.learning.search.strategies import InOwnUnits
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.rules import Region
from hotpot_core.arrays import Bools, Floats

#: With more points than this, or copies of them, Laplace's approximation stands in for the sampler.
_MOST_SAMPLED = 5000
#: A line's constants are unbounded if this share of the draws tip over: one tail of 90%.
_TIPPED_SHARE = 0.05
#: How far a row may lie from the mean of its true values, in the cloud's standard deviations.
_LARGEST_USUAL_ERROR = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class MultinomialFit(Fit):
    """It has no steps, but one regression that gives all its lines."""

    regression: Multinomial
    #: The same, with the sharpness that suits the rows as they were measured.
    as_measured: Multinomial
    #: The rows that count, and their weights.
    points: ClassPoints
    own_weights: Weights

    @property
    def log_occam_factor(self) -> float:
        return self.regression.log_evidence - self.regression.log_likelihood

    def linearised(self) -> Linearisation:
        return self.regression.linearised(self.points, self.own_weights)

    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        fit = self.regression
        whitened, has_converged = whitened_draws(fit)
        others = (replace(fit, points=each) for each in fit.points.with_other_clouds())
        gradients = (each.gradient(fit.state[None])[0] for each in others)
        offsets = widened(thinned(whitened, DRAWS) @ fit.root, self.linearised(), gradients)
        draws = fit.coefficients + offsets.reshape(-1, *fit.coefficients.shape)
        return tuple(
            self._drawn_region(own, region, draws)._replace(has_converged=has_converged)
            for own, region in enumerate(self.rule.regions)
        )

    def _drawn_region(self, own: int, region: Region, draws: Floats) -> StepDraws:
        values, unbounded = dict[str, list[float]](), dict[str, tuple[bool, bool]]()
        for border in (borders := borders_of(fit := self.regression, own)):
            slopes, intercepts, rates = border.solved(fit, draws)
            values |= zip(border.names, (slopes.tolist(), intercepts.tolist()), strict=True)
            if np.mean(rates * border.solved(fit, fit.coefficients)[2] < 0) > _TIPPED_SHARE:
                unbounded |= dict.fromkeys(border.names, (True, True))
        regions = tuple(
            replace(region, values=dict(zip(values, each, strict=True)))
            for each in zip(*values.values(), strict=True)
        )
        p_value = least_of([lack_of_fit(self._beside(border)) for border in borders])
        return StepDraws(regions, unbounded, True, lack_of_fit=p_value)

    def _beside(self, border: Border) -> BoundaryRows:
        """Among the rows of two classes, the regression is a logistic one."""
        pair, coefficients = [border.own, border.rival], self.regression.coefficients
        points = self.points[among := np.isin(self.points.places, pair)]
        parts = []
        for part in points.parts:
            _, chances, jacobian = row_terms(coefficients, part)
            by_own = jacobian.reshape(*coefficients.shape, *chances.shape)[border.own]
            share = chances[border.own] / chances[pair].sum(axis=0).clip(np.finfo(float).tiny)
            parts.append(np.vstack([share, by_own[:, border.own] - by_own[:, border.rival]]))
        shares, *slopes = np.hstack(parts)
        residuals, variances = (points.places == border.own) - shares, shares * (1 - shares)
        line = coefficients[border.own] - coefficients[border.rival]
        feet = points.design[:2] - np.outer(line[:2], line @ points.design) / (line[:2] @ line[:2])
        terms = RowTerms(residuals[None], variances[None], np.array(slopes)[:, None])
        return BoundaryRows(terms, slopes[-1], feet, (), self.own_weights[among])


def whitened_draws(fit: Multinomial) -> tuple[Floats, bool]:
    """Sample in the coordinates in which Laplace's approximation is a standard Gaussian."""
    if len(fit.points) > _MOST_SAMPLED or fit.points.design_of_copies.shape[1] > _MOST_SAMPLED:
        return np.random.default_rng(0).standard_normal((DRAWS, fit.state.size)), True
    return hamiltonian_draws(
        lambda whitened: fit.loss(fit.state + whitened @ fit.root),
        lambda whitened: fit.gradient(fit.state + whitened @ fit.root, np.float32) @ fit.root,
        fit.state.size,
    )


def _are_usual(errors: Floats) -> Bools:
    """A row that was measured far outside the cloud would blunt every other row's chances."""
    return np.abs(errors) <= _LARGEST_USUAL_ERROR


def lines_that_meet(
    placed: RowsOnAxes, in_steps: Fit, codes: list[int], name: str, has_one_scale: bool
) -> MultinomialFit | None:
    """Fit the rows of ``in_steps``, with the classes in the order of ``codes``.

    Return None if no line lies between some two of them.
    """
    rows = in_steps.rows
    is_counted, places = rows.weights.each(len(rows)) > 0, np.zeros(len(rows.classes), int)
    places[codes] = range(len(codes))
    sample = placed.sample(np.zeros(len(rows), bool), is_counted, in_steps.weights)
    points = ClassPoints.of(sample.true_points, places[rows.codes[is_counted]], has_one_scale)
    found = measured = fit_multinomial(points, sample.weights)
    if not has_distinct_classes(found):
        return None
    if points.true_values:
        as_seen = points.moved_to(sample.points.columns).worth(float(found.points.weights.sum()))
        is_usual = np.all([_are_usual(each) for each in as_seen.design[:2] - points.design[:2]], 0)
        measured = found.tempered(replace(as_seen, weights=as_seen.weights * is_usual))
    odds, regions = softmax_odds(found, measured, in_steps.rule, codes, name), len(codes) - 1
    predicted = classified(odds.rule, rows.coordinates, rows.lines)
    findings = replace(
        in_steps.findings,
        learn=(InOwnUnits.name,) * regions,
        placements=(upright_placement(found),) * regions,
        scores=odds,
        odds=odds,
        confusion=confusion_matrix(rows.codes, predicted, rows.weights, len(rows.classes)),
    )
    return MultinomialFit(
        *(odds.rule, findings, rows, predicted, in_steps.weights, ()),
        regression=found,
        as_measured=measured,
        points=points,
        own_weights=sample.weights,
    )
