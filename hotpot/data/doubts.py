"""The questions about a table's columns and their units. All are gathered, and asked at once."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hotpot.data.matching import Match, Sureness
from hotpot.data.preparing import impossible
from hotpot.data.recipes import Worked, own_column
from hotpot.data.row_units import RowUnits
from hotpot.data.sources import Source
from hotpot.rules.formulas import converted, evaluated
from hotpot.rules.names import parse_feature, quoted
from hotpot.rules.plane import ABSENT
from hotpot.tables.questions import Answer, Doubts, Question
from hotpot.units.conversions import SAME, applied, conversion, is_logarithmic
from hotpot.units.vocabulary import ANY, PURE, is_unit
from hotpot_core import Column
from hotpot_core.arrays import Floats
from hotpot_core.errors import listed

#: A few odd samples do not put a column's unit in doubt, if this share of it is usual.
_ENOUGH_USUAL = 0.75
_LOGARITHM = re.compile(r"(?<![A-Za-z])(?:(?i:log|lg|dex)(?![A-Za-z])|(?:[Ll]og|lg)[A-Z])")


class UnitDoubt(NamedTuple):
    header: str
    #: With {} for the header, or for several that have the same doubt.
    problem: str
    #: The units that it may be in, the likeliest first.
    choices: tuple[str, ...]
    others: tuple[Answer, ...] = ()
    #: Whether it is doubted only because another column is. Its answer may well be another.
    follows_another: bool = False


class ColumnDoubts(Doubts):
    """Columns that may be in the same units are asked about together, so one answer serves."""

    def __init__(self) -> None:
        super().__init__()
        self.of_units: dict[str, UnitDoubt] = {}

    def add_unit(self, doubt: UnitDoubt | None) -> None:
        if doubt:
            self.of_units.setdefault(doubt.header, doubt)

    def take_in(self, others: "ColumnDoubts") -> None:
        for question in others.questions:
            self.add(question)
        for doubt in others.of_units.values():
            self.add_unit(doubt)

    @property
    def are_any(self) -> bool:
        return bool(self.questions or self.of_units)

    def ask(self) -> None:
        groups: dict[tuple[tuple[str, ...], bool], list[UnitDoubt]] = {}
        for doubt in self.of_units.values():
            groups.setdefault((doubt.choices, doubt.follows_another), []).append(doubt)
        for (choices, _), doubts in groups.items():
            self.add(_as_question(choices, doubts))
        super().ask()


def _as_question(choices: Sequence[str], doubts: list[UnitDoubt]) -> Question:
    by_problem: dict[str, list[str]] = {}
    for doubt in doubts:
        by_problem.setdefault(doubt.problem, []).append(doubt.header)
    sentences = (
        problem.replace("{}", f"{'Column' if len(own) == 1 else 'Each of'} {listed(own, 40)}", 1)
        for problem, own in by_problem.items()
    )
    headers, them = [each.header for each in doubts], "it" if len(doubts) == 1 else "them"
    answers = [
        Answer("units", dict.fromkeys(headers, unit), f"take {them} {_in_words(unit)}")
        for unit in choices
    ]
    if choices != (PURE,):
        answers.append(Answer("units", dict.fromkeys(headers, "UNIT"), "name another unit", True))
    others = doubts[0].others if len(doubts) == 1 else ()
    return Question(" ".join(sentences), *answers, *others)


def _in_words(unit: str) -> str:
    return {PURE: "as plain numbers", "fraction": "as a fraction"}.get(unit, f"in {unit}")


def _own_unit(column: Column) -> str:
    return PURE if column.unit in (None, ANY) else str(column.unit)


def _another_column(column: Column) -> tuple[Answer, ...]:
    return (Answer("columns", {column.name: "NAME"}, "take another column", True),)


def _no_such_column(name: str) -> Answer:
    return Answer("columns", {name: ABSENT}, f"say that the table has no {name}")


def unconvertible(source: Source, found: Match, column: Column, is_published: bool) -> UnitDoubt:
    header, unit, wanted = source.names[found.place], found.unit, found.wanted
    if found.sureness is Sureness.UNCLEAR:
        problem = f"{{}} is in {unit!r}, which is no unit that hotpot knows."
    elif wanted == PURE:
        problem = f"{{}} is in {unit}, but {column.name} is a pure number, and so another quantity."
    elif wanted == ANY:
        problem = f"{{}} is in {unit}, but {column.name} must be in a linear unit, or in dex."
    else:
        whose = f"{column.name} is" if is_published else "the model's is"
        problem = f"{{}} is in {unit}, but {whose} in {wanted}, to which that does not convert."
    own = PURE if wanted in (None, ANY) else str(wanted)
    choices = dict.fromkeys([own, *column.other_units, *dict(column.equivalents)])
    others = _another_column(column) + ((_no_such_column(column.name),) if is_published else ())
    return UnitDoubt(header, problem, tuple(choices), others)


def two_units(source: Source, found: Match) -> UnitDoubt:
    assert found.unit
    assert found.rival_unit
    problem = f"{{}} is given two units, {found.rival_unit} and {found.unit}."
    return UnitDoubt(source.names[found.place], problem, (found.unit, found.rival_unit))


def unit_nearby(source: Source, place: int, column: Column) -> UnitDoubt | None:
    """For a column that states no unit, ask about one in a title, a merged cell, or a later row."""
    if not column.unit:
        return None
    header, equivalents = source.names[place], column.equivalents
    # A pure number may well stand under a title that is for its neighbours.
    nearby = (each for each in source.possible_units(place) if each.is_own or column.unit != PURE)
    texts = [(f"line {each.line} has", each.text) for each in nearby]
    texts += [
        ("one of its cells is", text) for text, _ in source.numbers(place).unread if is_unit(text)
    ]
    formulas = [conversion(text, column.unit, equivalents) for _, text in texts]
    if SAME in formulas:
        return None
    for (where, text), formula in zip(texts, formulas, strict=True):
        if formula or not is_unit(text) or column.unit == PURE:
            problem = f"{{}} states no unit, but {where} {text!r}, which may be meant for it."
            choices = (text, _own_unit(column)) if formula else (_own_unit(column),)
            return UnitDoubt(header, problem, choices)
    return None


def unit_in_column(header: str, given: RowUnits, column: Column) -> UnitDoubt | None:
    [unit] = given.units
    if conversion(unit, _own_unit(column), column.equivalents) == SAME:
        return None
    problem = f"{{}} states no unit, but column {given.header!r} has {unit!r}."
    return UnitDoubt(header, problem, (unit, _own_unit(column)))


def logarithm_in_name(header: str, found: Match, column: Column) -> UnitDoubt | None:
    """Ask about such as logNII, if it has been pointed to for a quantity that is no logarithm."""
    if not column.unit or is_logarithmic(column.unit) or is_logarithmic(found.unit):
        return None
    if not _LOGARITHM.search(header) or _LOGARITHM.search(column.name):
        return None
    unit = found.unit or _own_unit(column)
    problem = f"{{}} is named as a logarithm, but {column.name} is not one."
    return UnitDoubt(header, problem, ("dex" if unit == PURE else f"dex({unit})", unit))


def unlike_its_like(header: str, like: str, unit: str, column: Column) -> UnitDoubt:
    problem = f"{{}} states no unit, though {like!r} is in {unit}."
    own = () if column.unit in (None, ANY) else (str(column.unit),)
    return UnitDoubt(header, problem, (unit, *own))


def unusual_values(header: str, values: Floats, column: Column) -> UnitDoubt | None:
    """For a column that states no unit, ask if its values suit another better."""
    if not (column.usual and column.unit):
        return None
    own, counts = _usual_count(values, column), {}
    if own >= _ENOUGH_USUAL * np.count_nonzero(values > 0):
        return None
    for unit, numbers in _in_other_units(values, column):
        if (count := _usual_count(numbers, column)) > own:
            counts[unit] = count
    if not counts:
        return None
    suited = sorted(counts, key=lambda unit: -counts[unit])
    problem = f"{{}} states no unit, and its values suit {suited[0]} better than {column.unit}."
    return UnitDoubt(header, problem, (*suited, column.unit))


def _usual_count(values: Floats, column: Column) -> int:
    low, high = column.usual
    return int(np.count_nonzero((low <= values) & (values <= high)))


def _in_other_units(values: Floats, column: Column) -> Iterator[tuple[str, Floats]]:
    for unit in column.other_units:
        if formula := conversion(unit, column.unit or unit, column.equivalents):
            yield unit, converted(values, formula)


def impossible_values(
    header: str, found: Match, as_read: Floats, values: Floats, column: Column, made: str | None
) -> UnitDoubt | None:
    """Ask if most values are impossible. ``made`` is any quantity that is worked out from it.

    No unit would mend a value of zero or less, which is a code or a limit of detection.
    """
    if not impossible(values, column):
        return None

    def lost(numbers: Floats) -> int:
        faults = impossible(numbers[as_read > 0], column)
        return int(np.any([fault.rows for fault in faults], axis=0).sum()) if faults else 0

    if (count := lost(values)) <= max(1, (given := np.count_nonzero(as_read > 0)) / 2):
        return None
    own = _own_unit(column)
    mending = [unit for unit, numbers in _in_other_units(as_read, column) if lost(numbers) < count]
    how = f"is in {found.unit}" if found.unit else f"was taken to be in {own}"
    if own == PURE:
        how = "was taken as it stands"
    problem = (
        f"{{}} {how}, but then {count:,} of its {given:,} values are impossible for "
        f"{column.name}, with a median of {np.median(as_read[as_read > 0]):g}."
    )
    itself = (Answer("columns", {made: header}, f"take it as {made} itself"),) if made else ()
    return UnitDoubt(header, problem, (*mending, own), itself + _another_column(column))


def factor_without_conversion(worked: Worked, column: Column) -> Question | None:
    """A user's formula is taken to give the quantity's unit. Ask if it plainly does not."""
    read = [own for own in map(own_column, worked.inputs) if own and own.unit]
    if column.unit in (None, ANY) or len({own.unit for own in read}) != 1:
        return None
    unit, wanted = str(read[0].unit), str(column.unit)
    if (change := conversion(unit, wanted, column.equivalents)) in (None, SAME):
        return None
    ten = np.array([10.0])
    made = np.abs(evaluated(parse_feature(worked.text), [ten] * len(worked.inputs)))
    with np.errstate(all="ignore"):
        to_own, to_wanted = np.abs(np.log([made / ten, made / converted(ten, str(change))]))
    if not to_own < to_wanted:
        return None
    return Question(
        f"{worked.text} seems to be in {unit}, like its columns, but {column.name} is in {wanted}.",
        Answer("columns", {column.name: applied(str(change), worked.text)}, "convert it"),
        Answer("units", {own.header: wanted for own in read}, "take it as it stands"),
    )


def opposite_sign(header: str, values: Floats, column: Column) -> Question | None:
    if not (column.either_sign and column.usual):
        return None
    if _usual_count(-values, column) <= _usual_count(values, column):
        return None
    return Question(
        f"Column {header!r} seems to have the opposite sign to {column.name}, which is usually "
        f"from {column.usual[0]:g} to {column.usual[1]:g}.",
        Answer("columns", {column.name: f"-{quoted(header)}"}, "reverse its sign"),
        Answer("columns", {column.name: f"+{quoted(header)}"}, "take it as it stands"),
    )


def which_column(source: Source, found: Sequence[Match], name: str) -> Question:
    headers = [source.names[each.place] for each in found]
    for header in headers:
        source.place(header)  # which refuses a name that several columns have
    answers = [Answer("columns", {name: each}, f"take {each!r}") for each in headers]
    if found[0].is_coordinate:
        problem = (
            f"Column {headers[0]!r} stands beside one called x, so it may be a map's coordinate."
        )
    elif found[0].sureness is Sureness.SURE:
        return Question(f"More than one column could be {name}: {listed(headers)}.", *answers)
    else:
        problem = f"No column is plainly {name}, but {listed(headers, 5)} may be."
    return Question(problem, *answers[:20], _no_such_column(name))


class MissingColumns(Question):
    """A table lacks what a model reads."""

    def __init__(self, problem: str, *answers: Answer, names: Sequence[str] = ()) -> None:
        super().__init__(problem, *answers)
        #: The model's columns that were not found, if the user could point to them.
        self.names = names
