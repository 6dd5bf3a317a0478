"""What a file's cells suggest that each column is for."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotpot.options.voice import spelled
from hotpot.rules.classes import MAX_CLASSES
from hotpot.tables.cells import as_number, as_text, is_number
from hotpot.tables.labels import are_codes, label_key
from hotpot.tables.numbers import holds_numbers, holds_vectors
from hotpot.tables.table import Table
from hotpot_core import InputError
from hotpot_core.errors import listed

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|idx|index|row|recno|objid)\W*$)|[a-z](ID|Id)$"
    r"|(?i:^(patient|subject|participant|sample|specimen|case|record)[\W_]*(num|number|code)?$)"
)
_NOTES_NAME = re.compile(r"(?i:(^|[\W_])(note|comment|remark)s?\W*$)")
_CODE = re.compile(r"[\w-]*\d[\w-]*")
_GLANCE = 20_000
_FLOAT_DIGITS = 15


def likely_columns(table: Table) -> tuple[list[str], list[str]]:
    """Return the columns of measurements, and any that could be labels, the likeliest last."""
    places = [p for p in data_columns(table) if not _NOTES_NAME.search(table.names[p])]
    labels = [place for place in places if _could_be_labels(table, place)]
    # Words are likelier classes than a score from 1 to 5 is.
    labels.sort(key=lambda place: not holds_numbers(table, place))
    numbers = [p for p in places if holds_numbers(table, p) and not names_rows(table, p)]
    if labels and labels[-1] in numbers:
        labels = sorted(labels, key=lambda place: place == last_label(table, labels))
        numbers.remove(labels[-1])
    numbers.sort(key=labels.__contains__)
    if len(numbers) == 2:  # which are then the measurements, however few their values
        labels = [place for place in labels if place not in numbers]
    return [table.names[p] for p in numbers], [table.names[p] for p in labels]


def _could_be_labels(table: Table, place: int) -> bool:
    cells = table.cells(place, _GLANCE)
    filled = [cell for cell in cells if _is_filled(table, cell)]
    count = len(set(filled))
    is_few = 1 < count <= min(MAX_CLASSES, len(filled) / 2)
    return is_few and 2 * len(filled) > len(cells) and not names_rows(table, place)


def names_rows(table: Table, place: int) -> bool:
    """Whether both its name and its whole numbers say that a column numbers rows or subjects."""
    if not _ID_NAME.search(table.names[place]):
        return False
    numbers = [as_number(as_text(cell), ".") for cell in table.cells(place, _GLANCE)]
    return all(number % 1 == 0 for number in numbers if number is not None)


def unsuited(table: Table, place: int) -> str | None:
    if len(table.places(table.names[place])) > 1:
        return "is the name of several columns"
    return "looks like an ID" if _is_identifier(table, place) else None


def label_among(
    table: Table, classes: Sequence[Any], places: list[int], least: float
) -> int | None:
    """Return the one column, if any, in which these classes have at least that share."""
    known = {label_key(str(label)) for label in classes}

    def holds_them(place: int) -> bool:
        counts = Counter(_present(table, place))
        own = sum(count for text, count in counts.items() if label_key(text) in known)
        return own > 0 and own >= least * counts.total()

    found = list(filter(holds_them, places))
    if len(found) > 1:
        raise _which_label(table, found)
    return found[0] if found else None


def data_columns(table: Table) -> list[int]:
    """Leave out vectors and, if enough have names, unnamed columns such as a saved index."""
    places = [place for place in range(len(table.header)) if not holds_vectors(table, place)]
    named = [place for place in places if table.header[place]]
    return named if len(named) >= 3 else places


def last_label(table: Table, places: list[int]) -> int:
    """Return the last column, unless it holds measurements and another looks like labels."""
    if words := [place for place in places if not holds_numbers(table, place)]:
        return max(reversed(words), key=lambda place: _could_be_labels(table, place))
    last = _distinct(table, places[-1])
    if len(last) <= 2 or (len(last) <= MAX_CLASSES and float not in map(type, last)):
        return places[-1]
    return next((place for place in places if len(_distinct(table, place)) == 2), places[-1])


def only_label(table: Table, places: list[int]) -> int:
    possible = [p for p in places if not holds_numbers(table, p) or len(_distinct(table, p)) == 2]
    possible = [p for p in possible if not _NOTES_NAME.search(table.names[p])] or possible
    if len(possible) != 1:
        raise _which_label(table, places)
    return possible[0]


def _which_label(table: Table, places: list[int]) -> InputError:
    names = listed([table.names[place] for place in places], 40)
    return InputError(f"Which column is the label? Give {spelled('label')} with one of {names}.")


def holds_names(table: Table, place: int) -> bool:
    """Whether a column that is mostly digits names things, so that floats would spoil it.

    Such are the sections 1.1 and 1.10, IDs too long for a float, and 101 and 102 beside 102b.
    """
    if not all(
        _CODE.fullmatch(as_text(c)) for c in table.cells(place, _GLANCE) if _is_filled(table, c)
    ):
        return are_codes(table, place)
    texts = set(_present(table, place))
    if not all(map(_CODE.fullmatch, texts)):
        return False
    return any(len(text.lstrip("-")) > _FLOAT_DIGITS or not is_number(text) for text in texts)


def _is_filled(table: Table, cell: Any) -> bool:
    return not table.reading.is_gap(as_text(cell))


def _present(table: Table, place: int) -> list[str]:
    texts = map(as_text, table.cells(place, None))
    return [t for t in texts if not table.reading.is_gap(t)]


def _distinct(table: Table, place: int) -> set[Any]:
    return set(map(label_key, set(_present(table, place))))


def _is_identifier(table: Table, place: int) -> bool:
    """Whether a column numbers or names the rows. In a sorted table it gives the label away."""
    texts = _present(table, place)
    numbers = [as_number(text, ".") for text in texts]
    if any(n is None and _CODE.fullmatch(t) for n, t in zip(numbers, texts, strict=True)):
        return True  # such as GP20
    values = np.array([number for number in numbers if number is not None])
    if len(values) < 3 or (values % 1).any():
        return False
    distinct, steps = len(np.unique(values)), np.diff(values)
    is_dense = distinct >= 0.9 * len(values) and np.ptp(values) < 1.5 * len(values)
    is_ordered = (
        (steps > 0).all()
        or (steps < 0).all()
        or (np.isin(steps, (0, 1)).all() and 5 * distinct > len(values))
    )
    return bool(_ID_NAME.search(table.names[place]) or is_dense or is_ordered)
