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


@contextmanager
def progress_bar(description: str, total: int, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. Quick work never shows the bar."""
    if wanted and (listen := LISTENER.get()):
        done = count(1)
        listen(description, 0)
        yield lambda: listen(description, next(done) / total)
        return
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar, start = Progress(console=Console(stderr=True), transient=True), time.monotonic()
    task = bar.add_task(description, total=total)
    with ExitStack() as showing:

        def tick() -> None:
            bar.advance(task)
            if not bar.live.is_started and time.monotonic() - start > _PATIENCE:
                showing.enter_context(bar)

        yield tick
