"""Duval's triangles, which name a transformer's fault from the gases dissolved in its oil."""

from hotpot_core import Column, Diagram, hookimpl

IEEE = "IEEE Std C57.104-2019"
SUBSCRIPTS = str.maketrans("246", "₂₄₆")
NAMES = {
    "H2": ["hydrogen"],
    "CH4": ["methane"],
    "C2H6": ["ethane"],
    "C2H4": ["ethylene", "ethene"],
    "C2H2": ["acetylene", "ethyne"],
}
GASES = [Column(gas, "ppmv", aliases=names, at_least=0) for gas, names in NAMES.items()]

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

# The later triangles only refine some of the first one's zones. Here the gases are in ppm.
ONE_PERCENT = "(CH4 + C2H4 + C2H2)/100"
BEYOND_T2 = f"C2H2 >= 4*{ONE_PERCENT} or C2H4 >= 50*{ONE_PERCENT}"
NEITHER_T2_NOR_T3 = (
    f"(C2H2 >= 4*{ONE_PERCENT} or C2H4 < 20*{ONE_PERCENT}) and "
    f"(C2H2 >= 15*{ONE_PERCENT} or C2H4 < 50*{ONE_PERCENT})"
)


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
        excludes=excludes,
        conditions="For mineral oil from a transformer whose gas levels, or their rise, already "
        "point to a fault. No zone means healthy, so a sound transformer gets a fault's name too.",
        labels=[f"{gas.translate(SUBSCRIPTS)} (%)" for gas in gases],
        subject="transformer oil",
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
            {"triangle 4 is only for what triangle 1 calls PD, T1 or T2": BEYOND_T2},
        ),
        triangle(
            "duval-5",
            FIFTH,
            "T3",
            ("C2H6", "CH4", "C2H4"),
            f"Duval's triangle 5, as in {IEEE}, Table D.4",
            "Duval's triangle 5: hot faults, in the oil or charring the paper",
            {"triangle 5 is only for what triangle 1 calls T2 or T3": NEITHER_T2_NOR_T3},
        ),
    ]
