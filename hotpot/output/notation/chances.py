"""The arithmetic of `Odds.probabilities` as a list of named steps, for any `Writer` to spell."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from hotpot.learning.probabilities.calibration import (
    LARGEST_ASINH,
    Calibration,
    CumulativeOdds,
    Odds,
)
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.learning.search.family import LARGEST_MARGIN, LEAST_RATIO, subject_of
from hotpot.output.notation.margins import Namer, scaled, written_blur, written_margin
from hotpot.output.notation.writer import Code, Writer
from hotpot.rules import UPRIGHT, Region, Rule
from hotpot.rules.polygon import Polygon
from hotpot_core import CurveError
from hotpot_core.arrays import Pair

#: The ends of the ratio in `log_ratio`.
RATIO_LIMITS = LEAST_RATIO, LARGEST_MARGIN


def usual_codes(rule: Rule) -> tuple[int, ...]:
    """Return the classes whose probabilities are written: of two, only the positive one."""
    if len(rule.classes) == 2:
        return (1 if rule.positive is None else rule.positive,)
    return tuple(range(len(rule.classes)))


def facing(odds: Odds, codes: Sequence[int]) -> Odds:
    """Return the same odds with the wanted class inside the region, if there is one of each."""
    rule = odds.rule
    if isinstance(odds, SoftmaxOdds) or len(rule.regions) > 1 or tuple(codes) != rule.codes[1:]:
        return odds
    region = replace(rule.regions[0], is_inside=not rule.regions[0].is_inside)
    return replace(odds, rule=replace(rule, regions=(region,), codes=rule.codes[::-1]))


def inside_first(region: Region, pair: Pair) -> Pair:
    """Return a link's values for within the region and for outside it."""
    return pair if region.is_inside else (pair[1], pair[0])


