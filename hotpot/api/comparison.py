"""Which shape suits the data, and whether any beats a straight line or a published rule."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from hotpot.api.model import Model
from hotpot.data.columns import classified
from hotpot.data.labels import code_of
from hotpot.data.rows import Rows, in_classes_of, in_order_of, training_rows
from hotpot.learning.options import Options, candidates, leave_out
from hotpot.learning.progress import progress_bar
from hotpot.learning.two_classes import complexity
from hotpot.learning.validation import fitting, held_out, logistic_regression, majority, prepared
from hotpot.measuring.folds import FOLDS, Score, assign_folds, score
from hotpot.measuring.wording import aligned_lines, printable
from hotpot.rules import LINEAR
from hotpot_core import Boundary, CurveError, InputError
from hotpot_core.arrays import Bools

_HEADINGS = ("model", "accuracy", "spread", "balanced", "spread")
#: Shapes this close in held-out accuracy tie, and the simpler is taken.
_NEAR_TIE = 0.002


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores ranked by accuracy. Iterate over it, or index it by rank or by name.

    Attributes
    ----------
    best : Boundary or None
        The fitted shape that scored best, or a simpler one within 0.002 of it.
    """

    scores: tuple[Score, ...]
    best: Boundary | None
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
        lines = aligned_lines(
            [(name, *(f"{c:>8}" for c in row)) for name, *row in self._cells()], True
        )
        lines += [
            "",
            f"{self.folds}-fold cross-validation; spread is the folds' standard deviation.",
        ]
        return "\n".join(
            lines + ([f"Best curve: {printable(self.best.name)}"] if self.best else [])
        )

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
    folds: int = FOLDS,
    groups: Any = None,
    learn: str | None = None,
    scale: bool = True,
    axes: Any = LINEAR,
    positive: Any = None,
    sample_weight: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    progress: bool = False,
) -> Comparison:
    """Cross-validate shapes beside logistic regression and the majority class.

    Parameters
    ----------
    X, y : as for `fit`
    boundaries : list of curve arguments and models, optional
        By default, every installed shape. A model, such as a defined rule, is scored as it stands.
    folds, groups : as for `cross_validate`
    learn, scale, axes, positive, sample_weight, class_weight, progress : as for `fit`

    Returns
    -------
    Comparison

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, random_state=0)
    >>> table = hotpot.compare(X, y, ["sigmoid"])
    >>> [row.name for row in table]
    ['sigmoid', 'logistic regression', 'majority class']
    """
    options = Options.checked(learn, scale, axes, class_weight)
    if boundaries is None or isinstance(boundaries, str | Model | Boundary):
        boundaries = [boundaries or "auto"]
    if not (listed := list(boundaries)):
        raise InputError("boundaries is empty: name at least one curve.")
    shapes = [shape for each in listed if not isinstance(each, Model) for shape in candidates(each)]
    models = [each for each in listed if isinstance(each, Model)]
    rows = training_rows(X, y, sample_weight, groups, positive)
    return compare_rows(rows, shapes, models, options, folds, progress)


def compare_rows(
    rows: Rows,
    shapes: list[Boundary],
    models: list[Model],
    options: Options,
    folds: int,
    progress: bool,
) -> Comparison:
    rows, options = prepared(rows, options)
    fold, weights = assign_folds(rows, folds), rows.class_weighted(options.class_weight)
    results = [(model.name, _rightly_classed(model, rows)) for model in models]
    merits: dict[Boundary, float] = {}
    with progress_bar(
        "Comparing curves", (int(fold.max()) + 1) * (len(shapes) + 2), progress
    ) as tick:
        for shape in shapes:
            try:
                is_right = (
                    held_out(rows, fold, fitting([shape], options), tick).argmax(axis=1)
                    == rows.codes
                )
            except CurveError as error:
                if not merits and shape is shapes[-1]:
                    raise
                leave_out(shape.name, error)
                continue
            results.append((shape.name, is_right))
            merits[shape] = float(np.average(is_right, weights=weights))
        for name, method in (
            ("logistic regression", logistic_regression(options)),
            ("majority class", majority),
        ):
            results.append((name, held_out(rows, fold, method, tick).argmax(axis=1) == rows.codes))
    scores = sorted(
        (score(name, rows, fold, right) for name, right in results), key=lambda s: -s.accuracy
    )
    tied = [shape for shape, merit in merits.items() if merit >= max(merits.values()) - _NEAR_TIE]
    return Comparison(tuple(scores), min(tied, key=complexity, default=None), int(fold.max()) + 1)


def _rightly_classed(model: Model, rows: Rows) -> Bools:
    predicted = classified(model.rule, in_order_of(model.rule, rows), rows.lines)
    # If one class was set against the rest, the rule's other classes are the rest too.
    if rows.merged:
        is_positive = predicted == code_of(
            rows.classes[rows.positive], model.classes, f"The rule {model.name!r}"
        )
        return np.asarray(is_positive == (rows.codes == rows.positive))
    return np.asarray(predicted == in_classes_of(model.rule, rows).codes)
