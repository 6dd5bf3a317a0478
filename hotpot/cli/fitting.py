"""The commands that learn from a table."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from hotpot.api.comparison import compare_rows, each_feature_alone
from hotpot.api.model import Model, load
from hotpot.api.uncertainty import Uncertainty
from hotpot.cli.options import (
    Axes,
    Domain,
    Json,
    Params,
    emit,
    expanding,
    parse_params,
    print_json,
    require_apart,
    say,
)
from hotpot.cli.pictures import Style, save_picture, save_score_plot
from hotpot.cli.tables import (
    File,
    Positive,
    Prevalence,
    account,
    account_as_json,
    column_options,
    reading_options,
)
from hotpot.data.rows import Rows
from hotpot.learning.options import Options, candidates
from hotpot.learning.pairs import best_pair
from hotpot.learning.steps import fit_rule
from hotpot.learning.validation import fitting, prepared
from hotpot.measuring.estimates import checked_share
from hotpot.measuring.evaluation import Evaluation, checked_prevalence, default_positive
from hotpot.measuring.folds import FOLDS
from hotpot.measuring.holding_out import Split
from hotpot.measuring.wording import aligned_lines, printable, share
from hotpot.output.report import LEVEL, training_figures
from hotpot.output.saved.writing import open_ended
from hotpot.tables import Reading, read_table
from hotpot.tables.scoring import held_out_table
from hotpot.tables.selection import Selection, Wanted, matching, select
from hotpot.tables.writing import encode
from hotpot_core import InputError

Folds = Annotated[int, Option(metavar="N", min=2, help="The number of folds.")]


def fitting_options(
    learn: Annotated[
        str | None, Option(metavar="WHAT", help="all, angle, or params for the user's own units.")
    ] = None,
    axes: Axes = ("linear", "linear"),
    scale: Annotated[bool, Option(help="Scale the features before turning the curve.")] = True,
    class_weight: Annotated[
        list[str] | None, Option(metavar="LABEL=WEIGHT", help="A class's weight, or balanced.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="GOAL", help="Such as 'sensitivity >= 0.9', for --positive.")
    ] = None,
    confidence: Annotated[
        float | None,
        Option(metavar="SHARE", help="How sure the target must be to hold on new rows."),
    ] = None,
) -> Options:
    return Options.checked(learn, scale, axes, _class_weights(class_weight), target, confidence)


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


def _selected(file: str, reading: Reading, wanted: Wanted, positive: str | None) -> Selection:
    return select(read_table(file, reading, wanted.features or ()), wanted).for_training(positive)


def _for_labels(options: Options, rows: Rows) -> Options:
    """Give class weights the table's own spelling of the labels."""
    if not isinstance(options.class_weight, dict):
        return options
    return replace(
        options,
        class_weight={matching(k, rows.classes): w for k, w in options.class_weight.items()},
    )


