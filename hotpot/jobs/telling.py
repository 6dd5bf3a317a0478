"""Say what several diagrams have in common once, and of each only what is its own."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hotpot.data.reasons import Cause, rows_text
from hotpot.jobs.predicting import Prediction
from hotpot.units.headers import headings, name_key
from hotpot_core.arrays import Bools
from hotpot_core.errors import joined

_MOST_NAMED = 3


class Told(NamedTuple):
    #: By the name of each diagram.
    own: dict[str, list[str]]
    common: list[str]


def told(predictions: Mapping[str, Prediction]) -> Told:
    if len(predictions) == 1:
        [(name, only)] = predictions.items()
        notes = [*_of_preparation(predictions), *only.notes_on_classes(), only.conditions]
        return Told({name: list(filter(None, notes))}, [])
    found = Told({name: [] for name in predictions}, _of_preparation(predictions))
    gaps: dict[str, Bools] = {}
    # Under each kind of remark and its words, the diagrams that make it and all their rows
    names, rows = defaultdict[tuple[str, str], list[str]](list), dict[tuple[str, str], Bools]()
    for name, each in predictions.items():
        remarks = [("Caution", reason, own) for reason, own in each.rows.cautions]
        for reason, cause, own in each.rows.reasons.groups():
            if cause is Cause.GAP:
                gaps[reason] = gaps.get(reason, False) | own
            elif cause is not Cause.UNWANTED:
                remarks.append(("No class", reason, own))
        remarks += [("Not tested", words, own) for words, own in each.untested()]
        for kind, words, own in remarks:
            names[kind, words].append(name)
            rows[kind, words] = rows.get((kind, words), False) | own
        found.own[name] += each.notes_on_chances()
    if gaps:
        counts = {r.removesuffix(" is missing"): np.count_nonzero(own) for r, own in gaps.items()}
        each_gap = (
            f"{name} ({counts[name]:,})" for name in sorted(counts, key=counts.__getitem__)[::-1]
        )
        found.common.append(f"No class where a value is missing: {', '.join(each_gap)}.")
    for kind, words in sorted(
        names, key=lambda each: ["No class", "Caution", "Not tested"].index(each[0])
    ):
        count, whose = rows_text(np.count_nonzero(rows[kind, words])), names[kind, words]
        if len(whose) == 1:
            found.own[whose[0]].append(f"{kind} for {count}: {words}.")
        else:
            found.common.append(f"{kind} for {count}{_in(whose, predictions)}: {words}.")
    uses = defaultdict(list)
    for name, each in predictions.items():
        uses[each.conditions].append(name)
    for text, whose in uses.items():
        if text and len(whose) == 1:
            found.own[whose[0]].append(text)
        elif text:
            found.common.append(f"{_named(whose)}: {text}")
    return found


def _of_preparation(predictions: Mapping[str, Prediction]) -> list[str]:
    """A header that is just a quantity's name and its unit needs no remark."""
    read = dict.fromkeys(pair for each in predictions.values() for pair in each.matched())
    unplain = [
        f"{header!r} as {name}"
        for header, name in read
        if name_key(name) not in (each.name for each in headings(header))
    ]
    notes = (note for each in predictions.values() for note in each.notes_on_preparation())
    return [f"Read {', '.join(unplain)}."] * bool(unplain) + list(dict.fromkeys(notes))


def _in(names: list[str], predictions: Mapping[str, Prediction]) -> str:
    return "" if len(names) == len(predictions) else f" in {_named(names)}"


def _named(names: list[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return joined(names)
    return f"{', '.join(names[: _MOST_NAMED - 1])} and {len(names) - _MOST_NAMED + 1} more"
