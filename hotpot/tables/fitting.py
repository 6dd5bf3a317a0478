"""Fit a table's selected columns, and cross-validate all the choices made on the way."""

from dataclasses import replace

from hotpot.axes import require_in_range
from hotpot.comparison import choose_curve, classify_unseen
from hotpot.data import read_labels, weigh_classes
from hotpot.fitting import Options, fit_rows
from hotpot.model import Model
from hotpot.pairs import best_pair
from hotpot.progress import progress_bar
from hotpot.tables.training import Selection
from hotpot.validation import FOLDS, Score, deal, held_out, score
from hotpot_core import Boundary
from hotpot_core.arrays import Bools


def choose_pair(
    selection: Selection, curves: list[Boundary], options: Options, among: Bools | None = None
) -> tuple[int, int]:
    if len(selection.names) == 2:
        return 0, 1
    rows = slice(None) if among is None else among
    weights = None if selection.weights is None else selection.weights[rows]
    classes, is_second = read_labels(selection.labels[rows], len(selection.labels[rows]))
    weights = weigh_classes(classes, is_second, weights, options.class_weight)
    return best_pair(selection.filled[rows], is_second, weights, curves, options)


def fit_selection(
    selection: Selection, curves: list[Boundary], options: Options, progress: bool
) -> tuple[Model, tuple[int, int]]:
    """Return the model and the pair of columns that it uses."""
    pair = choose_pair(selection, curves, options)
    rows = selection.rows(pair)
    lines = selection.lines[selection.is_complete(pair)]
    require_in_range(rows.columns, options.axes, rows.names, lines)
    return fit_rows(rows, choose_curve(rows, curves, options, progress), options), pair


def cross_validate(
    selection: Selection,
    pair: tuple[int, int],
    curves: list[Boundary],
    options: Options,
    progress: bool,
) -> Score | None:
    """Score the whole procedure: the pair and the curve are chosen anew in each fold."""
    is_used = selection.is_complete(pair) & (
        True if selection.weights is None else selection.weights > 0
    )
    rows, filled = selection.rows(pair, is_used), selection.filled[is_used]
    if not rows.can_be_split:
        return None

    def method(is_known: Bools) -> Bools:
        among = is_used.copy()
        among[is_used] = is_known
        first, second = choose_pair(selection, curves, options, among)
        return classify_unseen(
            replace(rows, columns=(filled[:, first], filled[:, second])), curves, options, is_known
        )

    deals = deal(rows, FOLDS)
    if len(curves) > 1 or len(selection.names) > 2:  # each fold is then a search of its own
        deals = deals[:1]
    with progress_bar("Cross-validating", (int(deals.max()) + 1) * len(deals), progress) as tick:
        return score("", rows, deals, held_out(rows, deals, method, tick))
