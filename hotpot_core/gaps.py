"""Search a curve, at given parameter values, for a place where it is not one unbroken line.

This is the quick numerical test that every fitted curve must pass. `proofs` has the proofs.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot_core.arrays import Bools, Curve, Floats
from hotpot_core.boundary import Boundary
from hotpot_core.errors import CurveError
from hotpot_core.numeric import evaluator
from hotpot_core.vocabulary import JUMPING, guards, x

_SAMPLES = 1025
_SUSPECTS = 12
_ZOOM = np.linspace(0, 1, 33)
_ZOOMS = 14


class Gap(NamedTuple):
    place: float
    fault: str

    def __str__(self) -> str:
        return f"{self.fault} at x = {self.place:.10g}"


def find_gap(curve: Boundary, values: Mapping[str, float], low: float, high: float) -> Gap | None:
    """Return a pole, hole, jump or undefined point in [low, high] and inside the domain."""
    if not may_break(curve):
        return None
    start, stop = curve.interval.edges(values)
    inset = 1e-9 * (high - low) + 16 * np.spacing(max(abs(low), abs(high)))
    low, high = max(low, start + inset), min(high, stop - inset)
    if low >= high:
        return None
    # Even steps, and steps that stay fine near zero when an outlier stretches the range.
    near_zero = np.sinh(np.linspace(np.arcsinh(low), np.arcsinh(high), _SAMPLES - 1))[1:-1]
    even = np.linspace(low, high, _SAMPLES)
    grid = np.union1d(even, near_zero.clip(low, high)) if high - low > 50 else even

    def f(points: Floats) -> Floats:
        return curve.formula_at(points, values)

    def is_broken(points: Floats) -> Bools:
        # A formula's poles are found by its guards; its other infinities are mere overflow.
        return np.isnan(f(points)) if curve.has_closed_form else ~np.isfinite(f(points))

    with np.errstate(all="ignore"):
        if (broken := is_broken(grid)).any():
            return Gap(_tidy(_frontier(is_broken, grid, broken), grid), "is not finite")
        for guard in nonzero_guards(curve.expr) if curve.has_closed_form else ():
            place = _zero(partial(_guard_at, guard, values), grid)
            if place is not None:
                return Gap(place, "is not finite (a pole or hole)")
        place = None if curve.has_closed_form and not curve.expr.has(*JUMPING) else _jump(f, grid)
    return None if place is None else Gap(_tidy(place, grid), "jumps or is not finite")


def require_unbroken(curve: Boundary, values: Mapping[str, float], low: float, high: float) -> None:
    """Refuse a curve with a gap where the data lie, and show how to give it a domain."""
    start, stop = curve.interval.edges(values)
    if not start < stop:
        raise CurveError(
            f"The domain {curve.domain!r} is empty: it runs from {start:g} to {stop:g}."
        )
    gap = find_gap(curve, values, low, high)
    if gap is None:
        return
    edge = next((n for n, v in values.items() if np.isclose(v, gap.place)), f"{gap.place:.10g}")
    left, right = np.isfinite(curve([(low + gap.place) / 2, (gap.place + high) / 2], **values))
    side = ">" if right and (not left or high - gap.place > gap.place - low) else "<"
    setting = "".join(f", {name} = {value:.6g}" for name, value in values.items())
    raise CurveError(
        f"The curve {gap}{setting}, within the data's range ({low:.10g} to {high:.10g}). "
        f"Say where it holds, with a domain such as 'x {side} {edge}'; beyond that it keeps its "
        "edge value."
    )


@lru_cache(maxsize=256)
def nonzero_guards(expr: sp.Expr) -> tuple[sp.Expr, ...]:
    """Return the expressions whose zeros are poles or holes; each is NaN off its own piece."""
    return tuple(dict.fromkeys(_nonzero_guards(expr)))


def _nonzero_guards(expr: sp.Basic) -> Iterator[sp.Expr]:
    if isinstance(expr, sp.Piecewise):
        for index, (value, when) in enumerate(expr.args):
            earlier = [(sp.nan, other) for _, other in expr.args[:index]]
            for guard in _nonzero_guards(value):
                yield sp.Piecewise(*earlier, (guard, when), evaluate=False)
        return
    for arg in expr.args:
        yield from _nonzero_guards(arg)
    for guard in guards(expr.func, expr.args):
        if guard.needs != "nonnegative" and not guard.is_assured and guard.expr.has(x):
            # x**p has a pole only if p is negative.
            when = expr.exp < 0 if expr.is_Pow else sp.true
            yield sp.Piecewise((guard.expr, when))


def may_break(curve: Boundary) -> bool:
    """Whether anything in a curve's formula could give it a gap. A condition has none."""
    return not curve.has_closed_form or (not curve.is_condition and _has_open_guard(curve.expr))


