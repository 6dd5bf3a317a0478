"""Which curve suits the data, and whether any beats a straight line."""

import html
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import sympy as sp

from hotpot.axes import LINEAR, on_axes, require_in_range
from hotpot.data import Rows, read_rows
from hotpot.fitting import Options, fit_rows, sound_curve
from hotpot.notation.text import printable
from hotpot.progress import progress_bar
from hotpot.validation import Method, Score, deal, held_out, score
from hotpot_core import Boundary, CurveError, InputError, PluginWarning, list_boundaries
from hotpot_core.arrays import Bools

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
        note = f"{self.folds}-fold cross-validation; spread is the standard deviation over folds."
        return "\n".join([*lines, "", note, f"Best curve: {printable(self.best.name)}"])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(self)], self._cells(), strict=True)
        )
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def compare(
    X: Any,
    y: Any,
    boundaries: Iterable[Any] | None = None,
    *,
    folds: int = 5,
    learn: str = "all",
    scale: bool = True,
    axes: Any = LINEAR,
    sample_weight: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    progress: bool = False,
) -> Comparison:
    """Cross-validate curves beside logistic regression and the majority class.

    ``boundaries`` defaults to every installed curve, and ``progress`` shows a bar on a
    terminal. The other options are those of `fit`.

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, random_state=0)
    >>> table = hotpot.compare(X, y, ["sigmoid"])
    >>> [row.name for row in table]
    ['sigmoid', 'logistic regression', 'majority class']
    """
    options = Options(learn, scale, axes, class_weight)
    rows = read_rows(X, y, sample_weight).counted
    boundaries = [boundaries] if isinstance(boundaries, str) else boundaries
    curves = _installed() if boundaries is None else [sound_curve(each) for each in boundaries]
    if not curves:
        raise InputError("boundaries is empty: name at least one curve.")
    baselines = {"logistic regression": _logistic(options), "majority class": _majority}
    return _ranked(rows, curves, options, baselines, folds, progress)


def choose_curve(rows: Rows, options: Options, progress: bool = False) -> Boundary:
    """Return the installed curve with the best held-out accuracy; the simpler on a near tie."""
    rows, curves = rows.counted, _installed()
    if len(curves) == 1 or np.bincount(rows.is_second, minlength=2).min() < 2:
        return min(curves, key=_complexity)
    return _ranked(rows, curves, options, {}, 5, progress).best


def curve_method(curve: Boundary | None, options: Options) -> Method:
    """Return the method that fits a curve; with None, one chosen on the training rows."""

    def method(train: Rows, test: Rows) -> Bools:
        if any(low == high for low, high in train.extent):  # a fold can lose a column's variety
            return _majority(train, test)
        rule = fit_rows(train, curve or choose_curve(train, options), options).rule
        margin = rule.margin(test.columns)
        return np.where(np.isnan(margin), ~test.is_second, rule.is_second(margin))

    return method


def _ranked(
    rows: Rows,
    curves: list[Boundary],
    options: Options,
    baselines: dict[str, Method],
    folds: int,
    progress: bool,
) -> Comparison:
    require_in_range(rows.columns, options.axes, rows.names)
    rows.require_variety()
    fold, weights = deal(rows, folds), rows.class_weighted(options.class_weight)
    count, scores, merits = int(fold.max()) + 1, [], {}
    with progress_bar("Cross-validating", count * (len(curves) + len(baselines)), progress) as tick:
        for curve in curves:
            name = str(curve.formula) if curve.name == "formula" else curve.name
            try:
                is_right = held_out(rows, fold, curve_method(curve, options), tick)
            except CurveError as error:
                if not merits and curve is curves[-1]:
                    raise
                warnings.warn(f"{name} is left out. {error}", PluginWarning, stacklevel=3)
                continue
            scores.append(score(name, rows, fold, is_right))
            merits[curve] = float(np.average(is_right, weights=weights))
        for name, method in baselines.items():
            scores.append(score(name, rows, fold, held_out(rows, fold, method, tick)))
    tied = [curve for curve, merit in merits.items() if merit >= max(merits.values()) - _NEAR_TIE]
    scores.sort(key=lambda each: -each.accuracy)
    return Comparison(tuple(scores), min(tied, key=_complexity), count)


def _installed() -> list[Boundary]:
    curves = []
    for name in list_boundaries():
        try:
            curves.append(sound_curve(name))
        except CurveError as error:
            warnings.warn(f"{name} is left out. {error}", PluginWarning, stacklevel=3)
    return curves


def _complexity(curve: Boundary) -> tuple[float, ...]:
    return len(curve.free), sp.count_ops(curve.expr) if curve.has_closed_form else np.inf


def _majority(train: Rows, test: Rows) -> Bools:
    first, second = np.bincount(train.is_second, train.weights, 2)
    return np.full(len(test), second >= first)


def _logistic(options: Options) -> Method:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    def method(train: Rows, test: Rows) -> Bools:
        known, new = (np.column_stack(on_axes(r.columns, options.axes)) for r in (train, test))
        scaler, weights = StandardScaler().fit(known), train.class_weighted(options.class_weight)
        peer = LogisticRegression().fit(scaler.transform(known), train.is_second, weights)
        return np.asarray(peer.predict(scaler.transform(new)), bool)

    return method
