"""The held-out AUC, repeats, calibration, and the plots of a result."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import hotpot
from benchmarks.scores import HELD_OUT, draw, held_out_auc
from hotpot.data.roles import Roles
from hotpot.data.sources import as_source
from hotpot.data.training import select
from hotpot.measuring.folds import repeated_folds
from support import blobs

X, Y, _ = draw(40, 50, 0, 0, 1.0, 0)
CUT = "x > a"


def new_axes():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def repeated():
    return hotpot.cross_validate(X, Y, CUT, repeats=3, random_state=1)


@pytest.mark.parametrize(
    "options",
    [{}, {"groups": np.arange(90) // 9}, {"sample_weight": 1 + np.arange(90) % 4}, {"repeats": 2}],
    ids=lambda options: next(iter(options), "plain"),
)
def test_a_cut_on_one_marker_has_the_markers_own_auc(options):
    result = hotpot.cross_validate(X, Y, CUT, **options)
    own = roc_auc_score(Y, X[:, 0], sample_weight=options.get("sample_weight"))
    assert result.auc == pytest.approx(own)
    false, true = result.plot_roc(new_axes()).curve.get_data()
    assert np.trapezoid(true, false) == pytest.approx(own)


def test_the_held_out_auc_is_unbiased_where_pooling_is_not():
    found = [held_out_auc("held out: 8 groups, each of one class", seed) for seed in range(100)]
    errors, pooled, is_held, _, is_rejected = np.transpose(found)
    assert abs(errors.mean()) < 0.03  # 0.01, and the error of so few samples
    assert pooled.mean() < -0.1
    assert is_held.mean() >= 0.9
    assert is_rejected.mean() <= 0.08


@pytest.mark.parametrize(
    "case", [case for case in HELD_OUT if "differ" in case or "repeats" in case]
)
def test_held_out_intervals_hold_the_truth(case):
    *_, of_auc, of_slope, rejected = np.mean([held_out_auc(case, s) for s in range(30)], axis=0)
    assert min(of_auc, of_slope, 1 - rejected) >= 0.85


def test_repeats_are_averaged_and_are_not_new_rows(repeated):
    once = hotpot.cross_validate(X, Y, CUT, random_state=1)
    assert (repeated.rows, repeated.repeats, once.repeats) == (90, 3, 1)
    assert np.array_equal(repeated.probabilities, once.probabilities)
    each = [np.mean(outcomes.predicted == Y) for outcomes in repeated.by_repeat]
    assert len(set(each)) > 1
    assert repeated.accuracy == pytest.approx(np.mean(each))
    (_, false), (missed, true) = repeated.confusion
    assert repeated.precision == pytest.approx(true / (true + false))
    assert repeated.sensitivity == pytest.approx(true / (true + missed))
    for measure in ("accuracy", "sensitivity", "auc", "calibration_intercept"):
        widths = (np.ptp(result.interval(measure)) for result in (repeated, once))
        assert np.divide(*widths) == pytest.approx(1, abs=0.15)
    rule = hotpot.define({1: "y > 0.5"}, 0).evaluate(X, Y)
    gain = repeated.versus(rule)
    assert gain.difference("accuracy") == pytest.approx(repeated.accuracy - rule.accuracy)
    assert np.ptp(gain.interval("accuracy")) > 0.85 * np.ptp(once.versus(rule).interval("accuracy"))
    assert "mean of 3 repeats" in str(repeated)


@pytest.mark.parametrize("groups", [None, np.sqrt(np.arange(90) * 7 % 90).astype(int)])
def test_a_seed_fixes_the_folds_and_each_repeat_has_its_own(groups):
    rows = select(as_source(X), Roles(label=Y, groups=groups)).rows
    first, again, other, unseeded = (repeated_folds(rows, 3, 3, seed) for seed in (1, 1, 2, None))
    assert np.array_equal(first, again)
    assert len({tuple(fold) for fold in (*first, *other, *unseeded)}) == 9
    assert np.array_equal(unseeded[0], repeated_folds(rows, 3, 1, None)[0])


@pytest.mark.parametrize("options", [{"repeats": 0}, {"repeats": 1.5}, {"random_state": -1}])
def test_bad_repeats_and_seeds_are_refused(options):
    with pytest.raises(hotpot.InputError, match=f"{next(iter(options))}.* whole number"):
        hotpot.cross_validate(X, Y, CUT, **options)


@pytest.mark.parametrize("role", [None, "counts", "sample_weight"])
def test_calibration_is_statsmodels(role):
    new, labels, _ = draw(100, 200, 0, 0, 0.6, 1)
    weights = 1 + np.arange(300) % 3 if role else np.ones(300)
    result = hotpot.fit(X, Y, CUT).evaluate(new, labels, **({role: weights} if role else {}))
    odds, family = logit(result.probabilities[:, 1]), sm.families.Binomial()
    peers = {
        "calibration_slope": sm.GLM(labels, sm.add_constant(odds), family, freq_weights=weights),
        "calibration_intercept": sm.GLM(labels, np.ones(300), family, odds, freq_weights=weights),
    }
    for measure, peer in peers.items():
        found = peer.fit()
        assert result.to_dict()[measure] == pytest.approx(found.params[-1], abs=1e-6)
        if role == "sample_weight":  # which are not repeats
            assert np.ptp(result.interval(measure)) > 1.4 * np.ptp(found.conf_int()[-1])
        else:
            assert result.interval(measure) == pytest.approx(found.conf_int()[-1], abs=1e-5)
        assert f"{measure.replace('_', ' ')}  " in str(result)


def test_copies_within_groups_do_not_narrow_the_calibration():
    model = hotpot.fit(X, Y, CUT)
    copies = model.evaluate(X.repeat(5, 0), Y.repeat(5), groups=np.arange(90).repeat(5))
    for measure in ("calibration_slope", "calibration_intercept"):
        assert copies.interval(measure) == pytest.approx(
            model.evaluate(X, Y).interval(measure), abs=0.1
        )


def test_classes_that_do_not_overlap_have_no_slope_and_a_defined_rule_no_calibration():
    apart = X + 20 * Y[:, None]
    result = hotpot.fit(apart, Y, CUT).evaluate(apart, Y)
    assert np.isnan(result.calibration_slope)
    json.dumps(result.to_dict(), allow_nan=False)
    defined = hotpot.define({1: "y > 0.5"}, 0).evaluate(X, Y)
    assert "calibration" not in str(defined)
    with pytest.raises(hotpot.InputError, match="no probabilities"):
        defined.plot_calibration()


@pytest.mark.parametrize("plot", ["plot_roc", "plot_calibration"])
def test_a_plot_names_its_rows(plot, repeated):
    model = hotpot.fit(X, Y, CUT)
    shown = {
        "90 training rows": model,
        "90 rows": model.evaluate(X, Y),
        "90 rows held out in 5 folds, mean of 3 repeats": repeated,
    }
    for title, owner in shown.items():
        assert getattr(owner, plot)(ax=new_axes()).ax.get_title() == title


@pytest.mark.parametrize(
    ("options", "title"),
    [(["--repeats", 3, "--seed", 1], "held out in 5 folds"), (["--no-cv"], "90 training rows")],
)
def test_the_command_draws_both_plots_of_the_same_rows(cli, tmp_path, repeated, options, title):
    pd.DataFrame({"p": X[:, 0], "q": X[:, 1], "kind": Y}).to_csv(tmp_path / "t.csv", index=False)
    plots = ("--plot-roc", "r.svg", "--plot-calibration", "c.svg")
    out = cli("fit", "t.csv", "--boundary", CUT, *plots, *options).out
    assert all(title in (tmp_path / name).read_text(encoding="utf-8") for name in plots[1::2])
    assert (repeated.stated("accuracy") in out) == ("--repeats" in options)


POINTS, KINDS = blobs(3, n=20, spread=0.6)
IS_EITHER = KINDS != "b"


def test_several_positive_labels_are_one_class_that_the_file_remembers(tmp_path):
    hotpot.fit(POINTS, KINDS, CUT, positive=["c", "a"]).save(tmp_path / "m.json")
    model, plain = (
        hotpot.load(tmp_path / "m.json"),
        hotpot.fit(POINTS, IS_EITHER, CUT, positive=True),
    )
    assert model.classes.tolist() == ["a or c", "not (a or c)"]
    assert np.array_equal(model.predict(POINTS) == "a or c", plain.predict())
    for positive in (None, ["a", "c"], "a or c"):
        found = model.evaluate(POINTS, KINDS, positive).sensitivity
        assert found == plain.evaluate(POINTS, IS_EITHER).sensitivity
    held_out = hotpot.cross_validate(POINTS, KINDS, CUT, positive=["a", "c"])
    assert held_out.auc == pytest.approx(hotpot.cross_validate(POINTS, IS_EITHER, CUT).auc)
    for positive, message in (
        ([], "list of labels"),
        (list("abc"), "leave one"),
        (["z"], "no label"),
    ):
        with pytest.raises(hotpot.InputError, match=message):
            hotpot.fit(POINTS, KINDS, CUT, positive=positive)


def test_a_rule_of_three_classes_is_scored_for_two_of_them_together():
    model = hotpot.fit(POINTS, KINDS, "line")
    result = model.evaluate(POINTS, KINDS, ["a", "c"])
    assert result.accuracy == np.mean((model.predict() != "b") == IS_EITHER)
    assert result.auc == pytest.approx(roc_auc_score(IS_EITHER, -model.predict_proba()[:, 1]))
    table = hotpot.compare(POINTS, KINDS, [model], positive=["a", "c"])
    assert table[model.name].accuracy == result.accuracy


def test_the_command_takes_several_positive_numbers(cli, tmp_path):
    grade = np.searchsorted(["a", "b", "c"], KINDS)
    table = pd.DataFrame({"p": POINTS[:, 0], "q": POINTS[:, 1], "grade": grade})
    table.to_csv(tmp_path / "t.csv", index=False)
    both = ("--positive", 1, "--positive", 2, "--json")
    fitted = json.loads(
        cli("fit", "t.csv", "--boundary", CUT, "--no-cv", "-o", "m.json", *both).out
    )
    for options in (both, ["--json"]):
        scored = json.loads(cli("evaluate", "m.json", "t.csv", *options).out)
        assert (scored["positive"], scored["accuracy"]) == ("1 or 2", fitted["accuracy"])
