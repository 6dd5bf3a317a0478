"""The commands that learn from a table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from hotpot.cli.options import (
    READING,
    File,
    Given,
    Json,
    emit_copy,
    print_json,
    require_apart,
    say,
    table_for,
)
from hotpot.cli.parsing import Group, expanding
from hotpot.cli.pictures import save_picture
from hotpot.jobs import CompareJob, EncloseJob, FitJob, run
from hotpot.jobs.study import Study
from hotpot.learning.options import DEFAULT
from hotpot.options.declaring import option
from hotpot.options.forms import PATH, SWITCH, TWO_NUMBERS, read_labelled
from hotpot.tables.writing import require_writable
from hotpot_core import InputError
from hotpot_core.arrays import Pair


@dataclass(frozen=True)
class Outputs:
    """What is wanted of a study."""

    report: bool = option("--report", "Print the full report.", SWITCH, default=False)
    as_json: bool = option("--json", "Print JSON.", SWITCH, default=False)
    save: Path | None = option("--save -o PATH", "Save the model as JSON.", PATH)
    plot: Path | None = option("--plot PATH", "Save a picture of the fit.", PATH)
    size: Pair | None = option("--size W H", "The picture's size, in inches.", TWO_NUMBERS)

    def keep(self, study: Study) -> None:
        if self.save:
            study.model.save(self.save)
        save_picture(self.plot, study.plot, self.size)

    def tell(self, study: Study, others: list[Path | None]) -> None:
        if self.as_json:
            print_json(study.to_dict())
            remarks = study.selection.notes + study.model.hints()
        else:
            print(study.text(self.report))
            remarks = [f"Saved {path}" for path in (self.save, self.plot, *others) if path]
        for remark in remarks:
            say(remark)


@expanding(options=Group(FitJob), wanted=Group(Outputs), reading=READING)
def fit(
    file: File,
    *,
    options: Given,
    steps: Annotated[
        list[str] | None,
        Option("--step", metavar="'LABEL: CURVE'", help="Each class's own shape, in order."),
    ] = None,
    wanted: Given,
    plot_angles: Annotated[
        Path | None, Option(metavar="PATH", help="Save a picture of accuracy against angle.")
    ] = None,
    plot_roc: Annotated[
        Path | None, Option(metavar="PATH", help="Save the ROC curve: held out, unless --no-cv.")
    ] = None,
    plot_calibration: Annotated[
        Path | None, Option(metavar="PATH", help="Save the calibration plot, of the same rows.")
    ] = None,
    held_out_rows: Annotated[
        Path | None,
        Option("--held-out", metavar="PATH", help="Save the table with its held-out predictions."),
    ] = None,
    gif: Annotated[Path | None, Option(metavar="PATH", help="Save a GIF of the turning.")] = None,
    reading: Given,
) -> None:
    """Fit a rule to a table and print it.

    \b
    Examples:
      hotpot fit examples/penguins.csv --plot penguins.png --save model.json
      hotpot fit examples/penguins.csv --boundary 'y = a*x + b' --intervals
      hotpot fit examples/penguins.csv --positive Chinstrap --target 'sensitivity >= 0.9'
    """
    outputs, others = (
        Outputs(**wanted),
        [plot_angles, plot_roc, plot_calibration, held_out_rows, gif],
    )
    job = FitJob(**options, skips_gaps=True, progress=True, tries_each_alone=outputs.report)
    require_apart([file, *job.overlay], [outputs.save, outputs.plot, *others])
    require_writable(held_out_rows)
    if not job.cv and held_out_rows:
        raise InputError("--held-out cannot go with --no-cv.")
    if steps and job.boundary != DEFAULT:
        raise InputError("Give --boundary for one shape, or --step for each class's, not both.")
    if steps:
        job = replace(job, boundary=dict(read_labelled(steps, "high: y = a*x + b")))
    study = run(job, table_for(job, file, reading))
    outputs.keep(study)
    save_picture(plot_angles, lambda ax: study.model.plot_angles(ax=ax))
    save_picture(plot_roc, study.plot_roc)
    save_picture(plot_calibration, study.plot_calibration)
    if gif:
        study.model.animate(gif)
    if held_out_rows:
        emit_copy(study.held_out_table(), held_out_rows)
    outputs.tell(study, others)


@expanding(options=Group(EncloseJob, without=["errors"]), wanted=Group(Outputs), reading=READING)
def enclose(file: File, *, options: Given, wanted: Given, reading: Given) -> None:
    """Fit a region to one class: a reference range, an envelope or a gate.

    \b
    Examples:
      hotpot enclose examples/markers.csv --inside benign --boundary ellipse --axes log
      hotpot enclose examples/penguins.csv --inside Chinstrap --boundary 'y = a*x + b' --side below
    """
    job, outputs = EncloseJob(**options, skips_gaps=True, progress=True), Outputs(**wanted)
    require_apart([file, *job.overlay], [outputs.save, outputs.plot])
    study = run(job, table_for(job, file, reading))
    outputs.keep(study)
    outputs.tell(study, [])


@expanding(options=Group(CompareJob), reading=READING)
def compare(file: File, *, options: Given, as_json: Json = False, reading: Given) -> None:
    """Rank shapes by cross-validation, beside two baselines.

    \b
    Example:
      hotpot compare examples/penguins.csv
    """
    job = CompareJob(**options, skips_gaps=True, progress=True)
    compared = run(job, table_for(job, file, reading))
    if as_json:
        print_json(compared.to_dict())
        for note in compared.selection.notes:
            say(note)
    else:
        print(compared.text())
