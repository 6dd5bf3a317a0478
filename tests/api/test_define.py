import json

import numpy as np
import pandas as pd
import pytest

import hotpot
from support import blobs, shared_table

SHERVAIS = {"IAB": "y > 299.75*x", "MORB": "y > 119.9*x"}
BPT = {
    "star-forming": "x < 0.05 and y <= 0.61/(x - 0.05) + 1.3",
    "composite": "x < 0.47 and y <= 0.61/(x - 0.47) + 1.19",
}


@pytest.mark.parametrize(("name", "right"), [("basalt_ti_v", 407), ("basalt_ti_v_test", 100)])
def test_shervais_lines(name, right):
    result = hotpot.define(SHERVAIS, "OIB").evaluate(*shared_table(f"classes/{name}"))
    assert result.confusion.trace() == right


def test_kauffmanns_and_kewleys_lines():
    assert hotpot.define(BPT, "AGN").evaluate(*shared_table("classes/bpt_eco")).accuracy == 1


def test_it_prints_as_it_was_written():
    rule = hotpot.define(SHERVAIS, otherwise="OIB", features=("TiO2 (wt%)", "V"))
    assert rule.equation().splitlines() == [
        "IAB   if V > 299.75*`TiO2 (wt%)`",
        "MORB  if V > 119.9*`TiO2 (wt%)`",
        "OIB   otherwise",
    ]
    for text in (
        "x2 <= 0.1*x1 - 0.05",
        "((x1 - 3)/7)**2 + ((x2 + 1)/0.5)**2 < 1",
        "x1 > 1/3 or x2 > pi",
    ):
        assert (
            text in hotpot.define({"a": text.replace("x1", "x").replace("x2", "y")}, "b").equation()
        )


def test_the_first_region_that_holds_names_a_point():
    rule = hotpot.define([(1, "x < 0"), (2, "x <= 1"), (1, "y > 5")], 3, ("a", "b"))
    table = pd.DataFrame({"b": [0, 0, 0, 9, 5], "a": [-1, 0, 1, 2, 2]})
    assert rule.predict(table).tolist() == [1, 2, 2, 1, 3]


def test_it_is_scored_as_it_stands():
    X = np.random.default_rng(0).uniform(0, 1, (100, 2))
    rule, y = hotpot.define({"hi": "y > x"}, "lo"), np.where(X[:, 1] > X[:, 0], "hi", "lo")
    inverted = np.where(y == "hi", "lo", "hi")
    assert (rule.evaluate(X, y).accuracy, rule.evaluate(X, inverted).accuracy) == (1, 0)
    table = hotpot.compare(X, inverted, [rule, "y = x + 0.5", "line"])
    assert table["defined rule"].accuracy == 0
    assert table["y = x + 0.5"].accuracy < 0.7 < 0.95 < table["line"].accuracy


def test_it_has_learned_nothing(tmp_path):
    hotpot.define(BPT, "AGN", axes=("linear", "log"), name="BPT").save(tmp_path / "m.json")
    rule = hotpot.load(tmp_path / "m.json")
    assert str(rule).startswith("BPT\nstar-forming  if x1 < 0.05 and log10(x2) <= ")
    assert rule.predict([[-1, 1], [0.05, 0.1], [0, 10]]).tolist() == [*BPT, "AGN"]
    for ask in (lambda: rule.predict_proba([[0, 1]]), lambda: rule.accuracy, rule.uncertainty):
        with pytest.raises(hotpot.InputError, match="learned nothing"):
            ask()


@pytest.mark.parametrize(
    ("regions", "cause"),
    [
        ({"a": "y = 2*x"}, "which side is meant, as in 'y < 2\\*x'"),
        ({"a": "y > k*x"}, "no value for k"),
        ({"b": "y > x"}, "two different labels"),
        ("y > x", "regions must be like"),
        ({"a": "x^2 < -1"}, "is empty"),
    ],
)
def test_a_bad_definition(regions, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.define(regions, "b")


def test_a_point_where_it_is_undefined_is_named():
    with pytest.raises(hotpot.CurveError, match="undefined at row 1"):
        hotpot.define({"a": "y < ln(x)"}, "b").predict([[1, 1], [-1, 1]])


def test_the_commands(cli, tmp_path):
    X, y = blobs()
    table = pd.DataFrame({"kind": np.char.upper(y), "depth": X[:, 1], "length": X[:, 0]})
    table.to_csv(tmp_path / "t.csv", index=False)
    regions = ("a: x > 44", "b: y > 17")
    cli("define", *regions, "--otherwise", "c", "--features", "length", "depth", "-o", "mine.json")
    expected = hotpot.define({"a": "x > 44", "b": "y > 17"}, "c").evaluate(X, y, "b")
    result = json.loads(cli("evaluate", "mine.json", "t.csv", "--positive", "B", "--json").out)
    assert result.items() >= json.loads(json.dumps(expected.to_dict())).items()
    assert str(expected) in cli("evaluate", "mine.json", "t.csv", "--positive", "b").out
    assert cli("predict", "mine.json", "t.csv").out.startswith("kind,depth,length,prediction\n")
    table.assign(kind=y).to_csv(tmp_path / "t.csv", index=False)
    ranked = cli("compare", "t.csv", "--rule", "mine.json", "--boundary", "line").out
    assert f"{expected.accuracy:.3f}" in next(row for row in ranked.splitlines() if "mine" in row)
    table.replace("C", "d").to_csv(tmp_path / "t.csv", index=False)
    assert "holds 'd', which the model does not know" in cli("evaluate", "mine.json", "t.csv").err
