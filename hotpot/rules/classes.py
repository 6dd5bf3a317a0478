"""The labels of a rule's classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hotpot_core.arrays import Array

MAX_CLASSES = 20
#: What a fit calls the rows in its grey zone.
UNDECIDED = "undecided"


def plain_label(label: Any) -> Any:
    """Return a label as Python's own type. Bytes, as from FITS, are text padded with spaces."""
    label = label.item() if isinstance(label, np.number | np.bool_ | np.character) else label
    return label.decode(errors="backslashreplace").rstrip() if isinstance(label, bytes) else label


def class_array(labels: Sequence[Any]) -> Array:
    """Return labels as an array, in which NumPy turns no number into text, nor into a float."""
    kinds = set(map(type, labels))
    is_too_long = kinds == {int} and max(map(abs, labels)) > np.iinfo(np.int64).max
    if len(kinds) == 1 and kinds <= {str, int, float, bool} and not is_too_long:
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))


def in_order(labels: Sequence[Any]) -> list[int]:
    """Return the positions that sort labels; as text, if they cannot be compared."""
    try:
        return sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        return sorted(range(len(labels)), key=lambda place: str(labels[place]))
