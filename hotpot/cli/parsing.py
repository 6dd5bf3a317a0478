"""Make a command's options from the fields of the values that it builds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import MISSING, dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Option

from hotpot.data.roles import AUTO
from hotpot.options.declaring import declared
from hotpot.options.forms import JOINT
from hotpot.rules.axes import SCALES
from hotpot.rules.plane import COMPOSITIONS
from hotpot_core import InputError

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


def gathered(arguments: Sequence[str], program: Any) -> list[str]:
    """Join the values of each option in _VARYING. ``program`` is click's group of commands.

    They run to the next option, but leave the command as many words as it still needs.
    """
    if not (arguments and (command := program.commands.get(arguments[0]))):
        return list(arguments)
    options = [each for each in command.params if each.param_type_name == "option"]
    sizes = {
        name: 0 if each.is_flag else each.nargs
        for each in options
        for name in (*each.opts, *each.secondary_opts)
    }
    pieces, others = _pieces(arguments[1:], sizes)
    if sum(piece[0].partition("=")[0] == "--where" for piece in pieces) > 1:
        raise InputError("--where is given more than once. Join the conditions with 'and'.")
    runs = [piece for piece in pieces if piece[0] in _VARYING and len(piece) > 1]
    is_triangle = any(piece[:1] == ["--axes"] and piece[1] in COMPOSITIONS for piece in runs)
    positional = [each for each in command.params if each.param_type_name == "argument"]
    takes_any_number = any(each.nargs == -1 for each in positional)
    sizes_of_runs = [_most_values(run, is_triangle, takes_any_number) for run in runs]
    needed = (
        len(positional)
        - others
        - sum(len(r) - 1 - n for r, n in zip(runs, sizes_of_runs, strict=True))
    )
    for place in reversed(range(len(runs))):
        spare = min(max(needed, 0), max(sizes_of_runs[place] - _VARYING[runs[place][0]], 0))
        sizes_of_runs[place], needed = sizes_of_runs[place] - spare, needed - spare
    for run, size in zip(runs, sizes_of_runs, strict=True):
        run[1 : 1 + size] = [JOINT.join(run[1 : 1 + size])]
    return [arguments[0], *(word for piece in pieces for word in piece)]


def _pieces(words: Sequence[str], sizes: dict[str, int]) -> tuple[list[list[str]], int]:
    """Return each option with its values, or a lone word; and how many such words there are."""
    pieces, others, left = list[list[str]](), 0, list(words)
    while left:
        name, is_joined, first = (word := left.pop(0)).partition("=")
        if word == "--":
            return [*pieces, [word, *left]], others + len(left)
        if name in _VARYING and name in sizes and (first or left):
            pieces.append([name, first or left.pop(0)])
            while left and left[0][:2] != "--" and left[0][:2] not in (*sizes, "-h"):
                pieces[-1].append(left.pop(0))
            continue
        count = max(sizes.get(name, 0) - bool(is_joined), 0)
        pieces.append([word, *left[:count]])
        others, left = others + (word == "-" or not word.startswith("-")), left[count:]
    return pieces, others


def _most_values(run: list[str], is_triangle: bool, takes_any_number: bool) -> int:
    option, *values = run
    if option == "--axes":
        return 1 + any(each.partition(":")[0] in (*SCALES, AUTO) for each in values[1:2])
    if option == "--features" and values[0] == AUTO:
        return 1 + (values[1:2] == [AUTO])
    if option == "--features" and takes_any_number:
        return min(len(values), 3 if is_triangle else 2)
    return len(values)


def several(values: str | None) -> list[str] | None:
    return None if values is None else values.split(JOINT)
