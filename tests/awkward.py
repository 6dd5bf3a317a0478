"""Made-up data that is hard on a search, for the tests and the benchmarks."""

import numpy as np

import hotpot


def times(random):
    start, length = 1.7e9 + random.uniform(0, 3.15e7, 2000), random.exponential(2400, 2000)
    return np.column_stack([start, start + length]), length > 1800


def log_normal(random):
    X = np.exp(3 * random.standard_normal((random.choice([300, 2000, 30_000]), 2)))
    score = X @ [1, random.choice([-1, 1, -0.1])]
    return X, score > np.quantile(score, random.uniform(0.2, 0.8))


def rare(random):
    X = random.standard_normal((50_000, 2)) if random.random() < 0.5 else random.random((50_000, 2))
    score = X @ random.standard_normal(2)
    return X, score > np.quantile(score, 0.999)


SEPARABLE = {"start and end times": times, "log-normal": log_normal, "a class of 0.1%": rare}


def planted(name, random, rows=500):
    """A shape moved, sized and turned, in awkward units, with 5% or more on each side."""
    while True:
        X = random.uniform(-1, 1, (rows, 2))
        z = X @ [1, 1j] * np.exp(1j * random.uniform(-np.pi, np.pi))
        width, height = np.exp(random.uniform(-1, 0.5, 2))
        shift, offset = random.uniform(-0.5, 0.5, 2)
        y = hotpot.get_boundary(name)((z.real - shift) / width, (z.imag - offset) / height)
        if 0.05 < y.mean() < 0.95:
            return X * [300, 0.01] + 50, y
