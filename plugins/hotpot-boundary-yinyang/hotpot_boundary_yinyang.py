"""The taichi with its two eyes."""

from hotpot_core import Boundary, Param, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "yinyang",
            "(y <= -sign(x) * sqrt(max(0, abs(x) * (2*r - abs(x))))"
            " or (x - r)^2 + y^2 <= (r/4)^2) and (x + r)^2 + y^2 > (r/4)^2",
            params={"r": Param(0.5**0.5, bounds=(0.01, 10), fixed=True)},
            symmetry="odd",
            description="The taichi with its two eyes.",
        )
    ]
