import json
import pickle
import sqlite3

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import hotpot
from hotpot.learning.fits.multinomial import whitened_draws
from hotpot.rules import Region
from support import blobs

CORNERS = np.array([[0, 0], [3, 0], [0, 3], [3, 3]])
GRID = np.random.default_rng(0).uniform(-6, 9, (4000, 2))


def gaussians(n, seed=0, centres=CORNERS):
    random = np.random.default_rng(seed)
    y = random.integers(0, len(centres), n)
    return centres[y] + random.normal(size=(n, 2)), y


def true_chances(points):
    return softmax(-((points[:, None] - CORNERS) ** 2).sum(axis=2) / 2, axis=1)


def meeting(*arguments, **options):
    model = hotpot.fit(*arguments, **options)
    assert repr(model).startswith("lines that meet")
    return model


X, Y = gaussians(400)


@pytest.mark.parametrize("shape", ["line", "auto"])
def test_four_gaussians_get_their_true_chances(shape):
    points, y = gaussians(3000)
    gaps = meeting(points, y, shape).predict_proba() - true_chances(points)
    assert np.mean(np.abs(gaps).max(axis=1) > 0.15) < 0.02


def test_it_is_scikit_learns_regression():
    fit = (model := meeting(X, Y, "line")).learned.fit.regression
    peer = LogisticRegression(C=fit.width**2, fit_intercept=False, tol=1e-9, max_iter=1000)
    design = fit.points.design.T
    assert model.predict_proba() == pytest.approx(
        peer.fit(design, Y).predict_proba(design), abs=1e-3
    )


def test_lines_that_end_on_another_stay_in_steps():
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (600, 2))
    first, second = (points + random.normal(0, 0.05, points.shape)).T
    model = hotpot.fit(points, np.select([first < -0.3, second < 0], [0, 1], 2), "line")
    assert repr(model).startswith("line in 2 steps")


@pytest.mark.parametrize("classes", [3, 7, 12])
def test_the_conditions_give_the_highest_score_everywhere(classes):
    centres = np.random.default_rng(classes).normal(0, 2, (classes, 2))
    model = meeting(*gaussians(100 * classes, centres=centres), "line")
    odds, points = model.learned.odds(), np.vstack([GRID, 100 * GRID])
    scores = np.c_[(points - odds.centre) / odds.scale, np.ones(len(points))] @ odds.coefficients.T
    assert np.array_equal(model.predict(points), np.take(model.rule.codes, scores.argmax(axis=1)))
    assert np.array_equal(model.predict(points), model.predict_proba(points).argmax(axis=1))
    is_predicted = np.eye(classes, dtype=bool)[model.predict(points)]
    assert np.array_equal(model.decision_function(points) > 0, is_predicted)


def test_it_prints_and_exports_as_plain_conditions():
    model = meeting(X, Y, "line")
    *clauses, last = (line.split(maxsplit=2) for line in model.equation().splitlines())
    for point, label in zip(X, model.predict(), strict=True):
        values = {"x1": point[0], "x2": point[1]}
        assert int(next((c[0] for c in clauses if eval(c[2], values)), last[0])) == label
    database = sqlite3.connect(":memory:")
    database.execute("create table t (x1, x2)")
    database.executemany("insert into t values (?, ?)", GRID.tolist())
    found = database.execute(f"select {model.export('sql')} from t").fetchall()
    database.close()
    assert np.array_equal(np.ravel(found), model.predict(GRID))


@pytest.mark.parametrize("class_weight", [None, {1: 3}])
def test_it_is_saved_whole(tmp_path, class_weight):
    model = meeting(X, Y, "line", class_weight=class_weight)
    model.uncertainty()
    model.save(path := tmp_path / "model.json")
    for twin in (hotpot.load(path), pickle.loads(pickle.dumps(model))):
        assert twin.report() == model.report()
        assert np.array_equal(twin.predict_proba(GRID), model.predict_proba(GRID))
        assert np.array_equal(twin.decision_function(GRID), model.decision_function(GRID))
    saved = json.loads(path.read_text())
    saved["multinomial"]["scores"].pop()
    path.write_text(json.dumps(saved))
    with pytest.raises(hotpot.InputError, match="each class must have a score"):
        hotpot.load(path)


