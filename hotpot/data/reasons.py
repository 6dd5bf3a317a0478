"""Why some rows have no class."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from functools import reduce
from typing import NamedTuple

import numpy as np

from hotpot.options.voice import spelled
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Bools, Ints

#: A fault with more different details than this gets one note for them all.
_MOST_DETAILS = 3


class Cause(Enum):
    #: A value is impossible, or is no number.
    UNUSABLE = auto()
    #: The rows merely lack a value.
    GAP = auto()
    #: A value's error is negative, as a catalogue marks a measurement that failed.
    BAD_ERROR = auto()
    #: The rows are sound, but not of a kind that the rule is meant for.
    EXCLUDED = auto()
    #: A limit allows more than one class.
    UNDECIDED = auto()
    #: The user has left them out.
    UNWANTED = auto()


class Fault(NamedTuple):
    rows: Bools
    reason: str
    cause: Cause = Cause.UNUSABLE
    #: If the rows each have a reason of their own, those.
    details: CodedColumn | None = None


def marked(rows: Ints | list[int], count: int) -> Bools:
    is_marked = np.zeros(count, bool)
    is_marked[rows] = True
    return is_marked


def in_any(faults: Iterable[Fault]) -> Bools:
    return reduce(np.logical_or, (each.rows for each in faults))


def no_samples(rows: list[int], count: int) -> Fault:
    reason = "it sums up other rows, or is of the method; if it is a sample, give"
    return Fault(marked(rows, count), f"{reason} {spelled('keep', 'TITLE')}")


class Reasons:
    """A row's reason is that of the first fault that it has."""

    def __init__(self, count: int, faults: Iterable[Fault]) -> None:
        #: Each row's place among the sentences, or -1.
        self.codes = np.full(count, -1, np.int32)
        self.causes: set[Cause] = set()
        #: For each sentence, its place, and what the notes say of it.
        self._known: dict[str, tuple[int, str]] = {}
        self._causes: dict[str, Cause] = {}
        for rows, reason, cause, details in faults:
            if not (is_new := rows & (self.codes < 0)).any():
                continue
            self.causes.add(cause)
            self._causes[reason] = cause
            if details is None:
                self.codes[is_new] = self._code(reason, reason)
                continue
            used, places = np.unique(details.codes[is_new], return_inverse=True)
            own = [details.values[each] for each in used]
            codes = [
                self._code(each, each if len(own) <= _MOST_DETAILS else reason) for each in own
            ]
            self.codes[is_new] = np.array(codes)[places]

    def _code(self, sentence: str, in_notes: str) -> int:
        return self._known.setdefault(sentence, (len(self._known), in_notes))[0]

    @property
    def sentences(self) -> list[str]:
        return list(self._known)

    @property
    def are_all_gaps(self) -> bool:
        return self.causes <= {Cause.GAP}

    @property
    def column(self) -> CodedColumn:
        return CodedColumn(self.codes, self.sentences)

    def by_row(self) -> Array:
        return self.column[:]

    def groups(self) -> Iterator[tuple[str, Cause, Bools]]:
        """Yield what the notes say of each reason, with its cause and its rows."""
        by_note: dict[str, list[int]] = {}
        for code, in_notes in self._known.values():
            by_note.setdefault(in_notes, []).append(code)
        for note, codes in by_note.items():
            rows = self.codes == codes[0] if len(codes) == 1 else np.isin(self.codes, codes)
            yield note, self._causes.get(note, Cause.UNUSABLE), rows

    def notes(self, passed: Container[Cause] = ()) -> list[str]:
        counts, sizes = Counter[str](), np.bincount(self.codes + 1, minlength=len(self._known) + 1)
        for code, in_notes in self._known.values():
            counts[in_notes] += int(sizes[code + 1])
        each = ((self._causes.get(reason), reason, size) for reason, size in counts.most_common())
        openings: dict[Cause | None, str] = {Cause.UNWANTED: "Left out"}
        return [
            f"{openings.get(cause, 'No class for')} {rows_text(size)}: {reason}."
            for cause, reason, size in each
            if cause not in passed
        ]


def rows_text(count: int | np.integer) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
