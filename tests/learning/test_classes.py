import numpy as np
import pandas as pd
import pytest
import sympy as sp

import hotpot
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


def test_twenty_classes_and_no_more():
    points, y = blobs(20, n=5, spread=0.02)
    model = hotpot.fit(points, y, "line")
    assert len(model.steps) == 19
    assert model.accuracy > 0.99
    with pytest.raises(hotpot.InputError, match="21 different labels"):
        hotpot.fit(*blobs(21, n=5))


def test_two_hyperbolas():
    model = hotpot.fit(*shared_table("classes/bpt_eco"), "y = a/(x - b) + c", domain="x < b")
    assert model.accuracy >= 0.998


def test_weights():
    weights = np.arange(len(Y)) % 3
    weighted = hotpot.fit(X, Y, sample_weight=weights)
    repeated = hotpot.fit(X.repeat(weights, 0), Y.repeat(weights))
    np.testing.assert_allclose(weighted.predict_proba(GRID), repeated.predict_proba(GRID), 1e-6)
    favoured = hotpot.fit(X, Y, "line", class_weight={"b": 30})
    assert favoured.confusion[1, 1] > hotpot.fit(X, Y, "line").confusion[1, 1]


def test_one_class_against_the_rest():
    model = hotpot.fit(X, Y, positive="c")
    assert model.classes.tolist() == ["c", "not c"]
    assert np.mean((model.predict() == "c") == (Y == "c")) == model.accuracy > 0.9
    assert hotpot.HotpotClassifier(positive="c").fit(X, Y).score(X, Y) == model.accuracy


def labels(**counts):
    return pd.Series(
        np.repeat([name.replace("_", " ") for name in counts], list(counts.values())), name="kind"
    )


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (labels(Adelie=50, Gentoo=45, Gento=4), "'Gento' .4. beside 'Gentoo'.*typo"),
        (labels(Adelie=40, adelie=30, Gentoo=29), "'adelie' .30. beside 'Adelie'"),
        (labels(a=50, b=47, c=2), "too small to fit: 'c'"),
        (pd.Series(np.linspace(0, 1, 99), name="kind"), "looks like a measurement"),
        (pd.Series([f"bird {i}" for i in range(99)], name="kind"), "looks like an ID"),
    ],
)
def test_labels_that_are_no_classes_are_named(y, cause):
    with pytest.raises(hotpot.InputError, match=f"Column 'kind' has .*{cause}"):
        hotpot.fit(X[:99], y)


def test_names_that_are_alike_on_purpose_are_classes():
    assert len(hotpot.fit(X[:99], labels(Type_Ia=80, Type_Ib=5, stage1=14), "line").classes) == 3
