"""Two targets give one rule with three outcomes."""

import json
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from engines import ENGINES, Job
from matplotlib.figure import Figure
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

import hotpot
from benchmarks.grey_zone import PREDICTIVE, RATES, patients, study
from support import program

TABLE = pd.DataFrame(patients(np.random.default_rng(0), 400))
GIVEN = {"features": ("a", "b"), "positive": "ill"}
PUBLISHED = hotpot.define({"well": "x < 0", "ill": "x > 1.5"}, "grey", ("a", "b"), undecided="grey")


def grey(boundary="line", table=TABLE, **options):
    return hotpot.fit(table, "state", boundary, **GIVEN | {"target": RATES} | options)


def test_both_targets_hold_on_average_with_few_undecided():
    *rates, undecided = np.mean([study("line", seed) for seed in range(40)], axis=0)
    assert rates == pytest.approx([0.95, 0.95], abs=0.007)
    assert undecided == pytest.approx(0.95 - norm.cdf(1.7 - norm.ppf(0.95)), abs=0.03)


def test_with_confidence_both_hold_together():
    found = np.array([study("line, 90% confidence", seed) for seed in range(40)])
    assert np.mean(found[:, :2].min(axis=1) >= 0.95) >= 0.85


@pytest.mark.parametrize(
    "boundary", ["sigmoid", "ellipse", "x > a and y > b", "y = a*x^2 + b*x + c"]
)
def test_the_boundaries_do_not_cross(boundary):
    model = grey(boundary)
    far = tuple(np.random.default_rng(0).normal(0, 30, (2, 20_000)))
    ruled_in, ruled_out = (each.holds(each.margin(far)) for each in model.rule.regions)
    assert not (ruled_in & ruled_out).any()
    result = model.evaluate(TABLE, "state")
    assert min(result.sensitivity, result.specificity) >= 0.95


def test_the_scores_are_those_of_a_table_made_by_hand():
    result = PUBLISHED.evaluate(TABLE, "state", positive="ill")
    called = np.select([TABLE.a < 0, TABLE.a > 1.5], ["out", "in"], "grey")
    (kept, missed, doubted), (alarmed, cleared, unsure) = counts = (
        pd.crosstab(TABLE.state, called)[["in", "out", "grey"]].to_numpy().tolist()
    )
    ill, well = map(sum, counts)
    assert result.confusion.tolist() == counts
    expected = {
        "undecided": (doubted + unsure) / 400,
        "accuracy": (kept + cleared) / (400 - doubted - unsure),
        "sensitivity": 1 - missed / ill,
        "specificity": 1 - alarmed / well,
        "precision": kept / (kept + alarmed),
        "npv": cleared / (cleared + missed),
        "lr_positive": kept / ill / (alarmed / well),
        "lr_negative": missed / ill / (cleared / well),
        "auc": roc_auc_score(TABLE.state == "ill", TABLE.a),
    }
    assert {name: getattr(result, name) for name in expected} == pytest.approx(expected)
    assert (result.ruling_in.sensitivity, result.ruling_out.specificity) == (
        kept / ill,
        cleared / well,
    )
    wilson = binomtest(doubted + unsure, 400).proportion_ci(method="wilson")
    assert result.interval("undecided") == pytest.approx(tuple(wilson))
    assert set(result.predicted) == {"ill", "well", "grey"}
    assert json.loads(json.dumps(result.to_dict()))["undecided"] == expected["undecided"]


def test_the_paired_test_is_proc_s(tmp_path):
    table = TABLE.assign(old=(TABLE.a + TABLE.b / 2 + TABLE.age / 3).round(1))
    table.loc[:9, "old"], model = np.nan, grey()
    gain = model.evaluate(table, "state").versus(table["old"])
    table.assign(new=model.predict_proba()[:, 0]).dropna().to_csv(tmp_path / "t.csv")
    script = (
        't <- read.csv("t.csv"); own <- function(s) pROC::roc(t$state == "ill", s, quiet = TRUE);'
        "found <- pROC::roc.test(own(t$new), own(t$old)); cat(found$p.value, -diff(found$estimate))"
    )
    printed = subprocess.check_output([program("Rscript"), "-e", script], cwd=tmp_path, text=True)
    found = [gain.p_value("auc"), gain.difference("auc")]
    assert found == pytest.approx(list(map(float, printed.split())), rel=1e-5)
    assert list(gain.to_dict()) == ["auc"]


def test_a_score_follows_the_rows_that_were_kept_and_counted():
    table = TABLE.assign(n=np.arange(400) % 3)
    options = GIVEN | {"where": "age > -1", "counts": "n", "target": RATES}
    result = hotpot.cross_validate(table, "state", "line", **options)
    own = table[table.age > -1]
    old = roc_auc_score(own.state == "ill", own.a, sample_weight=own.n)
    assert result.versus(table.a).difference("auc") == pytest.approx(result.auc - old)
    with pytest.raises(hotpot.InputError, match="lower for the positive class"):
        result.versus(-table.a)
    with pytest.raises(hotpot.InputError, match="399 values, and the table 400"):
        result.versus(table.a[1:])


@pytest.mark.parametrize(
    ("regions", "score"),
    [
        ({"ill": "x*y > 1"}, TABLE.a * TABLE.b),
        ({"ill": "y < 1"}, -TABLE.b),
        ({"ill": "x > 1 and y > 1"}, None),
        ({"ill": "x < -1 or x > 1"}, None),
        ({"ill": "y > 2*x"}, None),
    ],
)
def test_a_defined_rule_has_an_auc_if_it_has_one_score(regions, score):
    auc = hotpot.define(regions, "well", ("a", "b")).evaluate(TABLE, "state").auc
    expected = np.nan if score is None else roc_auc_score(TABLE.state == "ill", score)
    assert auc == pytest.approx(expected, nan_ok=True)


