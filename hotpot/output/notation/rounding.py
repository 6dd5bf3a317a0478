"""Round a rule's constants as far as its training rows, and the box round them, allow."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hotpot.learning.findings import Findings
from hotpot.learning.probabilities.calibration import CumulativeOdds
from hotpot.learning.search.family import scattered
from hotpot.output.notation.tidying import tidy_forms
from hotpot.rules import LINEAR, Columns, Frame, Region, Rule, on_axes
from hotpot_core.arrays import Bools, Floats, chunks, taken
from hotpot_core.gaps import find_gap

#: These tell any two floats apart.
ALL_DIGITS = 17
#: A region's constants besides its parameters: six of its frame, and its height.
PLACING_CONSTANTS = 7
#: A fixed parameter with no more digits than this was typed, and is never rounded.
_TYPED_DIGITS = 6
#: The box is tested at this many points, and the whole rule may differ at this share of them.
_BOX_POINTS, _BOX_SHARE = 20_000, 0.0004
#: The rows nearest the boundary, on which each rounding is tried first.
_SUSPECTS = 2000


def printed_rule(rule: Rule, columns: Columns, findings: Findings) -> Rule:
    """Return the rule in its tidiest form, with the fewest digits that change no row's class."""
    extent, shares = np.array(findings.extent), scattered(_BOX_POINTS, 2)
    box = np.array(on_axes(extent, rule.axes))
    if findings.reference:  # a region from one class reaches past its rows
        shares = 2 * shares - 1 / 2
    places = [box[:, :1] + np.ptp(box, axis=1)[:, None] * shares]
    if rule.axes != LINEAR:  # the box is tested both as it is drawn and as it is measured
        measured = extent[:, :1] + np.ptp(extent, axis=1)[:, None] * shares.clip(0, 1)
        places.append(np.array(on_axes(measured, rule.axes)))
    allowed = _BOX_SHARE * _BOX_POINTS / len(rule.regions)
    places = [np.vstack([each, *spread_covariates(rule, _BOX_POINTS)]) for each in places]
    rows = on_axes(columns, rule.axes)
    each = [_Rounding(region, rows, box, np.hstack(places), allowed) for region in rule.regions]
    # Steps in order, like those of a grey zone, share their constants,
    # and would cross if those were rounded apart.
    is_shared = isinstance(findings.scores, CumulativeOdds) or rule.has_grey_zone
    together = [each] if is_shared else [[own] for own in each]
    return replace(rule, regions=tuple(region for own in together for region in _shortest(own)))


def spread_covariates(rule: Rule, count: int) -> Iterator[Floats]:
    """Yield each covariate's value at each of some points of the box."""
    random = np.random.default_rng(0)
    for covariate in rule.plane.covariates:
        if covariate.extent and covariate.typical != covariate.extent:
            yield random.uniform(*covariate.extent, count)
        else:  # it has only these values
            yield random.choice(covariate.typical, count)


class _Rounding:
    """The search tests the rows nearest the boundary, and only then all the others."""

    def __init__(
        self, region: Region, rows: Columns, box: Floats, places: Floats, allowed: float
    ) -> None:
        self.region, self.rows, self.box, self.allowed = region, rows, box, allowed
        self.spans = np.ptp(box, axis=1).tolist()
        self.places = tuple(places)
        self.in_box = region.holds(region.margin(self.places))
        sizes = np.empty(len(rows[0]))
        for part in chunks(len(sizes)):
            sizes[part] = np.abs(region.margin(taken(rows, part)))
        is_few = len(sizes) <= _SUSPECTS
        nearest = slice(None) if is_few else np.argpartition(sizes, _SUSPECTS)[:_SUSPECTS]
        self.suspect(np.array([column[nearest] for column in rows]))

    def suspect(self, rows: Floats) -> None:
        self.suspects, self.expected = rows, self.sides(self.region, tuple(rows))

    def sides(self, region: Region, rows: Columns) -> Floats:
        """Return 1 within the region, 0 outside, and a half where rounding could decide."""
        nudges = [
            1e-15 * np.abs(z) + 1e-12 * span for z, span in zip(rows, self.spans, strict=False)
        ]
        margins = [
            region.margin((rows[0] + a * nudges[0], rows[1] + b * nudges[1], *rows[2:]))
            for a, b in ((0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))
        ]
        sides = np.array([region.holds(margin) for margin in margins], float)
        return np.where(
            np.isnan(margins[0]), -1, np.where(np.ptp(sides, axis=0), 0.25 + sides[0] / 2, sides[0])
        )

    def agrees(self, trial: Region) -> bool:
        sides = self.sides(trial, tuple(self.suspects))
        # A row that was on the boundary may leave it, for its own side.
        if ((sides != self.expected) & (sides != self.expected.round())).any():
            return False
        if np.count_nonzero(trial.holds(trial.margin(self.places)) != self.in_box) > self.allowed:
            return False
        if trial.shape.covariates:  # then a gap among the rows has shown above
            return True
        u = trial.frame.of((np.repeat(self.box[0], 2), np.tile(self.box[1], 2)))[0]
        return not trial.height or not find_gap(trial.shape, trial.values, u.min(), u.max())

    def missed(self, trial: Region) -> Floats:
        """Return some of the rows whose side the trial changes."""
        found = [np.empty((len(self.rows), 0))]
        for part in chunks(len(self.rows[0])):
            rows = taken(self.rows, part)
            before, after = self.region.margin(rows), trial.margin(rows)
            is_changed: Bools = (self.region.holds(before) != trial.holds(after)) | (
                np.isnan(before) != np.isnan(after)
            )
            found.append(np.array([column[is_changed][:50] for column in rows]))
        return np.hstack(found)


