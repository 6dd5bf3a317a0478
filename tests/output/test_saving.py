import json
import os

import numpy as np
import pytest

import hotpot
from hotpot_core import discovery
from support import DIAGRAMS, ROOT, SHAPES, blobs, clouds, demarcated, star

X, Y = clouds()
FIXTURES = ROOT / "tests" / "fixtures"
VERSION_1, VERSION_2 = FIXTURES / "model-v1.json", FIXTURES / "model-v2.json"


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("labels", [("身長", "b"), (99, 100), (False, True), (0.5, 1.0)])
def test_a_saved_model_is_whole_without_its_plugin(tmp_path, monkeypatch, name, labels):
    model = hotpot.fit(X, np.take(labels, Y), name, axes=("log", "linear"))
    model.save(tmp_path / "a.json")
    monkeypatch.setattr(discovery, "registry", None)
    twin = hotpot.load(tmp_path / "a.json")
    assert twin.boundary == model.boundary
    assert twin.predict(X).dtype == model.predict().dtype
    assert np.array_equal(twin.predict_proba(X * 1.1), model.predict_proba(X * 1.1))
    assert (twin.report(), twin.export("sql")) == (model.report(), model.export("sql"))
    twin.save(tmp_path / "b.json")
    assert (tmp_path / "b.json").read_bytes() == (tmp_path / "a.json").read_bytes()


