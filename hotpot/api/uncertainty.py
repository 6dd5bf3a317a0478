"""How well a boundary is known."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hotpot.data.columns import read_features
from hotpot.learning.findings import StepDraws
from hotpot.learning.uncertainty import agreement
from hotpot.measuring.wording import printable
from hotpot.output.notation.intervals import intervals, latex_table, stated, warnings_about
from hotpot.rules import Rule
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Pair


class StepIntervals(NamedTuple):
    label: Any
    params: dict[str, Pair]


@dataclass(frozen=True, eq=False, repr=False)
class Uncertainty:
    """The rules that the training rows leave plausible. Print it for the intervals.

    Attributes
    ----------
    level : float
        The share of those rules that each interval holds.
    """

    rule: Rule
    draws: tuple[StepDraws, ...]
    level: float
    learn: str

    @property
    def steps(self) -> tuple[StepIntervals, ...]:
        """Each step's ``label`` and ``params``."""
        each = zip(self.rule.labels, self.rule.regions, self.draws, strict=False)
        return tuple(
            StepIntervals(label, intervals(region, draws, self.level, self.learn))
            for label, region, draws in each
        )

    @property
    def params(self) -> dict[str, Pair]:
        """Each learned parameter's (low, high). An end that the data do not give is infinite."""
        if len(self.draws) > 1:
            raise InputError(
                "This rule has several steps, each with its own intervals: see steps[0].params."
            )
        return self.steps[0].params

    @property
    def converged(self) -> bool:
        """Whether the sampler's walkers came to agree. If not, no interval is given."""
        return all(step.has_converged for step in self.draws)

    @property
    def warnings(self) -> list[str]:
        """A sentence on each step that has not converged, or has an unbounded parameter."""
        return warnings_about(self.rule, self.draws)

    def agreement(self, X: Any) -> Floats:
        """Find how sure each row's class is, as far as the boundary's place goes.

        Parameters
        ----------
        X : array, frame or dict

        Returns
        -------
        array
            The share of the plausible rules that give each row its predicted class.
        """
        return agreement(self.rule, self.draws, read_features(X, self.rule))

    def latex(self) -> str:
        """Return the parameters and their intervals as a LaTeX tabular."""
        return latex_table(self.rule, self.draws, [step.params for step in self.steps], self.level)

    def __repr__(self) -> str:
        lines, each = [], zip(self.steps, self.rule.regions, self.draws, strict=True)
        for (label, params), region, draws in each:
            whose = f"{printable(label)}: " if len(self.draws) > 1 else ""
            for name, interval in params.items():
                figures = stated(region.values[name], interval, draws.has_converged)
                lines.append(f"  {whose}{name} = {figures}")
        heading = f"Parameters, with {100 * self.level:g}% intervals"
        if not lines:
            heading = (
                "The shape has no parameter to give an interval for; its band shows the doubt."
            )
        return "\n".join([heading, *lines, *self.warnings])
