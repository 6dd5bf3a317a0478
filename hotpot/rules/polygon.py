"""A polygon, as a shape. It holds its own edges and corners."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from hotpot.rules.slack import ROUNDING
from hotpot_core.arrays import Floats, Pair
from hotpot_core.boundary import Boundary
from hotpot_core.errors import CurveError
from hotpot_core.vocabulary import x, y

#: The product of two coordinates must still be a float.
_FURTHEST = 1e150
MAX_VERTICES = 500

Corner = tuple[Fraction, Fraction]
#: A corner as whole numbers of some small step. They are as exact as fractions, and far quicker.
GridPoint = tuple[int, int]


class HalfPlane(NamedTuple):
    """The points with ``a*x + b*y <= c + slack``. The slack is for rounding alone."""

    a: float
    b: float
    c: float
    slack: float


@dataclass(frozen=True, repr=False)
class Polygon(Boundary):
    """``vertices`` are in x and y, and ``formula`` lists them as they were given."""

    vertices: tuple[Pair, ...] = ()

    def __post_init__(self) -> None:
        if not (np.abs(self.vertices) <= _FURTHEST).all():
            raise CurveError(f"A polygon's vertices must be finite, and within {_FURTHEST:g}.")
        if len(self.vertices) > MAX_VERTICES + (self.vertices[:1] == self.vertices[-1:]):
            raise CurveError(
                f"The polygon has {len(self.vertices):,} vertices; the limit is {MAX_VERTICES}."
            )
        self.corners  # noqa: B018  (which refuses one that crosses itself)

    @cached_property
    def is_condition(self) -> bool:
        return True

    @cached_property
    def edges(self) -> tuple[sp.Expr, ...]:
        return ()  # it has no comparisons to weigh or to learn

    @cached_property
    def expr(self) -> sp.Basic:
        def holds(side: HalfPlane) -> sp.Basic:
            a, b, c = (sp.Rational(repr(each)) for each in side[:3])
            return sp.Le(a * x + b * y, c, evaluate=False)

        return sp.Or(*(sp.And(*map(holds, piece)) for piece in self.half_planes))

    @cached_property
    def corners(self) -> list[Corner]:
        """The vertices as exact decimals, anticlockwise, with none repeated."""
        given = [
            each for place, each in enumerate(self.vertices) if each != self.vertices[place - 1]
        ]
        corners = [(Fraction(Decimal(repr(a))), Fraction(Decimal(repr(b)))) for a, b in given]
        points, unit = _on_grid(corners)
        if len(points) > 2 and (crossing := _crossing(points, np.array(given))):
            across, up = (float(each / unit) for each in crossing)
            raise CurveError(
                f"The polygon crosses or touches itself at ({across:.10g}, {up:.10g})."
            )
        area = sum(_turn(points[0], points[i - 1], each) for i, each in enumerate(points))
        if not area:
            raise CurveError("A polygon needs three vertices or more, not all on one line.")
        return corners if area > 0 else corners[::-1]

    @cached_property
    def pieces(self) -> list[list[Corner]]:
        """Convex polygons that together make this one."""
        return _convex_pieces(self.corners)

    @cached_property
    def half_planes(self) -> list[list[HalfPlane]]:
        def left_of(start: Corner, end: Corner) -> HalfPlane:
            a, b = end[1] - start[1], start[0] - end[0]
            a, b = (a, b) if a and b else (a / abs(a + b), b / abs(a + b))
            size = self._reach @ np.abs([float(a), float(b)])
            slack = 10.0 ** math.ceil(math.log10(ROUNDING * size))
            return HalfPlane(float(a), float(b), float(a * start[0] + b * start[1]), slack)

        return [
            [left_of(piece[i - 1], end) for i, end in enumerate(piece)] for piece in self.pieces
        ]

    @cached_property
    def _box(self) -> Floats:
        return self._box_round(np.array(self.vertices))

    @cached_property
    def _boxes_of_pieces(self) -> list[Floats]:
        return [self._box_round(np.array(piece, float)) for piece in self.pieces]

    @cached_property
    def _reach(self) -> Floats:
        return np.asarray(np.abs(self.vertices).max(axis=0))

    def _box_round(self, corners: Floats) -> Floats:
        room = math.sqrt(ROUNDING) * self._reach
        return np.array([corners.min(axis=0) - room, corners.max(axis=0) + room])

    def margin(
        self, x: Floats, y: Floats, values: Mapping[str, Any], scales: Sequence[Any] = ()
    ) -> Floats:
        """Return 1 inside and -1 outside. Boxes spare most points the test of every edge."""

        def within(box: Floats, u: Floats, v: Floats) -> Any:
            return np.flatnonzero(
                (u >= box[0, 0]) & (u <= box[1, 0]) & (v >= box[0, 1]) & (v <= box[1, 1])
            )

        x, y = np.broadcast_arrays(x, y)
        found, near = np.full(x.size, -1.0), within(self._box, x.ravel(), y.ravel())
        if not len(near):  # and the polygon need not be cut into pieces
            return found.reshape(x.shape)
        across, up = x.ravel()[near], y.ravel()[near]
        for box, sides in zip(self._boxes_of_pieces, self.half_planes, strict=True):
            own = within(box, across, up) if len(self.pieces) > 1 else slice(None)
            u, v = across[own], up[own]
            is_in = np.ones(len(u), bool)
            for a, b, c, slack in sides if len(u) else ():
                is_in &= a * u + b * v <= c + slack
            found[near[own][is_in]] = 1
        return found.reshape(x.shape)

    def differences(self, x: Floats, y: Floats) -> list[Floats]:
        """Return how far points lie within each side of each convex piece."""
        sides = (side for piece in self.half_planes for side in piece)
        return [c + slack - (a * x + b * y) for a, b, c, slack in sides]

    def joined(self, differences: list[Floats]) -> Floats:
        each = iter(differences)
        pieces = (reduce(np.minimum, islice(each, len(piece))) for piece in self.half_planes)
        return reduce(np.maximum, pieces)

    @property
    def statement(self) -> str:
        return f"the polygon {self.formula}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.formula, {}, None, "", None, self.vertices)


def polygon(given: Sequence[Sequence[float]], vertices: Sequence[Sequence[float]]) -> Polygon:
    """Return the polygon with these vertices in x and y, which the user wrote as ``given``."""
    text = ", ".join("(" + ", ".join(f"{value:.15g}" for value in each) + ")" for each in given)
    return Polygon("polygon", text, vertices=tuple((float(a), float(b)) for a, b in vertices))


def _on_grid(corners: list[Corner]) -> tuple[list[GridPoint], int]:
    """Return the corners as whole numbers of steps, and the number of steps in 1."""
    unit = math.lcm(*(value.denominator for corner in corners for value in corner))

    def steps(value: Fraction) -> int:
        return value.numerator * (unit // value.denominator)

    return [(steps(a), steps(b)) for a, b in corners], unit


def _turn(a: GridPoint, b: GridPoint, c: GridPoint) -> int:
    """Return twice the area of a triangle: positive if it runs anticlockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _may_meet(ends: Floats) -> list[list[int]]:
    """Return the pairs of edges that floats cannot show to be apart. Edge i ends at vertex i."""
    starts = np.roll(ends, 1, axis=0)
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    starts_before = (low[:, None, 0] <= high[:, 0]) & (low[:, None, 1] <= high[:, 1])
    i, j = np.nonzero(np.triu(starts_before & starts_before.T, 1))
    # In units of the largest coordinates, rounding moves a turn by far less than ROUNDING.
    u, v = (ends / np.abs(ends).max(axis=0).clip(np.finfo(float).tiny)).T
    for _ in range(2):  # drop the pairs with one edge wholly to one side of the other, either way
        across, up = u[i] - u[i - 1], v[i] - v[i - 1]
        turns = np.array([across * (v[k] - v[i]) - up * (u[k] - u[i]) for k in (j - 1, j)])
        is_close = (turns.min(axis=0) <= ROUNDING) & (turns.max(axis=0) >= -ROUNDING)
        i, j = j[is_close], i[is_close]
    return list(np.column_stack([i, j]).tolist())


