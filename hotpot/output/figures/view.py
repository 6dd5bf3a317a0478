"""The part of the plane that a picture shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import shapely

from hotpot.options.voice import named
from hotpot.output.presentation import Presentation
from hotpot.rules import LINEAR, Columns, Names, Plane, Rule, axis_of, on_axes
from hotpot.rules.axes import off_axes
from hotpot.rules.geometry.fields import atlas_of
from hotpot.rules.geometry.windows import (
    UNIT,
    Geometry,
    Window,
    as_box,
    bounds_of,
    is_closed_in,
    padded,
    pieces,
    round_points,
    within_reach,
)
from hotpot.rules.plane import LogRatio, Ternary
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARGIN = 0.05
#: A row is left out of the frame if it is this many ranges beyond the middle 90% of every class.
_FENCE = 1.0
#: A diagram's frame holds all but this share of the rows at each end, and any of those that are
#: within this many ranges of that.
_STRAGGLING, _DIAGRAM_FENCE = 0.01, 0.5
#: It grows to no more than this many times its published length, or the fields would be flattened.
_MOST_GROWTH = 2.5
#: A frame that no data chose ends here, which leaves room for its margins on a log axis.
_LARGEST_SHOWN = 1e100
#: Log-ratios are drawn out to here, which is 6e-6 of a side from the triangle's edge, and their
#: straight lines are bent in steps of this length.
_MOST_LOG_RATIO, _LOG_RATIO_STEP = 12.0, 0.02


@dataclass(frozen=True, eq=False)
class View:
    """Places in it are shares: points of the unit square, given as complex numbers."""

    axes: Names
    #: The two ends of each coordinate, on its axis.
    ends: Floats

    #: Whether marks are cut off at the frame.
    clips: ClassVar[bool] = True
    #: The frame's corners.
    outline: ClassVar[tuple[complex, ...]] = (0, 1, 1 + 1j, 1j, 0)

    def window(self, beyond: float = 0.0) -> Window:
        """Return the box on the rule's axes that holds the view, and a share of it ``beyond``."""
        return padded(np.sort(self.ends, axis=1), beyond)

    @property
    def ground(self) -> Geometry | None:
        """The points that there are, on the rule's axes, if the plane has an end."""
        return None

    def bent(self, geometry: Geometry) -> Geometry:
        """Add vertices along the sides that are straight on the rule's axes but not in the view."""
        return geometry

    def placed(self, geometry: Geometry) -> Geometry:
        """Take a geometry from the rule's axes to shares."""
        start, end = self.ends.T
        return shapely.transform(geometry, lambda z: (z - start) / (end - start))

    def coordinates(self, shares: Array) -> Columns:
        (left, right), (bottom, top) = self.ends
        return off_axes(
            (left + (right - left) * shares.real, bottom + (top - bottom) * shares.imag), self.axes
        )

    def shares(self, columns: Columns) -> Array:
        first, second = (
            (z - low) / (high - low)
            for z, (low, high) in zip(on_axes(columns[:2], self.axes), self.ends, strict=True)
        )
        return np.asarray(first + 1j * second)

    def nearest(self, shares: Array) -> Array:
        """Return the nearest places that stand for points of the plane."""
        return shares

    def in_data(self, vertices: Any) -> Floats:
        """Return matplotlib's data coordinates for shares that are given as pairs."""
        return np.column_stack(self.coordinates(np.asarray(vertices) @ np.array([1, 1j])))

    def rows_in_data(self, columns: Columns) -> Columns:
        return columns[:2]

    def error_bars(self, columns: Columns, reaches: Floats) -> Floats:
        """Return bars in data coordinates: by row, bar, end and axis.

        ``reaches`` are the ends of each feature's bar: by row, feature and end.
        """
        centres = np.column_stack(columns[:2])[:, None, None]
        ends = np.where(np.eye(2, dtype=bool)[:, None], reaches[..., None], centres)
        for place, axis in enumerate(self.axes):
            if axis == "log":  # a bar that reaches zero runs out of the frame
                floor = axis_of(axis).backward(self.window(1)[place, 0])
                ends[..., place] = np.where(ends[..., place] > 0, ends[..., place], floor)
        return np.asarray(ends)

    def limited(self, limits: tuple[Any, Any]) -> "View":
        """Return the view with the limits that a user gave, in the features' units."""
        ends = self.ends.copy()
        for place, given in enumerate(limits):
            if given is not None:
                with np.errstate(all="ignore"):
                    found = axis_of(self.axes[place]).forward(np.asarray(given, float))
                if found.shape != (2,) or not np.isfinite(found).all() or found[0] == found[1]:
                    advice = ", above zero on a log axis" * (self.axes[place] == "log")
                    raise InputError(
                        f"Limits must be two different numbers{advice}, and "
                        f"{named(('xlim', 'ylim')[place])} is {given!r}."
                    )
                ends[place] = found
        return replace(self, ends=ends)

    def apply(self, ax: "Axes", labels: list[str], **text: Any) -> None:
        """Draw the frame, with a label for each feature."""
        from hotpot.output.figures.frames import draw_box

        draw_box(ax, self.axes, self.ends, labels, text)


