"""How often error bars hold the truth, and how wide they are, as Markdown.

Usage: python tests/benchmarks/intervals.py [SAMPLES [WORD [STEPS]]]

WORD picks the rows whose title has it. STEPS cuts every chain to that length and takes it as
converged, which is several times quicker.
"""

import sys
from functools import partial
from multiprocessing import Pool
from statistics import NormalDist

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import hotpot
from hotpot.learning.inference import metropolis
from hotpot.learning.inference.lack_of_fit import lack_of_fit
from hotpot.output.notation.intervals import FIT_TEST_LEVEL

ROWS = 400
LINE = "y = a*x + b"
#: Each formula, with its true values and the corners of the data.
FORMULAS = {
    LINE: ({"a": 0.8, "b": 2.0}, (0, 0), (10, 12)),
    "y = V*x/(K + x)": ({"V": 9.0, "K": 2.0}, (0, 0), (20, 10)),
}
TRUE_LINE = FORMULAS[LINE][0]
NOISES = ("clean", "blurred", "8% flipped")
BLUR = 0.5


def labelled(margin, noise, blur, random):
    if noise == "blurred":
        return margin + blur * random.logistic(size=len(margin)) > 0
    return (margin > 0) ^ (random.random(len(margin)) < (0.08 if "flipped" in noise else 0))


def sample(formula, noise, seed, rows=ROWS):
    truth, low, high = FORMULAS[formula]
    random = np.random.default_rng(seed)
    X = random.uniform(low, high, (rows, 2))
    margin = hotpot.Boundary("truth", formula)(X[:, 0], **truth) - X[:, 1]
    return X, labelled(margin, noise, BLUR, random)


def plain(formula, noise, seed):
    return hotpot.fit(*sample(formula, noise, seed), formula), FORMULAS[formula][0]


def power_law(seed):
    random = np.random.default_rng(seed)
    x = 10 ** random.uniform(0, 3, ROWS)
    excess = random.normal(0, 0.7, ROWS)
    X, y = np.column_stack([x, 3 * x**1.5 * 10**excess]), labelled(excess, "blurred", 0.1, random)
    return hotpot.fit(X, y, "y = a*x^b"), {"a": 3, "b": 1.5}


def three_classes(seed):
    random = np.random.default_rng(seed)
    X = random.uniform(0, (10, 16), (600, 2))
    level = X[:, 1] - 0.8 * X[:, 0] + 0.3 * random.logistic(size=len(X))
    model = hotpot.fit(X, np.digitize(level, [2, 7]), LINE)
    # The middle class is never first, so each step is one of the two lines.
    return model, [{"a": 0.8, "b": 2 if step.params["b"] < 4.5 else 7} for step in model.steps]


