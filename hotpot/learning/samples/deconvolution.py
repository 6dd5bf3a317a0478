"""Where each row truly lies, given its errors and the cloud that it is one of.

The true points are a mixture of Gaussians, as in Kelly (2007), which is fitted to the measured ones
with each row's own errors (Bovy, Hogg and Roweis, 2011). A row's true place is then nearer the
dense parts of the cloud than it was measured to be. The labels play no part.

Arrays are by coordinate first, and then by component and row.
"""

from typing import NamedTuple

import numpy as np

from hotpot.data.weights import Weights
from hotpot.learning.samples.summary import middle
from hotpot.rules import Columns
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Ints

#: In scaled units. A row that is further out counts as here, so that it cannot widen the cloud.
_FURTHEST = 8
#: The mixtures that are tried: the rows are cut into so many slices along each feature to start
#: one, if there are this many rows for each of its components.
_SLICES, _ROWS_FOR_EACH = (1, 2, 3), 40
#: A fit ends when a step gains less than this in log-likelihood, or after this many.
_TOLERANCE, _MOST_STEPS = 0.2, 25
#: Each component is drawn towards the shape of the whole cloud by this many rows.
_PRIOR_ROWS = 2
#: A component's least variance in any direction, as a share of the measured cloud's.
_LEAST_VARIANCE = 1e-3
#: Of more rows, the mixture is fitted to this many, and then takes one step on them all.
_MOST_ROWS = 2000
#: The rows that are worked on at once, which stay in the processor's cache.
_AT_ONCE = 4096


class Cloud(NamedTuple):
    shares: Floats
    means: Floats
    spreads: Floats


class _Measured(NamedTuple):
    """Scaled rows, with their errors' covariances, and how many independent rows each is worth."""

    places: Floats
    errors: Floats
    weights: Floats

    def parts(self) -> list["_Measured"]:
        starts = range(0, len(self.weights), _AT_ONCE)
        return [self.only(slice(start, start + _AT_ONCE)) for start in starts]

    def only(self, rows: slice | Ints) -> "_Measured":
        return _Measured(*(each[..., rows] for each in self))


class _Membership(NamedTuple):
    """How some rows stand to each component."""

    shares: Floats
    #: The inverse of the component's spread plus the row's errors, and that times its offset.
    precisions: Floats
    pulls: Floats
    log_likelihood: float


def true_places(
    columns: Columns,
    covariances: Floats,
    weights: Weights,
    names: tuple[str, ...] = (),
    random: np.random.Generator | None = None,
) -> tuple[Columns, Floats]:
    """Return the mean and the covariance of each row's true place.

    ``names`` are those of the features that must have a spread beyond their errors. With
    ``random``, the cloud is that of a Bayesian bootstrap (Rubin, 1981) of the rows or groups.
    """
    each = weights.each(len(covariances))
    if random and weights.groups is not None:
        each = each * random.standard_exponential(weights.groups.max() + 1)[weights.groups]
    elif random:
        counts = np.ones(len(each)) if weights.counts is None else weights.counts.clip(1)
        each = each * random.gamma(counts) / counts
    centres, scales = np.array([middle(column, weights.values) for column in columns]).T[..., None]
    rows = _Measured(
        ((np.array(columns) - centres) / scales).clip(-_FURTHEST, _FURTHEST),
        np.ascontiguousarray((covariances / (scales * scales.T)).transpose(1, 2, 0)),
        each * weights.ungrouped.effective_rows(len(each)) / each.sum(),
    )
    cloud, shifts, spreads = _best_cloud(rows, names), [], []
    for part in rows.parts():
        own = _membership(cloud, part)
        pull = np.einsum("kn,ikn->in", own.shares, own.pulls)
        curvature = np.einsum("kn,ijkn->ijn", own.shares, own.precisions - _outer(own.pulls))
        curvature += _outer(pull)
        # Tweedie's formulas, from the slope and the curvature of the measured rows' log density.
        shifts.append(np.einsum("ijn,jn->in", part.errors, pull))
        spreads.append(part.errors - _product(_product(part.errors, curvature), part.errors))
    means = np.array(columns) - np.hstack(shifts) * scales
    return tuple(means), np.concatenate(spreads, axis=2).transpose(2, 0, 1) * (scales * scales.T)


