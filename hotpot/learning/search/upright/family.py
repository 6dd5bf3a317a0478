"""Candidates near some anchors, in coordinates that each move the boundary alike.

Raw parameters will not do. In a*x + b with x near 1e9, the good values lie along a valley far
too narrow to descend or sample. In these coordinates it is round.
"""

from typing import Any

import numpy as np

from hotpot.learning.inference.prior import FIXED, Coordinate, Prior
from hotpot.learning.search.family import Family, Located, log_ratio, with_free
from hotpot.learning.search.upright.formula import LONG_STEP, Formula
from hotpot.options.voice import spelled
from hotpot.rules import Columns
from hotpot_core import CurveError, x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats
from hotpot_core.placing import Placement

#: A unit step moves the boundary by about the data's spread.
_MOVE = Coordinate(0, 3, -30, 30)
#: Draws this many steps away have left the data. A parameter is unbounded on the side to which
#: this share of the draws take it there.
_FAR, _SHARE_FAR = 8, 0.015
#: The share of a parameter's draws at each end that count as its tail.
_TAIL = 0.1
#: The most times that a unit step may multiply a nonlinear parameter.
_STRETCH = 3
#: A parameter's first nudge, as a share of its value. It is resized at most so many times, until
#: the log of its response is this near what is wanted.
_FIRST_NUDGE, _RESIZINGS, _LOG_MISMATCH = 1e-6, 3, 3
#: For a linear parameter and for another: how far a nudge should move an edge, in scaled units,
_LINEAR_RESPONSE, _CURVED_RESPONSE = 1e8, LONG_STEP
#: the most that one resizing may multiply it by, and the least,
_LINEAR_GROWTH, _CURVED_GROWTH, _LEAST_GROWTH = 1e24, 1e4, 1e-4
#: and the relative error of the difference that it gives.
_LINEAR_ERROR, _CURVED_ERROR = 1e-13, 1e-6
#: A parameter takes part in a direction if its component is larger than this.
_LEAST_COMPONENT = 0.01


