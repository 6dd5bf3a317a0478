"""How to fit, and which shapes may be fitted."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hotpot.data.rows import Rows
from hotpot.measuring.targets import Target, TwoTargets, read_targets
from hotpot.options.voice import named, spelled
from hotpot.rules import LINEAR, Names, Plane
from hotpot.rules.covariates import require_used, with_symbols
from hotpot.rules.names import domain_in_x, in_x_and_y, names_in, quoted, solved_on_log_axes
from hotpot.rules.read_plane import read_scales
from hotpot_core import Boundary, CurveError, InputError, PluginWarning, list_boundaries
from hotpot_core.condition import comparisons, is_switch
from hotpot_core.discovery import as_boundary, installed_as
from hotpot_core.errors import require_choice
from hotpot_core.gaps import may_break
from hotpot_core.proofs import require_sound

LEARN = ("all", "angle", "params")

DEFAULT = "sigmoid"
#: These are variables and parameters, even in a table that has columns of the same names.
_USUAL_NAMES = ("x", "y", "a", "b", "c", "d", "k")


@dataclass(frozen=True)
class Options:
    """How to fit, whatever the shape."""

    learn: str | None = None
    scale: bool = True
    axes: Names = LINEAR
    class_weight: Mapping[Any, float] | str | None = None
    target: Target | None = None
    #: If the user gave them: the label of each step, in order, with the shapes that it may take.
    steps: tuple[tuple[Any, list[Boundary]], ...] = ()
    #: If the classes are in order, their codes from first to last.
    order: tuple[int, ...] = ()
    #: In place of a target, those of a grey zone.
    two_targets: TwoTargets | None = None

    @classmethod
    def checked(
        cls, *, axes: Any, learn: Any = None, scale: Any = True, target: Any, confidence: Any
    ) -> "Options":
        if learn is not None:
            require_choice(named("learn"), learn, LEARN)
        if not isinstance(scale, bool | np.bool_):
            raise InputError(f"scale must be True or False, not {scale!r}.")
        options, wanted = (
            cls(learn, bool(scale), read_scales(axes)),
            read_targets(target, confidence),
        )
        if isinstance(wanted, TwoTargets):
            return replace(options, two_targets=wanted)
        return replace(options, target=wanted)

    @property
    def targets(self) -> Target | TwoTargets | None:
        return self.target or self.two_targets

    def at_prevalence(self, prevalence: Any) -> "Options":
        return replace(
            self,
            target=self.target and self.target.at_prevalence(prevalence),
            two_targets=self.two_targets and self.two_targets.at_prevalence(prevalence),
        )

    def order_in(self, rows: Rows) -> list[int]:
        """Leave out of the order a class none of whose rows count."""
        return [code for code in self.order if rows.counted.sizes[code]]

    def learn_for(self, shapes: Sequence[Boundary]) -> str:
        """An equation or a typed condition is in the user's units. Any other shape is placed."""
        are_literal = (s.is_equation or (s.is_condition and not installed_as(s)) for s in shapes)
        return self.learn or ("params" if all(are_literal) else "all")

    def with_shapes(
        self, boundary: Any, params: Any, domain: Any, rows: Rows
    ) -> tuple[list[Boundary], "Options"]:
        shapes, options = self.shapes_for(boundary, params, domain, rows)
        return self.checked_for_covariates(shapes, rows), options

    def shapes_for(
        self, boundary: Any, params: Any, domain: Any, rows: Rows
    ) -> tuple[list[Boundary], "Options"]:
        """Read a curve argument, or a dict of them by label, as it is meant for some rows."""
        plane = rows.plane(self.axes) if len(rows.names) == 2 else None
        others = rows.unused + (() if plane else rows.names)
        if not isinstance(boundary, Mapping):
            return _for_columns(boundary, params, domain, plane, others), self
        if self.order:
            raise InputError(f"With {spelled('order')} every step has the same shape: give one.")
        steps, unclaimed = [], set(params or ()) - set(boundary)
        for label, curve in boundary.items():
            first, *_ = shapes = _for_columns(curve, None, None, plane, others)
            # A setting for one step goes by its label. A plain one goes wherever it fits.
            own = {name: each for name, each in (params or {}).items() if name in first.params}
            unclaimed -= set(own)
            if label not in own:
                own |= (params or {}).get(label, {})
            if isinstance(domain, Mapping):
                limits = domain.get(label)
            else:
                limits = domain if domain and may_break(first) else None
            if own or limits:
                shapes = _for_columns(curve, own, limits or None, plane, others)
            steps.append((label, shapes))
        if unclaimed:
            raise CurveError(f"No step has a parameter {unclaimed.pop()!r}.")
        return [shape for _, shapes in steps for shape in shapes], replace(self, steps=tuple(steps))

    def checked_for_covariates(self, shapes: list[Boundary], rows: Rows) -> list[Boundary]:
        """Refuse shapes that cannot be fitted with the rows' covariates, or that leave one out."""
        if not (shapes and (covariates := rows.plane().covariates)):
            return shapes
        name = quoted(covariates[0].name)
        if any(self.learn_for([shape]) != "params" for shape in shapes):
            raise CurveError(
                f"A shape that is turned cannot move with {name}, as it has no up or down. Give "
                f"a formula in the columns' own units: 'y = a*x + b + c*{name}' or "
                f"'y = a*tanh((x - b)/w) + c + d*{name}', or a condition such as "
                f"'(x - a)^2 + (y - b - c*{name})^2 < r^2'."
            )
        require_used(covariates, shapes)
        for shape in filter(lambda each: each.is_condition, shapes):
            for each in filter(is_switch, comparisons(shape.expr)):
                if free := [s.name for s in each.free_symbols if s.name in shape.free]:
                    raise CurveError(
                        f"{each} has neither x nor y in it, so {min(free)} cannot be learned from "
                        "a boundary. Write in its value, or put that covariate on an axis."
                    )
        return shapes


def _for_columns(
    boundary: Any, params: Any, domain: Any, plane: Plane | None, others: Sequence[str]
) -> list[Boundary]:
    """In a formula, a feature's name stands for it. Another column's name is a mistake."""
    text, declared = boundary, params if isinstance(params, dict) else {}
    if not isinstance(text, str) or text.strip() in ("auto", *list_boundaries()):
        return candidates(boundary, params, domain)
    symbols: tuple[str, ...] = ()
    if plane:
        boundary, symbols = with_symbols(text, plane.covariates)
        in_own = in_x_and_y(boundary, plane.variables, [*declared, *symbols])
        boundary = in_own if in_own == boundary else solved_on_log_axes(in_own)
        domain = domain and domain_in_x(domain, plane.variables, declared)
    for name in names_in(boundary):
        if name in others and name not in (*_USUAL_NAMES, *declared, *symbols):
            raise CurveError(
                f"{name!r} is a column of the table, but would be fitted as a parameter. To use "
                f"the column, give {spelled('covariates', [name])}. Otherwise give the parameter "
                "another name."
            )
    shape = as_boundary(boundary, params, domain, symbols)
    return [shape if boundary == text else replace(shape, name=" ".join(text.split()))]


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
        given = named("params" if params else "domain")
        raise InputError(f"{given} belongs to one curve, so it cannot go with 'auto'.")
    shapes = []
    for name in list_boundaries():
        try:
            shapes += candidates(name)
        except CurveError as error:
            leave_out(name, error)
    return shapes


def leave_out(name: str, error: InputError) -> None:
    warnings.warn(f"{name} is left out. {error}", PluginWarning, stacklevel=4)
