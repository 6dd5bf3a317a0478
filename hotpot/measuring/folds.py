"""Folds for cross-validation that do not depend on the rows' order or the classes' names."""

from dataclasses import dataclass

import numpy as np

from hotpot.data.rows import Rows
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Ints

FOLDS = 5


def fewest_in_a_class(rows: Rows) -> int:
    """Return the least number of rows, or of groups, in which any class appears."""
    codes = rows.codes if rows.groups is None else np.unique([rows.codes, rows.groups], axis=1)[0]
    counts = np.bincount(codes)
    return int(counts[counts > 0].min())


def assign_folds(rows: Rows, folds: int) -> Ints:
    """Return each row's fold, with each class spread evenly and each group kept together.

    There are no more folds than the smallest class has rows, or groups.
    """
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"folds must be a whole number from 2 up, not {folds!r}.")
    if (folds := min(folds, fewest_in_a_class(rows))) < 2:
        unit = "rows" if rows.groups is None else "groups"
        raise InputError(f"Cross-validation needs at least two {unit} of each class.")
    random, weights = np.random.default_rng(0), () if rows.weights is None else (rows.weights,)
    if rows.groups is None:
        order = random.permutation(np.lexsort((*weights, rows.codes, *rows.columns)))
        # Classes are dealt as they first appear, so that their names play no part.
        _, first, own = np.unique(rows.codes[order], return_index=True, return_inverse=True)
        found = np.empty(len(rows), np.intp)
        found[order[np.argsort(first[own], kind="stable")]] = np.arange(len(rows)) % folds
        return found
    _, group = np.unique(rows.groups, return_inverse=True)
    shares = np.zeros((group.max() + 1, len(rows.classes)))
    np.add.at(shares, (group, rows.codes), 1 / rows.counts[rows.codes])
    # The largest groups go first, each to the fold that has least of its classes.
    order = random.permutation(len(shares))
    held, fold_of = np.zeros((folds, len(rows.classes))), np.empty(len(shares), np.intp)
    for index in order[np.argsort(-shares[order].sum(axis=1).round(12), kind="stable")]:
        fold_of[index] = (held @ shares[index]).round(15).argmin()
        held[fold_of[index]] += shares[index]
    return np.unique(fold_of, return_inverse=True)[1][group]


@dataclass(frozen=True)
class Score:
    """One method's held-out figures. Each spread is the standard deviation over the folds."""

    name: str
    accuracy: float
    accuracy_spread: float
    balanced_accuracy: float
    balanced_spread: float


def score(name: str, rows: Rows, fold: Ints, is_right: Bools) -> Score:
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    classes = len(rows.classes)
    right, total = (
        np.bincount(fold * classes + rows.codes, each, (fold.max() + 1) * classes).reshape(
            -1, classes
        )
        for each in (weights * is_right, weights)
    )

    def figures(right: Array, total: Array) -> tuple[float, float]:
        return right.sum() / total.sum(), float(np.mean(right[total > 0] / total[total > 0]))

    plain, balanced = figures(right.sum(axis=0), total.sum(axis=0))
    spreads = np.std(list(map(figures, right, total)), axis=0, ddof=1)
    return Score(name, *map(float, (plain, spreads[0], balanced, spreads[1])))
