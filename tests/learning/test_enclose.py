"""Regions from one class. tests/benchmarks/regions.py has more samples."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.quantile_regression import QuantReg

import hotpot
from benchmarks.regions import (
    CLOUDS,
    SHAPES,
    area,
    cloud,
    gap_between_counts_and_repeats,
    grouped,
    held,
    held_of_small_share,
    held_with_groups,
)
from support import shared_data

X = cloud("Gaussian", 1000, 0)
BOX = "a < x < b and c < y < d"


@pytest.mark.parametrize("shape", SHAPES)
def test_the_share_holds_for_new_rows(shape):
    shares = [held(name, 120, shape, None, seed) for seed, name in enumerate([*CLOUDS] * 6)]
    assert np.mean(shares) == pytest.approx(0.95, abs=0.013)


def test_with_confidence_it_holds_in_most_samples():
    assert np.mean([held("banana", 120, "ellipse", 0.9, seed) >= 0.95 for seed in range(30)]) > 0.8


@pytest.mark.parametrize(("wild", "within"), [(0, 0.1), (20, 0.25)])
def test_the_ellipse_has_about_the_true_area(wild, within):
    assert np.mean([area(wild, seed) for seed in range(6)]) == pytest.approx(1, abs=within)


def test_a_box_round_a_skewed_cloud_is_nearly_the_smallest():
    skewed = cloud("log-normal", 2000, 0)
    a, b, c, d = hotpot.enclose(skewed, BOX, 0.9).params.values()
    lows, areas = skewed.min(axis=0), []
    for right in np.quantile(skewed[:, 0], np.linspace(0.905, 1, 200)):
        top = np.sort(skewed[skewed[:, 0] <= right, 1])[1799]
        areas.append((right - lows[0]) * (top - lows[1]))
    assert (b - a) * (d - c) < 1.15 * min(areas)


def test_an_edge_beyond_the_rows_keeps_its_digits():
    X = np.random.default_rng(3).normal([49, 18.4], [3.3, 1.1], (30, 2))
    box = hotpot.enclose(X, "a < x < b and c < y < d")
    printed = [float(each) for each in re.findall(r"(?<!\w)\d[\d.]*", box.equation())]
    assert sorted(printed) == pytest.approx(sorted(box.params.values()), abs=0.03)


def test_a_region_that_is_shrunk_holds_its_share_of_new_rows():
    def banana(rows, seed):
        z = np.random.default_rng(seed).standard_normal((rows, 2))
        return np.column_stack([z[:, 0], 0.4 * z[:, 1] + z[:, 0] ** 2 / 2])

    regions = [hotpot.enclose(banana(120, seed), "ellipse", 0.5) for seed in range(16)]
    on_own = np.mean([each.predict() == "inside" for each in regions])
    on_new = np.mean([each.predict(banana(20_000, 99)) == "inside" for each in regions])
    assert on_own > 0.52
    assert on_new == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_share_goes_round_the_densest_cloud(seed):
    random = np.random.default_rng(seed)
    cells = np.vstack([random.normal(5, 0.3, (1500, 2)), random.normal(0, 2, (1500, 2))])
    gate = hotpot.enclose(cells, "ellipse", 0.4)
    assert np.mean(gate.predict()[:1500] == "inside") > 0.75
    assert np.ptp(gate.outline()["inside"][0], axis=0).max() < 1.5


@pytest.mark.parametrize("side", ["above", "below"])
def test_an_envelope_is_near_quantile_regression(side):
    model = hotpot.enclose(X, "y = a*x + b", 0.9, side=side)
    design = np.column_stack([X[:, 0], np.ones(len(X))])
    peer = QuantReg(X[:, 1], design).fit(0.1 if side == "above" else 0.9)
    assert model.params["a"] == pytest.approx(peer.params[0], abs=peer.bse[0])
    assert np.ptp(model.uncertainty().params["a"]) == pytest.approx(3.29 * peer.bse[0], rel=0.35)
    assert np.mean(model.predict() == "inside") == pytest.approx(0.9, abs=0.004)


def test_percentiles_and_other_shares_are_those_of_the_gaussian(tmp_path):
    hotpot.enclose(X, "ellipse").save(tmp_path / "m.json")
    model, z = hotpot.load(tmp_path / "m.json"), np.random.default_rng(1).normal(size=(4000, 2))
    new = CLOUDS["Gaussian"](z)
    truth = 100 * stats.chi2.cdf((z**2).sum(axis=1), 2)
    assert np.abs(model.percentile(new) - truth).mean() < 3
    assert np.array_equal(model.percentile(new) < 95, model.predict(new) == "inside")
    assert np.mean(model.contour(0.5).predict(new) == "inside") == pytest.approx(0.5, abs=0.04)
    with pytest.raises(hotpot.InputError, match="Use percentile"):
        model.predict_proba(new)


@pytest.mark.parametrize("shape", ["ellipse", "y = a*x + b"])
def test_the_share_holds_for_new_groups(shape):
    shares = [held_with_groups(shape, True, None, seed) for seed in range(30)]
    assert np.mean(shares) == pytest.approx(0.95, abs=0.015)


def test_the_share_holds_for_groups_of_uneven_size():
    shares = [held_with_groups("ellipse", False, None, seed) for seed in range(60)]
    assert np.mean(shares) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("count", [2, 5])
def test_a_few_groups_that_do_not_differ_cost_little(count):
    region = hotpot.enclose(X, "ellipse", 0.8, groups=np.arange(len(X)) % count)
    is_held = region.predict(cloud("Gaussian", 20_000, 1)) == "inside"
    assert np.mean(is_held) == pytest.approx(0.8, abs=0.04)


def test_one_group_says_little_of_others_so_its_region_is_wide():
    region = hotpot.enclose(X, "ellipse", 0.8, groups=np.zeros(len(X), int))
    assert np.mean(region.predict() == "inside") > 0.99


def test_very_many_rows_in_groups():
    shares = []
    for count, size in ((4000, 10), (400, 100)):
        rows, groups = grouped(0, count, size)
        region = hotpot.enclose(rows, "ellipse", groups=groups)
        shares.append(np.mean(region.predict(grouped(1, 20_000, 1)[0]) == "inside"))
    assert shares == pytest.approx([0.95, 0.95], abs=0.02)


def test_a_small_share_of_few_rows_holds():
    shares = [held_of_small_share("Gaussian", "ellipse", seed) for seed in range(20)]
    assert np.mean(shares) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_count_is_a_repeated_row(shape):
    assert gap_between_counts_and_repeats(shape, 0) < 1e-9


def test_counts_weights_and_groups():
    rows, is_right = np.repeat(np.arange(200), 3), X[:, 0] > 40
    counted = hotpot.enclose(X[:200], "ellipse", counts=np.full(200, 3))
    assert np.mean(counted.predict(X) == hotpot.enclose(X[rows], "ellipse").predict(X)) > 0.995
    weighted = hotpot.enclose(X, "ellipse", 0.8, sample_weight=1 + 9 * is_right)
    share = np.average(weighted.predict() == "inside", weights=1 + 9 * is_right)
    assert share == pytest.approx(0.8, abs=0.015)
    with pytest.raises(hotpot.InputError, match="59 independent rows are needed"):
        hotpot.enclose(X[rows // 5], "ellipse", confidence=0.95, groups=rows // 5)


@pytest.mark.parametrize("shape", ["yinyang", "parabola", "sigmoid", "abs(x - a) + abs(y - b) < r"])
@pytest.mark.parametrize("axes", ["linear", ("log", "asinh")])
def test_any_shape_on_any_axes(shape, axes):
    side = "above" if shape in ("parabola", "sigmoid") else None
    models = (hotpot.enclose(own, shape, 0.9, side=side, axes=axes) for own in np.split(X, 4))
    shares = [np.mean(each.predict(cloud("Gaussian", 5000, 1)) == "inside") for each in models]
    assert np.mean(shares) == pytest.approx(0.9, abs=0.04)


def test_very_many_rows():
    many = cloud("banana", 200_000, 0)
    assert np.mean(hotpot.enclose(many, "ellipse").predict() == "inside") == pytest.approx(
        0.95, abs=2e-4
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": X[:10]}, "too few rows"),
        ({"X": np.column_stack([X[:, 0], 2 * X[:, 0]])}, "on one line"),
        ({"boundary": "y = a*x + b"}, "which the rows lie"),
        ({"side": "above"}, "says itself"),
        ({"coverage": 95}, "between 0 and 1"),
        ({"coverage": 0}, "between 0 and 1"),
        ({"boundary": "auto"}, "one shape"),
    ],
)
def test_what_cannot_be_enclosed(change, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.enclose(**{"X": X, "boundary": "ellipse"} | change)


def test_the_donors_region_flags_the_patients(cli):
    table = shared_data("fields/liver.csv")
    options = ("--boundary", "ellipse", "--axes", "log", "--inside", "0=Blood Donor")
    assert cli("enclose", table, *options, "-o", "m.json").code == 0
    assert json.loads(cli("evaluate", "m.json", table, "--json").out)["sensitivity"] >= 0.88
    assert cli("predict", "m.json", table).out.startswith("AST,ALT,Category,prediction,percentile")


def test_the_storms_envelope_prints_as_a_power_law():
    storms = pd.read_csv(shared_data("fields/debris_flow.csv")).query("Response == 1")
    model = hotpot.enclose(storms[["D", "I"]], "y = a*x + b", side="above", axes="log")
    assert model.params["a"] == pytest.approx(-0.605, abs=0.06)
    assert "As a power law, inside if I > " in str(model)
    assert "exponent -0." in str(model.uncertainty())
