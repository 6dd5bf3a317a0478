"""A time limit for sympy, which has none of its own."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class _Stop(BaseException):
    """Not an Exception, so that sympy's own handlers let it through."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return ``work()``, or stop it and raise TimeoutError.

    A signal would serve only the main thread on Unix, and a process would import sympy anew.
    """
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)
        except _Stop:
            pass

    worker = threading.Thread(target=run, name="hotpot-sympy", daemon=True)
    worker.start()
    try:
        return outcome.result(seconds)
    finally:
        if not outcome.done():
            thread = ctypes.c_ulong(worker.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Stop))
            worker.join(0.2)
