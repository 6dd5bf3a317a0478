"""Two half circles, as in the yin-yang, and level beyond them."""

from hotpot_core import Boundary, Param, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "taichi",
            "-sign(x) * sqrt(max(0, abs(x) * (2*r - abs(x))))",
            params={"r": Param(0.5**0.5, bounds=(0.01, 10), fixed=True)},
            symmetry="odd",
            description="Two half circles, as in the yin-yang, and level beyond them.",
        )
    ]
