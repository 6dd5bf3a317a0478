"""The US Salinity Laboratory's classes of irrigation water."""

from hotpot_core import Column, Diagram, hookimpl


def cation(symbol: str, name: str, mass: float, charge: int, least_usual: float) -> Column:
    return Column(
        symbol,
        "mg/L",
        aliases=[name, f"{symbol}+", f"{symbol}{charge}+"],
        at_least=0,
        equivalents={"meq/L": mass / charge, "mmol/L": mass, "ppm": 1},
        usual=(least_usual, 20_000),
        other_units=["meq/L"],
    )


WATER = [
    Column(
        "EC",
        "uS/cm",
        aliases=[
            "ECw",
            "electrical conductivity",
            "electric conductivity",
            "conductivity",
            "specific conductance",
        ],
        above=0,
        usual=(30, 100_000),
        other_units=["dS/m", "mS/m"],
    ),
    Column(
        "SAR",
        "1",
        aliases=["sodium adsorption ratio", "sodium absorption ratio"],
        formulas=["(Na/22.99)/sqrt((Ca/20.039 + Mg/12.1525)/2)"],
        at_least=0,
        equivalents={"(meq/L)^0.5": 1, "(mmol/L)^0.5": 1},  # which are one, and are seldom written
    ),
    cation("Na", "sodium", 22.99, 1, least_usual=5),
    cation("Ca", "calcium", 40.078, 2, least_usual=8),
    cation("Mg", "magnesium", 24.305, 2, least_usual=2),
]
# Cations in meq/L sum to about EC/100. If meq/L is taken for mg/L, they are 12 to 23 times less.
CATIONS = "Na/22.99 + Ca/20.039 + Mg/12.1525"
EXCLUDES = {
    "its cations are far too low for its EC (if they are in meq/L, give their unit)": (
        f"{CATIONS} < EC/1000"
    ),
    "its cations are far too high for its EC (if that is in dS/m, give its unit)": (
        f"{CATIONS} > EC/10"
    ),
    # The lowest line would reach a SAR of 0 there. One of 11 is S4 wherever the lines go.
    "its EC is over 17,000 µS/cm, where the lines mean nothing": "EC > 17000 and SAR < 11",
}

SALINITY = {"C1": "EC < 250", "C2": "250 <= EC < 750", "C3": "750 <= EC < 2250", "C4": "EC >= 2250"}
# x is log10(EC). A water takes the first class whose line it is under.
SODIUM = {
    "S1": "SAR < 18.87 - 4.44*x",
    "S2": "SAR < 31.31 - 6.66*x",
    "S3": "SAR < 43.75 - 8.87*x",
    "S4": "SAR >= 43.75 - 8.87*x",
}


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    classes = {
        f"{salinity}-{sodium}": f"{SALINITY[salinity]} and {SODIUM[sodium]}"
        for salinity in SALINITY
        for sodium in SODIUM
    }
    worst, _ = classes.popitem()
    return [
        Diagram(
            "ussl",
            classes,
            worst,
            ("EC", "SAR"),
            "US Salinity Laboratory Staff (1954), Diagnosis and Improvement of Saline and Alkali "
            "Soils, USDA Handbook 60",
            axes=("log", "linear"),
            description="Irrigation water by its hazards of salinity (C1 to C4) and sodium "
            "(S1 to S4)",
            columns=WATER,
            excludes=EXCLUDES,
            cautions={"its EC is beyond the published 100 to 5,000 µS/cm": "EC < 100 or EC > 5000"},
            conditions="For conductivity at 25 °C.",
            frame=((100, 5000), (0, 32)),
            labels=("conductivity at 25 °C (µS/cm)", "sodium adsorption ratio"),
            subject="irrigation water",
        )
    ]
