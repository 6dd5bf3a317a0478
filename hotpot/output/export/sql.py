"""One SQL expression. Steps that would be repeated at length are the columns of a subquery."""

import re
from collections.abc import Callable
from typing import Any

from hotpot.measuring.wording import printable
from hotpot.output.export.dialects import DIALECTS, MySqlWriter, SqlWriter
from hotpot.output.export.heads import as_comments
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Export, Program
from hotpot.output.export.reading import Exported, Further, TableReading
from hotpot.output.export.steps import Steps
from hotpot.output.notation.writer import Code
from hotpot_core.errors import require_choice

#: MySQL would read "name" as text and give every row one class. This cast is an error there.
_NOT_MYSQL = "CAST(1 AS TEXT) <> 'For MySQL or MariaDB, export with the dialect mysql'"
#: A generated column can hold no subquery, so there is none in an expression that is this short,
#: or that it would shorten by less than this factor.
_SHORT, _LEAST_GAIN = 3000, 3
#: SQLite's parser overflows a little beyond this many brackets and cases.
_DEEPEST = 18


def to_sql(exported: Exported, wanted: Wanted | None, dialect: str = "standard") -> Export:
    """For the probabilities of several classes, return a list of named expressions."""
    require_choice("The SQL dialect", dialect, DIALECTS)
    kind, reading = DIALECTS[dialect], exported.reading(Further.OF_THE_WHOLE)
    program, results = _program(reading, kind, wanted, is_one_formula=True)
    if not (texts := _in_full(program.steps, results)):
        program, results = _program(reading, kind, wanted, is_one_formula=False)
        texts = [_in_layers(program.steps, each, reading.source.names) for each in results]
    if dialect == "standard":
        texts = [f"CASE WHEN {_NOT_MYSQL} THEN\n{text}\nEND" for text in texts]
    if wanted and len(texts) > 1:
        names = (kind.identifier(f"P({printable(label)})") for label in wanted.labels)
        texts = [f"{text} AS {name}" for text, name in zip(texts, names, strict=True)]
    head = as_comments(program.head(wanted, "It also needs these columns, which may be NULL:"))
    comments = "".join(f"/* {line} */\n" for line in head)
    return Export(comments + ",\n".join(texts), program.not_carried)


def _program(
    reading: TableReading, kind: type[SqlWriter], wanted: Wanted | None, is_one_formula: bool
) -> tuple[Program, list[Code]]:
    names = reading.source.names
    program = Program(reading, kind, lambda p: Code(kind.identifier(names[p])), is_one_formula)
    if wanted:
        return program, program.chances(wanted)
    is_text = any(isinstance(label, str) for label in program.labels)

    def literal(label: Any) -> str:
        return kind.text(str(label)) if is_text else str(label).upper()

    return program, [program.labelled(literal, "NULL")]


def _in_full(steps: Steps, results: list[Code]) -> list[str]:
    """Return none if they would be too long or too deep."""
    once = sum(len(str(steps.all[place].parts)) for place in steps.needed(results))
    if steps.length_in_full(results) > len(results) * max(_SHORT, _LEAST_GAIN * once):
        return []
    texts = list(map(steps.speller({}), results))
    return texts if max(map(_depth, texts)) <= _DEEPEST else []


def _depth(text: str) -> int:
    depth = deepest = 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|`[^`]*`|[()]|\bCASE\b|\bEND\b""", text):
        depth += (token in ("(", "CASE")) - (token in (")", "END"))
        deepest = max(deepest, depth)
    return deepest


def _in_layers(steps: Steps, result: Code, columns: list[str]) -> str:
    """Each layer has the steps that use only earlier ones."""
    places = steps.needed([result])
    names, depths = steps.variables(places, columns), list[int]()
    for place, step in enumerate(steps.all):
        depths.append(max((depths[used] for used in step.uses), default=0) + (place in names))
    layers = [
        [p for p in places if depths[p] == depth] for depth in sorted({depths[p] for p in places})
    ]
    spelled = steps.speller(names)
    tables = _json_tables if issubclass(steps.kind, MySqlWriter) else _named_tables
    return tables(steps, layers, names, spelled, spelled(result))


def _named_tables(
    steps: Steps,
    layers: list[list[int]],
    names: dict[int, str],
    spelled: Callable[[int], str],
    result: str,
) -> str:
    """The limits keep an engine from writing the steps out again."""
    tables = []
    for number, layer in enumerate(layers):
        columns = ["*"] * bool(number) + [f"{spelled(place)} AS {names[place]}" for place in layer]
        before = f" FROM t{number}" * bool(number)
        tables.append(f"t{number + 1} AS (SELECT " + ",\n  ".join(columns) + f"{before} LIMIT 1)")
    return "(WITH " + ",\n".join(tables) + f"\nSELECT {result} FROM t{len(layers)})"


def _json_tables(
    steps: Steps,
    layers: list[list[int]],
    names: dict[int, str],
    spelled: Callable[[int], str],
    result: str,
) -> str:
    """In MariaDB, no other table in a subquery may read the outer row."""
    tables = []
    for number, layer in enumerate(layers, 1):
        values = (f"({spelled(p)}) + 0" if steps.all[p].is_truth else spelled(p) for p in layer)
        columns = (f"{names[place]} DOUBLE PATH '$[{n}]'" for n, place in enumerate(layer))
        array = ",\n  ".join(values)
        tables.append(
            f"JSON_TABLE(JSON_ARRAY({array}),\n'$' COLUMNS({', '.join(columns)})) AS t{number}"
        )
    return f"(SELECT {result} FROM\n" + ",\n".join(tables) + ")"
