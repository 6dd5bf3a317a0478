"""How a table's columns become the two coordinates that a rule is drawn in.

Columns give features, each as it is or by a formula. Two features are the coordinates, and three
are parts of a whole, which give them. Last, each coordinate goes on its axis. Covariates are
further columns, which a rule's edges may move with.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np
import sympy as sp

from hotpot.rules.axes import LINEAR, Columns, Names
from hotpot.rules.covariates import Covariate
from hotpot.rules.meanings import Meanings, require_distinct
from hotpot.rules.names import (
    Feature,
    added_in,
    parse_feature,
    quoted,
    substituted,
    symbol,
    terms_of,
)
from hotpot.rules.slack import Computed, Inexactness, inexactness_of
from hotpot.rules.sums import worked_out
from hotpot.units.vocabulary import ANY, PURE
from hotpot_core import FormulaError
from hotpot_core.arrays import Floats

NO_MEANINGS = Meanings()
#: Given for a column, it says that the table does not have it.
ABSENT = "none"
UNNAMED = ("x1", "x2", "x3")

Text = TypeVar("Text")


class Notation(Protocol[Text]):
    """The arithmetic that a plane needs to write itself in some language."""

    def number(self, value: float) -> Text: ...
    def add(self, terms: Sequence[Text]) -> Text: ...
    def multiply(self, factors: Sequence[Text]) -> Text: ...
    def divide(self, top: Text, bottom: Text) -> Text: ...
    def call(self, name: str, *args: Text) -> Text: ...
    def compare(self, sign: str, left: Text, right: Text) -> Text: ...


class Pointing(NamedTuple):
    """Where a user has said that a table holds a plane's columns."""

    #: The plane as it was made, and for some of its names a header, a formula or `ABSENT`.
    plane: "Plane"
    to: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Plane:
    """Two features, each on an axis of its own."""

    #: What is given for ``axes`` to get this kind of plane, and its number of features.
    kind: ClassVar[str | None] = None
    size: ClassVar[int] = 2
    #: Whether each coordinate may be put on a log or asinh axis.
    has_axes: ClassVar[bool] = True
    #: Whether people read its features as percentages of their sum, and x and y as the first two.
    is_in_percent: ClassVar[bool] = False

    features: tuple[str, ...]
    axes: Names = LINEAR
    #: The features that are formulas of columns. The others are columns of those very names.
    formulas: frozenset[str] = frozenset()
    meanings: Meanings = NO_MEANINGS
    #: In the order of each shape's own names for them.
    covariates: tuple[Covariate, ...] = ()
    #: If it has been given a table's own names, which it then shows. A table is read by `own`.
    pointing: Pointing | None = None

    @property
    def own(self) -> "Plane":
        """The plane as it was made, with all that its columns mean."""
        return self.pointing.plane if self.pointing else self

    @property
    def pointed(self) -> dict[str, str]:
        return dict(self.pointing.to) if self.pointing else {}

    @cached_property
    def definitions(self) -> tuple[Feature, ...]:
        return tuple(
            parse_feature(text) if text in self.formulas else Feature(symbol(0), (text,))
            for text in self.features
        )

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads, in the order in which they first appear."""
        of_features = (name for each in self.definitions for name in each.columns)
        return tuple(dict.fromkeys([*of_features, *self.covariate_names]))

    @property
    def covariate_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.covariates)

    @property
    def is_plain(self) -> bool:
        """Whether the coordinates are two columns as they are."""
        return not self.formulas

    @property
    def is_unnamed(self) -> bool:
        return self.features == UNNAMED[: self.size]

    @property
    def names(self) -> Names:
        """What the two coordinates are called."""
        return self.features[0], self.features[1]

    @property
    def scales(self) -> Names | str:
        """What a user gives for ``axes`` to get this plane."""
        return self.kind or self.axes

    def with_axes(self, axes: Names) -> "Plane":
        return replace(self, axes=axes)

    @property
    def is_transformed(self) -> bool:
        """Whether x or y is something other than a feature itself."""
        return self.axes != LINEAR

    @cached_property
    def computed(self) -> Computed:
        """How inexact x and y are."""
        first, second = map(self._inexactness, self.features, self.axes)
        return first, second

    def _inexactness(self, text: str, axis: str) -> Inexactness:
        if axis == "log":
            return Inexactness.ABSOLUTE
        if text in self.formulas:
            return inexactness_of(parse_feature(text).expr)
        # A name such as u-g is worked out too, if a table turns out to have u and g.
        found = as_formula(text)
        if found and len(found.columns) > 1:
            return inexactness_of(found.expr)
        return Inexactness.NONE if axis == "linear" else Inexactness.RELATIVE

    @property
    def variables(self) -> dict[str, str]:
        """What each feature's own name means in a formula."""
        if "auto" in self.axes:
            return {}
        # On a log axis x is a logarithm, but the name is still the feature itself.
        undone = {"log": "(10^{})", "asinh": "sinh({})"}
        found = {}
        for feature, variable, axis in zip(self.features, "xy", self.axes, strict=True):
            scale, _, cofactor = axis.partition(":")
            plain = undone.get(scale, "{}").format(variable)
            found[feature] = f"({cofactor}*{plain})" if cofactor else plain
        return found

    def unit(self, name: str) -> str | None:
        unit = self.meanings.of(name).unit
        return None if unit in (PURE, ANY) else unit

    @property
    def units(self) -> dict[str, str]:
        """The unit of each of `columns` that has one."""
        return {name: unit for name in self.columns if (unit := self.unit(name))}

    def with_units(self, units: Mapping[str, str | None]) -> "Plane":
        return replace(self, meanings=self.meanings.with_units(units))

    @property
    def combined(self) -> list[tuple[str, ...]]:
        """Each group of columns that a formula combines."""
        return [each.columns for each in self.definitions if len(each.columns) > 1]

    @property
    def added(self) -> list[tuple[str, ...]]:
        """Each group of columns that are added together, and that must so share their unit."""
        return [group for each in self.definitions for group in added_in(each)]

    @property
    def known_names(self) -> list[str]:
        """All that a user may point to a column of their own."""
        described = (column.name for column in self.own.meanings.columns)
        names = [*self.columns, *self.features, *self.own.columns, *self.own.features, *described]
        names += [name for _, rule in self.own.meanings.related for name in rule.plane.known_names]
        return list(dict.fromkeys(names))

    def feature(self, place: int, column: Callable[[str], Floats]) -> Floats:
        """Work out one feature, which is NaN where its formula is undefined."""
        expr, names = self.definitions[place]
        return worked_out(expr, {symbol(i).name: column(name) for i, name in enumerate(names)})

    def coordinates(self, features: Sequence[Floats]) -> Columns:
        """Return NaN for values that are no point of the plane."""
        return features[0], features[1]

    def written_coordinates(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        """Write the arithmetic of `coordinates`."""
        return list(features)

    def written_needs(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        """Write what must hold for the features to be a point of the plane, on its axes."""
        return [
            notation.compare(">", feature, notation.number(0))
            for feature, axis in zip(features, self.axes, strict=True)
            if axis == "log"
        ]

    def fault(self, features: Sequence[float], place: str) -> str | None:
        """Say why one row's finite features are no point of the plane, if they are not."""
        return None

    def features_at(self, coordinates: Columns) -> tuple[Floats, ...]:
        """Undo `coordinates`."""
        return coordinates[:2]

    def expressions(self, symbols: Sequence[sp.Expr]) -> list[sp.Expr]:
        """Return the coordinates in sympy, given what stands for each of `columns`."""
        meanings = dict(zip(self.columns, symbols, strict=True))
        return [
            expr.xreplace({symbol(place): meanings[name] for place, name in enumerate(names)})
            for expr, names in self.definitions
        ]

    def rewritten(self, names: Mapping[str, str], formulas: Mapping[str, str]) -> "Plane":
        """Return it with some columns or features renamed, and formulas for some columns."""
        require_distinct(self.columns, (names.get(name, name) for name in self.columns))
        require_distinct(self.features, (names.get(name, name) for name in self.features))
        written = {old: quoted(new) for old, new in names.items() if old not in formulas}
        features, worked_out = [], set()
        for text in self.features:
            if text in formulas or (text in self.formulas and text not in names):
                features.append(formulas.get(text) or substituted(text, written | dict(formulas)))
                worked_out.add(features[-1])
            else:
                features.append(names.get(text, text))
        covariates = (replace(c, name=names.get(c.name, c.name)) for c in self.covariates)
        return replace(
            self,
            features=tuple(features),
            formulas=frozenset(worked_out),
            covariates=tuple(covariates),
        )


class Composition(Plane):
    """Three parts of a whole, which are drawn in a triangle."""

    size = 3
    has_axes = False

    @property
    def is_plain(self) -> bool:
        return False

    @property
    def is_transformed(self) -> bool:
        return True

    @property
    def combined(self) -> list[tuple[str, ...]]:
        return [tuple(dict.fromkeys(name for each in self.definitions for name in each.columns))]

    @property
    def added(self) -> list[tuple[str, ...]]:
        terms = (name for each in self.definitions for name in terms_of(each.expr, each.columns))
        return [tuple(dict.fromkeys(terms)), *super().added]

    def with_axes(self, axes: Names) -> Plane:
        return self  # it has none to choose

    def fault(self, features: Sequence[float], place: str) -> str | None:
        if min(features) < 0:
            return f"A part of a whole cannot be negative, as one is {place}."
        if max(features) == 0:
            return f"Every part is zero {place}, so they make no whole."
        return None


class Ternary(Composition):
    """x and y are the first two parts, as percentages of the sum."""

    kind = "ternary"
    is_in_percent = True
    computed = (Inexactness.RELATIVE, Inexactness.RELATIVE)

    @property
    def names(self) -> Names:
        return f"{self.features[0]} (%)", f"{self.features[1]} (%)"

    @property
    def variables(self) -> dict[str, str]:
        return dict(zip(self.features, ("x", "y", "(100 - x - y)"), strict=True))

    def coordinates(self, features: Sequence[Floats]) -> Columns:
        a, b, c = features
        with np.errstate(all="ignore"):
            total = np.where((a >= 0) & (b >= 0) & (c >= 0) & np.isfinite(c), a + b + c, np.nan)
            return 100 * a / total, 100 * b / total

    def written_coordinates(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        total, hundred = notation.add(features), notation.number(100)
        return [notation.divide(notation.multiply([hundred, part]), total) for part in features[:2]]

    def written_needs(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        zero = notation.number(0)
        needs = [notation.compare(">=", part, zero) for part in features]
        return [*needs, notation.compare(">", notation.add(features), zero)]

    def features_at(self, coordinates: Columns) -> tuple[Floats, ...]:
        first, second, *_ = coordinates
        return first, second, (100 - first - second).clip(0)

    def expressions(self, symbols: Sequence[sp.Expr]) -> list[sp.Expr]:
        parts = super().expressions(symbols)
        return [100 * part / sum(parts) for part in parts[:2]]


class LogRatio(Composition):
    """x and y are the natural logarithms of the first two parts over the third."""

    kind = "logratio"
    computed = (Inexactness.ABSOLUTE, Inexactness.ABSOLUTE)

    @property
    def names(self) -> Names:
        first, second, third = self.features
        return f"ln({first}/{third})", f"ln({second}/{third})"

    @property
    def variables(self) -> dict[str, str]:
        return {}

    def coordinates(self, features: Sequence[Floats]) -> Columns:
        a, b, c = features
        with np.errstate(all="ignore"):
            base = np.where((a > 0) & (b > 0) & (c > 0) & np.isfinite(c), c, np.nan)
            return np.log(a / base), np.log(b / base)

    def written_coordinates(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        return [notation.call("log", notation.divide(part, features[2])) for part in features[:2]]

    def written_needs(self, features: Sequence[Text], notation: Notation[Text]) -> list[Text]:
        return [notation.compare(">", part, notation.number(0)) for part in features]

    def fault(self, features: Sequence[float], place: str) -> str | None:
        if min(features) == 0:
            return (
                f"A part is zero {place}, and has no log-ratio. Put it at half its limit of "
                "detection, or use the ternary axes."
            )
        return super().fault(features, place)

    def features_at(self, coordinates: Columns) -> tuple[Floats, ...]:
        """The parts come as percentages."""
        first, second, *_ = coordinates
        logs = np.array([first, second, 0 * first])
        parts = np.exp(logs - logs.max(axis=0))
        return tuple(100 * parts / parts.sum(axis=0))

    def expressions(self, symbols: Sequence[sp.Expr]) -> list[sp.Expr]:
        parts = super().expressions(symbols)
        return [sp.log(part / parts[2]) for part in parts[:2]]


COMPOSITIONS: dict[str, type[Plane]] = {"ternary": Ternary, "logratio": LogRatio}


def as_formula(text: str) -> Feature | None:
    try:
        return parse_feature(text)
    except FormulaError:
        return None
