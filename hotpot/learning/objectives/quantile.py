"""The objective of an envelope: the check loss of quantile regression."""

from dataclasses import dataclass

import numpy as np

from hotpot.learning.inference.lack_of_fit import BoundaryRows, lack_of_fit
from hotpot.learning.inference.laplace import symmetric_root
from hotpot.learning.inference.linearisation import Linearisation, RowTerms
from hotpot.learning.inference.optimizer import minimise
from hotpot.learning.inference.prior import FIXED, Coordinate, Prior
from hotpot.learning.inference.widening import widened
from hotpot.learning.objectives.one_class import FAR, SmoothlyPlaced
from hotpot.learning.samples.one_class import weights_of
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.family import lowest, subject_of
from hotpot.learning.search.upright.canonical import canonical_values
from hotpot.learning.search.upright.family import Upright
from hotpot.learning.search.upright.formula import Formula, formula_for
from hotpot.learning.search.upright.guesses import guesses
from hotpot.learning.search.upright.search import MAX_PARAMS
from hotpot_core import Boundary, CurveError
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: Guesses for each parameter that enters nonlinearly, and how many of the best are descended from.
_GUESSES, _STARTS = 300, 4
#: Rounds of reweighted least squares for a guess, in which no residual counts as less than this
#: share of their mean.
_REWEIGHTINGS, _LEAST_RESIDUAL = 5, 0.1
#: Coordinates suit only the place where they were made, so a descent is begun this many times.
_ROUNDS = 3
#: The bandwidth is this factor, times the residuals' span between these quantiles, times the
#: cube root of coordinates over rows.
_BANDWIDTH, _QUANTILES = 0.2, (0.1, 0.9)
#: A row this many scaled units along the curve begins to lose weight.
_FULL_WEIGHT_WITHIN = 2
#: The descent ends at this gain in the mean loss, far below what a printed digit would show.
_TOLERANCE, _MOST_STEPS = 1e-13, 100
#: Far from the rows the loss has no curvature, so each row adds this to its own.
_LEAST_CURVATURE = 1e-3
#: The density at the edge among rows like any one is drawn towards that of all, by this many rows.
_BORROWED_ROWS = 3
#: A prior of this many standard errors is as good as none.
_NO_PRIOR = 1e3


@dataclass(frozen=True, eq=False)
class Envelope(SmoothlyPlaced):
    share: float
    bandwidth: float
    #: Minus the asymmetric Laplace log-likelihood of a row, but for a constant.
    loss: float

    def linearisation(self, cloud: Sample) -> Linearisation:
        terms, weights = self._terms(cloud)[0], weights_of(cloud.points)
        roots = terms.jacobian[:, 0] * np.sqrt(
            terms.variances[0] * weights * cloud.rows / weights.sum()
        )
        covariance = np.linalg.pinv(roots @ roots.T)
        return Linearisation(
            lambda rows: RowTerms(*(each[..., rows] for each in terms)),
            len(weights),
            cloud.weights,
            cloud.rows,
            covariance,
            _NO_PRIOR * np.sqrt(np.diag(covariance)).clip(1 / FAR),
            len(covariance),
        )

    def _terms(self, cloud: Sample) -> tuple[RowTerms, Floats]:
        """Also return how far each row leans on all the others for the density at the edge.

        Few rows are near the edge among those like a rare one, such as the carriers of a gene.
        """
        margins, slopes = self.linearised(self.theta, cloud.points)
        roots = np.sqrt(_mallows_weights(self.family.shape, self.framed(cloud.points)))
        outside, slopes = _outside(margins, self.bandwidth), slopes * roots
        shares = weights_of(cloud.points) / weights_of(cloud.points).sum()
        nearness = outside * (1 - outside)
        leverages = (np.linalg.pinv(slopes * shares @ slopes.T) @ slopes * slopes).sum(axis=0)
        near_and_like = 4 * (nearness @ shares) * cloud.rows / leverages.clip(1 / FAR)
        leaning = _BORROWED_ROWS / (_BORROWED_ROWS + near_and_like)
        densities = (nearness + leaning * (nearness @ shares - nearness)) / self.bandwidth
        residuals = roots * (outside - (1 - self.share))
        return RowTerms(residuals[None], densities[None], slopes[:, None]), leaning

    def influence(self, cloud: Sample) -> Floats:
        rows = self.linearisation(cloud)
        return np.asarray(rows.covariance @ rows.scores * rows.unit)

    def moves(self, cloud: Sample, deviates: Floats) -> Floats:
        """By the sandwich, in which a row leans on the residuals' known variance likewise."""
        rows, (terms, leaning) = self.linearisation(cloud), self._terms(cloud)
        squares = np.square(terms.residuals[0])
        squares += leaning * (self.share * (1 - self.share) - squares)
        influence = rows.covariance @ terms.jacobian[:, 0] * np.sqrt(squares) * rows.unit
        return widened(
            deviates @ symmetric_root(cloud.weights.ungrouped.covariance(influence)), rows
        )

    def lack_of_fit(self, cloud: Sample) -> float | None:
        points = self.framed(cloud.points)
        rates = np.sqrt(_mallows_weights(self.family.shape, points))
        terms = self._terms(cloud)[0]
        # A row is as likely to lie outside wherever it is, so the residuals' variance is known.
        terms = terms._replace(
            variances=np.full_like(terms.variances, self.share * (1 - self.share))
        )
        # The response is the outcome here, so only the other feature may say where a row is.
        feet = np.outer([1, 0], points.scaled(1 - _response(self.family.shape)))
        return lack_of_fit(
            BoundaryRows(terms, rates, feet, points.columns[2:], cloud.weights, True)
        )


