"""One SQL expression, in what SQLite and DuckDB have in common."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from hotpot.data import Names
from hotpot.notation.writer import Code, Writer, digits
from hotpot.rule import Rule
from hotpot_core import CurveError, x
from hotpot_core.numeric import EXP_LIMIT
from hotpot_core.vocabulary import guards

# A range of doubles leaves out NULL, NaN, infinity, and the empty text that SQLite imports.
_PRESENT = "{} BETWEEN CAST({} AS DOUBLE PRECISION) AND CAST(1e308 AS DOUBLE PRECISION)"
_NEEDS = {"nonzero": "!=", "positive": ">", "nonnegative": ">="}


class SqlWriter(Writer):
    language = "SQL"
    functions = {  # noqa: RUF012
        "log": "LN({})",
        "exp": (
            f"EXP(CASE WHEN {{0}} > {EXP_LIMIT} THEN {EXP_LIMIT} "
            f"WHEN {{0}} < -{EXP_LIMIT} THEN -{EXP_LIMIT} ELSE {{0}} END)"
        ),
        # SQLite has no GREATEST, and DuckDB's would pass over a NULL.
        "Max": "CASE WHEN {0} >= {1} THEN {0} WHEN {0} < {1} THEN {1} END",
        "Min": "CASE WHEN {0} <= {1} THEN {0} WHEN {0} > {1} THEN {1} END",
        # DuckDB's SIGN is a one-byte integer, which overflows.
        "sign": "(1e0*SIGN({}))",
    }
    operators = {"==": "=", "!=": "<>", "And": "AND", "Or": "OR", "Not": "NOT"}  # noqa: RUF012
    pi, infinity, missing = "PI()", "1e308", "NULL"

    def number(self, value: float) -> Code:
        # With an exponent it is a double: 1/2 is 0 in SQLite, and 0.1 a decimal in DuckDB.
        text = digits(value)
        return Code(text if "e" in text else text + "e0")

    def function_name(self, name: str) -> str:
        if name == "erf":
            raise CurveError("SQL has no erf. Fit the curve with tanh, which is much like it.")
        return name.upper()

    def raise_to(self, base: Code, exponent: Code) -> Code:
        return self.call("power", base, exponent)

    def choose(self, cases: Sequence[tuple[Code, Code]], rest: Code) -> Code:
        whens = "".join(f"WHEN {when.text} THEN {value.text} " for when, value in cases)
        return Code(f"CASE {whens}{'' if rest.text == 'NULL' else f'ELSE {rest.text} '}END")

    def function(self, expr: sp.Expr) -> Code:
        return self.guarded(expr, super().function(expr))

    def power(self, expr: sp.Expr) -> Code:
        code = super().power(expr)
        if expr.exp.is_Symbol and expr.exp != x:  # its value decides which bases are allowed
            exponent = sp.Rational(self.rule.values[expr.exp.name])
            expr = sp.Pow(expr.base, exponent, evaluate=False)
        return self.guarded(expr, code)

    def guarded(self, expr: sp.Expr, code: Code) -> Code:
        """Yield NULL where DuckDB would stop the whole query, as for the root of a negative."""
        for guard in guards(expr.func, expr.args):
            if not guard.is_assured:
                holds = self.compare(_NEEDS[guard.needs], self.write(guard.expr), Code("0"))
                code = self.choose([(holds, code)], Code("NULL"))
        return code


def to_sql(rule: Rule, names: Names, labels: Sequence[Any]) -> str:
    writer = SqlWriter(rule)
    columns = ['"' + name.replace('"', '""') + '"' for name in names]
    u, v = writer.frame([Code(f"CAST({column} AS DOUBLE PRECISION)") for column in columns])
    floors = ("1e-307" if axis == "log" else "-1e308" for axis in rule.axes)
    present = "\n  AND ".join(map(_PRESENT.format, columns, floors))
    curve = writer.curve(u).text
    is_mixed = len({isinstance(label, str) for label in labels}) > 1
    below, above = (_literal(str(label) if is_mixed else label) for label in writer.sides(labels))
    return (
        f"CASE WHEN {present}\n"
        f"THEN CASE {v.text}\n  <= {curve}\n"
        f"  WHEN TRUE THEN {below} WHEN FALSE THEN {above} END\nEND"
    )


def _literal(value: Any) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value).upper()
