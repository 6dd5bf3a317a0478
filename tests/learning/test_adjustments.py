"""Each adjustment has a case that is right with it and wrong without it, and says when it acts."""

import logging
from dataclasses import replace

import numpy as np
import pytest

import hotpot
from awkward import planted, rare, true_along_contour
from benchmarks.roles import parabola_with_errors
from hotpot.learning.search.adjustments import ADJUSTMENTS


def closes_round_its_class():
    random = np.random.default_rng(1)
    X = np.vstack([random.normal([3, 0], [0.6, 1], (400, 2)), random.normal(size=(1000, 2))])
    model = hotpot.fit(X, X[:, 0] > 1.8, "ellipse", positive=True)
    return not model.predict([[12, 0], [4, 7], [4, -7]]).any()


def finds_a_rare_class_among_many_rows():
    X, y = rare(np.random.default_rng(1))
    return np.count_nonzero(hotpot.fit(X, y, "line").predict() != y) <= 2


def gets_every_exact_label():
    return hotpot.fit(*planted("wave", np.random.default_rng(1)), "wave").accuracy == 1


def finds_the_right_hump():
    return hotpot.fit(*planted("m", np.random.default_rng(12)), "m").accuracy >= 0.99


def sees_a_bend_through_its_errors():
    table, options, _ = parabola_with_errors(np.random.default_rng(0), rows=20_000)
    return abs(hotpot.fit(table, "label", **options).params["b"] + 0.5) < 0.04


def holds_its_contour():
    return np.abs(true_along_contour("a parabola", 0.85, seed=0) - 0.85).max() < 0.1


def cuts_three_petals_well():
    X = np.random.default_rng(1).uniform(-1, 1, (1400, 2))
    y = np.sin(3 * np.arctan2(*X.T) + 1) + 0.3 * X[:, 0] > 0
    return hotpot.fit(X, y, "line").accuracy > 0.63


def matches_the_majority():
    random = np.random.default_rng(19)
    X, y = random.normal(size=(60, 2)), random.random(60) < 0.3
    return np.count_nonzero(hotpot.fit(X, y, "line").predict() == y) >= np.count_nonzero(~y)


CASES = {
    "fence": closes_round_its_class,
    "focus": finds_a_rare_class_among_many_rows,
    "separate": gets_every_exact_label,
    "look again": finds_the_right_hump,
    "true values": sees_a_bend_through_its_errors,
    "noise in both features": holds_its_contour,
    "exact angle": cuts_three_petals_well,
    "slide to majority": matches_the_majority,
}


@pytest.mark.parametrize("name", ADJUSTMENTS)
def test_it_is_needed_and_logs(name, caplog, monkeypatch):
    with caplog.at_level(logging.INFO, "hotpot"):
        assert CASES[name]()
    assert any(message.startswith(name) for message in caplog.messages)
    monkeypatch.setitem(ADJUSTMENTS, name, lambda estimate, sample: None)
    assert not CASES[name]()


@pytest.mark.parametrize("shape", ["sigmoid", "ellipse"])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_coordinates_turn_as_a_placement_does(shape, is_reversed):
    X, y = planted(shape, np.random.default_rng(0))
    estimate = hotpot.fit(X, y, shape).learned.fit.steps[0].learned.estimate
    turned = replace(estimate.located.placement, angle=40)
    wanted = estimate.located._replace(placement=turned).region
    theta = estimate.family.turned_to(estimate.theta, np.radians(40), is_reversed)
    found = estimate.family.located(theta).region
    before, after = (each.holds(each.margin(tuple(X.T))) for each in (wanted, found))
    assert np.array_equal(after, before ^ is_reversed)


def test_a_plain_fit_needs_none(caplog):
    with caplog.at_level(logging.INFO, "hotpot"):
        hotpot.fit(*hotpot.make_hotpot(500, noise=0.1, random_state=0))
    assert not caplog.messages
