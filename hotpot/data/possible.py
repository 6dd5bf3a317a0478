"""The values that rows may truly have, given their errors and their limits, such as <5."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.locating import LocatedRows
from hotpot.data.propagating import StandardError, UncertainRows
from hotpot.data.ranges import along
from hotpot.data.recipes import Measured
from hotpot.rules import Columns
from hotpot_core.arrays import Bools, Floats, Ints, taken

#: A limit's deviate gives the cube root of how far along its range a value lies, since the cube
#: root of a tail is near Gaussian (Wilson and Hilferty, 1931). A deviate of 0 gives this share.
_USUAL_SHARE = 0.1
#: The value may lie this many times as far as the range's end.
_MOST_SHARE = 20


@dataclass(frozen=True, eq=False)
class PossibleValues:
    """A row has a deviate for each error, in standard errors, and then one for each limit."""

    uncertain: UncertainRows
    limited: list[Measured]
    #: Which of the table's rows these are, and their coordinates with each limit as a value.
    rows: Ints
    as_seen: Columns

    @classmethod
    def of(cls, located: LocatedRows, uncertain: UncertainRows | None) -> "PossibleValues | None":
        plan = located.plan
        limited = [each for each in plan.measured if each.far_ends is not None]
        if not (uncertain or limited):
            return None
        every = np.arange(plan.count)
        return cls(uncertain or UncertainRows(plan, []), limited, every, located.coordinates)

    def __getitem__(self, some: Ints | Bools) -> "PossibleValues":
        return replace(self, rows=self.rows[some], as_seen=taken(self.as_seen, some))

    @property
    def errors(self) -> list[StandardError]:
        return self.uncertain.errors

    @property
    def size(self) -> int:
        return len(self.errors) + len(self.limited)

    @property
    def is_limited(self) -> Bools:
        found = np.zeros(len(self.rows), bool)
        for each in self.limited:
            found |= each.is_range[self.rows]
        return found

    @property
    def has_limits(self) -> bool:
        return bool(self.limited and self.is_limited.any())

    def notes(self) -> list[str]:
        return [
            "A row with a limit counts at the values that it may have, as the other rows tell."
        ] * self.has_limits

    def at(self, some: Ints, deviates: Floats) -> tuple[Floats, Floats]:
        """Given deviates by quantity, copy and row, return coordinates likewise, and by copy and
        row the log of the chance of what was seen. An impossible copy is at NaN."""
        rows = self.rows[some]
        deviates = np.broadcast_to(deviates, (*deviates.shape[:2], len(rows)))
        steps, logs = [], np.zeros(deviates.shape[1:])
        for error, own in zip(self.errors, deviates, strict=False):
            step = error.sizes[rows] * own
            logs -= own * own / 2
            if (values := error.share_of) is not None:  # seen = true * (1 + share * deviate)
                with np.errstate(all="ignore"):
                    ratios = 1 + np.nan_to_num(step / values[rows])
                    step, logs = -step / ratios, logs + np.log(ratios)
            steps.append(step.ravel())
        within = {}
        for column, own in zip(self.limited, deviates[len(self.errors) :], strict=True):
            shares = (_USUAL_SHARE * (1 + own / 3) ** 3).clip(0, _MOST_SHARE)
            within[column] = along(column, rows, shares).ravel()
        columns = self.uncertain.stepped(np.tile(rows, len(logs)), steps, within)
        return np.reshape(columns, (-1, *logs.shape)), logs
