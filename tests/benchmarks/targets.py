"""Whether targets hold on new rows, as Markdown.

Usage: python tests/benchmarks/targets.py [STUDIES [WORD]]    (only the rows whose title has WORD)
"""

import sys
from functools import cache, partial
from itertools import product
from multiprocessing import Pool

import numpy as np

import hotpot

SHAPES = {"line": "y = a*x + b", "sigmoid": "sigmoid", "box": "x > a and y > b"}
SIZES = ((90, 51), (250, 250))
OPPOSITES = {"sensitivity": "specificity", "npv": "specificity"}
#: Predictive values cannot be far above the prevalence, so they are asked for less.
LEAST = {"sensitivity": 0.9, "specificity": 0.9, "precision": 0.85, "npv": 0.7}


def study(ill, well, seed):
    """Two round Gaussian classes, which a line tells apart with an AUC of 0.83."""
    y = np.repeat([True, False], [ill, well])
    return np.random.default_rng(seed).standard_normal((len(y), 2)) + y[:, None] * [1.1, 0.8], y


@cache
def population(ill, well):
    return study(*(round(200_000 * size / (ill + well)) for size in (ill, well)), 10**6)


def true_rates(shape, sizes, measure, confidence, seed):
    """Return the target's rate and its opposite on new rows; NaN if the target is refused."""
    options = {
        "positive": True,
        "target": f"{measure} >= {LEAST[measure]}",
        "confidence": confidence,
    }
    try:
        model = hotpot.fit(*study(*sizes, seed), SHAPES[shape], **options)
    except hotpot.InputError:
        return np.nan, np.nan
    X, y = population(*sizes)
    result = model.evaluate(X, y)
    return getattr(result, measure), getattr(result, OPPOSITES.get(measure, "sensitivity"))


def main(studies="200", word=""):
    print("| Target | Shape | Rows | Mean | With 95% confidence: holds | Opposite rate | Refused |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    with Pool() as pool:
        for measure, shape, sizes in product(LEAST, SHAPES, SIZES):
            title = f"{measure} {LEAST[measure]} | {shape} | {sizes[0]} and {sizes[1]}"
            if word in title:
                plain, sure = (
                    np.array(
                        pool.map(partial(true_rates, shape, sizes, measure, c), range(int(studies)))
                    )
                    for c in (None, 0.95)
                )
                is_fitted = ~np.isnan(sure[:, 0])
                holds = np.mean(sure[is_fitted, 0] >= LEAST[measure])
                figures = (
                    np.nanmean(plain[:, 0]),
                    holds,
                    np.nanmean(sure[:, 1]),
                    1 - is_fitted.mean(),
                )
                print(
                    f"| {title} |", " | ".join(f"{each:.3f}" for each in figures), "|", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
