"""The command that opens the page."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hotpot_core import InputError


def app(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="A table to start with.")] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Default: any that is free.")
    ] = 0,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
) -> None:
    """Open a page, on this machine alone, that does the same with no code.

    \b
    Example:
      hotpot app examples/penguins.csv
    """
    if not all(map(find_spec, ("htmltools", "starlette", "uvicorn"))):
        raise InputError("The page needs the extra app: pip install 'hotpot-core[app]'.")
    from hotpot.app.serving import serve

    serve(file, port, browser)
