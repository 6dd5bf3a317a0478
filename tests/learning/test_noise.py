"""Noise in both features. benchmarks/contours.py has more seeds."""

import json

import numpy as np
import pytest

import hotpot
from awkward import BLURRED, blurred, true_along_contour
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.noise import gradient


def noise_of(model):
    return model.learned.odds().calibrations[0].noise


@pytest.mark.parametrize("case", ["a parabola", "a turned parabola"])
@pytest.mark.parametrize("probability", [0.15, 0.85])
def test_a_contour_holds_along_a_steep_curve(case, probability):
    true = true_along_contour(case, probability, seed=0)
    assert np.abs(true - probability).max() < 0.1


@pytest.mark.parametrize("case", BLURRED)
def test_probabilities_contours_and_files_agree(case, tmp_path):
    X, y = blurred(case, np.random.default_rng(0))
    X = X * [300, 0.01] + [0, 5]
    model = hotpot.fit(X, y, BLURRED[case].shape, positive=True)
    assert noise_of(model)
    model.save(tmp_path / "m.json")
    chances = hotpot.load(tmp_path / "m.json").predict_proba(X)
    assert np.array_equal(chances, model.predict_proba(X))
    for probability in (0.2, 0.5, 0.9):
        model.contour(probability).save(tmp_path / "c.json")
        contour = hotpot.load(tmp_path / "c.json")
        assert np.array_equal(contour.predict(X), chances[:, 1] > probability)


@pytest.mark.parametrize("case", BLURRED)
def test_the_gradient_is_that_of_the_margin(case):
    X, y = blurred(case, np.random.default_rng(2))
    [region] = hotpot.fit(X[:400], y[:400], BLURRED[case].shape).rule.regions
    for found, step in zip(gradient(region, tuple(X.T)), 1e-6 * np.eye(2), strict=True):
        change = region.margin(tuple((X + step).T)) - region.margin(tuple((X - step).T))
        assert found == pytest.approx(change / 2e-6, abs=1e-5)


@pytest.mark.parametrize("case", BLURRED)
def test_the_likelihoods_gradient_allows_for_the_noise(case):
    model = hotpot.fit(*blurred(case, np.random.default_rng(0)), BLURRED[case].shape)
    estimate = model.learned.fit.steps[0].learned.estimate
    assert estimate.family.noise
    posterior = Posterior(estimate.family, estimate.posterior.points, 100)
    free = posterior.prior.free
    nudges = np.eye(len(estimate.state))[free]
    state = estimate.state + 0.03 * nudges.sum(axis=0)
    up, down = (posterior.derivatives(state + step * nudges)[0] for step in (1e-4, -1e-4))
    found = posterior.derivatives(state[None])[1][0, free]
    assert found == pytest.approx((up - down) / 2e-4, rel=0.01, abs=0.02)


def test_a_sigmoids_contour_is_defined_far_from_its_step():
    model = hotpot.fit(*blurred("a steep S", np.random.default_rng(0)), positive=True)
    far = [[-1e4, 1e4], [1e4, -1e4]]
    assert model.contour(0.85).predict(far).tolist() == model.predict(far).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_noise_in_one_feature_is_not_taken_for_both(seed):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (1000, 2))
    y = X[:, 1] + 0.2 * random.normal(size=1000) > 3 * X[:, 0] ** 2 - 0.7
    assert noise_of(hotpot.fit(X, y, "y = a*x^2 + b")) is None


@pytest.mark.parametrize(("shape", "noise"), [("line", [1, 1]), ("parabola", [0, 1])])
def test_noise_that_cannot_be_is_refused(shape, noise, tmp_path):
    hotpot.fit(*hotpot.make_hotpot(100, random_state=0), shape).save(path := tmp_path / "m.json")
    saved = json.loads(path.read_text())
    saved["steps"][0]["calibration"]["noise"] = noise
    path.write_text(json.dumps(saved))
    with pytest.raises(hotpot.InputError, match="noise"):
        hotpot.load(path)


def test_each_draws_link_carries_the_noise():
    model = hotpot.fit(*blurred("a parabola", np.random.default_rng(0)), "y = a*x^2 + b")
    [fitted], [draws] = model.learned.odds().calibrations, model.learned.sampled()
    assert fitted.noise
    widths = [link.margin_at(2) * link.noise[1] for link in draws.links]
    assert np.median(widths) == pytest.approx(fitted.margin_at(2) * fitted.noise[1], rel=0.1)
