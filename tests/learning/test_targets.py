import json

import numpy as np
import pytest

import hotpot
from benchmarks.targets import true_rates
from support import PENGUINS, blobs, is_below, shared_table

X, Y = blobs(2, n=150, spread=1)


@pytest.mark.parametrize(
    "shape", ["sigmoid", "ellipse", "y = a*x + b", "x > a and y < b", "y = a*exp(x/b)"]
)
@pytest.mark.parametrize("positive", ["a", "b"])
@pytest.mark.parametrize(
    ("measure", "opposite"),
    [("sensitivity", "specificity"), ("specificity", "sensitivity"), ("precision", "sensitivity")],
)
def test_a_target_is_met_with_little_to_spare(shape, positive, measure, opposite):
    model = hotpot.fit(X, Y, shape, positive=positive, target=f"{measure} >= 0.85")
    result = model.evaluate(X, Y)
    assert 0.85 <= getattr(result, measure) < 0.89
    assert getattr(result, opposite) > 0.3
    assert np.array_equal(model.decision_function() > 0, model.predict() == "b")
    names = {}
    exec(model.export("python"), names)
    assert np.array_equal(names["predict"](*X.T), model.predict())


def test_the_angle_alone_meets_a_target_as_well_as_brute_force():
    points, y = hotpot.make_hotpot(150, noise=0.2, random_state=0)
    model = hotpot.fit(points, y, learn="angle", scale=False, positive=1, target="recall ≥ 70%")
    called = is_below(points, model.boundary, np.linspace(0, 360, 5000)[:, None])
    called = np.vstack([called, ~called])
    best = (~called[:, y == 0]).mean(axis=1)[called[:, y == 1].mean(axis=1) >= 0.7].max()
    result = model.evaluate(points, y)
    assert result.sensitivity >= 0.7
    assert result.specificity >= best - 1e-12


@pytest.mark.parametrize(
    ("name", "options", "measure", "least"),
    [
        ("sdss_quasar", {"positive": "quasar", "target": "purity >= 0.95"}, "sensitivity", 0.55),
        (
            "pancreas",
            {"positive": "cancer", "target": "sensitivity >= 0.9", "axes": "log"},
            "specificity",
            0.55,
        ),
    ],
)
def test_real_targets(name, options, measure, least):
    table = shared_table(f"real/{name}")
    assert getattr(hotpot.fit(*table, **options).evaluate(*table), measure) >= least


def test_the_weights_of_rows_count_and_those_of_classes_do_not():
    weights = 1 + 5 * (X[:, 0] > 44)
    options = {"positive": "b", "target": "PPV >= 0.9", "class_weight": {"b": 3}}
    assert (
        0.9
        <= hotpot.fit(X, Y, sample_weight=weights, **options)
        .evaluate(X, Y, sample_weight=weights)
        .precision
        < 0.93
    )


def test_the_band_goes_with_the_target():
    model = hotpot.fit(X, Y, "y = a*x + b", positive="a", target="completeness >= 0.97")
    agreement = model.uncertainty().agreement(X)
    assert np.mean(agreement < 0.5) < 0.05 < np.mean(agreement < 0.95)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "precision >= 0.9", "positive": 1}, r"cannot be met.* is 0\.500"),
        ({"target": "precision >= 0.9"}, "needs a positive class"),
        ({"target": "recal >= 0.9"}, "Did you mean 'recall'"),
        ({"target": "recall >= 90"}, "at most 1"),
        ({"target": "recall >= 0.9", "confidence": 95}, "between 0 and 1"),
        ({"confidence": 0.95}, "needs a target"),
        ({"target": 0.9}, "must be like"),
    ],
)
def test_a_target_that_is_refused(options, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.fit(np.vstack([X, X]), np.arange(2 * len(X)) // len(X), **options)


def test_the_command_says_what_it_comes_to_on_new_rows(cli):
    options = (
        "fit",
        PENGUINS,
        "--boundary",
        "line",
        "--positive",
        "chinstrap",
        "--target",
        "recall>=.9",
    )
    result = json.loads(cli(*options, "--json").out)
    assert result["sensitivity"] >= 0.9
    assert f"cross-validated sensitivity  {result['cv']['sensitivity']:.3f}" in cli(*options).out


@pytest.mark.parametrize("measure", ["sensitivity", "specificity"])
def test_a_target_holds_on_new_rows(measure):
    plain, sure = (
        np.array([true_rates("line", (90, 51), measure, confidence, seed)[0] for seed in range(40)])
        for confidence in (None, 0.95)
    )
    assert plain.mean() == pytest.approx(0.9, abs=0.015)
    assert np.mean(plain >= 0.9) < 0.7 < 0.9 < np.mean(sure >= 0.9)


def test_too_few_rows_are_told_how_many_are_needed():
    options = {"positive": "a", "target": "sensitivity >= 0.9", "confidence": 0.95}
    with pytest.raises(hotpot.InputError, match="At least 29 are needed"):
        hotpot.fit(*blobs(2, n=20), "line", **options)
    rows = np.repeat(np.arange(43), 5)
    repeated = [each[rows] for each in blobs(2, n=20)]
    assert hotpot.fit(*repeated, "line", **options).accuracy > 0.9
    with pytest.raises(hotpot.InputError, match="too few rows"):
        hotpot.fit(*repeated, "line", groups=rows, **options)


def test_npv_is_a_target():
    result = hotpot.fit(X, Y, "line", positive="a", target="NPV >= 0.95").evaluate(X, Y)
    assert 0.95 <= result.npv < 0.98


@pytest.mark.parametrize("moved", [{"target": "recall >= 0.98"}, {"class_weight": {"a": 9}}])
def test_moving_the_boundary_leaves_the_probabilities(moved):
    plain, model = (hotpot.fit(X, Y, "line", positive="a", **each) for each in ({}, moved))
    assert np.array_equal(model.predict_proba(), plain.predict_proba())
    assert np.sum(model.predict() == "a") > np.sum(plain.predict() == "a") + 20
