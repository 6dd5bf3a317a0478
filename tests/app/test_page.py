"""The page's jobs, in Chromium, from upload to download."""

import io
import sqlite3
import subprocess

import numpy as np
import pandas as pd
import pytest
from engines import recalculated, require_compiles
from PIL import Image
from playwright.sync_api import expect

import hotpot
from browsing import (
    assert_the_code_gives_the_same,
    cells,
    download,
    open_example,
    open_file,
    run,
    settled,
    unfold,
    upload,
)
from support import ROOT, program
from table_samples import BODY, CLEAN, FRAME, HEADER, lines, workbook

MARKERS = pd.read_csv(ROOT / "examples" / "markers.csv")


def test_an_example_is_fitted_at_once_and_everything_downloads(page, cli, tmp_path):
    open_example(page, tmp_path, "penguin_species.csv")
    expect(page.locator("#result")).to_contain_text("cross-validated accuracy")
    assert page.locator(".equation .fraction").count()
    model = assert_the_code_gives_the_same(page, cli, tmp_path)
    assert Image.open(io.BytesIO(download(page, "figure.png"))).width > 1500
    (tmp_path / "f.pdf").write_bytes(download(page, "figure.pdf"))
    assert "Gentoo" in subprocess.check_output([program("pdftotext"), "f.pdf", "-"], text=True)
    assert b"<svg" in download(page, "figure.svg")
    assert len(pd.read_excel(io.BytesIO(download(page, "classified.xlsx")))) == 342
    table = pd.read_csv("penguin_species.csv")
    expected = model.predict(table).tolist()
    exec(download(page, "rule.py"), names := {})
    assert names["predict"](table.bill_length_mm, table.bill_depth_mm).tolist() == expected
    table.to_sql("t", database := sqlite3.connect(":memory:"))
    found = database.execute(f"SELECT {download(page, 'rule.sql').decode()} FROM t")
    assert [label for (label,) in found] == expected
    (tmp_path / "p.R").write_bytes(download(page, "probability.R"))
    call = 'source("p.R"); t <- read.csv("penguin_species.csv"); cat(predict_proba(t[,1], t[,2]))'
    chances = subprocess.check_output([program("Rscript"), "-e", call], text=True).split()
    assert np.array(chances, float) == pytest.approx(model.predict_proba(table).T.ravel(), abs=1e-6)
    written = pd.read_csv(io.BytesIO(download(page, "classified.csv")))
    each = written[[f"probability of {label}" for label in model.classes]].to_numpy()
    assert each == pytest.approx(model.predict_proba(table), abs=1e-6)
    require_compiles([f"${download(page, 'rule.tex').decode().strip()}$"], tmp_path)


