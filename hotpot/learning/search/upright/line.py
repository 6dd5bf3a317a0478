"""A formula that can be any straight line, such as ``y = a*x + b``, fitted by angle and offset.

So every way of writing a line gives the same one, and its draws may pass through the vertical.
With covariates the line may have further terms, such as ``c*log(age)``, each with a free factor.
"""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot.learning.inference.prior import ANGLE, OFFSET, Prior
from hotpot.learning.samples.summary import middle
from hotpot.learning.search.family import Family, Located, with_free
from hotpot.learning.search.screening import regression_line
from hotpot.rules import Columns, Region
from hotpot.rules.lines import factors_of_line
from hotpot_core import Boundary, CurveError, x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Bools, Floats
from hotpot_core.numeric import evaluator
from hotpot_core.placing import Placement

#: The share of the draws beyond each end of a 90% interval.
_TAIL = 0.05
#: A power law's coefficient is within so many factors of ten of 1, so that its powers are finite.
_MOST_DECADES = 150


class LineBasis(NamedTuple):
    #: What the margin is a sum of multiples of, beside 1. The angle is between the first two.
    terms: tuple[sp.Expr, ...]
    #: It takes the factors of those, and last of 1, to a multiple of 1 and the parameters.
    matrix: Floats
    #: Which parameters are in the margin only by their log10. The matrix gives that of those.
    is_logged: Bools


@lru_cache
def line_basis(shape: Boundary) -> LineBasis | None:
    """Return None unless the shape's unbounded parameters make its margin any such sum."""
    symbols = sp.symbols(list(shape.free), real=True)
    edge, logged = _with_logs_apart(shape, symbols)
    factors = _factors_by_term(shape, edge)
    is_bounded = np.isfinite([each.bounds for each in shape.free.values()]).any()
    if is_bounded or len(factors) < 3 or len(symbols) != len(factors) - 1:
        return None
    column = sp.Matrix(list(factors.values()))
    slopes = column.jacobian(symbols)
    if slopes.has(*symbols) or any(term.has(*symbols) for term in factors):
        return None
    values = with_free(shape, [0] * len(symbols))
    cells = [float(evaluator(each)(values)) for each in column.row_join(slopes)]
    matrix = np.reshape(cells, (len(factors), -1))
    if not abs(np.linalg.det(matrix)) > 0:
        return None
    return LineBasis(
        tuple(factors)[:-1], np.linalg.inv(matrix), np.array([s in logged for s in symbols])
    )


def _with_logs_apart(
    shape: Boundary, symbols: list[sp.Symbol]
) -> tuple[sp.Expr | None, set[sp.Symbol]]:
    """On log axes a power law is a line. Return the margin as that sum, in which a parameter
    stands for its own log10 if it is one of those that are returned too."""
    if len(shape.edges) != 1 or shape.domain:
        return None, set()
    [edge] = shape.edges
    if not any(each.has(x, y) for each in edge.atoms(sp.log)):
        return edge, set()
    apart = sp.expand_mul(sp.expand_log(edge, force=True))
    logged = {each for each in symbols if apart.has(sp.log(each))}
    if not logged or apart.xreplace({sp.log(each): 0 for each in logged}).has(*logged):
        return edge, set()
    return apart.xreplace({sp.log(each): each * sp.log(10) for each in logged}), logged


def _factors_by_term(shape: Boundary, edge: sp.Expr | None) -> dict[sp.Expr, sp.Expr]:
    """Return the margin's terms, the features first and 1 last, with what multiplies each."""
    if edge is None:
        return {}
    if not shape.covariates:
        return dict(zip((x, y, sp.S.One), factors_of_line(edge) or (), strict=False))
    factors: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for part in sp.Add.make_args(sp.expand_mul(edge)):
        factor, term = part.as_independent(x, y, *shape.covariate_symbols, as_Add=False)
        factors[term] += factor
    others = sp.ordered(factors.keys() - {x, y, sp.S.One})
    return {term: factors[term] for term in (*filter(factors.get, (x, y)), *others, sp.S.One)}


