"""Folds for cross-validation that do not depend on the rows' order or the classes' names."""

from dataclasses import replace
from itertools import product

import numpy as np

from hotpot.data.rows import Rows
from hotpot.options.voice import named, offers, spelled
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Ints

FOLDS = 5
MAX_REPEATS = 1000
MAX_ROWS = 50_000_000


def written_out(rows: Rows) -> tuple[Rows, Ints | slice]:
    """Write counted rows out, since their copies belong in different folds. Also return where
    each first appears."""
    if (counts := rows.weights.counts) is None:
        return rows, slice(None)
    if counts.sum() > MAX_ROWS:
        raise InputError(f"Cross-validation is limited to {MAX_ROWS:,} rows, counts included.")
    times = counts.clip(1).astype(int)  # a row that was never seen still gets a prediction
    repeated = rows[np.repeat(np.arange(len(rows)), times)]
    seen = None if counts.all() else np.repeat(counts.clip(max=1), times)
    weights = replace(repeated.weights, counts=seen)
    return replace(repeated, weights=weights), np.cumsum(times) - times


def require_repeats(repeats: int, seed: int | None) -> None:
    if not isinstance(repeats, int | np.integer) or not 1 <= repeats <= MAX_REPEATS:
        raise InputError(
            f"{spelled('repeats')} takes a whole number from 1 to {MAX_REPEATS:,}, not {repeats!r}."
        )
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise InputError(f"{spelled('random_state')} takes a whole number from 0 up, not {seed!r}.")


def repeated_folds(rows: Rows, folds: int, repeats: int, seed: int | None) -> list[Ints]:
    """Return each repeat's folds. Without a seed, the first are the usual ones."""
    require_repeats(repeats, seed)
    shuffles: list[np.random.Generator | None] = [
        np.random.default_rng([seed or 0, repeat]) for repeat in range(repeats)
    ]
    if seed is None:
        shuffles[0] = None
    return [assign_folds(rows, folds, shuffle) for shuffle in shuffles]


def assign_folds(rows: Rows, folds: int, shuffle: np.random.Generator | None = None) -> Ints:
    """Return each row's fold. Each class is spread evenly, and each group is kept together.

    Every fit sees every class. There are no more folds than rows, or groups.
    """
    if not isinstance(folds, int | np.integer) or folds < 2:
        raise InputError(f"{named('folds')} must be a whole number from 2 up, not {folds!r}.")
    found, is_counted = np.zeros(len(rows), np.intp), rows.weights.each(len(rows)) > 0
    deal = _deal_rows if rows.weights.groups is None else _deal_groups
    found[is_counted] = deal(rows.counted, folds, shuffle)
    if (groups := rows.weights.groups) is not None:  # a row of no weight goes with its group
        fold_of = np.zeros(groups.max() + 1, np.intp)
        fold_of[groups[is_counted]] = found[is_counted]
        return np.asarray(fold_of[groups])
    return found


def _deal_rows(rows: Rows, folds: int, shuffle: np.random.Generator | None) -> Ints:
    if (rows.sizes == 1).any():
        raise InputError("Cross-validation needs at least two rows of each class.")
    weights = () if rows.weights.importance is None else (rows.weights.importance,)
    shuffle = shuffle or np.random.default_rng(0)
    order = shuffle.permutation(np.lexsort((*weights, rows.codes, *rows.covariates, *rows.columns)))
    # Classes are dealt as they first appear, so that their names play no part.
    _, first, own = np.unique(rows.codes[order], return_index=True, return_inverse=True)
    found = np.empty(len(rows), np.intp)
    found[order[np.argsort(first[own], kind="stable")]] = np.arange(len(rows)) % folds
    return found


def _deal_groups(rows: Rows, folds: int, shuffle: np.random.Generator | None) -> Ints:
    _, group = np.unique(np.asarray(rows.weights.groups), return_inverse=True)
    shares = np.zeros((group.max() + 1, len(rows.classes)))
    np.add.at(shares, (group, rows.codes), 1 / rows.sizes[rows.codes])
    if len(lone := np.flatnonzero(np.count_nonzero(shares, axis=0) == 1)):
        raise InputError(
            "Cross-validation needs at least two groups of each class, and "
            f"{rows.classes.tolist()[lone[0]]!r} is in one."
        )
    order = (shuffle or np.random.default_rng(0)).permutation(len(shares))
    if shuffle is None:  # the largest first gives the most even folds, but always the same ones
        order = order[np.argsort(-shares[order].sum(axis=1).round(12), kind="stable")]
    # Each group goes to the fold that has least of its classes, or else of all.
    folds = min(folds, len(shares))
    held, fold_of = np.zeros((folds, len(rows.classes))), np.empty(len(shares), np.intp)
    for index in order:
        fold_of[index] = np.lexsort((held.sum(axis=1), (held @ shares[index]).round(15)))[0]
        held[fold_of[index]] += shares[index]
    while len(stranded := _stranded(shares, fold_of)):
        moves = product(np.flatnonzero(shares[:, stranded[0]]), range(folds))
        trials = (np.where(np.arange(len(shares)) == each, to, fold_of) for each, to in moves)
        better = next((t for t in trials if len(_stranded(shares, t)) < len(stranded)), None)
        if better is None:
            advice = " Ask for more folds." if offers("folds") else ""
            raise InputError(
                f"In {folds} folds, every group that has {rows.classes.tolist()[stranded[0]]!r} "
                f"would be held out at once.{advice}"
            )
        fold_of = better
    return np.asarray(fold_of[group])


def _stranded(shares: Floats, fold_of: Ints) -> Ints:
    """Return the classes that lie wholly in one fold."""
    return np.flatnonzero([len(set(fold_of[own > 0].tolist())) == 1 for own in shares.T])
