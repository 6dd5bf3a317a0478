"""The likelihood, the sampler and the test of convergence, each against something known."""

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

import hotpot
from hotpot.learning.inference.convergence import (
    effective_draws,
    has_converged,
    pooled_walkers,
    r_hat,
)
from hotpot.learning.inference.metropolis import sample
from support import clouds


@pytest.mark.parametrize(
    "shape", ["sigmoid", "hyperbola", "ellipse", "y = a*x + b", "y = a*tanh((x - b)/4) + c"]
)
def test_the_gradient_is_that_of_the_loss(shape):
    estimate = hotpot.fit(*clouds(n=150), shape).learned.fit.steps[0].learned.estimate
    posterior, free = estimate.posterior, estimate.posterior.prior.free
    state, steps = estimate.state.copy(), 1e-5 * np.eye(len(estimate.state))[free]
    state[free] += 0.05 * np.random.default_rng(0).standard_normal(len(free))
    (loss,), (gradient,), (information,) = posterior.derivatives(state[None])
    ahead, behind = (posterior.derivatives(state + way * steps)[0] for way in (1, -1))
    assert gradient[free] == pytest.approx((ahead - behind) / 2e-5, rel=0.005, abs=0.02)
    assert posterior.loss(state[None])[0] == pytest.approx(loss, rel=1e-5)
    assert np.linalg.eigvalsh(information[np.ix_(free, free)]).min() > 0


def test_the_sampler_finds_the_quantiles_of_a_bent_ridge():
    def loss(z):
        return z[:, 0] ** 2 / 2 + ((z[:, 1] - z[:, 0] ** 2) / 0.1) ** 2 / 2

    draws, converged = sample(loss, np.zeros(2), np.diag([1, 0.01]), lambda z: z, lambda: None)
    assert converged
    for values in (draws[:, 0], (draws[:, 1] - draws[:, 0] ** 2) / 0.1):
        shares = [0.05, 0.5, 0.95]
        assert np.quantile(values, shares) == pytest.approx(stats.norm.ppf(shares), abs=0.15)


def test_effective_draws_are_those_of_an_autoregression():
    chain = lfilter([1], [1, -0.8], np.random.default_rng(0).standard_normal((4000, 24)), axis=0)
    assert effective_draws(chain) == pytest.approx(chain.size * 0.2 / 1.8, rel=0.1)


@pytest.mark.parametrize(
    ("shift", "stretch", "pooled", "separate"),
    [(0, 0, 1.01963562, 1.10207686), (1, 0, 1.04481709, 1.12624322), (0, 1, 1.0634105, 1.10768663)],
)
def test_r_hat_is_that_of_arviz(shift, stretch, pooled, separate):
    """The values are from `rhat` in arviz-stats 0.8.0, on these same draws."""
    chain = lfilter([1], [1, -0.9], np.random.default_rng(0).standard_normal((200, 24)), axis=0)
    is_odd = np.arange(24) % 4 == 0
    chain = chain * (1 + stretch * is_odd) + shift * is_odd
    assert r_hat(pooled_walkers(chain)) == pytest.approx(pooled, abs=1e-7)
    assert r_hat(chain) == pytest.approx(separate, abs=1e-7)


def test_one_stuck_walker_has_not_converged():
    chain = np.random.default_rng(0).standard_normal((500, 24))
    chain[:, 0] = 2
    assert not has_converged(chain)


def test_chains_that_differ_in_place_or_only_in_spread_have_not_converged():
    chain, is_odd = np.random.default_rng(0).standard_normal((500, 24)), np.arange(24) % 4 == 0
    assert has_converged(chain)
    assert not has_converged(chain + is_odd)
    assert not has_converged(chain * (1 + 2 * is_odd))
    assert not has_converged(chain + np.linspace(0, 1, 500)[:, None])
