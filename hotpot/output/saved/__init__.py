"""A rule and its findings as JSON. docs/format.md describes the file."""

import json
import os
import re
from pathlib import Path

from hotpot.output.files import replacing
from hotpot.output.saved.record import FORMAT, VERSION, Record
from hotpot.output.saved.writing import to_document
from hotpot_core import InputError

__all__ = ["Record", "read_record", "write_record"]

#: The most regions, each a polygon of the most vertices with every digit, take under 20 MiB.
_LARGEST_MIB = 32
_LARGEST_FILE = _LARGEST_MIB << 20
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+0-9.e,\s]*\]")


def write_record(record: Record, path: str | os.PathLike[str]) -> None:
    text = json.dumps(to_document(record), indent=2, ensure_ascii=False, allow_nan=False)
    content = (
        _LIST_OF_NUMBERS.sub(lambda each: json.dumps(json.loads(each[0])), text) + "\n"
    ).encode(errors="backslashreplace")  # a lone surrogate, as JSON escapes it
    if len(content) > _LARGEST_FILE:
        raise InputError(
            f"The names or labels are too long: a model file is at most {_LARGEST_MIB} MiB."
        )
    with replacing(path) as draft:
        draft.write_bytes(content)


def read_record(path: str | os.PathLike[str]) -> Record:
    from msgspec import ValidationError

    from hotpot.output.saved.reading import from_document

    with Path(path).open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise InputError(
            f"{path} is not a hotpot model: it is over the limit of {_LARGEST_MIB} MiB."
        )
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a hotpot model, or is truncated: it is not JSON."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{path} is not a hotpot model: it lacks "format": "{FORMAT}".')
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer hotpot; this one reads up to "
            f"version {VERSION}. Upgrade hotpot-core."
        )
    try:
        return from_document(document)
    except (
        LookupError,
        TypeError,
        ValueError,
        ValidationError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is a damaged hotpot model: {cause}") from None
