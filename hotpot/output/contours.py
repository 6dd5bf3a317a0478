"""The rule whose boundary is a contour of the probabilities."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np
import sympy as sp

from hotpot.learning.findings import StepDraws
from hotpot.learning.objectives.noise import derivatives
from hotpot.learning.probabilities.calibration import CumulativeOdds, Odds
from hotpot.learning.probabilities.percentiles import Reference
from hotpot.learning.search.family import subject_of
from hotpot.options.voice import spelled
from hotpot.output.notation.tidying import new_names
from hotpot.rules import UPRIGHT, Region, Rule
from hotpot_core import Boundary, InputError, Param, x, y
from hotpot_core.arrays import Pair
from hotpot_core.condition import comparisons, is_switch, sides

#: A contour has no interval if more than this share of the draws never reach its probability.
#: It is the tail of a 90% interval.
_MOST_UNREACHED = 0.05


def contour_rule(odds: Odds, probability: float) -> Rule:
    rule = odds.rule
    if len(rule.regions) > 1 or len(rule.classes) > 2:
        order = f", and without {spelled('order')}" if isinstance(odds, CumulativeOdds) else ""
        raise InputError(
            f"A contour is of one class against the rest: fit with {spelled('positive')}{order}."
        )
    positive, [region] = 1 if rule.positive is None else rule.positive, rule.regions
    region = replace(region, is_inside=region.is_inside == (rule.codes[0] == positive))
    [link], log_odds = odds.calibrations, math.log(probability / (1 - probability))
    margin = link.margin_at(log_odds if region.is_inside else -log_odds)
    if not math.isfinite(margin) or (link.is_proportional and abs(margin) > 100):
        raise InputError(f"The model gives no point a probability as far out as {probability:g}.")
    if link.is_proportional:
        moved = _multiplied(region, margin)
    elif link.noise and margin:
        moved = _moved_along_normal(region, margin, link.noise)
    else:
        moved = _moved(region, margin)
    return replace(rule, regions=(moved,), codes=(positive, 1 - positive), positive=positive)


def contour_draws(odds: Odds, draws: StepDraws, probability: float) -> StepDraws:
    """Return the contour of each draw, by that draw's own link."""
    [contour] = contour_rule(odds, probability).regions
    regions: list[Region] = []
    for region, link in zip(draws.regions, draws.links, strict=True):
        drawn = replace(odds, rule=replace(odds.rule, regions=(region,)), calibrations=(link,))
        with suppress(InputError):
            regions += contour_rule(drawn, probability).regions
    regions = [each for each in regions if each.shape == contour.shape]
    if len(regions) < (1 - _MOST_UNREACHED) * len(draws.regions):
        raise InputError(
            f"The rows do not show whether any point has a probability as far out as "
            f"{probability:g}, so that contour has no interval. Try one nearer 0.5."
        )
    return draws._replace(regions=tuple(regions), links=())


def share_rule(rule: Rule, reference: Reference, share: float) -> Rule:
    """Return a region from one class, as it is for another share of the rows."""
    if not reference.shares[0] <= share <= reference.shares[-1]:
        raise InputError(
            f"There were too few rows to hold {100 * share:g}% of new ones: the share must be "
            f"from {reference.shares[0]:.3g} to {math.floor(1e4 * reference.shares[-1]) / 1e4:g}."
        )
    [region], distance = (
        rule.regions,
        float(np.interp(share, reference.shares, reference.distances)),
    )
    move = _multiplied if reference.is_proportional else _moved
    return replace(rule, regions=(move(region, -distance if region.is_inside else distance),))


