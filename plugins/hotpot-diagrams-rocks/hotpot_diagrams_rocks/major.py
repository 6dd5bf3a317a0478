"""Diagrams that name a rock by its major elements."""

from hotpot_core import Diagram, Scheme
from hotpot_diagrams_rocks.chemistry import ANHYDROUS, moles
from hotpot_diagrams_rocks.conditions import (
    ALKALINE,
    BONINITE,
    KOMATIITE_OR_MEIMECHITE,
    PICRITE,
    PLUTONIC,
    POOR_TOTAL,
    ROCKS,
    SODIC,
    SUSPECT,
    UNSOUND,
    VERY_MAGNESIAN,
    VOLCANIC,
)

# In this order a point on an edge goes to the field with more silica or, if the edge is level, more
# alkali. The source leaves the outer fields open; here they run on to a total of 100.
TAS = {
    "rhyolite": [(69, 8), (69, 31), (100, 0), (77, 0)],
    "dacite": [(63, 0), (63, 7), (69, 8), (77, 0)],
    "andesite": [(57, 0), (57, 5.9), (63, 7), (63, 0)],
    "basaltic andesite": [(52, 0), (52, 5), (57, 5.9), (57, 0)],
    "trachyte or trachydacite": [(57.6, 11.7), (61, 13.5), (69, 17.735), (69, 8), (63, 7)],
    "trachyandesite": [(53, 9.3), (57.6, 11.7), (63, 7), (57, 5.9)],
    "basaltic trachyandesite": [(49.4, 7.3), (53, 9.3), (57, 5.9), (52, 5)],
    "trachybasalt": [(45, 5), (49.4, 7.3), (52, 5)],
    "basalt": [(45, 0), (45, 5), (52, 5), (52, 0)],
    "phonolite": [
        *[(52.5, 14), (30, 24.147), (30, 70), (69, 31)],
        *[(69, 17.735), (61, 13.5), (57.6, 11.7)],
    ],
    "tephriphonolite": [(48.4, 11.5), (52.5, 14), (57.6, 11.7), (53, 9.3)],
    "phonotephrite": [(45, 9.4), (48.4, 11.5), (53, 9.3), (49.4, 7.3)],
    "tephrite or basanite": [(41, 3), (41, 7), (45, 9.4), (49.4, 7.3), (45, 5), (45, 3)],
    "picrobasalt": [(41, 0), (41, 3), (45, 3), (45, 0)],
    "foidite": [(30, 0), (30, 24.147), (52.5, 14), (48.4, 11.5), (45, 9.4), (41, 7), (41, 0)],
}
HIGH_MAGNESIUM = {
    "it is a boninite, komatiite, meimechite or picrite, which iugs-volcanic names": (
        f"({BONINITE}) or ({PICRITE})"
    )
}
# In the order of a report: the subalkaline series first, and each from basic to acid.
TAS_CODES = {
    "picrobasalt": "Pc",
    "basalt": "B",
    "basaltic andesite": "O1",
    "andesite": "O2",
    "dacite": "O3",
    "rhyolite": "R",
    "trachybasalt": "S1",
    "basaltic trachyandesite": "S2",
    "trachyandesite": "S3",
    "trachyte or trachydacite": "T",
    "tephrite or basanite": "U1",
    "phonotephrite": "U2",
    "tephriphonolite": "U3",
    "phonolite": "Ph",
    "foidite": "F",
}
LE_BAS = "Le Bas, Le Maitre, Streckeisen and Zanettin (1986), J. Petrology 27, 745"

# Each field's code and vertices. Middlemost keeps TAS's inner fields, and closes the outer ones.
PLUTONIC_TAS = {
    "granite": ("Gr", [(69, 8), (71.8, 13.5), (85.9, 6.8), (87.5, 4.7), (77.3, 0)]),
    "granodiorite": ("Gd", [(63, 0), (63, 7), (69, 8), (77.3, 0)]),
    "diorite": ("D", TAS["andesite"]),
    "gabbroic diorite": ("GD", TAS["basaltic andesite"]),
    "quartz monzonite": ("QM", [(61, 8.6), (71.8, 13.5), (69, 8), (63, 7)]),
    "syenite": ("S", [(57.6, 11.7), (61, 13.5), (63, 16.2), (71.8, 13.5), (61, 8.6)]),
    "monzonite": ("M", [(53, 9.3), (57.6, 11.7), (61, 8.6), (63, 7), (57, 5.9)]),
    "monzodiorite": ("MD", TAS["basaltic trachyandesite"]),
    "monzogabbro": ("MG", TAS["trachybasalt"]),
    "gabbro": ("G", TAS["basalt"]),
    "foid syenite": (
        "FS",
        [(52.5, 14), (52.5, 18), (57, 18), (63, 16.2), (61, 13.5), (57.6, 11.7)],
    ),
    "foid monzosyenite": ("FMS", TAS["tephriphonolite"]),
    "foid monzodiorite": ("FMD", TAS["phonotephrite"]),
    "foid gabbro": ("FG", TAS["tephrite or basanite"]),
    "peridotgabbro": ("PG", TAS["picrobasalt"]),
    "foidolite": (
        "F",
        [
            *[(37, 3), (35, 9), (37, 14), (52.5, 18), (52.5, 14)],
            *[(48.4, 11.5), (45, 9.4), (41, 7), (41, 3)],
        ],
    ),
}

