"""The ways of learning one region from two classes: the values of ``learn``."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import sympy as sp

from hotpot.learning.inference.optimizer import MOST_STEPS
from hotpot.learning.inference.prior import ANGLE, FIXED, Prior
from hotpot.learning.objectives.binary import Posterior
from hotpot.learning.options import leave_out
from hotpot.learning.samples.sample import Sample
from hotpot.learning.search.adjustments import Fitted, adjusted
from hotpot.learning.search.descent import Estimate, descend, with_links
from hotpot.learning.search.exact_angle import onto_unit_square, turn_exactly, unscaled
from hotpot.learning.search.family import Family, Located, log_ratio
from hotpot.learning.search.racing import focus, refine
from hotpot.learning.search.turned.canonical import canonical
from hotpot.learning.search.turned.search import family_for, search_turned
from hotpot.learning.search.upright.family import Upright
from hotpot.learning.search.upright.line import Line
from hotpot.learning.search.upright.search import search_upright
from hotpot.options.voice import spelled
from hotpot_core import Boundary, CurveError, InputError
from hotpot_core.arrays import Floats, Pair
from hotpot_core.placing import Placement, placed

#: Of several shapes, this many are refined on the fine summary, each from this many starts.
_SHAPES_IN_FINAL, _STARTS_IN_FINAL = 3, 2
#: They are compared once a step promises less than this, in log-likelihood. The winner goes on.
_FINAL_TOLERANCE = 0.2
#: Shapes are compared again if weights and groups leave less than this share of the rows.
_WORTH_TO_KEEP_SHAPE = 1 / 2


@dataclass(frozen=True, eq=False)
class Learned:
    """A region's boundary, the rows that it was fitted to, and their posterior's centre."""

    located: Located
    sample: Sample
    estimate: Estimate | None = None
    #: Under a target, the rows that must meet it, with no class favoured.
    on_target: Sample | None = None
    #: If the fit is not a posterior's centre, what gives the covariance of its coordinates.
    covariance: Callable[[], Floats] | None = None
    #: Whether a closed shape would have run on past its class, had it not been fenced in.
    is_fenced: bool = False

    @property
    def noise(self) -> Pair | None:
        """The two features' noise, if the fit found both to be noisy."""
        return self.estimate.family.noise if self.estimate else None


class Way(ABC):
    name: ClassVar[str]
    #: Whether it turns a shape, and whether it learns the shape's parameters.
    turns: ClassVar[bool] = True
    learns_params: ClassVar[bool] = True

    def __init__(self, shapes: Sequence[Boundary], scale: bool) -> None:
        self.shapes, self.scale = sorted(shapes, key=complexity), scale

    @abstractmethod
    def sketch(self, sample: Sample) -> Learned:
        """Choose a shape, and place it nearly as well as it can be."""

    def finish(self, sketch: Learned) -> Learned:
        return sketch

    @abstractmethod
    def centre(self, learned: Learned) -> Estimate:
        """Return the estimate about which the posterior is sampled."""

    @abstractmethod
    def link_terms(self, learned: Learned) -> tuple[float, bool, int]:
        """Return a margin's factor into scaled units, whether it is proportional, and how many
        numbers the fit chose."""


class AngleOnly(Way):
    name, learns_params = "angle", False

    def sketch(self, sample: Sample) -> Learned:
        if sample.is_uncertain:
            raise InputError(
                f"The exact angle is that of the rows as they were measured, so "
                f"{spelled('learn', self.name)} cannot go with {spelled('errors')}, or with limits."
            )
        turned = (turn_exactly(s, sample.points, sample.extent) for s in self.unturned(sample))
        total = sum(sample.points.class_weights)
        return Learned(max(turned, key=lambda each: np.float32(each[1] / total))[0], sample)

    def centre(self, learned: Learned) -> Estimate:
        shape, _, at, is_inside, _ = learned.located
        points = replace(learned.sample.fine, centre=at.centre, scale=at.scale)
        family = family_for(shape)(shape, points)
        theta = family.as_given(np.radians(at.angle), is_inside)
        family.prior = Prior((ANGLE, *[FIXED] * len(theta[1:])))
        posterior = Posterior(family, points, learned.sample.rows)
        [found] = descend(posterior, with_links(posterior, theta[None]), MOST_STEPS)
        sample = learned.sample.calibrated(found)
        return focus(refine([found], points, sample.rows), sample)

    def link_terms(self, learned: Learned) -> tuple[float, bool, int]:
        scale = 1 if self.scale else max(onto_unit_square(learned.sample.extent).scale)
        return 1 / scale, False, 1

    def unturned(self, sample: Sample) -> list[Located]:
        at = onto_unit_square(sample.extent) if self.scale else Placement()
        return [family_for(shape).unturned(shape, at) for shape in self.shapes]


