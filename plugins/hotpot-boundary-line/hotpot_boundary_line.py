"""A straight line: the baseline that a curve has to beat."""

from hotpot_core import Boundary, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "line",
            "0",
            symmetry="odd",
            description="A straight line: the baseline that a curve has to beat.",
        )
    ]
