"""From two classes of points and some shapes to one region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

import numpy as np
import sympy as sp

from hotpot.learning.angle import (
    Extent,
    no_worse_than_majority,
    onto_unit_square,
    turned_exactly,
    unscaled,
)
from hotpot.learning.family import Located, Starts
from hotpot.learning.likelihood import Estimate, Likelihood
from hotpot.learning.options import DEFAULT, Options, leave_out
from hotpot.learning.search import FINE_ROWS, STARTS, Sample, finished, raced, sharpened
from hotpot.learning.summary import focused, merged
from hotpot.learning.targets import Target, bettered, slid, turned_to_target
from hotpot.learning.turned.base import Turned
from hotpot.learning.turned.canonical import canonical
from hotpot.learning.turned.condition import TurnedCondition, measured
from hotpot.learning.turned.curve import TurnedCurve, is_straight
from hotpot.learning.upright.search import search_upright
from hotpot_core import Boundary, CurveError, InputError
from hotpot_core.angle import Points
from hotpot_core.gaps import require_unbroken
from hotpot_core.placing import Placement

#: Of several shapes, this many are finished, beside a straight line and the default curve.
_SHORTLIST = 3
#: For a target, the positive class is weighted by each of these in turn.
_FAVOURS = tuple(3.0**power for power in (0, 1, -1, 2, -2, 3, -3))
#: Then this many boundaries near the best are tried.
_NEIGHBOURS = 200


@dataclass(frozen=True, eq=False)
class Learned:
    """A region's boundary, and how it was arrived at."""

    located: Located
    learn: str
    #: The share of the weight that it gets wrong.
    error: float
    #: The likelihood's own optimum, which the sampler starts from; None for ``learn="angle"``.
    estimate: Estimate | None = None
    #: What the positive class's weight was multiplied by, to meet a target.
    favour: float = 1.0

    @property
    def freedom(self) -> int:
        return freedom(self.located.shape, self.learn)


def freedom(shape: Boundary, learn: str) -> int:
    """Return how many numbers a fit chooses."""
    if learn != "all":
        return 1 if learn == "angle" else len(shape.free)
    return len(shape.free) + (2 if is_straight(shape) else 5)


def _head_start(shape: Boundary) -> float:
    """Return the log of the odds by which the evidence must favour another shape over this one.

    On few rows some bent shape always fits a little better by chance, and predicts worse.
    """
    return 5.0 if shape.name == DEFAULT else 3.0 if is_straight(shape) else 0.0


def turned_family(shape: Boundary, points: Points) -> Turned:
    return (TurnedCondition if shape.is_condition else TurnedCurve)(shape, points)


