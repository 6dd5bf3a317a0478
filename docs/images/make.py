"""Redraw the pictures in the manual and in the plugins' READMEs."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from atlas import draw_atlas
from playwright.sync_api import sync_playwright
from sweep import sweep_diagram

import hotpot
from hotpot.api.demo import demo
from hotpot.output.figures.gallery import gallery_axes
from hotpot.output.figures.style import offscreen, save_figure

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def run_examples(page):
    """Run a page's own code, so that its pictures are what a reader gets."""
    names, text = {}, page.read_text(encoding="utf-8")
    for code in re.findall(r"^```python\n(.*?)^```$", text, re.M | re.S):
        exec(code, names)
    for command in re.findall(r"^\$ (hotpot .*)", text, re.M):
        subprocess.run(command, shell=True, check=True)
    for name in re.findall(r"images/(\w+\.png)", text):
        shutil.copy(name, HERE)


matplotlib.use("agg")
with TemporaryDirectory() as scratch, chdir(scratch):
    shutil.copytree(ROOT / "examples", "examples")
    run_examples(HERE.parent / "examples.md")
    run_examples(HERE.parent / "guide.md")
    run_examples(HERE.parent / "diagrams.md")
    first = ["hotpot", "fit", "examples/penguin_species.csv", "--plot", HERE / "penguins.png"]
    subprocess.run(first, check=True)

save_figure(sweep_diagram(), HERE / "sweep.png", dpi=100)
demo(HERE / "demo.png", HERE / "turning.gif")

galleries = {HERE / "gallery.png": hotpot.list_boundaries()}
for plugin in (ROOT / "plugins").glob("hotpot-boundary-*"):
    name = plugin.name.removeprefix("hotpot-boundary-")
    galleries[plugin / f"{name}.png"] = [name]
for path, names in galleries.items():
    drawn = hotpot.plot_gallery(names, gallery_axes(offscreen(), len(names)))
    save_figure(drawn.figure, path, dpi=90)

draw_atlas()

command = ["hotpot", "app", ROOT / "examples" / "penguin_species.csv", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1020})
        page.goto(server.stdout.readline().split()[3])
        page.wait_for_selector("#result img")
        page.screenshot(path=HERE / "page.png", animations="disabled")
    server.terminate()
