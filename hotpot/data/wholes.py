"""Recalculate the parts of a whole to sum to 100."""

import numpy as np

from hotpot.data.preparing import Preparer, Values
from hotpot.data.reasons import Fault, rows_text
from hotpot_core import Whole
from hotpot_core.arrays import Array, Bools, Floats

#: Of a percentage. Any more are the arithmetic's own, and could move a row across an edge.
_DECIMALS = 11


def recalculated(
    preparer: Preparer, whole: Whole, wanted: list[str], needed: tuple[str, ...], count: int
) -> tuple[dict[str, Values], list[Fault]]:
    """Return the ``wanted`` members of a whole, and the rows whose sum is impossible.

    A row that lacks one of the ``needed`` columns has no class, so it is not counted in the notes.
    """
    absent = [name for name in whole.parts if not preparer.can_get(name)]
    is_closed = not absent or (whole.may_lack_one and len(absent) == 1)
    names = [n for n in (*whole.parts, *whole.minor) if is_closed or n in wanted]
    nothing = Values(np.full(count, np.nan), None)
    members = {name: preparer.get(name) if preparer.can_get(name) else nothing for name in names}
    total, lacking = np.zeros(count), np.full(count, 0 if is_closed else len(absent), np.int16)
    for name, values in members.items():
        is_gap = np.isnan(values.numbers)
        total += np.where(is_gap, 0, values.numbers) if is_gap.any() else values.numbers
        if name in whole.parts:
            lacking += is_gap if values.is_trace is None else is_gap & ~values.is_trace
    meant = preparer.total = _usual_total(whole, total, lacking == 0)
    if whole.may_lack_one:
        _complete(preparer, whole, members, total, lacking, meant)
    is_full, (low, high) = lacking == 0, whole.within
    is_impossible = np.where(is_full, ~_is_near(whole, total), total > meant * high / 100)
    is_scaled = is_full & ~is_impossible
    factor = np.divide(100, total, out=np.ones(count), where=is_scaled)
    found = {
        name: values._replace(numbers=(values.numbers * factor).round(_DECIMALS))
        for name, values in members.items()
        if name in wanted
    }
    if (np.abs(factor - 1) > 10.0**-_DECIMALS).any():
        least, most = (f"{end:.4g}" for end in (total[is_scaled].min(), total[is_scaled].max()))
        sums = least if least == most else f"{least} to {most}"
        preparer.note(
            f"Recalculated {rows_text(is_scaled.sum())} {whole.description}, from {sums}."
        )
    is_usable = ~np.any(
        [np.isnan(each.numbers) for name, each in found.items() if name in needed], axis=0
    )
    if not is_closed:
        lacks = ", ".join(absent)
        preparer.note(f"Nothing is recalculated {whole.description}: the table lacks {lacks}.")
    elif partial := np.count_nonzero(~is_full & ~is_impossible & is_usable):
        preparer.note(
            f"Took {rows_text(partial)} as given, for lack of one of {', '.join(whole.parts)}."
        )
    return found, [Fault(is_impossible, f"the parts do not sum to between {low:g} and {high:g}")]


def _is_near(whole: Whole, total: Floats) -> Bools:
    low, high = whole.within
    is_near = np.zeros(len(total), bool)
    for meant in whole.totals:
        percent = (total * (100 / meant)).round(_DECIMALS)
        is_near |= (percent >= low) & (percent <= high)
    return is_near


def _usual_total(whole: Whole, total: Floats, is_full: Bools) -> float:
    """Return the least of the possible totals that most rows do not exceed."""
    totals, sums = sorted(whole.totals), total[is_full] if is_full.any() else total[total > 0]
    if len(totals) == 1 or not len(sums):
        return whole.totals[0]
    typical = np.quantile(sums, 0.5, method="lower")
    return next((each for each in totals if typical <= each * whole.within[1] / 100), totals[-1])


def _complete(
    preparer: Preparer,
    whole: Whole,
    members: dict[str, Values],
    total: Floats,
    lacking: Array,
    meant: float,
) -> None:
    """Where one part alone is left out, put in what the others leave."""
    for name in whole.parts:
        if name not in members:
            return
        values = members[name]
        is_left_out = np.isnan(values.numbers) & (lacking == 1)
        for fault in values.faults:  # an impossible value was not left out
            is_left_out &= ~fault.rows
        if count := np.count_nonzero(is_left_out):
            rest = (meant - total[is_left_out]).clip(0).round(_DECIMALS)
            numbers = values.numbers.copy()
            numbers[is_left_out] = rest
            total[is_left_out] += rest
            lacking[is_left_out] = 0
            members[name] = values._replace(numbers=numbers)
            preparer.note(f"Worked out {name} as the rest of {meant:g}, for {rows_text(count)}.")
