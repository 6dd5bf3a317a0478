"""The one hook that a plugin implements."""

import pluggy

from hotpot_core.boundary import Boundary

hookspec = pluggy.HookspecMarker("hotpot")
hookimpl = pluggy.HookimplMarker("hotpot")


@hookspec
def hotpot_boundaries() -> list[Boundary]:  # type: ignore[empty-body]
    """Return the curves that this plugin provides."""
