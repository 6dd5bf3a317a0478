"""A formula that can be any straight line, such as ``y = a*x + b``, fitted by angle and offset.

So every way of writing a line gives the same one, and its draws may pass through the vertical.
With covariates the line may have further terms, such as ``c*log(age)``, each with a free factor.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot.learning.inference.prior import ANGLE, OFFSET, Prior
from hotpot.learning.samples.summary import middle
from hotpot.learning.search.family import Family, Located, with_free
from hotpot.learning.search.screening import regression_line
from hotpot.rules import Columns
from hotpot.rules.lines import linear_terms
from hotpot_core import Boundary, x, y
from hotpot_core.angle import Points
from hotpot_core.arrays import Floats
from hotpot_core.numeric import evaluator
from hotpot_core.placing import Placement

#: The share of the draws beyond each end of a 90% interval.
_TAIL = 0.05


class LineBasis(NamedTuple):
    #: What the margin is a sum of multiples of, beside 1. The angle is between the first two.
    terms: tuple[sp.Expr, ...]
    #: It takes the factors of those, and last of 1, to a multiple of 1 and the parameters.
    matrix: Floats


@lru_cache
def line_basis(shape: Boundary) -> LineBasis | None:
    """Return None unless the shape's unbounded parameters make its margin any such sum."""
    symbols, factors = sp.symbols(list(shape.free), real=True), _factors_by_term(shape)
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
    return LineBasis(tuple(factors)[:-1], np.linalg.inv(matrix))


def _factors_by_term(shape: Boundary) -> dict[sp.Expr, sp.Expr]:
    """Return the margin's terms, the features first and 1 last, with what multiplies each."""
    if not shape.covariates:
        return dict(zip((x, y, sp.S.One), linear_terms(shape) or (), strict=False))
    if len(shape.edges) != 1:
        return {}
    factors: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for part in sp.Add.make_args(sp.expand_mul(shape.edges[0])):
        factor, term = part.as_independent(x, y, *shape.covariate_symbols, as_Add=False)
        factors[term] += factor
    others = sp.ordered(factors.keys() - {x, y, sp.S.One})
    return {term: factors[term] for term in (*filter(factors.get, (x, y)), *others, sp.S.One)}


class Line(Family):
    """The coordinates are the angle, the offset, and the factor of each further scaled term."""

    def __init__(self, shape: Boundary, basis: LineBasis, points: Points) -> None:
        self.shape, self.basis = shape, basis
        self.prior = Prior((ANGLE, *[OFFSET] * (len(basis.terms) - 1)))
        frames = dict(zip((x, y), zip(points.centre, points.scale, strict=True), strict=True))
        each = zip(basis.terms, self._terms(points), strict=True)
        self.centre, self.scale = np.transpose(
            [frames.get(term) or middle(values, points.weights) for term, values in each]
        )

    def _terms(self, points: Points) -> list[Floats]:
        first, second, *covariates = points.columns
        values = self.shape.with_covariates({"x": first, "y": second}, covariates)
        with np.errstate(all="ignore"):
            return [evaluator(term)({**self.shape.defaults, **values}) for term in self.basis.terms]

    def coordinates(self, points: Points) -> Columns:
        each = zip(self._terms(points), self.centre, self.scale, strict=True)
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
        return np.asarray(multiples[:, 1:] / multiples[:, :1])

    def located(self, theta: Floats) -> Located:
        values = with_free(self.shape, self.parameters(theta[None])[0].tolist())
        return Located(
            self.shape, values, Placement(), bool(self._multiples(theta[None])[0, 0] > 0)
        )

    def unbounded(self, thetas: Floats) -> dict[str, tuple[bool, bool]]:
        """The parameters pass through infinity if their interval holds a change of side."""
        is_inside = self._multiples(thetas)[:, 0] > 0
        is_open = min(is_inside.mean(), 1 - is_inside.mean()) > _TAIL
        return dict.fromkeys(self.shape.free if is_open else (), (True, True))
