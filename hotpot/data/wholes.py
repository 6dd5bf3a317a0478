"""Recalculate the parts of a whole to sum to 100."""

from collections.abc import Mapping

import numpy as np

from hotpot.data.reasons import Fault, rows_text
from hotpot.data.recipes import Values
from hotpot.rules.conditions import TOTAL
from hotpot_core import Whole
from hotpot_core.arrays import Array, Bools, Floats

#: Of a percentage. Any more are the arithmetic's own, and could move a row across an edge.
DECIMALS = 11


def can_close(whole: Whole, absent: list[str]) -> bool:
    """Whether a table that lacks these parts can still be recalculated."""
    return not absent or (whole.may_lack_one and len(absent) == 1)


def _sums(whole: Whole, given: Mapping[str, Values]) -> tuple[Floats, Floats, Array]:
    """Return each row's sum, that of what is outside the whole, and how many parts it lacks."""
    count = len(next(iter(given.values())).numbers)
    total, outside, lacking = np.zeros(count), np.zeros(count), np.zeros(count, np.int16)
    for name, values in given.items():
        is_gap = np.isnan(values.numbers)
        own = outside if name in whole.outside else total
        own += np.where(is_gap, 0, values.numbers) if is_gap.any() else values.numbers
        if name in whole.parts:
            lacking += is_gap if values.is_trace is None else is_gap & ~values.is_trace
    return total, outside, lacking + sum(name not in given for name in whole.parts)


def conventions(whole: Whole, given: Mapping[str, Values]) -> tuple[float, bool | None]:
    """Return what a table's parts are meant to sum to, and if that counts what is outside."""
    if len(whole.totals) == 1 and given.keys().isdisjoint(whole.outside):
        return whole.totals[0], None
    total, outside, lacking = _sums(whole, given)
    is_full = lacking == 0
    with_it, without = (_is_near(whole, each[is_full]) for each in (total + outside, total))
    # A row with none of it sums to the total either way.
    counts_it: bool | None = True if with_it.any() else None
    if (without & ~with_it).any():
        counts_it = None if (with_it & ~without).any() else False
    # The least of the possible totals that most rows do not exceed
    totals, sums = sorted(whole.totals), total[is_full] if is_full.any() else total[total > 0]
    if not len(sums):
        return whole.totals[0], counts_it
    typical = np.quantile(sums, 0.5, method="lower")
    fitting = (each for each in totals if typical <= each * whole.within[1] / 100)
    return next(fitting, totals[-1]), counts_it


def _is_near(whole: Whole, total: Floats) -> Bools:
    low, high = whole.within
    is_near = np.zeros(len(total), bool)
    for meant in whole.totals:
        percent = (total * (100 / meant)).round(DECIMALS)
        is_near |= (percent >= low) & (percent <= high)
    return is_near


class Recalculation:
    """``given`` has those members of a whole that a table has, and any that are outside it."""

    def __init__(
        self, whole: Whole, given: Mapping[str, Values], meant: float, counts_outside: bool | None
    ) -> None:
        self.whole, self.members = whole, dict(given)
        self.notes = [note for values in given.values() for note in values.notes]
        self.read = [column for values in given.values() for column in values.read]
        self.absent = [name for name in whole.parts if name not in given]
        total, outside, lacking = _sums(whole, given)
        if whole.may_lack_one:
            self._complete(total, outside, lacking, meant, counts_outside)
        self._total, self.is_full, (low, high) = total, lacking == 0, whole.within
        is_near = _is_near(whole, total) | _is_near(whole, total + outside)
        is_impossible = np.where(self.is_full, ~is_near, total > meant * high / 100)
        self.fault = Fault(is_impossible, f"the parts do not sum to between {low:g} and {high:g}")
        is_scaled = self.is_full & ~is_impossible & (total > 0)
        self._factor = np.divide(100, total, out=np.ones(len(total)), where=is_scaled)
        if (np.abs(self._factor - 1) > 10.0**-DECIMALS).any():
            least, most = (f"{end:.4g}" for end in (total[is_scaled].min(), total[is_scaled].max()))
            sums = least if least == most else f"{least} to {most}"
            self.notes.append(
                f"Recalculated {rows_text(is_scaled.sum())} {whole.description}, from {sums}."
            )

    def values(self, name: str) -> Values:
        if name == TOTAL:
            return Values(np.where(self.is_full, self._total.round(DECIMALS), np.nan))
        values = self.members[name]
        return values._replace(numbers=(values.numbers * self._factor).round(DECIMALS))

    def note_on_the_rest(self, is_usable: Bools) -> list[str]:
        """Say which of the rows that a rule can use were not recalculated."""
        whole = self.whole
        if not can_close(whole, self.absent):
            lacks = ", ".join(self.absent)
            return [f"Nothing is recalculated {whole.description}: the table lacks {lacks}."]
        if count := np.count_nonzero(~self.is_full & ~self.fault.rows & is_usable):
            parts = ", ".join(whole.parts)
            return [f"Took {rows_text(count)} as given, for lack of one of {parts}."]
        return []

    def _complete(
        self,
        total: Floats,
        outside: Floats,
        lacking: Array,
        meant: float,
        counts_outside: bool | None,
    ) -> None:
        """Where one part alone is left out, put in what the others leave."""
        may_count = (outside > 0) & (total + outside <= meant * self.whole.within[1] / 100)
        is_unsure = may_count & (counts_outside is None)
        counted = np.where(may_count & bool(counts_outside), outside, 0)
        for name in self.whole.parts:
            values = self.members.setdefault(name, Values(np.full(len(total), np.nan)))
            is_left_out = np.isnan(values.numbers) & (lacking == 1)
            for fault in values.faults:  # an impossible value was not left out
                is_left_out &= ~fault.rows
            others = " or ".join(self.whole.outside)
            faults = (
                Fault(
                    is_left_out & (total == 0), f"{name} is missing, and the other parts are zero"
                ),
                Fault(
                    is_left_out & is_unsure,
                    f"{name} is missing, and no row shows whether the total counts {others}",
                ),
            )
            is_left_out &= (total > 0) & ~is_unsure
            numbers = np.where(is_left_out, (meant - total - counted).clip(0), values.numbers)
            numbers = numbers.round(DECIMALS)
            self.members[name] = values._replace(numbers=numbers, faults=values.faults + faults)
            total[is_left_out] += numbers[is_left_out]
            lacking[is_left_out] = 0
            if count := np.count_nonzero(is_left_out):
                less = f", less any {others}" if counted[is_left_out].any() else ""
                self.notes.append(
                    f"Worked out {name} as the rest of {meant:g}{less}, for {rows_text(count)}."
                )