def unequal_groups(count, seed):
    """Groups of 12 rows on average, from 1 to about 50, which share a place and most noise."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), random.geometric(1 / 12, count))
    X, shared = random.normal(size=(count, 2))[groups], random.normal(size=count)[groups]
    noise = 0.8**0.5 * shared + 0.2**0.5 * random.normal(size=len(groups))
    y = X[:, 1] + 0.5 * noise > 0.5 * X[:, 0] + 0.2
    return hotpot.fit(X, y, LINE, groups=groups), {"a": 0.5, "b": 0.2}


def turned_line(seed):
    model = hotpot.fit(*sample(LINE, "blurred", seed), "line")
    return model, {"slope": TRUE_LINE["a"], "intercept": TRUE_LINE["b"]}


def contour(seed):
    model = hotpot.fit(*sample(LINE, "blurred", seed), LINE).contour(0.85)
    return model, {"slope": TRUE_LINE["a"], "intercept": TRUE_LINE["b"] - BLUR * logit(0.85)}


def ellipse(seed):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (ROWS, 2))
    z = (X @ [1, 1j] - 0.1) / np.exp(0.6j)
    y = labelled(1 - np.hypot(z.real / 0.7, z.imag / 0.4), "blurred", 0.08, random)
    truth = {"centre x": 0.1, "centre y": 0, "longer semi-axis": 0.7, "shorter semi-axis": 0.4}
    return hotpot.fit(X, y, "ellipse"), truth | {"tilt": np.degrees(0.6)}


def intercept_for(measure, least):
    """Return the intercept at which the true line has a rate, by integrating over the box."""
    x, y = np.meshgrid(*((np.arange(1000) + 0.5) / 1000 * end for end in (10, 12)))
    level = np.sort(y - 0.8 * x, axis=None)
    chances = expit((2 - level) / BLUR)
    found = np.cumsum(chances)
    rate = found / (found[-1] if measure == "sensitivity" else np.arange(1, len(level) + 1))
    return brentq(lambda b: np.interp(b, level, rate) - least, 0, 9)


TARGETS = {
    "sensitivity": intercept_for("sensitivity", 0.9),
    "precision": intercept_for("precision", 0.9),
}


def mixed(*options):
    """Return a case of the blurred line, with any of the options that meet in a fit."""
    return partial(_mixed, set(options))


def _mixed(options, seed):
    (X, y), given, truth = sample(LINE, "blurred", seed), {}, dict(TRUE_LINE)
    random = np.random.default_rng([seed, 1])
    if "repeated measurements" in options:  # ten near copies of each of 100 subjects
        subjects = given["groups"] = np.repeat(np.arange(100), 10)
        X, y = X[subjects] + 0.01 * random.standard_normal((1000, 2)), y[subjects]
    if "subject effects" in options:  # the line is higher for some of 40 subjects
        subjects = given["groups"] = np.repeat(np.arange(40), 10)
        level = 0.8 * X[:, 0] + 2 - X[:, 1] + random.normal(0, 1, 40)[subjects]
        y = labelled(level, "blurred", 0.2, random)
    if "counts" in options:
        X = X.round()
        y = labelled(0.8 * X[:, 0] + 2 - X[:, 1], "blurred", BLUR, random)
        cells, given["counts"] = np.unique(np.column_stack([X, y]), axis=0, return_counts=True)
        X, y = cells[:, :2], cells[:, 2] > 0
    if "weights" in options:
        given["sample_weight"] = 1000 * random.lognormal(0, 0.7, len(y))
    if "one light row" in options:
        given["sample_weight"] = np.append(0.01, np.ones(len(y) - 1))
    if "class weight" in options:
        given["class_weight"] = {True: 3}
        truth["b"] += BLUR * np.log(3)
    for measure in options & TARGETS.keys():
        given |= {"positive": True, "target": f"{measure} >= 0.9"}
        truth["b"] = TARGETS[measure]
    if "log axes" in options:
        X, given["axes"] = 10**X, "log"
    return hotpot.fit(X, y, LINE, **given), truth


MIXES = [
    ("log axes",),
    ("weights",),
    ("counts",),
    ("class weight",),
    ("repeated measurements",),
    ("subject effects",),
    ("subject effects", "weights", "log axes"),
    ("sensitivity",),
    ("sensitivity", "one light row"),
    ("sensitivity", "counts"),
    ("sensitivity", "repeated measurements"),
    ("sensitivity", "weights", "log axes"),
    ("precision", "class weight"),
]
CASES = {f"`{f}`, {n}": partial(plain, f, n) for f in FORMULAS for n in NOISES}
CASES |= {
    "`y = a*x^b`, noise that multiplies": power_law,
    "lines between three classes": three_classes,
}
CASES |= {f"the blurred line: {', '.join(mix)}": mixed(*mix) for mix in MIXES}
#: With few of these groups, an interval is sometimes open.
UNEQUAL = {f"{n} groups of unequal size": partial(unequal_groups, n) for n in (30, 90)}
#: Cases whose printed numbers are not their shape's parameters.
DERIVED = {
    "`line`: intercept and slope": turned_line,
    "a line's 85% contour: intercept and slope": contour,
    "`ellipse`: centre, semi-axes and tilt": ellipse,
}


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def held(case, seed):
    """Return whether each parameter's 90% interval holds the truth, and whether all was well."""
    model, truths = case(seed)
    doubt = model.uncertainty(0.9)
    truths = [truths] if isinstance(truths, dict) else truths
    found = [
        [holds((step.params | step.derived)[name], truth[name]) for name in sorted(truth)]
        for step, truth in zip(doubt.steps, truths, strict=True)
    ]
    return [*np.mean(found, axis=0), doubt.converged, bool(doubt.warnings)]


def coverage(pool, case, samples):
    *shares, converged, warned = np.mean(pool.map(partial(held, case), range(samples)), axis=0)
    return f"{' and '.join(f'{share:.3f}' for share in shares)} | {converged:.3f} | {warned:.3f}"


