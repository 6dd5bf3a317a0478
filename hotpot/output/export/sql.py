"""One SQL expression: by default in what SQLite, DuckDB and PostgreSQL have in common."""

from collections.abc import Sequence
from typing import Any

from hotpot.measuring.wording import printable
from hotpot.output.export.code import (
    FiniteWriter,
    Inputs,
    opening_notes,
    plain_labels,
    word_columns,
)
from hotpot.output.export.probability import Wanted, inline_chances
from hotpot.output.notation.writer import Code, digits
from hotpot.rules import Plane, Rule
from hotpot.rules.sums import split_sums
from hotpot_core import CurveError
from hotpot_core.errors import require_choice

#: MySQL would read "name" as text and give every row one class. This cast is an error there.
_NOT_MYSQL = "CAST(1 AS TEXT) <> 'For MySQL or MariaDB, export with the dialect mysql'"
_WINNING = {"Max": (">=", "<"), "Min": ("<=", ">")}
_EXTREMES = {"Max": "greatest", "Min": "least"}


class SqlWriter(FiniteWriter):
    language = "SQL"
    functions = {  # noqa: RUF012
        "log": "LN({})",
        "clip": "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
        # DuckDB's SIGN is a one-byte integer, which overflows.
        "sign": "(1e0*SIGN({}))",
    }
    operators = {"==": "=", "!=": "<>", "And": "AND", "Or": "OR", "Not": "NOT"}  # noqa: RUF012
    infinity, missing = "1e308", "NULL"
    quote, double = '"', "DOUBLE PRECISION"
    #: A value as text that equals only the very same letters.
    exactly = "CAST({} AS TEXT)"
    #: Whether a subquery in FROM may read the outer row, and so give a long formula a name.
    can_name = True

    def number(self, value: float) -> Code:
        # With an exponent it is a double: 1/2 is 0 in SQLite, and 0.1 a decimal in DuckDB.
        text = digits(value)
        return Code(text if "e" in text else text + "e0")

    def function_name(self, name: str) -> str:
        if name == "erf":
            raise CurveError("SQL has no erf. Fit the curve with tanh, which is much like it.")
        return name.upper()

    def extreme(self, name: str, args: list[Code]) -> Code:
        """No function for this is common to all engines. CASE repeats its values, and nested ones
        would grow exponentially, so all but a plain pair go through an aggregate."""
        first, *rest = texts = [arg.text for arg in args]
        if len(args) == 2 and not any("SELECT" in text or "CASE" in text for text in texts):
            wins, loses = (self.compare(sign, *args) for sign in _WINNING[name])
            return self.choose([(wins, args[0]), (loses, args[1])], Code(self.missing))
        rows = " UNION ALL SELECT ".join([f"SELECT {first} AS hotpot_term", *rest])
        own = f"{name.upper()}(hotpot_term)"
        own = (
            f"CASE WHEN COUNT(hotpot_term) = {len(args)} THEN {own} END"
            if self.may_be_undefined
            else own
        )
        return Code(f"(SELECT {own} FROM ({rows}) AS terms)")

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        whens = "".join(f"WHEN {when.text} THEN {value.text} " for when, value in cases)
        return Code(f"CASE {whens}{'' if rest.text == 'NULL' else f'ELSE {rest.text} '}END")

    @classmethod
    def identifier(cls, name: str) -> str:
        return cls.quote + name.replace(cls.quote, 2 * cls.quote) + cls.quote

    @classmethod
    def coded(cls, column: str, words: Sequence[str]) -> str:
        """Return 0 and 1 for the two words, and NULL for any other."""
        zero, one = (cls.exactly.format(cls.text(word)) for word in words)
        return f"CASE {cls.exactly.format(column)} WHEN {zero} THEN 0 WHEN {one} THEN 1 END"

    @staticmethod
    def text(value: str) -> str:
        return "'" + value.replace("'", "''") + "'"


class SqliteWriter(SqlWriter):
    quote = "`"  # or a column that is not there would be read as text
    exactly = "CAST({} AS TEXT) COLLATE BINARY"

    def extreme(self, name: str, args: list[Code]) -> Code:
        return self.call(name, *args)  # which gives NULL if any is


class GreatestWriter(SqlWriter):
    def extreme(self, name: str, args: list[Code]) -> Code:
        code = self.call(_EXTREMES[name], *args)
        if not self.may_be_undefined:
            return code
        are_known = self.logic("And", [Code(f"({arg.text}) IS NOT NULL") for arg in args])
        return self.choose([(are_known, code)], Code(self.missing))


