"""A diagram as papers give it: lines in a frame, and a name in each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
import sympy as sp

from hotpot.output.guides import guide_rule, vertices_on_axes
from hotpot.rules import Plane
from hotpot.rules.axes import off_axes
from hotpot.rules.geometry.faces import faces_of, without_holes, without_specks
from hotpot.rules.geometry.following import Values, curves_of, factors_of, near_misses, simplified
from hotpot.rules.geometry.windows import Geometry
from hotpot.rules.rule import MAX_REGIONS
from hotpot_core import InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import joined
from hotpot_core.numeric import evaluator

MOST_LINES, MOST_VERTICES, MOST_FORMULAS = 500, 5000, 50
_FURTHEST = 1000
#: A corner keeps this many digits of its frame's size. More would be the arithmetic's own.
_DIGITS = 11
#: The places that a sentence names, and the size of a picture in letters.
_MOST_PLACES, _LETTERS = 8, (60, 20)
#: Takes the first two parts, as percentages, to an equilateral triangle.
_EQUILATERAL = np.array([[1, 0], [1 / 2, 3**0.5 / 2]]) / 100


@dataclass(frozen=True, eq=False)
class Sheet:
    """A plane's frame, on which places are shares: of the unit square, or of a triangle in it."""

    plane: Plane
    #: The ends of each axis, on its scale. None for a triangle.
    ends: Floats | None

    @classmethod
    def of(cls, plane: Plane, frame: Any) -> "Sheet":
        if plane.is_in_percent:
            return cls(plane, None)
        if not plane.has_axes or plane.covariates:
            raise InputError(
                "Lines cannot be in log-ratios, nor move with covariates: give regions."
            )
        ends = vertices_on_axes(_numbers(frame, 2, "The frame").T, plane).T if frame else None
        if (
            ends is None
            or ends.shape != (2, 2)
            or not (np.isfinite(ends).all() and np.ptp(ends, axis=1).all())
        ):
            raise InputError(
                "Lines need a frame, such as [[0, 10], [0, 5]]: two different limits for each "
                "axis, above zero if it is logarithmic."
            )
        return cls(plane, np.sort(ends, axis=1))

    @cached_property
    def frame(self) -> Geometry:
        if self.ends is None:
            return shapely.Polygon(self.shares(np.array([[0, 0], [100, 0], [0, 100]])))
        return shapely.box(0, 0, 1, 1)

    @property
    def window(self) -> Floats:
        return np.array([[0.0, 100]] * 2) if self.ends is None else self.ends

    def shares(self, on_axes: Floats) -> Floats:
        if self.ends is None:
            return np.asarray(on_axes @ _EQUILATERAL)
        return np.asarray((on_axes - self.ends[:, 0]) / np.ptp(self.ends, axis=1))

    def on_axes(self, shares: Floats) -> Floats:
        if self.ends is None:
            return np.asarray(shares @ np.linalg.inv(_EQUILATERAL))
        return np.asarray(self.ends[:, 0] + shares * np.ptp(self.ends, axis=1))

    def placed(self, given: Any, what: str) -> Floats:
        """Return the shares of points that are in the features' own units."""
        points = _numbers(given, self.plane.size, what)
        if self.ends is None and (totals := points.sum(axis=1, keepdims=True)).all():
            return self.shares(100 * points[:, :2] / totals)  # which may lie beyond a side
        if not np.isfinite(found := vertices_on_axes(points, self.plane)).all():
            raise InputError(f"{what} has a point that is not on the axes: {given!r}.")
        return self.shares(found)

    def values(self, shares: Floats, digits: int = _DIGITS) -> list[list[float]]:
        """Undo `placed`."""
        at = self.on_axes(np.atleast_2d(shares)).T
        if self.ends is None:
            first, second = at.round(digits - 2)
            return list((np.c_[first, second, 100 - first - second].round(digits - 2) + 0).tolist())
        columns = []
        for values, axis, ends in zip(
            off_axes(at, self.plane.axes), self.plane.axes, self.ends, strict=True
        ):
            places = digits - int(np.ceil(np.log10(np.ptp(ends))))
            is_linear = axis == "linear"
            columns.append(
                [
                    round(v, places) + 0 if is_linear else float(f"{v:.{digits}g}")
                    for v in values.tolist()
                ]
            )
        return list(map(list, zip(*columns, strict=True)))

    def words(self, places: Sequence[Floats]) -> str:
        points = dict.fromkeys(map(tuple, self.values(np.array(places), 4)))
        texts = [f"({', '.join(f'{value:g}' for value in each)})" for each in points]
        more = len(texts) - _MOST_PLACES
        return joined(texts[:_MOST_PLACES] + [f"{more} more places"] * (more > 0))


