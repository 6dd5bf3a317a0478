"""From the rows of one class to a region that holds a share of new rows."""

from dataclasses import dataclass

import numpy as np
import sympy as sp

from hotpot.data.columns import classified, require_in_range
from hotpot.data.rows import Rows
from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.fits.fit import DRAWS, Fit
from hotpot.learning.objectives.area import closed_region
from hotpot.learning.objectives.one_class import Placed
from hotpot.learning.objectives.quantile import fit_envelope
from hotpot.learning.options import Options
from hotpot.learning.probabilities.percentiles import Reference, distances
from hotpot.learning.samples.on_axes import at_drawn_values
from hotpot.learning.samples.one_class import cloud_of, is_large, weights_of
from hotpot.learning.samples.sample import Sample, extent_on
from hotpot.learning.search.family import subject_of
from hotpot.learning.search.strategies import InOwnUnits, Placing
from hotpot.learning.search.turned.curve import is_straight
from hotpot.learning.targets.tolerance_region import (
    Sized,
    expected_shares,
    quantile_level,
    share_held,
    sized,
)
from hotpot.measuring.advice import chosen_axes
from hotpot.measuring.estimates import Share, mean_of
from hotpot.measuring.outcomes import confusion_matrix
from hotpot.measuring.targets import Target
from hotpot.options.voice import named, spelled
from hotpot.rules import Region, Rule, on_axes
from hotpot_core import Boundary, CurveError, InputError, x
from hotpot_core.angle import Points
from hotpot_core.errors import require_choice

#: Rows lie on one line if their variance across it is less than this share of that along it.
_LEAST_VARIANCE_RATIO = 1e-10
#: A model keeps no more distances than this, too few to give a row of a large sample away.
_KNOTS = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class Enclosure(Fit):
    """A fit to one class. It has no steps between classes, but the working of its one region."""

    cloud: Sample
    placed: Placed
    size: Sized

    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        """The shape varies by its objective's covariance, and the size by the rule of ranks."""
        placed, whole, (theta, cloud, *_) = self.placed, self.cloud, self.size
        family, free, random = placed.family, placed.family.prior.free, np.random.default_rng(0)
        if not len(free):
            return (StepDraws(self.rule.regions * DRAWS, {}, True),)
        used = cloud if is_large(whole) and whole.weights.is_simple else whole
        moves = placed.moves(used, random.standard_normal((DRAWS, len(free))))

        margins, weights = placed.margins(theta, whole.points), weights_of(whole.points)
        held, rows, _ = share_held(margins >= 0, whole)
        shares = random.beta(held * rows, (1 - held) * rows + 1, DRAWS)
        levels = quantile_level(margins, weights, shares)
        near, slopes = placed.linearised(theta, cloud.points)
        growth = moves @ slopes @ family.nearness(near, cloud.points)
        step = family.sliding_step(theta, placed.summary)
        thetas = theta - np.outer(growth + levels - np.median(levels), step)
        thetas[:, free] += moves
        thetas = np.where(family.is_allowed(thetas)[:, None], thetas, theta)

        is_inside = placed.margins(theta, placed.summary) >= 0
        agrees = [(placed.margins(each, placed.summary) >= 0) == is_inside for each in thetas]
        regions = family.regions(thetas)
        agreement = float(np.mean(agrees, axis=0).min())
        p_value = placed.lack_of_fit(whole)
        return (StepDraws(regions, family.unbounded(thetas), True, agreement, p_value),)


def enclose_rows(rows: Rows, shape: Boundary, options: Options, side: str | None) -> Enclosure:
    """``options.target`` is the share to hold."""
    target, axes = options.target, chosen_axes(rows.counted, options.axes)
    assert target
    require_in_range(rows.columns, axes, rows.names, rows.lines)
    rows = at_drawn_values(rows, axes)
    counted = rows.counted
    shape, envelope_side = _oriented(shape, side)
    points = Points(on_axes(counted.coordinates, axes), np.ones(len(counted), bool))
    cloud = cloud_of(points, counted.weights, extent_on(axes, counted))
    _require_enough(cloud, target, len(shape.free))
    counted.require_variety()

    is_turned = not envelope_side and options.learn_for([shape]) != "params"
    way = (Placing if is_turned else InOwnUnits)([shape], options.scale)
    placed: Placed
    if envelope_side:
        placed = fit_envelope(shape, cloud, target.least, envelope_side)
    else:
        placed = closed_region(way, cloud, target.least)
    size = sized(placed, cloud, target)
    located = way.locate(placed.family, size.theta)

    rule = Rule(rows.seen_plane(axes), rows.classes, (located.region,), (0, 1))
    predicted = classified(rule, rows.coordinates, rows.lines)
    reached = mean_of(predicted == 0, rows.weights, np.ones(len(rows), bool))
    _require_held(reached, target)
    findings = Findings(
        (way.name,),
        (located.placement,),
        None,
        None,
        int(rows.sizes.sum()),
        confusion_matrix(rows.codes, predicted, rows.weights, 2),
        (rows.extent[0], rows.extent[1]),
        target,
        reached,
        _reference(located.region, placed, size, target),
    )
    return Enclosure(
        rule, findings, rows, predicted, rows.weights, (), cloud=cloud, placed=placed, size=size
    )


