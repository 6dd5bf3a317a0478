"""Continuity and symmetry of a condition in x and y, from those of its comparisons."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import sympy as sp

from hotpot_core.condition import comparisons
from hotpot_core.domain import Interval
from hotpot_core.numeric import evaluator
from hotpot_core.proofs.cells import substituted, value_at
from hotpot_core.proofs.continuity import continuity
from hotpot_core.proofs.enclosure import Undecided, enclose, iv
from hotpot_core.proofs.report import Verdict, shown
from hotpot_core.proofs.signs import Signs, is_zero
from hotpot_core.vocabulary import JUMPING, guards, x, y

Stretch = dict[sp.Symbol, Interval]

_LINES = [sp.Rational(*level) for level in ((0, 1), (1, 1), (-1, 1), (3, 7))]
_MOST_CASES = 5000
#: What is built from these alone is zero everywhere or on no open set.
_ANALYTIC = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.erf)


def plane_continuity(condition: sp.Basic, signs: Signs) -> Verdict:
    """Prove every comparison continuous where it counts, or find a line on which one is not."""
    doubtful = [
        (sp.Add(each.lhs, -each.rhs, evaluate=False), stretch)
        for each, stretch in _where_needed(condition, {x: Interval(), y: Interval()})
        if not all(_is_continuous(side, stretch, signs) for side in each.args)
    ]
    if not doubtful:
        return Verdict(True, "each comparison is between continuous functions")
    for (expr, stretch), level, (along, fixed) in product(doubtful, _LINES, ((x, y), (y, x))):
        with suppress(Undecided):
            if stretch[fixed].condition.xreplace({x: level}) is not sp.true:
                continue
            verdict = continuity(substituted(expr, {fixed: level, along: x}), stretch[along], signs)
            if not verdict.holds:
                return Verdict(
                    False, re.sub(r"\bx\b", along.name, verdict.reason) + f", {fixed} = {level}"
                )
    raise Undecided


def _where_needed(part: sp.Basic, stretch: Stretch) -> Iterator[tuple[sp.Rel, Stretch]]:
    """Yield each comparison with the x and y at which its neighbours leave it to decide.

    In ``x < b and y < a/(x - b)``, the first keeps the second from its pole.
    """
    if part.is_Relational:
        yield part, stretch
        return
    for own in part.args:
        narrowed = dict(stretch)
        for other in (each for each in part.args if each.is_Relational and each is not own):
            needed = other if isinstance(part, sp.And) else other.negated
            is_closed = isinstance(needed, sp.Le | sp.Ge)
            if needed.lts in narrowed and not needed.gts.has(x, y):
                narrowed[needed.lts] = replace(
                    narrowed[needed.lts], high=needed.gts, includes_high=is_closed
                )
            elif needed.gts in narrowed and not needed.lts.has(x, y):
                narrowed[needed.gts] = replace(
                    narrowed[needed.gts], low=needed.lts, includes_low=is_closed
                )
        yield from _where_needed(own, narrowed)


def _is_continuous(expr: sp.Expr, stretch: Stretch, signs: Signs) -> bool:
    if not (expr.has(x) and expr.has(y)):
        with suppress(Undecided):
            interval = stretch[y if expr.has(y) else x]
            return bool(continuity(substituted(expr, {y: x}), interval, signs).holds)
        return False
    if isinstance(expr, JUMPING):
        return False
    parts = list(expr.args)
    if expr.is_Add or expr.is_Mul:  # sign(x)*x is continuous, though sign(x) is not
        groups = sp.sift(parts, lambda part: (part.has(x), part.has(y)))
        parts = groups.pop((True, True), [])
        parts += [expr.func(*group, evaluate=False) for group in groups.values()]
    return all(_is_continuous(part, stretch, signs) for part in parts) and all(
        guard.is_assured or ((sign := _sign_on_plane(guard.expr, signs)) and guard.allows(sign))
        for guard in guards(expr.func, expr.args)
    )


def _sign_on_plane(expr: sp.Expr, signs: Signs) -> int | None:
    """Return +1 or -1 if ``expr`` surely has that sign everywhere."""
    if expr.is_positive or expr.is_negative:
        return 1 if expr.is_positive else -1
    with suppress(Undecided):
        line = iv.mpf([-iv.inf, iv.inf])
        values = enclose(expr, {**signs.box, x: line, y: line})
        return 1 if values.a > 0 else -1 if values.b < 0 else None
    return None


def plane_symmetry(condition: sp.Basic, claim: str, signs: Signs) -> Verdict:
    """Even: the mirror x to -x changes nothing. Odd: a half turn swaps the two sides."""
    image = {x: -x} if claim == "even" else {x: -x, y: -y}
    if witness := _witness(condition, image, signs):
        return witness
    # Give each distinct difference a sign in turn, and see that the two sides always agree.
    forms: list[sp.Expr] = []
    here = {each: _matched(each.gts - each.lts, forms) for each in comparisons(condition)}
    there = {each: _matched((each.gts - each.lts).xreplace(image), forms) for each in here}
    choices = [(1, -1) if _has_thin_edge(form, signs) else (1, -1, 0) for form in forms]
    if np.prod([len(choice) for choice in choices], dtype=float) > _MOST_CASES:
        raise Undecided
    clashes = list(_clashes(forms, signs))
    for case in product(*choices):
        first, second = (
            _holds(
                condition, {each: way * case[index] for each, (index, way) in matches.items()}.get
            )
            for matches in (here, there)
        )
        is_possible = not any(case[i] == a and case[j] == b for i, a, j, b in clashes)
        if is_possible and (first == second) != (claim == "even"):
            raise Undecided
    return Verdict(
        True, "unchanged by the mirror" if claim == "even" else "a half turn swaps its sides"
    )


def _matched(expr: sp.Expr, forms: list[sp.Expr]) -> tuple[int, int]:
    """Return which of the forms has the same sign (+1) or the opposite (-1); add it if none."""
    expr = sp.signsimp(expr).as_content_primitive()[1]
    for (index, form), way in product(enumerate(forms), (1, -1)):
        if _seems_zero(expr - way * form) and is_zero(sp.signsimp(expr - way * form)):
            return index, way
    forms.append(expr)
    return len(forms) - 1, 1


def _seems_zero(expr: sp.Expr) -> bool:
    """Try one point in floats, which spares most of the slow exact rewrites."""
    point = {symbol.name: 0.3 + 0.17 * i for i, symbol in enumerate(sp.ordered(expr.free_symbols))}
    with np.errstate(all="ignore"):
        return not abs(evaluator(expr)(point)) > 1e-6


def _has_thin_edge(form: sp.Expr, signs: Signs) -> bool:
    """Whether it is surely zero on no open set, so that its edge has no area."""
    for variable in (x, y):
        if form.has(variable) and form.is_polynomial(variable):
            leading = sp.Poly(form, variable).LC()
            if _sign_on_plane(leading, signs):
                return True
    nodes = (node for node in sp.preorder_traversal(form) if node.has(x, y) and node.args)
    is_analytic = all(n.func in _ANALYTIC or (n.is_Pow and n.exp.is_Integer) for n in nodes)
    return is_analytic and not is_zero(form)


def _clashes(forms: list[sp.Expr], signs: Signs) -> Iterator[tuple[int, int, int, int]]:
    """Yield pairs of signs that no point has at once, as inside each of two discs set apart."""
    for (i, j), a, b in product(combinations(range(len(forms)), 2), (1, -1), (1, -1)):
        if _sign_on_plane(sp.expand(a * forms[i] + b * forms[j]), signs) == -1:
            yield i, a, j, b


def _holds(condition: sp.Basic, sign_of: Callable[[sp.Rel], int | None]) -> bool | None:
    """Return the truth of a condition from its comparisons' signs; None where undefined."""
    if condition.is_Relational:
        sign = sign_of(condition)
        return sign if sign is None else sign > 0 or (sign == 0 and "=" in condition.rel_op)
    parts = [_holds(part, sign_of) for part in condition.args]
    decisive = isinstance(condition, sp.Or)
    return decisive if decisive in parts else None if None in parts else not decisive


