"""Draw a rule's curve and fill its two sides. The curve itself is followed; there is no grid."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from hotpot.axes import AXES
from hotpot.plots.style import BROTHS, INK
from hotpot.rule import Rule
from hotpot_core.arrays import Floats

# Geometry is in shares of the view, so that units play no part. It runs a little past the view.
_CANVAS = Bbox.from_extents(-0.25, -0.25, 1.25, 1.25)
_LONGEST_CHORD = 0.002
_MOST_POINTS = 100_000


class Regions(NamedTuple):
    curve: Line2D
    #: The region of the first class and that of the second.
    patches: tuple[PathPatch, PathPatch]


def draw_regions(ax: Axes, rule: Rule, view: Floats) -> Regions:
    """Fill ``view``, whose rows are the low and high corner on the rule's axes."""
    span = view[1] - view[0]
    to_frame = np.array([rule.u, rule.v]) * span
    start = (view[0] - rule.origin) / span
    corners = (_CANVAS.corners() + start) @ to_frame.T
    low, high = corners.min(axis=0), corners.max(axis=0)
    (a, b), (c, d) = to_frame
    from_frame = np.array([[d, -b], [-c, a]]) / (a * d - b * c)

    def shares(u: Floats, v: Floats | float) -> Floats:
        return np.asarray(np.column_stack(np.broadcast_arrays(u, v)) @ from_frame.T - start)

    def on_curve(u: Floats) -> Floats:
        return shares(u, rule.level(u).clip(low[1], high[1]))

    def in_data(points: Floats) -> Floats:
        along = (view[0] + span * points).T
        with np.errstate(over="ignore"):
            return np.column_stack(
                [AXES[k].backward(z) for k, z in zip(rule.axes, along, strict=True)]
            )

    u = np.linspace(low[0], high[0], 1025)
    for _ in range(60):
        line = on_curve(u)
        least, most = np.minimum(line[:-1], line[1:]), np.maximum(line[:-1], line[1:])
        is_coarse = ((most > -0.05) & (least < 1.05)).all(1) & (most - least > _LONGEST_CHORD).any(
            1
        )
        is_coarse |= np.diff(np.isnan(line[:, 0]))
        finer = np.union1d(u, (u[:-1] / 2 + u[1:] / 2)[is_coarse])
        if len(finer) == len(u) or len(finer) > _MOST_POINTS:
            break
        u = finer
    line = on_curve(u)

    # Where the curve is undefined there is no class, and so no colour.
    is_defined = ~np.isnan(line[:, 0])
    runs = np.split(np.arange(len(u)), np.flatnonzero(np.diff(is_defined)) + 1)
    patches = []
    for is_second, colour in enumerate(BROTHS):
        far = low[1] if is_second == rule.second_is_below else high[1]
        rings = [np.vstack([line[r], shares(u[r[[-1, 0]]], far)]) for r in runs if is_defined[r[0]]]
        parts = [
            Path(np.vstack([ring, ring[:1]]), closed=True)
            for ring in map(_cropped, rings)
            if len(ring) > 2
        ]
        outline = Path.make_compound_path(*parts)
        outline = Path(in_data(np.asarray(outline.vertices, float)), outline.codes)
        patches.append(PathPatch(outline, facecolor=colour, linewidth=0, zorder=0))
        ax.add_artist(patches[-1])

    is_drawn = np.abs(line - 0.5).max(axis=1) < 0.7
    curve = Line2D(
        *in_data(np.where(is_drawn[:, None], line, np.nan)).T, color=INK, lw=1.8, zorder=3
    )
    ax.add_artist(curve)
    return Regions(curve, (patches[0], patches[1]))


def _cropped(ring: Floats) -> Floats:
    """Clip a polygon to the canvas, one edge at a time, before it can overflow a renderer."""
    for axis, edge, way in (
        (0, _CANVAS.x0, 1),
        (0, _CANVAS.x1, -1),
        (1, _CANVAS.y0, 1),
        (1, _CANVAS.y1, -1),
    ):
        depth, after = way * (ring[:, axis] - edge), np.roll(ring, -1, axis=0)
        crosses = (depth >= 0) != (np.roll(depth, -1) >= 0)
        share = depth / np.where(crosses, depth - np.roll(depth, -1), 1)
        cuts = ring + (after - ring) * (share * crosses)[:, None]
        cuts[:, axis] = edge
        ring = np.stack([ring, cuts], axis=1)[np.column_stack([depth >= 0, crosses])]
    return ring
