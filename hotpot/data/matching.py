"""Find the columns of a table that may hold a quantity, by their headers alone."""

from collections import defaultdict
from dataclasses import replace
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from hotpot.data.companions import Companion, Holds, companions_by_name, keys_of
from hotpot.data.sources import Source
from hotpot.units.conversions import (
    SAME,
    are_same,
    conversion,
    heading_converts,
    unit_that_converts,
)
from hotpot.units.headers import Heading, headings, name_key, unit_heading, unit_in
from hotpot.units.vocabulary import is_unit, looks_like_unit, parsed, spelled_plainly
from hotpot_core import Column


class Sureness(IntEnum):
    """How surely a column holds a quantity."""

    NONE = 0
    #: It has the name, and then some other word, as "Sand coarse" does.
    NEAR = 1
    #: Its unit is known, and is of another kind.
    UNSUITED = 2
    #: Its unit is unknown, or it may be a map's coordinate.
    UNCLEAR = 3
    SURE = 4


class Match(NamedTuple):
    place: int
    sureness: Sureness
    #: The unit that the table or the user states, and the one in which the values are wanted.
    unit: str | None = None
    wanted: str | None = None
    #: A unit in its header that disagrees with the one that the table states elsewhere.
    rival_unit: str | None = None
    is_coordinate: bool = False


def header_index(source: Source) -> "HeaderIndex":
    """A table's headers are taken apart once, however many rules look for their columns."""
    if HeaderIndex not in source.memory:
        source.memory[HeaderIndex] = HeaderIndex(source)
    index: HeaderIndex = source.memory[HeaderIndex]
    return index


def match(source: Source, column: Column, is_published: bool = False) -> Match | None:
    """Return the one column that surely holds a quantity, if there is just one."""
    found = header_index(source).matches(column, is_published)
    return found[0] if len(found) == 1 and found[0].sureness is Sureness.SURE else None


