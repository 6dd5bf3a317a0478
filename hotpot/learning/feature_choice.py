"""Choose the two columns of a wide table that separate the classes best."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hotpot.data.rows import Rows
from hotpot.learning.fits.stepwise import fit_rule
from hotpot.learning.options import Options
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints

MAX_COLUMNS = 5000
#: The best pairs of each of the two screens that are then fitted.
_FROM_EACH_SCREEN = 4
#: The share at each end of a column that the straight screen winsorises.
_WINSORISED = 0.01
#: The curved screen's grid has about this many rows in a cell, and at most so many bins to a side.
_ROWS_IN_A_CELL, _MOST_BINS = 16, 8
#: Cells are counted for this many bins and rows at once, which bounds the memory.
_BINS_AT_ONCE, _ROWS_AT_ONCE = 256, 1024
#: Whole counts up to this are looked up in a table. Single precision holds them exactly.
_MOST_TABULATED = 2**20
#: Scores are rounded to this many decimals, so that ties fall alike whatever the units.
_SCORE_DECIMALS = 5
#: More than rounding can put into a sum of shares or a correlation, and less than one row can.
_ROUNDING = 1e-10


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
    ranks = [_leaders(scores) for scores in (straight, curved)]
    pairs = varying[np.transpose(np.triu_indices(len(varying), 1))]
    options, losses, refusal = (
        replace(options, class_weight=None, target=None, two_targets=None),
        {},
        None,
    )
    for index in np.unique(np.concatenate(ranks)):
        first, second = pairs[index].tolist()
        try:
            loss = _log_loss(rows.with_features([first, second]), shapes, options)
        except InputError as error:  # such as a negative value on a log axis
            refusal = error
        else:  # structure that this curve cannot follow still counts for something
            losses[first, second] = round(loss + min(loss, curved[index]), _SCORE_DECIMALS)
    if not losses and refusal:
        raise refusal
    return min(losses, key=losses.__getitem__)


def _leaders(scores: Floats) -> Ints:
    """Return the places of the least few scores. Of those that tie, the first is taken."""
    scores, count = (
        np.nan_to_num(scores.round(_SCORE_DECIMALS), nan=np.inf),
        min(_FROM_EACH_SCREEN, len(scores)),
    )
    near = np.flatnonzero(scores <= np.partition(scores, count - 1)[count - 1])
    return near[np.argsort(scores[near], kind="stable")[:count]]


def _quantiles(table: Floats, weights: Floats, shares: Floats) -> Floats:
    """A share is nudged, so that rounding in the weights cannot decide between two rows."""
    return np.quantile(table, shares + _ROUNDING, axis=0, weights=weights, method="inverted_cdf")


def _log_loss(rows: Rows, shapes: Sequence[Boundary], options: Options) -> float:
    fit = fit_rule(rows, shapes, options)
    chances = fit.probabilities(rows.coordinates)[np.arange(len(rows)), rows.codes]
    return float(np.average(-np.log(chances), weights=rows.weights.values))


def _straight_screen(table: Floats, is_member: Bools, weights: Floats) -> Floats:
    """Return the share of the label's variance that a plane on each pair explains."""
    low, high = _quantiles(table, weights, np.array([_WINSORISED, 1 - _WINSORISED]))
    z = np.column_stack([np.where(low < high, table.clip(low, high), table), is_member])
    z = (z - np.average(z, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
    z /= np.linalg.norm(z, axis=0)
    correlations = z.T @ z
    i, j = np.triu_indices(table.shape[1], 1)
    a, b, mutual = correlations[i, -1], correlations[j, -1], correlations[i, j]
    explained: Floats = (a * a + b * b - 2 * a * b * mutual) / (1 - mutual**2 + _ROUNDING)
    return explained


def _curved_screen(table: Floats, is_member: Bools, weights: Floats) -> Floats:
    """Return the log loss of predicting each label from those before it in its cell of a grid.

    It sees any shape, even a ring or a chequerboard that neither column shows alone.
    """
    total, columns = weights.sum(), table.shape[1]
    bins = int(np.clip(np.sqrt(total / _ROWS_IN_A_CELL), 2, _MOST_BINS))
    edges = _quantiles(table, weights, np.arange(1, bins) / bins)
    ranks = (edges[..., None] < table.T).sum(axis=0, dtype=np.uint8)
    are_counts = total <= _MOST_TABULATED and not (weights % 1).any()
    kind = np.float32 if are_counts else np.float64
    evidence_of = _tabulated_evidence(int(total)) if are_counts else _cell_evidence
    sides = [(ranks[:, own], weights[own].astype(kind)) for own in (is_member, ~is_member)]
    evidence, width = np.zeros((columns, columns)), _BINS_AT_ONCE // bins
    for start in range(0, columns, width):
        block, later = slice(start, start + width), slice(start, None)
        members, others = (_cell_counts(own[block], own[later], bins, each) for own, each in sides)
        cells = evidence_of(members, others).reshape(bins, -1, bins, columns - start)
        evidence[block, later] = cells.sum(axis=(0, 2))
    return np.asarray(-evidence[np.triu_indices(columns, 1)] / total)


def _cell_counts(first: Array, second: Array, bins: int, weights: Array) -> Array:
    """Return the weight in each bin of some columns and each bin of others, by a matrix product."""
    counts = np.zeros((bins * len(first), bins * len(second)), weights.dtype)
    levels = np.arange(bins, dtype=first.dtype)[:, None, None]
    for start in range(0, len(weights), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        left, right = (
            (ranks[:, rows] == levels).reshape(bins * len(ranks), -1).astype(weights.dtype)
            for ranks in (first, second)
        )
        counts += (left * weights[rows]) @ right.T
    return counts


def _cell_evidence(members: Array, others: Array) -> Floats:
    """Return the log of the chance of a cell's labels, under Jeffreys's prior for their rate."""
    from scipy.special import gammaln

    both = gammaln(members + 1 / 2) + gammaln(others + 1 / 2)
    return np.asarray(both - gammaln(members + others + 1) - np.log(np.pi))


def _tabulated_evidence(most: int) -> Callable[[Array, Array], Floats]:
    """Return `_cell_evidence` for whole counts, which is far quicker to look up."""
    from scipy.special import gammaln

    counts = np.arange(most + 1)
    of_part, of_whole = gammaln(counts + 1 / 2), gammaln(counts + 1) + np.log(np.pi)

    def evidence(members: Array, others: Array) -> Floats:
        members, others = members.astype(np.intp), others.astype(np.intp)
        return np.asarray(of_part[members] + of_part[others] - of_whole[members + others])

    return evidence
