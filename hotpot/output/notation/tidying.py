"""Rewrite a fitted region as a scientist would: lines solved, and constants folded together."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import numpy as np
import sympy as sp

from hotpot.rules import UPRIGHT, Frame, Region
from hotpot.rules.lines import STEEP, coefficients, is_vertical
from hotpot_core import Boundary, FormulaError, Param, x, y
from hotpot_core.arrays import Floats
from hotpot_core.formula import write_formula
from hotpot_core.numeric import evaluator, is_reciprocal

#: A feature is written as (x - x0) if it lies this many times its own range from zero.
_FAR = 1e4
#: The points round the box at which a curve's two ends are looked for.
_AROUND = 2000


def tidy_forms(region: Region, box: Floats) -> Iterator[Region]:
    """Yield ways to write a region, the best first. ``box`` holds each feature's two ends."""
    shape, is_turned = region.shape, region.frame != UPRIGHT
    if shape.has_closed_form:
        with suppress(FormulaError), np.errstate(all="ignore"):
            if (line := coefficients(region)) is not None and (
                is_turned or (shape.free and is_vertical(line, box))
            ):
                yield from _solved(region, line, box)
            elif is_turned and not shape.free and (chord := _chord(region, box)) is not None:
                yield from _solved(replace(region, frame=UPRIGHT), chord, box)
            if is_turned and line is None:
                yield _folded(_about_the_data(_absorbed(region), box))
            elif not (is_turned or (shape.free and is_as_typed(shape))):
                yield _folded(region)
    yield region


def is_as_typed(shape: Boundary) -> bool:
    """Whether a formula is in someone's own words, rather than as sympy would arrange it."""
    return shape.has_closed_form and shape.formula != write_formula(shape.expr)


def _chord(region: Region, box: Floats) -> Floats | None:
    """Return the line between the places where an edge leaves an ellipse well outside the box.

    A curve that the data did not bend is that line, and is better printed as one.
    """
    turns = np.exp(1j * np.linspace(0, 2 * np.pi, _AROUND))
    around = np.array([turns.real, turns.imag]).T * 2 * np.ptp(box, axis=1) + box.mean(axis=1)
    margins = region.margin((around[:, 0], around[:, 1]))
    if len(at := np.flatnonzero(np.diff(margins >= 0))) != 2 or not np.isfinite(margins).all():
        return None
    shares = (margins[at] / (margins[at] - margins[at + 1]))[:, None]
    start, end = around[at] + shares * (around[at + 1] - around[at])
    normal = np.array([end[1] - start[1], start[0] - end[0]])
    normal *= np.sign(normal @ (around[margins.argmax()] - start))
    return np.append(normal, -normal @ start)


def _solved(region: Region, line: Floats, box: Floats) -> Iterator[Region]:
    """Yield the line as ``y <= a*x + b`` or, if it is vertical, as ``x <= b``."""
    frame, spans, middles = region.frame, np.ptp(box, axis=1), box.mean(axis=1)
    rates = line[:2] @ np.array([frame.u, frame.v])
    sways = np.abs(rates) * spans

    def solved_for(own: int, has_slope: bool) -> Region:
        other = 1 - own
        slope = -rates[other] / rates[own]
        pivot = (
            float(f"{middles[other]:.{int(np.log10(abs(middles[other]) / spans[other])) + 2}g}")
            if abs(middles[other]) > _FAR * spans[other]
            else 0.0
        )
        at = pivot if has_slope else middles[other]
        # These must not pass for parameters of the shape itself.
        a, b, c = islice(new_names(region.shape), 3)
        values = {b: frame.origin[own] + slope * (at - frame.origin[other]) - line[2] / rates[own]}
        values |= {a: slope, c: pivot} if has_slope else {}
        right = f"{a}*({'xy'[other]} - {c}) + {b}" if has_slope else b
        formula = f"{'xy'[own]} {'<=' if rates[own] < 0 else '>='} {right}"
        params = {name: Param(value, fixed=name == c) for name, value in values.items()}
        return Region(
            Boundary(region.shape.name, formula, params), values, is_inside=region.is_inside
        )

    if sways[0] > sways[1]:
        yield solved_for(0, has_slope=False)
    else:
        yield solved_for(1, has_slope=False)
    yield solved_for(0 if sways[0] > STEEP * sways[1] else 1, has_slope=True)


def new_names(shape: Boundary, letter: str = "c") -> Iterator[str]:
    taken = {*shape.params, *shape.covariates}
    return (name for name in (f"{letter}{n}" for n in count(1)) if name not in taken)


def _absorbed(region: Region) -> Region:
    """Move a curve's height, and any factor that all its x's or y's share, into u and v."""
    shape, (origin, u, v), height = region.shape, region.frame, region.height
    expr, stretches = shape.expr, []
    for variable in shape.variables:
        factors = set(_factors_of(variable, expr, region))
        factor = factors.pop() if len(factors) == 1 and not shape.domain else sp.S.One
        expr = expr.xreplace({variable: variable / factor})
        stretches.append(_value(factor, region))
    if not shape.is_condition:
        factor, expr = expr.as_independent(x, as_Add=False)
        height *= _value(factor, region)
        stretches.append(1 / abs(height))
        expr = expr if height > 0 else -expr
    frame = Frame(origin, *((a * k, b * k) for (a, b), k in zip((u, v), stretches, strict=True)))
    return replace(_with_formula(region, expr, {}), frame=frame, height=1.0, scales=())


