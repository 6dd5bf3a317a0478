"""One model's class for every row of a table, or the reason why a row has none."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.features import plane_for
from hotpot.data.locating import LocatedRows, locate
from hotpot.data.reasons import Fault, Reasons
from hotpot.data.sources import Source
from hotpot.models.model import Model
from hotpot.rules import NO_CLASS, Columns
from hotpot.rules.far_edges import warn_of_far_edges
from hotpot_core.arrays import Array, Bools, taken


@dataclass(frozen=True, eq=False)
class Prediction:
    model: Model
    located: LocatedRows
    #: Each row's class, or NO_CLASS.
    codes: Array
    #: What was assumed in finding the columns.
    assumed: list[str]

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

    def certainty(self) -> dict[str, Array]:
        """Return any probability or percentile of each row, with None where it has no class."""
        model, found = self.model, {}
        each = model.learned.certainty(model.rule, self.classed, self.codes[self.has_class])
        for name, values in each.items():
            found[name] = np.full(len(self.codes), None)
            found[name][self.has_class] = values.tolist()
        return found

    def notes(self) -> list[str]:
        cautions = self.model.learned.cautions(self.model.rule, self.classed)
        return [*self.assumed, *self.located.notes, *self.reasons.notes(), *cautions]


def predict(
    model: Model, source: Source, features: Any = None, is_lenient: bool = True
) -> Prediction:
    plane, assumed = plane_for(source, model.rule.plane, features)
    located = locate(source, plane, model.usual_ranges, is_lenient)
    codes = model.rule.classify(located.coordinates)
    warn_of_far_edges(model.rule, located.coordinates, codes)
    return Prediction(model, located, codes, assumed)
