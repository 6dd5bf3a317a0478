"""Checked, labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hotpot.data.codes import code_totals
from hotpot.data.columns import as_numbers
from hotpot.data.labels import code_of, unfit_labels
from hotpot.data.possible import PossibleValues
from hotpot.data.propagating import Spread
from hotpot.data.weights import Weights
from hotpot.options.voice import named
from hotpot.rules import LINEAR, Columns, Names, Plane
from hotpot.rules.classes import class_array, in_order, plain_label
from hotpot.rules.meanings import Meanings
from hotpot_core import InputError
from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair, taken


@dataclass(frozen=True, eq=False)
class Rows:
    """Features and a class for each row. There are two features, once a pair has been chosen."""

    names: tuple[str, ...]
    columns: tuple[Floats, ...]
    units: tuple[str | None, ...]
    #: The sorted labels, and each row's place among them.
    classes: Array
    codes: Array
    weights: Weights = field(default_factory=Weights)
    #: The class that the user called positive and, if others were merged against it, their labels.
    positive: int | None = None
    merged: tuple[Any, ...] = ()
    #: If the positive class was made of several, the labels that they had.
    merged_positive: tuple[Any, ...] = ()
    #: For messages: what the labels are called, and each row's line in its file.
    label_name: str = "y"
    lines: Ints | None = None
    #: What gave the columns, unless they are just columns of these names.
    source: Plane | None = None
    #: The names of the table's other columns.
    unused: tuple[str, ...] = ()
    #: If the labels came as ordered categories, those.
    stated_order: tuple[Any, ...] = ()
    #: The values of the plane's covariates.
    covariates: tuple[Floats, ...] = ()
    #: If the columns have errors or limits, the values that each row may truly have.
    possible: PossibleValues | None = None
    #: For a picture: their errors' bars, and their limits' arrows.
    spread: Spread | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints | Bools) -> "Rows":
        return replace(
            self,
            columns=taken(self.columns, rows),
            covariates=taken(self.covariates, rows),
            possible=self.possible and self.possible[rows],
            spread=self.spread and self.spread[rows],
            codes=self.codes[rows],
            weights=self.weights[rows],
            lines=None if self.lines is None else self.lines[rows],
        )

    def with_features(self, places: Sequence[int]) -> "Rows":
        return replace(
            self,
            names=tuple(self.names[place] for place in places),
            columns=tuple(self.columns[place] for place in places),
            units=tuple(self.units[place] for place in places),
        )

    def plane(self, axes: Names = LINEAR) -> Plane:
        """Return the plane of the two columns. A triangle has no axes to choose."""
        if self.source:
            return self.source.with_axes(axes)
        plane = Plane(self.names, axes, meanings=Meanings(is_fitted=True))
        return plane.with_units(dict(zip(self.names, self.units, strict=True)))

    def seen_plane(self, axes: Names) -> Plane:
        """Return it with the extent and the typical values that its covariates have here."""
        plane = self.plane(axes)
        each = zip(plane.covariates, self.counted.covariates, strict=True)
        return replace(plane, covariates=tuple(own.seen_in(values) for own, values in each))

    @property
    def coordinates(self) -> Columns:
        first, second = self.columns
        return first, second, *self.covariates

    @cached_property
    def extent(self) -> tuple[Pair, ...]:
        """The least and greatest value of each feature."""
        return tuple((float(column.min()), float(column.max())) for column in self.columns)

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows in each class, repeats included."""
        return code_totals(self.codes, self.weights.counts, len(self.classes)).astype(int)

    @property
    def counted(self) -> "Rows":
        """The rows whose weight is not zero."""
        weights = self.weights.values
        return self if weights is None or weights.min() else self[weights > 0]

    def class_weighted(self, class_weight: Mapping[Any, float] | str | None) -> Weights:
        """Return the weights, with each row's importance multiplied by that of its class."""
        if class_weight is None:
            return self.weights
        labels, option = self.classes.tolist(), named("class_weight")
        if isinstance(class_weight, Mapping):
            given = {plain_label(label): factor for label, factor in class_weight.items()}
            if unknown := [label for label in given if label not in labels]:
                raise InputError(f"{option} names {unknown[0]!r}; the classes are {labels}.")
            factors = as_numbers([given.get(label, 1) for label in labels], option)
            if not (np.isfinite(factors) & (factors > 0)).all():
                raise InputError(f"Each {option} must be positive and finite: {class_weight}.")
        elif isinstance(class_weight, str) and class_weight == "balanced":
            totals = np.bincount(self.codes, self.weights.values, len(labels))
            factors = totals.sum() / (np.count_nonzero(totals) * np.where(totals > 0, totals, 1))
        else:
            raise InputError(f"{option} must be a dict or 'balanced', not {class_weight!r}.")
        return self.weights.times(factors.take(self.codes))

    def with_positive(self, positive: Sequence[Any]) -> "Rows":
        """Make one class, the positive one, of some labels. The others become one too."""
        own = sorted({code_of(label, self.classes, self.label_name) for label in positive})
        if len(own) == 1 and len(self.classes) <= 2:
            return replace(self, positive=own[0])
        labels = self.classes.tolist()
        favoured = tuple(labels[code] for code in own)
        rest = tuple(label for code, label in enumerate(labels) if code not in own)
        if not rest:
            raise InputError(
                f"{self.label_name} has no label but the positive ones: leave one out."
            )
        if len(favoured) == 1:
            pair, favoured = [favoured[0], f"not {favoured[0]}"], ()
        else:
            either = " or ".join(map(str, favoured))
            pair = [either, f"not ({either})"]
        order = in_order(pair)
        return replace(
            self,
            classes=class_array([pair[place] for place in order]),
            codes=(np.isin(self.codes, own) == bool(order[0])).astype(np.int16),
            positive=order[0],
            merged=rest,
            merged_positive=favoured,
        )

    def label_problem(self) -> str | None:
        """Describe what suggests that the labels are not the classes that were meant."""
        return (
            unfit_labels(self.classes, self.sizes, self.label_name)
            if len(self.classes) > 2
            else None
        )

    def require_classes(self) -> None:
        if len(self.classes) == 1:
            raise InputError(
                f"{self.label_name} has only one class, {self.classes.tolist()[0]!r}; "
                "two are needed."
            )
        if np.count_nonzero(self.counted.sizes) < 2:
            raise InputError(
                "The weights or counts are zero for a whole class, which leaves at most one class."
            )

    def require_variety(self) -> None:
        for name, (low, high) in zip(self.names, self.extent, strict=True):
            if low == high:
                raise InputError(f"Column {name!r} is constant ({low:g}), so it divides nothing.")
        for name, values in zip(self.plane().covariate_names, self.covariates, strict=True):
            if values.min() == values.max():
                raise InputError(f"The covariate {name!r} is constant, so nothing moves with it.")
