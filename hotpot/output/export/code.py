"""What the programming languages share: arithmetic that rounds, and fails, as `predict` does."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

import sympy as sp

from hotpot.output.notation.writer import TINY, Code, Signed, Writer
from hotpot.rules.slack import ROUNDING, rounding_scale
from hotpot.rules.sums import LEAST_SIZE, split_sums
from hotpot_core.condition import is_switch
from hotpot_core.numeric import EXP_LIMIT
from hotpot_core.vocabulary import guards

_NEEDS = {"nonzero": "!=", "positive": ">", "nonnegative": ">="}
_EXPONENTIALS = (sp.exp, sp.sinh, sp.cosh)
#: The log of the size that any one ordinary factor is allowed for, and the highest ordinary power.
_ORDINARY_SIZE, _ORDINARY_POWER = 70.0, 4


class CodeWriter(Writer):
    """For a language with floats' own infinity and NaN."""

    #: The guards that are checked. Floats give NaN for a root of a negative without being asked.
    checked: tuple[str, ...] = ("nonzero", "positive")
    #: Whether its variables may be missing.
    has_gaps = False
    #: If not, all must fit in one short formula.
    has_room = True
    #: Whether it is handed a table's numbers as hotpot read them.
    has_numbers_as_read = False

    def signed(self, expr: sp.Basic) -> Signed:
        if (value := self.value(expr)) is None:
            return super().signed(expr)
        self.may_be_undefined |= math.isnan(value)
        return value < 0, self.constant(abs(value))

    def edges(self) -> list[tuple[str, Code, float]]:
        edges = super().edges()
        self.may_be_undefined |= any(math.isnan(value) for _, _, value in edges)
        return edges

    def right_side(self, comparison: sp.Rel) -> Code:
        """Move it by what rounding could, towards the side that a point on the edge is not on."""
        code, computed = self.write(comparison.rhs), self.region.computed
        if is_switch(comparison) or not (
            computed and (scale := rounding_scale(comparison, computed))
        ):
            return code
        slack = self.multiply([self.number(ROUNDING), self.write(scale)])
        return self.sum([(False, code), (comparison.rel_op in ("<", ">="), slack)])

    def extreme(self, name: str, args: list[Code]) -> Code:
        return reduce(lambda first, second: self.call(name, first, second), args)

    # A table's cells

    def number_in(self, cell: Code, may_be_text: bool) -> tuple[Code, Code | None]:
        """Return a cell's number, and what must hold for it to have one, if that is not seen to."""
        return Code(f"number({cell.text})"), None

    def is_among(self, cell: Code, texts: Sequence[str], is_exact: bool) -> Code:
        """A blank is the empty text. Unless ``is_exact``, case and outer spaces do not count."""
        raise NotImplementedError

    # Missing values

    def is_known(self, value: Code) -> Code:
        return self.call("known", value)

    def surely(self, test: Code) -> Code:
        """Return a comparison that fails where a value is missing."""
        return test

    def negated(self, test: Code) -> Code:
        """Of a test that is sure."""
        return self.logic("Not", [test])

    def condition(self, expr: sp.Basic) -> Code:
        code = super().condition(expr)
        return self.surely(code) if expr.is_Relational and self.has_gaps else code

    def verdicts(self, holds: Callable[[bool], Code]) -> tuple[Code, Code | None]:
        """Return a region's condition and, unless a gap spreads by itself, where it is undefined.

        ``holds`` writes the condition or, given True, its opposite.
        """
        return holds(False), None

    # Arithmetic

    def of_columns(self, expr: sp.Expr) -> Code:
        """Round each sum to the digits that its terms carry, as `sums.worked_out` does."""
        sums, outer = split_sums(expr)
        for symbol, total, size, parts in sums:
            divisor = self.add([self.write(size), self.number(LEAST_SIZE)])
            # With an exponent, since it has 16 digits.
            steps = self.divide(Code(f"{parts:.1e}".replace("+", "").upper()), divisor)
            places = self.call("floor", self.call("log10", self.add([self.number(1), steps])))
            self.variables[symbol] = self.rounded(self.write(total), places)
        return self.write(outer)

    def rounded(self, value: Code, places: Code) -> Code:
        scale = self.raise_to(self.number(10), places)
        whole = self.call("floor", self.add([self.multiply([value, scale]), self.number(0.5)]))
        return Code(self.brackets.format(self.divide(whole, scale).text))

    def piecewise(self, expr: sp.Piecewise) -> Code:
        self.may_be_undefined |= expr.args[-1].cond != sp.true
        return super().piecewise(expr)

    def product(self, above: list[sp.Expr], below: list[sp.Expr]) -> Signed:
        is_negative, code = self.quotient(*(self.factors(part) for part in (above, below)))
        for divisor in below:
            code = self.guarded(sp.Pow, (divisor, sp.S.NegativeOne), code)
        return is_negative, code

    def factors(self, part: list[sp.Expr]) -> list[Signed]:
        constants = [value for value in map(self.value, part) if value is not None]
        size = reduce(lambda a, b: a * b, constants, 1.0)
        varying = [self.signed(factor) for factor in part if self.value(factor) is None]
        return [(size < 0, self.constant(abs(size))), *varying]

    def function(self, expr: sp.Expr) -> Code:
        if expr.func is sp.exp:
            return self.call("exp", self.within(self.write(expr.args[0]), EXP_LIMIT))
        return self.guarded(expr.func, expr.args, super().function(expr))

    def power(self, base: sp.Expr, exponent: sp.Expr) -> Code:
        return self.guarded_power(base, exponent, super().power(base, exponent))

    def guarded_power(self, base: sp.Expr, exponent: sp.Expr, code: Code) -> Code:
        # The exponent's value, not its formula, decides which bases are allowed.
        if (value := self.value(exponent)) is not None:
            return self.guarded(
                sp.Pow, (base, sp.Rational(value) if math.isfinite(value) else sp.S.Half), code
            )
        if (self.value(base) or 0) > 0 or base.is_positive:
            return code
        b, e, zero = self.write(base), self.write(exponent), self.number(0)
        is_whole = self.logic(
            "And", [self.compare("<", b, zero), self.compare("==", e, self.call("floor", e))]
        )
        is_zero = self.logic("And", [self.compare("==", b, zero), self.compare(">=", e, zero)])
        self.may_be_undefined = True
        return self.choose(
            [(self.logic("Or", [self.compare(">", b, zero), is_whole, is_zero]), code)],
            Code(self.missing),
        )

    def guarded(self, function: type, args: tuple[sp.Expr, ...], code: Code) -> Code:
        """Give the missing value where the function is undefined."""
        for guard in guards(function, args) if function is not sp.tan else ():
            value = self.value(guard.expr)
            if guard.is_assured or (value is not None and guard.allows((value > 0) - (value < 0))):
                continue
            self.may_be_undefined = True
            if guard.needs in self.checked:
                holds = self.compare(_NEEDS[guard.needs], self.write(guard.expr), self.number(0))
                code = self.choose([(holds, code)], Code(self.missing))
        return code

    def within(self, code: Code, limit: float) -> Code:
        """Hold a value between minus the limit and the limit."""
        return self.call("clip", code, self.constant(-limit), self.number(limit))