def terms_at(shape: Boundary, basis: LineBasis, columns: Columns) -> list[Floats]:
    first, second, *covariates = columns
    values = shape.with_covariates({"x": first, "y": second}, covariates)
    with np.errstate(all="ignore"):
        return [evaluator(term)({**shape.defaults, **values}) for term in basis.terms]


class Line(Family):
    """The coordinates are the angle, the offset, and the factor of each further scaled term."""

    has_one_peak = True

    def __init__(self, shape: Boundary, basis: LineBasis, points: Points) -> None:
        self.shape, self.basis = shape, basis
        self.prior = Prior((ANGLE, *[OFFSET] * (len(basis.terms) - 1)))
        frames = dict(zip((x, y), zip(points.centre, points.scale, strict=True), strict=True))
        each = zip(basis.terms, terms_at(self.shape, self.basis, points.columns), strict=True)
        self.centre, self.scale = np.transpose(
            [frames.get(term) or middle(values, points.weights) for term, values in each]
        )

    def coordinates(self, points: Points) -> Columns:
        each = zip(
            terms_at(self.shape, self.basis, points.columns), self.centre, self.scale, strict=True
        )
        return tuple((values - centre) * (1 / scale) for values, centre, scale in each)

    def start(self, points: Points) -> Floats:
        return np.nan_to_num([regression_line(self.coordinates(points), points.votes)])

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        angle, bias, *factors = thetas.T[..., None]
        margins = at[0] * np.sin(angle) - at[1] * np.cos(angle) + bias
        for factor, values in zip(factors, at[2:], strict=True):
            margins += factor * values
        return np.asarray(margins)

    def sliding_step(self, theta: Floats, points: Points) -> Floats:
        return np.asarray(np.eye(len(theta))[1])

    def _multiples(self, thetas: Floats) -> Floats:
        angle, bias, *factors = thetas.T
        angle = np.where(np.sin(angle), angle, np.finfo(float).eps)  # x = a*y + b is never level
        rates = np.array([np.sin(angle), -np.cos(angle), *factors]).T / self.scale
        return np.asarray(
            np.column_stack([rates, bias - rates @ self.centre]) @ self.basis.matrix.T
        )

    def parameters(self, thetas: Floats) -> Floats:
        multiples = self._multiples(thetas)
        found, is_logged = multiples[:, 1:] / multiples[:, :1], self.basis.is_logged
        found[:, is_logged] = 10 ** found[:, is_logged].clip(-_MOST_DECADES, _MOST_DECADES)
        return np.asarray(found)

    def require_finite(self, theta: Floats) -> None:
        logs = np.log10(self.parameters(theta[None])[0, self.basis.is_logged])
        if (np.abs(logs) > _MOST_DECADES - 1).any():
            raise CurveError("The boundary is too steep to write as this power law. Fit a line.")

    def located(self, theta: Floats) -> Located:
        values = with_free(self.shape, self.parameters(theta[None])[0].tolist())
        return Located(
            self.shape, values, Placement(), bool(self._multiples(theta[None])[0, 0] > 0)
        )

    def regions(self, thetas: Floats) -> tuple[Region, ...]:
        first, are_inside = self.located(thetas[0]).region, self._multiples(thetas)[:, 0] > 0
        each = zip(self.parameters(thetas).tolist(), are_inside.tolist(), strict=True)
        return tuple(
            replace(first, values=with_free(self.shape, values), is_inside=is_inside)
            for values, is_inside in each
        )

    def unbounded(self, thetas: Floats) -> dict[str, tuple[bool, bool]]:
        """The parameters pass through infinity if their interval holds a change of side."""
        is_inside = self._multiples(thetas)[:, 0] > 0
        is_open = min(is_inside.mean(), 1 - is_inside.mean()) > _TAIL
        return dict.fromkeys(self.shape.free if is_open else (), (True, True))
