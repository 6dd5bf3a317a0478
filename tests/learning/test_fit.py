import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy as sp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import hotpot
from support import CURVES, brute_force, clouds, demarcated, is_below, shared_data

X, Y = clouds()


@pytest.mark.parametrize("name", CURVES)
def test_a_planted_curve_is_recovered_at_every_angle(name):
    points, curve = np.random.default_rng(1).uniform(-1, 1, (300, 2)), hotpot.get_boundary(name)
    for planted in range(-175, 181, 5):
        model = hotpot.fit(points, is_below(points, curve, planted), name, "angle", scale=False)
        assert model.accuracy == 1
        assert abs((model.angle - planted + 180) % 360 - 180) < 5


@pytest.mark.parametrize(
    ("data", "best"), [("random", (0.534, 0.528, 0.522)), ("deg60", (1, 0.908, 0.866))]
)
def test_the_originals_demo_sets(data, best):
    table = pd.read_csv(shared_data(f"demo/{data}.csv"))
    for name, figure in zip(("sigmoid", "taichi", "m"), best, strict=True):
        model = hotpot.fit(table[["x1", "x2"]], table.y, name, "angle", scale=False)
        assert model.accuracy >= figure
        assert figure < 1 or abs(model.angle + 60) < 1


def test_angle_scales_each_range_to_the_unit_square():
    scaled = 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1
    model, curve = hotpot.fit(X, Y, "taichi", "angle"), hotpot.get_boundary("taichi")
    assert model.accuracy * len(Y) >= brute_force(scaled, Y, curve) - 1e-9
    assert np.array_equal(model.predict(X), is_below(scaled, curve, model.angle))


@pytest.mark.parametrize("scale", [True, False])
def test_the_placement_means_what_the_docs_say(scale):
    model = hotpot.fit(X, Y, "hyperbola", scale=scale)
    at, k = model.placement, model.params["k"]

    def placed(u):
        return at.height * np.hypot((u - at.shift) / at.width, k) + at.offset

    z = (X - at.centre) / at.scale
    assert np.array_equal(
        is_below(z, placed, model.angle), model.predict(X) == model.steps[0].label
    )
    assert np.mean(model.predict(X) == Y) > 0.8


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("n", [600, 40_000])
def test_learn_all_finds_a_moved_and_stretched_curve(name, n):
    points, y = hotpot.make_hotpot(n, name, angle=125, random_state=2)
    keep = points[:, 0] > -0.6
    model = hotpot.fit(points[keep] * [300, 0.01] + 50, y[keep], name)
    assert model.accuracy > 0.99
    assert model.accuracy == np.mean(model.predict(points[keep] * [300, 0.01] + 50) == y[keep])


@pytest.mark.parametrize("seed", range(12))
def test_never_below_the_majority(seed):
    random = np.random.default_rng(seed)
    y = np.arange(200) < 3 + 5 * seed
    model = hotpot.fit(random.normal(size=(200, 2)).round(seed % 3), y, CURVES[seed % 7])
    assert model.accuracy >= 1 - y.mean()


@pytest.mark.parametrize("learn", ["all", "params"])
def test_the_scale_of_the_weights_does_not_matter(learn):
    weights = np.random.default_rng(0).lognormal(size=len(Y))
    light, heavy = (
        hotpot.fit(X, Y, "a*x^2 + b", learn, sample_weight=k * weights) for k in (1e-4, 1e4)
    )
    np.testing.assert_allclose(light.predict_proba(), heavy.predict_proba(), atol=1e-4)


def test_repeated_values_each_count():
    random = np.random.default_rng(1)
    scores = random.integers(1, 6, (12_000, 2))
    y = 1.6 - np.hypot(*(scores - 3).T) > random.logistic(size=len(scores))
    assert hotpot.fit(scores, y, "auto").boundary.name == "ellipse"


@pytest.mark.parametrize("name", CURVES)
def test_one_wild_outlier_does_not_ruin_a_fit(name):
    model = hotpot.fit(np.vstack([X, [1e12, -1e9]]), np.append(Y, True), name)
    assert np.mean(model.predict(X) == Y) > hotpot.fit(X, Y, name).accuracy - 0.02


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("learn", ["all", "angle"])
@pytest.mark.parametrize("n", [1000, 25_000])
def test_row_order_and_units_do_not_matter(name, learn, n):
    points, y = clouds(3, n)
    points, order = points.round(1), np.random.default_rng(0).permutation(n)
    expected = hotpot.fit(points, y, name, learn).predict()
    assert (
        np.mean(hotpot.fit(points[order], y[order], name, learn).predict() != expected[order])
        <= 0.003
    )
    for changed in (points + np.array([1e9, 0]), points * [1, 1e-6]):
        assert np.mean(hotpot.fit(changed, y, name, learn).predict() != expected) <= 0.003