class ByPosterior(Way):
    """The fit is the posterior's centre, and of several shapes that with the most evidence."""

    @abstractmethod
    def search(self, shape: Boundary, sample: Sample) -> list[Estimate]:
        """Return the boundaries of one shape that lead, the best first."""

    @abstractmethod
    def checked(self, estimate: Estimate, sample: Sample) -> Located:
        """Return a boundary as it is published, or refuse one that has a gap among the rows."""

    def conclude(self, estimate: Estimate, sample: Sample) -> Located:
        """Return the boundary to publish, given the posterior's centre."""
        return self.checked(estimate, sample)

    def locate(self, family: Family, theta: Floats) -> Located:
        return family.located(theta)

    def polish(self, estimate: Estimate, sample: Sample) -> Estimate:
        return adjusted(estimate, sample, "focus", "separate", "look again", "true values").estimate

    def sketch(self, sample: Sample) -> Learned:
        estimate, fitted = self._best(sample)
        calibrated = sample.calibrated(estimate)
        if calibrated.rows < _WORTH_TO_KEEP_SHAPE * sample.rows:
            sample = calibrated
            estimate, fitted = self._best(sample)
        elif calibrated is not sample and fitted is sample:
            sample = fitted = calibrated
            estimate = refine([estimate], sample.fine, sample.rows)
        located = self.locate(estimate.family, estimate.theta)
        return Learned(located, fitted, estimate, is_fenced=fitted is not sample)

    def finish(self, sketch: Learned) -> Learned:
        estimate = self.polish(self.centre(sketch), sketch.sample)
        estimate = adjusted(estimate, sketch.sample, "noise in both features").estimate
        return replace(sketch, located=self.conclude(estimate, sketch.sample), estimate=estimate)

    def centre(self, learned: Learned) -> Estimate:
        assert learned.estimate
        return learned.estimate

    def link_terms(self, learned: Learned) -> tuple[float, bool, int]:
        estimate, region = self.centre(learned), learned.located.region
        family, points = estimate.family, estimate.posterior.points
        own = region.margin(points.columns)
        own = log_ratio(region.shape, own, points.columns) if family.is_proportional else own
        fitted, published = (np.nanmedian(np.abs(m)) for m in (estimate.margin(points), own))
        unit = float(fitted / published) if 0 < published < np.inf and fitted else 1.0
        return unit, family.is_proportional, len(family.prior.free)

    def _best(self, sample: Sample) -> Fitted:
        """Return the shape with the most evidence."""
        races = []
        for shape in self.shapes:
            try:
                races.append(self.search(shape, sample))
            except CurveError as error:
                if not races and shape is self.shapes[-1]:
                    raise
                leave_out(shape.name, error)
        if len(races) == 1:
            return adjusted(refine(races[0], sample.fine, sample.rows), sample, "fence")

        def roughly_refined(leaders: list[Estimate]) -> Fitted:
            found = refine(leaders[:_STARTS_IN_FINAL], sample.fine, sample.rows, _FINAL_TOLERANCE)
            return adjusted(found, sample, "fence")

        def evidence_on_the_rows(fitted: Fitted) -> float:
            """Leave out the made-up points of any fence, which only some shapes have."""
            return round(fitted.estimate.log_evidence_on(sample.fine, sample.rows), 2)

        races.sort(key=lambda leaders: -_evidence(leaders[0]))
        best, own = max(map(roughly_refined, races[:_SHAPES_IN_FINAL]), key=evidence_on_the_rows)
        return Fitted(refine([best], own.fine, own.rows), own)


class Placing(ByPosterior):
    name = "all"

    def search(self, shape: Boundary, sample: Sample) -> list[Estimate]:
        return search_turned(shape, sample)

    def sketch(self, sample: Sample) -> Learned:
        return super().sketch(sample if self.scale else sample.with_one_scale())

    def locate(self, family: Family, theta: Floats) -> Located:
        located = family.located(theta)
        return canonical(
            located if self.scale else located._replace(placement=unscaled(located.placement))
        )

    def conclude(self, estimate: Estimate, sample: Sample) -> Located:
        estimate = adjusted(estimate, sample, "exact angle", "slide to majority").estimate
        return self.checked(estimate, sample)

    def checked(self, estimate: Estimate, sample: Sample) -> Located:
        located = self.locate(estimate.family, estimate.theta)
        shape, values, at, *_ = located
        reach = replace(estimate.posterior.points, centre=at.centre, scale=at.scale).reach
        placed(shape, values, at, reach)  # which refuses a curve with a gap among the rows
        return located


class InOwnUnits(ByPosterior):
    name, turns = "params", False

    def search(self, shape: Boundary, sample: Sample) -> list[Estimate]:
        return [search_upright(shape, sample)]

    def checked(self, estimate: Estimate, sample: Sample) -> Located:
        if isinstance(estimate.family, Upright):
            estimate.family.formula.require_defined(estimate.located.values, sample.points)
        if isinstance(estimate.family, Line):
            estimate.family.require_finite(estimate.theta)
        return estimate.located


WAYS: dict[str, type[Way]] = {way.name: way for way in (Placing, AngleOnly, InOwnUnits)}


def complexity(shape: Boundary) -> tuple[float, ...]:
    """Order shapes so that the simpler wins a tie: fewer parameters, then a shorter formula."""
    return len(shape.free), sp.count_ops(shape.expr) if shape.has_closed_form else np.inf


def _evidence(estimate: Estimate) -> float:
    """Every shape is as likely as any other beforehand. Of two that tie, the simpler is first."""
    return round(estimate.log_evidence, 2)
