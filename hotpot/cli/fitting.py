"""The commands that learn from a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from hotpot.cli.options import (
    Axes,
    Domain,
    Json,
    Params,
    Renames,
    emit,
    expanding,
    load_models,
    parse_axes,
    parse_labelled,
    parse_params,
    print_json,
    require_apart,
    say,
)
from hotpot.cli.pictures import Overlays, Size, Style, save_picture, save_score_plot
from hotpot.cli.tables import File, Positive, Prevalence, column_options, reading_options
from hotpot.learning.options import DEFAULT, Options
from hotpot.measuring.evaluation import Evaluation
from hotpot.measuring.folds import FOLDS
from hotpot.output.report import LEVEL
from hotpot.tables import Reading, open_table
from hotpot.tables.scoring import held_out_table
from hotpot.tables.selection import Wanted
from hotpot.tables.study import Shape, Study, compare_table, enclose_table, fit_table
from hotpot.tables.writing import encode
from hotpot_core import InputError

Folds = Annotated[int, Option(metavar="N", min=2, help="The number of folds.")]
Confidence = Annotated[
    float | None, Option(metavar="SHARE", help="How sure it must be to hold on new rows.")
]


@dataclass(frozen=True)
class Results:
    """What is wanted of a study."""

    intervals: Annotated[bool, Option("--intervals", help="Find error bars, and the band.")] = False
    level: Annotated[float, Option(metavar="SHARE", help="The level of those.")] = LEVEL
    report: Annotated[bool, Option("--report", help="Print the full report.")] = False
    as_json: Json = False
    save: Annotated[
        Path | None, Option("--save", "-o", metavar="PATH", help="Save the model as JSON.")
    ] = None
    plot: Annotated[Path | None, Option(metavar="PATH", help="Save a picture of the fit.")] = None
    style: Style = "colour"
    size: Size = None
    overlay: Overlays = None
    renames: Renames = None

    def prepare(self, file: str, others: list[Path | None]) -> float | None:
        """Refuse what would fail after the work, and return the level of any intervals."""
        require_apart([file, *(self.overlay or ())], [self.save, self.plot, *others])
        load_models(self.overlay or (), self.renames)
        return self.level if self.intervals else None

    def keep(self, study: Study) -> None:
        if self.save:
            study.model.save(self.save)
        others = load_models(self.overlay or (), self.renames)
        save_picture(self.plot, lambda ax: study.plot(ax, self.style, others), self.size)

    def tell(self, study: Study, others: list[Path | None]) -> None:
        if self.as_json:
            print_json(study.to_dict())
            remarks = study.selection.notes + study.model.hints()
        else:
            print(study.text(self.report))
            remarks = [f"Saved {path}" for path in (self.save, self.plot, *others) if path]
        for remark in remarks:
            say(remark)


def fitting_options(
    learn: Annotated[
        str | None, Option(metavar="WHAT", help="all, angle, or params for the user's own units.")
    ] = None,
    axes: Axes = "linear",
    scale: Annotated[bool, Option(help="Scale the features before turning the curve.")] = True,
    class_weight: Annotated[
        list[str] | None, Option(metavar="LABEL=WEIGHT", help="A class's weight, or balanced.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="GOAL", help="Such as 'sensitivity >= 0.9', for --positive.")
    ] = None,
    confidence: Confidence = None,
) -> Options:
    weights = _class_weights(class_weight)
    return Options.checked(learn, scale, parse_axes(axes), weights, target, confidence)


def _class_weights(settings: list[str] | None) -> Any:
    if not settings or settings == ["balanced"]:
        return settings[0] if settings else None
    weights = {}
    for setting in settings:
        for part in setting.split(",") if setting.count("=") > 1 else [setting]:
            label, _, weight = part.rpartition("=")
            try:
                weights[label.strip()] = float(weight)
            except ValueError:
                raise InputError(
                    f"--class-weight takes balanced or cancer=3, not {setting!r}."
                ) from None
    return weights


@expanding(results=Results, wanted=column_options, options=fitting_options, reading=reading_options)
def fit(
    file: File,
    boundary: Annotated[
        str | None,
        Option(metavar="CURVE", help=f"A name, formula or condition, or auto. Default: {DEFAULT}."),
    ] = None,
    steps: Annotated[
        list[str] | None,
        Option("--step", metavar="'LABEL: CURVE'", help="Instead, each class's shape, in order."),
    ] = None,
    positive: Positive = None,
    prevalence: Prevalence = None,
    params: Params = None,
    domain: Domain = None,
    cv: Annotated[
        bool, Option(help="Estimate the figures on new rows by cross-validation.")
    ] = True,
    folds: Folds = FOLDS,
    plot_angles: Annotated[
        Path | None, Option(metavar="PATH", help="Save a picture of accuracy against angle.")
    ] = None,
    plot_roc: Annotated[Path | None, Option(metavar="PATH", help="Save the ROC curve.")] = None,
    plot_calibration: Annotated[
        Path | None, Option(metavar="PATH", help="Save the calibration plot of the held-out rows.")
    ] = None,
    held_out_rows: Annotated[
        Path | None,
        Option("--held-out", metavar="PATH", help="Save the table with its held-out predictions."),
    ] = None,
    gif: Annotated[Path | None, Option(metavar="PATH", help="Save a GIF of the turning.")] = None,
    *,
    results: Results,
    wanted: Wanted,
    options: Options,
    reading: Reading,
) -> None:
    """Fit a rule to a table and print it.

    \b
    Examples:
      hotpot fit examples/penguins.csv --plot penguins.png --save model.json
      hotpot fit examples/penguins.csv --boundary 'y = a*x + b' --intervals
      hotpot fit examples/penguins.csv --positive Chinstrap --target 'sensitivity >= 0.9'
    """
    outputs = [plot_angles, plot_roc, plot_calibration, held_out_rows, gif]
    level = results.prepare(file, outputs)
    if not cv and (prevalence or plot_calibration or held_out_rows):
        raise InputError("--prevalence, --plot-calibration and --held-out cannot go with --no-cv.")
    if steps and boundary is not None:
        raise InputError("Give --boundary for one shape, or --step for each class's, not both.")
    curve: Any = DEFAULT if boundary is None else boundary
    curve = dict(parse_labelled(steps, "high: y = a*x + b")) if steps else curve
    study = fit_table(
        open_table(file, reading, wanted.features or ()),
        wanted,
        Shape(curve, parse_params(params), domain),
        options,
        positive=positive,
        folds=folds if cv else None,
        level=level,
        prevalence=prevalence,
        tries_each_alone=results.report,
        progress=True,
    )
    results.keep(study)
    save_picture(plot_angles, lambda ax: study.model.plot_angles(ax=ax))
    save_picture(plot_roc, lambda ax: study.model.plot_roc(ax=ax))
    if gif:
        study.model.animate(gif)
    if plot_calibration or held_out_rows:
        if not isinstance(study.held_out, Evaluation):
            raise InputError(study.held_out)
        save_score_plot("calibration", plot_calibration, study.held_out)
        if held_out_rows:
            copy = held_out_table(study.selection, study.wide, study.held_out)
            emit(encode(copy, held_out_rows), held_out_rows)
    results.tell(study, outputs)


@expanding(results=Results, wanted=column_options, reading=reading_options)
def enclose(
    file: File,
    boundary: Annotated[
        str,
        Option(metavar="CURVE", help="A closed shape or a condition; or a curve, with --side."),
    ],
    coverage: Annotated[float, Option(metavar="SHARE", help="Of new rows, to hold.")] = 0.95,
    confidence: Confidence = None,
    side: Annotated[
        str | None, Option(metavar="WHERE", help="above or below: where the rows lie, for a curve.")
    ] = None,
    inside: Annotated[
        str | None,
        Option("--inside", "--positive", metavar="VALUE", help="The one class to enclose."),
    ] = None,
    axes: Axes = "linear",
    params: Params = None,
    domain: Domain = None,
    *,
    results: Results,
    wanted: Wanted,
    reading: Reading,
) -> None:
    """Fit a region to one class: a reference range, an envelope or a gate.

    \b
    Examples:
      hotpot enclose examples/markers.csv --inside control --boundary ellipse --axes log
      hotpot enclose examples/penguins.csv --inside Chinstrap --boundary 'y = a*x + b' --side below
    """
    level = results.prepare(file, [])
    study = enclose_table(
        open_table(file, reading, wanted.features or ()),
        wanted,
        Shape(boundary, parse_params(params), domain),
        parse_axes(axes),
        inside=inside,
        coverage=coverage,
        confidence=confidence,
        side=side,
        level=level,
    )
    results.keep(study)
    results.tell(study, [])


@expanding(wanted=column_options, options=fitting_options, reading=reading_options)
def compare(
    file: File,
    boundaries: Annotated[
        list[str] | None,
        Option("--boundary", metavar="CURVE", help="A shape to compare. Default: all installed."),
    ] = None,
    rules: Annotated[
        list[Path] | None,
        Option("--rule", metavar="MODEL", help="A model or a diagram, scored as it stands."),
    ] = None,
    renames: Renames = None,
    positive: Positive = None,
    folds: Folds = FOLDS,
    as_json: Json = False,
    *,
    wanted: Wanted,
    options: Options,
    reading: Reading,
) -> None:
    """Rank shapes by cross-validation, beside two baselines.

    \b
    Example:
      hotpot compare examples/penguins.csv
    """
    listed = [*(boundaries or ["auto"]), *load_models(rules or (), renames)]
    table = open_table(file, reading, wanted.features or ())
    selection, rows, ranked = compare_table(table, wanted, listed, options, positive, folds)
    if as_json:
        scores = [vars(s) | {"result": s.result.to_dict()} for s in ranked]
        ranking = {"best": ranked.best and ranked.best.name, "tied": ranked.tied, "scores": scores}
        print_json(selection.to_dict(rows) | ranking)
        for note in selection.notes:
            say(note)
        return
    print(selection.account(rows), ranked, sep="\n\n")
    if len(selection.rows.names) > 2:
        print("The pair was chosen on all the rows, so these figures are a little optimistic.")
