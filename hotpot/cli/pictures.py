"""The command that draws a saved model."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.cli.options import ModelFile, Renames, expanding, load_models, require_apart, say
from hotpot.cli.tables import FILE_HELP, column_options, reading_options
from hotpot.measuring.evaluation import Evaluation
from hotpot.tables import Reading, open_table
from hotpot.tables.scoring import rows_for
from hotpot.tables.selection import Wanted
from hotpot_core import InputError

Size = Annotated[tuple[float, float] | None, Option(metavar="W H", help="A picture's, in inches.")]
Overlays = Annotated[
    list[Path] | None, Option(metavar="MODEL", help="Another rule, to draw as lines.")
]
Style = Annotated[str, Option(metavar="NAME", help="colour, or print for a greyscale journal.")]
Limits = Annotated[tuple[float, float] | None, Option(metavar="LOW HIGH", help="An axis's limits.")]
AxisLabel = Annotated[str | None, Option(metavar="TEXT", help="An axis's label.")]

_MOST_PIXELS = 2e8


def save_picture(
    path: Path | None,
    draw: Callable[[Any], Any],
    size: tuple[float, float] | None = None,
    dpi: int | None = None,
) -> None:
    width, height = size or (6.4, 4.8)
    if not (min(width, height) > 0 and width * height * (dpi or 150) ** 2 <= _MOST_PIXELS):
        raise InputError(
            f"The size must be positive, and come to at most {_MOST_PIXELS:,.0f} pixels."
        )
    if path:
        from hotpot.output.figures.style import offscreen, save_figure

        save_figure(draw(offscreen(size).add_subplot()).figure, path, dpi)


def save_score_plot(kind: str, path: Path | None, result: Evaluation) -> None:
    if path:
        from hotpot.output.figures.calibration import plot_calibration
        from hotpot.output.figures.roc import plot_roc

        draw = plot_roc if kind == "roc" else plot_calibration
        save_picture(path, lambda ax: draw(ax, result))


@expanding(wanted=column_options, reading=reading_options)
def plot(
    model: ModelFile,
    file: Annotated[str | None, Argument(metavar="[FILE]", help=FILE_HELP)] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A .png, .pdf or .svg. Default: MODEL.png."),
    ] = None,
    style: Style = "colour",
    size: Size = None,
    dpi: Annotated[int | None, Option(metavar="N", min=10, help="Dots per inch.")] = None,
    xlim: Limits = None,
    ylim: Limits = None,
    xlabel: AxisLabel = None,
    ylabel: AxisLabel = None,
    tex: Annotated[bool, Option("--tex", help="Set $...$ in the labels as mathematics.")] = False,
    overlay: Overlays = None,
    renames: Renames = None,
    band: Annotated[
        float | None, Option(metavar="LEVEL", help="Such as 0.9. Needs a fit with --intervals.")
    ] = None,
    *,
    wanted: Wanted,
    reading: Reading,
) -> None:
    """Draw a model's fields, and a table's rows on them.

    \b
    Example:
      hotpot plot model.json examples/penguins.csv --style print --size 3.5 3 -o figure.pdf
    """
    output = output or model.with_suffix(".png")
    require_apart([model, *filter(None, [file]), *(overlay or ())], [output])
    loaded, *others = load_models([model, *(overlay or ())], renames)
    X = y = None
    if file:
        table = open_table(file, reading, wanted.features or loaded.columns)
        selection = rows_for(loaded, table, wanted, needs_labels=False)
        print(selection.account(selection.rows))
        X, y = selection.features(loaded), loaded.classes[selection.rows.codes]
    options: dict[str, Any] = {"xlim": xlim, "ylim": ylim, "xlabel": xlabel, "ylabel": ylabel}
    options |= {"style": style, "band": band, "overlay": others, "tex": tex}
    save_picture(output, lambda ax: loaded.plot(X, y, ax, **options), size, dpi)
    say(f"Saved {output}")
