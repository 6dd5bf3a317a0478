"""A closed gate: one class inside, the other all around."""

from hotpot_core import Boundary, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "ellipse",
            "x^2 + (2*y)^2 <= 1",
            symmetry="even",
            description="A closed gate: one class inside, the other all around.",
        )
    ]
