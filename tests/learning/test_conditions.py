import numpy as np
import pytest

import hotpot
from support import brute_force, clouds

ELLIPSE = "((x - a)/b)^2 + ((y - c)/d)^2 <= 1"
#: Each condition, and a truth on the unit square.
PLANTED = {
    "x > a and y > b": lambda x, y: (x > 0.3) & (y > 0.6),
    "y > a and y > b*x + c and x < d": lambda x, y: (y > 0.3) & (y > 0.9 - 1.5 * x) & (x < 0.8),
    ELLIPSE: lambda x, y: np.hypot((x - 0.4) / 0.15, (y - 0.3) / 0.2) < 1,
    "r < ((x - a)/b)^2 + ((y - c)/d)^2 < 1": lambda x, y: (
        abs(np.hypot(x - 0.5, y - 0.45) - 0.3) < 0.1
    ),
    "ellipse": lambda x, y: np.hypot((x + y - 1) / 0.5, (x - y - 0.1) / 0.15) < 1,
}


@pytest.mark.parametrize("condition", PLANTED)
@pytest.mark.parametrize(("scale", "offset"), [((10, 1e-6), (1e9, 0)), ((1e-3, 4e4), (-1, 2e5))])
@pytest.mark.parametrize("flip", [False, True])
def test_a_planted_region_is_recovered_in_awkward_units(condition, scale, offset, flip):
    z = np.random.default_rng(1).random((7000, 2))
    X, y = z * scale + offset, PLANTED[condition](*z.T) ^ flip
    assert hotpot.fit(X[:2000], y[:2000], condition).evaluate(X[2000:], y[2000:]).accuracy >= 0.99


@pytest.mark.parametrize("condition", ["x > 0 and y > 0", "0.2 < x^2 + 3*y^2 < 0.7", "yinyang"])
def test_a_condition_turns_to_the_exact_angle(condition):
    X, y = hotpot.make_hotpot(200, condition, angle=40, noise=0.15, random_state=0)
    model = hotpot.fit(X, y, condition, "angle", scale=False)
    assert model.accuracy == np.mean(model.predict(X) == y)
    assert round(200 * model.accuracy) >= brute_force(X, y, model.boundary)


def test_a_condition_can_be_turned_and_moved():
    X, y = hotpot.make_hotpot(600, "abs(x - 0.2) < 0.5 and abs(y) < 0.3", angle=30, random_state=0)
    assert hotpot.fit(X + 70, y, "abs(x) < 1 and abs(y) < 1", "all").accuracy >= 0.99


@pytest.mark.parametrize("shape", ["ellipse", ELLIPSE])
def test_an_ellipse_is_reported_in_the_users_units(shape):
    X = np.random.default_rng(0).uniform([100, 2], [200, 32], (6000, 2))
    model = hotpot.fit(X, np.hypot((X[:, 0] - 140) / 30, (X[:, 1] - 12) / 8) < 1, shape)
    lines = {
        line.split()[0]: line.replace(",", "").split()
        for line in model.report().splitlines()
        if line
    }
    assert [float(lines["centre"][i]) for i in (3, 6)] == pytest.approx([140, 12], abs=0.2)
    assert [float(lines["semi-axes"][i]) for i in (1, 3)] == pytest.approx([30, 8], abs=0.2)
    assert ("if u**2 + v**2 <= 1" if shape == "ellipse" else ")**2 + ((x2 - ") in model.equation()
    assert not model.predict([[140, 64]])[0]


@pytest.mark.parametrize(
    ("condition", "learn", "cause"),
    [
        ("x > 1 and x < 0", None, "is empty"),
        ("x > 1 and x < 0", "all", "is empty"),
        ("x > a and x < a - 1", None, "is empty"),
        ("x < 1 or x > 0", "angle", "covers the plane"),
        ("x^2 + y^2 > 1", None, "covers the plane"),
        ("y < ln(x - 44)", None, "undefined among the data"),
        ("y < a*ln(x - 44)", None, "defined among the data"),
        ("y < sqrt(x)", "angle", "undefined"),
        ("y < sqrt(1 - 1000*x^2)", "all", "undefined"),
    ],
)
def test_a_useless_condition_is_explained(condition, learn, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.fit(*clouds(n=60), condition, learn)


@pytest.mark.parametrize("seed", [0, 4, 6])
def test_a_union_does_not_bridge_the_gap_between_its_parts(seed):
    random = np.random.default_rng(seed)
    x, y = random.random((2, 400))
    left, right = (
        (abs(x - at) < random.uniform(0.1, 0.2)) & (abs(y - random.uniform(0.3, 0.7)) < 0.2)
        for at in (0.25, 0.75)
    )
    boxes = "(a < x < b and c < y < d) or (f < x < g and h < y < k)"
    assert hotpot.fit(np.column_stack([x, y]), left | right, boxes).accuracy == 1


@pytest.mark.parametrize("shape", ["ellipse", ELLIPSE])
def test_a_closed_shape_closes_round_its_class(shape):
    random = np.random.default_rng(1)
    X = np.vstack([random.normal([3, 0], [0.6, 1], (400, 2)), random.normal(size=(1000, 2))])
    model = hotpot.fit(X, X[:, 0] > 1.8, shape, positive=True)
    assert model.accuracy > 0.98
    assert not model.predict([[12, 0], [4, 10], [4, -10]]).any()
