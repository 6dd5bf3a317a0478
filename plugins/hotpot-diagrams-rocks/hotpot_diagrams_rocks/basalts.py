"""The tectonic settings of basalts, by their trace elements."""

from functools import partial

from hotpot_core import Diagram, Guide
from hotpot_diagrams_rocks.conditions import A_MINERAL, ROCKS
from hotpot_diagrams_rocks.trace import DETECTED, above, below, left_of, right_of

# The papers take "basalt" widely: from basanite to basaltic andesite.
NO_BASALT = A_MINERAL | {
    "it is not basaltic, with under 40% or over 57% silica": "SiO2 < 40 or SiO2 > 57",
    "it is not basaltic, with over 18% MgO or 8% alkalis": "MgO > 18 or Na2O + K2O > 8",
}
EVOLVED = {"it has more silica than a basalt's 52%": "SiO2 > 52"}
basalt = partial(
    Diagram, columns=DETECTED, excludes=NO_BASALT, cautions=EVOLVED, subject="igneous rocks"
)
UNLIKE_PEARCE_AND_CANNS = NO_BASALT | {
    "its CaO + MgO is not from 12 to 20%": "CaO + MgO < 12 or CaO + MgO > 20"
}
PEARCE = "Pearce (2008), Lithos 100, 14"
PEARCE_AND_CANN = "Pearce and Cann (1973), Earth and Planetary Science Letters 19, 290"

# On TiO2/Yb against Nb/Yb, two points of each line.
MORB_BASE, MORB_TOP = ((0.1, 0.25), (100, 0.34)), ((0.1, 0.57), (100, 0.8))
OIB_TOP = ((0.1, 2.04), (100, 2.8))
MORB_DIVIDE, OIB_DIVIDE = ((1.775, 0.1995), (1.591, 0.4736)), ((17.4, 0.73), (8.8, 2.459))
MORB_ARRAY = f"{above(*MORB_BASE)} and {below(*MORB_TOP)}"
OIB_ARRAY = f"{above(*MORB_TOP)} and {below(*OIB_TOP)}"

# fmt: off
TI_ZR = {
    "IAT": [(12, 1700), (18, 4600), (52, 8500), (59.8, 7870), (42, 6000), (31, 4100), (39, 3100),
            (65, 5400), (65, 2400)],
    "MORB, IAT or CAB": [(59.8, 7870), (42, 6000), (31, 4100), (39, 3100), (65, 5400), (78, 6400)],
    "CAB": [(65, 2400), (65, 5400), (78, 6400), (89, 7400), (113, 7400), (135, 7100), (192, 6600),
            (190, 3400), (113, 2400)],
    "MORB": [(59.8, 7870), (84, 10400), (131, 13000), (167, 10900), (135, 7100), (113, 7400),
             (89, 7400), (78, 6400)],
}
# Percentages of Zr, Ti/100 and 3Y.
TI_ZR_Y = {
    "IAT": [(24, 48, 28), (20.5, 39, 40.5), (26, 30, 44), (30, 42.5, 27.5)],
    "MORB, IAT or CAB": [(30, 42.5, 27.5), (45, 29.5, 25.5), (40, 19, 41), (26, 30, 44)],
    "CAB": [(45, 29.5, 25.5), (55.5, 24, 20.5), (63, 16, 21), (62.5, 10, 27.5), (55, 10, 35),
            (40, 19, 41)],
    "WPB": [(55.5, 24, 20.5), (59, 28, 13), (38.5, 50, 11.5), (24, 48, 28), (30, 42.5, 27.5),
            (45, 29.5, 25.5)],
}
# Percentages of Zr/4, 2Nb and Y.
NB_ZR_Y = {
    "WPA": [(14, 79, 7), (16.55, 56.5, 26.95), (33, 50, 17), (60, 12, 28), (52.5, 34, 13.5)],
    "WPA or WPT": [(16.55, 56.5, 26.95), (33, 50, 17), (60, 12, 28), (37.5, 35, 27.5),
                   (17.3, 50, 32.7)],
    "E-MORB": [(17.3, 50, 32.7), (20.5, 22, 57.5), (33.5, 24, 42.5), (37, 22, 41), (36, 31, 33),
               (37.5, 35, 27.5)],
    "WPT or VAB": [(37.5, 35, 27.5), (36, 31, 33), (37, 22, 41), (53, 3, 44), (60, 12, 28)],
    "N-MORB or VAB": [(23, 0, 77), (20.5, 22, 57.5), (33.5, 24, 42.5), (37, 22, 41), (53, 3, 44),
                      (50, 0, 50)],
}
# Percentages of Th, Hf/3 and Ta. The two arc fields part where Hf/Th is 3.
TH_HF_TA = {
    "IAT": [(15, 85, 0), (15, 77, 8), (20, 69, 11), (42.08, 42.08, 15.84), (50, 50, 0)],
    "CAB": [(50, 50, 0), (42.08, 42.08, 15.84), (56.5, 24.5, 19), (95, 0, 5), (100, 0, 0)],
    "N-MORB": [(3, 87.5, 9.5), (15, 77, 8), (20, 69, 11), (35, 46, 19), (7, 65, 28)],
    "E-MORB or WPT": [(7, 65, 28), (35, 46, 19), (55.5, 24.5, 20), (57, 20, 23), (27, 33, 40),
                      (13.5, 42.5, 44), (5, 55, 40)],
    "WPA": [(27, 33, 40), (57, 20, 23), (63, 8, 29), (40, 12, 48), (32, 20, 48)],
}
# fmt: on

