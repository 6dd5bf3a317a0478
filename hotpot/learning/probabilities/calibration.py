"""Probabilities: the likelihood's own link, fitted to the margins of a finished rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hotpot.data.columns import classified
from hotpot.learning.inference.prior import Prior
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.objectives.link import CEILING, LINK, Link, link, link_prior
from hotpot.learning.objectives.noise import standardised_margin
from hotpot.learning.search.descent import Estimate, descend, with_links
from hotpot.learning.search.family import LARGEST_MARGIN, Family, Located
from hotpot.rules import Columns, Region, Rule, on_axes
from hotpot_core.angle import Points
from hotpot_core.arrays import Array, Bools, Floats, Pair, chunks, taken
from hotpot_core.numeric import EXP_LIMIT

_EPSILON = float(np.finfo(float).eps)
#: Margins are tallied by the leading 14 bits of their single floats: 32 steps to an octave.
_DROPPED_BITS, _SLOTS = 18, 1 << 15
#: If the rows pull the ceiling's log down by this, the prior that expects wrong labels is tried.
_SIGN_OF_WRONG_LABELS = 0.1
#: Where the link of saved versions 1 and 2 stopped growing.
LARGEST_ASINH = 1e6


@dataclass(frozen=True)
class Calibration:
    """A link in the units of a region's margin, with a value for inside and one for outside.

    It has no intercept, so even odds fall on the boundary itself.
    """

    sharpness: Pair
    ceilings: Pair
    #: Whether the margin is first made the log of a ratio: see `log_ratio`.
    is_proportional: bool = False
    #: Models of saved versions 1 and 2 have ``ceiling * asinh(z/ceiling)``, up to asinh(1e6).
    is_asinh: bool = False
    #: If both features are noisy, their standard deviations, up to a factor that is in the
    #: sharpness: see `standardised_margin`.
    noise: Pair | None = None

    @classmethod
    def of_link(
        cls, state: Floats, region: Region, unit: float, is_proportional: bool
    ) -> "Calibration":
        """Take the likelihood's link. ``unit`` turns the region's margin into the likelihood's."""
        sharpness, ceiling, skew = np.exp(state).tolist()
        skew = skew if region.is_inside else 1 / skew
        return cls((sharpness * unit,) * 2, (ceiling * skew, ceiling / skew), is_proportional)

    def log_odds(self, region: Region, margin: Floats, columns: Columns) -> Floats:
        """Return finite values, positive exactly where the margin is not negative."""
        is_inside = margin >= 0
        size = np.abs(
            standardised_margin(region, margin, columns, self.is_proportional, self.noise)
        )
        sharpness, ceilings = (
            np.where(is_inside, *pair) for pair in (self.sharpness, self.ceilings)
        )
        with np.errstate(over="ignore"):
            if self.is_asinh:
                odds = ceilings * np.arcsinh((size * sharpness / ceilings).clip(max=LARGEST_ASINH))
            else:
                odds = link(size, sharpness, ceilings)[0]
        return np.asarray(np.where(is_inside, 1, -1) * np.maximum(odds, _EPSILON))

    def margin_at(self, log_odds: float) -> float:
        """Undo the link. The result is not finite for odds that it never reaches."""
        side = int(log_odds < 0)
        share = log_odds / self.ceilings[side]
        with np.errstate(all="ignore"):
            size = np.sinh(share) if self.is_asinh else share / np.sqrt(1 - share**2)
        return float(size * self.ceilings[side] / self.sharpness[side])


@dataclass(frozen=True, eq=False)
class Odds:
    """A rule, with a calibration for each of its regions."""

    rule: Rule
    calibrations: tuple[Calibration, ...]

    def log_odds(self, columns: Columns) -> Floats:
        """Return a column for each class, which is positive for the rule's own class alone.

        A class's field is its region less the earlier ones, so its odds are the least of the odds
        of being in that region and out of each of those.
        """
        rule = self.rule
        # A class has no region if none of its rows had any weight.
        odds = np.full((len(rule.classes), len(columns[0])), -float(EXP_LIMIT))
        for rows in chunks(len(columns[0])):
            part = taken(columns, rows)
            margins, at = rule.margins(part), on_axes(part, rule.axes)
            if any(np.isnan(margin).any() for margin in margins) and rule.decide(margins).min() < 0:
                classified(rule, columns)  # which raises, and names the row
            past: Any = np.inf
            each = zip(rule.regions, rule.codes, self.calibrations, margins, strict=False)
            for region, code, calibration, margin in each:
                own = calibration.log_odds(region, margin, at) * (1 if region.is_inside else -1)
                # A later step may be undefined where an earlier one has already decided.
                odds[code, rows], past = np.fmin(own, past), np.fmin(-own, past)
            odds[rule.codes[-1], rows] = past
        return odds.T

    def probabilities(self, columns: Columns) -> Floats:
        return self.chances(self.log_odds(columns))

    def scores(self, columns: Columns) -> tuple[Floats, Floats]:
        """Return the probabilities and the log-odds."""
        log_odds = self.log_odds(columns)
        return self.chances(log_odds), log_odds

    def chances(self, log_odds: Floats) -> Floats:
        # Neither a tie nor a certainty may come of rounding.
        sizes = np.abs(log_odds).clip(10 * _EPSILON, -np.log(_EPSILON))
        found = 1 / (1 + np.exp(-np.copysign(sizes, log_odds)))
        return np.ascontiguousarray(found / found.sum(axis=1, keepdims=True))


