"""A fitted rule, and all that can be done with it."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import sympy as sp

from hotpot.axes import require_in_range
from hotpot.calibration import Calibration
from hotpot.data import Columns, Names, read_features, require_finite
from hotpot.export import export
from hotpot.notation.digits import shortest
from hotpot.notation.latex import latex_equation
from hotpot.notation.symbolic import expression
from hotpot.notation.text import printable, share, text_equation
from hotpot.rule import Placement, Rule
from hotpot_core import Boundary, CurveError, InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair, chunks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hotpot.plots.angles import AnglePlot
    from hotpot.plots.boundary import BoundaryPlot


class Training(NamedTuple):
    """The rows that a model was fitted on. A saved model has none."""

    columns: Columns
    is_second: Bools
    predicted: Bools
    weights: Floats | None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A two-variable rule, as `hotpot.fit` and `hotpot.load` return it.

    Attributes
    ----------
    features : (str, str)
    classes : array of the two labels, sorted
    placement : Placement
        The scaling, angle, shift, offset, width and height.
    confusion : 2 by 2 array
        The training rows, by true class and then predicted, each counted by its sample weight.
    """

    rule: Rule
    features: Names
    classes: Array
    learn: str
    placement: Placement
    calibration: Calibration
    rows: int
    confusion: Array
    extent: tuple[Pair, Pair]
    training: Training | None = None
    saved_printing: Rule | None = None

    @property
    def boundary(self) -> Boundary:
        return self.rule.curve

    @property
    def angle(self) -> float:
        """Degrees anticlockwise, in (-180, 180], in the scaled coordinates."""
        return self.placement.angle

    @property
    def params(self) -> dict[str, float]:
        """The values of the curve's parameters."""
        return dict(self.rule.values)

    @property
    def accuracy(self) -> float:
        """The share of the training rows that `predict` gets right, by sample weight."""
        return float(self.confusion.trace() / self.confusion.sum())

    def predict(self, X: Any = None) -> Array:
        """Return each row's class; with no argument, each training row's.

        A frame's columns are matched by name.
        """
        if X is None:
            return self.classes.take(self.training_rows().predicted)
        columns = read_features(X, self.features)
        labels = np.empty(len(columns[0]), self.classes.dtype)
        for rows in chunks(len(labels)):
            is_second = self.rule.is_second(self._margin(columns, rows))
            self.classes.take(is_second.view(np.uint8), out=labels[rows], mode="wrap")
        return labels

    def decision_function(self, X: Any = None) -> Floats:
        """Return the log-odds of ``classes[1]``: positive exactly where that is predicted."""
        columns = self.training_rows().columns if X is None else read_features(X, self.features)
        scores = np.empty(len(columns[0]))
        for rows in chunks(len(scores)):
            scores[rows] = self.calibration.log_odds(self._margin(columns, rows))
        return scores if self.rule.second_is_below else -scores

    def predict_proba(self, X: Any = None) -> Floats:
        """Return a probability for each class. The predicted class always has the larger."""
        scores = self.decision_function(X)
        odds_against = np.exp(-np.abs(scores).clip(1e-15, 36))
        lesser = odds_against / (1 + odds_against)
        pair = np.column_stack([lesser, 1 - lesser])
        return np.where(scores[:, None] > 0, pair, pair[:, ::-1])

    def _margin(self, columns: Columns, rows: slice) -> Floats:
        margin = self.rule.margin((columns[0][rows], columns[1][rows]))
        require_classified(margin, self.rule, columns, self.features, rows.start)
        return margin

    def training_rows(self) -> Training:
        if self.training is None:
            raise InputError("A loaded model has no training rows: pass the data.")
        return self.training

    @cached_property
    def printed(self) -> Rule:
        """The rule with the fewest digits that change no training row's prediction."""
        if self.saved_printing:
            return self.saved_printing
        training = self.training_rows()
        return shortest(self.rule, training.columns, training.predicted, self.extent)

    @property
    def expr(self) -> sp.Expr:
        """A sympy expression in the features, positive on the side of ``classes[1]``."""
        return expression(self.rule, self.features)

    def equation(self) -> str:
        """Return the rule as text, in the features' own names and units."""
        return text_equation(self.printed, self.features, self.classes.tolist())

    def latex(self) -> str:
        """Return the rule as LaTeX for maths mode. It needs amsmath."""
        return latex_equation(self.printed, self.features, self.classes.tolist())

    def export(self, to: str, **options: Any) -> str:
        """Return the rule as "latex", "python", "r", "sql" or "excel".

        The spreadsheet formula reads ``cells=("A2", "B2")``.
        """
        rule = self.printed if to == "latex" else self.rule
        return export(to, rule, self.features, self.classes.tolist(), **options)

    def report(self) -> str:
        """Return the rule, its parameters and its figures on the training rows."""
        from hotpot.report import report

        return report(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, without its training rows. `hotpot.load` reads it."""
        from hotpot.saving import save

        save(self, path)

    def plot(self, X: Any = None, y: Any = None, ax: "Axes | None" = None) -> "BoundaryPlot":
        """Draw the curve, its two regions and the rows: by default the training rows."""
        from hotpot.plots.boundary import plot_boundary

        return plot_boundary(self, X, y, ax)

    def plot_angles(self, X: Any = None, y: Any = None, ax: "Axes | None" = None) -> "AnglePlot":
        """Draw the exact accuracy at every angle, with the best arc marked."""
        from hotpot.plots.angles import plot_angles

        return plot_angles(self, X, y, ax)

    def animate(self, path: str | os.PathLike[str], X: Any = None, y: Any = None) -> None:
        """Write a GIF of the curve turning into place."""
        from hotpot.plots.animation import animate

        animate(self, path, X, y)

    def __repr__(self) -> str:
        rule = text_equation(self.printed, self.features, self.classes.tolist(), opaque=True)
        angle = "" if self.learn == "params" else f" at {self.angle:.1f} degrees"
        name = printable(self.boundary.name)
        return f"{name}{angle}, training accuracy {share(self.accuracy)}\n{rule}"

    def _repr_latex_(self) -> str | None:
        if not self.boundary.has_closed_form:
            return None
        labels = self.classes.tolist()
        return f"$${latex_equation(self.printed, self.features, labels, for_browser=True)}$$"


def require_classified(margin: Floats, rule: Rule, columns: Columns, names: Names, at: int) -> None:
    """Explain the first row that has no class. ``margin`` starts at row ``at`` of the columns."""
    if len(margin) and np.isnan(margin.min()):
        require_finite(columns, names)
        require_in_range(columns, rule.axes, names)
        row = at + int(np.isnan(margin).argmax())
        raise CurveError(
            f"The curve is not finite at row {row} ({columns[0][row]:g}, {columns[1][row]:g}). "
            'Fit it with a domain such as domain="x > 0", so that every point gets a class.'
        )
