"""A lookup table that gives a point's events to within a known error, with no root finding."""

from dataclasses import dataclass

import numpy as np

from hotpot_core.angle.outline import Edge
from hotpot_core.angle.points import Points
from hotpot_core.angle.sweep import QUANTUM, TURN
from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair

#: The share of rows that may be left to the plain method so that the rest are sharper.
_DOUBTFUL_SHARE = 0.005
#: No event is placed further than this many bins from its true angle, so each run has a margin.
_MARGIN = 5
UNCROSSED, COVERED, DOUBTFUL, RUNS = range(1, 5)
#: arctan(t)/t as a polynomial in t**2, through Chebyshev's nodes.
_NODES = np.cos(np.pi * (np.arange(8) + 0.5) / 16)
_ARCTAN = np.linalg.solve(np.vander(_NODES**2), np.arctan(_NODES) / _NODES).tolist()


@dataclass(frozen=True, eq=False)
class Rings:
    """Thin rings, in each of which every crossing's psi is linear in the log of the radius.

    The k-th crossing's events fall in ``bins`` bins from angle ``origins[k]``. Rings and bins
    cover only where the bulk of the points lie, so an outlier costs them no resolution.
    Past those bins come three more runs as long: for rows with no k-th crossing, for rows
    whose whole circle is inside, and for doubtful rows, which the table cannot place.
    """

    log_squares: Pair
    phis: Pair
    intercepts: Array
    slopes: Array
    origins: Floats
    bins: int
    bin_width: float
    #: An event lies within this angle of the middle of its bin.
    error: float

    def bins_of(self, points: Points) -> list[Ints]:
        """Return each row's bin for each crossing."""
        with np.errstate(over="ignore"):
            x, y = (points.scaled(axis, self.slopes.dtype.type) for axis in (0, 1))
        phi = polar_angle(x, y)
        place = _place(x, y, self.log_squares, self.slopes.shape[1])
        ring = place.astype(np.intp)
        if self.phis[0] > -np.pi or self.phis[1] < np.pi:
            ring[(phi < self.phis[0]) | (phi > self.phis[1])] = 0  # ring 0 is doubtful
            phi = phi.clip(*self.phis)
        phi *= 1 / self.bin_width
        found = []
        for intercepts, slopes in zip(self.intercepts, self.slopes, strict=True):
            angle = slopes.take(ring, mode="clip")
            angle *= place
            angle += intercepts.take(ring, mode="clip")
            angle += phi
            found.append(angle.astype(np.intp))
        return found


def polar_angle(x: Array, y: Array) -> Array:
    """Return arctan2(y, x). Without AVX-512, NumPy's would be a third of a whole fit.

    In single precision it is right to 1e-6, except at the origin and at infinity.
    """
    if x.dtype != np.float32:
        return np.asarray(np.arctan2(y, x))
    across, up = np.abs(x), np.abs(y)
    with np.errstate(all="ignore"):
        tangent = np.fmin((across - up) / (across + up), 1)  # of the angle short of a diagonal
    square = tangent * tangent
    angle = square * _ARCTAN[0]
    for coefficient in _ARCTAN[1:-1]:
        angle += coefficient
        angle *= square
    angle += _ARCTAN[-1]
    angle *= tangent
    angle += np.pi / 4
    return np.asarray(np.copysign(np.pi / 2 - np.copysign(angle, x), y))


