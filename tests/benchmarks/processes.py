"""Whole-process costs of ``hotpot fit`` on small and large CSVs, and of wide data and plots.

Usage: python tests/benchmarks/processes.py    (Linux, for the peak memory)
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer
from speed import race

import hotpot
from hotpot.output.figures.style import offscreen

PEER = """
import sys, pandas
from sklearn.linear_model import LogisticRegression
table = pandas.read_csv(sys.argv[1])
LogisticRegression().fit(table.iloc[:, :2], table.iloc[:, 2])
"""
# In a process of its own, because a child's peak memory starts at its parent's.
WRITER = """
import sys, numpy, pandas, hotpot
X, y = hotpot.make_hotpot(int(sys.argv[2]), noise=0.1, random_state=0)
table = pandas.DataFrame({"a": X[:, 0], "b": X[:, 1], "label": numpy.where(y, "yes", "no")})
table.to_csv(sys.argv[1], index=False)
"""


def cost(*arguments):
    """Return a Python process's seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def against_script(title, path, *options, rounds=3):
    commands = ("-m", "hotpot", "fit", path, *options), ("-c", PEER, path)
    runs = [[cost(*command) for command in commands] for _ in range(rounds)]
    ours, peer = np.median(runs, axis=0)
    print(f"{title}: {ours[0]:.2f} s, {ours[1]:.0f} MB; peer {peer[0]:.2f} s, {peer[1]:.0f} MB")
    print(f"  hotpot / peer: {ours[0] / peer[0]:.2f}")
    return ours


def csv_costs(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "table.csv")
        cost("-c", WRITER, path, str(rows))
        return against_script(f"{rows:,} rows", path, "--no-cv")


def page_against_command(path, rounds=5):
    """Time the page from the start of its process until a browser shows the figure."""
    from playwright.sync_api import sync_playwright

    def on_screen(page):
        start, command = time.perf_counter(), [sys.executable, "-m", "hotpot", "app", path]
        with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as app:
            page.goto(app.stdout.readline().split()[3])
            page.wait_for_selector("#result img")
            seconds = time.perf_counter() - start
            app.terminate()
        return seconds

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        command = ("-m", "hotpot", "fit", path, "--plot", str(Path(folder) / "figure.png"))
        ours, peer = np.median(
            [[on_screen(page), cost(*command)[0]] for _ in range(rounds)], axis=0
        )
    print(f"the page: {ours:.2f} s, {ours / peer:.2f} times `hotpot fit --plot`")


def main():
    page_against_command(Path(__file__).parents[2] / "examples" / "penguin_species.csv")
    against_script("penguins", Path(__file__).parents[2] / "examples" / "penguins.csv", rounds=9)
    small, large = csv_costs(10**6), csv_costs(10**7)
    print("ten times the rows: {:.1f} times the time, {:.1f} the memory".format(*large / small))
    X, y = load_breast_cancer(return_X_y=True)
    classifier = hotpot.HotpotClassifier()
    wide, narrow = race(lambda: classifier.fit(X, y), lambda: classifier.fit(X[:, :2], y))
    print(f"30 columns / 2 columns: {wide / narrow:.1f}")
    model, start = hotpot.fit(*hotpot.make_hotpot(10**6, noise=0.1)), time.perf_counter()
    model.plot(ax=offscreen().add_subplot()).figure.savefig(io.BytesIO())
    print(f"plotting a million rows: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
