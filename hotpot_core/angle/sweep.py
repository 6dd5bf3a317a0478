"""Turn the curve once round, keeping count of the votes below it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hotpot_core.angle.points import Points
from hotpot_core.angle.track import Track
from hotpot_core.arrays import Bools, Curve, Floats, Pair

TURN = 2 * np.pi
#: Events closer than this, in radians, are one event: their order is rounding.
_COINCIDENT = 1e-12
#: An arc narrower than this is recounted before it is believed.
_NARROW = 1e-6
_MOST_RECOUNTS = 50


class Events(NamedTuple):
    """The score just before angle 0, and the angles in [0, 2 pi] at which it steps."""

    opening: float
    angles: Floats
    steps: Floats


@dataclass(frozen=True, eq=False)
class Arcs:
    """Arcs of angle, in radians, on each of which the score is constant.

    The score is the weight of the second class below the curve less that of the first.
    ``points`` holds every row that changes side at the end of one of the arcs.
    """

    starts: Floats
    ends: Floats
    scores: Floats
    points: Points
    #: The part of each score that other rows contribute.
    carried: Floats

    def only(self, keep: Bools) -> "Arcs":
        names = ("starts", "ends", "scores", "carried")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})


class Choice(NamedTuple):
    """The best angle in degrees, the class it puts below, and the weight it gets right."""

    angle: float
    second_is_below: bool
    correct: float


def events(points: Points, track: Track) -> Events:
    """Return when each point changes side.

    A point at polar angle phi does so at t = phi - psi, for each polar angle psi at which the
    curve meets its circle: it comes below if the curve is heading outwards there. Counting
    the whole turns in t gives its side at the start, with no second look at the curve.
    """
    z, votes = points.plane, points.votes
    row, psi, way = track.crossings(np.abs(z))
    angles = np.angle(z)[row] - psi
    turns, steps = np.floor(angles / TURN), way * votes[row]
    opening = votes.sum() * track.pivot_is_below - (steps * turns).sum()
    return Events(float(opening), angles - TURN * turns, steps)


def all_arcs(points: Points, track: Track) -> Arcs:
    opening, angles, steps = events(points, track)
    if not len(angles):
        angles, steps = np.array([np.pi]), np.zeros(1)
    order = np.argsort(angles)
    starts = angles[order]
    ends = np.append(starts[1:], starts[0] + TURN)
    return Arcs(starts, ends, opening + np.cumsum(steps[order]), points, np.zeros(len(starts)))


def best_arc(arcs: Arcs, curve: Curve, class_weights: Pair) -> Choice:
    """Return the middle of the widest best arc."""
    first, second = class_weights
    tolerance = 1e-12 * (first + second)

    def rated(angle: float, score: float) -> Choice:
        straight, swapped = first + score, second - score
        return Choice(angle, straight >= swapped - tolerance, max(straight, swapped))

    def recounted(angle: float, arc: int) -> float:
        return float(arcs.carried[arc]) + arcs.points.score(curve, angle)

    widths = arcs.ends - arcs.starts
    correct = np.maximum(first + arcs.scores, second - arcs.scores)
    correct[widths <= _COINCIDENT] = -np.inf
    for _ in range(_MOST_RECOUNTS):
        tied = np.flatnonzero(correct >= correct.max() - tolerance)
        middles = _degrees(arcs.starts[tied] + widths[tied] / 2)
        is_swapped = first + arcs.scores[tied] < correct[tied] - tolerance
        # Rounded, so that mirror-image arcs tie and the nearest to upright wins.
        ranks = (-middles, np.abs(middles).round(7), -widths[tied].round(9), is_swapped)
        winner = np.lexsort(ranks)[0]
        arc, angle = int(tied[winner]), float(middles[winner])
        score = float(arcs.scores[arc]) if widths[arc] > _NARROW else recounted(angle, arc)
        best = rated(angle, score)
        if best.correct >= correct[arc] - tolerance:
            break
        correct[arc] = -np.inf
    for angle, arc in _shared_round_angles(arcs):
        lone = rated(angle, recounted(angle, arc))
        best = lone if lone.correct > best.correct + tolerance else best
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


def _degrees(radians: Floats) -> Floats:
    """Return angles in (-180, 180], without the last digits' noise."""
    degrees = (180 - (180 - np.degrees(radians)) % 360).round(12)
    return np.where(degrees <= -180, 180.0, degrees + 0.0)
