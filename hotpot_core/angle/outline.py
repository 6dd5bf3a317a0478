"""Where the edge of a condition meets each circle about the pivot.

Round a circle, each comparison's difference is a function of one angle. Its roots are found,
and those at which the whole condition changes are kept. Corners, holes and separate parts then
need no special care.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from hotpot_core.angle.track import Crossings, Track
from hotpot_core.arrays import Bools, Curve, Floats, Ints
from hotpot_core.errors import CurveError

Field: TypeAlias = Callable[[Floats, Floats], Floats]

_SAMPLES = 256
_MOST_SAMPLES = 1 << 15
#: A circle is sampled again, twice as finely, while its peaks and troughs are closer than this.
_SAMPLES_PER_TURN = 8
_BATCH = 1 << 15
_ZOOM = np.linspace(-1, 1, 9)


@dataclass(frozen=True, eq=False)
class Outline:
    """A condition in the plane: its comparisons' differences, and its whole signed function."""

    differences: Sequence[Field]
    margin: Field
    #: Angles are measured so that a circle with crossings starts outside.
    pivot_is_below: ClassVar[bool] = False

    def crossings(self, radii: Floats) -> Crossings:
        found = [_roots(field, radii, _SAMPLES) for field in self.differences]
        circle, psi = (np.concatenate(parts) for parts in zip(*found, strict=True))
        order = np.lexsort((psi, circle))
        circle, psi = circle[order], psi[order]
        first, last = np.searchsorted(circle, circle), np.searchsorted(circle, circle, "right") - 1
        index = np.arange(len(circle))
        after = np.where(index == last, psi[first] + 2 * np.pi, np.roll(psi, -1))
        holds_after = self._holds(radii[circle], psi / 2 + after / 2)
        changes = holds_after != holds_after[np.where(index == first, last, index - 1)]

        is_covered = self._holds(radii, np.zeros(len(radii)))
        widest = np.lexsort((after - psi, circle))[last]  # the arc least open to rounding
        is_covered[circle] = holds_after[widest]
        circle, psi, holds_after = circle[changes], psi[changes], holds_after[changes]
        is_covered[circle] = False
        # Where a circle starts inside, its first crossing closes its last arc, a turn later.
        psi += 2 * np.pi * ((np.diff(circle, prepend=-1) != 0) & ~holds_after)
        order = np.lexsort((psi, circle))
        return Crossings(circle[order], psi[order], 1.0 - 2 * holds_after[order], is_covered)

    def landmarks(self) -> tuple[Floats, Floats, Floats]:
        """An outline is known only where circles meet it."""
        return np.empty(0), np.empty(0), np.empty(0)

    def _holds(self, radii: Floats, psi: Floats) -> Bools:
        return _on_circles(self.margin, radii, psi) >= 0


#: A curve v = f(u) or a condition, and the same once it is ready to meet circles.
Shape: TypeAlias = Curve | Outline
Edge: TypeAlias = Track | Outline


def is_inside(shape: Shape, u: Floats, v: Floats) -> Bools:
    return shape.margin(u, v) >= 0 if isinstance(shape, Outline) else v <= shape(u)


def _on_circles(field: Field, radii: Floats, psi: Floats) -> Floats:
    u, v = radii * np.cos(psi), radii * np.sin(psi)
    values = field(u, v)
    if np.isnan(values).any():
        raise CurveError("The condition is undefined at places that the data reach as it turns.")
    return values.clip(-1e150, 1e150)