def test_a_typed_formula_with_a_target_and_error_bars(page, cli, tmp_path):
    open_file(page, tmp_path, "markers.csv")
    page.get_by_role("radio", name="formula", exact=True).check()
    for scale in ("#x_scale", "#y_scale"):
        page.select_option(scale, "log")
    page.select_option("#positive", "cancer")
    page.select_option("#measure", "sensitivity")
    page.check("#is_sure")
    page.check("#has_intervals")
    page.fill("#formula", "y = a*x +")
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("a*x +")
    assert (page.input_value("#formula"), page.input_value("#positive")) == ("y = a*x +", "cancer")
    page.fill("#formula", "y = a*x + b")
    run(page, "with 95% confidence")
    expect(page.locator("#result")).to_contain_text("Error bars: 90% intervals")
    expect(page.locator("#message")).to_be_empty()
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_a_published_diagram_applied_and_overlaid(page, cli, tmp_path):
    table = pd.read_csv(ROOT / "examples" / "basalts.csv")
    upload(page, tmp_path, table.rename(columns={"TiO2": "titania"}).to_csv(index=False))
    page.wait_for_selector("#result img")
    unfold(page, "The figure")
    page.select_option("#overlay", "ti-v")
    page.select_option("#match-TiO2", "titania")
    page.get_by_role("radio", name="line", exact=True).check()
    run(page, "line, with 2 boundaries")
    assert_the_code_gives_the_same(page, cli, tmp_path)
    page.get_by_label("Apply published diagrams").check()
    page.fill("#search", "silica")
    page.check("#diagram-tas")
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("SiO2")
    page.uncheck("#diagram-tas")
    page.fill("#search", "Shervais")
    page.check("#diagram-ti-v")
    for name, text in {"x_label": "Titanium", "y_low": "0", "y_high": "777"}.items():
        page.fill(f"#{name}", text)
    run(page, "Shervais (1982)")
    assert b"Titanium" in download(page, "figure.svg")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_several_diagrams_at_once_with_what_was_recalculated(page, cli, tmp_path):
    lavas = pd.read_csv(ROOT / "examples" / "lavas.csv")
    # Neither of these may be taken for the classes, or cost a row.
    lavas["Notes"], lavas["Field name"] = ["basalt", "dacite", *[None] * 58], "basalt"
    upload(page, tmp_path, lavas.assign(Section="andesite").to_csv(index=False))
    page.get_by_label("Apply published diagrams").check()
    page.get_by_role("button", name="Untick all").click()
    settled(page)
    for name in ("tas", "afm"):
        page.check(f"#diagram-{name}")
    unfold(page, "The figure")
    page.select_option("#by", "Suite")
    run(page, "Recalculated 60 rows")
    expected = hotpot.classify(lavas, ["tas"]).counts("Suite").loc["tas"]
    header, *counts = cells(page, "tas: rows in each field")
    assert header == ["", *(each for suite in expected.columns for each in (suite, "%"))]
    assert [[name, *row[::2]] for name, *row in counts] == [
        *([name, *map(str, row)] for name, row in expected.iterrows()),
        ["total", "20", "20", "20"],
    ]
    expect(page.locator("#result figcaption")).to_contain_text("tas, 60 rows")
    assert b"Island" in download(page, "figure.svg")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_errors_give_chances_and_expected_counts(page, cli, tmp_path):
    open_example(page, tmp_path, "spectra.csv")
    page.fill("#error-Hb", "20%")
    run(page, "Hb: 20%")
    assert cells(page, "bpt-nii: rows in each field")[0][-1] == "sum of chances"
    errors = {line: f"{line}_err" for line in ("NII", "Ha", "OIII")} | {"Hb": "20%"}
    expected = hotpot.classify("spectra.csv", errors=errors).probabilities["bpt-nii"]
    table = pd.read_csv(io.BytesIO(download(page, "classified.csv")))
    np.testing.assert_allclose(table["bpt-nii chance of AGN"], expected[:, 0], atol=6e-4)
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_errors_covariates_and_an_order_in_one_fit(page, cli, tmp_path):
    open_example(page, tmp_path, "clinic.csv")
    page.select_option("#covariate-1", "sex")
    expect(page.locator("#formula")).to_have_value("y = a*x + b + c*age + d*sex")
    page.select_option("#rank-0", "severe")
    page.select_option("#rank-1", "moderate")
    expect(page.locator("#rank-2")).to_have_value("mild")
    unfold(page, "Standard errors", "The figure")
    page.fill("#error-marker", "6")
    page.fill("#at-age", "65")
    page.select_option("#by", "sex")
    run(page, "severe, moderate, mild")
    expect(page.locator("#result figcaption")).to_contain_text("age = 65")
    model = assert_the_code_gives_the_same(page, cli, tmp_path)
    assert (model.covariates, model.steps[0].label) == (("age", "sex"), "severe")


def test_the_scores_the_curve_and_the_rows_left_out(page, cli, tmp_path):
    table = MARKERS.copy()
    table.loc[[3, 8], "marker_a"], table.loc[5, "diagnosis"] = None, None
    table.loc[::4, "diagnosis"] = table.diagnosis[::4].str.capitalize()  # as people type them
    upload(page, tmp_path, table.to_csv(index=False))
    page.wait_for_selector("#result img")
    page.select_option("#positive", "cancer")
    run(page, "For cancer")
    complete = MARKERS.drop([3, 5, 8])
    result = hotpot.cross_validate(complete, "diagnosis", positive="cancer")
    assert ["AUC", result.stated("auc")] in cells(page, "For cancer")
    confusion = [row[1:] for row in cells(page, "Confusion matrix")[1:]]
    assert confusion == result.confusion.astype(str).tolist()
    left_out = cells(page, "Rows left out")[1:]
    assert [row[1:] for row in left_out] == [["2", "5, 10"], ["1", "7"]]
    assert "marker_a" in left_out[0][0]
    page.wait_for_function("() => document.querySelector('.roc').naturalWidth > 0")
    assert download(page, "roc.pdf").startswith(b"%PDF")
    assert_the_code_gives_the_same(page, cli, tmp_path)


