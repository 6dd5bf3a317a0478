import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import hotpot
from hotpot.data.roles import Roles
from hotpot.data.sources import as_source
from hotpot.data.training import select
from hotpot.measuring.folds import assign_folds
from support import blobs, clouds


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_figures_are_scikit_learns(classes, is_weighted):
    model, (X, y) = hotpot.fit(*blobs(classes, spread=0.8)), blobs(classes, seed=1, spread=0.8)
    X = X.round(1)  # so that scores tie
    weighting = {"sample_weight": np.arange(len(y)) % 4 if is_weighted else None}
    result, predicted = model.evaluate(X, y, **weighting), model.predict(X)
    assert np.array_equal(result.confusion, metrics.confusion_matrix(y, predicted, **weighting))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(y, predicted, **weighting))
    assert result.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(y, predicted, **weighting)
    )
    scores = model.decision_function(X)
    for label, score in zip(
        model.classes, [-scores, scores] if classes == 2 else scores.T, strict=True
    ):
        own = model.evaluate(X, y, label, **weighting)
        truth = y == label
        called = predicted == label
        assert [own.sensitivity, own.specificity, own.precision, own.auc] == pytest.approx(
            [
                metrics.recall_score(truth, called, **weighting),
                metrics.recall_score(~truth, ~called, **weighting),
                metrics.precision_score(truth, called, **weighting),
                metrics.roc_auc_score(truth, score, **weighting),
            ]
        )


@pytest.mark.parametrize("spread", [0.05, 0.8])
@pytest.mark.parametrize("level", [0.95, 0.8])
def test_the_intervals_are_scipys_wilson(spread, level):
    X, y = blobs(2, spread=spread)
    result = hotpot.fit(X, y).evaluate(X, y)
    (tn, fp), (fn, tp) = result.confusion.tolist()
    counts = {
        "accuracy": (tn + tp, fp + fn),
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "precision": (tp, fp),
    }
    for measure, (right, wrong) in counts.items():
        expected = binomtest(right, right + wrong).proportion_ci(level, "wilson")
        assert result.interval(measure, level) == pytest.approx(tuple(expected))
    assert result.interval("auc")[0] < result.auc <= result.interval("auc")[1]


def test_the_aucs_interval_is_as_wide_as_its_spread():
    model = hotpot.fit(*blobs(2, spread=1))
    results = [model.evaluate(*blobs(2, seed, spread=1)) for seed in range(1, 1000)]
    aucs = np.array([result.auc for result in results])
    low, high = np.transpose([result.interval("auc") for result in results])
    assert 0.92 < np.mean((low <= aucs.mean()) & (aucs.mean() <= high)) < 0.98
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * aucs.std(), rel=0.1)


def test_repeated_measurements_do_not_narrow_the_intervals():
    X, y = clouds(n=100)
    model, rows = hotpot.fit(X, y), np.repeat(np.arange(100), 5)
    once, grouped = model.evaluate(X, y), model.evaluate(X[rows], y[rows], groups=rows)
    for measure in ("accuracy", "balanced_accuracy", "sensitivity", "auc"):
        # Groups bring Student's t and n - 1. Those move sensitivity, on the fewest rows, by 0.0062.
        allowed = 0.007 if measure == "sensitivity" else 0.005
        assert grouped.interval(measure) == pytest.approx(once.interval(measure), abs=allowed)
        assert np.ptp(model.evaluate(X[rows], y[rows]).interval(measure)) < 0.6 * np.ptp(
            once.interval(measure)
        )


def test_a_group_stays_in_one_fold(cli, tmp_path):
    random, subject = np.random.default_rng(0), np.repeat(np.arange(24), 6)
    X, y = random.normal(size=(24, 2))[subject] + 0.01 * random.normal(size=(144, 2)), subject % 2
    fold = assign_folds(select(as_source(X), Roles(label=y, groups=subject)).rows, 5)
    assert (fold.reshape(24, 6) == fold[::6, None]).all()
    assert np.ptp(np.bincount(2 * fold + y)) <= 6
    grouped = hotpot.cross_validate(X, y, "wave", groups=subject)
    assert grouped.accuracy < hotpot.cross_validate(X, y, "wave").accuracy - 0.15
    names = [f"p{number:02}" for number in subject]
    pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "who": names, "y": y}).to_csv(
        tmp_path / "t.csv", index=False
    )
    result = cli("fit", "t.csv", "--boundary", "wave", "--group", "who", "--json").out
    assert json.loads(result)["cv_accuracy"] == grouped.accuracy


def test_cross_validation_predicts_every_row_once():
    X, y = blobs(spread=0.6)
    result = hotpot.cross_validate(X, y, "line")
    assert result.confusion.sum(axis=1).tolist() == [60, 63, 66]
    assert result.accuracy == pytest.approx(hotpot.compare(X, y, "line")["line"].accuracy)
    with pytest.raises(hotpot.InputError, match="positive="):
        _ = result.sensitivity
    assert result["b"].sensitivity == result.confusion[1, 1] / 63


def test_an_unknown_label_is_named():
    X, y = blobs()
    for model in (hotpot.fit(X, y), hotpot.fit(X, y, positive="b")):
        assert model.evaluate(X, y).accuracy == pytest.approx(model.accuracy)
        with pytest.raises(hotpot.InputError, match="holds 'z'"):
            model.evaluate(X, [*y[1:], "z"])


@pytest.mark.parametrize("positive", ["a", "b"])
def test_the_positive_class_leads_and_owns_the_figures(positive):
    X, y = blobs(2, spread=0.9)
    model = hotpot.fit(X, y, positive=positive)
    assert model.predict_proba() == pytest.approx(hotpot.fit(X, y).predict_proba(), abs=1e-4)
    assert model.equation().startswith(f"{positive}  if ")
    sensitivity = np.mean(model.predict()[y == positive] == positive)
    assert model.evaluate(X, y).sensitivity == pytest.approx(sensitivity)
    assert f"sensitivity        {sensitivity:.3f}  (of {positive})" in model.report()
