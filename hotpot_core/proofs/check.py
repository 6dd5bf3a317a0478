"""Run the proofs on a curve, over all its parameters' values and against the clock."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import sympy as sp

from hotpot_core.arrays import Pair
from hotpot_core.boundary import Boundary, Param
from hotpot_core.deadline import within
from hotpot_core.domain import Interval
from hotpot_core.errors import CurveError, InputError
from hotpot_core.gaps import find_gap
from hotpot_core.proofs.continuity import continuity
from hotpot_core.proofs.enclosure import Undecided, enclose, span
from hotpot_core.proofs.report import Report, Verdict
from hotpot_core.proofs.signs import Signs
from hotpot_core.proofs.symmetry import symmetry
from hotpot_core.registry import as_boundary

#: Given the formula and its domain, with symbols or numbers for the parameters.
Proof: TypeAlias = Callable[[sp.Expr, Interval, Signs], Verdict]

_PARITY = {"odd": -1, "even": 1}
# Ways in which sympy gives up on an expression that it cannot handle.
_GIVING_UP = (Undecided, ArithmeticError, NotImplementedError, RecursionError, TypeError)
_GIVING_UP += (ValueError, sp.polys.polyerrors.BasePolynomialError)  # type: ignore[assignment]


def check_boundary(curve: Any, interval: Pair | None = None, timeout: float = 4.0) -> Report:
    """Prove or refute a curve's continuity and symmetry.

    Parameters
    ----------
    curve : name, Boundary, formula or sympy expression
    interval : (float, float), optional
        The closed interval of x to check. By default, the curve's domain. Symmetry is
        checked on this interval together with its mirror image.
    timeout : float
        Seconds after which what is still open is reported as undecided.

    Examples
    --------
    >>> report = check_boundary("sign(x)")
    >>> report.continuous, report.symmetry
    (False, 'odd')
    >>> print(report.continuity)
    refuted: jumps by 2 at x = 0
    """
    window, end = _window(interval), time.monotonic() + timeout
    boundary = as_boundary(curve)
    verdicts = [
        _judge(boundary, claim, window, (end - time.monotonic()) * share)
        for claim, share in (("continuous", 0.5), ("odd", 0.5), ("even", 1))
    ]
    ranges = dict.fromkeys(str(each) for each in (window, boundary.interval) if each != Interval())
    scope = [*(ranges or ["all x"]), *(_scope(*item) for item in boundary.params.items())]
    return Report(boundary, ", ".join(scope), *verdicts)


@cache
def require_sound(boundary: Boundary) -> None:
    """Refuse a curve that is discontinuous or lacks the symmetry that it claims."""
    for claim in filter(None, ("continuous", boundary.symmetry)):
        verdict = _judge(boundary, claim, Interval(), seconds=3)
        if verdict.holds is False:
            raise CurveError(f"The curve {boundary.name!r} is not {claim}: {verdict.reason}.")


def _judge(boundary: Boundary, claim: str, window: Interval, seconds: float) -> Verdict:
    def proof(expr: sp.Expr, domain: Interval, signs: Signs) -> Verdict:
        if claim == "continuous":
            return continuity(expr, _overlap(window, domain, signs), signs)
        if domain != Interval():
            expr = sp.Piecewise((expr, domain.condition))
        return symmetry(expr, _PARITY[claim], max(-window.low, window.high), signs)

    expr, notes = boundary.expr, ["no proof found"]
    try:
        verdict = within(seconds, lambda: _over_parameters(proof, expr, boundary, notes))
    except TimeoutError:
        verdict, notes[0] = None, "out of time"
    return verdict or Verdict(None, "; ".join([*notes, _evidence(boundary, claim, window)]))


def _over_parameters(
    proof: Proof, expr: sp.Expr, boundary: Boundary, notes: list[str]
) -> Verdict | None:
    """Argue for all values at once; failing that, look for values that refute."""

    def attempt(params: Mapping[str, Param]) -> Verdict | None:
        terms, box = {n: _exact(n) for n in expr.atoms(sp.Float)}, {}
        for name, param in params.items():
            low, high = param.bounds
            signed = {"positive": True} if low > 0 else {"negative": True} if high < 0 else {}
            symbol = sp.Symbol(name, real=True, **signed)
            terms[sp.Symbol(name, real=True)] = _exact(param.value) if _is_set(param) else symbol
            box[symbol] = span(enclose(_exact(low), {}), enclose(_exact(high), {}))
        domain = boundary.interval
        domain = replace(domain, low=domain.low.xreplace(terms), high=domain.high.xreplace(terms))
        with suppress(*_GIVING_UP):
            return proof(_substituted(expr, terms), domain, Signs(box))
        return None

    if (verdict := attempt(boundary.params)) or all(map(_is_set, boundary.params.values())):
        return verdict
    for values in _trial_values(boundary):
        verdict = attempt({name: Param(value, fixed=True) for name, value in values.items()})
        setting = ", ".join(f"{name} = {value:g}" for name, value in values.items())
        if verdict and not verdict.holds:
            return Verdict(False, f"{verdict.reason} when {setting}")
        if verdict and values == boundary.defaults:
            notes.append(f"it holds when {setting}, which says nothing of other values")
    return None


def _substituted(expr: sp.Basic, terms: Mapping[sp.Basic, sp.Expr]) -> sp.Basic:
    """Put values in without letting sympy cancel anything, which could erase a hole."""
    if not expr.has(*terms):
        return expr
    if expr in terms:
        return terms[expr]
    args = [_substituted(arg, terms) for arg in expr.args]
    is_renaming = all(terms[atom].is_Symbol for atom in expr.atoms() if atom in terms)
    if is_renaming or not isinstance(expr, sp.Expr):
        return expr.func(*args)
    return expr.func(*args, evaluate=False)


def _trial_values(boundary: Boundary) -> Iterator[dict[str, float]]:
    yield boundary.defaults
    for name, param in boundary.params.items():
        low, high = param.bounds
        for value in dict.fromkeys((low, high, 0.0, -1.0, 0.5, (low + high) / 2)):
            if not _is_set(param) and low <= value <= high and math.isfinite(value):
                yield boundary.defaults | {name: value}


def _is_set(param: Param) -> bool:
    return param.fixed and param.bounds == (-math.inf, math.inf)


def _scope(name: str, param: Param) -> str:
    if _is_set(param):
        return f"{name} = {param.value:g}"
    low, high = param.bounds
    return f"every {name}" + (f" from {low:g} to {high:g}" if (low, high) != Param().bounds else "")


def _exact(number: float) -> sp.Expr:
    return sp.Rational(repr(float(number))) if math.isfinite(number) else sp.oo * number


def _window(interval: Pair | None) -> Interval:
    if interval is None:
        return Interval()
    try:
        low, high = map(float, interval)
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(f"interval must be a pair (low, high) with low < high, not {interval!r}.")
    return Interval(_exact(low), _exact(high), math.isfinite(low), math.isfinite(high))


def _overlap(window: Interval, domain: Interval, signs: Signs) -> Interval:
    lower = domain if signs.compare(domain.low, window.low) >= 0 else window
    upper = domain if signs.compare(domain.high, window.high) <= 0 else window
    if signs.compare(lower.low, upper.high) >= 0:
        raise Undecided
    return Interval(lower.low, upper.high, lower.includes_low, upper.includes_high)


def _evidence(boundary: Boundary, claim: str, window: Interval) -> str:
    low = float(window.low) if window.low.is_finite else min(-10.0, float(window.high) - 20)
    high = float(window.high) if window.high.is_finite else max(10.0, low + 20)
    if claim == "continuous":
        gap = find_gap(boundary, boundary.defaults, low, high)
        seen = f"it seemingly {gap}" if gap else "no break seen"
    else:
        grid = np.linspace(low, high, 2001)
        here, there = (boundary.formula_at(side * grid, boundary.defaults) for side in (1, -1))
        with np.errstate(all="ignore"):
            miss = np.nan_to_num(np.abs(there - _PARITY[claim] * here)).max()
        seen = f"the two sides differ by at most {miss:.2g}"
    return f"numerical evidence only, sampled from {low:g} to {high:g}: {seen}"
