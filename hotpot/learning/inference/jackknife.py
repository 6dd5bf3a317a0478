"""Give a fit's draws the spread that the jackknife over groups finds.

The loss counts the rows by their mean design effect, but groups may cost more in one direction
than in another, so the draws are reshaped (Williams and Savitsky, 2021). The plain sandwich will
not do for that: a large group pulls the fit towards itself, and so hides its own residuals.
Leaving each group out undoes it (Mancl and DeRouen, 2001).
"""

import numpy as np

from hotpot.learning.inference.linearisation import Linearisation
from hotpot_core.arrays import Floats

#: More groups than this are dealt into this many sets, which are left out in turn (Kott, 2001).
#: That bounds the memory, and adds about 2% of noise to a standard error.
_MOST_SETS = 1000


def widened_for_groups(offsets: Floats, fit: Linearisation) -> Floats:
    """Return the draws' offsets from the fit, in the boundary's coordinates, with the jackknife's
    covariance and the tails of Student's t."""
    # In units of the prior's widths, in which its precision is the identity.
    widths, identity = fit.widths, np.eye(len(fit.widths))
    scores, weights = fit.scores * widths[:, None], fit.weights.each(fit.count) * fit.unit
    sets = np.asarray(fit.weights.groups) % _MOST_SETS
    is_used = np.bincount(sets, weights) > 0
    informations = fit.informations(sets)[is_used] * np.outer(widths, widths)
    total = informations.sum(axis=0) + identity
    response = np.linalg.pinv(total, hermitian=True)[: fit.size]  # of the boundary, to a score

    def sandwich(middle: Floats) -> Floats:
        return np.asarray(response @ (middle + identity) @ response.T)

    by_set = np.array([np.bincount(sets, each * weights)[is_used] for each in scores], float).T
    shifts = _shifts_without_each(by_set, total - informations)[:, : fit.size]
    reshape = _reshaping(
        assumed=sandwich((scores * weights) @ scores.T),
        wanted=shifts.T @ shifts * (1 - 1 / len(shifts)) + response @ response.T,
        least=sandwich(fit.weights.ungrouped.covariance(scores * fit.unit)),
    )
    degrees = max(len(shifts) - 1, 1)
    lengths = np.sqrt(degrees / np.random.default_rng(0).chisquare(degrees, (len(offsets), 1)))
    return np.asarray(offsets / widths[: fit.size] @ reshape.T * lengths * widths[: fit.size])


def _shifts_without_each(scores: Floats, informations_left: Floats) -> Floats:
    """Return one Newton step from the fit towards that without each group."""
    inverses = np.linalg.pinv(informations_left, hermitian=True)
    return np.asarray(np.einsum("gij,gj->gi", inverses, scores.mean(axis=0) - scores))


def _reshaping(assumed: Floats, wanted: Floats, least: Floats) -> Floats:
    """Return the matrix that turns one covariance into another, but in no direction below a third.

    So groups are never taken to be worth more than their rows would be if independent.
    """
    sizes, axes = np.linalg.eigh(assumed)
    root = axes * np.sqrt(sizes.clip(sizes.max() * np.finfo(float).eps))
    inverse = np.linalg.inv(root)
    effects, directions = np.linalg.eigh(inverse @ wanted @ inverse.T)
    floors = np.diag(directions.T @ inverse @ least @ inverse.T @ directions)
    stretches = np.sqrt(np.maximum(effects, floors).clip(0))
    return np.asarray(root @ (directions * stretches) @ directions.T @ inverse)
