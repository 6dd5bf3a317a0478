"""A fit with errors finds the boundary between the true values."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import hotpot
from benchmarks.roles import CASES, FEATURES, LINE
from hotpot.data.roles import Roles
from hotpot.data.sources import as_source
from hotpot.data.training import select
from hotpot.learning.samples.on_axes import RowsOnAxes


def study(name="errors, equal", seed=0, **changes):
    table, options, _ = CASES[name](np.random.default_rng(seed))
    return table, {"features": FEATURES} | options | changes


def fitted(*arguments, **changes):
    table, options = study(*arguments, **changes)
    return hotpot.fit(table, "label", **options)


@pytest.mark.parametrize("cloud", ["equal", "unequal", "skewed", "two humps, unequal", "in both"])
def test_the_slope_loses_its_bias(cloud):
    # The mean of 40 slopes has a standard error of 0.017.
    slopes = [
        [fitted(f"errors, {cloud}", seed, **changes).params["a"] for seed in range(40)]
        for changes in ({}, {"errors": None})
    ]
    with_errors, without = np.mean(slopes, axis=1)
    assert with_errors == pytest.approx(1, abs=0.05)
    assert without < 0.92


def test_a_bent_boundary_is_not_moved_towards_its_inside():
    found = [fitted("errors, parabola", seed).params for seed in range(30)]
    assert np.mean([[each["a"], each["b"]] for each in found], 0) == pytest.approx(
        [0.5, -0.5], abs=0.04
    )


def test_of_many_rows_with_errors_in_percent_on_log_axes():
    random = np.random.default_rng(0)
    true = 10 ** random.normal(0, 0.15, (2, 40_000))
    label = 30 * np.log10(true[1] / true[0]) > random.logistic(size=true.shape[1])
    table = {"p": true[0] * (1 + 0.2 * random.normal(size=len(label))), "q": true[1]}
    model = hotpot.fit(table, label, LINE, axes="log", errors={"p": "20%"})
    assert model.params == pytest.approx({"a": 1, "b": 0}, abs=0.02)


def test_an_error_that_two_features_share_moves_rows_along_their_diagonal():
    random = np.random.default_rng(0)
    u, g, r = random.normal(size=(3, 6000))
    table = {"u": u, "g": g + 0.6 * random.normal(size=len(g)), "r": r}
    label = 4 * ((g - r) - 0.3 * (u - g)) > random.logistic(size=len(g))
    slopes = [
        hotpot.fit(table, label, LINE, features=("u - g", "g - r"), errors=errors).params["a"]
        for errors in ({"g": 0.6}, None)
    ]
    assert slopes[0] == pytest.approx(0.3, abs=0.04)
    assert abs(slopes[1] - 0.3) > 0.1


def true_means(seen, axes=("linear", "linear"), **roles):
    table = dict(zip("pq", np.transpose(seen), strict=True))
    rows = select(as_source(table), Roles(label=np.arange(len(seen)) % 2, **roles)).rows
    return RowsOnAxes.of(rows, axes).true_places.means


def test_true_places_are_those_of_the_known_mixture():
    random, count = np.random.default_rng(0), 4000
    centres = np.array([[-2.0, 0], [2, 1]])
    errors = np.eye(2) * random.uniform(0.3, 1, (count, 1, 1)) ** 2
    seen = centres[random.integers(2, size=count)] + 0.6 * random.normal(size=(count, 2))
    seen += np.sqrt(errors[:, 0, :1]) * random.normal(size=(count, 2))
    means = true_means(seen, errors=dict.fromkeys("pq", np.sqrt(errors[:, 0, 0])))
    for row in range(20):
        total = 0.36 * np.eye(2) + errors[row]
        shares = [multivariate_normal(each, total).pdf(seen[row]) for each in centres]
        each = centres + (seen[row] - centres) * 0.36 / total[0, 0]
        assert np.array(means)[:, row] == pytest.approx(np.average(each, 0, shares), abs=0.15)


@pytest.mark.parametrize("kind", ["in percent", "constant on a log axis"])
def test_errors_of_other_kinds_do_not_overcorrect(kind):
    slopes = [fitted(f"errors, {kind}", seed).params["a"] for seed in range(40)]
    assert np.mean(slopes) == pytest.approx(1, abs=0.05)


def test_an_error_in_percent_is_the_same_however_it_is_given():
    table, options = study("errors, in percent")
    table["e (%)"] = np.full(len(table["p"]), 20.0)
    ways = ("20%", "e (%)", 0.2 * np.abs(table["p"]))
    slopes = [
        hotpot.fit(table, "label", **options | {"errors": {"p": e}}).params["a"] for e in ways
    ]
    assert np.ptp(slopes) < 1e-6


def test_errors_of_zero_change_nothing_and_nor_do_units_or_the_rows_order():
    table, options = study("errors, unequal")
    plain, model = fitted("errors, unequal", errors=None), fitted("errors, unequal")
    assert fitted("errors, unequal", errors={"p": 0}).params == pytest.approx(
        plain.params, abs=2e-3
    )
    other = {name: column[::-1] for name, column in table.items()}
    other |= {"p": 1e6 * other["p"], "dp": 1e6 * other["dp"]}
    assert 1e6 * hotpot.fit(other, "label", **options).params["a"] == pytest.approx(
        model.params["a"], rel=1e-4
    )


def test_a_target_and_the_probabilities_are_of_rows_as_they_are_measured():
    table, options = study("errors, skewed, 4,000 rows", positive=True, target="sensitivity >= 0.9")
    model = hotpot.fit(table, "label", **options)
    result = model.evaluate(study("errors, skewed, 4,000 rows", seed=1)[0], "label")
    assert result.sensitivity == pytest.approx(0.9, abs=0.02)
    assert result.calibration_slope == pytest.approx(1, abs=0.12)
    assert model.params["a"] == pytest.approx(1, abs=0.1)


def test_the_doubt_about_the_cloud_widens_the_intervals(monkeypatch):
    def width():
        return np.ptp(fitted("errors, skewed").uncertainty().params["a"])

    whole = width()
    monkeypatch.setattr("hotpot.learning.samples.true_values._BOOTSTRAPS", 0)
    assert 1.03 < whole / width() < 1.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"errors": {"p": 3}}, "errors of p are as large as its whole spread"),
        ({"errors": {"p": -0.1}}, "error of 'p' must be a number from 0 up"),
        ({"boundary": "sigmoid", "learn": "angle"}, "cannot go with errors="),
        ({"features": "auto"}, "with errors=, name them"),
    ],
)
def test_what_cannot_be_done_is_named(changes, message):
    with pytest.raises(hotpot.InputError, match=message):
        fitted(**changes)


def test_the_command_finds_the_features_and_leaves_out_a_row_with_no_error(cli, tmp_path):
    table, _ = study("errors, unequal")
    lines = [
        f"{p},{e},{q},{k}"
        for p, e, q, k in zip(*map(table.get, ("p", "dp", "q", "label")), strict=True)
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(["p,dp,q,label", *lines, "1,,1,True"]))
    printed = cli("fit", path, "--boundary", LINE, "--error", "p=dp", "-o", tmp_path / "m.json").out
    assert "Left out 1 row" in printed
    assert hotpot.load(tmp_path / "m.json").params == pytest.approx(
        fitted("errors, unequal").params
    )
