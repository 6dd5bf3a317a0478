"""`define`: a rule that is written down, not learned."""

from collections.abc import Iterable, Mapping
from typing import Any

from hotpot.api.model import Model
from hotpot.data.columns import UNNAMED
from hotpot.data.labels import class_array, in_order, plain_label
from hotpot.rules import LINEAR, Region, Rule
from hotpot.rules.axes import read_axes
from hotpot_core import CurveError, InputError
from hotpot_core.discovery import as_boundary
from hotpot_core.formula import write_formula

MAX_REGIONS = 200


def define(
    regions: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
    otherwise: Any,
    features: Any = None,
    *,
    axes: Any = LINEAR,
    name: str = "defined rule",
) -> Model:
    """Write down a published rule, so that it can be scored, drawn, exported and saved.

    Parameters
    ----------
    regions : dict, or list of pairs
        Each label's condition in x and y, in order: the first that holds names a point.
    otherwise : label
        The class of every other point.
    features : (str, str), optional
        The names of x and y, by which a frame's columns are found.
    axes : pair of {"linear", "log", "asinh"}
        With ``"log"``, x or y stands for the feature's base-10 logarithm.
    name : str
        What a comparison or a legend calls it.

    Returns
    -------
    Model
        It has no probabilities. If it has two classes, the first label is the positive one.

    Examples
    --------
    >>> rule = hotpot.define({"IAB": "y > 299.75*x", "MORB": "y > 119.9*x"}, otherwise="OIB")
    >>> rule.predict([[1.0, 250.0]]).tolist()
    ['MORB']
    """
    try:
        pairs = [
            (plain_label(a), b)
            for a, b in (regions.items() if isinstance(regions, Mapping) else regions)
        ]
        labels = [*(label for label, _ in pairs), plain_label(otherwise)]
        distinct = list(dict.fromkeys(labels))
    except (TypeError, ValueError):
        raise InputError(f"regions must be like {{'high': 'y > 2*x'}}, not {regions!r}.") from None
    if len(distinct) < 2 or None in distinct or len(pairs) > MAX_REGIONS:
        raise InputError(
            f"A rule needs from 1 to {MAX_REGIONS} regions, and two different labels or more, "
            "none of them None."
        )
    names = UNNAMED if features is None else tuple(map(str, features))
    if isinstance(features, str) or len(names) != 2 or names[0] == names[1]:
        raise InputError(f"features must be two different names, not {features!r}.")
    distinct = [distinct[place] for place in in_order(distinct)]
    codes = tuple(map(distinct.index, labels))
    found = tuple(_region(label, condition) for label, condition in pairs)
    rule = Rule(
        (names[0], names[1]),
        class_array(distinct),
        found,
        codes,
        read_axes(axes),
        positive=codes[0] if len(distinct) == 2 else None,
    )
    return Model(str(name), rule)


def _region(label: Any, condition: Any) -> Region:
    shape = as_boundary(condition)
    if not shape.is_condition:
        example = f"y < {write_formula(shape.expr)}" if shape.has_closed_form else "y < 2*x"
        raise CurveError(
            f"The region of {label!r} must say which side is meant, as in {example!r}."
        )
    if shape.free:
        raise CurveError(
            f"The region of {label!r} has no value for {', '.join(shape.free)}. A defined rule "
            "learns nothing: write in the numbers, or fit it."
        )
    return Region(shape, shape.defaults)
