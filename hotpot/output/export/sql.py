"""One SQL expression: by default in what SQLite, DuckDB and PostgreSQL have in common."""

from collections.abc import Sequence
from typing import Any

from hotpot.output.export.code import FiniteWriter, plain_labels
from hotpot.output.notation.writer import Code, digits
from hotpot.rules import Rule
from hotpot_core import CurveError
from hotpot_core.errors import require_choice

#: MySQL would read "name" as text and give every row one class. This cast is an error there.
_NOT_MYSQL = "CAST(1 AS TEXT) <> 'For MySQL or MariaDB, export with the dialect mysql'"


class SqlWriter(FiniteWriter):
    language = "SQL"
    functions = {  # noqa: RUF012
        "log": "LN({})",
        # SQLite has no GREATEST, and DuckDB's would pass over a NULL.
        "Max": "CASE WHEN {0} >= {1} THEN {0} WHEN {0} < {1} THEN {1} END",
        "Min": "CASE WHEN {0} <= {1} THEN {0} WHEN {0} > {1} THEN {1} END",
        "clip": "CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
        # DuckDB's SIGN is a one-byte integer, which overflows.
        "sign": "(1e0*SIGN({}))",
    }
    operators = {"==": "=", "!=": "<>", "And": "AND", "Or": "OR", "Not": "NOT"}  # noqa: RUF012
    infinity, missing = "1e308", "NULL"
    quote, double = '"', "DOUBLE PRECISION"

    def number(self, value: float) -> Code:
        # With an exponent it is a double: 1/2 is 0 in SQLite, and 0.1 a decimal in DuckDB.
        text = digits(value)
        return Code(text if "e" in text else text + "e0")

    def function_name(self, name: str) -> str:
        if name == "erf":
            raise CurveError("SQL has no erf. Fit the curve with tanh, which is much like it.")
        return name.upper()

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        whens = "".join(f"WHEN {when.text} THEN {value.text} " for when, value in cases)
        return Code(f"CASE {whens}{'' if rest.text == 'NULL' else f'ELSE {rest.text} '}END")

    @staticmethod
    def text(value: str) -> str:
        return "'" + value.replace("'", "''") + "'"


class SqliteWriter(SqlWriter):
    quote = "`"  # or a column that is not there would be read as text


class MySqlWriter(SqlWriter):
    functions = SqlWriter.functions | {
        "Max": "GREATEST({}, {})",
        "Min": "LEAST({}, {})",
        "clip": "LEAST(GREATEST({}, {}), {})",
        "sinh": "((EXP({0}) - EXP(-({0})))/2e0)",
        "cosh": "((EXP({0}) + EXP(-({0})))/2e0)",
        "tanh": "(1e0 - 2e0/(EXP(2e0*LEAST({}, 40e0)) + 1e0))",
        "asinh": "(SIGN({0})*LN(ABS({0}) + SQRT(POWER({0}, 2e0) + 1e0)))",
        "acosh": "LN(({0}) + SQRT(POWER({0}, 2e0) - 1e0))",
        "atanh": "(LN((1e0 + ({0}))/(1e0 - ({0})))/2e0)",
    }
    quote, double = "`", "DOUBLE"

    @staticmethod
    def text(value: str) -> str:
        # Whether a backslash escapes depends on the server's mode, so none is written.
        parts = [SqlWriter.text(part) for part in value.split("\\")]
        return parts[0] if len(parts) == 1 else f"CONCAT({', CHAR(92 USING ascii), '.join(parts)})"


DIALECTS = {
    "standard": SqlWriter,
    "sqlite": SqliteWriter,
    **dict.fromkeys(("duckdb", "postgresql", "postgres"), SqlWriter),
    **dict.fromkeys(("mysql", "mariadb"), MySqlWriter),
}


def to_sql(rule: Rule, dialect: str = "standard") -> str:
    require_choice("The SQL dialect", dialect, DIALECTS)
    kind, labels = DIALECTS[dialect], plain_labels(rule)
    columns = [
        kind.quote + name.replace(kind.quote, 2 * kind.quote) + kind.quote for name in rule.features
    ]
    # A range of doubles leaves out NULL, NaN, infinity, and the empty text that SQLite imports.
    present = [_NOT_MYSQL] * (dialect == "standard") + [
        f"{column} BETWEEN CAST({'1e-307' if axis == 'log' else '-1e308'} AS {kind.double}) "
        f"AND CAST(1e308 AS {kind.double})"
        for column, axis in zip(columns, rule.axes, strict=True)
    ]
    is_text = any(isinstance(label, str) for label in labels)
    literals: list[Any] = [
        kind.text(str(label)) if is_text else str(label).upper() for label in labels
    ]
    lines = ["CASE WHEN " + "\n  AND ".join(present), "THEN CASE"]
    for region, literal in zip(rule.regions, literals, strict=False):
        writer = kind(region)
        holds = writer.holds(
            *writer.frame([Code(f"CAST({c} AS {kind.double})") for c in columns], rule.axes)
        ).text
        lines.append(f"  WHEN {holds}\n  THEN {literal}")
        if writer.may_be_undefined:
            lines.append(f"  WHEN ({holds}) IS NULL\n  THEN NULL")
    return "\n".join([*lines, f"  ELSE {literals[-1]} END", "END"])
