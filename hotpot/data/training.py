"""Read rows to learn from. Each cell is a number or a limit, and each column keeps its unit."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.data.choosing import choose_columns
from hotpot.data.errors import checked_errors, no_error_for
from hotpot.data.locating import LocatedRows, locate
from hotpot.data.plain_numbers import plain_numbers, require_readable
from hotpot.data.planning import TableReader
from hotpot.data.possible import PossibleValues
from hotpot.data.propagating import Spread, uncertain_rows
from hotpot.data.ranges import Ranges
from hotpot.data.reasons import Cause, rows_text
from hotpot.data.recipes import Converted, own_column, parts_of
from hotpot.data.roles import Roles
from hotpot.data.selection import PlacedRows, Selection, labelled
from hotpot.data.sources import Source
from hotpot.rules import LINEAR, Plane
from hotpot.rules.factors import with_factors
from hotpot.units.conversions import conversion
from hotpot.units.headers import unit_in
from hotpot_core.arrays import Pair


def select(source: Source, roles: Roles, axes: Any = LINEAR, is_labelled: bool = True) -> Selection:
    chosen = choose_columns(source, roles, axes, is_labelled)
    if chosen.plane:
        placed = _in_plane(source, chosen.plane, roles)
    else:
        placed = _candidates(source, chosen.places)
    for fault in source.left_out[: len(source.left_out) - len(source.unwanted)]:
        warnings.warn(f"Left out {rows_text(fault.rows.sum())}: {fault.reason}.", stacklevel=2)
    placed = placed._replace(faults=[*source.left_out, *placed.faults])
    # Nothing that is done to the caller's arrays may change a model.
    placed = placed._replace(coordinates=tuple(map(np.copy, placed.coordinates)))
    return labelled(source, roles, chosen, placed)


def require_plain_cells(located: LocatedRows, usual: tuple[Pair, ...] = ()) -> None:
    """Ask about any cell that is no number or limit. To leave out its row would bias a result."""
    plane = located.plan.plane
    words = {each.name for each in plane.covariates if each.levels}
    ranges = dict(zip(plane.features, usual, strict=False)) if plane.is_plain else {}
    for name, way in located.plan.ways.items():
        own = own_column(way)
        if own and name not in words:
            is_as_fitted = not any(isinstance(part, Converted) for part in parts_of(way))
            usual_range = ranges.get(name, ()) if is_as_fitted else ()
            require_readable(located.source, own.place, usual_range)


def _in_plane(source: Source, plane: Plane, roles: Roles) -> PlacedRows:
    errors = checked_errors(roles.errors, source, [plane])
    as_typed = replace(plane, meanings=replace(plane.meanings, is_fitted=True))
    ways = (reader := TableReader(source)).plan(as_typed).ways
    read = {name: own for name, way in ways.items() if (own := own_column(way))}
    units = {name: _unit_to_keep(name, own.unit) for name, own in read.items()}
    plane = with_factors(as_typed.with_units(units))
    rewritten = dict(zip(as_typed.features, plane.features, strict=True))
    errors = {rewritten[n] if n in as_typed.formulas else n: e for n, e in errors.items()}
    located = locate(TableReader(source, errors) if errors else reader, plane)
    require_plain_cells(located)
    faults, passed = located.prepared.faults, Cause.BAD_ERROR if roles.skips_gaps else None
    is_in = ~source.is_left_out
    located.require_none_of(
        [f._replace(rows=f.rows & is_in) for f in faults if f.cause is not passed], ""
    )
    located.require_finite_features("")
    placed = PlacedRows(
        plane,
        located.coordinates,
        located.prepared.columns,
        located.places,
        located.notes,
        faults,
        {},
    )
    uncertain = uncertain_rows(located, errors) if errors else None
    if errors and not uncertain:
        raise no_error_for(errors, plane)
    if uncertain:
        placed = placed._replace(
            notes=[*placed.notes, uncertain.note(np.isfinite(located.coordinates[0]))],
            needs={f"The error of {e.name!r}": np.isnan(e.sizes) for e in uncertain.errors},
        )
    if not (possible := PossibleValues.of(located, uncertain)):
        return placed
    arrows = tuple(Ranges(located.plan, located.prepared).arrows())
    spread = Spread(np.arange(located.plan.count), uncertain, arrows)
    return placed._replace(notes=placed.notes + possible.notes(), possible=possible, spread=spread)


def _unit_to_keep(name: str, stated: str | None) -> str | None:
    """A name that has a unit in it stays in that unit, so that the equation is true to it."""
    own = unit_in(name)
    return own if own and stated and conversion(stated, own) else stated


def _candidates(source: Source, places: list[int]) -> PlacedRows:
    names = [source.names[place] for place in places]
    columns = {
        name: plain_numbers(source, place) for name, place in zip(names, places, strict=True)
    }
    units = tuple(
        source.told_units.get(p) or source.unit(p) or unit_in(source.names[p]) for p in places
    )
    return PlacedRows(None, tuple(columns.values()), columns, places, [], [], {}, units)
