"""A sine wave."""

from hotpot_core import Boundary, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "wave",
            "sin(pi*x) / 2",
            symmetry="odd",
            description="A sine wave.",
        )
    ]
