"""Pick the best of the swept arcs, trusting none that rounding could have made."""

from itertools import count
from typing import NamedTuple

import numpy as np

from hotpot_core.angle.outline import Shape
from hotpot_core.angle.points import Points, principal
from hotpot_core.angle.sweep import Arcs
from hotpot_core.arrays import Bools, Floats, Ints

#: An arc narrower than this is recounted before it is believed.
NARROW = 1e-6
_SLIVER = 2e-13
_MOST_RECOUNTS = 20


class Choice(NamedTuple):
    """The best angle in degrees, the class it puts inside, and the weight it gets right."""

    angle: float
    positive_is_inside: bool
    correct: float


def best_arc(arcs: Arcs, shape: Shape, points: Points) -> Choice:
    """Return the middle of the widest best arc."""
    first, second = points.class_weights
    tolerance = 1e-12 * (first + second)

    def better(old: Choice, angle: float, arc: int, recount: bool) -> Choice:
        score = arcs.carried[arc] + arcs.points.score(shape, angle) if recount else arcs.scores[arc]
        straight, swapped = float(first + score), float(second - score)
        new = Choice(angle, straight >= swapped - tolerance, max(straight, swapped))
        return new if new.correct > old.correct + tolerance else old

    widths = arcs.ends - arcs.starts
    correct = np.maximum(first + arcs.scores, second - arcs.scores)
    is_swapped = first + arcs.scores < correct - tolerance
    correct[_are_accidents(widths, points)] = -np.inf
    best = Choice(0.0, True, -np.inf)
    for attempt in count():
        if attempt == _MOST_RECOUNTS:  # rounding rules these slivers, so give up on them
            correct[widths < NARROW] = -np.inf
        if best.correct >= correct.max() - tolerance:
            break
        angle, arc = _widest(arcs, np.flatnonzero(correct >= correct.max() - tolerance), is_swapped)
        best, correct[arc] = better(best, angle, arc, recount=widths[arc] < NARROW), -np.inf
    # After scaling, whether a row lies exactly on the curve would depend on its units.
    if (points.centre, points.scale) == ((0, 0), (1, 1)):
        for angle, arc in _shared_round_angles(arcs):
            best = better(best, angle, arc, recount=True)
    return best


def _are_accidents(widths: Floats, points: Points) -> Bools:
    """Return the arcs that are there only by rounding, and so would change with the units."""
    far_off = 1e-14 * float(np.abs(np.divide(points.centre, points.scale)).max())
    is_accident = widths <= min(far_off, 0.05 / len(points)) * (far_off > _SLIVER)
    # Events that should coincide leave a lone sliver. In a crowd, slivers are real.
    real = np.flatnonzero(widths > 0)
    slivers = np.flatnonzero(widths[real] < _SLIVER)
    run = np.cumsum(widths[real])
    before, after = (run[(slivers + step).clip(0, len(run) - 1)] - run[slivers] for step in (-9, 9))
    before[slivers < 9], after[slivers >= len(run) - 9] = np.inf, np.inf
    is_accident[real[slivers]] |= np.minimum(np.abs(before), np.abs(after)) > 1e5 * _SLIVER
    return is_accident


def _widest(arcs: Arcs, tied: Ints, is_swapped: Bools) -> tuple[float, int]:
    """Return the middle and the place of the widest tied arc; unswapped, if any is."""
    tied = tied[is_swapped[tied] == is_swapped[tied].min()]
    widths = arcs.ends[tied] - arcs.starts[tied]
    middles = _degrees(arcs.starts[tied] + widths / 2, widths)
    # Of arcs all but equally wide, as mirror images are, the nearest to upright wins.
    is_narrower = widths < widths.max() * (1 - 1e-3)
    winner = np.lexsort((-middles, np.abs(middles).round(2), is_narrower))[0]
    return float(middles[winner]), int(tied[winner])


def _shared_round_angles(arcs: Arcs) -> list[tuple[float, int]]:
    """Return the multiples of 15 degrees where events coincide, each with an arc beside it.

    There, rows of a grid can lie exactly on the curve and all count as below, which may beat
    both neighbouring arcs. At other angles floating point cannot hold such a tie.
    """
    slivers = np.flatnonzero(arcs.ends - arcs.starts < NARROW)
    steps = arcs.starts[slivers] / np.radians(15)
    is_round = np.abs(steps - steps.round()) < NARROW
    multiples, first = np.unique(steps[is_round].round(), return_index=True)
    angles = principal(15 * multiples)
    return list(zip(angles.tolist(), slivers[is_round][first].tolist(), strict=True))


def _degrees(radians: Floats, widths: Floats) -> Floats:
    """Return angles in (-180, 180], without the last digits' noise where an arc has room."""
    degrees = principal(np.degrees(radians))
    degrees = np.where(widths < NARROW, degrees, degrees.round(8) + 0.0)
    return np.where(degrees <= -180, 180.0, degrees)
