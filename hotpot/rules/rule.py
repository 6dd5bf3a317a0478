"""An ordered list of regions, which gives every point one class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.rules.axes import Columns, Names, on_axes
from hotpot.rules.classes import class_array
from hotpot.rules.plane import Plane
from hotpot.rules.region import Region
from hotpot_core.arrays import Array, Bools, Floats, chunks, taken

#: The code of a point that lacks a feature, or at which a formula is undefined.
NO_CLASS = -1
MAX_REGIONS = 200
_FEW = 4


@dataclass(frozen=True, eq=False)
class Rule:
    """The first region that holds a point names it. Classes go by code: their place in order."""

    plane: Plane
    classes: Array
    regions: tuple[Region, ...]
    #: The class of each region, and last that of the points in none.
    codes: tuple[int, ...]
    #: The class whose sensitivity and precision are given by default.
    positive: int | None = None
    #: If one class was set against the rest, the labels that the rest had.
    merged: tuple[Any, ...] = ()
    #: If it encloses one class of a labelled table, that class's label. Any other is outside.
    enclosed: Any = None
    #: If the positive class was made of several, the labels that they had.
    merged_positive: tuple[Any, ...] = ()
    #: If so, it has two classes that rows truly have, and then a third for those left undecided.
    has_grey_zone: bool = False

    def __post_init__(self) -> None:
        # The slack follows the plane, which `replace` may have changed.
        regions = tuple(
            replace(region, computed=self.plane.computed)
            if region.computed and region.computed != self.plane.computed
            else region
            for region in self.regions
        )
        object.__setattr__(self, "regions", regions)

    @property
    def axes(self) -> Names:
        return self.plane.axes

    @property
    def decided(self) -> Array:
        """The classes that rows truly have."""
        return class_array(self.classes.tolist()[:-1]) if self.has_grey_zone else self.classes

    @property
    def undecided(self) -> int | None:
        return len(self.classes) - 1 if self.has_grey_zone else None

    @property
    def labels(self) -> list[Any]:
        """The label of each region, and last that of the points in none."""
        classes = self.classes.tolist()
        return [classes[code] for code in self.codes]

    def at(self, covariates: Sequence[float]) -> "Rule":
        """Return the rule in the plane alone, as it is at one value of each covariate."""
        regions = tuple(region.at(covariates) for region in self.regions)
        return replace(self, plane=replace(self.plane, covariates=()), regions=regions)

    def margins(self, columns: Columns) -> list[Floats]:
        """Return each region's margin, with NaN for a point that lacks a feature."""
        scaled = on_axes(columns, self.axes)
        margins = [region.margin(scaled) for region in self.regions]
        with np.errstate(all="ignore"):
            if np.isfinite(sum(column.sum() for column in scaled)):
                return margins
        is_complete = np.isfinite(scaled).all(axis=0)
        return [np.where(is_complete, margin, np.nan) for margin in margins]

    def classify(self, columns: Columns) -> Array:
        """Return each point's class, or NO_CLASS."""
        found = np.empty(len(columns[0]), np.int16)
        for rows in chunks(len(found)):
            part = taken(columns, rows)
            is_long = len(self.regions) > _FEW
            found[rows] = self._in_turn(part) if is_long else self.decide(self.margins(part))
        return found

    def _in_turn(self, columns: Columns) -> Array:
        """Try each region only on the points that the earlier ones have left."""
        at = on_axes(columns, self.axes)
        found = np.full(len(at[0]), NO_CLASS, np.int16)
        left = np.flatnonzero(np.isfinite(at).all(axis=0))
        at = taken(at, left)
        for region, code in zip(self.regions, self.codes, strict=False):
            holds = region.holds(margin := region.margin(at))
            found[left[holds]] = code
            if (is_settled := holds | np.isnan(margin)).any():
                left, at = left[~is_settled], taken(at, ~is_settled)
            if not len(left):
                break
        found[left] = self.codes[-1]
        return found

    def decide(self, margins: list[Floats]) -> Array:
        found: Any = np.int16(self.codes[-1])
        for region, code, margin in reversed(
            list(zip(self.regions, self.codes, margins, strict=False))
        ):
            # Arithmetic, because np.where is slow on rows that fall either way at random.
            found = found + region.holds(margin) * (np.int16(code) - found)
            is_undefined: Bools = np.isnan(margin)
            found[is_undefined] = NO_CLASS
        return np.asarray(found)
