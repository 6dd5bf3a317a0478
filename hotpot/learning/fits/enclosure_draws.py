"""Plausible versions of a region from one class, for its intervals and its band."""

import numpy as np

from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.enclosure import Enclosure
from hotpot.learning.samples.one_class import is_large, weights_of
from hotpot.learning.targets.tolerance_region import quantile_level, share_held

_DRAWS = 500


def draw_regions(fit: Enclosure) -> StepDraws:
    """The shape varies by its objective's covariance, and the size by the rule of ranks."""
    placed, whole, (theta, cloud, *_) = fit.placed, fit.cloud, fit.size
    family, free, random = placed.family, placed.family.prior.free, np.random.default_rng(0)
    if not len(free):
        return StepDraws(fit.rule.regions * _DRAWS, {}, True)
    covariance = placed.covariance(cloud if is_large(whole) and whole.weights.is_simple else whole)
    # Unlike eigenvectors, the symmetric root has no signs for rounding to choose.
    variances, directions = np.linalg.eigh(covariance)
    root = directions * np.sqrt(variances.clip(0)) @ directions.T
    moves = random.standard_normal((_DRAWS, len(free))) @ root

    margins, weights = placed.margins(theta, whole.points), weights_of(whole.points)
    held, rows, _ = share_held(margins >= 0, whole)
    shares = random.beta(held * rows, (1 - held) * rows + 1, _DRAWS)
    levels = quantile_level(margins, weights, shares)
    near, slopes = placed.linearised(theta, cloud.points)
    growth = moves @ slopes @ family.nearness(near, cloud.points)
    step = family.sliding_step(theta, placed.summary)
    thetas = theta - np.outer(growth + levels - np.median(levels), step)
    thetas[:, free] += moves
    thetas = np.where(family.is_allowed(thetas)[:, None], thetas, theta)

    is_inside = placed.margins(theta, placed.summary) >= 0
    agrees = [(placed.margins(each, placed.summary) >= 0) == is_inside for each in thetas]
    regions = tuple(family.located(each).region for each in thetas)
    return StepDraws(regions, family.unbounded(thetas), True, float(np.mean(agrees, axis=0).min()))
