"""Candidates near some anchors, in coordinates that each move the boundary alike.

Raw parameters will not do. In a*x + b with x near 1e9, the good values lie along a valley far
too narrow to descend or sample. In these coordinates it is round.
"""

from typing import Any

import numpy as np

from hotpot.learning.family import Family, Located, with_free
from hotpot.learning.upright.formula import Formula
from hotpot.rules import Columns
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats
from hotpot_core.placing import Placement

#: A unit step moves the boundary by about the data's spread. This many leave the data far behind.
FARTHEST = 30.0


class Upright(Family):
    """The first coordinate says which anchor a candidate is near; the rest are steps from it."""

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
        found: Floats = self.anchors[index] + np.einsum(
            "cps,cs->cp", self.bases[index], thetas[:, 1:]
        )
        return found.clip(*self.formula.bounds) if is_clipped and self.formula.is_bounded else found

    def coordinates(self, points: Points) -> Columns:
        return points.columns

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        index = thetas[:, 0].astype(int)
        differences = self.formula.differences(self.candidates(thetas), at)
        return np.asarray(
            self.formula.margins(differences, self.scales[index]) * self.sides[index, None]
        )

    def is_broken(self, thetas: Floats) -> Any:
        return self.formula.is_broken(self.candidates(thetas))

    def is_allowed(self, thetas: Floats) -> Bools:
        found, (low, high) = self.candidates(thetas, is_clipped=False), self.formula.bounds
        is_within = ((low <= found) & (found <= high)).all(axis=1)
        is_within &= (np.abs(thetas) <= self.highest).all(axis=1)
        return np.asarray(is_within & np.logical_not(self.formula.is_broken(found)))

    def located(self, theta: Floats) -> Located:
        index = int(theta[0])
        values = with_free(self.shape, self.candidates(theta[None])[0].tolist())
        scales = tuple(self.scales[index].tolist()) if self.shape.is_condition else ()
        return Located(self.shape, values, Placement(), bool(self.sides[index] > 0), scales)


def _coordinates(formula: Formula, anchors: Floats, points: Points) -> tuple[Floats, Floats, Bools]:
    """Return each anchor's scales, its steps as columns, and its parameters that are loose.

    A loose one can change, alone or with others, and leave the boundary where it is.
    """
    (count, width), is_linear = anchors.shape, formula.is_linear
    _, slopes, nearness, scales = formula.surveyed(anchors, points)
    if not width:
        return scales, np.zeros((count, 0, 0)), np.zeros((count, 0), bool)

    def responses_to(nudges: Floats) -> Floats:
        """Return how far each nudge moves each edge, by anchor, parameter and row."""
        steps = nudges[:, None] * np.eye(width)
        after, before = (
            formula.differences((anchors[:, None] + way * steps).reshape(-1, width), points.columns)
            for way in (1, -1)
        )
        changes = (after - before).reshape(len(slopes), count, width, -1) / 2
        changes = np.nan_to_num(
            changes * (np.sqrt(nearness) / slopes)[:, :, None], posinf=0, neginf=0
        )
        return changes.transpose(1, 2, 0, 3).reshape(count, width, -1)

    # A linear parameter takes a long step, which rounding cannot swamp. Others need a short one.
    nudges = 1e-6 * np.where(anchors == 0, 1, np.abs(anchors))
    wanted = np.where(is_linear, 1e8, 1e-4)
    for attempt in range(4):
        responses = responses_to(nudges)
        sizes = np.nan_to_num(np.linalg.norm(responses, axis=2), posinf=0)
        ratios = np.where(sizes > 0, wanted / sizes, 1).clip(1e-4, np.where(is_linear, 1e30, 1e4))
        if attempt == 3 or (np.abs(np.log10(ratios)) < 1.5).all():
            break
        nudges = nudges * ratios
    reach = np.where(sizes > 0, nudges / sizes, 0)
    responses = np.where(sizes[..., None] > 0, responses / sizes[..., None], 0)
    padded = np.concatenate([responses, np.zeros((count, width, width))], axis=2)
    directions, strengths, _ = np.linalg.svd(padded, full_matrices=False)
    # A direction is felt if it moves an edge by more than the error of the differences.
    is_felt = strengths > np.where(is_linear, 1e-13, 1e-6) @ np.abs(directions)
    is_loose = ((np.abs(directions) > 0.01) & ~is_felt[:, None]).any(axis=2)
    # No step may change a nonlinear parameter by more than a few times its own size.
    stiffness = np.where(is_linear, 0, reach / (3 * np.maximum(np.abs(anchors), reach) + 1e-300))
    lengths = np.hypot(strengths, np.linalg.norm(stiffness[..., None] * directions, axis=1))
    return (
        scales,
        reach[..., None] * directions * np.where(is_felt, 1 / lengths, 0)[:, None],
        is_loose,
    )
