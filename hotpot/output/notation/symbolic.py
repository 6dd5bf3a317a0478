"""A region as one sympy expression."""

import sympy as sp

from hotpot.rules import Region, Rule, axis_of
from hotpot_core import x, y
from hotpot_core.condition import is_switch


def expression(region: Region, rule: Rule) -> sp.Expr:
    """Return the margin in the rule's features, positive within the region.

    Its constants are exact rationals. Given floats, sympy would pull a factor such as
    5e4343 out of exp(-4*x + 10000) whenever the expression is rebuilt.
    """
    shape, frame = region.shape, region.frame
    # Real stand-ins keep sympy from writing re(x) while the expression is put together.
    reals = [sp.Dummy(real=True) for _ in rule.plane.columns]
    centred = [
        axis_of(axis).symbolic(real) - _exact(origin)
        for axis, real, origin in zip(
            rule.axes, rule.plane.expressions(reals), frame.origin, strict=True
        )
    ]
    u, v = (_exact(a) * centred[0] + _exact(b) * centred[1] for a, b in (frame.u, frame.v))
    # A rational exponent of 17 digits, though, would have sympy extract enormous roots.
    exponents = {s.name for power in shape.expr.atoms(sp.Pow) for s in power.exp.free_symbols}
    values = {
        sp.Symbol(name, real=True): sp.Float(value, 17) if name in exponents else _exact(value)
        for name, value in region.values.items()
    }
    for symbol, name in zip(shape.covariate_symbols, rule.plane.covariate_names, strict=False):
        values[symbol] = reals[rule.plane.columns.index(name)]
    if shape.is_condition:
        margin = _substituted(_signed(shape.expr), values | {x: u, y: v})
    else:
        margin = (_exact(region.height) * _curve(region, values, u) if region.height else 0) - v
    symbols = dict(zip(reals, map(sp.Symbol, rule.plane.columns), strict=True))
    return _substituted(margin if region.is_inside else -margin, symbols)


def _signed(condition: sp.Basic) -> sp.Expr:
    if is_switch(condition):  # it is no edge, so no point is near it, even at sex == 1
        return sp.Piecewise((sp.oo, condition), (-sp.oo, True))
    if condition.is_Relational:
        return condition.gts - condition.lts
    join = sp.Min if isinstance(condition, sp.And) else sp.Max
    return join(*map(_signed, condition.args), evaluate=False)


def _curve(region: Region, values: dict[sp.Symbol, sp.Expr], u: sp.Expr) -> sp.Expr:
    shape = region.shape
    f = _substituted(shape.expr, values | {x: u})
    if not shape.domain:
        return f
    at_low, at_high = shape.edge_values(region.values)
    edges = [(at_low, sp.Le, shape.interval.low), (at_high, sp.Ge, shape.interval.high)]
    beyond = [
        (sp.Float(value, 17), past(u, edge.xreplace(values)))
        for value, past, edge in edges
        if not edge.is_infinite
    ]
    return sp.Piecewise(*beyond, (f, True))


def _substituted(expr: sp.Expr, values: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Substitute, leaving Abs, Max and Min as written: sympy is slow to learn nothing of them."""
    if expr in values or not expr.args:
        return values.get(expr, expr)
    options = {"evaluate": False} if expr.func in (sp.Abs, sp.Max, sp.Min) else {}
    return expr.func(*(_substituted(arg, values) for arg in expr.args), **options)


def _exact(number: float) -> sp.Rational:
    return sp.Rational(repr(float(number)))
