"""A result is always that of the choices that it names, and nothing that was chosen is lost."""

import numpy as np
import pytest
from playwright.sync_api import expect

from browsing import cells, download, open_example, open_file, run, settled, unfold, upload
from hotpot import InputError
from hotpot.app.choices import Choices
from hotpot.app.opened import OpenTable, Upload
from hotpot.app.outcome import described
from hotpot.data.files import FileSource
from hotpot.tables import Reading
from support import ROOT
from table_samples import BODY, FRAME, HEADER, lines, workbook

VISITS = FRAME.assign(site=np.arange(40) % 3 + 0.5, who=[f"s{n // 2}" for n in range(40)])


def with_a_cell(table, cell):
    table = table.astype({"depth": object})
    table.loc[0, "depth"] = cell
    return table.to_csv(index=False)


def assert_stale(page, words):
    expect(page.locator("#staleness")).to_contain_text(words)
    expect(page.locator("#model_json")).to_be_disabled()
    expect(page.locator("#result")).to_have_css("opacity", "0.4")


def test_a_change_or_a_typo_marks_the_result_until_it_is_undone(page, tmp_path):
    open_file(page, tmp_path, "markers.csv")
    first = download(page, "model.json")
    expect(page.locator("#made-from")).to_contain_text("Shape: sigmoid")
    page.select_option("#x_scale", "log")
    assert_stale(page, "Scales: now log, linear")
    page.select_option("#x_scale", "linear")
    expect(page.locator("#staleness")).to_be_empty()
    page.get_by_role("radio", name="formula", exact=True).check()
    page.fill("#formula", "y = a*x +")
    page.press("#formula", "Enter")
    expect(page.locator("#message")).to_contain_text("ends too soon")
    assert_stale(page, "Shape: it was sigmoid, and is now y = a*x +")
    page.get_by_role("button", name="Go back to its choices").click()
    expect(page.get_by_role("radio", name="sigmoid")).to_be_checked()
    assert download(page, "model.json") == first


def test_a_change_in_a_late_digit_is_a_change():
    chosen = {"x": "day", "y": "flux", "label": "kind", "x_low": "2459000.5"}
    before, now = (Choices(chosen | {"x_high": day}) for day in ("2459001.5", "2459002.5"))
    assert described(before)["Limits of x"] == "2459000.5, 2459001.5"
    assert described(now)["Limits of x"] == "2459000.5, 2459002.5"


def test_a_download_that_outruns_the_mark_is_refused_in_sight(page, tmp_path):
    open_file(page, tmp_path, "markers.csv")
    page.evaluate("""() => {
        document.querySelector("#has_intervals").click();
        document.querySelector("#model_json").click();
    }""")
    expect(page.locator(".notices")).to_contain_text(
        "model.json was not made. The result is out of"
    )


def test_a_download_that_cannot_be_made_says_why(page, tmp_path):
    upload(page, tmp_path, FRAME.to_csv(index=False, sep=";", decimal=","))
    page.wait_for_selector("#result img")
    upload(
        page, tmp_path, FRAME[:30].to_csv(index=False, sep=";", decimal=","), "b.csv", "#another"
    )
    expect(page.locator("#made-from")).to_contain_text("b.csv")
    page.click("#rule_sql")
    expect(page.locator(".notices")).to_contain_text("rule.sql was not made")
    expect(page.locator(".notices")).to_contain_text("decimal commas")
    expect(page.locator(".notices")).to_be_in_viewport()


def test_an_answer_runs_the_choices_on_screen_and_can_be_changed(page, tmp_path):
    upload(page, tmp_path, with_a_cell(VISITS, -9999))
    page.select_option("#y", "length")
    page.select_option("#x", "depth")
    page.select_option("#label", "kind")
    page.click("#run")
    answer = page.get_by_role("button", name="Take it as missing")
    answer.wait_for()
    page.get_by_role("radio", name="line", exact=True).check()
    page.click("#run")  # which must not lose the question
    settled(page)
    answer.click()
    expect(page.locator("#result")).to_contain_text("kind from depth and length")
    expect(page.locator("#made-from")).to_contain_text("Shape: line")
    assert [page.input_value(name) for name in ("#x", "#y")] == ["depth", "length"]
    page.select_option("#below_limit", "limit")
    assert_stale(page, "now limit")
    run(page, "A cell such as <5: limit")


def test_rows_that_an_answer_left_out_come_back_with_another_answer(page, tmp_path):
    upload(page, tmp_path, with_a_cell(FRAME, "<17"))
    page.wait_for_selector("#result img")
    page.click("details:has(#missing) > summary")
    page.fill("#missing", "<*")
    run(page, "<*")
    expect(page.locator("#result")).to_contain_text("Rows left out")
    page.select_option("#below_limit", "half")
    run(page, "A cell such as <5: half")
    expect(page.locator("#result")).not_to_contain_text("Rows left out")


