"""Race many starts on a coarse summary of the rows, and finish the leaders on finer ones."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from hotpot.learning.family import Family, Starts
from hotpot.learning.likelihood import NOISE, SHARPNESS, Estimate, Likelihood, Prior
from hotpot.learning.summary import favoured, focused, gridded, merged, pooled, standardised
from hotpot_core.angle import Points

#: Cells to a side of each summary's grid, and the most rows that are used as they are instead.
FINE_ROWS = 1500
_COARSE, _FINE = (15, 260), (40, FINE_ROWS)
#: Past this many rows the priors no longer matter, and the losses would only lose digits.
_MOST_WORTH = 100_000
#: A start is finished if its loss is within this of the best, or within this share of it.
_NEAR, _NEAR_SHARE = 6.0, 0.1
#: A start that was picked for its few errors begins sharp, with a fifth of the labels flipped.
_CRISP = (3.5, -0.5)
_FINALISTS = 3
STARTS = 18
#: The rows are looked at again while the boundary has moved for this share of the smaller class.
_SETTLED, _MOST_FOCUSINGS = 0.2, 6
#: With this share of errors or less, a descent is tried that takes no label for noise.
_NEARLY_PERFECT, _PERFECT = 0.02, Prior(usual=(8.0, -15.0), precision=(0.02, 50.0))


class Sample:
    """Two classes of points, scaled, at three levels of detail."""

    def __init__(self, points: Points, same_scale: bool = False) -> None:
        self.points = standardised(merged(points))
        if same_scale:
            self.points = replace(self.points, scale=(max(self.points.scale),) * 2)
        self.worth = min(len(self.points), _MOST_WORTH)

    @cached_property
    def fine(self) -> Points:
        return gridded(self.points, *_FINE)

    @cached_property
    def coarse(self) -> Points:
        return gridded(self.fine, *_COARSE)

    def favouring(self, factor: float) -> "Sample":
        """Return the same sample, with the positive class's weight multiplied."""
        twin = copy(self)
        for level in ("points", "fine", "coarse"):
            setattr(twin, level, favoured(getattr(self, level), factor))
        return twin


def raced(family: Family, starts: Starts, sample: Sample) -> list[Estimate]:
    """Descend on the coarse summary; return the distinct boundaries that lead, best first."""
    likelihood = Likelihood(family, sample.coarse, sample.worth)
    crisp = np.hstack([starts.accurate, np.tile(_CRISP, (len(starts.accurate), 1))])
    heat = likelihood.ranked(np.vstack([likelihood.retuned(starts.likely), crisp]), 4, damping=0.05)
    states = np.array([each.state for each in heat[: len(heat) // 2 + 1]])
    leaders = likelihood.ranked(states, steps=8, damping=0.01)
    most = leaders[0].cost * (1 + _NEAR_SHARE) + _NEAR
    distinct = {round(each.loss, 1): each for each in reversed(leaders) if each.cost <= most}
    return [each for each in leaders if each in distinct.values()][:_FINALISTS]


def finished(leaders: list[Estimate], sample: Sample) -> Estimate:
    """Descend on the fine summary, and return the best."""
    return _descended(leaders, sample.fine, sample.worth)


def sharpened(estimate: Estimate, sample: Sample) -> Estimate:
    """Look closely at the rows near the boundary, and get them all right if that can be done."""
    near, views = sample.fine, []
    for _ in range(_MOST_FOCUSINGS if len(sample.fine) < len(sample.points) else 0):
        # Each view hides what lies along its own boundary. Alone, they send the fit to and fro.
        views.append(focused(sample.points, estimate.margin, most=0))
        near = pooled(views)
        before, estimate = estimate, _descended([estimate], near, sample.worth)
        # A centroid stands for its rows only while the boundary stays well clear of its cell.
        old, new = before.margin(near), estimate.margin(near)
        has_moved = np.abs(new - old) > np.abs(old) / 4
        if np.abs(near.votes) @ has_moved <= _SETTLED * min(near.class_weights):
            break
    if not 0 < estimate.errors <= _NEARLY_PERFECT * sample.worth + 2:
        return estimate
    likelihood = Likelihood(estimate.family, near, sample.worth, _PERFECT)
    start = np.append(estimate.theta, [min(estimate.state[SHARPNESS], 3), likelihood.usual[NOISE]])
    [perfect] = likelihood.ranked(start[None], steps=40, damping=0.001)
    return estimate if perfect.errors else replace(perfect, loss=estimate.loss)


def _descended(leaders: list[Estimate], points: Points, worth: float) -> Estimate:
    family, states = leaders[0].family, np.array([leader.state for leader in leaders])
    likelihood = Likelihood(family, points, worth)
    retuned = likelihood.retuned(states[:, :SHARPNESS])
    states = np.where(
        (likelihood.loss(retuned) < likelihood.loss(states))[:, None], retuned, states
    )
    return likelihood.ranked(states, steps=30, damping=0.001)[0]
