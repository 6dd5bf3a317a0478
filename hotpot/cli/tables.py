"""The options by which commands read a table, and the account that they give of it."""

from typing import Annotated, Any

from typer import Argument, Option

from hotpot.cli.options import say
from hotpot.data.rows import Rows
from hotpot.measuring.wording import printable
from hotpot.tables import Reading
from hotpot.tables.selection import Selection, Wanted
from hotpot_core.errors import listed, require_choice

FILE_HELP = "A CSV, TSV, xlsx, Parquet or astronomical table; - for standard input."
File = Annotated[str, Argument(metavar="FILE", help=FILE_HELP)]
Positive = Annotated[str | None, Option(metavar="VALUE", help="The positive class.")]
Prevalence = Annotated[
    float | None, Option(metavar="SHARE", help="Give predictive values at this prevalence.")
]


def reading_options(
    header: Annotated[
        int | None, Option(metavar="LINE", min=0, help="The header's line; 0 for none.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None,
    missing: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="A cell that means no value, such as -9999, bdl or '<*'."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="A cell to take as it is, such as the label NA or Co."),
    ] = None,
    ignore_case: Annotated[
        bool, Option("--ignore-case", help="Merge even short labels that differ only in case.")
    ] = False,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The worksheet.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding.")] = None,
) -> Reading:
    if decimal is not None:
        require_choice("--decimal", decimal, ".,")
    return Reading(header, decimal, sheet, encoding, missing or (), keep or (), ignore_case)


def column_options(
    features: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="The two feature columns; to fit, auto picks the best pair."),
    ] = None,
    label: Annotated[str | None, Option(metavar="COLUMN", help="The label column.")] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="A column of row weights.")] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row's subject, for repeated measurements.")
    ] = None,
    count: Annotated[
        str | None,
        Option("--count", "--counts", metavar="COLUMN", help="How often each row was seen."),
    ] = None,
) -> Wanted:
    return Wanted(
        ["auto"] if features == ("auto", "auto") else features, label, weight, group, count
    )


def account(selection: Selection, rows: Rows) -> str:
    """Say what was read, and what was left out or decided."""
    first, second, label = map(printable, (*rows.names, selection.label))
    lines = [f"Read {len(selection.all_lines):,} rows: {label} from {first} and {second}."]
    if len(left_out := selection.left_out(rows)):
        shown = listed(left_out.tolist(), 5)
        plural = "s" * (len(left_out) > 1)
        lines.append(
            f"Left out {len(left_out):,} row{plural} with a missing cell (line{plural} {shown})."
        )
    return "\n".join(lines + selection.notes)


def account_as_json(selection: Selection, rows: Rows) -> dict[str, Any]:
    """Return the same account for JSON. Its notes go to standard error."""
    for note in selection.notes:
        say(note)
    left_out = selection.left_out(rows)
    return {
        "rows": len(rows),
        "left_out": len(left_out),
        "left_out_lines": left_out[:100].tolist(),
        "features": rows.names,
        "label": selection.label,
    }
