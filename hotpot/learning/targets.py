"""Slide a boundary until it meets a target, such as a sensitivity of 0.9."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hotpot.learning.family import Family, Located
from hotpot.learning.likelihood import SHARPNESS, Estimate
from hotpot_core import InputError
from hotpot_core.angle import Points, angle_profile, principal
from hotpot_core.arrays import Floats, Pair
from hotpot_core.errors import require_choice
from hotpot_core.placing import placed

_MEASURES = {
    **dict.fromkeys(("sensitivity", "recall", "completeness"), "sensitivity"),
    "specificity": "specificity",
    **dict.fromkeys(("precision", "purity", "ppv"), "precision"),
}
_MOST_SLIDES = 12


class Target(NamedTuple):
    measure: str
    least: float

    @property
    def opposite(self) -> str:
        return "specificity" if self.measure == "sensitivity" else "sensitivity"

    def __str__(self) -> str:
        return f"{self.measure} >= {self.least:.15g}"

    def merit(self, true: Any, false: Any, totals: Pair) -> Any:
        """Rank rules by the positive and the negative weight that they call positive.

        One that meets the target scores from 1 up, by the opposite measure. Any other scores what
        it does reach.
        """
        negative, positive = totals
        rates = {
            "sensitivity": true / positive,
            "specificity": 1 - false / negative,
            "precision": true / np.maximum(true + false, 1e-9 * positive),
        }
        reached = rates[self.measure]
        return np.where(
            reached >= self.least - 1e-12, 1 + rates[self.opposite] + 1e-9 * reached, reached
        )

    def merit_of(self, located: Located, points: Points) -> float:
        """Recount a rule's merit in the arithmetic of a prediction."""
        region = located.region
        margin, votes = region.margin(points.columns), points.votes
        called = votes[region.holds(margin)]
        merit = self.merit(called.clip(0).sum(), -called.clip(max=0).sum(), points.class_weights)
        return -1.0 if np.isnan(margin).any() else float(merit)


def read_target(text: Any) -> Target:
    found = re.fullmatch(r"\s*(\w+)\s*(?:>=|≥|>|=)\s*([0-9]*\.?[0-9]+)\s*(%?)\s*", str(text))
    if not found:
        raise InputError(f"target must be like 'sensitivity >= 0.9', not {text!r}.")
    require_choice("The target's measure", found[1].lower(), _MEASURES)
    if not 0 < (least := float(found[2]) / (100 if found[3] else 1)) <= 1:
        raise InputError(f"A target must be above 0 and at most 1, or 100%, not {text!r}.")
    return Target(_MEASURES[found[1].lower()], least)


def sliding_direction(family: Family, theta: Floats, points: Points) -> Floats:
    """Return the change of coordinates that best adds 1 to the margin of every nearby point."""
    with np.errstate(all="ignore"):
        (margin,), (slopes,) = family.linearised(theta[None], family.coordinates(points))
    reach = np.quantile(np.abs(margin), 0.3) + 1e-12
    nearness = np.sqrt(np.abs(points.votes)) / (1 + (margin / reach) ** 2)
    design = np.nan_to_num(slopes * nearness)
    stiffness = design @ design.T + np.diag(
        1e-6 * (family.precision + 1e-6) * (nearness @ nearness)
    )
    return np.asarray(np.linalg.solve(stiffness, design @ nearness))


