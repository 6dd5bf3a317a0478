"""Check the features and axes that a user gave, and make their plane."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.options.voice import named, spelled
from hotpot.rules.axes import Names, read_axes
from hotpot.rules.covariates import read_covariates
from hotpot.rules.plane import COMPOSITIONS, UNNAMED, Plane, as_formula
from hotpot_core import InputError
from hotpot_core.errors import listed


def read_scales(axes: Any, allows_auto: bool = True) -> Names:
    """Check what a user gave for ``axes``. A composition's name comes twice."""
    pair = read_axes(axes, (*(["auto"] if allows_auto else []), *COMPOSITIONS))
    if set(pair) & set(COMPOSITIONS) and pair[0] != pair[1]:
        raise InputError(
            f"A triangle has no axes of its own: give just one of {listed(list(COMPOSITIONS))}."
        )
    return pair


def plane_kind(axes: Any) -> type[Plane]:
    return COMPOSITIONS.get(read_scales(axes)[0], Plane)


def read_plane(
    features: Any, axes: Any, is_column: Callable[[str], bool] | None = None, covariates: Any = None
) -> Plane:
    """Check what a user gave. With no table at hand, a feature's spelling tells if it is a name."""
    pair, kind = read_scales(axes, allows_auto=bool(is_column)), plane_kind(axes)
    if features is None:
        features = UNNAMED[: kind.size]
    is_list = np.iterable(features) and not isinstance(features, str)
    texts = tuple(map(str, features)) if is_list else ()
    if len(set(texts)) != kind.size or len(texts) != kind.size:
        wanted = "two different names" if kind is Plane else "three different parts"
        if len(texts) == kind.size:
            raise InputError(f"Choose {wanted}, not {listed(texts)}.")
        problem = f"{named('features')} must be {wanted}, not {features!r}."
        if len(texts) == 3:
            triangles = " or ".join(spelled("axes", each) for each in COMPOSITIONS)
            problem += f" Three parts of a whole need {triangles}."
        raise InputError(problem)
    formulas = {text for text in texts if not (is_column or _is_name)(text)}
    plane = kind(texts, formulas=frozenset(formulas)).with_axes(pair)
    # A name in backticks is a column and no more.
    bare = {
        t: d.columns[0] for t, d in zip(texts, plane.definitions, strict=True) if d.expr.is_Symbol
    }
    features = tuple(bare.get(text, text) for text in texts)
    plane = replace(plane, features=features, formulas=frozenset(formulas - set(bare)))
    plane = replace(plane, covariates=read_covariates(covariates))
    if twice := set(plane.covariate_names) & set(features):
        raise InputError(f"{twice.pop()!r} is on an axis, so it cannot be a covariate too.")
    return plane


def hyphenated(plane: Plane) -> list[str]:
    """Return the features, such as u-g, that are taken for names but could be differences."""
    names = [text for text in plane.features if text not in plane.formulas and _is_name(text)]
    return [text for text in names if (found := as_formula(text)) and len(found.columns) > 1]


def _is_name(text: str) -> bool:
    """Whether it is spelled as columns are, like CA-125, or else is no formula."""
    return bool(re.fullmatch(r"[\w-]+", text)) or as_formula(text) is None
