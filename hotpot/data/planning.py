"""Settle how a table gives each of a plane's quantities, and gather every doubt on the way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from hotpot.data import doubts
from hotpot.data.covariates import coded, require_numbers
from hotpot.data.errors import Erring, ErrorColumn, finds_the_rest, found_error, given_error
from hotpot.data.finding import Above, Finder
from hotpot.data.like_units import LikeUnits
from hotpot.data.matching import Match, Sureness, also_in, match
from hotpot.data.measurements import measure
from hotpot.data.preparing import Preparer
from hotpot.data.recipes import (
    Condition,
    Conditions,
    Converted,
    HasClass,
    Measured,
    Parts,
    Plan,
    Recalculated,
    Recipe,
    Way,
    Worked,
    own_column,
)
from hotpot.data.row_units import RowUnits, in_each_unit, in_one_unit, row_units
from hotpot.data.sources import Source
from hotpot.data.wholes import can_close, conventions
from hotpot.data.words import as_word
from hotpot.rules import Plane
from hotpot.rules.conditions import TOTAL, parse_test
from hotpot.rules.formulas import converted, is_an_average, is_weighted_sum, keeps_unit
from hotpot.rules.meanings import require_distinct
from hotpot.rules.names import (
    Feature,
    added_in,
    parse_feature,
    quantities_in,
    word_test,
)
from hotpot.rules.pointing import own_pointing, with_columns
from hotpot.tables.questions import Question
from hotpot.units.conversions import SAME, conversion, linear_unit
from hotpot.units.vocabulary import ANY
from hotpot_core import Column, InputError
from hotpot_core.arrays import Bools, Floats, Pair


class TableReader:
    """One job's reading of a table. Whatever its rules have in common is done once."""

    def __init__(
        self, source: Source, errors: Mapping[str, Any] | None = None, for_new_rows: bool = False
    ) -> None:
        """``errors`` have been checked. ``for_new_rows`` plans ways that no row needs as yet."""
        self.source, self.errors, self.for_new_rows = source, errors or {}, for_new_rows
        self.preparer, self.doubts = Preparer(), doubts.ColumnDoubts()
        self._plans: dict[Any, Plan | None] = {}
        source.told_units  # noqa: B018  (which refuses a unit for no column)

    def consider(self, plane: Plane, usual: Sequence[Pair] = ()) -> None:
        """Plan a plane, and keep any questions for later. ``usual`` are its coordinates' ranges."""
        if (plane, tuple(usual)) not in self._plans:
            self._plans[plane, tuple(usual)] = _Planner(self, plane, usual).plan()

    def plan(self, plane: Plane, usual: Sequence[Pair] = ()) -> Plan:
        self.consider(plane, usual)
        self.doubts.ask()
        plan = self._plans[plane, tuple(usual)]
        assert plan
        return plan

    def planned(self, plane: Plane) -> Plan | None:
        """Return None if the table lacks its columns, or a question must be answered first."""
        if (plane, ()) not in self._plans and Finder(self.source, plane).lacking():
            return None
        self.consider(plane)
        return self._plans[plane, ()]

    def totals(self, plan: Plan) -> dict[str, Floats]:
        """Return each row's total, if the plan recalculates any row."""
        if (
            not plan.parts
            or np.isnan(sums := self.preparer.values(Recalculated(plan.parts, TOTAL)).numbers).all()
        ):
            return {}
        return {TOTAL: sums}

    @property
    def count(self) -> int:
        return self.source.count


