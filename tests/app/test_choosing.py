"""Nothing is chosen for the visitor that they would not expect, and all is in reach."""

import io
from threading import Event

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import hotpot
from browsing import (
    assert_the_code_gives_the_same,
    cells,
    download,
    open_example,
    run,
    settled,
    unfold,
    upload,
)
from hotpot.app.work import Work
from support import ROOT
from table_samples import FRAME

ILL = FRAME.assign(kind=(FRAME.kind == "yes") * 1)
SMOKERS = ILL.drop(columns="kind").assign(smoker=np.arange(40) % 2)


def test_another_column_of_0_and_1_is_not_taken_for_the_outcome(page, cli, tmp_path):
    upload(page, tmp_path, ILL.to_csv(index=False))
    page.wait_for_selector("#result img")
    (tmp_path / "m.json").write_bytes(download(page, "model.json"))
    upload(page, tmp_path, SMOKERS.to_csv(index=False), "new.csv", "#another")
    expect(page.locator("#result")).to_contain_text("Rows in each field")
    expect(page.locator("#result")).not_to_contain_text("Confusion")
    expect(page.locator("#result")).to_contain_text("not scored on this file")
    assert "fitted to the classes in 'kind'" in cli("evaluate", "m.json", "new.csv").err
    page.select_option("#truth", "smoker")
    run(page, "Confusion")
    SMOKERS.assign(KIND=ILL.kind).to_csv("both.csv", index=False)
    assert "KIND from" in cli("evaluate", "m.json", "both.csv").out


def test_what_was_said_of_one_file_is_not_kept_for_one_that_it_does_not_suit(page, tmp_path):
    upload(page, tmp_path, FRAME.assign(who=np.arange(40) // 2).to_csv(index=False))
    unfold(page, "Subjects", "Standard errors")
    page.select_option("#group", "who")
    page.fill("#error-depth", "2%")
    page.get_by_label("Apply published diagrams").check()
    page.check("#as_is")
    expect(page.locator("#columns")).to_contain_text("already prepared")
    upload(page, tmp_path, FRAME.to_csv(index=False), "next.csv")
    expect(page.locator("#notice")).to_contain_text("Subject, who; Error of depth, 2%")
    expect(page.locator("#as_is")).not_to_be_checked()
    page.get_by_label("Fit a shape").check()
    run(page, "The rows are not grouped")


def test_the_order_of_stages_is_asked_for(page, tmp_path):
    stage = pd.qcut(FRAME.depth + FRAME.length, 3, ["low", "medium", "high"])
    upload(page, tmp_path, FRAME.assign(kind=stage).to_csv(index=False))
    page.wait_for_selector("#result img")
    page.check("#is_ordered")
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("the order of the classes")
    page.select_option("#rank-0", "low")
    page.select_option("#rank-1", "medium")
    run(page, "low, medium, high")


def test_a_glucose_study_in_mmol_is_found_matched_and_drawn_a_column_wide(page, cli, tmp_path):
    lab = np.linspace(3, 20, 30).round(1)
    table = pd.DataFrame(
        {"Ref value": lab, "My device": (lab * np.tile([1, 1.4, 0.3], 10)).round(1)}
    )
    upload(page, tmp_path, table.to_csv(index=False))
    expect(page.locator("#preview")).to_contain_text("30 rows")
    page.get_by_label("Apply published diagrams").check()
    page.fill("#search", "glucose")
    expect(page.locator("#diagram-tas")).to_have_count(0)
    page.check("#diagram-clarke")
    page.wait_for_function("() => document.querySelector('.diagram use').getBBox().width > 50")
    clarke = hotpot.get_diagram("clarke")
    for name, header in zip(clarke.columns, table, strict=True):
        page.select_option(f"[name='match:{name}']", header)
        page.fill(f"[name='unit:{header}']", "mmol/L")
        page.press(f"[name='unit:{header}']", "Tab")
        settled(page)
    unfold(page, "The figure")
    page.select_option("#width", "one column")
    run(page, "clarke: rows in each field")
    expected = clarke.predict(pd.DataFrame(18.016 * table.values, columns=clarke.columns))
    assert pd.read_csv(io.BytesIO(download(page, "classified.csv"))).clarke.tolist() == list(
        expected
    )
    expect(page.locator("#gate_xml")).to_have_count(0)
    expect(page.locator(".equation")).to_contain_text("measured")
    expect(page.locator("#result")).not_to_contain_text(f"{table.columns[1]} in mg/dL")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_the_cancer_example_is_on_log_axes_and_in_plain_words(page, cli, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 800})
    open_example(page, tmp_path, "markers.csv")
    for words in ("skewed", "majority class"):
        expect(page.locator("#result")).not_to_contain_text(words)
    tops = [page.locator(each).bounding_box()["y"] for each in (".roc", "#download")]
    assert tops == sorted(tops)
    expect(page.get_by_role("link", name="Shape")).to_be_in_viewport()
    page.get_by_role("link", name="Shape").click()
    expect(page.locator("#shape")).to_be_in_viewport(ratio=1)
    page.get_by_role("radio", name="line", exact=True).check()
    unfold(page, "The figure")
    page.select_option("#width", "one column")
    run(page, "× marker_a")
    expect(page.locator("#result")).not_to_contain_text("**")
    width = Image.open(io.BytesIO(download(page, "figure.png"))).width
    assert width == pytest.approx(3.35 * 300, abs=2)
    assert_the_code_gives_the_same(page, cli, tmp_path)
    assert Image.open("figure.png").width == pytest.approx(3.35 * 300, abs=2)


def test_what_would_be_refused_is_not_offered(page, tmp_path):
    open_example(page, tmp_path, "clinic.csv")
    expect(page.locator("#shape input")).to_have_count(1)
    expect(page.locator("#gate_xml")).to_have_count(0)
    page.select_option("#triangle", "ternary")
    expect(page.locator("#x_low")).to_have_count(0)


def test_many_diagrams_make_a_short_page_and_a_phone_can_enlarge_it(page, tmp_path):
    open_example(page, tmp_path, "lavas.csv")
    assert page.evaluate("document.documentElement.scrollHeight") < 3500
    assert cells(page, "tas: rows in each field")[-1][0] == "total"
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="Enlarge").click()
    assert page.locator("figure img").bounding_box()["width"] > 1000
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_rows_left_out_for_a_limit_are_said_to_be(page, tmp_path):
    table = FRAME.astype({"depth": object})
    table.loc[:1, "depth"] = ["<17", None]
    upload(page, tmp_path, table.to_csv(index=False))
    page.wait_for_selector("#result img")
    unfold(page, "How the file is read")
    page.fill("#missing", "<*")
    run(page, "Rows left out")
    reasons = {line: why for why, _, line in cells(page, "Rows left out")[1:]}
    assert "only a limit" in reasons["2"]
    assert "no value" in reasons["3"]