class Chances:
    """Works the probabilities out. A subclass says how a step is named, and writes the few that
    a reader wants plain and a machine wants safe."""

    def __init__(
        self,
        odds: Odds,
        writer_for: Callable[[Region], Writer],
        coordinates: Sequence[Code],
        covariates: Sequence[Code],
    ) -> None:
        self.odds, self.rule, self.writer_for = odds, odds.rule, writer_for
        self.coordinates, self.covariates = coordinates, covariates
        #: For what belongs to no one region.
        self.writer = writer_for(odds.rule.regions[0])
        #: Each name and its value, before any step that uses it.
        self.steps: list[tuple[Code, Code]] = []

    def named(self, letter: str, value: Code, number: str = "") -> Code:
        raise NotImplementedError

    def levelled(self, z: Code, ceiling: Code) -> Code:
        """Return z/sqrt(1 + (z/ceiling)^2)."""
        raise NotImplementedError

    def held(self, value: Code, low: float, high: float) -> Code:
        raise NotImplementedError

    def log_ratio(self, writer: Writer, margin: Code, feature: Code, side: int) -> Code:
        """Return side*ln(1 + side*margin/|feature|), with the ratio within RATIO_LIMITS."""
        raise NotImplementedError

    def not_negative(self, difference: Code) -> Code:
        raise NotImplementedError

    def softmax(self, scores: Sequence[Code]) -> list[Code]:
        raise NotImplementedError

    def exp(self, power: Code) -> Code:
        return self.writer.call("exp", power)

    def of_classes(self, codes: Sequence[int]) -> list[Code]:
        """Return the probabilities of some classes. One that had no weight has none."""
        if isinstance(self.odds, SoftmaxOdds):
            found = self.softmax(self.scores(self.odds))
        else:
            log_odds = [self.log_odds(place) for place in range(len(self.rule.regions))]
            if len(log_odds) == 1:
                found = [self.logistic(log_odds[0]), self.logistic(log_odds[0], is_negated=True)]
            elif isinstance(self.odds, CumulativeOdds):
                found = self.in_order(log_odds)
            else:
                found = self.in_steps(log_odds)
        by_code = dict(zip(self.rule.codes, found, strict=True))
        none = self.writer.multiply([self.writer.number(0), found[-1]])  # or undefined, as that is
        return [by_code.get(code, none) for code in codes]

    # From log-odds to probabilities

    def logistic(self, log_odds: Code, is_negated: bool = False) -> Code:
        writer, one = self.writer, self.writer.number(1)
        power = writer.sum([(not is_negated, log_odds)])
        return writer.divide(one, writer.add([one, self.exp(power)]))

    def in_steps(self, log_odds: Sequence[Code]) -> list[Code]:
        """A class's log-odds is the least of those of being in its region and out of each earlier
        one. The results are then made to add up to 1."""
        writer, first = self.writer, log_odds[0]
        shares, outside = [self.logistic(first)], [writer.sum([(True, first)])]
        for number, own in enumerate(log_odds[1:], 2):
            within, without = own, writer.sum([(True, own)])
            if writer.may_be_undefined:  # which does no harm where an earlier step has decided
                past = writer.extreme("Min", outside) if outside[1:] else outside[0]
                is_decided = writer.compare("<=", past, writer.number(0))
                spare = writer.choose([(is_decided, past)], Code(writer.missing))
                spare = self.named("decided", spare, str(number))
                within, without = (writer.call("coalesce", z, spare) for z in (within, without))
            shares.append(self.logistic(writer.extreme("Min", [within, *outside])))
            outside.append(without)
        shares.append(self.logistic(writer.extreme("Min", outside)))
        return self.normalised([self.named("Q", q, str(n)) for n, q in enumerate(shares, 1)])

    def normalised(self, shares: Sequence[Code]) -> list[Code]:
        total = self.named("T", self.writer.add(shares))
        return [self.writer.divide(share, total) for share in shares]

    def in_order(self, log_odds: Sequence[Code]) -> list[Code]:
        """Each log-odds is that of a class or an earlier one."""
        writer = self.writer
        up_to = [self.named("F", self.logistic(z), str(n)) for n, z in enumerate(log_odds, 1)]
        between = [
            self.not_negative(writer.sum([(False, upper), (True, lower)]))
            for lower, upper in pairwise(up_to)
        ]
        found = [up_to[0], *between, writer.sum([(False, writer.number(1)), (True, up_to[-1])])]
        if writer.may_be_undefined:  # then every class is, if any is
            gap = writer.multiply([writer.number(0), writer.add(up_to)])
            found = [writer.add([each, gap]) for each in found]
        return found

    def scores(self, odds: SoftmaxOdds) -> list[Code]:
        writer, centred, found = self.writer, [], []
        for feature, axis, at in zip(self.coordinates, self.rule.axes, odds.centre, strict=True):
            shift = [(at > 0, writer.number(abs(at)))] if at else []
            centred.append(writer.sum([(False, writer.on_axis(feature, axis)), *shift]))
        for number, factors in enumerate((odds.coefficients / [*odds.scale, 1]).tolist(), 1):
            each = zip(factors, [*centred, writer.number(1)], strict=True)
            terms = [scaled(writer, factor, code) for factor, code in each if factor]
            score = self.named("z", writer.sum(terms), str(number)) if terms else writer.number(0)
            found.append(score)
        return found

    # From a region to its log-odds

    def log_odds(self, place: int) -> Code:
        """Return the log-odds of being within a region."""
        region, link = self.rule.regions[place], self.odds.calibrations[place]
        if isinstance(region.shape, Polygon):
            raise CurveError("A polygon's probability has no formula. Fit a condition instead.")
        named = partial(self.named, number=str(place + 1) if self.rule.regions[1:] else "")
        writer, distance = self.writer, self.distance(region, link, named)
        sharpness = inside_first(region, link.sharpness)
        if sharpness[0] != sharpness[1]:
            distance = named("e", distance)
        z = named("z", writer.multiply([self.by_side(distance, sharpness), distance]))
        return named("L", self.linked(z, inside_first(region, link.ceilings), link.is_asinh, named))

    def by_side(self, value: Code, constants: Pair) -> Code:
        """Return the first constant where the value is not negative, and otherwise the second."""
        writer, (within, outside) = self.writer, map(self.writer.number, constants)
        is_within = writer.compare(">=", value, writer.number(0))
        return within if within == outside else writer.choose([(is_within, within)], outside)

    def linked(self, z: Code, ceilings: Pair, is_asinh: bool, named: Namer) -> Code:
        writer, ceiling = self.writer, self.by_side(z, ceilings)
        if ceilings[0] != ceilings[1]:
            ceiling = named("c", ceiling)
        if not is_asinh:
            return self.levelled(z, ceiling)
        share = self.held(writer.divide(z, ceiling), -LARGEST_ASINH, LARGEST_ASINH)
        return writer.multiply([ceiling, writer.call("asinh", share)])

    def distance(self, region: Region, link: Calibration, named: Namer) -> Code:
        """Return `standardised_margin`, positive within the region."""
        writer, for_blur = self.writer_for(region), self.writer_for(region)
        u, v = writer.frame(self.coordinates, self.rule.axes)
        if region.frame != UPRIGHT:
            u, v = named("u", u) if region.height else u, named("v", v)
        writer.bind(u, v, self.covariates)
        margin = written_margin(writer, v, named)
        self.writer.may_be_undefined |= writer.may_be_undefined
        if link.is_proportional:
            place, side = subject_of(region.shape) or (1, 1)
            side *= 1 if region.is_inside else -1
            feature = writer.on_axis(self.coordinates[place], self.rule.axes[place])
            return self.log_ratio(writer, margin, feature, side)
        if not link.noise:
            return margin
        for_blur.bind(u, v, self.covariates)
        margin = named("g", margin)
        found = writer.divide(margin, named("s", written_blur(for_blur, link.noise, named)))
        return writer.call("coalesce", found, margin) if for_blur.may_be_undefined else found
