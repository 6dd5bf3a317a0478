"""The names and series of volcanic rocks, by elements that alteration does not move."""

from functools import partial
from itertools import product
from math import log10

from hotpot_core import Diagram
from hotpot_diagrams_rocks.conditions import A_MINERAL, PLUTONIC
from hotpot_diagrams_rocks.trace import DETECTED, above, below, line

volcanic = partial(
    Diagram,
    axes="log",
    columns=DETECTED,
    excludes=A_MINERAL,
    cautions=PLUTONIC,
    conditions="For volcanic rocks.",
    subject="igneous rocks",
)
# In an altered rock, Nb/Y stands in for the alkalis.
NOT_SUBALKALINE = A_MINERAL | {"it is alkaline, with Nb/Y of 0.67 or more": "Nb >= 0.67*Y"}

# Pearce's rows and columns on Zr/Ti against Nb/Y. Each also holds those before it.
BASIC = below((0.01, 0.0076), (50, 0.0781))
INTERMEDIATE = below((0.01, 0.026), (50, 0.2663))
SUBALKALINE, ALKALINE = "x < log10(0.67)", "x < log10(2.81)"

# Winchester and Floyd's lines end in the open. Here they run straight on to Nb/Y of 0.001 and 50,
# and Zr/TiO2 of 0.0001 and 50.
# fmt: off
WINCHESTER_AND_FLOYD = {
    "subalkaline basalt": [(0.001, 0.0001), (0.67, 0.0001), (0.67, 0.019), (0.48, 0.014),
                           (0.21, 0.0055), (0.001, 0.00365)],
    "andesite or basalt": [(0.001, 0.00365), (0.21, 0.0055), (0.48, 0.014), (0.001, 0.00893)],
    "andesite": [(0.001, 0.00893), (0.48, 0.014), (0.67, 0.019), (0.67, 0.027), (0.34, 0.025),
                 (0.001, 0.161)],
    "rhyodacite or dacite": [(0.001, 0.161), (0.34, 0.025), (0.67, 0.027), (0.67, 0.085),
                             (0.001, 0.504)],
    "rhyolite": [(0.001, 0.504), (0.67, 0.085), (0.94, 0.13), (0.0247, 50), (0.001, 50)],
    "comendite or pantellerite": [(0.94, 0.13), (1.2, 0.094), (1.9, 1.4), (1.17, 50), (0.0247, 50)],
    "alkali basalt": [(0.67, 0.0001), (2.9, 0.0001), (2.9, 0.015), (1.4, 0.025), (0.67, 0.019)],
    "trachyandesite": [(0.67, 0.019), (1.4, 0.025), (2.9, 0.015), (5.5, 0.04), (1.2, 0.094),
                       (0.94, 0.13), (0.67, 0.085), (0.67, 0.027)],
    "basanite or nephelinite": [(2.9, 0.0001), (50, 0.0001), (50, 0.04), (5.5, 0.04), (2.9, 0.015)],
    "trachyte": [(1.2, 0.094), (5.5, 0.04), (50, 0.04), (50, 0.0535), (6, 0.19), (4, 0.27),
                 (2.8, 0.35), (2.1, 0.58), (1.9, 1.4)],
    "phonolite": [(1.9, 1.4), (2.1, 0.58), (2.8, 0.35), (4, 0.27), (6, 0.19), (50, 0.0535),
                  (50, 50), (1.17, 50)],
}
# fmt: on

# Hastie's series and rock types, each with its code and the edge that parts it from the next.
# Here x is Co and y is log10(Th). The last of each is what the others leave.
SERIES = [
    ("tholeiitic", "IAT", f"y < {line((0, log10(1.35)), (70, log10(0.245)))}"),
    ("calc-alkaline", "CA", f"y < {line((0, log10(9)), (70, log10(2.2)))}"),
    ("high-K or shoshonitic", "H-K", ""),
]
ROCK_TYPES = [
    ("basalt", "B", f"x > {line((-2, 38.4), (2, 24), 'y')}"),
    ("basaltic andesite or andesite", "BA/A", f"x > {line((-2, 23), (2, 7), 'y')}"),
    ("dacite or rhyolite", "D/R", ""),
]


