"""Where on a figure there is room for a box. Sizes and places are in cells, from the lower left."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage

from hotpot.rules.geometry.windows import Geometry
from hotpot_core.arrays import Array, Bools, Floats

#: The side of a cell, in points.
CELL = 1.0
NO_PIECE = -1
#: A leader line is at least this long, or it could not be seen; and at most this share of the axes.
_SHORTEST_LEADER, _LONGEST_LEADER = 7, 0.5
#: The length of its tip, which may lie under a row's mark.
_TIP = 5
#: A leader may be this much longer if its words then stand in no other name's field.
_DETOUR = 25
_MOST_LEADERS_TRIED = 200
#: What a box of words is given beyond its own size, if there is room.
_PADDING = 2 + 1j


class Scene(NamedTuple):
    """What is drawn, in shares of the view."""

    #: The polygons of the fields that are in view.
    pieces: Sequence[Geometry]
    #: Lines, broken by NaN; and the rows, with the reach of their marks in points.
    lines: Array
    points: Array
    radius: float


class Spot(NamedTuple):
    centre: complex
    #: How many cells of the rows' marks a box there would hide.
    hidden: int
    #: In degrees.
    angle: float = 0.0


class Room:
    def __init__(self, scene: Scene, width: float, height: float) -> None:
        """The width and height of the axes are in points."""
        self.shape = max(round(height / CELL), 1), max(round(width / CELL), 1)
        self._polygons, self.pieces = scene.pieces, self._painted(scene.pieces)
        self.boxes = ndimage.find_objects(self.pieces + 1, len(scene.pieces))
        #: The cells that lines cross; and those that are near a line, or used by words.
        self.is_lined = self._marked(self._along(scene.lines), 0)
        self.is_taken = np.asarray(ndimage.maximum_filter(self.is_lined, 3))
        self.is_marked = self._marked(scene.points, scene.radius)
        self.is_written = np.zeros(self.shape, bool)

    def copy(self) -> "Room":
        twin = copy(self)
        twin.is_taken, twin.is_written = self.is_taken.copy(), self.is_written.copy()
        return twin

    def _painted(self, pieces: Sequence[Geometry]) -> Array:
        """Return the piece that each cell is in. One that lies in another's hole comes later."""
        image = Image.new("I", self.shape[::-1], NO_PIECE)
        pen, outer = ImageDraw.Draw(image), [shapely.Polygon(each.exterior) for each in pieces]
        for place in np.argsort(-shapely.area(outer)).tolist() if outer else ():
            for count, ring in enumerate(shapely.get_rings(pieces[place])):
                corners = shapely.get_coordinates(ring) * self.shape[::-1]
                pen.polygon(corners.ravel().tolist(), fill=NO_PIECE if count else place)
        return np.asarray(image)

    def _along(self, lines: Array) -> Array:
        """Return points on the lines, no more than a cell apart."""
        starts, ends = lines[:-1], lines[1:]
        is_seen = np.abs((starts + ends) / 2 - 0.5 - 0.5j) < 1.2
        starts, ends = starts[is_seen], ends[is_seen]
        counts = np.ceil(np.abs(ends - starts) * max(self.shape)).astype(int) + 1
        steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        return np.asarray(starts.repeat(counts) + steps * ((ends - starts) / counts).repeat(counts))

    def _marked(self, shares: Array, radius: float) -> Bools:
        up, across = shares.imag * self.shape[0], shares.real * self.shape[1]
        is_in = (up >= 0) & (up < self.shape[0] + 1) & (across >= 0) & (across < self.shape[1] + 1)
        found = np.zeros(np.add(self.shape, 1), bool)
        found[up[is_in].astype(int), across[is_in].astype(int)] = True
        if radius and is_in.any():
            found = np.asarray(ndimage.maximum_filter(found, 2 * round(radius / CELL) + 1))
        return found[:-1, :-1]

    def cells(self, left: float, bottom: float, right: float, top: float) -> tuple[slice, slice]:
        """Return the cells under a box that is given in shares."""
        rows, columns = (
            slice(max(int(low * count), 0), max(int(np.ceil(high * count)), 0))
            for low, high, count in zip((bottom, left), (top, right), self.shape, strict=True)
        )
        return rows, columns

    def as_share(self, centre: complex) -> complex:
        return complex(centre.real / self.shape[1], centre.imag / self.shape[0])

    def in_cells(self, share: complex) -> complex:
        return complex(share.real * self.shape[1], share.imag * self.shape[0])

    def within(self, piece: int, size: complex, near: complex, is_snug: bool) -> Spot | None:
        """Find the best place for a box in one piece of a field. A snug one may touch the lines."""
        if (box := self.boxes[piece]) is None:
            return None
        is_used = self.is_lined[box] | self.is_written[box] if is_snug else self.is_taken[box]
        is_barred = (self.pieces[box] != piece) | is_used
        centres, hidden = self._free(
            (box[0], box[1]), is_barred, size if is_snug else size + _PADDING
        )
        if not len(centres):
            return None
        centres = centres[hidden == hidden.min()]
        return Spot(complex(centres[np.abs(centres - near).argmin()]), int(hidden.min()))

    def led(self, size: complex, to: complex, named: Sequence[int]) -> Spot | None:
        """Find a clear place for a box, from which a line to a point crosses no words or rows."""
        reach = _LONGEST_LEADER * max(self.shape)
        box = self._under(to, size + 2 * reach * (1 + 1j))
        # It stands apart, or it would be read with a neighbour's words.
        is_close = ndimage.maximum_filter(self.is_written[box], 5)
        is_barred = self.is_taken[box] | self.is_marked[box] | is_close
        centres, _ = self._free(box, is_barred, size + _PADDING)
        gaps = np.abs(edge_towards(centres, size, to) - to)
        is_near = (gaps >= _SHORTEST_LEADER) & (gaps <= reach)
        centres, gaps = centres[is_near], gaps[is_near]
        costs = gaps + 0.3 * np.abs(centres - to)
        costs += _DETOUR * np.isin(self.pieces[self._index(centres)], named)
        # The cheapest are tried one by one, and the rest more and more sparsely.
        ranks = np.geomspace(1, max(len(costs), 1), _MOST_LEADERS_TRIED).astype(int) - 1
        tried = np.argsort(costs)[np.unique(ranks[ranks < len(costs)])]
        paths = np.linspace(edge_towards(centres[tried], size, to), to, int(reach) + 2)
        cells = self._index(paths)
        # A small field may be full of rows, at which the line then ends.
        crosses_rows = self.is_marked[cells] & (np.abs(paths - to) > _TIP)
        is_open = ~(self.is_written[cells] | crosses_rows).any(axis=0)
        return Spot(complex(centres[tried][is_open.argmax()]), 0) if is_open.any() else None

    def area(self, piece: int) -> float:
        return float(self._polygons[piece].area)

    def other_tips(self, piece: int) -> list[complex]:
        """Return points at which a leader might end: in slices across a piece, and at its rim."""
        polygon = self._polygons[piece]
        left, bottom, right, top = polygon.bounds
        if right - left > top - bottom:
            cuts = np.linspace(left, right, 5)
            slices = shapely.box(cuts[:-1], bottom, cuts[1:], top)
        else:
            cuts = np.linspace(bottom, top, 5)
            slices = shapely.box(left, cuts[:-1], right, cuts[1:])
        points = shapely.point_on_surface(shapely.intersection(polygon, slices))
        rim = polygon.buffer(-_TIP / 2 / max(self.shape)).boundary
        if not rim.is_empty:
            points = [*points, *rim.interpolate(np.arange(8) / 8, normalized=True)]
        return [self.in_cells(complex(*point)) for point in shapely.get_coordinates(points)]

    def beside(self, line: Array, size: complex) -> Spot | None:
        """Find a place for a box that is turned to lie along a line, towards the line's end."""
        shares = self._along(line)
        points = shares.real * self.shape[1] + 1j * shares.imag * self.shape[0]
        points, ways = points[:-1:4], np.diff(points)[::4]
        is_joined = (np.abs(ways) > 0) & (np.abs(ways) < 2)
        points, angles = points[is_joined], np.angle(ways[is_joined], deg=True)
        angles = 90 - (90 - angles) % 180  # never upside down
        turns, gap = np.exp(1j * np.radians(angles)), size.imag / (2 * CELL) + 3
        centres = np.concatenate([points + side * gap * turns for side in (-1j, 1j)])[::-1]
        return self._first_turned(centres, np.tile(angles, 2)[::-1], size, None)

    def slanted(
        self, piece: int, size: complex, near: complex, is_snug: bool = False
    ) -> Spot | None:
        """Find a place for a box that is turned to lie along a narrow piece of a field."""
        if (box := self.boxes[piece]) is None:
            return None
        up, across = np.nonzero(self.pieces[box] == piece)
        cells = box[1].start + across + 0.5 + 1j * (box[0].start + up + 0.5)
        offsets = cells[np.abs(cells - near) <= size.real / CELL] - near
        if len(cells) < 1.5 * size.real * size.imag / CELL**2 or not len(offsets):
            return None
        middle = offsets.mean()
        angle = np.angle(((offsets - middle) ** 2).sum(), deg=True) / 2  # of the principal axis
        steps = np.ravel(6.0 * np.arange(-8, 9) + 1j * np.arange(-3, 4)[:, None])
        centres = near + middle + steps[np.argsort(np.abs(steps))] * np.exp(1j * np.radians(angle))
        return self._first_turned(centres, np.full(len(centres), angle), size, piece, is_snug)

    def _first_turned(
        self, centres: Array, angles: Array, size: complex, piece: int | None, is_snug: bool = False
    ) -> Spot | None:
        """Return the first of these places that is free, of those that hide fewest marks."""
        turns = np.exp(1j * np.radians(angles))
        under = self._index(
            centres[:, None] + turns[:, None] * _lattice(size if is_snug else size + 2)
        )
        is_barred = self.is_written[under] if is_snug else self.is_taken[under]
        if piece is not None:
            is_barred |= self.pieces[under] != piece
        hidden, whole = self.is_marked[under].sum(axis=1), self.in_cells(1 + 1j)
        free = np.flatnonzero(~is_barred.any(axis=1))
        for place in free[np.argsort(hidden[free], kind="stable")]:
            spot = Spot(complex(centres[place]), int(hidden[place]), float(angles[place]))
            upright = _upright(size, spot.angle)
            low, high = (
                spot.centre - upright / (2 * CELL),
                whole - spot.centre - upright / (2 * CELL),
            )
            is_inside = min(low.real, low.imag, high.real, high.imag) >= 1
            if is_inside and self.is_unwritten(spot, size):
                return spot
        return None

    def is_unwritten(self, spot: Spot, size: complex) -> bool:
        return not self.is_written[self._under(spot.centre, _upright(size, spot.angle))].any()

    def _free(
        self, box: tuple[slice, slice], is_barred: Bools, size: complex
    ) -> tuple[Array, Array]:
        """Return each centre at which a box covers no barred cell, and what it hides there."""
        rows, columns = (int(np.ceil(each / CELL)) for each in (size.imag, size.real))
        if rows > is_barred.shape[0] or columns > is_barred.shape[1]:
            return np.empty(0, complex), np.empty(0)
        up, across = np.nonzero(_sums(is_barred, rows, columns) == 0)
        centres = box[1].start + across + columns / 2 + 1j * (box[0].start + up + rows / 2)
        if not (len(centres) and self.is_marked[box].any()):
            return centres, np.zeros(len(centres))
        return centres, _sums(self.is_marked[box], rows, columns)[up, across]

    def take(self, spot: Spot, size: complex, leader: complex | None = None) -> None:
        self.write(self._under(spot.centre, _upright(size, spot.angle) + _PADDING))
        if leader is not None:
            # The tip stays open, or no other leader could reach a neighbour that is as small.
            along = np.linspace(spot.centre, leader, 2 * int(abs(leader - spot.centre)) + 8)
            self.is_taken[self._index(along)] = True
            self.write(self._index(along[:-6]))
            self.write(self._index(along[:-6] + 1))

    def write(self, cells: tuple[Array, Array] | tuple[slice, slice]) -> None:
        """Keep both words and leader lines off these cells."""
        self.is_taken[cells] = self.is_written[cells] = True

    def _index(self, places: Array) -> tuple[Array, Array]:
        """Return the nearest cell to each place."""
        up, across = places.imag.clip(0, self.shape[0] - 1), places.real.clip(0, self.shape[1] - 1)
        return up.astype(int), across.astype(int)

    def _under(self, centre: complex, size: complex) -> tuple[slice, slice]:
        low, high = (self.as_share(centre + way * size / (2 * CELL)) for way in (-1, 1))
        return self.cells(low.real, low.imag, high.real, high.imag)


