"""Choose the two columns of a wide table that separate the classes best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hotpot.data.rows import Rows
from hotpot.learning.family import PLACES, STEP, lowest
from hotpot.learning.options import Options
from hotpot.learning.steps import fit_rule
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Bools, Floats, Ints

MAX_COLUMNS = 5000
_FROM_EACH_SCREEN = 4
_TRIMMED, _ROWS_IN_A_CELL, _MOST_CUTS = 0.01, 16, 8


def filled(rows: Rows) -> Rows:
    """Put each column's median in its gaps, which is only for choosing among columns."""
    gaps = [np.isnan(column) for column in rows.columns]
    medians = [
        0 if gap.all() else np.median(c[~gap]) if gap.any() else 0
        for c, gap in zip(rows.columns, gaps, strict=True)
    ]
    return replace(rows, columns=tuple(map(np.where, gaps, medians, rows.columns)))


def best_pair(rows: Rows, shapes: Sequence[Boundary], options: Options) -> tuple[int, int]:
    """Screen every pair of columns quickly, then fit the few best and keep the likeliest."""
    if len(rows.columns) == 2:
        return 0, 1
    if len(rows.columns) > MAX_COLUMNS:
        raise InputError(f"Choosing a pair is limited to {MAX_COLUMNS} columns: name the two.")
    rows = filled(rows.counted)
    rows = replace(rows, weights=rows.class_weighted(options.class_weight))
    weights = rows.weights.each(len(rows))
    weights = weights * (rows.weights.ungrouped.effective_rows(len(rows)) / weights.sum())
    varying = np.flatnonzero(np.ptp(rows.extent, axis=1))
    if len(varying) < 2:
        raise InputError("Fewer than two columns vary; a constant column divides nothing.")
    table = np.column_stack([rows.columns[place] for place in varying])
    present = np.flatnonzero(rows.sizes)
    members = [rows.codes == code for code in present[1 if len(present) == 2 else 0 :]]
    straight = -np.mean([_straight_screen(table, each, weights) for each in members], axis=0)
    curved = np.sum([_curved_screen(table, each, weights) for each in members], axis=0)
    ranks = [lowest(scores, _FROM_EACH_SCREEN) for scores in (straight, curved)]
    pairs = varying[np.transpose(np.triu_indices(len(varying), 1))]
    options, losses, refusal = replace(options, class_weight=None, target=None), {}, None
    for index in np.unique(ranks):
        first, second = pairs[index].tolist()
        try:
            loss = _log_loss(rows.with_features([first, second]), shapes, options)
        except InputError as error:  # such as a negative value on a log axis
            refusal = error
        else:  # structure that this curve cannot follow still counts for something
            losses[first, second] = round(loss + min(loss, curved[index]), PLACES)
    if not losses and refusal:
        raise refusal
    return min(losses, key=losses.__getitem__)


def _quantiles(table: Floats, weights: Floats, shares: Floats) -> Floats:
    """A share is nudged, so that rounding in the weights cannot decide between two rows."""
    return np.quantile(table, shares + STEP**2, axis=0, weights=weights, method="inverted_cdf")


def _log_loss(rows: Rows, shapes: Sequence[Boundary], options: Options) -> float:
    fit = fit_rule(rows, shapes, options)
    chances = fit.probabilities(rows.pair)[np.arange(len(rows)), rows.codes]
    return float(np.average(-np.log(chances), weights=rows.weights.values))


def _straight_screen(table: Floats, is_member: Bools, weights: Floats) -> Floats:
    """Return the share of the label's variance that a plane on each pair explains."""
    low, high = _quantiles(table, weights, np.array([_TRIMMED, 1 - _TRIMMED]))
    z = np.column_stack([np.where(low < high, table.clip(low, high), table), is_member])
    z = (z - np.average(z, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
    z /= np.linalg.norm(z, axis=0)
    correlations = z.T @ z
    i, j = np.triu_indices(table.shape[1], 1)
    a, b, mutual = correlations[i, -1], correlations[j, -1], correlations[i, j]
    explained: Floats = (a * a + b * b - 2 * a * b * mutual) / (1 - mutual**2 + STEP**2)
    return explained


def _curved_screen(table: Floats, is_member: Bools, weights: Floats) -> Floats:
    """Return the log loss of predicting each label from those before it in its cell of a grid.

    It sees any shape, even a ring or a chequerboard that neither column shows alone.
    """
    from scipy.special import betaln

    cuts = int(np.clip(np.sqrt(weights.sum() / _ROWS_IN_A_CELL), 2, _MOST_CUTS))
    edges = _quantiles(table, weights, np.arange(1, cuts) / cuts)
    ranks: Ints = (edges[..., None] < table.T).sum(axis=0)
    size, evidence = 2 * cuts * cuts, []
    for i, own in enumerate(ranks[:-1]):
        later = ranks[i + 1 :]
        cells = later + cuts * (own + cuts * is_member) + size * np.arange(len(later))[:, None]
        counts = np.bincount(cells.ravel(), np.tile(weights, len(later)), size * len(later))
        first, second = counts.reshape(len(later), 2, -1).swapaxes(0, 1) + 1 / 2
        evidence.append((betaln(first, second) - np.log(np.pi)).sum(axis=1))
    return np.asarray(-np.concatenate(evidence) / weights.sum())
