"""Soils for engineering, by their plasticity or by a cone penetration test."""

from collections.abc import Mapping, Sequence

from hotpot_core import Column, Diagram, Guide, hookimpl

SUBJECT = "geotechnics"
# The names that start with LLPL are those of the AGS format.
ATTERBERG_LIMITS = [
    Column(
        "LL",
        "%",
        aliases=["liquid limit", "wL", "LLPL_LL"],
        at_least=8,  # where the U-line reaches PI = 0
        usual=(15, 1000),
        other_units=["fraction"],
        # A soil too lean for the test is a silt of low plasticity: ML, or A-4.
        words={"NP": "<40", "NV": "<40"},
    ),
    Column(
        "PL",
        "%",
        aliases=["plastic limit", "wP", "LLPL_PL"],
        above=0,
        usual=(5, 300),
        other_units=["fraction"],
    ),
    Column(
        "PI",
        "%",
        aliases=["plasticity index", "Ip", "LLPL_PI"],
        formulas=["LL - PL", "Piecewise((0, PL == 'NP'))"],
        at_least=0,
        words={"NP": "0"},
    ),
]
# Qt is no alias: case does not count, and qt is the cone's resistance before it is normalised.
CONE = [
    Column(
        "Fr",
        "%",
        aliases=["normalised friction ratio", "normalized friction ratio"],
        above=0,
        usual=(0.1, 15),
        other_units=["fraction"],
    ),
    Column(
        "Qtn", "1", aliases=["normalised cone resistance", "normalized cone resistance"], above=0
    ),
]

ABOVE_A_LINE = "PI >= 0.73*(LL - 20)"
A_LINE = Guide([(30, 7.3), (120, 73)], "A-line")  # an edge, given here for its name
U_LINE = Guide("y = 0.9*(x - 8)", "U-line", dashed=True)
CASAGRANDE = {
    "CH": f"LL >= 50 and {ABOVE_A_LINE}",
    "MH": "LL >= 50",
    "CL": f"PI > 7 and {ABOVE_A_LINE}",
    "CL-ML": f"PI >= 4 and {ABOVE_A_LINE}",
}
AASHTO = {
    "A-4": "LL <= 40 and PI <= 10",
    "A-5": "PI <= 10",
    "A-6": "LL <= 40",
    "A-7-5": "PI <= LL - 30",
}

# The index Ic is a distance on the chart, whose axes x and y are logarithms.
IC_SQUARED = "(x + 1.22)^2 + (3.47 - y)^2"
ROBERTSON = {
    "gravelly sand": f"{IC_SQUARED} < 1.31^2",
    "sand": f"{IC_SQUARED} < 2.05^2",
    "sand mixture": f"{IC_SQUARED} < 2.6^2",
    "silt mixture": f"{IC_SQUARED} < 2.95^2",
    "clay": f"{IC_SQUARED} < 3.6^2",
}
ROBERTSON_ZONES = {
    "gravelly sand": "7",
    "sand": "6",
    "sand mixture": "5",
    "silt mixture": "4",
    "clay": "3",
    "organic soil": "2",
}


def plasticity_chart(
    name: str,
    regions: Mapping[str, str],
    otherwise: str,
    citation: str,
    *,
    description: str,
    conditions: str,
    guides: Sequence[Guide] = (),
) -> Diagram:
    return Diagram(
        name,
        regions,
        otherwise,
        ("LL", "PI"),
        citation,
        description=description,
        columns=ATTERBERG_LIMITS,
        excludes={"the plasticity index must be less than the liquid limit": "PI >= LL"},
        conditions=conditions,
        frame=((0, 100), (0, 60)),
        labels=("liquid limit, LL (%)", "plasticity index, PI (%)"),
        guides=guides,
        subject=SUBJECT,
    )


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        plasticity_chart(
            "casagrande",
            CASAGRANDE,
            "ML",
            "Casagrande (1948), Transactions of the ASCE 113, 901; ASTM D2487",
            description="The plasticity chart of the Unified Soil Classification System",
            conditions="For inorganic soil of which half or more is finer than 0.075 mm, or for "
            "the fines of a coarser one. It cannot tell organic soils (OL and OH). Test again a "
            "sample that lies above the U-line.",
            guides=[A_LINE, U_LINE],
        ),
        plasticity_chart(
            "aashto",
            AASHTO,
            "A-7-6",
            "AASHTO M 145; ASTM D3282",
            description="AASHTO's groups of silts and clays, for building roads",
            conditions="For soil of which over 35% is finer than 0.075 mm.",
        ),
        Diagram(
            "robertson-ic",
            ROBERTSON,
            "organic soil",
            ("Fr", "Qtn"),
            "Robertson and Wride (1998), Canadian Geotechnical Journal 35, 442",
            axes="log",
            description="Soil behaviour type from a cone penetration test, by the index Ic",
            columns=CONE,
            conditions="For cone resistance and friction ratio that are already normalised for "
            "overburden stress. Ic cannot tell sensitive soils (zone 1) or very stiff ones "
            "(zones 8 and 9).",
            frame=((0.1, 10), (1, 1000)),
            labels=("normalised friction ratio, Fr (%)", "normalised cone resistance, Qtn"),
            codes=ROBERTSON_ZONES,
            subject=SUBJECT,
        ),
    ]
