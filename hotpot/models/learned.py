"""What a model has learned: nothing, the classes' probabilities, or a region's percentiles."""

from dataclasses import replace

import numpy as np

from hotpot.data.labels import typo_hints
from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.fits.fit import Fit
from hotpot.learning.fits.ordinal import OrderedFit
from hotpot.learning.probabilities.calibration import CumulativeOdds, Odds
from hotpot.learning.probabilities.percentiles import Reference, distances
from hotpot.measuring.advice import are_far_outside, order_hints, rare_class_hints, skew_hints
from hotpot.options.voice import offers, spelled
from hotpot.output.contours import contour_draws, contour_rule, share_rule
from hotpot.rules import Columns, Rule, on_axes
from hotpot.rules.one_score import score_of
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats

#: A rounded probability must not suggest certainty.
_LEAST_CHANCE = 1e-6


class Absent(InputError, AttributeError):
    """This model has no such thing, so `hasattr` says no."""


class Knowledge:
    """On its own, this is what a defined rule has learned: nothing."""

    findings: Findings | None = None
    #: The training rows and the working, which are never saved or pickled.
    fit: Fit | None = None
    #: Empty until the uncertainty has been worked out.
    draws: tuple[StepDraws, ...] = ()

    @property
    def order(self) -> tuple[int, ...]:
        """The classes' codes, if they were fitted in order."""
        odds = self.findings and self.findings.scores
        return odds.rule.codes if isinstance(odds, CumulativeOdds) else ()

    def found(self, what: str) -> Findings:
        raise _never_learned(what)

    def training(self) -> Fit:
        if self.fit is None:
            raise InputError(
                "A defined, loaded or unpickled model has no training rows: pass the data."
            )
        return self.fit

    def sampled(self, progress: bool = False) -> tuple[StepDraws, ...]:
        if not self.draws:
            raise _never_learned("uncertainty")
        return self.draws  # those of a contour that was saved with them

    def odds(self, is_even_on_boundary: bool = False) -> Odds:
        raise Absent(
            "A defined rule has learned nothing, so it has no probabilities of its own. Given "
            f"{spelled('errors')}, it gives each row's chance of lying in each field."
        )

    def percentiles(self, rule: Rule, columns: Columns) -> Floats:
        raise _never_learned("percentiles")

    def contour(self, rule: Rule, share: float) -> Rule:
        raise _never_learned("probabilities")

    def sampled_contour(self, share: float, progress: bool) -> StepDraws:
        raise _never_learned("probabilities")

    def scores(self, rule: Rule, columns: Columns) -> tuple[Floats | None, Floats | None]:
        """Return each row's probabilities, and scores that rank the rows, where there are any."""
        score = score_of(rule, columns)
        return None, None if score is None else np.outer(score, [-1, 1])

    def certainty(self, rule: Rule, columns: Columns, codes: Array) -> dict[str, Floats]:
        """Return the columns that go beside the predictions in a table."""
        return {}

    def cautions(self, rule: Rule, columns: Columns) -> list[str]:
        """Return a sentence on any rows whose predictions are not to be trusted."""
        return []

    def hints(self, rule: Rule) -> list[str]:
        return []


class LearnedFromRows(Knowledge):
    findings: Findings

    def __init__(self, findings: Findings, fit: Fit | None, draws: tuple[StepDraws, ...]) -> None:
        self.findings, self.fit, self.draws = findings, fit, draws

    def found(self, what: str) -> Findings:
        return self.findings

    def sampled(self, progress: bool = False) -> tuple[StepDraws, ...]:
        if not (self.draws or self.fit):
            advice = f"Fit it with {spelled('intervals', True)}."
            if offers("uncertainty"):
                advice = "Call uncertainty() before saving, or give hotpot fit --intervals."
            raise InputError(
                f"This model has no training rows, and was saved without its uncertainty. {advice}"
            )
        self.draws = self.draws or self.training().draw(progress)
        return self.draws

    def hints(self, rule: Rule) -> list[str]:
        found = typo_hints(rule.classes, self.findings.confusion.sum(axis=1))
        found += (
            [] if self.findings.two_targets else rare_class_hints(rule, self.findings.confusion)
        )
        if self.fit and self.findings.is_placed:
            found = skew_hints(rule, self.fit.rows.coordinates) + found
        if self.fit and self.fit.rows.stated_order and not isinstance(self.fit, OrderedFit):
            found += order_hints(self.fit.rows)
        if self.fit and any(step.learned.is_fenced for step in self.fit.steps):
            found.append(
                "A closed shape had no rows beyond it on some side, and was closed a little past "
                "its class there. The data say nothing of that part of its edge."
            )
        return found


