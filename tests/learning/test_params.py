import re

import numpy as np
import pandas as pd
import pytest

import hotpot
from support import clouds, demarcated, shared_data

KAUFFMANN = {"boundary": "y = a/(x - b) + c", "learn": "params", "domain": "x < b"}


def test_a_published_line_is_recovered():
    model = hotpot.fit(*demarcated(n=3000), **KAUFFMANN)
    assert model.accuracy == 1
    assert model.params == pytest.approx({"a": 0.61, "b": 0.05, "c": 1.3}, abs=0.05)
    assert model.angle == 0
    assert model.predict([[model.params["b"], -1e9], [5, -1e9]]).tolist() == ["active"] * 2


def test_real_galaxies():
    table = pd.read_csv(shared_data("real/bpt_eco.csv"))
    assert hotpot.fit(table.iloc[:, :2], table.iloc[:, 2], **KAUFFMANN).accuracy >= 0.998


@pytest.mark.parametrize(
    ("formula", "truth", "low", "high"),
    [
        ("a*x + b", lambda x: 2 * (x - 1e9) + 3, (1e9, 0), (1e9 + 10, 25)),
        ("a*(x - b)^2 + c", lambda x: (x - 1e9 - 5) ** 2, (1e9, 0), (1e9 + 10, 20)),
        ("a*x^2 + b*x + c", lambda x: (x - 2015) ** 2 / 2, (2000, -10), (2030, 100)),
        ("N*exp(-x/tau) + E", lambda x: 300 * np.exp(-x / 40) + 20, (0, 0), (200, 350)),
        ("a*x^beta", lambda x: 3e-4 * x**1.7, (1, 0), (1000, 40)),
        ("A*sin(w*x + phi) + c", lambda x: 2 * np.sin(3 * x + 1) + 5, (0, 2), (10, 8)),
        ("V*x/(K + x)", lambda x: 9 * x / (0.002 + x), (0, 0), (0.02, 10)),
        ("a*ln(x - b) + c", lambda x: 2 * np.log(x - 4) + 1, (5, 0), (50, 10)),
    ],
)
def test_no_starting_values_are_needed_in_any_units(formula, truth, low, high):
    random = np.random.default_rng(5)
    X = random.uniform(low, high, (500, 2))
    y = X[:, 1] > truth(X[:, 0])
    model = hotpot.fit(X, y ^ (random.random(500) < 0.05), formula, "params")
    assert np.mean(model.predict() == y) > 0.98


def test_the_search_is_deterministic_whatever_the_row_order():
    X, y = demarcated(n=200)
    assert hotpot.fit(X, y, **KAUFFMANN).params == hotpot.fit(X[::-1], y[::-1], **KAUFFMANN).params


def test_fixed_and_bounded_parameters():
    model = hotpot.fit(*demarcated(), **KAUFFMANN, params={"b": 0.05, "a": 0.61, "c": (0, 1)})
    assert (model.params["a"], model.params["b"]) == (0.61, 0.05)
    assert 0.9 < model.params["c"] <= 1
    assert "0.61/(x1 - 0.05)" in model.equation()


def test_without_a_domain_the_pole_stays_out_of_the_data():
    X, y = demarcated()
    pole = hotpot.fit(X, y, "a/(x - b) + c", "params").params["b"]
    assert not X[:, 0].min() <= pole <= X[:, 0].max()


def test_a_pole_that_cannot_move_is_named():
    with pytest.raises(hotpot.CurveError, match=r"at x = 0\.05.*domain such as 'x < b'"):
        hotpot.fit(*demarcated(), "a/(x - b) + c", "params", params={"b": 0.05})


def test_a_new_point_off_the_curve_is_an_error_that_suggests_a_domain():
    X, y = demarcated()
    model = hotpot.fit(X + 2, y, "a*sqrt(x) + b", "params")
    with pytest.raises(hotpot.CurveError, match=r"row 1.*domain"):
        model.predict([[1, 1], [-1, 1]])


