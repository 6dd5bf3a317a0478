"""The built-in curve, provided through the same hook as any other."""

from hotpot_core.boundary import Boundary, Param
from hotpot_core.hookspecs import hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "sigmoid",
            "1/(1 + exp(-x/b)) - 1/2",
            params={"b": Param(0.2, bounds=(0.01, 10), fixed=True)},
            symmetry="odd",
            description="The S that divides a hotpot.",
        )
    ]
