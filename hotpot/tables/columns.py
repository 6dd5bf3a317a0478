"""Decide which columns are the features and which is the label, or ask."""

from collections.abc import Sequence

from hotpot.data import listed
from hotpot.tables.layout import Table
from hotpot.tables.values import holds_numbers, read_labels
from hotpot_core import InputError

_MOST_CLASSES = 12


def choose_columns(
    table: Table, features: Sequence[str] | None, label: str | None, reserved: list[int]
) -> tuple[list[int], int]:
    """Return the positions of the possible features, and that of the label."""
    is_auto = features is not None and list(features) == ["auto"]
    places = [] if is_auto else [table.place(name) for name in features or ()]
    told = [] if label is None else [table.place(label)]
    taken = [*places, *told, *reserved]
    if len(set(taken)) < len(taken):
        raise InputError("The features, the label and the weight must be different columns.")
    rest = [place for place in _data_columns(table) if place not in taken]
    count, everything = len(rest + places + told), listed(table.names, 40)
    if count < 3:
        raise InputError(f"Two features and a label are needed, but the columns are {everything}.")
    if count > 3 and features is None:
        raise InputError(
            f"The table has {len(table.names)} columns: {everything}. Which should be used? "
            "Give --features A B and --label COLUMN, or --features auto for the best pair."
        )
    target = told[0] if told else (_label_of_three if count == 3 else _only_label)(table, rest)
    places = places or [p for p in rest if p != target and (not is_auto or holds_numbers(table, p))]
    names = [table.names[place] for place in places]
    if len(places) < 2 or len(set(names)) < len(names):
        raise InputError(f"Two columns of numbers, named differently, are needed: {listed(names)}.")
    return places, target


def _data_columns(table: Table) -> list[int]:
    """Leave out unnamed columns, such as a saved index or a note, if enough have names."""
    named = [place for place, name in enumerate(table.header) if name]
    return named if len(named) >= 3 else list(range(len(table.header)))


def _label_of_three(table: Table, places: list[int]) -> int:
    """Return the last column, unless it holds measurements and another looks like labels."""
    if words := [place for place in places if not holds_numbers(table, place)]:
        return words[-1]
    last = read_labels(table, places[-1]).distinct
    if len(last) <= 2 or (len(last) <= _MOST_CLASSES and float not in map(type, last)):
        return places[-1]
    return next((place for place in places if _is_binary(table, place)), places[-1])


def _only_label(table: Table, places: list[int]) -> int:
    possible = [p for p in places if not holds_numbers(table, p) or _is_binary(table, p)]
    if len(possible) != 1:
        names = listed([table.names[place] for place in places], 40)
        raise InputError(f"Which column is the label? Give --label with one of {names}.")
    return possible[0]


def _is_binary(table: Table, place: int) -> bool:
    return len(read_labels(table, place).distinct) == 2
