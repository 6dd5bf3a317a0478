"""Array types, and passes over long arrays in pieces that stay in cache."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.intp]
Array: TypeAlias = NDArray[Any]
Pair: TypeAlias = tuple[float, float]
Curve: TypeAlias = Callable[[Floats], Floats]
Result = TypeVar("Result")

_CHUNK = 1 << 16


def taken(columns: Iterable[Array], rows: Any) -> tuple[Array, ...]:
    """Return the same rows of each column."""
    return tuple(column[rows] for column in columns)


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, rows, _CHUNK))


def in_halves(work: Callable[[list[slice]], Result], rows: int) -> list[Result]:
    """Give half of the chunks to each of two threads, if there are many.

    Always two, so that sums are rounded alike on every machine.
    """
    every = list(chunks(rows))
    if (half := len(every) // 2) < 2:
        return [work(every)]
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(copy_context().run, work, every[half:])
        return [work(every[:half]), second.result()]
