import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hotpot
from hotpot import HotpotClassifier
from support import clouds


def test_scikit_learns_contract():
    results = check_estimator(HotpotClassifier(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_it_is_a_thin_adapter():
    X, y = clouds()
    options = {
        "boundary": "m",
        "learn": "angle",
        "axes": ("log", "linear"),
        "class_weight": "balanced",
    }
    adapter, model = HotpotClassifier(**options).fit(X, y), hotpot.fit(X, y, **options)
    assert np.array_equal(adapter.predict_proba(X), model.predict_proba(X))


def test_grid_search_over_curves_in_two_processes():
    X, y = hotpot.make_hotpot(300, "wave", random_state=0)
    grid = {"hotpotclassifier__boundary": ["line", "tanh(x/k)", hotpot.get_boundary("wave")]}
    pipeline = make_pipeline(StandardScaler(), HotpotClassifier())
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(X, y)
    assert search.best_estimator_[-1].model_.boundary.name == "wave"


def test_more_classes_one_against_the_rest():
    X, y = load_iris(return_X_y=True)
    assert OneVsRestClassifier(HotpotClassifier("parabola")).fit(X, y).score(X, y) > 0.94


def test_breast_cancer():
    assert cross_val_score(HotpotClassifier(), *load_breast_cancer(return_X_y=True)).mean() >= 0.94


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b: a * b > 0,
        lambda a, b: a * a + b * b < 0.6,
        lambda a, b: b > np.sin(3 * a) / 2,
        lambda a, b: a > b,
    ],
    ids=["chequerboard", "ring", "wave", "line"],
)
def test_the_screen_finds_the_pair_whatever_its_shape(rule):
    X = np.random.default_rng(0).uniform(-1, 1, (500, 25))
    X[:, 0] = 7
    assert HotpotClassifier().fit(X, rule(X[:, 11], X[:, 20])).features_ == (11, 20)


def test_the_screen_finds_a_signal_in_the_difference_of_twins():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 12)), random.random(400) < 0.5
    X[:, 9] = X[:, 4] + 0.02 * (y + 0.2 * random.normal(size=400))
    assert HotpotClassifier().fit(X, y).features_ == (4, 9)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("features", [("b", "a"), [2, 1]])
def test_named_features_leave_other_columns_alone(frame, features):
    X, y = clouds()
    table = frame({"note": ["text"] * len(y), "a": X[:, 0], "b": X[:, 1]})
    adapter = HotpotClassifier(features=features).fit(table, y)
    assert (adapter.features_, adapter.model_.features) == ((2, 1), ("b", "a"))
    assert adapter.score(table, y) > 0.85


@pytest.mark.parametrize("features", [(0, 0), (0, 5), "ab", ("a", "b"), 3])
def test_bad_features(features):
    with pytest.raises(hotpot.InputError, match="two different columns"):
        HotpotClassifier(features=features).fit(*clouds())
