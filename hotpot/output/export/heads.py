"""What an export says at its top."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from hotpot.data.recipes import Measured, parts_of
from hotpot.data.wholes import can_close
from hotpot.measuring.wording import printable
from hotpot.output.export.reading import TableReading
from hotpot.output.preparation import preparation_lines, units_text
from hotpot.rules import Plane
from hotpot.rules.read_plane import hyphenated
from hotpot.units.headers import unit_in
from hotpot.units.vocabulary import ANY, PURE

_WIDTH = 96
#: What would open or close a comment in SQL or XML, or set a Python file's encoding.
_TO_BE_PARTED = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=-)(?=-)|(?<=coding)(?=[:=])")


def as_comments(lines: Iterable[str]) -> list[str]:
    """Return short lines that are safe in any language's comment."""
    parted = (_TO_BE_PARTED.sub(" ", printable(line)) for line in lines)
    return [each for line in parted for each in textwrap.wrap(line, _WIDTH)]


def units_by_place(reading: TableReading) -> dict[int, str]:
    """Return the unit that each column is taken to be in, unless its name says so."""
    found = {}
    for plan in reading.plans:
        tested = (*plan.excludes, *plan.cautions, *plan.unplaced, *plan.steps)
        ways = [*plan.ways.values(), *(way for _, each in tested for way in each.ways)]
        for part in (part for way in ways for part in parts_of(way)):
            if isinstance(part, Measured) and part.origin and not unit_in(part.header):
                found[part.place] = part.unit or part.origin.column.unit
    return {place: unit for place, unit in found.items() if unit and unit not in (PURE, ANY)}


def reading_lines(reading: TableReading, places: Sequence[int], further: str) -> Iterator[str]:
    plane, names, units = reading.exported.rule.plane, reading.source.names, units_by_place(reading)

    def listed(own: Iterable[int]) -> str:
        return ", ".join(names[p] + (f" ({units[p]})" if p in units else "") for p in sorted(own))

    if reading.is_given:
        yield f"Reads the columns {listed(places)}."
    else:
        yield from _of_own_columns(plane)
        if others := [place for place in places if place >= len(plane.columns)]:
            yield f"{further} {listed(others)}."
    if (
        (parts := reading.plan.parts)
        and not parts.whole.may_lack_one
        and len(parts.members) > len(plane.columns)
    ):
        yield f"A row that lacks one of {', '.join(parts.whole.parts)} is taken as it is."
    if plane.own.meanings.is_preparing:
        yield "It prepares each row as hotpot does, but a limit such as <5 gives no class."


def _of_own_columns(plane: Plane) -> Iterator[str]:
    for name in hyphenated(plane):  # only a table shows whether it has u-g, or u and g
        formula = name.replace("-", " - ")
        yield (
            f"{name} is read as one column. To subtract instead, give hotpot the formula "
            f"{formula}, with spaces."
        )
    if units := units_text(plane):
        yield f"Reads {units}."
    for each in plane.covariates:
        if each.levels:
            zero, one = each.levels
            yield f"{each.name} holds {zero} or {one}, spelled just so, which count as 0 and 1."


def not_carried(reading: TableReading, untested: Sequence[str]) -> Iterator[str]:
    if parts := reading.plan.parts:
        whole, absent = parts.whole, [n for n in parts.whole.parts if n not in dict(parts.members)]
        if not can_close(whole, absent):
            yield f"For lack of {', '.join(absent)}, it does not recalculate {whole.description}."
    if cases := "; or if ".join(dict.fromkeys(untested)):
        yield f"For lack of columns, it cannot always tell if {cases}."


def prepared_lines(plane: Plane) -> list[str]:
    """The head of an equation or a gate, which has only the fields."""
    lines = list(_of_own_columns(plane))
    if steps := preparation_lines(plane):
        lines += ["It is in prepared values. These steps come first:", *steps]
    return lines
