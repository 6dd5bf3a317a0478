"""What a plane's columns mean: the one store of their units, ranges and formulas."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from hotpot.rules.conditions import TOTAL, numbers_in, words_in
from hotpot.rules.names import parse_feature, quantities_in
from hotpot_core import Column, InputError, Whole
from hotpot_core.errors import did_you_mean, listed

MAX_COLUMNS = 200
_MOST_FORMULAS = 12


@dataclass(frozen=True)
class Meanings:
    columns: tuple[Column, ...] = ()
    whole: Whole | None = None
    #: Each reason for which the rule does not apply, with a condition on the prepared columns.
    excludes: tuple[tuple[str, str], ...] = ()
    #: The names that a diagram chose, and not its user. A header that happens to be just such a
    #: name is only one of the candidates: Y may be a northing, beside Y (ppm).
    published: frozenset[str] = frozenset()
    #: Whether a rule was fitted to the columns as they stood, so that a ratio of two is never
    #: put in one unit.
    is_fitted: bool = False
    #: As ``excludes``: each reason to doubt a class; each label that a row may have without a
    #: place; and each label of a scheme.
    cautions: tuple[tuple[str, str], ...] = ()
    unplaced: tuple[tuple[str, str], ...] = ()
    steps: tuple[tuple[str, str], ...] = ()
    #: The name and the `Rule` of each diagram whose classes its conditions test.
    related: tuple[tuple[str, Any], ...] = ()

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def of(self, name: str) -> Column:
        return self._by_name.get(name) or Column(name)

    @property
    def members(self) -> tuple[str, ...]:
        """The columns of the whole."""
        return (*self.whole.parts, *self.whole.minor) if self.whole else ()

    @property
    def conditions(self) -> list[str]:
        return [text for _, text in (*self.excludes, *self.cautions, *self.unplaced, *self.steps)]

    @property
    def is_preparing(self) -> bool:
        """Whether a table's values may be changed, or set aside, other than by their units."""
        are_bare = all(column == _as_it_stands(column) for column in self.columns)
        return bool(self.whole or self.conditions) or not are_bare

    def with_units(self, units: Mapping[str, str | None]) -> "Meanings":
        stated = {name: replace(self.of(name), unit=unit) for name, unit in units.items() if unit}
        return replace(self, columns=tuple((self._by_name | stated).values()))

    def as_is(self, names: Iterable[str]) -> "Meanings":
        """Keep only what finds some columns, and converts their stated units."""
        columns = tuple(_as_it_stands(self.of(name)) for name in names)
        return Meanings(columns, published=self.published, is_fitted=self.is_fitted)

    def for_any_point(self) -> "Meanings":
        """Keep what names, converts and works out the columns: nothing that refuses a point."""
        columns = (replace(_as_it_stands(each), formulas=each.formulas) for each in self.columns)
        return Meanings(tuple(columns), published=self.published, is_fitted=self.is_fitted)

    def needed_for(self, names: Iterable[str]) -> "Meanings":
        """Drop the columns that nothing leads to, since many diagrams may share one list."""
        tested = [name for text in self.conditions for name in numbers_in(text)]
        tested = [name for name in tested if not (self.whole and name == TOTAL)]
        # Any other name that is compared with a word may be a diagram's.
        tested += [n for text in self.conditions for n, _ in words_in(text) if n in self._by_name]
        outside = self.whole.outside if self.whole else ()
        left, found = [*names, *self.members, *outside, *tested], dict[str, Column]()
        while left:
            if (name := left.pop(0)) not in found:
                found[name] = column = self.of(name)
                left += [name for text in column.formulas for name in quantities_in(text)]
        return replace(self, columns=tuple(found.values()), published=frozenset(found))

    def checked(self) -> "Meanings":
        """Refuse what a plugin or a saved file should not hold."""
        if len(self._by_name) < len(self.columns) or len(self.columns) > MAX_COLUMNS:
            raise InputError(f"It may have {MAX_COLUMNS} columns, each described once.")
        texts = [*self.members, *chain(*self.excludes, *self.cautions, *self.unplaced, *self.steps)]
        numbers: list[object] = []
        for column in self.columns:
            sizes = dict(column.equivalents)
            texts += [column.name, *column.aliases, *column.formulas, *column.error_names]
            texts += [column.unit or "", *sizes, *column.other_units]
            texts += [*chain(*column.words), *chain(*column.limit_flags, *column.wordings)]
            limits = (column.at_least, column.above, column.at_most, column.signal_to_noise)
            numbers += [*column.usual, *(each for each in limits if each is not None)]
            numbers += [size for size in sizes.values() if not _is_in_x(size)]
            if len(column.usual) not in (0, 2):
                raise InputError("A column's usual range is two numbers.")
            if len(column.formulas) > _MOST_FORMULAS:
                raise InputError(f"A column may have {_MOST_FORMULAS} formulas.")
        if whole := self.whole:
            numbers += [*whole.within, *whole.totals]
            texts += [whole.description, *whole.outside]
        if not all(isinstance(text, str) for text in texts):
            raise InputError("Its columns' names, units and formulas must be text.")
        if not all(isinstance(n, int | float) and math.isfinite(n) for n in numbers):
            raise InputError("Its columns' limits must be finite numbers.")
        if whole and not (
            len(whole.parts) > 1 and len(whole.within) == 2 and min(whole.totals, default=0) > 0
        ):
            raise InputError("A whole needs two parts or more, two limits, and a positive total.")
        self.needed_for(self._by_name)  # which parses every formula
        related = dict(self.related)
        for name, word in (each for text in self.conditions for each in words_in(text)):
            labels = list(map(str, related[name].classes.tolist())) if name in related else [word]
            if word not in labels:
                raise InputError(
                    f"{name} has no class {word!r}.{did_you_mean(word, labels)} Its classes are "
                    f"{listed(labels, 20)}."
                )
        return self


def _as_it_stands(column: Column) -> Column:
    return Column(column.name, column.unit, aliases=column.aliases, equivalents=column.equivalents)


def _is_in_x(formula: object) -> bool:
    return isinstance(formula, str) and parse_feature(formula).columns == ("x",)


def require_distinct(names: Iterable[str], columns: Iterable[str]) -> None:
    """Refuse to let one of a table's columns stand for two quantities."""
    meant: dict[str, str] = {}
    for name, column in zip(names, columns, strict=True):
        if meant.setdefault(column, name) != name:
            raise InputError(
                f"The column {column!r} cannot stand for both of {listed([meant[column], name])}: "
                "they must be different columns."
            )
