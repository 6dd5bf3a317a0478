"""What weighted or grouped rows are worth to a fit."""

from hotpot.data.weights import Weights
from hotpot.learning.inference.linearisation import Linearisation


def independent_rows(fit: Linearisation) -> float:
    """Return the rows' weight over Rao and Scott's (1981) mean design effect."""
    weights, scores = fit.weights, fit.scores[: fit.size]
    each, covariance = weights.each(fit.count), fit.covariance[: fit.size, : fit.size]
    simple, actual, ungrouped = (
        float((middle * covariance).sum())
        for middle in (
            (scores * each) @ scores.T,
            weights.covariance(scores),
            weights.ungrouped.covariance(scores),
        )
    )
    if not simple > 0:
        return weights.effective_rows(fit.count)
    # Groups are never taken to add anything, nor weights to be worth more than the rows.
    most = Weights(counts=weights.counts).effective_rows(fit.count)
    return min(float(each.sum()) * simple / max(actual, ungrouped), most)
