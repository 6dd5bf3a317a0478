"""The column by which a picture marks its rows: a few names, or numbers on a scale."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.columns import as_numbers
from hotpot.data.labels import Labels, NamedLabels
from hotpot.data.plain_numbers import plain_numbers
from hotpot.data.selection import read_role
from hotpot.data.sources import Source
from hotpot.options.voice import named
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair
from hotpot_core.errors import require_choice

#: A reader cannot tell more kinds of mark apart than this.
MOST_NAMES = 10
#: The codes of the rows that have no value, and of those whose name is too rare for its own mark.
NOT_GIVEN, OTHER = -1, -2


@dataclass(frozen=True, eq=False)
class Marking:
    title: str
    #: For each row, its place among the names, or one of the two codes above. A number's is 0.
    codes: Array
    names: tuple[Any, ...] = ()
    #: In place of names: each row's number, and the ends of their scale.
    numbers: Floats | None = None
    limits: Pair = (0.0, 1.0)
    #: For the first names, the marker and the colour that the user chose. Either may be None.
    looks: tuple[tuple[Any, Any], ...] = ()
    #: The legend's words for the rows that have no value.
    blank: str = "not given"

    def with_looks(self, looks: Mapping[Any, Any] | None) -> "Marking":
        """Put first the names that have been given looks, in that order."""
        if not looks:
            return self
        if self.numbers is not None:
            raise InputError(f"{named('marks')} is for names, and {self.title} is numbers.")
        texts, pairs = list(map(str, self.names)), list(looks.values())
        for name, pair in looks.items():
            require_choice(f"A name in {named('marks')}", str(name), texts)
            if isinstance(pair, str) or len(pair) != 2:
                raise InputError(f"{name!r} needs a marker and a colour, such as ^ and red.")
        order = list(dict.fromkeys([*(texts.index(str(n)) for n in looks), *range(len(texts))]))
        codes = np.append(np.argsort(order), [OTHER, NOT_GIVEN])[self.codes]
        names = tuple(self.names[place] for place in order)
        return replace(self, codes=codes, names=names, looks=tuple(map(tuple, pairs)))

    def of(self, rows: Bools) -> "Marking":
        """Keep some rows, and the marks that they have among all."""
        numbers = None if self.numbers is None else self.numbers[rows]
        return replace(self, codes=self.codes[rows], numbers=numbers)


def read_marking(source: Source, by: Any, count: int, kept: Bools | None = None) -> Marking:
    """Read a column's name or a value for each of ``count`` rows, of which ``kept`` are drawn."""
    name = by if isinstance(by, str) else getattr(by, "name", None)
    title, rows = name if isinstance(name, str) else "", slice(None) if kept is None else kept
    numbers = None if isinstance(by, NamedLabels) else _numbers(source, by)
    if numbers is not None and numbers.shape == (count,) and _is_a_scale(numbers[rows]):
        return _on_a_scale(title, numbers[rows])
    labels: Labels = read_role(source, "by", by, count)
    labels = labels._replace(codes=labels.codes[rows]).present()
    if len(labels.classes) <= MOST_NAMES:
        return Marking(title, labels.codes, tuple(labels.classes.tolist()))
    if isinstance(by, str) and source.holds_numbers(place := source.place(by)):
        # A measurement may have a few cells such as "b.d.".
        numbers = source.numbers(place).values[rows]
        if 2 * np.isfinite(numbers).sum() > (labels.codes != NOT_GIVEN).sum():
            return _on_a_scale(title, numbers)
    return _commonest(title, labels)


def _numbers(source: Source, by: Any) -> Floats | None:
    try:
        if not isinstance(by, str):
            return as_numbers(source.beside(by, "by"), "by")
        place = source.place(by)
        return plain_numbers(source, place) if source.holds_numbers(place) else None
    except InputError:
        return None  # they are read as names, which refuses whatever is neither


def _is_a_scale(numbers: Floats) -> bool:
    """A few whole numbers, such as those of sites, are names."""
    given = numbers[np.isfinite(numbers)]
    return bool((given != given.round()).any()) or len(np.unique(given)) > MOST_NAMES


def _on_a_scale(title: str, numbers: Floats) -> Marking:
    is_given = np.isfinite(numbers)
    limits = float(numbers[is_given].min()), float(numbers[is_given].max())
    return Marking(title, np.where(is_given, 0, NOT_GIVEN), numbers=numbers, limits=limits)


def _commonest(title: str, labels: Labels) -> Marking:
    sizes = np.bincount(labels.codes[labels.codes != NOT_GIVEN])
    common = np.sort(np.argsort(-sizes, kind="stable")[: MOST_NAMES - 1])
    recoded = np.append(np.full(len(sizes), OTHER), NOT_GIVEN)
    recoded[common] = range(len(common))
    warnings.warn(
        f"{title or 'by'} has {len(sizes):,} names, too many to tell apart. The {len(common)} "
        "commonest have marks of their own, and the rest share one.",
        UserWarning,
        stacklevel=2,
    )
    return Marking(title, recoded[labels.codes], tuple(labels.classes[common].tolist()))
