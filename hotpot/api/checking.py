"""Look for the slips that creep in when a published diagram is typed out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import shapely

from hotpot.api.defining import get_diagram
from hotpot.measuring.wording import printable
from hotpot.models.model import Model, Path, as_model
from hotpot.models.records import is_diagram
from hotpot.output.figures.view import View
from hotpot.rules import NO_CLASS, Rule
from hotpot.rules.axes import off_axes
from hotpot.rules.geometry.fields import atlas_of, cut
from hotpot.rules.geometry.parts import Polygonal
from hotpot.rules.geometry.slices import slices_of, valued
from hotpot.rules.geometry.windows import (
    UNIT,
    Geometry,
    bounds_of,
    from_unit,
    pieces,
    to_unit,
)
from hotpot_core import Diagram, InputError
from hotpot_core.arrays import Floats

#: As shares of the polygons' whole extent: the widest gap that is a slip, and what is rounding.
_WIDEST_GAP, _ROUNDING = 1e-2, 1e-9
#: A gap is a sliver if it is this many times as long as it is wide.
_SLENDER = 8
#: Open curves may part or cross anywhere, so points of every size are tried as well.
_SIZES = np.sinh(np.linspace(-30, 30, 300))


#: A piece with more vertices than this is a traced curve, and one point serves.
_MOST_TRIANGULATED = 200


@dataclass(frozen=True, repr=False)
class DiagramReport:
    """Each fault is a sentence, with a point that shows it."""

    name: str
    faults: list[str]
    #: What was done to its lines.
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        sound = ["Every field can be reached, and no polygons overlap or leave a sliver."]
        return "\n  ".join(
            [printable(self.name), *(self.faults or sound), *map(printable, self.notes)]
        )


def check_diagram(
    diagram: Path | Diagram | Model, *, at: Mapping[str, Any] | None = None
) -> DiagramReport:
    """Look for a field that no point can reach, and for polygons that overlap or leave a sliver.

    All three are read from the fields' geometry, however far from the frame they lie.

    Parameters
    ----------
    diagram : an installed diagram's name, a file, a Diagram, or a defined rule
    at : dict, optional
        For each covariate, the values at which to look; by default, its typical ones. A field
        need be reached at only one of them.

    Returns
    -------
    DiagramReport
        With ``faults``, which is empty if there are none.
    """
    try:
        is_name = isinstance(diagram, str) and not is_diagram(diagram)
        model = get_diagram(str(diagram)) if is_name else as_model(diagram)
        slices = slices_of(model.rule, valued(model.rule.plane.covariates, at))
    except InputError as error:
        return DiagramReport(str(getattr(diagram, "name", diagram)), [str(error)])
    view = model.view([each.rule for each in slices])
    checkers = [_Checker(each.rule, view, each.name) for each in slices]
    first, *others = (dict(checker.unreached()) for checker in checkers)
    faults = [fault for place, fault in first.items() if all(place in each for each in others)]
    for checker in checkers:
        faults += [*checker.overlaps(), *checker.slivers()]
    return DiagramReport(model.name, faults, model.presentation.notes)


class _Checker:
    """Points are on the rule's axes. A field goes by its place in the rule."""

    def __init__(self, rule: Rule, view: View, setting: str) -> None:
        """``setting`` says at which values of any covariates the rule is taken."""
        self.setting = printable(setting)
        self.rule, self.ground, self.atlas = rule, view.ground, atlas_of(rule)
        self.names = [repr(label) for label in rule.labels]
        self.fields, self.window, _ = self.atlas.whole(view.window())
        parts = enumerate(survey.part for survey in self.atlas.surveys)
        polygons = {place: part.polygon for place, part in parts if isinstance(part, Polygonal)}
        self.places = list(polygons)
        #: The polygons are stretched so that together they span the unit square.
        given = shapely.GeometryCollection(list(polygons.values()))
        self.extent = bounds_of(given) if polygons else UNIT
        self.polygons = to_unit(shapely.get_parts(given), self.extent)
        self.tree = shapely.STRtree(self.polygons)

    def where(self, point: Floats) -> str:
        plane = self.rule.plane
        values = plane.features_at(off_axes(point[:, None], plane.axes))
        each = zip(map(printable, plane.features), values, strict=True)
        stated = [f"{name} = {value[0]:.10g}" for name, value in each]
        return ", ".join([*stated, self.setting] if self.setting else stated)

    def within(self, area: Geometry) -> Floats:
        """Return points in each of its pieces.

        Rounding can leave a piece a hairline spike, in which any one point may lie. The middles
        of its triangles cannot all do so.
        """
        area = area if self.ground is None else cut(area, self.ground)
        points = list(shapely.point_on_surface(pieces(area)))
        for piece in pieces(area):
            if shapely.get_num_coordinates(piece) <= _MOST_TRIANGULATED:
                triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(piece))
                points += list(shapely.centroid(triangles))
        return np.asarray(shapely.get_coordinates(points))

    def field_at(self, points: Floats) -> Floats:
        count = len(self.names)
        numbered = replace(self.rule, classes=np.arange(count), codes=tuple(range(count)))
        found = numbered.classify(off_axes(points.T, self.rule.axes))
        if self.ground is not None:
            found[~shapely.contains_xy(self.ground, points)] = NO_CLASS
        return found

    def unreached(self) -> Iterator[tuple[int, str]]:
        """The geometry proposes points, and the rule itself says whose they are."""
        points = np.vstack([self.within(field) for field in self.fields])
        if any(survey.curves for survey in self.atlas.surveys):
            points = np.vstack([points, np.reshape(np.meshgrid(_SIZES, _SIZES), (2, -1)).T])
        for place in np.setdiff1d(range(len(self.names)), self.field_at(points)).tolist():
            own = points
            if place < len(self.rule.regions):
                region = self.rule.regions[place]
                own = np.vstack(
                    [self.within(self.atlas.surveys[place].area(self.window).holds), own]
                )
                own = own[region.holds(region.margin((own[:, 0], own[:, 1])))]
            elif self.is_filled():
                continue  # a rule must name the rest, even if there is none
            takers = self.field_at(own)
            own, takers = own[takers != NO_CLASS], takers[takers != NO_CLASS]
            if place in takers:
                continue
            reason = "its region is empty"
            if len(own):
                taker = self.names[takers[0]]
                reason = f"earlier ones take it all, as {taker} does {self.where(own[0])}"
            yield place, f"no point can reach the field {self.names[place]}: {reason}"

    def is_filled(self) -> bool:
        """Whether the plane has an end, and the polygons cover it."""
        if self.ground is None:
            return False
        covered = shapely.union_all(self.polygons).buffer(_ROUNDING)
        return bool(covered.covers(to_unit(self.ground, self.extent)))

    def witness(self, piece: Geometry) -> str:
        point = from_unit(piece.point_on_surface(), self.extent)
        return self.where(shapely.get_coordinates(point)[0])

    def overlaps(self) -> Iterator[str]:
        for a, b in sorted(self.tree.query(self.polygons, "intersects").T.tolist()):
            first, second = self.names[self.places[a]], self.names[self.places[b]]
            if a < b and first != second:
                shared = _wide(self.polygons[a].intersection(self.polygons[b]))
                if shared:
                    yield f"{first} and {second} overlap, as at {self.witness(shared[0])}"

    def slivers(self) -> Iterator[str]:
        """Growing the polygons and shrinking them again fills the narrow gaps, and nothing else."""
        mitred = {"join_style": "mitre", "mitre_limit": 1e3}
        grown = shapely.union_all(shapely.buffer(self.polygons, _WIDEST_GAP / 2, **mitred))
        closed = grown.buffer(-_WIDEST_GAP / 2, **mitred)
        gaps = closed.intersection(to_unit(self.fields[-1], self.extent))
        # Where gaps meet they form one piece, so each pair's share of it is taken.
        found = set()
        for gap in _wide(gaps):
            near = sorted(self.tree.query(gap, "dwithin", distance=_ROUNDING).tolist())
            sides = {each: self.polygons[each].buffer(_WIDEST_GAP, **mitred) for each in near}
            for a, b in combinations(near, 2):
                for piece in _wide(gap.intersection(sides[a]).intersection(sides[b])):
                    length = min(
                        piece.buffer(_ROUNDING).intersection(self.polygons[each].boundary).length
                        for each in (a, b)
                    )
                    # Polygons that only meet at a corner of the gap share a short stretch of it.
                    is_long = length > min(3 * _WIDEST_GAP, gap.length / 4)
                    if is_long and length**2 > _SLENDER * piece.area and (a, b) not in found:
                        found.add((a, b))
                        names = " and ".join(self.names[self.places[each]] for each in (a, b))
                        yield f"{names} leave a sliver between them, as at {self.witness(piece)}"


def _wide(geometry: Geometry) -> list[Geometry]:
    """Return the pieces that are more than rounding."""
    return [piece for piece in pieces(geometry) if piece.area > _ROUNDING * piece.length]
