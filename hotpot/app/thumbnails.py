"""Small pictures of the shapes and the diagrams, to choose them by."""

from functools import cache
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator
from htmltools import HTML, Tag

from hotpot.app.work import in_turn
from hotpot.models.model import as_model
from hotpot.rules import Region
from hotpot.rules.geometry.slices import slices_of
from hotpot_core import Boundary
from hotpot_core.discovery import registry

_NODES = 80
#: The diagrams' pictures are one file, so that they take up one of the browser's few connections.
SHEET = "thumbnails.svg"


def _path(rings: Any) -> str:
    return "".join("M" + " ".join(f"{a:.1f},{b:.1f}" for a, b in ring) + "Z" for ring in rings)


@cache
def of_shape(shape: Boundary) -> HTML:
    across, up = np.meshgrid(*[np.linspace(-1.5, 1.5, _NODES)] * 2)
    margins = np.nan_to_num(Region(shape, shape.defaults).margin((across, -up)), nan=-1).clip(-1, 1)
    contours: Any = contour_generator(z=margins, fill_type="OuterOffset")
    rings = (
        ring
        for part in zip(*contours.filled(0, 2), strict=True)
        for ring in np.split(part[0], part[1][1:-1])
    )
    return HTML(f'<svg viewBox="2 2 75 75" aria-hidden="true"><path d="{_path(rings)}"/></svg>')


def of_diagram(name: str) -> Tag:
    """A scheme has no fields of its own, and so an empty picture."""
    is_drawn = name in registry().diagrams
    parts = [Tag("use", href=f"{SHEET}#{name}")] * is_drawn
    return Tag("svg", *parts, viewBox=f"0 0 {_NODES} {_NODES}", aria_hidden="true")


@cache
def sheet() -> str:
    groups = []
    for name in registry().diagrams:
        with in_turn():
            groups.append(Tag("g", *_fields(name), id=name))
    return str(Tag("svg", *groups, xmlns="http://www.w3.org/2000/svg"))


def _fields(name: str) -> list[Tag]:
    from hotpot.output.figures.fields import shown_fields

    model = as_model(name)
    rule = slices_of(model.rule, model.rule.plane.covariates)[0].rule
    areas = shown_fields(rule, model.view([rule]), _NODES).areas
    seen = shapely.intersection(areas, shapely.box(0, 0, 1, 1))
    found = []
    for place, area in enumerate(seen):
        rings = shapely.get_rings(shapely.get_parts(area.simplify(0.5 / _NODES)))
        corners = (_NODES * (shapely.get_coordinates(ring) * [1, -1] + [0, 1]) for ring in rings)
        colour = f"hsl({360 * place / len(seen):.0f} 60% 85%)"
        found.append(Tag("path", d=_path(corners), fill=colour, stroke="#444", fill_rule="evenodd"))
    return found
