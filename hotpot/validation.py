"""Cross-validation whose folds do not depend on the order of the rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hotpot.data import Rows
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints

#: Given training rows and rows to classify, which of the latter are of the second class.
Method = Callable[[Rows, Rows], Bools]


@dataclass(frozen=True)
class Score:
    """One method's held-out figures. Each spread is the standard deviation over the folds."""

    name: str
    accuracy: float
    accuracy_spread: float
    balanced_accuracy: float
    balanced_spread: float


def deal(rows: Rows, folds: int) -> Ints:
    """Return each row's fold, with each class spread evenly. A small class means fewer folds."""
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"folds must be a whole number from 2 up, not {folds!r}.")
    smallest = int(np.bincount(rows.is_second, minlength=2).min())
    if smallest < 2:
        raise InputError("Cross-validation needs at least two rows of each class.")
    weights = () if rows.weights is None else (rows.weights,)
    order = np.lexsort((*weights, *rows.columns))
    order = order[np.random.default_rng(0).permutation(len(rows))]
    order = order[np.argsort(rows.is_second[order], kind="stable")]
    fold = np.empty(len(rows), np.intp)
    fold[order] = np.arange(len(rows)) % min(folds, smallest)
    return fold


def held_out(rows: Rows, fold: Ints, method: Method, tick: Callable[[], None]) -> Bools:
    """Return which rows the method gets right when it is not trained on them."""
    is_right = np.empty(len(rows), bool)
    for number in range(fold.max() + 1):
        test = rows[fold == number]
        is_right[fold == number] = method(rows[fold != number], test) == test.is_second
        tick()
    return is_right


def score(name: str, rows: Rows, fold: Ints, is_right: Bools) -> Score:
    weights: Floats = np.ones(len(rows)) if rows.weights is None else rows.weights
    cell, size = 2 * fold + rows.is_second, 2 * (fold.max() + 1)
    right, total = (
        np.bincount(cell, w, size).reshape(-1, 2) for w in (weights * is_right, weights)
    )
    plain, balanced = right.sum(axis=1) / total.sum(axis=1), (right / total).mean(axis=1)
    figures = (plain.mean(), plain.std(ddof=1), balanced.mean(), balanced.std(ddof=1))
    return Score(name, *map(float, figures))