class LearnedClasses(LearnedFromRows):
    """From a fit to labels."""

    def odds(self, is_even_on_boundary: bool = False) -> Odds:
        odds = (is_even_on_boundary and self.findings.scores) or self.findings.odds
        assert odds
        return odds

    def percentiles(self, rule: Rule, columns: Columns) -> Floats:
        raise InputError("Only a region from enclose has percentiles. Use predict_proba.")

    def contour(self, rule: Rule, share: float) -> Rule:
        return replace(contour_rule(self.odds(), share), plane=rule.plane)

    def sampled_contour(self, share: float, progress: bool) -> StepDraws:
        if self.findings.odds is not self.findings.scores:
            raise InputError(
                "A target or a class weight changes no contour. For a contour's intervals, "
                "fit without it."
            )
        [draws] = self.sampled(progress)
        if not draws.links:
            raise InputError(
                "This model has no draws of its probabilities, as it has nothing free or was "
                "saved by an earlier version. For a contour's intervals, fit it again."
            )
        return contour_draws(self.odds(), draws, share)

    def scores(self, rule: Rule, columns: Columns) -> tuple[Floats | None, Floats | None]:
        return self.odds().scores(columns)

    def certainty(self, rule: Rule, columns: Columns, codes: Array) -> dict[str, Floats]:
        found = self.odds().probabilities(columns).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE).round(6)
        each = zip(rule.decided.tolist(), found.T, strict=True)
        own = np.pad(found, [(0, 0), (0, 1)], constant_values=np.nan)  # none, if it is undecided
        return {
            "probability of the prediction": own[np.arange(len(codes)), codes],
            **{f"probability of {label}": column for label, column in each},
        }

    def cautions(self, rule: Rule, columns: Columns) -> list[str]:
        if far := np.count_nonzero(are_far_outside(rule, self.findings.extent, columns)):
            return [
                f"{far:,} row(s) lie far outside the training data, where the rule is untested."
            ]
        return []


class LearnedRegion(LearnedFromRows):
    """From enclosing one class."""

    @property
    def reference(self) -> Reference:
        assert self.findings.reference
        return self.findings.reference

    def odds(self, is_even_on_boundary: bool = False) -> Odds:
        advice = " Use percentile." if offers("percentile") else ""
        raise InputError(f"A region from one class has no probabilities.{advice}")

    def percentiles(self, rule: Rule, columns: Columns) -> Floats:
        return self.reference.percentiles(rule.regions[0], on_axes(columns, rule.axes))

    def contour(self, rule: Rule, share: float) -> Rule:
        return share_rule(rule, self.reference, share)

    def sampled_contour(self, share: float, progress: bool) -> StepDraws:
        raise InputError(f"For the intervals of this region, enclose a share of {share:g}.")

    def scores(self, rule: Rule, columns: Columns) -> tuple[Floats | None, Floats | None]:
        at = on_axes(columns, rule.axes)
        outwards = distances(rule.regions[0], at, self.reference.is_proportional)
        return None, np.outer(outwards, [-1, 1])

    def certainty(self, rule: Rule, columns: Columns, codes: Array) -> dict[str, Floats]:
        return {"percentile": self.percentiles(rule, columns).round(2)}


class ContourOf(Knowledge):
    """A contour is a defined rule, but can ask the fit that it came from how well it is known."""

    def __init__(self, source: Knowledge, share: float) -> None:
        self.source, self.share = source, share

    def sampled(self, progress: bool = False) -> tuple[StepDraws, ...]:
        self.draws = self.draws or (self.source.sampled_contour(self.share, progress),)
        return self.draws


def learned_from(
    findings: Findings | None, fit: Fit | None = None, draws: tuple[StepDraws, ...] = ()
) -> Knowledge:
    if findings is None:
        defined = Knowledge()
        defined.draws = draws
        return defined
    return (LearnedRegion if findings.reference else LearnedClasses)(findings, fit, draws)


def _never_learned(what: str) -> Absent:
    return Absent(
        f"A defined rule has learned nothing, so it has no {what}. Score it with evaluate."
    )