CENTRE = (100 / 3, 100 / 3, 100 / 3)
# Each field's code and vertices, as percentages of Al, Fe + Ti and Mg.
JENSEN = {
    "calc-alkaline rhyolite": ("CR", [(100, 0, 0), (90, 10, 0), (80, 15.07, 4.93), (80, 0, 20)]),
    "calc-alkaline dacite": (
        "CD",
        [(80, 0, 20), (80, 15.07, 4.93), (70, 20.14, 9.86), (70, 0, 30)],
    ),
    "calc-alkaline andesite": (
        "CA",
        [(70, 0, 30), (70, 20.14, 9.86), (60, 25.21, 14.79), (60, 0, 40)],
    ),
    "calc-alkaline basalt": (
        "CB",
        [
            *[(60, 0, 40), (60, 25.21, 14.79), (53.5, 28.5, 18), (52.5, 29, 18.5)],
            *[(51.5, 29, 19.5), (50.5, 27.5, 22), (50.3, 25, 24.7), (50.8, 20, 29.2)],
            *[(51.5, 12.5, 36), (50, 0, 50)],
        ],
    ),
    "tholeiitic rhyolite": ("TR", [(90, 10, 0), (70, 30, 0), (70, 20.14, 9.86), (80, 15.07, 4.93)]),
    "tholeiitic dacite": ("TD", [(70, 30, 0), (60, 40, 0), (60, 25.21, 14.79), (70, 20.14, 9.86)]),
    "tholeiitic andesite": (
        "TA",
        [
            *[(60, 40, 0), (50, 50, 0), (50, 33.5, 16.5), (51.5, 29, 19.5)],
            *[(52.5, 29, 18.5), (53.5, 28.5, 18), (60, 25.21, 14.79)],
        ],
    ),
    "high-Fe tholeiite": (
        "HFT",
        [
            *[(50, 50, 0), (0, 100, 0), CENTRE, (50.3, 25, 24.7)],
            *[(50.5, 27.5, 22), (51.5, 29, 19.5), (50, 33.5, 16.5)],
        ],
    ),
    "high-Mg tholeiite": (
        "HMT",
        [CENTRE, (50, 0, 50), (51.5, 12.5, 36), (50.8, 20, 29.2), (50.3, 25, 24.7)],
    ),
    "komatiitic basalt": ("KB", [(50, 0, 50), CENTRE, (0, 100, 0), (0, 40, 60), (40, 0, 60)]),
    "komatiite": ("K", [(40, 0, 60), (0, 40, 60), (0, 0, 100)]),
}

