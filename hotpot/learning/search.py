"""Race many starts on a coarse summary of the rows, and refine the leaders on finer ones."""

from dataclasses import replace

import numpy as np

from hotpot.learning.family import Family
from hotpot.learning.likelihood import CEILING, SHARPNESS, Posterior
from hotpot.learning.optimizer import Estimate, descend, with_links
from hotpot.learning.sample import Sample
from hotpot.learning.summary import focused, pooled
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: The steps of a race's heat, after which half drop out; of its final; and of a whole descent.
_HEAT, _FINAL, STEPS = 4, 8, 40
FINALISTS = 3
#: A rival is dropped if its loss exceeds the best by this much, and by this share of it.
_BEHIND, _SHARE_BEHIND = 6, 0.1
#: Many rows are summarised anew while the boundary has moved for this share of the smaller class.
_SETTLED, _MOST_FOCUSINGS = 0.2, 6
#: With this share of errors or less, the labels may be free of noise.
_NEARLY_PERFECT = 0.06


def race(family: Family, starts: Floats, sample: Sample) -> list[Estimate]:
    """Descend on the coarse summary; return the distinct boundaries that lead, best first."""
    posterior = Posterior(family, sample.coarse, sample.rows)
    heat = descend(posterior, with_links(posterior, starts), _HEAT)[: len(starts) // 2 + 1]
    leaders = descend(posterior, np.array([each.state for each in heat]), _FINAL)
    most = leaders[0].loss * (1 + _SHARE_BEHIND) + _BEHIND
    distinct = {round(each.loss, 1): each for each in reversed(leaders) if each.loss <= most}
    return [each for each in leaders if each in distinct.values()][:FINALISTS]


def refine(leaders: list[Estimate], points: Points, rows: float) -> Estimate:
    """Descend on other points, and return the best."""
    posterior = Posterior(leaders[0].family, points, rows)
    states = np.array([leader.state for leader in leaders])
    relinked = with_links(posterior, states[:, :SHARPNESS])
    is_better = posterior.loss(relinked) < posterior.loss(states) - _BEHIND
    return descend(posterior, np.where(is_better[:, None], relinked, states), STEPS)[0]


def focus(estimate: Estimate, sample: Sample) -> Estimate:
    """Of many rows, look closely at those near the boundary."""
    views = []
    for _ in range(_MOST_FOCUSINGS if len(sample.fine) < len(sample.scaled) else 0):
        # Each view hides what lies along its own boundary. Alone, they send the fit to and fro.
        views.append(focused(sample.scaled, estimate.margin))
        near = pooled(views, 1 / len(views))
        before, estimate = estimate, refine([estimate], near, sample.rows)
        # A centroid stands for its rows only while the boundary stays well clear of its cell.
        old, new = before.margin(near), estimate.margin(near)
        has_moved = np.abs(new - old) > _SETTLED * np.abs(old)
        if np.abs(near.votes) @ has_moved <= _SETTLED * min(near.class_weights):
            break
    return estimate


def is_nearly_perfect(estimate: Estimate) -> bool:
    return estimate.errors <= _NEARLY_PERFECT * estimate.posterior.rows + 2


def separate(estimate: Estimate) -> Estimate:
    """Move to a boundary nearby that makes no error, if there is one.

    With labels free of noise, nearly all of the posterior lies on such boundaries, however sharp.
    """
    if not (estimate.errors and is_nearly_perfect(estimate)):
        return estimate
    posterior, start = estimate.posterior, estimate.state.copy()
    start[SHARPNESS], start[CEILING] = min(start[SHARPNESS], 2), posterior.prior.bounds[1][CEILING]
    # With the rows' weight raised, the prior cannot stop the boundary short of the last few.
    insistent = Posterior(posterior.family, posterior.points, posterior.rows / _NEARLY_PERFECT)
    [found] = descend(insistent, start[None], 2 * STEPS, freedom=0)
    if found.errors:
        return estimate
    [centred] = descend(posterior, found.state[None], STEPS, freedom=0)
    return replace(found if centred.errors else centred, posterior=posterior, loss=estimate.loss)
