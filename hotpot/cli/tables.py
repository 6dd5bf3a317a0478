"""The options by which commands read a table."""

from typing import Annotated

from typer import Argument, Option

from hotpot.cli.options import several
from hotpot.tables import Reading
from hotpot.tables.selection import Wanted

FILE_HELP = "A table: CSV, a workbook, Parquet, FITS, SPSS, FCS and more; - for standard input."
File = Annotated[str, Argument(metavar="FILE", help=FILE_HELP)]
Features = Annotated[
    str | None,
    Option(
        metavar="A B [C]",
        help="Two columns or formulas of columns, or three parts of a whole. To fit, auto picks "
        "the best pair.",
    ),
]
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
    below_limit: Annotated[
        str | None, Option(metavar="WHERE", help="Put a cell such as <10 at its limit, or at half.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The worksheet, or the table of a FITS file.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding.")] = None,
) -> Reading:
    gaps, kept = missing or (), keep or ()
    return Reading(header, decimal, sheet, encoding, gaps, kept, ignore_case, below_limit)


def column_options(
    features: Features = None,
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
    named = several(features)
    return Wanted(["auto"] if named == ["auto"] * 2 else named, label, weight, group, count)