@dataclass(frozen=True, eq=False)
class Square(View):
    """Two measures of one quantity, on equal linear axes and in the unit that the table has."""

    #: The diagram's unit and the table's, and how many of the first make one of the second.
    units: tuple[str, str]
    factor: float

    def in_data(self, vertices: Any) -> Floats:
        return super().in_data(vertices) / self.factor

    def rows_in_data(self, columns: Columns) -> Columns:
        return columns[0] / self.factor, columns[1] / self.factor

    def error_bars(self, columns: Columns, reaches: Floats) -> Floats:
        return super().error_bars(columns, reaches) / self.factor

    def limited(self, limits: tuple[Any, Any]) -> "View":
        in_table_unit = View(self.axes, self.ends / self.factor).limited(limits)
        return replace(self, ends=in_table_unit.ends * self.factor)

    def apply(self, ax: "Axes", labels: list[str], **text: Any) -> None:
        own, table = (f"({unit})" for unit in self.units)
        labels = [label.replace(own, table) for label in labels]
        View(self.axes, self.ends / self.factor).apply(ax, labels, **text)
        ax.set_box_aspect(1)


@dataclass(frozen=True, eq=False)
class Triangle(View):
    """Three parts of a whole. The base is the square's, and the apex is halfway along its top."""

    plane: Plane
    #: The places of the parts at the left, the right and the apex.
    corners: tuple[int, ...]
    #: Whether the parts are named at their corners, and not along the sides.
    names_corners: bool = False

    clips = False
    # The second triangle runs through the ends of the ticks.
    outline = (0, 1, 0.5 + 1j, 0, -0.025 - 0.017j, 1.025 - 0.017j, 0.5 + 1.033j, -0.025 - 0.017j)

    def window(self, beyond: float = 0.0) -> Window:
        return padded(100 * UNIT, 0.01)

    @property
    def ground(self) -> Geometry | None:
        return shapely.Polygon([(0, 0), (100, 0), (0, 100)])

    def placed(self, geometry: Geometry) -> Geometry:
        def pairs(points: Floats) -> Floats:
            return np.column_stack(self.rows_in_data((points[:, 0], points[:, 1])))

        return shapely.transform(self.bent(geometry), pairs)

    def _parts(self, shares: Array) -> Floats:
        right = shares.real - shares.imag / 2
        return np.array([1 - right - shares.imag, right, shares.imag])

    def coordinates(self, shares: Array) -> Columns:
        return self.plane.coordinates(list(self._parts(shares)[np.argsort(self.corners)]))

    def shares(self, columns: Columns) -> Array:
        _, right, top = (self.plane.features_at(columns)[part] / 100 for part in self.corners)
        return np.asarray(right + top * (0.5 + 1j))

    def nearest(self, shares: Array) -> Array:
        parts = self._parts(shares)
        _, right, top = (inside := parts.clip(1e-6)) / inside.sum(axis=0)
        return np.where((parts > 0).all(axis=0), shares, right + top * (0.5 + 1j))

    def in_data(self, vertices: Any) -> Floats:
        return np.asarray(vertices, float)

    def rows_in_data(self, columns: Columns) -> Columns:
        return (shares := self.shares(columns)).real, shares.imag

    def error_bars(self, columns: Columns, reaches: Floats) -> Floats:
        """Each part has a bar that points to its corner, to be read on that part's own scale."""
        parts = np.column_stack(self.plane.features_at(columns)) / 100
        reached = (reaches / 100).clip(0, 1)
        # Along it the other two parts keep their ratio. At the corner itself they are equal.
        others = (parts[:, None] + np.finfo(float).tiny) * (1 - np.eye(3))
        corners = np.array(self.outline[:3])[np.argsort(self.corners)]
        feet = others / others.sum(axis=2, keepdims=True) @ corners
        ends = feet[..., None] + reached * (corners - feet)[..., None]
        return np.stack([ends.real, ends.imag], axis=-1)

    def limited(self, limits: tuple[Any, Any]) -> "View":
        if any(given is not None for given in limits):
            raise InputError("A triangle is drawn whole, so it takes no limits.")
        return self

    def apply(self, ax: "Axes", labels: list[str], **text: Any) -> None:
        from hotpot.output.figures.frames import draw_triangle

        draw_triangle(ax, [labels[part] for part in self.corners], text, self.names_corners)