def _best_cloud(rows: _Measured, names: tuple[str, ...]) -> Cloud:
    """Try larger mixtures while they gain by Akaike's criterion."""
    few, width = _thinned(rows), len(rows.places)
    measured = np.cov(few.places, aweights=few.weights, ddof=0)
    floor = np.diag(np.diag(measured).clip(np.finfo(np.float32).eps)) * _LEAST_VARIANCE
    single = Cloud(np.ones(1), _mean(few.places, few.weights)[:, None], measured[..., None])
    best, log_likelihood = _fitted(
        single._replace(spreads=(measured + floor)[..., None]), few, floor
    )
    for place, name in enumerate(names):
        if best.spreads[place, place, 0] < 2 * floor[place, place]:
            raise InputError(
                f"The errors of {name} are as large as its whole spread, so the rows say nothing "
                "of where a boundary lies along it. Check that they are standard errors."
            )
    whole, for_each = best.spreads[..., 0], (width + 1) * (width + 2) / 2
    score = log_likelihood - for_each
    for slices in _SLICES[1:]:
        if few.weights.sum() < _ROWS_FOR_EACH * slices**2:
            break
        rival, log_likelihood = _fitted(_sliced(few, whole, slices), few, floor, whole / slices)
        if log_likelihood - for_each * len(rival.shares) <= score:
            break
        best, score = rival, log_likelihood - for_each * len(rival.shares)
    return best if few is rows else _improved(best, rows, floor, None)[0]


def _thinned(rows: _Measured) -> _Measured:
    """Take evenly spaced rows, in an order that does not depend on the table's."""
    if len(rows.weights) <= _MOST_ROWS:
        return rows
    order = np.argsort(rows.places[0] + rows.places[1] / np.pi)
    ends = np.cumsum(rows.weights[order])
    drawn = order[np.searchsorted(ends, (np.arange(_MOST_ROWS) + 1 / 2) / _MOST_ROWS * ends[-1])]
    return rows.only(drawn)._replace(weights=np.full(_MOST_ROWS, min(ends[-1] / _MOST_ROWS, 1)))


def _sliced(rows: _Measured, whole: Floats, slices: int) -> Cloud:
    """Start a component at each cell of a grid of quantiles."""
    cells, shares = np.zeros(len(rows.weights), int), np.arange(1, slices) / slices
    for column in rows.places[:2]:
        edges = np.quantile(column, shares + 1e-10, weights=rows.weights, method="inverted_cdf")
        cells = cells * slices + np.searchsorted(edges, column)
    totals = np.bincount(cells, rows.weights)
    used = np.flatnonzero(totals)
    means = np.array([np.bincount(cells, rows.weights * z)[used] for z in rows.places])
    spreads = np.repeat(whole[..., None] / slices**2, len(used), axis=2)
    return Cloud(totals[used] / totals.sum(), means / totals[used], spreads)


def _fitted(
    cloud: Cloud, rows: _Measured, floor: Floats, prior: Floats | None = None
) -> tuple[Cloud, float]:
    before = -np.inf
    for _ in range(_MOST_STEPS):
        cloud, log_likelihood = _improved(cloud, rows, floor, prior)
        if abs(log_likelihood - before) < _TOLERANCE:
            break
        before = log_likelihood
    return cloud, log_likelihood


