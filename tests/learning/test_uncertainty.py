"""A small, seeded case of what tests/benchmarks/intervals.py measures."""

import json
import pickle
import re
from statistics import NormalDist

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression

import hotpot
from benchmarks.intervals import (
    CASES,
    DERIVED,
    FIT_TESTS,
    delta_method,
    is_doubted,
    line_through_a_bend,
    sample,
    unequal_groups,
)
from hotpot.learning.inference import metropolis
from support import blobs, shared_table

LINE = "y = a*x + b"
Z_90 = NormalDist().inv_cdf(0.95)


def standard_errors_from_the_truth(case, seed):
    """Return how far each true value lies from the middle of its 90% interval."""
    model, truths = case(seed)
    doubt = model.uncertainty(0.9)
    truths = [truths] if isinstance(truths, dict) else truths
    return [
        (truth[name] - (low + high) / 2) / ((high - low) / 2 / Z_90) if doubt.converged else np.nan
        for step, truth in zip(doubt.steps, truths, strict=True)
        for name, (low, high) in step.params.items()
    ]


def test_intervals_hold_the_truth():
    """Three samples of every case, judged case by case and then together."""
    samples, errors = 3, {}
    for first, (title, case) in enumerate(CASES.items()):
        seeds = first + len(CASES) * np.arange(samples)
        errors[title] = np.array([standard_errors_from_the_truth(case, seed) for seed in seeds])
    # A sample's parameters err together, so each sample counts as one degree of freedom.
    least, most = chi2.ppf([0.002, 0.998], samples) / samples
    squares = {title: np.mean(each**2) for title, each in errors.items()}
    assert {title: each for title, each in squares.items() if not least < each < most} == {}
    # Intervals that were all a fifth too narrow would hold 81%.
    assert 0.84 <= np.mean([np.mean(np.abs(each) <= Z_90) for each in errors.values()]) <= 0.97


def test_groups_of_unequal_size_are_covered(monkeypatch):
    """The plain sandwich holds about 70%. Short chains are enough to tell."""
    monkeypatch.setattr(metropolis, "ROUNDS", 1)
    monkeypatch.setattr(metropolis, "_FIRST_STEPS", 30)
    held = []
    for seed in range(40):
        model, truth = unequal_groups(30, seed)
        [draws] = model.learned.sampled()
        for name, value in truth.items():
            held.append(
                0.05 < np.mean([each.values[name] < value for each in draws.regions]) < 0.95
            )
    assert 0.83 <= np.mean(held) <= 0.975


@pytest.mark.parametrize("kind", FIT_TESTS)
def test_a_bend_is_noticed_and_a_straight_boundary_is_not_doubted(kind):
    assert sum(is_doubted(kind, 0.5, seed) for seed in range(8)) >= 7
    assert sum(is_doubted(kind, 0, seed) for seed in range(12)) <= 1


def test_a_shape_that_does_not_fit_says_so_beside_its_intervals(tmp_path):
    model = line_through_a_bend("clean", 0.5, 0)
    [warning] = model.uncertainty().warnings
    assert warning.startswith("The shape does not fit")
    assert warning in str(model.uncertainty())
    model.save(tmp_path / "m.json")
    assert warning in hotpot.load(tmp_path / "m.json").report()
    X = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    right = hotpot.fit(X, X[:, 1] > 0.5 * X[:, 0] ** 2, "y = a*x^2 + b*x + c")
    assert right.uncertainty().warnings == []


@pytest.mark.parametrize("title", DERIVED)
def test_what_is_printed_has_an_interval_near_the_truth(title, tmp_path):
    model, truth = DERIVED[title](0)
    doubt = model.uncertainty()
    for name, value in truth.items():
        low, high = doubt.derived[name]
        assert abs(value - (low + high) / 2) < high - low
        assert high - low < (20 if name == "tilt" else 1)
    stated = dict(row for row in doubt.cells() if len(row) == 2)
    if "slope" in truth:
        slope, intercept = (stated[name].split()[0] for name in ("slope", "intercept"))
        assert f"{slope}*x1 + {intercept}\n" in model.equation()
    model.save(tmp_path / "m.json")
    report = hotpot.load(tmp_path / "m.json").report()
    assert all(f"{name} = {stated[name]}" in report for name in truth)


@pytest.mark.parametrize(("shape", "positive"), [("line", True), (LINE, False)])
def test_a_contours_interval_is_logistic_regressions(shape, positive, tmp_path):
    X, y = sample(LINE, "blurred", 0, 2000)
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(X, y)
    chances, design = peer.predict_proba(X)[:, 1], np.column_stack([X, np.ones(len(X))])
    covariance = np.linalg.inv(design.T @ (design * (chances * (1 - chances))[:, None]))
    _, q, r = (
        np.random.default_rng(0)
        .multivariate_normal(np.append(peer.coef_, peer.intercept_), covariance, 10_000)
        .T
    )
    expected = np.quantile((logit(0.85 if positive else 0.15) - r) / q, [0.05, 0.95])
    model = hotpot.fit(X, y, shape, positive=positive)
    model.uncertainty()
    model.save(tmp_path / "m.json")
    found = hotpot.load(tmp_path / "m.json").contour(0.85).uncertainty().derived["intercept"]
    assert found == pytest.approx(expected, abs=np.ptp(expected) / 4)


