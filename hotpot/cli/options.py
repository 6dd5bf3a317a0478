"""Options and ways of printing that several commands share."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hotpot.api.defining import is_diagram, load
from hotpot.api.model import Model
from hotpot.output.files import replacing
from hotpot_core import InputError
from hotpot_core.errors import require_choice

Command = Callable[..., None]

#: The options that take a varying number of values, and the fewest that each takes.
_VARYING = {"--features": 2, "--axes": 1, "--cells": 1}
#: It joins such values, since no argument can hold it.
_JOINT = "\0"

Axes = Annotated[
    str,
    Option(
        metavar="A [B]",
        help="linear, log, asinh or asinh:150 for each; to fit, also auto. For three parts of a "
        "whole, ternary or logratio.",
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A saved model, or a diagram's name.")]
Renames = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=YOURS", help="Your table's name for a column of a model."),
]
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


def gathered(arguments: Sequence[str]) -> list[str]:
    """Join the values of each option in _VARYING, up to the next option, file or region."""

    def is_value(word: str) -> bool:
        is_region = ":" in word and not word.startswith("asinh:")
        is_file = os.path.exists(word) and not os.path.isdir(word)  # noqa: PTH110, PTH112
        return not (word.startswith("-") or is_region or is_file or is_diagram(word))

    words, left = list[str](), list(arguments)
    while left:
        option, _, first = (word := left.pop(0)).partition("=")
        if option not in _VARYING or not (first or left):
            words.append(word)
            continue
        values = [first or left.pop(0)]
        least = 1 if values == ["auto"] else _VARYING[option]
        while left and (is_value(left[0]) or (len(values) < least and left[0][:2] != "--")):
            values.append(left.pop(0))
        words += [option, _JOINT.join(values)]
    return words


def several(values: str | None) -> list[str] | None:
    return None if values is None else values.split(_JOINT)


def parse_axes(values: str) -> Any:
    return several(values) if _JOINT in values else values


def parse_pairs(option: str, settings: list[str] | None) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings or ()]
    if not all(name and value for name, _, value in pairs):
        raise InputError(f"Each {option} is written NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def parse_labelled(texts: list[str], example: str) -> list[tuple[str, str]]:
    parts = [text.rpartition(":") for text in texts]
    for text, (label, _, _) in zip(texts, parts, strict=True):
        if not label.strip():
            raise InputError(f"Put the label first, as in {example!r}, not {text!r}.")
    return [(label.strip(), rest.strip()) for label, _, rest in parts]


def load_models(paths: Sequence[Path], renames: list[str] | None) -> list[Model]:
    """Give each model those of the names that are its own. Every name must be some model's."""
    names, models = parse_pairs("--column", renames), list(map(load, paths))
    known = [{*model.columns, *model.features} for model in models]
    for name in names:
        require_choice("The name before = in --column", name, sorted(set[str]().union(*known)))
    return [
        model.with_columns({name: to for name, to in names.items() if name in own})
        for model, own in zip(models, known, strict=True)
    ]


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