@pytest.mark.parametrize("way", ["dropped in", "by its button"])
def test_a_fitted_rule_is_scored_on_a_second_file(page, cli, tmp_path, way):
    open_file(page, tmp_path, "markers.csv")
    other = pd.read_csv(ROOT / "examples" / "markers_test.csv").iloc[:, ::-1]
    control = "#upload" if way == "dropped in" else "#another"
    upload(page, tmp_path, other.to_csv(index=False), "other.csv", control)
    if way == "dropped in":
        expect(page.locator("#staleness")).to_contain_text("is now other.csv")
        page.get_by_role("button", name="Score that rule on it").click()
    expect(page.locator("#made-from")).to_contain_text("sigmoid, fitted to markers.csv")
    result = hotpot.fit(MARKERS, "diagnosis").evaluate(other, "diagnosis")
    assert cells(page, "250 rows, with 95% intervals")[0] == ["accuracy", result.stated("accuracy")]
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_a_downloaded_model_is_opened_again(page, cli, tmp_path):
    open_file(page, tmp_path, "markers.csv")
    (tmp_path / "mine.json").write_bytes(download(page, "model.json"))
    page.evaluate("sessionStorage.clear()")  # as on another day
    page.reload()
    upload(page, tmp_path, "{}", "wrong.json")
    expect(page.locator("#message")).to_contain_text("wrong.json")
    page.get_by_label("Apply or score your own rule").check()
    page.set_input_files("#model", tmp_path / "mine.json")
    expect(page.locator("#job")).to_contain_text("sigmoid, from mine.json")
    table = MARKERS.drop(columns="diagnosis").rename(columns={"marker_b": "second"})
    upload(page, tmp_path, table.to_csv(index=False))
    page.select_option("#match-marker_b", "second")
    run(page, "Rows in each field")
    classified = pd.read_csv(io.BytesIO(download(page, "classified.csv")))
    assert classified.prediction.tolist() == hotpot.load("mine.json").predict(MARKERS).tolist()
    assert_the_code_gives_the_same(page, cli, tmp_path)


@pytest.mark.parametrize("form", ["a workbook", "SPSS"])
def test_the_workbook_classes_the_table_s_own_rows(page, tmp_path, form):
    table = FRAME.assign(patient=range(100, 140))[["patient", "kind", "depth", "length"]]
    if form == "SPSS":
        pytest.importorskip("pyreadstat").write_sav(table, tmp_path / "t.sav")
        page.set_input_files("#upload", tmp_path / "t.sav")
    else:
        rows = [["Our study"], [], *([None, *row] for row in [table.columns, *table.values])]
        upload(page, tmp_path, workbook(data=rows), "t.xlsx")
    page.wait_for_selector("#result img")
    (tmp_path / "rule.xlsx").write_bytes(download(page, "rule.xlsx"))
    found = list(recalculated(["rule.xlsx"], tmp_path)[0]["class"][:40])
    assert found == pd.read_csv(io.BytesIO(download(page, "classified.csv"))).prediction.tolist()


def test_the_first_fit_takes_no_id_for_a_measurement_and_no_notes_for_classes(page, tmp_path):
    upload(page, tmp_path, FRAME.assign(Notes=["redo", "ok", *[None] * 38]).to_csv(index=False))
    expect(page.locator("#result")).to_contain_text("kind from length and depth")
    table = pd.DataFrame({"Patient": range(1, 41), "size": FRAME.depth, "status": FRAME.kind})
    upload(page, tmp_path, table.to_csv(index=False), "one.csv")
    expect(page.locator("#preview")).to_contain_text("one.csv has 40 rows")
    chosen = [page.input_value(name) for name in ("#x", "#y", "#label")]
    assert chosen == ["size", "", "status"]
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("a formula of columns, for y")