def fit_envelope(shape: Boundary, cloud: Sample, share: float, side: int) -> Envelope:
    """``side`` is 1 if the rows are to be inside the shape, and otherwise -1.

    Noise may add or multiply. The one with the greater likelihood is taken.
    """
    if len(shape.free) > MAX_PARAMS:
        raise CurveError(
            f"The curve has {len(shape.free)} free parameters; the limit is {MAX_PARAMS}."
        )
    formula = formula_for(shape, cloud.scaled)
    with np.errstate(all="ignore"):
        starts = _starts(formula, cloud.coarse, share, side)
        found = [_regress(formula, each, cloud, share, side, False) for each in starts]
        if not found:
            formula.require_defined(shape.defaults, cloud.points)  # which names the place
            raise CurveError("No parameter values were found that keep it defined among the data.")
        best = min(found, key=_rounded_loss)
        if cloud.extent[_response(shape)][0] > 0:
            [values] = best.family.parameters(best.theta[None])
            rival = _regress(formula, values, cloud, share, side, True)
            best = min(best, rival, key=_rounded_loss)
    formula.require_defined(best.family.located(best.theta).values, cloud.points)
    return best


def _rounded_loss(envelope: Envelope) -> float:
    """Of starts that reach the same curve, the first is kept on any processor."""
    return round(float(np.nan_to_num(envelope.loss, nan=np.inf)), 5)


def _response(shape: Boundary) -> int:
    """Return the place of the feature that the formula is solved for."""
    return (subject_of(shape) or (1, 1))[0]


def _mallows_weights(shape: Boundary, points: Points) -> Floats:
    """A row far out along the curve would have too much leverage."""
    along = points.scaled(1 - _response(shape))
    return np.asarray(np.abs(along / _FULL_WEIGHT_WITHIN).clip(1) ** -2)


def _outside(margins: Floats, bandwidth: float) -> Floats:
    return np.asarray((1 - np.tanh(margins / (2 * bandwidth))) / 2)


def _starts(formula: Formula, points: Points, share: float, side: int) -> Floats:
    """Guess the nonlinear parameters, solve for the rest, and return the best by the check loss."""
    is_linear = formula.is_linear
    count = max(_GUESSES * int(np.count_nonzero(~is_linear)), 1)
    candidates = np.zeros((1, 0))
    if len(is_linear):
        candidates = guesses(formula, points, count, np.random.default_rng(0))
    weights = weights_of(points) * _mallows_weights(formula.shape, points)

    def margins_of(values: Floats) -> Floats:
        return np.asarray(side * formula.differences(values, points.columns)[0])

    if is_linear.any():
        # Each term is measured at its guess, which has a size that rounding cannot swamp.
        sizes, rest = np.where(candidates == 0, 1, candidates), np.where(is_linear, 0, candidates)
        base, units = margins_of(rest), np.eye(len(is_linear))[is_linear]
        terms = np.stack([margins_of(rest + sizes * unit) - base for unit in units], axis=2)
        solved = _reweighted_least_squares(terms, base, weights, share)
        candidates[:, is_linear] = solved * sizes[:, is_linear]
    margins = margins_of(candidates)
    losses = np.maximum((1 - share) * margins, -share * margins) @ weights
    is_sound = np.isfinite(losses) & np.logical_not(formula.is_broken(candidates))
    if not is_sound.any():
        return candidates[:0]
    ratios = losses[is_sound] / (losses[is_sound].min() or 1)
    return np.asarray(candidates[is_sound][lowest(ratios, _STARTS)])