def test_what_cells_mean_is_kept_for_a_like_file_and_asked_of_another(page, tmp_path):
    upload(page, tmp_path, with_a_cell(FRAME, "<17"))
    page.wait_for_selector("#result img")
    page.click("details:has(#below_limit) > summary")
    page.select_option("#below_limit", "half")
    run(page, "A cell such as <5: half")
    upload(page, tmp_path, with_a_cell(FRAME, "<17"), "a copy.csv", "#another")
    expect(page.locator("#made-from")).to_contain_text("a copy.csv")
    expect(page.locator("#made-from")).to_contain_text("A cell such as <5: half")
    expect(page.locator("#result")).to_contain_text("the rows that the rule was fitted to")
    upload(page, tmp_path, with_a_cell(FRAME, "<17").replace(HEADER, "p,q,r"), "unlike.csv")
    expect(page.locator("#preview")).to_contain_text("unlike.csv has 40 rows")
    expect(page.locator("#below_limit")).to_have_value("")


def test_a_workbook_that_is_to_be_scored_is_asked_about_again(page, tmp_path):
    rows = [list(FRAME), *FRAME.values.tolist()]
    book = workbook(first=rows[:31], then=rows)
    upload(page, tmp_path, book, "both.xlsx")
    page.get_by_role("button", name="first").click()
    page.wait_for_selector("#result img")
    upload(page, tmp_path, book, "both.xlsx", "#another")
    page.get_by_role("button", name="then").click()
    expect(page.locator("#result")).to_contain_text("40 rows, with 95% intervals")
    expect(page.locator("#result")).not_to_contain_text("the rows that the rule was fitted to")


def test_an_axis_loses_its_label_and_limits_with_its_column_and_only_then(page, tmp_path):
    upload(page, tmp_path, VISITS.to_csv(index=False))
    unfold(page, "The figure")
    for name, text in {"x_label": "Length", "y_label": "Depth", "x_low": "30"}.items():
        page.fill(f"#{name}", text)
    page.get_by_label("Enclose one class").check()
    settled(page)
    expect(page.locator("#x_label")).to_have_value("Length")
    page.select_option("#x", "site")
    for name, text in {"x_label": "", "y_label": "Depth", "x_low": ""}.items():
        expect(page.locator(f"#{name}")).to_have_value(text)


@pytest.mark.parametrize(("typed", "share"), [("90%", 0.9), ("97,5 %", 0.975), ("0,125", 0.125)])
def test_a_share_is_read_as_people_type_it(typed, share):
    values = {"task": "enclose", "x": "p", "y": "q", "coverage": typed}
    assert Choices(values).job().coverage == share


@pytest.mark.parametrize("typed", ["1,000", "50%"])
def test_a_limit_that_could_mean_two_things_is_refused(typed):
    values = {"x": "p", "y": "q", "label": "r", "x_low": "0", "x_high": typed}
    with pytest.raises(InputError, match="“Limits of x” takes a number"):
        Choices(values).job()


def test_stages_begin_in_the_order_of_their_codes(page, tmp_path):
    stages = {1: "none", 2: "mild", 3: "severe"}
    table = FRAME.assign(kind=np.arange(40) % 3 + 1)
    pyreadstat = pytest.importorskip("pyreadstat")
    pyreadstat.write_sav(table, tmp_path / "t.sav", variable_value_labels={"kind": stages})
    page.set_input_files("#upload", tmp_path / "t.sav")
    page.check("#is_ordered")
    for place, label in enumerate(stages.values()):
        expect(page.locator(f"#rank-{place}")).to_have_value(label)


def test_a_region_gets_counts_and_no_scores_where_its_class_has_another_name(page, tmp_path):
    upload(page, tmp_path, FRAME.to_csv(index=False))
    page.wait_for_selector("#result img")
    page.get_by_label("Enclose one class").check()
    page.get_by_label("Class to enclose").select_option("yes")
    page.fill("#coverage", "80%")
    run(page, "holding 80% of new rows")
    other = FRAME.replace({"yes": "well", "no": "ill"})
    upload(page, tmp_path, other.to_csv(index=False), "other.csv", "#another")
    expect(page.locator("#result")).to_contain_text("No row is labelled 'yes'")
    assert [row[0] for row in cells(page, "Rows in each field")] == ["", "ill", "well"]
    expect(page.locator("#result")).not_to_contain_text("accuracy")


def test_run_asks_again_what_the_reader_asked(page, tmp_path):
    upload(page, tmp_path, lines(HEADER, "furlongs,fathoms,name", *BODY))
    answer = page.get_by_role("button", name="Take line 1 as the header")
    answer.wait_for()
    page.click("#run")
    settled(page)
    answer.click()
    expect(page.locator("#result")).to_contain_text("Read 40 rows")


