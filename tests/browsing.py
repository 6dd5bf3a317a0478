"""Drive the page as a visitor does."""

import io
import shlex
import shutil

import pandas as pd
from matplotlib import pyplot
from playwright.sync_api import expect

import hotpot
from support import ROOT

expect.set_options(timeout=60_000)


def upload(page, folder, content, name="my table.csv", control="#upload"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    page.set_input_files(control, folder / name)


def open_example(page, folder, name):
    shutil.copy(ROOT / "examples" / name, folder)
    page.select_option("#example", name)
    page.wait_for_selector("#result img")


def open_file(page, folder, name):
    """Open an example's table with none of the example's choices."""
    upload(page, folder, (ROOT / "examples" / name).read_bytes(), name)
    page.wait_for_selector("#result img")


def unfold(page, *titles):
    for title in titles:
        summary = page.locator("summary", has_text=title)
        if not summary.evaluate("each => each.parentElement.open"):
            summary.click()


def settled(page):
    """Wait until the server has heard of all that was done, and has no work left."""
    for _ in range(2):
        with page.expect_response("**/update"):
            page.dispatch_event("[name=task]:checked", "input")
    expect(page.locator("#status")).to_be_empty()


def run(page, words):
    """Wait for this very run, as the last result may have the same words."""
    with page.expect_response(
        lambda each: b'"action":"run"' in (each.request.post_data_buffer or b"")
    ):
        page.click("#run")
    expect(page.locator("body.asking")).to_have_count(0)
    expect(page.locator("#status")).to_be_empty()
    expect(page.locator("#result")).to_contain_text(words)
    expect(page.locator("#staleness")).to_be_empty()


def cells(page, heading):
    """Return the texts of one of the result's tables."""
    section = page.locator(
        "#result section", has=page.get_by_role("heading", name=heading, exact=True)
    )
    section.wait_for()
    return section.locator("tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )


def download(page, name):
    with page.expect_download() as started:
        page.click("#" + name.replace(".", "_"))
    assert started.value.suggested_filename == name
    return started.value.path().read_bytes()


def assert_the_code_gives_the_same(page, cli, folder):
    """Run the commands and the Python of the tab Code. Return the page's model, if it has one."""
    saved = download(page, "model.json") if page.locator("#model_json").count() else None
    classified, model = download(page, "classified.csv"), None
    if saved:
        (folder / "model.json").write_bytes(saved)
        model = hotpot.load(folder / "model.json")
    page.get_by_role("tab", name="Code").click()
    for command in page.inner_text("#commands").splitlines():
        result = cli(*shlex.split(command)[1:])
        assert result.code == 0, result.err
    assert (folder / "classified.csv").read_bytes() == classified
    assert not saved or (folder / "model.json").read_bytes() == saved
    for name in ("figure.png", "classified.csv"):
        (folder / name).unlink()
    exec(page.inner_text("#script"), names := {})
    pyplot.close("all")
    if "found" in names:
        assert (folder / "classified.csv").read_bytes() == classified
    else:
        renamed = model.with_columns(dict(zip(model.columns, names["model"].columns, strict=True)))
        assert names["model"].report() == renamed.report()
        written = pd.read_csv(folder / "classified.csv")[names["model"].name]
        shown = pd.read_csv(io.BytesIO(classified))
        assert written.equals(shown["prediction" if "prediction" in shown else model.name])
    assert (folder / "figure.png").exists()
    page.get_by_role("tab", name="Result").click()
    return model
