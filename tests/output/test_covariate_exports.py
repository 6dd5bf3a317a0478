"""Covariates in all that is written down. Exports run in their real engines."""

from functools import cache
from html import unescape

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from engines import ENGINES, Job, require_compiles, require_renders

import hotpot

AWKWARD_NAME, AWKWARD_WORDS = 'O\'Brien "a" `b`', ('<non-"smoker">', "it's 5%\\ é")
SEXES = {"sex": ("F", "M")}


@cache
def patients():
    random, n = np.random.default_rng(0), 300
    table = pd.DataFrame(random.normal(size=(n, 2)), columns=["p", "q"])
    table["age"], table["sex"] = random.integers(20, 80, n) * 1.0, random.choice(["F", "M"], n)
    margin = table.q - 0.5 * table.p - 0.02 * (table.age - 50) + 0.5 * (table.sex == "M")
    return table.assign(state=np.where(3 * margin > random.logistic(size=n), "ill", "well"))


@cache
def fitted(formula="y = a*x + b + c*age + d*sex"):
    covariates = [name for name in ("age", "sex") if name in formula]
    return hotpot.fit(patients(), "state", formula, features=("p", "q"), covariates=covariates)


def models():
    def defined(condition, features=("p", "q"), covariates=("age",), **options):
        return hotpot.define({"in": condition}, "out", features, covariates=covariates, **options)

    switched = fitted("(sex == 1 and y > a*x + b) or (sex == 0 and y > a*x + c)")
    yield from (fitted(), fitted().contour(0.8), switched, switched.contour(0.2))
    yield fitted().with_columns({"age": "Age (y)", "sex": AWKWARD_NAME})
    yield defined("y > x*sex", covariates={"sex": AWKWARD_WORDS})
    yield defined("y > x and sex != 1", covariates={"sex": ("None", "Some")})
    yield defined("(age < 50 and y > x) or (age >= 60 and y < x) or age == 55")
    yield defined("y > ln(age - 40) - 3 and x > -1")
    yield defined("y > x + age/100", ("50*p/age", "q + age/50 - p"))
    yield defined("y > x + sex", ("p + sex", "q"), SEXES)
    yield defined(
        "y > 2*x + age/9 - 9*sex", ("p^2", "q^2", "age/50"), {"age": None, **SEXES}, axes="ternary"
    )


@cache
def cases():
    """Return models, each with rows and its verdicts on them; None where it has none."""
    found = []
    for model in models():
        table = patients()[:40].copy()
        table.loc[:5, "age"] = [50, 60, 55, 40, np.nan, 49.999999]
        for each in model.rule.plane.covariates:
            if each.levels:
                words = [each.levels[int(sex == "M")] for sex in table.sex]
                words[6:10] = None, "other", each.levels[0].swapcase(), each.levels[1] + " "
                table["sex"] = table[each.name] = pd.Series(words, dtype=object)
        table = table.assign(**{"Age (y)": table.age})[list(model.columns)]
        found.append((model, table, [verdict(model, table[n : n + 1]) for n in range(40)]))
    return found


def verdict(model, row):
    try:
        return model.predict(row).item()
    except hotpot.InputError:
        return None


@pytest.mark.parametrize("engine", ENGINES)
def test_an_export_agrees_with_predict(engine, tmp_path):
    jobs = [Job(model.export, table) for model, table, _ in cases()]
    for got, (model, _, expected) in zip(ENGINES[engine](tmp_path, jobs), cases(), strict=True):
        assert len(set(expected)) == 3
        assert [label for (label,) in got] == expected, model


def test_the_expression_is_positive_where_the_region_holds():
    for model, table, expected in cases():
        [step], numbers = model.steps, table.copy()
        for each in model.rule.plane.covariates:
            if each.levels:
                numbers[each.name] = 1.0 * (table[each.name] == each.levels[1])
        function = sp.lambdify(list(map(sp.Symbol, model.columns)), step.expr, dummify=True)
        for row, label in zip(numbers.values[10:], expected[10:], strict=True):
            with np.errstate(invalid="ignore"):
                value = function(*row)
            if label and not np.isnan(value):
                assert (value > 0) == (label == step.label), model


def test_a_saved_model_writes_the_same(tmp_path):
    for model, _, _ in cases():
        model.save(tmp_path / "m.json")
        loaded = hotpot.load(tmp_path / "m.json")
        assert loaded.report() == model.report()
        assert loaded.export("sql") == model.export("sql")


def test_the_readable_forms_say_what_the_words_count_as(tmp_path):
    model = fitted()
    assert model.equation().endswith("\nwhere sex = 1 if M and 0 if F")
    latex = model.latex({"sex": "S", "age": r"\tau"})
    assert r"S &= 1\text{ if }\text{M}\text{ and }0\text{ if }\text{F}" in latex
    assert latex == model.latex([r"\text{p}", r"\text{q}", r"\tau", "S"])
    html = cases()[5][0].html()
    assert "<non" not in html
    assert f"0 if {AWKWARD_WORDS[0]}" in unescape(html)
    texts = [model.export("latex") for model, _, _ in cases()]
    require_compiles([*texts, model.uncertainty().latex()], tmp_path)
    require_renders(texts)


def test_a_contour_has_its_constants_first_and_keeps_its_switches():
    line, switched = cases()[1][0], cases()[3][0]
    assert "*age" in line.equation()
    assert "age*" not in line.equation()
    assert "sex != 1 or" in switched.equation()
    chances = cases()[2][0].predict_proba(patients())[:, 1]
    assert np.array_equal(switched.predict(patients()) == "well", chances > 0.2)


def test_a_gate_cannot_have_a_covariate():
    with pytest.raises(hotpot.CurveError, match=r"cannot move with 'age'.*a value in place"):
        fitted().export("gatingml")
