"""How each SQL engine writes things. The default suits SQLite, DuckDB and PostgreSQL."""

from collections.abc import Callable, Sequence

from hotpot.output.export.code import FiniteWriter
from hotpot.output.notation.writer import Code, Level, digits
from hotpot_core import CurveError

#: A plain number, as a text.
_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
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
    exactly = "{}"
    as_text = "CAST({} AS TEXT)"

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

    def number_in(self, cell: Code, may_be_text: bool) -> tuple[Code, Code | None]:
        value = Code(f"CAST({cell.text} AS {self.double})")
        if not may_be_text:
            return value, self.is_finite(cell)
        value = self.choose([(self.is_number(cell), value)], Code(self.missing))
        return value, self.is_known(value)

    def is_finite(self, cell: Code) -> Code:
        """A range of doubles leaves out NULL, NaN, infinity, and any text that SQLite holds."""
        ends = (f"CAST({end} AS {self.double})" for end in ("-1e308", "1e308"))
        return Code(f"{cell.text} BETWEEN {' AND '.join(ends)}", Level.COMPARISON)

    def is_number(self, cell: Code) -> Code:
        """No engine's regular expressions are another's, so all but the digits is taken off."""
        text = f"LTRIM(LOWER(TRIM({self.as_text.format(cell.text)})), '+-')"
        rest = f"REPLACE(REPLACE(REPLACE({text}, 'e-', '0'), 'e+', '0'), 'e', '0')"
        tests = [f"TRIM({rest}, '0123456789.') = ''", f"TRIM({text}, '.e') <> ''"]
        return Code(" AND ".join([*tests, f"{text} NOT LIKE '%.%.%'"]), Level.LOGIC)

    def is_among(self, cell: Code, texts: Sequence[str], is_exact: bool) -> Code:
        own = f"COALESCE({self.as_text.format(cell.text)}, '')"
        if not is_exact:
            own = f"LOWER(TRIM({own}))"
            # Some engines lower only ASCII. SQLite reads a column that is not there as its name.
            texts = [*(t.lower() for t in texts), *(t.encode().lower().decode() for t in texts)]
            texts += [cell.text[1:-1].lower()] * ("" in texts and self.quote == '"')
        listed = ", ".join(self.exactly.format(self.text(each)) for each in dict.fromkeys(texts))
        return Code(f"{self.exactly.format(own)} IN ({listed})", Level.COMPARISON)

    def is_known(self, value: Code) -> Code:
        return Code(f"{self.bracketed(value, Level.ATOM)} IS NOT NULL", Level.COMPARISON)

    def negated(self, test: Code) -> Code:
        return Code(f"{self.bracketed(test, Level.ATOM)} IS NOT TRUE", Level.COMPARISON)

    def verdicts(self, holds: Callable[[bool], Code]) -> tuple[Code, Code | None]:
        code = holds(False)
        return code, Code(
            f"({code.text}) IS NULL", Level.COMPARISON
        ) if self.may_be_undefined else None

    @staticmethod
    def text(value: str) -> str:
        return "'" + value.replace("'", "''") + "'"


class SqliteWriter(SqlWriter):
    quote = "`"  # or a column that is not there would be read as text
    exactly = "{} COLLATE BINARY"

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
    as_text = "CONVERT({} USING utf8mb4)"

    def is_number(self, cell: Code) -> Code:
        return Code(f"{cell.text} REGEXP '{_NUMBER}'", Level.COMPARISON)

    def is_finite(self, cell: Code) -> Code:
        return self.is_number(cell)  # since it would compare any text as 0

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
