"""Plausible versions of boundaries that are the centres of posteriors."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hotpot.data.columns import classified
from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.fit import DRAWS, Fit, LearnedStep
from hotpot.learning.fits.separation import separated_sides
from hotpot.learning.inference import metropolis
from hotpot.learning.inference.importance import importance_draws
from hotpot.learning.inference.lack_of_fit import lack_of_fit
from hotpot.learning.inference.metropolis import ROUNDS, thinned
from hotpot.learning.inference.widening import widened
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import SHARPNESS
from hotpot.learning.objectives.noise import standardised_margin
from hotpot.learning.probabilities.calibration import Calibration
from hotpot.learning.samples.points import exact, with_other_clouds
from hotpot.learning.samples.sample import Sample, margins_and_gradients
from hotpot.learning.samples.summary import focused, merged
from hotpot.learning.search.descent import Estimate
from hotpot.learning.search.family import Unbounded, lowest
from hotpot.learning.targets.sliding import slide_draws
from hotpot.measuring.targets import Target
from hotpot.options.progress import progress_bar
from hotpot.rules import Columns, Region, Rule
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats
from hotpot_core.numeric import EXP_LIMIT

#: The most draws that are kept of all the steps of a rule together.
_MOST_DRAWS = 3000
#: The boundary's place must converge beside this many rows, spread among those nearest to it.
_PROBES, _NEAREST_ROWS = 6, 36


def draw_count(fit: Fit) -> int:
    return min(DRAWS, _MOST_DRAWS // len(fit.steps))


def draw_steps(fit: Fit, progress: bool) -> tuple[StepDraws, ...]:
    found = []
    # A contour is of one step. Under a target or a class weight, it is of another fit than this.
    odds, link = fit.findings.odds, None
    if odds and odds is fit.findings.scores and len(fit.steps) == 1:
        [link] = odds.calibrations
    with progress_bar("Sampling", len(fit.steps) * ROUNDS, progress) as tick:
        for step, named in zip(fit.steps, fit.rule.codes, strict=False):
            draws = _draw_step(fit, step, link, tick)
            regions = (
                replace(each, is_inside=each.is_inside == (step.code == named))
                for each in draws.regions
            )
            found.append(draws._replace(regions=tuple(regions)))
    return tuple(found)


def agreement(rule: Rule, draws: tuple[StepDraws, ...], columns: Columns) -> Floats:
    """Return the share of the drawn rules that give each point the class that ``rule`` does."""
    own = classified(rule, columns)
    versions = list(zip(*(step.regions for step in draws), strict=True))
    agreeing = np.zeros(len(own))
    for regions in versions:
        agreeing += replace(rule, regions=regions).classify(columns) == own
    return agreeing / len(versions)


def _draw_step(
    fit: Fit, step: LearnedStep, link: Calibration | None, tick: Callable[[], None]
) -> StepDraws:
    learned, target, count = step.learned, fit.findings.target, draw_count(fit)
    estimate, region = step.way.centre(learned), learned.located.region
    family = estimate.family
    if not len(family.prior.free):
        return StepDraws((region,) * count, {}, True)
    if learned.covariance:
        thetas, has_converged = _gaussian(estimate, learned.covariance(), count), True
        p_value, links, unbounded = None, None, family.unbounded(thetas)
    else:
        states, has_converged, unbounded = sampled(
            estimate.for_probabilities(), learned.sample, tick
        )
        thetas, links = states[:, :SHARPNESS], thinned(states[:, SHARPNESS:], count)
        p_value = lack_of_fit(learned.sample.beside(estimate))
    kept = thinned(thetas, count)
    if target and learned.on_target:
        kept = on_target(kept, estimate, learned.on_target, region, target)
    least = least_agreement(estimate, kept, region)
    regions = family.regions(kept)
    draws = StepDraws(regions, unbounded, has_converged, least, p_value)
    if link and links is not None:
        return draws._replace(links=_links(np.hstack([kept, links]), regions, estimate, link))
    return draws


def sampled(
    estimate: Estimate, sample: Sample, tick: Callable[[], None]
) -> tuple[Floats, bool, Unbounded]:
    """Return draws of the state, whether the sampler converged, and what the rows leave free."""
    states, has_converged = posterior_draws(estimate, tick)
    family, posterior, free = estimate.family, estimate.posterior, estimate.family.prior.free
    gradients = (
        posterior.on(each).derivatives(estimate.state[None])[1][0, posterior.prior.free]
        for each in with_other_clouds(posterior.points)
    )
    moved, centre = states.copy(), estimate.state[free]
    moved[:, free] = centre + widened(
        states[:, free] - centre, sample.linearised(estimate), gradients
    )
    states = np.where(family.is_allowed(moved[:, :SHARPNESS])[:, None], moved, states)
    unbounded = family.unbounded(states[:, :SHARPNESS])
    for name, sides in separated_sides(estimate, states).items():
        low, high = np.logical_or(sides, unbounded.get(name, False)).tolist()
        unbounded[name] = low, high
    return states, has_converged, unbounded


def least_agreement(estimate: Estimate, thetas: Floats, region: Region) -> float:
    """Return the least share of some boundaries that put any one row on the region's side."""
    family, points = estimate.family, estimate.posterior.points
    with np.errstate(all="ignore"):
        sides = family.margin(thetas, family.coordinates(points)) >= 0
    return float((sides == region.holds(region.margin(points.columns))).mean(axis=0).min())


