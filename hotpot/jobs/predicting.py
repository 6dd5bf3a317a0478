"""One model's class for every row of a table, with how sure each is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hotpot.data.applying import ClassedRows
from hotpot.data.reasons import rows_text
from hotpot.measuring.chances import field_chances
from hotpot.models.model import Model
from hotpot.rules import Columns
from hotpot.tables.writing import CodedColumn
from hotpot_core.arrays import Array, Floats, taken

#: A chance is good to about 0.005.
_CHANCE_DECIMALS = 3
#: The notes count the rows that have less than this chance of any one field.
_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Prediction:
    model: Model
    rows: ClassedRows

    @property
    def classes(self) -> CodedColumn:
        return CodedColumn(self.rows.codes, self.model.classes.tolist())

    @cached_property
    def labels(self) -> Array:
        return self.classes[:]

    @property
    def classed(self) -> Columns:
        return taken(self.rows.coordinates, self.rows.has_class)

    @cached_property
    def chances(self) -> Floats | None:
        """Given errors, each row's chance of truly lying in each field."""
        if not (rows := self.rows).uncertain:
            return None
        assert rows.uncertain
        return field_chances(rows.rule, rows.uncertain, rows.has_class & ~rows.has_no_one_place)

    def certainty(self) -> dict[str, Array]:
        """Return any probability or percentile of each row, with NaN where it has none."""
        model, rows, found = self.model, self.rows, {}
        if model.learned.findings:
            has_one = rows.has_class & ~rows.has_no_one_place
            at, codes = taken(rows.coordinates, has_one), rows.codes[has_one]
            for name, values in model.learned.certainty(model.rule, at, codes).items():
                found[name] = np.full(len(has_one), np.nan)
                found[name][has_one] = values
        if self.chances is not None:
            chances = self.chances.round(_CHANCE_DECIMALS)
            found["chance"] = chances[np.arange(len(chances)), rows.codes]
            for label, column in zip(model.classes.tolist(), chances.T, strict=True):
                found[f"chance of {label}"] = column
        return found

    def notes(self) -> list[str]:
        rows, cautions = self.rows, self.model.learned.cautions(self.model.rule, self.classed)
        of_rows = [*rows.reasons.notes(), *self._error_notes(), *cautions]
        return [*rows.assumed, *rows.located.notes, *of_rows]

    def _error_notes(self) -> list[str]:
        rows = self.rows
        if rows.uncertain is None or self.chances is None:
            return []
        notes = [rows.uncertain.note(rows.has_class)]
        for is_lacking, why in (
            (~rows.uncertain.has_errors, "an error is missing"),
            (rows.uncertain.has_errors & rows.has_no_one_place, "a value is only a limit"),
        ):
            if count := np.count_nonzero(rows.has_class & is_lacking):
                notes.append(f"No chances for {rows_text(count)}: {why}.")
        if count := np.count_nonzero(self.chances.max(axis=1) < _SURE):
            chance = f"a chance of under {_SURE:.0%}"
            notes.append(f"The likeliest field has {chance} in {rows_text(count)}.")
        return notes
