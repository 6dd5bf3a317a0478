"""The commands that write down a rule, or use a saved one."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.api import defining
from hotpot.api.defining import load
from hotpot.cli.options import (
    READING,
    File,
    Given,
    Json,
    ModelFile,
    applied_to,
    emit,
    emit_copy,
    print_json,
    require_apart,
    say,
    table_for,
)
from hotpot.cli.parsing import Group, expanding, several
from hotpot.cli.pictures import Dpi, Size, require_drawable, save_picture
from hotpot.data.files import open_file
from hotpot.data.roles import Roles
from hotpot.jobs import ApplyJob, ClassifyJob, FitJob, run
from hotpot.jobs.applying import predicted_table
from hotpot.jobs.job import Framed, Marked, Renaming, Styled
from hotpot.jobs.naming import as_model_or_scheme, renamed, with_units_by_header
from hotpot.models.model import Model
from hotpot.options.declaring import names_of
from hotpot.options.forms import PAIRS, read_labelled, read_region
from hotpot.output.export import FORMATS
from hotpot.output.report import LEVEL
from hotpot.tables import Reading
from hotpot.tables.labels import label_key, matching
from hotpot.tables.writing import require_writable
from hotpot_core import InputError

Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="PATH", help="Write here, not to standard output."),
]
Save = Annotated[Path | None, Option("--save", "-o", metavar="PATH", help="Save the rule as JSON.")]


@expanding(plane=Group(FitJob, ["features", "axes", "covariates"]))
def define(
    regions: Annotated[
        list[str],
        Argument(
            metavar="'LABEL: REGION'...", help="A condition or a polygon's vertices, in order."
        ),
    ],
    otherwise: Annotated[str, Option(metavar="LABEL", help="The class of every other point.")],
    *,
    plane: Given,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="For legends and comparisons. Default: the file's.")
    ] = None,
    undecided: Annotated[
        str | None, Option(metavar="LABEL", help="The one of three labels that is a grey zone.")
    ] = None,
    save: Save = None,
) -> None:
    """Write down a published rule, with no fit.

    \b
    Examples:
      hotpot define 'IAB: y > 299.75*x' 'MORB: y > 119.9*x' --otherwise OIB -o shervais.json
      hotpot define 'basalt: (45, 0) (45, 5) (52, 5) (52, 0)' --otherwise other
    """
    require_apart([], [save])
    parts = read_labelled(regions, "high: y > 2*x")
    texts = [*(label for label, _ in parts), otherwise.strip()]
    # As in a table, labels are numbers only if they all are.
    *labels, rest = (
        texts if any(isinstance(label_key(text), str) for text in texts) else map(label_key, texts)
    )
    pairs = zip(labels, (read_region(text) for _, text in parts), strict=True)
    name = name or (save.stem if save else "defined rule")
    grey = None if undecided is None else matching(undecided, [*labels, rest])
    model = defining.define(pairs, rest, name=name, undecided=grey, **plane)
    _print_and_save(model, save)


@expanding(
    options=Group(ApplyJob, ["features", "errors", "where", *names_of(Renaming)]), reading=READING
)
def predict(
    model: ModelFile, file: File, output: Output = None, *, options: Given, reading: Given
) -> None:
    """Add a prediction and its probability to each row.

    The output's extension sets its format: .csv, .tsv, .xlsx, .parquet or .feather.

    \b
    Example:
      hotpot predict model.json examples/penguins.csv -o predicted.csv
    """
    output = None if output == Path("-") else output
    require_apart([model, file], [output])
    require_writable(output)
    job = ApplyJob(model=as_model_or_scheme(model), **options)
    [named] = renamed([job.model], job)
    source = with_units_by_header(table_for(job, file, reading), [named.rule.plane])
    copy, notes = predicted_table(named, source, job)
    emit_copy(copy, output)
    for note in notes:
        say(note)


@expanding(
    options=Group(
        ApplyJob,
        [*names_of(Roles, Renaming), "positive", "prevalence", "versus"],
        without=["covariates", "errors"],
    ),
    reading=READING,
)
def evaluate(
    model: ModelFile,
    file: File,
    *,
    options: Given,
    plot_roc: Annotated[Path | None, Option(metavar="PATH", help="Save the ROC curve.")] = None,
    plot_calibration: Annotated[
        Path | None, Option(metavar="PATH", help="Save the calibration plot.")
    ] = None,
    as_json: Json = False,
    reading: Given,
) -> None:
    """Score a model, as it stands, on a labelled table.

    \b
    Example:
      hotpot evaluate model.json examples/penguins.csv --positive Chinstrap
    """
    job = ApplyJob(model=model, **options, skips_gaps=True)
    require_apart([model, file, *filter(None, [job.versus])], [plot_roc, plot_calibration])
    applied = applied_to(job, file, reading)
    save_picture(plot_roc, applied.evaluation.plot_roc)
    save_picture(plot_calibration, applied.evaluation.plot_calibration)
    if as_json:
        print_json(applied.to_dict())
        for note in applied.labelled.notes:
            say(note)
    else:
        print(applied.text())


@expanding(
    options=Group(
        ClassifyJob,
        ["diagrams", "errors", "where", "panels", *names_of(Marked, Styled, Framed, Renaming)],
    ),
    reading=READING,
)
def classify(
    file: File,
    *,
    options: Given,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="TABLE", help="Save the table with its classes; - prints it."
        ),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FIGURE", help="Save a plate, with a panel for each diagram.")
    ] = None,
    size: Size = None,
    dpi: Dpi = None,
    reading: Given,
) -> None:
    """Apply published diagrams to a table, and count the rows in each field.

    The saved table has each row's class, the reason if it has none, and the values as they were
    prepared.

    \b
    Examples:
      hotpot classify examples/basalts.csv --by setting -o classified.csv
      hotpot classify examples/basalts.csv --by setting --plot figure3.pdf
    """
    job, is_piped = ClassifyJob(**options), output == Path("-")
    path = None if is_piped else output
    require_apart([file, *job.diagrams], [path, plot])
    require_drawable(size, dpi)
    require_writable(path)
    found = run(job, table_for(job, file, reading))
    if output:
        emit_copy(found.table(), path)
    (say if is_piped else print)(str(found))
    if path:
        say(f"Saved {path}")
    looks: dict[str, Any] = {
        "marks": job.marks,
        "panels": job.panels,
        "style": job.style,
        "at": job.at,
    }
    if plot and plot.suffix.lower() == ".pdf" and not size:
        caption = found.save_pages(plot, job.by, **looks, dpi=dpi)
        say(f"Saved {plot}: {caption}")
    elif plot:
        from hotpot.output.figures.style import offscreen, save_figure

        plate = found.plot(job.by, **looks, size=size, figure=offscreen())
        save_figure(plate.figure, plot, dpi)
        say(f"Saved {plot}: {plate.caption}")


def contour(
    model: ModelFile,
    probability: Annotated[
        float,
        Argument(
            metavar="SHARE", help="The probability; for a region from enclose, the share to hold."
        ),
    ],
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


@expanding(renaming=Group(Renaming), reading=READING)
def export(
    model: ModelFile,
    to: Annotated[str, Option(metavar="FORMAT", help=", ".join([*FORMATS, "xlsx"]))],
    output: Output = None,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="A table whose own columns and units it reads.")
    ] = None,
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="sqlite, duckdb, postgresql or mysql; for LaTeX, unicode."),
    ] = None,
    cells: Annotated[
        str | None, Option(metavar="A2 B2...", help="The cells that the spreadsheet formula reads.")
    ] = None,
    symbols: Annotated[
        list[str] | None,
        Option("--symbol", metavar="NAME=LATEX", help="Your own symbol for a feature or column."),
    ] = None,
    probability: Annotated[
        bool, Option("--probability", help="Write the probability, and not the class.")
    ] = False,
    label: Annotated[
        str | None,
        Option("--class", metavar="LABEL", help="With --probability, that of this class alone."),
    ] = None,
    *,
    renaming: Given,
    reading: Given,
) -> None:
    """Write a model's rule in another language.

    \b
    Examples:
      hotpot export model.json --to sql --dialect postgresql
      hotpot export tas --to xlsx --table examples/lavas.csv -o tas.xlsx
    """
    require_apart([model, *filter(None, [table])], [output])
    options: dict[str, Any] = {"cells": several(cells), "dialect": dialect and dialect.lower()}
    options["symbols"] = PAIRS.read("--symbol", symbols or ())
    [loaded] = renamed([as_model_or_scheme(model)], Renaming(**renaming))
    source = None
    if table:
        opened = open_file(str(table), Reading(**reading), loaded.columns)
        source = with_units_by_header(opened, [loaded.rule.plane])
    elif Reading(**reading) != Reading():
        raise InputError("The options for reading a table need one: add --table FILE.")
    options = {name: value for name, value in options.items() if value}
    if label is not None and not probability:
        raise InputError("Only a probability is of one class: add --probability.")
    if label is not None:
        options["label"] = matching(label, loaded.classes.tolist())
    if to.lower() != "xlsx":
        text, not_carried = loaded.as_export(to.lower(), source, probability, options)
        emit((text.rstrip("\n") + "\n").encode(), output)
        for sentence in not_carried:
            say(sentence)
    elif options:
        raise InputError("A workbook takes no --dialect, --cells, --symbol or --class.")
    elif not output:
        raise InputError("A workbook needs a file: add -o rule.xlsx.")
    else:
        loaded.save_workbook(output, source)


def report(
    model: ModelFile,
    level: Annotated[float, Option(metavar="SHARE", help="The intervals' level.")] = LEVEL,
    probability: Annotated[
        bool, Option("--probability", help="Print the formula of the probability too.")
    ] = False,
) -> None:
    """Print a model's rule and training figures.

    \b
    Example:
      hotpot report model.json
    """
    loaded = load(model)
    sections = [loaded.report(level)]
    if probability:
        sections.append(loaded.equation(probability=True))
    print("\n\n".join(sections))
