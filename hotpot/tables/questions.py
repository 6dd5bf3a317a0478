"""What a table leaves ambiguous, with the answers that a user may give."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from hotpot.options.voice import offers, spelled
from hotpot_core import InputError


class Answer(NamedTuple):
    """An option, a value for it, and what that does, in words that name no option."""

    option: str
    value: Any
    effect: str
    #: Whether the value has a word in capitals, such as NAME, that the user must fill in.
    is_open: bool = False


class Question(InputError):
    """An error that an answer would settle."""

    def __init__(self, problem: str, *answers: Answer) -> None:
        super().__init__(problem, *answers)
        self.problem, self.answers = problem, answers

    @property
    def parts(self) -> Sequence["Question"]:
        return [self]

    def __str__(self) -> str:
        return f"{self.problem} {advice(self.answers)}".rstrip()


class Questions(Question):
    """Several at once, so that one more run can settle them all."""

    def __init__(self, *parts: Question) -> None:
        answers = (answer for part in parts for answer in part.answers)
        super().__init__(" ".join(part.problem for part in parts), *answers)
        self.args = self._parts = parts

    @property
    def parts(self) -> Sequence[Question]:
        return self._parts

    def __str__(self) -> str:
        numbered = (f"{number}. {part}" for number, part in enumerate(self.parts, 1))
        return "\n".join([f"There are {len(self.parts)} questions about the table.", *numbered])


def advice(answers: Sequence[Answer]) -> str:
    """Return a sentence that offers each answer."""
    if not answers:
        return ""
    *others, last = (f"{spelled(a.option, a.value)} to {a.effect}" for a in answers)
    choices = ", ".join([*others, f"or {last}"]) if others else last
    return f"Give {choices}.{_where_to_give(answers)}"


def _where_to_give(answers: Sequence[Answer]) -> str:
    """In Python, what says how to read a table is given to the function that reads it."""
    names = dict.fromkeys(a.option for a in answers if a.option not in ("columns", "errors"))
    if not (names and offers("read_table")):
        return ""
    if list(names) == ["units"]:
        return " That is for hotpot.classify, or for hotpot.read_table, which takes a frame too."
    return f" hotpot.read_table takes {' and '.join(map(spelled, names))}."


class Doubts:
    """Gathers questions, so that work can go on to find the rest."""

    def __init__(self) -> None:
        self.questions: list[Question] = []

    def add(self, question: Question) -> None:
        known = {each.problem for each in self.questions}
        self.questions += [part for part in question.parts if part.problem not in known]

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except Question as question:
            self.add(question)

    def ask(self) -> None:
        if self.questions:
            raise self.questions[0] if len(self.questions) == 1 else Questions(*self.questions)


def which_header(problem: str, *lines: int) -> Question:
    answers = (Answer("header", line, f"take line {line} as the header") for line in lines)
    return Question(problem, *answers, Answer("header", 0, "read it with no header"))


def which_sheet(problem: str, names: list[str]) -> Question:
    return Question(problem, *(Answer("sheet", name, f"read {name!r}") for name in names[:20]))
