"""What a visitor has opened: a table, and a rule of their own."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hotpot.data.files import FileSource
from hotpot.data.finding import Finder
from hotpot.data.matching import match
from hotpot.jobs.classifying import allowed_diagrams
from hotpot.models.keeping import keeping
from hotpot.models.model import Model
from hotpot.rules import Plane
from hotpot.rules.classes import MAX_CLASSES
from hotpot.tables import Reading, open_table
from hotpot.tables.guessing import likely_columns
from hotpot.units.headers import unit_in
from hotpot_core import HotpotError, InputError
from hotpot_core.diagram_file import LARGEST_FILE

#: A column with more different labels than this is offered with only so many.
_MOST_LABELS = 10 * MAX_CLASSES


class Upload(NamedTuple):
    path: Path
    #: What its owner calls it.
    name: str

    def text(self) -> str:
        """Read a small file, which is then no longer kept."""
        try:
            if self.path.stat().st_size > LARGEST_FILE:
                raise InputError(f"{self.name} is over the limit of {LARGEST_FILE:,} bytes.")
            return self.path.read_text(encoding="utf-8-sig", errors="replace")
        finally:
            self.path.unlink()

    def by_own_name(self, message: str) -> str:
        return message.replace(str(self.path), self.path.name).replace(self.path.name, self.name)


@dataclass(frozen=True, eq=False)
class OpenTable:
    upload: Upload
    source: FileSource
    #: Equal for the same sheet of the same file, under any name.
    identity: tuple[bytes, str | None]
    #: The columns of measurements, and those that could be the classes, the likeliest last.
    numbers: list[str]
    labels: list[str]
    _classes: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, upload: Upload, reading: Reading) -> "OpenTable":
        table = open_table(str(upload.path), reading)
        with upload.path.open("rb") as file:
            identity = hashlib.file_digest(file, "sha256").digest(), reading.sheet
        return cls(upload, FileSource(table), identity, *likely_columns(table))

    @property
    def names(self) -> list[str]:
        return self.source.names

    @property
    def is_plain(self) -> bool:
        """Whether there is no doubt of what to fit."""
        return len(self.numbers) == 2 and len(self.labels) == 1

    @cached_property
    def diagrams(self) -> list[str]:
        return allowed_diagrams(self.source)

    def classes(self, column: str, where: str = "") -> list[str]:
        """Return the labels of the wanted rows, in their order if `has_order`."""
        if (column, where) not in self._classes:  # the form and the job may both ask at once
            self._classes[column, where] = self._read_classes(column, where)
        return self._classes[column, where]

    def _read_classes(self, column: str, where: str) -> list[str]:
        try:
            labels = self.source.labels(self.source.place(column))
        except InputError:  # running the job will say what is wrong with the column
            return []
        with suppress(HotpotError):  # or with the condition, which may be half typed
            is_left_out = keeping(self.source, where or None).is_left_out
            labels = labels._replace(codes=labels.codes[~is_left_out]).present()
        found = list(map(str, labels.classes[:_MOST_LABELS].tolist()))
        codes = self._codes(column, found)
        return sorted(found, key=codes.__getitem__) if codes else found

    def _codes(self, column: str, labels: list[str]) -> dict[str, Any]:
        """Return the number for each label, if each is one or has a code, as in SPSS or Stata."""
        codebook = self.source.table.codebook(self.source.place(column))
        codes = {label: code for code, label in codebook.labels.items()} if codebook else {}
        if codes.keys() >= set(labels):
            return codes
        with suppress(ValueError):
            return {label: float(label) for label in labels}
        return {}

    def has_order(self, column: str, labels: list[str]) -> bool:
        return bool(labels and self._codes(column, labels))

    def headers_called(self, name: str) -> list[tuple[str, str | None]]:
        """Return each column that a name could mean, with any unit that the table states."""
        return [(self.names[p], self.source.unit(p)) for p in self.source.places_called(name)]

    def unit(self, column: str) -> str | None:
        """Return the unit that the table itself states."""
        return self.source.unit(self.source.place(column)) or unit_in(column)

    def own_name(self, plane: Plane, name: str) -> str | None:
        """Return the column that plainly holds one of a rule's."""
        meanings = plane.own.meanings
        with suppress(InputError):  # two have that very name, which running the job will say
            if own := match(self.source, meanings.of(name), name in meanings.published):
                return self.names[own.place]
        return None

    def lacks(self, plane: Plane) -> list[str]:
        """Return those of a rule's columns that it neither has, nor can work out."""
        with suppress(InputError):
            return Finder(self.source, plane).lacking()
        return list(plane.columns)


class OwnRule(NamedTuple):
    """The rule that was last fitted, or a saved one."""

    model: Model
    #: Such as "fitted to train.csv".
    origin: str
    #: If it was fitted here, the identity of its table.
    training: tuple[bytes, str | None] | None = None