def _crossing(corners: list[GridPoint], starts: Floats) -> Corner | None:
    """Return where two edges meet, other than at the vertex between neighbours.

    ``starts`` are the same corners as floats, which rule out most pairs of edges.
    """
    for i, j in _may_meet(starts):
        a, b, c, d = corners[i - 1], corners[i], corners[j - 1], corners[j]
        first, second = _turn(a, b, c), _turn(a, b, d)
        if first * second > 0 or _turn(c, d, a) * _turn(c, d, b) > 0:
            continue
        is_next = j - i in (1, len(corners) - 1)
        if first == second:  # on one line, where neighbours meet only by doubling back
            start, end = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
            if start < end or (start == end and not is_next):
                return Fraction(start[0]), Fraction(start[1])
        elif not is_next:
            along = Fraction(first, first - second)
            return c[0] + (d[0] - c[0]) * along, c[1] + (d[1] - c[1]) * along
    return None


def _convex_pieces(corners: list[Corner]) -> list[list[Corner]]:
    """Cut off ears, and then join those that stay convex together (Hertel and Mehlhorn, 1983)."""
    points, _ = _on_grid(corners)

    def turn(a: int, b: int, c: int) -> int:
        return _turn(points[a], points[b], points[c])

    def is_convex(ring: list[int]) -> bool:
        return all(turn(ring[i - 2], ring[i - 1], each) >= 0 for i, each in enumerate(ring))

    ring, ears, place = list(range(len(points))), [], 0
    while not is_convex(ring):
        a, b, c = ring[place - 2], ring[place - 1], ring[place]
        others = (each for each in ring if each not in (a, b, c))
        if turn(a, b, c) > 0 and not any(
            turn(c, a, p) >= 0 and turn(a, b, p) >= 0 and turn(b, c, p) >= 0 for p in others
        ):
            ears.append([a, b, c])
            ring.remove(b)
        place = (place + 1) % len(ring)
    pieces = [ring]
    for a, b, c in reversed(ears):  # each was cut along an edge, from a to c, of a later piece
        host = next(p for p in pieces if c in p and p[p.index(c) - 1] == a)
        joined = [*host[: host.index(c)], b, *host[host.index(c) :]]
        if is_convex(joined):
            host[:] = joined
        else:
            pieces.append([a, b, c])
    bends = ([p[i - 1] for i, end in enumerate(p) if turn(p[i - 2], p[i - 1], end)] for p in pieces)
    return [[corners[place] for place in piece] for piece in bends if piece]
