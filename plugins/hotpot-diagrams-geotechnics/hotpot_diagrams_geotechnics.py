"""Soils for engineering, by their plasticity or by a cone penetration test."""

from collections.abc import Mapping
from dataclasses import replace
from math import log10
from typing import Any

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
    Column(
        "fines",
        "%",
        aliases=["fines content", "percent fines", "P200", "passing 200", "passing No. 200"],
        at_least=0,
        at_most=100,
        usual=(1.01, 100),
        other_units=["fraction"],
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


def stress(name: str, usual: tuple[float, float], *aliases: str) -> Column:
    return Column(name, "MPa", aliases=aliases, above=0, usual=usual, other_units=["kPa"])


SOUNDING = [
    replace(
        stress("qt", (0.05, 100), "corrected cone resistance"),
        formulas=["qc"],
        wordings={"qc": "qc, with no correction for pore pressure"},
    ),
    stress("qc", (0.05, 100), "cone resistance", "tip resistance"),
    Column("depth", "m"),
    stress("fs", (0.0005, 1), "sleeve friction"),
    Column(
        "Rf",
        "%",
        aliases=["friction ratio"],
        formulas=["100*fs/qt"],
        above=0,
        usual=(0.1, 15),
        other_units=["fraction"],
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

#: Each zone of Robertson's charts, with its number.
ZONES = {
    "sensitive fine-grained": "1",
    "organic soil": "2",
    "clay": "3",
    "silt mixture": "4",
    "sand mixture": "5",
    "sand": "6",
    "gravelly sand": "7",
    "very stiff sand": "8",
    "very stiff fine-grained": "9",
}
#: The index is under these in each of the zones that it tells.
MOST_INDEX = {
    "gravelly sand": 1.31,
    "sand": 2.05,
    "sand mixture": 2.6,
    "silt mixture": 2.95,
    "clay": 3.6,
}


def cone_chart(
    name: str,
    features: tuple[str, str],
    unit: float,
    citation: str,
    cautions: dict[str, str],
    **others: Any,
) -> Diagram:
    """The chart's own resistance, from 1 to 1,000, is the second feature over ``unit``."""
    ratio, resistance = features
    # The index is a distance on the chart, whose axes x and y are logarithms.
    index_squared = f"(x + 1.22)^2 + ({3.47 + log10(unit):g} - y)^2"
    # This curve would turn up again beyond the chart, so from there it is held level.
    excess = f"(min({ratio}, 10) - 1)"
    is_stiff = f"{resistance}*(0.005*{excess} - 0.0003*{excess}^2 - 0.002) > {unit:g}"
    regions = {
        "sensitive fine-grained": f"{resistance} < {12 * unit:g}*exp(-1.4*{ratio})",
        "very stiff sand": f"{is_stiff} and {ratio} < 4.5",
        "very stiff fine-grained": is_stiff,
        **{zone: f"{index_squared} < {most}^2" for zone, most in MOST_INDEX.items()},
    }
    is_off = f"not (0.1 <= {ratio} <= 10 and {unit:g} <= {resistance} <= {1000 * unit:g})"
    return Diagram(
        name,
        regions,
        "organic soil",
        features,
        citation,
        axes="log",
        cautions={"it lies off the published chart": is_off} | cautions,
        order=list(ZONES),
        frame=((0.1, 10), (unit, 1000 * unit)),
        codes=ZONES,
        subject=SUBJECT,
        **others,
    )


def plasticity_chart(
    name: str,
    regions: Mapping[str, str],
    otherwise: str,
    citation: str,
    excludes: dict[str, str],
    **others: Any,
) -> Diagram:
    return Diagram(
        name,
        regions,
        otherwise,
        ("LL", "PI"),
        citation,
        columns=ATTERBERG_LIMITS,
        excludes={"its plasticity index is not under its liquid limit": "PI >= LL"} | excludes,
        frame=((0, 100), (0, 60)),
        labels=("liquid limit, LL (%)", "plasticity index, PI (%)"),
        subject=SUBJECT,
        **others,
    )


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        plasticity_chart(
            "casagrande",
            CASAGRANDE,
            "ML",
            "Casagrande (1948), Transactions of the ASCE 113, 901; ASTM D2487",
            {},
            description="The plasticity chart of the Unified Soil Classification System",
            cautions={
                "it lies above the U-line, and should be tested again": "PI > 0.9*(LL - 8)",
                "it is a coarse soil, of which this is only the class of the fines": "fines < 50",
            },
            conditions="It cannot tell organic soils (OL and OH).",
            order=["ML", "CL-ML", "CL", "MH", "CH"],
            guides=[A_LINE, U_LINE],
        ),
        plasticity_chart(
            "aashto",
            AASHTO,
            "A-7-6",
            "AASHTO M 145; ASTM D3282",
            {"it is granular, with 35% of fines or less": "fines <= 35"},
            description="AASHTO's groups of silts and clays, for building roads",
        ),
        cone_chart(
            "robertson-ic",
            ("Fr", "Qtn"),
            1,
            "Robertson and Wride (1998), Canadian Geotechnical Journal 35, 442",
            {},
            description="Soil behaviour type from a cone penetration test that is normalised",
            columns=CONE,
            labels=("normalised friction ratio, Fr (%)", "normalised cone resistance, Qtn"),
        ),
        cone_chart(
            "robertson-sbt",
            ("Rf", "qt"),
            0.1,  # the pressure of the atmosphere, in MPa
            "Robertson (2010), 2nd International Symposium on Cone Penetration Testing, 2, 575",
            {"it is from below 20 m, where robertson-ic is better": "depth > 20"},
            description="Soil behaviour type from a cone penetration test that is not normalised",
            columns=SOUNDING,
            labels=("friction ratio, Rf (%)", "cone resistance, qt (MPa)"),
        ),
    ]
