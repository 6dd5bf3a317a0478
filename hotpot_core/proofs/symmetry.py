"""Is f(-x) = f(x), or -f(x), wherever either side is defined?"""

from contextlib import suppress
from itertools import pairwise

import sympy as sp

from hotpot_core.proofs.cells import pieces, value_at
from hotpot_core.proofs.continuity import is_plainly_continuous
from hotpot_core.proofs.enclosure import Undecided, enclose
from hotpot_core.proofs.report import Verdict, shown
from hotpot_core.proofs.signs import Cell, Signs, is_zero
from hotpot_core.vocabulary import x

_SHARES = [sp.Rational(*share) for share in ((1, 2), (1, 7), (10, 11), (3, 13), (1, 101))]


def symmetry(expr: sp.Expr, parity: int, reach: sp.Expr, signs: Signs) -> Verdict:
    """Prove or refute f(-x) = parity * f(x) for |x| <= reach, or raise Undecided."""
    proved = Verdict(True, f"f(-x) = {'-' * (parity < 0)}f(x)")
    mirrored = expr.xreplace({x: -x})
    if mirrored == parity * expr or sp.signsimp(mirrored) == sp.signsimp(parity * expr):
        return proved
    half = Cell(sp.S.Zero, reach)
    ends = [sp.S.Zero] + [reach] * bool(reach.is_finite)
    samples = [*map(half.at, _SHARES), *ends]
    if witness := next(filter(None, (_plain_witness(expr, parity, p) for p in samples)), None):
        return witness
    whole = Cell(-reach, reach)
    is_continuous = is_plainly_continuous(expr, whole, signs)
    if is_continuous and is_zero(mirrored - parity * expr):
        return proved
    if witness := _first_witness(expr, parity, samples, signs):
        return witness

    parts = pieces(expr, whole, signs)
    joins = [signs.of(piece.cell.low) * piece.cell.low for piece in parts[1:]]
    cuts = signs.ordered([sp.S.Zero, *joins, reach])
    cells = [Cell(*pair) for pair in pairwise(cuts)]
    points = [*ends, *joins]
    probes = [cell.at(share) for share in _SHARES[:2] for cell in cells]
    if witness := _first_witness(expr, parity, points + probes, signs):
        return witness

    def formula_at(point: sp.Expr) -> sp.Expr | None:
        return next(f for cell, f in parts if signs.compare(point, cell.high) < 0)

    # None is a witness, but each must be decided, unless continuity settles it from the cells.
    for point in () if is_continuous else points:
        _witness(expr, parity, point, signs)
    for cell in cells:
        right, left = formula_at(cell.at()), formula_at(-cell.at())
        if right is None and left is None:
            continue
        if right is None or left is None:
            raise Undecided
        if not _vanishes(left.xreplace({x: -x}) - parity * right, cell, signs):
            raise Undecided
    return proved


def _vanishes(difference: sp.Expr, cell: Cell, signs: Signs) -> bool:
    """Whether a smooth function is zero on a cell: by a rewrite, or as a constant that is zero."""
    if is_zero(difference):
        return True
    if not is_zero(difference.diff(x)):
        return False
    for point in (cell.low, cell.at()):
        with suppress(Undecided):
            if (value := value_at(difference, point, signs)) is not None:
                return not signs.of(value)
    return False


def _first_witness(
    expr: sp.Expr, parity: int, points: list[sp.Expr], signs: Signs
) -> Verdict | None:
    for point in points:
        with suppress(Undecided):
            if witness := _witness(expr, parity, point, signs):
                return witness
    return None


def _plain_witness(expr: sp.Expr, parity: int, point: sp.Expr) -> Verdict | None:
    """Compare enclosures, which is quicker than exact values: those may be enormous."""
    if not point.free_symbols and not expr.free_symbols - {x}:
        with suppress(Undecided):
            here, there = (enclose(expr, {x: enclose(p, {})}) for p in (point, -point))
            if 0 not in there - parity * here:
                return _differ(point, sp.Float(here.mid, 30), sp.Float(there.mid, 30), parity)
    return None


def _witness(expr: sp.Expr, parity: int, point: sp.Expr, signs: Signs) -> Verdict | None:
    if witness := _plain_witness(expr, parity, point):
        return witness
    here, there = value_at(expr, point, signs), value_at(expr, -point, signs)
    if here is None and there is None:
        return None
    if here is None or there is None:
        good = point if there is None else -point
        return Verdict(False, f"defined at x = {shown(good)} but not at x = {shown(-good)}")
    return _differ(point, here, there, parity) if signs.of(there - parity * here) else None


def _differ(point: sp.Expr, here: sp.Expr, there: sp.Expr, parity: int) -> Verdict:
    gap = f"f(-x) {'+' if parity < 0 else '-'} f(x) = {shown(there - parity * here)}"
    return Verdict(False, f"{gap} at x = {shown(point)}")