@pytest.mark.parametrize("learn", ["all", "angle", "params"])
def test_a_count_is_a_repeated_row(learn):
    weights, curve = np.arange(len(Y)) % 3, "a*tanh(x - b) + c"
    weighted = hotpot.fit(X, Y, curve, learn, counts=weights)
    repeated = hotpot.fit(X.repeat(weights, axis=0), Y.repeat(weights), curve, learn)
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), rtol=1e-7)
    assert weighted.accuracy == pytest.approx(np.average(weighted.predict() == Y, weights=weights))


@pytest.mark.parametrize("name", ["line", "sigmoid", "parabola"])
def test_units_do_not_break_ties_on_a_grid(name):
    for seed in range(25):
        random = np.random.default_rng(seed)
        points, y = random.integers(0, 11, (500, 2)) / 10, random.random(500) < 0.5
        expected = hotpot.fit(points, y, name, "angle").predict()
        for changed in (points * [3, 7e5], points + np.array([1e9, 0])):
            assert np.array_equal(hotpot.fit(changed, y, name, "angle").predict(), expected)


def test_class_weight_buys_sensitivity():
    rare = Y & (np.arange(len(Y)) % 6 == 0)
    plain, balanced, told = (
        hotpot.fit(X, rare, class_weight=weight) for weight in (None, "balanced", {True: 50})
    )
    assert plain.predict()[rare].mean() < 0.5 < balanced.predict()[rare].mean()
    assert told.predict()[rare].mean() > 0.9
    assert balanced.accuracy == np.mean(balanced.predict() == rare)


@pytest.mark.parametrize(
    "table",
    [X.tolist(), np.asfortranarray(X), pd.DataFrame(X), {"a": X[:, 0], "b": X[:, 1]}]
    + [frame({"a": X[:, 0], "b": X[:, 1]}) for frame in (pd.DataFrame, pl.DataFrame)],
    ids=lambda table: type(table).__module__,
)
@pytest.mark.parametrize("series", [list, pd.Series, pl.Series])
def test_every_kind_of_table_gives_the_same_model(table, series):
    model = hotpot.fit(table, series(np.where(Y, "b", "a").tolist()))
    assert model.placement == hotpot.fit(X, Y).placement
    assert np.array_equal(model.predict(table), np.where(hotpot.fit(X, Y).predict(), "b", "a"))


@pytest.mark.parametrize("labels", [(99, 100), ("yes", "no"), (-1.5, 2.5), (True, False), (1, "a")])
def test_any_two_labels(labels):
    y = [labels[int(flag)] for flag in Y]
    model = hotpot.fit(X, y)
    assert set(model.classes.tolist()) == set(labels)
    assert (
        np.mean([a == b for a, b in zip(model.predict(), y, strict=True)]) == model.accuracy > 0.85
    )


def test_every_kind_of_curve():
    kinds = ["x^2", "parabola", hotpot.Boundary("p", "x*x"), sp.Symbol("x") ** 2, np.square]
    models = [hotpot.fit(X, Y, kind, "angle") for kind in kinds]
    assert len({model.angle for model in models}) == 1


def test_a_callable_refuses_what_needs_a_closed_form(tmp_path):
    model = hotpot.fit(X, Y, np.tanh)
    assert "f(u)" in str(model)
    assert "sensitivity" in model.report()
    needs = (model.equation, model.latex, lambda: model.expr, lambda: model.export("sql"))
    for need in (*needs, lambda: model.save(tmp_path / "m.json")):
        with pytest.raises(hotpot.CurveError, match="closed form"):
            need()


@pytest.mark.parametrize("learn", ["all", "angle"])
def test_two_rows(learn):
    assert hotpot.fit([[0, 0], [1, 1]], ["a", "b"], learn=learn).accuracy == 1