class FiniteWriter(CodeWriter):
    """For an engine that stops at an overflow, an underflow or a root of a negative.

    Whatever grows exponentially is held short of the limit, by as much as the factors and powers
    round it will need. By then the point is far to one side, and its class is settled.
    """

    checked: tuple[str, ...] = ("nonzero", "positive", "nonnegative")
    #: The log of the largest size that the expression being written may reach.
    room = float(EXP_LIMIT)
    #: The same for any one exponential, however much room there is.
    steepest = float(EXP_LIMIT)

    @contextmanager
    def with_room(self, room: float) -> Iterator[None]:
        before, self.room = self.room, room
        yield
        self.room = before

    def grows(self, expr: sp.Basic) -> bool:
        if self.value(expr) is not None or not (
            expr.is_Add
            or expr.is_Mul
            or expr.is_Pow
            or expr.func in (*_EXPONENTIALS, sp.Abs, sp.Max, sp.Min)
        ):
            return False
        return (
            expr.func in _EXPONENTIALS
            or (expr.is_Pow and self.is_steep(expr.exp))
            or any(map(self.grows, expr.args))
        )

    def is_steep(self, exponent: sp.Expr) -> bool:
        value = self.value(exponent)
        return value is None or abs(value) > _ORDINARY_POWER

    def curve(self) -> Code:
        with self.with_room(self.room - _log_size(self.region.height)):
            return super().curve()

    def product(self, above: list[sp.Expr], below: list[sp.Expr]) -> Signed:
        growing, others = sp.sift(above + below, self.grows, binary=True)
        needed = sum(
            _ORDINARY_SIZE if (v := self.value(f)) is None else _log_size(v) for f in others
        )
        with self.with_room(max(self.room - needed, 40) / max(len(growing), 1)):
            return super().product(above, below)

    def function(self, expr: sp.Expr) -> Code:
        room = self.room
        with self.with_room(
            room if self.grows(expr) and expr.func not in _EXPONENTIALS else EXP_LIMIT
        ):
            if expr.func in _EXPONENTIALS:
                limit = math.floor(min(room, self.steepest))
                return self.call(expr.func.__name__, self.within(self.write(expr.args[0]), limit))
            return super().function(expr)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> Code:
        if not self.is_steep(exponent):
            with self.with_room(self.room / max(abs(self.value(exponent) or 1), 1)):
                return super().power(base, exponent)
        b, e = self.write(base), self.write(exponent)
        room = math.floor(min(self.room, self.steepest))
        if (constant := self.value(base)) is not None and 0 < constant != 1:
            return self.raise_to(b, self.within(e, math.floor(room / abs(math.log(constant)))))
        tiny, sign = self.number(1e-300), self.raise_to(self.call("sign", b), e)
        size = self.multiply(
            [e, self.call("log", self.extreme("Max", [self.call("Abs", b), tiny]))]
        )
        held = self.multiply([sign, self.call("exp", self.within(size, room))])
        is_extreme = self.compare(">", self.call("Abs", size), self.number(room))
        return self.guarded_power(
            base, exponent, self.choose([(is_extreme, held)], self.raise_to(b, e))
        )

    def hypot(self, first: Code, second: Code) -> Code:
        """Return (|a| + |b|)/(cos t + sin t), for the angle t of (|a|, |b|). It squares nothing,
        and is never zero. Nor does it matter which way round an engine's atan2 is."""
        sizes = [self.add([self.call("Abs", first), self.number(TINY)]), self.call("Abs", second)]
        angle = self.add([self.call("atan2", *sizes), self.number(math.pi / 4)])
        divisor = self.multiply([self.number(math.sqrt(2)), self.call("sin", angle)])
        return self.divide(self.add(sizes), divisor)

    def raise_to(self, base: Code, exponent: Code) -> Code:
        return self.call("power", base, exponent)  # in a spreadsheet, -x^2 would mean (-x)^2

    def extreme(self, name: str, args: list[Code]) -> Code:
        return self.call(name, *args)

    def function_name(self, name: str) -> str:
        return name.upper()


def _log_size(value: float) -> float:
    return abs(math.log(abs(value))) if value and math.isfinite(value) else 0.0
