"""Speed and memory, as ratios to peers measured side by side, printed as Markdown.

Usage: python tests/benchmarks/speed.py [WORD]    (only the rows whose title has WORD)
"""

import subprocess
import sys
import time
import tracemalloc
from functools import cache, partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import hotpot

MILLION = 10**6


@cache
def data(n, boundary="sigmoid", noise=0.1):
    return hotpot.make_hotpot(n, boundary, angle=-60, noise=noise, random_state=0)


def numpy_pass(X, degrees=-60):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    u, v = X[:, 0] * cos + X[:, 1] * sin, -X[:, 0] * sin + X[:, 1] * cos
    return v <= 1 / (1 + np.exp(-u / 0.2)) - 0.5


def race(ours, peer, rounds=7):
    """Return each side's median seconds. They alternate, so that both meet the same machine."""
    times = []
    for _ in range(rounds + 1):
        for work in (ours, peer):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return np.median(times[2::2]), np.median(times[3::2])


def fitting(X, y, learn, **options):
    return partial(hotpot.fit, X, y, learn=learn, **options)


def against(peer, learn, n):
    X, y = data(n)
    run_peer = partial(numpy_pass, X) if peer is numpy_pass else lambda: peer().fit(X, y)
    return race(fitting(X, y, learn), run_peer, rounds=3 if n > MILLION else 7)


def predicting():
    X, _ = data(10 * MILLION)
    return race(partial(hotpot.fit(*data(10_000)).predict, X), partial(numpy_pass, X))


def importing():
    ours, peer = "import hotpot; hotpot.list_boundaries()", "import numpy, sympy"
    return race(*(partial(subprocess.check_call, [sys.executable, "-c", c]) for c in (ours, peer)))


def memory(learn):
    X, y = data(10 * MILLION)
    tracemalloc.start()
    hotpot.fit(X, y, learn=learn)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak, X.nbytes


def unkind(case, learn, n):
    X, y = data(n)
    if case == "random labels":
        return fitting(*data(n, noise=0.5), learn)
    if case == "separable":
        return fitting(*data(n, noise=0), learn)
    if case == "heavy duplicates":
        return fitting(X.round(1), y, learn)
    if case == "one far outlier":
        return fitting(np.vstack([X[1:], [1e9, -1e9]]), np.roll(y, -1), learn)
    if case == "weights":
        return fitting(X, y, learn, sample_weight=np.random.default_rng(0).uniform(0.1, 2, n))
    return fitting(*data(n, case), learn, boundary=case)


def rows():
    for n in (MILLION, 10 * MILLION):
        yield f"angle, {n:,} rows", "logistic", partial(against, LogisticRegression, "angle", n)
        yield f"angle, {n:,} rows", "NumPy pass", partial(against, numpy_pass, "angle", n)
    yield f"all, {MILLION:,} rows", "logistic", partial(against, LogisticRegression, "all", MILLION)
    for n in (10_000, 1000):
        yield f"all, {n:,} rows", "SVC", partial(against, SVC, "all", n)
    yield "predict, 10,000,000 rows", "NumPy pass", predicting
    for learn in ("angle", "all"):
        yield f"extra memory, {learn}, 10,000,000 rows", "size of X", partial(memory, learn)
    yield "import and list", "import numpy, sympy", importing


def main(word=""):
    print("| Work | Peer | hotpot | Peer's | hotpot / peer |\n| --- | --- | --- | --- | --- |")
    for title, peer, measure in rows():
        if word in title:
            ours, theirs = measure()
            unit, factor = ("MB", 1e-6) if "memory" in title else ("ms", 1e3)
            sizes = f"{ours * factor:.0f} {unit} | {theirs * factor:.0f} {unit}"
            print(f"| {title} | {peer} | {sizes} | {ours / theirs:.2f} |", flush=True)
    if word not in "unkind":
        return
    print("\n| Unkind case | angle / kind | all / kind | angle growth | all growth |")
    print("| --- | --- | --- | --- | --- |")
    cases = ("random labels", "separable", "heavy duplicates", "one far outlier", "weights")
    for case in (*cases, "taichi", "wave"):
        ratios, growths = [], []
        for learn in ("angle", "all"):
            small = unkind(case, learn, MILLION)
            ratios.append(np.divide(*race(small, fitting(*data(MILLION), learn))))
            growths.append(np.divide(*race(unkind(case, learn, 10 * MILLION), small, rounds=3)))
        print("|", " | ".join([case, *(f"{r:.1f}" for r in ratios + growths)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
