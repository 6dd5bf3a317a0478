"""Is a curve defined and continuous throughout an interval?"""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from hotpot_core.domain import Interval
from hotpot_core.proofs.cells import Piece, Vanishes, pieces, value_at
from hotpot_core.proofs.enclosure import Undecided
from hotpot_core.proofs.limits import Approach
from hotpot_core.proofs.report import Verdict, shown
from hotpot_core.proofs.signs import Cell, Signs
from hotpot_core.vocabulary import JUMPING, guards

_PROBES = [sp.Rational(k, 2) for k in (0, 1, -1, 2, -2, 4, -4)] + [sp.pi / 2, sp.pi]


def continuity(expr: sp.Expr, interval: Interval, signs: Signs) -> Verdict:
    """Return a proof or a witness, or raise Undecided."""
    whole = Cell(interval.low, interval.high)
    if is_plainly_continuous(expr, whole, signs):
        return Verdict(True, "built from continuous functions, each defined throughout")
    try:
        return _by_pieces(expr, interval, signs)
    except Undecided:
        # Too many cells, say. One fault is still enough, so look for it close to zero.
        for point in _PROBES:
            with suppress(Undecided):
                if _holds(whole, point, signs) and value_at(expr, point, signs) is None:
                    return _undefined(point)
        for reach in (sp.Integer(2), sp.Integer(10)):
            with suppress(Undecided):
                if _holds(whole, -reach, signs) and _holds(whole, reach, signs):
                    verdict = _by_pieces(expr, Interval(-reach, reach), signs)
                    if not verdict.holds:
                        return verdict
        raise


def is_plainly_continuous(expr: sp.Expr, whole: Cell, signs: Signs) -> bool:
    """Whether every node is a continuous function whose guards hold on the closed interval."""
    if expr.has(*JUMPING):
        return False
    for node in sp.postorder_traversal(expr):
        for guard in guards(node.func, node.args):
            if guard.is_assured:
                continue
            if guard.needs == "nonnegative" and signs.never_negative(guard.expr, whole):
                continue
            sign = signs.throughout(guard.expr, whole, effort=30)
            if sign is None or not guard.allows(sign):
                return False
    return True


def _by_pieces(expr: sp.Expr, interval: Interval, signs: Signs) -> Verdict:
    try:
        parts = pieces(expr, Cell(interval.low, interval.high), signs)
    except Vanishes as proof:
        low, high = map(shown, proof.between)
        cause = f"{proof.guard} changes sign between x = {low} and x = {high}"
        return Verdict(False, f"undefined somewhere, as {cause}")
    for cell, formula in parts:
        if formula is None:
            return _undefined(cell.at())
    is_settled = True
    for point, sides in _joins(parts, interval):
        try:
            if fault := _fault_at(expr, point, sides, signs):
                return fault
        except Undecided:
            is_settled = False
    if not is_settled:
        raise Undecided
    joins = ", ".join(shown(piece.cell.low) for piece in parts[1:6]) + ", ..." * (len(parts) > 6)
    return Verdict(True, f"its pieces meet at x = {joins}" if joins else "one smooth piece")


def _joins(parts: list[Piece], interval: Interval) -> Iterator[tuple[sp.Expr, list[Piece]]]:
    if interval.includes_low:
        yield interval.low, parts[:1]
    for index in range(1, len(parts)):
        yield parts[index].cell.low, parts[index - 1 : index + 1]
    if interval.includes_high:
        yield interval.high, parts[-1:]


def _fault_at(expr: sp.Expr, point: sp.Expr, sides: list[Piece], signs: Signs) -> Verdict | None:
    value = value_at(expr, point, signs)
    if value is None:
        return _undefined(point)
    limits = [Approach(point, cell, signs).limit(formula) for cell, formula in sides]
    if any(limit.is_infinite for limit in limits):
        return Verdict(False, f"unbounded at x = {shown(point)}")
    for step in (limits[-1] - limits[0], value - limits[0]):
        if sign := signs.of(step):
            return Verdict(False, f"jumps by {shown(sign * step)} at x = {shown(point)}")
    return None


def _undefined(point: sp.Expr) -> Verdict:
    return Verdict(False, f"undefined at x = {shown(point)}")


def _holds(cell: Cell, point: sp.Expr, signs: Signs) -> bool:
    return signs.compare(cell.low, point) < 0 < signs.compare(cell.high, point)
