"""The front that users see. It checks arguments, and hands the work to the layers beneath."""

import os
import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import sympy as sp

from hotpot.data.applying import ClassedRows, apply_to
from hotpot.data.choosing import Labelling, by_own_label
from hotpot.data.codes import looked_up
from hotpot.data.columns import classified, where
from hotpot.data.errors import no_error_for
from hotpot.data.features import facing
from hotpot.data.labels import one_or_more
from hotpot.data.reasons import Cause
from hotpot.data.roles import Roles
from hotpot.data.rows import Rows
from hotpot.data.scoring import select_for
from hotpot.data.selection import Selection
from hotpot.data.sources import Source, as_source
from hotpot.learning.added_value import added_values
from hotpot.learning.fits.fit import Fit
from hotpot.learning.probabilities.calibration import Odds
from hotpot.learning.samples.on_axes import at_drawn_values, at_expected_values
from hotpot.measuring.chances import field_chances
from hotpot.measuring.estimates import checked_share
from hotpot.measuring.outcomes import outcomes_of
from hotpot.models.evaluation import Evaluation, evaluation_of
from hotpot.models.keeping import keeping
from hotpot.models.learned import (
    Absent,
    ContourOf,
    Knowledge,
    LearnedClasses,
    LearnedRegion,
    learned_from,
)
from hotpot.models.records import is_diagram_file, of_diagram, saved_or_installed, source_of
from hotpot.models.step import Step
from hotpot.models.uncertainty import Uncertainty
from hotpot.output.export import export
from hotpot.output.export.probability import wanted_classes
from hotpot.output.export.program import Export
from hotpot.output.export.reading import Exported
from hotpot.output.export.toml import to_toml
from hotpot.output.files import replacing
from hotpot.output.notation.latex import latex_equation
from hotpot.output.notation.markup import html_equation
from hotpot.output.notation.probability import probability_latex, probability_text
from hotpot.output.notation.rounding import printed_rule
from hotpot.output.notation.text import text_equation
from hotpot.output.presentation import Presentation
from hotpot.output.report import LEVEL, report, summary
from hotpot.output.saved import Record, write_record
from hotpot.rules import Columns, Names, Plane, Rule, on_axes, pointing
from hotpot.rules.polygon import Polygon
from hotpot_core import Boundary, Diagram, InputError
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Floats, Pair
from hotpot_core.placing import Placement

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hotpot.models.drawing import RowsToDraw
    from hotpot.output.figures.angles import AnglePlot
    from hotpot.output.figures.animation import Animation
    from hotpot.output.figures.boundary import BoundaryPlot
    from hotpot.output.figures.calibration import CalibrationPlot
    from hotpot.output.figures.marks import Marks
    from hotpot.output.figures.roc import RocPlot
    from hotpot.output.figures.view import View

Path = str | os.PathLike[str]


