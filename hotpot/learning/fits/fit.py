"""A rule that has been fitted, with the rows and the working."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.search.strategies import Learned, Way
from hotpot.rules import NO_CLASS, Columns, Rule
from hotpot_core.arrays import Array, Bools, Floats, taken

#: The draws that are kept of a rule.
DRAWS = 500


class LearnedStep(NamedTuple):
    """The class that a step takes as positive, the rows that it uses, and what it learned."""

    code: int
    among: Bools | slice
    learned: Learned
    way: Way


@dataclass(frozen=True, eq=False)
class Fit(ABC):
    """A rule and its findings, with the rows and the working, which are never saved or pickled."""

    rule: Rule
    findings: Findings
    rows: Rows
    predicted: Array
    #: The rows' weights, times those of their classes.
    weights: Weights
    steps: tuple[LearnedStep, ...]

    @abstractmethod
    def draw(self, progress: bool) -> tuple[StepDraws, ...]:
        """Return plausible versions of each region."""

    def probabilities(self, columns: Columns) -> Floats:
        """Return each class's chance; NaN where the rule that gives them is undefined."""
        odds = self.findings.odds
        assert odds
        found = np.full((len(columns[0]), len(odds.rule.classes)), np.nan)
        is_known = odds.rule.classify(columns) != NO_CLASS
        found[is_known] = odds.probabilities(taken(columns, is_known))
        return found
