"""The linear-time path: bound the score in bins of angle, and solve only those that can win."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hotpot_core.angle.points import Points
from hotpot_core.angle.rings import SLOTS, Rings, tabulate, zero_bin
from hotpot_core.angle.sweep import TURN, Arcs, all_arcs, events
from hotpot_core.angle.track import Track
from hotpot_core.arrays import Array, Bools, Floats, Ints, chunks, in_chunks, in_shares


def contending_arcs(points: Points, track: Track) -> Arcs:
    """Return exact arcs among which are all the best ones."""
    bins = 1 << int(np.clip(np.log2(len(points)) - 3, 10, 16))
    rings = tabulate(points, track, bins)
    if rings is None:
        return all_arcs(points, track)
    zero = zero_bin(track, bins)
    placed = np.empty((len(rings.offsets), len(points)), np.uint16)
    shares = in_shares(lambda run: _tally(points, rings, run, placed), len(points))
    opening, gains, losses = _fold(sum(tally for tally, _ in shares), bins, zero)
    doubtful = np.concatenate([rows for _, rows in shares])

    first, second = points.class_weights
    hard = points[doubtful]
    start, angles, steps = events(hard, track)
    opening += (second - first - hard.votes.sum()) * track.pivot_is_below
    hard_bins = _bin(angles, bins) % bins
    alive = _can_win(
        opening + start,
        gains + np.bincount(hard_bins, steps.clip(min=0), bins),
        losses - np.bincount(hard_bins, steps.clip(max=0), bins),
        rings.error,
        (first, second),
    )

    # A row matters if one of its events may truly fall in a live bin.
    is_near = np.tile(np.roll(_window(alive, rings.error) > 0, zero), (1 << 16) // bins)
    rows = np.union1d(doubtful, _select(placed, is_near))
    del placed
    near = points[rows]
    near_tally, _ = _tally(near, rings, chunks(0, len(near)))
    near_opening, near_gains, near_losses = _fold(near_tally, bins, zero)
    near_opening += (near.votes.sum() - hard.votes.sum()) * track.pivot_is_below
    # The other rows stand still throughout a live bin, so there their binned score is exact.
    carried = opening - near_opening + np.cumsum(gains - losses - near_gains + near_losses)

    arcs = all_arcs(_merged(near), track)
    starts, ends = _bin(arcs.starts, bins), _bin(arcs.ends, bins)
    dead_before = np.concatenate([[0], np.cumsum(np.tile(~alive, 3))])
    carried = carried[starts % bins]
    arcs = replace(arcs, scores=arcs.scores + carried, carried=carried)
    return arcs.only(dead_before[ends + 1] == dead_before[starts])


def _tally(
    points: Points, rings: Rings, run: Iterator[slice], placed: Array | None = None
) -> tuple[Array, Ints]:
    """Return the weight in each slot, and the rows that the table cannot place."""
    tally = np.zeros(SLOTS * rings.bins, np.int32 if points.weights is None else float)
    doubtful = [np.empty(0, np.intp)]
    for rows in run:
        chunk = points[rows]
        weights = np.ones(len(chunk), np.int32) if chunk.weights is None else chunk.weights
        slots = rings.slots(chunk)
        for k, slot in enumerate(slots):
            np.add.at(tally, slot, weights)
            if placed is not None:
                placed[k, rows] = slot
        doubtful.append(rows.start + np.flatnonzero(rings.is_doubtful(slots)))
    return tally[: 4 * rings.bins], np.concatenate(doubtful)


def _fold(tally: Array, bins: int, zero: int) -> tuple[float, Floats, Floats]:
    """Wrap a tally onto one turn, counting the whole turns as `events` does."""
    zones = tally.reshape(2, 2 * bins).astype(float)
    turns = (np.arange(2 * bins) - zero) // bins
    gains, losses = np.roll(zones[:, :bins] + zones[:, bins:], -zero, axis=1)
    return -float(((zones[0] - zones[1]) * turns).sum()), gains, losses


def _can_win(
    opening: float, gains: Floats, losses: Floats, error: int, class_weights: tuple[float, float]
) -> Bools:
    """Return the bins whose best case reaches some bin's worst case."""
    first, second = class_weights
    # Events more than `error` bins back have surely happened; those within it may have.
    sure = np.roll(opening + np.cumsum(gains - losses), error + 1)
    most, least = sure + _window(gains, error), sure - _window(losses, error)
    assured = max(first + least.max(), second - most.min())
    alive = np.maximum(first + most, second - least) >= assured - 1e-9 * (first + second)
    return _window(alive, 1) > 0  # an arc may end exactly on a bin's edge


def _window(values: Array, reach: int) -> Floats:
    """Return the sum of each bin and those within ``reach`` of it, round the circle."""
    total = np.cumsum(np.concatenate([values[-reach - 1 :], values, values[:reach]]), dtype=float)
    return total[2 * reach + 1 :] - total[: len(values)]


def _select(placed: Array, is_near: Bools) -> Ints:
    def in_chunk(rows: slice) -> Ints:
        return rows.start + np.flatnonzero(is_near.take(placed[:, rows]).any(axis=0))

    return np.concatenate(in_chunks(in_chunk, placed.shape[1]))


def _merged(points: Points) -> Points:
    """Merge most repeated rows into weights, by hashing, so that each is solved once."""
    first, second = (column.view(np.uint64) for column in points.columns)
    odd = np.uint64(0x9E3779B97F4A7C15)
    key = ((first >> 29 ^ first) * odd + (second >> 31 ^ second) + points.is_second) * odd >> 48
    rows, holder = np.arange(len(points)), np.empty(1 << 16, np.intp)
    holder[key] = rows
    twin = holder[key]
    is_same = (first[twin] == first) & (second[twin] == second)
    twin = np.where(is_same & (points.is_second[twin] == points.is_second), twin, rows)
    keep = twin == rows
    weights = np.bincount(twin, points.weights, len(points))[keep].astype(float)
    return replace(points[keep], weights=weights)


def _bin(angles: Floats, bins: int) -> Ints:
    return (angles * (bins / TURN)).astype(np.intp)
