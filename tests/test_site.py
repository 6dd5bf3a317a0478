"""The manual as a site: its generated pages, its search, and that it needs no network."""

import dataclasses
import importlib
import re
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

import hotpot
from hotpot_core.discovery import registry
from support import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    # The build writes pages beside its sources, so it gets a copy.
    copy = tmp_path_factory.mktemp("manual")
    for folder in ("docs", "plugins"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("generated"))
    for page in ROOT.glob("*.md"):
        shutil.copy(page, copy)
    build = ["-m", "sphinx", "-q", "--fail-on-warning", copy / "docs", copy / "site"]
    subprocess.run([sys.executable, *build], check=True)
    return copy / "site"


def article(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article


def check_diagrams(site):
    linked = {link["href"] for link in article(site / "gallery.html").select(".thumbnails a")}
    assert len(linked) == len(registry().classifiers) > 50
    for name, (offer, plugin, _) in registry().classifiers.items():
        address = f"generated/plugins/{plugin}/{name}.html"
        assert address in linked
        page, model = article(site / address), hotpot.get_diagram(name)
        for text in (offer.citation, offer.conditions, *offer.excludes, *offer.cautions):
            assert text in page.get_text(), name
        columns = {cell.get_text() for cell in page.select("#columns td:first-child")}
        assert columns >= {each for each in model.columns if not each.startswith("_")}, name
        assert " otherwise\n" in page.select_one("#rule pre").get_text(), name
        if isinstance(offer, hotpot.Diagram):
            assert ((site / address).parent / page.img["src"]).stat().st_size > 5000


def check_api(site):
    for name in set(hotpot.__all__) - {"__version__"}:
        assert article(site / f"generated/api/{name}.html").find(id=f"hotpot.{name}").find_next("p")
    model = article(site / "generated/api/Model.html")
    assert model.find(id="hotpot.Model.predict_proba")
    assert not model.find(id="hotpot.Model.of_record")


def check_no_other_host(site):
    fetched = r"""<(?:script|link|img|iframe)\b[^>]*\b(?:src|href)="|url\(["']?|@import ["']"""
    for path in [*site.rglob("*.html"), *site.rglob("*.css")]:
        assert not re.search(f"(?:{fetched})(?:https?:)?//", path.read_text(encoding="utf-8")), path


def check_in_a_browser(site):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        page.goto(f"{(site / 'search.html').as_uri()}?q=glucose")
        page.locator("#search-results").get_by_role("link", name="clarke", exact=True).click()
        page.wait_for_selector("article img")
        for name in ("index", "gallery", "api"):
            page.goto((site / f"{name}.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, name


def test_the_site(site):
    # One test, since each worker that ran a part would build the site again.
    check_diagrams(site)
    check_api(site)
    check_no_other_host(site)
    if shutil.which("chromium"):
        check_in_a_browser(site)


def test_a_plugins_text_is_never_markup(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "_site")
    pages = importlib.import_module("diagram_pages")
    text = "<b>a</b> *b* [c](d) `e` | &amp; {f}\n# g"
    offer = dataclasses.replace(
        registry().diagrams["tas"].offer, citation=text, description=text, conditions=text
    )
    html = MarkdownIt().render(pages.diagram_page(offer, "plugin"))
    assert BeautifulSoup(html, "html.parser").get_text().count(" ".join(text.split())) == 3
    assert MarkdownIt().parse(pages.block("a\n```\nb"))[0].content == "a\n```\nb\n"


def test_the_citation_has_this_version():
    assert f"\nversion: {hotpot.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