def _shortest(roundings: list[_Rounding]) -> list[Region]:
    """Return some regions in one form, with each constant cut to the same digits in all."""
    for forms in _common_forms(roundings):
        while all(map(_Rounding.agrees, roundings, forms)):
            trials = _shortened(roundings, forms)
            missed = list(map(_Rounding.missed, roundings, trials))
            if not any(rows.size for rows in missed):
                return trials
            for own, rows in zip(roundings, missed, strict=True):
                own.suspect(np.hstack([own.suspects, rows]))
    return [own.region for own in roundings]


def _common_forms(roundings: list[_Rounding]) -> Iterator[list[Region]]:
    first, *others = (tidy_forms(own.region, own.box) for own in roundings)
    by_formula = [{each.shape.formula: each for each in reversed([*own])} for own in others]
    for form in first:
        if all(form.shape.formula in own for own in by_formula):
            yield [form, *(own[form.shape.formula] for own in by_formula)]


def _shortened(roundings: list[_Rounding], forms: list[Region]) -> list[Region]:
    results: dict[tuple[object, ...], bool] = {}

    def rounded(digits: Sequence[int]) -> list[Region]:
        return [rounded_region(form, digits, roundings[0].spans) for form in forms]

    def agrees(own: _Rounding, trial: Region) -> bool:
        key = (own, trial.frame, trial.height, *trial.values.values())
        if key not in results:
            results[key] = any(trial.frame.u) and any(trial.frame.v) and own.agrees(trial)
        return results[key]

    count = PLACING_CONSTANTS + len(forms[0].values)
    return rounded(fewest_digits(count, lambda each: all(map(agrees, roundings, rounded(each)))))


def fewest_digits(count: int, suffices: Callable[[Sequence[int]], bool]) -> list[int]:
    """Find the fewest digits that serve all constants alike, then shorten each in turn."""
    enough = next((d for d in range(1, ALL_DIGITS) if suffices([d] * count)), ALL_DIGITS)
    digits, before = [enough] * count, None
    while digits != before:
        before = digits
        for index in range(count):
            trials = ([*digits[:index], d, *digits[index + 1 :]] for d in range(digits[index]))
            digits = next(filter(suffices, trials), digits)
    return digits


def rounded_region(region: Region, digits: Sequence[int], spans: list[float]) -> Region:
    """Round each constant to its count of digits. With none, a part of the frame becomes zero."""
    counts, frame = iter(digits), region.frame

    def cut(value: float, size: float = math.inf, may_vanish: bool = True) -> float:
        """Digits are counted from ``size`` if the value is larger."""
        count = max(next(counts), not may_vanish)
        if count == ALL_DIGITS:
            return value
        return (
            round(value, count - 1 - math.floor(math.log10(min(abs(value), size))))
            if value and count
            else 0.0
        )

    # An origin near 1e9 or 2015 needs its digits where the data vary, not at the front.
    origin = cut(frame.origin[0], spans[0]), cut(frame.origin[1], spans[1])
    frame = Frame(origin, (cut(frame.u[0]), cut(frame.u[1])), (cut(frame.v[0]), cut(frame.v[1])))
    height, values = cut(region.height, may_vanish=False), {}
    for name, value in region.values.items():
        param, short = region.shape.params[name], float(cut(value, may_vanish=False))
        is_typed = param.fixed and (float(f"{value:.{_TYPED_DIGITS}g}") == value or value % 1 == 0)
        values[name] = (
            short if param.bounds[0] <= short <= param.bounds[1] and not is_typed else value
        )
    return replace(region, values=values, frame=frame, height=height)
