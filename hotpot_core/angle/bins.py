"""The linear-time path: bin the events, and solve only those that may border the best arc."""

from dataclasses import replace
from functools import reduce
from operator import iadd

import numpy as np

from hotpot_core.angle.outline import Edge
from hotpot_core.angle.points import Points
from hotpot_core.angle.rings import COVERED, DOUBTFUL, RUNS, Rings, tabulate
from hotpot_core.angle.sweep import TURN, Arcs, Events, all_arcs, events, swept, wrapped
from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair, chunks, in_halves

_BLOCK = 64


def contending_arcs(points: Points, edge: Edge) -> Arcs:
    """Return arcs that are exact wherever the score may be best, and below the best elsewhere."""
    rings = tabulate(points, edge)
    if rings is None:
        return all_arcs(_merged(points), edge)
    marks = np.empty((len(rings.origins), len(points)), np.uint16)
    tally, doubtful = _tally(points, rings, marks)
    layer, slot = np.divmod(np.flatnonzero(tally.sum(axis=0)[:, : rings.bins] > 0), rings.bins)
    if not len(slot):
        return all_arcs(_merged(points), edge)
    # Crossings alternate inwards and outwards, which take a row above and below in turn.
    gain_cells, loss_cells = (
        (side * len(marks) + layer) * tally.shape[2] + slot for side in (layer & 1, ~layer & 1)
    )
    middles = rings.origins[layer] + (slot + 0.5) * rings.bin_width
    net = points.class_weights[1] - points.class_weights[0]

    def binned(tally: Array, net: float) -> tuple[Events, Floats]:
        """Return each bin as one event, and the gains that it holds."""
        gains, losses = tally.take(gain_cells), tally.take(loss_cells)
        negative, positive = tally[:, 0, COVERED * rings.bins :].sum(axis=1)
        base = net * edge.pivot_is_below + positive - negative
        return wrapped(base, middles, gains - losses), gains

    hard = _merged(points[doubtful])
    (rough, gains), exact = binned(tally, net - hard.votes.sum()), events(hard, edge)
    gains = np.concatenate([gains, exact.steps.clip(min=0)])
    matters = _may_border_best(rough + exact, gains, rings.error, points.class_weights)[: len(slot)]

    is_wanted = np.zeros((len(marks), RUNS * rings.bins), bool)
    is_wanted[layer[matters], slot[matters]] = True
    chosen = _select(points, rings, marks, is_wanted)
    del marks
    near = _merged(points[np.concatenate([doubtful, chosen])])
    exact += events(_merged(points[chosen]), edge)
    others, _ = binned(tally - _tally(near, rings)[0], net - near.votes.sum())
    # Every row of a bin that matters is now exact, so the bin itself must not cut an arc in two.
    is_left = ~matters & (others.steps != 0)
    return swept(near, exact, Events(others.opening, others.angles[is_left], others.steps[is_left]))


def _tally(points: Points, rings: Rings, marks: Array | None = None) -> tuple[Array, Ints]:
    """Return the weight by class, crossing and bin, and the rows that the table cannot place."""
    kind = np.int32 if points.weights is None else float

    def count(parts: list[slice]) -> tuple[Array, Ints]:
        tally = np.zeros((len(rings.origins), 2 * RUNS * rings.bins), kind)
        doubtful = [np.empty(0, np.intp)]
        for rows in parts:
            chunk = points[rows]
            weights = np.ones(len(chunk), kind) if chunk.weights is None else chunk.weights
            found = rings.bins_of(chunk)
            doubtful.append(rows.start + np.flatnonzero(found[0] >= DOUBTFUL * rings.bins))
            for layer, bins in enumerate(found):
                if marks is not None:
                    marks[layer, rows] = bins  # the low 16 bits: enough to find the row again
                bins <<= 1
                bins += chunk.is_positive
                np.add.at(tally[layer], bins, weights)
        return tally, np.concatenate(doubtful)

    tallies, doubtful = zip(*in_halves(count, len(points)), strict=True)
    tally = reduce(iadd, tallies)
    by_class = tally.reshape(len(tally), -1, 2)[:, : DOUBTFUL * rings.bins].transpose(2, 0, 1)
    return by_class.astype(float, order="C"), np.concatenate(doubtful)


