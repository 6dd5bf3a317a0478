"""Two humps, like the letter M."""

from hotpot_core import Boundary, hookimpl


@hookimpl
def hotpot_boundaries() -> list[Boundary]:
    return [
        Boundary(
            "m",
            "-2 * (abs(x/2) - 1/3)**2",
            symmetry="even",
            description="Two humps, like the letter M.",
        )
    ]
