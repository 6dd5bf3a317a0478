"""A progress bar for long work, shown on a terminal or told to a listener."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import count

_PATIENCE = 0.7
#: It is told what is being done, and the share that is done. It may raise, to stop the work.
LISTENER: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)
_IS_WATCHED: ContextVar[bool] = ContextVar("is_watched", default=False)


@contextmanager
def watched() -> Iterator[None]:
    """Someone waits at the command or the page, so reading and writing show their progress."""
    token = _IS_WATCHED.set(True)
    try:
        yield
    finally:
        _IS_WATCHED.reset(token)


@contextmanager
def progress_bar(
    description: str, total: int, wanted: bool | None = None
) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. Quick work never shows the bar.

    Unless ``wanted`` says, it is shown if the work is `watched`.
    """
    wanted = _IS_WATCHED.get() if wanted is None else wanted
    if wanted and (listen := LISTENER.get()):
        done = count(1)
        listen(description, 0)
        yield lambda: listen(description, min(next(done) / total, 1))
        return
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    start, done, bar = time.monotonic(), count(1), None
    with ExitStack() as showing:

        def tick() -> None:
            nonlocal bar
            completed = next(done)
            if bar is None and time.monotonic() - start > _PATIENCE:
                from rich.console import Console
                from rich.progress import Progress

                bar = showing.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(description, total=total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=completed)

        yield tick