def _moved(region: Region, margin: float) -> Region:
    """Return the region whose edge is where this one has the margin."""
    shape, frame = region.shape, region.frame
    if shape.is_condition:
        scales = region.scales or (1.0,) * len(shape.edges)
        # A switch such as z < 0.5 is no edge, and stays where it is.
        shifts = {
            each: margin / scale
            for each, scale in zip(comparisons(shape.expr), scales, strict=True)
            if not is_switch(each)
        }
        amounts = _constants(shape, list(shifts.values()))
        # Only a loosened guard lets in the far side of a pole, where the margin is mirrored.
        own = {each: (each.gts, each.lts) for each in shifts}
        own = sides(shape.expr) if margin < 0 or shape.expr.has(sp.Or) else own
        moved = {
            each: _shifted(each, *own[each], amount)
            for each, amount in zip(shifts, amounts, strict=True)
        }
        return _rewritten(region, shape.expr.xreplace(moved), amounts)
    if frame == UPRIGHT and shape.has_closed_form:
        amounts = _constants(shape, [margin])
        return _rewritten(region, shape.expr - next(iter(amounts)), amounts)
    first, second = (frame.origin + np.linalg.solve(frame[1:], [0, -margin])).tolist()
    return replace(region, frame=frame._replace(origin=(first, second)))


def _shifted(comparison: sp.Rel, greater: sp.Expr, lesser: sp.Expr, amount: sp.Symbol) -> sp.Rel:
    if comparison.gts == comparison.lhs:
        return comparison.func(greater, lesser + amount)
    return comparison.func(lesser, greater - amount)


def _multiplied(region: Region, margin: float) -> Region:
    """Do the same for a margin that is the log of the ratio of the boundary's two sides."""
    shape, (place, side) = region.shape, subject_of(region.shape) or (1, 1)
    [factor] = amounts = _constants(shape, [math.exp(-side * margin)])
    if not shape.is_condition:
        moved = shape.expr * factor if place else shape.expr.xreplace({x: x / factor})
        return _rewritten(region, sp.expand_mul(moved, deep=False), amounts)
    variable = (x, y)[place]
    other = sp.expand_mul(factor * (side * shape.edges[0] + variable), deep=False)
    return _rewritten(region, (sp.Le if side > 0 else sp.Ge)(variable, other), amounts)


def _moved_along_normal(region: Region, margin: float, noise: Pair) -> Region:
    """Do the same for a margin that is divided by its noise. The result is a condition."""
    shape, frame, formulas = region.shape, region.frame, derivatives(region.shape)
    assert formulas
    # How far each feature's noise moves the shape's own x and y, and then a curve's height.
    moves = abs(margin) * np.array([frame.u, frame.v]).T * np.array(noise)[:, None]
    numbers = moves[moves != 0].tolist()
    if region.height != 1:
        numbers.append(region.height)
    constants = _constants(shape, numbers)
    symbols = iter(constants)
    rates = [[next(symbols) if move else 0 for move in pair] for pair in moves]
    (by_x, by_y), edge = formulas, shape.edges[0]
    if region.height != 1:
        height = next(symbols)
        by_x, edge = height * by_x, height * shape.expr - y
    length = sp.sqrt(sum((along * by_x + across * by_y) ** 2 for along, across in rates))
    condition = sp.Ge(edge, length if margin > 0 else -length, evaluate=False)
    return replace(_rewritten(region, condition, constants), height=1.0)


def _constants(shape: Boundary, values: list[float]) -> dict[sp.Symbol, float]:
    names = new_names(shape, "k")
    return {sp.Symbol(name, real=True): value for name, value in zip(names, values, strict=False)}


def _rewritten(region: Region, expr: sp.Basic, added: dict[sp.Symbol, float]) -> Region:
    new = {symbol.name: value for symbol, value in added.items()}
    moved = _with_constants(region.shape, expr, tuple(new))
    return replace(region, shape=moved, values={**region.values, **new}, scales=())


@lru_cache
def _with_constants(shape: Boundary, expr: sp.Basic, names: tuple[str, ...]) -> Boundary:
    """It is cached because hundreds of draws share it, and parsing a formula is slow."""
    params = {**shape.params, **dict.fromkeys(names, Param())}
    return Boundary(shape.name, expr, params, domain=shape.domain, covariates=shape.covariates)
