"""One model's class for every row of a table, with how sure each is."""

from abc import ABC
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.applying import ClassedRows, apply_rule
from hotpot.data.features import plane_for
from hotpot.data.following import FollowedRows, follow
from hotpot.data.locating import LocatedRows
from hotpot.data.planning import TableReader
from hotpot.data.reasons import Cause, in_any, rows_text
from hotpot.data.screening import by_row, caution_note
from hotpot.measuring.chances import field_chances
from hotpot.models.model import Model
from hotpot.models.scheme import SchemeModel
from hotpot.rules import pointing
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Bools, Floats, taken
from hotpot_core.errors import joined

#: A chance is good to about 0.005.
_CHANCE_DECIMALS = 3
#: The notes count the rows that have less than this chance of any one field.
_SURE = 0.9
#: A saved column is not named by a longer formula than this.
_LONGEST_NAME = 20


def predicted(
    model: Model | SchemeModel, reader: TableReader, features: Any = None
) -> "Prediction":
    if isinstance(model, SchemeModel):
        return ByScheme(model, follow(model.rule, reader))
    plane, assumed = plane_for(reader.source, model.rule.plane, features)
    return OnDiagram(model, apply_rule(model.rule, reader, model.usual_ranges, plane), assumed)


class Prediction(ABC):
    model: Model | SchemeModel
    rows: ClassedRows | FollowedRows

    @property
    def classes(self) -> CodedColumn:
        return CodedColumn(self.rows.codes, self.model.rule.classes.tolist())

    @cached_property
    def labels(self) -> Array:
        return self.classes[:]

    @cached_property
    def cautions(self) -> CodedColumn:
        return by_row(self.rows.cautions, len(self.rows.codes))

    @property
    def is_wanted(self) -> Bools:
        unwanted = self.rows.reader.source.unwanted
        return ~in_any(unwanted) if unwanted else np.ones(len(self.rows.codes), bool)

    @property
    def conditions(self) -> str:
        return self.model.presentation.conditions

    @property
    def on_diagrams(self) -> list["OnDiagram"]:
        raise NotImplementedError

    @property
    def located(self) -> list[LocatedRows]:
        return [each.rows.located for each in self.on_diagrams]

    @cached_property
    def chances(self) -> Floats | None:
        return None

    def certainty(self) -> dict[str, Array]:
        """Return any probability or percentile of each row, with NaN where it has none."""
        return {}

    def values(self) -> dict[str, Floats]:
        """Return the prepared values, each by a short name."""
        return self.rows.prepared

    def matched(self) -> list[tuple[str, str]]:
        return [pair for each in self.located for pair in each.matched]

    def notes_on_preparation(self) -> list[str]:
        return list(dict.fromkeys(note for each in self.located for note in each.prepared.notes))

    def notes_on_chances(self) -> list[str]:
        return []

    def untested(self) -> Iterator[tuple[str, Bools]]:
        """Conditions that the same rows lack the same columns for are said together."""
        reasons, untested = defaultdict(list), {}
        for reason, names, rows in self.rows.screening.untested(self.rows.has_class):
            reasons[key := (names, rows.tobytes())].append(f"whether {reason}")
            untested[key] = rows
        for key, rows in untested.items():
            yield f"{', or '.join(reasons[key])}, for lack of {joined(key[0], 'or')}", rows

    def notes(self) -> list[str]:
        read = [f"{header!r} as {name}" for header, name in dict.fromkeys(self.matched())]
        return [
            *[f"Read {', '.join(read)}."] * bool(read),
            *self.notes_on_preparation(),
            *self.notes_on_classes(),
        ]

    def notes_on_classes(self) -> list[str]:
        return [
            *self.rows.reasons.notes(passed=[Cause.UNWANTED]),
            *(caution_note(*each) for each in self.rows.cautions),
            *(
                f"Not tested for {rows_text(rows.sum())}: {words}."
                for words, rows in self.untested()
            ),
            *self.notes_on_chances(),
        ]


@dataclass(frozen=True, eq=False)
class ByScheme(Prediction):
    model: SchemeModel
    rows: FollowedRows

    @property
    def on_diagrams(self) -> list["OnDiagram"]:
        found = []
        for name, rows in self.rows.diagrams.items():
            model, pointed = self.model.diagrams[name], self.model.rule.plane.pointed
            own = pointing.own_pointing(model.rule.plane, pointed)
            found.append(OnDiagram(model.with_columns(own), rows, []))
        return found

    def values(self) -> dict[str, Floats]:
        """A reader can check the class only with the values that its diagrams took."""
        found = dict(self.rows.prepared)
        for each in self.on_diagrams:
            for name, values in each.values().items():
                is_new = name not in found or np.array_equal(found[name], values, equal_nan=True)
                found[name if is_new else f"{name} in {each.model.name}"] = values
        return found


@dataclass(frozen=True, eq=False)
class OnDiagram(Prediction):
    model: Model
    rows: ClassedRows
    #: What was assumed in finding the columns.
    assumed: list[str]

    @property
    def on_diagrams(self) -> list["OnDiagram"]:
        return [self]

    @cached_property
    def chances(self) -> Floats | None:
        """Given errors, each row's chance of truly lying in each field."""
        rows = self.rows
        if rows.uncertain is None:
            return None
        return field_chances(rows.rule, rows.uncertain, rows.has_one_place)

    def certainty(self) -> dict[str, Array]:
        model, rows, found = self.model, self.rows, {}
        if model.learned.findings:
            at, codes = taken(rows.coordinates, rows.has_one_place), rows.codes[rows.has_one_place]
            for name, values in model.learned.certainty(model.rule, at, codes).items():
                found[name] = np.full(len(rows.codes), np.nan)
                found[name][rows.has_one_place] = values
        if self.chances is not None:
            chances = self.chances.round(_CHANCE_DECIMALS)
            found["chance"] = chances[np.arange(len(chances)), rows.codes]
            for label, column in zip(model.rule.classes.tolist(), chances.T, strict=True):
                found[f"chance of {label}"] = column
        return found

    def values(self) -> dict[str, Floats]:
        about, plane = self.model.presentation, self.rows.located.plan.plane
        shown = about.corners or about.labels or ("",) * plane.size
        short = {
            text: label if 0 < len(label) <= _LONGEST_NAME else letter
            for text, label, letter in zip(plane.features, shown, "xyz", strict=False)
            if text in plane.formulas and len(text) > _LONGEST_NAME
        }
        return {short.get(name, name): values for name, values in self.rows.prepared.items()}

    def notes_on_preparation(self) -> list[str]:
        return [*self.assumed, *super().notes_on_preparation(), *self.model.presentation.notes]

    def notes_on_chances(self) -> list[str]:
        rows = self.rows
        notes = self.model.learned.cautions(
            self.model.rule, taken(rows.coordinates, rows.has_place)
        )
        if rows.uncertain is None or self.chances is None:
            return notes
        notes.append(rows.uncertain.note(rows.has_class))
        for is_lacking, why in (
            (~rows.uncertain.has_errors, "an error is missing"),
            (rows.uncertain.has_errors & ~rows.has_one_place, "a value is only a limit"),
        ):
            if count := np.count_nonzero(rows.has_class & is_lacking):
                notes.append(f"No chances for {rows_text(count)}: {why}.")
        if count := np.count_nonzero(self.chances.max(axis=1) < _SURE):
            chance = f"a chance of under {_SURE:.0%}"
            notes.append(f"The likeliest field has {chance} in {rows_text(count)}.")
        return notes
