"""How well a boundary is known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from hotpot.data.applying import apply_to
from hotpot.learning.findings import StepDraws
from hotpot.learning.fits.draws import agreement
from hotpot.measuring.wording import printable
from hotpot.output.notation.intervals import Entry, ParameterTable, parameter_table
from hotpot.rules import Rule
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Pair


class StepIntervals(NamedTuple):
    label: Any
    params: dict[str, Pair]
    derived: dict[str, Pair]


def _by_name(entries: list[Entry]) -> dict[str, Pair]:
    return {entry.name: entry.interval for entry in entries}


@dataclass(frozen=True, eq=False, repr=False)
class Uncertainty:
    """The rules that the training rows leave plausible. Print it for the intervals.

    Attributes
    ----------
    level : float
        The share of those rules that each interval holds.
    """

    rule: Rule
    #: The rule as its equation shows it.
    printed: Rule
    draws: tuple[StepDraws, ...]
    level: float

    @cached_property
    def table(self) -> ParameterTable:
        return parameter_table(self.rule, self.printed, self.draws, self.level)

    @property
    def steps(self) -> tuple[StepIntervals, ...]:
        """Each step's ``label``, ``params`` and ``derived``."""
        return tuple(
            StepIntervals(label, _by_name(params), _by_name(derived))
            for label, params, derived in self.table.steps
        )

    @property
    def params(self) -> dict[str, Pair]:
        """Each learned parameter's (low, high). An end that the data do not give is infinite."""
        return self._only_step("params").params

    @property
    def derived(self) -> dict[str, Pair]:
        """The same for the other printed numbers, such as a line's slope or an ellipse's axes."""
        return self._only_step("derived").derived

    @property
    def converged(self) -> bool:
        """Whether the sampler's walkers came to agree. If not, no interval is given."""
        return all(step.has_converged for step in self.draws)

    @property
    def warnings(self) -> list[str]:
        """A sentence on each step that fits badly, has not converged, or has an open interval."""
        return self.table.warnings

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
        return agreement(self.rule, self.draws, apply_to(self.rule, X).every_place())

    def latex(self) -> str:
        """Return the parameters and their intervals as a LaTeX tabular."""
        return self.table.latex()

    def cells(self) -> list[list[str]]:
        """Return each parameter's name and interval, and then any remarks, as a small table's."""
        rows = [
            [
                f"{printable(step.label)}: {entry.name}" if len(self.draws) > 1 else entry.name,
                entry.stated,
            ]
            for step in self.table.steps
            for entry in step.entries
        ]
        if not rows:
            is_fixed = all(step.regions[0] == step.regions[-1] for step in self.draws)
            ending = ", and no band." if is_fixed else ". The figure's band shows where it may lie."
            rows = [[f"The shape has no parameter to give an interval for{ending}"]]
        return rows + [[line] for line in (*self.table.power_law_lines(), *self.warnings)]

    def _only_step(self, what: str) -> StepIntervals:
        if len(self.draws) > 1:
            raise InputError(
                f"This rule has several steps, each with its own intervals: see steps[0].{what}."
            )
        return self.steps[0]

    def __repr__(self) -> str:
        rows = self.cells()
        lines = [f"  {row[0]} = {row[1]}" if len(row) > 1 else row[0] for row in rows]
        if len(rows[0]) > 1:
            lines.insert(0, f"Parameters, with {100 * self.level:g}% intervals")
        return "\n".join(lines)
