from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy.special import betaln

import hotpot
from hotpot.learning.feature_choice import _curved_screen
from hotpot.learning.search.strategies import Placing
from support import blobs, shared_table

X, Y = blobs(4, spread=0.45)
GRID = np.random.default_rng(0).uniform([30, 16.4], [58, 17.6], (4000, 2))


@pytest.mark.parametrize("shape", ["sigmoid", "ellipse", "auto", "y = a*x + b"])
def test_a_rule_is_its_steps_in_order(shape):
    model = hotpot.fit(X, Y, shape)
    labels = [step.label for step in model.steps]
    [rest] = set("abcd") - set(labels)
    with np.errstate(over="ignore"):
        holds = [sp.lambdify(sp.symbols("x1 x2"), step.expr)(*GRID.T) > 0 for step in model.steps]
    assert np.array_equal(np.select(holds, labels, rest), model.predict(GRID))
    assert [line.split()[:2] for line in model.equation().splitlines()[:4]] == [
        *([each, "if"] for each in labels),
        [rest, "otherwise"],
    ]
    assert model.accuracy == np.mean(model.predict(X) == Y) > 0.85
    chances = model.predict_proba(GRID)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    for scores in (chances, model.decision_function(GRID)):
        assert np.array_equal(model.classes[scores.argmax(axis=1)], model.predict(GRID))


@pytest.mark.parametrize("name", ["angle", "params", "boundary", "placement", "expr"])
def test_what_belongs_to_a_step_points_to_the_steps(name):
    with pytest.raises(hotpot.InputError, match=rf"model.steps\[0\].{name}"):
        getattr(hotpot.fit(*blobs(n=10), "line"), name)


@pytest.mark.parametrize("spread", [0.05, 0.6])
@pytest.mark.parametrize("shape", ["sigmoid", "parabola"])
def test_names_and_row_order_change_no_field(spread, shape):
    points, y = blobs(4, spread=spread)
    is_kept = pd.Series(y).groupby(y).cumcount() < 40  # classes of one size, to make ties
    points = points[is_kept]
    y = y[is_kept]
    names = np.vectorize({"a": 9, "b": 2, "c": 5, "d": 1}.get)
    order = np.random.default_rng(0).permutation(len(y))
    renamed = hotpot.fit(points[order], names(y[order]), shape)
    assert np.array_equal(renamed.predict(GRID), names(hotpot.fit(points, y, shape).predict(GRID)))


@pytest.mark.parametrize("shape", ["sigmoid", "ellipse"])
def test_the_order_of_many_classes_takes_few_fits(monkeypatch, shape):
    sketches, sketch = [], Placing.sketch
    monkeypatch.setattr(Placing, "sketch", lambda *given: sketches.append(1) or sketch(*given))
    assert hotpot.fit(*blobs(8, n=20, spread=0.1), shape).accuracy > 0.97
    assert len(sketches) <= 21  # of 41, if every class that is left were tried at every step


def test_auto_leaves_the_sigmoid_only_on_strong_evidence():
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (500, 2))
    first, second = (points + random.normal(0, 0.03, points.shape)).T
    y = np.select(
        [np.hypot(first + 0.4, second) < 0.35, first > 0.4 * np.tanh(4 * second) + 0.5], [0, 1], 2
    )
    assert {s.boundary.name for s in hotpot.fit(points, y, "auto").steps} == {"ellipse", "sigmoid"}
    # Of so few rows, the evidence for straight edges is no more than weak.
    few = np.select([first < -0.3, second < 0], [0, 1], 2)[:120]
    assert {s.boundary.name for s in hotpot.fit(points[:120], few, "auto").steps} == {"sigmoid"}


@pytest.mark.parametrize("weights", [np.ones(1100), np.linspace(0.5, 1.5, 1100)])
def test_the_grid_screen_is_that_of_counting_each_pair(weights):
    table = np.random.default_rng(0).normal(size=(1100, 40))
    is_member = table[:, 3] * table[:, 35] > 0
    edges = np.quantile(
        table, np.arange(1, 8) / 8 + 1e-10, 0, weights=weights, method="inverted_cdf"
    )
    ranks, expected = (table > edges[:, None]).sum(axis=0).T, []
    for first, second in combinations(ranks, 2):
        counts = np.bincount(64 * is_member + 8 * first + second, weights, 128).reshape(2, 64)
        expected.append(-(betaln(*counts + 0.5) - betaln(0.5, 0.5)).sum() / weights.sum())
    assert _curved_screen(table, is_member, weights) == pytest.approx(expected)


