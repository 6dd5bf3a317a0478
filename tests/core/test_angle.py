import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from hotpot_core import Boundary, FormulaError
from hotpot_core.angle import Points, best_angle, bins
from hotpot_core.angle.rings import DOUBTFUL, polar_angle, tabulate
from hotpot_core.angle.sweep import events
from hotpot_core.angle.track import trace
from hotpot_core.discovery import as_boundary
from hotpot_core.placing import Placement, placed
from support import CURVES, brute_force, is_below

SHAPES = [
    *CURVES,
    *("sin(30*x)/2", "x^3 - x + 0.2", "-1", "abs(x) - 0.5", "exp(3*x) - 2", "cbrt(x)"),
    *("20*x^2 - 1", "tanh(300*x)"),
    Boundary("pole", "0.1/(x - 0.3) + 0.5", domain="x < 0.3"),
    Boundary("slow pole", "0.01*ln(x + 0.2)", domain="x > -0.2"),
]
LAYOUTS = {
    "uniform": lambda random, n: random.uniform(-1, 1, (n, 2)),
    "integer grid": lambda random, n: random.integers(-2, 3, (n, 2)) * 1.0,
    "duplicates": lambda random, n: random.normal(size=(n, 2))[random.integers(0, n // 4 + 1, n)],
    "heavy tails": lambda random, n: random.standard_cauchy((n, 2)),
    "centre": lambda random, n: np.vstack([[0, 0], random.uniform(-1, 1, (n - 1, 2))]),
    "outlier": lambda random, n: np.vstack([[1e9, 3], random.uniform(-1, 1, (n - 1, 2))]),
    "far cluster": lambda random, n: 0.7 + 1e-5 * random.normal(size=(n, 2)),
}


@st.composite
def curves(draw):
    if draw(st.booleans()):
        return as_boundary(draw(st.sampled_from(SHAPES)))
    a, b, c, d = np.random.default_rng(draw(st.integers(0, 999))).uniform(-1, 1, 4)
    return lambda x: a * np.sin(12 * b * x) + c * np.abs(x - d) + d / 2


@st.composite
def conditions(draw):
    """Discs, slabs, wedges and waves, joined so that there are holes, corners and islands."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    forms = [
        "(x - {})^2 + (y - {})^2 < {}^2",
        "(x - {})^2 + 400*(y - {})^2 <= {}^2",
        "y > {}*x + {}*{}",
        "abs(x - {}) + abs(y - {}) > abs({})",
        "sin(20*{}*x) + cos(9*{}*y) < {}",
        "max(abs(x - {}), abs(y - {})) < abs({})/9",
    ]
    parts = [
        f.format(*(f"({c:.3f})" for c in random.uniform(-1, 1, 3))) for f in random.choice(forms, 3)
    ]
    joins = [
        "{}",
        "{} and {}",
        "{} or {}",
        "({} or {}) and not {}",
        "yinyang",
        "ellipse",
        "0.2 < x^2 + y^2 < 0.7",
    ]
    try:
        return as_boundary(random.choice(joins).format(*parts))
    except FormulaError:
        reject()


def edge(shape):
    return (
        placed(shape, shape.defaults, Placement(), 1)
        if getattr(shape, "is_condition", False)
        else shape
    )


@st.composite
def problems(draw, sizes, curves=curves):
    random, n = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.sampled_from(sizes))
    X, curve = LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](random, n), draw(curves())
    planted = draw(st.sampled_from([0, 45, 90, -113.7]))
    noise = draw(st.sampled_from([0, 0.1, 0.5]))
    y = is_below(X, curve, planted) ^ (random.random(n) < noise)
    return X, y, curve, random.lognormal(size=n) if draw(st.booleans()) else np.ones(n)


def recount(X, y, curve, weights, choice):
    return ((is_below(X, curve, choice.angle) == choice.positive_is_inside) == y) @ weights


@settings(max_examples=250)
@given(problems([2, 3, 12, 60]) | problems([2, 12, 60], conditions))
def test_never_worse_than_brute_force(problem):
    X, y, curve, weights = problem
    choice = best_angle(Points(tuple(X.T), y, weights), edge(curve))
    assert -180 < choice.angle <= 180
    assert recount(*problem, choice) == pytest.approx(choice.correct)
    assert choice.correct >= brute_force(*problem) - 1e-9


@settings(max_examples=170)
@given(problems([2, 50, 3000, 25_000]) | problems([50, 3000], conditions), st.booleans())
def test_the_linear_path_agrees_with_the_plain_one(problem, is_weighted):
    X, y, curve, weights = problem
    points = Points(tuple(X.T), y, weights if is_weighted else None)
    plain, binned = (best_angle(points, edge(curve), binned=flag) for flag in (False, True))
    assert binned.correct == pytest.approx(plain.correct, abs=1e-6)
    assert binned.angle == pytest.approx(plain.angle, abs=1e-6)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_table_keeps_within_its_stated_error(shape):
    X = np.random.default_rng(0).uniform(-1, 1, (40_000, 2))
    points = Points(tuple(X.T), np.ones(len(X), bool))
    track = trace(as_boundary(shape), points.typical_radius, points.reach)
    rings = tabulate(points, track)
    row, psi, *_ = track.crossings(np.abs(points.plane))
    order = np.argsort(row, kind="stable")
    row, exact = row[order], (np.angle(points.plane)[row] - psi)[order]
    layer = np.arange(len(row)) - np.searchsorted(row, row)
    table = np.array(rings.bins_of(points))
    is_placed = table[0, row] < DOUBTFUL * rings.bins
    middles = rings.origins[layer] + (table[layer, row] + 0.5) * rings.bin_width
    assert is_placed.mean() > 0.5
    assert np.count_nonzero(table < rings.bins) == is_placed.sum()
    assert np.abs(middles - exact)[is_placed].max() <= rings.error


def test_the_linear_path_solves_few_rows():
    random, curve = np.random.default_rng(0), as_boundary("sigmoid")
    X = random.uniform(-1, 1, (200_000, 2))
    points = Points(tuple(X.T), is_below(X, curve, 20) ^ (random.random(len(X)) < 0.1))
    arcs = bins.contending_arcs(points, trace(curve, points.typical_radius, points.reach))
    assert len(arcs.points) < 0.01 * len(X)


def test_a_curve_that_only_just_misses_the_points():
    phi = np.random.default_rng(0).uniform(-3, 3, 5000)
    radii = np.linspace(0.1, 1, 5000)
    points = Points((radii * np.cos(phi), radii * np.sin(phi)), phi > 1)
    choice = best_angle(points, as_boundary("1.02"), reach=2, binned=True)
    assert choice.correct == max(points.class_weights)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_circles_through_the_tracks_own_nodes(shape):
    track = trace(as_boundary(shape), 1, 2)
    nodes = track.nodes[(track.radii > 0.01) & (track.radii < 2)][::7]
    circle, psi, *_ = track.crossings(np.abs(nodes))
    misses = np.full(len(nodes), np.inf)
    np.minimum.at(misses, circle, np.abs(psi - track.polar_angle(nodes)[circle]))
    assert np.mean(misses < 1e-6) > 0.99  # a node where the radius turns may only touch
    assert np.isfinite(psi).all()


def test_a_circle_may_meet_the_curve_twenty_times():
    points = Points((np.array([0.8]), np.array([0.0])), np.array([True]))
    curve = as_boundary("sin(20*x)")
    sides = is_below(np.array([[0.8, 0]]), curve, np.linspace(0, 360, 400_001)[:, None])
    found = events(points, trace(curve, 0.8, 0.8))
    assert len(found.angles) == np.count_nonzero(np.diff(sides, axis=0)) >= 20


def test_the_middle_of_the_widest_best_arc():
    # A line gets two of these three right on three arcs: 20, 140 and 20 degrees wide.
    phi = np.radians([0.0, 200.0, 40.0])
    points = Points((np.cos(phi), np.sin(phi)), np.ones(3, bool))
    assert best_angle(points, as_boundary("0"))[:2] == (pytest.approx(110), True)


def test_rows_exactly_on_the_curve_can_make_a_lone_angle_best():
    points = Points((np.array([1.0, -1, 0]), np.array([0.0, 0, 1])), np.array([True, True, False]))
    assert best_angle(points, as_boundary("0")) == (0, True, 3)


def test_the_quick_polar_angle_is_within_the_tables_allowance():
    x, y = np.random.default_rng(0).standard_cauchy((2, 200_000)).astype(np.float32)
    x[:4], y[:4] = (1, -1, 0, 0), (0, 0, 1, -1)
    assert np.abs(polar_angle(x, y) - np.arctan2(y, x, dtype=float)).max() < 1e-6
