"""Candidates near some anchors, in coordinates that each move the boundary alike.

Raw parameters will not do. In a*x + b with x near 1e9, the good values lie along a valley far
too narrow to descend or sample. In these coordinates it is round.
"""

from typing import Any

import numpy as np

from hotpot.learning.family import Family, Located
from hotpot.learning.upright.formula import Formula
from hotpot.rules import Columns
from hotpot_core import Bools, Floats, Placement, Points

#: A unit step moves the boundary by about the data's spread. This many leave the data far behind.
FARTHEST = 30.0


class Upright(Family):
    """The first coordinate says which anchor a candidate is near, and the rest are steps from it."""

    step = 1e-4

    def __init__(self, formula: Formula, anchors: Floats, sides: Floats, points: Points) -> None:
        self.formula, self.shape, self.anchors, self.sides = formula, formula.shape, anchors, sides
        with np.errstate(all="ignore"):
            self.scales, self.bases, self.is_loose = _coordinates(formula, anchors, points)
        count = anchors.shape[1]
        self.usual, self.precision = np.zeros(1 + count), np.append(0, np.full(count, 0.01))
        self.highest = np.append(np.inf, np.full(count, FARTHEST))
        self.lowest = -self.highest

    @property
    def origins(self) -> Floats:
        """The anchors' own coordinates."""
        return np.column_stack([np.arange(len(self.anchors)), np.zeros(self.anchors.shape)])

    def candidates(self, thetas: Floats, is_clipped: bool = True) -> Floats:
        index = thetas[:, 0].astype(int)
        found: Floats = self.anchors[index] + (self.bases[index] @ thetas[:, 1:, None])[..., 0]
        return found.clip(*self.formula.bounds) if is_clipped else found

    def coordinates(self, points: Points) -> Columns:
        return points.columns

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        index, differences = (
            thetas[:, 0].astype(int),
            self.formula.differences(self.candidates(thetas), at),
        )
        return np.asarray(
            self.formula.margins(differences, self.scales[index]) * self.sides[index, None]
        )

    def is_broken(self, thetas: Floats) -> Any:
        return self.formula.is_broken(self.candidates(thetas))

    def is_allowed(self, thetas: Floats) -> Bools:
        is_within = (self.candidates(thetas, is_clipped=False) == self.candidates(thetas)).all(
            axis=1
        )
        return np.asarray(super().is_allowed(thetas) & is_within)

    def located(self, theta: Floats) -> Located:
        index, free = int(theta[0]), self.candidates(theta[None])[0].tolist()
        values = self.shape.defaults | dict(zip(self.shape.free, free, strict=True))
        scales = tuple(self.scales[index].tolist()) if self.shape.is_condition else ()
        return Located(self.shape, values, Placement(), bool(self.sides[index] > 0), scales)


def _coordinates(formula: Formula, anchors: Floats, points: Points) -> tuple[Floats, Floats, Bools]:
    """Return each anchor's scales, its steps as columns, and its parameters that are loose.

    A loose one can change, alone or with others, and leave the boundary where it is.
    """
    (count, width), is_linear = anchors.shape, formula.is_linear
    here, slopes, nearness, scales = formula.surveyed(anchors, points)
    if not width:
        return scales, np.zeros((count, 0, 0)), np.zeros((count, 0), bool)
    nudges = 1e-6 * np.where(anchors == 0, 1, np.abs(anchors))
    # A linear parameter takes a long step, which rounding cannot swamp. Others need a short one.
    wanted = np.where(is_linear, 1e8, 1e-4)
    for attempt in range(4):
        nudged = (anchors[:, None] + nudges[:, None] * np.eye(width)).reshape(-1, width)
        moved = formula.differences(nudged, points.columns).reshape(len(here), count, width, -1)
        responses = (moved - here[:, :, None]) * (np.sqrt(nearness) / slopes)[:, :, None]
        # A row that is beyond a domain's edge, or soon will be, says nothing of a step's size.
        responses[~(np.abs(responses) < np.where(is_linear, np.inf, 1e100)[:, None])] = 0
        responses = responses.transpose(1, 2, 0, 3).reshape(count, width, -1)
        sizes = np.linalg.norm(responses, axis=2)
        ratios = np.where(sizes > 0, wanted / sizes, 1).clip(1e-4, np.where(is_linear, 1e30, 1e4))
        if attempt == 3 or (np.abs(np.log10(ratios)) < 1.5).all():
            break
        nudges = nudges * ratios
    reach = np.where(sizes > 0, nudges / sizes, 0)
    # No step may change a nonlinear parameter by more than a few times its own size.
    stiffness = np.where(
        is_linear, 1e-10, reach / (3 * np.maximum(np.abs(anchors), reach) + 1e-300)
    )
    stiffness[sizes == 0] = 1
    responses /= np.where(sizes > 0, sizes, 1)[..., None]
    stacked = np.concatenate([responses, stiffness[:, None] * np.eye(width)], axis=2)
    directions, strengths, parts = np.linalg.svd(stacked, full_matrices=False)
    is_felt = np.linalg.norm(parts[..., :-width], axis=2) > 1e-3
    is_loose = ((np.abs(directions) > 0.01) & ~is_felt[:, None]).any(axis=2)
    return scales, reach[..., None] * directions * (is_felt / strengths)[:, None], is_loose
