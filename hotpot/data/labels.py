"""Turn labels into classes and codes."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from hotpot.data.codes import looked_up
from hotpot.data.columns import is_masked, with_nulls
from hotpot.rules import Rule
from hotpot.rules.classes import MAX_CLASSES, class_array, in_order, plain_label
from hotpot.tables.codebook import ValueLabel
from hotpot_core import InputError
from hotpot_core.arrays import Array
from hotpot_core.errors import did_you_mean, listed

#: Among three or more classes, one with fewer rows is more likely a typo than a class.
SMALLEST_CLASS = 3


class Labels(NamedTuple):
    """Each row's place among the sorted labels, or -1 where it has none."""

    codes: Array
    classes: Array
    #: A sentence for each label that had several spellings.
    notes: list[str]
    #: If they came as ordered categories, those.
    order: tuple[Any, ...] = ()

    def present(self) -> "Labels":
        """Drop the labels that no row has."""
        is_present = np.bincount(self.codes + 1, minlength=len(self.classes) + 1)[1:] > 0
        if is_present.all():
            return self
        recoded = np.append(np.cumsum(is_present) - 1, -1).astype(self.codes.dtype)
        return Labels(recoded[self.codes], self.classes[is_present], self.notes, self.order)


def sorted_labels(distinct: Sequence[Any], codes: Array) -> Labels:
    """Recode rows by their labels' order. None, like the code -1, is no label."""
    unique = [label for label in dict.fromkeys(distinct) if label is not None]
    unique = [unique[place] for place in in_order(unique)]
    number = {label: code for code, label in enumerate(unique)}
    recoded = np.array(
        [*(number.get(label, -1) for label in distinct), -1],
        np.int16 if len(unique) < 2**15 - 1 else int,
    )
    return Labels(looked_up(recoded, codes), class_array(unique), [])


def labels_of(y: Any, what: str) -> Labels:
    """Read an array, a list or a frame's column."""
    labels = _label_array(y, what)
    firsts, codes = _factorised(labels)
    distinct = [plain_label(label) for label in labels[firsts]]  # b"SF " and b"SF" are now one
    distinct = [str(label) if isinstance(label, ValueLabel) else label for label in distinct]
    found = sorted_labels([None if _is_missing(label) else label for label in distinct], codes)
    if labels.dtype.kind != "S":
        found = found._replace(classes=np.array(found.classes.tolist(), labels.dtype))
    if (mask := is_masked(y)) is not None:
        found.codes[mask.ravel()] = -1
    kind: Any = getattr(y, "dtype", None)
    if getattr(kind, "ordered", False) or type(kind).__name__ == "Enum":  # pandas's, or polars's
        found = found._replace(order=tuple(map(plain_label, kind.categories)))
    return found


def _label_array(y: Any, what: str) -> Array:
    try:
        labels = np.asarray(y := with_nulls(y))
    except ValueError:
        raise InputError(f"{what} must be one column, but its rows differ in length.") from None
    if isinstance(y, list | tuple) and labels.dtype.kind in "US" and len(set(map(type, y))) > 1:
        labels = np.array(y, object)  # or NumPy would turn 1 and NaN into text
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if labels.ndim != 1:
        raise InputError(f"{what} must be one column of labels, not shape {labels.shape}.")
    return labels


def _factorised(labels: Array) -> tuple[list[int], Array]:
    """Return the first row with each label, and each row's place among those."""
    firsts: list[int] = []
    if labels.dtype != object:  # a comparison for each class is far quicker than a sort
        codes, is_left = np.zeros(len(labels), np.uint8), np.ones(len(labels), bool)
        while len(firsts) <= MAX_CLASSES and is_left.any():
            firsts.append(int(is_left.argmax()))
            is_left &= labels != labels[firsts[-1]]
            codes += is_left
        if not is_left.any():
            return firsts, codes
    seen: dict[Any, int] = {}
    try:
        rows = np.array([seen.setdefault(label, row) for row, label in enumerate(labels.tolist())])
    except TypeError as error:
        raise InputError(f"A label must be text, a number or a boolean ({error}).") from None
    firsts = list(seen.values())
    return firsts, np.searchsorted(firsts, rows)


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or label in (np.inf, -np.inf)
    except TypeError:  # pandas.NA
        return True


def code_of(label: Any, classes: Array, what: str) -> int:
    labels = classes.tolist()
    if plain_label(label) not in labels:
        guess = did_you_mean(label, map(str, labels))
        raise InputError(f"{what} has no label {label!r}; it has {listed(labels)}.{guess}")
    return int(labels.index(plain_label(label)))


