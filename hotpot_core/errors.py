"""Everything hotpot raises on purpose."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class HotpotError(Exception):
    """Base of all hotpot's errors."""


class InputError(HotpotError, ValueError):
    """The data, an option or a file cannot be used."""


class FormulaError(InputError):
    """A formula cannot be read."""


class CurveError(InputError):
    """A curve is unknown, or unfit for what was asked of it."""


class PluginWarning(UserWarning):
    """A plugin was left out."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return a sentence naming the choice nearest to a mistyped word, or nothing."""
    spelling = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(word).casefold(), spelling, n=1)
    return f" Did you mean {spelling[nearest[0]]!r}?" if nearest else ""


def listed(values: Sequence[object], most: int = 12) -> str:
    """Return the first few values, quoted, for a message."""
    return ", ".join(map(repr, values[:most])) + ", ..." * (len(values) > most)


def require_choice(option: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    known = list(choices)
    if not isinstance(value, str) or value not in known:
        raise InputError(
            f"{option} must be one of {', '.join(known)}, not {value!r}."
            + did_you_mean(value, known)
        )


def joined(words: Sequence[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final
