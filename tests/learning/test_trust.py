"""The default fit on data that is awkward for a search. benchmarks/trust.py has more seeds."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

import hotpot
from awkward import SEPARABLE, planted
from support import CURVES, SHAPES, clouds, shared_table


@pytest.mark.parametrize("name", ["line", "sigmoid"])
@pytest.mark.parametrize("case", SEPARABLE)
@pytest.mark.parametrize("seed", [0, 1, 6, 23])  # 6 and 23 put the rare class in a corner
def test_what_a_straight_line_separates(name, case, seed):
    X, y = SEPARABLE[case](np.random.default_rng(seed))
    predicted = hotpot.fit(X, y, name).predict()
    assert np.mean(predicted == y) >= 0.99
    assert predicted[y].mean() >= 0.9


@pytest.mark.parametrize("name", SHAPES)
def test_a_planted_shape_is_found(name):
    for seed in range(4):
        assert hotpot.fit(*planted(name, np.random.default_rng(seed)), name).accuracy >= 0.99


def test_three_rows_fewer_do_not_ruin_a_fit():
    X, y = shared_table("real/pancreas")
    kept = ~X.index.isin([40, 63, 92])
    assert (
        hotpot.fit(X[kept], y[kept]).accuracy
        >= hotpot.fit(X, y).evaluate(X[kept], y[kept]).accuracy - 0.05
    )


def test_three_rows_fewer_leave_a_shape_that_does_not_suit_as_likely():
    """No S suits a ring. Many angles are as likely, so the accuracy may jump between them."""
    (X, y), random = shared_table("real/microchip"), np.random.default_rng(0)
    full = hotpot.fit(X, y)
    for _ in range(20):
        kept = random.permutation(len(y))[3:]
        rows, labels = X.iloc[kept], y.iloc[kept]
        models = full, hotpot.fit(rows, labels)
        before, after = (log_loss(labels, model.predict_proba(rows)) for model in models)
        assert after < before + 0.005


@pytest.mark.parametrize(("name", "best"), [("thyroid", 0.888), ("banknote", 0.94)])
def test_it_comes_near_a_global_search(name, best):
    assert hotpot.fit(*shared_table(f"real/{name}")).accuracy >= best - 0.03


@pytest.mark.parametrize("name", [*CURVES[:-1], "ellipse", "tanh(4*x)/2"])
@pytest.mark.parametrize("angle", [-60, 115])
def test_one_shape_has_one_description(name, angle):
    models = []
    for seed in range(4):
        X, y = hotpot.make_hotpot(700, name, angle, random_state=seed)
        models.append(hotpot.fit(X, y ^ seed % 2, name))
    assert np.ptp([model.angle for model in models]) < 15
    assert len({model.placement.height > 0 for model in models}) == 1


def test_probabilities_on_few_rows_are_honest():
    is_right = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = random.standard_normal((1040, 2))
        y = X @ [1.2, 1.6] + random.logistic(size=len(X)) > 0
        chances = hotpot.fit(X[:40], y[:40]).predict_proba(X[40:])
        is_right += (chances.argmax(axis=1) == y[40:])[chances.max(axis=1) > 0.9].tolist()
    assert len(is_right) > 3000  # and not by never being sure
    assert np.mean(is_right) >= 0.88


def test_auto_takes_a_closed_shape_and_a_log_axis():
    z = np.random.default_rng(0).standard_normal((400, 2))
    X, y = np.column_stack([np.exp(2 * z[:, 0]), z[:, 1] + 9]), np.hypot(*z.T) < 1
    model = hotpot.fit(X, y, "auto", axes="auto")
    assert (model.boundary.name, model.axes, model.accuracy) == ("ellipse", ("log", "linear"), 1)


def test_the_command_says_what_would_be_missed(cli, tmp_path):
    X, y = clouds()
    table = np.column_stack([np.exp(X[:, 0] / 3), X[:, 1], y & (np.arange(400) % 6 == 0)])
    np.savetxt(tmp_path / "t.csv", table, delimiter=",", header="a,b,y")
    out = cli("fit", "t.csv", "--no-cv", "-o", "m.json").out
    assert "a is strongly skewed, and may fit better with --axes log linear" in out
    assert "of the rare class 1" in out
    assert "skewed" not in cli("fit", "t.csv", "--no-cv", "--axes", "auto").out
    assert "rare" not in cli("fit", "t.csv", "--no-cv", "--class-weight", "1=9").out
    assert "far outside" not in cli("predict", "m.json", "t.csv").err
    assert "1 row(s) lie far" in cli("predict", "m.json", "-", stdin=b"a,b\n9,17\n9,25\n").err
