import math
import pickle

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from hotpot_core import Boundary, CurveError, FormulaError, Param, x
from hotpot_core.formula import parse_formula, write_formula


@pytest.mark.parametrize(
    ("text", "at_two"),
    [
        ("y = x^2", 4),
        ("f(x) = x²", 4),
        ("-x^2", -4),
        ("2^3^x", 512),
        ("x^-1", 0.5),
        ("x^½ + ⅓", 2**0.5 + 1 / 3),
        ("e^x", math.exp(2)),
        ("e^-x", math.exp(-2)),
        ("ln(x) + log(x)", 2 * math.log(2)),
        ("log10(x)", math.log10(2)),
        ("log(8, x)", 3),
        ("arctan(x)", math.atan(2)),
        ("3 − x × π", 3 - 2 * math.pi),
        ("1/2*x", 1),
        ("SQRT(x)", math.sqrt(2)),
        ("cbrt(-4*x)", -2),
        ("(x/3)^0.123456789", (2 / 3) ** 0.123456789),
        ("tan(x + pi/2)", math.tan(2 + math.pi / 2)),
        ("Mod(x, 0.75)", 0.5),
        ("Piecewise((1, 0 < x <= 2), (5, True))", 1),
        ("Piecewise((1, (x < 0) | (x > 3)), (5, True))", 5),
        ("exp(1000*x)/(1 + exp(1000*x))", 1),
    ],
)
def test_formulas_as_people_type_them(text, at_two):
    assert Boundary("f", text)(2) == pytest.approx(at_two)


def test_free_names_become_parameters():
    curve = Boundary("f", "E*x + N + beta + gamma*I + S + lambda + x0")
    assert set(curve.params) == {"E", "N", "beta", "gamma", "I", "S", "lambda", "x0"}
    assert curve(2, E=10) == 26


def test_a_declared_name_is_a_parameter_whatever_it_looks_like():
    assert Boundary("f", "d*x + e + kx", params={"e": 5, "kx": 10})(0) == 15


def test_decimals_are_exact():
    assert parse_formula("0.1 + 0.2 - 0.3") == 0


@pytest.mark.parametrize(
    ("text", "place", "fix"),
    [
        ("2x", 2, "2*x"),
        ("1 + sinn(x)", 5, "Did you mean 'sin'"),
        ("a(x + 1)", 1, "a*(...)"),
        ("a*x^2 + bx", 9, "b*x"),
        ("sin x", 1, "sin(x)"),
        ("0,5*x", 2, "0.5"),
        ("|x|", 1, "abs(x)"),
        ("(x + 1", 7, "')'"),
        ("x +", 4, "ends too soon"),
        ("a*t + b", 1, "must be called x"),
        ("t^2", 1, "must be called x"),
        ("max(1, ln(-2*x^2))", 1, "real"),
        ("x + y", 5, "y = "),
        ("d*x + e", 7, "exp(1)"),
        ("x/0", 2, "finite"),
        ("sqrt(-2)*x", 1, "real"),
        ("x.real", 2, "does not belong"),
    ],
)
def test_a_mistake_shows_its_place_and_fix(text, place, fix):
    with pytest.raises(FormulaError) as caught:
        parse_formula(text)
    message, _, pointer = str(caught.value).splitlines()
    assert fix in message
    assert pointer.index("^") - 4 == place - 1


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9",
        "1e999999999",
        "exp(10**9*log(9))",
        "e^(x + 10^9*ln(9))",
        "exp(exp(exp(exp(9))))",
        "((x^999)^999)^999",
        "(9*x)^999",
        "(" * 40 + "x" + ")" * 40,
        "-" * 500 + "x",
        "x+" * 1500 + "x",
    ],
)
def test_limits(text):
    with pytest.raises(FormulaError, match="limit"):
        parse_formula(text)


def test_text_is_never_executed(tmp_path):
    witness = tmp_path / "ran"
    with pytest.raises(FormulaError):
        parse_formula(f"x + __import__('pathlib').Path({str(witness)!r}).touch()")
    assert not witness.exists()


