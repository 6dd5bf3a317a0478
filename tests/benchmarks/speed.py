"""Speed and memory, as ratios to peers measured side by side, printed as Markdown.

Usage: python tests/benchmarks/speed.py [WORD]    (the rows with WORD, or "growth" or "unkind")
"""

import io
import subprocess
import sys
import time
import tracemalloc
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import hotpot

MILLION = 10**6
BPT = Path(__file__).parents[3] / "shared" / "data" / "real" / "bpt_eco.csv"
GEOROC = BPT.parents[1] / "fields" / "georoc.csv"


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
    runs = (partial(subprocess.check_call, [sys.executable, "-c", code]) for code in (ours, peer))
    return race(*runs, rounds=15)


def peak(work):
    tracemalloc.start()
    work()
    found = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return found


def memory(learn):
    X, y = data(10 * MILLION)
    return peak(fitting(X, y, learn)), X.nbytes


def against_svc(work, X, y):
    return race(partial(work, X, y), lambda: SVC().fit(X, y))


def hyperbola(path):
    table = pd.read_csv(path)
    work = partial(hotpot.fit, boundary="y = a/(x - b) + c", domain="x < b")
    return against_svc(work, table.iloc[:, :2].to_numpy(), table.iloc[:, 2].to_numpy())


def with_intervals(X, y):
    return hotpot.fit(X, y, "y = a*x + b").uncertainty()


def clusters(n, classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=n)
    z = np.exp(2j * np.pi * y / classes) + 0.15 * random.standard_normal((n, 2)) @ [1, 1j]
    return np.column_stack([z.real, z.imag]), y


def ten_classes(n):
    X, y = clusters(n, 10)
    return race(fitting(X, y, None), fitting(X, y < 5, None), rounds=3)


def to_two_class_svc(work):
    return race(work, lambda: SVC().fit(*data(1000)), rounds=3)


def ten_lines_with_intervals():
    return hotpot.fit(*clusters(1000, 10), "line").uncertainty()


def wide_table(n=200, columns=1500):
    X = np.random.default_rng(0).standard_normal((n, columns))
    return X, X[:, 700] > X[:, 900]


def choosing_a_pair():
    return to_two_class_svc(partial(hotpot.HotpotClassifier().fit, *wide_table()))


def ellipse():
    X, y = data(MILLION, "ellipse")
    return race(fitting(X, y, None, boundary="ellipse"), fitting(*data(MILLION), None))


def sure_target():
    options = {"positive": 1, "target": "sensitivity >= 0.9"}
    X, y = data(1000, noise=0.05)
    return race(fitting(X, y, None, confidence=0.95, **options), fitting(X, y, None, **options))


def paired():
    X, y = data(MILLION)
    models = [hotpot.fit(*data(1000), shape) for shape in ("sigmoid", "line")]
    scores = [model.decision_function(X) for model in models]
    results = [[model.evaluate(X, y) for model in models] for _ in range(4)]

    def both_tests():
        first, second = results.pop()  # new ones, which have worked nothing out yet
        return [(both := first.versus(second)).p_value("accuracy"), both.p_value("auc")]

    return race(both_tests, lambda: [roc_auc_score(y, each) for each in scores], rounds=3)


def naming_rocks():
    from pyrolite.util.classification import TAS

    points = np.random.default_rng(0).uniform((35, 0, 0), (80, 8, 8), (MILLION, 3))
    rocks = pd.DataFrame(points, columns=["SiO2", "Na2O", "K2O"])
    summed = rocks.assign(**{"Na2O + K2O": rocks.Na2O + rocks.K2O})
    ours, theirs = hotpot.get_diagram("tas"), TAS(which_model="LeMaitreCombined")
    return race(partial(ours.predict, rocks), partial(theirs.predict, summed), rounds=3)


