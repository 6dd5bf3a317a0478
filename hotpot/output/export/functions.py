"""What an exported function calls its columns."""

import keyword
from typing import NamedTuple

from hotpot.output.export.reading import TableReading
from hotpot.output.export.steps import as_variable

#: What the exported functions use themselves, and those of R's keywords that Python lacks.
_TAKEN = {"np", "math", "cells", "number", "among", "given", "labels", "cases", "place", "chances"}
_TAKEN |= {"n", "label", "function", "repeat", "next", "TRUE", "FALSE", "NULL", "NA", "Inf", "NaN"}
_TAKEN |= {"map", "zip", "float", "object", "table", "pi", *keyword.kwlist}


class Arguments(NamedTuple):
    #: By the column's place.
    variables: list[str]
    headers: list[str]
    #: How many of the first must be given. None if the function takes a whole table.
    required: int | None


def arguments_of(reading: TableReading) -> Arguments:
    headers = reading.source.names
    required = None if reading.is_given else len(reading.exported.rule.plane.columns)
    variables: dict[str, None] = {}
    for place, header in enumerate(headers):
        is_numbered = required is None or place < required
        name = f"x{place + 1}" if is_numbered else as_variable(header.replace("+", "_plus"))
        while name in variables or name in _TAKEN:
            name += "_"
        variables[name] = None
    return Arguments(list(variables), headers, required)
