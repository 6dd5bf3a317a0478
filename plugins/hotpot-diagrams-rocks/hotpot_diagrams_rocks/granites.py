"""The settings and types of granites, by their trace elements."""

from functools import partial

from hotpot_core import Diagram, Guide
from hotpot_diagrams_rocks.chemistry import ELEMENTS
from hotpot_diagrams_rocks.conditions import A_MINERAL
from hotpot_diagrams_rocks.trace import DETECTED, above, below, left_of

# Pearce, Harris and Tindle's rocks start at 56% silica.
NO_GRANITE = A_MINERAL | {"it is not granitic, with under 56% silica": "SiO2 < 56"}
granite = partial(
    Diagram, axes="log", columns=DETECTED, excludes=NO_GRANITE, subject="igneous rocks"
)
pearce = partial(
    granite,
    citation="Pearce, Harris and Tindle (1984), Journal of Petrology 25, 956",
    conditions="Not for cumulates. Post-collision granites have no field.",
)
SETTINGS = "Granites of arcs, collisions, plate interiors and ocean ridges"

DIAGRAMS = [
    pearce(
        "nb-y",
        {
            "VAG + syn-COLG": f"{below((1, 2000), (50, 10))} and {left_of((40, 1), (50, 10))}",
            "WPG": above((50, 10), (1000, 100)),
        },
        "ORG",
        ("Y", "Nb"),
        description=f"{SETTINGS}, by Nb and Y",
        frame=((1, 1000), (1, 1000)),
        labels=("Y (ppm)", "Nb (ppm)"),
        # Granites of anomalous ridges reach up to this line, within WPG.
        guides=[Guide([(25, 25), (1000, 400)], dashed=True)],
    ),
    pearce(
        "rb-y-nb",
        {
            "syn-COLG": f"{above((2, 80), (55, 300))} and {above((55, 300), (400, 2000))}",
            "VAG": f"{left_of((51.5, 8), (55, 300))} or {left_of((50, 1), (51.5, 8))}",
            "WPG": above((51.5, 8), (2000, 400)),
        },
        "ORG",
        ("Y + Nb", "Rb"),
        description=f"{SETTINGS}, by Rb and Y + Nb",
        frame=((2, 2000), (1, 2000)),
        labels=("Y + Nb (ppm)", "Rb (ppm)"),
    ),
    pearce(
        "ta-yb",
        {
            "syn-COLG": f"{below((0.55, 20), (5, 1))} and {above((0.1, 0.35), (3, 2))}",
            "VAG": (
                f"{below((0.55, 20), (5, 1))} and {below((0.1, 0.35), (3, 2))} and x < log10(5)"
            ),
            "WPG": above((5, 1), (100, 7)),
        },
        "ORG",
        ("Yb", "Ta"),
        description=f"{SETTINGS}, by Ta and Yb",
        frame=((0.1, 100), (0.05, 100)),
        labels=("Yb (ppm)", "Ta (ppm)"),
        guides=[Guide([(3, 2), (100, 20)], dashed=True)],
    ),
    pearce(
        "rb-yb-ta",
        {
            "syn-COLG": f"{above((0.5, 140), (6, 200))} and {above((6, 200), (50, 2000))}",
            "VAG": "x < log10(6)",
            "WPG": above((6, 8), (200, 400)),
        },
        "ORG",
        ("Yb + Ta", "Rb"),
        description=f"{SETTINGS}, by Rb and Yb + Ta",
        frame=((0.5, 200), (1, 2000)),
        labels=("Yb + Ta (ppm)", "Rb (ppm)"),
    ),
    granite(
        "zr-ga-al",
        {"I, S or M-type": "x <= log10(2.6) and y <= log10(250)"},
        "A-type",
        # Ga in ppm over Al in wt% is 10,000 Ga/Al.
        (f"Ga/({ELEMENTS['Al2O3'][1]}*Al2O3)", "Zr"),
        "Whalen, Currie and Chappell (1987), Contributions to Mineralogy and Petrology 95, 407",
        description="A-type granites and the others, by Zr and Ga/Al",
        conditions="Highly fractionated I- and S-types can plot as A-type.",
        frame=((1, 20), (10, 5000)),
        labels=("10,000 Ga/Al", "Zr (ppm)"),
    ),
]
