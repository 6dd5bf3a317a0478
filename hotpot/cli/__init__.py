"""The ``hotpot`` command. It parses and prints; the library does the work."""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from hotpot.cli import fitting, models, page, pictures, plugins
from hotpot.cli.options import say
from hotpot.cli.parsing import gathered
from hotpot.jobs import ApplyJob, ClassifyJob, CompareJob, EncloseJob, FitJob
from hotpot.options.declaring import command_voice
from hotpot.options.progress import watched
from hotpot.options.voice import speaking
from hotpot.tables import Reading
from hotpot_core import HotpotError, __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(fitting.fit)
app.command()(fitting.enclose)
app.command()(models.define)
app.command()(models.classify)
app.command()(models.predict)
app.command()(models.evaluate)
app.command()(models.contour)
app.command()(pictures.plot)
app.command()(models.export)
app.command()(models.report)
app.command()(fitting.compare)
app.command()(page.app)
app.command("list")(plugins.list_plugins)
# A formula may begin with a minus sign.
_FORMULA = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
app.command(context_settings=_FORMULA)(plugins.show)
app.command(context_settings=_FORMULA)(plugins.check)
app.command()(plugins.new)
app.command()(plugins.demo)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"hotpot {__version__}")
        raise typer.Exit


@app.callback()
def hotpot(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.")
    ] = False,
) -> None:
    """Divide classes with a curve of your choice, and print its equation.

    \b
    Example:
      hotpot fit examples/penguins.csv --plot penguins.png
    """


@speaking(command_voice(Reading, FitJob, CompareJob, EncloseJob, ApplyJob, ClassifyJob))
def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(), watched(), _unwinding_if_killed():
            warnings.showwarning = _warn
            try:
                words = sys.argv[1:] if arguments is None else arguments
                program = typer.main.get_command(app)
                program(gathered(words, program), prog_name="hotpot")
            finally:
                sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        sys.exit(1)
    except Exception as error:
        if os.environ.get("HOTPOT_DEBUG"):
            raise
        say(f"hotpot: {_explained(error)}")
        sys.exit(1)


@contextmanager
def _unwinding_if_killed() -> Iterator[None]:
    """By default SIGTERM ends Python at once, which would leave a draft of the output."""
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _explained(error: Exception) -> str:
    if isinstance(error, HotpotError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (HOTPOT_DEBUG=1 shows where)"


def _warn(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"hotpot: warning: {message}")
