"""A function in base R."""

from collections.abc import Sequence
from typing import Any

from hotpot.output.export.code import CodeWriter
from hotpot.output.export.functions import Arguments, FunctionBody
from hotpot.output.export.heads import as_comments
from hotpot.output.export.probability import Wanted
from hotpot.output.export.program import Export
from hotpot.output.export.reading import Exported
from hotpot.output.notation.writer import Code, Level
from hotpot.rules import NO_CLASS

_NUMBER = [
    "number <- function(cells) {",
    "  found <- as.double(if (is.factor(cells)) as.character(cells) else cells)",
    '  ifelse(is.finite(found) & !grepl("x", cells, ignore.case = TRUE), found, NA_real_)',
    "}",
]
_AMONG = [
    "among <- function(cells, texts, tidied = function(text) tolower(trimws(text)))",
    '  tidied(ifelse(is.na(cells), "", as.character(cells))) %in% tidied(texts)',
]


class RWriter(CodeWriter):
    language = "R"
    functions = {  # noqa: RUF012
        "clip": "pmin(pmax({}, {}), {})",
        "erf": "(2*pnorm(sqrt(2)*({})) - 1)",
        "Max": "pmax({}, {})",
        "Min": "pmin({}, {})",
        "coalesce": "ifelse(is.na({0}), {1}, {0})",
        "hypot": "Mod(complex(real = {}, imaginary = {}))",
        "if": "ifelse({}, {}, {})",
        "known": "is.finite({})",
    }
    operators = {"And": "&", "Or": "|", "Not": "!"}  # noqa: RUF012
    infinity, missing = "Inf", "NA"

    def is_among(self, cell: Code, texts: Sequence[str], is_exact: bool) -> Code:
        own = ", ".join(map(_literal, texts))
        return Code(f"among({cell.text}, c({own}){', identity' * is_exact})")

    def surely(self, test: Code) -> Code:
        return Code(f"({test.text}) %in% TRUE", Level.COMPARISON)


def to_r(exported: Exported, wanted: Wanted | None) -> Export:
    function = FunctionBody(exported, wanted, RWriter)
    program = function.program
    lines = [f"{name} <- {value}" for name, value in function.assignments]
    head = program.head(wanted, "It may also be given")
    signature, opening, meanings = _opening(function.arguments, sorted(program.cells.read))
    if wanted:
        lines += _chances([f"as.double({each})" for each in function.chances], wanted.labels)
        name = "predict_proba"
    else:
        labels = dict(enumerate(map(_literal, program.labels))) | {NO_CLASS: "NA"}
        lines += [
            "# From the last case to the first, so that the first to hold has the final word."
        ]
        lines += [f"label <- {labels[function.rest]}"]
        lines += [f"label <- ifelse({t}, {labels[c]}, label)" for t, c in reversed(function.cases)]
        lines += ["label"]
        kind = "data.frame" if program.reading.is_given else "numeric"
        name, signature = f"predict.{kind}", f"{signature}, ..."
        head.append("It is a method of predict, which goes on working for every other model.")
    helpers = _NUMBER + _AMONG * any("among(" in line for line in lines)
    comments = as_comments([*head, *meanings, "A row that has no class gets NA."])
    script = [
        *(f"# {line}".encode("ascii", "backslashreplace").decode() for line in comments),
        f"{name} <- function({signature}) suppressWarnings({{",
        *(f"  {line}" for line in (*helpers, *opening, *lines)),
        "})",
    ]
    return Export("\n".join(script) + "\n", program.not_carried)


def _chances(results: list[str], labels: list[Any]) -> list[str]:
    if len(results) == 1:
        return results
    names = ", ".join(_literal(str(label)) for label in labels)
    lines = ["chances <- cbind(", "  " + ",\n    ".join(results), ")"]
    return [*lines, f"colnames(chances) <- c({names})", "chances"]


def _opening(arguments: Arguments, read: list[int]) -> tuple[str, list[str], list[str]]:
    """Return the signature, the lines that take the columns, and a note on what each is."""
    variables, headers, required = arguments
    if required is None:
        lines = [f"{variables[p]} <- table[, {_literal(headers[p])}, drop = TRUE]" for p in read]
        return "table", lines, ["Read the table with check.names = FALSE, to keep its names."]
    own, further = variables[:required], [variables[place] for place in read if place >= required]
    meanings = [f"{v} is {_literal(h)}" for v, h in zip(variables, headers, strict=True) if v != h]
    # All have one length, since ifelse is only as long as its test.
    lines = [f"n <- max(lengths(list({', '.join(own + further)})))"]
    lines += [f"{each} <- rep({each}, length.out = n)" for each in own + further]
    return ", ".join([*own, *(f"{each} = NA" for each in further)]), lines, [", ".join(meanings)]


def _literal(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).upper()
    # Escapes keep the script ASCII, so that it reads the same in every locale.
    chars = (c if " " <= c <= "~" else f"\\U{{{ord(c):x}}}" for c in value.replace("\\", "\\\\"))
    return '"' + "".join(chars).replace('"', '\\"') + '"'