def naming_analyses():
    import pyrolite.comp  # noqa: F401  (which gives frames their pyrocomp)
    from pyrolite.util.classification import TAS

    oxides = ["SiO2", "TiO2", "Al2O3", "FeO", "Fe2O3", "MnO", "MgO", "CaO", "Na2O", "K2O", "P2O5"]
    parts = np.random.default_rng(0).dirichlet([55, 2, 15, 6, 2, 1, 6, 8, 3, 2, 1], MILLION)
    rocks, theirs = pd.DataFrame(97 * parts, columns=oxides), TAS(which_model="LeMaitreCombined")

    def with_pyrolite():
        iron = rocks.FeO + 0.8998 * rocks.Fe2O3
        whole = rocks.drop(columns="Fe2O3").assign(FeO=iron).pyrocomp.renormalise(scale=100)
        return theirs.predict(whole.assign(**{"Na2O + K2O": whole.Na2O + whole.K2O}))

    return race(lambda: hotpot.classify(rocks, "tas")["tas"], with_pyrolite, rounds=3)


def enclosing():
    X = np.random.default_rng(0).standard_normal((MILLION, 2))
    two = fitting(*data(MILLION, "ellipse"), None, boundary="ellipse")
    return race(partial(hotpot.enclose, X, "ellipse"), two)


def enclosing_an_unsuited_cloud():
    first, second = np.random.default_rng(0).standard_normal((2, MILLION))
    banana = np.column_stack([first, 0.4 * second + first**2 / 2])
    return race(partial(hotpot.enclose, banana, "ellipse"), fitting(*data(MILLION), None))