def test_twenty_classes_and_no_more():
    points, y = blobs(20, n=5, spread=0.02)
    model = hotpot.fit(points, y, "line")
    assert len(model.steps) == 19
    assert model.accuracy > 0.98
    with pytest.raises(hotpot.InputError, match="21 different labels"):
        hotpot.fit(*blobs(21, n=5))


def test_two_hyperbolas():
    model = hotpot.fit(*shared_table("classes/bpt_eco"), "y = a/(x - b) + c", domain="x < b")
    assert model.accuracy >= 0.998


def test_weights():
    weights = np.arange(len(Y)) % 3
    weighted = hotpot.fit(X, Y, counts=weights)
    repeated = hotpot.fit(X.repeat(weights, 0), Y.repeat(weights))
    np.testing.assert_allclose(weighted.predict_proba(GRID), repeated.predict_proba(GRID), 1e-6)
    favoured = hotpot.fit(X, Y, "line", class_weight={"b": 30})
    assert favoured.confusion[1, 1] > hotpot.fit(X, Y, "line").confusion[1, 1]


def test_one_class_against_the_rest():
    model = hotpot.fit(X, Y, positive="c")
    assert model.classes.tolist() == ["c", "not c"]
    assert np.mean((model.predict() == "c") == (Y == "c")) == model.accuracy > 0.9
    with pytest.raises(hotpot.InputError, match="scorers would count them all wrong"):
        hotpot.HotpotClassifier(positive="c").fit(X, Y)


def labels(**counts):
    return pd.Series(
        np.repeat([name.replace("_", " ") for name in counts], list(counts.values())), name="kind"
    )


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (labels(a=50, b=47, c=2), "too small to fit: 'c'"),
        (pd.Series(np.linspace(0, 1, 99), name="kind"), "looks like a measurement"),
        (pd.Series([f"bird {i}" for i in range(99)], name="kind"), "looks like an ID"),
    ],
)
def test_labels_that_are_no_classes_are_named(y, cause):
    with pytest.raises(hotpot.InputError, match=f"Column 'kind' has .*{cause}"):
        hotpot.fit(X[:99], y)


@pytest.mark.parametrize(
    ("y", "is_typo"),
    [
        (labels(Adelie=50, Gentoo=45, Gento=4), True),
        (labels(Adelie=40, adelie=30, Gentoo=29), True),
        (labels(Type_Ia=80, Type_Ib=5, stage1=14), False),
        (labels(normal=70, abnormal=5, unclear=24), False),
        (labels(female=70, male=5, unknown=24), False),
    ],
)
def test_a_likely_typo_is_a_remark_and_never_a_refusal(y, is_typo):
    model = hotpot.fit(X[:99], y, "line")
    assert len(model.classes) == 3
    assert any("typo" in hint for hint in model.hints()) == is_typo


def test_a_thin_class_between_two_noisy_ones_is_found():
    random = np.random.default_rng(3)
    points = random.random((800, 2))
    true = np.digitize(points @ [-0.5, 1], [0.2, 0.29])
    y = np.where((random.random(800) < 0.12) & (true != 1), 2 - true, true)
    assert np.mean(hotpot.fit(points, y, "y = a*x + b").predict() == true) > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_a_small_class_hidden_in_another_does_not_stop_the_fit(seed):
    random = np.random.default_rng(seed)
    y = random.choice(3, 300, p=[0.48, 0.47, 0.05])
    points = np.array([[0, 0], [3, 3], [0.3, 0.3]])[y] + random.normal(size=(300, 2))
    assert hotpot.fit(points, y, "x > a and y > b").accuracy > 0.85


def test_a_shape_for_each_step_in_the_users_order():
    points = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    x, height = points.T
    y = np.select([height < x**2 - 0.5, height > 0.4 * x + 0.3], ["low", "high"], "between")
    model = hotpot.fit(points, y, {"low": "y = a*x^2 + b", "high": "y = a*x + b"})
    assert [step.label for step in model.steps] == ["low", "high"]
    for step, doubt, truth in zip(
        model.steps, model.uncertainty(0.99).steps, [(1, -0.5), (0.4, 0.3)], strict=True
    ):
        assert list(step.params.values()) == pytest.approx(truth, abs=0.04)
        assert all(a < v < b for (a, b), v in zip(doubt.params.values(), truth, strict=True))
    with pytest.raises(hotpot.InputError, match="each class but one"):
        hotpot.fit(points, y, {"low": "line"})
