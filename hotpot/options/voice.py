"""A message names an option as its reader would give it: in Python, the command or the page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

#: From an option's name and a value for it, or None, to the words that give it.
#: It returns None if its reader has no way to give that.
Voice: TypeAlias = Callable[[str, Any], str | None]


def _in_python(name: str, value: Any) -> str:
    keyword = "y" if name == "label" else name
    return f"{keyword}=" if value is None else f"{keyword}={value!r}"


_VOICE: ContextVar[Voice] = ContextVar("voice", default=_in_python)


def spelled(name: str, value: Any = None) -> str:
    return _VOICE.get()(name, value) or name


def named(name: str) -> str:
    """Return an option as the subject of a sentence."""
    return spelled(name).rstrip("=")


def offers(name: str, value: Any = None) -> bool:
    """Whether the reader can follow advice to use this. Only Python has a function's name."""
    return _VOICE.get()(name, value) is not None


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    token = _VOICE.set(voice)
    try:
        yield
    finally:
        _VOICE.reset(token)
