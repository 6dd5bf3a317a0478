"""Insist that each of a column's cells is one number or a gap, as learning needs."""

from collections.abc import Sequence

import numpy as np

from hotpot.data.sources import Source
from hotpot.tables.cells import OTHER_MARK, as_number, is_number
from hotpot.tables.numbers import Limits
from hotpot.tables.questions import Answer, Question
from hotpot.tables.sentinels import missing_codes, repeated_outliers
from hotpot_core import InputError
from hotpot_core.arrays import Floats
from hotpot_core.errors import listed


def plain_numbers(source: Source, place: int) -> Floats:
    require_readable(source, place)
    require_no_limit(source, place, source.numbers(place).limits)
    return source.numbers(place).values


def score_in(source: Source, name: str) -> Floats:
    """Read a column of scores. A minus sign before its name turns it round."""
    if name.startswith("-") and not source.has(name):
        return -score_in(source, name[1:])
    return plain_numbers(source, source.place(name))


def require_readable(source: Source, place: int, usual: Sequence[float] = ()) -> None:
    """``usual`` is the column's expected range, if a model knows it."""
    column = source.numbers(place)
    if column.unread:
        raise _unread(source, place)
    if source.lines is not None:  # whoever made a frame has had the chance to put NaN
        values, reading = column.values, source.reading
        codes = missing_codes(values, reading, usual) or repeated_outliers(values, reading, usual)
        if codes:
            others = np.append(values[np.isfinite(values) & ~np.isin(values, codes)], usual)
            span = f" ({others.min():g} to {others.max():g})" if len(others) else ""
            raise Question(
                f"{source.cell(int((values == codes[0]).argmax()), place)} lies far from the other "
                f"values{span}, like a code for a missing one.",
                Answer("missing", f"{codes[0]:.15g}", "take it as missing"),
                Answer("keep", f"{codes[0]:.15g}", "take it as real"),
            )


def require_no_limit(source: Source, place: int, limits: Limits) -> None:
    if not len(limits.rows):
        return
    row = int(limits.rows.min())
    answers = [
        Answer("below_limit", "limit", "put such values at their limit"),
        Answer("below_limit", "half", "put the low ones at half of it"),
    ]
    if not is_number(text := source.texts(place)[row]):  # or its sign is in another column
        answers.append(Answer("missing", f"{text[0]}*", "leave their rows out"))
    raise Question(
        f"{source.cell(row, place)} is beyond a limit of detection, but one number is needed here. "
        "Leaving such rows out would bias the scores.",
        *answers,
    )


def _unread(source: Source, place: int) -> InputError:
    column = source.numbers(place)
    (text, rows), *others = sorted(column.unread, key=lambda each: each[1][0])
    cell = source.cell(int(rows[0]), place)
    if text == "inf":
        return InputError(f"{cell} is infinite.")
    if as_number(text, column.decimal) is not None:
        which = "no % sign, though other cells of its column do"
        if "%" in text:
            which = "a % sign, though most of its column has no % sign"
        return InputError(f"{cell} has {which}.")
    if as_number(text, OTHER_MARK[column.decimal]) is not None:
        return InputError(f"{cell} is not a number with the decimal mark {column.decimal!r}.")
    more = f", and nor is {listed([each[:30] for each, _ in others], 5)}" if others else ""
    return Question(
        f"{cell} is not a number{more}.", Answer("missing", text, "take it as a missing value")
    )