class HeaderIndex:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._found: dict[tuple[Column, bool], list[Match]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[int, Heading]]]:
        found = defaultdict(list)
        for place, header in enumerate(self.source.names if self.source.is_named else ()):
            for heading in headings(header):
                found[heading.name].append((place, heading))
        return dict(found)

    @cached_property
    def companions(self) -> dict[str, list[Companion]]:
        return companions_by_name(self.source.names) if self.source.is_named else {}

    def companions_of(self, place: int, column: Column, *kinds: Holds) -> list[Companion]:
        """Return those of the first kind that a column has: by its header, or its other names."""
        own_keys, names = keys_of(self.source.names[place]), set(_keys(column))
        # If the table has a column of that other name, the companion is that column's.
        others = [] if names.isdisjoint(own_keys) else [n for n in names if not self.called(n)]
        for keys in (own_keys, others):
            found = {each for key in keys for each in self.companions.get(key, ())}
            for holds in kinds:
                if own := [each for each in found if each.holds is holds and each.place != place]:
                    return sorted(own, key=lambda each: each.place)
        return []

    def companion_at(self, place: int) -> Companion | None:
        every = (each for own in self.companions.values() for each in own)
        return next((each for each in every if each.place == place), None)

    def called(self, name: str) -> list[int]:
        """Return the columns whose whole header is a name, in any case and spacing."""
        return [place for place, own in self._by_name.get(name_key(name), ()) if not own.rest]

    def matches(self, column: Column, is_published: bool) -> list[Match]:
        """Return the columns that fit a quantity best. A published name is only one candidate."""
        if (column, is_published) not in self._found:
            self._found[column, is_published] = self._best(column, is_published)
        return self._found[column, is_published]

    def _best(self, column: Column, is_published: bool) -> list[Match]:
        if not is_published and self.source.has(column.name):
            return [self._chosen_by_user(self.source.place(column.name), column)]
        found = self._by_names(column, is_published)
        if Sureness.SURE not in (each.sureness for each in found):
            found += self._in_other_units(column, is_published)
        best = max((each.sureness for each in found), default=Sureness.NONE)
        if best is Sureness.NEAR:  # to give such a column a unit is to say that it is meant
            told = [each.place for each in found if each.place in self.source.told_units]
            if told:
                return [self._with_unit(place, None, column) for place in told]
        found = [each for each in found if each.sureness is best]
        units = {spelled_plainly(each.unit) for each in found if each.unit}
        if column.unit and len(units) == len(found) > 1:  # a database has CO2 in wt% and in ppm
            found = [each for each in found if are_same(str(each.unit), column.unit)] or found
        if len(found) > 1:  # such as a meter's reading, and the meter's name
            return [each for each in found if not self.source.holds_words(each.place)] or found
        return found

    def _chosen_by_user(self, place: int, column: Column) -> Match:
        """A name that has a unit in it stays in that unit, unless the rule has its own."""
        header = self.source.names[place]
        if not column.unit:
            stated, elsewhere = unit_in(header), self.source.unit(place)
            if stated and elsewhere and not conversion(elsewhere, stated):
                stated = None  # as in "flux (g)", which the file has in Jy
            return self._with_unit(place, stated, Column(column.name, stated))
        stated = unit_that_converts(header, column.unit, column.equivalents) or unit_in(header)
        if not stated:
            each = (own for own in headings(header) if _is_meant_as_unit(own, header))
            stated = next((own.rest for own in each), None)
            stated = None if stated and name_key(stated) in _keys(column) else stated
        return self._with_unit(place, stated, column)

    def _by_names(self, column: Column, is_published: bool) -> list[Match]:
        found: dict[int, Match] = {}
        for key in _keys(column) if self._by_name else ():
            for place, heading in self._by_name.get(key, ()):
                own = self._by_heading(place, heading, column)
                if own.sureness > found.get(place, Match(place, Sureness.NONE)).sureness:
                    found[place] = own
        if is_published and self.called("x"):
            for place in {*self.called("y"), *self.called("z")} & found.keys():
                if not found[place].unit:
                    found[place] = found[place]._replace(
                        sureness=Sureness.UNCLEAR, is_coordinate=True
                    )
        return sorted(found.values())

    def _by_heading(self, place: int, heading: Heading, column: Column) -> Match:
        header = self.source.names[place]
        if heading.rest is None:
            return self._with_unit(place, None, column)
        # "V 2s" is the error of V, but "Liquid limit (%)" is no limit of a liquid.
        owner = self._owners.get(place)
        if owner and (owner == heading.name or not heading.states_unit):
            return Match(place, Sureness.NONE)
        if column.unit:
            is_unit_meant = heading_converts(heading, column.unit, column.equivalents)
            is_unit_meant |= _is_meant_as_unit(heading, header)
        else:
            is_unit_meant = heading.states_unit or bool(
                heading.is_bracketed and parsed(heading.rest)
            )
        if not is_unit_meant:
            return Match(place, Sureness.NEAR)
        found = self._with_unit(place, heading.rest, column)
        # One letter stands for many things: P (kbar) is no phosphorus.
        is_other = found.sureness is Sureness.UNSUITED and len(heading.name) == 1
        return found._replace(sureness=Sureness.NEAR) if is_other else found

    @cached_property
    def _owners(self) -> dict[int, str]:
        return {each.place: name for name, own in self.companions.items() for each in own}

    def _in_other_units(self, column: Column, is_published: bool) -> list[Match]:
        """Match depth (m) to depth (cm). A bare depth might be in anything, so it is no match."""
        for heading in headings(column.name):
            if not (heading.rest and heading.name in self._by_name and is_unit(heading.rest)):
                continue
            bare = replace(column, name=heading.name, unit=column.unit or heading.rest, aliases=())
            # So might a bare "mag", where the name says Vega.
            vague = ("", "mag") if is_published else ("",)
            found = [each for each in self._by_names(bare, False) if (each.unit or "") not in vague]
            if not heading.states_unit:  # mag_g is not in grams, unless the other plainly is a mass
                sure = (each for each in found if each.sureness is Sureness.SURE)
                found = [each for each in sure if len(each.unit or "") > 1]
            if found:
                return found
        return []

    def _with_unit(self, place: int, in_header: str | None, column: Column) -> Match:
        source, wanted, rival = self.source, column.unit, None
        unit = source.told_units.get(place)
        if not unit:
            unit = source.unit(place) or in_header
            if unit and in_header and are_same(unit, in_header):
                unit = max(unit, in_header, key=lambda each: len(spelled_plainly(each)))  # mag(AB)
            elif unit and in_header and _disagree(unit, in_header, column):
                rival = in_header
        if not (unit and wanted) or conversion(unit, wanted, column.equivalents):
            return Match(place, Sureness.SURE, unit, wanted, rival)
        # A header may have lost the case of its unit, or its slash.
        for known in (wanted, *column.other_units, *dict(column.equivalents)):
            if _letters(unit) == _letters(known) and not is_unit(unit):
                return Match(place, Sureness.SURE, known, wanted, rival)
        is_known = is_unit(unit) or parsed(unit) is not None
        return Match(place, Sureness.UNSUITED if is_known else Sureness.UNCLEAR, unit, wanted)


def also_in(found: Match, unit: str, column: Column) -> Match:
    """Take in a unit that a column's cells state, or that stands beside each of them."""
    if found.unit:
        return found if conversion(unit, found.unit) == SAME else found._replace(rival_unit=unit)
    fits = not found.wanted or conversion(unit, found.wanted, column.equivalents)
    return found._replace(unit=unit, sureness=found.sureness if fits else Sureness.UNSUITED)


def _disagree(stated: str, in_header: str, column: Column) -> bool:
    """A header's unit of another kind altogether, such as the g of "flux (g)", is no unit."""
    if formula := conversion(in_header, stated):
        return formula != SAME
    wanted = column.unit
    return bool(
        wanted and all(conversion(u, wanted, column.equivalents) for u in (stated, in_header))
    )


def _letters(unit: str) -> str:
    return "".join(filter(str.isalnum, unit.casefold().replace("μ", "u"))) or unit


def _is_meant_as_unit(heading: Heading, header: str) -> bool:
    """Whether what follows a name is written as a unit, known or not. "coarse %" is not."""
    if not heading.rest or heading.rest.isdigit():
        return False
    if heading.is_bracketed or heading.states_unit:
        return True
    return looks_like_unit(heading.rest) and not is_unit(heading.rest) and not unit_heading(header)


@lru_cache(maxsize=1024)
def _keys(column: Column) -> tuple[str, ...]:
    """A header may have two of its names, as "LL (liquid limit)" does."""
    name, aliases = name_key(column.name), list(map(name_key, column.aliases))
    pairs = (key for alias in aliases if alias != name for key in (name + alias, alias + name))
    return tuple(dict.fromkeys([name, *aliases, *pairs]))