def best_slides(
    family: Family, thetas: Floats, direction: Floats, points: Points, target: Target
) -> Floats:
    """Return how far to slide each boundary for the most merit, if margins change steadily."""
    at = family.coordinates(points)
    with np.errstate(all="ignore"):
        here = family.margin(thetas, at)
        rates = (family.margin(thetas + 1e-3 * direction, at) - here) / 1e-3
        times = -here / rates
    is_moving = np.isfinite(times) & np.isfinite(rates)
    times[~is_moving] = np.nan
    order, is_called = np.argsort(times), np.where(is_moving, rates < 0, here >= 0)
    changes = np.take_along_axis(np.where(is_moving, np.sign(rates), 0), order, 1)
    true, false = (
        np.cumsum(np.column_stack([is_called @ weights, changes * weights[order]]), axis=1)
        for weights in (points.votes.clip(0), (-points.votes).clip(0))
    )
    # Rows that do not move come last, and take the time of the last one that does.
    times = np.nan_to_num(np.fmax.accumulate(np.take_along_axis(times, order, 1), axis=1))
    first, last = times[:, :1], times[:, -1:]
    edges = np.hstack([first - 0.01 * (1 + np.abs(first)), times, last + 0.01 * (1 + np.abs(last))])
    middles = edges[:, :-1] / 2 + edges[:, 1:] / 2
    is_gap = np.diff(edges) > 1e-9 * (np.abs(middles) + 1e-3)
    merits = np.where(is_gap, target.merit(true, false, points.class_weights), -1)
    lengths = np.where(merits == merits.max(axis=1, keepdims=True), np.abs(middles), np.inf)
    return np.take_along_axis(middles, lengths.argmin(axis=1)[:, None], 1)


def bettered(estimate: Estimate, steps: Floats, points: Points, target: Target) -> Estimate:
    """Take steps from a boundary, slide each result to the target, and return the best.

    The likelihood is only a stand-in for the target, and leaves a few rows to be won.
    """
    family, thetas = estimate.family, estimate.theta + steps[:, :SHARPNESS]
    direction = sliding_direction(family, estimate.theta, points)
    for _ in range(2):
        thetas += direction * best_slides(family, thetas, direction, points, target)
    thetas = np.vstack([estimate.theta, thetas[family.is_allowed(thetas)]])
    with np.errstate(all="ignore"):
        margins = family.margin(thetas, family.coordinates(points))
    true, false = ((margins >= 0) @ (way * points.votes).clip(0) for way in (1, -1))
    merits = np.where(
        np.isnan(margins).any(axis=1), -1, target.merit(true, false, points.class_weights)
    )
    return estimate.moved_to(thetas[merits.round(11).argmax()])


def slid(
    estimate: Estimate,
    points: Points,
    summary: Points,
    target: Target,
    locate: Callable[[Estimate], Located],
) -> tuple[float, Estimate]:
    """Return the best merit that sliding finds, and the estimate that has it."""
    family = estimate.family
    best, stride = (target.merit_of(locate(estimate), points), estimate), 1.0
    for _ in range(_MOST_SLIDES if family.precision.any() else 0):
        direction = sliding_direction(family, estimate.theta, summary)
        [distance] = best_slides(family, estimate.theta[None], direction, points, target)
        theta = (estimate.theta + stride * distance * direction).clip(family.lowest, family.highest)
        moved = estimate.moved_to(theta)
        merit = (
            -1.0
            if np.any(family.is_broken(theta[None]))
            else target.merit_of(locate(moved), points)
        )
        if merit == best[0] >= 1:
            break
        best = max(best, (merit, moved), key=lambda each: each[0])
        # Margins that bend make a long slide overshoot.
        estimate, stride = (moved, 1.0) if merit > 0 else (estimate, stride / 2)
    return best


def turned_to_target(located: Located, points: Points, target: Target) -> Located:
    """Return the angle and side with the most merit, from the exact counts at every angle."""
    shape, values, at = located[:3]
    points = replace(points, centre=at.centre, scale=at.scale)
    edge, (negative, positive) = placed(shape, values, at, points.reach), points.class_weights
    arcs, both = (
        angle_profile(replace(points, weights=w), edge)
        for w in (points.votes.clip(0), np.abs(points.votes))
    )
    true, false, widths = arcs.scores, arcs.scores - both.scores, arcs.ends - arcs.starts
    sides = [(true, false), (positive - true, negative - false)]
    merits = np.where(
        widths > 1e-9, [target.merit(*side, points.class_weights) for side in sides], -1
    )
    side, arc = np.unravel_index(((merits >= merits.max() - 1e-12) * widths).argmax(), merits.shape)
    angle = principal(float(np.degrees(arcs.starts[arc] + widths[arc] / 2)))
    return located._replace(placement=replace(at, angle=angle), positive_is_inside=not side)