DIAGRAMS = [
    basalt(
        "ti-v",
        # Ti/V is 20 and 50 on these lines, and 1 wt% of TiO2 is 5995 ppm of Ti.
        {"IAB": "V > 5995*TiO2/20", "MORB": "V > 5995*TiO2/50"},
        "OIB",
        ("TiO2", "V"),
        "Shervais (1982), Earth and Planetary Science Letters 59, 101",
        description="Basalts of island arcs, mid-ocean ridges and ocean islands, by Ti and V",
        columns=ROCKS,
        excludes=NO_BASALT
        | {"its Ti/V is not from 10 to 100": "5995*TiO2 < 10*V or 5995*TiO2 > 100*V"},
        cautions=EVOLVED
        | {"it is calc-alkaline, so magnetite may have taken its V": "afm == 'calc-alkaline'"},
        frame=((0, 4.5), (0, 650)),
        labels=("TiO₂ (wt%)", "V (ppm)"),
        guides=[
            Guide(f"y = 5995*x/{ratio}", f"Ti/V = {ratio}", dashed=True) for ratio in (10, 100)
        ],
    ),
    basalt(
        "th-yb-nb-yb",
        {
            "MORB-OIB array": (
                f"{above((0.3, 0.01), (1000, 48))} and {below((0.1, 0.01), (800, 100))}"
            ),
            "volcanic arc array": (
                f"{above((0.1, 0.01), (800, 100))} and {below((0.1, 1.2), (0.8, 10))}"
            ),
        },
        "unclassified",
        ("Nb/Yb", "Th/Yb"),
        PEARCE,
        axes="log",
        description="Oceanic basalts, and those with Th from a slab or the crust, by Th, Nb and Yb",
        conditions="Continental crust raises Th/Yb just as subduction does.",
        frame=((0.1, 100), (0.01, 10)),
        labels=("Nb/Yb", "Th/Yb"),
        dashed=[("volcanic arc array", "unclassified")],
    ),
    basalt(
        "tio2-yb-nb-yb",
        {
            "N-MORB": f"{MORB_ARRAY} and {left_of(*MORB_DIVIDE)}",
            "E-MORB": f"{MORB_ARRAY} and {right_of(*MORB_DIVIDE)}",
            "tholeiitic OIB": f"{OIB_ARRAY} and {left_of(*OIB_DIVIDE)}",
            "alkali OIB": f"{OIB_ARRAY} and {right_of(*OIB_DIVIDE)}",
        },
        "unclassified",
        ("Nb/Yb", "TiO2/Yb"),
        PEARCE,
        axes="log",
        description="Basalts of shallow and deep melting, by Ti, Nb and Yb",
        excludes=NO_BASALT | {"it lies in the arc array": "th-yb-nb-yb == 'volcanic arc array'"},
        conditions="For oceanic basalts.",
        frame=((0.1, 100), (0.1, 10)),
        labels=("Nb/Yb", "TiO₂/Yb (wt%/ppm)"),
        codes={"N-MORB": "N-MORB", "E-MORB": "E-MORB", "tholeiitic OIB": "Th", "alkali OIB": "Alk"},
        dashed=[("N-MORB", "E-MORB"), ("tholeiitic OIB", "alkali OIB")],
    ),
    basalt(
        "ti-zr",
        TI_ZR,
        "unclassified",
        ("Zr", "Ti"),
        PEARCE_AND_CANN,
        description="Basalts of arcs and mid-ocean ridges, by Ti and Zr",
        excludes=UNLIKE_PEARCE_AND_CANNS | {"it is a within-plate basalt": "ti-zr-y == 'WPB'"},
        frame=((0, 220), (0, 15000)),
        labels=("Zr (ppm)", "Ti (ppm)"),
        codes=dict(zip(TI_ZR, "ABCD", strict=True)),
    ),
    basalt(
        "ti-zr-y",
        TI_ZR_Y,
        "unclassified",
        ("Zr", "Ti/100", "3*Y"),
        PEARCE_AND_CANN,
        axes="ternary",
        description="Basalts of plate interiors, arcs and mid-ocean ridges, by Ti, Zr and Y",
        excludes=UNLIKE_PEARCE_AND_CANNS,
        corners=("Zr", "Ti/100", "3Y"),
        codes={"IAT": "A", "MORB, IAT or CAB": "B", "CAB": "C", "WPB": "D"},
    ),
    basalt(
        "nb-zr-y",
        NB_ZR_Y,
        "unclassified",
        ("Zr/4", "2*Nb", "Y"),
        "Meschede (1986), Chemical Geology 56, 207",
        axes="ternary",
        description="Basalts of plate interiors, mid-ocean ridges and arcs, by Nb, Zr and Y",
        conditions="Mainly for tholeiitic basalts.",
        corners=("Zr/4", "2Nb", "Y"),
        codes=dict(zip(NB_ZR_Y, ("AI", "AII", "B", "C", "D"), strict=True)),
        dashed=[("WPA", "WPA or WPT")],
    ),
    basalt(
        "th-hf-ta",
        TH_HF_TA,
        "unclassified",
        ("Th", "Hf/3", "Ta"),
        "Wood (1980), Earth and Planetary Science Letters 50, 11",
        axes="ternary",
        description="Basalts of arcs, mid-ocean ridges and plate interiors, by Th, Hf and Ta",
        conditions="Contamination by upper crust moves a rock towards Th.",
        corners=("Th", "Hf/3", "Ta"),
        dashed=[("IAT", "CAB")],
    ),
]