def test_arrow_keys_move_between_the_tabs(page):
    page.get_by_role("tab", name="Result").press("ArrowRight")
    expect(page.locator("#panel-table")).to_be_visible()
    page.keyboard.press("End")
    expect(page.get_by_role("tab", name="Lesson")).to_be_focused()


def test_a_classification_is_stopped_with_a_word(page, tmp_path):
    lavas = pd.concat([pd.read_csv(ROOT / "examples" / "lavas.csv")] * 500)
    upload(page, tmp_path, lavas.to_csv(index=False))
    expect(page.locator("#preview")).to_contain_text("30,000 rows")
    page.get_by_label("Apply published diagrams").check()
    page.click("#run")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#notice")).to_contain_text("Stopped")


def test_work_that_reports_no_progress_is_stopped_too():
    has_begun = Event()

    def for_ever():
        while True:
            has_begun.set()

    work = Work("Working", for_ever)
    has_begun.wait()
    work.stop()
    work.join(60)
    assert not work.is_alive()
    (later := Work("Working", lambda: 1)).join(60)
    assert later.result == 1


def test_only_the_wanted_rows_stages_are_asked_for(page, tmp_path):
    stages = np.resize(["none", "low", "medium", "high"], 40)
    upload(page, tmp_path, FRAME.assign(kind=stages).to_csv(index=False))
    page.wait_for_selector("#result img")
    page.fill("#where", "kind != 'none'")
    page.check("#is_ordered")
    for place, stage in enumerate(["low", "medium"]):
        page.select_option(f"#rank-{place}", stage)
    expect(page.locator("#rank-3")).to_have_count(0)
    run(page, "low, medium, high")


