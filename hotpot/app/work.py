"""Long work, away from the loop that answers the page."""

import warnings
from collections.abc import Callable
from threading import Lock, Thread
from typing import Any

from hotpot.measuring.progress import LISTENER

#: matplotlib and sympy keep state of their own, so only one thread may use them at a time.
TURN = Lock()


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
        self.is_stopped = False
        self.start()

    def run(self) -> None:
        LISTENER.set(self._listen)
        with TURN, warnings.catch_warnings(record=True) as caught:
            try:
                self._listen(self.title, 0)
                self.result = self.task()
            except _Stopped:
                return
            except Exception as error:
                self.error = error
        self.warnings = [str(each.message) for each in caught]

    def _listen(self, title: str, share: float) -> None:
        if self.is_stopped:
            raise _Stopped
        self.title, self.share = title, share
