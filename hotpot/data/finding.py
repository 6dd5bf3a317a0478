"""Which of a plane's quantities a table can give, to judge by its headers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from hotpot.data.doubts import MissingColumns
from hotpot.data.matching import Match, Sureness, header_index
from hotpot.data.sources import Source
from hotpot.rules import Plane
from hotpot.rules.conditions import is_helper
from hotpot.rules.formulas import keeps_unit
from hotpot.rules.names import Feature, parse_feature, quantities_in, word_test
from hotpot.rules.plane import ABSENT, as_formula
from hotpot.tables.questions import Answer
from hotpot_core import Column
from hotpot_core.errors import listed

#: How many formulas deep a column is looked for.
_DEEPEST = 4

#: The quantities that are being worked out, from the outermost in. None may come from itself.
Above = tuple[str, ...]


class Finder:
    def __init__(self, source: Source, plane: Plane) -> None:
        self.source, self.index, self.pointed = source, header_index(source), plane.pointed
        self.shown = plane
        #: By its own names, and as this table has it.
        self.plane, self.meanings = plane.own, plane.own.meanings
        self._sureness: dict[tuple[str, Above], Sureness] = {}
        self._matches: dict[str, list[Match]] = {}
        self._take_features_that_are_held()

    def _take_features_that_are_held(self) -> None:
        """A table may have a formula's result as a column. That cannot be recalculated."""
        plane = self.plane
        held = {text for text in plane.formulas if text in self.pointed}
        named = set(filter(self.source.has, plane.formulas))
        if named and (held or not self.meanings.is_preparing or self.lacking()):
            held |= named
        if not held:
            return
        units = {}
        for text in held:
            formula = parse_feature(text)
            own = {self.meanings.of(name).unit for name in formula.columns}
            units[text] = own.pop() if keeps_unit(formula) and len(own) == 1 else None
        self.meanings = replace(self.meanings.with_units(units), whole=None)
        self.plane = replace(plane, formulas=plane.formulas - held, meanings=self.meanings)
        self._sureness.clear()

    # One quantity's own column

    def text_for(self, name: str) -> str | None:
        """Return what the user has called a quantity; None for a diagram's own name."""
        text = self.pointed.get(name)
        if text == ABSENT and not self.source.has(text):
            return None
        return text or (None if name in self.meanings.published else name)

    def is_absent(self, name: str) -> bool:
        return self.pointed.get(name) == ABSENT and not self.source.has(ABSENT)

    def matches(self, name: str) -> list[Match]:
        if name not in self._matches:
            self._matches[name] = self._own_matches(name)
        return self._matches[name]

    def _own_matches(self, name: str) -> list[Match]:
        column, text = self.meanings.of(name), self.text_for(name)
        if self.is_absent(name) or (is_helper(name) and name in self.meanings.published):
            return []
        if name in self.pointed:
            assert text
            # A header such as "LL (liquid limit)" has another name in its brackets, and no unit.
            is_header = self.source.has(text)
            aliases = (name, *column.aliases) if is_header else ()
            return self.index.matches(replace(column, name=text, aliases=aliases), False)
        found = self.index.matches(column, text is None)
        if name in (*self.plane.columns, *self.meanings.members):
            return found
        # Such as Ti, if the user says that the table's Ti is the diagram's TiO2.
        return [each for each in found if self.source.names[each.place] not in self._taken_headers]

    @cached_property
    def _taken_headers(self) -> set[str]:
        source = self.source
        return {
            source.names[source.place(text)] for text in self.pointed.values() if source.has(text)
        }

    def told_formula(self, name: str) -> Feature | None:
        """Return the formula of the table's columns that a user gave in place of a header."""
        text = self.text_for(name)
        formula = as_formula(text) if text and not self.source.has(text) else None
        if not (text and formula) or formula.columns == (text,):
            return None
        # CA-125 is not CA less 125.
        is_meant = len(formula.columns) > 1 or set(text) & set(" */+(^`") or text.startswith("-")
        each = (self.index.matches(Column(own), False) for own in formula.columns)
        are_found = all(found and found[0].sureness is Sureness.SURE for found in each)
        return formula if is_meant and are_found else None

    def own_sureness(self, name: str) -> Sureness:
        found = self.unclaimed(name)
        sureness = found[0].sureness if found else Sureness.NONE
        return Sureness.SURE if sureness < Sureness.SURE and self.told_formula(name) else sureness

    def unclaimed(self, name: str) -> list[Match]:
        """Leave out a doubtful match that is surely another quantity, as FeO (t) is FeOT."""
        found = self.matches(name)
        if not found or found[0].sureness is Sureness.SURE or name in self.pointed:
            return found
        return [each for each in found if each.place not in self._claimed]

    @cached_property
    def _claimed(self) -> set[int]:
        every = (each for column in self.meanings.columns for each in self.matches(column.name))
        return {each.place for each in every if each.sureness is Sureness.SURE}

    # With its formulas

    def formulas(self, name: str, above: Above) -> Iterator[tuple[str, Sureness]]:
        """Yield each formula for a quantity, with how surely the table has its columns."""
        # A column that the user points to and that is not there is a mistake, not a gap.
        is_lost = name in self.pointed and self.own_sureness(name) < Sureness.SURE
        if (is_lost and not self.is_absent(name)) or len(above) >= _DEEPEST:
            return
        for text in self.meanings.of(name).formulas:
            names = parse_feature(text).columns
            yield text, min(self.sureness(each, (*above, name)) for each in names)

    def sureness(self, name: str, above: Above = ()) -> Sureness:
        if name in above:
            return Sureness.NONE
        if test := word_test(name):  # only the table's own column has words
            found = self.unclaimed(test[0])
            return Sureness.SURE if found and found[0].sureness > Sureness.NEAR else Sureness.NONE
        if (name, above) not in self._sureness:
            best = self.own_sureness(name)
            if best < Sureness.SURE:
                best = max([best, *(each for _, each in self.formulas(name, above))])
            self._sureness[name, above] = best
        return self._sureness[name, above]

    def near_misses(self, name: str, above: Above = ()) -> list[tuple[str, Match]]:
        """Return the columns that could give a quantity, each with what it would then be."""
        if self.sureness(name, above) is not Sureness.NEAR:
            return []
        found = [(name, each) for each in self.unclaimed(name)]
        for text, sureness in self.formulas(name, above):
            for each in quantities_in(text) if sureness is Sureness.NEAR else ():
                found += self.near_misses(each, (*above, name))
        return list(dict.fromkeys(found))

    # The whole plane

    def lacking(self, least: Sureness = Sureness.UNSUITED) -> list[str]:
        lacking = [name for name in self.plane.columns if self.sureness(name) < least]
        if (whole := self.meanings.whole) and whole.may_lack_one:
            absent = [name for name in whole.parts if self.sureness(name) < least]
            return [name for name in lacking if absent != [name]]
        return lacking

    def places(self) -> list[int]:
        """Return the places of those of the plane's columns that the table holds as they are."""
        each = map(self.matches, self.plane.columns)
        return [own[0].place for own in each if len(own) == 1 and own[0].sureness > Sureness.NEAR]

    def what_is_lacking(self) -> MissingColumns:
        lacking, plane = self.lacking(), self.plane
        texts = [self.text_for(name) or name for name in lacking]
        # A name that is spelled nearly alike, as SO2 is to SiO2, is another quantity.
        sentences = [self.source.lacks(*texts, guesses=self.text_for(lacking[0]) is not None)]
        for name in filter(plane.covariate_names.__contains__, lacking):
            sentences.append(f"The rule's edges move with the covariate {name!r}.")
        near: dict[str, list[str]] = {}
        for name in lacking:
            for quantity, found in self.near_misses(name):
                near.setdefault(quantity, []).append(self.source.names[found.place])
        sentences += [f"{listed(own, 3)} may be {name}, or not." for name, own in near.items()]
        if formulas := [text for text in plane.features if text in plane.formulas]:
            held = " and ".join(formulas)
            sentences.append(f"If the table holds {held} already, that may be named as a column.")
        answers = [Answer("columns", dict.fromkeys(lacking, "NAME"), "say which is meant", True)]
        if near and all(map(self.near_misses, lacking)) and max(map(len, near.values())) == 1:
            meant = {name: own[0] for name, own in near.items()}
            answers.insert(0, Answer("columns", meant, f"take {listed(list(meant.values()))}"))
        return MissingColumns(" ".join(sentences), *answers, names=lacking)