def edge_towards(centres: Array, size: complex, target: complex) -> Array:
    """Return where a line from the centre of a box to the target leaves it, or else the target."""
    way, half = target - centres, size / (2 * CELL) + 1 + 1j
    lengths = np.maximum(np.abs(way.real) / half.real, np.abs(way.imag) / half.imag)
    return np.asarray(centres + way / np.maximum(lengths, 1))


def _upright(size: complex, angle: float) -> complex:
    """Return the size of the upright box round a turned one."""
    cos, sin = abs(np.cos(np.radians(angle))), abs(np.sin(np.radians(angle)))
    return complex(cos * size.real + sin * size.imag, sin * size.real + cos * size.imag)


def _lattice(size: complex) -> Array:
    """Return points that fill a box about zero, less than a cell apart."""
    across, up = (
        np.linspace(-side / 2, side / 2, int(side) + 2)
        for side in (size.real / CELL, size.imag / CELL)
    )
    return np.asarray(across + 1j * up[:, None]).ravel()


def _sums(cells: Bools, rows: int, columns: int) -> Floats:
    """Return the total in a box of that size at every place, from a summed-area table."""
    table = np.zeros(np.add(cells.shape, 1), np.int32)
    cells.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, out=table[1:, 1:])
    tall = table[rows:] - table[:-rows]
    return np.asarray(tall[:, columns:] - tall[:, :-columns])
