"""The faces into which some lines cut a frame. All is in shares of that frame."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components
from shapely.ops import substring

from hotpot.rules.geometry.windows import Geometry, pieces
from hotpot_core import InputError
from hotpot_core.arrays import Floats

#: An end is joined to what lies this near: 9 pixels of a picture that is 600 wide. Along its own
#: line it is carried twice as far.
NEAR = 0.015
#: An end is not joined to the stretch of its own line that is this near along it.
_LEAST_LOOP = 4 * NEAR
#: What is no further apart than this is one place.
_SAME, _GRID = 1e-8, 1e-12
_MOST_CROSSINGS, _SEGMENTS_AT_ONCE = 20_000, 100


class Faces(NamedTuple):
    faces: list[Geometry]
    #: Each end that was moved or cut off, with where it now is.
    joins: list[tuple[Floats, Floats]]
    #: The ends that meet nothing.
    open_ends: list[Floats]


def faces_of(lines: Sequence[Floats], frame: Geometry) -> Faces:
    """Each line is its vertices."""
    _require_few_crossings(lines)
    mended, joins = _joined([each.copy() for each in lines], frame)
    drawn = np.array([*map(shapely.LineString, mended), frame.exterior])
    ends = shapely.MultiPoint([end for each in mended for end in each[[0, -1]]])
    drawn = shapely.snap(drawn, ends, _SAME) if mended else drawn
    noded = shapely.get_parts(shapely.union_all(drawn, grid_size=_GRID))
    polygons, _, dangles, _ = shapely.polygonize_full(noded)
    places, counts = np.unique(
        [end for each in noded for end in shapely.get_coordinates(each)[[0, -1]]],
        axis=0,
        return_counts=True,
    )
    tips, open_ends = set(map(tuple, places[counts == 1])), []
    for dangle in shapely.get_parts(shapely.line_merge(dangles)):
        first, last = shapely.get_coordinates(dangle)[[0, -1]]
        for tip, root in ((first, last), (last, first)):
            if tuple(tip) not in tips or not shapely.contains_xy(frame, *tip):
                continue
            if dangle.length <= 2 * NEAR and tuple(root) not in tips:  # it overshoots
                joins.append((tip, root))
            else:
                open_ends.append(tip)
    inside = [each for each in pieces(polygons) if frame.contains(each.point_on_surface())]
    return Faces(inside, joins, open_ends)


def _require_few_crossings(lines: Sequence[Floats]) -> None:
    pairs = [np.stack([each[:-1], each[1:]], axis=1) for each in lines]
    segments = shapely.linestrings(np.concatenate([np.empty((0, 2, 2)), *pairs]))
    tree, count = shapely.STRtree(segments), 0
    for start in range(0, len(segments), _SEGMENTS_AT_ONCE):
        count += tree.query(segments[start : start + _SEGMENTS_AT_ONCE], "crosses").shape[1] // 2
        if count > _MOST_CROSSINGS:
            raise InputError(
                f"The lines may cross {_MOST_CROSSINGS:,} times, and these cross more."
            )


def _joined(
    lines: list[Floats], frame: Geometry
) -> tuple[list[Floats], list[tuple[Floats, Floats]]]:
    """Move each group of loose ends to one place: on a line that passes near, if one does."""
    drawn, joins = np.array([*map(shapely.LineString, lines), frame.exterior]), []
    for group in _loose_ends(lines, drawn, frame):
        places = np.array([lines[line][end] for line, end in group])
        centre, own = places.mean(axis=0), [line for line, _ in group]
        others = list(np.delete(drawn, own))
        if len(group) == 1:  # it may also return to itself
            [(line, end)] = group
            inwards = lines[line][:: -1 if end else 1]
            if (whole := shapely.LineString(inwards)).length > _LEAST_LOOP:
                others.append(substring(whole, _LEAST_LOOP, whole.length))
            target = _met(centre, centre - inwards[1], others)
        else:
            target = _met(centre, None, others)
            if target is None and len(group) == len(set(own)) == 2:  # each may pass the other
                target = _nearest(shapely.intersection(*drawn[own]), centre)
        for (line, end), place in zip(group, places, strict=True):
            lines[line][end] = centre if target is None else target
            drawn[line] = shapely.LineString(lines[line])
            if np.hypot(*(lines[line][end] - place)) > _SAME:
                joins.append((place, lines[line][end].copy()))
    return lines, joins


def _loose_ends(
    lines: list[Floats], drawn: Floats, frame: Geometry
) -> Iterator[list[tuple[int, int]]]:
    """Yield groups of ends that lie near each other. Each is a line's place, and 0 or -1."""
    ends = [(line, end) for line in range(len(lines)) for end in (0, -1)]
    if not ends:
        return
    places = np.array([lines[line][end] for line, end in ends])
    points = shapely.points(places)
    apart = np.hypot(*(places[:, None] - places).T)
    # An end is firm if it touches another line, or closes its own.
    touching = shapely.STRtree(drawn).query(points, "dwithin", distance=_SAME)[0]
    is_firm = (np.bincount(touching, minlength=len(ends)) > 1) | ((apart <= _SAME).sum(axis=1) > 1)
    loose = np.flatnonzero(~is_firm & shapely.covers(frame, points))
    for line in np.flatnonzero(shapely.length(drawn[:-1]) < 2 * NEAR):
        apart[2 * line, 2 * line + 1] = apart[2 * line + 1, 2 * line] = np.inf
    count, groups = connected_components(apart[np.ix_(loose, loose)] <= NEAR, directed=False)
    for group in range(count):
        own = loose[groups == group]
        if np.hypot(*(places[own] - places[own].mean(axis=0)).T).max() <= NEAR:
            yield [ends[place] for place in own]
        else:  # a row of ends, each near the next, is not one place
            yield from ([ends[place]] for place in own)


