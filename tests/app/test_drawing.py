"""A diagram, traced from a picture or typed, in a real browser."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from tracing import Picture, open_picture, trace

import hotpot
from hotpot.app.sketch import Sketch
from support import ROOT


def drawn_file(page, tmp_path):
    with page.expect_download(timeout=30_000) as found:
        page.get_by_role("button", name="Download its file").click()
    found.value.save_as(path := tmp_path / "drawn.toml")
    return path


@pytest.mark.parametrize("name", ["tas", "rb-y-nb", "usda-texture"])
def test_a_traced_diagram_classes_as_the_original_does(page, tmp_path, name):
    picture = Picture(name, tmp_path / "figure.png")
    trace(page, picture, np.random.default_rng(0))
    path = drawn_file(page, tmp_path)
    assert not hotpot.check_diagram(path).faults
    assert picture.agreement(hotpot.load(path)) >= 0.98


def test_typed_lines_are_shown_applied_and_kept_through_a_reload(page, tmp_path):
    page.set_input_files("#upload", ROOT / "examples/lavas.csv")
    expect(page.locator("#preview")).to_contain_text("rows")
    page.click("#tab-draw")
    typed = {"x": "SiO2", "y": "K2O", "x_low": "40", "x_high": "80", "y_low": "0", "y_high": "8"}
    for name, text in typed.items():
        page.fill(f"#sketch-{name}", text)
    page.select_option("#sketch-columns", "rocks")
    (tmp_path / "line.csv").write_text("57, 0\n57, 4\n")
    page.set_input_files("#picture-file", tmp_path / "line.csv")
    expect(page.locator("#sketch-notes")).to_contain_text("ends in the open, at (57, 4)")
    page.fill("#sketch-lines", "57\t0\n57\t8")
    page.fill("#sketch-fields", "potassic: y > 7\nbasic: 50, 1\n<b>acid: (70, 1)")
    expect(page.locator("#board .field")).to_have_count(3)
    page.reload()
    expect(page.locator("#board")).to_contain_text("<b>acid")
    page.get_by_role("button", name="Apply it to the table").click()
    expect(page.locator("#result")).to_contain_text("Rows in each field")
    with page.expect_download() as found:
        page.click("[data-download='classified.csv']")
    table = pd.read_csv(found.value.path())
    assert list(table.prediction == "basic") == list(table["SiO2 (wt%)"] <= 57)


def test_mistakes_lose_no_work(page, tmp_path):
    picture, sent = Picture("rb-y-nb", tmp_path / "figure.png"), []
    page.on("request", lambda request: sent.append(len(request.post_data_buffer or b"")))
    click = open_picture(page, picture)
    for at in [(100, 400), (500, 400), (200, 402), (400, 401)]:
        click(at)
    for name, value in {"x1": "1", "x2": "9", "y1": "1", "y2": "9"}.items():
        page.fill(f"#sketch-{name}", value)
    expect(page.locator("#sketch-notes")).to_contain_text("lie in one line")
    expect(page.locator("#magnifier")).to_be_visible()
    (tmp_path / "broken.png").write_bytes(b"%PDF")
    page.set_input_files("#picture-file", tmp_path / "broken.png")
    expect(page.locator("#trouble")).to_contain_text("cannot be read")
    page.get_by_role("button", name="Clear the clicks").click()
    expect(page.locator("#board circle")).to_have_count(0)
    page.reload()
    expect(page.locator("#picture")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#board circle")).to_have_count(4)
    assert max(sent) < picture.path.stat().st_size / 4


def test_several_data_sets_side_by_side():
    text = "upper;;lower;\nX;Y;X;Y\n1,5;2;5;6\n3;4;7;8\n;;9;10\n"
    assert Sketch().with_digitized(text).typed_lines == [
        [[1.5, 2], [3, 4]],
        [[5, 6], [7, 8], [9, 10]],
    ]
    with pytest.raises(hotpot.InputError, match="not WebPlotDigitizer's"):
        Sketch().with_digitized("a,b\n1,2\n3,x\n4,5\n")
