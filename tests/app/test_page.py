"""The page's jobs, in Chromium, from upload to download."""

import http.client
import io
import shlex
import shutil
import signal
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import psutil
import pytest
from matplotlib import pyplot
from PIL import Image
from playwright.sync_api import expect

import hotpot
from support import PENGUINS, ROOT
from table_samples import BODY, CLEAN, HEADER, lines

expect.set_options(timeout=60_000)


def upload(page, folder, content, name="my table.csv"):
    (folder / name).write_text(content, encoding="utf-8")
    page.set_input_files("#upload", folder / name)


def open_example(page, folder, name):
    shutil.copy(ROOT / "examples" / name, folder)
    page.select_option("#example", name)
    page.wait_for_selector("#result img")


def run(page, heading):
    page.click("#run")
    expect(page.locator("#result")).to_contain_text(heading)
    expect(page.locator("#status")).to_be_empty()


def download(page, name):
    link = page.locator("#" + name.replace(".", "_"))
    expect(link).not_to_have_attribute("href", "")
    with page.expect_download() as started:
        link.click()
    assert started.value.suggested_filename == name
    return started.value.path().read_bytes()


def assert_the_code_gives_the_same(page, cli, folder):
    (folder / "page.json").write_bytes(download(page, "model.json"))
    classified, model = download(page, "classified.csv"), hotpot.load(folder / "page.json")
    page.get_by_role("tab", name="Code").click()
    for command in page.inner_text("#commands").splitlines():
        result = cli(*shlex.split(command)[1:])
        assert result.code == 0, result.err
    assert (folder / "classified.csv").read_bytes() == classified
    if not model.citation:
        assert (folder / "model.json").read_bytes() == (folder / "page.json").read_bytes()
    (folder / "figure.png").unlink()
    exec(page.inner_text("#script"), names := {})
    pyplot.close("all")
    assert names["model"].report() == model.report()
    assert (folder / "figure.png").exists()
    page.get_by_role("tab", name="Result").click()
    return model


def test_an_example_is_fitted_at_once_and_everything_downloads(page, cli, tmp_path):
    open_example(page, tmp_path, "penguin_species.csv")
    expect(page.locator("#result")).to_contain_text("cross-validated accuracy")
    assert page.locator(".equation .fraction").count()
    model = assert_the_code_gives_the_same(page, cli, tmp_path)
    assert Image.open(io.BytesIO(download(page, "figure.png"))).width > 1500
    assert download(page, "figure.pdf").startswith(b"%PDF")
    assert b"<svg" in download(page, "figure.svg")
    assert len(pd.read_excel(io.BytesIO(download(page, "classified.xlsx")))) == 342
    files = {"latex": "rule.tex", "python": "rule.py", "r": "rule.R", "sql": "rule.sql"}
    for to, name in (files | {"excel": "formula.txt"}).items():
        assert download(page, name).decode().strip() == model.export(to).strip()


