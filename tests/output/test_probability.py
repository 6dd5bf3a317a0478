"""The probability as a formula: exports equal predict_proba, and the printed one is near it."""

import re
from dataclasses import replace
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from engines import ENGINES, Job, require_compiles, require_renders

import hotpot
from awkward import BLURRED, blurred
from hotpot.data.applying import apply_to
from hotpot.learning.probabilities.calibration import Calibration, CumulativeOdds, Odds
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.output.export import export
from hotpot.output.export.probability import wanted_classes
from hotpot.output.export.reading import Exported
from hotpot.output.notation.probability import probability_latex, probability_text
from hotpot.rules import Frame, Region
from hotpot_core import Boundary
from support import blobs, clouds, demarcated

FIXTURES = Path(__file__).parents[1] / "fixtures"
LINK = Calibration((2.3456, 2.3456), (5.4321, 9.8765))


class Case(NamedTuple):
    odds: Any
    extent: Any
    #: Rows like the training rows.
    table: pd.DataFrame

    def export(self, to, **options):
        wanted = wanted_classes(self.odds, self.extent, options.pop("label", None))
        return export(to, Exported(self.odds.rule), wanted, **options).text

    @property
    def codes(self):
        rule = self.odds.rule
        if len(rule.classes) > 2:
            return list(range(len(rule.classes)))
        return [1 if rule.positive is None else rule.positive]

    def chances(self, table):
        return self.odds.probabilities(apply_to(self.odds.rule, table).coordinates)


def of_model(model, X):
    table = (
        X[list(model.columns)] if hasattr(X, "columns") else pd.DataFrame(X, columns=model.columns)
    )
    return Case(model.learned.odds(), model.usual_ranges, table)


def fitted(X, y, *shape, **options):
    return of_model(hotpot.fit(X, y, *shape, **options), X)


def relinked(case, **changes):
    links = tuple(replace(link, **changes) for link in case.odds.calibrations)
    return case._replace(odds=replace(case.odds, calibrations=links))


def by_hand(kind, regions, link=LINK):
    rule = hotpot.define({f"c{k}": "y > x" for k in range(len(regions))}, "a").rule
    odds = kind(replace(rule, regions=tuple(regions)), (link,) * len(regions))
    X = np.random.default_rng(0).uniform(-3, 3, (300, 2))
    return Case(odds, ((-3, 3), (-3, 3)), pd.DataFrame(X, columns=["x1", "x2"]))


def region(formula, values=(), **fields):
    return Region(Boundary("shape", formula), dict(values), **fields)


