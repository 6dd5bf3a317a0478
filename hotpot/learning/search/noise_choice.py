"""Let the evidence choose noise in both features, and the ratio of the two."""

from copy import copy

import numpy as np

from hotpot.learning.inference.optimizer import MOST_STEPS
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.noise import derivatives, gradient
from hotpot.learning.search.descent import Estimate, descend
from hotpot.learning.search.family import LARGEST_MARGIN, lowest
from hotpot.learning.search.racing import STRONG_EVIDENCE
from hotpot_core.arrays import Floats

#: The first feature's noise over the second's, each in units of its own spread, in half octaves.
#: All are equally likely beforehand.
_RATIOS = np.geomspace(1 / 8, 8, 13)


def with_noise_in_both(estimate: Estimate) -> Estimate | None:
    """Return the fit with noise in both features, if it has strong evidence over this one."""
    posterior = estimate.posterior
    if posterior.copies or not (estimate.errors and derivatives(estimate.family.shape)):
        return None
    noises, margins = _candidates(estimate)
    losses = posterior.loss(np.tile(estimate.state, (len(noises), 1)), margins)
    # Most fits stop here, at little cost: the boundary is too straight for the ratio to matter,
    # or with the boundary as it is, the evidence is strongly against every ratio.
    own = posterior.loss(estimate.state[None])[0]
    if not (losses.min() + STRONG_EVIDENCE < losses.max() and losses.min() < own + STRONG_EVIDENCE):
        return None

    def refitted(place: int, start: Estimate) -> Estimate:
        family = copy(estimate.family)
        family.is_proportional, family.noise = False, tuple(noises[place].tolist())
        noisy = Posterior(family, posterior.points, posterior.rows)
        return descend(noisy, start.state[None], MOST_STEPS)[0]

    best = int(lowest(losses, 1)[0])
    fits = {best: refitted(best, estimate)}
    if not (np.isfinite(fits[best].loss) and fits[best].log_evidence > estimate.log_evidence):
        return None
    # The boundary was bent to suit the other noise, so the best ratio may now lie further on.
    for way in (1, -1):
        while 0 <= best + way < len(noises) and best + way not in fits:
            fits[best + way] = refitted(best + way, fits[best])
            if not fits[best + way].log_evidence > fits[best].log_evidence:
                break
            best += way
    # Ratios that were not reached count as nothing, which errs towards the simpler noise.
    total = np.logaddexp.reduce([each.log_evidence for each in fits.values()])
    log_bayes_factor = total - np.log(len(noises)) - estimate.log_evidence
    return fits[best] if log_bayes_factor > STRONG_EVIDENCE else None


def _candidates(estimate: Estimate) -> tuple[Floats, Floats]:
    """Return the two features' noise at each ratio, and the points' standardised margins.

    The noise is scaled so that margins near the boundary keep their size, and the link still suits.
    """
    points, region = estimate.posterior.points, estimate.located.region
    own = np.nan_to_num(estimate.margin(points))
    noises = np.column_stack([_RATIOS, np.ones_like(_RATIOS)]) * points.scale
    with np.errstate(all="ignore"):
        slopes = np.array(gradient(region, points.columns)) * np.array(points.scale)[:, None]
        lengths = np.sqrt(np.square(_RATIOS[:, None] * slopes[0]) + np.square(slopes[1]))
        distances = np.abs(region.margin(points.columns)) / lengths
        log_factors = np.nan_to_num(np.log(distances / np.abs(own)), posinf=0, neginf=0)
        factors = np.exp(log_factors @ estimate.family.nearness(own, points))[:, None]
        sizes = np.nan_to_num(distances / factors).clip(max=LARGEST_MARGIN)
    return noises * factors, np.copysign(sizes, own)
