"""Turn the shape once round, keeping count of the votes inside it: for a curve, below it."""

from dataclasses import dataclass

import numpy as np

from hotpot_core.angle.outline import Edge
from hotpot_core.angle.points import Points
from hotpot_core.arrays import Floats, chunks

TURN = 2 * np.pi
#: Events are rounded to this many radians, so that those which coincide do so exactly.
QUANTUM = 2.0**-47


@dataclass(frozen=True, eq=False)
class Events:
    """The score just before angle 0, and the angles in [0, 2 pi] at which it steps.

    The score is the weight of the positive class inside less that of the negative.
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


def events(points: Points, edge: Edge) -> Events:
    """Return when each point changes side.

    A point at polar angle phi does so at t = phi - psi, for each polar angle psi at which the
    edge meets its circle.
    """
    angles, steps = [np.empty(0)], [np.empty(0)]
    base = points.votes.sum() * edge.pivot_is_below
    for rows in chunks(len(points)):
        z, votes = points[rows].plane, points[rows].votes
        row, psi, way, is_covered = edge.crossings(np.abs(z))
        angles.append(np.angle(z)[row] - psi)
        steps.append(way * votes[row])
        base += votes[is_covered].sum()
    return wrapped(base, np.concatenate(angles), np.concatenate(steps))


def wrapped(base: float, angles: Floats, steps: Floats) -> Events:
    """Bring events into one turn. Those moved by a turn have already happened, or not yet.

    That gives every point's side at the start, with no second look at the curve.
    """
    turns = np.floor(angles / TURN)
    return Events(float(base - (steps * turns).sum()), angles - TURN * turns, steps)


def all_arcs(points: Points, edge: Edge) -> Arcs:
    """Return the score at every angle."""
    return swept(points, events(points, edge), Events(0.0, np.empty(0), np.empty(0)))


def swept(points: Points, own: Events, others: Events) -> Arcs:
    """Take the running sum of some points' events, and of others that stand for the rest."""
    every = others + own
    if not len(every.angles):
        every += Events(0.0, np.array([np.pi]), np.zeros(1))
    order = np.argsort(every.angles)
    starts, steps = (every.angles[order] / QUANTUM).round() * QUANTUM, every.steps[order]
    ends = np.append(starts[1:], starts[0] + TURN)
    carried = others.opening + np.cumsum(steps * (order < len(others.steps)))
    return Arcs(starts, ends, every.opening + np.cumsum(steps), points, carried)