def test_one_class_is_enclosed_and_gated(page, cli, tmp_path):
    open_example(page, tmp_path, "cells.csv")
    page.get_by_label("Enclose one class").check()
    page.get_by_label("Class to enclose").select_option("lymphocyte")
    expect(page.get_by_role("radio", name="ellipse")).to_be_checked()  # not the open S
    page.select_option("#y_scale", "asinh")
    page.fill("#y_cofactor", "150")
    run(page, "holding 95% of new rows")
    model, table = assert_the_code_gives_the_same(page, cli, tmp_path), pd.read_csv("cells.csv")
    expected = pd.crosstab(table.cell, model.predict(table))
    counts = [[name, *map(str, row)] for name, row in expected.iterrows()]
    assert cells(page, "Rows inside and outside") == [["", "inside", "outside"], *counts]
    assert b"granulocyte" in download(page, "figure.svg")
    flowkit = pytest.importorskip("flowkit")
    (tmp_path / "g.xml").write_bytes(download(page, "gate.xml"))
    sample = flowkit.Sample(table[["FSC", "SSC"]].astype(float), sample_id="s")
    gated = flowkit.parse_gating_xml("g.xml").gate_sample(sample).get_gate_membership("inside")
    assert gated.tolist() == (model.predict(table) == "inside").tolist()
    page.get_by_role("radio", name="sigmoid").check()
    run(page, "The rows lie: below")


def test_three_parts_a_computed_one_and_subjects(page, cli, tmp_path):
    parts = pd.DataFrame(np.random.default_rng(0).dirichlet([3] * 4, 90), columns=list("pqrs"))
    table = parts.assign(who=np.arange(90) // 3, kind=(parts.p > 0.25) * 1)
    upload(page, tmp_path, table.to_csv(index=False))
    expect(page.locator("#preview")).to_contain_text("90 rows and 6 columns")
    page.select_option("#triangle", "ternary")
    page.select_option("#z", "")
    page.fill("#z_formula", "r + s")
    unfold(page, "Subjects, weights and counts", "The figure")
    page.select_option("#group", "who")
    page.check("#is_print")
    run(page, "as percentages of")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_the_readers_questions_are_answered_in_the_pages_words(page, cli, tmp_path):
    upload(page, tmp_path, lines(HEADER, "furlongs,fathoms,name", *BODY, "-9999,17,no"))
    for answer in ("Take line 1 as the header", "Take it as real"):
        button = page.get_by_role("button", name=answer)
        button.wait_for()
        assert "--" not in page.inner_text("#message")
        button.click()
    expect(page.locator("#result")).to_contain_text("Read 41 rows")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_users_text_stays_text(page, cli, tmp_path):
    markup = "<img src=x onerror=alert(1)>'$(id)"
    upload(page, tmp_path, CLEAN.replace("length", markup).replace("yes", "-" + markup), "-<b>.csv")
    expect(page.locator(".equation")).to_contain_text(markup)
    page.select_option("#positive", "-" + markup)
    run(page, "sensitivity")
    assert_the_code_gives_the_same(page, cli, tmp_path)
    page.get_by_role("tab", name="Table").click()
    expect(page.locator("#preview")).to_contain_text("-<b>.csv has 40 rows")
    assert not page.locator("img[src=x]").count()


def test_a_grey_zone_beside_an_existing_score(page, cli, tmp_path):
    upload(page, tmp_path, MARKERS.assign(old=MARKERS.marker_a).to_csv(index=False))
    expect(page.locator("#preview")).to_contain_text("rows")
    settled(page)
    for name, value in {
        "x": "marker_a",
        "y": "marker_b",
        "label": "diagnosis",
        "positive": "cancer",
    }.items():
        page.select_option(f"#{name}", value)
    page.select_option("#measure", "sensitivity")
    page.select_option("#other_measure", "specificity")
    page.select_option("#versus", "old")
    run(page, "to rule out")
    expect(page.locator("#result")).to_contain_text("Its held-out gain over old")
    assert_the_code_gives_the_same(page, cli, tmp_path)