def _may_border_best(binned: Events, gains: Floats, error: float, class_weights: Pair) -> Bools:
    """Return the events near which the best case reaches the worst case of some angle."""
    order = np.argsort(binned.angles, kind="stable")
    angles = binned.angles[order]
    # Repeat the ends, so that windows wrap round.
    head, tail = np.searchsorted(angles, [2 * error, TURN - 2 * error])
    around = np.concatenate([angles[tail:] - TURN, angles, angles[:head] + TURN])
    extended = np.concatenate([order[tail:], order, order[:head]])
    opening = binned.opening - binned.steps[order[tail:]].sum()
    gained = opening + np.concatenate([[0], np.cumsum(gains[extended])])
    lost = np.concatenate([[0], np.cumsum((gains - binned.steps)[extended])])

    def bounds(start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """Return the worst and best case, for either class below, between two angles."""
        surely, perhaps = np.searchsorted(around, [start - error, end + error])
        least, most = gained[surely] - lost[perhaps], gained[perhaps] - lost[surely]
        return np.maximum(first + least, second - most), np.maximum(first + most, second - least)

    first, second = class_weights
    running = (gained - lost)[len(order) - tail + 1 :][: len(order)]
    peaks = angles[[running.argmax(), running.argmin()]]
    assured = bounds(peaks, peaks)[0].max() - 1e-9 * (first + second)
    # Whole blocks of events first, since most are nowhere near.
    starts = np.arange(0, len(order), _BLOCK)
    ends = np.minimum(starts + _BLOCK, len(order)) - 1
    is_live = bounds(angles[starts] - error, angles[ends] + error)[1] >= assured
    live = np.flatnonzero(np.repeat(is_live, _BLOCK)[: len(order)])
    matters = np.zeros(len(order), bool)
    matters[order[live]] = bounds(angles[live] - error, angles[live] + error)[1] >= assured
    return matters


def _select(points: Points, rings: Rings, marks: Array, is_wanted: Bools) -> Ints:
    """Return the rows that have an event in a wanted bin."""
    layer, slot = np.divmod(np.flatnonzero(is_wanted), is_wanted.shape[1])
    is_marked = np.zeros((len(marks), 1 << 16), bool)
    is_marked[layer, slot % (1 << 16)] = True

    def any_in(tables: Bools, indices: Array | list[Ints]) -> Bools:
        return reduce(np.logical_or, map(np.take, tables, indices))

    parts = chunks(len(points))
    rows = np.concatenate([p.start + np.flatnonzero(any_in(is_marked, marks[:, p])) for p in parts])
    kept = (rows[p][any_in(is_wanted, rings.bins_of(points[rows[p]]))] for p in chunks(len(rows)))
    return np.concatenate([rows[:0], *kept])


def _merged(points: Points) -> Points:
    """Merge most repeated rows into weights, so that each is solved once.

    np.unique would sort, which makes a fit to rounded data several times slower. Here each row
    looks for its twin in one slot of a table, chosen by multiplicative (Fibonacci) hashing.
    """
    odd, holder = np.uint64(0x9E3779B97F4A7C15), np.empty(1 << 16, np.intp)
    weights = np.empty(len(points))
    for part in chunks(len(points)):
        chunk = points[part]
        a, b = (column.view(np.uint64) for column in chunk.columns)
        key = (((a >> 29 ^ a) * odd + (b >> 31 ^ b) + chunk.is_positive) * odd >> 48).view(np.int64)
        rows = np.arange(len(chunk))
        holder[key] = rows
        twin = holder[key]
        is_same = (a[twin] == a) & (b[twin] == b) & (chunk.is_positive[twin] == chunk.is_positive)
        weights[part] = np.bincount(np.where(is_same, twin, rows), chunk.weights, len(chunk))
    merged = replace(points, weights=weights)
    return merged if weights.all() else merged[weights > 0]
