"""The original idea: an S through the middle of the rows, which is only turned."""

from typing import NamedTuple

import numpy as np

from hotpot.data.rows import Rows
from hotpot.learning.options import DEFAULT
from hotpot.learning.samples.sample import extent_on
from hotpot.learning.search.exact_angle import onto_unit_square, turn_exactly
from hotpot.learning.search.family import Located
from hotpot.measuring.wording import printable
from hotpot.rules import Names, on_axes
from hotpot_core import get_boundary
from hotpot_core.angle import Points, angle_profile
from hotpot_core.arrays import Bools, Floats

DEGREES = np.arange(-180, 181)
#: The S is traced this far each way, which is past the corners of the square at any angle.
_REACH, _TRACED = 1.6, 129
#: Of more rows, only so many are drawn. All are scored.
_MOST_DRAWN = 1500


class Lesson(NamedTuple):
    """All that is needed to turn the S by hand. The rows fill the square from -1 to 1."""

    names: Names
    #: The class that lies under the S, and the rest.
    classes: tuple[str, str]
    #: The rows that are drawn, and whether each is of that class.
    places: Floats
    is_under: Bools
    #: The unturned S.
    curve: Floats
    #: At each of DEGREES.
    accuracies: Floats
    #: The best of all angles, which need not be a whole number of degrees, and its accuracy.
    best_angle: float
    best_accuracy: float


def lesson_on(rows: Rows, axes: Names, code: int) -> Lesson:
    """Set one class against the rest."""
    rows, shape = rows.counted, get_boundary(DEFAULT)
    extent, is_under = extent_on(axes, rows), rows.codes == code
    at = onto_unit_square(extent)
    points = Points(on_axes(rows.columns, axes), is_under, rows.weights.values, at.centre, at.scale)
    others, total = points.class_weights[0], sum(points.class_weights)
    arcs = angle_profile(points, shape)
    order = np.argsort(arcs.starts % (2 * np.pi))
    starts = arcs.starts[order] % (2 * np.pi)
    scores = arcs.scores[order][np.searchsorted(starts, np.radians(DEGREES % 360), "right") - 1]
    best, right = turn_exactly(Located(shape, shape.defaults, at, True), points, extent)
    angle = best.placement.angle
    if not best.positive_is_inside:  # half a turn swaps the sides of an S
        angle -= np.copysign(180, angle)
    drawn = points[:: -(-len(points) // _MOST_DRAWN)]
    along = np.linspace(-_REACH, _REACH, _TRACED)
    labels = [printable(label) for label in rows.classes.tolist()]
    rest = labels[1 - code] if len(labels) == 2 else "the other classes"
    return Lesson(
        rows.plane(axes).names,
        (labels[code], rest),
        np.column_stack([drawn.scaled(0), drawn.scaled(1)]),
        drawn.is_positive,
        np.column_stack([along, shape(along)]),
        (others + scores) / total,
        float(angle),
        right / total,
    )
