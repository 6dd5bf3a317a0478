"""A source of columns: all that the rest of hotpot knows of an array, a frame or a file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from hotpot.data.columns import aligned, as_numbers, cells_of, require_alike, unit_of, where
from hotpot.data.labels import Labels, labels_of
from hotpot.data.reasons import Fault, in_any, no_samples
from hotpot.options.voice import spelled
from hotpot.tables import Reading
from hotpot.tables.cells import as_text
from hotpot.tables.numbers import NumberColumn, checked, read_cells
from hotpot.tables.stated_units import PossibleUnit
from hotpot.tables.summaries import TITLE_COLUMNS, summary_rows
from hotpot.units.headers import headings, name_key
from hotpot_core import InputError
from hotpot_core.arrays import Bools, Floats, Ints
from hotpot_core.errors import did_you_mean, listed


class Source(ABC):
    """Columns go by their place. A gap is NaN among numbers, and -1 among labels' codes."""

    names: list[str]
    #: False for a bare array, whose columns are called x1, x2, ...
    is_named: bool = True
    #: For messages: each row's line in its file.
    lines: Ints | None = None
    #: What the user has said of it.
    reading: Reading = Reading()

    #: Why the user has left some rows out. Their cells then read as gaps.
    unwanted: tuple[Fault, ...] = ()

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """What has been worked out of its headers, for any rule to use."""
        return {}

    def with_units(self, units: Mapping[str, str] | None) -> Self:
        """Return it with further units that the user has told."""
        told = Reading(units=units).units
        return self.with_only_units({**(self.reading.units or {}), **told}) if told else self

    def with_only_units(self, units: Mapping[str, str] | None) -> Self:
        twin = copy(self)
        twin.reading = replace(self.reading, units=units)
        for name in ("memory", "told_units", "left_out", "is_left_out"):
            vars(twin).pop(name, None)
        return twin

    def without(self, *faults: Fault) -> Self:
        twin = self.with_only_units(self.reading.units)
        twin.unwanted = tuple(each for each in faults if each.rows.any())
        return twin

    @cached_property
    def left_out(self) -> list[Fault]:
        """The rows that are no samples, and those that the user does not want."""
        summaries = self.summary_rows()
        return [*([no_samples(summaries, self.count)] if summaries else []), *self.unwanted]

    @cached_property
    def is_left_out(self) -> Bools:
        return in_any(self.left_out) if self.left_out else np.zeros(self.count, bool)

    def numbers(self, place: int) -> NumberColumn:
        """Return what a column's cells say. The arrays are shared, and must not be changed."""
        if not self.unwanted:
            return self.every_number(place)
        if (place, NumberColumn) not in self.memory:
            own = self.every_number(place).without_rows(in_any(self.unwanted))
            self.memory[place, NumberColumn] = own
        found: NumberColumn = self.memory[place, NumberColumn]
        return found

    @property
    @abstractmethod
    def count(self) -> int: ...

    @cached_property
    def told_units(self) -> dict[int, str]:
        """By place. The user may leave off whatever follows a name in its header."""
        found = {}
        for key, unit in (self.reading.units or {}).items():
            places = self.places_called(name := self.name_of(key))
            if len(places) != 1:
                problem = f"It could be any of {listed([self.names[p] for p in places])}."
                raise InputError(
                    f"A unit is given for {name!r}. {problem if places else self.lacks(name)}"
                )
            found[places[0]] = unit.strip()
        return found

    def places_called(self, name: str) -> list[int]:
        if self.has(name):
            return [self.place(name)]
        key = name_key(name)
        each = ([own for own in headings(header) if own.name == key] for header in self.names)
        found = {place: own[0] for place, own in enumerate(each) if own}
        return [place for place, own in found.items() if own.is_bracketed] or list(found)

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def place(self, name: str) -> int:
        """Refuse a name that no column has, or that several have."""

    @abstractmethod
    def lacks(self, *names: str, guesses: bool = True) -> str:
        """Say that there are no such columns, and which there are."""

    @abstractmethod
    def unit(self, place: int) -> str | None:
        """Return the unit that the table states, other than in a column's name."""

    def possible_units(self, place: int) -> list[PossibleUnit]:
        return []

    @abstractmethod
    def every_number(self, place: int) -> NumberColumn: ...

    @abstractmethod
    def texts(self, place: int) -> list[str]: ...

    @abstractmethod
    def cell(self, row: int, place: int) -> str:
        """Name a cell for a message, with its text."""

    @abstractmethod
    def labels(self, place: int) -> Labels: ...

    @abstractmethod
    def as_pandas(self) -> Any:
        """Return a new DataFrame of every column."""

    def name_of(self, key: Any) -> str:
        return str(key)

    def beside(self, values: Any, what: str) -> Any:
        """Return values that were given apart from the table, in the order of its rows."""
        return values

    def own_label(self, label: Any, labels: Sequence[Any]) -> Any:
        """Return the one of some labels that another spelling stands for; else that spelling."""
        return label

    def summary_rows(self) -> list[int]:
        """Return those of its rows that are no samples, such as a mean."""
        return []

    def transposed(self) -> "Source | None":
        """Return the table with its rows as columns, if it can be read so."""
        return None

    def data_places(self) -> list[int]:
        """Return the columns that may have a role without being named."""
        return list(range(len(self.names)))

    def holds_numbers(self, place: int) -> bool:
        return True

    def holds_words(self, place: int) -> bool:
        return not self.holds_numbers(place)

    def unsuited(self, place: int) -> str | None:
        """Say why a column of numbers is no measurement."""
        return None

    def names_rows(self, place: int) -> bool:
        """Whether a column plainly numbers the rows or their subjects."""
        return False

    def likely_label(self, places: list[int], is_forced: bool) -> int:
        """Return the labels' column. ``is_forced`` says that the others must be the features."""
        raise InputError(f"The labels are needed: give {spelled('label')}.")

    def label_among(self, classes: Sequence[Any], places: list[int], least: float) -> int | None:
        """Return the one column, if any, in which these classes have at least that share."""
        return None

    def notes(self) -> list[str]:
        """Return a sentence on each line that was not taken for a row."""
        return []