def _reweighted_least_squares(terms: Floats, base: Floats, weights: Floats, share: float) -> Floats:
    """For each candidate, roughly minimise the check loss of ``base + terms @ coefficients``."""
    is_finite = np.isfinite(np.square(terms).sum(axis=(1, 2)) + np.square(base).sum(axis=1))
    terms, base = (
        np.where(is_finite[:, None, None], terms, 0),
        np.where(is_finite[:, None], base, 0),
    )
    norms = np.linalg.norm(terms, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    terms, roots = terms / norms, np.broadcast_to(np.sqrt(weights), base.shape)
    for _ in range(_REWEIGHTINGS):
        solved = -np.linalg.pinv(terms * roots[..., None]) @ (base * roots)[..., None]
        margins = base + (terms @ solved)[..., 0]
        sizes = np.nan_to_num(np.abs(margins) / np.abs(margins).mean(axis=1, keepdims=True))
        slopes = np.where(margins > 0, 1 - share, share)
        roots = np.sqrt(weights * slopes / sizes.clip(_LEAST_RESIDUAL))
    return np.asarray(solved[..., 0] / norms[:, 0])


def _regress(
    formula: Formula, values: Floats, cloud: Sample, share: float, side: int, is_proportional: bool
) -> Envelope:
    shape, points, sides = formula.shape, cloud.fine, np.array([float(side)])
    weights = weights_of(points) * _mallows_weights(shape, points)
    weights /= weights.sum()
    for _ in range(_ROUNDS):
        family = Upright(formula, values[None], sides, cloud.coarse, is_proportional)
        theta, loss, bandwidth = _descend(family, points, weights, share, cloud.rows)
        located = canonical_values(family.located(theta), cloud.coarse)
        if located.positive_is_inside == (side > 0):
            values = np.array([located.values[name] for name in shape.free])
        else:
            [values] = family.parameters(theta[None])
    # Likelihoods are compared in the response's own units, so each has its Jacobian.
    if is_proportional:
        log_jacobian = np.log(points.columns[_response(shape)]) @ weights
    else:
        log_jacobian = -np.log(family.scales[0, 0])
    return Envelope(family, theta, points, share, bandwidth, float(np.log(loss) + log_jacobian))


def _descend(
    family: Upright, points: Points, weights: Floats, share: float, rows: float
) -> tuple[Floats, float, float]:
    """Minimise the check loss, smoothed by a logistic kernel (He and others, 2023). Return the
    coordinates, the mean loss and the bandwidth."""
    origin = family.origins[0]
    margins = np.nan_to_num(family.margin(origin[None], points.columns)[0]).clip(-FAR, FAR)
    low, high = np.quantile(margins, _QUANTILES, weights=weights, method="inverted_cdf")
    spread = high - low or 1 / FAR
    bandwidth = _BANDWIDTH * spread * np.cbrt(len(origin) / rows)

    def derivatives(steps: Floats) -> tuple[Floats, Floats, Floats]:
        """Of one start, in steps of the margins' spread."""
        margins, slopes = family.linearised(thetas := steps * spread, points.columns)
        outside = _outside(margins, bandwidth)
        each = (1 - share) * margins + bandwidth * np.logaddexp(0, -margins / bandwidth)
        gradient = slopes @ (weights * (1 - share - outside[0]))
        curvatures = weights * (outside * (1 - outside) * spread / bandwidth + _LEAST_CURVATURE)
        is_broken = ~np.isfinite(gradient).all(axis=1) | family.is_broken(thetas)
        loss = np.where(is_broken, np.inf, each @ weights / spread)
        return loss, gradient, slopes * curvatures @ slopes.transpose(0, 2, 1)

    unbounded = Prior((FIXED, *[Coordinate(0, 1)] * (len(origin) - 1)))
    [steps], [loss] = minimise(derivatives, origin[None], unbounded, _MOST_STEPS, _TOLERANCE)
    return steps * spread, float(loss * spread), float(bandwidth)
