"""The hooks that a plugin implements: any of them."""

import pluggy

from hotpot_core.boundary import Boundary
from hotpot_core.diagram import Diagram
from hotpot_core.scheme import Scheme

hookspec = pluggy.HookspecMarker("hotpot")
hookimpl = pluggy.HookimplMarker("hotpot")


@hookspec
def hotpot_boundaries() -> list[Boundary]:  # type: ignore[empty-body]
    """Return the shapes that this plugin provides."""


@hookspec
def hotpot_diagrams() -> list[Diagram]:  # type: ignore[empty-body]
    """Return the published diagrams that this plugin provides."""


@hookspec
def hotpot_schemes() -> list[Scheme]:  # type: ignore[empty-body]
    """Return the procedures, over several diagrams, that this plugin provides."""
