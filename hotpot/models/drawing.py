"""What a model's pictures show: which rows, in what frame, and at which values of covariates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.choosing import Labelling
from hotpot.data.columns import classified
from hotpot.data.marking import read_marking
from hotpot.data.roles import Roles
from hotpot.data.rows import Rows
from hotpot.data.selection import Selection
from hotpot.data.sources import Source, as_source
from hotpot.models.learned import Knowledge, LearnedRegion
from hotpot.options.voice import named, spelled
from hotpot.output.figures.marks import NO_MARKS, Marks
from hotpot.rules import Columns, Rule
from hotpot.rules.covariates import Covariate, with_typical
from hotpot.rules.geometry.slices import readable, slices_of, valued, values_text
from hotpot_core import InputError
from hotpot_core.arrays import Array


@dataclass(frozen=True)
class RowsToDraw:
    """Reads a table as a model does, or else takes the model's training rows."""

    rule: Rule
    learned: Knowledge
    select: Callable[[Source, Roles, Labelling], Selection]

    def marks(self, X: Any, y: Any, by: Any, looks: Any, errors: Any, where: str | None) -> Marks:
        """Return what `Model.plot` draws. X may be that already."""
        if isinstance(X, Marks):
            return X
        if X is None and by is not None and (isinstance(by, str) or not self.learned.fit):
            raise InputError("To mark the rows by a column, give the table that holds it.")
        if looks and by is None:
            raise InputError(
                f"{named('marks')} is for the groups of {spelled('by')}: give that too."
            )
        if X is None and where is not None:
            raise InputError(f"{named('where')} is of a table's rows: give the table too.")
        if X is None and errors is not None:
            raise InputError(
                "Errors are of a table's columns: give the table too. A fit draws its own unasked."
            )
        if X is None and y is None and not self.learned.fit:
            return NO_MARKS
        selection = None if X is None else self._selected(X, y, errors, where)
        rows, predicted = self.classed(selection, y)
        # A region is meant to leave some of its own rows out, so those are not misclassified.
        is_own = X is None and isinstance(self.learned, LearnedRegion)
        codes = predicted if is_own else rows.codes
        at = rows.possible.as_seen if rows.possible else rows.coordinates  # a limit is at its arrow
        marks = Marks(at, codes, predicted, spread=rows.spread)
        if by is None:
            return marks
        source = selection.source if selection else as_source(np.column_stack(rows.coordinates))
        kept = selection.kept if selection else None
        count = len(predicted if kept is None else kept)
        return marks._replace(marking=read_marking(source, by, count, kept).with_looks(looks))

    def classed(self, X: Any, y: Any) -> tuple[Rows, Array]:
        """Return the rows, and their predicted classes. X may have been read already."""
        if X is None and y is not None:
            raise InputError("y was given without X.")
        if X is None:
            fit = self.learned.training()
            return replace(fit.rows, weights=fit.weights), fit.predicted
        X = self._selected(X, y)
        predicted = classified(self.rule, X.rows.coordinates, X.rows.lines)
        if X.labels is None:
            return replace(X.rows, classes=self.rule.classes, codes=predicted), predicted
        return X.rows, predicted

    def _selected(self, X: Any, y: Any, errors: Any = None, where: str | None = None) -> Selection:
        if isinstance(X, Selection):
            return X
        roles = Roles(label=y, errors=errors, where=where, skips_gaps=True)
        return self.select(as_source(X), roles, Labelling.AS_GIVEN)


def require_known(at: Mapping[str, Any] | None, rules: Sequence[Rule]) -> None:
    """Refuse a value that is for none of the rules in a picture."""
    with_typical([each for rule in rules for each in rule.plane.covariates], at)


def own_values(rule: Rule, at: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: (at or {})[name] for name in rule.plane.covariate_names if name in (at or {})}


def drawn_at(rule: Rule, at: Mapping[str, Any] | None, columns: Columns = ()) -> list[Covariate]:
    """Return a rule's covariates, each with the values at which a picture draws its edges."""
    stated = own_values(rule, at)
    # The steps of a fit look alike, so at several values no one could tell whose edge is whose.
    has_steps = len(rule.regions) > 1 and not rule.regions[0].computed
    return readable(valued(rule.plane.covariates, stated, columns), stated, is_one_enough=has_steps)


def overlaid(
    others: Sequence[tuple[str, Rule]], at: Mapping[str, Any] | None, shown: Sequence[Covariate]
) -> list[tuple[str, Rule]]:
    """Return a named plain rule for each line. A shared covariate has the picture's values."""
    shared = {
        each.name: list(map(each.text, each.typical)) if each.levels else each.typical
        for each in shown
    }
    lines = []
    for name, rule in others:
        covariates = drawn_at(rule, {**(at or {}), **shared})
        for plain, values, _ in slices_of(rule, covariates):
            own = [replace(c, typical=(v,)) for c, v in zip(covariates, values, strict=True)]
            lines.append((f"{name}, {values_text(own)}" if own else name, plain))
    return lines