def in_band(name, noise, rows, seed):
    """Return the share of the true boundary, among the data, that lies in the 90% band."""
    t, turn = np.linspace(-1, 1, 60), np.exp(0.6j)
    if name == "ellipse":
        edge = 0.7 * np.cos(np.pi * t) + 0.4j * np.sin(np.pi * t)
    else:
        edge = 1.5 * t + 0.8j * hotpot.get_boundary(name)(1.5 * t)
    edge = edge * turn + 0.1
    edge = edge[(np.abs(edge.real) < 1) & (np.abs(edge.imag) < 1)]
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (rows, 2))
    z = (X @ [1, 1j] - 0.1) / turn
    if name == "ellipse":
        margin = 0.5 * (1 - np.hypot(z.real / 0.7, z.imag / 0.4))
    else:
        margin = 0.8 * hotpot.get_boundary(name)(z.real) - z.imag
    doubt = hotpot.fit(X, labelled(margin, noise, 0.06, random), name).uncertainty(0.9)
    agreement = doubt.agreement(np.column_stack([edge.real, edge.imag]))
    return np.mean(np.abs(agreement - 0.5) <= 0.45), doubt.converged, bool(doubt.warnings)


def band(pool, name, noise, rows, samples):
    found = pool.map(partial(in_band, name, noise, rows), range(samples))
    return "{:.3f} | {:.3f} | {:.3f}".format(*np.mean(found, axis=0))


FIT_TESTS = (*NOISES, "weights", "groups")


def line_through_a_bend(kind, bend, seed):
    random, given = np.random.default_rng(seed), {}
    X = random.uniform(-1, 1, (ROWS, 2))
    margin = X[:, 1] - 0.5 * X[:, 0] - bend * X[:, 0] ** 2 + 0.2
    if kind == "weights":
        given["sample_weight"] = random.lognormal(0, 0.7, ROWS)
    if kind == "groups":
        given["groups"] = np.arange(ROWS) // 10
        margin += random.normal(0, 0.12, ROWS // 10)[given["groups"]]
    y = labelled(margin, kind if kind in NOISES else "blurred", 0.08, random)
    return hotpot.fit(X, y, LINE, **given)


def is_doubted(kind, bend, seed):
    """Return whether the test of fit rejects a line. That takes no sampling."""
    learned = line_through_a_bend(kind, bend, seed).learned.fit.steps[0].learned
    p_value = lack_of_fit(learned.sample.beside(learned.estimate))
    return p_value is not None and p_value < FIT_TEST_LEVEL


def doubted(pool, kind, bend, samples):
    return f"| | {np.mean(pool.map(partial(is_doubted, kind, bend), range(samples))):.3f}"


def delta_method(X, y):
    """Return the widths of logistic regression's 90% intervals on slope and intercept."""
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(X, y)
    (p, q), r, chances = peer.coef_[0], peer.intercept_[0], peer.predict_proba(X)[:, 1]
    design = np.column_stack([X, np.ones(len(X))])
    covariance = np.linalg.inv(design.T @ (design * (chances * (1 - chances))[:, None]))
    slopes = np.array([[-1 / q, p / q**2, 0], [0, r / q**2, -1 / q]])
    return 2 * NormalDist().inv_cdf(0.95) * np.sqrt(np.diag(slopes @ covariance @ slopes.T))


def width_ratios(rows, seed):
    X, y = sample(LINE, "blurred", seed, rows)
    own = np.ptp(list(hotpot.fit(X, y, LINE).uncertainty(0.9).params.values()), axis=1)
    return own / delta_method(X, y)


def widths(pool, rows, samples):
    found = np.array(pool.map(partial(width_ratios, rows), range(samples)))
    return (
        f"{found.mean():.2f} times the delta method's ({found.min():.2f} to {found.max():.2f}) | |"
    )


def cut_chains(steps):
    if steps:
        metropolis._FIRST_STEPS, metropolis.has_converged = int(steps), lambda chain: True


def main(samples="200", word="", steps=""):
    count = int(samples)
    rows = {title: (coverage, case, count) for title, case in (CASES | UNEQUAL | DERIVED).items()}
    for name in ("sigmoid", "ellipse"):
        rows |= {f"band of the {name}, {n}": (band, name, n, ROWS, count // 2) for n in NOISES}
    rows["band of the sigmoid, 60 rows"] = band, "sigmoid", NOISES[2], 60, count // 2
    rows |= {f"widths, {n:,} rows": (widths, n, count // 10) for n in (500, 2000, 20_000)}
    for truth, bend in (("straight", 0), ("bent", 0.5)):
        rows |= {f"test of fit, {truth}, {k}": (doubted, k, bend, count) for k in FIT_TESTS}
    print("| Case | Held | Converged | Warned |\n| --- | --- | --- | --- |")
    with Pool(initializer=cut_chains, initargs=(steps,)) as pool:
        for title, (measure, *arguments) in rows.items():
            if word in title:
                print(f"| {title} | {measure(pool, *arguments)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
