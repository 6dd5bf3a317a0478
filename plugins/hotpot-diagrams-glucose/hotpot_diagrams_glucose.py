"""Error grids for glucose meters: how much harm a wrong reading could do, from A (none) to E."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from hotpot_core import Column, Diagram, Guide, hookimpl

Line = list[tuple[int, int]]

PARKES = (
    "Parkes, Slatin, Pardo and Ginsberg (2000), Diabetes Care 23, 1143; Pfützner, Klonoff, Pardo "
    "and Parkes (2013), Journal of Diabetes Science and Technology 7, 1275"
)
#: A line's last segment goes on for this many times its length, well past any possible reading.
REACH = 50


def glucose(name: str, *aliases: str) -> Column:
    return Column(
        name,
        "mg/dL",
        aliases=[f"{name} glucose", *aliases],
        above=0,
        at_most=3000,
        equivalents={"mmol/L": 18.016},
        usual=(34, 600),  # and 600 mg/dL is 33.3 mmol/L, so no value is usual in both
        other_units=["mmol/L"],
    )


READINGS = [
    glucose("reference", "ref", "ref glucose", "lab glucose", "YSI"),
    glucose("measured", "meter", "BGM", "CGM", "meter glucose", "sensor glucose", "test glucose"),
]
of_readings = partial(
    Diagram,
    features=("reference", "measured"),
    columns=READINGS,
    labels=("reference glucose (mg/dL)", "measured glucose (mg/dL)"),
    guides=[Guide("y = x", dashed=True)],
    subject="glucose meters",
)

CLARKE = {
    "A": "0.8*x <= y <= 1.2*x or (x < 70 and y < 70)",
    "E": "(x <= 70 and y >= 180) or (x >= 180 and y <= 70)",
    "D": "(x < 70 or x > 240) and 70 <= y < 180",
    "C": "(x > 70 and y > x + 110) or (130 <= x <= 180 and y < 1.4*(x - 130))",
}

# The line at which each zone starts, from the worst zone in: above the diagonal, then below it.
TYPE_1: tuple[dict[str, Line], dict[str, Line]] = (
    {
        "E": [(0, 150), (35, 155), (50, 550)],
        "D": [(0, 100), (25, 100), (50, 125), (80, 215), (125, 550)],
        "C": [(0, 60), (30, 60), (50, 80), (70, 110), (260, 550)],
        "B": [(0, 50), (30, 50), (140, 170), (280, 380), (430, 550)],
    },
    {
        "D": [(250, 0), (250, 40), (550, 150)],
        "C": [(120, 0), (120, 30), (260, 130), (550, 250)],
        "B": [(50, 0), (50, 30), (170, 145), (385, 300), (550, 450)],
    },
)
TYPE_2: tuple[dict[str, Line], dict[str, Line]] = (
    {
        "E": [(0, 200), (35, 200), (50, 550)],
        "D": [(0, 80), (25, 80), (35, 90), (125, 550)],
        "C": [(0, 60), (30, 60), (280, 550)],
        "B": [(0, 50), (30, 50), (230, 330), (440, 550)],
    },
    {
        "D": [(250, 0), (250, 40), (410, 110), (550, 160)],
        "C": [(90, 0), (260, 130), (550, 250)],
        "B": [(50, 0), (50, 30), (90, 80), (330, 230), (550, 450)],
    },
)


def extended(line: Line) -> Line:
    (x0, y0), (x1, y1) = line[-2:]
    return [*line[:-1], (x1 + REACH * (x1 - x0), y1 + REACH * (y1 - y0))]


def bands(starts: dict[str, Line]) -> list[tuple[str, Line]]:
    """Each zone lies between its own line and the worse one's. The worst reaches the axis."""
    lines = [extended(line) for line in starts.values()]
    (first_x, _), *_, (last_x, last_y) = lines[0]
    on_axis = (0, last_y) if first_x == 0 else (last_x, 0)
    polygons = [inner + outer[::-1] for outer, inner in pairwise([[on_axis], *lines])]
    return list(zip(starts, polygons, strict=True))


def grid(
    name: str,
    zones: Mapping[str, Any] | Sequence[tuple[str, Any]],
    rest: str,
    top: int,
    citation: str,
    description: str,
) -> Diagram:
    return of_readings(
        name,
        zones,
        rest,
        citation=citation,
        description=description,
        cautions={
            f"a reading is over {top} mg/dL, where the published lines end": (
                f"reference > {top} or measured > {top}"
            )
        },
        order=list("ABCDE"),
        frame=((0, top), (0, top)),
    )


def parkes(kind: int, above: dict[str, Line], below: dict[str, Line]) -> Diagram:
    description = f"The Parkes (consensus) error grid for type {kind} diabetes: zones A to E"
    return grid(f"parkes-{kind}", bands(above) + bands(below), "A", 550, PARKES, description)


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    citation = "Clarke, Cox, Gonder-Frederick, Carter and Pohl (1987), Diabetes Care 10, 622"
    return [
        grid("clarke", CLARKE, "B", 400, citation, "The Clarke error grid: zones A to E"),
        parkes(1, *TYPE_1),
        parkes(2, *TYPE_2),
        of_readings(
            "iso-15197",
            {"within": "(x < 100 and x - 15 <= y <= x + 15) or 0.85*x <= y <= 1.15*x"},
            "outside",
            citation="ISO 15197:2013",
            description="Readings within 15 mg/dL of the reference below 100, or 15% from there",
            conditions="The standard asks that 95% of each lot's readings be within, and that 99% "
            "of all be in zones A and B of parkes-1.",
            frame=((0, 550), (0, 550)),
        ),
    ]