def test_no_training_rows_are_saved(tmp_path):
    hotpot.fit(X, Y).save(tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert not any(repr(a) in text and repr(b) in text for a, b in X.tolist())
    with pytest.raises(hotpot.InputError, match="no training rows"):
        hotpot.load(tmp_path / "m.json").predict()


def test_version_1_still_opens():
    model, (points, y) = hotpot.load(VERSION_1), demarcated()
    assert np.array_equal(model.predict(points), y)
    assert model.equation().splitlines() == json.loads(VERSION_1.read_text())["equation"]
    assert (model.features, model.rows, model.accuracy) == (("NII", "OIII"), 800, 1)
    assert model.predict_proba([[-0.5, 0.1]])[0, 1] == pytest.approx(0.982975, abs=1e-6)


def test_a_turned_model_of_version_1_gives_what_it_gave():
    model = hotpot.load(FIXTURES / "model-v1-turned.json")
    chances = [0.9780816453762118, 0.9826595858175545, 0.04242195810673977, 0.774571837946003]
    assert model.predict_proba(X[:4])[:, 1] == pytest.approx(chances, abs=1e-12)
    assert (model.predict(X) == "high").sum() == 173
    assert (model.accuracy, model.angle) == pytest.approx((0.925, -1.36576576))


@pytest.mark.parametrize("name", ["model-v1.json", "model-v1-turned.json", "model-v2.json"])
def test_a_released_file_can_be_saved_again(tmp_path, name):
    (model := hotpot.load(FIXTURES / name)).save(tmp_path / "m.json")
    assert hotpot.load(tmp_path / "m.json").report() == model.report()


def test_version_2_opens_whole():
    model, (points, y) = hotpot.load(FIXTURES / "model-v2.json"), blobs(3)
    saved = json.loads((FIXTURES / "model-v2.json").read_text())
    assert model.equation().splitlines() == saved["equation"]
    assert model.evaluate(points, y).accuracy == model.accuracy
    assert model.predict_proba(points[:1])[0] == pytest.approx(
        [0.96433972, 0.019347649, 0.016312631]
    )
    assert model.uncertainty().steps[0].params["a"] == pytest.approx((-0.024826709, -0.012036139))


def test_version_3_opens_whole():
    model, (points, y) = hotpot.load(FIXTURES / "model-v3.json"), clouds()
    table = {"a": points[:, 0] - 1, "b": np.ones(len(y)), "c": points[:, 1]}
    saved = json.loads((FIXTURES / "model-v3.json").read_text())
    assert model.equation().splitlines() == saved["equation"]
    assert model.evaluate(table, y).accuracy == model.accuracy
    assert model.predict_proba(table)[0, 1] == pytest.approx(0.0740084056)
    assert model.uncertainty().params["a"] == pytest.approx((3.07643892, 3.90679134))


@pytest.mark.parametrize("name", DIAGRAMS)
def test_a_saved_diagram_is_whole_without_its_plugin(tmp_path, monkeypatch, name):
    (diagram := hotpot.get_diagram(name)).save(tmp_path / "m.json")
    monkeypatch.setattr(discovery, "registry", None)
    twin = hotpot.load(tmp_path / "m.json")
    assert (str(twin), twin.export("sql")) == (str(diagram), diagram.export("sql"))
    assert twin.presentation == diagram.presentation


def test_a_diagram_of_version_3_opens_whole():
    model, points = hotpot.load(FIXTURES / "model-v3-diagram.json"), np.mgrid[35:81, 0:17]
    saved = json.loads((FIXTURES / "model-v3-diagram.json").read_text(encoding="utf-8"))
    assert model.equation().splitlines() == saved["equation"]
    assert model.citation.startswith("Le Bas, Le Maitre")
    about = model.record().presentation
    assert (about.frame, about.extent, about.names_fields) == (((35, 80), (0, 16)), None, True)
    assert about.labels == ("SiO₂ (wt%)", "Na₂O + K₂O (wt%)")
    assert "SiO2, Na2O, K2O in wt%" in str(model)
    assert saved["about"]["conditions"] in str(model)
    rocks = {"SiO2": points[0].ravel(), "Na2O + K2O": points[1].ravel()}
    # The installed diagram has moved one edge since then, and the saved one keeps its own.
    then, now = model.predict(rocks), hotpot.get_diagram("tas").as_is().predict(rocks)
    assert set(zip(then[then != now], now[then != now], strict=True)) == {("foidite", "phonolite")}
    assert rocks["Na2O + K2O"][then != now].min() > 14


def test_a_contour_of_version_3_opens_whole():
    model = hotpot.load(FIXTURES / "model-v3-contour.json")
    assert str(model) == "80% True\nTrue   if x2 > 0.03234*x1 + 15.69\nFalse  otherwise"
    assert model.predict(X).sum() == 135
    about = model.record().presentation
    assert (about.frame, about.names_fields) == (None, False)
    assert np.array_equal(about.extent, np.column_stack([X.min(axis=0), X.max(axis=0)]))


@pytest.mark.parametrize(
    "name", ["model-v3.json", "model-v3-diagram.json", "model-v3-contour.json"]
)
def test_the_present_version_makes_a_round_trip(tmp_path, name):
    (model := hotpot.load(FIXTURES / name)).save(tmp_path / "a.json")
    (twin := hotpot.load(tmp_path / "a.json")).save(tmp_path / "b.json")
    assert json.loads((tmp_path / "a.json").read_bytes())["version"] == 5
    assert (tmp_path / "b.json").read_bytes() == (tmp_path / "a.json").read_bytes()
    assert (twin.report(), twin.export("sql")) == (model.report(), model.export("sql"))
    assert twin.record().presentation == model.record().presentation


def test_the_largest_rule_that_can_be_defined_saves_and_loads(tmp_path):
    # Three parts with every digit, in exponent notation, take the most room.
    ring = np.column_stack([star(500, 0), np.zeros(500)])
    regions = {k: (ring + np.array([7 * k + 4, 4, 1])) * np.pi * 1e-100 for k in range(200)}
    hotpot.define(regions, -1, axes="ternary").save(tmp_path / "m.json")
    twin = hotpot.load(tmp_path / "m.json")
    assert twin.predict([[4, 4, 1], [1, 1, 99]]).tolist() == [0, -1]
    assert len(twin.steps) == 200


def test_an_odd_label_is_saved_or_clearly_refused(tmp_path):
    hotpot.define({"\udc80": "x > 0"}, "b").save(tmp_path / "m.json")
    assert hotpot.load(tmp_path / "m.json").predict([[1, 0]]).tolist() == ["\udc80"]
    with pytest.raises(hotpot.InputError, match="inf cannot be saved"):
        hotpot.define({np.inf: "x > 0"}, 1.0).save(tmp_path / "m.json")


def changed(**fields):
    return json.dumps(json.loads(VERSION_1.read_text()) | fields)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: VERSION_1.read_text()[:300], "truncated"),
        (lambda: "", "not JSON"),
        (lambda: "[" * 100_000, "not JSON"),
        (lambda: " " * 34_000_000, "limit"),
        (lambda: '{"a": 1}', "not a hotpot model"),
        (lambda: "[1]", "not a hotpot model"),
        (lambda: changed(version=6), "newer"),
        (lambda: changed(classes=["a", "a"]), "two labels"),
        (lambda: changed(features="ab"), "array.*features"),
        (lambda: changed(below=None), "below"),
        (
            lambda: json.dumps(
                json.loads(VERSION_2.read_text()) | {"below": None, "later_steps": []}
            ),
            "below",
        ),
        (lambda: changed(rule={}), "missing"),
        (
            lambda: changed(calibration={"softness": float("nan"), "slopes": [1, 1]}),
            "float.*sharpness",
        ),
        (lambda: VERSION_1.read_text().replace("a/(x - b)", "exec(x)"), "not a known function"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, content, cause):
    (tmp_path / "m.json").write_text(content())
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.load(tmp_path / "m.json")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("no space")

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        hotpot.fit(X, Y).save(tmp_path / "m.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.json": "old"}


