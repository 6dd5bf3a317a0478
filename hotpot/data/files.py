"""A file, as a source of columns."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hotpot.data.columns import ColumnNumbers, with_unit
from hotpot.data.labels import Labels, sorted_labels
from hotpot.data.plain_numbers import plain_numbers
from hotpot.data.sources import Source, in_memory
from hotpot.rules.classes import class_array
from hotpot.tables import Reading, Table, guessing, open_table
from hotpot.tables.cells import Shown, as_text
from hotpot.tables.codebook import ValueLabel
from hotpot.tables.formats.grid import MAX_COLUMNS
from hotpot.tables.labels import matching, read_labels
from hotpot.tables.numbers import NumberColumn, holds_numbers, read_numbers
from hotpot.tables.stated_units import PossibleUnit
from hotpot.units.headers import unit_in
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Ints
from hotpot_core.errors import listed

#: Whole numbers below this come as integers: their products cannot overflow.
_SMALL = 2**31


class NoColumn(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class FileSource(Source, Mapping[str, Array]):
    """A table's columns by name. Each is read when it is first used, so that a fault in one that
    is not used does no harm. Gaps are NaN among numbers, and None among labels."""

    lines: Ints

    def __init__(self, table: Table, rows: Ints | None = None) -> None:
        self.table, self.names, self.reading = table, table.names, table.reading
        #: Which of the table's rows these are.
        self.rows = np.flatnonzero(~table.is_blank) if rows is None else rows
        self.lines = table.lines[self.rows]
        if table.is_transposed:
            self.lines = self.lines.view(ColumnNumbers)
        self._columns: dict[int, Array] = {}
        self._numbers: dict[int, NumberColumn] = {}

    # What a user sees

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self.names))

    def __len__(self) -> int:
        return len(set(self.names))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.has(name)

    def __getitem__(self, name: str) -> Array:
        try:
            place = self.place(name)
        except InputError as error:
            raise NoColumn(str(error)) from None
        if place not in self._columns:
            self._columns[place] = self._column(place)
        return with_unit(self._columns[place].copy(), self.told_units.get(place, self.unit(place)))

    def _column(self, place: int) -> Array:
        if self.holds_numbers(place) and not guessing.holds_names(self.table, place):
            numbers = plain_numbers(self, place)
            is_whole = not (numbers % 1).any() and np.abs(numbers).max(initial=0) < _SMALL
            return numbers.astype(int) if is_whole else numbers
        labels = self.labels(place)
        if self._is_coded(place):
            return self._with_codes(labels, place)
        if labels.codes.min(initial=0) < 0:
            return class_array([*labels.classes.tolist(), None])[labels.codes]
        return labels.classes[labels.codes]

    def _is_coded(self, place: int) -> bool:
        """Whether a column holds numbers that its file shows as labels."""
        return bool(self.table.codebook(place)) and any(
            isinstance(cell, Shown) for cell in self.table.cells(place, None)
        )

    def _with_codes(self, labels: Labels, place: int) -> Array:
        """Only its use shows whether such a column is classes or a scale, so it serves as both."""
        names, cells = labels.classes.tolist(), self.table.cells(place, None)
        pairs = list(zip(labels.codes.tolist(), (cells[row] for row in self.rows), strict=True))
        found = {
            (label, cell): ValueLabel.of(str(names[label]), float(cell))
            for label, cell in set(pairs)
            if label >= 0
        }
        return np.fromiter(map(found.get, pairs), object, len(pairs))

    def _as_written(self, place: int) -> Array:
        is_gap = self.reading.is_gap
        return np.array([None if is_gap(text) else text for text in self.texts(place)], object)

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column whose file or header states one."""
        each = (
            (name, self.told_units.get(place) or self.unit(place) or unit_in(name))
            for place, name in enumerate(self.names)
        )
        return {name: unit for name, unit in each if unit}

    def dropna(self, *columns: str) -> "FileSource":
        """Return the rows that have a value in each of some columns; by default, in all."""
        is_kept = np.ones(len(self.rows), bool)
        for name in columns or self:
            is_kept &= self._has_value(name)
        return FileSource(self.table, self.rows[is_kept]).with_units(self.reading.units)

    def _has_value(self, name: str) -> Bools:
        try:
            column = self[name]
        except NoColumn:
            raise
        except InputError:  # whatever takes it as numbers will say what is wrong with it
            column = self._as_written(self.place(name))
        return np.asarray((column == column) & (column != None))  # noqa: E711

    def to_pandas(self) -> Any:
        """Return every column, as a DataFrame. One that mixes numbers with words stays text."""
        import pandas

        columns: dict[str, Any] = {}
        for name in self:
            place = self.place(name)
            try:
                columns[name] = np.asarray(self[name])
                if columns[name].dtype == object and self._is_coded(place):
                    # pandas 3 would make plain text of the labels, without their codes.
                    columns[name] = pandas.Series(columns[name], dtype=object)
            except InputError as error:
                warnings.warn(f"Column {name!r} is left as text. {error}", stacklevel=2)
                columns[name] = self._as_written(place)
        return pandas.DataFrame(columns)

    def __repr__(self) -> str:
        return f"<a table of {len(self.rows):,} rows: {listed(list(self), 20)}>"

    # As a source

    def has(self, name: str) -> bool:
        return self.table.has(name)

    def place(self, name: str) -> int:
        return self.table.place(name)

    def lacks(self, *names: str, guesses: bool = True) -> str:
        return self.table.lacks(*names, guesses=guesses)

    def unit(self, place: int) -> str | None:
        return self.table.unit(place)

    def possible_units(self, place: int) -> list[PossibleUnit]:
        return self.table.possible_units(place)

    @property
    def count(self) -> int:
        return len(self.rows)

    def every_number(self, place: int) -> NumberColumn:
        if place not in self._numbers:
            self._numbers[place] = read_numbers(self.table, place).of_rows(self.rows)
        return self._numbers[place]

    def texts(self, place: int) -> list[str]:
        cells = self.table.cells(place, None)
        return [as_text(cells[row]) for row in self.rows.tolist()]

    def cell(self, row: int, place: int) -> str:
        own = int(self.rows[row])
        [cell] = self.table.part(place, slice(own, own + 1))
        return f"{self.table.where(own, place)}: {as_text(cell)[:60]!r}"

    def transposed(self) -> "FileSource | None":
        is_whole = len(self.rows) == np.count_nonzero(~self.table.is_blank)
        if (
            self.table.is_transposed
            or self.unwanted
            or not is_whole
            or len(self.rows) > MAX_COLUMNS
        ):
            return None
        if "transposed" not in self.memory:
            self.memory["transposed"] = self._transposed()
        found: FileSource | None = self.memory["transposed"]
        return found

    def _transposed(self) -> "FileSource | None":
        try:
            if not (table := self.table.transposed()):
                return None
            turned = FileSource(table).with_units(self.reading.units)
            turned.told_units  # noqa: B018  (the user's units must be of its columns)
        except InputError:  # then it is no table, that way round
            return None
        return turned

    def labels(self, place: int) -> Labels:
        codes, distinct, notes = read_labels(self.table, place)
        return sorted_labels(distinct, codes[self.rows])._replace(notes=notes).present()

    def as_pandas(self) -> Any:
        with warnings.catch_warnings(action="ignore"):  # the reasons say which cells are text
            return self.to_pandas()

    def own_label(self, label: Any, labels: Sequence[Any]) -> Any:
        return matching(label, labels)

    def data_places(self) -> list[int]:
        return guessing.data_columns(self.table)

    def holds_numbers(self, place: int) -> bool:
        return holds_numbers(self.table, place)

    def unsuited(self, place: int) -> str | None:
        return guessing.unsuited(self.table, place)

    def names_rows(self, place: int) -> bool:
        return guessing.names_rows(self.table, place)

    def likely_label(self, places: list[int], is_forced: bool) -> int:
        guess = guessing.last_label if is_forced else guessing.only_label
        return guess(self.table, places)

    def label_among(self, classes: Sequence[Any], places: list[int], least: float) -> int | None:
        return guessing.label_among(self.table, classes, places, least)

    def notes(self) -> list[str]:
        return self.table.notes()