class CumulativeOdds(Odds):
    """The odds of classes in order. Each region holds those before it, and its log-odds is that
    of its own class or an earlier one (McCullagh, 1980)."""

    def probabilities(self, columns: Columns) -> Floats:
        rule = self.rule
        classified(rule, columns)  # which names a row that has no class
        found = np.zeros((len(columns[0]), len(rule.classes)))
        for rows in chunks(len(found)):
            at, up_to = on_axes(taken(columns, rows), rule.axes), []
            for region, each in zip(rule.regions, self.calibrations, strict=True):
                own = each.log_odds(region, region.margin(at), at) * (1 if region.is_inside else -1)
                up_to.append(1 / (1 + np.exp(-own)))
            # Far out the link is level, and no impossibility may come of rounding.
            found[rows, rule.codes] = np.diff(up_to, axis=0, prepend=0, append=1).T.clip(_EPSILON)
        return found

    def scores(self, columns: Columns) -> tuple[Floats, Floats]:
        chances = self.probabilities(columns)
        return chances, np.log(chances.clip(_EPSILON)) - np.log((1 - chances).clip(_EPSILON))


class Tally:
    """A histogram of a region's margins times ``unit``, by whether each row is of its class."""

    def __init__(
        self, region: Region, unit: float, is_proportional: bool, noise: Pair | None = None
    ) -> None:
        if noise:  # which puts the margins in scaled units by itself
            unit, is_proportional = 1.0, False
        self.region, self.unit = region, unit
        self.is_proportional, self.noise = is_proportional, noise
        self.totals = np.zeros(_SLOTS)

    def add(self, margin: Floats, at: Columns, is_own: Bools, weights: Array | None) -> None:
        margin = standardised_margin(self.region, margin, at, self.is_proportional, self.noise)
        with np.errstate(over="ignore"):
            slots = (margin * self.unit).astype(np.float32).view(np.uint32) >> _DROPPED_BITS
        # Each margin has two slots: the second is for the class that belongs inside the shape.
        belongs_inside = is_own if self.region.is_inside else ~is_own
        slots = 2 * slots + belongs_inside
        self.totals += np.bincount(slots, weights, _SLOTS)

    def calibrate(self, rows: float, freedom: float) -> Calibration:
        """The boundary was bent to these rows by choosing ``freedom`` numbers.

        New rows will fit worse by twice what the fit itself is charged for them (Akaike, 1974).
        """
        used = np.flatnonzero(self.totals)
        middles = (used // 2 << _DROPPED_BITS) + (1 << _DROPPED_BITS - 1)
        margins = middles.astype(np.uint32).view(np.float32)
        with np.errstate(invalid="ignore"):  # the slot of an infinite margin has no middle
            margins = np.where(np.isnan(margins), np.copysign(LARGEST_MARGIN, margins), margins)
        column = margins.astype(float)
        points = Points((column, column), used % 2 == 1, self.totals[used])
        errors = rows * np.average((column > 0) != points.is_positive, weights=points.weights)

        def fitted(link: Link) -> Estimate:
            posterior = Posterior(_Given(), points, rows, link)
            return descend(posterior, with_links(posterior, np.empty((1, 0))), freedom=2 * freedom)[
                0
            ]

        best = fitted(link_prior(float(errors), freedom))
        if best.state[CEILING] < best.posterior.link[CEILING].centre - _SIGN_OF_WRONG_LABELS:
            best = min(best, fitted(LINK), key=lambda each: round(each.loss, 2))
        sharpness, ceiling, skew = np.exp(best.state).tolist()
        both = (sharpness * self.unit,) * 2
        ceilings = ceiling * skew, ceiling / skew
        return Calibration(both, ceilings, self.is_proportional, noise=self.noise)


class _Given(Family):
    """One boundary, whose margins are the points' first column."""

    prior = Prior(())

    def margin(self, thetas: Floats, at: Columns) -> Floats:
        return np.tile(at[0], (len(thetas), 1))

    def linearised(self, thetas: Floats, at: Columns) -> tuple[Floats, Floats]:
        return self.margin(thetas, at), np.empty((*thetas.shape, len(at[0])))

    def located(self, theta: Floats) -> Located:
        raise NotImplementedError
