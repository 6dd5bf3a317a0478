"""Array types, and passes over long arrays in pieces that stay in cache."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.intp]
Array: TypeAlias = NDArray[Any]
Pair: TypeAlias = tuple[float, float]
Curve: TypeAlias = Callable[[Floats], Floats]

T = TypeVar("T")

CHUNK = 1 << 16
_ROWS_PER_SHARE = 1 << 17
_MOST_SHARES = 4


def chunks(start: int, stop: int) -> Iterator[slice]:
    return (slice(i, min(i + CHUNK, stop)) for i in range(start, stop, CHUNK))


def in_shares(work: Callable[[Iterator[slice]], T], rows: int) -> list[T]:
    """Deal the rows out to threads, each of which gets its share as a run of chunks.

    The shares depend on the row count alone, so sums round alike on any number of cores.
    """
    shares = min(rows // _ROWS_PER_SHARE, _MOST_SHARES)
    if shares < 2:
        return [work(chunks(0, rows))]
    runs = [chunks(rows * i // shares, rows * (i + 1) // shares) for i in range(shares)]
    with ThreadPoolExecutor(min(shares, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, runs))


def in_chunks(work: Callable[[slice], T], rows: int) -> list[T]:
    """Return the result of ``work`` on each chunk, in order."""
    shares = in_shares(lambda run: [work(chunk) for chunk in run], rows)
    return [result for share in shares for result in share]
