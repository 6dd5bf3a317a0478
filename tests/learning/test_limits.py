"""A fit, its scores and a region take cells such as <5."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.stats import norm

import hotpot
from benchmarks import pairs
from benchmarks.roles import FEATURES, LINE, on_log_axes, with_limit


def study(seed=0, **design):
    table, options, _ = on_log_axes(**{"limits": (7, 0)} | design)(np.random.default_rng(seed))
    return table, options | {"features": FEATURES}


@pytest.mark.parametrize("limits", [(7, 0), (7, 7), (14, 0)])
def test_the_slope_is_the_true_one(limits):
    table, options = study(limits=limits, rows=20_000)
    assert hotpot.fit(table, "label", **options).params["a"] == pytest.approx(1, abs=0.04)


def test_a_limit_s_true_values_are_those_of_tobin_s_model():
    table, options = study()
    logs = np.log10(hotpot.fit(table, "label", **options).learned.fit.rows.columns[0])
    is_limit, limit = np.char.startswith(table["p"], "<"), np.log10(7)

    def loss(normal):
        seen = norm.logpdf(logs[~is_limit], *normal).sum()
        return -seen - is_limit.sum() * norm.logcdf(limit, *normal)

    mean, spread = minimize(loss, [1, 0.3], method="Nelder-Mead").x
    z = (limit - mean) / spread
    assert logs[is_limit].mean() == pytest.approx(
        mean - spread * norm.pdf(z) / norm.cdf(z), abs=0.005
    )


def test_every_row_is_scored_and_the_scores_agree():
    table, options = study(rows=2000)
    model = hotpot.fit(table, "label", **options)
    assert model.evaluate(table, "label").accuracy == pytest.approx(model.accuracy)
    for result in (
        hotpot.cross_validate(table, "label", **options),
        model.evaluate(study(1, rows=2000)[0], "label"),
    ):
        assert result.confusion.sum() == 2000
        assert result.accuracy == pytest.approx(model.accuracy, abs=0.025)
        assert result.calibration_slope == pytest.approx(1, abs=0.15)


def test_a_limit_is_drawn_at_its_limit_with_an_arrow():
    table, options = study()
    drawn = hotpot.fit(table, "label", **options).plot(ax=Figure().add_subplot())
    assert min(each.get_offsets()[:, 0].min() for each in drawn.points) == pytest.approx(7)
    assert drawn.arrows


@pytest.mark.parametrize("shape", [{"boundary": "ellipse"}, {"boundary": LINE, "side": "below"}])
def test_a_region_holds_its_share_of_the_true_values(shape):
    random = np.random.default_rng(0)
    seen, new = 10 ** random.multivariate_normal([1, 1], [[0.1, 0.06], [0.06, 0.1]], (2, 5000))
    table = {"p": with_limit(seen[:, 0], 7), "q": seen[:, 1]}
    region = hotpot.enclose(table, axes="log", coverage=0.9, **shape)
    is_inside = region.predict({"p": new[:, 0], "q": new[:, 1]}) == "inside"
    assert is_inside[new[:, 0] < 7].mean() == pytest.approx(0.88, abs=0.05)
    assert is_inside.mean() == pytest.approx(0.9, abs=0.02)


def test_a_column_that_is_nearly_all_limits_is_refused():
    table, options = study(limits=(300, 0))
    with pytest.raises(hotpot.InputError, match=r"Too few values of p are measured|is constant"):
        hotpot.fit(table, "label", **options)


@pytest.mark.parametrize("roles", [("errors", "limits"), ("errors", "limits", "log axes")])
def test_with_an_error_a_limit_is_of_the_measured_value(roles):
    table, options, _ = pairs.study(roles, np.random.default_rng(0), 60_000)
    assert hotpot.fit(table, "label", **options).params["a"] == pytest.approx(0.5, abs=0.014)


@pytest.mark.parametrize("centre", [0, 5, -3, 300])
@pytest.mark.parametrize("sign", "<>")
def test_a_column_may_lie_anywhere_and_be_cut_on_either_side(centre, sign):
    random = np.random.default_rng(0)
    p, q = random.normal(size=(2, 20_000))
    is_cut, limit = (p < -0.4, centre - 0.4) if sign == "<" else (p > 0.4, centre + 0.4)
    table = {"p": np.where(is_cut, f"{sign}{limit}", (p + centre).astype(str)), "q": q}
    model = hotpot.fit(table, 3 * (q - p) > random.logistic(size=len(p)), LINE)
    assert model.params["a"] == pytest.approx(1, abs=0.04)


def as_cells(values, low=-np.inf, high=np.inf):
    return [f"<{low}" if v < low else f">{high}" if v > high else str(v) for v in values]


def labels(log_odds, random):
    return log_odds + random.logistic(size=len(log_odds)) > 0


@pytest.mark.parametrize("ends", [{"low": 0}, {"high": 0}, {"low": -0.01}, {"high": 0.01}])
def test_a_limit_near_zero_in_a_column_of_either_sign(ends):
    random = np.random.default_rng(0)
    u, v = random.normal(0, 2, (2, 5000))
    table = {"u": as_cells(u, **ends), "v": v}
    model = hotpot.fit(table, labels(2 * (v - u - 1), random), LINE)
    assert model.params["a"] == pytest.approx(1, abs=0.1)


def test_a_limit_in_a_fraction():
    random = np.random.default_rng(0)
    (a, b), v = 10 ** random.normal(1, 0.4, (2, 5000)), random.normal(0, 2, 5000)
    table, y = {"A": as_cells(a, 8), "B": b, "v": v}, v - 6 * a / (a + b) + 3
    model = hotpot.fit(table, labels(3 * y, random), LINE, features=("A/(A + B)", "v"))
    assert model.params["a"] == pytest.approx(6, abs=0.3)


def test_limits_on_both_parts_of_a_ratio():
    random = np.random.default_rng(0)
    (a, b), v = 10 ** random.normal(1, 0.4, (2, 10_000)), random.normal(0, 2, 10_000)
    table, y = {"A": as_cells(a, 7), "B": as_cells(b, 7), "v": v}, v - 4 * np.log10(a / b)
    model = hotpot.fit(table, labels(3 * y, random), LINE, features=("log10(A/B)", "v"))
    assert model.params["a"] == pytest.approx(4, abs=0.15)
