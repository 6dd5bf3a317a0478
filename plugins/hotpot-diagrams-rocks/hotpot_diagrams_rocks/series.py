"""Diagrams that tell a rock's magma series by its major elements."""

from hotpot_core import Diagram, Guide
from hotpot_diagrams_rocks.chemistry import ANHYDROUS, moles
from hotpot_diagrams_rocks.conditions import (
    A_MINERAL,
    ALKALINE,
    NOT_FRESH,
    PLUTONIC,
    POOR_TOTAL,
    ROCKS,
    SODIC,
    SUSPECT,
    UNSOUND,
    VERY_MAGNESIAN,
)

SILICA = "SiO₂ (wt%)"

# Each line is as Rickwood (1989) lists it. A vertex at 100% silica, or on a side of the triangle,
# is where its last segment arrives if it runs straight on.
ALKALINE_LINE = [
    *[(39.2, 0), (40, 0.4), (43.2, 2), (45, 2.8), (48, 4), (50, 4.75), (53.7, 6), (55, 6.4)],
    *[(60, 8), (65, 8.8), (77.4, 10), (100, 12.187)],
]
#: Percentages of A, F and M.
AFM_LINE = [
    *[(70, 30, 0), (58.8, 36.2, 5), (47.6, 42.4, 10), (29.6, 52.6, 17.8), (25.4, 54.6, 20)],
    *[(21.4, 54.6, 24), (19.4, 52.8, 27.8), (18.9, 51.1, 30), (16.6, 43.4, 40), (15, 35, 50)],
    (8.333, 0, 91.667),
]
LOW_K_TOP = [(48, 0.3), (52, 0.5), (56, 0.7), (63, 1), (70, 1.3), (78, 1.6), (100, 2.425)]
MEDIUM_K_TOP = [(48, 1.2), (52, 1.5), (56, 1.8), (63, 2.4), (70, 3), (100, 5.571)]
HIGH_K_TOP = [(48, 1.6), (52, 2.4), (56, 3.2), (63, 4)]

# The limit of 18% MgO is TAS's. It keeps out komatiites, some of which have over 50% silica.
FROST_EXCLUDES = (
    UNSOUND | {"its silica is not from 50 to 80%": "SiO2 < 50 or SiO2 > 80"} | VERY_MAGNESIAN
)
# A shoshonite may be alkaline, but its K2O is over 0.6 of its Na2O (Morrison, 1980).
OF_NO_ARC_SERIES = {
    "it is alkaline, and too sodic to be shoshonitic": (
        f"alkali-silica == 'alkaline' and (K2O < 0.6*Na2O or {SODIC})"
    )
}