def test_a_power_law_is_a_line_on_log_axes():
    X = 10 ** np.random.default_rng(0).uniform(-3, 3, (800, 2))
    model = hotpot.fit(X, X[:, 1] > 10 * X[:, 0] ** 0.5, "a*x + b", "params", axes=("log", "log"))
    assert model.params == pytest.approx({"a": 0.5, "b": 1}, abs=0.03)
    assert "log10(x2) <= 0.5" in model.equation() or "log10(x2) <= 0.4" in model.equation()
    with pytest.raises(hotpot.InputError, match="asinh"):
        model.predict([[0, 1]])


@pytest.mark.parametrize("constant", [1.38e-23, 8.314, 6.02e23])
def test_the_size_of_a_constant_does_not_matter(constant):
    X = np.random.default_rng(0).uniform([280, 0], [400, 15], (800, 2))
    model = hotpot.fit(X, X[:, 1] > 1e6 * np.exp(-4350 / X[:, 0]), f"y = A*exp(-E/({constant}*x))")
    assert model.accuracy == 1
    assert model.params["E"] / constant == pytest.approx(4350, rel=0.03)


def test_a_phase_comes_out_within_a_turn():
    X = np.random.default_rng(0).uniform([1980, 2], [2030, 8], (800, 2))
    model = hotpot.fit(X, X[:, 1] > 2 * np.sin(0.6 * X[:, 0]) + 5, "y = A*sin(w*x + phi) + c")
    assert model.accuracy > 0.99
    assert abs(model.params["phi"]) <= np.pi


def test_of_equally_good_values_a_central_one_is_returned():
    X = np.random.default_rng(0).uniform(0, 1, (300, 2))
    y = X[:, 1] > 0.3
    X[y, 1] += 1
    assert hotpot.fit(X, y, "y = c").params["c"] == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize(
    ("boundary", "is_upright"),
    [
        ("y = a*x + b", True),
        ("f(x) = a*x + b", True),
        ("y > a*x + b", True),
        ("a*x + b", False),
        ("ellipse", False),
    ],
)
def test_an_equation_or_a_condition_is_in_the_users_units(boundary, is_upright):
    assert (hotpot.fit(*demarcated(n=99), boundary).placement.scale == (1, 1)) == is_upright


def test_a_hinge_is_found_in_any_units():
    x, y = np.random.default_rng(2).random((2, 400))
    is_below = y < np.maximum(0.3, 1.5 * (x - 0.6) + 0.4)
    for X in (np.column_stack([x, y]), np.column_stack([1990 + 30 * x, 5e4 * y])):
        assert hotpot.fit(X, is_below, "y = max(a, b*x + c)").accuracy == 1


def test_every_way_of_writing_a_line_gives_the_same_one():
    X, y = clouds()
    forms = ("y = a*x + b", "x > a*y + b", "a*x + b*y < 1", "y = a*(x - 40) + 2*b")
    first, *others = (hotpot.fit(X, y, form).predict_proba() for form in forms)
    for other in others:
        assert other == pytest.approx(first, abs=0.01)


def test_a_vertical_line_is_solved_for_x():
    X = np.random.default_rng(0).random((2000, 2))
    model = hotpot.fit(X, X[:, 0] > 0.5, "y = a*x + b")
    assert re.match(r"\w+ +if x1 [<>]=? ", model.equation())
    assert np.isinf(model.uncertainty().params["a"]).all()


def test_the_features_own_names_stand_for_them_and_other_columns_are_refused():
    X, y = clouds()
    table = pd.DataFrame({"mass": X[:, 0], "age": X[:, 1], "Ang": X[::-1, 0]})
    named, plain = (
        hotpot.fit(table, y, formula, features=("mass", "age"))
        for formula in ("age = a*mass + b", "y = a*x + b")
    )
    assert named.params == plain.params
    with pytest.raises(hotpot.CurveError, match="'Ang' is a column"):
        hotpot.fit(table, y, "y = a*x + b + c*Ang", features=("mass", "age"))