TOKENS = [*"xae20(())+-*/^,<&~=²", "0.5", "sin(", "max(", "Piecewise(("]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(TOKENS), max_size=9))
def test_any_text_is_read_faithfully_or_refused_clearly(tokens):
    try:
        expr = parse_formula(" ".join(tokens))
    except FormulaError:
        return
    again = parse_formula(write_formula(expr))
    assert again == expr or sp.expand(again - expr) == 0


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("x^2 + y^2 <= 1", (1, 0), (1, 0.1)),
        ("x^2 + y^2 < 1", (0.9, 0), (1, 0)),
        ("x > 1 and not y >= 2", (2, 1), (2, 2)),
        ("not (x > 1 or y > 1)", (1, 1), (0, 2)),
        ("0 < x ≤ 1", (1, 9), (0, 9)),
        ("x < 0 or x > 1 and y > 0", (-1, -1), (2, -1)),
        ("y >= 0.1*x", (30, 3), (30, 2.99)),
        ("x <= 0 or y < ln(x)", (-1, 5), (1, 5)),
    ],
)
def test_conditions_mean_what_they_say(text, inside, outside):
    shape = Boundary("f", text)
    for twin in (shape, Boundary("f", shape.expr)):
        assert twin(*np.transpose([inside, outside])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x^2 + y^2 < -1", "is empty"),
        ("x^2 >= 0", "covers the plane"),
        ("y == 2*x", "no area"),
        ("y = x < 1", "either an equation"),
        ("a < b", "x and y"),
        ("y > 2*X", "lower case"),
        ("x > by", "b\\*y"),
        ("x^2 + y^2 = 1", "condition such as"),
        ("a½*x", "cannot be part of a name"),
        ("2*xⁿ + x", "cannot be part of a name"),
    ],
)
def test_what_is_no_shape_is_explained(text, cause):
    with pytest.raises(FormulaError, match=cause):
        parse_formula(text)


def test_a_pole_is_undefined_and_not_infinite():
    assert np.isnan(
        [Boundary("f", text)(0) for text in ("1/x", "ln(x)", "atan(1/x)", "x^-0.5")]
    ).all()


def test_a_sympy_expression_with_any_kind_of_x():
    plain, big_e = sp.symbols("x E")
    curve = Boundary("f", big_e * sp.tanh(plain) + 0.1 + sp.E)
    assert curve.expr == sp.Symbol("E", real=True) * sp.tanh(x) + sp.Rational(1, 10) + sp.E


def test_evaluation_gives_floats_of_the_right_shape():
    assert Boundary("f", "3")(np.zeros((2, 4))).shape == (2, 4)
    assert Boundary("f", "x^5")(np.array([10**5])) == 1e25


@pytest.mark.parametrize(
    ("formula", "domain", "beyond", "value"),
    [
        ("1/(x - 1)", "x < 1", 1, -math.inf),
        ("-1/(x - 1)^2", "x < 1", 5, -math.inf),
        ("1/(x - 1)", "x > 1", 0, math.inf),
        ("ln(x)/1000", "x > 0", -1, -math.inf),
        ("tan(x)", "-pi/2 < x < pi/2", 2, math.inf),
        ("exp(1/x)", "x > 0", -1, math.inf),
        ("exp(-1/x)", "x > 0", -1, 0),
        ("sqrt(1 - x^2)", "abs(x) <= 1", -7, 0),
        ("sin(x)/x", "x > 0", 0, 1),
        ("x^2", "x > 1 and x < 3", 10, 9),
    ],
)
def test_beyond_its_domain_a_curve_keeps_its_edge_value(formula, domain, beyond, value):
    assert Boundary("f", formula, domain=domain)(beyond) == value


@pytest.mark.parametrize("domain", ["x != 0", "x < 0 or x > 1", "x^2 < 1", "1 < 2", "x"])
def test_a_domain_is_one_interval(domain):
    with pytest.raises(FormulaError):
        Boundary("f", "x", domain=domain)


def test_settings_fix_and_bound():
    curve = Boundary("f", "a*x + b + c", params={"a": 0.2, "b": (2, 4), "c": (None, -3)})
    assert curve.params["a"] == Param(0.2, fixed=True)
    assert curve.params["b"] == Param(3, (2, 4))
    assert curve.params["c"].value < -3
    assert pickle.loads(pickle.dumps(curve)) == curve


@pytest.mark.parametrize("params", [{"z": 1}, {"a": (2, 1)}, {"a": "one"}, {"a": math.nan}])
def test_bad_settings(params):
    with pytest.raises(CurveError, match="arameter"):
        Boundary("f", "a*x", params=params)


def test_notebook_display():
    assert r"\frac{x}{k}" in Boundary("f", "tanh(x/k)")._repr_latex_()
