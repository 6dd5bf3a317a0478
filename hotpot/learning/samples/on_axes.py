"""The rows of any number of classes, from which each step takes its sample."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.samples.points import uncertain
from hotpot.learning.samples.sample import Extent, Sample, extent_on
from hotpot.learning.samples.true_values import TruePlaces, true_places
from hotpot.learning.search.family import scattered
from hotpot.rules import Columns, Names, on_axes
from hotpot.rules.axes import off_axes
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Ints, taken


@dataclass(frozen=True, eq=False)
class RowsOnAxes:
    #: A row with a limit is at the mean of its true values.
    rows: Rows
    axes: Names
    columns: Columns
    extent: Extent
    true_places: TruePlaces | None

    @classmethod
    def of(cls, rows: Rows, axes: Names) -> "RowsOnAxes":
        if true := _true_places(rows, axes):
            rows = _with_limits_at(rows, true.means, axes)
        return cls(rows, axes, on_axes(rows.coordinates, axes), extent_on(axes, rows.counted), true)

    def sample(self, is_positive: Bools, among: Bools | Ints | slice, weights: Weights) -> Sample:
        points, true_points = Points(self.columns, is_positive)[among], None
        if true := self.true_places:
            at_means = replace(points, columns=taken(true.means, among))
            true_points = uncertain(at_means, true.kinds[among], true.values)
        return Sample(points, weights[among], self.extent, true_points)


def at_expected_values(rows: Rows, axes: Names) -> Rows:
    """Put each row that has a limit at the mean of its true values, which is where it is scored."""
    return RowsOnAxes.of(rows, axes).rows if rows.possible and rows.possible.has_limits else rows


def at_drawn_values(rows: Rows, axes: Names) -> Rows:
    """Put each row that has a limit at one of its true values, so that the cloud keeps its spread.

    The draws are spread evenly over the rows, in an order that does not depend on the table's.
    """
    if not (rows.possible and rows.possible.has_limits and (true := _true_places(rows, axes))):
        return rows
    limited = np.flatnonzero(rows.possible.is_limited)
    limited = limited[np.lexsort(taken(true.means, limited))]
    kinds, [shares] = true.kinds[limited], scattered(len(limited), 1)
    values = (true.values.chances.cumsum(axis=1)[kinds] > shares[:, None]).argmax(axis=1)
    drawn = np.array(true.means)
    drawn[:, limited] += true.values.moves[kinds, :, values].T
    return _with_limits_at(rows, tuple(drawn), axes)


def _true_places(rows: Rows, axes: Names) -> TruePlaces | None:
    return true_places(rows.possible, axes, rows.weights, rows.names) if rows.possible else None


def _with_limits_at(rows: Rows, places: Columns, axes: Names) -> Rows:
    assert rows.possible
    if not rows.possible.has_limits:
        return rows
    is_limited, each = (
        rows.possible.is_limited,
        zip(off_axes(places, axes), rows.coordinates, strict=True),
    )
    # An exact value must not come back from its axis with other last digits.
    moved = [np.where(is_limited & ~np.isclose(new, old, 1e-9, 0), new, old) for new, old in each]
    return replace(rows, columns=tuple(moved[:2]), covariates=tuple(moved[2:]))