def test_a_curved_contours_constant_has_an_interval():
    X, y = sample("y = V*x/(K + x)", "blurred", 0)
    contour = hotpot.fit(X, y, "y = V*x/(K + x) + c").contour(0.85)
    doubt = contour.uncertainty()
    assert doubt.derived
    for name, stated in (row for row in doubt.cells() if row[0] in doubt.derived):
        assert stated.split()[0].lstrip("-") in contour.equation(), name


@pytest.mark.parametrize("noise", ["multiplies", "in both features"])
def test_a_contour_lies_within_its_own_band(noise):
    random = np.random.default_rng(0)
    X, errors = random.uniform(-1, 1, (600, 2)), 0.1 * random.normal(size=(600, 2))
    first, second = (X + errors).T
    if noise == "multiplies":
        X = 10 ** (X * [1, 2])
        model = hotpot.fit(X, second > 0.7 * np.log10(X[:, 0]), "y = a*x^b")
    else:
        model = hotpot.fit(X, second > 3 * first**2 - 0.7, "y = a*x^2 + b")
    [link] = model.learned.odds().calibrations
    assert link.is_proportional if noise == "multiplies" else link.noise
    chances, doubt = model.predict_proba(X)[:, 1], model.contour(0.85).uncertainty()
    agreement = doubt.agreement(X)
    assert agreement[np.abs(chances - 0.85) < 0.01].mean() < 0.8
    assert agreement[chances < 0.55].min() > 0.95


def test_a_contour_of_a_moved_fit_says_how_to_get_its_intervals():
    model = hotpot.fit(*sample(LINE, "blurred", 0), LINE, class_weight={True: 3})
    with pytest.raises(hotpot.InputError, match="fit without it"):
        model.contour(0.85).uncertainty()


def test_copies_of_a_subject_do_not_narrow_the_intervals():
    (X, y), rows = sample(LINE, "blurred", 0, 150), np.repeat(np.arange(150), 10)
    once, grouped, naive = (
        np.ptp(hotpot.fit(X[each], y[each], LINE, groups=groups).uncertainty().params["a"])
        for each, groups in ((slice(None), None), (rows, rows), (rows, None))
    )
    assert grouped == pytest.approx(once, rel=0.2)
    assert naive < once / 2


@pytest.mark.parametrize(
    "extra", [{"sample_weight": np.append(0.01, np.ones(399))}, {"class_weight": "balanced"}]
)
def test_a_targets_interval_is_not_changed_by_what_does_not_bear_on_it(extra):
    options = {"positive": True, "target": "sensitivity >= 0.9"}
    plain, other = (
        hotpot.fit(*sample(LINE, "blurred", 0), LINE, **options, **each).uncertainty().params["b"]
        for each in ({}, extra)
    )
    assert other == pytest.approx(plain, abs=np.ptp(plain) / 6)


@pytest.mark.parametrize("target", [None, "sensitivity >= 0.9"])
def test_a_value_is_the_equations_and_inside_its_interval(target):
    X, y = shared_table("real/pancreas")
    model = hotpot.fit(X, y, LINE, axes="log", positive="cancer", target=target)
    found = re.findall(r"^  [ab] = (\S+) \((\S+) to (\S+)\)", str(model.uncertainty()), re.M)
    assert len(found) == 2
    for value, low, high in found:
        assert value.lstrip("-") in model.equation()
        assert float(low) <= float(value) <= float(high)


def test_with_nothing_free_there_is_no_interval_and_no_band():
    X = np.random.default_rng(0).random((50, 2))
    doubt = hotpot.fit(X, X[:, 1] > 0.5, "y > x").uncertainty()
    assert (doubt.params, doubt.agreement(X).min()) == ({}, 1)


def test_asking_for_one_level_does_not_change_the_report():
    model = hotpot.fit(*sample(LINE, "blurred", 0), LINE)
    model.uncertainty(0.5)
    assert "with 90% intervals" in model.report()


@pytest.mark.parametrize("rows", [500, 2000, 50_000])
def test_they_are_as_wide_as_logistic_regressions(rows):
    X, y = sample(LINE, "blurred", 0, rows)
    widths = np.ptp(list(hotpot.fit(X, y, LINE).uncertainty().params.values()), axis=1)
    assert widths == pytest.approx(delta_method(X, y), rel=0.25)


