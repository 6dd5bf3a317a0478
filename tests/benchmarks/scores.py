"""How often a score's 95% interval holds the truth, and a paired test rejects a true null.

Usage: python tests/benchmarks/scores.py [SAMPLES [WORD]]    (only the rows whose title has WORD)
"""

import sys
from functools import cache, partial
from multiprocessing import Pool

import numpy as np

import hotpot

MEASURES = (
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "auc",
    "npv",
    "lr_positive",
    "lr_negative",
)
PAIRED = ("accuracy", "sensitivity", "specificity", "auc")
#: The rows of each class, the number of groups, how far groups differ, and the classes' distance.
DESIGNS = {
    "100 and 100 rows": (100, 100, 0, 0, 1.2),
    "10 and 500 rows": (10, 500, 0, 0, 2.5),
    "5 and 100 rows": (5, 100, 0, 0, 1.8),
    "3 groups that are alike": (150, 150, 3, 0, 1.2),
    "5 groups that differ": (150, 150, 5, 0.5, 1.2),
    "30 groups that differ": (150, 150, 30, 0.7, 1.2),
}


def draw(ill, well, groups, spread, distance, seed):
    """Two markers that are equally good. Groups differ in each marker's level, for each class."""
    random, y = np.random.default_rng(seed), np.repeat([1, 0], [ill, well])
    X = random.standard_normal((len(y), 2)) + distance * y[:, None]
    if not groups:
        return X, y, None
    group = np.arange(len(y)) % groups
    return X + spread * random.standard_normal((groups, 2, 2))[group, y], y, group


@cache
def twins(design):
    """Return a rule on one marker, the same rule on the other, and the truth about either."""
    ill, well, groups, *rest = DESIGNS[design]
    X, y, _ = draw(2000, 2000, groups and 4000, *rest, 10**6)
    models = [hotpot.fit(X[:, ::way], y, cut) for way, cut in ((1, "x > a"), (-1, "y > a"))]
    times = 400_000 // (ill + well)
    X, y, _ = draw(ill * times, well * times, groups and 400_000, *rest, 10**6 + 1)
    return models, models[0].evaluate(X, y)


def fixed_rule(design, seed):
    (first, second), truth = twins(design)
    X, y, groups = draw(*DESIGNS[design], seed)
    result = first.evaluate(X, y, groups=groups)
    held = [(span := result.interval(m))[0] <= getattr(truth, m) <= span[1] for m in MEASURES]
    paired = result.versus(second.evaluate(X, y, groups=groups))
    spans = map(paired.interval, PAIRED)
    return (
        held,
        [low <= 0 <= high for low, high in spans],
        [paired.p_value(m) < 0.05 for m in PAIRED],
    )


def cross_validated(shape, rows, distance, seed):
    """The truth is the score on new rows of the rule that is fitted to all the rows."""
    X, y, _ = draw(rows // 2, rows // 2, 0, 0, distance, seed)
    result = hotpot.cross_validate(X, y, shape)
    truth = hotpot.fit(X, y, shape).evaluate(*draw(10_000, 10_000, 0, 0, distance, 10**6)[:2])
    held = [(span := result.interval(m))[0] <= getattr(truth, m) <= span[1] for m in MEASURES]
    first, second = (hotpot.cross_validate(X, y, cut) for cut in ("x > a", "y > a"))
    paired = first.versus(second)
    spans = map(paired.interval, PAIRED)
    return (
        held,
        [low <= 0 <= high for low, high in spans],
        [paired.p_value(m) < 0.05 for m in PAIRED],
    )


def main(samples="1000", word=""):
    cases = {design: (partial(fixed_rule, design), int(samples)) for design in DESIGNS}
    for shape, rows, distance in (("sigmoid", 60, 0), ("sigmoid", 60, 1), ("line", 400, 1)):
        title = f"cross-validated {shape}, {rows} rows{' of noise' * (not distance)}"
        cases[title] = partial(cross_validated, shape, rows, distance), int(samples) // 4
    print(f"| Case | {' | '.join(MEASURES)} | differences, at worst | rejected, at worst |")
    print("| --- " * (len(MEASURES) + 3) + "|")
    with Pool() as pool:
        for title, (case, count) in cases.items():
            if word in title:
                found = zip(*pool.map(case, range(count)), strict=True)
                held, differences, rejected = (np.mean(each, axis=0) for each in found)
                figures = (*held, differences.min(), rejected.max())
                print(
                    f"| {title} |", " | ".join(f"{each:.3f}" for each in figures), "|", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