DIAGRAMS = [
    Diagram(
        "alkali-silica",
        {"subalkaline": [*ALKALINE_LINE, (100, 0)]},
        "alkaline",
        ("SiO2", "Na2O + K2O"),
        "Irvine and Baragar (1971), Canadian J. Earth Sciences 8, 523",
        description="Alkaline and subalkaline rocks by total alkalis and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND,
        cautions=SUSPECT,
        frame=((35, 80), (0, 16)),
        labels=(SILICA, "Na₂O + K₂O (wt%)"),
    ),
    Diagram(
        "afm",
        {"tholeiitic": [*AFM_LINE, (0, 0, 100), (0, 100, 0)]},
        "calc-alkaline",
        ("Na2O + K2O", "FeOT", "MgO"),
        "Irvine and Baragar (1971), Canadian J. Earth Sciences 8, 523",
        axes="ternary",
        description="Tholeiitic and calc-alkaline series by alkalis, iron and magnesia",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND | ALKALINE,
        cautions=SUSPECT,
        conditions="Not for cumulates.",
        corners=("Na₂O + K₂O", "FeO*", "MgO"),
    ),
    Diagram(
        "k2o-sio2",
        {
            "shoshonitic": [*HIGH_K_TOP, (63, 37), (48, 52)],
            "high-K calc-alkaline": [*MEDIUM_K_TOP, (100, 37), (63, 37), *reversed(HIGH_K_TOP)],
            "calc-alkaline": [*LOW_K_TOP, *reversed(MEDIUM_K_TOP)],
            "low-K tholeiitic": [(48, 0), (100, 0), *reversed(LOW_K_TOP)],
        },
        "unclassified",
        ("SiO2", "K2O"),
        "Peccerillo and Taylor (1976), Contributions to Mineralogy and Petrology 58, 63",
        description="Series of arc lavas by potash and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND | OF_NO_ARC_SERIES,
        cautions=SUSPECT | PLUTONIC | {"its silica is over 78%, where the lines end": "SiO2 > 78"},
        conditions="For volcanic rocks of arcs.",
        order=[
            "low-K tholeiitic",
            "calc-alkaline",
            "high-K calc-alkaline",
            "shoshonitic",
            "unclassified",
        ],
        frame=((48, 78), (0, 6)),
        labels=(SILICA, "K₂O (wt%)"),
    ),
    Diagram(
        "miyashiro",
        {"tholeiitic": "x < 6.4*y + 42.8"},
        "calc-alkaline",
        ("SiO2", "FeOT/MgO"),
        "Miyashiro (1974), American J. Science 274, 321",
        description="Tholeiitic and calc-alkaline series by FeOT/MgO and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND
        | ALKALINE
        | VERY_MAGNESIAN
        | {
            "it has no MgO to divide by": "MgO <= 0",
            "its silica is under 42.8%, where the line starts": "SiO2 < 42.8",
        },
        cautions=POOR_TOTAL | PLUTONIC,
        conditions="For volcanic rocks of arcs.",
        frame=((45, 78), (0, 6)),
        labels=(SILICA, "FeO*/MgO"),
    ),
    Diagram(
        "shand",
        {"peralkaline": "y < 1", "peraluminous": "x > 1"},
        "metaluminous",
        (
            f"({moles('Al2O3')})/({moles('CaO', 'Na2O', 'K2O')})",
            f"({moles('Al2O3')})/({moles('Na2O', 'K2O')})",
        ),
        "Shand (1943), Eruptive Rocks, 2nd edition, Wiley",
        description="Alumina saturation by molar A/CNK and A/NK",
        subject="igneous rocks",
        columns=ROCKS,
        excludes=A_MINERAL
        | {
            "it has no alkalis to divide by": "Na2O + K2O <= 0",
            "it is a basic rock, with under 52% silica": "SiO2 < 52",
        },
        cautions=NOT_FRESH,
        conditions="CaO is not corrected for apatite.",
        frame=((0.5, 1.5), (0.4, 3)),
        labels=("A/CNK (molar)", "A/NK (molar)"),
        # No rock lies below this line, on which there is no CaO.
        guides=[Guide("y = x", dashed=True)],
    ),
    Diagram(
        "fe-index",
        {"ferroan": "y >= 0.486 + 0.0046*x"},
        "magnesian",
        ("SiO2", "FeOT/(FeOT + MgO)"),
        "Frost, Barnes, Collins, Arculus, Ellis and Frost (2001), J. Petrology 42, 2033",
        description="Ferroan and magnesian granitic rocks by Fe* and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=FROST_EXCLUDES,
        cautions=POOR_TOTAL,
        conditions="For granitic suites.",
        frame=((50, 80), (0.4, 1)),
        labels=(SILICA, "FeO*/(FeO* + MgO)"),
    ),
    Diagram(
        "mali",
        {
            "alkalic": "y > -41.86 + 1.112*x - 0.00572*x^2",
            "alkali-calcic": "y > -44.72 + 1.094*x - 0.00527*x^2",
            "calc-alkalic": "y > -45.36 + 1.0043*x - 0.00427*x^2",
        },
        "calcic",
        ("SiO2", "Na2O + K2O - CaO"),
        "Frost, Barnes, Collins, Arculus, Ellis and Frost (2001), J. Petrology 42, 2033",
        description="Granitic rocks by the modified alkali-lime index and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=FROST_EXCLUDES,
        cautions=SUSPECT,
        conditions="For granitic suites.",
        frame=((50, 80), (-8, 12)),
        labels=(SILICA, "Na₂O + K₂O \N{MINUS SIGN} CaO (wt%)"),
        codes={"alkalic": "a", "alkali-calcic": "a-c", "calc-alkalic": "c-a", "calcic": "c"},
    ),
]