class LogRatioTriangle(Triangle):
    """The whole plane of log-ratios fits in the triangle, and its straight lines curve there."""

    def window(self, beyond: float = 0.0) -> Window:
        return np.array([[-_MOST_LOG_RATIO, _MOST_LOG_RATIO]] * 2)

    @property
    def ground(self) -> Geometry | None:
        return None

    def bent(self, geometry: Geometry) -> Geometry:
        return shapely.segmentize(geometry.intersection(as_box(self.window())), _LOG_RATIO_STEP)


_TRIANGLES: dict[type[Plane], type[Triangle]] = {Ternary: Triangle, LogRatio: LogRatioTriangle}


def round_rows(axes: Names, columns: Columns, codes: Array) -> View:
    """Frame the rows, apart from stragglers that would squeeze the rest together."""
    ends = []
    for z in on_axes(columns, axes):
        bulks = np.array(
            [
                np.quantile(z[codes == code], [0.05, 0.95], method="nearest")
                for code in np.unique(codes)
            ]
        )
        low, high = bulks.min(), bulks.max()
        is_near = np.abs(z - (low / 2 + high / 2)) <= (0.5 + _FENCE) * (high - low)
        near = z[is_near] if low < high else z
        ends.append([near.min(), near.max()])
    return round_box(axes, np.array(ends))


def grown(view: View, columns: Columns) -> View:
    """Widen a frame to hold the rows, apart from stragglers that would squeeze the diagram."""
    ends = view.ends.copy()
    for own, every in zip(ends, on_axes(columns, view.axes), strict=True):
        z, order = every[np.isfinite(every)], np.argsort(own)
        low, high = own[order]
        if not len(z) or (low <= z.min() and z.max() <= high):
            continue
        tail = int(_STRAGGLING * len(z))
        first, last = np.partition(z, [tail, -1 - tail])[[tail, -1 - tail]]
        first, last = min(first, low), max(last, high)
        near = z[np.abs(z - (first / 2 + last / 2)) <= (0.5 + _DIAGRAM_FENCE) * (last - first)]
        # Each end may have half of the growth, and whatever the other end leaves.
        spare = (_MOST_GROWTH - 1) * (high - low)
        below = max(spare / 2, spare - (near.max(initial=high) - high))
        least = near[near >= low - below].min(initial=low)
        most = near[near <= least + _MOST_GROWTH * (high - low)].max(initial=high)
        margin = _MARGIN / 2 * (most - least)
        own[order] = least - margin if least < low else low, most + margin if most > high else high
    return replace(view, ends=ends)