def open_file(path: str, reading: Reading, wanted: Sequence[str] = ()) -> FileSource:
    """``wanted`` names columns that it should have, which may show where its header is."""
    return FileSource(open_table(path, reading, wanted))


def read_table(
    path: Any,
    *,
    header: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    missing: Sequence[Any] | Any = (),
    keep: Sequence[Any] | Any = (),
    ignore_case: bool = False,
    below_limit: str | None = None,
    units: Mapping[str, str] | None = None,
    transpose: bool = False,
) -> Any:
    """Read a table as the command does. Each option settles what a file may leave ambiguous.

    Parameters
    ----------
    path : str or path
        Or a frame, to give it ``units``, ``missing``, ``keep``, ``decimal`` or ``below_limit``.
    header : int, optional
        The header's line, counted from 1; or 0 if there is none.
    decimal : {".", ","}, optional
    sheet : str, optional
        A workbook's sheet, a table of a FITS file or a VOTable, or an FCS file's data set.
    encoding : str, optional
    missing : values
        Cells that mean "no value". A final * stands for any ending.
    keep : values
        Cells to take as they are, such as the label NA.
    ignore_case : bool
        Merge even short labels that differ only in case.
    below_limit : {"limit", "half"}, optional
        A cell such as <10 is a range, unless this puts a number in its place. With either, one
        such as >500 goes at its limit.
    units : dict, optional
        The unit of each column that states none, or states it wrongly or in unknown words.
    transpose : bool
        Read a table that has its samples as columns. A model that is applied to one finds this out.

    Returns
    -------
    mapping
        A mapping from names to arrays, which serves as X. It has ``units``, ``dropna(*columns)``
        and ``to_pandas()``. What is returned for a frame only serves as X.
    """
    gaps, kept = (
        tuple(map(str, np.atleast_1d(np.asarray(each, object)))) for each in (missing, keep)
    )
    reading = Reading(
        header=header,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
        missing=gaps,
        keep=kept,
        ignore_case=ignore_case,
        below_limit=below_limit,
        units=units,
        transpose=transpose,
    )
    if isinstance(path, str | os.PathLike):
        return open_file(os.fspath(path), reading)
    if (
        header is not None
        or sheet
        or encoding
        or transpose
        or ignore_case
        or isinstance(path, Source)
    ):
        raise InputError("That is not a file's path. Give these options where the file is read.")
    frame = in_memory(path)
    frame.reading = reading
    return frame