def _links(
    states: Floats, regions: tuple[Region, ...], estimate: Estimate, fitted: Calibration
) -> tuple[Calibration, ...]:
    """Return each draw's link, in the units of its own region's margin."""
    probes, found = _probes(estimate), []
    at, sampled = probes.columns, Posterior(estimate.family, probes, 1).margins(states)
    noise, is_proportional = fitted.noise, fitted.is_proportional
    own = np.array(
        [standardised_margin(r, r.margin(at), at, is_proportional, noise) for r in regions]
    )
    is_known = np.isfinite(sampled) & np.isfinite(own)
    theirs, ours = (np.abs(each).sum(axis=1, where=is_known) for each in (sampled, own))
    units = np.divide(theirs, ours, out=np.ones(len(ours)), where=ours > 0)
    for state, region, unit in zip(states, regions, units.tolist(), strict=True):
        link = Calibration.of_link(state[SHARPNESS:], region, unit, is_proportional)
        found.append(replace(link, noise=noise) if noise else link)
    if not estimate.posterior.copies:
        return tuple(found)
    # The fit's own link is of the rows as they were measured, and these are of their true places.
    factor = fitted.sharpness[0] / float(np.median([each.sharpness[0] for each in found]))
    return tuple(replace(each, sharpness=(each.sharpness[0] * factor,) * 2) for each in found)


def _probes(estimate: Estimate) -> Points:
    """Return a few of the rows that lie near the boundary."""
    points = exact(estimate.posterior.points)
    near = lowest(np.abs(estimate.margin(points)), _NEAREST_ROWS)
    return points[near[:: math.ceil(len(near) / _PROBES)]]


def posterior_draws(estimate: Estimate, tick: Callable[[], None]) -> tuple[Floats, bool]:
    """Return draws of the state, boundary and link, and whether the sampler converged."""
    posterior, family, free = estimate.posterior, estimate.family, estimate.posterior.prior.free
    probes = _probes(estimate)
    low, high = posterior.prior.bounds_about(estimate.state)
    at = family.coordinates(probes)
    # The walkers move in asinh of these scales, which draws the prior's long tails in.
    scales = posterior.prior.widths[free]

    def whole(moving: Floats) -> Floats:
        states = np.tile(estimate.state, (1 + len(moving), 1))
        states[1:, free] += scales * np.sinh(moving.clip(-EXP_LIMIT / 2, EXP_LIMIT / 2))
        with np.errstate(all="ignore"):
            states[:, :SHARPNESS] = family.steadied(states[:, :SHARPNESS], at)
        return states[1:]

    def loss(moving: Floats) -> Floats:
        states = whole(moving)
        is_allowed = ((low <= states) & (states <= high)).all(axis=1)
        states[~is_allowed] = estimate.state
        is_allowed &= family.is_allowed(states[:, :SHARPNESS])
        stretch = np.logaddexp(moving, -moving).sum(axis=1)
        return np.where(is_allowed, posterior.loss(states) - stretch, np.inf)

    def watch(moving: Floats) -> Floats:
        """What is published: the parameters, and where the boundary passes."""
        thetas = whole(moving)[:, :SHARPNESS]
        margins, gradients = margins_and_gradients(family, thetas, probes)
        with np.errstate(all="ignore"):
            distances = np.nan_to_num(margins / np.hypot(*gradients))
        return np.hstack([family.parameters(thetas), distances])

    covariance = estimate.covariance[np.ix_(free, free)] / np.outer(scales, scales)
    # A bent shape may have other peaks or a long ridge, which only walkers would find.
    if family.has_one_peak:
        draws = importance_draws(loss, np.zeros(len(free)), covariance)
        if draws is not None:
            return whole(draws), True
    draws, has_converged = metropolis.sample(loss, np.zeros(len(free)), covariance, watch, tick)
    return whole(draws), has_converged


def _gaussian(estimate: Estimate, covariance: Floats, count: int) -> Floats:
    """Draw about a fit that has no likelihood of its own."""
    thetas, random = np.tile(estimate.theta, (count, 1)), np.random.default_rng(0)
    steps = random.multivariate_normal(np.zeros(len(covariance)), covariance, count, method="eigh")
    thetas[:, estimate.family.prior.free] += steps
    return np.where(estimate.family.is_allowed(thetas)[:, None], thetas, estimate.theta)


def on_target(
    thetas: Floats, estimate: Estimate, rows: Sample, region: Region, target: Target
) -> Floats:
    """Slide each draw to the target or, with confidence, to the higher rate that the fit has."""
    reached = rows.share(region, target.measure)
    target = target.in_sample(rows.points.class_weights)
    expected = reached.value * reached.rows / (reached.rows + 1)
    aim = Target(target.measure, expected if target.confidence else min(expected, target.least))
    points = merged(rows.in_frame_of(estimate))
    if len(rows.fine) < len(points):
        size = np.nanmedian(np.abs(region.margin(rows.fine.columns)))
        points = focused(points, lambda each: region.margin(each.columns) / size)
    unit = rows.unit(region, aim)
    return slide_draws(estimate.family, thetas, points, aim, unit)
