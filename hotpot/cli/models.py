"""The commands that write down a rule, or use a saved one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hotpot.api import defining
from hotpot.api.model import Model, load
from hotpot.cli.options import (
    Axes,
    Json,
    ModelFile,
    emit,
    expanding,
    print_json,
    require_apart,
    say,
)
from hotpot.cli.pictures import save_score_plot
from hotpot.cli.tables import (
    File,
    Positive,
    Prevalence,
    account,
    account_as_json,
    column_options,
    reading_options,
)
from hotpot.measuring.wording import printable
from hotpot.output.report import LEVEL
from hotpot.tables import Reading, read_table
from hotpot.tables.labels import label_key
from hotpot.tables.scoring import labelled_for, predict_table
from hotpot.tables.selection import Wanted, matching
from hotpot.tables.writing import encode
from hotpot_core import InputError

Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="PATH", help="Write here, not to standard output."),
]
Save = Annotated[Path | None, Option("--save", "-o", metavar="PATH", help="Save the rule as JSON.")]


def define(
    regions: Annotated[
        list[str], Argument(metavar="'LABEL: CONDITION'...", help="The regions, in order.")
    ],
    otherwise: Annotated[str, Option(metavar="LABEL", help="The class of every other point.")],
    features: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="The columns that are x and y.")
    ] = None,
    axes: Axes = ("linear", "linear"),
    name: Annotated[
        str | None, Option(metavar="TEXT", help="For legends and comparisons. Default: the file's.")
    ] = None,
    save: Save = None,
) -> None:
    """Write down a published rule, with no fit.

    \b
    Example:
      hotpot define 'IAB: y > 299.75*x' 'MORB: y > 119.9*x' --otherwise OIB -o shervais.json
    """
    require_apart([], [save])
    parts = [region.rpartition(":") for region in regions]
    if bare := [
        region for region, (label, _, _) in zip(regions, parts, strict=True) if not label.strip()
    ]:
        raise InputError(
            f"A region is written 'LABEL: CONDITION', as in 'high: y > 2*x', not {bare[0]!r}."
        )
    texts = [*(label.strip() for label, _, _ in parts), otherwise.strip()]
    # As in a table, labels are numbers only if they all are.
    *labels, rest = (
        texts if any(isinstance(label_key(text), str) for text in texts) else map(label_key, texts)
    )
    pairs = zip(labels, (condition for _, _, condition in parts), strict=True)
    model = defining.define(
        pairs, rest, features, axes=axes, name=name or (save.stem if save else "defined rule")
    )
    _print_and_save(model, save)


@expanding(reading=reading_options)
def predict(
    model: ModelFile,
    file: File,
    output: Output = None,
    features: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="The feature columns, if their names are not the model's."),
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Add a prediction and its probability to each row.

    The output's extension sets its format: .csv, .tsv, .xlsx or .parquet.

    \b
    Example:
      hotpot predict model.json examples/penguins.csv -o predicted.csv
    """
    output = None if output == Path("-") else output
    require_apart([model, file], [output])
    loaded = load(model)
    copy, notes = predict_table(
        loaded, read_table(file, reading, features or loaded.features), features
    )
    emit(encode(copy, output), output)
    for note in notes:
        say(note)


@expanding(wanted=column_options, reading=reading_options)
def evaluate(
    model: ModelFile,
    file: File,
    positive: Positive = None,
    prevalence: Prevalence = None,
    versus: Annotated[
        Path | None, Option(metavar="MODEL", help="Another model, to compare on the same rows.")
    ] = None,
    plot_roc: Annotated[Path | None, Option(metavar="PATH", help="Save the ROC curve.")] = None,
    plot_calibration: Annotated[
        Path | None, Option(metavar="PATH", help="Save the calibration plot.")
    ] = None,
    as_json: Json = False,
    *,
    wanted: Wanted,
    reading: Reading,
) -> None:
    """Score a model, as it stands, on a labelled table.

    \b
    Example:
      hotpot evaluate model.json examples/penguins.csv --positive Chinstrap
    """
    require_apart([model, file, *filter(None, [versus])], [plot_roc, plot_calibration])
    loaded = load(model)
    table = read_table(file, reading, wanted.features or loaded.features)
    selection = labelled_for(loaded, table, wanted)
    label = None if positive is None else matching(positive, loaded.classes)
    result = loaded.evaluate_rows(selection.rows, label, prevalence)
    sections, document = [account(selection, selection.rows), str(result)], result.to_dict()
    if versus:
        other = load(versus)
        paired = result.versus(other.evaluate_rows(labelled_for(other, table, wanted).rows, label))
        sections.append(f"Less {printable(other.name)}, on the same rows\n{paired}")
        document["versus"] = paired.to_dict()
    save_score_plot("roc", plot_roc, result)
    save_score_plot("calibration", plot_calibration, result)
    if as_json:
        print_json(account_as_json(selection, selection.rows) | document)
    else:
        print(*sections, sep="\n\n")


def contour(
    model: ModelFile,
    probability: Annotated[float, Argument(metavar="SHARE", help="Of the positive class.")],
    save: Save = None,
) -> None:
    """Print the rule whose boundary is where the positive class has some probability.

    \b
    Example:
      hotpot contour model.json 0.15 -o contour.json
    """
    require_apart([model], [save])
    _print_and_save(load(model).contour(probability), save)


def _print_and_save(model: Model, save: Path | None) -> None:
    if save:
        model.save(save)
    print(model)
    if save:
        say(f"Saved {save}")


def export(
    model: ModelFile,
    to: Annotated[str, Option(metavar="FORMAT", help="latex, python, r, sql or excel.")],
    output: Output = None,
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="sqlite, duckdb, postgresql or mysql; for LaTeX, unicode."),
    ] = None,
    cells: Annotated[
        tuple[str, str] | None,
        Option(metavar="A2 B2", help="The cells that the spreadsheet formula reads."),
    ] = None,
) -> None:
    """Write a model's rule in another language.

    \b
    Example:
      hotpot export model.json --to sql --dialect postgresql
    """
    require_apart([model], [output])
    options = {"cells": cells, "dialect": dialect and dialect.lower()}
    text = load(model).export(
        to.lower(), **{name: value for name, value in options.items() if value}
    )
    emit((text.rstrip("\n") + "\n").encode(), output)


def report(
    model: ModelFile,
    level: Annotated[float, Option(metavar="SHARE", help="That of any intervals.")] = LEVEL,
) -> None:
    """Print a model's rule and training figures.

    \b
    Example:
      hotpot report model.json
    """
    print(load(model).report(level))