class MySqlWriter(SqlWriter):
    functions = SqlWriter.functions | {
        "clip": "LEAST(GREATEST({}, {}), {})",
        "sinh": "((EXP({0}) - EXP(-({0})))/2e0)",
        "cosh": "((EXP({0}) + EXP(-({0})))/2e0)",
        "tanh": "(1e0 - 2e0/(EXP(2e0*LEAST({}, 40e0)) + 1e0))",
        "asinh": "(SIGN({0})*LN(ABS({0}) + SQRT(POWER({0}, 2e0) + 1e0)))",
        "acosh": "LN(({0}) + SQRT(POWER({0}, 2e0) - 1e0))",
        "atanh": "(LN((1e0 + ({0}))/(1e0 - ({0})))/2e0)",
    }
    quote, double = "`", "DOUBLE"
    exactly = "CAST(CONVERT({} USING utf8mb4) AS BINARY)"  # its text ignores case and accents
    can_name = False  # MariaDB cannot

    def extreme(self, name: str, args: list[Code]) -> Code:
        return self.call(_EXTREMES[name], *args)

    @staticmethod
    def text(value: str) -> str:
        # Whether a backslash escapes depends on the server's mode, so none is written.
        parts = [SqlWriter.text(part) for part in value.split("\\")]
        return parts[0] if len(parts) == 1 else f"CONCAT({', CHAR(92 USING ascii), '.join(parts)})"


DIALECTS = {
    "standard": SqlWriter,
    "sqlite": SqliteWriter,
    **dict.fromkeys(("duckdb", "postgresql", "postgres"), GreatestWriter),
    **dict.fromkeys(("mysql", "mariadb"), MySqlWriter),
}


def to_sql(rule: Rule, dialect: str = "standard") -> str:
    kind, inputs, present = _reading(rule, dialect)
    notes = _comments(rule.plane)
    has_sums = any(split_sums(each.expr)[0] for each in rule.plane.definitions)
    if not (has_sums and kind.can_name):
        return notes + _classified(rule, kind, inputs, present)
    # A rounded sum is long, and every comparison would repeat it.
    values, size = inputs.features + inputs.covariates, rule.plane.size
    names = [Code(f"hotpot_{place}") for place in range(1, len(values) + 1)]
    named = [f"{code.text} AS {name.text}" for code, name in zip(values, names, strict=True)]
    inputs = kind(rule.regions[0]).inputs_from(rule.plane, names[:size], names[size:])
    lines = [
        f"{notes}(SELECT {_classified(rule, kind, inputs, [])}",
        "FROM (SELECT " + ",\n  ".join(named),
        "WHERE " + "\n  AND ".join(present) + ") AS features)",
    ]
    return "\n".join(lines)


def probability_to_sql(wanted: Wanted, dialect: str = "standard") -> str:
    """Return one expression or, for several classes, a list of named ones."""
    plane = wanted.odds.rule.plane
    kind, inputs, present = _reading(wanted.odds.rule, dialect)
    when = _when(plane, inputs, present)
    texts = [f"{when}\nTHEN {each.text}\nEND" for each in inline_chances(wanted, kind, inputs)]
    if len(texts) > 1:
        names = (kind.identifier(f"P({printable(label)})") for label in wanted.labels)
        texts = [f"{text} AS {name}" for text, name in zip(texts, names, strict=True)]
    return _comments(plane, [wanted.note]) + ",\n".join(texts)


def _reading(rule: Rule, dialect: str) -> tuple[type[SqlWriter], Inputs, list[str]]:
    """Return the dialect's writer, a rule's inputs, and what holds if no column is missing."""
    require_choice("The SQL dialect", dialect, DIALECTS)
    kind, words = DIALECTS[dialect], word_columns(rule.plane)
    columns = [
        kind.coded(kind.identifier(name), words[name]) if name in words else kind.identifier(name)
        for name in rule.plane.columns
    ]
    doubles = [Code(f"CAST({column} AS {kind.double})") for column in columns]
    # A range of doubles leaves out NULL, NaN, infinity, and the empty text that SQLite imports.
    present = [_NOT_MYSQL] * (dialect == "standard") + [
        f"{column} BETWEEN CAST(-1e308 AS {kind.double}) AND CAST(1e308 AS {kind.double})"
        for column in columns
    ]
    return kind, kind(rule.regions[0]).inputs(rule.plane, doubles), present


def _comments(plane: Plane, notes: Sequence[str] = ()) -> str:
    return "".join(f"/* {note} */\n" for note in opening_notes(plane, notes))


def _when(plane: Plane, inputs: Inputs, given: list[str]) -> str:
    """Open the case of a row in which the features exist and all that is ``given`` holds."""
    each = zip(plane.features, inputs.features, strict=True)
    present = [
        *given,
        *(f"({code.text}) IS NOT NULL" for text, code in each if text in plane.formulas),
        *(need.text for need in inputs.needs),
    ]
    return "CASE WHEN " + "\n  AND ".join(present)


def _classified(rule: Rule, kind: type[SqlWriter], inputs: Inputs, given: list[str]) -> str:
    labels = plain_labels(rule)
    is_text = any(isinstance(label, str) for label in labels)
    literals: list[Any] = [
        kind.text(str(label)) if is_text else str(label).upper() for label in labels
    ]
    lines = [_when(rule.plane, inputs, given), "THEN CASE"]
    for region, literal in zip(rule.regions, literals, strict=False):
        writer = kind(region)
        u, v = writer.frame(inputs.coordinates, rule.axes)
        holds = writer.holds(u, v, covariates=inputs.covariates).text
        lines.append(f"  WHEN {holds}\n  THEN {literal}")
        if writer.may_be_undefined:
            lines.append(f"  WHEN ({holds}) IS NULL\n  THEN NULL")
    return "\n".join([*lines, f"  ELSE {literals[-1]} END", "END"])
