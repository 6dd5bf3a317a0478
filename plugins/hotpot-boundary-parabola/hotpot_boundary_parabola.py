"""One smooth bend."""

from hotpot_core import Boundary, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "parabola",
            "x**2",
            symmetry="even",
            description="One smooth bend.",
        )
    ]