def test_kauffmanns_values_lie_within():
    model = hotpot.fit(*shared_table("real/bpt_eco"), "y = a/(x - b) + c", domain="x < b")
    found = model.uncertainty().params
    assert all(
        found[n][0] < value < found[n][1] for n, value in {"a": 0.61, "b": 0.05, "c": 1.3}.items()
    )
    assert np.ptp(found["a"]) < 0.35
    assert model.params["a"] == pytest.approx(0.61, abs=0.03)


@pytest.mark.parametrize(
    ("shape", "learn"), [("sigmoid", "all"), ("ellipse", "all"), ("sigmoid", "angle")]
)
def test_the_band_holds_a_planted_boundary(shape, learn):
    X, y = hotpot.make_hotpot(400, shape, angle=0, noise=0.05, random_state=0)
    t = np.linspace(-0.9, 0.9, 40)
    edge = (
        (np.cos(3.4 * t), np.sin(3.4 * t) / 2)
        if shape == "ellipse"
        else (t, hotpot.get_boundary(shape)(t))
    )
    doubt = hotpot.fit(X, y, shape, learn, scale=learn == "all").uncertainty()
    assert np.mean(doubt.agreement(np.transpose(edge)) <= 0.95) >= 0.7
    assert np.mean(doubt.agreement(X) > 0.95) > 0.85


@pytest.mark.parametrize(
    ("formula", "loose"),
    [("y = a*x + b + c", "bc"), ("y = a*c*x + b", "ac"), ("y < a*x + b and x < d", "d")],
)
def test_a_parameter_that_the_data_do_not_bound(formula, loose):
    doubt = hotpot.fit(*sample(LINE, "blurred", 0), formula).uncertainty()
    assert {name for name, ends in doubt.params.items() if np.isinf(ends).any()} == set(loose)
    assert f"The data do not bound {', '.join(loose)}." in str(doubt)


def test_a_sampler_that_has_not_converged_gives_no_interval(monkeypatch):
    monkeypatch.setattr(metropolis, "ROUNDS", 1)
    monkeypatch.setattr(metropolis, "_FIRST_STEPS", 20)
    model = hotpot.fit(*sample(LINE, "blurred", 0), LINE + " + c*sin(w*x)")
    doubt = model.uncertainty()
    assert not doubt.converged
    assert np.isinf(list(doubt.params.values())).all()
    assert "has not converged" in model.report()
    assert " to " not in str(doubt).partition("The sampler")[0] + doubt.latex()


def test_a_saved_model_keeps_what_was_found(tmp_path):
    X, y = blobs(n=25, spread=0.5)
    model = hotpot.fit(X, y, LINE)
    model.save(tmp_path / "bare.json")
    doubt = model.uncertainty(0.8)
    assert doubt.steps == hotpot.fit(X[::-1], y[::-1], LINE).uncertainty(0.8).steps
    model.save(tmp_path / "m.json")
    for twin in (hotpot.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert twin.report() == model.report()
        assert np.array_equal(twin.uncertainty().agreement(X), doubt.agreement(X))
    with pytest.raises(hotpot.InputError, match="--intervals"):
        hotpot.load(tmp_path / "bare.json").uncertainty()


def test_the_command(cli, tmp_path):
    X, y = sample(LINE, "blurred", 0)
    np.savetxt(tmp_path / "t.csv", np.column_stack([X, y]), delimiter=",")
    options = ("fit", "t.csv", "--boundary", LINE, "--no-cv", "--intervals")
    out = cli(*options, "-o", "m.json").out
    low, high = json.loads(cli(*options, "--json").out)["intervals"]["a"]
    for text in (out, cli("report", "m.json").out):
        assert re.search(rf"a = 0\.\d+ \({low:.2f} to {high:.2f}\)", text)
        assert rf"${low:.2f}$ to ${high:.2f}$ \\" in text


def test_a_long_bent_ridge_is_sampled_to_its_end():
    """Few galaxies lie near Kewley's line, so very different hyperbolas make no error."""
    X, y = shared_table("classes/bpt_eco")
    X, is_under = (
        X[y != "star-forming"].to_numpy(),
        y[y != "star-forming"].to_numpy() == "composite",
    )
    a, b = np.linspace(0.01, 3, 300), np.linspace(X[is_under, 0].max() + 1e-3, 1.5, 300)
    gaps = X[:, 0] - b[:, None]
    c = np.where(gaps < 0, X[:, 1] - a[:, None, None] / gaps, np.inf)
    room = (c[..., ~is_under].min(axis=2) - c[..., is_under].max(axis=2)).clip(0).sum(axis=1)
    expected = a[np.searchsorted(room.cumsum() / room.sum(), [0.05, 0.95])]
    doubt = hotpot.fit(X, is_under, "y = a/(x - b) + c", domain="x < b").uncertainty()
    # The far end is a thin tail. Eight seeds of the sampler put it at 0.64 to 1.04, for 0.86.
    low, high = doubt.params["a"]
    assert low == pytest.approx(expected[0], rel=0.1)
    assert high == pytest.approx(expected[1], rel=0.3)
