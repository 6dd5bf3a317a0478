"""A shape: a curve f(x) or a condition in x and y, with its parameters and its claims."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from hotpot_core.arrays import Floats, Pair
from hotpot_core.condition import comparisons, difference, joined, sides
from hotpot_core.domain import Interval, edge_value, parse_domain
from hotpot_core.errors import CurveError, did_you_mean
from hotpot_core.formula import is_equation, parse_formula, write_formula
from hotpot_core.numeric import evaluator
from hotpot_core.vocabulary import x, y


@dataclass(frozen=True)
class Param:
    """A curve's parameter.

    Parameters
    ----------
    value : float
        The value it has until a fit learns another.
    bounds : (float, float)
        The values a fit may choose from, and that proofs cover.
    fixed : bool
        Keep the value in every fit, as suits one that only repeats the width or height.
    """

    value: float = 1.0
    bounds: Pair = (-math.inf, math.inf)
    fixed: bool = False

    def __post_init__(self) -> None:
        try:
            value, (low, high) = float(self.value), map(float, self.bounds)
        except (TypeError, ValueError, OverflowError):
            raise CurveError(f"A Param needs a number and a pair of bounds, not {self}.") from None
        if not (low < high and low <= value <= high and math.isfinite(value)):
            raise CurveError(f"A Param needs a finite value within rising bounds, not {self}.")
        object.__setattr__(self, "value", value)
        object.__setattr__(self, "bounds", (low, high))

    def adjusted(self, setting: Any) -> "Param":
        """Return it as a user set it: a number fixes, a pair bounds, a Param replaces."""
        if isinstance(setting, Param):
            return setting
        if np.ndim(setting) == 0:
            return Param(setting, fixed=True)
        low, high = setting
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        if low == high:
            return Param(low, fixed=True)
        starts = (self.value, (low + high) / 2, low + 1 + abs(low), high - 1 - abs(high))
        return Param(next((start for start in starts if low < start < high), low), (low, high))


@dataclass(frozen=True, repr=False)
class Boundary:
    """A shape that divides the plane: a curve ``y = f(x)``, or a condition in x and y.

    Parameters
    ----------
    name : str
    formula : str, sympy expression or vectorised callable
        Such as ``"tanh(x/k)"`` or ``"x^2 + y^2 <= r^2"``. Names other than ``x`` and ``y`` are
        parameters. A callable is f(x), and has no closed form.
    params : dict of Param, optional
        A number fixes a parameter and a pair bounds it. One left out is free, from 1.
    symmetry : {"odd", "even"}, optional
        A claim, which `check_boundary` verifies.
    description : str, optional
    domain : str, optional
        Such as ``"x < b"``. Beyond it a curve keeps its value at the edge.
    covariates : names, optional
        Names that are no parameters, but have a value for each row, as x has.

    Examples
    --------
    >>> softsign = Boundary("softsign", "x / (k + abs(x))", params={"k": Param(0.5, (0.01, 3))})
    >>> print(softsign)
    softsign: f(x) = x/(k + Abs(x)), k = 0.5
    >>> softsign([-0.5, 1.5])
    array([-0.5 ,  0.75])
    """

    name: str
    formula: str | sp.Expr | Callable[[Floats], ArrayLike]
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)
    symmetry: str | None = None
    description: str = ""
    domain: str | None = None
    covariates: tuple[str, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise CurveError(f"A curve's name must be text, not {self.name!r}.")
        if self.symmetry not in (None, "none", "odd", "even"):
            raise CurveError(f"symmetry must be 'odd', 'even' or None, not {self.symmetry!r}.")
        if not isinstance(self.domain, str | None):
            raise CurveError(f"A domain must be text such as 'x < b', not {self.domain!r}.")
        if self.symmetry == "none":
            object.__setattr__(self, "symmetry", None)
        object.__setattr__(self, "covariates", tuple(self.covariates))
        settings = dict(self.params or {})
        if isinstance(self.formula, sp.Basic):
            # Through text, so that one grammar decides what a curve may hold.
            variables = {"x", "X"} if isinstance(self.formula, sp.Expr) else {"x", "X", "y", "Y"}
            variables |= set(self.covariates)
            names = {symbol.name for symbol in self.formula.free_symbols} - variables
            settings = {name: Param() for name in names} | settings
            object.__setattr__(self, "formula", write_formula(self.formula))
        elif not (isinstance(self.formula, str) or callable(self.formula)):
            raise CurveError(
                f"A curve is a name, a formula, a Boundary or a function, not {self.formula!r}."
            )
        object.__setattr__(self, "params", settings)
        if self.is_condition and self.domain:
            raise CurveError("A condition takes no domain: add it with and, as in '... and x < b'.")
        if self.covariates and self.domain:
            raise CurveError(
                "A curve with a covariate takes no domain: to say where it holds, write it as a "
                "condition, as in 'x < b and y < a/(x - b) + c'."
            )
        symbols = self.interval.condition.free_symbols
        symbols |= self.expr.free_symbols if self.has_closed_form else set()
        symbols -= {*self.variables, *self.covariate_symbols}
        found = {name: Param() for name in sorted(symbol.name for symbol in symbols)}
        object.__setattr__(self, "params", MappingProxyType(_adjusted(found, settings)))

    @property
    def has_closed_form(self) -> bool:
        return isinstance(self.formula, str)

    @cached_property
    def is_condition(self) -> bool:
        """Whether it is a condition in x and y, rather than a curve f(x)."""
        return self.has_closed_form and not isinstance(self.expr, sp.Expr)

    @property
    def variables(self) -> tuple[sp.Symbol, ...]:
        """The symbols in `expr` that stand for the features."""
        return (x, y) if self.is_condition else (x,)

    @property
    def covariate_symbols(self) -> tuple[sp.Symbol, ...]:
        return tuple(sp.Symbol(name, real=True) for name in self.covariates)

    def with_covariates(
        self, values: Mapping[str, Any], covariates: Sequence[Any]
    ) -> Mapping[str, Any]:
        """Return the parameters' values and, under their names, the covariates'."""
        if not self.covariates:
            return values
        return {**values, **dict(zip(self.covariates, covariates, strict=True))}

    @cached_property
    def edges(self) -> tuple[sp.Expr, ...]:
        """For each comparison, an expression that is positive where it holds. A curve has one."""
        if self.is_condition:
            return tuple(each.gts - each.lts for each in comparisons(self.expr))
        return (self.expr - y,) if self.has_closed_form else ()

    @property
    def is_equation(self) -> bool:
        """Whether it is written as ``y = ...``."""
        return isinstance(self.formula, str) and is_equation(self.formula)

    @cached_property
    def expr(self) -> sp.Basic:
        """f(x), or the condition, in sympy. Its symbols are real, like ``hotpot_core.x``."""
        if not isinstance(self.formula, str):
            raise CurveError(
                f"The curve {self.name!r} is a Python function, which has no closed form to "
                "print, prove, export or save. Give it as a formula such as 'tanh(x/b)'."
            )
        return _parsed(self.formula, frozenset(self.params), covariates=self.covariates)

    @cached_property
    def typed(self) -> sp.Basic:
        """`expr` with nothing simplified, for printing."""
        return parse_formula(str(self.formula), self.params, True, self.covariates)

    @cached_property
    def interval(self) -> Interval:
        """The domain, or the whole line."""
        return Interval() if self.domain is None else parse_domain(self.domain, self.params)

    @property
    def defaults(self) -> dict[str, float]:
        return {name: param.value for name, param in self.params.items()}

    @property
    def free(self) -> dict[str, Param]:
        """The parameters that a fit may learn."""
        return {name: param for name, param in self.params.items() if not param.fixed}

    def with_settings(
        self, params: Mapping[str, Any] | None = None, domain: str | None = None
    ) -> "Boundary":
        """Return a copy with some parameters fixed or bounded, or with another domain."""
        if not params and domain is None:
            return self
        known = {name: Param() for name in params or {}} | dict(self.params)
        return replace(self, params=_adjusted(known, params or {}), domain=domain or self.domain)

    def __call__(self, x: ArrayLike, y: ArrayLike | None = None, /, **params: Any) -> Any:
        """Evaluate the shape.

        Parameters
        ----------
        x, y : array
        **params : float
            Values to use in place of the parameters' own, and those of any covariates.

        Returns
        -------
        array
            Given x alone, f(x). Given y too, whether each point meets the condition, or lies
            on or below the curve.
        """
        points, values = np.asarray(x, dtype=float), self.defaults | params
        if self.is_condition:
            if y is None:
                raise CurveError(f"{self.name!r} is a condition, so it needs both x and y.")
            return self.margin(points, np.asarray(y, dtype=float), values) >= 0
        f = self.formula_at(points, values)
        if self.domain is not None:
            low, high = self.interval.edges(values)
            at_low, at_high = self.edge_values(values)
            f = np.where(points <= low, at_low, np.where(points >= high, at_high, f))
        return f if y is None else np.asarray(y) <= f

    def formula_at(self, points: Floats, values: Mapping[str, Any]) -> Floats:
        """Evaluate without regard to the domain. The parameters may be arrays too."""
        with np.errstate(all="ignore"):
            if isinstance(self.formula, str):
                f = evaluator(self.expr)({**values, "x": points})
            else:
                f = self._function_at(points)
        return _broadcast(f, points, *values.values())

    def difference(
        self, index: int, x: Floats, y: Floats, values: Mapping[str, Any], scale: Any = None
    ) -> Floats:
        """Return how far one of a condition's comparisons holds."""
        each, names = comparisons(self.expr)[index], {**values, "x": x, "y": y}
        with np.errstate(all="ignore"):
            greater, lesser = (evaluator(side)(names) for side in sides(self.expr)[each])
            found = difference(each, greater, lesser, scale)
        return _broadcast(found, x, y, *values.values())

    def margin(
        self, x: Floats, y: Floats, values: Mapping[str, Any], scales: Sequence[Any] = ()
    ) -> Floats:
        """Return a condition's signed function. ``scales`` weighs its comparisons."""
        scales = scales if len(scales) else [None] * len(comparisons(self.expr))
        found = [self.difference(index, x, y, values, scale) for index, scale in enumerate(scales)]
        return joined(self.expr, found)

    def edge_values(self, values: Mapping[str, float]) -> Pair:
        """Return what the curve keeps below and above its domain."""
        if not self.has_closed_form:
            low, high = self.interval.edges(values)
            at_low, at_high = (
                on if np.isfinite(on) else inside
                for on, inside in self.formula_at(
                    np.nextafter([[low], [high]], [[low, high], [high, low]]), values
                )
            )
            return at_low, at_high
        return _edge_values(self.expr, self.interval, tuple(values.items()))

    def _function_at(self, points: Floats) -> Floats:
        assert callable(self.formula)
        try:
            f = np.asarray(self.formula(points.flatten())).astype(float, casting="same_kind")
            return np.broadcast_to(f, points.size).reshape(points.shape)
        except (AttributeError, TypeError, ValueError) as error:
            raise CurveError(
                f"The curve {self.name!r} must be vectorised: given an array of x it must "
                f"return one real number for each ({error})."
            ) from error

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (self.symmetry, self.description, self.domain)
        anew = partial(type(self), covariates=self.covariates)
        return anew, (self.name, self.formula, dict(self.params), *fields)

    @property
    def statement(self) -> str:
        """The formula as it was understood."""
        formula = write_formula(self.expr) if self.has_closed_form else "a Python function"
        return formula if self.is_condition else f"f(x) = {formula}"

    def __repr__(self) -> str:
        domain = f" for {self.domain}" if self.domain else ""
        values = "".join(f", {name} = {value:g}" for name, value in self.defaults.items())
        return f"{self.name}: {self.statement}{domain}{values}"

    def latex(self) -> str:
        """Return the curve as LaTeX for maths mode."""
        parts = ["f(x) = " * (not self.is_condition) + sp.latex(self.expr, ln_notation=True)]
        if self.domain:
            parts.append(sp.latex(self.interval.condition))
        parts += [f"{sp.latex(sp.Symbol(n))} = {value:g}" for n, value in self.defaults.items()]
        return r",\quad ".join(parts)

    def _repr_latex_(self) -> str | None:
        return f"$\\displaystyle {self.latex()}$" if self.has_closed_form else None