def test_one_boundary_may_meet_both(tmp_path):
    model = grey(target=["sensitivity >= 0.7", "specificity >= 0.7"])
    assert "no grey zone" in repr(model)
    assert set(model.predict()) == {"ill", "well"}
    assert model.evaluate(TABLE, "state").undecided == 0
    model.uncertainty()
    model.save(tmp_path / "m.json")
    assert hotpot.load(tmp_path / "m.json").report() == model.report()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"table": TABLE[:24]}, "At least 19 are needed"),
        ({"table": TABLE[:100], "confidence": 0.95}, "At least 72 are needed"),
        ({"table": TABLE.replace("well", "Undecided")}, "the label 'Undecided'"),
        ({"target": ["sensitivity >= 0.9", "npv >= 0.9"]}, "which rules in"),
        ({"positive": None}, "needs a positive class"),
        ({"learn": "angle"}, "would cross"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        grey(**options)


def test_a_true_label_is_never_the_grey_zone():
    with pytest.raises(hotpot.InputError, match="'grey', which is the rule's grey zone"):
        PUBLISHED.evaluate(TABLE.replace("well", "grey"), "state")
    with pytest.raises(hotpot.InputError, match="one of three labels"):
        hotpot.define({"a": "x > 1"}, "grey", undecided="grey")


def test_it_is_saved_whole_with_its_intervals(tmp_path):
    model = grey("y = a*x + b", target=PREDICTIVE, prevalence=0.2)
    ruling_in, ruling_out = model.uncertainty().steps
    assert ruling_in.params["a"] == pytest.approx(ruling_out.params["a"])
    assert ruling_out.params["b"][1] < ruling_in.params["b"][0]
    for own in (model, PUBLISHED):
        own.save(path := tmp_path / "m.json")
        for twin in (hotpot.load(path), pickle.loads(pickle.dumps(own))):
            assert twin.report() == own.report()
            assert repr(twin.evaluate(TABLE, "state")) == repr(own.evaluate(TABLE, "state"))
    plain = hotpot.fit(TABLE, "state", "y = a*x + b", **GIVEN)
    assert np.array_equal(model.predict_proba(), plain.predict_proba())


@pytest.mark.parametrize("engine", ["python", "r", "sqlite", "spreadsheet"])
def test_exports_carry_both_boundaries(engine, tmp_path):
    model = grey("sigmoid")
    [found] = ENGINES[engine](tmp_path, [Job(model.export, TABLE[["a", "b"]])])
    assert [label for [label] in found] == model.predict().tolist()


def test_compare_ranks_by_the_share_undecided():
    ranked = hotpot.compare(TABLE, "state", ["line", "x > a", PUBLISHED], target=RATES, **GIVEN)
    assert (ranked.ranked_by, ranked.best.name) == ("undecided", "line")
    assert ranked["line"].result.undecided < ranked["x > a"].result.undecided
    assert ranked["defined rule"].result.undecided == PUBLISHED.evaluate(TABLE, "state").undecided
    other = hotpot.define({"ill": "x > 1", "well": "x < 0"}, "?", ("age", "a"), undecided="?")
    ranked = hotpot.compare(TABLE, "state", ["line", other], target=RATES, **GIVEN)
    assert ranked["defined rule"].result.undecided == TABLE.age.between(0, 1).mean()
    with pytest.raises(hotpot.InputError, match="two targets"):
        hotpot.compare(TABLE, "state", ["line", PUBLISHED], **GIVEN)


def test_only_wrong_rows_are_ringed_and_bands_leave_the_fields_seen():
    model = grey()
    plot = model.plot(ax=Figure().add_subplot(), band=0.9)
    assert len(plot.rings.get_xdata()) == model.confusion[0, 1] + model.confusion[1, 0]
    assert len({each.get_facecolor() for each in plot.ax.patches if each.zorder == 1}) == 4


def test_the_command(cli, tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    fit = ["fit", "t.csv", "--features", "a", "b", "--label", "state", "--positive", "ill"]
    fit += ["--boundary", "line", "--target", RATES[0], "--target", RATES[1], "-o", "m.json"]
    printed = cli(*fit, "--versus", "a", "--report", "--held-out", "held.csv").out
    assert all(each in printed for each in (grey().equation(), "to rule out", "gain over a"))
    assert set(pd.read_csv(tmp_path / "held.csv").prediction) == {"ill", "well", "undecided"}
    cli("predict", "m.json", "t.csv", "-o", "p.csv")
    found = pd.read_csv(tmp_path / "p.csv")
    assert found["probability of the prediction"].isna().equals(found.prediction == "undecided")
    assert found.prediction.tolist() == grey().predict().tolist()
    cli("define", "well: x < 0", "ill: x > 1.5", "--otherwise", "grey", "--undecided", "grey",
        "--features", "a", "b", "-o", "old.json")  # fmt: skip
    scored = ["evaluate", "old.json", "t.csv", "--label", "state", "--positive", "ill", "--json"]
    document = json.loads(cli(*scored, "--versus", "b").out)
    assert document["undecided"] == PUBLISHED.evaluate(TABLE, "state").undecided
    assert document["versus"]["auc"]["p_value"] > 0
