"""What a file leaves ambiguous, with the answers that a user may give."""

import shlex
from typing import Any, NamedTuple

from hotpot_core import InputError


class Answer(NamedTuple):
    """A field of `Reading`, a value for it, and what that does, in words that name no option."""

    option: str
    value: Any
    effect: str

    @property
    def flag(self) -> str:
        name = "--" + self.option.replace("_", "-")
        return name if self.value is True else f"{name} {shlex.quote(str(self.value))}"


class Question(InputError):
    """An error that an answer would settle. The message gives them as the command's options."""

    def __init__(self, problem: str, *answers: Answer) -> None:
        super().__init__(problem, *answers)
        self.problem, self.answers = problem, answers

    def __str__(self) -> str:
        *others, last = (f"{answer.flag} to {answer.effect}" for answer in self.answers)
        return f"{self.problem} Give {', '.join([*others, 'or ' * bool(others) + last])}."


def which_header(problem: str, *lines: int) -> Question:
    answers = (Answer("header", line, f"take line {line} as the header") for line in lines)
    return Question(problem, *answers, Answer("header", 0, "read it with no header"))


def which_sheet(problem: str, names: list[str]) -> Question:
    return Question(problem, *(Answer("sheet", name, f"read {name!r}") for name in names[:20]))
