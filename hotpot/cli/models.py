"""The commands that use a saved model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hotpot.cli.options import (
    File,
    ModelFile,
    emit,
    expanding,
    reading_options,
    require_apart,
    say,
)
from hotpot.saving import load
from hotpot.tables import Reading, read_table

Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="PATH", help="Write here, not to standard output."),
]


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
    from hotpot.tables.predicting import predict_table
    from hotpot.tables.writing import encode

    output = None if output == Path("-") else output
    require_apart([model, file], [output])
    loaded = load(model)
    table = read_table(file, reading, features or loaded.features)
    result, skipped = predict_table(loaded, table, features)
    emit(encode(result, output), output)
    if skipped:
        say(f"No prediction for {skipped:,} row(s): a missing feature, or no curve there.")


def export(
    model: ModelFile,
    to: Annotated[str, Option(metavar="FORMAT", help="latex, python, r, sql or excel.")],
    output: Output = None,
    cells: Annotated[
        tuple[str, str] | None,
        Option(metavar="A2 B2", help="The cells that the spreadsheet formula reads."),
    ] = None,
) -> None:
    """Write a model's rule in another language.

    \b
    Example:
      hotpot export model.json --to sql
    """
    require_apart([model], [output])
    text = load(model).export(to.lower(), **({"cells": cells} if cells else {}))
    emit((text.rstrip("\n") + "\n").encode(), output)


def report(model: ModelFile) -> None:
    """Print a model's rule and training figures.

    \b
    Example:
      hotpot report model.json
    """
    print(load(model).report())
