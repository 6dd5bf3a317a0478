"""Options and ways of printing that several commands share."""

import json
import sys
from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.output.files import replacing
from hotpot_core import InputError

Command = Callable[..., None]

Axes = Annotated[
    tuple[str, str], Option(metavar="A B", help="linear, log or asinh for each; to fit, also auto.")
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model saved by fit or define.")]
Params = Annotated[
    list[str] | None,
    Option("--param", metavar="NAME=VALUE", help="Fix a parameter (a=0.2) or bound it (b=0:1)."),
]
Domain = Annotated[
    str | None, Option(metavar="CONDITION", help="Where the formula holds, such as 'x < b'.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def expanding(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command each group's options, in place of the parameter that gets its result."""

    def decorate(command: Command) -> Command:
        own = [p for p in signature(command).parameters.values() if p.name not in groups]
        shared = {name: signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def expanded(**options: Any) -> None:
            for name, group in groups.items():
                options[name] = group(**{option: options.pop(option) for option in shared[name]})
            command(**options)

        every = [*own, *(p for parameters in shared.values() for p in parameters.values())]
        expanded.__annotations__ = {p.name: p.annotation for p in every}
        vars(expanded)["__signature__"] = Signature([p.replace(kind=p.KEYWORD_ONLY) for p in every])
        return expanded

    return decorate


def parse_params(settings: list[str] | None) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for setting in settings or []:
        name, _, value = setting.partition("=")
        low, is_range, high = value.replace("−", "-").partition(":")
        try:
            params[name.strip()] = (
                (float(low or "-inf"), float(high or "inf")) if is_range else float(low)
            )
        except ValueError:
            raise InputError(f"--param takes a=0.2 or b=0:1, not {setting!r}.") from None
    return params


def require_apart(inputs: list[str | Path], outputs: list[Path | None]) -> None:
    """Refuse, before any work, to write over an input, or twice to one place, or to nowhere."""
    taken = [Path(each) for each in inputs if each != "-"]
    for output in filter(None, outputs):
        for other in taken:
            both_exist = output.exists() and other.exists()
            if output.resolve() == other.resolve() or (both_exist and output.samefile(other)):
                raise InputError(f"Writing {output} would overwrite {other}: choose another name.")
        if output.is_dir() or not output.resolve().parent.is_dir():
            cause = "it is a folder" if output.is_dir() else f"there is no folder {output.parent}"
            raise InputError(f"Cannot write {output}: {cause}.")
        taken.append(output)


def emit(content: bytes, output: Path | None) -> None:
    """Write data to a file or a pipe unchanged. Only a terminal gets its own encoding."""
    if output:
        with replacing(output) as draft:
            draft.write_bytes(content)
    elif sys.stdout.isatty():
        print(content.decode(), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def say(message: str) -> None:
    print(message, file=sys.stderr)