@expanding(wanted=column_options, options=fitting_options, reading=reading_options)
def fit(
    file: File,
    boundary: Annotated[
        str, Option(metavar="CURVE", help="A shape's name, a formula, a condition, or auto.")
    ] = "sigmoid",
    positive: Positive = None,
    prevalence: Prevalence = None,
    params: Params = None,
    domain: Domain = None,
    cv: Annotated[
        bool, Option(help="Estimate the figures on new rows by cross-validation.")
    ] = True,
    folds: Folds = FOLDS,
    intervals: Annotated[
        bool, Option("--intervals", help="Find error bars, and the band.")
    ] = False,
    level: Annotated[float, Option(metavar="SHARE", help="The level of those.")] = LEVEL,
    report: Annotated[bool, Option("--report", help="Print the full report.")] = False,
    save: Annotated[
        Path | None, Option("--save", "-o", metavar="PATH", help="Save the model as JSON.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="PATH", help="Save a picture of the fit.")] = None,
    style: Style = "colour",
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
    as_json: Json = False,
    *,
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
    shapes = candidates(boundary, parse_params(params), domain)
    outputs = [save, plot, plot_angles, plot_roc, plot_calibration, held_out_rows, gif]
    require_apart([file], outputs)
    if not cv and (prevalence or plot_calibration or held_out_rows):
        raise InputError("--prevalence, --plot-calibration and --held-out cannot go with --no-cv.")
    selection = _selected(file, reading, wanted, positive)
    options = _for_labels(options, selection.rows)
    pair = best_pair(selection.rows, shapes, options)
    wide = selection.complete(pair)
    rows = wide.with_features(pair)
    checked_share(level, "level")
    checked_prevalence(prevalence, default_positive(rows.positive, rows.classes))
    model = Model.of_fit(fit_rule(rows, shapes, options, progress=True))
    doubt = model.uncertainty(level, progress=True) if intervals else None
    if save:
        model.save(save)
    save_picture(plot, lambda ax: model.plot(ax=ax, style=style, band=level if intervals else None))
    save_picture(plot_angles, lambda ax: model.plot_angles(ax=ax))
    save_picture(plot_roc, lambda ax: model.plot_roc(ax=ax))
    if gif:
        model.animate(gif)
    held_out: Evaluation | str | None = None
    alone = []
    try:
        if cv:
            wide, options = prepared(wide, options)
            split = Split(wide, folds)
            held_out = replace(
                split.hold_out(fitting(shapes, options), True), prevalence=prevalence
            )
            if report:
                narrow = split if len(wide.names) == 2 else split.with_features(pair)
                alone = each_feature_alone(
                    narrow, held_out, replace(options, axes=model.axes), True
                )
    except InputError as error:  # the fit itself stands
        if plot_calibration or held_out_rows:
            raise
        held_out = f"not available. {error}"
    if isinstance(held_out, Evaluation):
        save_score_plot("calibration", plot_calibration, held_out)
        if held_out_rows:
            emit(encode(held_out_table(selection, wide, held_out), held_out_rows), held_out_rows)
    if as_json:
        print_json(account_as_json(selection, rows) | _as_json(model, doubt, held_out))
        for hint in model.hints():
            say(hint)
        return
    sections = [account(selection, rows), model.report(level) if report else str(model)]
    if doubt and not report:
        sections += [str(doubt), doubt.latex() * any(step.params for step in doubt.steps)]
    is_whole = isinstance(held_out, Evaluation) and (report or prevalence)
    figures = [f"Cross-validation: {held_out}"] if is_whole else _figures(model, held_out)
    sections += ["\n".join(lines) for lines in (figures, alone, model.hints())]
    print("\n\n".join(filter(None, sections)))
    for path in filter(None, outputs):
        say(f"Saved {path}")


def _figures(model: Model, held_out: Evaluation | str | None) -> list[str]:
    assert model.findings
    figures, table = training_figures(model.rule, model.findings), []
    measures = ["accuracy"]
    if model.positive is not None:
        target = model.findings.target
        measures += [target.measure, target.opposite] if target else ["sensitivity", "specificity"]
    whose = dict.fromkeys(measures[1:], f"  for {printable(model.positive)}") | {"accuracy": ""}
    if isinstance(held_out, str):
        table.append(["cross-validated accuracy", held_out])
    elif held_out:
        table += [[f"cross-validated {m}", held_out.stated(m) + whose[m]] for m in measures]
        table[0][1] += ", with its 95% interval"
    table += [[f"training {m}", share(figures[m]) + whose[m]] for m in measures if m in figures]
    table.append(
        ["majority class".ljust(len("cross-validated accuracy")), share(figures["majority"])]
    )
    return aligned_lines(table) + (
        held_out.fold_notes() if isinstance(held_out, Evaluation) else []
    )


def _as_json(
    model: Model, doubt: Uncertainty | None, held_out: Evaluation | str | None
) -> dict[str, Any]:
    assert model.findings
    steps = [
        {"label": s.label, "boundary": s.boundary.name, "angle": s.angle, "params": s.params}
        for s in model.steps
    ]
    for step, found in zip(steps, doubt.steps if doubt else (), strict=False):
        step["intervals"] = {name: open_ended(ends) for name, ends in found.params.items()}
    only = steps[0] if len(steps) == 1 else dict.fromkeys(steps[0])
    scored = held_out if isinstance(held_out, Evaluation) else None
    return {
        "classes": model.classes.tolist(),
        "positive": model.positive,
        "boundary": model.name,
        "learn": model.findings.learn,
        "axes": model.axes,
        **{name: value for name, value in only.items() if name not in ("label", "boundary")},
        "steps": steps,
        **(
            {"level": doubt.level, "converged": doubt.converged, "warnings": doubt.warnings}
            if doubt
            else {}
        ),
        "equation": model.equation(),
        **training_figures(model.rule, model.findings),
        "cv_accuracy": scored and scored.accuracy,
        "cv": scored and scored.to_dict(),
    }


@expanding(wanted=column_options, options=fitting_options, reading=reading_options)
def compare(
    file: File,
    boundaries: Annotated[
        list[str] | None,
        Option("--boundary", metavar="CURVE", help="A shape to compare. Default: all installed."),
    ] = None,
    rules: Annotated[
        list[Path] | None,
        Option("--rule", metavar="MODEL", help="A saved or defined rule, scored as it stands."),
    ] = None,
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
    shapes = [shape for each in boundaries or ["auto"] for shape in candidates(each)]
    models = list(map(load, rules or ()))
    selection = _selected(file, reading, wanted, positive)
    options = _for_labels(options, selection.rows)
    pair = best_pair(selection.rows, shapes, options)
    rows = selection.complete(pair).with_features(pair)
    table = compare_rows(rows, shapes, models, options, folds, progress=True)
    if as_json:
        scores = [vars(s) | {"result": s.result.to_dict()} for s in table]
        ranking = {"best": table.best and table.best.name, "tied": table.tied, "scores": scores}
        print_json(account_as_json(selection, rows) | ranking)
        return
    print(account(selection, rows), table, sep="\n\n")
    if len(selection.rows.names) > 2:
        print("The pair was chosen on all the rows, so these figures are a little optimistic.")
