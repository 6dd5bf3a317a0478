"""Which shape suits the data, and whether any beats a straight line or a published rule."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hotpot.api.defining import get_diagram, is_diagram
from hotpot.api.model import Model
from hotpot.data.columns import classified
from hotpot.data.features import in_plane
from hotpot.data.labels import code_of, known_codes
from hotpot.data.rows import Rows, training_rows
from hotpot.learning.options import Options, candidates, leave_out
from hotpot.learning.validation import fitting, prepared
from hotpot.learning.ways import complexity
from hotpot.measuring.baselines import adds_to, logistic_regression, majority
from hotpot.measuring.evaluation import Evaluation
from hotpot.measuring.folds import FOLDS
from hotpot.measuring.holding_out import Split
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.measuring.progress import progress_bar
from hotpot.measuring.targets import Target
from hotpot.measuring.wording import aligned_lines, p_stated, p_text, printable
from hotpot.rules import LINEAR
from hotpot_core import Boundary, CurveError, InputError

#: Shapes this close tie, and their probabilities decide between them.
_NEAR_TIE = 0.002
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Score:
    """One model's held-out figures. Each spread is the standard deviation over the folds."""

    name: str
    accuracy: float
    accuracy_spread: float
    balanced_accuracy: float
    balanced_spread: float
    #: Of McNemar's test against the best shape or, if none was fitted, the first row.
    p_value: float
    result: Evaluation = field(compare=False, repr=False)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Scores ranked by accuracy or, under a target, by the rate that it leaves free.

    Iterate over it, or index it by rank or by name.

    Attributes
    ----------
    best : Boundary or None
        The fitted shape that scored best. Of those within 0.002 of it, the one with the best
        Brier score.
    """

    scores: tuple[Score, ...]
    best: Boundary | None
    folds: int
    target: Target | None = None

    def __iter__(self) -> Iterator[Score]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, key: int | str) -> Score:
        return {s.name: s for s in self}[key] if isinstance(key, str) else self.scores[key]

    @property
    def _leader(self) -> Score:
        return self[self.best.name if self.best else 0]

    @property
    def tied(self) -> list[str]:
        """The names of the other models that cannot be told from the best, at the 5% level."""
        rivals = (s for s in self if s is not self._leader and not _misses(s.result, self.target))
        return [score.name for score in rivals if score.p_value >= _SIGNIFICANT]

    def _cells(self) -> list[list[str]]:
        rates = [self.target.measure, self.target.opposite] if self.target else []
        table = [["model", *(rates or ["accuracy", "spread", "balanced", "spread"]), "Brier", "p"]]
        for s in self:
            values = [getattr(s.result, rate) for rate in rates]
            values = values or [
                s.accuracy,
                s.accuracy_spread,
                s.balanced_accuracy,
                s.balanced_spread,
            ]
            cells = ["-" if math.isnan(v) else f"{v:.3f}" for v in (*values, s.result.brier)]
            table.append(
                [printable(s.name), *cells, "-" if s is self._leader else p_text(s.p_value)]
            )
        return table

    def _notes(self) -> list[str]:
        name, measure = printable(self._leader.name), _ranked_by(self.target)
        spread = "; spread is the folds' standard deviation" * (not self.target)
        notes = [f"{self.folds}-fold cross-validation{spread}.", *self._leader.result.fold_notes()]
        notes += [f"p is McNemar's, for {measure} against {name}."]
        notes += [f"Best curve: {name}"] * bool(self.best)
        missing = [score.name for score in self if _misses(score.result, self.target)]
        for title, names in (
            ("Cannot be told from it", self.tied),
            ("Short of the target", missing),
        ):
            notes += [f"{title}: {', '.join(map(printable, names))}"] * bool(names)
        return notes

    def __repr__(self) -> str:
        cells = [(name, *(f"{cell:>8}" for cell in row)) for name, *row in self._cells()]
        return "\n".join([*aligned_lines(cells, True), "", *self._notes()])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(self)], self._cells(), strict=True)
        )
        notes = "<br>".join(map(html.escape, self._notes()))
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + f"</table><p>{notes}</p>"


def compare(
    X: Any,
    y: Any,
    boundaries: Iterable[Any] | None = None,
    *,
    folds: int = FOLDS,
    groups: Any = None,
    learn: str | None = None,
    features: Any = None,
    scale: bool = True,
    axes: Any = LINEAR,
    positive: Any = None,
    target: str | None = None,
    confidence: float | None = None,
    sample_weight: Any = None,
    counts: Any = None,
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
    learn, features, scale, axes, positive, target, confidence : as for `fit`
    sample_weight, counts, class_weight, progress : as for `fit`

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
    options = Options.checked(learn, scale, axes, class_weight, target, confidence)
    if boundaries is None or isinstance(boundaries, str | Model | Boundary):
        boundaries = [boundaries or "auto"]
    if not (listed := list(boundaries)):
        raise InputError("boundaries is empty: name at least one curve.")
    rows = training_rows(
        X, y, positive, features, axes, sample_weight=sample_weight, counts=counts, groups=groups
    )
    return compare_rows(rows, listed, options, folds, progress)


def compare_rows(
    rows: Rows,
    listed: list[Any],
    options: Options,
    folds: int,
    progress: bool,
) -> Comparison:
    listed = [get_diagram(each) if is_diagram(each) else each for each in listed]
    models = [each for each in listed if isinstance(each, Model)]
    curves = [each for each in listed if not isinstance(each, Model)]
    if any(isinstance(each, Mapping) for each in curves):
        raise InputError("compare takes one shape at a time: give a dict to cross_validate.")
    shapes = [s for each in curves for s in options.with_shapes(each, None, None, rows)[0]]
    (rows, options), target = prepared(rows, options), options.target
    split = Split(rows, folds)
    results = [(model.name, _as_it_stands(model, split)) for model in models]
    fitted: dict[Boundary, Evaluation] = {}
    with progress_bar("Comparing curves", split.count * (len(shapes) + 2), progress) as tick:
        for shape in shapes:
            try:
                fitted[shape] = split.hold_out(fitting([shape], options), tick)
            except InputError as error:  # one shape may be unable to meet a target
                if (not fitted and shape is shapes[-1]) or not (
                    target or isinstance(error, CurveError)
                ):
                    raise
                leave_out(shape.name, error)
        results += [(shape.name, result) for shape, result in fitted.items()]
        peer = logistic_regression(options.axes, options.class_weight, target)
        results.append(("logistic regression", split.hold_out(peer, tick)))
        results.append(("majority class", split.hold_out(majority, tick)))

    def merit(result: Evaluation, class_weight: Any = None) -> float:
        if target:
            return float(getattr(result, target.opposite)) - _misses(result, target)
        weights = split.rows.class_weighted(class_weight).values
        return float(np.average(result.outcomes.is_right, weights=weights))

    results.sort(key=lambda each: -merit(each[1]))
    merits = {shape: merit(result, options.class_weight) for shape, result in fitted.items()}
    tied = [shape for shape, own in merits.items() if own >= max(merits.values()) - _NEAR_TIE]
    best = min(tied, key=lambda s: (round(fitted[s].brier, 3), complexity(s)), default=None)
    leader = fitted[best] if best else results[0][1]
    scores = (
        _score(name, result, split, result.versus(leader).p_value(_ranked_by(target)))
        for name, result in results
    )
    return Comparison(tuple(scores), best, split.count, target)


def _ranked_by(target: Target | None) -> str:
    return target.opposite if target else "accuracy"


def _misses(result: Evaluation, target: Target | None) -> bool:
    """Whether a result falls short of a target by more than chance would."""
    return bool(target and not result.interval(target.measure)[1] >= target.least)


def _score(name: str, result: Evaluation, split: Split, p_value: float) -> Score:
    rows, figures = split.rows, []
    for own in (split.fold == number for number in range(split.count)):
        predicted = result.outcomes.predicted[own]
        cells = confusion_matrix(rows.codes[own], predicted, rows.weights[own], len(rows.classes))
        right, totals = cells.diagonal(), cells.sum(axis=1)
        figures.append(
            [right.sum() / totals.sum(), np.mean(right[totals > 0] / totals[totals > 0])]
        )
    plain, balanced = np.std(figures, axis=0, ddof=1).tolist()
    return Score(name, result.accuracy, plain, result.balanced_accuracy, balanced, p_value, result)


def _as_it_stands(model: Model, split: Split) -> Evaluation:
    rows, columns = split.rows, in_plane(model.rule.plane, split.rows.plane(), split.rows.pair)
    predicted = classified(model.rule, columns, rows.lines)
    # If one class was set against the rest, the rule's other classes are the rest too.
    if rows.merged and rows.positive is not None:
        own = code_of(rows.classes[rows.positive], model.classes, f"The rule {model.name!r}")
        codes = np.where(predicted == own, rows.positive, 1 - rows.positive)
    else:
        truth = known_codes(rows.classes, model.rule, rows.label_name)
        # A wrong prediction may be of a class that these rows lack: any wrong one will do.
        named = np.full(len(model.classes), -1)
        named[truth] = np.arange(len(truth))
        wrong = np.where(named[predicted] < 0, (rows.codes + 1) % len(truth), named[predicted])
        codes = np.where(predicted == truth[rows.codes], rows.codes, wrong)
    odds = (
        model.findings and model.classes.tolist() == rows.classes.tolist() and model.findings.odds
    )
    chances = odds.probabilities(columns) if odds else None
    return split.scored(codes, chances, None)


def each_feature_alone(
    split: Split, whole: Evaluation, options: Options, progress: bool
) -> list[str]:
    """Return lines that set a cross-validated rule beside a cut on each of its features."""
    rows, measures = split.rows, ["accuracy"]
    if whole.positive is not None:
        measures += ["sensitivity", "specificity", "auc"]
    table = [["", *(measure.replace("auc", "AUC") for measure in measures)]]
    table.append(["the rule", *(f"{getattr(whole, m):.3f}" for m in measures)])
    notes = ["p is McNemar's, or for the AUC DeLong's, against the rule."]
    for place, (name, cut) in enumerate(
        zip(map(printable, rows.names), ("x > a", "y > a"), strict=True)
    ):
        method = fitting(candidates(cut), replace(options, learn=None, steps=()))
        try:
            result = split.hold_out(method, progress)
        except InputError:  # such as a target that one feature cannot meet
            table.append([f"{name} alone", *["-"] * len(measures)])
        else:
            paired = whole.versus(result)
            cells = (f"{getattr(result, m):.3f} ({p_stated(paired.p_value(m))})" for m in measures)
            table.append([f"{name} alone", *cells])
        if len(rows.classes) == 2:
            other, p_value = printable(rows.names[1 - place]), adds_to(rows, options.axes, place)
            notes.append(f"In logistic regression, {other} adds to {name} at {p_stated(p_value)}.")
    return [
        "Each feature alone, cross-validated",
        *(f"  {n}" for n in aligned_lines(table) + notes),
    ]
