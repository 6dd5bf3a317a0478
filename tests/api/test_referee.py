"""What a referee asks for, against statsmodels and R's pROC."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import cross_val_predict
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import hotpot
from benchmarks.scores import DESIGNS, cross_validated, draw, fixed_rule
from support import blobs, clouds, program, shared_table

X, Y, _ = draw(120, 150, 0, 0, 1.0, 0)
BOTH, ONE = (hotpot.fit(X, Y, shape).evaluate(X, Y) for shape in ("line", "x > a"))


@pytest.mark.parametrize("design", DESIGNS)
def test_intervals_hold_the_truth_and_tests_keep_their_size(design):
    found = zip(*(fixed_rule(design, seed) for seed in range(300)), strict=True)
    held, differences, rejected = (np.mean(each, axis=0) for each in found)
    assert min(held.min(), differences.min()) >= 0.9
    assert rejected.max() <= 0.08


def test_cross_validated_intervals_hold_the_truth():
    assert np.mean([cross_validated("line", 60, 0, seed)[0] for seed in range(25)]) >= 0.92


def test_npv_and_likelihood_ratios_are_statsmodels():
    (tn, fp), (fn, tp) = BOTH.confusion.tolist()
    assert BOTH.interval("npv") == pytest.approx(proportion_confint(tn, tn + fn, method="wilson"))
    for name, counts in {"lr_positive": (tp, fp), "lr_negative": (fn, tn)}.items():
        assert getattr(BOTH, name) == pytest.approx(counts[0] / 120 / (counts[1] / 150))
        peer = confint_proportions_2indep(
            counts[0], 120, counts[1], 150, compare="ratio", method="score"
        )
        assert BOTH.interval(name) == pytest.approx(peer, rel=0.02)
    assert BOTH.brier == pytest.approx(brier_score_loss(Y, BOTH.probabilities[:, 1]))


def test_predictive_values_at_a_prevalence_follow_bayes():
    result = hotpot.fit(X, Y, "line").evaluate(X, Y, prevalence=0.01)
    ill, well = 0.01 * result.sensitivity, 0.99 * result.specificity
    assert result.precision == pytest.approx(ill / (ill + 0.99 - well))
    assert result.npv == pytest.approx(well / (well + 0.01 - ill))
    with pytest.raises(hotpot.InputError, match="between 0 and 1"):
        hotpot.cross_validate(X, Y, "line", prevalence=5)


@pytest.mark.parametrize(
    ("measure", "among"), [("accuracy", Y >= 0), ("sensitivity", Y == 1), ("specificity", Y == 0)]
)
def test_mcnemars_test_is_statsmodels(measure, among):
    table = pd.crosstab((BOTH.predicted == Y)[among], (ONE.predicted == Y)[among])
    paired = BOTH.versus(ONE)
    assert paired.p_value(measure) == pytest.approx(mcnemar(table).pvalue)
    assert paired.difference(measure) == pytest.approx(
        getattr(BOTH, measure) - getattr(ONE, measure)
    )


def test_delongs_test_is_procs(tmp_path):
    table = np.column_stack([Y, BOTH.probabilities[:, 1], ONE.probabilities[:, 1]])
    np.savetxt(tmp_path / "t.txt", table)
    script = """
    t <- read.table("t.txt"); a <- pROC::roc(t$V1, t$V2); b <- pROC::roc(t$V1, t$V3)
    both <- pROC::roc.test(a, b, method = "delong")
    cat(sprintf("%.12f", c(a$auc, both$p.value, both$conf.int, pROC::ci.auc(a)[c(1, 3)])))"""
    out = subprocess.check_output([program("Rscript"), "-"], input=script.encode(), cwd=tmp_path)
    *exact, low, high = map(float, out.split())
    paired = BOTH.versus(ONE)
    assert [BOTH.auc, paired.p_value("auc"), *paired.interval("auc")] == pytest.approx(exact)
    assert BOTH.interval("auc") == pytest.approx((low, high), abs=0.012)  # a score interval


def test_results_on_different_rows_cannot_be_paired():
    model = hotpot.fit(X, Y, "line")
    for rows, labels in ((X[1:], Y[1:]), (X[::-1], Y[::-1]), (draw(120, 150, 0, 0, 1.0, 1)[0], Y)):
        with pytest.raises(hotpot.InputError, match="same rows"):
            BOTH.versus(model.evaluate(rows, labels))


def test_an_error_in_a_rare_class_never_narrows_balanced_accuracy():
    rule, labels, spans = hotpot.define({"ill": "x > 0"}, "well"), ["ill"] * 10 + ["well"] * 500, []
    for found in (10, 9):
        x = np.where(np.arange(510) < found, 1, -1)
        spans.append(rule.evaluate(np.column_stack([x, x]), labels).interval("balanced_accuracy"))
    assert spans[0] == pytest.approx((0.86, 1), abs=0.005)
    assert np.ptp(spans[1]) > np.ptp(spans[0])


def test_no_fold_is_trained_without_a_class_and_fewer_folds_are_told():
    points, y = blobs(3, n=20, spread=0.1)
    site = np.where(y == "c", np.arange(len(y)) % 2, 2 + np.arange(len(y)) % 2)
    result = hotpot.cross_validate(points, y, "line", groups=site)
    assert result.accuracy == 1
    assert "There are 4 folds, not 5" in str(result)


def test_compare_says_what_cannot_be_told_from_the_best():
    options = {"positive": 1, "target": "sensitivity >= 0.9"}
    table = hotpot.compare(*draw(300, 300, 0, 0, 1.2, 0)[:2], ["x > a", "line"], **options)
    assert table.best.name == "line"
    assert "logistic regression" in table.tied
    assert "x > a" not in table.tied


def test_the_report_sets_the_rule_beside_each_feature(cli, tmp_path):
    shared = pd.concat(shared_table("real/pancreas"), axis=1)
    shared.to_csv(tmp_path / "t.csv", index=False)
    options = ("--boundary", "line", "--axes", "log", "--report", "--held-out", "held.csv")
    out = cli("fit", "t.csv", *options, "--plot-calibration", "c.png").out
    assert "CA19-9 alone" in out
    assert (
        "CA-125 adds to CA19-9 at p = 0.000" in out or "CA-125 adds to CA19-9 at p = 0.001" in out
    )
    held_out = hotpot.cross_validate(shared.iloc[:, :2], shared.iloc[:, 2], "line", axes="log")
    assert pd.read_csv(tmp_path / "held.csv").prediction.tolist() == held_out.predicted.tolist()


@pytest.mark.parametrize("shape", ["sigmoid", "ellipse", "y = a*x + b", "x > a and y > b"])
@pytest.mark.parametrize("probability", [0.15, 0.5, 0.85])
def test_a_contour_is_where_the_probability_is(shape, probability, tmp_path):
    model, (new, _) = hotpot.fit(*clouds(), shape), clouds(1, 3000)
    model.contour(probability).save(tmp_path / "m.json")
    contour = hotpot.load(tmp_path / "m.json")
    assert np.array_equal(contour.predict(new), model.predict_proba(new)[:, 1] > probability)


def test_scikit_learn_may_rename_the_classes_under_a_target():
    adapter = hotpot.HotpotClassifier("line", positive=1, target="sensitivity >= 0.95")
    chances = cross_val_predict(adapter, X, 2 - Y, method="predict_proba")
    plain = cross_val_predict(hotpot.HotpotClassifier("line"), X, 2 - Y, method="predict_proba")
    assert chances == pytest.approx(plain, abs=0.01)