class Model:
    """A two-variable rule, as `hotpot.fit`, `hotpot.define` and `hotpot.load` return it.

    A fitted model holds a copy of its training rows, but its pickle and saved file do not.
    """

    def __init__(
        self, name: str, rule: Rule, presentation: Presentation, learned: Knowledge
    ) -> None:
        self.name, self.rule, self.presentation, self.learned = name, rule, presentation, learned

    @classmethod
    def of_fit(cls, fit: Fit, label_column: str | None = None) -> Self:
        names = dict.fromkeys(region.shape.name for region in fit.rule.regions)
        about = Presentation(label_column=label_column)
        return cls(", ".join(names), fit.rule, about, learned_from(fit.findings, fit))

    @classmethod
    def of_record(cls, record: Record) -> Self:
        learned = learned_from(record.findings, draws=record.draws)
        model = cls(record.name, record.rule, record.presentation, learned)
        model._printed = record.printed
        return model

    # What it is

    @property
    def features(self) -> tuple[str, ...]:
        """The two features, or the three parts of a whole: columns, or formulas of them."""
        return self.rule.plane.features

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the features and then the covariates, in the order that exports take them."""
        return self.rule.plane.columns

    @property
    def covariates(self) -> tuple[str, ...]:
        """The further columns that its edges move with."""
        return self.rule.plane.covariate_names

    @property
    def citation(self) -> str:
        """The source of a published diagram; empty for any other model."""
        return self.presentation.citation

    @property
    def classes(self) -> Array:
        """The labels, sorted. That of a grey zone is none of them."""
        return self.rule.decided.copy()

    @property
    def axes(self) -> Names | str:
        """Each feature's scale or, for three parts, "ternary" or "logratio"."""
        return self.rule.plane.scales

    @property
    def positive(self) -> Any:
        """The label that was named as the positive class, or None."""
        return None if self.rule.positive is None else self.classes.tolist()[self.rule.positive]

    @property
    def steps(self) -> tuple[Step, ...]:
        """The regions, in the order in which they are tried."""
        upright = (Placement(),) * len(self.rule.regions)
        placements = self.learned.findings.placements if self.learned.findings else upright
        each = zip(self.rule.labels, placements, self.rule.regions, strict=False)
        return tuple(Step(*step, self.rule) for step in each)

    @property
    def boundary(self) -> Boundary:
        """The shape."""
        return self._only_step("boundary").boundary

    @property
    def angle(self) -> float:
        """Degrees anticlockwise, in (-180, 180], in the scaled coordinates."""
        return self._only_step("angle").angle

    @property
    def params(self) -> dict[str, float]:
        """The values of the shape's parameters."""
        return self._only_step("params").params

    @property
    def placement(self) -> Placement:
        """The scaling, angle, shift, offset, width and height."""
        return self._only_step("placement").placement

    @property
    def expr(self) -> sp.Expr:
        """A sympy expression in the features, positive on the side of ``classes[1]``."""
        expr = self._only_step("expr").expr
        return expr if self.rule.codes[0] > self.rule.codes[1] else -expr

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return self.learned.found("training rows").rows

    @property
    def accuracy(self) -> float:
        """The share of the training rows that `predict` gets right, by sample weight."""
        return self.learned.found("training accuracy").accuracy

    @property
    def confusion(self) -> Array:
        """The training rows, by true class and then predicted, counted by sample weight."""
        return self.learned.found("training confusion").confusion[: len(self.classes)].copy()

    def with_columns(self, names: Mapping[str, str]) -> "Model":
        """Return the same model for a table that has other names for its columns.

        Parameters
        ----------
        names : dict
            The table's name for each of `columns` that differs, or for a feature that it has
            already worked out. In place of a name, a formula of the table's columns, or "none".
            Where a name has another unit in it, the equation and the exports get the factor.

        Returns
        -------
        Model
        """
        return self._in_plane(pointing.with_known_columns(self.rule.plane, names))

    def as_is(self) -> "Model":
        """Return the same model for columns that are taken as they stand.

        Nothing is recalculated, worked out from other columns, or set aside as impossible or too
        weak. A stated unit is still converted.
        """
        return self._in_plane(pointing.as_is(self.rule.plane))

    def outline(
        self,
        xlim: Pair | None = None,
        ylim: Pair | None = None,
        *,
        at: Mapping[str, Any] | None = None,
    ) -> dict[Any, list[Floats]]:
        """Return the fields as vertices, in the features' units.

        Parameters
        ----------
        xlim, ylim : (low, high), optional
            Where an open field is cut off; by default, at the frame of the model's figure.
        at : dict, optional
            One value of each covariate, if the model has any.

        Returns
        -------
        dict
            For each label, an array of vertices for each piece of its field and for each hole.
        """
        from hotpot.output.figures.outline import outlines
        from hotpot.rules.geometry.slices import only_slice

        rule = only_slice(self.rule, at)
        return outlines(rule, self.view([rule]).limited((xlim, ylim)), xlim is ylim is None)

    # Predicting and scoring

    def predict(self, X: Any = None) -> Array:
        """Classify rows.

        Parameters
        ----------
        X : array, frame or dict, optional
            A frame's columns are matched by name. By default, the training rows.

        Returns
        -------
        array of labels
        """
        codes = self.learned.training().predicted if X is None else self._applied(X).every_class()
        return looked_up(self.rule.classes, codes)

    def decision_function(self, X: Any = None) -> Floats:
        """Score rows.

        Parameters
        ----------
        X : as for `predict`

        Returns
        -------
        array
            For two classes, the log-odds of ``classes[1]``: positive exactly where that is
            predicted. For more, a column for each class, of which the predicted one is positive.
            Under a target or a class weight they are measured from the moved boundary, but
            not under two targets.
        """
        odds = self.learned.odds(is_even_on_boundary=True).log_odds(self._columns(X))
        return np.ascontiguousarray(odds[:, 1] if odds.shape[1] == 2 else odds)

    def predict_proba(
        self, X: Any = None, *, errors: Mapping[str, Any] | str | None = None
    ) -> Floats:
        """Give each row's chance of each class.

        Parameters
        ----------
        X : as for `predict`
        errors : dict, optional
            Each column's standard error, as for `hotpot.fit`. The result is then the chance that
            the row's true point lies in each field, which a diagram or a defined rule has too.

        Returns
        -------
        array
            A column for each class. Without errors, these are the chances among rows like the
            training rows, which neither a target nor a class weight changes.
        """
        if errors is None:
            return self.learned.odds().probabilities(self._columns(X))
        if X is None:
            raise InputError("Errors are of a table's columns: give the table too.")
        classed = self._applied(X, errors)
        if not (uncertain := classed.uncertain):
            raise no_error_for(errors, self.rule.plane)
        # A value that is too weak for a class still has its chances.
        classed.located.require_no_limit()
        classed.require_places(passed=[Cause.UNDECIDED])
        classified(self.rule, classed.located.coordinates, lines := classed.located.source.lines)
        for name, _, sizes, _ in uncertain.errors:
            if len(gaps := np.flatnonzero(np.isnan(sizes))):
                raise InputError(f"The error of {name!r} is missing {where(int(gaps[0]), lines)}.")
        return field_chances(self.rule, uncertain, uncertain.has_errors)

    def percentile(self, X: Any = None) -> Floats:
        """For a region from one class, give the percentage of its rows that lie further in.

        Parameters
        ----------
        X : as for `predict`

        Returns
        -------
        array
            From 0 to 100. A region that holds 95% of the rows ends at 95.
        """
        self.learned.found("percentiles")
        classified(self.rule, columns := self._columns(X))
        return self.learned.percentiles(self.rule, columns)

    def evaluate(
        self,
        X: Any,
        y: Any,
        positive: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        counts: Any = None,
        prevalence: float | None = None,
        where: str | None = None,
    ) -> Evaluation:
        """Score the rule, as it stands, on labelled rows.

        Parameters
        ----------
        X, y : the rows and their labels
            A label that the model does not know is an error that names it. Rows that a diagram is
            not meant for are left out, with a warning.
        positive : label or list of labels, optional
            The class that the sensitivity and the like refer to. By default the model's own or,
            of two classes, the second. Several are scored as one class, against the rest.
        sample_weight, groups, counts, where : as for `hotpot.fit`
        prevalence : float, optional
            Give the precision and the NPV as they would be if the positive class had this share.

        Returns
        -------
        Evaluation
        """
        roles = Roles(
            label=y, sample_weight=sample_weight, groups=groups, counts=counts, where=where
        )
        selection = self.select(as_source(X), roles, Labelling.NEEDED)
        if selection.reasons and (notes := selection.reasons.notes(passed=[Cause.UNWANTED])):
            warnings.warn(f"{' '.join(notes)} Such rows are not scored.", UserWarning, stacklevel=2)
        return self.evaluate_selection(selection, positive, prevalence)

    def contour(self, probability: float) -> "Model":
        """Return the rule whose boundary is where the positive class has some probability.

        Parameters
        ----------
        probability : float
            Between 0 and 1. The positive class is the model's own or else ``classes[1]``. For a
            region from one class, it is the share of new rows to hold.

        Returns
        -------
        Model
            Which prints, plots, exports and saves as a defined rule does. Its `uncertainty`
            covers both the boundary and how sharply the probability changes across it.
        """
        share, fit = checked_share(probability, "probability"), self.learned.fit
        rule, findings = self.learned.contour(self.rule, share), self.learned.found("contours")
        no_rows = (np.empty(0),) * (2 + len(self.covariates))
        printed = printed_rule(rule, fit.rows.coordinates if fit else no_rows, findings)
        name, presentation = (
            f"{100 * share:g}% {rule.labels[0]}",
            Presentation(extent=findings.extent, label_column=self.presentation.label_column),
        )
        contour = Model(name, rule, presentation, ContourOf(self.learned, share))
        contour._printed = printed
        return contour

    def uncertainty(self, level: float = LEVEL, progress: bool = False) -> Uncertainty:
        """Find how well the training rows pin the boundary down.

        The sampling is seeded and done once. The model and its saved file keep the result.

        Parameters
        ----------
        level : float
            The share of plausible rules that each interval holds.
        progress : bool
            Show a bar on a terminal.

        Returns
        -------
        Uncertainty
        """
        level = checked_share(level, "level")
        return Uncertainty(self.rule, self._printed, self.learned.sampled(progress), level)

    def added_value(self) -> dict[str, float]:
        """Test whether each feature and covariate tells anything of the class, given the others.

        It is the score test in a logistic regression of the training rows, as they were measured,
        with their weights and groups. That has squares and products too, if the rows need them.

        Returns
        -------
        dict
            A p-value for each, by name.
        """
        self.learned.odds()  # which refuses a rule that was not fitted to labels
        if not self.rule.plane.has_axes:
            raise InputError("The parts of a triangle add up to a whole, so none can be left out.")
        p_values = added_values(self.learned.training().rows, self.rule).values()
        return dict(zip((*self.features, *self.covariates), p_values, strict=True))

    def hints(self) -> list[str]:
        """Suggest a log axis or a class weight where one may help, and name likely typos."""
        return self.learned.hints(self.rule)

    # Writing

    def equation(self, *, probability: bool = False) -> str:
        """Return the rule as text, in the features' own names and units.

        Parameters
        ----------
        probability : bool
            Give the formula of `predict_proba` instead.

        Returns
        -------
        str
        """
        self._require_closed_form()
        if probability:
            return probability_text(*self._odds())
        return text_equation(self._printed)

    def latex(
        self, symbols: Mapping[str, str] | Sequence[str] = (), *, probability: bool = False
    ) -> str:
        r"""Return the rule as LaTeX for maths mode. It needs amsmath.

        Parameters
        ----------
        symbols : dict or sequence, optional
            LaTeX of your own to stand for features or columns, such as ``r"\mathrm{TiO_2}"``.
        probability : as for `equation`

        Returns
        -------
        str
        """
        self._require_closed_form()
        if probability:
            return probability_latex(*self._odds(), symbols=symbols)
        return latex_equation(self._printed, symbols=symbols)

    def html(self) -> str:
        """Return the rule as the HTML table that `hotpot app` shows."""
        return html_equation(self._printed)

    def export(self, to: str, X: Any = None, *, probability: bool = False, **options: Any) -> str:
        """Write the rule in another language.

        Parameters
        ----------
        to : {"latex", "python", "r", "sql", "excel", "gatingml", "toml"}
        X : frame or dict, optional
            A table whose own columns and units the export is to read.
        probability : bool
            Write what `predict_proba` gives, and not the class.
        label : optional
            With ``probability``, the one class to give it for.
        dialect : str, optional
            For SQL: "sqlite", "duckdb", "postgresql", "mysql" or "mariadb". For LaTeX: "unicode".
        cells : a reference for each of `columns`, optional
            What the spreadsheet formula reads; by default A2, B2 and so on.
        symbols : as for `latex`

        Returns
        -------
        str
        """
        return self.as_export(to, X, probability, options).text

    def save_workbook(self, path: Path, X: Any = None) -> None:
        """Write an Excel workbook that classes rows with live formulas, and has a chart.

        Parameters
        ----------
        path : str or path
        X : frame or dict, optional
            The rows to start with. Empty ones follow, to type into.
        """
        from hotpot.output.workbook import About, save_workbook
        from hotpot.output.workbook.chart import Charted

        has_polygon = any(isinstance(each.shape, Polygon) for each in self.rule.regions)
        has_chances = isinstance(self.learned, LearnedClasses) and not has_polygon
        wanted = wanted_classes(*self._odds(), None) if has_chances else None
        about = About(repr(self), Charted(self.name, self.rule, self.presentation))
        save_workbook(path, self._exported(self.rule, X), wanted, about)

    def report(self, level: float = LEVEL) -> str:
        """Return the rule, its parameters with any intervals, and its training figures.

        Parameters
        ----------
        level : float
            That of the intervals, which are there once `uncertainty` has been called.

        Returns
        -------
        str
        """
        return report(self.record(), checked_share(level, "level"))

    def save(self, path: Path) -> None:
        """Write the model as JSON for `hotpot.load`, without its training rows.

        Parameters
        ----------
        path : str or path
            If it ends in .toml, a defined rule is written as a diagram's file.
        """
        self._require_closed_form()
        if not is_diagram_file(path):
            write_record(self.record(), path)
            return
        with replacing(path) as draft:
            draft.write_text(self.export("toml"), encoding="utf-8")

    # Pictures

    def plot(
        self,
        X: Any = None,
        y: Any = None,
        ax: "Axes | None" = None,
        *,
        by: Any = None,
        marks: Mapping[Any, Any] | None = None,
        where: str | None = None,
        style: str | None = None,
        band: float | None = None,
        errors: Mapping[str, Any] | str | None = None,
        at: Mapping[str, Any] | None = None,
        overlay: "Model | str | Sequence[Model | str] | Mapping[str, Model]" = (),
        xlim: Pair | None = None,
        ylim: Pair | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        tex: bool = False,
    ) -> "BoundaryPlot":
        """Draw the fields and the rows.

        Parameters
        ----------
        X, y : optional
            By default, the training rows if the model has them. Without y, the predicted classes.
        ax : matplotlib axes, optional
        by : a column's name, or a value for each row, optional
            Mark the rows by this, and not by class: names get a legend, and numbers a colour bar.
        marks : dict, optional
            For some of those names, matplotlib's marker and colour, such as ``("^", "red")``.
            Either may be None. The legend follows their order.
        where : as for `hotpot.fit`
        style : {"colour", "print"}, optional
            "print" is greyscale, with no fill, and fields named in place.
            It is the default for a published diagram.
        band : float, optional
            Shade where this share of the plausible boundaries pass, such as 0.9.
        errors : dict, optional
            Each column's standard error, as for `hotpot.fit`, to draw as error bars. A model that
            was fitted with errors draws those of its training rows.
        at : dict, optional
            For each covariate, a value or a list of values at which to draw the edges. By
            default, a few that are typical of the rows.
        overlay : models or diagrams' names, or a dict of them by name, optional
            Other rules, to draw as lines.
        xlim, ylim : (low, high), optional
            By default far outliers are left out of the frame, and counted in a warning.
        xlabel, ylabel : str, optional
        tex : bool
            Set ``$...$`` in the axes' labels as mathematics.

        Returns
        -------
        BoundaryPlot
            With ``ax``, ``figure``, ``curve``, ``regions``, ``points``, ``errors``, ``rings``,
            ``error_bars``, ``arrows``, ``cautions``, ``edges``, ``legend``, ``band``,
            ``overlays``, ``labels``, ``codes``, ``colorbar`` and ``caption``.
        """
        from hotpot.models.drawing import drawn_at, overlaid, require_known
        from hotpot.output.figures.boundary import Band, Lettering, plot_boundary
        from hotpot.output.figures.marks import is_framed
        from hotpot.output.figures.style import given_or_new
        from hotpot.rules.geometry.slices import slices_of

        rows, others = self._to_draw.marks(X, y, by, marks, errors, where), _named_rules(overlay)
        require_known(at, [self.rule, *(rule for _, rule in others)])
        covariates = drawn_at(self.rule, at, rows.columns)
        slices, lines = slices_of(self.rule, covariates), overlaid(others, at, covariates)
        if by is not None and style is None:
            rows = rows._replace(style="colour")  # even on a diagram that is drawn plain
        view = self.view([each.rule for each in slices], rows).limited((xlim, ylim))
        if outside := int((~is_framed(view.shares(rows.columns))).sum()):
            warnings.warn(
                f"The picture of {self.name} leaves {outside:,} of {len(rows.codes):,} rows "
                "outside the frame.",
                UserWarning,
                stacklevel=2,
            )
        shade = (
            None
            if band is None
            else Band(level=checked_share(band, "band"), draws=self.learned.sampled())
        )
        about = self.presentation
        style = about.style if style is None else style
        own = about.corners or about.labels or (None,) * len(self.features)
        labels = [
            given if given is not None else each
            for given, each in zip((xlabel, ylabel, None), own, strict=False)
        ]
        lettering = Lettering(labels, tex, about, self.learned.order)
        return plot_boundary(
            given_or_new(ax), slices, covariates, view, rows, style, shade, lines, lettering
        )

    def plot_angles(self, X: Any = None, y: Any = None, ax: "Axes | None" = None) -> "AnglePlot":
        """Draw the exact accuracy at every angle.

        Parameters
        ----------
        X, y, ax : as for `plot`

        Returns
        -------
        AnglePlot
            With ``ax``, ``figure``, ``steps`` and ``best``.
        """
        from hotpot.output.figures.angles import plot_angles
        from hotpot.output.figures.style import given_or_new

        at, step = self._turned()[0], self._only_step("angle")
        rows, _ = self._to_draw.classed(X, y)
        points = Points(
            on_axes(rows.columns, self.rule.axes),
            rows.codes == self.rule.codes[0],
            rows.weights.values,
        )
        return plot_angles(given_or_new(ax), step.region, at, points)

    def plot_turned(self, angle: float, ax: "Axes | None" = None) -> float:
        """Draw the shape on the training rows, turned by hand.

        Parameters
        ----------
        angle : float
            In degrees, as `angle` is.
        ax : matplotlib axes, optional

        Returns
        -------
        float
            The accuracy at that angle.
        """
        from hotpot.output.figures.animation import draw_turned
        from hotpot.output.figures.marks import Marks
        from hotpot.output.figures.style import given_or_new

        self._only_step("angle")
        turned, (rows, predicted) = (
            replace(self._turned()[0], angle=angle),
            self._to_draw.classed(None, None),
        )
        view = self.view([self.rule], marks := Marks(rows.coordinates, rows.codes, predicted))
        return draw_turned(given_or_new(ax), self.rule, [turned], view, marks, rows.weights.values)

    def plot_roc(
        self, X: Any = None, y: Any = None, ax: "Axes | None" = None, positive: Any = None
    ) -> "RocPlot":
        """Draw the ROC curve, with the rule's own point marked.

        Parameters
        ----------
        X, y, ax : as for `plot`
        positive : as for `evaluate`

        Returns
        -------
        RocPlot
            With ``ax``, ``figure``, ``curve`` and ``point``.
        """
        return self._scored(X, y, positive).plot_roc(ax)

    def plot_calibration(
        self, X: Any = None, y: Any = None, ax: "Axes | None" = None, positive: Any = None
    ) -> "CalibrationPlot":
        """Draw how often the positive class occurs against its predicted probability.

        Parameters
        ----------
        X, y, ax : as for `plot`
            The training rows flatter a model, so give others if there are any.
        positive : as for `evaluate`

        Returns
        -------
        CalibrationPlot
            With ``ax``, ``figure``, ``points`` and ``bars``.
        """
        return self._scored(X, y, positive).plot_calibration(ax)

    def animate(self, path: Path | None = None, X: Any = None, y: Any = None) -> "Animation":
        """Make a GIF of the shapes turning into place.

        Parameters
        ----------
        path : optional
            Where to write it.
        X, y : as for `plot`

        Returns
        -------
        Animation
            Which plays in a notebook. ``gif`` holds its bytes.
        """
        from hotpot.output.figures.animation import animate
        from hotpot.output.figures.marks import Marks

        placements, (rows, predicted) = self._turned(), self._to_draw.classed(X, y)
        marks = Marks(rows.coordinates, rows.codes, predicted)
        animation = animate(
            self.rule, placements, self.view([self.rule], marks), marks, rows.weights.values
        )
        if path is not None:
            with replacing(path) as draft:
                draft.write_bytes(animation.gif)
        return animation

    # Python's own

    def __repr__(self) -> str:
        return summary(self.record())

    def _repr_latex_(self) -> str | None:
        if not all(region.shape.has_closed_form for region in self.rule.regions):
            return None
        return f"$${latex_equation(self._printed, is_unicode=True)}$$"

    def __reduce__(self) -> tuple[Any, ...]:
        # People share pickles, and the rows may be patients.
        return type(self).of_record, (self.record(),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, _: dict[int, Any]) -> Self:
        return self.__copy__()  # nothing that it holds is ever changed

    # For the layers above

    def record(self) -> Record:
        findings, draws = self.learned.findings, self.learned.draws
        return Record(self.name, self.rule, self._printed, findings, draws, self.presentation)

    @property
    def field_order(self) -> Sequence[int]:
        """The classes, by their places, as they are reported."""
        if order := self.presentation.order or self.learned.order:
            return order
        every = range(len(self.rule.classes))
        return every if self.learned.findings else list(dict.fromkeys([*self.rule.codes, *every]))

    @property
    def usual_ranges(self) -> tuple[Pair, ...]:
        """The features' ranges in training, by which a code such as -9999 can be told."""
        return self.learned.findings.extent if self.learned.findings else ()

    def select(self, source: Source, roles: Roles, labelling: Labelling) -> Selection:
        source = facing(source, self.rule.plane, roles.features)
        source = keeping(source, roles.where, {self.name: self.rule}, roles.errors)
        roles, labelling = by_own_label(source, roles, labelling, self.presentation.label_column)
        return select_for(self.rule, source, roles, labelling, self.usual_ranges)

    def evaluate_selection(
        self, selection: Selection, positive: Any, prevalence: Any
    ) -> Evaluation:
        if positive is not None:
            known = [*self.classes.tolist(), *self.rule.merged_positive]
            positive = [selection.source.own_label(each, known) for each in one_or_more(positive)]
        is_region = isinstance(self.learned, LearnedRegion)
        rows = (at_drawn_values if is_region else at_expected_values)(
            selection.rows, self.rule.axes
        )
        return self._evaluation(rows, positive, prevalence, selection.kept)

    def view(self, slices: Sequence[Rule], marks: "Marks | None" = None) -> "View":
        """Return the frame of a picture of the rule, as it is at some values of any covariates."""
        from hotpot.output.figures.marks import NO_MARKS
        from hotpot.output.figures.view import view_of

        marks, findings = marks or NO_MARKS, self.learned.findings
        extent = findings.extent if findings else None
        table_unit = marks.spread.table_unit if marks.spread else None
        return view_of(slices, marks.columns, marks.codes, extent, self.presentation, table_unit)

    def as_export(self, to: str, X: Any, probability: bool, options: dict[str, Any]) -> Export:
        """As `export`, with what it does not carry."""
        if to == "toml":
            if X is not None or probability or options:
                raise InputError("A diagram's file is of the rule alone, and takes no options.")
            source = source_of(self.name, self.rule)
            return Export(to_toml(self.name, self.rule, self.presentation, source))
        exported = self._exported(self._printed if to == "latex" else self.rule, X)
        wanted = wanted_classes(*self._odds(), options.pop("label", None)) if probability else None
        return export(to, exported, wanted, **options)

    # Its own

    def _exported(self, rule: Rule, X: Any) -> Exported:
        self._require_closed_form()
        return Exported(rule, self.usual_ranges, None if X is None else as_source(X))

    def _in_plane(self, plane: Plane) -> "Model":
        twin = copy(self)
        twin.rule, twin._printed = (replace(r, plane=plane) for r in (self.rule, self._printed))
        return twin

    @cached_property
    def _printed(self) -> Rule:
        """The rule as its equation shows it."""
        fit = self.learned.fit
        return printed_rule(self.rule, fit.rows.coordinates, fit.findings) if fit else self.rule

    def _odds(self) -> tuple[Odds, tuple[Pair, Pair]]:
        """Return the probabilities in this model's own columns, and the training rows' extent."""
        odds, extent = self.learned.odds(), self.learned.found("probabilities").extent
        return replace(odds, rule=replace(odds.rule, plane=self.rule.plane)), extent

    def _evaluation(
        self, rows: Rows, positive: Any, prevalence: Any = None, kept: Array | None = None
    ) -> Evaluation:
        predicted = classified(self.rule, rows.coordinates, rows.lines)
        rows, scores = (
            replace(rows, classes=self.classes),
            self.learned.scores(self.rule, rows.coordinates),
        )
        outcomes = outcomes_of(rows, predicted, *scores, has_grey_zone=self.rule.has_grey_zone)
        return evaluation_of(self.rule, rows, replace(outcomes, kept=kept), positive, prevalence)

    def _scored(self, X: Any, y: Any, positive: Any) -> Evaluation:
        """Return the result that a plot of the probabilities shows."""
        self.learned.found("probabilities")
        if y is None and X is not None:
            raise InputError("This plot needs the rows' labels.")
        if X is None and y is None:
            return replace(
                self._evaluation(self.learned.training().rows, positive), is_training=True
            )
        if X is None:
            raise InputError("y was given without X.")
        return self.evaluate(X, y, positive)

    def _only_step(self, what: str) -> Step:
        if len(steps := self.steps) > 1:
            raise Absent(
                f"This rule has {len(steps)} steps, each with its own: see model.steps[0].{what}."
            )
        return steps[0]

    def _turned(self) -> list[Placement]:
        findings = self.learned.findings
        if findings is None or not findings.is_placed:
            raise InputError(
                "A rule in the columns' own units is upright: it has no angle to turn."
            )
        return [step.placement for step in self.steps]

    def _require_closed_form(self) -> None:
        for region in self.rule.regions:
            if not region.shape.has_closed_form:
                region.shape.expr  # noqa: B018  (which refuses a Python function)

    def _columns(self, X: Any) -> Columns:
        if X is None:
            return self.learned.training().rows.coordinates
        return self._applied(X).every_place()

    def _applied(self, X: Any, errors: Any = None) -> ClassedRows:
        return apply_to(self.rule, X, self.usual_ranges, errors)

    @property
    def _to_draw(self) -> "RowsToDraw":
        from hotpot.models.drawing import RowsToDraw

        return RowsToDraw(self.rule, self.learned, self.select)


def _named_rules(overlay: Any) -> list[tuple[str, Rule]]:
    listed = [overlay] if isinstance(overlay, Model | str) else overlay
    others = list(map(as_model, listed.values() if isinstance(listed, Mapping) else listed))
    names = listed if isinstance(listed, Mapping) else [other.name for other in others]
    return [(name, other.rule) for name, other in zip(names, others, strict=True)]


def as_model(given: Model | Diagram | Path) -> Model:
    """Return a model itself, that of a file, or a diagram."""
    if isinstance(given, Diagram):
        return Model.of_record(of_diagram(given))
    return given if isinstance(given, Model) else Model.of_record(saved_or_installed(given))
