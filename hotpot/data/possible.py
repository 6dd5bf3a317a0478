"""The values that rows may truly have, given their errors and their limits, such as <5."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hotpot.data.locating import LocatedRows
from hotpot.data.propagating import StandardError, UncertainRows
from hotpot.data.recipes import Measured, own_column
from hotpot.rules import Columns
from hotpot_core.arrays import Bools, Floats, Ints, taken

#: A limit's deviate gives the cube root of how far along its range a value lies, since the cube
#: root of a tail is near Gaussian (Wilson and Hilferty, 1931). A deviate of 0 gives this share of
#: the range or, if that is less, the measured values' standard deviation.
_USUAL_SHARE = 0.1
#: The value may lie this many times as far as the range's end.
_MOST_SHARE = 20
#: And this many standard errors on the other side of the limit.
_ERRORS_PAST_LIMIT = 3
#: A cloud of more columns than this needs more rows than a table has.
_MOST_HIDDEN = 6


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

    @cached_property
    def _typical(self) -> dict[Measured, tuple[float, float]]:
        return {each: _spread_and_share(each, self.rows) for each in self.limited}

    @cached_property
    def _made_of(self) -> list[list[Measured | None]]:
        """The columns of each coordinate."""
        plan = self.uncertain.plan
        names = [each.columns for each in plan.plane.definitions]
        if not plan.plane.has_axes:
            names = [tuple(name for own in names for name in own)] * 2
        names += [(name,) for name in plan.plane.covariate_names]
        return [[own_column(plan.ways.get(name)) for name in own] for own in names]

    @cached_property
    def hidden(self) -> list[Measured]:
        """A limit on A says where A/B lies only through what the rows tell of A itself. So the
        cloud is of the logs of such a feature's columns, if those are positive and settle it."""
        limited = {each for each in self.limited if each.is_range[self.rows].any()}
        found = {c for own in self._made_of if own[1:] and limited & set(own) for c in own}
        found |= {c for own in self._made_of if found & set(own) for c in own}
        columns = [each for each in self.uncertain.plan.measured if each in found]
        is_settled = len(columns) == len(found) <= _MOST_HIDDEN and not self.uncertain.plan.parts
        is_settled &= all(isinstance(each.of, Measured) for each in self.errors)
        return (
            columns if is_settled and all((c.values[self.rows] > 0).all() for c in columns) else []
        )

    @property
    def in_cloud(self) -> Bools:
        """Of the coordinates, and then the hidden columns."""
        own = [set(columns).isdisjoint(self.hidden) for columns in self._made_of]
        return np.array(own + [True] * len(self.hidden))

    @property
    def hidden_as_seen(self) -> Columns:
        return tuple(np.log(each.values[self.rows]) for each in self.hidden)

    def notes(self) -> list[str]:
        return [
            "A row with a limit counts at the values that it may have, as the other rows tell."
        ] * self.has_limits

    def at(self, some: Ints, deviates: Floats) -> tuple[Floats, Floats]:
        """Given deviates by quantity, copy and row, return coordinates likewise, and by copy and
        row the log of the chance of what was seen. An impossible copy is at NaN. The logs of the
        hidden columns follow the coordinates."""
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
            values, log_chances = _beyond_limit(column, rows, own, *self._typical[column])
            within[column], logs = values.ravel(), logs + log_chances
        copies = np.tile(rows, len(logs))
        columns = self.uncertain.stepped(copies, steps, within)
        if self.hidden:
            moved = self.uncertain.stepped_columns(copies, steps, within)
            with np.errstate(all="ignore"):
                columns += tuple(np.log(moved.get(c, c.values[copies])) for c in self.hidden)
        return np.reshape(columns, (-1, *logs.shape)), logs


def _beyond_limit(
    column: Measured, rows: Ints, deviates: Floats, spread: float, share: float
) -> tuple[Floats, Floats | float]:
    """Return true values along some rows' ranges, and the log of the chance of the limit at each.

    It was the measured value that lay beyond the limit, so with an error the true one may not.
    """
    assert column.far_ends is not None
    limits, far = column.values[rows], column.far_ends[rows]
    sizes = np.zeros(len(rows)) if column.errors is None else np.nan_to_num(column.errors[rows])
    sizes, inwards = share * np.abs(limits) if share else sizes, np.sign(limits - far)
    with np.errstate(all="ignore"):
        near = limits + _ERRORS_PAST_LIMIT * sizes * inwards
        near = np.where((limits > 0) & (far > 0), np.maximum(near, limits / 10), near)
        by_factors = (near > 0) & (far > 0) & ~(np.fmin.reduce(column.values) < 0)
        rates = np.where(by_factors, near * np.log(far / near), far - near)
        usual = np.fmin((spread + np.abs(near - limits)) / np.abs(rates), _USUAL_SHARE)
        moves = rates * (usual * (1 + deviates / 3) ** 3).clip(0, _MOST_SHARE)
        values = np.where(by_factors, near * np.exp(moves / near), near + moves)
        if not sizes.any():
            return values, 0.0
        from scipy.special import log_ndtr

        logs = log_ndtr(inwards * (limits - values) / (share * np.abs(values) if share else sizes))
    return values, np.where(column.is_range[rows] & (sizes > 0), logs, 0)


def _spread_and_share(column: Measured, rows: Ints) -> tuple[float, float]:
    """Return the spread of the values that are measured and, if their errors are relative, the
    share that those are. A limit has no such error of its own."""
    if len(measured := rows[~column.is_range[rows] & np.isfinite(column.values[rows])]) < 2:
        return np.inf, 0.0
    values, share = column.values[measured], 0.0
    if column.has_relative_errors and column.errors is not None:
        share = float(np.nanmedian(column.errors[measured] / np.abs(values).clip(1e-300)))
    low, high = np.quantile(values, [0.16, 0.84])
    return float(high - low) / 2 or np.inf, share
