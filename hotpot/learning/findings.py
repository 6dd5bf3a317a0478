"""What fitting found out about a rule. None of it holds a training row."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.columns import classified
from hotpot.learning.calibration import Calibration
from hotpot.learning.targets import Target
from hotpot.rules import Columns, Region, Rule
from hotpot_core.arrays import Array, Floats, Pair, chunks
from hotpot_core.placing import Placement

#: The log-odds of a class that has no region, because none of its rows had any weight.
_NEVER = -700.0


class StepFit(NamedTuple):
    placement: Placement
    calibration: Calibration


class StepDraws(NamedTuple):
    """Plausible versions of one region, and the limits of each parameter that is not bounded."""

    regions: tuple[Region, ...]
    unbounded: dict[str, Pair]
    has_converged: bool


@dataclass(frozen=True, eq=False)
class Findings:
    learn: str
    steps: tuple[StepFit, ...]
    rows: int
    #: By true class and then predicted, each row counted by its sample weight.
    confusion: Array
    #: The least and greatest value of each feature.
    extent: tuple[Pair, Pair]
    target: Target | None = None

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    def log_odds(self, rule: Rule, columns: Columns) -> Floats:
        """Return a column for each class, which is positive for the predicted class alone.

        A class's field is its region less the earlier ones, so its odds are the least of the odds
        of being in that region and out of each of those.
        """
        odds = np.full((len(rule.classes), len(columns[0])), _NEVER)
        for rows in chunks(len(columns[0])):
            margins = rule.margins((columns[0][rows], columns[1][rows]))
            past: Any = np.inf
            if any(np.isnan(margin).any() for margin in margins) and rule.decide(margins).min() < 0:
                classified(rule, columns)  # which raises, and names the row
            for region, code, step, margin in zip(
                rule.regions, rule.codes, self.steps, margins, strict=False
            ):
                own = step.calibration.log_odds(margin) * (1 if region.is_inside else -1)
                # A later step may be undefined where an earlier one has already decided.
                odds[code, rows], past = np.fmin(own, past), np.fmin(-own, past)
            odds[rule.codes[-1], rows] = past
        return odds.T

    def probabilities(self, rule: Rule, columns: Columns) -> Floats:
        odds = self.log_odds(rule, columns)
        chances = 1 / (1 + np.exp(-np.copysign(np.abs(odds).clip(2e-15, 36), odds)))
        return np.ascontiguousarray(chances / chances.sum(axis=1, keepdims=True))