def test_a_corrected_file_keeps_the_subjects_and_the_result_says_so(page, tmp_path):
    upload(page, tmp_path, VISITS.to_csv(index=False))
    page.select_option("#label", "kind")
    run(page, "The rows are not grouped")
    unfold(page, "Subjects")
    page.select_option("#group", "who")
    run(page, "The rows are in 20 groups")
    scores = cells(page, "Scores")
    upload(page, tmp_path, VISITS.assign(remark="checked").to_csv(index=False))
    assert_stale(page, "my table.csv has been opened anew")
    page.get_by_role("button", name="Fit anew, with the same choices").click()
    expect(page.locator("#staleness")).to_be_empty()
    assert cells(page, "Scores") == scores
    upload(page, tmp_path, VISITS.rename(columns={"who": "subject"}).to_csv(index=False))
    expect(page.locator("#group option:checked")).to_have_text("who (not in this file)")
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("no column 'who'")


def test_a_reload_keeps_the_table_the_choices_and_the_result(page, tmp_path):
    upload(page, tmp_path, VISITS.to_csv(index=False))
    page.select_option("#label", "kind")
    page.get_by_role("radio", name="formula", exact=True).check()
    page.fill("#formula", "y > a")
    run(page, "y > a, training accuracy")
    model = download(page, "model.json")
    page.reload()
    expect(page.locator("#formula")).to_have_value("y > a")
    assert download(page, "model.json") == model
    page.get_by_role("tab", name="Table").click()
    expect(page.locator("#preview")).to_contain_text("my table.csv has 40 rows")


def start_long_work(page, tmp_path):
    open_example(page, tmp_path, "cells.csv")
    page.get_by_label("best of all").check()
    page.check("#has_intervals")
    page.click("#run")
    page.wait_for_selector("#status progress[value]")


def test_long_work_holds_nothing_up_and_when_stopped_leaves_the_old_result_marked(page, tmp_path):
    start_long_work(page, tmp_path)
    page.get_by_role("tab", name="Lesson").click()
    expect(page.locator("#lesson")).to_contain_text("the rows of cells.csv")
    page.get_by_role("tab", name="Table").click()
    expect(page.locator("#preview")).to_contain_text("1,400 rows")
    other = page.context.browser.new_page()
    other.goto(page.url)
    open_example(other, tmp_path, "markers.csv")
    other.close()
    page.get_by_role("button", name="Stop").click()  # so the work had not ended
    expect(page.locator("#status")).to_be_empty()
    page.get_by_role("tab", name="Result").click()
    expect(page.locator("#result")).to_contain_text("sigmoid, with 4 boundaries")
    assert_stale(page, "Shape: it was sigmoid, and is now auto")


@pytest.mark.parametrize("size", [(400, 700), (1400, 600)])
def test_progress_and_errors_are_in_sight_however_the_page_is_scrolled(page, tmp_path, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    start_long_work(page, tmp_path)
    for end in (0, 100_000):
        page.evaluate("end => scrollTo(0, end)", end)
        expect(page.get_by_role("button", name="Stop")).to_be_in_viewport(ratio=1)
    page.select_option("#label", "")
    page.press("#prevalence", "Enter")
    for end in (0, 100_000):
        page.evaluate("end => scrollTo(0, end)", end)
        expect(page.get_by_text("Give the column of classes.").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_lesson_follows_a_held_key_with_no_help_from_the_server(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    open_example(page, tmp_path, "penguin_species.csv")
    page.get_by_role("radio", name="sigmoid").focus()
    page.keyboard.press("ArrowRight")
    while not page.evaluate("document.activeElement.id == 'run'"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_contain_text("ellipse, with 2 boundaries")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("tab", name="Lesson").press("Enter")
    expect(page.locator("#key")).to_contain_text("the other classes")
    expect(page.locator("#best")).to_contain_text("because that is another rule")
    page.context.set_offline(True)
    page.get_by_label("Angle, in degrees").focus()
    for _ in range(130):
        page.keyboard.down("ArrowLeft")
    # With no waiting, the number is the share of the marks that are drawn in their own field.
    shown = page.evaluate("document.querySelector('#turned').value")
    right = page.evaluate("""() => {
        const field = document.querySelector(".pot polygon");
        const toField = field.getScreenCTM().inverse();
        const marks = [...document.querySelectorAll(".pot > circle, .pot > rect")];
        const isRight = (mark) => {
            const {x, y, width, height} = mark.getBoundingClientRect();
            const place = new DOMPoint(x + width / 2, y + height / 2).matrixTransform(toField);
            return field.isPointInFill(place) === (mark.tagName === "circle");
        };
        return marks.filter(isRight).length / marks.length;
    }""")
    angle, _, accuracy = shown.partition(", accuracy ")
    assert (angle, float(accuracy)) == ("-130°", pytest.approx(right, abs=0.004))


def test_classes_that_are_still_being_read_are_not_taken_for_none(monkeypatch):
    table = OpenTable.read(Upload(ROOT / "examples" / "clinic.csv", "clinic.csv"), Reading())
    labels, meanwhile = FileSource.labels, []

    def interrupted(source, place):
        monkeypatch.undo()
        meanwhile.extend(table.classes("stage"))
        return labels(source, place)

    monkeypatch.setattr(FileSource, "labels", interrupted)
    assert table.classes("stage") == meanwhile == ["mild", "moderate", "severe"]
