"""Make a command's options from the fields of the values that it builds."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import MISSING, dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Option

from hotpot.models.records import is_diagram
from hotpot.options.declaring import declared
from hotpot.options.forms import JOINT

Command = Callable[..., None]
#: The options that take a varying number of values, and the fewest that each takes.
_VARYING = {"--features": 2, "--axes": 1, "--cells": 1, "--order": 2}


@dataclass(frozen=True)
class Group:
    """The options of a dataclass, or only some. The command gets the values given, by name."""

    kind: type
    names: Collection[str] | None = None
    without: Collection[str] = ()

    def parameters(self) -> list[Parameter]:
        found = []
        for field, flag in declared(self.kind):
            if field.name in self.without or field.name not in (self.names or [field.name]):
                continue
            # Any other default is the field's own business.
            is_shown = flag.form.typed_as is type(field.default)
            is_required = field.default is MISSING
            typed_as = flag.form.typed_as if is_shown or is_required else flag.form.typed_as | None
            found.append(
                Parameter(
                    field.name,
                    Parameter.KEYWORD_ONLY,
                    default=Parameter.empty if is_required else field.default if is_shown else None,
                    annotation=Annotated[
                        typed_as, Option(*flag.names, metavar=flag.metavar, help=flag.help)
                    ],
                )
            )
        return found

    def taken_from(self, typed: dict[str, Any]) -> dict[str, Any]:
        flags = {field.name: flag for field, flag in declared(self.kind)}
        own = {each.name: typed.pop(each.name) for each in self.parameters()}
        return {
            name: flags[name].form.read(flags[name].names[0], value)
            for name, value in own.items()
            if value is not None and value != []
        }


def expanding(**groups: Group) -> Callable[[Command], Command]:
    """Give a command each group's options, in place of the parameter that gets their values."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def expanded(**typed: Any) -> None:
            values = {name: group.taken_from(typed) for name, group in groups.items()}
            command(**typed, **values)

        every = [
            each.replace(kind=each.KEYWORD_ONLY)
            for name, own in signature(command).parameters.items()
            for each in (groups[name].parameters() if name in groups else [own])
        ]
        expanded.__annotations__ = {each.name: each.annotation for each in every}
        vars(expanded)["__signature__"] = Signature(every)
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
        words += [option, JOINT.join(values)]
    return words


def several(values: str | None) -> list[str] | None:
    return None if values is None else values.split(JOINT)