@cache
def cases():
    random, (X, y), found = np.random.default_rng(0), clouds(n=150), {}
    found["line"] = fitted(X, y, "line")
    found["first class"] = fitted(X, y, "y = a*x + b", positive=0, target="sensitivity >= 0.9")
    found["far from zero"] = fitted(X + np.array([1e9, 0]), y, "sigmoid")
    found["ellipse"] = fitted(X, y, "ellipse", axes=("log", "asinh"))
    found["corner"] = fitted(X, y, "y > a and y > b*x + c and x < d")
    found["turned domain"] = fitted(X, y, "ln(x)", domain="x > 0")
    found["sharp"] = relinked(found["line"], sharpness=(900.1, 900.1), ceilings=(5e3, 2e3))
    found["old link"] = relinked(found["line"], sharpness=(3.21, 4.56), is_asinh=True)
    X, y = demarcated(n=200)
    found["asymptote"] = fitted(X, y, "y = a/(x - b) + c", domain="x < b")
    for name in ("a parabola", "a turned parabola"):
        found[name] = fitted(*blurred(name, np.random.default_rng(0)), BLURRED[name].shape)
        assert found[name].odds.calibrations[0].noise
    X = random.uniform(0.2, 5, (300, 2))
    y = X[:, 1] * random.lognormal(0, 0.3, 300) > X[:, 0]
    for name, shape in (("ratio", "y = a*x^b"), ("negative ratio", "y > a*x - 1")):
        found[name] = relinked(fitted(X, y, shape), is_proportional=True, noise=None)
    X = random.normal(size=(400, 2))
    y = (X @ [[2, -2, 0, 0], [0, 0, 2, -2]] + random.gumbel(size=(400, 4))).argmax(axis=1)
    found["lines that meet"] = fitted(X, y, "line")
    assert isinstance(found["lines that meet"].odds, SoftmaxOdds)
    y = np.digitize(X @ [2, 1] + random.logistic(size=400), [-1, 1])
    found["fitted in order"] = fitted(X, y, "line", order=[2, 1, 0])
    assert isinstance(found["fitted in order"].odds, CumulativeOdds)
    found["steps"] = fitted(*blobs(4, n=30, spread=0.5), "y = a*x + b")
    found["turned steps"] = fitted(*blobs(3, n=30, spread=0.5), "sigmoid")
    table = pd.DataFrame(random.uniform(1, 9, (300, 3)), columns=["u", "z", "c"])
    table["sex"] = random.choice(["F", "M"], 300)
    y = table.z - table.u + table.c / 3 - (table.sex == "M") > random.logistic(size=300)
    plain = partial(fitted, table, y, features=("u", "z"))
    found["covariates"] = plain("y = a*x + b + k*ln(c) + d*sex", covariates=["c", "sex"])
    found["switch"] = plain(
        "(sex == 1 and y > a*x + b) or (sex == 0 and y > a*x + d)", covariates=["sex"]
    )
    found["ternary"] = plain(features=("u", "z", "c"), axes="ternary")
    found["computed"] = plain(features=("u - c", "z/c"), axes=("asinh:5", "log"))
    for path in sorted(FIXTURES.glob("model-v[12]*.json")):
        model = hotpot.load(path)
        found[path.stem] = of_model(
            model, random.uniform(*np.transpose(model.usual_ranges), (300, 2))
        )
    noisy = replace(LINK, noise=(0.31, 0.72))
    found["steep noise"] = by_hand(Odds, [region("0.7*exp(1.3*x) - 1")], noisy)
    found["root noise"] = by_hand(Odds, [region("y^2 < sqrt(x^2 + y^2) + x", scales=(1.7,))], noisy)
    gaps = region("x > 0 and y < ln(x)", scales=(1.234, 0.567))
    found["gaps"] = by_hand(Odds, [gaps])
    found["outside gaps"] = by_hand(Odds, [replace(gaps, is_inside=False)])
    found["gap in a step"] = by_hand(Odds, [region("x < -1"), region("y < sqrt(x + 2)")])
    lines = [region("y < 0.4321*x + b", {"b": b}) for b in (-1.2345, 0.1234, 1.4567)]
    found["ordered"] = by_hand(CumulativeOdds, lines)
    frames = [Frame((0.1234, at), (0.8123, 0.6123), (-0.6123, 0.8123)) for at in (-1.123, 1.234)]
    found["ordered curves"] = by_hand(CumulativeOdds, [region("tanh(x)", frame=f) for f in frames])
    found["ordered, crossing"] = by_hand(CumulativeOdds, [region("a*x", {"a": a}) for a in (1, 2)])
    return found


@cache
def trials():
    """Return for each case rows near, far and incomplete, and their probabilities."""
    random, found = np.random.default_rng(1), {}
    for name, case in cases().items():
        table = case.table[:36].astype({c: object for c in case.table if c == "sex"})
        numbers = table.select_dtypes("number").columns
        far = random.normal(size=(18, len(numbers))) * np.repeat([3, 300, 1e5], 6)[:, None]
        table.loc[18:, numbers] = table[numbers].mean().values + table[numbers].std().values * far
        table.loc[0, numbers], table.loc[1, numbers[0]] = 0, 0
        table.iloc[2, 0] = table.iloc[3, -1] = np.nan
        expected = np.full((len(table), len(case.codes)), np.nan)
        for row in range(len(table)):
            try:
                expected[row] = case.chances(table[row : row + 1])[0, case.codes]
            except hotpot.InputError:
                continue
        found[name] = table, expected
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_an_export_equals_predict_proba(engine, tmp_path):
    jobs = [Job(case.export, trials()[name][0]) for name, case in cases().items()]
    for name, got in zip(cases(), ENGINES[engine](tmp_path, jobs), strict=True):
        expected = trials()[name][1]
        assert 0 < np.isnan(expected).mean() < 0.6
        # A workbook is written with 16 digits, which is not all that 1e9 + 0.1 has.
        allowed = 1e-6 if (engine, name) == ("spreadsheet", "far from zero") else 1e-9
        got = np.array(got, float)
        np.testing.assert_allclose(got, expected, rtol=0, atol=allowed, err_msg=name)


