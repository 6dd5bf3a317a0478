"""Fits against truths that are known, in the cases that are least kind to them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import chi2

import hotpot
from hotpot.learning.samples.on_axes import RowsOnAxes

LINE = "y = a*x + b"


@pytest.mark.parametrize(("flipped", "least", "most"), [(0, 0.8, 1.3), (0.05, 0.55, 1.3)])
def test_low_risks_are_near_the_truth(flipped, least, most):
    def risks(X):
        return flipped + (1 - 2 * flipped) * expit(-2.5 + 1.5 * X.sum(axis=1))

    low, found = np.random.default_rng(99).normal(size=(5000, 2)), []
    low = low[low.sum(axis=1) < -1.4]
    for random in map(np.random.default_rng, range(30)):
        X = random.normal(size=(300, 2))
        model = hotpot.fit(X, random.random(300) < risks(X), LINE)
        found.append(model.predict_proba(low)[:, 1].mean())
    assert least < np.median(found) / risks(low).mean() < most


def stand_in(seed, effect=lambda age: 0.12 * (age - 60)):
    """B tells nothing that age does not."""
    random = np.random.default_rng(seed)
    age, a = random.normal(60, 12, 400), random.normal(size=400)
    table = {"A": a, "B": effect(age) / 1.44 + 0.5 * random.normal(size=400), "age": age}
    return table | {"ill": random.random(400) < expit(1.5 * a + effect(age))}


WITH_AGE = {"boundary": f"{LINE} + c*age", "features": ("B", "A"), "covariates": ["age"]}


def test_added_value_is_near_the_likelihood_ratio_s():
    table = stand_in(1)
    design = sm.add_constant(np.transpose([table[name] for name in ("A", "age", "B")]))
    with_b, without = (sm.Logit(table["ill"], design[:, :n]).fit(disp=0).llf for n in (4, 3))
    found = hotpot.fit(table, "ill", **WITH_AGE).added_value()
    assert found["B"] == pytest.approx(chi2.sf(2 * (with_b - without), 1), abs=0.02)
    assert max(found["A"], found["age"]) < 1e-4


def test_a_stand_in_for_a_covariate_s_bend_adds_nothing():
    tables = (stand_in(seed, lambda age: ((age - 60) / 12) ** 2 - 1) for seed in range(20))
    p_values = [hotpot.fit(each, "ill", **WITH_AGE).added_value()["B"] for each in tables]
    assert np.mean(np.less(p_values, 0.05)) <= 0.2


def test_added_value_counts_a_group_once_and_sees_a_ring():
    table = stand_in(2)
    copies = {name: each.repeat(5) for name, each in table.items()}
    grouped = hotpot.fit(copies, "ill", groups=np.arange(400).repeat(5), **WITH_AGE).added_value()
    assert grouped["B"] == pytest.approx(
        hotpot.fit(table, "ill", **WITH_AGE).added_value()["B"], abs=0.06
    )
    X = np.random.default_rng(0).normal(size=(400, 2))
    assert max(hotpot.fit(X, np.hypot(*X.T) < 1, "ellipse").added_value().values()) < 1e-4


def test_the_report_keeps_the_covariate(cli):
    pd.DataFrame(stand_in(1)).to_csv("t.csv", index=False)
    options = ["--features", "B", "A", "--label", "ill", "--boundary", WITH_AGE["boundary"]]
    printed = cli("fit", "t.csv", *options, "--covariate", "age", "--report").out
    assert "B adds to A and age at p = 0.5" in printed
    assert "Each cut moves with age." in printed


@pytest.mark.parametrize("seed", range(4))
def test_a_thin_class_is_kept_among_wrong_labels(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(1000, 2))
    true = np.digitize(X.sum(axis=1), [-0.15, 0.15])
    y = np.where((random.random(1000) < 0.13) & (true != 1), 2 - true, true)
    assert np.mean(hotpot.fit(X, y, "line").predict(X[y == 1]) == 1) > 0.95


@pytest.mark.parametrize("formula", ["x < b and y < a/(x - b) + c", "x >= b or y >= a/(x - b) + c"])
@pytest.mark.parametrize("seed", [1, 5])
def test_a_pole_is_no_edge(formula, seed):
    x, y = np.random.default_rng(seed).uniform([[-1.5], [-1.2]], [[0.6], [1.4]], (2, 3000))
    model = hotpot.fit({"p": x, "q": y}, (x < 0.05) & (y < 0.61 / (x - 0.05) + 1.3), formula)
    assert model.accuracy == 1
    assert model.params["a"] == pytest.approx(0.61, abs=0.04)
    assert model.predict_proba({"p": [model.params["b"] + 1e-6], "q": [1]})[0, 1] < 0.01


@pytest.mark.parametrize(
    ("effect", "is_amiss"),
    [
        (lambda x, age: age, False),
        (lambda x, age: age**2, True),
        (lambda x, age: 0.7 * x * age, True),
    ],
)
def test_a_covariate_s_bend_or_interaction_is_seen(effect, is_amiss):
    random = np.random.default_rng(3)
    x, y, age = random.normal(size=(3, 1500))
    ill = random.random(1500) < expit(2 * (y - x - effect(x, age)))
    model = hotpot.fit({"B": x, "A": y, "age": age}, ill, **WITH_AGE)
    assert any("does not fit" in each for each in model.uncertainty().warnings) == is_amiss


@pytest.mark.parametrize("error", [0, 1e-3, 0.1])
def test_a_small_error_leaves_lines_that_meet(error):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2))
    y = (np.arctan2(*(X + random.normal(0, 0.15, X.shape)).T) + np.pi) // (2 * np.pi / 3)
    model = hotpot.fit(
        dict(zip("pq", X.T, strict=True)), y.astype(int), "line", errors={"p": error}
    )
    assert str(model).startswith("lines that meet")


@pytest.mark.parametrize("coded", [(0, 1), (2, 1)])
@pytest.mark.parametrize("controls", [0, 3])
def test_a_covariate_that_separates_has_an_open_interval(coded, controls):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 400))
    ill, is_carrier = random.random(400) < expit(2 * (y - x)), np.arange(400) < 8
    ill[is_carrier] = np.arange(8) >= controls
    table = {"B": x, "A": y, "age": np.take(coded, is_carrier)}
    ends = hotpot.fit(table, ill, **WITH_AGE).uncertainty().params["c"]
    assert np.isinf(ends).tolist() == [
        not controls and coded[1] > coded[0],
        not controls and coded[1] < coded[0],
    ]


def test_an_envelope_s_interval_for_a_rare_covariate_covers():
    random, held = np.random.default_rng(0), []
    for _ in range(60):
        x, carrier = random.normal(size=400), 1.0 * (np.arange(400) < 14)
        table = {"B": x, "A": 0.5 * x + carrier + random.normal(size=400), "age": carrier}
        low, high = hotpot.enclose(table, side="below", **WITH_AGE).uncertainty().params["c"]
        held.append(low <= 1 <= high)
    assert 0.8 <= np.mean(held) < 1


def test_folds_of_one_class_give_the_calibration_slope_no_interval():
    X, y = hotpot.make_hotpot(200, noise=0.1, random_state=0)
    result = hotpot.cross_validate(X, y, LINE, groups=np.arange(200) % 4 + 4 * y, folds=8)
    assert np.isnan(result.interval("calibration_slope")).all()
    assert "no interval" in result.stated("calibration_slope")


def test_a_class_weight_is_checked_beside_a_target():
    X, y = hotpot.make_hotpot(100, random_state=0)
    with pytest.raises(hotpot.InputError, match="names 'ill'"):
        hotpot.fit(X, y, positive=1, target="sensitivity >= 0.9", class_weight={"ill": 2})


@pytest.mark.parametrize(
    ("formula", "printed", "as_line"),
    [
        ("I = a*D^b", "I <= ", lambda a, b: (b, np.log10(a))),
        ("I > a*D^b", "I > ", lambda a, b: (b, np.log10(a))),
        ("I = a/D^b", "I <= ", lambda a, b: (-b, np.log10(a))),
        ("log10(I) = a + b*log10(D)", "log10(I) <= ", lambda a, b: (b, a)),
    ],
)
def test_a_power_law_is_taken_as_papers_write_it(formula, printed, as_line, tmp_path):
    random = np.random.default_rng(0)
    table = dict(zip("DI", 10 ** random.normal(1, 0.5, (2, 400)), strict=True))
    slid = np.log10(table["I"] / (30 * table["D"] ** -0.7)) > random.logistic(size=400) / 8
    model, line = (hotpot.fit(table, slid, each, axes="log") for each in (formula, LINE))
    assert as_line(**model.params) == pytest.approx(tuple(line.params.values()))
    assert model.predict_proba() == pytest.approx(line.predict_proba(), abs=1e-3)
    assert f"if {printed}" in model.equation()
    assert "10**" not in model.equation()
    model.save(tmp_path / "m.json")
    assert hotpot.load(tmp_path / "m.json").equation() == model.equation()


def test_no_letter_names_both_a_column_and_a_probability():
    X, y = hotpot.make_hotpot(100, random_state=0)
    assert hotpot.fit({"N": X[:, 0], "P": X[:, 1]}, y).equation(probability=True).startswith("Pr(")


def test_a_marker_adds_nothing_by_telling_of_another_s_error():
    random = np.random.default_rng(1)
    u, v = random.normal(0, 2, (2, 5000))
    y = 2 * (v - u) + random.logistic(size=5000) > 0
    table = {"u": u + random.normal(size=5000), "v": v, "w": u + random.normal(size=5000)}
    options = {"features": ("u", "v"), "covariates": ["w"]}
    assert hotpot.fit(table, y, "y = a*x + b + c*w", **options).added_value()["w"] < 1e-9
    model = hotpot.fit(table, y, "y = a*x + b + c*w", errors={"u": 1}, **options)
    assert model.added_value()["w"] > 0.01


@pytest.mark.parametrize("huge", [30, 300])
def test_a_few_huge_errors_leave_the_lines_where_they_are(huge):
    random = np.random.default_rng(0)
    u, v = random.normal(0, 2, (2, 5000))
    y = (np.c_[0 * u, 2 * u, u + 2 * v] + random.gumbel(size=(5000, 3))).argmax(axis=1)
    sizes = np.where(random.random(5000) < 0.1, huge, 0.5)
    table = {"u": random.normal(u, sizes), "v": v, "s": sizes}
    model = hotpot.fit(table, y, "line", features=("u", "v"), errors={"u": "s"})
    best = np.c_[0 * u, 2 * u, u + 2 * v].argmax(axis=1)
    assert np.mean(model.predict({"u": u, "v": v}) == best) > 0.97


def test_probabilities_and_contours_agree_at_and_beyond_a_pole():
    random = np.random.default_rng(0)
    x, y = random.uniform([-1.5, -1.2], [0.5, 1.2], (3000, 2)).round(2).T
    true_x, true_y = random.normal([x, y], 0.05)
    labels = (true_x < 0.05) & (true_y < 0.61 / (true_x - 0.05) + 1.3)
    model = hotpot.fit(np.c_[x, y], labels, "x < 0.05 and y < a/(x - 0.05) + c")
    chances = model.predict_proba()[:, 1]
    assert chances[x == 0.05].max() < 0.05
    assert np.array_equal(model.contour(0.2).predict(np.c_[x, y]), chances > 0.2)


def test_a_power_law_in_other_forms():
    random = np.random.default_rng(0)
    hours, rates = 10 ** random.uniform([0, -0.5], [2, 1.5], (2000, 2)).T
    table, y = {"D": hours, "I": rates}, rates > 14 * hours**-0.5
    model = hotpot.fit(table, y, "ln(I) = a + b*ln(D)", axes=("log", "log"))
    assert model.params == pytest.approx({"a": np.log(14), "b": -0.5}, abs=0.02)
    y = rates > 14 * hours.clip(10) ** -0.5
    model = hotpot.fit(table, y, "I = a*D^b", axes=("log", "log"), domain="D > 10")
    assert model.params == pytest.approx({"a": 14, "b": -0.5}, rel=0.1)
    with pytest.raises(hotpot.FormulaError, match="solve it for D, name that second"):
        hotpot.fit(table, y, "D = a*I^b", axes=("log", "log"))


@pytest.mark.parametrize("curve", ["a*ln(x) + c", "a*sqrt(x) + c", "c - a/x^2"])
def test_a_low_contour_passes_a_guard_and_still_classes_every_row(curve):
    random = np.random.default_rng(0)
    points = random.uniform([-1, -3], [3, 1], (2000, 2)).round(1)
    x, y = random.normal(points, 0.1).T
    model = hotpot.fit(points, (x > 0) & (y < np.log(np.abs(x))), f"x > 0 and y < {curve}")
    assert np.array_equal(model.contour(0.05).predict(points), model.predict_proba()[:, 1] > 0.05)


def test_true_values_of_two_correlated_columns_are_those_of_the_closed_form():
    random = np.random.default_rng(0)
    u, v = random.normal(0, 2, (2, 1500))
    seen = np.c_[random.normal(u, 1.2), v, random.normal(u, np.sqrt(2))]
    table, errors = dict(zip("uvw", seen.T, strict=True)), {"u": 1.2, "w": 1}
    model = hotpot.fit(table, v > u, "y = a*x + b + c*w", covariates=["w"], errors=errors)
    means = RowsOnAxes.of(model.learned.fit.rows, model.rule.axes).true_places.means
    centre, spread = seen.mean(axis=0), np.cov(seen.T)
    exact = centre + (seen - centre) @ np.linalg.solve(spread, spread - np.diag([1.44, 0, 1]))
    assert np.std(np.transpose(means) - exact, axis=0).max() < 0.02
