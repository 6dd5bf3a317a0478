"""One model's class for every row of a table, or the reason why a row has none."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.errors import read_errors
from hotpot.data.features import plane_for
from hotpot.data.locating import LocatedRows, locate
from hotpot.data.propagating import UncertainRows
from hotpot.data.reasons import Fault, Reasons, rows_text
from hotpot.data.sources import Source
from hotpot.measuring.chances import field_chances
from hotpot.models.model import Model
from hotpot.rules import NO_CLASS, Columns
from hotpot.rules.far_edges import warn_of_far_edges
from hotpot_core.arrays import Array, Bools, Floats, taken

#: A chance is good to about 0.005.
_CHANCE_DECIMALS = 3
#: The notes count the rows that have less than this chance of any one field.
_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Prediction:
    model: Model
    located: LocatedRows
    #: Each row's class, or NO_CLASS.
    codes: Array
    #: What was assumed in finding the columns.
    assumed: list[str]
    uncertain: UncertainRows | None = None

    @cached_property
    def has_class(self) -> Bools:
        return np.asarray(self.codes != NO_CLASS)

    @cached_property
    def labels(self) -> Array:
        return np.array([*self.model.classes.tolist(), None], object)[self.codes]

    @cached_property
    def reasons(self) -> Reasons:
        if self.has_class.all():
            return Reasons(len(self.codes), [])
        undefined = Fault(~self.has_class, "the rule is undefined there")
        return Reasons(len(self.codes), [*self.located.all_faults, undefined])

    @property
    def classed(self) -> Columns:
        return taken(self.located.coordinates, self.has_class)

    @cached_property
    def chances(self) -> Floats | None:
        """Given errors, each row's chance of truly lying in each field."""
        if self.uncertain is None:
            return None
        return field_chances(self.model.rule, self.uncertain, self.has_class)

    @property
    def covariances(self) -> Floats | None:
        """Given errors, that of each of the rows that have a class."""
        return self.uncertain.covariances[self.has_class] if self.uncertain else None

    def certainty(self) -> dict[str, Array]:
        """Return any probability or percentile of each row, with None where it has no class."""
        model, found = self.model, {}
        each = model.learned.certainty(model.rule, self.classed, self.codes[self.has_class])
        for name, values in each.items():
            found[name] = np.full(len(self.codes), None)
            found[name][self.has_class] = values.tolist()
        if self.chances is not None:
            chances = self.chances.round(_CHANCE_DECIMALS)
            found["chance"] = chances[np.arange(len(chances)), self.codes]
            for label, column in zip(model.classes.tolist(), chances.T, strict=True):
                found[f"chance of {label}"] = column
        return found

    def notes(self) -> list[str]:
        cautions = self.model.learned.cautions(self.model.rule, self.classed)
        of_rows = [*self.reasons.notes(), *self._error_notes(), *cautions]
        return [*self.assumed, *self.located.notes, *of_rows]

    def _error_notes(self) -> list[str]:
        if self.uncertain is None or self.chances is None:
            return []
        notes = [self.uncertain.note()]
        if lacking := np.count_nonzero(self.has_class & ~self.uncertain.has_errors):
            notes.append(f"No chances for {rows_text(lacking)}: an error is missing.")
        doubtful = np.count_nonzero(self.chances.max(axis=1) < _SURE)
        return [*notes, f"No field has a chance of {_SURE:.0%} for {rows_text(doubtful)}."]


def predict(
    model: Model,
    source: Source,
    features: Any = None,
    is_lenient: bool = True,
    errors: Mapping[str, Any] | None = None,
) -> Prediction:
    """``errors`` have been checked, and may be of columns that this model does not read."""
    plane, assumed = plane_for(source, model.rule.plane, features)
    located = locate(source, plane, model.usual_ranges, is_lenient)
    codes = model.rule.classify(located.coordinates)
    warn_of_far_edges(model.rule, located.coordinates, codes)
    own = read_errors(located, errors or {})
    return Prediction(model, located, codes, assumed, UncertainRows(located, own) if own else None)
