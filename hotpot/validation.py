"""Cross-validation whose folds do not depend on the order of the rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hotpot.data import Rows
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Ints

#: Given which rows to train on, which of the others are of the second class.
Method = Callable[[Bools], Bools]

FOLDS = 5
#: On fewer rows one deal is too noisy to rank curves by, so there are three.
_FEW_ROWS = 1000


@dataclass(frozen=True)
class Score:
    """One method's held-out figures. Each spread is the standard deviation over the folds."""

    name: str
    accuracy: float
    accuracy_spread: float
    balanced_accuracy: float
    balanced_spread: float


def deal(rows: Rows, folds: int) -> Ints:
    """Return each row's fold in each deal, with each class spread evenly.

    There are no more folds than the smaller class has rows.
    """
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"folds must be a whole number from 2 up, not {folds!r}.")
    if not rows.can_be_split:
        raise InputError("Cross-validation needs at least two rows of each class.")
    folds = min(folds, np.bincount(rows.is_second).min())
    weights = () if rows.weights is None else (rows.weights,)
    ranked, random = np.lexsort((*weights, rows.is_second, *rows.columns)), np.random.default_rng(0)
    deals = np.empty((3 if len(rows) < _FEW_ROWS else 1, len(rows)), np.intp)
    for fold in deals:
        order = random.permutation(ranked)
        fold[order[np.argsort(rows.is_second[order], kind="stable")]] = np.arange(len(rows)) % folds
    return deals


def held_out(rows: Rows, deals: Ints, method: Method, tick: Callable[[], None]) -> Bools:
    """Return, for each deal, which rows the method gets right when not trained on them."""
    guesses = np.empty(deals.shape, bool)
    for guess, fold in zip(guesses, deals, strict=True):
        for number in range(fold.max() + 1):
            guess[fold == number] = method(fold != number)
            tick()
    return np.equal(guesses, rows.is_second)


def score(name: str, rows: Rows, deals: Ints, is_right: Bools) -> Score:
    weights = np.broadcast_to(1.0 if rows.weights is None else rows.weights, deals.shape)
    cell = 2 * (deals * len(deals) + np.arange(len(deals))[:, None]) + rows.is_second
    right, total = (
        np.bincount(cell.ravel(), w.ravel()).reshape(-1, 2) for w in (weights * is_right, weights)
    )
    plain, balanced = right.sum(axis=1) / total.sum(axis=1), (right / total).mean(axis=1)
    figures = (plain.mean(), plain.std(ddof=1), balanced.mean(), balanced.std(ddof=1))
    return Score(name, *map(float, figures))
