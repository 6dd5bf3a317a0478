"""A diagram's guide lines, checked against its plane."""

import re

import numpy as np

from hotpot.rules import Plane, Region, Rule, on_axes
from hotpot.rules.names import in_x_and_y
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Floats
from hotpot_core.diagram import Guide
from hotpot_core.errors import listed


def checked_guide(guide: Guide, plane: Plane) -> Guide:
    """Return it in plain values, if it can be drawn."""
    if not isinstance(guide, Guide):
        raise InputError(f"A guide must be such as Guide('y = 2*x', 'its label'), not {guide!r}.")
    label, is_dashed = str(guide.label), bool(guide.dashed)
    if isinstance(guide.path, str):
        guide_rule(guide.path, plane)
        return Guide(guide.path, label, is_dashed)
    try:
        vertices = np.array(guide.path, float)
        is_sound = vertices.shape[1:] == (len(plane.features),) and len(vertices) > 1
    except (TypeError, ValueError):
        is_sound = False
    if not (is_sound and np.isfinite(vertices_on_axes(vertices, plane)).all()):
        raise InputError(
            "A guide's path must be a formula, or two vertices or more, each with a number for "
            f"{listed(plane.features)} that suits its axis, not {guide.path!r}."
        )
    return Guide(tuple(map(tuple, vertices.tolist())), label, is_dashed)


def vertices_on_axes(vertices: Floats, plane: Plane) -> Floats:
    with np.errstate(all="ignore"):
        return np.transpose(on_axes(plane.coordinates(list(vertices.T)), plane.axes))


def guide_rule(formula: str, plane: Plane, what: str = "guide") -> Rule:
    """Return a rule whose two classes meet where the equation holds."""
    sides = formula.split("=")
    if len(sides) != 2 or re.search("[<>!]", formula):
        raise InputError(f"A {what}'s formula must be such as 'y = 2*x', not {formula!r}.")
    shape = Boundary("guide", in_x_and_y("<=".join(sides), plane.variables))
    if shape.free:
        raise InputError(f"The {what} {formula!r} has no value for {', '.join(shape.free)}.")
    return Rule(plane, np.arange(2), (Region(shape, shape.defaults),), (1, 0))
