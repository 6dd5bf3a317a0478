"""The values that rows may truly have, given their errors and their limits, such as <5."""

from dataclasses import dataclass, replace

import numpy as np

from hotpot.data.locating import LocatedRows
from hotpot.data.propagating import StandardError, UncertainRows
from hotpot.data.ranges import along, between
from hotpot.data.recipes import Measured
from hotpot.rules import Columns
from hotpot_core.arrays import Bools, Floats, Ints, taken

#: A limit's deviate gives the cube root of how far along its range a value lies, since the cube
#: root of a tail is near Gaussian (Wilson and Hilferty, 1931). A deviate of 0 gives this share.
_USUAL_SHARE = 0.1
#: The value may lie this many times as far as the range's end.
_MOST_SHARE = 20
#: And this many standard errors on the other side of the limit.
_ERRORS_PAST_LIMIT = 3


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
            values, log_chances = _beyond_limit(column, rows, shares)
            within[column], logs = values.ravel(), logs + log_chances
        columns = self.uncertain.stepped(np.tile(rows, len(logs)), steps, within)
        return np.reshape(columns, (-1, *logs.shape)), logs


def _beyond_limit(column: Measured, rows: Ints, shares: Floats) -> tuple[Floats, Floats | float]:
    """Return true values along some rows' ranges, and the log of the chance of the limit at each.

    It was the measured value that lay beyond the limit, so with an error the true one may not.
    """
    if column.errors is None or column.far_ends is None:
        return along(column, rows, shares), 0.0
    from scipy.special import log_ndtr

    limits, far, share = column.values[rows], column.far_ends[rows], 0.0
    sizes, inwards = np.nan_to_num(column.errors[rows]), np.sign(limits - far)
    with np.errstate(all="ignore"):
        if column.has_relative_errors:  # of which a limit has none of its own
            ratios = column.errors / np.abs(column.values)
            share = float(np.median(ratios[ratios > 0])) if (ratios > 0).any() else 0.0
            sizes = share * np.abs(limits)
        near = limits + _ERRORS_PAST_LIMIT * sizes * inwards
        near = np.where((limits > 0) & (far > 0), np.maximum(near, limits / 10), near)
        values = between(near, far, shares)
        logs = log_ndtr(inwards * (limits - values) / (share * np.abs(values) if share else sizes))
    return values, np.where(column.is_range[rows] & (sizes > 0), logs, 0)
