"""Split an interval into open cells, on each of which a curve has one smooth formula."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import sympy as sp

from hotpot_core.proofs.enclosure import Undecided, enclose
from hotpot_core.proofs.signs import Cell, Signs, is_zero
from hotpot_core.vocabulary import Guard, guards, x

_MOST_CELLS, _MOST_STEPS = 400, 100
_MOST_EXACT_POWER = 10_000


class Piece(NamedTuple):
    """A cell with the curve's formula there, or None where the curve is not real."""

    cell: Cell
    formula: sp.Expr | None


class Vanishes(Undecided):
    """An expression that must not be zero surely is, somewhere that has no closed form."""

    def __init__(self, guard: sp.Expr, between: Cell) -> None:
        self.guard, self.between = guard, between


class _Undefined(Exception):
    pass


class _Split(Exception):
    def __init__(self, points: list[sp.Expr]) -> None:
        self.points = points


def pieces(expr: sp.Expr, whole: Cell, signs: Signs) -> list[Piece]:
    """Split at the zeros of each switch and guard, innermost first."""
    done: list[Piece] = []
    pending = [whole]
    while pending:
        cell = pending.pop()
        try:
            done.append(Piece(cell, _OnCell(signs, cell).plain(expr)))
        except _Undefined:
            done.append(Piece(cell, None))
        except _Split as split:
            parts = pairwise([cell.low, *split.points, cell.high])
            pending += reversed([Cell(*ends) for ends in parts])
        if len(done) + len(pending) > _MOST_CELLS:
            raise Undecided
    return done


def value_at(expr: sp.Expr, point: sp.Expr, signs: Signs) -> sp.Expr | None:
    """Return the exact value at a point, or None if any step on the way is not real."""
    try:
        return _AtPoint(signs, point).plain(expr)
    except _Undefined:
        return None


def substituted(expr: sp.Basic, terms: Mapping[sp.Basic, sp.Expr]) -> sp.Basic:
    """Put values in without letting sympy cancel anything, which could erase a hole."""
    if not expr.has(*terms):
        return expr
    if expr in terms:
        return terms[expr]
    args = [substituted(arg, terms) for arg in expr.args]
    is_renaming = all(terms[atom].is_Symbol for atom in expr.atoms() if atom in terms)
    if is_renaming or not isinstance(expr, sp.Expr):
        return expr.func(*args)
    return expr.func(*args, evaluate=False)


def sign_on(formula: sp.Expr, cell: Cell, signs: Signs) -> int:
    """Return the sign that a smooth formula keeps throughout a cell."""
    try:
        return _OnCell(signs, cell).steady_sign(formula)
    except _Split:
        raise Undecided from None


def _require_modest(function: type, args: tuple[sp.Expr, ...]) -> None:
    """Give up on a number that sympy would try to write out in full, like exp(exp(exp(9))).

    A limit on calls cannot interrupt a single operation on enormous integers.
    """
    if function not in (sp.Pow, sp.exp, sp.sinh, sp.cosh) or args[0] in (0, 1):
        return
    exponent, is_power = args[-1], function is sp.Pow
    extracts_roots = not (args[0].is_Add or args[0].is_Symbol) if is_power else exponent.has(sp.log)
    numbers = exponent.atoms(sp.Rational) if extracts_roots else ()
    if any(max(abs(number.p), number.q) > _MOST_EXACT_POWER for number in numbers):
        raise Undecided
    if all(arg.is_number for arg in args):
        size = abs(enclose(exponent, {}))
        if is_power and not exponent.is_Rational:
            size *= 1 + abs(enclose(sp.log(args[0], evaluate=False), {}))
        if size.b > _MOST_EXACT_POWER:
            raise Undecided