def _about_the_data(region: Region, box: Floats) -> Region:
    """Move an origin that is over a box's width away to its middle, and the shape back to suit."""
    shape, middles, spans = region.shape, box.mean(axis=1), np.ptp(box, axis=1)
    if (np.abs(region.frame.origin - middles) <= 1.5 * spans).all() or not spans.all():
        return region
    places = 1 - np.floor(np.log10(spans)).astype(int)
    first, second = map(round, middles.tolist(), places.tolist())
    u, v = (float(each[0]) for each in region.frame.of((np.array([first]), np.array([second]))))
    along, across = (sp.Symbol(name, real=True) for name in islice(new_names(shape), 2))
    expr = shape.expr.xreplace({x: x + along, y: y + across})
    if not shape.is_condition:
        expr -= across
    values = {**region.values, along.name: u, across.name: v}
    params = {**shape.params, along.name: Param(u), across.name: Param(v)}
    domain = shape.domain and _shifted_domain(shape, along)
    moved = Boundary(shape.name, expr, params, domain=domain)
    frame = region.frame._replace(origin=(first, second))
    return replace(region, shape=moved, values={n: values[n] for n in moved.params}, frame=frame)


def _shifted_domain(shape: Boundary, shift: sp.Symbol) -> str:
    """Return the domain of ``f(x + shift)``. A curve keeps its value at an edge, closed or not."""
    low, high = shape.interval.low, shape.interval.high
    text = "x" if low.is_infinite else f"{write_formula(low - shift)} < x"
    return text if high.is_infinite else f"{text} < {write_formula(high - shift)}"


def _factors_of(variable: sp.Symbol, expr: sp.Basic, region: Region) -> Iterator[sp.Expr]:
    """Yield, for each place where the variable stands, the positive constant that scales it."""
    if not expr.has(variable):
        return
    factor, rest = (
        expr.as_independent(x, y, as_Add=False) if isinstance(expr, sp.Expr) else (sp.S.One, expr)
    )
    base, exponent = rest.as_base_exp() if isinstance(rest, sp.Expr) else (rest, sp.S.One)
    if base == variable and exponent.is_Integer:
        yield (factor if _value(factor, region) > 0 else -factor) ** (1 / exponent)
    else:
        for part in expr.args:
            yield from _factors_of(variable, part, region)


def _folded(region: Region) -> Region:
    return _with_formula(region, *folding(region.shape))


def folding(shape: Boundary) -> tuple[sp.Basic, dict[str, sp.Expr]]:
    """Replace each stretch of arithmetic on constants, such as 2*r, by one new constant.

    Return the formula, and what each of those stands for.
    """
    names, variables = new_names(shape), {x, y, *shape.covariate_symbols}
    pinned, folds = shape.interval.condition.free_symbols, dict[sp.Expr, sp.Symbol]()

    def is_constant(expr: sp.Basic) -> bool:
        return isinstance(expr, sp.Expr) and not expr.has(*variables, *pinned)

    def fold(expr: sp.Basic) -> sp.Basic:
        if not expr.free_symbols - variables or not expr.args:
            return expr
        if is_constant(expr):
            sign = -1 if expr.could_extract_minus_sign() else 1
            if (sign * expr).is_Symbol:
                return expr
            if sign * expr not in folds:
                folds[sign * expr] = sp.Symbol(next(names), real=True)
            return sign * folds[sign * expr]
        if not (expr.is_Add or expr.is_Mul):
            return expr.func(*map(fold, expr.args))
        constants, others = sp.sift(expr.args, is_constant, binary=True)
        together = expr.func(*constants)
        # A divisor stays one, as in x/tau and ((x - a)/b)^2.
        divisor = (
            next(iter(set(constants) - {-1}), None) if len(set(constants) - {-1}) == 1 else None
        )
        is_kept = divisor is not None and is_reciprocal(divisor) and divisor.base.is_Symbol
        return expr.func(together if is_kept else fold(together), *map(fold, others))

    expr = fold(shape.expr)
    return expr, {symbol.name: part for part, symbol in folds.items()}


def _with_formula(region: Region, expr: sp.Basic, folds: dict[str, sp.Expr]) -> Region:
    shape = region.shape
    params, values = dict(shape.params), dict(region.values)
    for name, part in folds.items():
        values[name] = _value(part, region)
        params[name] = Param(
            values[name], fixed=all(params[s.name].fixed for s in part.free_symbols)
        )
    used = {symbol.name for symbol in expr.free_symbols | shape.interval.condition.free_symbols}
    params = {name: param for name, param in params.items() if name in used}
    shape = Boundary(shape.name, expr, params, domain=shape.domain, covariates=shape.covariates)
    return replace(region, shape=shape, values={name: values[name] for name in shape.params})


def _value(expr: sp.Expr, region: Region) -> float:
    return float(evaluator(sp.S(expr))(region.values))
