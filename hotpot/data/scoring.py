"""Read rows by a rule that stands, to score it or to draw them."""

from dataclasses import replace

import numpy as np

from hotpot.data.applying import ClassedRows, apply_rule
from hotpot.data.choosing import Labelling, choose_for_rule
from hotpot.data.errors import checked_errors, no_error_for
from hotpot.data.labels import known_codes
from hotpot.data.planning import TableReader
from hotpot.data.possible import PossibleValues
from hotpot.data.reasons import Cause
from hotpot.data.roles import Roles
from hotpot.data.screening import caution_note
from hotpot.data.selection import PlacedRows, Selection, labelled
from hotpot.data.sources import Source
from hotpot.data.training import require_plain_cells
from hotpot.rules import Rule
from hotpot.rules.classes import class_array
from hotpot_core.arrays import Pair

#: Such a row is sound, so even Python leaves it out and goes on.
_SOUND = (Cause.EXCLUDED, Cause.UNDECIDED, Cause.UNWANTED)


def select_for(
    rule: Rule, source: Source, roles: Roles, labelling: Labelling, usual: tuple[Pair, ...] = ()
) -> Selection:
    """Read rows in a rule's plane and with its classes. ``usual`` are a fitted rule's ranges."""
    chosen = choose_for_rule(source, roles, rule, labelling)
    reader = TableReader(source, checked_errors(roles.errors, source, [rule.plane]))
    classed = apply_rule(rule, reader, usual, chosen.plane)
    if reader.errors and not classed.uncertain:
        raise no_error_for(reader.errors, rule.plane)
    possible = None
    if usual and labelling is Labelling.NEEDED:  # a fit is scored on what it could be fitted to
        require_plain_cells(classed.located, usual)
        possible = PossibleValues.of(classed.located, None)
    if not roles.skips_gaps:
        classed.require_places(passed=_SOUND)
    placed = _placed(classed, roles)
    if possible:  # to leave out the rows that a limit leaves open would flatter the scores
        placed = placed._replace(
            coordinates=classed.located.coordinates,
            faults=[each for each in placed.faults if each.cause is not Cause.UNDECIDED],
            notes=placed.notes + possible.notes(),
            possible=possible,
        )
    return _with_own_classes(labelled(source, roles, chosen, placed), rule)


def _placed(classed: ClassedRows, roles: Roles) -> PlacedRows:
    located, plane = classed.located, classed.located.plane
    # A row at which the rule itself is undefined is refused later, with advice.
    *faults, _undefined = classed.faults(among=~classed.has_place)
    faults = [each for each in faults if roles.skips_gaps or each.cause in _SOUND]
    units = {name: way.unit for name, way in located.plan.ways.items() if not plane.unit(name)}
    notes = located.notes
    notes = [*notes, *(caution_note(reason, rows) for reason, rows in classed.cautions)]
    if classed.uncertain:
        notes = [*notes, classed.uncertain.note(classed.has_class)]
    return PlacedRows(
        plane.with_units({name: unit for name, unit in units.items() if name in plane.columns}),
        classed.coordinates,
        located.prepared.columns,
        located.places,
        notes,
        [each for each in faults if each.rows.any()],
        {},
        spread=classed.spread,
    )


def _with_own_classes(selection: Selection, rule: Rule) -> Selection:
    if selection.labels is None:
        return selection
    rows, source, notes = selection.rows, selection.source, selection.notes
    known = [*rule.classes.tolist(), *rule.merged, *rule.merged_positive, rule.enclosed]
    spellings = class_array([source.own_label(label, known) for label in rows.classes.tolist()])
    codes = known_codes(spellings, rule, rows.label_name).take(rows.codes)
    if rule.enclosed is not None and not np.any(codes == rule.codes[0]):
        notes = [
            *notes,
            f"No row is labelled {rule.enclosed!r}, the class that the region encloses, so all "
            "of them are taken to belong outside it.",
        ]
    rows = replace(rows, classes=rule.classes, codes=codes, positive=rule.positive)
    return replace(selection, rows=rows, notes=notes)
