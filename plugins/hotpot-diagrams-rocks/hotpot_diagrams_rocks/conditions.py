"""Which analyses the diagrams are for. Each reason has the condition under which it holds."""

from hotpot_core import Column
from hotpot_diagrams_rocks.chemistry import BOTH_IRONS, CHEMISTRY


def flag(name: str, condition: str) -> Column:
    return Column(name, formulas=[f"Piecewise((1, {condition}))"])


def beyond_a_tenth(difference: str, given: str) -> str:
    """Two figures for iron may differ by a tenth: as much as FeO does from Fe2O3."""
    return f"Piecewise(({difference} - 0.1*FeOT, {given} > 0))"


# Beside a total, FeO and Fe2O3 may be its two parts, or either may be the total again.
NEAREST_READING = f"min(abs({BOTH_IRONS} - FeOT), abs(0.8998*Fe2O3 - FeOT), abs(FeO - FeOT))"
ROCKS = [
    *CHEMISTRY,
    Column("_volatiles", formulas=["LOI", "`H2O+` + CO2", "H2O + CO2", "`H2O+`", "H2O"]),
    Column("_any_volatiles", formulas=["_volatiles", "CO2", "Piecewise((0, SiO2 > 0))"]),
    Column("_totals_differ", formulas=[beyond_a_tenth("abs(0.8998*Fe2O3T - FeOT)", "Fe2O3T")]),
    Column(
        "_parts_differ",
        formulas=[
            beyond_a_tenth(NEAREST_READING, "min(FeO, Fe2O3)"),
            beyond_a_tenth("0.8998*Fe2O3 - FeOT", "Fe2O3"),
            beyond_a_tenth("FeO - FeOT", "FeO"),
        ],
    ),
    # These are GEOROC's and EarthChem's words.
    flag("_mineral", "material == 'MIN' or material == 'mineral'"),
    flag("_plutonic", "rock_type == 'PLU' or rock_type == 'plutonic rock'"),
    flag("_volcanic", "rock_type == 'VOL' or rock_type == 'volcanic rock'"),
]

A_MINERAL = {"it is a mineral, and not a rock": "_mineral == 1"}
#: These exclude a row from any diagram that recalculates it.
UNSOUND = A_MINERAL | {
    "its two figures for iron disagree": "_totals_differ > 0.5 or _parts_differ > 0.5",
    "its total is far from 100": (
        "total > 105 or total + _volatiles < 95 or total + _any_volatiles < 85"
    ),
}
POOR_TOTAL = {
    "its total, with any volatiles, is more than 3 from 100": (
        "total > 103 or total + _any_volatiles < 97"
    )
}
#: The IUGS's limits. A loss on ignition is the two together.
NOT_FRESH = {
    "it is not fresh (over 2% H2O+, 0.5% CO2 or 2.5% LOI)": "`H2O+` > 2 or CO2 > 0.5 or LOI > 2.5"
}
SUSPECT = POOR_TOTAL | NOT_FRESH
PLUTONIC = {"its table calls it plutonic": "_plutonic == 1"}
VOLCANIC = {"its table calls it volcanic": "_volcanic == 1"}
ALKALINE = {"it is alkaline": "alkali-silica == 'alkaline'"}
VERY_MAGNESIAN = {"it has over 18% MgO": "MgO > 18"}

# The names that Le Bas (2000) gives before TAS
BONINITE = "SiO2 > 52 and MgO > 8 and TiO2 < 0.5"
KOMATIITE_OR_MEIMECHITE = "30 < SiO2 <= 52 and MgO > 18 and Na2O + K2O < 2"
PICRITE = "30 < SiO2 <= 52 and MgO > 12 and Na2O + K2O < 3"
#: The IUGS's division of the alkaline rocks.
SODIC = "Na2O - 2 >= K2O"