def round_box(axes: Names, ends: Floats) -> View:
    spans = np.ptp(ends, axis=1)
    spans = np.where(spans > 0, spans, np.maximum(np.abs(ends[:, 0]), 1))
    return View(axes, ends + _MARGIN * np.outer(spans, [-1, 1]))


def round_fields(rule: Rule) -> Window:
    """With no data to go by, hold the fields' corners and closed pieces, and some of each other."""
    fields, window = atlas_of(rule).sketch()
    every = [piece for field in fields for piece in pieces(field)]
    points = [bounds_of(piece).T for piece in every if is_closed_in(piece, window)]
    if not any(survey.curves for survey in atlas_of(rule).surveys):
        corners, inner = shapely.get_coordinates(every), padded(window, -1e-9)
        points.append(corners[((corners > inner[:, 0]) & (corners < inner[:, 1])).all(axis=1)])
    known = np.vstack([np.empty((0, 2)), *points])
    if not (len(known) and np.ptp(known, axis=0).all()):
        known = np.vstack([known, _balanced(rule).T])
    frame = round_points(known)
    for piece in every:
        box = as_box(padded(frame, _MARGIN))
        if not piece.intersection(box).area:
            nearest = shapely.get_coordinates(shapely.shortest_line(piece, box))[0]
            frame = padded(round_points(np.vstack([frame.T, nearest])), 4 * _MARGIN)
    return within_reach(frame, rule.axes, _LARGEST_SHOWN)


def _balanced(rule: Rule) -> Window:
    """Return the window of round numbers in which a rule's fields are most nearly equal."""
    sizes = sorted(
        (m * 10.0**p for p in range(-6, 10) for m in (1, 3)), key=lambda size: abs(np.log(size))
    )
    ranges = [
        [(low * size, size) for size in sizes for low in (0, -1) if axis == "linear" or size < 30]
        for axis in rule.axes
    ]
    boxes, steps = np.array(list(product(*ranges))), (np.arange(12) + 0.5) / 12
    z = [
        box[:, :1] + np.ptp(box, axis=1)[:, None] * np.ravel(grid)
        for box, grid in zip(boxes.transpose(1, 0, 2), np.meshgrid(steps, steps), strict=True)
    ]
    codes = rule.classify(off_axes((z[0].ravel(), z[1].ravel()), rule.axes)).reshape(len(boxes), -1)
    evenness = sum(np.sqrt((codes == code).mean(axis=1)) for code in range(len(rule.classes)))
    oddness = np.abs(np.log10(boxes[:, :, 1])).sum(axis=1)
    return np.asarray(boxes[np.argmax(evenness - 0.03 * oddness)])


def view_of(
    slices: Sequence[Rule],
    columns: Columns,
    codes: Array,
    extent: tuple[Pair, Pair] | None,
    about: Presentation,
    table_unit: tuple[str, float] | None = None,
) -> View:
    """Grow a diagram's own frame, or frame the rows or, if they span no area, what is known."""
    rule, columns = slices[0], columns[:2]
    if triangle := _TRIANGLES.get(type(rule.plane)):
        corners = (*(part for part in range(3) if part != about.apex), about.apex)
        return triangle(LINEAR, UNIT, rule.plane, corners, bool(about.corners))
    if about.frame:
        view = grown(View(rule.axes, np.zeros((2, 2))).limited(about.frame), columns)
        unit, other = map(rule.plane.own.unit, rule.plane.own.features)
        if not (unit and (unit, about.frame[0], rule.axes) == (other, about.frame[1], LINEAR)):
            return view
        table, factor = table_unit or (unit, 1.0)
        ends = np.array([[view.ends.min(), view.ends.max()]] * 2)
        return Square(LINEAR, ends, (unit, table), factor)
    if len(codes) and np.ptp(columns, axis=1).all():
        return round_rows(rule.axes, columns, codes)
    if extent := extent or about.extent:
        known = np.array(on_axes(np.array(extent), rule.axes))
    else:
        known = np.hstack([round_fields(each) for each in slices])
    every = np.hstack([known, on_axes(columns, rule.axes)])
    return round_box(rule.axes, np.column_stack([every.min(axis=1), every.max(axis=1)]))
