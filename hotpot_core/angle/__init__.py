"""The exactly best angle for a shape. docs/mathematics.md gives the argument.

Read `track`, then `sweep`: they are the whole method. `outline` does for a condition what `track`
does for a curve. `choice` breaks ties, and `rings` and `bins` only make it linear in time.
"""

from hotpot_core.angle.bins import contending_arcs
from hotpot_core.angle.choice import Choice, best_arc
from hotpot_core.angle.outline import Edge, Outline, Shape
from hotpot_core.angle.points import Points, principal, turn
from hotpot_core.angle.sweep import Arcs, all_arcs
from hotpot_core.angle.track import trace

__all__ = [
    "Arcs",
    "Choice",
    "Outline",
    "Points",
    "Shape",
    "angle_profile",
    "best_angle",
    "principal",
    "turn",
]

_WORTH_BINNING = 20_000


def best_angle(
    points: Points, shape: Shape, reach: float | None = None, binned: bool | None = None
) -> Choice:
    """Return the angle, and the class to put inside, that get the most weight right.

    ``reach`` is a radius that holds every point, if one is known. ``binned`` forces
    or forbids the linear-time path. The answer is the same either way.
    """
    if binned is None:
        binned = len(points) >= _WORTH_BINNING
    edge = _edge(points, shape, reach)
    arcs = contending_arcs(points, edge) if binned else all_arcs(points, edge)
    return best_arc(arcs, shape, points)


def angle_profile(points: Points, shape: Shape) -> Arcs:
    """Return the score at every angle."""
    return all_arcs(points, _edge(points, shape))


def _edge(points: Points, shape: Shape, reach: float | None = None) -> Edge:
    if isinstance(shape, Outline):
        return shape
    return trace(shape, points.typical_radius, reach or points.reach)