def _oriented(shape: Boundary, side: str | None) -> tuple[Boundary, int]:
    """Return the shape, and the rows' side of an envelope: 1 inside, -1 outside, 0 if closed."""
    if side is not None:
        require_choice(named("side"), side, ("above", "below"))
    if shape.is_condition:
        if side:
            raise InputError("A closed shape or a condition says itself which side it holds.")
        return shape, 1 if subject_of(shape) else 0
    if side is None:
        raise InputError(
            "An open curve has two sides. Say on which the rows lie, with "
            f"{spelled('side', 'above')} or {spelled('side', 'below')}."
        )
    if shape.has_closed_form and not shape.is_equation:  # it is stretched and moved, but not turned
        a, b, c, d = sp.symbols("height shift width offset", real=True)
        expr = a * x + d if is_straight(shape) else a * shape.expr.xreplace({x: (x - b) / c}) + d
        if shape.domain:
            raise CurveError(
                "Write a curve with a domain as an equation, y = ..., to enclose by it."
            )
        shape = Boundary(shape.name, expr, dict(shape.params))
    return shape, 1 if side == "below" else -1


def _require_enough(sample: Sample, target: Target, parameters: int) -> None:
    count = sample.weights.effective_rows(len(sample.points))
    needed = max(target.rows_needed, 2 * parameters + 6)
    if not target.confidence:  # on average, the rows within a group count too
        count = max(count, sample.rows)
    if count < needed:
        raise InputError(
            f"There are too few rows to hold {100 * target.least:g}% of new ones"
            f"{target.assurance}: {needed} independent rows are needed, and there are {count:.0f}."
        )
    z = np.array([sample.fine.scaled(0), sample.fine.scaled(1)])
    thin, thick = np.linalg.eigvalsh(np.cov(z))
    if not thin > _LEAST_VARIANCE_RATIO * min(thick, 1):
        raise InputError("The rows lie on one line, so they enclose no area.")


def _require_held(reached: Share, target: Target) -> None:
    share, worth = np.float64(reached.value), reached.worth(target.confidence)
    if not target.is_met(share, 1 - share, 0):
        raise InputError(
            f"This shape cannot be made to hold {100 * target.least:g}% of the rows: the most "
            f"that was found is {share:.1%}. Free more of its parameters, or take another shape."
        )
    if target.confidence and not target.is_met(share, 1 - share, 1 / worth):
        raise InputError(
            f"There are too few rows to hold {100 * target.least:g}% of new ones"
            f"{target.assurance}: the region holds {share:.1%} of {worth:.0f} independent rows. "
            f"At least {target.rows_needed} are needed, if it holds them all."
        )


def _reference(region: Region, placed: Placed, size: Sized, target: Target) -> Reference:
    """Rank the rows by their leave-out distances, in the units of the printed region."""
    points, is_proportional = size.cloud.points, placed.family.is_proportional
    outside = np.nan_to_num(distances(region, points.columns, is_proportional))
    fitted = np.median(np.abs(placed.margins(size.theta, points)))
    unit = np.median(np.abs(outside)) / fitted if fitted else 1.0
    margins, shares = expected_shares(size.offsets * unit - outside, size.cloud, size.worth)
    knots = np.linspace(shares[0], shares[-1], _KNOTS)
    outside, shares = -np.interp(knots, shares, margins), knots
    if not target.confidence:  # the region's own edge is at its own share
        is_kept = (outside < 0) == (shares < target.least)
        outside = np.sort(np.append(outside[is_kept], 0))
        shares = np.sort(np.append(shares[is_kept], target.least))
    return Reference(tuple(outside.tolist()), tuple(shares.tolist()), is_proportional)
