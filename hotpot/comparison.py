"""Which curve suits the data, and whether any beats a straight line."""

import html
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from hotpot.axes import on_axes, require_in_range
from hotpot.data import Rows
from hotpot.fitting import Options, fit_rows
from hotpot.notation.text import printable
from hotpot.progress import progress_bar
from hotpot.validation import FOLDS, Method, Score, deal, held_out, score
from hotpot_core import Boundary, CurveError, InputError, PluginWarning, list_boundaries
from hotpot_core.arrays import Bools
from hotpot_core.proofs import require_sound
from hotpot_core.registry import as_boundary, registry

_HEADINGS = ("model", "accuracy", "spread", "balanced", "spread")
#: Curves this close in held-out accuracy tie, and the simpler is taken.
_NEAR_TIE = 0.002


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores ranked by accuracy. Iterate over it, or index it by rank or by name.

    ``best`` is the curve that ``boundary="auto"`` would fit.
    """

    scores: tuple[Score, ...]
    best: Boundary
    folds: int
    repeats: int

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, key: int | str) -> Score:
        return {s.name: s for s in self}[key] if isinstance(key, str) else self.scores[key]

    def _cells(self) -> list[Sequence[str]]:
        rows = [(printable(s.name), *(f"{value:.3f}" for value in astuple(s)[1:])) for s in self]
        return [_HEADINGS, *rows]

    def __repr__(self) -> str:
        width = max(len(row[0]) for row in self._cells())
        lines = [
            row[0].ljust(width) + "".join(f"{c:>10}" for c in row[1:]) for row in self._cells()
        ]
        times = f", {self.repeats} times over" * (self.repeats > 1)
        note = (
            f"{self.folds}-fold cross-validation{times}; spread is the folds' standard deviation."
        )
        return "\n".join([*lines, "", note, f"Best curve: {printable(self.best.name)}"])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(self)], self._cells(), strict=True)
        )
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def candidates(
    boundary: Any, params: dict[str, Any] | None = None, domain: str | None = None
) -> list[Boundary]:
    """Return the curves that an argument allows: one, or for "auto" all that are installed.

    A plugin's curve gets through only if its proofs do not refute it.
    """
    if not (isinstance(boundary, str) and boundary == "auto"):
        curve = as_boundary(boundary, params, domain)
        installed = registry().curves.get(curve.name)
        if installed and installed.boundary.formula == curve.formula:
            require_sound(installed.boundary)
        return [curve]
    if params or domain:
        raise InputError("params and domain belong to one curve, so they cannot go with 'auto'.")
    curves = []
    for name in list_boundaries():
        try:
            curves += candidates(name)
        except CurveError as error:
            _leave_out(name, error)
    return curves


def choose_curve(
    rows: Rows, curves: list[Boundary], options: Options, progress: bool = False
) -> Boundary:
    """Return the curve with the best held-out accuracy; the simpler on a near tie."""
    if len(curves) == 1:
        return curves[0]
    if not rows.counted.can_be_split:
        return min(curves, key=_complexity)
    return compare_rows(rows, curves, options, FOLDS, progress, with_baselines=False).best


def compare_rows(
    rows: Rows,
    curves: list[Boundary],
    options: Options,
    folds: int,
    progress: bool,
    with_baselines: bool = True,
) -> Comparison:
    rows = rows.counted
    require_in_range(rows.columns, options.axes, rows.names)
    rows.require_variety()
    baselines: dict[str, Method] = (
        {
            "logistic regression": partial(_logistic, rows, options),
            "majority class": partial(_majority, rows),
        }
        if with_baselines
        else {}
    )
    deals, weights = deal(rows, folds), rows.class_weighted(options.class_weight)
    folds, scores = int(deals.max()) + 1, []
    merits: dict[Boundary, float] = {}
    steps = folds * len(deals) * (len(curves) + len(baselines))
    with progress_bar("Comparing curves", steps, progress) as tick:
        for curve in curves:
            try:
                is_right = held_out(
                    rows, deals, partial(classify_unseen, rows, [curve], options), tick
                )
            except CurveError as error:
                if not merits and curve is curves[-1]:
                    raise
                _leave_out(curve.name, error)
                continue
            scores.append(score(curve.name, rows, deals, is_right))
            merits[curve] = float(np.average(is_right.mean(axis=0), weights=weights))
        for name, method in baselines.items():
            scores.append(score(name, rows, deals, held_out(rows, deals, method, tick)))
    tied = [curve for curve, merit in merits.items() if merit >= max(merits.values()) - _NEAR_TIE]
    scores.sort(key=lambda each: -each.accuracy)
    return Comparison(tuple(scores), min(tied, key=_complexity), folds, len(deals))


def classify_unseen(rows: Rows, curves: list[Boundary], options: Options, is_known: Bools) -> Bools:
    """Choose and fit a curve on the known rows, and return its verdicts on the others."""
    known, unseen = rows[is_known], rows[~is_known]
    if any(low == high for low, high in known.extent):  # a fold can lose a column's variety
        return _majority(rows, is_known)
    rule = fit_rows(known, choose_curve(known, curves, options), options).rule
    margin = rule.margin(unseen.columns)
    return np.where(np.isnan(margin), ~unseen.is_second, rule.is_second(margin))


def _leave_out(name: str, error: CurveError) -> None:
    warnings.warn(f"{name} is left out. {error}", PluginWarning, stacklevel=4)


def _complexity(curve: Boundary) -> tuple[float, ...]:
    return len(curve.free), sp.count_ops(curve.expr) if curve.has_closed_form else np.inf


def _majority(rows: Rows, is_known: Bools) -> Bools:
    known = rows[is_known]
    first, second = np.bincount(known.is_second, known.weights, 2)
    return np.full(len(rows) - len(known), second >= first)


def _logistic(rows: Rows, options: Options, is_known: Bools) -> Bools:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    known, table = rows[is_known], np.column_stack(on_axes(rows.columns, options.axes))
    table = StandardScaler().fit(table[is_known]).transform(table)
    weights = known.class_weighted(options.class_weight)
    peer = LogisticRegression().fit(table[is_known], known.is_second, weights)
    return np.asarray(peer.predict(table[~is_known]), bool)