def _numbers(given: Any, width: int, what: str) -> Floats:
    try:
        found = np.array(given, float)
    except (TypeError, ValueError, OverflowError):
        found = np.empty(0)
    if found.shape[1:] != (width,) or not np.isfinite(found).all():
        raise InputError(
            f"{what} must have {width} numbers for each point, not {str(given)[:200]}."
        )
    return found


class Flaw(NamedTuple):
    sentence: str
    places: list[Floats]


class Lined:
    """What comes of some lines and names. It has ``faults`` where it is not yet a diagram."""

    def __init__(self, sheet: Sheet, lines: Sequence[Any], fields: Any) -> None:
        self.sheet, self.lines, self.points = sheet, _lines(sheet, lines), _points(sheet, fields)
        faces, self.joins, open_ends = faces_of(self.lines, sheet.frame)
        self.faults: list[Flaw] = []
        if open_ends:
            advice = "Carry it on to another line or to the frame, or list it among the guides"
            self._fault(f"A line ends in the open, at {{}}. {advice}.", open_ends)
        #: The label of each face that has one, by its place; and the order of their points.
        self.labels: dict[int, Any] = {}
        self._name(faces)
        self.faces = without_specks(faces, [place in self.labels for place in range(len(faces))])
        taken = (face for face, now in zip(faces, self.faces, strict=True) if now.is_empty)
        self._specks = [shapely.get_coordinates(face.point_on_surface())[0] for face in taken]

    def _fault(self, sentence: str, places: list[Floats], about: str = "") -> None:
        self.faults.append(Flaw(about + sentence.format(self.sheet.words(places)), places))

    def _name(self, faces: list[Geometry]) -> None:
        tree, named_at = shapely.STRtree(faces), dict[int, Floats]()
        for label, point in self.points:
            if not len(found := tree.query(shapely.Point(point), "within")):
                self._fault(" {} is on a line, or outside the frame.", [point], f"{label!r} at")
            elif (other := self.labels.setdefault(face := int(found[0]), label)) != label:
                sentence = " are in one field, at {}. A line between them is missing, or has a gap."
                self._fault(sentence, [named_at[face], point], f"{other!r} and {label!r}")
            else:
                named_at[face] = point

    @property
    def unnamed(self) -> list[Floats]:
        each = (face for place, face in enumerate(self.faces) if place not in self.labels)
        return [shapely.get_coordinates(f.point_on_surface())[0] for f in each if not f.is_empty]

    def notes(self, otherwise: Any) -> list[str]:
        notes = []
        if self.joins:
            places = self.sheet.words([now for _, now in self.joins])
            notes.append(f"Joined ends that nearly meet, at {places}.")
        if self._specks:
            places = self.sheet.words(self._specks)
            notes.append(f"Gave tiny fields with no name to their neighbours, at {places}.")
        if unnamed := self.unnamed:
            notes.append(
                f"No field is named at {self.sheet.words(unnamed)}, so that is {otherwise!r}."
            )
        return notes

    def regions(self) -> list[tuple[Any, list[list[float]]]]:
        """Return each label with a polygon's corners."""
        if self.faults:
            sentence, places = self.faults[0]
            raise InputError(f"{sentence}\n{self._picture(places)}")
        return [
            (label, self.sheet.values(shapely.get_coordinates(part.exterior)[:-1]))
            for place, label in self.labels.items()
            for part in without_holes(self.faces[place])
        ]

    def _picture(self, places: list[Floats]) -> str:
        """Draw the frame and the lines in letters, with an X at some places."""
        size = np.array(_LETTERS)
        letters = np.full(size[::-1] + 1, " ")
        drawn = [self.sheet.frame.exterior, *map(shapely.LineString, self.lines)]
        dots = shapely.segmentize(shapely.intersection(drawn, shapely.box(0, 0, 1, 1)), 1 / size[0])
        for points, letter in ((shapely.get_coordinates(dots), "."), (np.array(places), "X")):
            across, up = (points.clip(0, 1) * size).round().astype(int).T
            letters[up, across] = letter
        return "\n".join("".join(row).rstrip() for row in letters[::-1]).strip("\n")