def _roots(field: Field, radii: Floats, samples: int) -> tuple[Ints, Floats]:
    """Return the circle and the angle of each change of sign."""
    step = 2 * np.pi / samples
    # The odd offset keeps samples off the axes, where formulas have their corners.
    grid = -np.pi + step * (np.arange(-1, samples + 1) + 0.3183)
    cells, peaks, crowded = [], [], [np.empty(0, np.intp)]
    for start in range(0, max(len(radii), 1), count := max(1, _BATCH // samples)):
        values = _on_circles(field, radii[start : start + count, None], grid)
        before, here, after = values[:, :-2], values[:, 1:-1], values[:, 2:]
        circle, at = np.nonzero((here > before) != (after > here))
        size = np.abs(here[circle, at])
        change = np.maximum(
            *(np.abs(side[circle, at] - here[circle, at]) for side in (before, after))
        )
        turns = np.bincount(circle, change > 1e-9 * size, len(values))
        is_fine = (turns * _SAMPLES_PER_TURN <= samples) | (samples >= _MOST_SAMPLES)
        crowded.append(start + np.flatnonzero(~is_fine))
        # A peak or trough that stops short of zero may cross it between samples.
        is_short = (here[circle, at] >= 0) != (here[circle, at] > before[circle, at])
        is_suspect = is_fine[circle] & is_short & (size < 4 * change)
        peaks.append((start + circle[is_suspect], grid[1 + at[is_suspect]]))
        circle, at = np.nonzero(((here >= 0) != (after >= 0)) & is_fine[:, None])
        cells.append((start + circle, grid[1 + at], grid[2 + at]))
    circle, middle = (np.concatenate(parts) for parts in zip(*peaks, strict=True))
    across = _across_zero(field, radii[circle], middle, step)
    is_crossed = ~np.isnan(across)
    circle, middle, across = circle[is_crossed], middle[is_crossed], across[is_crossed]
    low = np.where(across < middle, middle - step, middle)
    cells += [(circle, low, across), (circle, across, low + step)]
    circle, low, high = (np.concatenate(parts) for parts in zip(*cells, strict=True))
    psi = (_solved(field, radii[circle], low, high) + np.pi) % (2 * np.pi) - np.pi
    if len(again := np.concatenate(crowded)):
        finer, angles = _roots(field, radii[again], 2 * samples)
        return np.append(circle, again[finer]), np.append(psi, angles)
    return circle, psi


def _across_zero(field: Field, radii: Floats, middle: Floats, step: float) -> Floats:
    """Close in on each peak or trough; return an angle at which the sign differs, or NaN."""
    found, going = np.full(len(radii), np.nan), np.arange(len(radii))
    holds = _on_circles(field, radii, middle) >= 0
    while len(going) and step > 1e-15:
        window = middle[:, None] + step * _ZOOM
        values = _on_circles(field, radii[going, None], window)
        toward = np.where(holds[going, None], values, -values)
        rows, best = np.arange(len(going)), toward.argmin(axis=1)
        is_across = (values[rows, best] >= 0) != holds[going]
        found[going[is_across]] = window[rows, best][is_across]
        may_cross = ~is_across & (toward[rows, best] < np.ptp(toward, axis=1))
        going, middle, step = going[may_cross], window[rows, best][may_cross], step / 4
    return found


def _solved(field: Field, radii: Floats, old: Floats, new: Floats) -> Floats:
    """Narrow each bracket by false position (the Illinois variant), or by halves at a jump."""
    found, going = new.copy(), np.arange(len(radii))
    old_value, new_value = (_on_circles(field, radii, end) for end in (old, new))
    for attempt in range(80):
        if not len(going):
            break
        share = new_value / np.where(new_value == old_value, 1, new_value - old_value)
        # A step of a few floats at least, so that a root met from one side is soon bracketed.
        least = (1e-15 / np.abs(old - new)).clip(max=0.5)
        guess = new + (old - new) * (share.clip(least, 1 - least) if attempt < 16 else 0.5)
        value = _on_circles(field, radii[going], guess)
        crossed = (value >= 0) != (new_value >= 0)
        old, old_value = np.where(crossed, new, old), np.where(crossed, new_value, old_value / 2)
        found[going], new, new_value = guess, guess, value
        is_open = np.abs(new - old) > 2e-15
        going, old, new = going[is_open], old[is_open], new[is_open]
        old_value, new_value = old_value[is_open], new_value[is_open]
    return found
