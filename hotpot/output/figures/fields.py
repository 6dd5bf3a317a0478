"""A rule's fields as a picture shows them: in shares of the view, so that units play no part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.path import Path

from hotpot.data.features import in_plane
from hotpot.output.figures.view import View
from hotpot.output.guides import guide_rule, vertices_on_axes
from hotpot.rules import Columns, Plane, Region, Rule, on_axes
from hotpot.rules.conditions import parse_test, truth
from hotpot.rules.geometry.fields import atlas_of, by_class, cut, dividers, layered
from hotpot.rules.geometry.parts import Area, Curved
from hotpot.rules.geometry.windows import UNIT, Geometry, as_box, from_unit, padded, pieces, to_unit
from hotpot_core.arrays import Floats
from hotpot_core.diagram import Guide

#: Fields run on past the view by this share of it, so that a little zooming out shows no bare edge.
_BEYOND = 0.3
#: The cells across that window in which curves are traced.
CELLS = 800
#: Excluded ground is not drawn, so its edge needs fewer.
_EXCLUDED_CELLS = 100
#: A piece with less than this share of the view is a speck.
_LEAST_SEEN = 5e-6
#: Lines that are this close, as a share of the view, are the same line.
_SAME_LINE = 1e-6


class ShownFields(NamedTuple):
    #: The field of each class.
    areas: list[Geometry]
    #: Only the lines that divide two fields, broken by NaN: the solid ones, and the dashed.
    dividers: Floats
    dashed: Floats


class FieldPiece(NamedTuple):
    """One polygon of a class's field, and its middle."""

    code: int
    polygon: Geometry
    heart: complex


def shown_fields(
    rule: Rule, view: View, cells: int = CELLS, dashed: Sequence[tuple[int, int]] = ()
) -> ShownFields:
    window = view.window(_BEYOND)
    fields = atlas_of(rule).fields_in(window, cells)
    if (ground := view.ground) is not None:
        fields = [cut(field, ground) for field in fields]
    classes = by_class(fields, rule)
    lines, broken = dividers(classes, window), shapely.MultiLineString()
    if dashed:
        edges = [dividers([classes[first], classes[second]], window) for first, second in dashed]
        broken = shapely.line_merge(shapely.union_all(edges))
        near = to_unit(broken, window).buffer(_SAME_LINE)
        lines = lines.difference(from_unit(near, window))
    areas = [view.placed(field) for field in classes]
    return ShownFields(areas, _as_one(view.placed(lines)), _as_one(view.placed(broken)))


def guide_line(guide: Guide, rule: Rule, view: View) -> Floats:
    """Return a guide, which is straight between its vertices on the rule's axes."""
    if isinstance(guide.path, str):
        line = shown_fields(guide_rule(guide.path, rule.plane), view).dividers
        return line[::-1] if len(line) and line[0].sum() > line[-1].sum() else line
    whole = shapely.LineString(vertices_on_axes(np.array(guide.path), rule.plane))
    return _as_one(view.placed(whole.intersection(as_box(view.window(_BEYOND)))))


def overlaid_line(other: Rule, rule: Rule, view: View) -> Floats:
    """Return another rule's dividers. Its features may be in another order, or on other axes."""
    if other.plane == rule.plane:
        return shown_fields(other, view).dividers
    window = padded(UNIT, _BEYOND)

    def area(region: Region) -> Area:
        def margin(shares: Columns) -> Floats:
            own = in_plane(other.plane, rule.plane, view.coordinates(shares[0] + 1j * shares[1]))
            first, second = on_axes(own, other.axes)
            found = region.margin((first, second))
            is_defined = np.isfinite(first) & np.isfinite(second) & ~np.isnan(found)
            return np.where(is_defined, np.where(region.holds(found), 1.0, -1.0), np.nan)

        return Curved(margin).area(window, CELLS)

    fields = layered([area(region) for region in other.regions], as_box(window))
    return _as_one(dividers(by_class(fields, other), window))


def as_path(field: Geometry) -> Path:
    # matplotlib leaves a hole unfilled only if it runs the other way round.
    outlines = shapely.get_rings(shapely.orient_polygons(pieces(field)))
    return Path.make_compound_path(*(Path(ring.coords, closed=True) for ring in outlines))


def _as_one(lines: Geometry) -> Floats:
    points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return np.asarray(np.insert(points, np.flatnonzero(np.diff(line)) + 1, np.nan, axis=0))


def excluded_ground(plane: Plane, view: View) -> Geometry:
    """Return the part of the view in which no row gets a class, whatever its other columns are."""
    plane = plane.own
    # A triangle shows proportions, where a test is of amounts.
    tests = [parse_test(text) for _, text in plane.meanings.excludes if plane.size == 2]
    tests = [test for test in tests if set(test.columns) <= set(plane.features)]
    if not tests:
        return shapely.Polygon()

    def margin(shares: Columns) -> Floats:
        features = plane.features_at(view.coordinates(shares[0] + 1j * shares[1]))
        columns = dict(zip(plane.features, features, strict=True))
        holds = [truth(test, [columns[name] for name in test.columns])[0] for test in tests]
        return np.where(np.any(holds, axis=0), 1.0, -1.0)

    window = padded(UNIT, _BEYOND)
    return layered([Curved(margin).area(window, _EXCLUDED_CELLS)], as_box(window))[0]


def pieces_in_view(fields: Sequence[Geometry], excluded: Geometry) -> list[FieldPiece]:
    """Return each field's pieces, the largest first."""
    found, frame = [], as_box(UNIT).difference(excluded)
    for code, field in enumerate(fields):
        for polygon in sorted(pieces(cut(field, frame)), key=lambda each: -each.area):
            if polygon.area > _LEAST_SEEN:
                found.append(FieldPiece(code, polygon, _heart(polygon)))
    return found


def _heart(polygon: Geometry) -> complex:
    """Return the centroid if it lies deep in the polygon, and otherwise the deepest point."""
    radius = shapely.maximum_inscribed_circle(polygon, 0.02 * polygon.area**0.5)
    middle = polygon.centroid
    if polygon.contains(middle) and polygon.boundary.distance(middle) > 0.7 * radius.length:
        return complex(middle.x, middle.y)
    return complex(*radius.coords[0])
