"""The exactly best angle for a curve. docs/mathematics.md gives the argument.

Read `track`, then `sweep`: they are the whole method. `choice` breaks ties, and `rings` and
`bins` only make it linear in time.
"""

from hotpot_core.angle.bins import contending_arcs
from hotpot_core.angle.choice import Choice, best_arc
from hotpot_core.angle.points import Points, principal, turn
from hotpot_core.angle.sweep import Arcs, all_arcs
from hotpot_core.angle.track import trace
from hotpot_core.arrays import Curve

__all__ = ["Arcs", "Choice", "Points", "angle_profile", "best_angle", "principal", "turn"]

_WORTH_BINNING = 20_000


def best_angle(
    points: Points, curve: Curve, reach: float | None = None, binned: bool | None = None
) -> Choice:
    """Return the angle, and the class to put below, that get the most weight right.

    ``reach`` is a radius that holds every point, if one is known. ``binned`` forces
    or forbids the linear-time path. The answer is the same either way.
    """
    if binned is None:
        binned = len(points) >= _WORTH_BINNING
    track = trace(curve, points.typical_radius, reach or points.reach)
    arcs = contending_arcs(points, track) if binned else all_arcs(points, track)
    return best_arc(arcs, curve, points)


def angle_profile(points: Points, curve: Curve) -> Arcs:
    """Return the score at every angle."""
    return all_arcs(points, trace(curve, points.typical_radius, points.reach))
