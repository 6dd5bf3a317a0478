"""Options and ways of printing that several commands share."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.cli.parsing import Group
from hotpot.data.files import FileSource, open_file
from hotpot.jobs import ApplyJob, Job, run
from hotpot.jobs.applying import Applied
from hotpot.jobs.copying import save_copy
from hotpot.models.model import as_model
from hotpot.output.files import replacing
from hotpot.tables import Reading
from hotpot.tables.writing import Copy, encode, write_copy
from hotpot_core import InputError

FILE_HELP = "A table: CSV, a workbook, Parquet, FITS, SPSS, FCS and more; - for standard input."
File = Annotated[str, Argument(metavar="FILE", help=FILE_HELP)]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A saved model, or a diagram's name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
#: The values of a group of options, by name.
Given = dict[str, Any]
READING = Group(Reading)


def table_for(job: Job, file: str, reading: Given) -> FileSource:
    """Open a file. The names that a job wants of it may show where its header is."""
    wanted: Sequence[str] = ()
    if job.features is not None and not job.is_auto:
        wanted = job.features
    elif isinstance(job, ApplyJob):
        wanted = [(job.columns or {}).get(name, name) for name in job.model.columns]
    return open_file(file, Reading(**reading), wanted)


def applied_to(job: ApplyJob, file: str, reading: Given) -> Applied:
    """Finding the header and doing the job both need the model, so it is loaded first."""
    job = replace(job, model=as_model(job.model))
    return run(job, table_for(job, file, reading))


def require_apart(inputs: Sequence[str | Path], outputs: list[Path | None]) -> None:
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
    if output:
        with replacing(output) as draft:
            draft.write_bytes(content)
    elif sys.stdout.isatty():
        print(content.decode(), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)


def emit_copy(copy: Copy, output: Path | None) -> None:
    """A table is written as it is made, and so is never held whole."""
    if output:
        save_copy(copy, output)
    elif sys.stdout.isatty():
        emit(encode(copy, None), None)
    else:
        sys.stdout.flush()
        write_copy(copy, None, sys.stdout.buffer)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def say(message: str) -> None:
    print(message, file=sys.stderr)