class _Planner:
    def __init__(self, reader: TableReader, plane: Plane, usual: Sequence[Pair]) -> None:
        self.reader, self.source, self.doubts = reader, reader.source, reader.doubts
        self.finder = Finder(reader.source, plane)
        self.plane, self.meanings = self.finder.plane, self.finder.meanings
        self.like = LikeUnits(self.source, self.meanings, self.doubts)
        is_plain = self.plane.is_plain and usual
        self.usual = dict(zip(self.plane.features, usual, strict=True)) if is_plain else {}
        self._recipes: dict[tuple[str, Above], Recipe | None] = {}
        self._given: dict[tuple[str, Above], Bools] = {}
        #: The column that each quantity has been read from.
        self._headers: dict[str, str] = {}

    def plan(self) -> Plan | None:
        """Return None if a question must be answered first."""
        plane, finder, whole = self.plane, self.finder, self.meanings.whole
        if finder.lacking():
            raise finder.what_is_lacking()
        members = self._members()
        present = [
            name for name in dict.fromkeys([*plane.columns, *members]) if self._is_there(name)
        ]
        found = {name: self._way_to(name, ()) for name in present}
        ways = {name: way for name, way in found.items() if way}
        for name in whole.minor if whole else ():
            # With no value it would count as nothing. One that is too large must spoil the sum.
            if isinstance(way := ways.get(name), Recipe):
                ways[name] = replace(way, column=replace(way.column, at_most=None))
        require_distinct(self._headers, self._headers.values())
        self.like.ask_of(list(ways.values()))
        plan = Plan(
            plane,
            self.like.in_one_unit(ways, plane.added, plane.combined)
            if len(ways) == len(found)
            else {},
        )
        if whole and plan.ways:
            own = {name: plan.ways[name] for name in members if name in ways}
            given = {name: self.reader.preparer.values(way) for name, way in own.items()}
            if given:
                plan = replace(
                    plan, parts=Parts(whole, tuple(own.items()), *conventions(whole, given))
                )
        plan = self._with_conditions(plan)
        return plan if len(ways) == len(found) else None

    # Conditions

    def _with_conditions(self, plan: Plan) -> Plan:
        meanings, related = self.meanings, {}
        for name, rule in meanings.related:
            plane = with_columns(rule.plane, own_pointing(rule.plane, self.finder.pointed))
            if own := self.reader.planned(plane):
                related[name] = own
        plan = replace(plan, related=tuple(related.items()))

        def planned(texts: Iterable[tuple[str, str]]) -> Conditions:
            return tuple((words, self._condition(text, plan)) for words, text in texts)

        return replace(
            plan,
            excludes=planned(meanings.excludes),
            unplaced=planned(meanings.unplaced),
            steps=planned(meanings.steps),
            cautions=tuple((why, self._unasked(text, plan)) for why, text in meanings.cautions),
        )

    def _condition(self, text: str, plan: Plan) -> Condition:
        names = parse_test(text).columns
        return Condition(text, tuple(self._input(name, plan) for name in names))

    def _input(self, name: str, plan: Plan) -> Way | HasClass | None:
        diagram, word = word_test(name) or ("", "")
        if rule := dict(self.meanings.related).get(diagram):
            own = dict(plan.related).get(diagram)
            code = list(map(str, rule.classes.tolist())).index(word)
            return HasClass(diagram, rule, own, code) if own else None
        if way := plan.way_to(name):
            return way
        # A near miss is not asked about: the notes say what was not tested, and for lack of what.
        if (name == TOTAL and self.meanings.whole) or not self._is_there(name):
            return None
        return self._way_to(name, ())

    def _unasked(self, text: str, plan: Plan) -> Condition:
        """A mere caution stops no job. If its columns are in doubt, it is said to be untested."""
        asked, self.doubts = self.doubts, doubts.ColumnDoubts()
        known, self.like.doubts = dict(self._recipes), self.doubts
        try:
            found = self._condition(text, plan)
            if not self.doubts.are_any:
                return found
            self._recipes = known
            return replace(found, inputs=tuple(map(plan.way_to, parse_test(text).columns)))
        finally:
            self.doubts = self.like.doubts = asked

    # What is wanted

    def _is_there(self, name: str) -> bool:
        return self.finder.sureness(name) > Sureness.NEAR

    def _can_have(self, names: Sequence[str], may_lack: int = 0) -> bool:
        """If a near miss is all that is in the way of a step, it is asked about."""
        absent = [name for name in names if not self._is_there(name)]
        near = {name: self._near_misses(name, ()) for name in absent}
        if sum(not found for found in near.values()) <= may_lack:
            self._ask_of(each for found in near.values() for each in found)
        return len(absent) <= may_lack

    def _near_misses(self, name: str, above: Above) -> list[tuple[str, Match]]:
        """One letter starts too many headers, such as "P value", to ask about each."""
        return [each for each in self.finder.near_misses(name, above) if len(each[0]) > 1]

    def _ask_of(self, near_misses: Iterable[tuple[str, Match]]) -> None:
        by_name: dict[str, list[Match]] = {}
        for name, found in near_misses:
            by_name.setdefault(name, []).append(found)
        for name, own in by_name.items():
            self.doubts.add(doubts.which_column(self.source, own, name))

    def _members(self) -> list[str]:
        """Return those members of the whole, and of what is outside it, that are to be read."""
        if not (whole := self.meanings.whole):
            return []
        self._can_have(whole.parts, may_lack=int(whole.may_lack_one))
        if not can_close(whole, [name for name in whole.parts if not self._is_there(name)]):
            return [name for name in self.meanings.members if name in self.plane.columns]
        return [*whole.parts, *(n for n in (*whole.minor, *whole.outside) if self._can_have([n]))]

    # The ways to a quantity

    def _way_to(self, name: str, above: Above) -> Way | None:
        """Return None if a question is in the way."""
        if test := word_test(name):
            return self._has_word(name, *test)
        if (name, above) not in self._recipes:
            self._recipes[name, above] = None
            with self.doubts.noted():
                self._recipes[name, above] = self._recipe(name, above)
        return self._recipes[name, above]

    def _recipe(self, name: str, above: Above) -> Recipe | None:
        column, ways, passed = self.meanings.of(name), list[Way](), list[tuple[str, Match]]()
        if has_own := self.finder.own_sureness(name) > Sureness.NEAR:
            if not (own := self._own(column, above)):
                return None
            ways.append(own)
        for text, sureness in self.finder.formulas(name, above):
            inside = (*above, name)
            if sureness is Sureness.NEAR and not has_own:
                passed += [e for n in quantities_in(text) for e in self._near_misses(n, inside)]
            if sureness <= Sureness.NEAR:
                continue
            # It is read, and asked about, only if it could fill a gap.
            if ways and not self.reader.for_new_rows:
                so_far = self.reader.preparer.values(Recipe(column, tuple(ways), has_own))
                if not (is_gap := np.isnan(so_far.numbers)).any():
                    break
                if not self._where_all_given(quantities_in(text), inside, is_gap).any():
                    continue
            self._ask_of(passed)
            if not (worked := self._worked(text, inside)):
                return None
            ways.append(self.like.as_the_first(name, worked, ways, column))
        return Recipe(column, tuple(ways), has_own)

    def _where_all_given(self, names: Iterable[str], above: Above, among: Bools) -> Bools:
        return reduce(
            np.logical_and, (self._where_given(n, above, len(among)) for n in names), among
        )

    def _where_given(self, name: str, above: Above, count: int) -> Bools:
        """Return the rows in which any column that could give a quantity has a cell."""
        if (name, above) not in self._given:
            is_given = np.full(count, bool(self.finder.told_formula(name)))
            for found in self.finder.unclaimed(name):
                if found.sureness > Sureness.NEAR:
                    is_given |= _filled_rows(self.source, found.place, count)
            for text, sureness in self.finder.formulas(name, above):
                if sureness > Sureness.NEAR and not is_given.all():
                    is_given |= self._where_all_given(
                        quantities_in(text), (*above, name), ~is_given
                    )
            self._given[name, above] = is_given
        return self._given[name, above]

    def _worked(self, text: str, above: Above) -> Worked | None:
        formula = parse_feature(text)
        inputs = [self._way_to(name, above) for name in formula.columns]
        self.like.ask_of([way for way in inputs if way])
        return self._in_formula(text, formula, inputs) if all(inputs) else None

    def _in_formula(self, text: str, formula: Feature, ways: Sequence[Way | None]) -> Worked:
        """The result has a unit if the formula keeps that of its columns."""
        inputs = {name: way for name, way in zip(formula.columns, ways, strict=True) if way}
        inputs = self.like.in_one_unit(inputs, added_in(formula), [formula.columns])
        units = (way.unit for way in inputs.values() if way.unit and keeps_unit(formula))
        return Worked(text, tuple(inputs.values()), next(units, None))

    def _has_word(self, name: str, quantity: str, word: str) -> Measured | None:
        if len(found := self.finder.unclaimed(quantity)) > 1:
            self.doubts.add(doubts.which_column(self.source, found, quantity))
            return None
        place, meant = found[0].place, as_word(word)

        def tested() -> Measured:
            texts = self.source.texts(place)
            same = {text for text in set(texts) if as_word(text) == meant}
            holds = np.array([float(text in same) for text in texts])
            holds[self.source.is_left_out] = np.nan
            return Measured(quantity, place, self.source.names[place], None, holds, words=(word,))

        return self.reader.preparer.once((place, meant), tested)

    # A quantity's own column

    def _own(self, column: Column, above: Above) -> Way | None:
        name, found = column.name, self.finder.unclaimed(column.name)
        is_sure = bool(found) and found[0].sureness is Sureness.SURE
        if not is_sure and (formula := self.finder.told_formula(name)):
            return self._told(column, formula)
        if len(found) > 1 or found[0].is_coordinate:
            raise doubts.which_column(self.source, found, name)
        self._headers[name] = self.source.names[found[0].place]
        covariate = next((each for each in self.plane.covariates if each.name == name), None)
        if covariate and covariate.levels:
            if self._given_error(name, found[0].place) is not None:
                raise InputError(f"{name!r} holds words, which have no standard error.")
            return coded(self.source, covariate, found[0].place)
        if covariate:
            require_numbers(self.source, covariate, found[0].place)
        return self._read(column, found[0], above)

    def _told(self, column: Column, formula: Feature) -> Way | None:
        """A formula's factors are the user's own, so only such as a sum or a mean is converted."""
        text, inputs = self.finder.text_for(column.name) or "", list[Way | None]()
        least = column.signal_to_noise if is_weighted_sum(formula) else None
        for name in formula.columns:
            own = Column(name, signal_to_noise=least, above=0 if least else None)
            if is_an_average(formula):  # each column is then the quantity itself
                own = replace(column, name=name, aliases=(), formulas=(), either_sign=False)
            found = self.finder.index.matches(
                Column(name, own.unit, equivalents=own.equivalents), False
            )
            if len(found) > 1:
                raise doubts.which_column(self.source, found, name)
            inputs.append(self._read(own, found[0], ()))
        if not all(inputs):
            return None
        worked = self._in_formula(text, formula, inputs)
        if not (worked.unit and column.unit):
            if question := doubts.factor_without_conversion(worked, column):
                self.doubts.add(question)
            return worked
        if not (change := conversion(worked.unit, column.unit, column.equivalents)):
            stated = next(each for each in map(own_column, worked.inputs) if each and each.unit)
            unsuited = Match(stated.place, Sureness.UNSUITED, stated.unit, column.unit)
            self.doubts.add_unit(doubts.unconvertible(self.source, unsuited, column, False))
            return None
        return _in_unit(worked, change, column.name, column.unit)

    def _read(self, column: Column, found: Match, above: Above) -> Way | None:
        source, place = self.source, found.place
        is_published = column.name in self.meanings.published
        by_row = None if place in source.told_units else row_units(source, place, column)
        if by_row and (by_row.units[1:] or (by_row.is_own and self.reader.for_new_rows)):
            return self._read_by_row(column, found, by_row)
        if by_row and by_row.is_own:
            found = also_in(found, by_row.units[0], column)
        elif by_row and not found.unit:
            self.doubts.add_unit(doubts.unit_in_column(source.names[place], by_row, column))
        if source.numbers(place).is_percent and place not in source.told_units:
            found = also_in(found, "%", column)
        if found.sureness < Sureness.SURE:
            self.doubts.add_unit(doubts.unconvertible(source, found, column, is_published))
            return None
        if found.rival_unit:
            self.doubts.add_unit(doubts.two_units(source, found))
        change = SAME
        if found.unit and found.wanted:
            change = conversion(found.unit, found.wanted, column.equivalents) or SAME
        usual = self.usual.get(column.name, ()) if change == SAME else ()
        is_pointed = column.name in self.finder.pointed
        work = partial(self._measured, column, found, change, usual, above)
        measured, raised = self.reader.preparer.once((column, found, usual, is_pointed), work)
        self.doubts.take_in(raised)
        return _in_unit(measured, change, column.name, found.wanted)

    def _read_by_row(self, column: Column, found: Match, given: RowUnits) -> Way:
        unit = given.units[0] if found.wanted in (None, ANY) else str(found.wanted)
        found = found._replace(unit=unit)

        def read() -> Way:
            error = self._error(column, found, self.doubts)
            measured = measure(
                self.source, found, column, in_each_unit(error, given, column, unit), ()
            )
            return in_one_unit(measured, given, column, unit)

        return self.reader.preparer.once((column, found), read)

    def _measured(
        self, column: Column, found: Match, change: str, usual: Sequence[float], above: Above
    ) -> tuple[Measured, doubts.ColumnDoubts]:
        """The doubts are kept with the column, for each rule that needs it."""
        source, place, header = self.source, found.place, self.source.names[found.place]
        raised = doubts.ColumnDoubts()
        measured = measure(source, found, column, self._error(column, found, raised), usual)
        values = converted(measured.values, change)
        if question := doubts.opposite_sign(header, values, column):
            raised.add(question)
        if place in source.told_units:
            return measured, raised
        raised.add_unit(doubts.logarithm_in_name(header, found, column))
        if not found.unit:
            raised.add_unit(doubts.unit_nearby(source, place, column))
            raised.add_unit(doubts.unusual_values(header, values, column))
        made = above[-1] if above and above[-1] in self.plane.columns else None
        raised.add_unit(
            doubts.impossible_values(header, found, measured.values, values, column, made)
        )
        return measured, raised

    def _given_error(self, name: str, place: int) -> Any:
        """An error may go by the quantity's name, or by the table's."""
        errors = self.reader.errors
        keys = [
            each
            for each in errors
            if each == name or ((own := match(self.source, Column(each))) and own.place == place)
        ]
        if len(keys) > 1:
            raise InputError(f"{keys[0]!r} and {keys[1]!r} are the same column: give it one error.")
        return errors[keys[0]] if keys else None

    def _error(
        self, column: Column, found: Match, raised: doubts.ColumnDoubts
    ) -> ErrorColumn | None:
        unit = found.unit or (None if column.unit == ANY else column.unit)
        values, is_wanted = (
            self.source.numbers(found.place).values,
            finds_the_rest(self.reader.errors),
        )
        erring = Erring(column.name, values, unit, bool(found.unit))
        with raised.noted():  # so that any doubt of the column itself is found too
            if (given := self._given_error(column.name, found.place)) is not None:
                return given_error(self.source, given, erring)
            if is_wanted or column.signal_to_noise or column.limit_flags:
                return found_error(self.source, found.place, column, erring, is_wanted)
        return None


def _in_unit(way: Way, formula: str, name: str, wanted: str | None) -> Way:
    if formula == SAME or not (wanted and way.unit):
        return way
    return Converted(way, formula, name, linear_unit(way.unit) if wanted == ANY else wanted)


def _filled_rows(source: Source, place: int, count: int) -> Bools:
    try:
        cells = source.numbers(place)
    except Question:  # which is asked if the column turns out to be needed
        return np.ones(count, bool)
    is_filled = ~np.isnan(cells.values)
    for rows in (cells.limits.rows, *(rows for _, rows in cells.unread)):
        is_filled[rows] = True
    return np.asarray(is_filled)