def evaluated(text, row):
    """Work a printed formula out as a reader would, from its last line up."""

    def defined(function):
        return lambda *values: reduce(function, values)

    names = {"ln": np.log, "asinh": np.arcsinh, "min": defined(np.fmin), "max": defined(np.fmax)}
    names |= {name: getattr(np, name) for name in ("exp", "sqrt", "tanh", "log10", "abs", "sign")}
    names |= row
    if "percentages" in text:
        names |= {name: 100 * value / sum(row.values()) for name, value in row.items()}
    chances = []
    for name, formula in reversed(re.findall(r"^(?:where)? *(P\(.*?\)|\w+) = (.*)", text, re.M)):
        if words := re.fullmatch(r"1 if (\w+) and 0 if \w+", formula):
            names[name] = float(row[name] == words[1])
        elif name.startswith("P("):
            chances.insert(0, eval(compiled(formula), names))
        else:
            names[name] = np.float64(eval(compiled(formula), names))
    return chances


@cache
def compiled(formula):
    return compile(formula, "formula", "eval")


def test_the_printed_formula_is_within_a_thousandth():
    random = np.random.default_rng(2)
    for name, case in cases().items():
        text, table = probability_text(case.odds, case.extent), case.table
        if name not in ("ternary", "computed"):  # whose extent is not that of their columns
            table = table.sample(1000, replace=True, random_state=0)
            table.iloc[:, :2] = random.uniform(*np.transpose(case.extent), (1000, 2))
        with np.errstate(all="ignore"):
            got = [evaluated(text, row) for row in table.to_dict("records")]
        assert np.abs(got - case.chances(table)[:, case.codes]).max() < 0.001, text
        if name not in ("far from zero", "turned domain"):  # whose edge hugs the pole of ln(x)
            assert not re.search(r"[1-9]\d{8}", text.replace(".", "")), text


def test_a_line_is_short_enough_for_a_paper():
    X, y = clouds(n=150)
    model = hotpot.fit(
        {"p": X[:, 0], "q": X[:, 1]}, np.where(y, "ill", "well"), "line", positive="ill"
    )
    lines = model.equation(probability=True).splitlines()
    assert lines[0] == "P(ill) = 1/(1 + exp(-L))"
    assert lines[1].startswith("where L = z/sqrt(1 + (z/")
    assert len(lines) <= 4
    assert re.fullmatch(r" +z = -?[\d.]+\*p [+-] [\d.]+\*q [+-] [\d.]+", lines[-1])
    assert r"\,\alpha" in model.latex({"p": r"\alpha"}, probability=True)
    for to in ("python", "r", "sql", "excel"):
        assert "probability of ill." in model.export(to, probability=True).splitlines()[0]


def test_the_latex_compiles(tmp_path):
    texts = [probability_latex(case.odds, case.extent) for case in cases().values()]
    pasted = cases()["steps"].export("latex")
    require_compiles([pasted, *(rf"\[{text}\]" for text in texts)], tmp_path)
    require_renders([pasted, *texts])


@pytest.mark.parametrize("name", ["line", "steps", "lines that meet", "ordered"])
def test_one_class_can_be_chosen(name, tmp_path):
    case = cases()[name]
    jobs = [Job(partial(case.export, label=each), case.table) for each in case.odds.rule.classes]
    got = np.hstack(list(ENGINES["sqlite"](tmp_path, jobs)))
    assert got == pytest.approx(case.chances(case.table), abs=1e-9)


def test_the_command(cli):
    X, y = blobs(3, n=20)
    model = hotpot.fit(X, np.unique(y, return_inverse=True)[1], "line")
    model.save("m.json")
    written = cli("export", "m.json", "--to", "python", "--probability", "--class", "0").out
    exec(written, names := {})
    assert names["predict_proba"](*X.T) == pytest.approx(model.predict_proba(X)[:, 0], abs=1e-9)
    assert model.equation(probability=True) in cli("report", "m.json", "--probability").out
    assert "add --probability" in cli("export", "m.json", "--to", "r", "--class", "0").err


def test_refusals():
    model = hotpot.fit(*blobs(7, n=12), "sigmoid")
    for to, options, cause in [
        ("gatingml", {"probability": True}, "contour"),
        ("r", {"probability": True, "label": "nobody"}, "The class"),
        ("r", {"probability": True, "dialect": "sqlite"}, "no option"),
        ("r", {"label": model.classes[0]}, "probability=True"),
        ("excel", {"probability": True}, "Excel takes"),
    ]:
        with pytest.raises(hotpot.InputError, match=cause):
            model.export(to, **options)