def test_a_diagram_that_classes_no_row_says_so_above_its_figure(page, tmp_path):
    row = "58,0.5,18.2,4,0.8,3,4,8.4\n"
    upload(page, tmp_path, "SiO2,TiO2,Al2O3,FeO,MgO,CaO,Na2O,K2O\n" + row * 3)
    apply_only(page, "afm")
    run(page, "afm classes none of the rows. No class for 3 rows: it is alkaline")


def apply_only(page, name):
    page.get_by_label("Apply published diagrams").check()
    page.get_by_role("button", name="Untick all").click()
    expect(page.locator(f"#diagram-{name}")).not_to_be_checked()
    page.check(f"#diagram-{name}")


def test_a_quantity_that_is_worked_out_is_said_to_be(page, tmp_path):
    upload(page, tmp_path, (ROOT / "examples" / "lavas.csv").read_bytes())
    apply_only(page, "miyashiro")
    expect(page.locator("#match-FeOT")).to_contain_text("worked out")
    page.select_option("#match-FeOT", "Fe2O3T (wt%)")
    run(page, "though by its name it holds Fe2O3T")


def test_a_typed_unit_does_not_override_the_next_files_own(page, tmp_path):
    upload(page, tmp_path, "reference,measured\n5,5.5\n10,3\n")
    apply_only(page, "clarke")
    unfold(page, "How the file is read")
    page.fill("#units", "reference = mmol/L\nmeasured = mmol/L")
    run(page, "clarke")
    before = cells(page, "clarke: rows in each field")
    upload(page, tmp_path, "reference (mg/dL),measured (mg/dL)\n90,99\n180,54\n")
    expect(page.locator("#notice")).to_contain_text("Units, reference = mmol/L")
    run(page, "clarke")
    expect(page.locator("#made-from")).not_to_contain_text("mmol")
    assert cells(page, "clarke: rows in each field") == before


def test_a_stand_in_gives_way_to_the_rules_own_column(page, tmp_path):
    upload(page, tmp_path, ILL.to_csv(index=False))
    page.wait_for_selector("#result img")
    renamed = ILL.rename(columns={"depth": "raw", "kind": "dx"})
    upload(page, tmp_path, renamed.to_csv(index=False), "second.csv", "#another")
    page.select_option("#match-depth", "raw")
    page.select_option("#truth", "dx")
    run(page, "Confusion")
    right = cells(page, "Confusion matrix")
    both = ILL.assign(raw=ILL.depth[::-1].to_numpy(), dx=np.arange(40) % 2)
    upload(page, tmp_path, both.to_csv(index=False), "third.csv", "#another")
    expect(page.locator("#made-from")).to_contain_text("third.csv")
    expect(page.locator("#notice")).to_contain_text("depth, raw; Classes, dx")
    assert cells(page, "Confusion matrix") == right


def test_one_rules_outcome_is_not_the_next_rules(page, tmp_path):
    both = ILL.assign(smoker=np.arange(40) % 2)
    for label in ("kind", "smoker"):
        hotpot.fit(both, label, features=("length", "depth")).save(tmp_path / f"{label}.json")
    upload(page, tmp_path, both.rename(columns={"kind": "dx"}).to_csv(index=False))
    page.get_by_label("Apply or score your own rule").check()
    page.set_input_files("#model", tmp_path / "kind.json")
    page.wait_for_selector("#result img")
    page.select_option("#truth", "dx")
    run(page, "Confusion")
    page.set_input_files("#model", tmp_path / "smoker.json")
    expect(page.locator("#made-from")).to_contain_text("Classes: smoker")


def test_a_typed_unit_stays_with_its_sheet(page, tmp_path):
    pairs = pd.DataFrame({"reference": [5.0, 10.0], "measured": [5.5, 3.0]})
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        pairs.to_excel(book, sheet_name="UK", index=False)
        (18 * pairs).to_excel(book, sheet_name="US", index=False)
    upload(page, tmp_path, content.getvalue(), "sites.xlsx")
    page.get_by_role("button", name="Read 'UK'").click()
    expect(page.locator("#preview")).to_contain_text("5.5")
    apply_only(page, "clarke")
    page.fill("#units", "reference = mmol/L\nmeasured = mmol/L")
    run(page, "clarke")
    before = cells(page, "clarke: rows in each field")
    page.fill("#sheet", "US")
    page.press("#sheet", "Tab")
    expect(page.locator("#notice")).to_contain_text("Units, reference = mmol/L")
    run(page, "Sheet: US")
    assert cells(page, "clarke: rows in each field") == before
