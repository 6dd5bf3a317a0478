"""Numbers such as -9999, which stand for a missing value."""

import re
from collections.abc import Sequence

import numpy as np

from hotpot.tables.cells import Reading
from hotpot_core.arrays import Floats, chunks

_NINES = re.compile(r"-?9{2,}(\.9+)?")
#: The ends of a short integer, and the fill values of NumPy and netCDF.
_FILL_VALUES = (-32768.0, -32767.0, 32767.0, 1e20, -1e20, 9.969209968386869e36)
#: A table may have a few codes at each end, such as -999 and -99.
_MOST_AT_AN_END = 3
#: With fewer other values than this, their span says little.
_FEWEST_OTHERS = 4
#: In spans of the other values: how far out a code lies if it is met only once, and how far any
#: repeated value must lie to be taken for one.
_LONE_CODE_GAP, _ANY_VALUE_GAP = 5, 20


def _is_customary(value: float) -> bool:
    return value in _FILL_VALUES or bool(_NINES.fullmatch(f"{value:.15g}"))


def _ends(values: Floats) -> tuple[float, float]:
    """An array's column is strided, and NumPy is far quicker on a packed piece of it."""
    pieces = (np.ascontiguousarray(values[rows]) for rows in chunks(len(values)))
    ends = [end.reduce(piece) for piece in pieces for end in (np.fmin, np.fmax)]
    return np.fmin.reduce(ends), np.fmax.reduce(ends)


def missing_codes(values: Floats, reading: Reading, usual: Sequence[float] = ()) -> list[float]:
    """Return the customary codes that stand far from the other values, and from any ``usual``."""
    if not len(values) or not any(map(_is_customary, _ends(values))):
        return []
    distinct = np.unique(values[np.isfinite(values)])
    ends = {*distinct[:_MOST_AT_AN_END].tolist(), *distinct[-_MOST_AT_AN_END:].tolist()}
    codes = sorted(
        each for each in ends if _is_customary(each) and each not in reading.kept_numbers
    )
    others = np.append(distinct[~np.isin(distinct, codes)], usual)
    is_span_known = len(others) >= _FEWEST_OTHERS or bool(usual)

    def is_code(code: float) -> bool:
        if not len(others):
            return code <= -999
        gap, span = max(others.min() - code, code - others.max()), np.ptp(others)
        if code < 0 <= others.min():
            return bool(code <= -999 or is_span_known)
        if not is_span_known:
            return bool(abs(code) >= 9999 and gap > _LONE_CODE_GAP * np.abs(others).max())
        if abs(code) >= 9999 or code <= -999 or np.count_nonzero(values == code) > 1:
            return bool(gap > span)
        return bool(code != 99 and gap > _LONE_CODE_GAP * span)

    return list(filter(is_code, codes))


def repeated_outliers(values: Floats, reading: Reading, usual: Sequence[float] = ()) -> list[float]:
    """Return any least or greatest value that comes more than once, very far from the others."""
    distinct = np.unique(np.append(values[np.isfinite(values)], usual))
    if len(distinct) <= (2 if usual else _FEWEST_OTHERS):
        return []
    return [
        float(end)
        for end, others in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1]))
        if np.abs(others - end).min() > _ANY_VALUE_GAP * np.ptp(others)
        and np.count_nonzero(values == end) > 1
        and end not in reading.kept_numbers
    ]