class MemorySource(Source):
    """An array, a frame or a dict. Its names and labels are taken exactly as they are."""

    def __init__(self, X: Any, keys: list[Any], column: Any) -> None:
        #: Its own names for its columns, which for an array are 0, 1, ...
        self.keys, self.column, self._given = keys, column, X
        self._numbers: dict[int, NumberColumn] = {}
        self.is_named = keys != list(range(len(keys)))
        self.names = [str(key) if self.is_named else f"x{key + 1}" for key in keys]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, names in enumerate(zip(self.names, map(str, self.keys), strict=True)):
            for name in set(names):
                found.setdefault(name, []).append(place)
        return found

    def has(self, name: str) -> bool:
        return name in self._places

    def place(self, name: str) -> int:
        if not self.has(name):
            raise InputError(self.lacks(name))
        if len(self._places[name]) > 1:
            raise InputError(
                f"X has more than one column named {name!r}: give them different names."
            )
        return self._places[name][0]

    def lacks(self, *names: str, guesses: bool = True) -> str:
        guess, missing = (
            did_you_mean(names[0], self.names) if guesses else "",
            " or ".join(map(repr, names)),
        )
        return f"X has no column named {missing}; its columns are {listed(self.names)}.{guess}"

    def unit(self, place: int) -> str | None:
        return unit_of(self.column(place))

    @property
    def count(self) -> int:
        return len(next(iter(self._numbers.values())).values if self._numbers else self.column(0))

    def every_number(self, place: int) -> NumberColumn:
        if place not in self._numbers:
            found = self._read_numbers(self.column(place), f"Column {self.names[place]!r}")
            # Each column of a dict may have its own length.
            require_alike([found.values, *(each.values for each in self._numbers.values())][:2])
            self._numbers[place] = found
        return self._numbers[place]

    def _read_numbers(self, given: Any, what: str) -> NumberColumn:
        try:
            values: Floats = as_numbers(given, what)
        except InputError:
            if (cells := cells_of(given)) is None:
                raise
            return read_cells(cells, self.reading.decimal or ".", self.reading, is_all_text=False)
        column = NumberColumn(values)
        return checked(column, self.reading) if self.reading.missing else column

    def texts(self, place: int) -> list[str]:
        given = self.column(place)
        if (cells := cells_of(given)) is None:
            array = np.asarray(given)
            cells = _as_written(array) if array.dtype.kind == "M" else array.tolist()
        return ["" if _is_gap(each) else as_text(each) for each in cells]

    def cell(self, row: int, place: int) -> str:
        return f"Column {self.names[place]!r}, {where(row, None)}: {self.texts(place)[row][:60]!r}"

    def summary_rows(self) -> list[int]:
        # pandas keeps a row's title in its index.
        index: Any = getattr(self._given, "index", None)
        first = [index] if hasattr(index, "dtype") and index.dtype.kind not in "iuf" else []
        count = len(self.names) if self.is_named else 0

        @cache
        def column(place: int) -> Any:
            return first[place] if place < len(first) else self.column(place - len(first))

        titles = [cells_of(column(place)) for place in range(min(TITLE_COLUMNS, count))]

        def cells(place: int, rows: slice) -> list[Any]:
            if place < len(titles) and titles[place] is None and rows == slice(None):
                return []  # numbers are no titles
            return list(np.asarray(column(place))[rows].tolist())

        return summary_rows(cells, len(first) + count, self.reading.keep) if any(titles) else []

    def labels(self, place: int) -> Labels:
        return labels_of(self.column(place), f"Column {self.names[place]!r}")

    def as_pandas(self) -> Any:
        import pandas

        if isinstance(self._given, pandas.DataFrame):
            return self._given.copy()
        if hasattr(self._given, "to_pandas"):
            return self._given.to_pandas()
        return pandas.DataFrame({name: self.column(place) for place, name in enumerate(self.names)})

    def holds_words(self, place: int) -> bool:
        column = self.numbers(place)
        words = sum(len(rows) for _, rows in column.unread)
        return words > int(np.count_nonzero(~np.isnan(column.values)))

    def unsuited(self, place: int) -> str | None:
        try:
            as_numbers(self.column(place), "It")
        except InputError:
            return "does not hold numbers"
        return None

    def name_of(self, key: Any) -> str:
        return self.names[self.keys.index(key)] if key in self.keys else str(key)

    def beside(self, values: Any, what: str) -> Any:
        return aligned(values, self._given, what)


