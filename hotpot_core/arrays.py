"""Array types, and passes over long arrays in pieces that stay in cache."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.intp]
Array: TypeAlias = NDArray[Any]
Pair: TypeAlias = tuple[float, float]
Curve: TypeAlias = Callable[[Floats], Floats]

_CHUNK = 1 << 15


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK))


def looked_up(table: Array, codes: Array) -> Array:
    """Return ``table[codes]``, without first widening all the codes to eight bytes."""
    found = np.empty(len(codes), table.dtype)
    for rows in chunks(len(codes)):
        table.take(codes[rows], out=found[rows], mode="wrap")
    return found


def code_totals(codes: Array, weights: Floats | None, size: int) -> Array:
    """Return the weight of each code below ``size``."""
    if weights is None and size <= 4:  # a few comparisons are far quicker than bincount
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    return np.bincount(codes, weights, size)
