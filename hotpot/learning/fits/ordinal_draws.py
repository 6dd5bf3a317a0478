"""Plausible versions of a rule of classes in order."""

from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.fit import LearnedStep
from hotpot.learning.fits.ordinal import OrderedFit, pushed
from hotpot.learning.fits.stepwise_draws import (
    draw_count,
    least_agreement,
    on_target,
    posterior_draws,
    widened,
)
from hotpot.learning.inference.lack_of_fit import lack_of_fit, score_test
from hotpot.learning.inference.metropolis import ROUNDS, thinned
from hotpot.learning.objectives.binary import SHARPNESS
from hotpot.learning.search.stepped import Stepped
from hotpot.options.progress import progress_bar


def draw_in_order(fit: OrderedFit, progress: bool = False) -> tuple[StepDraws, ...]:
    family, target = fit.estimate.family, fit.findings.target
    assert isinstance(family, Stepped)
    with progress_bar("Sampling", ROUNDS, progress) as tick:
        states, has_converged = posterior_draws(fit.estimate, tick)
    thetas = widened(states[:, :SHARPNESS], fit, fit.steps[0].among, fit.estimate, fit.sample)
    kept = thinned(thetas, draw_count(fit))
    by_step = [family.of_step(kept, step) for step in range(family.steps)]
    if target and (own := fit.slid):
        region = own.region
        slid = on_target(kept, own.estimate, own.sample, region, target)
        by_step = pushed(family, kept, slid, own.step)
    unbounded = family.inner.unbounded(thetas[:, : family.width])  # which the steps share
    return tuple(
        StepDraws(
            tuple(family.inner.located(theta).region for theta in drawn),
            unbounded,
            has_converged,
            least_agreement(step.way.centre(step.learned), drawn, fit.rule.regions[place]),
            _lack_of_fit(step),
        )
        for place, (step, drawn) in enumerate(zip(fit.steps, by_step, strict=True))
    )


def _lack_of_fit(step: LearnedStep) -> float | None:
    """Test whether a step bends away from the shape, or would lie otherwise if it could.

    The second is the score test of its own coordinates, as Brant's (1990) is of parallel lines. It
    errs towards the fit, which these rows have had their share in.
    """
    estimate, sample = step.way.centre(step.learned), step.learned.sample
    p_values = [score_test(sample.scores(estimate), sample.weights), lack_of_fit(estimate, sample)]
    known = [each for each in p_values if each is not None]
    return min(min(known) * len(known), 1)