class Upright(Family):
    """The first coordinate says which anchor a candidate is near; the rest are steps from it."""

    step = LONG_STEP

    def __init__(
        self,
        formula: Formula,
        anchors: Floats,
        sides: Floats,
        points: Points,
        is_proportional: bool = False,
    ) -> None:
        self.formula, self.shape, self.anchors, self.sides = formula, formula.shape, anchors, sides
        with np.errstate(all="ignore"):
            self.scales, self.bases, self.is_loose = _coordinates(formula, anchors, points)
        self.prior = Prior((FIXED, *[_MOVE] * anchors.shape[1]))
        self.is_proportional = is_proportional

    @property
    def origins(self) -> Floats:
        """The anchors' own coordinates."""
        return np.column_stack([np.arange(len(self.anchors)), np.zeros(self.anchors.shape)])

    def _unclipped(self, thetas: Floats) -> Floats:
        index = thetas[:, 0].astype(int)
        steps = np.einsum("cps,cs->cp", self.bases[index], thetas[:, 1:])
        return np.asarray(self.anchors[index] + steps)

    def parameters(self, thetas: Floats) -> Floats:
        found = self._unclipped(thetas)
        return found.clip(*self.formula.bounds) if self.formula.is_bounded else found

    def coordinates(self, points: Points) -> Columns:
        return points.columns

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        index = thetas[:, 0].astype(int)
        differences = self.formula.differences(self.parameters(thetas), at)
        if self.is_proportional:
            margins = log_ratio(self.shape, differences[0], at)
        else:
            margins = self.formula.margins(differences, self.scales[index])
        return np.asarray(margins * self.sides[index, None])

    def is_broken(self, thetas: Floats) -> Any:
        return self.formula.is_broken(self.parameters(thetas))

    def is_allowed(self, thetas: Floats) -> Bools:
        found, (low, high) = self._unclipped(thetas), self.formula.bounds
        is_within = ((low <= found) & (found <= high)).all(axis=1) & self.prior.holds(thetas)
        return np.asarray(is_within & np.logical_not(self.formula.is_broken(found)))

    def offset_step(self, theta: Floats, points: Points) -> Floats:
        """Move the parameters that only add to the edges, each edge by the same distance."""
        index, values = int(theta[0]), self.located(theta).values
        rates = self.formula.offset_rates(values) * self.scales[index, :, None] * self.sides[index]
        wanted = np.array([edge.has(x, y) for edge in self.shape.edges], float)
        sizes = np.abs(rates).max(axis=0, initial=0).clip(np.finfo(float).tiny)
        change = np.linalg.lstsq(rates / sizes, wanted)[0] / sizes
        if not (len(wanted) and np.allclose(rates @ change, wanted)):
            raise CurveError(
                f"With {spelled('order')} the steps differ by an offset, and {self.shape.name!r} "
                "has none. Add a free constant to each comparison, as b is in 'y = a*x + b'. For "
                "steps that differ by a factor, fit that on log axes."
            )
        units = np.linalg.norm(self.bases[index], axis=1).clip(np.finfo(float).tiny)
        return np.append(0, np.linalg.lstsq(self.bases[index] / units[:, None], change / units)[0])

    def located(self, theta: Floats) -> Located:
        index = int(theta[0])
        values = with_free(self.shape, self.parameters(theta[None])[0].tolist())
        scales = tuple(self.scales[index].tolist()) if len(self.shape.edges) > 1 else ()
        return Located(self.shape, values, Placement(), bool(self.sides[index] > 0), scales)

    def unbounded(self, thetas: Floats) -> dict[str, tuple[bool, bool]]:
        is_far, found = np.abs(thetas[:, 1:]).max(axis=1) > _FAR, {}
        each = zip(self.parameters(thetas).T, self.is_loose[int(thetas[0, 0])], strict=True)
        for name, (values, is_loose) in zip(self.shape.free, each, strict=True):
            low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
            # Only a parameter that the far draws take with them is carried off by them.
            runs = [
                is_loose or np.mean(is_far & beyond) > max(_SHARE_FAR, 2 * _TAIL * is_far.mean())
                for beyond in (values < low, values > high)
            ]
            if any(runs):
                found[name] = bool(runs[0]), bool(runs[1])
        return found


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
        changes *= (np.sqrt(nearness) / slopes)[:, :, None]
        changes = np.nan_to_num(changes, posinf=0, neginf=0)
        return changes.transpose(1, 2, 0, -1).reshape(count, width, -1)

    # A linear parameter takes a long step, which rounding cannot swamp. Others need a short one.
    nudges = _FIRST_NUDGE * np.where(anchors == 0, 1, np.abs(anchors))
    wanted = np.where(is_linear, _LINEAR_RESPONSE, _CURVED_RESPONSE)
    most = np.where(is_linear, _LINEAR_GROWTH, _CURVED_GROWTH)
    for attempt in range(_RESIZINGS + 1):
        responses = responses_to(nudges)
        sizes = np.nan_to_num(np.linalg.norm(responses, axis=2), posinf=0)
        ratios = np.where(sizes > 0, wanted / sizes, 1).clip(_LEAST_GROWTH, most)
        if attempt == _RESIZINGS or (np.abs(np.log(ratios)) < _LOG_MISMATCH).all():
            break
        nudges = nudges * ratios
    reach = np.where(sizes > 0, nudges / sizes, 0)
    responses = np.where(sizes[..., None] > 0, responses / sizes[..., None], 0)
    padded = np.concatenate([responses, np.zeros((count, width, width))], axis=2)
    directions, strengths, _ = np.linalg.svd(padded, full_matrices=False)
    # A direction is felt if it moves an edge by more than the error of the differences.
    is_felt = strengths > np.where(is_linear, _LINEAR_ERROR, _CURVED_ERROR) @ np.abs(directions)
    is_loose = ((np.abs(directions) > _LEAST_COMPONENT) & ~is_felt[:, None]).any(axis=2)
    stiffness = np.nan_to_num(reach / (_STRETCH * np.maximum(np.abs(anchors), reach)))
    stiffness[:, is_linear] = 0
    lengths = np.hypot(strengths, np.linalg.norm(stiffness[..., None] * directions, axis=1))
    bases = reach[..., None] * directions * np.where(is_felt, 1 / lengths, 0)[:, None]
    return scales, bases, is_loose
