"""Lines that meet: a multinomial logistic regression, as an ordinary rule and its odds.

A point goes to the class with the highest score. So a class's region is where it beats each class
that comes after it in the rule, and each such comparison is one side of a straight line.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hotpot.data.columns import classified
from hotpot.learning.objectives.multinomial import Multinomial
from hotpot.learning.probabilities.calibration import Odds
from hotpot.learning.samples.class_points import design_of
from hotpot.rules import Columns, Region, Rule, on_axes
from hotpot_core import Boundary, x, y
from hotpot_core.arrays import Floats, Pair, chunks
from hotpot_core.condition import comparisons
from hotpot_core.numeric import EXP_LIMIT
from hotpot_core.placing import Placement

_EPSILON = float(np.finfo(float).eps)
#: A line is solved for y if it is this many standard errors from vertical: no draw then tips over.
_CLEAR_OF_VERTICAL = 5
#: Scores whose slopes differ by less, in log-odds for each scaled unit, differ only by rounding.
_LEAST_SLOPE = 1e-9


@dataclass(frozen=True, eq=False)
class SoftmaxOdds(Odds):
    """The odds of a rule whose lines meet. Its regions need no calibrations."""

    centre: Pair
    scale: Pair
    #: For each of the rule's codes, its score's factors of the two scaled features and of 1.
    coefficients: Floats

    def log_odds(self, columns: Columns) -> Floats:
        """Return each class's log-odds against the likeliest of the others."""
        rule, predicted = self.rule, classified(self.rule, columns)
        odds = np.full((len(rule.classes), len(predicted)), -float(EXP_LIMIT))
        for rows in chunks(len(predicted)):
            at = on_axes((columns[0][rows], columns[1][rows]), rule.axes)
            scores = self.coefficients @ design_of(at, self.centre, self.scale)
            # The rule names the winner, so that rounding on a line cannot make the two disagree.
            is_winner = np.equal.outer(rule.codes, predicted[rows])
            behind = (scores - (scores * is_winner).sum(axis=0)).clip(max=-10 * _EPSILON)
            lead = -np.where(is_winner, -np.inf, behind).max(axis=0)
            odds[list(rule.codes), rows] = np.where(is_winner, lead, behind)
        return odds.T

    def chances(self, log_odds: Floats) -> Floats:
        found = np.exp(log_odds.clip(np.log(_EPSILON), 0))  # no certainty may come of rounding
        return np.ascontiguousarray(found / found.sum(axis=1, keepdims=True))


class Border(NamedTuple):
    """The line between two classes, by their places in the rule, solved for one feature."""

    own: int
    rival: int
    subject: int

    @property
    def names(self) -> tuple[str, str]:
        """Those of its slope and intercept, numbered by the rival's line in the printed rule."""
        return f"a{self.rival + 1}", f"b{self.rival + 1}"

    def solved(self, fit: Multinomial, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the slope, the intercept, and the log-odds gained by a unit of the subject.

        The coefficients may be a stack of draws.
        """
        difference = coefficients[..., self.own, :] - coefficients[..., self.rival, :]
        rates = difference[..., :2] / fit.points.scale
        constant, rate = difference[..., 2] - rates @ fit.points.centre, rates[..., self.subject]
        return -rates[..., 1 - self.subject] / rate, -constant / rate, rate


def has_distinct_classes(fit: Multinomial) -> bool:
    """Whether a line lies between every two classes, as none does if their rows are the same."""
    pairs = combinations(fit.coefficients[:, :2], 2)
    return all(np.abs(first - second).max() > _LEAST_SLOPE for first, second in pairs)


def borders_of(fit: Multinomial, own: int) -> list[Border]:
    """Return the lines that bound a class's region."""
    later = np.arange(own + 1, len(fit.coefficients))
    lines = fit.coefficients[own] - fit.coefficients[later]
    rivals = [rival for place, rival in enumerate(later.tolist()) if _is_edge(lines, place)]
    roots, borders = fit.root.reshape(*fit.coefficients.shape, -1), []
    for rival in rivals or later.tolist():  # a region with no edge is empty, and must stay so
        slopes = (fit.coefficients[own] - fit.coefficients[rival])[:2]
        across, up = np.abs(slopes) / np.linalg.norm((roots[own] - roots[rival])[:2], axis=1)
        borders.append(Border(own, rival, 1 if up >= min(across, _CLEAR_OF_VERTICAL) else 0))
    return borders


def _is_edge(lines: Floats, place: int) -> bool:
    """Whether some stretch of one line is on the positive side of all the others."""
    (a, b, c), others = lines[place], np.delete(lines, place, axis=0)
    # At t along the line, each other one has the value level + t*rate.
    levels, rates = others @ [-a * c, -b * c, a * a + b * b], others @ [-b, a, 0]
    start = np.max(-levels[rates > 0] / rates[rates > 0], initial=-np.inf)
    end = np.min(-levels[rates < 0] / rates[rates < 0], initial=np.inf)
    return bool(start <= end and (levels[rates == 0] >= 0).all())


def softmax_odds(
    fit: Multinomial, as_measured: Multinomial, blank: Rule, codes: list[int], name: str
) -> SoftmaxOdds:
    """Return the rule, whose classes come in the order of ``codes``, with its odds."""
    coefficients = as_measured.coefficients
    regions = tuple(_region(fit, coefficients, own, name) for own in range(len(codes) - 1))
    rule = replace(blank, regions=regions, codes=tuple(codes))
    return SoftmaxOdds(rule, (), fit.points.centre, fit.points.scale, coefficients)


def _region(fit: Multinomial, coefficients: Floats, own: int, name: str) -> Region:
    conditions, values, rates = [], dict[str, float](), {}
    for border in borders_of(fit, own):
        slope, intercept, rate = map(float, border.solved(fit, coefficients))
        (a, b), subject, other = border.names, (x, y)[border.subject], (y, x)[border.subject]
        conditions.append(f"{subject} {'>=' if rate > 0 else '<='} {a}*{other} + {b}")
        values |= {a: slope, b: intercept}
        rates[a] = abs(rate)
    shape = Boundary(name, " and ".join(conditions))
    # With these scales, each comparison's margin is the log-odds between its two classes.
    slopes = [min(s.name for s in each.free_symbols - {x, y}) for each in comparisons(shape.expr)]
    values = {name: values[name] for name in shape.params}
    return Region(shape, values, scales=tuple(rates[slope] for slope in slopes))


def upright_placement(fit: Multinomial) -> Placement:
    """Return a placement that leaves a region as it is, but turns it about the rows' centre."""
    (first, second), (across, up) = fit.points.centre, fit.points.scale
    sizes = -first / across, -second / up, 1 / across, 1 / up
    return Placement((first, second), (across, up), 0.0, *sizes)
