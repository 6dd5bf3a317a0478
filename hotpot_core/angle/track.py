"""Where a curve meets each circle about the pivot. Points are complex numbers here."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hotpot_core.arrays import Array, Bools, Curve, Floats, Ints
from hotpot_core.errors import CurveError

#: The track is equally fine, relative to the radius, from typical/_DEPTH outwards.
_DEPTH = 128
#: A cell is quartered again if the curve leaves its chord by this share of the radius.
_BEND = 5e-5
_STEP = 1 / 64
_QUARTERS = np.array([0.25, 0.5, 0.75])
_MOST_NODES = 1 << 19
_ZOOM = np.linspace(0, 1, 65)


class Crossings(NamedTuple):
    """Each meeting with a circle, and which circles lie wholly inside a condition."""

    circle: Ints
    psi: Floats
    #: +1 where a point comes inside as the shape turns past it, and -1 where it leaves.
    way: Floats
    is_covered: Bools


@dataclass(frozen=True, eq=False)
class Track:
    """Nodes along a curve, so placed that the radius is monotone from each to the next."""

    curve: Curve
    nodes: Array
    radii: Floats
    pivot_is_below: bool
    typical: float

    def polar_angle(self, z: Array) -> Floats:
        """Return polar angles whose 2 pi seam lies on the vertical ray that the curve misses."""
        psi: Floats = np.arctan2(z.imag, z.real)
        way = 1 if self.pivot_is_below else -1
        return psi + way * 2 * np.pi * ((z.real < 0) & (way * psi < 0))

    def crossings(self, radii: Floats) -> Crossings:
        """A point comes below the curve where that is heading outwards."""
        order = np.argsort(radii)
        passed = np.searchsorted(radii[order], self.radii, side="right")
        counts = np.abs(np.diff(passed))
        cell = np.repeat(np.arange(len(counts)), counts)
        first = np.minimum(passed[:-1], passed[1:]) - (np.cumsum(counts) - counts)
        circle = order[first[cell] + np.arange(len(cell))]
        meeting = np.empty(len(cell), complex)
        for start in range(0, len(cell), 8192):  # small enough to stay in cache
            part = slice(start, start + 8192)
            meeting[part] = self._meet(cell[part], radii[circle[part]])
        way = np.sign(np.diff(self.radii))[cell]
        return Crossings(circle, self.polar_angle(meeting), way, np.zeros(len(radii), bool))

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        """Return each node's radius and polar angle, and the radii at which the track turns."""
        way = np.sign(np.diff(self.radii))
        return self.radii, self.polar_angle(self.nodes), self.radii[1:-1][way[:-1] != way[1:]]

    def _meet(self, cell: Ints, radius: Floats) -> Array:
        """Solve |z| = radius in each cell by false position (Anderson and Bjorck's variant)."""
        old, new = self.nodes[cell], self.nodes[cell + 1]
        old_miss, new_miss = self.radii[cell] - radius, self.radii[cell + 1] - radius
        found, unsolved, weight = np.empty_like(old), np.arange(len(cell)), np.ones(len(cell))
        for _ in range(100):
            found[unsolved] = new + (old - new) * (new_miss / (new_miss - old_miss))
            x = new.real + (old.real - new.real) * (new_miss / (new_miss - weight * old_miss))
            # Once x has run out of digits the curve is vertical, and the chord is all there is.
            going = (np.abs(old.real - new.real) > 2e-15 * np.abs(x)) & (old_miss != 0)
            going &= (np.abs(new_miss) > 1e-15 * (radius + self.typical)) & (x != new.real)
            if not going.all():
                state = (unsolved, radius, x, weight, old, new, old_miss, new_miss)
                unsolved, radius, x, weight, old, new, old_miss, new_miss = (
                    a[going] for a in state
                )
            if not len(unsolved):
                break
            guess = x + 1j * self.curve(x)
            miss = np.abs(guess) - radius
            crossed, damping = (miss > 0) != (new_miss > 0), 1 - miss / new_miss
            weight = np.where(crossed, 1, weight * np.where(damping > 0, damping, 0.5))
            old, old_miss = np.where(crossed, new, old), np.where(crossed, new_miss, old_miss)
            new, new_miss = guess, miss
        return found


def trace(curve: Curve, typical: float, reach: float) -> Track:
    """Follow a curve across the disc of radius ``reach``."""

    def bounded(x: Floats) -> Floats:
        y = curve(x)
        if np.isnan(y).any():
            raise CurveError(f"The curve is not finite at {x[np.isnan(y)][0]:.6g} along its axis.")
        # Outside the disc only the side matters, so even a domain's infinite edge is harmless.
        return y.clip(-2 * reach, 2 * reach)

    core = typical / _DEPTH
    end = np.arcsinh(reach / core)
    half = core * np.sinh(np.linspace(0, end, int(end / _STEP) + 2))
    half[-1] = reach * (1 + 4e-15)
    x = np.concatenate([-half[:0:-1], half])
    nodes = _with_turns(bounded, _refined(bounded, x + 1j * bounded(x), core, reach))
    radii = np.abs(nodes)
    # A circle that just touches the curve then meets it twice, as one a hair larger does.
    radii[1:-1][(radii[1:-1] < radii[:-2]) & (radii[1:-1] <= radii[2:])] *= 1 - 1e-15
    return Track(bounded, nodes, radii, bool(bounded(np.zeros(1))[0] >= 0), typical)


def _refined(curve: Curve, nodes: Array, core: float, reach: float) -> Array:
    """Quarter every cell, and go on quartering those that are long or bent."""
    cells = np.arange(len(nodes) - 1)
    while len(cells) and len(nodes) < _MOST_NODES:
        start, chord = nodes[cells, None], (nodes[cells + 1] - nodes[cells])[:, None]
        inner = start + chord * _QUARTERS
        is_vertical = chord.real < 1e-15 * np.maximum(np.abs(start.real), 1e-10 * core)
        inner.imag = np.where(is_vertical, inner.imag, curve(inner.real.copy()))
        length, nearest = np.abs(chord[:, 0]), np.abs(inner).min(axis=1)
        bend = np.abs(((inner - start) / chord).imag).max(axis=1) * length
        unit = np.maximum(nearest, core)
        is_rough = (bend > _BEND * unit) | (length > 2 * _STEP * unit)
        is_rough &= nearest - length - bend < reach
        nodes = np.insert(nodes, np.repeat(cells + 1, 3), inner.ravel())
        cells = ((cells + 3 * np.arange(len(cells)))[is_rough, None] + np.arange(4)).ravel()
    return nodes


def _with_turns(curve: Curve, nodes: Array) -> Array:
    """Add the exact places where the radius turns from falling to rising, or back."""
    way = np.sign(np.diff(np.abs(nodes)))
    turns = np.flatnonzero((way[:-1] != way[1:]) & (way[:-1] != 0) & (nodes[1:-1] != 0)) + 1
    if not len(turns):
        return nodes
    rows, outward = np.arange(len(turns)), way[turns - 1]
    low, high = nodes[turns - 1].real, nodes[turns + 1].real
    for _ in range(9):
        x = low[:, None] + (high - low)[:, None] * _ZOOM
        window = x + 1j * curve(x)
        best = (outward[:, None] * np.abs(window)).argmax(axis=1)
        low, high = x[rows, np.maximum(best - 1, 0)], x[rows, np.minimum(best + 1, len(_ZOOM) - 1)]
    exact = window[rows, best]
    exact = np.sort(exact[outward * (np.abs(exact) - np.abs(nodes[turns])) > 0])
    return np.insert(nodes, np.searchsorted(nodes.real, exact.real), exact)