class _Resolver:
    """Rebuilds an expression with its switches decided and its guards checked."""

    signs: Signs
    variable: sp.Expr
    sign: Callable[[sp.Expr], int]

    def plain(self, expr: sp.Basic) -> sp.Expr:
        if expr == x:
            return self.variable
        if not expr.args or isinstance(expr, sp.CRootOf):
            return expr
        if isinstance(expr, sp.Piecewise):
            for value, condition in expr.args:
                if self.holds(condition):
                    return self.plain(value)
            raise _Undefined
        args = tuple(self.plain(arg) for arg in expr.args)
        if expr.func is sp.Abs:
            return self.sign(args[0]) * args[0]
        if expr.func is sp.sign:
            return sp.Integer(self.sign(args[0]))
        if expr.func is sp.Heaviside:
            return (args[1], sp.S.One, sp.S.Zero)[self.sign(args[0])]
        if expr.func is sp.floor:
            return self.floor(args[0])
        if expr.func in (sp.Max, sp.Min):
            best, wanted = args[0], 1 if expr.func is sp.Max else -1
            for other in args[1:]:
                best = other if self.sign(other - best) == wanted else best
            return best
        return self.guarded(expr.func, args)

    def guarded(self, function: type, args: tuple[sp.Expr, ...]) -> sp.Expr:
        for guard in guards(function, args):
            if not guard.allows(self.guard_sign(guard)):
                # Whether such a power exists turns on its exponent being whole, or zero.
                if function is sp.Pow and not args[1].is_Rational:
                    raise Undecided
                raise _Undefined
        _require_modest(function, args)
        result = function(*args)
        if result.has(sp.I, sp.zoo, sp.nan):
            raise Undecided
        return result.replace(sp.cot, lambda z: sp.cos(z) / sp.sin(z))

    def guard_sign(self, guard: Guard) -> int:
        return self.sign(guard.expr)

    def holds(self, condition: sp.Basic) -> bool:
        if condition.is_Relational:
            sign = self.sign(self.plain(condition.lhs) - self.plain(condition.rhs))
            return bool(condition.func(sign, 0))
        if isinstance(condition, sp.Not):
            return not self.holds(condition.args[0])
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(self.holds, condition.args))
        if condition not in (sp.true, sp.false):
            raise Undecided
        return bool(condition)

    def floor(self, expr: sp.Expr) -> sp.Expr:
        near = enclose(expr, {**self.signs.box, x: enclose(self.sample, self.signs.box)})
        if not near.delta < 1 or not abs(near).b < 1e30:
            raise Undecided
        for whole in range(int(near.b) + 1, int(near.a) - 3, -1):
            if self.sign(expr - whole) >= 0:
                return sp.Integer(whole)
        raise Undecided

    @property
    def sample(self) -> sp.Expr:
        return self.variable


class _AtPoint(_Resolver):
    def __init__(self, signs: Signs, point: sp.Expr) -> None:
        self.signs, self.variable, self.sign = signs, point, signs.of


class _OnCell(_Resolver):
    def __init__(self, signs: Signs, cell: Cell) -> None:
        self.signs, self.variable, self.cell, self.sign = signs, x, cell, self.steady_sign

    @property
    def sample(self) -> sp.Expr:
        return self.cell.at()

    def floor(self, expr: sp.Expr) -> sp.Expr:
        steps = 0
        with suppress(Undecided):
            steps = enclose(expr, {**self.signs.box, x: self.signs.range_of(self.cell)}).delta
        if steps > _MOST_STEPS:  # give up now, and leave work enough to look for one fault
            raise Undecided
        return super().floor(expr)

    def steady_sign(self, expr: sp.Expr) -> int:
        """Return the sign on the whole cell, or have the cell split where it may change."""
        if not expr.has(x):
            return self.signs.of(expr)
        if sign := self.signs.throughout(expr, self.cell, effort=1):
            return sign
        if sp.expand(expr) == 0:
            return 0
        try:
            zeros = self.signs.zeros(expr, self.cell)
        except Undecided:
            if is_zero(expr):
                return 0
            raise
        if zeros:
            raise _Split(zeros)
        return self.sign_at(expr, self.sample)

    def sign_at(self, expr: sp.Expr, point: sp.Expr) -> int:
        value = value_at(expr, point, self.signs)
        if value is None:
            raise Undecided
        return self.signs.of(value)

    def guard_sign(self, guard: Guard) -> int:
        try:
            return self.sign(guard.expr)
        except Undecided:
            # The guard is continuous here, so a change of sign proves a point that fails it.
            points = [self.cell.at(sp.Rational(k, 32)) for k in range(1, 32)]
            signed = [(point, self.sign_at(guard.expr, point)) for point in points]
            for (low, before), (high, after) in pairwise(signed):
                if before * after < 0:
                    raise Vanishes(guard.expr, Cell(low, high)) from None
            if failing := [point for point, sign in signed if not guard.allows(sign)]:
                raise _Split(failing[:1]) from None
            raise
