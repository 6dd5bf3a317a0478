"""A limit on sympy's work, which has none of its own."""

import inspect
import sys
import time
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, TypeVar

# sympy imports this on its first sum, which would then be slow and count as work.
import sympy.tensor.tensor  # noqa: F401

T = TypeVar("T")

#: The clock is only a backstop, for work that makes few calls but slow ones.
BACKSTOP_SECONDS = 120.0


class OutOfWork(Exception):
    """The work needed more calls than it was allowed."""


class _Stop(BaseException):
    """Not an Exception, so that sympy's own handlers let it through."""


def within(calls: float, seconds: float, work: Callable[[], T]) -> T:
    """Return ``work()``, or stop it and raise OutOfWork or TimeoutError.

    Work is counted in function calls, so that the outcome is the same on a busy machine.
    """
    made, deadline = 0, time.monotonic() + seconds

    def count(frame: FrameType, event: str, _argument: Any) -> None:
        nonlocal made
        if event != "call":
            return
        made += 1
        # A generator may be running only to be closed, where Python would swallow the stop.
        is_over = not made % 13 and (made > calls or time.monotonic() > deadline)
        if is_over and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            raise _Stop

    # The hook for profilers, so that a debugger or coverage.py keeps the hook for tracing.
    profiler = sys.getprofile()
    sys.setprofile(count)
    try:
        return work()
    except _Stop:
        raise (OutOfWork if made > calls else TimeoutError) from None
    finally:
        # cProfile's hook cannot be called from Python, and is put back by its own method.
        getattr(profiler, "enable", partial(sys.setprofile, profiler))()
