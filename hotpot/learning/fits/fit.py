"""A rule that has been fitted, with the rows and the working."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hotpot.data.rows import Rows
from hotpot.data.weights import Weights
from hotpot.learning.findings import Findings
from hotpot.learning.objectives.multinomial import Multinomial
from hotpot.learning.search.strategies import Learned, Way
from hotpot.rules import NO_CLASS, Columns, Rule
from hotpot_core.arrays import Array, Bools, Floats, taken


class LearnedStep(NamedTuple):
    """The class that a step takes as positive, the rows that it uses, and what it learned."""

    code: int
    among: Bools | slice
    learned: Learned
    way: Way


@dataclass(frozen=True, eq=False)
class Fit:
    """A rule and its findings, with the rows and the working, which are never saved or pickled."""

    rule: Rule
    findings: Findings
    rows: Rows
    predicted: Array
    #: The rows' weights, times those of their classes.
    weights: Weights
    steps: tuple[LearnedStep, ...]
    #: If the lines meet, the regression that gives them all. There are then no learned steps.
    multinomial: Multinomial | None = None

    def probabilities(self, columns: Columns) -> Floats:
        """Return each class's chance; NaN where the rule that gives them is undefined."""
        odds = self.findings.odds
        assert odds
        found = np.full((len(columns[0]), len(self.rule.classes)), np.nan)
        is_known = odds.rule.classify(columns) != NO_CLASS
        found[is_known] = odds.probabilities(taken(columns, is_known))
        return found
