"""A lookup table that places a point's events to within a known number of angle bins."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hotpot_core.angle.points import Points
from hotpot_core.angle.sweep import TURN
from hotpot_core.angle.track import DEPTH, SLACK, Track
from hotpot_core.arrays import Array, Bools, Floats, Ints

_MOST_PIECES = 200
_DOUBTFUL_SHARE = 0.002
#: Covers float32 rounding in arctan2 and in a sum of up to 2**20 bins.
_ROUNDING_BINS = 0.2

# A slot is a place in a tally of SLOTS * bins. Each of these zones spans two turns of
# phi - psi, so that whole turns can be counted. Gains and losses use the first two.
_ZONE = 2
_UNUSED, _DOUBTFUL = 2 * _ZONE, 4 * _ZONE
SLOTS = 6 * _ZONE


@dataclass(frozen=True, eq=False)
class Rings:
    """The curve's crossings with thin rings about the pivot.

    A ring's number is the leading bits of the float32 squared radius. So rings are spaced
    logarithmically at no cost, and an outlier takes no resolution from the rest.
    """

    bins: int
    #: An event's true bin is within this many of the one given.
    error: int
    #: For the k-th crossing along the curve and each ring: what to add to phi, in bins.
    offsets: Array
    unit: float
    first: int
    shift: int

    def slots(self, points: Points) -> list[Ints]:
        """Return each row's slot for each crossing: a gain's in zone 0, a loss's in zone 1."""
        with np.errstate(over="ignore"):
            x, y = (points.scaled(axis, self.unit).astype(np.float32) for axis in (0, 1))
            phi = np.arctan2(y, x)
            x *= x
            x += y * y
        ring = ((x.view(np.int32) >> self.shift) - self.first).astype(np.intp)
        phi *= np.float32(self.bins / TURN)
        # Crossings alternate inwards and outwards, so a row's events alternate loss and gain.
        zone = points.is_second * np.float32(_ZONE * self.bins)
        zoned = (phi + zone, phi + (_ZONE * self.bins - zone))
        return [
            (zoned[k % 2] + offsets.take(ring, mode="clip")).astype(np.intp)
            for k, offsets in enumerate(self.offsets)
        ]

    def is_doubtful(self, slots: list[Ints]) -> Bools:
        """Return which rows the table cannot place, and must be solved in full."""
        return slots[0] >= _DOUBTFUL * self.bins


def tabulate(points: Points, track: Track, bins: int) -> Rings | None:
    """Return the table, or None for a curve that turns too often to gain from one."""
    way = np.diff(track.radii) > 0
    corners = [0, *(np.flatnonzero(way[:-1] != way[1:]) + 1), len(way)]
    unit, shift = track.typical, 28 - int(np.log2(bins))
    span = np.float32([1 / DEPTH, min(DEPTH, 1.001 * points.reach / unit)]) ** 2
    first, last = (span.view(np.int32) >> shift).tolist()
    squares = (np.arange(first, last + 2, dtype=np.int32) << shift).view(np.float32)
    edges = unit * np.sqrt(squares.astype(float))
    inner, outer = edges[:-1] * (1 - SLACK), edges[1:] * (1 + SLACK)
    if np.count_nonzero(track.radii[corners] < outer[-1]) > _MOST_PIECES:
        return None

    psi = track.polar_angle(track.nodes)
    crossings, spread = np.zeros(len(inner), int), np.zeros(len(inner))
    layers: list[Array] = []
    for start, stop in pairwise(corners):
        outwards = slice(None, None, 1 if way[start] else -1)
        radii, angles = track.radii[start : stop + 1][outwards], psi[start : stop + 1][outwards]
        touched = slice(
            np.searchsorted(outer, radii[0]), np.searchsorted(inner, radii[-1], "right")
        )
        inside = slice(np.searchsorted(inner, radii[0], "right"), np.searchsorted(outer, radii[-1]))
        spread[touched.start : inside.start] = spread[inside.stop : touched.stop] = np.inf
        if inside.start >= inside.stop:
            continue
        low, high = _extremes(radii, angles, inner[inside], outer[inside])
        spread[inside] = np.maximum(spread[inside], (high - low) / 2 + SLACK)
        # psi lies within 3 pi/2 of zero on one side and pi/2 on the other: see polar_angle.
        offset = (1 + track.pivot_is_below * 0.5 - 0.25 - (low + high) / (2 * TURN)) * bins
        depth = crossings[inside]
        for k in range(depth.min(), depth.max() + 1):
            if k == len(layers):
                layers.append(np.full(len(inner), (_UNUSED + 1) * bins, np.float32))
            np.copyto(layers[k][inside], offset, where=depth == k)
        depth += 1
    spread[[0, -1]] = np.inf

    # Rings where the curve runs nearly along the circle would blur all the others.
    sample = np.abs(points[:: len(points) // 4096 + 1].plane)
    seen = spread[np.searchsorted(edges, np.sort(sample)).clip(1, len(inner)) - 1]
    seen = seen[np.isfinite(seen)]
    if not layers or not len(seen):
        return None
    error = int(np.quantile(seen, 1 - _DOUBTFUL_SHARE) * bins / TURN + _ROUNDING_BINS) + 1
    offsets = np.array(layers)
    is_doubtful = spread * bins / TURN + _ROUNDING_BINS > error
    # Next to the seam an offset could carry a row out of its zone.
    is_doubtful |= (np.abs(np.abs(offsets - bins) - bins / 2) < 1).any(axis=0)
    offsets[:, is_doubtful] = (_DOUBTFUL + 1) * bins
    return Rings(bins, error, offsets, unit, first, shift) if error < bins // 8 else None


def zero_bin(track: Track, bins: int) -> int:
    """Return the slot, within a zone, of phi - psi = 0."""
    return bins * (5 if track.pivot_is_below else 3) // 4


def _extremes(radii: Floats, angles: Floats, inner: Floats, outer: Floats) -> tuple[Floats, Floats]:
    """Return the least and greatest polar angle of one monotone piece within each ring."""
    at_inner, at_outer = np.interp(inner, radii, angles), np.interp(outer, radii, angles)
    low, high = np.minimum(at_inner, at_outer), np.maximum(at_inner, at_outer)
    within = (radii >= inner[0]) & (radii <= outer[-1])
    radii, angles = radii[within], angles[within]
    # The rings overlap a little, so a node may lie in two.
    for ring in (np.searchsorted(outer, radii), np.searchsorted(inner, radii, "right") - 1):
        np.minimum.at(low, ring, angles)
        np.maximum.at(high, ring, angles)
    return low, high
