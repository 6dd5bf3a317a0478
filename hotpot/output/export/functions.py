"""An exported function: what it calls its columns, and its steps."""

import keyword
from typing import NamedTuple

from hotpot.output.export.code import CodeWriter
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Program
from hotpot.output.export.reading import Exported, Further, TableReading
from hotpot.output.export.steps import as_variable
from hotpot.output.notation.writer import Code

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


class FunctionBody:
    """A program laid out for a language with arguments and variables."""

    def __init__(self, exported: Exported, wanted: Wanted | None, kind: type[CodeWriter]) -> None:
        reading = exported.reading(Further.OF_EXCLUSIONS)
        self.arguments = arguments_of(reading)
        variables = self.arguments.variables
        self.program = program = Program(reading, kind, lambda place: Code(variables[place]))
        cases, self.rest = program.cases()
        chances = program.chances(wanted) if wanted else []
        places = program.steps.needed(chances if wanted else [test for test, _ in cases])
        names = program.steps.variables(places, variables)
        spelled = program.steps.speller(names)
        #: Each variable with its value, in order.
        self.assignments = [(names[place], spelled(place)) for place in places]
        #: The probabilities, if they are wanted; else each test, with the code of its class.
        self.chances = list(map(spelled, chances))
        self.cases = [] if wanted else [(spelled(test), code) for test, code in cases]
