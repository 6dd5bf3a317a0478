"""A source of columns: all that the rest of hotpot knows of an array, a frame or a file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.columns import aligned, as_numbers, numbers_among, require_alike, unit_of
from hotpot.data.labels import Labels, labels_of
from hotpot.options.voice import spelled
from hotpot.tables.numbers import Numbers
from hotpot_core import InputError
from hotpot_core.arrays import Floats, Ints, Pair
from hotpot_core.errors import did_you_mean, listed


class Source(ABC):
    """Columns go by their place. A gap is NaN among numbers, and -1 among labels' codes."""

    names: list[str]
    #: False for a bare array, whose columns are called x1, x2, ...
    is_named: bool = True
    #: For messages: each row's line in its file.
    lines: Ints | None = None

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def place(self, name: str) -> int:
        """Refuse a name that no column has, or that several have."""

    @abstractmethod
    def lacks(self, *names: str, guesses: bool = True) -> str:
        """Say that there are no such columns, and which there are."""

    @abstractmethod
    def unit(self, place: int) -> str | None: ...

    @abstractmethod
    def numbers(
        self, places: Sequence[int], usual: Sequence[Pair] = (), is_lenient: bool = False
    ) -> Numbers:
        """``usual`` gives the columns' expected ranges, if a model knows them.

        If it is lenient, a cell that is no number becomes NaN and is reported, but not refused.
        """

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
        self._first: list[Floats] = []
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

    def numbers(
        self, places: Sequence[int], usual: Sequence[Pair] = (), is_lenient: bool = False
    ) -> Numbers:
        columns, unread = [], []
        for place in places:
            given, what = self.column(place), f"Column {self.names[place]!r}"
            numbers, cells = numbers_among(given) if is_lenient else (as_numbers(given, what), {})
            columns.append(numbers)
            unread.append(cells)
        # Each column of a dict may have its own length.
        require_alike([*columns, *self._first])
        self._first = columns[:1]
        return Numbers(columns, ".", [], unread)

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
        numbers, words = numbers_among(self.column(place))
        return len(words) > int(np.count_nonzero(~np.isnan(numbers)))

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
