"""What the columns of a whole-rock table mean."""

from collections.abc import Sequence
from dataclasses import replace

from hotpot_core import Column, Whole

#: Each oxide's element, and the element's share of its weight, from IUPAC's atomic weights.
ELEMENTS = {
    "SiO2": ("Si", 0.4674),
    "Al2O3": ("Al", 0.5293),
    "MgO": ("Mg", 0.6030),
    "CaO": ("Ca", 0.7147),
    "Na2O": ("Na", 0.7419),
    "K2O": ("K", 0.8302),
}
#: These are given in ppm, so this is the ppm of the element in 1 wt% of its oxide.
MINOR_ELEMENTS = {"TiO2": ("Ti", 5995), "MnO": ("Mn", 7745), "P2O5": ("P", 4364)}
#: Grams in a mole of each oxide.
MOLAR_MASS = {
    "TiO2": 79.866,
    "Al2O3": 101.961,
    "FeOT": 71.844,
    "MgO": 40.304,
    "CaO": 56.077,
    "Na2O": 61.979,
    "K2O": 94.196,
}
TRACE_ELEMENTS = [
    *["V", "Cr", "Co", "Ni", "Sc", "Rb", "Sr", "Ba", "Ga", "Y", "Zr", "Nb", "Hf", "Ta", "Th"],
    *["La", "Ce", "Sm", "Yb"],
]
MAJOR = "SiO2 + Al2O3 + FeO + Fe2O3 + MgO + CaO + Na2O + K2O"
BOTH_IRONS = "FeO + 0.8998*Fe2O3"
#: A table's Fe2O3 is all of its iron if the analysis would otherwise be well over 100.
COUNTED_TWICE = [
    "Piecewise((Fe2O3, _oxides + LOI > 102 and FeO < 0.91*Fe2O3))",
    "Piecewise((Fe2O3, _oxides > 102 and FeO < 0.91*Fe2O3))",
]
TOTAL = ("{}T", "{}*", "{}tot", "{} total", "total {}", "T{}")


def weight(name: str, *formulas: str, aliases: Sequence[str] = (), most: float = 100) -> Column:
    return Column(
        name,
        "wt%",
        aliases=aliases,
        formulas=formulas,
        at_least=0,
        at_most=most,
        other_units=["ppm"],
    )


def moles(*oxides: str) -> str:
    """The formula for the moles of these oxides, together, in 100 g of rock."""
    return " + ".join(f"{oxide}/{MOLAR_MASS[oxide]}" for oxide in oxides)


def ppm(name: str, *formulas: str) -> Column:
    return Column(name, "ppm", formulas=formulas, at_least=0, at_most=1e6)


def of_major(oxide: str) -> Column:
    element, share = ELEMENTS[oxide]
    column = weight(oxide, f"{element}/{share}")
    if oxide != "SiO2":
        return column
    # No rock lacks silica, so a zero stands for a blank.
    return replace(column, at_least=None, above=0, usual=(1, 100), other_units=["fraction", "ppm"])


def of_minor(element: str, oxide: str, size: int) -> Column:
    """Some tables have these elements in wt%, as they do the major ones."""
    return replace(ppm(element, f"{size}*{oxide}"), usual=(10, 100_000), other_units=["wt%"])


CHEMISTRY = [
    *map(of_major, ELEMENTS),
    *(weight(element, most=round(100 * share, 2)) for element, share in ELEMENTS.values()),
    *(weight(oxide, f"{element}/{size}") for oxide, (element, size) in MINOR_ELEMENTS.items()),
    *(of_minor(element, oxide, size) for oxide, (element, size) in MINOR_ELEMENTS.items()),
    # Iron is counted once, as FeO. An oxide that is given alone is all of it. A total of zero
    # only stands in for a blank, so the next way is tried.
    Column(
        "FeOT",
        "wt%",
        aliases=[form.format("FeO") for form in TOTAL],
        formulas=["0.8998*Fe2O3T", BOTH_IRONS, "0.8998*Fe2O3", "FeO", "Fe/0.7773"],
        above=0,
        at_most=100,
    ),
    replace(
        weight("Fe2O3T", *COUNTED_TWICE, aliases=[form.format("Fe2O3") for form in TOTAL]),
        wordings=dict.fromkeys(COUNTED_TWICE, "Fe2O3, since the total shows that it includes FeO"),
    ),
    Column("_oxides", "wt%", formulas=[f"{MAJOR} + TiO2 + MnO + P2O5", f"{MAJOR} + TiO2", MAJOR]),
    # The IUGS recalculates with FeO and Fe2O3 as the analyst stated them. This is what they weigh
    # beyond FeOT.
    Column(
        "_ferric_oxygen",
        "wt%",
        formulas=[f"Piecewise((0.1002*Fe2O3, FeO > 0 and abs({BOTH_IRONS} - FeOT) < 0.5))"],
    ),
    weight("H2O+", aliases=["H2OP", "H2O plus"]),
    weight("H2O", aliases=["H2OT", "H2O total"]),
    weight("CO2"),
    # A rock whose iron oxidises in the furnace gains weight.
    replace(weight("LOI"), at_least=-10),
    weight("FeO"),
    weight("Fe2O3"),
    weight("Fe"),
    *map(ppm, TRACE_ELEMENTS),
]
ANHYDROUS = Whole(
    ["SiO2", "Al2O3", "FeOT", "MgO", "CaO", "Na2O", "K2O"],
    minor=["TiO2", "MnO", "P2O5", "_ferric_oxygen"],
    within=(70, 110),
    description="to 100 without volatiles",
)
