"""Run the proofs on a curve, over all its parameters' values and within a limit on work."""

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
from hotpot_core.budget import BACKSTOP_SECONDS, OutOfWork, within
from hotpot_core.condition import comparisons
from hotpot_core.discovery import as_boundary
from hotpot_core.domain import Interval
from hotpot_core.errors import CurveError, InputError
from hotpot_core.gaps import find_gap
from hotpot_core.proofs.cells import substituted
from hotpot_core.proofs.continuity import continuity
from hotpot_core.proofs.enclosure import Undecided, enclose, span
from hotpot_core.proofs.plane import plane_continuity, plane_symmetry
from hotpot_core.proofs.report import Report, Verdict
from hotpot_core.proofs.signs import Signs
from hotpot_core.proofs.symmetry import symmetry

#: Given the formula and its domain, with symbols or numbers for the parameters.
Proof: TypeAlias = Callable[[sp.Expr, Interval, Signs], Verdict]

#: The work allowed for each claim, in function calls: a few seconds.
_CALLS = 3_000_000
_OUT_OF_TIME = "out of time"
_PARITY = {"odd": -1, "even": 1}
# Ways in which sympy gives up on an expression that it cannot handle.
_GIVING_UP = (Undecided, ArithmeticError, NotImplementedError, RecursionError, TypeError)
_GIVING_UP += (ValueError, sp.polys.polyerrors.BasePolynomialError)  # type: ignore[assignment]


def check_boundary(
    curve: Any, interval: Pair | None = None, timeout: float | None = None
) -> Report:
    """Prove or refute a curve's continuity and symmetry.

    Parameters
    ----------
    curve : name, Boundary, formula, condition or sympy expression
    interval : (float, float), optional
        The closed interval of x to check. By default, the curve's domain. Symmetry is
        checked on this interval together with its mirror image. A condition is checked on the
        whole plane.
    timeout : float, optional
        Seconds after which what is still open is reported as undecided. By default the limit
        is on the work done, so that the verdicts do not depend on how busy the machine is.

    Returns
    -------
    Report
        With ``continuous``, ``symmetry``, ``covers``, and a verdict for each claim.

    Examples
    --------
    >>> report = check_boundary("sign(x)")
    >>> report.continuous, report.symmetry
    (False, 'odd')
    >>> print(report.continuity)
    refuted: jumps by 2 at x = 0
    """
    window, boundary = _window(interval), as_boundary(curve)
    if boundary.is_condition and interval is not None:
        raise InputError("A condition is checked on the whole plane, so it takes no interval.")
    calls, seconds = (_CALLS, BACKSTOP_SECONDS) if timeout is None else (math.inf, timeout)
    end = time.monotonic() + seconds
    verdicts = [
        _judge(boundary, claim, window, calls, (end - time.monotonic()) * share)
        for claim, share in (("continuous", 0.5), ("odd", 0.5), ("even", 1))
    ]
    ranges = dict.fromkeys(str(each) for each in (window, boundary.interval) if each != Interval())
    everywhere = "all x and y" if boundary.is_condition else "all x"
    scope = [*(ranges or [everywhere]), *(_scope(*item) for item in boundary.params.items())]
    return Report(boundary, ", ".join(scope), *verdicts)


@cache
def require_sound(boundary: Boundary) -> None:
    """Refuse a curve that is discontinuous or lacks the symmetry that it claims."""
    for claim in filter(None, ("continuous", boundary.symmetry)):
        verdict = _judge(boundary, claim, Interval(), _CALLS, BACKSTOP_SECONDS)
        if verdict.holds is False:
            raise CurveError(f"The curve {boundary.name!r} is not {claim}: {verdict.reason}.")
        if verdict.reason.startswith(_OUT_OF_TIME):
            raise CurveError(f"The check that {boundary.name!r} is {claim} ran out of time.")


def _judge(
    boundary: Boundary, claim: str, window: Interval, calls: float, seconds: float
) -> Verdict:
    def proof(expr: sp.Expr, domain: Interval, signs: Signs) -> Verdict:
        if boundary.is_condition:
            if not comparisons(expr):  # these values leave it empty, or the whole plane
                raise Undecided
            is_symmetry = claim in _PARITY
            return (
                plane_symmetry(expr, claim, signs) if is_symmetry else plane_continuity(expr, signs)
            )
        if claim == "continuous":
            return continuity(expr, _overlap(window, domain, signs), signs)
        if domain != Interval():
            expr = sp.Piecewise((expr, domain.condition))
        return symmetry(expr, _PARITY[claim], max(-window.low, window.high), signs)

    expr, notes = boundary.expr, ["no proof found"]
    try:
        verdict = within(calls, seconds, lambda: _over_parameters(proof, expr, boundary, notes))
    except (OutOfWork, TimeoutError) as stop:
        verdict, notes[0] = None, "too much work" if isinstance(stop, OutOfWork) else _OUT_OF_TIME
    evidence = [] if verdict or boundary.is_condition else [_evidence(boundary, claim, window)]
    return verdict or Verdict(None, "; ".join([*notes, *evidence]))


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
            return proof(substituted(expr, terms), domain, Signs(box))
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
