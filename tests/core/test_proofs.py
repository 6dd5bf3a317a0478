import json
import sys
import time

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from hotpot_core import (
    Boundary,
    FormulaError,
    InputError,
    Param,
    budget,
    check_boundary,
    get_boundary,
)
from hotpot_core.gaps import find_gap
from hotpot_core.proofs import check
from support import SHAPES, shared_data


@pytest.mark.parametrize("name", SHAPES)
def test_shipped_curves_are_proved_for_all_parameter_values(name):
    curve, report = get_boundary(name), check_boundary(name)
    assert (report.continuous, report.symmetry) == (True, curve.symmetry)
    assert report.covers.startswith("all x")
    assert all(f"every {param} from" in report.covers for param in curve.params)


@pytest.mark.parametrize(
    ("formula", "continuous", "symmetry"),
    [
        ("abs(sin(5*x))", True, "even"),
        ("asinh(x) + x*cosh(x)", True, "odd"),
        ("ln(x + sqrt(x^2 + 1))", True, "odd"),
        ("(exp(x) - 1)/(exp(x) + 1)", True, "odd"),
        ("min(1, max(-1, 3*x))", True, "odd"),
        ("abs(x - 1) - abs(x + 1)", True, "odd"),
        ("Piecewise((sin(x)/x, x != 0), (1, True))", True, "even"),
        ("Piecewise((sin(x)/x, x != 0), (0, True))", False, "even"),
        ("Piecewise((1/x^2, x != 0), (0, True))", False, "even"),
        ("sign(x^2 - 2)*(x^2 - 2)", True, "even"),
        ("floor(x) + (x - floor(x))^2", True, "none"),
        ("x + 1e-40*abs(x)", True, "none"),
        ("1/(exp(x) - 2)", False, "none"),
        ("1/(x - cos(x))", False, "none"),
        ("1/(x^2 - x + 1)", True, "none"),
        ("Piecewise((exp(-1/(1 - x^2)), abs(x) < 1), (0, True))", True, "even"),
        ("Piecewise((exp(1/x), x != 0), (0, True))", False, "none"),
        ("Piecewise((x*ln(abs(x)), x != 0), (0, True))", True, "odd"),
        ("Piecewise((atan(1/x), x != 0), (0, True))", False, "odd"),
        ("Piecewise(((1 - cos(x))/x^2, x != 0), (0.5, True))", True, "even"),
        ("Piecewise((abs(x)^x, x != 0), (0, True))", False, "none"),
        ("atan(exp(x)) - pi/4", True, "odd"),
        ("tan(x)", False, "odd"),
        ("ln(abs(x))", False, "even"),
        ("sqrt(4 - x^2)", True, "even"),
        ("ln(x + 2)", False, "none"),
        ("abs(x)^0.123456789", True, "even"),
    ],
)
def test_verdicts(formula, continuous, symmetry):
    report = check_boundary(formula, interval=(-2, 2))
    assert (report.continuous, report.symmetry) == (continuous, symmetry), report


def test_outside_formulas():
    for case in json.loads(shared_data("curves.json").read_text()):
        report = check_boundary(case["formula"], interval=(-2, 2))
        assert (report.continuous, report.symmetry) == (case["continuous"], case["symmetry"])


@pytest.mark.parametrize(
    ("curve", "witness"),
    [
        ("sign(x)", "jumps by 2 at x = 0"),
        ("floor(x)", "jumps by 1 at x = -1"),
        ("tan(x)", "undefined at x = pi/2"),
        ("1/(x - 1000)", "undefined at x = 1000"),
        (Boundary("f", "1/(x^2 + k)", {"k": Param(1, (-1, 2))}), "when k = -1"),
        (Boundary("f", "Piecewise((x, x < 0), (k, True))", {"k": Param(0, (0, 1))}), "when k = 1"),
        (Boundary("f", "sin(x)/(x - a)", {"a": 3}), "undefined at x = 3"),
        (Boundary("f", "a/x", {"a": 0}), "undefined at x = 0"),
        (Boundary("f", "1/x", domain="x >= 0"), "undefined at x = 0"),
    ],
)
def test_witnesses(curve, witness):
    report = check_boundary(curve)
    assert report.continuous is False
    assert witness in report.continuity.reason