def enclosing_groups(n, size=10):
    """Return a fit to rows that have 80% of their variance between groups."""
    random, groups = np.random.default_rng(0), np.arange(n) // size
    between, within = random.standard_normal((n // size, 2)), random.standard_normal((n, 2))
    X = 0.8**0.5 * between[groups] + 0.2**0.5 * within
    return partial(hotpot.enclose, X, "ellipse", groups=groups)


def cost_of_groups(size):
    work = enclosing_groups(200_000, size)
    return race(work, partial(work, groups=None))


def many_polygons(work):
    """Race one use of a new rule of 144 polygons against matplotlib's own figure of them."""
    nodes = np.mgrid[:13, :13].T + np.random.default_rng(0).uniform(-0.2, 0.2, (13, 13, 2)).round(2)
    polygons = {
        f"f{12 * i + j}": nodes[[i, i, i + 1, i + 1], [j, j + 1, j + 1, j]]
        for i in range(12)
        for j in range(12)
    }
    rules = [hotpot.define(polygons, "rest", ("p", "q")) for _ in range(6)]

    def by_hand():
        ax = Figure(layout="constrained").add_subplot()
        for name, vertices in polygons.items():
            ax.fill(*vertices.T)
            ax.text(*vertices.mean(axis=0), name, ha="center", va="center")
        ax.figure.savefig(io.BytesIO(), format="png")

    return race(lambda: work(rules.pop()), by_hand, rounds=5)


def drawn_and_saved(rule):
    ax = Figure(layout="constrained").add_subplot()
    rule.plot(ax=ax).figure.savefig(io.BytesIO(), format="png")


POLYGON_WORK = {
    "drawn and saved": drawn_and_saved,
    "outline": lambda rule: rule.outline(),
    "Gating-ML": lambda rule: rule.export("gatingml"),
}

GROWING = {
    "the ellipse": lambda n: fitting(*data(n, "ellipse"), None, boundary="ellipse"),
    "four classes": lambda n: fitting(*clusters(n, 4), None),
    "a target": lambda n: fitting(*data(n), None, positive=1, target="sensitivity >= 0.95"),
    "enclose with groups": enclosing_groups,
    "intervals": lambda n: partial(with_intervals, *data(n, "line")),
}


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


def scattered(groups, size, columns=1, **options):
    """Save a plain scatter of each group of points, on axes of its own."""
    figure = Figure(size)
    for place, points in enumerate(groups, 1):
        ax = figure.add_subplot(-(-len(groups) // columns), columns, place)
        ax.scatter(*points.T, **options)
    figure.savefig(io.BytesIO(), format="pdf", dpi=300)


def a_plate():
    found = hotpot.classify(GEOROC)

    def ours():
        plate = found.plot("ROCK TYPE", figure=Figure())
        plate.figure.savefig(io.BytesIO(), format="pdf", dpi=300)
        return plate

    plate = ours()
    groups = [np.vstack([each.get_offsets() for each in panel.points]) for panel in plate.panels]
    return race(ours, partial(scattered, groups, plate.figure.get_size_inches(), 3), rounds=3)


def a_crowd():
    X, y = data(MILLION)
    model = hotpot.fit(*data(10_000))

    def ours():
        drawn = model.plot(X, y, Figure(layout="constrained").add_subplot())
        drawn.figure.savefig(io.BytesIO(), format="pdf", dpi=300)

    return race(ours, partial(scattered, [X], None, s=1, lw=0, rasterized=True), rounds=3)


def with_role(role, n):
    """The same line, with one more thing known of the rows, and without."""
    random = np.random.default_rng(0)
    p, q, age = random.normal(size=(3, n))
    score = q - p + 0.3 * age + random.logistic(size=n) / 3
    table = {"p": p + 0.3 * random.normal(size=n), "q": q, "age": age}
    labels = np.digitize(score, [-0.5, 0.5] if role == "order" else [0])
    plain = partial(hotpot.fit, table, labels, features=("p", "q"), boundary="y = a*x + b")
    options = {
        "errors": {"errors": {"p": 0.3}},
        "a covariate": {"covariates": ["age"], "boundary": "y = a*x + b + c*age"},
        "order": {"order": [0, 1, 2]},
    }
    return race(partial(plain, **options[role]), plain)


def chances_of_fields(name, n=10_000, draws=40_000):
    """The plain simulation has the fewest draws that keep nearly all of these rows within 0.01.
    It only has to place and count its draws, by the simplest test of the fields."""
    from matplotlib.path import Path as Outline

    random, diagram = np.random.default_rng(0), hotpot.get_diagram(name)
    if name == "bpt-nii":
        flux = 100 * random.lognormal(size=n)
        ratios = 10 ** random.normal(
            [[-0.4], [0], [-0.6], [-0.5]], [[0.25], [0], [0.4], [0]], (4, n)
        )
        values, errors = flux * ratios, np.full(4, 3.0)
    elif name == "tas":
        values, errors = (
            random.uniform([45, 1, 0.5], [75, 5, 4], (n, 3)).T,
            np.array([0.5, 0.2, 0.1]),
        )
    else:
        values, errors = 100 * random.dirichlet([2, 2, 2], n).T, np.full(3, 2.0)
    fields = [] if name == "bpt-nii" else diagram.outline().values()
    outlines = [Outline(piece[:, :2]) for pieces in fields for piece in pieces]

    def simulate(row):
        a, b, c, *d = row[:, None] + errors[:, None] * random.standard_normal((len(row), draws))
        if name != "bpt-nii":
            at = np.transpose([a, b + c] if name == "tas" else 100 * np.array([a, b]) / (a + b + c))
            return [each.contains_points(at).mean() for each in outlines]
        with np.errstate(all="ignore"):
            x, y = np.log10(a / b), np.log10(c / d[0])
        return [np.mean((x < p) & (y < 0.61 / (x - p) + q)) for p, q in [(0.05, 1.3), (0.47, 1.19)]]

    table, sizes = (dict(zip(diagram.columns, each, strict=True)) for each in (values, errors))
    ours = partial(diagram.predict_proba, table, errors=sizes)
    seconds, of_a_hundredth = race(ours, lambda: list(map(simulate, values.T[::100])), rounds=3)
    return seconds, 100 * of_a_hundredth


def rows():
    for n in (MILLION, 10 * MILLION):
        yield f"angle, {n:,} rows", "logistic", partial(against, LogisticRegression, "angle", n)
        yield f"angle, {n:,} rows", "NumPy pass", partial(against, numpy_pass, "angle", n)
    yield f"all, {MILLION:,} rows", "logistic", partial(against, LogisticRegression, "all", MILLION)
    for n in (10_000, 1000):
        yield f"all, {n:,} rows", "SVC", partial(against, SVC, "all", n)
    auto = partial(hotpot.fit, boundary="auto")
    yield "auto, 1,000 rows", "SVC", partial(against_svc, auto, *data(1000))
    if BPT.exists():
        yield "the BPT formula on bpt_eco", "SVC", partial(hyperbola, BPT)
    straight = partial(against_svc, with_intervals, *data(1000, "line"))
    yield "a line and its intervals, 1,000 rows", "SVC", straight
    bent = partial(against_svc, with_intervals, *data(1000))
    yield "a line and its intervals, where the truth is an S", "SVC", bent
    for role, n in product(("errors", "a covariate", "order"), (400, 10_000, MILLION)):
        yield f"a line with {role}, {n:,} rows", "one without", partial(with_role, role, n)
    for name in ("bpt-nii", "tas", "usda-texture"):
        yield f"chances on {name}, 10,000 rows", "a simulation", partial(chances_of_fields, name)
    yield "a target with confidence, 1,000 rows", "one without", sure_target
    yield f"versus, {MILLION:,} rows", "roc_auc_score of both", paired
    yield f"tas, {MILLION:,} rows", "pyrolite", naming_rocks
    yield f"tas, {MILLION:,} full analyses", "pyrolite", naming_analyses
    for title, work in POLYGON_WORK.items():
        yield f"144 polygons, {title}", "fill and text", partial(many_polygons, work)
    if GEOROC.exists():
        yield "drawing the plate of georoc.csv", "a scatter on as many axes", a_plate
    yield f"drawing {MILLION:,} rows", "a rasterised scatter", a_crowd
    yield f"enclose, {MILLION:,} rows", "the two-class ellipse", enclosing
    yield f"enclose, {MILLION:,} rows in a banana", "the sigmoid", enclosing_an_unsuited_cloud
    for size in (10, 1000):
        title = f"enclose, 200,000 rows in groups of {size:,}"
        yield title, "without groups", partial(cost_of_groups, size)
    yield f"the ellipse, {MILLION:,} rows", "the sigmoid", ellipse
    for n in (1000, 100_000):
        yield f"ten classes, {n:,} rows", "two classes", partial(ten_classes, n)
    ten = fitting(*clusters(1000, 10), None)
    yield "ten classes, 1,000 rows", "SVC on two", partial(to_two_class_svc, ten)
    lines = partial(to_two_class_svc, ten_lines_with_intervals)
    yield "ten classes' lines and their intervals, 1,000 rows", "SVC on two", lines
    yield "a pair among 1,500 columns, 200 rows", "SVC on two", choosing_a_pair
    yield "predict, 10,000,000 rows", "NumPy pass", predicting
    for learn in ("angle", "all"):
        yield f"extra memory, {learn}, 10,000,000 rows", "size of X", partial(memory, learn)
    yield "import and list", "import numpy, sympy", importing


def ratios(word):
    print("| Work | Peer | hotpot | Peer's | hotpot / peer |\n| --- | --- | --- | --- | --- |")
    for title, peer, measure in rows():
        if word in title:
            ours, theirs = measure()
            unit, factor = ("MB", 1e-6) if "memory" in title else ("ms", 1e3)
            sizes = f"{ours * factor:.0f} {unit} | {theirs * factor:.0f} {unit}"
            print(f"| {title} | {peer} | {sizes} | {ours / theirs:.2f} |", flush=True)


def growth():
    print("\n| 100,000 rows to 1,000,000 | Time | Memory |\n| --- | --- | --- |")
    for title, work in GROWING.items():
        large, small = work(MILLION), work(MILLION // 10)
        slower = np.divide(*race(large, small, rounds=3))
        print(f"| {title} | {slower:.1f} | {peak(large) / peak(small):.1f} |", flush=True)


def unkind_cases():
    print("\n| Unkind case | angle / kind | all / kind | angle growth | all growth |")
    print("| --- | --- | --- | --- | --- |")
    cases = ("random labels", "separable", "heavy duplicates", "one far outlier", "weights")
    for case in (*cases, "taichi", "wave"):
        costs, growths = [], []
        for learn in ("angle", "all"):
            small = unkind(case, learn, MILLION)
            costs.append(np.divide(*race(small, fitting(*data(MILLION), learn))))
            growths.append(np.divide(*race(unkind(case, learn, 10 * MILLION), small, rounds=3)))
        print("|", " | ".join([case, *(f"{r:.1f}" for r in costs + growths)]), "|", flush=True)


def main(word=""):
    if word not in ("growth", "unkind"):
        ratios(word)
    if word in ("", "growth"):
        growth()
    if word in ("", "unkind"):
        unkind_cases()


if __name__ == "__main__":
    main(*sys.argv[1:])