def _improved(
    cloud: Cloud, rows: _Measured, floor: Floats, prior: Floats | None
) -> tuple[Cloud, float]:
    """Take a step of expectation and maximisation, and return the log-likelihood before it.

    Each component takes a step of Fisher's scoring. Plain EM crawls where the errors are large.
    """
    count, width = len(cloud.shares), len(rows.places)
    sizes, pulls, log_likelihood = np.zeros(count), np.zeros((count, width)), 0.0
    squares, precisions = np.zeros((2, count, width, width))
    informations = np.zeros((count, width**2, width**2))
    for part in rows.parts():
        own = _membership(cloud, part)
        weights, log_likelihood = own.shares * part.weights, log_likelihood + own.log_likelihood
        flat = own.precisions.reshape(-1, *weights.shape).transpose(1, 0, 2)
        by_component = own.pulls.transpose(1, 0, 2)
        weighted, weighted_pulls = flat * weights[:, None], by_component * weights[:, None]
        sizes += weights.sum(axis=1)
        pulls += weighted_pulls.sum(axis=2)
        squares += weighted_pulls @ by_component.transpose(0, 2, 1)
        precisions += weighted.sum(axis=2).reshape(count, width, width)
        informations += weighted @ flat.transpose(0, 2, 1)
    ridge = np.finfo(np.float32).eps  # a component may have lost all its rows
    moves = np.linalg.solve(precisions + ridge * np.eye(width), pulls[..., None])
    scores = (
        squares
        - precisions
        - pulls[..., None]
        @ (precisions @ moves).transpose(0, 2, 1)
        / (sizes[:, None, None] + ridge)
    )
    fisher = informations.reshape(count, *[width] * 4).transpose(0, 1, 3, 2, 4)
    fisher = fisher.reshape(count, width**2, -1) + ridge * np.eye(width**2)
    spreads = np.linalg.solve(fisher, scores.reshape(count, -1, 1)).reshape(count, width, width)
    spreads = _at_least(spreads + cloud.spreads.transpose(2, 0, 1), floor)
    if prior is not None:
        spreads += (prior - spreads) * (_PRIOR_ROWS / (_PRIOR_ROWS + sizes))[:, None, None]
    shares = (sizes + ridge) / (sizes + ridge).sum()
    return Cloud(shares, cloud.means + moves[..., 0].T, spreads.transpose(1, 2, 0)), log_likelihood


def _at_least(spreads: Floats, floor: Floats) -> Floats:
    """Raise each matrix to a diagonal floor, in any direction in which it is lower."""
    units = np.sqrt(np.outer(np.diag(floor), np.diag(floor)))
    sizes, directions = np.linalg.eigh(spreads / units)
    return np.asarray(directions * sizes.clip(1)[:, None] @ directions.transpose(0, 2, 1) * units)


def _membership(cloud: Cloud, rows: _Measured) -> _Membership:
    precisions, determinants = _inverted(cloud.spreads[..., None] + rows.errors[:, :, None])
    offsets = rows.places[:, None] - cloud.means[..., None]
    pulls = (precisions * offsets).sum(axis=1)
    logs = np.log(cloud.shares)[:, None] - (np.log(determinants) + (pulls * offsets).sum(0)) / 2
    highest = logs.max(axis=0)
    shares = np.exp(logs - highest)
    totals = shares.sum(axis=0)
    log_likelihood = float((highest + np.log(totals)) @ rows.weights)
    return _Membership(shares / totals, precisions, pulls, log_likelihood)


def _inverted(matrices: Floats) -> tuple[Floats, Floats]:
    """Return inverses and determinants, by Gauss and Jordan's elimination in place.

    For thousands of small matrices that is ten times as quick as `numpy.linalg`.
    """
    determinants = np.ones(matrices.shape[2:])
    for place, row in enumerate(matrices):
        determinants *= row[place]
        factor, row[place] = 1 / row[place], 1
        row *= factor
        for other in (*matrices[:place], *matrices[place + 1 :]):
            factor, other[place] = other[place].copy(), 0
            other -= factor * row
    return matrices, determinants


def _mean(places: Floats, weights: Floats) -> Floats:
    return np.asarray(places @ weights / weights.sum())


def _outer(vectors: Floats) -> Floats:
    return np.asarray(vectors[:, None] * vectors)


def _product(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ijn,jkn->ikn", left, right))
