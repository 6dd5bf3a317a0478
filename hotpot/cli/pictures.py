"""The command that draws a saved model."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.cli.options import (
    FILE_HELP,
    READING,
    Given,
    ModelFile,
    applied_to,
    require_apart,
    say,
)
from hotpot.cli.parsing import Group, expanding
from hotpot.data.roles import WORTH, Roles
from hotpot.jobs import ApplyJob
from hotpot.jobs.account import account
from hotpot.jobs.job import Looks, Renaming
from hotpot.jobs.naming import named_models, plot_keywords
from hotpot.options.declaring import names_of
from hotpot.options.voice import spelled
from hotpot_core import InputError

Size = Annotated[tuple[float, float] | None, Option(metavar="W H", help="The size, in inches.")]
Dpi = Annotated[int | None, Option(metavar="N", min=10, help="Dots per inch.")]
_MOST_PIXELS = 2e8


def require_drawable(size: tuple[float, float] | None, dpi: int | None = None) -> None:
    width, height = size or (6.4, 4.8)
    if not (min(width, height) > 0 and width * height * (dpi or 150) ** 2 <= _MOST_PIXELS):
        raise InputError(
            f"The size must be positive, and come to at most {_MOST_PIXELS:,.0f} pixels."
        )


def save_picture(
    path: Path | None,
    draw: Callable[[Any], Any],
    size: tuple[float, float] | None = None,
    dpi: int | None = None,
) -> None:
    require_drawable(size, dpi)
    if path:
        from hotpot.output.figures.style import offscreen, save_figure

        save_figure(draw(offscreen(size).add_subplot()).figure, path, dpi)


@expanding(
    options=Group(ApplyJob, [*names_of(Roles, Renaming, Looks), "band"], without=["covariates"]),
    reading=READING,
)
def plot(
    model: ModelFile,
    file: Annotated[str | None, Argument(metavar="[FILE]", help=FILE_HELP)] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A .png, .pdf or .svg. Default: MODEL.png."),
    ] = None,
    size: Size = None,
    dpi: Dpi = None,
    *,
    options: Given,
    reading: Given,
) -> None:
    """Draw a model's fields, and a table's rows on them.

    \b
    Example:
      hotpot plot model.json examples/penguins.csv --style print --size 3.5 3 -o figure.pdf
    """
    output = output or model.with_suffix(".png")
    job = ApplyJob(model=model, **options, skips_gaps=True)
    require_apart([model, *filter(None, [file]), *job.overlay], [output])
    for role in WORTH:
        if getattr(job, role) is not None:
            say(
                f"hotpot: warning: {spelled(role)} does not change how a row is drawn. To mark "
                f"the rows by a column, give {spelled('by')}."
            )
    if file:
        applied = applied_to(job, file, reading)
        print(*account(applied.selection), sep="\n")
        save_picture(output, applied.plot, size, dpi)
    else:
        loaded, *overlay = named_models([model, *job.overlay], job)
        keywords = plot_keywords(job, overlay)
        keywords["errors"] = job.errors or None
        save_picture(output, lambda ax: loaded.plot(ax=ax, band=job.band, **keywords), size, dpi)
    say(f"Saved {output}")