@lru_cache(maxsize=256)
def _has_open_guard(expr: sp.Expr) -> bool:
    nodes = list(sp.preorder_traversal(expr))
    needs = (guard for node in nodes for guard in guards(node.func, node.args))
    return bool(expr.has(*JUMPING)) or not all(
        guard.is_assured for guard in needs if guard.expr.has(x)
    )


def _tidy(place: float, grid: Floats) -> float:
    return round(float(place), 9 - int(np.log10(min(grid[-1] - grid[0], 1 + abs(place))))) + 0.0


def _frontier(is_broken: Callable[[Floats], Bools], grid: Floats, broken: Bools) -> float:
    """Return the place where the curve first turns from defined to undefined, or back."""
    for _ in range(_ZOOMS):
        index = int(np.argmax(broken[:-1] != broken[1:]))
        grid = np.linspace(grid[index], grid[index + 1], len(_ZOOM))
        broken = is_broken(grid)
    return float(grid[0])


def _zoom(badness: Curve, grid: Floats) -> Floats:
    """Return a tight window about each of the worst local maxima of ``badness``."""
    score = np.nan_to_num(badness(grid[None])[0], nan=-np.inf)
    padded = np.pad(score, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((score > padded[:-2]) & (score >= padded[2:]))
    best = peaks[np.argsort(-score[peaks])[:_SUSPECTS]]
    window, rows = np.broadcast_to(grid, (len(best), len(grid))), np.arange(len(best))
    for _ in range(_ZOOMS):
        last = window.shape[1] - 1
        low, high = (window[rows, np.clip(best + step, 0, last), None] for step in (-1, 1))
        pad = 4 * np.spacing(np.abs(low))
        low, high = np.maximum(low - pad, grid[0]), np.minimum(high + pad, grid[-1])
        window = low + (high - low) * _ZOOM
        best = np.nan_to_num(badness(window), nan=-np.inf).argmax(axis=1)
    return window


def _guard_at(guard: sp.Expr, values: Mapping[str, float], points: Floats) -> Floats:
    return np.broadcast_to(evaluator(guard)({**values, "x": points}), points.shape)


def _zero(guard: Curve, grid: Floats) -> float | None:
    for window in _zoom(lambda points: -np.abs(guard(points)), grid):
        size = np.abs(guard(window))
        # At a zero the smallest value is no more than its change over the last few floats.
        if np.isfinite(size).all() and 2 * size.min() <= size.max():
            place = _tidy(window[size.argmin()], grid)
            if not np.isnan(guard(np.array([place]))[0]):  # unless the formula excepts it
                return place
    return None


def _jump(f: Curve, grid: Floats) -> float | None:
    def step(points: Floats) -> Floats:
        rise = np.abs(np.diff(f(points), axis=1))
        return np.pad(rise, ((0, 0), (0, 1)))

    windows = _zoom(step, grid)
    middle, span = windows[:, len(_ZOOM) // 2], np.ptp(windows, axis=1)
    # Across a jump the rise stays as the window narrows; even at a cusp it would shrink.
    wide = f(middle[:, None] + 1e4 * span[:, None] * (_ZOOM - 0.5))
    rise, noise = np.ptp(f(windows), axis=1), 1e-6 * np.median(np.abs(f(grid)))
    jumps = (rise > 0.5 * np.ptp(wide, axis=1)) & (rise > noise + 1e-9 * np.abs(wide).max(axis=1))
    jumps |= ~np.isfinite(rise)
    return float(middle[jumps.argmax()]) if jumps.any() else None
