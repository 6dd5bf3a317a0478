"""What may move a boundary after the search has found the posterior's centre.

Each adjustment returns a new fit, or None if it has nothing to do. One that acts says so at level
INFO to the logger ``hotpot``. tests/learning/test_adjustments.py has a case that needs each.
"""

import logging
import math
from collections.abc import Callable
from typing import NamedTuple

from hotpot.data.weights import Weights
from hotpot.learning.samples.points import exact
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.descent import Estimate, descend
from hotpot.learning.search.exact_angle import turn_exactly
from hotpot.learning.search.fence import fenced
from hotpot.learning.search.noise_choice import with_noise_in_both
from hotpot.learning.search.racing import focus, is_nearly_perfect, refine, separate
from hotpot.learning.search.turned.base import Turned
from hotpot.learning.search.turned.search import look_again, search_turned
from hotpot.learning.search.upright.search import search_upright
from hotpot.learning.targets.sliding import slide_to_majority

_LOG = logging.getLogger("hotpot")
#: A closed shape that still gets out after this many fences is left as it is.
_MOST_FENCES = 3
#: A fit is poor if it makes more than this share of the errors that naming the larger class would.
_POOR_FIT = 1 / 2
#: The exact angle must gain this many standard errors, by McNemar's test. It is the best of many,
#: so the usual two would too often be reached by chance.
_BEYOND_CHANCE = 3


class Fitted(NamedTuple):
    """An estimate, and the sample that it was fitted to."""

    estimate: Estimate
    sample: Sample


def _fence(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Search again, with one more fence each time, while a closed shape gets out."""
    found = None
    for _ in range(_MOST_FENCES):
        if not (within := fenced(estimate, sample)):
            break
        if isinstance(estimate.family, Turned):
            leaders = search_turned(estimate.family.shape, within)
        else:
            leaders = [search_upright(estimate.family.shape, within)]
        estimate, sample = found = Fitted(refine(leaders, within.fine, within.rows), within)
    return found


def _focus(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Of many rows, refit on a summary that keeps those near the boundary."""
    found = focus(estimate, sample)
    return None if found is estimate else Fitted(found, sample)


def _separate(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Move to a boundary nearby that makes no error."""
    found = separate(estimate)
    return None if found is estimate else Fitted(found, sample)


def _look_again(estimate: Estimate, sample: Sample) -> Fitted | None:
    """If a turned shape makes only a few errors, try other parts of it along the same edge."""
    if not (
        isinstance(estimate.family, Turned) and estimate.errors and is_nearly_perfect(estimate)
    ):
        return None
    rival = look_again(estimate, sample)
    if rival is estimate:
        return None
    rival = separate(focus(rival, sample))
    return Fitted(rival, sample) if not rival.errors or rival.loss < estimate.loss else None


def _true_values(estimate: Estimate, sample: Sample) -> Fitted | None:
    """The search took each row to be at its mean. Refit with all the values that it may have."""
    if not sample.is_uncertain:
        return None
    posterior = estimate.posterior.on(sample.true_summary(estimate))
    return Fitted(descend(posterior, estimate.state[None])[0], sample)


def _noise_in_both(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Refit with noise in both features, if the evidence for that is strong."""
    found = with_noise_in_both(estimate)
    return Fitted(focus(found, sample), sample) if found else None


def _exact_angle(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Turn a shape that suits the rows badly to its most accurate angle, if that gains much.

    Where a shape suits them, the likeliest angle is about the most accurate already.
    """
    family, posterior, located = estimate.family, estimate.posterior, estimate.located
    if not isinstance(family, Turned) or estimate.errors <= _POOR_FIT * _smaller_class(estimate):
        return None
    # The summary shows at little cost whether turning all the rows could be worth it.
    summary = Sample(exact(posterior.points), Weights(counts=posterior.weights), sample.extent)
    for rows in (summary, sample):
        turned = turn_exactly(located, rows.points, sample.extent)[0]
        if rows.gain(located.region, turned.region) <= _BEYOND_CHANCE:
            return None
    is_reversed = turned.positive_is_inside != located.positive_is_inside
    theta = family.turned_to(estimate.theta, math.radians(turned.placement.angle), is_reversed)
    return Fitted(estimate.moved_to(theta), sample)


def _smaller_class(estimate: Estimate) -> float:
    """Return how many rows it is worth."""
    totals = estimate.posterior.points.class_weights
    return min(totals) / sum(totals) * estimate.posterior.rows


def _slide_to_majority(estimate: Estimate, sample: Sample) -> Fitted | None:
    """Slide a boundary that gets fewer rows right than always naming the larger class would."""
    if estimate.errors <= _smaller_class(estimate):
        return None
    return Fitted(estimate.moved_to(slide_to_majority(estimate, sample)), sample)


#: In the order in which a fit meets them.
ADJUSTMENTS: dict[str, Callable[[Estimate, Sample], Fitted | None]] = {
    "fence": _fence,
    "focus": _focus,
    "separate": _separate,
    "look again": _look_again,
    "true values": _true_values,
    "noise in both features": _noise_in_both,
    "exact angle": _exact_angle,
    "slide to majority": _slide_to_majority,
}


def adjusted(estimate: Estimate, sample: Sample, *names: str) -> Fitted:
    """Make the named adjustments in turn."""
    fitted = Fitted(estimate, sample)
    for name in names:
        if not (found := ADJUSTMENTS[name](*fitted)):
            continue
        if _LOG.isEnabledFor(logging.INFO):
            before, after = (
                100 * each.errors / each.posterior.rows
                for each in (fitted.estimate, found.estimate)
            )
            message = "%s adjusted the %s: %.1f%% wrong before, %.1f%% after"
            _LOG.info(message, name, estimate.family.shape.name, before, after)
        fitted = found
    return fitted
