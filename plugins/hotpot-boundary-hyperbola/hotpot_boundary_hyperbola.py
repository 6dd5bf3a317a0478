"""A rounded corner with straight arms."""

from hotpot_core import Boundary, Param, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "hyperbola",
            "sqrt(x**2 + k**2)",
            params={"k": Param(0.3, bounds=(0.01, 3))},
            symmetry="even",
            description="A rounded corner with straight arms.",
        )
    ]
