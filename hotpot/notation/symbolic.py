"""A rule as one sympy expression."""

import sympy as sp

from hotpot.axes import AXES
from hotpot.data import Names
from hotpot.rule import Rule
from hotpot_core import x


def expression(rule: Rule, features: Names) -> sp.Expr:
    """Return the margin, signed to be positive on the side of the second class.

    Its constants are exact rationals. Given floats, sympy would pull a factor such as
    5e4343 out of exp(-4*x + 10000) whenever the expression is rebuilt.
    """
    formula, symbols = rule.curve.expr, [sp.Symbol(name) for name in features]
    # Real stand-ins keep sympy from writing re(x) while the expression is put together.
    reals = [sp.Dummy(real=True) for _ in features]
    centred = [
        AXES[axis].symbolic(real) - _exact(origin)
        for axis, real, origin in zip(rule.axes, reals, rule.origin, strict=True)
    ]
    u, v = (_exact(a) * centred[0] + _exact(b) * centred[1] for a, b in (rule.u, rule.v))
    # A rational exponent of 17 digits, though, would have sympy extract enormous roots.
    exponents = {s.name for power in formula.atoms(sp.Pow) for s in power.exp.free_symbols}
    terms = {
        sp.Symbol(name, real=True): sp.Float(value, 17) if name in exponents else _exact(value)
        for name, value in rule.values.items()
    }
    f = _substituted(formula, terms | {x: u})
    if rule.curve.domain:
        domain, (at_low, at_high) = rule.curve.interval, rule.curve.edge_values(rule.values)
        edges = [(at_low, sp.Le, domain.low), (at_high, sp.Ge, domain.high)]
        beyond = [
            (sp.Float(value, 17), past(u, edge.xreplace(terms)))
            for value, past, edge in edges
            if not edge.is_infinite
        ]
        f = sp.Piecewise(*beyond, (f, True))
    margin = (_exact(rule.height) * f if rule.height else 0) - v
    signed = margin if rule.second_is_below else -margin
    return _substituted(signed, dict(zip(reals, symbols, strict=True)))


def _substituted(expr: sp.Expr, terms: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Substitute, leaving Abs, Max and Min as written: sympy is slow to learn nothing of them."""
    if expr in terms or not expr.args:
        return terms.get(expr, expr)
    options = {"evaluate": False} if expr.func in (sp.Abs, sp.Max, sp.Min) else {}
    return expr.func(*(_substituted(arg, terms) for arg in expr.args), **options)


def _exact(number: float) -> sp.Rational:
    return sp.Rational(repr(float(number)))