def test_a_domain_keeps_a_pole_out():
    report = check_boundary(Boundary("f", "a/(x - b) + c", domain="x < b"))
    assert (report.continuous, report.symmetry) == (True, "none")
    assert report.covers.startswith("x < b, every a")


def test_zero_may_claim_either_symmetry():
    assert check_boundary(Boundary("f", "0", symmetry="even")).symmetry == "even"


def test_evidence_is_not_proof():
    report = check_boundary("sign(x - cos(x))*(x - cos(x))", interval=(-2, 2))
    assert report.continuous is None
    assert "numerical evidence only" in report.continuity.reason


def test_a_proof_for_one_value_is_not_a_proof_for_all():
    # This has a pole only for k from 0.69 to 0.71.
    report = check_boundary(Boundary("f", "1/(x^2 + (k - 0.7)^2 - 0.0001)", {"k": (0, 3)}))
    assert report.continuous is not True


def test_the_report_shows_what_was_checked():
    assert "f(x) = 1\n" in str(check_boundary("x/x"))


def spin(*_):
    while True:
        (lambda: None)()


def test_a_check_that_cannot_finish_is_undecided(monkeypatch):
    monkeypatch.setattr(check, "continuity", spin)
    report = check_boundary("x", timeout=0.6)
    assert report.continuous is None
    assert "out of time" in report.continuity.reason
    assert "too much work" in check_boundary("x").continuity.reason


@pytest.mark.parametrize("formula", ["exp(exp(exp(exp(exp(x)))))", "2^(1e9*x)", "3^3^3^(x + 2)"])
def test_enormous_values_are_never_written_out(formula):
    report = check_boundary(f"{formula}*sign(x - 1)", interval=(-2, 2))
    assert report.continuous is not True
    assert "out of time" not in str(report)


def test_work_past_its_limit_is_stopped_and_a_profiler_is_put_back():
    before = sys.getprofile()
    with pytest.raises(budget.OutOfWork):
        budget.within(1000, 60, spin)
    assert sys.getprofile() is before


def test_a_tracer_such_as_coverage_sees_the_lines_of_limited_work():
    def work():
        return 1

    def trace(frame, event, _):
        seen.append((frame.f_code, event))
        return trace

    seen, before = [], sys.gettrace()
    sys.settrace(trace)
    try:
        budget.within(1000, 60, work)
    finally:
        sys.settrace(before)
    assert (work.__code__, "line") in seen


def test_verdicts_do_not_depend_on_how_busy_the_machine_is(monkeypatch):
    # A clock that runs twenty times too fast is a machine that is twenty times too slow.
    real = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: 20 * real())
    assert check_boundary("floor(x) + x/7").continuous is False


def test_a_bad_interval():
    with pytest.raises(InputError, match="low < high"):
        check_boundary("x", interval=(2, -2))