def one_or_more(positive: Any) -> list[Any]:
    """Return the different labels that are named as positive."""
    is_several = isinstance(positive, Iterable) and not isinstance(positive, str | bytes)
    try:
        labels = list(dict.fromkeys(map(plain_label, positive if is_several else [positive])))
    except TypeError:
        labels = []
    if not labels:
        raise InputError(f"positive must be a label or a list of labels, not {positive!r}.")
    return labels


def known_codes(labels: Array, rule: Rule, what: str) -> Array:
    """Return the rule's code for each distinct label. One that it does not know is named."""
    codes = {label: code for code, label in enumerate(rule.decided.tolist())}
    if rule.has_grey_zone and (own := rule.classes.tolist()[-1]) in labels.tolist():
        raise InputError(
            f"{what} holds {own!r}, which is the rule's grey zone, and no class that a row can "
            "truly have. Leave those rows out."
        )
    codes |= dict.fromkeys(rule.merged, 0 if rule.positive else 1)
    codes |= dict.fromkeys(rule.merged_positive, rule.positive or 0)
    if rule.enclosed is not None:
        inside = (rule.enclosed, rule.labels[0])
        return np.array([rule.codes[label not in inside] for label in labels.tolist()], np.int16)
    if strangers := [label for label in labels.tolist() if label not in codes]:
        advice = did_you_mean(strangers[0], map(str, codes))
        raise InputError(
            f"{what} holds {listed(strangers)}, which the model does not know; its classes are "
            f"{listed(list(codes), MAX_CLASSES)}."
            + (advice or " Give the rows those labels, or leave out the rows of other classes.")
        )
    return np.array([codes[label] for label in labels.tolist()], np.int16)


def unfit_labels(classes: Array, counts: Array, what: str) -> str | None:
    """Among three or more classes, say why some cannot be classes."""
    sizes = dict(zip(classes.tolist(), counts.tolist(), strict=True))
    small = [label for label, size in sizes.items() if size < SMALLEST_CLASS]
    if len(sizes) > MAX_CLASSES or 2 * len(small) > len(sizes) > 4:
        is_measured = any(isinstance(label, float) and label % 1 for label in sizes)
        return (
            f"{what} has {len(sizes):,} different labels ({listed(list(sizes), 5)}), so it looks "
            f"like {'a measurement' if is_measured else 'an ID or a measurement'} rather than "
            f"classes, of which there may be {MAX_CLASSES}."
        )
    if small:
        others = (str(label) for label in sizes if label != small[0])
        return (
            f"{what} has a class too small to fit: {small[0]!r} ({sizes[small[0]]}). "
            f"Each needs {SMALLEST_CLASS} rows.{did_you_mean(small[0], others)}"
        )
    return None


def typo_hints(classes: Array, counts: Array) -> list[str]:
    """Among three or more classes, remark on any that looks like a typo for another."""
    sizes = dict(zip(classes.tolist(), counts.tolist(), strict=True))
    return [
        f"{rare!r} ({sizes[rare]:g}) beside {common!r} ({sizes[common]:g}) looks like a typo. "
        "It was fitted as a class of its own."
        for rare, common in permutations(sizes if len(sizes) > 2 else (), 2)
        if sizes[common] and _is_misspelling(rare, common, sizes[rare] / sizes[common])
    ]


def _is_misspelling(rare: Any, common: Any, ratio: float) -> bool:
    if not (isinstance(rare, str) and isinstance(common, str) and ratio <= 1):
        return False
    first, second = (label.casefold().split() for label in (rare, common))
    if rare.split() == common.split() or (first == second and len(common) > 4):
        return True
    # Type Ia and Type Ib, or stage1 and stage2, are alike on purpose.
    differing = set(first) ^ set(second)
    is_series = any(len(word) <= 3 or word[-1].isdigit() for word in differing)
    # So are normal and abnormal, or male and female.
    shorter, longer = sorted(("".join(first), "".join(second)), key=len)
    is_series |= longer.endswith(shorter) and len(longer) > len(shorter) + 1
    likeness = SequenceMatcher(None, " ".join(first)[:200], " ".join(second)[:200]).ratio()
    return ratio <= 0.1 and likeness >= 0.8 and not is_series


class NamedLabels(NamedTuple):
    """Labels that are no column of the table, such as a diagram's classes."""

    name: str
    labels: Labels
