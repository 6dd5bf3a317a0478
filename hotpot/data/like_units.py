"""Columns that should be in one unit: convert those that say they are not, and ask of the rest."""

from collections.abc import Iterable, Sequence
from itertools import permutations

from hotpot.data.doubts import ColumnDoubts, UnitDoubt, unlike_its_like
from hotpot.data.recipes import Converted, Measured, Recipe, Way, own_column, parts_of
from hotpot.data.sources import Source
from hotpot.rules.meanings import Meanings
from hotpot.units.conversions import SAME, conversion
from hotpot.units.headers import unit_in
from hotpot.units.vocabulary import ANY
from hotpot_core import Column

#: The columns of each of some formulas.
Groups = Iterable[Sequence[str]]


class LikeUnits:
    def __init__(self, source: Source, meanings: Meanings, doubts: ColumnDoubts) -> None:
        self.source, self.meanings, self.doubts = source, meanings, doubts

    def ask_of(self, ways: Sequence[Way]) -> None:
        """Of quantities that have one unit, ask about any that is bare beside one in another."""
        pairs = [(way.column, own_column(way)) for way in ways if isinstance(way, Recipe)]
        read = [(column, own) for column, own in pairs if own and column.unit not in (None, ANY)]
        asked = dict(self.doubts.of_units)
        for (column, own), (other, like) in permutations(read, 2):
            is_bare = own.unit in (None, "mag") and own.place not in self.source.told_units
            if not is_bare or other.unit != column.unit:  # a mere mag may be AB or Vega
                continue
            change = like.unit and conversion(like.unit, str(column.unit), column.equivalents)
            if like.unit and change not in (None, SAME):
                self.doubts.add_unit(unlike_its_like(own.header, like.header, like.unit, column))
            elif like.header in asked and asked[like.header].choices[0] in column.other_units:
                # It would be asked about next, if that were the answer.
                problem, choices = "{} states no unit either.", asked[like.header].choices
                self.doubts.add_unit(UnitDoubt(own.header, problem, choices, follows_another=True))

    def in_one_unit(self, ways: dict[str, Way], added: Groups, combined: Groups) -> dict[str, Way]:
        """Put the columns of a formula whose unit is left open in that of the first of its kind.

        Those that are added, and amounts of which only ratios count, must all be of one kind.
        """
        ways = dict(ways)
        for groups, is_added in ((added, True), (combined, False)):
            for group in groups:
                names = [name for name in group if name in ways]
                alike = self._alike(names, [ways[name] for name in names], is_added)
                ways |= zip(names, alike, strict=True)
        return ways

    def _alike(self, names: Sequence[str], ways: Sequence[Way], is_added: bool) -> list[Way]:
        found: list[Way] = []
        alike: list[Way] = []
        for name, way in zip(names, ways, strict=True):
            own = self.meanings.of(name).unit
            # A name that has a unit in it stays in that unit.
            is_open = own == ANY or not (own or unit_in(name))
            must_agree = is_open and (is_added or own == ANY)
            if is_open and way.unit and (must_agree or not self.meanings.is_fitted):
                way = _as_the_first_of_its_kind(name, way, found)
            found.append(way)
            alike += [way] if must_agree else []
        self._require_one_unit(alike)
        return found

    def _require_one_unit(self, ways: list[Way]) -> None:
        first = next((way for way in ways if way.unit), None)
        if not (first and first.unit):
            return
        like = next(each for each in _columns_of(first) if each.unit)
        for way in ways:
            if not way.unit:
                for own in _columns_of(way):
                    doubt = unlike_its_like(
                        own.header, like.header, str(like.unit), Column(own.name)
                    )
                    self.doubts.add_unit(doubt)
            elif conversion(way.unit, first.unit) != SAME:
                own = next(each for each in _columns_of(way) if each.unit)
                problem = (
                    f"{{}} is in {own.unit}, which does not convert to the {like.unit} of "
                    f"{like.header!r}, with which it is combined."
                )
                self.doubts.add_unit(UnitDoubt(own.header, problem, (str(like.unit),)))

    def as_the_first(self, name: str, way: Way, earlier: Sequence[Way], column: Column) -> Way:
        """A further way to a quantity whose unit is left open must be in that of the first."""
        if not earlier or column.unit not in (None, ANY):
            return way
        way = _as_the_first_of_its_kind(name, way, earlier) if way.unit else way
        if column.unit == ANY:
            self._require_one_unit([earlier[0], way])
        return way


def _as_the_first_of_its_kind(name: str, way: Way, others: Sequence[Way]) -> Way:
    for other in others:
        if way.unit and other.unit and (formula := conversion(way.unit, other.unit)):
            return way if formula == SAME else Converted(way, formula, name, other.unit)
    return way


def _columns_of(way: Way) -> list[Measured]:
    return [part for part in parts_of(way) if isinstance(part, Measured)]
