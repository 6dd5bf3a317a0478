"""Long work, away from the threads that answer the page."""

import ctypes
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Lock, Thread
from typing import Any

from hotpot.app.wording import in_the_pages_words
from hotpot.options.progress import LISTENER, watched
from hotpot.options.voice import speaking

#: matplotlib and sympy keep state of their own, so only one thread may use them at a time.
_TURN = Lock()
#: In seconds: long enough for a thread that waits for its turn to wake.
_HANDOVER = 0.001
#: In seconds, how long stopped work has to end before it is interrupted again.
_GRACE = 0.2
_WARNINGS: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def collect_warnings() -> None:
    """Give each warning to the work that raised it. `warnings.catch_warnings` knows no threads."""
    show = warnings.showwarning

    def collect(message: Warning | str, *details: Any, **more: Any) -> None:
        if (own := _WARNINGS.get()) is None:
            show(message, *details, **more)
        elif str(message) not in own:
            own.append(str(message))

    warnings.showwarning = collect
    warnings.simplefilter("always", UserWarning)


@contextmanager
def in_turn() -> Iterator[list[str]]:
    """Yield the warnings that are raised meanwhile."""
    raised: list[str] = []
    token = _WARNINGS.set(raised)
    try:
        with _TURN, speaking(in_the_pages_words):
            yield raised
    finally:
        _WARNINGS.reset(token)


class _Stopped(BaseException):
    """It passes through whatever catches a fit's own errors."""


class Work(Thread):
    """The page polls it. It is a daemon, so that it never holds up the server's exit."""

    def __init__(self, title: str, task: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.title, self.share, self.task = title, 0.0, task
        self.result: Any = None
        self.error: Exception | None = None
        self.warnings: list[str] = []
        self._is_unwanted = False
        #: Only the task itself may be interrupted, and never the taking or leaving of a turn.
        self._is_in_task, self._guard = False, Lock()
        self.start()

    def run(self) -> None:
        LISTENER.set(self._listen)
        with in_turn() as self.warnings, watched(), suppress(_Stopped):
            try:
                self._listen(self.title, 0)
                self.result = self.task()
            except Exception as error:
                self.error = error
            finally:
                self._leave_task()

    def stop(self) -> None:
        """End it as Ctrl-C would, wherever it is, since not all work has steps to stop between."""
        self._is_unwanted = True
        Thread(target=self._interrupt, daemon=True).start()

    def _interrupt(self) -> None:
        self.join(_GRACE)
        while self.is_alive():
            with self._guard:
                if self._is_in_task and not self._is_importing():
                    thread, error = ctypes.c_ulong(self.ident or 0), ctypes.py_object(_Stopped)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            self.join(_GRACE)

    def _is_importing(self) -> bool:
        """A library that is half imported may never work again."""
        frames = traceback.walk_stack(sys._current_frames()[self.ident or 0])
        return any("importlib" in frame.f_code.co_filename for frame, _ in frames)

    def _leave_task(self) -> None:
        with self._guard:
            self._is_in_task = False
        time.sleep(0)  # an interruption that is on its way arrives here

    def _listen(self, title: str, share: float) -> None:
        """Between its steps, long work lets a download or another visit have a turn."""
        self.title, self.share = title, share
        self._leave_task()
        _TURN.release()
        time.sleep(_HANDOVER)
        _TURN.acquire()
        if self._is_unwanted:
            raise _Stopped
        self._is_in_task = True
