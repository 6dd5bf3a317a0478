"""Where on a figure there is room for a box. Sizes and places are in cells, from the lower left."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hotpot.rules import NO_CLASS
from hotpot_core.arrays import Array, Bools, Floats

#: The side of a cell, in points.
CELL = 1.0


class Scene(NamedTuple):
    """What is drawn, in shares of the view."""

    #: The class at each node of a grid, by row and column.
    classes: Array
    #: Lines, broken by NaN; and the rows, with the reach of their marks in points.
    lines: Array
    points: Array
    radius: float


class Spot(NamedTuple):
    centre: complex
    #: How many cells of the rows' marks a box there would hide.
    hidden: int


class Room:
    def __init__(self, scene: Scene, width: float, height: float) -> None:
        """The width and height of the axes are in points."""
        self.shape = rows, columns = max(round(height / CELL), 1), max(round(width / CELL), 1)
        up, across = (
            ((np.arange(count) + 0.5) / count * nodes).astype(int)
            for count, nodes in zip(self.shape, scene.classes.shape, strict=True)
        )
        self.classes = scene.classes[np.ix_(up, across)]
        self.boxes = ndimage.find_objects(self.classes + 1)
        starts, ends = scene.lines[:-1], scene.lines[1:]
        is_seen = np.abs((starts + ends) / 2 - 0.5 - 0.5j) < 1
        starts, ends = starts[is_seen], ends[is_seen]
        counts = np.ceil(np.abs(ends - starts) * max(rows, columns)).astype(int) + 1
        shares = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        along = starts.repeat(counts) + shares * ((ends - starts) / counts).repeat(counts)
        self.is_taken = self._marked(along, 1)
        self.is_marked = self._marked(scene.points, scene.radius)

    def _marked(self, shares: Array, radius: float) -> Bools:
        up, across = np.floor([shares.imag * self.shape[0], shares.real * self.shape[1]]).astype(
            int
        )
        is_in = (up >= 0) & (up <= self.shape[0]) & (across >= 0) & (across <= self.shape[1])
        found = np.zeros(np.add(self.shape, 1), bool)
        found[up[is_in], across[is_in]] = True
        return np.asarray(ndimage.maximum_filter(found, 2 * round(radius / CELL) + 1)[:-1, :-1])

    def cells(self, left: float, bottom: float, right: float, top: float) -> tuple[slice, slice]:
        """Return the cells under a box that is given in shares."""
        rows, columns = (
            slice(max(int(low * count), 0), max(int(np.ceil(high * count)), 0))
            for low, high, count in zip((bottom, left), (top, right), self.shape, strict=True)
        )
        return rows, columns

    def as_share(self, centre: complex) -> complex:
        return complex(centre.real / self.shape[1], centre.imag / self.shape[0])

    def heart(self, code: int) -> complex | None:
        """Return the place that is deepest in a field, if any of the field is in view."""
        if code >= len(self.boxes) or (box := self.boxes[code]) is None:
            return None
        depth = ndimage.distance_transform_edt(np.pad(self.classes[box] == code, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth >= 0.9 * depth.max())
        up, across = deepest[np.abs(deepest - deepest.mean(axis=0)).sum(axis=1).argmin()]
        return complex(box[1].start + across + 0.5, box[0].start + up + 0.5)

    def within(self, code: int, size: complex, near: complex) -> Spot | None:
        """Find the best place for a box that lies wholly in one field."""
        box = self.boxes[code]
        assert box
        return self._best((box[0], box[1]), self.classes[box] != code, size, near)

    def anywhere(self, size: complex, near: complex) -> Spot | None:
        """Find the best place for a box that a line will join to ``near``."""
        whole = slice(0, self.shape[0]), slice(0, self.shape[1])
        is_barred = self.classes == NO_CLASS
        is_barred[self._under(near, 14 + 14j)] = True  # or the line would be too short to see
        return self._best(whole, is_barred, size, near)

    def _best(
        self, box: tuple[slice, slice], is_barred: Bools, size: complex, near: complex
    ) -> Spot | None:
        rows, columns = (int(np.ceil(each / CELL)) + 2 for each in (size.imag, size.real))
        if rows > is_barred.shape[0] or columns > is_barred.shape[1]:
            return None
        is_free = _sums(is_barred | self.is_taken[box], rows, columns) == 0
        if not is_free.any():
            return None
        hidden = np.where(is_free, _sums(self.is_marked[box], rows, columns), np.inf)
        up, across = np.nonzero(hidden == hidden.min())
        centres = box[1].start + across + columns / 2 + 1j * (box[0].start + up + rows / 2)
        return Spot(complex(centres[np.abs(centres - near).argmin()]), int(hidden.min()))

    def take(self, centre: complex, size: complex, leader: complex | None = None) -> None:
        self.is_taken[self._under(centre, size + 2 + 2j)] = True
        if leader is not None:
            along = np.linspace(centre, leader, int(abs(leader - centre)) + 2)
            self.is_taken[along.imag.astype(int), along.real.astype(int)] = True

    def _under(self, centre: complex, size: complex) -> tuple[slice, slice]:
        low, high = (self.as_share(centre + way * size / (2 * CELL)) for way in (-1, 1))
        return self.cells(low.real, low.imag, high.real, high.imag)


def _sums(cells: Bools, rows: int, columns: int) -> Floats:
    """Return the total in a box of that size at every place, from a summed-area table."""
    table = np.pad(cells.cumsum(axis=0, dtype=np.int32).cumsum(axis=1), ((1, 0), (1, 0)))
    tall = table[rows:] - table[:-rows]
    return np.asarray(tall[:, columns:] - tall[:, :-columns])
