"""Fields that are options."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, Field, field, fields
from typing import Any, NamedTuple

from hotpot.options.forms import REPEATED, TEXT, Form
from hotpot.options.voice import Voice


class Flag(NamedTuple):
    """How the command takes an option. The first of its names is the usual one."""

    names: list[str]
    metavar: str | None
    help: str
    form: Form


def option(usage: str, help: str, form: Form = TEXT, *, default: Any = None) -> Any:
    """Declare a field. ``usage`` is such as "--count --counts COLUMN"."""
    names = [word for word in usage.split() if word.startswith("-")]
    metavar = " ".join(usage.split()[len(names) :]) or None
    return field(default=default, metadata={"flag": Flag(names, metavar, help, form)})


def required(usage: str, help: str) -> Any:
    return option(usage, help, default=MISSING)


def declared(kind: Any) -> Iterator[tuple[Field[Any], Flag]]:
    """Yield the options of a dataclass, or of a value of one."""
    return ((each, each.metadata["flag"]) for each in fields(kind) if "flag" in each.metadata)


def names_of(*kinds: type) -> list[str]:
    return [each.name for kind in kinds for each, _ in declared(kind)]


def chosen(value: Any) -> dict[str, Any]:
    """Return the options that are not at their defaults."""
    given = ((each, getattr(value, each.name)) for each, _ in declared(value))
    return {each.name: own for each, own in given if own != each.default}


def command_words(value: Any, names: Iterable[str] | None = None) -> list[str]:
    """Return the arguments that give the command this value, or only some of its options."""
    flags = {each.name: flag for each, flag in declared(value)}
    wanted = set(flags if names is None else names)
    return [
        word
        for name, own in chosen(value).items()
        if name in wanted
        for word in flags[name].form.write(flags[name].names[0], own)
    ]


def command_voice(*kinds: type) -> Voice:
    """Return the way in which the command spells the options of some dataclasses."""
    flags = {each.name: flag for kind in kinds for each, flag in declared(kind)}

    def spell(name: str, value: Any) -> str | None:
        if (flag := flags.get(name)) is None:
            return None
        if value is None:
            return flag.names[0]
        one = [value] if flag.form is REPEATED else value
        return shlex.join(flag.form.write(flag.names[0], one))

    return spell