def with_cell(value):
    return np.vstack([X[:-1], [1, value]])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": with_cell(np.nan)}, "'x2' has NaN.*row 399"),
        ({"X": with_cell(-np.inf)}, "infinity"),
        ({"X": np.ma.masked_greater(X, 50)}, "missing"),
        ({"X": with_cell("text")}, "row 399: 'text' is not a number"),
        ({"X": X * 1j}, "real numbers"),
        ({"X": X * [1, 0]}, "'x2' is constant"),
        ({"X": X[:, :1]}, "two columns, but has 1"),
        ({"X": np.hstack([X, X])}, "two columns, but has 4"),
        ({"X": X[:, 0]}, "two columns"),
        ({"X": pd.DataFrame(X, columns=["a", "a"])}, "named 'a'"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": Y[1:]}, "differ in length"),
        ({"y": Y | True}, "one class"),
        ({"y": np.arange(400)}, "400 different labels.*an ID"),
        ({"y": np.where(Y, 1, np.nan)}, "missing label"),
        ({"y": np.where(Y, "a", None)}, "missing label"),
        ({"y": pd.array(np.where(Y, "a", None), dtype="string")}, "missing label"),
        ({"sample_weight": -1.0 * Y}, "negative"),
        ({"sample_weight": 1.0 * Y}, "zero for a whole class"),
        ({"sample_weight": [1, 2]}, "length 400"),
        ({"class_weight": {"z": 2}}, "names 'z'"),
        ({"learn": "angel"}, "Did you mean 'angle'"),
        ({"boundary": "taichee"}, "Unknown curve"),
        ({"boundary": 3.5}, "name, a formula"),
        ({"boundary": "sqrt(x)"}, "not finite"),
        ({"boundary": "1/x", "learn": "angle"}, "at x = 0.*domain"),
        ({"boundary": np.log}, "not finite"),
        ({"domain": "2 < x < 1"}, "empty"),
        ({"boundary": "sign(x)"}, "jumps"),
        ({"boundary": lambda x: float(x)}, "vectorised"),
        ({"boundary": "auto", "params": {"b": 1}}, "auto"),
        ({"X": X - 44, "axes": ("log", "linear")}, "asinh"),
        ({"axes": ("lin", "log")}, "linear, log, asinh"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        hotpot.fit(**{"X": X, "y": Y} | change)
    assert isinstance(caught.value, hotpot.HotpotError)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_predict_matches_columns_by_name(frame):
    model = hotpot.fit(frame({"length": X[:, 0], "depth": X[:, 1]}), Y)
    shuffled = frame({"note": ["n"] * len(Y), "depth": X[:, 1], "length": X[:, 0]})
    assert np.array_equal(model.predict(shuffled), model.predict())
    with pytest.raises(hotpot.InputError, match="no column named 'depth'"):
        model.predict(frame({"length": X[:, 0], "dept": X[:, 1]}))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_predict_refuses_a_point_with_no_class(value):
    with pytest.raises(hotpot.InputError, match="row 399"):
        hotpot.fit(X, Y).predict(with_cell(value))


@pytest.mark.parametrize("name", CURVES)
def test_every_finite_point_gets_a_class(name):
    far = [[a, b] for a in (-1e30, 0, 1e30) for b in (-1e30, 0, 1e30)]
    assert np.isfinite(hotpot.fit(X, Y, name).decision_function(far)).all()


@pytest.mark.parametrize("n", [400, 300_000])
def test_a_model_does_not_follow_later_changes_to_the_array(n):
    points, y = clouds(n=n)
    model, before = hotpot.fit(points, y), points.copy()
    points[:] = 0
    assert np.array_equal(model.predict(), model.predict(before))
    assert np.array_equal(model.predict_proba(), model.predict_proba(before))
    assert model.equation() == hotpot.fit(before, y).equation()


@pytest.mark.parametrize("flip", [False, True])
def test_scores_never_disagree_with_predict(flip):
    grid = np.array([[a, b] for a in range(-3, 4) for b in range(-3, 4)], float)
    model = hotpot.fit(grid, (grid[:, 1] <= grid[:, 0] ** 2) ^ flip, "parabola", "params")
    near = np.vstack([grid, grid + 1e-300, np.nextafter(grid, 9), grid * 1e100])
    predicted, chances = model.predict(near), model.predict_proba(near)
    assert model.accuracy == 1
    assert np.array_equal(model.decision_function(near) > 0, predicted)
    assert np.array_equal(chances[:, 1] > 0.5, predicted)
    assert np.array_equal(chances[:, 0] > 0.5, ~predicted)
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_probabilities_are_calibrated():
    (known, y), (new, truth) = clouds(1, 3000), clouds(2, 20_000)
    chances = hotpot.fit(known, y).predict_proba(new)[:, 1]
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        group = (low < chances) & (chances <= low + 0.2)
        assert truth[group].mean() == pytest.approx(chances[group].mean(), abs=0.06)
    peer = LogisticRegression(max_iter=999).fit(known, y).predict_proba(new)
    assert log_loss(truth, chances) < log_loss(truth, peer)


@pytest.mark.parametrize("wrap", [False, True])
def test_a_pickle_holds_no_training_rows(wrap):
    (points, y), options = demarcated(), {"boundary": "y = a/(x - b) + c", "domain": "x < b"}
    fitted = (
        hotpot.HotpotClassifier(**options).fit(points, y)
        if wrap
        else hotpot.fit(points, y, **options)
    )
    content = pickle.dumps(fitted)
    inner = np.sort(points, axis=0)[1:-1].ravel()
    assert not any(z.tobytes() in content or z.tobytes()[::-1] in content for z in inner)
    twin = pickle.loads(content)
    assert np.array_equal(twin.predict_proba(points), fitted.predict_proba(points))
    model, twin = (fitted.model_, twin.model_) if wrap else (fitted, twin)
    assert twin.report() == model.report()
    with pytest.raises(hotpot.InputError, match="no training rows"):
        twin.predict()
    assert np.array_equal(copy.deepcopy(model).predict(), y)


def test_the_library_prints_nothing(capsys):
    hotpot.fit(X, Y, "auto", "angle")
    assert capsys.readouterr() == ("", "")
