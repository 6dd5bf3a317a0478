"""How long the page keeps its user waiting: python tests/benchmarks/page.py"""

import shutil
import subprocess
import time
import warnings
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import hotpot
from hotpot.app.work import Work

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LAVAS = pd.read_csv(EXAMPLES / "lavas.csv")


def timed(task):
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def stopping(task, after):
    """Return the seconds from Stop until the work has ended, or None if it had ended before."""
    work = Work("Working", task)
    work.join(after)
    if not work.is_alive():
        return None
    work.stop()
    return timed(work.join)


def stops(folder):
    X = np.random.default_rng(0).normal(size=(200_000, 2))
    y = (X[:, 1] + np.tanh(X[:, 0]) + np.random.default_rng(1).normal(size=len(X))) // 2 % 3
    pd.concat([LAVAS] * 5000).to_csv(folder / "many.csv", index=False)
    hotpot.classify(LAVAS).plot()  # so that no library is still to be imported
    tasks = {
        "read and classify 300,000 analyses": lambda: hotpot.classify(
            hotpot.read_table(folder / "many.csv")
        ).save(folder / "copy.csv"),
        "draw a plate of every diagram": lambda: hotpot.classify(LAVAS).plot().figure.canvas.draw(),
        "fit 200,000 rows": partial(hotpot.fit, X, y, "sigmoid"),
        "compare every shape": partial(hotpot.compare, X[:2000], y[:2000]),
    }
    for name, task in tasks.items():
        waits = [wait for after in (0.3, 0.7, 1.5, 2.5, 4) if (wait := stopping(task, after))]
        print(f"Stop, {name}: median {median(waits):.2f} s, longest {max(waits):.2f} s")


def clicks(browser, address, folder):
    """A browser opens at most six connections to one server."""
    pd.concat([LAVAS] * 1000).to_csv(folder / "lavas.csv", index=False)
    context = browser.new_context(bypass_csp=True)
    *others, own = pages = [context.new_page() for _ in range(7)]
    for page in pages:
        page.goto(address)
        page.wait_for_selector("#result img")

    def click(place):
        own.select_option("#positive", index=place)
        own.wait_for_function(f"document.body.classList.contains('stale') == {place}", polling=5)

    def report(state):
        waits = [timed(partial(click, place)) for place in (1, 0) * 5]
        print(f"A click, six {state} windows: {median(waits):.2f} s, longest {max(waits):.2f} s")

    report("idle")
    for page in others:
        page.set_input_files("#upload", folder / "lavas.csv")
        page.get_by_label("Apply published diagrams").check()
    for page in others:
        page.click("#run")
    report("busy")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The plate is")
    command = ["hotpot", "app", EXAMPLES / "penguin_species.csv", "--no-browser"]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        stops(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                clicks(browser, server.stdout.readline().split()[3], Path(folder))
            finally:
                server.terminate()
