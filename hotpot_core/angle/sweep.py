"""Turn the curve once round, keeping count of the votes below it."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from hotpot_core.angle.points import Points
from hotpot_core.angle.track import Track
from hotpot_core.arrays import Curve, Floats

TURN = 2 * np.pi
#: Events are rounded to this many radians, so that those which coincide do so exactly.
QUANTUM = 2.0**-45
#: An arc narrower than this is recounted before it is believed.
_NARROW = 1e-6
_MOST_RECOUNTS = 20


@dataclass(frozen=True, eq=False)
class Events:
    """The score just before angle 0, and the angles in [0, 2 pi] at which it steps.

    The score is the weight of the second class below the curve less that of the first.
    """

    opening: float
    angles: Floats
    steps: Floats

    def __add__(self, other: "Events") -> "Events":
        angles, steps = np.append(self.angles, other.angles), np.append(self.steps, other.steps)
        return Events(self.opening + other.opening, angles, steps)


@dataclass(frozen=True, eq=False)
class Arcs:
    """Arcs of angle, in radians, on each of which the score is constant."""

    starts: Floats
    ends: Floats
    scores: Floats
    #: The rows that were solved exactly, and the part of each score that is due to the rest.
    points: Points
    carried: Floats


class Choice(NamedTuple):
    """The best angle in degrees, the class it puts below, and the weight it gets right."""

    angle: float
    second_is_below: bool
    correct: float


def events(points: Points, track: Track) -> Events:
    """Return when each point changes side.

    A point at polar angle phi does so at t = phi - psi, for each polar angle psi at which the
    curve meets its circle: it comes below if the curve is heading outwards there.
    """
    z, votes = points.plane, points.votes
    row, psi, way = track.crossings(np.abs(z))
    return wrapped(votes.sum() * track.pivot_is_below, np.angle(z)[row] - psi, way * votes[row])


def wrapped(base: float, angles: Floats, steps: Floats) -> Events:
    """Bring events into one turn. Those moved by a turn have already happened, or not yet.

    That gives every point's side at the start, with no second look at the curve.
    """
    turns = np.floor(angles / TURN)
    return Events(float(base - (steps * turns).sum()), angles - TURN * turns, steps)


def all_arcs(points: Points, track: Track, others: Events | None = None) -> Arcs:
    """Return the score at every angle: the running sum of the sorted events."""
    others = others or Events(0.0, np.empty(0), np.empty(0))
    every = others + events(points, track)
    if not len(every.angles):
        every += Events(0.0, np.array([np.pi]), np.zeros(1))
    order = np.argsort(every.angles)
    starts, steps = (every.angles[order] / QUANTUM).round() * QUANTUM, every.steps[order]
    ends = np.append(starts[1:], starts[0] + TURN)
    carried = others.opening + np.cumsum(steps * (order < len(others.steps)))
    return Arcs(starts, ends, every.opening + np.cumsum(steps), points, carried)


def best_arc(arcs: Arcs, curve: Curve, points: Points) -> Choice:
    """Return the middle of the widest best arc."""
    first, second = points.class_weights
    tolerance = 1e-12 * (first + second)

    def rated(angle: float, arc: int, recount: bool) -> Choice:
        score = arcs.carried[arc] + arcs.points.score(curve, angle) if recount else arcs.scores[arc]
        straight, swapped = float(first + score), float(second - score)
        return Choice(angle, straight >= swapped - tolerance, max(straight, swapped))

    def better(old: Choice, new: Choice) -> Choice:
        return new if new.correct > old.correct + tolerance else old

    widths = arcs.ends - arcs.starts
    correct = np.maximum(first + arcs.scores, second - arcs.scores)
    # A sliver no wider than the rounding in far-off data, as near 1e9, is an accident of units.
    blur = min(1e-14 * np.abs(np.divide(points.centre, points.scale)).max(), 0.05 / len(points))
    correct[widths < max(blur, QUANTUM / 2)] = -np.inf
    best = Choice(0.0, True, -np.inf)
    for attempt in count():
        if attempt == _MOST_RECOUNTS:  # rounding rules these slivers, so give up on them
            correct[widths < _NARROW] = -np.inf
        if best.correct >= correct.max() - tolerance:
            break
        tied = np.flatnonzero(correct >= correct.max() - tolerance)
        middles = _degrees(arcs.starts[tied] + widths[tied] / 2, widths[tied])
        is_swapped = first + arcs.scores[tied] < correct[tied] - tolerance
        # Arcs of all but equal width, as mirror images are, tie; the nearest to upright wins.
        widest = widths[tied][is_swapped == is_swapped.min()].max()
        is_narrower = widths[tied] < widest * (1 - 1e-3)
        ranks = (-middles, np.abs(middles).round(2), is_narrower, is_swapped)
        winner = np.lexsort(ranks)[0]
        arc = int(tied[winner])
        best = better(best, rated(float(middles[winner]), arc, widths[arc] < _NARROW))
        correct[arc] = -np.inf
    # After scaling, whether a row lies exactly on the curve would be such an accident too.
    if (points.centre, points.scale) == ((0, 0), (1, 1)):
        for angle, arc in _shared_round_angles(arcs):
            best = better(best, rated(angle, arc, recount=True))
    return best


def _shared_round_angles(arcs: Arcs) -> list[tuple[float, int]]:
    """Return the multiples of 15 degrees where events coincide, each with an arc beside it.

    There, rows of a grid can lie exactly on the curve and all count as below, which may beat
    both neighbouring arcs. At other angles floating point cannot hold such a tie.
    """
    slivers = np.flatnonzero(arcs.ends - arcs.starts < _NARROW)
    steps = arcs.starts[slivers] / np.radians(15)
    is_round = np.abs(steps - steps.round()) < _NARROW
    multiples, first = np.unique(steps[is_round].round(), return_index=True)
    angles = 180 - (180 - 15 * multiples) % 360
    return list(zip(angles.tolist(), slivers[is_round][first].tolist(), strict=True))


def _degrees(radians: Floats, widths: Floats) -> Floats:
    """Return angles in (-180, 180], without the last digits' noise where an arc has room."""
    degrees = 180 - (180 - np.degrees(radians)) % 360
    degrees = np.where(widths < _NARROW, degrees, degrees.round(8) + 0.0)
    return np.where(degrees <= -180, 180.0, degrees)
