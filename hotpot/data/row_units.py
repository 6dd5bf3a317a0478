"""A column that gives each row's unit, as databases of water and of clinics have."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from hotpot.data.companions import Holds
from hotpot.data.errors import ErrorColumn
from hotpot.data.matching import header_index
from hotpot.data.recipes import ConvertedByRow, Measured
from hotpot.data.sources import Source
from hotpot.rules.formulas import converted
from hotpot.tables.stated_units import bare_unit
from hotpot.units.conversions import conversion
from hotpot.units.vocabulary import ANY, is_unit
from hotpot_core import Column


class RowUnits(NamedTuple):
    header: str
    texts: list[str]
    #: Those that are not blank, the commonest first.
    units: list[str]
    #: If not, it is only called Unit, and may be meant for another column, or name rock units.
    is_own: bool


def row_units(source: Source, place: int, column: Column) -> RowUnits | None:
    index = header_index(source)
    own = [each.place for each in index.companions_of(place, column, Holds.UNIT)]
    for other in own or [*index.called("unit"), *index.called("units")]:
        texts = list(map(bare_unit, source.texts(other)))
        units = [unit for unit, _ in Counter(filter(None, texts)).most_common()]
        if units and (own or all(_suits(unit, column) for unit in units)):
            return RowUnits(source.names[other], texts, units, bool(own))
    return None


def _suits(unit: str, column: Column) -> bool:
    if not column.unit or column.unit == ANY or not is_unit(unit):
        return False
    return conversion(unit, column.unit, column.equivalents) is not None


def in_one_unit(measured: Measured, given: RowUnits, column: Column, unit: str) -> ConvertedByRow:
    places = {text: place for place, text in enumerate(dict.fromkeys(given.texts))}
    blank = "" if given.units[1:] else given.units[0]  # one unit alone is that of every row
    units = (text or blank for text in places)
    formulas = tuple(each and conversion(each, unit, column.equivalents) for each in units)
    codes = np.array([places[text] for text in given.texts])
    return ConvertedByRow(measured, tuple(places), formulas, codes, given.header, unit)


def in_each_unit(
    error: ErrorColumn | None, given: RowUnits, column: Column, unit: str
) -> ErrorColumn | None:
    """An error that has been converted to ``unit`` is put in that of its row's value."""
    if not (error and error.has_own_unit):
        return error
    sizes = {}
    for text in set(given.texts):
        formula = text and conversion(text, unit, column.equivalents)
        sizes[text] = np.ptp(converted(np.array([0.0, 1.0]), formula)) if formula else np.nan
    return error._replace(sizes=error.sizes / np.array([sizes[text] for text in given.texts]))
