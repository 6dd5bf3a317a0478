"""The commands that learn from a table."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hotpot.cli.options import (
    Domain,
    File,
    Json,
    Params,
    expanding,
    parse_params,
    print_json,
    reading_options,
    require_apart,
    say,
)
from hotpot.comparison import candidates, compare_rows
from hotpot.fitting import Options
from hotpot.model import Model
from hotpot.notation.text import printable, share
from hotpot.report import training_figures
from hotpot.tables import Reading, read_table
from hotpot_core.arrays import Ints

if TYPE_CHECKING:
    from hotpot.tables import Table
    from hotpot.tables.training import Selection

Features = Annotated[
    tuple[str, str] | None,
    Option(metavar="A B", help="The two feature columns, or auto for the best pair."),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The label column.")]
Positive = Annotated[str | None, Option(metavar="VALUE", help="Fit this label against the rest.")]
Weight = Annotated[str | None, Option(metavar="COLUMN", help="A column of row weights.")]
ClassWeight = Annotated[
    str | None, Option(metavar="balanced", help="Give both classes the same total weight.")
]
Learn = Annotated[str, Option(metavar="WHAT", help="all, angle, or params for an upright curve.")]
Scale = Annotated[bool, Option(help="Scale the features before turning the curve.")]
Axes = Annotated[tuple[str, str], Option(metavar="A B", help="linear, log or asinh for each.")]


@expanding(reading=reading_options)
def fit(
    file: File,
    features: Features = None,
    label: Label = None,
    positive: Positive = None,
    boundary: Annotated[
        str, Option(metavar="CURVE", help="A curve's name, a formula in x, or auto.")
    ] = "sigmoid",
    learn: Learn = "all",
    params: Params = None,
    domain: Domain = None,
    axes: Axes = ("linear", "linear"),
    scale: Scale = True,
    weight: Weight = None,
    class_weight: ClassWeight = None,
    cv: Annotated[bool, Option(help="Estimate accuracy by 5-fold cross-validation.")] = True,
    report: Annotated[bool, Option("--report", help="Print the full report.")] = False,
    save: Annotated[
        Path | None, Option("--save", "-o", metavar="PATH", help="Save the model as JSON.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="PATH", help="Save a picture of the fit.")] = None,
    plot_angles: Annotated[
        Path | None, Option(metavar="PATH", help="Save a picture of accuracy against angle.")
    ] = None,
    gif: Annotated[Path | None, Option(metavar="PATH", help="Save a GIF of the turning.")] = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Fit a curve to a table and print its rule.

    \b
    Examples:
      hotpot fit examples/penguins.csv --plot penguins.png --save model.json
      hotpot fit examples/penguins.csv --boundary 'y = a*x + b' --learn params
    """
    from hotpot.tables.fitting import cross_validate, fit_selection

    options = Options(learn, scale, axes, class_weight)
    curves = candidates(boundary, parse_params(params), domain)
    require_apart([file], [save, plot, plot_angles, gif])
    selection = _select(
        read_table(file, reading, features or ()), features, label, positive, weight
    )
    model, pair = fit_selection(selection, curves, options, progress=True)
    held_out = cross_validate(selection, pair, curves, options, progress=True) if cv else None
    written = _write(model, save, plot, plot_angles, gif)
    figures, left_out = training_figures(model), selection.left_out(pair)
    if as_json:
        print_json(
            {
                "rows": model.rows,
                "left_out": len(left_out),
                "left_out_lines": left_out[:100].tolist(),
                "features": model.features,
                "label": selection.label,
                "classes": model.classes.tolist(),
                "boundary": model.boundary.name,
                "learn": learn,
                "angle": model.angle,
                "params": model.params,
                "equation": model.equation(),
                **figures,
                "cv_accuracy": held_out and held_out.accuracy,
                "cv_spread": held_out and held_out.accuracy_spread,
            }
        )
        return
    print(_reading(selection, model.features, left_out), end="\n\n")
    print(model.report() if report else model, end="\n\n")
    if held_out:
        spread = f"(spread {held_out.accuracy_spread:.3f} over the folds)"
        print(f"cross-validated accuracy  {share(held_out.accuracy)}  {spread}")
    elif cv:
        print("cross-validated accuracy  needs at least two rows of each class")
    print(f"training accuracy         {share(figures['accuracy'])}")
    print(f"majority class            {share(figures['majority'])}")
    for path in written:
        say(f"Saved {path}")


@expanding(reading=reading_options)
def compare(
    file: File,
    features: Features = None,
    label: Label = None,
    positive: Positive = None,
    boundaries: Annotated[
        list[str] | None,
        Option("--boundary", metavar="CURVE", help="A curve to compare. Default: all installed."),
    ] = None,
    learn: Learn = "all",
    axes: Axes = ("linear", "linear"),
    scale: Scale = True,
    weight: Weight = None,
    class_weight: ClassWeight = None,
    folds: Annotated[int, Option(metavar="N", min=2, help="The number of folds.")] = 5,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Rank curves by cross-validation, beside two baselines.

    \b
    Example:
      hotpot compare examples/penguins.csv
    """
    from hotpot.tables.fitting import choose_pair

    options = Options(learn, scale, axes, class_weight)
    curves = [curve for each in boundaries or ["auto"] for curve in candidates(each)]
    selection = _select(
        read_table(file, reading, features or ()), features, label, positive, weight
    )
    pair = choose_pair(selection, curves, options)
    rows, left_out = selection.rows(pair), selection.left_out(pair)
    table = compare_rows(rows, curves, options, folds, progress=True)
    if as_json:
        reading = {"rows": len(rows), "left_out": len(left_out), "features": rows.names}
        print_json({**reading, "best": table.best.name, "scores": [asdict(row) for row in table]})
        return
    print(_reading(selection, rows.names, left_out), table, sep="\n\n")
    if len(selection.names) > 2:
        print("The pair was chosen on all the rows, so these figures are a little optimistic.")


def _select(table: "Table", features: tuple[str, str] | None, *columns: str | None) -> "Selection":
    from hotpot.tables.training import select

    return select(table, ["auto"] if features == ("auto", "") else features, *columns)


def _reading(selection: "Selection", features: tuple[str, str], left_out: Ints) -> str:
    first, second, label = map(printable, (*features, selection.label))
    text = f"Read {len(selection.all_lines):,} rows: {label} from {first} and {second}."
    if len(left_out):
        lines = ", ".join(map(str, left_out[:5])) + ", ..." * (len(left_out) > 5)
        plural = "s" * (len(left_out) > 1)
        text += (
            f"\nLeft out {len(left_out):,} row{plural} with a missing cell (line{plural} {lines})."
        )
    return "\n".join([text, *selection.notes])


def _write(
    model: Model, save: Path | None, plot: Path | None, angles: Path | None, gif: Path | None
) -> list[Path]:
    for path, draw in ((plot, model.plot), (angles, model.plot_angles)):
        if path:
            from hotpot.plots.style import offscreen, save_figure

            save_figure(draw(ax=offscreen().add_subplot()).figure, path)
    if gif:
        model.animate(gif)
    if save:
        model.save(save)
    return [path for path in (save, plot, angles, gif) if path]