DIAGRAMS = [
    Diagram(
        "tas",
        TAS,
        "unclassified",
        ("SiO2", "Na2O + K2O"),
        LE_BAS,
        description="Volcanic rocks by total alkalis and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND | HIGH_MAGNESIUM | VERY_MAGNESIAN,
        cautions=SUSPECT | PLUTONIC,
        conditions="For volcanic rocks.",
        order=[*TAS_CODES, "unclassified"],
        frame=((35, 80), (0, 16)),
        labels=("SiO₂ (wt%)", "Na₂O + K₂O (wt%)"),
        codes=TAS_CODES,
        dashed=[("foidite", "tephrite or basanite")],
    ),
    Diagram(
        "tas-plutonic",
        {name: vertices for name, (_, vertices) in PLUTONIC_TAS.items()},
        "unclassified",
        ("SiO2", "Na2O + K2O"),
        "Middlemost (1994), Earth-Science Reviews 37, 215",
        description="Plutonic rocks by total alkalis and silica",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        # TAS's limit is kept, or a peridotite would be called a gabbro.
        excludes=UNSOUND | VERY_MAGNESIAN,
        cautions=SUSPECT | VOLCANIC,
        conditions="For plutonic rocks that are not cumulates. With a mode, use qap.",
        order=[*reversed(PLUTONIC_TAS), "unclassified"],
        frame=((34, 90), (0, 19)),
        labels=("SiO₂ (wt%)", "Na₂O + K₂O (wt%)"),
        codes={name: code for name, (code, _) in PLUTONIC_TAS.items()},
    ),
    Diagram(
        "jensen",
        {name: vertices for name, (_, vertices) in JENSEN.items()},
        "unclassified",
        (f"2*{moles('Al2O3')}", moles("FeOT", "TiO2"), moles("MgO")),
        "Jensen (1976), Ontario Division of Mines Miscellaneous Paper 66",
        axes="ternary",
        description="Subalkaline lavas and komatiites by cations of Al, Fe + Ti and Mg",
        subject="igneous rocks",
        columns=ROCKS,
        whole=ANHYDROUS,
        excludes=UNSOUND | ALKALINE,
        cautions=POOR_TOTAL | PLUTONIC,
        conditions="For volcanic rocks.",
        corners=("Al", "Fe + Ti", "Mg"),
        codes={name: code for name, (code, _) in JENSEN.items()},
        dashed=[
            ("calc-alkaline rhyolite", "calc-alkaline dacite"),
            ("calc-alkaline dacite", "calc-alkaline andesite"),
            ("calc-alkaline andesite", "calc-alkaline basalt"),
            ("tholeiitic rhyolite", "tholeiitic dacite"),
            ("tholeiitic dacite", "tholeiitic andesite"),
            ("tholeiitic andesite", "high-Fe tholeiite"),
            ("high-Fe tholeiite", "high-Mg tholeiite"),
            ("komatiitic basalt", "komatiite"),
        ],
    ),
]

PERALKALINE = f"{moles('Na2O', 'K2O')} > {moles('Al2O3')}"
#: The sodic and the potassic name in three of TAS's fields.
SUB_ROOTS = {
    "trachybasalt": ("hawaiite", "potassic trachybasalt"),
    "basaltic trachyandesite": ("mugearite", "shoshonite"),
    "trachyandesite": ("benmoreite", "latite"),
}
IUGS_STEPS = [
    ("boninite", BONINITE),
    ("komatiite", f"{KOMATIITE_OR_MEIMECHITE} and TiO2 < 1"),
    ("meimechite", KOMATIITE_OR_MEIMECHITE),
    ("picrite", PICRITE),
    ("comenditic rhyolite", f"tas == 'rhyolite' and {PERALKALINE} and Al2O3 > 1.33*FeOT + 4.4"),
    ("pantelleritic rhyolite", f"tas == 'rhyolite' and {PERALKALINE}"),
    ("peralkaline phonolite", f"tas == 'phonolite' and {PERALKALINE}"),
    *((sodic, f"tas == '{root}' and {SODIC}") for root, (sodic, _) in SUB_ROOTS.items()),
    *((potassic, f"tas == '{root}'") for root, (_, potassic) in SUB_ROOTS.items()),
]
IUGS = Scheme(
    "iugs-volcanic",
    IUGS_STEPS,
    "{tas}",
    f"{LE_BAS}; Le Bas (2000), J. Petrology 41, 1467",
    description="The IUGS's name of a volcanic rock, as far as that needs no norm",
    subject="igneous rocks",
    columns=ROCKS,
    whole=ANHYDROUS,
    excludes=UNSOUND,
    cautions=POOR_TOTAL | PLUTONIC,
    conditions="For volcanic rocks. It takes a CIPW norm to tell alkali from subalkali basalt, "
    "trachyte from trachydacite, tephrite from basanite, and nephelinites and melilitites from "
    "their neighbours.",
    order=[
        *["komatiite", "meimechite", "picrite", "boninite"],
        *["picrobasalt", "basalt", "basaltic andesite", "andesite", "dacite", "rhyolite"],
        *["comenditic rhyolite", "pantelleritic rhyolite"],
        *(name for pair in SUB_ROOTS.values() for name in pair),
        *["trachyte or trachydacite", "tephrite or basanite", "phonotephrite", "tephriphonolite"],
        *["phonolite", "peralkaline phonolite", "foidite", "unclassified"],
    ],
)