def test_a_diagram_of_version_5_opens_with_the_diagrams_that_it_names():
    model = hotpot.load(FIXTURES / "model-v5-diagram.json")
    oxides = ["SiO2", "Al2O3", "FeOT", "MgO", "CaO", "Na2O", "K2O", "LOI"]
    analyses = [[50, 15, 11, 8, 11, 2, 0.2, 3], [57, 21, 4, 1, 3, 8, 5.5, 0.5]]
    found = hotpot.classify(dict(zip(oxides, np.transpose(analyses), strict=True)), model)
    assert found["afm"].tolist() == ["tholeiitic", None]
    assert found.cautions["afm"][0].startswith("it is not fresh")
    assert found.reasons["afm"][1] == "it is alkaline"


def test_a_diagram_of_version_4_opens_with_its_preparation():
    model = hotpot.load(FIXTURES / "model-v4-diagram.json")
    oxides = ["SIO2(WT%)", "Al2O3", "Fe2O3T", "MgO", "CaO", "Na2O", "K2O"]
    analyses = [[50.5, 16.5, 9.4, 5, 8, 3, 1], [45, 6, 12, 26, 6, 0.4, 0.1]]
    found = hotpot.classify(dict(zip(oxides, np.transpose(analyses), strict=True)), model)
    assert found["tas"].tolist() == ["basaltic andesite", None]
    assert "O1, basaltic andesite" in str(model)


def test_an_ordered_model_of_version_4_opens_with_its_covariates():
    model = hotpot.load(FIXTURES / "model-v4-ordered.json")
    [chances] = model.predict_proba({"marker": [50], "stiffness": [9], "age": [60], "sex": ["M"]})
    assert chances == pytest.approx([0.416764, 0.538877, 0.04436], abs=1e-6)


def test_a_ratio_of_version_4_stays_in_the_unit_that_it_was_converted_to():
    model = hotpot.load(FIXTURES / "model-v4-ratio.json")
    assert str(model).endswith("a  if V/TiO2 < 0.0151\nb  otherwise\nUnits: V, TiO2 in ppm.")
    assert model.predict({"V (ppm)": [290, 310], "TiO2 (wt%)": [2, 2]}).tolist() == ["a", "b"]
    assert model.predict({"V": [290, 310], "TiO2": [2e4, 2e4]}).tolist() == ["a", "b"]


def test_a_pointed_diagram_keeps_its_meanings(tmp_path):
    hotpot.get_diagram("bpt-nii", {"NII": "-n2"}).save(tmp_path / "m.json")
    table = {"n2": [-30, -30], "Ha": [300, 300], "OIII": [40, 40], "Hb": [99, 2], "Hb_err": [9, 9]}
    assert hotpot.classify(table, tmp_path / "m.json")["bpt-nii"].tolist() == ["star-forming", None]