def _witness(condition: sp.Basic, image: dict[sp.Symbol, sp.Expr], signs: Signs) -> Verdict | None:
    """Look for a point against the symmetry in floats, and then check it exactly."""
    if condition.free_symbols - {x, y}:
        return None
    hundredths = np.round(np.sinh(np.linspace(-6, 6, 81)) * 10).astype(int) * 3 + 1
    grid = np.stack(np.meshgrid(hundredths, hundredths)).reshape(2, -1)
    grid = grid[:, np.argsort(np.abs(np.hypot(*grid) - 60), kind="stable")]
    flip, is_even = (-1, -1 if y in image else 1), y not in image
    with np.errstate(all="ignore"):
        first, second = (
            evaluator(condition)({"x": a * grid[0] / 100, "y": b * grid[1] / 100})
            for a, b in ((1, 1), flip)
        )
    for a, b in (
        grid[:, np.broadcast_to((first == second) != is_even, grid.shape[1])].T[:5].tolist()
    ):
        points = [(sp.Rational(a * i, 100), sp.Rational(b * j, 100)) for i, j in ((1, 1), flip)]
        with suppress(Undecided):
            sides = [_side(condition, *point, signs) for point in points]
            if sides != [None, None] and (None in sides or (sides[0] == sides[1]) != is_even):
                words = {True: "inside", False: "outside", None: "undefined"}
                told = (
                    f"({shown(p.evalf())}, {shown(q.evalf())}) is {words[s]}"
                    for (p, q), s in zip(points, sides, strict=True)
                )
                return Verdict(False, " and ".join(told))
    return None


def _side(condition: sp.Basic, a: sp.Expr, b: sp.Expr, signs: Signs) -> bool | None:
    def sign_of(comparison: sp.Rel) -> int | None:
        greater, lesser = (
            value_at(substituted(side, {y: b}), a, signs)
            for side in (comparison.gts, comparison.lts)
        )
        if greater is None or lesser is None:
            return None
        sign = signs.of(greater - lesser)
        if not sign and _has_thin_edge(comparison.gts - comparison.lts, signs):
            raise Undecided  # a point on the edge shows nothing
        return sign

    return _holds(condition, sign_of)
