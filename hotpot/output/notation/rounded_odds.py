"""Tidy and round the constants of the probabilities, as far as the training rows' box allows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import sympy as sp

from hotpot.learning.objectives.multinomial import softmax
from hotpot.learning.probabilities.calibration import Calibration, Odds
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.learning.search.family import scattered
from hotpot.output.notation.chances import inside_first
from hotpot.output.notation.rounding import (
    PLACING_CONSTANTS,
    fewest_digits,
    rounded_region,
    spread_covariates,
)
from hotpot.output.notation.tidying import new_names
from hotpot.rules import NO_CLASS, UPRIGHT, Columns, Region, Rule, on_axes
from hotpot.rules.axes import off_axes
from hotpot.rules.lines import coefficients
from hotpot_core import Boundary, InputError, Param, x, y
from hotpot_core.arrays import Floats, Pair
from hotpot_core.numeric import evaluator

#: No probability may change by more at the points tested, so that none does by 0.001 between them.
_TOLERANCE = 0.0004
#: The points spread over the box, and the paths that close in on each edge by so many halvings.
_SPREAD, _PATHS, _HALVINGS = 3000, 150, 20
#: A link's sharpness, ceilings and noise are two numbers each.
_LINK_CONSTANTS = 6


def places_in(rule: Rule, extent: tuple[Pair, Pair]) -> Columns:
    """Return points of the box that have a class: all over it, and ever nearer to each edge."""
    ends = np.array(extent)
    box = np.array(on_axes(ends, rule.axes))
    # A fifth of the points are on the box's sides, where a rounding does the most.
    shares = (scattered(_SPREAD, 2) * 1.1 - 0.05).clip(0, 1)
    drawn = np.array(off_axes(box[:, :1] + np.ptp(box, axis=1)[:, None] * shares, rule.axes))
    measured = ends[:, :1] + np.ptp(ends, axis=1)[:, None] * shares
    features = np.where(np.arange(_SPREAD) % 2, drawn, measured)
    spread = np.vstack([features, *spread_covariates(rule, _SPREAD)])
    found = np.hstack([spread, *(p for r in rule.regions for p in _closing_in(rule, r, spread))])
    return tuple(found[:, rule.classify(tuple(found)) != NO_CLASS])


def _closing_in(rule: Rule, region: Region, points: Floats) -> Iterator[Floats]:
    """Bisect between points on the two sides of an edge, as a sharp one is missed by chance."""

    def margin(at: Floats) -> Floats:
        return region.margin(on_axes(at, rule.axes))

    inner, outer = points[:, margin(points) >= 0], points[:, margin(points) < 0]
    count = min(inner.shape[1], outer.shape[1], _PATHS)
    inner, outer = inner[:, :count], outer[:, :count]
    for _ in range(_HALVINGS):
        yield (middle := (inner + outer) / 2)
        is_inner = margin(middle) >= 0
        inner, outer = np.where(is_inner, middle, inner), np.where(is_inner, outer, middle)


def printed_odds(odds: Odds, extent: tuple[Pair, Pair], places: Columns) -> Odds:
    """Return the odds as a paper gives them. They differ little at any of the places."""
    exact = odds.probabilities(places)

    def is_near(chances: Floats) -> bool:
        return bool((np.abs(chances - exact) <= _TOLERANCE).all())

    if isinstance(odds, SoftmaxOdds):
        return _printed_scores(odds, places, is_near)
    spans = np.ptp(on_axes(np.array(extent), odds.rule.axes), axis=1).tolist()
    pairs = list(map(_sharpened, odds.rule.regions, odds.calibrations))
    counts = [
        PLACING_CONSTANTS + len(region.values) + len(region.scales) + _LINK_CONSTANTS
        for region, _ in pairs
    ]

    def rounded(digits: Sequence[int]) -> Odds:
        shares = np.split(np.array(digits), np.cumsum(counts)[:-1])
        each = (
            _rounded(*pair, own.tolist(), spans) for pair, own in zip(pairs, shares, strict=True)
        )
        regions, links = zip(*each, strict=True)
        return replace(odds, rule=replace(odds.rule, regions=regions), calibrations=links)

    def suffices(digits: Sequence[int]) -> bool:
        trial = rounded(digits)
        if not all(any(each.frame.u) and any(each.frame.v) for each in trial.rule.regions):
            return False
        try:
            return is_near(trial.probabilities(places))
        except InputError:  # a place has lost its class
            return False

    return rounded(fewest_digits(sum(counts), suffices))


def _cut(value: float, digits: int) -> float:
    return float(f"{value:.{max(digits, 1)}g}")


def _printed_scores(
    odds: SoftmaxOdds, places: Columns, is_near: Callable[[Floats], bool]
) -> SoftmaxOdds:
    """Return the scores in the features themselves, each against that of the last class."""
    factors = (odds.coefficients - odds.coefficients[-1]) / [*odds.scale, 1]
    factors[:, 2] -= factors[:, :2] @ odds.centre
    design = np.column_stack([*on_axes(places, odds.rule.axes)[:2], np.ones(len(places[0]))])

    def rounded(digits: Sequence[int]) -> Floats:
        return np.reshape(list(map(_cut, factors.flat, digits)), factors.shape)

    def suffices(digits: Sequence[int]) -> bool:
        scores = design @ rounded(digits).T
        chances = np.zeros((len(scores), len(odds.rule.classes)))
        chances[:, odds.rule.codes] = softmax(scores.T).T
        return is_near(chances)

    shortest = rounded(fewest_digits(factors.size, suffices))
    return replace(odds, centre=(0.0, 0.0), scale=(1.0, 1.0), coefficients=shortest)


def _rounded(
    region: Region, link: Calibration, digits: list[int], spans: list[float]
) -> tuple[Region, Calibration]:
    count = PLACING_CONSTANTS + len(region.values)
    rest = iter(digits[count:])

    def cut(pair: Pair) -> Pair:
        first, second = next(rest), next(rest)
        return _cut(pair[0], first), _cut(pair[1], first if pair[0] == pair[1] else second)

    scales = tuple(_cut(scale, next(rest)) for scale in region.scales)
    link = replace(link, sharpness=cut(link.sharpness), ceilings=cut(link.ceilings))
    link = replace(link, noise=link.noise and cut(link.noise))
    return replace(rounded_region(region, digits[:count], spans), scales=scales), link


def _sharpened(region: Region, link: Calibration) -> tuple[Region, Calibration]:
    """Move a link's sharpness into the region's own constants, if it can go there."""
    sharpness, shape = link.sharpness[0], region.shape
    if link.is_proportional or link.noise or sharpness != link.sharpness[1]:
        return region, link
    plain = replace(link, sharpness=(1.0, 1.0))
    scales = region.scales if region.scales and not region.computed else (1.0,) * len(shape.edges)
    if len(shape.edges) > 1:
        return replace(region, scales=tuple(sharpness * k for k in scales), computed=None), plain
    sharpness *= scales[0] if shape.is_condition and scales else 1
    if not (terms := _terms(region)):
        return replace(region, scales=()), replace(link, sharpness=(sharpness, sharpness))
    factor = sharpness if region.is_inside else -sharpness
    names = dict(zip(terms, new_names(shape), strict=False))
    total = sp.Add(*(sp.Symbol(name, real=True) * term for term, name in names.items()))
    values = {**region.values, **{name: factor * terms[term] for term, name in names.items()}}
    used = {symbol.name for symbol in total.free_symbols} & values.keys()
    params = {name: shape.params.get(name, Param()) for name in used}
    summed = Boundary(shape.name, sp.Ge(total, 0), params, covariates=shape.covariates)
    plain = replace(plain, ceilings=inside_first(region, link.ceilings))
    return Region(summed, {name: values[name] for name in summed.params}), plain


def _terms(region: Region) -> dict[sp.Expr, float]:
    """Return the factor of each term of a margin, if that is a plain sum in the features."""
    shape, frame = region.shape, region.frame
    if (line := coefficients(region)) is not None:
        rates = line[:2] @ np.array(frame[1:])
        return {x: rates[0], y: rates[1], sp.S.One: line[2] - rates @ frame.origin}
    if frame != UPRIGHT or region.height != 1 or shape.domain or not shape.edges:
        return {}
    terms: dict[sp.Expr, float] = {}
    for term in sp.Add.make_args(shape.edges[0]):
        factor, varying = term.as_independent(x, y, *shape.covariate_symbols, as_Add=False)
        terms[varying] = terms.get(varying, 0) + float(evaluator(factor)(region.values))
    return terms
