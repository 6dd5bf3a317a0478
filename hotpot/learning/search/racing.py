"""Race many starts on a coarse summary of the rows, and refine the leaders on finer ones."""

from dataclasses import replace

import numpy as np

from hotpot.learning.inference.optimizer import MOST_STEPS, TOLERANCE
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import CEILING, SHARPNESS
from hotpot.learning.samples.sample import Sample
from hotpot.learning.samples.summary import focused, pooled
from hotpot.learning.search.descent import Estimate, descend, with_links
from hotpot.learning.search.family import Family
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats

#: A race is successive halving: the steps of its heat, after which half drop out, and of its final.
_HEAT_STEPS, _FINAL_STEPS = 4, 8
#: How many distinct boundaries a race hands on.
LEADERS_KEPT = 3
#: The log of a Bayes factor that Kass and Raftery (1995) call strong. Another kind of noise is
#: taken only on such evidence: on less, the choice follows luck and narrows the intervals.
STRONG_EVIDENCE = 3
#: A rival is dropped if its loss exceeds the best by twice that, and by this share of the best,
#: which allows for the error of a coarse summary.
_LOSS_BEHIND, _SHARE_BEHIND = 2 * STRONG_EVIDENCE, 0.1
#: A link that has been descended gives way to one from the grid that gains this much.
_GAIN_TO_RELINK = 6
#: A cell has moved if its margin changes by this share. Many rows are summarised anew while more
#: than this share of the smaller class has moved, up to so many times.
_MARGIN_CHANGE, _SHARE_MOVED, _MOST_FOCUSINGS = 0.2, 0.2, 6
#: With no more errors than this share of the rows and this many more, the labels may be exact.
_ERROR_SHARE, _SPARE_ERRORS = 0.06, 2
#: To separate the classes, each row is counted this many times, from no more than this log of the
#: sharpness, so that the prior cannot stop the boundary short of the last few rows.
_SEPARATING_WEIGHT, _SEPARATING_SHARPNESS = 50 / 3, 2


def race(family: Family, starts: Floats, sample: Sample) -> list[Estimate]:
    """Descend on the coarse summary; return the distinct boundaries that lead, best first."""
    posterior = Posterior(family, sample.coarse, sample.rows)
    heat = descend(posterior, with_links(posterior, starts), _HEAT_STEPS)[: len(starts) // 2 + 1]
    leaders = descend(posterior, np.array([each.state for each in heat]), _FINAL_STEPS)
    distinct: dict[float, Estimate] = {}
    for each in leaders:
        if each.loss <= leaders[0].loss * (1 + _SHARE_BEHIND) + _LOSS_BEHIND:
            distinct.setdefault(round(each.loss, 1), each)
    return list(distinct.values())[:LEADERS_KEPT]


def refine(
    leaders: list[Estimate], points: Points, rows: float, tolerance: float = TOLERANCE
) -> Estimate:
    """Descend on other points, and return the best."""
    posterior = Posterior(leaders[0].family, points, rows)
    states = np.array([leader.state for leader in leaders])
    relinked = with_links(posterior, states[:, :SHARPNESS])
    is_better = posterior.loss(relinked) < posterior.loss(states) - _GAIN_TO_RELINK
    starts = np.where(is_better[:, None], relinked, states)
    return descend(posterior, starts, MOST_STEPS, tolerance=tolerance)[0]


def focus(estimate: Estimate, sample: Sample) -> Estimate:
    """Of many rows, look closely at those near the boundary."""
    if len(sample.fine) == len(sample.scaled):
        return estimate
    views = []
    for _ in range(_MOST_FOCUSINGS):
        # Each view hides what lies along its own boundary. Alone, they send the fit to and fro.
        views.append(focused(sample.scaled, estimate.margin))
        near = pooled(views, 1 / len(views))
        before, estimate = estimate, refine([estimate], near, sample.rows)
        # A centroid stands for its rows only while the boundary stays well clear of its cell.
        old, new = before.margin(near), estimate.margin(near)
        has_moved = np.abs(new - old) > _MARGIN_CHANGE * np.abs(old)
        if np.abs(near.votes) @ has_moved <= _SHARE_MOVED * min(near.class_weights):
            break
    return estimate


def is_nearly_perfect(estimate: Estimate) -> bool:
    return estimate.errors <= _ERROR_SHARE * estimate.posterior.rows + _SPARE_ERRORS


def separate(estimate: Estimate) -> Estimate:
    """Move to a boundary nearby that makes no error, if there is one.

    With labels free of noise, nearly all of the posterior lies on such boundaries, however sharp.
    """
    if not (estimate.errors and is_nearly_perfect(estimate)):
        return estimate
    posterior, start = estimate.posterior, estimate.state.copy()
    start[SHARPNESS] = min(start[SHARPNESS], _SEPARATING_SHARPNESS)
    start[CEILING] = posterior.prior.bounds[1][CEILING]
    upweighted = Posterior(posterior.family, posterior.points, posterior.rows * _SEPARATING_WEIGHT)
    [found] = descend(upweighted, start[None], 2 * MOST_STEPS, freedom=0)
    if found.errors:
        return estimate
    [centred] = descend(posterior, found.state[None], MOST_STEPS, freedom=0)
    return replace(found if centred.errors else centred, posterior=posterior, loss=estimate.loss)