def test_counts_weights_names_and_units():
    counts, plain = np.arange(len(Y)) % 3, meeting(X, Y, "line").predict_proba(GRID)
    repeated = meeting(X.repeat(counts, 0), Y.repeat(counts), "line").predict_proba(GRID)
    assert meeting(X, Y, "line", counts=counts).predict_proba(GRID) == pytest.approx(
        repeated, abs=1e-6
    )
    weighted = meeting(X, Y, "line", sample_weight=np.full(len(Y), 1e-3))
    assert weighted.predict_proba(GRID) == pytest.approx(plain, abs=1e-4)
    moved = meeting(X[::-1] * [1e-6, 1e4] + [0, 1e9], 3 - Y[::-1], "line")
    assert moved.predict_proba(GRID * [1e-6, 1e4] + [0, 1e9])[:, ::-1] == pytest.approx(
        plain, abs=1e-6
    )
    favoured = meeting(X, Y, "line", class_weight={1: 5})
    assert favoured.confusion[1, 1] > meeting(X, Y, "line").confusion[1, 1]
    assert favoured.predict_proba(GRID) == pytest.approx(plain)


def test_a_class_of_no_weight_is_never_predicted():
    model = meeting(X, Y, "line", sample_weight=Y != 2)
    assert set(model.predict(GRID)) == {0, 1, 3}
    assert model.predict_proba(GRID)[:, 2].max() < 1e-12


def test_copies_of_a_row_in_its_group_narrow_nothing():
    def widths(model):
        return np.ptp(
            [each for s in model.uncertainty().steps for each in s.params.values()], axis=1
        )

    points, y = blobs(3, spread=0.6, n=100)
    copied = meeting(points.repeat(6, 0), y.repeat(6), "line", groups=np.arange(len(y)).repeat(6))
    assert widths(copied) == pytest.approx(widths(meeting(points, y, "line")), rel=0.4)


def test_the_sampler_agrees_with_importance_sampling():
    fit = meeting(*gaussians(90, centres=CORNERS[:3]), "line").learned.fit.regression
    random = np.random.default_rng(0)
    whitened, has_converged = whitened_draws(fit)
    trials = 1.3 * random.standard_normal((40_000, fit.coefficients.size))
    coefficients = fit.coefficients + (trials @ fit.root).reshape(-1, 3, 3)
    chances = softmax(coefficients @ fit.points.design, axis=1)[:, fit.points.places, range(90)]
    logs = np.log(chances).sum(axis=1) - np.square(coefficients / fit.width).sum(axis=(1, 2)) / 2
    mean = softmax(logs + np.square(trials / 1.3).sum(axis=1) / 2) @ trials
    assert has_converged
    assert np.abs(mean).max() > 0.25  # so Laplace's approximation alone would fail
    assert whitened.mean(axis=0) == pytest.approx(mean, abs=0.16)


def test_it_has_a_band_and_agreement():
    model = meeting(X, Y, "line")
    plot = model.plot(ax=Figure().add_subplot(), band=0.9)
    assert len(plot.band.get_path().vertices) > 20
    inside, between = model.uncertainty().agreement([[0, 0], [1.5, 1.5]])
    assert inside == 1
    assert between < 0.9


def test_its_placements_give_its_regions_so_that_it_can_be_animated():
    for step in meeting(X + 50, Y, "line").steps:
        placed = Region.placed(step.boundary, step.params, step.placement)
        assert np.ravel(placed.frame) == pytest.approx(np.ravel(step.region.frame), abs=1e-9)