def as_frame(X: Any) -> MemorySource | None:
    """Return the columns of anything that has them by name."""
    if isinstance(X, Mapping) and not hasattr(X, "shape"):  # a sparse matrix may be a dict
        keys = list(X)
        return MemorySource(X, keys, lambda place: aligned(X[keys[place]], X, "X"))
    if names := getattr(X, "colnames", None) or getattr(getattr(X, "dtype", None), "names", None):
        return MemorySource(X, list(names), lambda place: X[names[place]])  # astropy's, or NumPy's
    if isinstance(X, np.ndarray | list | tuple):
        return None
    import narwhals.stable.v2 as nw

    try:
        frame = nw.from_native(X, eager_only=True, pass_through=True)
    except nw.exceptions.DuplicateError:
        keys = list(X.columns)
        twice = next(key for key in keys if keys.count(key) > 1)
        raise InputError(f"More than one column is named {twice!r}: rename one.") from None
    if not isinstance(frame, nw.DataFrame):
        return None
    keys = frame.columns
    return MemorySource(X, keys, lambda place: frame.get_column(keys[place]).to_native())


def in_memory(X: Any) -> MemorySource:
    if frame := as_frame(X):
        return frame
    table = X if isinstance(X, np.ndarray) else as_numbers(X, "X")
    table = table.reshape(0, 2) if table.shape == (0,) else table
    if table.ndim != 2:
        raise InputError(f"X must be a table of rows with two columns, not shape {table.shape}.")
    table = np.asarray(table) if isinstance(table, np.matrix) else table
    return MemorySource(X, list(range(table.shape[1])), lambda place: table[:, place])


def as_source(X: Any) -> Source:
    return X if isinstance(X, Source) else in_memory(X)


def _is_gap(cell: Any) -> bool:
    return not isinstance(cell, str) and str(cell) in ("nan", "NaT", "<NA>")


def _as_written(times: Any) -> list[str]:
    """Return dates and times as a CSV file has them."""
    known = times[~np.isnat(times)]
    texts = np.datetime_as_string(times, "D" if (known == known.astype("M8[D]")).all() else "s")
    return ["" if each == "NaT" else each.replace("T", " ") for each in texts.tolist()]