def _met(end: Floats, onwards: Floats | None, others: list[Geometry]) -> Floats | None:
    """Return where an end would run into a line; else the nearest place on one."""
    point, reach = shapely.Point(end), 2 * NEAR
    near = (each for each in others if shapely.dwithin(each, point, reach))
    whole = shapely.MultiLineString([shapely.get_coordinates(each) for each in near])
    if onwards is not None:
        step = onwards * reach / np.hypot(*onwards)
        hits = shapely.get_coordinates(
            shapely.LineString([end - step / 2, end + step]).intersection(whole)
        )
        if len(hits):
            return np.asarray(hits[np.hypot(*(hits - end).T).argmin()])
    return _nearest(whole, end)


def _nearest(geometry: Geometry, end: Floats) -> Floats | None:
    if not shapely.dwithin(geometry, point := shapely.Point(end), NEAR):
        return None
    return np.asarray(shapely.get_coordinates(shapely.shortest_line(point, geometry))[1])


def without_specks(faces: list[Geometry], is_named: Sequence[bool]) -> list[Geometry]:
    """Give each tiny face that has no name to the named neighbour that it shares most edge with.

    Lines that should meet in one point leave such faces. Those that are taken become empty.
    """
    faces = list(faces)
    for place in np.flatnonzero(~np.array(is_named) & (shapely.area(faces) < NEAR**2)):
        shared = shapely.length(shapely.intersection(faces, faces[place])) * is_named
        if shared.any():
            taker = int(shared.argmax())
            faces[taker], faces[place] = faces[taker].union(faces[place]), shapely.Polygon()
    return faces


def without_holes(face: Geometry) -> list[Geometry]:
    """Cut it in two through each hole."""
    if not face.interiors:
        return [face]
    across = shapely.Polygon(face.interiors[0]).point_on_surface().x
    halves = (
        face.intersection(shapely.box(*ends)) for ends in ((-1, -1, across, 2), (across, -1, 2, 2))
    )
    return [part for half in halves for each in pieces(half) for part in without_holes(each)]
