"""Options and ways of printing that several commands share."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from hotpot_core.errors import InputError, require_choice

if TYPE_CHECKING:
    from hotpot.tables import Table

File = Annotated[
    str, Argument(metavar="FILE", help="A CSV, TSV, xlsx or Parquet file; - for standard input.")
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model saved by hotpot fit --save.")]
Header = Annotated[
    int | None, Option(metavar="LINE", min=0, help="The header's line, if in doubt; 0 for none.")
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, if in doubt: . or ,")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The worksheet, if there are several.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The text encoding, if it is not recognised.")
]
Params = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME=VALUE", help="Fix a parameter (a=0.2) or bound it (b=0:1)."),
]
Domain = Annotated[
    str | None, Option(metavar="CONDITION", help="Where the formula holds, such as 'x < b'.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def open_table(
    file: str, header: int | None, decimal: str | None, sheet: str | None, encoding: str | None
) -> "Table":
    from hotpot.tables import Reading, read_table

    if decimal is not None:
        require_choice("--decimal", decimal, ".,")
    return read_table(file, Reading(header, decimal, sheet, encoding))


def parse_params(settings: list[str] | None) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for setting in settings or []:
        name, _, value = setting.partition("=")
        low, is_range, high = value.replace("−", "-").partition(":")
        try:
            params[name.strip()] = (
                (float(low or "-inf"), float(high or "inf")) if is_range else float(low)
            )
        except ValueError:
            raise InputError(f"--param takes a=0.2 or b=0:1, not {setting!r}.") from None
    return params


def require_apart(inputs: list[str | Path], outputs: list[Path | None]) -> None:
    """Refuse, before any work, to write over an input, or twice to one place, or to nowhere."""
    taken = [Path(each) for each in inputs if each != "-"]
    for output in filter(None, outputs):
        for other in taken:
            both_exist = output.exists() and other.exists()
            if output.resolve() == other.resolve() or (both_exist and output.samefile(other)):
                raise InputError(f"Writing {output} would overwrite {other}: choose another name.")
        if output.is_dir() or not output.resolve().parent.is_dir():
            cause = "it is a folder" if output.is_dir() else f"there is no folder {output.parent}"
            raise InputError(f"Cannot write {output}: {cause}.")
        taken.append(output)


def emit(content: bytes, output: Path | None) -> None:
    """Write data to a file or a pipe unchanged. Only a terminal gets its own encoding."""
    from hotpot.files import replacing

    if output:
        with replacing(output) as draft:
            draft.write_bytes(content)
    elif sys.stdout.isatty():
        print(content.decode(), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def say(message: str) -> None:
    print(message, file=sys.stderr)