def test_a_typed_formula_with_a_target_and_error_bars(page, cli, tmp_path):
    open_example(page, tmp_path, "markers.csv")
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
    upload(page, tmp_path, table.rename(columns={"TiO2": "TiO2 (wt%)"}).to_csv(index=False))
    page.wait_for_selector("#result img")
    page.select_option("#overlay", "ti-v")
    expect(page.locator("#match0")).to_have_value("TiO2 (wt%)")
    page.get_by_role("radio", name="line", exact=True).check()
    run(page, "line in 2 steps")
    assert_the_code_gives_the_same(page, cli, tmp_path)
    page.get_by_label("Apply a published diagram").check()
    page.select_option("#diagram", "tas")
    expect(page.locator("#matches")).to_contain_text("for tas")
    page.click("#run")
    expect(page.locator("#message")).to_contain_text("which of your columns is SiO2")
    page.select_option("#diagram", "ti-v")
    expect(page.locator("#match0")).to_have_value("TiO2 (wt%)")
    run(page, "Shervais (1982)")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_one_class_is_enclosed_and_gated(page, cli, tmp_path):
    open_example(page, tmp_path, "cells.csv")
    page.get_by_label("Enclose one class").check()
    page.get_by_label("Class to enclose").select_option("lymphocyte")
    page.get_by_role("radio", name="ellipse").check()
    page.select_option("#y_scale", "asinh")
    page.fill("#y_cofactor", "150")
    run(page, "holding 95% of new rows")
    assert b"EllipsoidGate" in download(page, "gate.xml")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_three_parts_a_computed_one_and_subjects(page, cli, tmp_path):
    parts = pd.DataFrame(np.random.default_rng(0).dirichlet([3] * 4, 90), columns=list("pqrs"))
    table = parts.assign(who=np.arange(90) // 3, kind=(parts.p > 0.25) * 1)
    upload(page, tmp_path, table.to_csv(index=False))
    expect(page.locator("#preview")).to_contain_text("90 rows and 6 columns")
    page.select_option("#triangle", "ternary")
    page.select_option("#z", "")
    page.fill("#z_formula", "r + s")
    page.get_by_text("Subjects, weights and counts").click()
    page.select_option("#group", "who")
    page.check("#is_print")
    run(page, "as percentages of")
    assert_the_code_gives_the_same(page, cli, tmp_path)


def test_the_readers_questions_are_answered_in_the_pages_words(page, cli, tmp_path):
    upload(page, tmp_path, lines(HEADER, "furlongs,fathoms,name", *BODY, "<30,17,no"))
    for answer in ("Take line 1 as the header", "Put the low ones at half of it"):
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


def test_long_work_shows_progress_and_can_be_stopped(page, tmp_path):
    open_example(page, tmp_path, "cells.csv")
    page.get_by_label("best of all").check()
    page.check("#has_intervals")
    page.click("#run")
    page.wait_for_selector("#status progress[value]")
    page.get_by_role("tab", name="Table").click()
    expect(page.locator("#preview")).to_contain_text("1,400 rows")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#status")).to_be_empty()
    page.get_by_role("tab", name="Result").click()
    expect(page.locator("#result")).to_contain_text("sigmoid in 4 steps")


def test_the_lesson_by_keyboard_on_a_narrow_window(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    open_example(page, tmp_path, "markers.csv")
    page.get_by_role("radio", name="sigmoid").focus()
    page.keyboard.press("ArrowRight")
    while not page.evaluate("document.activeElement.id == 'run'"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_contain_text("ellipse, training accuracy")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("tab", name="Lesson").press("Enter")
    before = page.get_by_alt_text("turned to 0 degrees").get_attribute("src")
    page.get_by_label("Angle, in degrees").press("PageUp")
    assert page.get_by_alt_text("turned to 36 degrees").get_attribute("src") != before


def test_an_upload_past_the_limit_is_refused(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    page.set_input_files("#upload", tmp_path / "huge.csv")
    expect(page.locator("#message")).to_contain_text("limit of 200 MB")


SOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 200),
        ("/", {"Host": "elsewhere.test"}, 403),
        ("/", {"Origin": "http://elsewhere.test"}, 403),
        ("/", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/", {"Content-Length": "200000001"}, 413),
        ("/websocket/", SOCKET, 101),
        ("/websocket/", SOCKET | {"Origin": "http://elsewhere.test"}, 403),
    ],
)
def test_it_answers_only_its_own_page(server, path, headers, status):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", path, headers=headers)
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_listens_on_loopback_alone_and_keeps_no_upload(serve, page, tmp_path, stop):
    own = serve(PENGUINS)
    page.goto(own.url)
    expect(page.locator("#result")).to_contain_text("Read 342 rows")
    sockets = psutil.Process(own.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    upload(page, tmp_path, CLEAN)
    expect(page.locator("#result")).to_contain_text("Read 40 rows")
    assert any(path.is_file() for path in own.scratch.rglob("*"))
    own.process.send_signal(stop)
    assert own.process.wait(30) == 0
    assert not list(own.scratch.iterdir())
