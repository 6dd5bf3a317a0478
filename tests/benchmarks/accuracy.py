"""Held-out accuracy and log loss on a folder of CSVs (feature, feature, label), as Markdown.

Usage: python tests/benchmarks/accuracy.py FOLDER [SEED]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import hotpot

METHODS = {
    "logistic": lambda X, y: make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y),
    "RBF SVC": lambda X, y: make_pipeline(StandardScaler(), SVC()).fit(X, y),
    "angle only": lambda X, y: hotpot.fit(X, y, learn="angle"),
    "ellipse": lambda X, y: hotpot.fit(X, y, "ellipse"),
    "sigmoid": hotpot.fit,
    "auto": lambda X, y: hotpot.fit(X, y, "auto"),
    "auto, axes too": lambda X, y: hotpot.fit(X, y, "auto", axes="auto"),
}
WITH_LOSS = ("logistic", "sigmoid")


def figures(X, y, seed):
    accuracies, losses = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        models = {name: fit(X[train], y[train]) for name, fit in METHODS.items()}
        accuracies.append([np.mean(m.predict(X[test]) == y[test]) for m in models.values()])
        losses.append([log_loss(y[test], models[n].predict_proba(X[test])) for n in WITH_LOSS])
    return [*np.mean(accuracies, axis=0), *np.mean(losses, axis=0)]


def print_row(name, cells):
    print("|", " | ".join([name, *cells]), "|", flush=True)


def main(folder, seed="0"):
    headings = [*METHODS, *(f"{name} log loss" for name in WITH_LOSS)]
    print_row("Set", headings)
    print_row("---", ["---"] * len(headings))
    rows = []
    for path in sorted(Path(folder).glob("*.csv")):
        if path.stem.endswith("_test"):
            continue
        table = pd.read_csv(path)
        rows.append(figures(table.iloc[:, :2].to_numpy(), table.iloc[:, 2].to_numpy(), int(seed)))
        print_row(path.stem, [f"{value:.3f}" for value in rows[-1]])
    print_row("**mean**", [f"**{value:.3f}**" for value in np.mean(rows, axis=0)])


if __name__ == "__main__":
    main(*sys.argv[1:])