def hastie() -> Diagram:
    regions, codes = {}, {}
    for (series, series_code, top), (rock, rock_code, side) in product(SERIES, ROCK_TYPES):
        label = f"{series} {rock}"
        codes[label] = f"{series_code} {rock_code}"
        regions[label] = " and ".join(filter(None, (top, side)))
    last, _ = regions.popitem()
    return volcanic(
        "th-co",
        regions,
        last,
        ("Co", "Th"),
        "Hastie, Kerr, Pearce and Mitchell (2007), Journal of Petrology 48, 2341",
        axes=("linear", "log"),
        description="The series and names of altered arc lavas, by Th and Co",
        excludes=NOT_SUBALKALINE,
        conditions="For lavas of island arcs. Dacite or rhyolite includes latite and trachyte.",
        frame=((0, 70), (0.01, 100)),
        labels=("Co (ppm)", "Th (ppm)"),
        codes=codes,
    )


DIAGRAMS = [
    volcanic(
        "zr-ti-nb-y",
        {
            "basalt": f"{BASIC} and {SUBALKALINE}",
            "alkali basalt": f"{BASIC} and {ALKALINE}",
            "foidite": BASIC,
            "andesite or basaltic andesite": f"{INTERMEDIATE} and {SUBALKALINE}",
            "trachyandesite": f"{INTERMEDIATE} and {ALKALINE}",
            "tephriphonolite": INTERMEDIATE,
            "alkali rhyolite": (
                f"{above((0.065, 2), (0.67, 0.2))} and {above((0.67, 0.2), (5.52, 2))}"
            ),
            "rhyolite or dacite": SUBALKALINE,
            "trachyte": ALKALINE,
        },
        "phonolite",
        ("Nb/Y", "Zr/Ti"),
        "Pearce (1996), Geological Association of Canada Short Course Notes 12, 79",
        description="The names of altered volcanic rocks, by Zr/Ti and Nb/Y",
        frame=((0.01, 100), (0.001, 2)),
        labels=("Nb/Y", "Zr/Ti"),
        codes={
            "basalt": "B",
            "alkali basalt": "AB",
            "foidite": "F",
            "andesite or basaltic andesite": "BA/A",
            "trachyandesite": "TA",
            "tephriphonolite": "TPh",
            "alkali rhyolite": "AR",
            "rhyolite or dacite": "R/D",
            "trachyte": "T",
            "phonolite": "Ph",
        },
    ),
    volcanic(
        "zr-tio2-nb-y",
        WINCHESTER_AND_FLOYD,
        "unclassified",
        ("Nb/Y", "Zr/(10000*TiO2)"),
        "Winchester and Floyd (1977), Chemical Geology 20, 325",
        description="The names of altered volcanic rocks, as they were before zr-ti-nb-y",
        frame=((0.01, 20), (0.001, 5)),
        labels=("Nb/Y", "Zr/TiO₂"),
        codes={
            "subalkaline basalt": "B",
            "andesite or basalt": "A/B",
            "andesite": "A",
            "rhyodacite or dacite": "RD/D",
            "rhyolite": "R",
            "comendite or pantellerite": "C/P",
            "alkali basalt": "AB",
            "trachyandesite": "TA",
            "basanite or nephelinite": "Bs/N",
            "trachyte": "T",
            "phonolite": "Ph",
        },
        dashed=[
            ("subalkaline basalt", "andesite or basalt"),
            ("andesite or basalt", "andesite"),
            ("andesite", "rhyodacite or dacite"),
            ("rhyodacite or dacite", "rhyolite"),
            ("basanite or nephelinite", "trachyte"),
            ("trachyte", "phonolite"),
        ],
    ),
    hastie(),
    volcanic(
        "th-yb-zr-y",
        {
            "tholeiitic": below((1, 2.11), (20, 0.011)),
            "transitional": below((1, 11), (20, 0.059)),
        },
        "calc-alkaline",
        ("Zr/Y", "Th/Yb"),
        "Ross and Bédard (2009), Canadian Journal of Earth Sciences 46, 823",
        description="The series of altered subalkaline lavas, by Th/Yb and Zr/Y",
        excludes=NOT_SUBALKALINE,
        frame=((1, 20), (0.01, 30)),
        labels=("Zr/Y", "Th/Yb"),
    ),
]
