"""What a sketch comes to: its clicks in the diagram's own units, its fields, and its file."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from hotpot.app.sketch import Sketch
from hotpot.models.model import Model
from hotpot.models.records import defined, of_diagram
from hotpot.output.guides import vertices_on_axes
from hotpot.output.lined import Lined, Sheet
from hotpot.rules.geometry.fields import atlas_of
from hotpot.rules.geometry.windows import Geometry
from hotpot.rules.read_plane import read_plane
from hotpot_core import InputError
from hotpot_core.arrays import Floats
from hotpot_core.diagram_file import OTHERWISE, parse_diagram

#: With no picture: the size of the drawing, and where the frame's corners are in it.
BLANK_SIZE = 600, 450
_BLANK_FRAME = np.array([[50.0, 420], [580, 420], [50, 20]])
_BLANK_TRIANGLE = np.array([[80.0, 420], [300, 39], [520, 420]])
#: Known points fix nothing if they span less than this share of the picture, or a flatter angle.
_LEAST_SPAN, _LEAST_SINE = 0.03, 0.2
#: A click is known to no more digits of the frame than this.
_DIGITS = 5
#: In shares of the frame, how near to it a click is taken to be on it.
_ON_THE_FRAME = 0.008


class Tracing:
    """It raises an error that says what is still needed, until the clicks can be placed."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.plane = sketch, read_plane(sketch.features, sketch.scales)
        if sketch.size and len(sketch.clicks.known) < sketch.known_wanted:
            what = (
                "the three corners"
                if sketch["triangle"]
                else "two known points on x, and then two on y"
            )
            raise InputError(f"Click {what}.")
        self.frame = None if sketch["triangle"] else self._frame()
        self.sheet = Sheet.of(self.plane, self.frame)
        #: Takes a pixel, with a 1 after it, to its place on the axes.
        self._matrix = self._calibration()

    # From pixels to values

    def _known_values(self) -> list[list[float | None]]:
        return [
            [self.sketch.number(f"{axis}{n}", f"The value at {axis}{n}") for n in (1, 2)]
            for axis in "xy"
        ]

    def _frame(self) -> list[list[float]]:
        """Unless its limits are given, it ends at the known points."""
        sketch, frame = self.sketch, []
        if sketch.size and any(None in each for each in self._known_values()):
            raise InputError("Give the value at each known point.")
        for axis, known in zip("xy", self._known_values(), strict=True):
            usual = (
                sorted(each for each in known if each is not None) if sketch.size else [None] * 2
            )
            given = (
                sketch.number(f"{axis}_{end}", f"A limit of {axis}") for end in ("low", "high")
            )
            ends = [
                own if own is not None else each for own, each in zip(given, usual, strict=True)
            ]
            if len(numbers := [each for each in ends if each is not None]) < 2:
                raise InputError("Give the limits of both axes, or drop in a picture.")
            frame.append(numbers)
        return frame

    def _calibration(self) -> Floats:
        sketch, known = self.sketch, np.array(self.sketch.clicks.known)
        if sketch["triangle"]:
            pixels = known if sketch.size else _BLANK_TRIANGLE
            self._require_spread(pixels[1:] - pixels[0])
            return np.asarray(np.linalg.solve(np.c_[pixels, np.ones(3)], 100 * np.eye(3)[:, :2]))
        values = self.sheet.window
        if not sketch.size:
            known = _BLANK_FRAME[[0, 1, 0, 2]]
        elif not np.isfinite(
            values := vertices_on_axes(np.array(self._known_values()).T, self.plane).T
        ).all():
            raise InputError("On a logarithmic axis, a known point's value must be above zero.")
        if not np.ptp(values, axis=1).all():
            raise InputError("The two known points on an axis must have different values.")
        # Each value changes along its own axis, and not along the other. So a scan may be askew.
        self._require_spread(along := known[1::2] - known[::2])
        rates = np.linalg.solve(along, np.diag(np.diff(values).ravel()))
        return np.vstack([rates, values[:, 0] - np.diag(known[::2] @ rates)])

    def _require_spread(self, sides: Floats) -> None:
        lengths = np.hypot(*sides.T)
        if lengths.min() < _LEAST_SPAN * min(self.sketch.size or BLANK_SIZE):
            raise InputError("Two known points are almost in one place. Click them far apart.")
        if abs(np.linalg.det(sides)) < _LEAST_SINE * lengths.prod():
            raise InputError(
                "The known points lie in one line, so they fix no plane. "
                "Erase them, and click again."
            )

    def values(self, pixels: Any) -> list[list[float]]:
        on_axes = np.c_[pixels, np.ones(len(pixels))] @ self._matrix
        shares = self.sheet.shares(on_axes)
        # A click snaps to the frame, so that tracing along it leaves no sliver.
        ways = shapely.shortest_line(self.sheet.frame.exterior, shapely.points(shares))
        on_frame = shapely.get_coordinates(ways)[::2]
        is_near = shapely.length(ways)[:, None] <= _ON_THE_FRAME
        return self.sheet.values(np.where(is_near, on_frame, shares), _DIGITS)

    def pixels(self, shares: Floats) -> Floats:
        on_axes = self.sheet.on_axes(shares) - self._matrix[2]
        return np.asarray(on_axes @ np.linalg.inv(self._matrix[:2]))

    # The diagram

    @cached_property
    def lines(self) -> list[Any]:
        clicked = self.sketch.clicks.lines if self.sketch.size else ()
        return [*self.sketch.typed_lines, *(self.values(each) for each in clicked if each[1:])]

    @cached_property
    def points(self) -> list[tuple[str, Any]]:
        sketch = self.sketch
        named = (
            (sketch[f"field:{n}"].strip(), at) for n, at in sketch.clicks.fields if sketch.size
        )
        return sketch.typed_fields[0] + [(name, self.values([at])[0]) for name, at in named if name]

    @cached_property
    def lined(self) -> Lined:
        return Lined(self.sheet, self.lines, self.points)

    def fields(self) -> list[tuple[str, Geometry]]:
        """Return each named area, in shares of the frame. Typed regions come before the faces."""
        found = []
        if regions := self.sketch.typed_fields[1]:
            rule = defined(regions, OTHERWISE, self.plane, "").rule
            areas = shapely.transform(
                atlas_of(rule).fields_in(self.sheet.window)[:-1], self.sheet.shares
            )
            found = list(
                zip(rule.labels, shapely.intersection(areas, self.sheet.frame), strict=False)
            )
        taken = shapely.union_all([area for _, area in found])
        faces = ((label, self.lined.faces[place]) for place, label in self.lined.labels.items())
        return found + [(label, face.difference(taken) if found else face) for label, face in faces]

    def text(self) -> str:
        """Return the file as it stands, so that a sketch can be kept before it is sound."""
        apex = None
        if self.sketch["triangle"] and self.sketch.size:
            apex = self.sketch.features[int(np.argmin([up for _, up in self.sketch.clicks.known]))]
        return self.sketch.text(self.frame, apex, self.lines, self.points)

    def model(self) -> Model:
        if self.lined.faults:
            raise InputError(self.lined.faults[0].sentence)
        if not (self.points or self.sketch.typed_fields[1]):
            raise InputError("Name the fields first.")
        return Model.of_record(of_diagram(parse_diagram(self.text(), "")))