def tabulate(points: Points, edge: Edge) -> Rings | None:
    """Return the table, or None if it would place no event."""
    # With random labels the score wanders by sqrt(n), and the bins must be finer than that.
    resolution = int(max(24 * len(points) ** 0.5, 6 * len(points) ** 0.6)) + 256
    count = resolution // 16
    sample = points[:: len(points) // 4096 + 1].plane
    sample = sample[(np.abs(sample) > 1e-150) & (np.abs(sample) < 1e150)]
    if not len(sample):
        return None
    log_squares, phis = _bulk(2 * np.log(np.abs(sample))), _bulk(np.angle(sample))
    psi, is_covered, errors = _crossings(edge, log_squares, count)
    is_spread_out = phis[1] - phis[0] > 1 and max(np.abs(log_squares)) < 60
    kind = np.float32 if is_spread_out else np.float64
    errors += np.finfo(kind).eps * _roundings(psi, log_squares)
    seen = errors[_place(sample.real.copy(), sample.imag, log_squares, count).astype(int)]
    is_crossed = ~np.isnan(psi[:, :-1]) & np.isfinite(errors)
    if not (is_crossed.any() and np.isfinite(seen).any()):
        return None
    error = float(np.quantile(seen[np.isfinite(seen)], 1 - _DOUBTFUL_SHARE))
    ends = np.array([psi[:, :-1], psi[:, 1:]])
    least = ends.min(axis=(0, 2), where=is_crossed, initial=np.inf)
    most = ends.max(axis=(0, 2), where=is_crossed, initial=-np.inf)
    span = phis[1] - phis[0] + (most - least).max()
    width = max(min(span, TURN) / resolution, QUANTUM)
    error = min(max(error, width / 8), (_MARGIN - 1) * width)
    bins = int(span / width) + 2 * _MARGIN + 2
    origins = np.where(most >= least, phis[0] - most - _MARGIN * width, 0)

    is_placed = is_crossed & (errors <= error)
    slopes = np.where(is_placed, -np.diff(psi) / width, 0)
    placed = -(psi[:, :-1] + origins[:, None]) / width - slopes * np.arange(count)
    unplaced = np.where(errors <= error, np.where(is_covered, COVERED, UNCROSSED), DOUBTFUL) * bins
    unplaced = unplaced + _MARGIN - phis[0] / width
    intercepts = np.where(is_placed, placed, unplaced)
    lines = (intercepts.astype(kind), slopes.astype(kind))
    return Rings(log_squares, phis, *lines, origins, bins, width, width / 2 + error + QUANTUM)


def _roundings(psi: Floats, log_squares: Pair) -> Floats:
    """Bound each ring's float error, in epsilons: from phi, and from its number times its slope."""
    low, high = log_squares
    rings = (psi.shape[1] - 1) * (1 + (1 + max(abs(low), abs(high))) / (high - low))
    return np.asarray(8 * (TURN + rings * np.nan_to_num(np.abs(np.diff(psi))).max(axis=0)))


def _bulk(values: Floats) -> Pair:
    """Return a range that leaves out only stragglers."""
    tail = len(values) // 1500
    low, high = np.sort(values)[[tail, -1 - tail]].tolist()
    room = 0.05 * (high - low) + 1e-12
    return low - room, high + room


def _place(x: Array, y: Array, log_squares: Pair, count: int) -> Array:
    """Return the ring number, with its fraction. This overwrites x."""
    with np.errstate(all="ignore"):
        x *= x
        x += y * y
        np.log(x, out=x)
    x -= log_squares[0]
    x *= count / (log_squares[1] - log_squares[0])
    return x.clip(0, count - 1, out=x)


def _crossings(edge: Edge, log_squares: Pair, count: int) -> tuple[Array, Bools, Floats]:
    """Return psi for each crossing at each ring's edges, the covered rings, and their errors."""
    radii = np.exp(np.linspace(*log_squares, 2 * count + 1) / 2)
    circle, angles, _, is_covered = edge.crossings(radii)
    order = np.argsort(circle, kind="stable")
    circle = circle[order]
    layer = np.arange(len(circle)) - np.searchsorted(circle, circle)
    psi = np.full((layer.max(initial=1) + 1, len(radii)), np.nan)
    psi[layer, circle] = angles[order]
    edges, middles = psi[:, ::2], psi[:, 1::2]

    # Measure the straight lines against the exact middles and against every node of the track.
    errors = np.nan_to_num(np.abs((edges[:, :-1] + edges[:, 1:]) / 2 - middles)).max(axis=0)
    node_radii, node_angles, turning_radii = edge.landmarks()
    place, turns = (
        _place(r.copy(), 0 * r, log_squares, count) for r in (node_radii, turning_radii)
    )
    ring = place.astype(int)
    lines = edges[:, ring] + (place - ring) * np.diff(edges)[:, ring]
    misses = np.nan_to_num(np.abs(lines - node_angles), nan=np.inf)
    np.maximum.at(errors, ring, misses.min(axis=0))

    # Where the radius turns, crossings appear or vanish. The end rings catch all beyond them.
    unsure = np.concatenate([turns - 1, turns, turns + 1, [0, count - 1]])
    errors[unsure.astype(int).clip(0, count - 1)] = np.inf
    changes = np.diff(2 * np.isnan(psi).sum(axis=0) + is_covered) != 0
    errors[changes[::2] | changes[1::2]] = np.inf
    return edges, is_covered[1::2], 3 * errors
