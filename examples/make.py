"""Write the made-up tables of docs/examples.md. No row is a real rock, patient or cell."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def log_normal(random, classes, columns):
    """Draw shuffled rows. A class has its count, two medians, two spreads and a correlation."""
    parts = []
    for label, (count, medians, spreads, correlation) in classes.items():
        covariance = np.outer(spreads, spreads) * [[1, correlation], [correlation, 1]]
        values = np.exp(random.multivariate_normal(np.log(medians), covariance, count))
        parts += [[*(f"{value:.3g}" for value in row), label] for row in values]
    table = pd.DataFrame(parts, columns=columns).astype(dict.fromkeys(columns[:2], float))
    return table.iloc[random.permutation(len(table))]


def write(table, name):
    table.to_csv(HERE / f"{name}.csv", index=False, float_format="%g")


random = np.random.default_rng(1)
for suffix, count in (("", 100), ("_test", 50)):
    settings = {
        "IAB": (count, (0.8, 280), (0.3, 0.22), 0.5),
        "MORB": (count, (1.45, 285), (0.2, 0.17), 0.7),
        "OIB": (count, (2.7, 270), (0.22, 0.2), 0.3),
    }
    write(log_normal(random, settings, ["TiO2", "V", "setting"]), f"basalts{suffix}")
    diagnoses = {
        "benign": (3 * count, (12, 14), (0.7, 0.6), 0.1),
        "cancer": (2 * count, (70, 30), (1.0, 0.7), -0.2),
    }
    write(log_normal(random, diagnoses, ["marker_a", "marker_b", "diagnosis"]), f"markers{suffix}")

kinds = {
    "lymphocyte": (500, (250, 90), (0.14, 0.2), 0.5),
    "debris": (200, (90, 50), (0.4, 0.6), 0.4),
    "monocyte": (200, (430, 190), (0.16, 0.25), 0.3),
    "granulocyte": (400, (380, 480), (0.25, 0.3), 0.3),
    "aggregate": (100, (520, 90), (0.25, 0.6), 0.0),
}
write(log_normal(random, kinds, ["FSC", "SSC", "cell"]), "cells")
