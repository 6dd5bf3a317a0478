"""How often error bars hold the truth, and how wide they are, as Markdown.

Usage: python tests/benchmarks/intervals.py [SAMPLES [WORD]]    (only the rows whose title has WORD)
"""

import sys
from statistics import NormalDist

import numpy as np
from sklearn.linear_model import LogisticRegression

import hotpot

ROWS = 400
#: Each formula, with its true values and the corners of the data.
FORMULAS = {
    "y = a*x + b": ({"a": 0.8, "b": 2.0}, (0, 0), (10, 12)),
    "y = V*x/(K + x)": ({"V": 9.0, "K": 2.0}, (0, 0), (20, 10)),
}
NOISES = ("clean", "blurred", "8% flipped")


def labelled(margin, noise, blur, random):
    if noise == "blurred":
        return margin + blur * random.logistic(size=len(margin)) > 0
    return (margin > 0) ^ (random.random(len(margin)) < (0.08 if "flipped" in noise else 0))


def sample(formula, noise, seed, rows=ROWS):
    truth, low, high = FORMULAS[formula]
    random = np.random.default_rng(seed)
    X = random.uniform(low, high, (rows, 2))
    margin = hotpot.Boundary("truth", formula)(X[:, 0], **truth) - X[:, 1]
    return X, labelled(margin, noise, 0.5, random)


def coverage(formula, noise, samples):
    truth, held = FORMULAS[formula][0], []
    for seed in range(samples):
        doubt = hotpot.fit(*sample(formula, noise, seed), formula).uncertainty(0.9)
        held.append(
            [*(low <= truth[n] <= high for n, (low, high) in doubt.params.items()), doubt.converged]
        )
    *shares, converged = np.mean(held, axis=0)
    each = ", ".join(
        f"{name} {share:.3f}" for name, share in zip(sorted(truth), shares, strict=True)
    )
    return f"{each}; converged {converged:.3f}"


def band(name, noise, samples):
    """Return the share of the true boundary, among the data, that lies in the 90% band."""
    t, turn = np.linspace(-1, 1, 60), np.exp(0.6j)
    if name == "ellipse":
        edge = 0.7 * np.cos(np.pi * t) + 0.4j * np.sin(np.pi * t)
    else:
        edge = 1.5 * t + 0.8j * hotpot.get_boundary(name)(1.5 * t)
    edge = edge * turn + 0.1
    edge, found = edge[(np.abs(edge.real) < 1) & (np.abs(edge.imag) < 1)], []
    for seed in range(samples):
        random = np.random.default_rng(seed)
        X = random.uniform(-1, 1, (ROWS, 2))
        z = (X @ [1, 1j] - 0.1) / turn
        if name == "ellipse":
            margin = 0.5 * (1 - np.hypot(z.real / 0.7, z.imag / 0.4))
        else:
            margin = 0.8 * hotpot.get_boundary(name)(z.real) - z.imag
        doubt = hotpot.fit(X, labelled(margin, noise, 0.06, random), name).uncertainty(0.9)
        agreement = doubt.agreement(np.column_stack([edge.real, edge.imag]))
        found.append([np.mean(agreement <= 0.95), doubt.converged])
    return "held {:.3f}; converged {:.3f}".format(*np.mean(found, axis=0))


def delta_method(X, y):
    """Return the widths of logistic regression's 90% intervals on slope and intercept."""
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(X, y)
    (p, q), r, chances = peer.coef_[0], peer.intercept_[0], peer.predict_proba(X)[:, 1]
    design = np.column_stack([X, np.ones(len(X))])
    covariance = np.linalg.inv(design.T @ (design * (chances * (1 - chances))[:, None]))
    slopes = np.array([[-1 / q, p / q**2, 0], [0, r / q**2, -1 / q]])
    return 2 * NormalDist().inv_cdf(0.95) * np.sqrt(np.diag(slopes @ covariance @ slopes.T))


def widths(rows, samples):
    found = []
    for seed in range(samples):
        X, y = sample("y = a*x + b", "blurred", seed, rows)
        own = np.ptp(list(hotpot.fit(X, y, "y = a*x + b").uncertainty(0.9).params.values()), axis=1)
        found.append([own[0], *(own / delta_method(X, y))])
    (width, *ratios), worst = np.mean(found, axis=0), np.array(found)[:, 1:]
    return (
        f"a is {width:.3f} wide; a {ratios[0]:.2f} and b {ratios[1]:.2f} times the delta method "
        f"({worst.min():.2f} to {worst.max():.2f})"
    )


def main(samples="200", word=""):
    count = int(samples)
    rows = {f"`{f}`, {n}": (coverage, f, n, count) for f in FORMULAS for n in NOISES}
    rows |= {
        f"band of the {s}, {n}": (band, s, n, count // 5)
        for s in ("sigmoid", "ellipse")
        for n in NOISES
    }
    rows |= {f"widths, {n:,} rows": (widths, n, count // 10) for n in (500, 2000, 20_000)}
    print("| Case | Result |\n| --- | --- |")
    for title, (measure, *arguments) in rows.items():
        if word in title:
            print(f"| {title} | {measure(*arguments)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
