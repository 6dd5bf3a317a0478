"""How to fit, and which shapes may be fitted."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hotpot.measuring.targets import Target, read_target
from hotpot.rules import AXES, LINEAR, Names
from hotpot.rules.axes import read_axes
from hotpot_core import Boundary, CurveError, InputError, PluginWarning, list_boundaries
from hotpot_core.discovery import as_boundary, installed_as
from hotpot_core.errors import require_choice
from hotpot_core.proofs import require_sound

LEARN = ("all", "angle", "params")

DEFAULT = "sigmoid"


@dataclass(frozen=True)
class Options:
    """How to fit, whatever the shape."""

    learn: str | None = None
    scale: bool = True
    axes: Names = LINEAR
    class_weight: Mapping[Any, float] | str | None = None
    target: Target | None = None

    @classmethod
    def checked(
        cls,
        learn: Any,
        scale: Any,
        axes: Any,
        class_weight: Any,
        target: Any = None,
        confidence: Any = None,
    ) -> "Options":
        if learn is not None:
            require_choice("learn", learn, LEARN)
        if not isinstance(scale, bool | np.bool_):
            raise InputError(f"scale must be True or False, not {scale!r}.")
        wanted = read_target(target, confidence)
        return cls(learn, bool(scale), read_axes(axes, [*AXES, "auto"]), class_weight, wanted)

    def learn_for(self, shape: Boundary) -> str:
        """An equation or a condition is in the user's units; a name or a bare f(x) is placed."""
        is_literal = (shape.is_equation or shape.is_condition) and not installed_as(shape)
        return self.learn or ("params" if is_literal else "all")


def candidates(
    boundary: Any, params: dict[str, Any] | None = None, domain: str | None = None
) -> list[Boundary]:
    """Return the shapes that an argument allows: one, or for "auto" all that are installed.

    A plugin's shape gets through only if its proofs do not refute it.
    """
    if not (isinstance(boundary, str) and boundary == "auto"):
        shape = as_boundary(boundary, params, domain)
        if installed := installed_as(shape):
            require_sound(installed)
        return [shape]
    if params or domain:
        raise InputError("params and domain belong to one curve, so they cannot go with 'auto'.")
    shapes = []
    for name in list_boundaries():
        try:
            shapes += candidates(name)
        except CurveError as error:
            leave_out(name, error)
    return shapes


def leave_out(name: str, error: InputError) -> None:
    warnings.warn(f"{name} is left out. {error}", PluginWarning, stacklevel=4)
