"""From rows that have been placed in a plane to checked rows, with their labels and weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.choosing import Chosen
from hotpot.data.columns import as_numbers, require_finite, where
from hotpot.data.labels import Labels, NamedLabels, labels_of, one_or_more
from hotpot.data.plain_numbers import plain_numbers
from hotpot.data.possible import PossibleValues
from hotpot.data.propagating import Spread
from hotpot.data.reasons import Cause, Fault, Reasons
from hotpot.data.roles import WORTH, Roles
from hotpot.data.rows import Rows
from hotpot.data.sources import Source
from hotpot.data.weights import checked_weights
from hotpot.options.voice import named
from hotpot.rules import Columns, Plane
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats


@dataclass(frozen=True, eq=False)
class Selection:
    """What was read from a source."""

    #: If the pair is yet to be chosen, these have every candidate, with NaN for gaps.
    rows: Rows
    source: Source
    #: The labels' column, if they came from one, and the label of each of the source's rows.
    label: str | None
    labels: Labels | None
    #: The columns that were read as numbers.
    places: list[int]
    #: What was decided on the way, for the user to check.
    notes: list[str]
    #: Why some of the source's rows have no place, or no class.
    reasons: Reasons | None = None
    #: If any were left out, which of the source's rows were not.
    kept: Bools | None = None
    #: Why each of those was left out.
    omissions: Reasons | None = None

    def only(self, is_kept: Bools) -> "Selection":
        """Keep some of its rows, and all its classes."""
        kept = np.ones(len(is_kept), bool) if self.kept is None else self.kept.copy()
        kept[kept] = is_kept
        return replace(self, rows=self.rows[is_kept], kept=kept)

    def with_pair(self, pair: tuple[int, int]) -> "Selection":
        """Keep the rows that have both features of a pair, still with all their columns."""
        if len(self.rows.columns) == 2:
            return self
        is_gap = np.isnan(self.rows.columns[pair[0]]) | np.isnan(self.rows.columns[pair[1]])
        return replace(self.only(~is_gap), rows=_without(self.rows, is_gap))

    def own_label(self, label: Any) -> Any:
        return self.source.own_label(label, self.rows.classes.tolist())

    def with_positive(self, positive: Any) -> "Selection":
        if positive is None:
            return self
        labels = [self.own_label(label) for label in one_or_more(positive)]
        return replace(self, rows=self.rows.with_positive(labels))


class PlacedRows(NamedTuple):
    """Every row of a source, before any is left out."""

    #: None if the pair is yet to be chosen. The coordinates are then the candidates.
    plane: Plane | None
    coordinates: Columns
    #: The columns that went into them, by name, and those columns' places and units.
    columns: dict[str, Floats]
    places: list[int]
    notes: list[str]
    #: For which a row is left out.
    faults: list[Fault]
    #: Any further values that a row needs, by their titles, with the rows that lack them.
    needs: dict[str, Bools]
    units: tuple[str | None, ...] = ()
    possible: PossibleValues | None = None
    spread: Spread | None = None


def labelled(source: Source, roles: Roles, chosen: Chosen, placed: PlacedRows) -> Selection:
    """Read the labels and what the rows are worth, and leave out the rows that lack anything."""
    if not (count := len(placed.coordinates[0])):
        raise InputError("The table has no rows of data.")
    label = None if chosen.label is None else source.names[chosen.label]
    given = {role: getattr(roles, role) for role in WORTH} | {"label": label or roles.label}
    read = {
        role: read_role(source, role, each, count)
        for role, each in given.items()
        if each is not None
    }
    values = {role: each.codes if isinstance(each, Labels) else each for role, each in read.items()}
    gaps = placed.needs | {
        _title(role, given[role]): each.codes < 0 if isinstance(each, Labels) else np.isnan(each)
        for role, each in read.items()
    }
    rows = _rows(source, placed, read.get("label"), given["label"])
    reasons = Reasons(count, placed.faults) if placed.faults else None
    is_out = reasons.codes >= 0 if reasons else np.zeros(count, bool)
    if reasons and is_out.all() and not reasons.are_all_gaps:
        raise InputError(" ".join(["No row has a class.", *reasons.notes()]))
    if roles.skips_gaps:
        is_out |= _rows_with_gaps(placed, gaps)
    else:
        _require_no_gap(source, placed, is_out, rows.label_name, gaps)
    kept, omissions = ~is_out if is_out.any() else None, None
    if kept is not None:
        missing = {name: np.isnan(each) for name, each in placed.columns.items()}
        gaps = {f"Column {name!r}": rows for name, rows in missing.items()} | gaps
        lacks = (
            Fault(own & is_out, f"{title} has no value", Cause.GAP) for title, own in gaps.items()
        )
        omissions = Reasons(count, [*_limits_left_out(source, missing), *placed.faults, *lacks])
        rows = _without(rows, is_out)
        values = {role: each[kept] for role, each in values.items()}
    rows = replace(rows, weights=checked_weights(*map(values.get, WORTH)))
    notes = [*source.notes(), *chosen.notes, *placed.notes]
    notes += [note for each in read.values() if isinstance(each, Labels) for note in each.notes]
    reasons = reasons if reasons and reasons.sentences else None
    return Selection(
        rows, source, label, read.get("label"), placed.places, notes, reasons, kept, omissions
    )


def _limits_left_out(source: Source, missing: dict[str, Bools]) -> Iterator[Fault]:
    """Such a cell is a gap only because the user has said that it means no value."""
    for name in filter(source.has, missing if source.reading.missing else ()):
        is_limit = np.array(
            [text.startswith(tuple("<>≤≥")) for text in source.texts(source.place(name))]
        )
        yield Fault(missing[name] & is_limit, f"Column {name!r} is only a limit", Cause.GAP)


def _rows(source: Source, placed: PlacedRows, labels: Labels | None, label: Any) -> Rows:
    plane, columns = placed.plane, placed.coordinates
    names = tuple(plane.names if plane else placed.columns)
    taken = {label if isinstance(label, str) else getattr(label, "name", None)}
    taken |= {*plane.features, *plane.covariate_names} if plane else set(names)
    return Rows(
        names=names,
        columns=columns[: len(names)],
        units=tuple(map(plane.unit, names)) if plane else placed.units,
        classes=labels.classes if labels else np.array([False]),
        codes=labels.codes if labels else np.zeros(len(columns[0]), np.int16),
        label_name=_title("label", label),
        lines=source.lines,
        source=plane,
        unused=tuple(name for name in source.names if source.is_named and name not in taken),
        stated_order=labels.order if labels else (),
        covariates=columns[len(names) :],
        possible=placed.possible,
        spread=placed.spread,
    )


def read_role(source: Source, role: str, given: Any, count: int) -> Any:
    """Return labels for the classes and the groups, and numbers for any other role."""
    is_labels, what = role in ("label", "groups", "by"), named(role)
    if isinstance(given, NamedLabels):
        return given.labels
    if isinstance(given, str):
        place = source.place(given)
        found: Any = source.labels(place) if is_labels else plain_numbers(source, place)
    else:
        values = source.beside(given, what)
        found = labels_of(values, what) if is_labels else as_numbers(values, what)
    if is_labels and len(found.codes) != count:
        raise InputError(
            f"X and {what} differ in length: {count} rows but {len(found.codes)} labels."
        )
    if not is_labels and found.shape != (count,):
        raise InputError(f"{what} must have length {count}, like X, not shape {found.shape}.")
    return found


def _title(role: str, given: Any) -> str:
    """Return what a message calls the values of a role."""
    name = given if isinstance(given, str) else getattr(given, "name", None)
    return f"Column {name!r}" if name and isinstance(name, str) else named(role)


def _rows_with_gaps(placed: PlacedRows, gaps: dict[str, Bools]) -> Bools:
    of_features = {f"Column {name!r}": np.isnan(each) for name, each in placed.columns.items()}
    for title, is_gap in (of_features | gaps).items():
        if is_gap.all():
            raise InputError(f"{title} is empty: every cell is missing.")
    # Until a pair is chosen, a gap in one candidate does not spoil the row.
    needed = gaps | of_features if placed.plane else gaps
    return np.asarray(np.any(list(needed.values()), axis=0))


def _require_no_gap(
    source: Source, placed: PlacedRows, is_out: Bools, label_name: str, gaps: dict[str, Bools]
) -> None:
    if not all(np.isfinite(column.sum()) for column in placed.coordinates):
        columns = [np.where(is_out, 0, each) for each in placed.columns.values()]
        require_finite(columns, list(placed.columns), source.lines)
    for title, is_gap in gaps.items():
        if (is_gap := is_gap & ~source.is_left_out).any():
            what = "label" if title == label_name else "value"
            place = where(int(is_gap.argmax()), source.lines)
            raise InputError(f"{title} has a missing {what} (NaN, None or masked) {place}.")


def _without(rows: Rows, is_gap: Array) -> Rows:
    """A class goes too if all its rows do."""
    if is_gap.all():
        raise InputError("There are no rows with a value in every column that is needed.")
    if not is_gap.any():
        return rows
    rows = rows[~is_gap]
    if rows.positive is not None:
        return rows
    left = Labels(rows.codes, rows.classes, []).present()
    return replace(rows, classes=left.classes, codes=left.codes)
