"""Duval's triangles, which name a transformer's fault from the gases dissolved in its oil."""

from hotpot_core import Column, Diagram, Scheme, hookimpl

IEEE = "IEEE Std C57.104-2019"
SUBSCRIPTS = str.maketrans("246", "₂₄₆")
NAMES = {
    "H2": ["hydrogen"],
    "CH4": ["methane"],
    "C2H6": ["ethane"],
    "C2H4": ["ethylene", "ethene"],
    "C2H2": ["acetylene", "ethyne"],
    "CO": ["carbon monoxide"],
    "CO2": ["carbon dioxide"],
    "O2": ["oxygen"],
    "N2": ["nitrogen"],
}
GASES = [
    *(Column(gas, "ppmv", aliases=names, at_least=0) for gas, names in NAMES.items()),
    # Oil that is shut off from the air holds more gas. If that is not known, it is taken not to be.
    Column(
        "_sealed", formulas=["Piecewise((1, N2 > 0 and O2 <= 0.2*N2))", "Piecewise((0, CH4 >= 0))"]
    ),
]
SUBJECT = "transformer oil"
#: The 90th percentiles of the standard's Table 1, for a transformer of unknown age, in ppm: where
#: O2/N2 is at most 0.2, and otherwise.
LEVELS = {
    "H2": (80, 40),
    "CH4": (90, 20),
    "C2H6": (90, 15),
    "C2H4": (50, 50),
    "C2H2": (1, 2),
    "CO": (900, 500),
    "CO2": (9000, 5000),
}
ORDER = ["PD", "S", "O", "C", "T1", "T2", "T3", "DT", "D1", "D2", "ND"]

# Each gas is a percentage of the triangle's three. Limits that earlier zones imply are left out.
FIRST = {
    "PD": "CH4 >= 98",
    "T1": "C2H2 < 4 and C2H4 < 20",
    "T2": "C2H2 < 4 and C2H4 < 50",
    "T3": "C2H2 < 15 and C2H4 >= 50",
    "D1": "C2H2 >= 13 and C2H4 < 23",
    "D2": "C2H2 >= 29 or (C2H2 >= 13 and C2H4 < 40)",
}
FOURTH = {
    "PD": "2 <= CH4 < 15 and C2H6 < 1",
    "O": "H2 < 9 and C2H6 >= 30",
    "ND": "C2H6 >= 46",
    "C": "(CH4 >= 36 and C2H6 < 24) or (H2 < 15 and C2H6 < 30)",
}
FIFTH = {
    "PD": "C2H4 < 1 and 2 <= C2H6 < 14",
    "S": "C2H4 < 10 and 14 <= C2H6 < 54",
    "O": "C2H4 < 10",
    "T2": "C2H4 < 35 and C2H6 < 12",
    "ND": "C2H4 < 35 and C2H6 >= 30",
    "C": "C2H6 < 30 and ((C2H4 < 50 and C2H6 >= 12) or (C2H4 < 70 and C2H6 >= 14))",
}


def are_normal(*gases: str) -> str:
    """Return the condition that none of some gases is above its level."""
    sealed, breathing = (
        " and ".join(f"{gas} <= {LEVELS[gas][kind]}" for gas in gases) for kind in (0, 1)
    )
    return f"(_sealed == 1 and {sealed}) or (_sealed == 0 and {breathing})"


def first_is(*zones: str) -> str:
    return "(" + " or ".join(f"duval == '{zone}'" for zone in zones) + ")"


IS_SOUND = are_normal("H2", "CH4", "C2H6", "C2H4", "C2H2")
CONDITIONS = "For mineral oil. Levels are those for any age, and rates of rise are not looked at."


def triangle(
    name: str,
    zones: dict[str, str],
    rest: str,
    gases: tuple[str, str, str],
    citation: str,
    description: str,
    excludes: dict[str, str],
) -> Diagram:
    """The gases go left, top, right."""
    return Diagram(
        name,
        zones,
        rest,
        gases,
        citation,
        axes="ternary",
        description=description,
        columns=GASES,
        excludes={"no gas is above its normal level": IS_SOUND} | excludes,
        cautions={"the triangle's own gases are all at normal levels": are_normal(*gases)},
        conditions=CONDITIONS,
        order=[zone for zone in ORDER if zone in (*zones, rest)],
        labels=[f"{gas.translate(SUBSCRIPTS)} (%)" for gas in gases],
        subject=SUBJECT,
    )


@hookimpl
def hotpot_diagrams() -> list[Diagram]:
    return [
        triangle(
            "duval",
            FIRST,
            "DT",
            ("C2H2", "CH4", "C2H4"),
            f"Duval's triangle 1, as in {IEEE}, Table 6",
            "Duval's triangle 1: partial discharge, discharges and thermal faults",
            {},
        ),
        triangle(
            "duval-4",
            FOURTH,
            "S",
            ("C2H6", "H2", "CH4"),
            f"Duval's triangle 4, as in {IEEE}, Table D.3",
            "Duval's triangle 4: faults at low temperature, and stray gassing",
            {"triangle 1 does not call it PD, T1 or T2": f"not {first_is('PD', 'T1', 'T2')}"},
        ),
        triangle(
            "duval-5",
            FIFTH,
            "T3",
            ("C2H6", "CH4", "C2H4"),
            f"Duval's triangle 5, as in {IEEE}, Table D.4",
            "Duval's triangle 5: hot faults, in the oil or charring the paper",
            {"triangle 1 does not call it T2 or T3": f"not {first_is('T2', 'T3')}"},
        ),
    ]


@hookimpl
def hotpot_schemes() -> list[Scheme]:
    # Where a later triangle does not determine the fault, the first one's zone stands.
    cool, hot = first_is("PD", "T1"), first_is("T2", "T3")
    steps = [
        ("no fault", IS_SOUND),
        *((zone, f"{cool} and duval-4 == '{zone}'") for zone in ("PD", "S", "O", "C")),
        *((zone, f"{hot} and duval-5 == '{zone}'") for zone in ("PD", "S", "O", "C", "T2", "T3")),
    ]
    return [
        Scheme(
            "duval-diagnosis",
            steps,
            "{duval}",
            f"Duval's triangles 1, 4 and 5, as in {IEEE}",
            description="A transformer's fault, if its gas levels point to one",
            columns=GASES,
            cautions={
                "its CO or CO2 is above the normal level": f"not ({are_normal('CO', 'CO2')})"
            },
            conditions=CONDITIONS,
            order=["no fault", *ORDER[:-1]],
            subject=SUBJECT,
        )
    ]
