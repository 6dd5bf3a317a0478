"""What a visitor has opened: a table, and a rule of their own."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hotpot.data.files import FileSource
from hotpot.data.matching import match
from hotpot.jobs.classifying import allowed_diagrams
from hotpot.models.model import Model
from hotpot.rules import Plane
from hotpot.rules.classes import MAX_CLASSES
from hotpot.tables import Reading, open_table
from hotpot.tables.guessing import likely_columns
from hotpot_core import InputError

#: A column with more different labels than this is offered with only so many.
_MOST_LABELS = 10 * MAX_CLASSES


class Upload(NamedTuple):
    path: Path
    #: What its owner calls it.
    name: str

    def by_own_name(self, message: str) -> str:
        return message.replace(str(self.path), self.path.name).replace(self.path.name, self.name)


@dataclass(frozen=True, eq=False)
class OpenTable:
    upload: Upload
    reading: Reading
    source: FileSource
    #: The columns of measurements, and those that could be the classes, the likeliest last.
    numbers: list[str]
    labels: list[str]
    _classes: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, upload: Upload, reading: Reading) -> "OpenTable":
        table = open_table(str(upload.path), reading)
        return cls(upload, reading, FileSource(table), *likely_columns(table))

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

    def classes(self, column: str) -> list[str]:
        if column not in self._classes:
            self._classes[column] = []
            with suppress(InputError):  # running the job will say what is wrong with the column
                found = self.source.labels(self.source.place(column)).classes[:_MOST_LABELS]
                self._classes[column] = list(map(str, found.tolist()))
        return self._classes[column]

    def own_name(self, plane: Plane, name: str) -> str | None:
        """Return the column that plainly holds one of a rule's."""
        with suppress(InputError):  # two may match, and then the user is asked
            if own := match(self.source, plane.meanings.of(name), name in plane.meanings.published):
                return self.names[own.place]
        return None


class OwnRule(NamedTuple):
    """The rule that was last fitted, or a saved one."""

    model: Model
    #: Such as "fitted to train.csv".
    origin: str
    #: If it was fitted here, to what, and the column of its classes.
    training: Upload | None = None
    label: str | None = None