UNARY = ["abs", "sign", "sin", "cos", "tanh", "atan", "sqrt", "ln", "exp", "floor", "Heaviside"]
BINARY = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "max({}, {})"]
BINARY += ["Piecewise(({}, x < 0.5), ({}, True))", "Piecewise(({}, abs(x) < 1), ({}, True))"]
FORMULAS = st.recursive(
    st.sampled_from(["x", "x", "x^2", "x^3", "1", "0.5", "(x - 1)", "(2*x)"]),
    lambda inner: (
        st.builds("{}({})".format, st.sampled_from(UNARY), inner)
        | st.builds(str.format, st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=4,
)


def assert_not_contradicted(curve, report):
    grid = np.arange(-2048, 2049) / 1024
    y = curve(grid)
    if report.continuous:
        assert np.isfinite(y).all()
        # Close in on the steepest step: across a jump it would not shrink.
        for _ in range(5):
            index = np.abs(np.diff(curve(grid))).argmax()
            grid = np.linspace(grid[index], grid[index + 1], 200)
        assert np.ptp(curve(grid)) < 0.05 * (1 + np.abs(y).max())
    off_breaks = np.linspace(0.00123, 1.9987, 500)
    for verdict, parity in ((report.odd, -1), (report.even, 1)):
        if verdict.holds:
            np.testing.assert_allclose(curve(-off_breaks), parity * curve(off_breaks), atol=1e-9)


def verdicts_on(formulas, count, assert_sound, **options):
    """Check generated formulas, and return the share of each kind of verdict."""
    verdicts = []

    @settings(max_examples=count)
    @given(formulas)
    def check_one(formula):
        try:
            shape = Boundary("f", formula)
        except FormulaError:
            reject()
        assert_sound(shape, report := check_boundary(shape, **options))
        verdicts.append([report.continuous, report.odd.holds, report.even.holds])

    check_one()
    return {holds: np.mean(np.equal(verdicts, holds), axis=0) for holds in (True, False, None)}


def test_no_proof_is_contradicted_by_evaluation():
    shares = verdicts_on(FORMULAS, 200, assert_not_contradicted, interval=(-2, 2))
    assert min(*shares[True], *shares[False]) > 0.05
    assert max(shares[None]) < 0.15


SIDES = st.recursive(
    st.sampled_from(["x", "y", "x^2", "y^2", "x*y", "y^3", "1", "(x - 1)", "abs(x)"]),
    lambda inner: (
        st.builds("{}({})".format, st.sampled_from(UNARY), inner)
        | st.builds(str.format, st.sampled_from(BINARY[:5]), inner, inner)
    ),
    max_leaves=2,
)
CONDITIONS = st.recursive(
    st.builds("{} {} {}".format, SIDES, st.sampled_from(["<", "<=", ">", ">="]), SIDES),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({}) and ({})", "({}) or not ({})"]), inner, inner
    ),
    max_leaves=3,
)


def assert_plane_not_contradicted(shape, report):
    x, y = np.random.default_rng(0).uniform(-3, 3, (2, 3000))
    here, mirrored, turned = (
        shape.margin(a * x, b * y, {}) for a, b in ((1, 1), (-1, 1), (-1, -1))
    )
    if report.continuous:
        grid = np.arange(-24, 25) / 8
        on_grid = shape.margin(grid, grid[:, None], {})
        assert np.isfinite(on_grid).all()
        for nudge in (1e-12, -1e-12):
            np.testing.assert_allclose(
                shape.margin(grid + nudge, grid[:, None] + nudge, {}), on_grid, 1e-2, 1e-2
            )
    for verdict, there, is_same in ((report.even, mirrored, True), (report.odd, turned, False)):
        if verdict.holds:
            assert (((here >= 0) == (there >= 0)) == is_same)[~np.isnan(here + there)].all()


def test_no_proof_about_a_condition_is_contradicted_by_evaluation():
    shares = verdicts_on(CONDITIONS, 80, assert_plane_not_contradicted)
    assert min(*shares[True], *shares[False]) > 0.01
    assert max(shares[None]) < 0.2


@pytest.mark.parametrize(
    ("condition", "continuous", "symmetry"),
    [
        ("1 < x^2 + y^2 < 4", True, "even"),
        ("y > x^3", True, "odd"),
        ("x > a and y > b", True, "none"),
        ("sqrt(x^2 + y^2) < 1 or y > 2", True, "even"),
        ("y < sign(x*y)", False, "none"),
        ("x < 1/y", False, "odd"),
        ("y < ln(x)", False, "none"),
        ("x*max(0, abs(x) - 1) > 0", True, "none"),
    ],
)
def test_verdicts_on_conditions(condition, continuous, symmetry):
    report = check_boundary(condition)
    assert (report.continuous, report.symmetry) == (continuous, symmetry), report


@pytest.mark.parametrize(
    ("formula", "place"),
    [
        ("1e-12/(x - 0.123)", 0.123),
        ("1/(x - 0.123)^2", 0.123),
        ("sqrt(x + 0.3)", -0.3),
        ("x + sign(x - 0.4)/10", 0.4),
        (lambda x: 1 / (x - 0.123), 0.123),
        (lambda x: np.where(x < 0.4, x, x + 0.1), 0.4),
        ("1/(x^2 + 1e-12)", None),
        ("cbrt(x - 0.1)", None),
        ("Piecewise((sin(x)/x, x != 0), (1, True))", None),
        ("Piecewise((1/x, x > 1), (1, True))", None),
        (lambda x: np.tanh(1e4 * x), None),
        (np.cbrt, None),
    ],
)
def test_the_numerical_search_for_gaps(formula, place):
    gap = find_gap(Boundary("f", formula), {}, -2, 2)
    assert (gap and gap.place) == pytest.approx(place)