class Problem:
    """Points of two classes within ``extent``, all on their axes."""

    def __init__(
        self, points: Points, extent: Extent, shapes: Sequence[Boundary], options: Options
    ) -> None:
        self.points, self.extent, self.options = points, extent, options
        self.shapes, self.learn = sorted(shapes, key=complexity), options.learn_for(shapes[0])
        if self.learn != "angle":
            self.sample = Sample(points, same_scale=self.learn == "all" and not options.scale)

    @cached_property
    def rough_error(self) -> float:
        """The share that a first sketch gets wrong, which decides the order of a rule's steps.

        Of many shapes only the default and one closed shape are tried: the least error of all
        would be mostly luck.
        """
        scouts = [shape for shape in self.shapes if shape.name == DEFAULT]
        scouts += [shape for shape in self.shapes if shape.is_condition][:1]
        return (self._sketched(scouts) if len(self.shapes) > 2 and scouts else self._sketch).error

    @cached_property
    def _sketch(self) -> Learned:
        return self._sketched(self.shapes)

    def _sketched(self, shapes: Sequence[Boundary]) -> Learned:
        """Choose a shape and place it nearly as well as it can be."""
        if self.learn == "angle":
            return min(map(self._by_angle, shapes), key=lambda each: round(each.error, 12))
        estimate = self._best_of(shapes, self.sample)
        error = estimate.errors / self.sample.worth
        return Learned(self._located(estimate), self.learn, error, estimate)

    def solve(self) -> Learned:
        """Return the most accurate boundary that is found."""
        sketch = self._sketch
        if sketch.estimate is None:
            return sketch
        estimate = sharpened(_second_look(sketch.estimate, self.sample), self.sample)
        located = self._located(estimate)
        if self.learn == "all":
            located, correct = turned_exactly(located, self.points, self.extent)
            if correct < max(self.points.class_weights) * (1 - 1e-12):
                located = no_worse_than_majority(located, self.points)
        return replace(sketch, located=self._described(located), estimate=estimate)

    def meet(self, target: Target, counted: Points) -> Learned:
        """Return the best rule that meets a target on points with no class weights."""
        if self.learn == "angle":
            turned = [turned_to_target(self._unturned(s), counted, target) for s in self.shapes]
            found = [(target.merit_of(t, counted), Learned(t, self.learn, np.nan)) for t in turned]
            merit, best = max(found, key=lambda each: round(each[0], 11))
        else:
            merit, best = self._slid_to(target, counted)
        if merit < 1:
            raise InputError(
                f"The target {target} cannot be met with this boundary: the best {target.measure} "
                f"that was found is {np.floor(max(merit, 0) * 1000) / 1000:.3f}."
            )
        return replace(best, located=self._described(best.located))

    def _slid_to(self, target: Target, counted: Points) -> tuple[float, Learned]:
        """Fit each weighting of the classes and slide it; then look round the best of them.

        Sliding alone is not enough: the best shape for a pure sample is not the most accurate
        shape moved over.
        """
        scaled = self.sample.points
        counted = replace(merged(counted), centre=scaled.centre, scale=scaled.scale)

        def slide(estimate: Estimate) -> tuple[float, Estimate]:
            merit, moved = slid(estimate, counted, self.sample.fine, target, self._located)
            return round(merit, 11), moved

        found = []
        for favour in _FAVOURS:
            sample = self.sample.favouring(favour)
            estimate = sharpened(self._best_of(self.shapes, sample), sample)
            found.append((*slide(estimate), estimate, favour))
        merit, moved, estimate, favour = max(found, key=itemgetter(0))
        sample = self.sample.favouring(favour)
        steps = Likelihood(estimate.family, sample.fine, sample.worth).steps_about(
            estimate.state, _NEIGHBOURS, np.random.default_rng(0)
        )
        near = focused(counted, moved.margin, FINE_ROWS)
        merit, moved = max(
            (merit, moved), slide(bettered(moved, steps, near, target)), key=itemgetter(0)
        )
        return merit, Learned(self._located(moved), self.learn, np.nan, estimate, favour)

    def _unturned(self, shape: Boundary) -> Located:
        at = onto_unit_square(self.extent) if self.options.scale else Placement()
        return Located(
            shape, shape.defaults, at, True, measured(shape)[0] if shape.is_condition else ()
        )

    def _by_angle(self, shape: Boundary) -> Learned:
        located, correct = turned_exactly(self._unturned(shape), self.points, self.extent)
        return Learned(located, self.learn, 1 - correct / sum(self.points.class_weights))

    def _best_of(self, shapes: Sequence[Boundary], sample: Sample) -> Estimate:
        """Race every shape on the coarse summary, and finish the few that lead."""

        def charged(estimate: Estimate) -> float:
            likelihood = Likelihood(estimate.family, sample.fine, sample.worth)
            cost = likelihood.surprise(estimate.state) + estimate.errors / 2
            return round(cost - _head_start(estimate.family.shape), 2)

        races = []
        for shape in shapes:
            try:
                races.append(
                    self._race(shape, sample, STARTS if len(shapes) == 1 else 2 * STARTS // 3)
                )
            except CurveError as error:
                if not races and shape is shapes[-1]:
                    raise
                leave_out(shape.name, error)
        if len(races) == 1:
            return finished(races[0], sample)
        races.sort(
            key=lambda leaders: round(
                leaders[0].cost + freedom(leaders[0].family.shape, self.learn), 2
            )
        )
        finalists = [
            finished(leaders[:2], sample)
            for rank, leaders in enumerate(races)
            if rank < _SHORTLIST or _head_start(leaders[0].family.shape)
        ]
        best = min(finalists, key=charged)
        # A bend that puts no more rows right is not worth publishing.
        straight = (each for each in finalists if is_straight(each.family.shape))
        return next((each for each in straight if each.errors < best.errors + 0.01), best)

    def _race(self, shape: Boundary, sample: Sample, starts: int) -> list[Estimate]:
        if self.learn == "params":
            return [search_upright(shape, sample)]
        family = turned_family(shape, sample.fine)
        leaders = raced(family, family.starts(sample.coarse, starts), sample)
        if np.isinf(leaders[0].loss):
            if not shape.is_condition:
                require_unbroken(shape, shape.defaults, -family.reach, family.reach)
            raise CurveError("It is undefined among the data, however it is placed.")
        return leaders

    def _located(self, estimate: Estimate) -> Located:
        located = estimate.located
        is_unscaled = self.learn == "all" and not self.options.scale
        return located._replace(placement=unscaled(located.placement)) if is_unscaled else located

    def _described(self, located: Located) -> Located:
        if self.learn == "all":
            return canonical(located)
        if self.learn == "params":
            _require_sensible(located, self.points, self.extent)
        return located


def _second_look(estimate: Estimate, sample: Sample) -> Estimate:
    """Race a turned shape against its near copies, which screening cannot tell from it."""
    family = estimate.family
    if not (isinstance(family, Turned) and estimate.errors):
        return estimate
    with np.errstate(all="ignore"):
        rivals = family.rivals(estimate.theta, sample.fine)
    if not len(rivals):
        return estimate
    best = finished(raced(family, Starts(rivals, rivals[:0]), sample)[:2], sample)
    return best if best.cost < estimate.cost - 0.1 else estimate


def _require_sensible(located: Located, points: Points, extent: Extent) -> None:
    """Refuse a curve that breaks among the data, or a condition that does not divide them."""
    shape = located.shape
    if not shape.is_condition:
        require_unbroken(shape, located.values, *extent[0])
        return
    margin = located.region.margin(points.columns)
    if np.isnan(margin).any():
        first, second = (column[np.isnan(margin).argmax()] for column in points.columns)
        raise CurveError(
            f"The condition is undefined among the data, as at x = {first:g}, y = {second:g}. "
            "Say what holds there, as in 'x > 0 and y < ln(x)'."
        )
    if (margin >= 0).all() or (margin < 0).all():
        found = "as it stands" if not shape.free else "with the best values that were found"
        state = "covers the plane" if margin[0] >= 0 else "is empty"
        raise CurveError(f"The condition {state} as far as the data reach, {found}.")


def complexity(shape: Boundary) -> tuple[float, ...]:
    """Order shapes so that the simpler wins a tie: fewer parameters, then a shorter formula."""
    return len(shape.free), sp.count_ops(shape.expr) if shape.has_closed_form else np.inf