_parsed = lru_cache(maxsize=256)(parse_formula)


def _broadcast(result: Any, *inputs: Any) -> Floats:
    """Give a result the shape of all its inputs, whether or not it depends on each."""
    shape = np.broadcast(*inputs).shape
    return np.asarray(result) if np.shape(result) == shape else np.broadcast_to(result, shape)


@lru_cache(maxsize=256)
def _edge_values(expr: sp.Expr, domain: Interval, values: tuple[tuple[str, float], ...]) -> Pair:
    floats = {name: float(value) for name, value in values}
    at_low, at_high = (
        math.nan if edge.is_infinite else edge_value(expr, edge, inward, floats)
        for edge, inward in ((domain.low, 1), (domain.high, -1))
    )
    return at_low, at_high


def _adjusted(params: Mapping[str, Param], settings: Mapping[str, Any]) -> dict[str, Param]:
    adjusted = dict(params)
    for name, setting in settings.items():
        if name not in params:
            raise CurveError(
                f"The curve has no parameter {name!r}; it has {', '.join(params) or 'none'}."
                + did_you_mean(name, params)
            )
        try:
            adjusted[name] = params[name].adjusted(setting)
        except (TypeError, ValueError):
            raise CurveError(
                f"Parameter {name!r} needs a finite number or a pair (low, high), not {setting!r}."
            ) from None
    return adjusted
