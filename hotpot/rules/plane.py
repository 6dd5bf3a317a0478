"""How a table's columns become the two coordinates that a rule is drawn in.

Columns give features, each as it is or by a formula. Two features are the coordinates, and three
are parts of a whole, which give them. Last, each coordinate goes on its axis.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from hotpot.rules.axes import LINEAR, Columns, Names, read_axes
from hotpot_core import FormulaError, InputError
from hotpot_core.arrays import Floats
from hotpot_core.names import Feature, parse_feature, quoted, renamed, symbol
from hotpot_core.numeric import evaluator

UNNAMED = ("x1", "x2", "x3")
TRIANGLES = ("ternary", "logratio")


@dataclass(frozen=True)
class Plane:
    features: tuple[str, ...]
    axes: Names = LINEAR
    #: The features that are formulas of columns. The others are columns of those very names.
    formulas: frozenset[str] = frozenset()
    #: For three parts: "ternary", in which x and y are the first two as percentages of the sum,
    #: or "logratio", in which they are the natural logs of the first two over the third.
    triangle: str | None = None
    #: Each column's unit, where it came with one.
    units: tuple[tuple[str, str], ...] = ()

    @cached_property
    def definitions(self) -> tuple[Feature, ...]:
        return tuple(
            parse_feature(text) if text in self.formulas else Feature(symbol(0), (text,))
            for text in self.features
        )

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads, in the order in which they first appear."""
        return tuple(dict.fromkeys(name for each in self.definitions for name in each.columns))

    @property
    def is_plain(self) -> bool:
        """Whether the coordinates are two columns as they are."""
        return not (self.formulas or self.triangle)

    @property
    def is_unnamed(self) -> bool:
        return self.features == UNNAMED[: len(self.features)]

    @cached_property
    def names(self) -> Names:
        """What the two coordinates are called."""
        first, second, *rest = self.features
        if self.triangle == "logratio":
            return f"ln({first}/{rest[0]})", f"ln({second}/{rest[0]})"
        return (f"{first} (%)", f"{second} (%)") if self.triangle else (first, second)

    @property
    def computed(self) -> tuple[bool, bool]:
        """Whether x, and y, come of arithmetic, and so may be off in their last digit."""
        first, second = (
            bool(self.triangle) or feature in self.formulas or axis != "linear"
            for feature, axis in zip(self.features, self.axes, strict=False)
        )
        return first, second

    @property
    def variables(self) -> dict[str, str]:
        """What each feature's own name means in a formula."""
        if self.triangle == "logratio" or "auto" in self.axes:
            return {}
        meanings = ("x", "y", "(100 - x - y)")
        # On a log axis x is a logarithm, but the name is still the feature itself.
        undone = {"log": "(10^{})", "asinh": "sinh({})"}
        found = {}
        for feature, meaning, axis in zip(self.features, meanings, (*self.axes, ""), strict=False):
            scale, _, cofactor = axis.partition(":")
            plain = undone.get(scale, "{}").format(meaning)
            found[feature] = f"({cofactor}*{plain})" if cofactor else plain
        return found

    def unit(self, name: str) -> str | None:
        return dict(self.units).get(name)

    def feature(self, place: int, column: Callable[[str], Floats]) -> Floats:
        """Work out one feature, which is NaN where its formula is undefined."""
        expr, names = self.definitions[place]
        values = {symbol(index).name: column(name) for index, name in enumerate(names)}
        with np.errstate(all="ignore"):
            return np.asarray(evaluator(expr)(values))

    def coordinates(self, features: Sequence[Floats]) -> Columns:
        """Return NaN for parts that are not a composition."""
        if not self.triangle:
            return features[0], features[1]
        a, b, c = features
        with np.errstate(all="ignore"):
            if self.triangle == "logratio":
                first, second, is_whole = np.log(a / c), np.log(b / c), (a > 0) & (b > 0) & (c > 0)
            else:
                total, is_whole = a + b + c, (a >= 0) & (b >= 0) & (c >= 0)
                first, second = 100 * a / total, 100 * b / total
        is_whole &= np.isfinite(c)
        return np.where(is_whole, first, np.nan), np.where(is_whole, second, np.nan)

    def features_at(self, coordinates: Columns) -> tuple[Floats, ...]:
        """Undo `coordinates`. Parts come as percentages."""
        first, second = coordinates
        if self.triangle == "logratio":
            logs = np.array([first, second, 0 * first])
            parts = np.exp(logs - logs.max(axis=0))
            return tuple(100 * parts / parts.sum(axis=0))
        return (first, second, (100 - first - second).clip(0)) if self.triangle else coordinates

    def expressions(self, symbols: Sequence[sp.Expr]) -> list[sp.Expr]:
        """Return the coordinates in sympy, given what stands for each of `columns`."""
        meanings = dict(zip(self.columns, symbols, strict=True))
        features = [
            expr.xreplace({symbol(place): meanings[name] for place, name in enumerate(names)})
            for expr, names in self.definitions
        ]
        if self.triangle == "logratio":
            return [sp.log(part / features[2]) for part in features[:2]]
        return [100 * part / sum(features) for part in features[:2]] if self.triangle else features

    def with_columns(self, names: dict[str, str]) -> "Plane":
        """Return the plane as it reads columns of other names."""
        written = {old: quoted(new) for old, new in names.items()}
        texts = {
            text: names.get(text, renamed(text, written) if text in self.formulas else text)
            for text in self.features
        }
        return replace(
            self,
            features=tuple(texts.values()),
            formulas=frozenset(texts[text] for text in self.formulas if text not in names),
            units=tuple((names.get(name, name), unit) for name, unit in self.units),
        )


def read_plane(features: Any, axes: Any, is_column: Callable[[str], bool] | None = None) -> Plane:
    """Check what a user gave. With no table at hand, a feature's spelling tells if it is a name."""
    pair = read_axes(axes, ("auto",) * bool(is_column) + TRIANGLES)
    triangle = pair[0] if pair[0] in TRIANGLES else None
    if set(pair) & set(TRIANGLES) and pair[0] != pair[1]:
        raise InputError(f"A triangle has no axes of its own: give just one of {TRIANGLES}.")
    count = 3 if triangle else 2
    is_list = np.iterable(features) and not isinstance(features, str)
    texts = UNNAMED[:count] if features is None else tuple(map(str, features)) if is_list else ()
    if len(set(texts)) != count or len(texts) != count:
        advice = " Three parts of a whole need axes='ternary' or 'logratio'." * (len(texts) == 3)
        wanted = "three different parts" if triangle else "two different names"
        raise InputError(f"features must be {wanted}, not {features!r}.{advice}")
    formulas = {text for text in texts if not (is_column or _is_name)(text)}
    plane = Plane(texts, LINEAR if triangle else pair, frozenset(formulas), triangle)
    # A name in backticks is a column and no more.
    bare = {
        t: d.columns[0] for t, d in zip(texts, plane.definitions, strict=True) if d.expr.is_Symbol
    }
    features = tuple(bare.get(text, text) for text in texts)
    return replace(plane, features=features, formulas=frozenset(formulas - set(bare)))


def _is_name(text: str) -> bool:
    """Whether it is spelled as columns are, like CA-125, or else is no formula."""
    return bool(re.fullmatch(r"[\w-]+", text)) or as_formula(text) is None


def as_formula(text: str) -> Feature | None:
    try:
        return parse_feature(text)
    except FormulaError:
        return None
