"""Choose the two columns of a wide table that separate the classes best."""

from collections.abc import Sequence

import numpy as np

from hotpot.data import Rows
from hotpot.fitting import Options, fit_rows
from hotpot.learn.summary import FEW_ROWS
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Bools, Floats, Ints

MAX_COLUMNS = 5000
_FROM_EACH_SCREEN = 4


def best_pair(
    table: Floats,
    is_second: Bools,
    weights: Floats | None,
    curves: Sequence[Boundary],
    options: Options,
) -> tuple[int, int]:
    """Screen every pair of columns quickly, then fit the few best and keep the likeliest.

    ``weights`` already includes any class weights.
    """
    if table.shape[1] > MAX_COLUMNS:
        raise InputError(f"Choosing a pair is limited to {MAX_COLUMNS} columns: name the two.")
    weights = np.ones(len(table)) if weights is None else weights
    labelled, weights = np.column_stack([table, is_second])[weights > 0], weights[weights > 0]
    if len(labelled) <= FEW_ROWS:  # so that a weight of 2 equals a repeated row
        labelled, group = np.unique(labelled, axis=0, return_inverse=True)
        weights = np.bincount(group.ravel(), weights).astype(float)
    is_second, weights = labelled[:, -1] > 0, weights / weights.mean()
    varying = np.flatnonzero(np.ptp(labelled[:, :-1], axis=0))
    if len(varying) < 2:
        raise InputError("Fewer than two columns vary; a constant column divides nothing.")
    table = labelled[:, varying]
    first, second = np.triu_indices(len(varying), 1)
    straight = -_straight_screen(table, is_second, weights)
    curved = _curved_screen(table, is_second, weights)
    ranks = [np.argsort(scores.round(9), kind="stable") for scores in (straight, curved)]
    shortlist = np.unique([rank[:_FROM_EACH_SCREEN] for rank in ranks])
    options = Options(options.learn, options.scale, options.axes)
    losses, refusal = {}, None
    for i, j, grid_loss in zip(first[shortlist], second[shortlist], curved[shortlist], strict=True):
        names = (f"x{varying[i] + 1}", f"x{varying[j] + 1}")
        rows = Rows(names, (table[:, i], table[:, j]), np.array([False, True]), is_second, weights)
        try:
            loss = min(_loss(rows, curve, options) for curve in curves)
        except InputError as error:  # such as a negative value on a log axis
            refusal = error
        else:  # structure that this curve cannot follow still counts for something
            losses[int(varying[i]), int(varying[j])] = round(loss + min(loss, grid_loss), 9)
    if not losses and refusal:
        raise refusal
    return min(losses, key=losses.__getitem__)


def _loss(rows: Rows, curve: Boundary, options: Options) -> float:
    odds = fit_rows(rows, curve, options).decision_function()
    losses = np.logaddexp(0, np.where(rows.is_second, -odds, odds))
    return float(np.average(losses, weights=rows.weights))


def _straight_screen(table: Floats, is_second: Bools, weights: Floats) -> Floats:
    """Return the share of the label's variance that a plane on each pair explains."""
    low, high = np.quantile(table, [0.01, 0.99], axis=0, method="nearest")
    z = np.column_stack([np.where(low < high, table.clip(low, high), table), is_second])
    z = (z - np.average(z, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
    z /= np.linalg.norm(z, axis=0)
    correlations = z.T @ z
    i, j = np.triu_indices(table.shape[1], 1)
    a, b, mutual = correlations[i, -1], correlations[j, -1], correlations[i, j]
    explained: Floats = (a * a + b * b - 2 * a * b * mutual) / (1 - mutual**2 + 1e-9)
    return explained


def _curved_screen(table: Floats, is_second: Bools, weights: Floats) -> Floats:
    """Return the log loss of predicting each label from those before it in its cell of a grid.

    It sees any shape, even a ring or a chequerboard that neither column shows alone.
    """
    from scipy.special import betaln

    cuts = int(np.clip((len(table) / 16) ** 0.5, 2, 8))
    edges = np.quantile(table, np.arange(1, cuts) / cuts, axis=0, method="lower")
    ranks: Ints = (edges[..., None] < table.T).sum(axis=0)
    size, evidence = 2 * cuts * cuts, []
    for i, own in enumerate(ranks[:-1]):
        later = ranks[i + 1 :]
        cells = later + cuts * (own + cuts * is_second) + size * np.arange(len(later))[:, None]
        counts = np.bincount(cells.ravel(), np.tile(weights, len(later)), size * len(later))
        first, second = counts.reshape(len(later), 2, -1).swapaxes(0, 1) + 0.5
        evidence.append((betaln(first, second) - betaln(0.5, 0.5)).sum(axis=1))
    return np.asarray(-np.concatenate(evidence) / len(table))
