"""The one road from a source of columns to checked, labelled rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.choosing import Chosen, Labelling, choose_columns, choose_for_rule
from hotpot.data.columns import as_numbers, require_finite, to_classify, where
from hotpot.data.features import facing
from hotpot.data.labels import Labels, known_codes, labels_of, one_or_more
from hotpot.data.locating import locate
from hotpot.data.propagating import UncertainRows
from hotpot.data.reasons import Fault, Reasons
from hotpot.data.roles import WORTH, Roles
from hotpot.data.rows import Rows
from hotpot.data.sources import Source
from hotpot.data.weights import checked_weights
from hotpot.options.voice import named
from hotpot.rules import LINEAR, Columns, Rule
from hotpot.rules.classes import class_array
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Pair


@dataclass(frozen=True, eq=False)
class Selection:
    """What was read from a source."""

    #: If the pair is yet to be chosen, these have every candidate, with NaN for gaps.
    rows: Rows
    source: Source
    #: The labels' column, if they came from one, and the label of each of the source's rows.
    label: str | None
    labels: Labels | None
    #: The columns that were read as numbers, and their decimal mark.
    places: list[int]
    decimal: str
    #: What was decided on the way, for the user to check.
    notes: list[str]
    #: For a rule that is applied: why it gives some of the source's rows no class.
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


def select(source: Source, roles: Roles, axes: Any = LINEAR, is_labelled: bool = True) -> Selection:
    """Read rows to learn from."""
    selection = _read(source, roles, choose_columns(source, roles, axes, is_labelled))
    # Nothing that is done to the caller's arrays may change a model.
    rows = selection.rows
    columns, covariates = (tuple(map(np.copy, each)) for each in (rows.columns, rows.covariates))
    rows = replace(rows, columns=columns, covariates=covariates)
    return replace(selection, rows=rows)


def select_for(
    rule: Rule,
    source: Source,
    roles: Roles,
    labelling: Labelling,
    usual: tuple[Pair, ...] = (),
) -> Selection:
    """Read rows in a rule's plane and with its classes. ``usual`` gives the features' ranges."""
    source = facing(source, rule.plane, roles.features)
    chosen = choose_for_rule(source, roles, rule, labelling)
    selection = _read(source, roles, chosen, usual, is_applied=True)
    rows = selection.rows
    if selection.labels is None:
        return selection
    known = [*rule.classes.tolist(), *rule.merged, *rule.merged_positive, rule.enclosed]
    spellings = class_array([source.own_label(label, known) for label in rows.classes.tolist()])
    codes = known_codes(spellings, rule, rows.label_name).take(rows.codes)
    rows = replace(rows, classes=rule.classes, codes=codes, positive=rule.positive)
    notes = selection.notes
    if rule.enclosed is not None and not np.any(codes == rule.codes[0]):
        notes = [
            *notes,
            f"No row is labelled {rule.enclosed!r}, the class that the region encloses, so all "
            "of them are taken to belong outside it.",
        ]
    return replace(selection, rows=rows, notes=notes)


def _read(
    source: Source,
    roles: Roles,
    chosen: Chosen,
    usual: tuple[Pair, ...] = (),
    is_applied: bool = False,
) -> Selection:
    passes_over, advice = is_applied and roles.skips_gaps, to_classify() if is_applied else ""
    plane, reasons, faults = chosen.plane, None, list[Fault]()
    covariates: Columns = ()
    uncertain: UncertainRows | None = None
    if plane:
        located = locate(source, plane, usual, is_lenient=passes_over and not usual)
        if not passes_over:
            located.require_defined(advice, allows_excluded=True)
            if excluded := [fault for fault in located.faults if fault.is_exclusion]:
                reasons = Reasons(len(located.features[0]), excluded)
        elif not (reasons := Reasons(len(located.features[0]), located.all_faults)).sentences:
            reasons = None
        faults = [*located.all_faults] if reasons else []
        plane = plane.with_units({name: each.unit for name, each in located.columns.items()})
        columns, covariates = located.coordinates[:2], located.coordinates[2:]
        names = tuple(plane.names)
        units = tuple(map(plane.unit, names))
        read_as = {name: each.numbers for name, each in located.columns.items()}
        places, decimal, notes = located.places, located.decimal, located.notes
        if roles.errors is not None:
            uncertain = UncertainRows.of(located, roles.errors)
            notes = [*notes, uncertain.note()]
    else:
        places = chosen.places
        found, decimal, notes, _ = source.numbers(places)
        columns, names = tuple(found), tuple(source.names[place] for place in places)
        units, read_as = tuple(map(source.unit, places)), dict(zip(names, found, strict=True))
    if not (count := len(columns[0])):
        raise InputError("The table has no rows of data.")

    label = None if chosen.label is None else source.names[chosen.label]
    given = {role: getattr(roles, role) for role in WORTH} | {"label": label or roles.label}
    read = {
        role: read_role(source, role, each, count)
        for role, each in given.items()
        if each is not None
    }
    labels = read.get("label")
    values = {role: each.codes if isinstance(each, Labels) else each for role, each in read.items()}
    gaps = {
        _title(role, given[role]): each.codes < 0 if isinstance(each, Labels) else np.isnan(each)
        for role, each in read.items()
    }
    if uncertain and not is_applied:  # a rule needs no errors to class a row, or to draw it
        gaps |= {f"The error of {each.name!r}": np.isnan(each.sizes) for each in uncertain.errors}
    features = plane.features if plane else names
    taken = {label or getattr(roles.label, "name", None), *features}
    taken |= set(plane.covariate_names if plane else ())
    rows = Rows(
        names=names,
        columns=columns,
        units=units,
        classes=labels.classes if labels else np.array([False]),
        codes=labels.codes if labels else np.zeros(count, np.int16),
        label_name=_title("label", given["label"]),
        lines=source.lines,
        source=plane,
        unused=tuple(name for name in source.names if source.is_named and name not in taken),
        stated_order=labels.order if labels else (),
        covariates=covariates,
        covariances=uncertain.covariances if uncertain else None,
    )
    if roles.skips_gaps:
        is_gap = _rows_with_gaps(read_as, gaps, is_pair_known=plane is not None)
    else:
        _require_no_gap(source, read_as, rows, gaps)
        is_gap = np.zeros(count, bool)
    if reasons:
        is_gap |= reasons.codes >= 0
        if is_gap.all() and not reasons.are_all_gaps:
            raise InputError(" ".join(["No row has a class.", *reasons.notes()]))
    kept = ~is_gap if is_gap.any() else None
    omissions = None
    if kept is not None:
        gaps = {f"Column {name!r}": np.isnan(each) for name, each in read_as.items()} | gaps
        faults += [Fault(own, f"{title} has no value") for title, own in gaps.items()]
        omissions = Reasons(count, (each._replace(rows=each.rows & is_gap) for each in faults))
        rows = _without(rows, is_gap)
        values = {role: each[kept] for role, each in values.items()}
    weights = checked_weights(*map(values.get, WORTH))
    notes = [*source.notes(), *chosen.notes, *notes]
    notes += [note for each in read.values() if isinstance(each, Labels) for note in each.notes]
    rows = replace(rows, weights=weights)
    return Selection(rows, source, label, labels, places, decimal, notes, reasons, kept, omissions)


def read_role(source: Source, role: str, given: Any, count: int) -> Any:
    """Return labels for the classes and the groups, and numbers for any other role."""
    is_labels, what = role in ("label", "groups", "by"), named(role)
    if isinstance(given, str):
        place = source.place(given)
        found: Any = source.labels(place) if is_labels else source.numbers([place]).columns[0]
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


def _rows_with_gaps(
    columns: dict[str, Floats], gaps: dict[str, Bools], is_pair_known: bool
) -> Bools:
    of_features = {f"Column {name!r}": np.isnan(column) for name, column in columns.items()}
    for title, is_gap in (of_features | gaps).items():
        if is_gap.all():
            raise InputError(f"{title} is empty: every cell is missing.")
    # Until a pair is chosen, a gap in one candidate does not spoil the row.
    needed = gaps | of_features if is_pair_known else gaps
    return np.asarray(np.any(list(needed.values()), axis=0))


def _require_no_gap(
    source: Source, columns: dict[str, Floats], rows: Rows, gaps: dict[str, Bools]
) -> None:
    if not all(np.isfinite(column.sum()) for column in (*rows.columns, *rows.covariates)):
        require_finite(list(columns.values()), list(columns), source.lines)
    for title, is_gap in gaps.items():
        if is_gap.any():
            what = "label" if title == rows.label_name else "value"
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