def _lines(sheet: Sheet, given: Sequence[Any]) -> list[Floats]:
    formulas = sum(isinstance(each, str) for each in given)
    vertices = sum(len(each) for each in given if isinstance(each, list | tuple))
    if len(given) > MOST_LINES or formulas > MOST_FORMULAS or vertices > MOST_VERTICES:
        raise InputError(
            f"A diagram may have {MOST_LINES} lines, with {MOST_VERTICES:,} vertices and "
            f"{MOST_FORMULAS} formulas among them."
        )
    found = []
    for number, line in enumerate(given, 1):
        if isinstance(line, str):
            found += _of_formula(sheet, line)
            continue
        points = sheet.placed(line, f"Line {number}")
        if np.abs(points).max() > _FURTHEST:
            raise InputError(f"Line {number} runs over {_FURTHEST:,} frames away. End it nearer.")
        found.append(points[np.append(True, np.diff(points, axis=0).any(axis=1))])
        if len(found[-1]) < 2:
            raise InputError(f"Line {number} needs two different points or more.")
    return found


def _of_formula(sheet: Sheet, formula: str) -> list[Floats]:
    def values_of(expr: sp.Expr) -> Values:
        def at(shares: Floats) -> Floats:
            first, second = sheet.on_axes(shares).T
            with np.errstate(all="ignore"):
                return np.broadcast_to(evaluator(expr)({"x": first, "y": second}), first.shape)

        return at

    [region] = guide_rule(formula, sheet.plane, "boundary").regions
    difference, found = region.shape.expr.lhs - region.shape.expr.rhs, list[Floats]()
    for factor in factors_of(difference):
        curves = curves_of(values_of(factor), values_of(difference))
        close = near_misses(curves)
        if len(close := close[shapely.contains_xy(sheet.frame, *close.T)]):
            raise InputError(
                f"The line {formula!r} meets itself, or all but, at {sheet.words([close[0]])}. "
                "Give each of its branches as a line."
            )
        found += map(simplified, curves)
    if not any(sheet.frame.intersects(shapely.LineString(each)) for each in found):
        raise InputError(f"The line {formula!r} does not pass through the frame.")
    return found


def _points(sheet: Sheet, fields: Any) -> list[tuple[Any, Floats]]:
    """A field in several pieces has a point in each."""
    pairs, found = fields.items() if isinstance(fields, Mapping) else fields, []
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in pairs):
        raise InputError("Give each field a point, as in fields = {basalt = [48, 2]}.")
    for label, given in pairs:
        is_several = isinstance(given, list | tuple) and all(
            isinstance(e, list | tuple) for e in given
        )
        points = sheet.placed(given if is_several else [given], f"The field {label!r}")
        found += [(label, point) for point in points]
    if len(found) > MAX_REGIONS:
        raise InputError(f"A diagram may have {MAX_REGIONS} fields.")
    return found
