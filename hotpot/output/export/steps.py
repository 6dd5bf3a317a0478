"""A list of named steps in one language, which knows nothing of how they will be laid out."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from hotpot.output.export.code import CodeWriter
from hotpot.output.notation.writer import Code, Level
from hotpot.rules import Region
from hotpot_core import Boundary

#: A test that is never unknown. True or False if the rows cannot change it.
Truth: TypeAlias = Code | bool
#: None if no row can have it.
Number: TypeAlias = Code | None

#: What stands for an earlier step, until the language gives that a name.
_MARK = "\x01{}\x02"
_MARKED = re.compile("\x01([0-9]+)\x02")
#: R and spreadsheets limit how deep choices may nest.
_MOST_CASES = 15
_LONGEST_NAME = 24


class NamedStep(NamedTuple):
    #: None for one that is written out wherever it is used.
    title: str | None
    #: Its text, with the places of earlier steps where they are used.
    parts: tuple[str | int, ...]
    level: Level
    is_truth: bool

    @property
    def uses(self) -> list[int]:
        return [part for part in self.parts if isinstance(part, int)]


def parts_of(code: Code) -> tuple[str | int, ...]:
    return tuple(int(each) if n % 2 else each for n, each in enumerate(_MARKED.split(code.text)))


class Steps:
    """Users' text is only in steps that are added by `literal`, and is never looked through."""

    def __init__(self, kind: type[CodeWriter]) -> None:
        self.kind, self.all, self._places = (
            kind,
            list[NamedStep](),
            dict[tuple[str | int, ...], int](),
        )
        self.writer = kind(Region(Boundary("placeholder", "x"), {}))
        self.writer.has_gaps = self.writer.may_be_undefined = True
        #: Values that every row with a class has, so that nothing need ask.
        self.certain: set[Code] = set()
        #: What each and, and each or, is made of, so that none need hold another of its kind.
        self._terms: dict[tuple[str, Truth], list[Truth]] = {}

    def named(self, title: str | None, code: Code, is_truth: bool = False) -> Code:
        """Return what stands for a value from now on. Equal steps are taken once."""
        if not (marked := _MARKED.fullmatch(code.text)):
            return self._added(NamedStep(title, parts_of(code), code.level, is_truth))
        if (step := self.all[place := int(marked[1])]).title is None:
            self.all[place] = step._replace(title=title)
        return code

    def literal(self, code: Code, is_truth: bool = False) -> Code:
        return self._added(NamedStep(None, (code.text,), code.level, is_truth))

    def _added(self, step: NamedStep) -> Code:
        if (place := self._places.setdefault(step.parts, len(self.all))) == len(self.all):
            self.all.append(step)
        return Code(_MARK.format(place))

    def test(self, title: str, truth: Truth) -> Truth:
        return truth if isinstance(truth, bool) else self.named(title, truth, is_truth=True)

    # Logic

    def all_of(self, truths: Iterable[Truth]) -> Truth:
        return self._joined("And", truths, True)

    def any_of(self, truths: Iterable[Truth]) -> Truth:
        return self._joined("Or", truths, False)

    def _joined(self, name: str, truths: Iterable[Truth], idle: bool) -> Truth:
        each = list(dict.fromkeys(e for own in truths for e in self._terms.get((name, own), [own])))
        if (not idle) in each:
            return not idle
        codes = [truth for truth in each if isinstance(truth, Code)]
        joined = self.writer.chain(name, codes) if codes else idle
        self._terms[name, joined] = [*codes]
        return joined

    def no(self, truth: Truth) -> Truth:
        return not truth if isinstance(truth, bool) else self.writer.negated(truth)

    def has(self, value: Number) -> Truth:
        return value is not None and (value in self.certain or self.writer.is_known(value))

    def is_so(self, value: Number, sign: str, other: Code | float) -> Truth:
        """Compare. It fails where either side is missing."""
        right = other if isinstance(other, Code) else self.writer.constant(other)
        if value is None:
            return False
        test = self.writer.compare(sign, value, right)
        return test if value in self.certain and right is not other else self.writer.surely(test)

    # Numbers

    def chosen(self, cases: Iterable[tuple[Truth, Number]], rest: Number = None) -> Number:
        """Return the value of the first case that holds."""
        missing, live = Code(self.writer.missing), list[tuple[Code, Code]]()
        for truth, value in cases:
            if truth is True:
                rest = value
                break
            if truth is not False:
                live.append((truth, value or missing))
        while len(live) > _MOST_CASES:
            live, last = live[:-_MOST_CASES], live[-_MOST_CASES:]
            rest = self.named("failing the others", self.writer.choose(last, rest or missing))
        return self.writer.choose(live, rest or missing) if live else rest

    def only_if(self, truth: Truth, value: Number) -> Number:
        return value and self.chosen([(truth, value)])

    def either(self, value: Number, other: Number) -> Number:
        """Return the first if it is known."""
        if value is None or other is None or value in self.certain:
            return value or other
        return self.writer.call("coalesce", value, other)

    # Laying out

    def needed(self, results: Iterable[Code]) -> list[int]:
        """Return the places of the steps with titles that some results use, in order."""
        used = {part for code in results for part in parts_of(code) if isinstance(part, int)}
        for place in reversed(range(len(self.all))):
            used.update(self.all[place].uses if place in used else ())
        return [place for place in sorted(used) if self.all[place].title is not None]

    def length_in_full(self, results: Iterable[Code]) -> int:
        """Return about how long some results are, if each step is written out where it is used."""
        lengths: list[int] = []
        for parts in (*(step.parts for step in self.all), *map(parts_of, results)):
            lengths.append(sum(lengths[e] if isinstance(e, int) else len(e) for e in parts))
        return sum(lengths[len(self.all) :])

    def speller(self, names: dict[int, str]) -> Callable[[Code | int], str]:
        """Return what writes a result, or a step's value. A step with no name is written out."""
        texts: dict[int, str] = {}

        def spelled(given: Code | int) -> str:
            if given in texts:
                return texts[given]
            parts = self.all[given].parts if isinstance(given, int) else parts_of(given)
            text = ""
            for n, part in enumerate(parts):
                if isinstance(part, str):
                    text += part
                elif part in names:
                    text += names[part]
                else:
                    is_bare = self.all[part].level == Level.ATOM or _stands_alone(parts, n)
                    text += spelled(part) if is_bare else f"({spelled(part)})"
            return texts.setdefault(given, text) if isinstance(given, int) else text

        return spelled

    def variables(self, places: Sequence[int], taken: Iterable[str]) -> dict[int, str]:
        """Name some steps after their titles. The number keeps each apart from any keyword."""
        names, used = {}, {name.lower() for name in taken}
        for number, place in enumerate(places, 1):
            name = f"{as_variable(self.all[place].title or '')}_{number}"
            while name.lower() in used:
                name += "_"
            names[place] = name
        return names


def as_variable(text: str) -> str:
    name = "_".join(re.findall("[A-Za-z0-9]+", text))[:_LONGEST_NAME].rstrip("_")
    return name if name[:1].isalpha() else f"v{name}"


def _stands_alone(parts: Sequence[str | int], place: int) -> bool:
    """Whether a part is the whole text, or a whole argument of a function."""
    before, after = str(parts[place - 1]), str(parts[place + 1])
    if not (before or after):
        return len(parts) == 3
    return before.endswith(("(", ", ", "WHEN ")) and after.startswith((")", ",", " THEN"))
