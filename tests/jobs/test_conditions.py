"""Every condition of every shipped diagram and scheme, with a row on each side of it."""

import numpy as np
import pandas as pd
import pytest

import hotpot
from hotpot_core.discovery import registry

TRACES = {
    "V": 300,
    "Co": 40,
    "Rb": 5,
    "Y": 30,
    "Zr": 90,
    "Nb": 3,
    "Hf": 2,
    "Ta": 0.2,
    "Th": 0.15,
    "Yb": 3,
    "Ga": 17,
}
ROCK = dict(SiO2=51, TiO2=1.4, FeOT=10, MgO=7, CaO=11, Na2O=2.6, K2O=0.3, **TRACES)
GRANITE = ROCK | {"SiO2": 70, "TiO2": 0.4, "FeOT": 3, "MgO": 1, "CaO": 3, "Na2O": 4, "K2O": 3}
MODE = {"Q": 30, "A": 30, "P": 40}
GALAXY = {
    "NII": 30,
    "SII": 25,
    "OI": 3,
    "Ha": 100,
    "OIII": 20,
    "Hb": 35,
    "EW_Ha": 20,
    "logM": 10,
    "z": 0.1,
}
GALAXY |= {"U": -19, "V": -21, "J": -22}
GASES = {"H2": 100, "CH4": 300, "C2H6": 80, "C2H4": 150, "C2H2": 0}
QUIET = {"H2": 40, "CH4": 20, "C2H6": 15, "C2H4": 10, "C2H2": 0}
#: A row that has a class and no caution, by a diagram's name or else its subject.
SOUND = {
    "igneous rocks": ROCK,
    **dict.fromkeys(["nb-y", "rb-y-nb", "ta-yb", "rb-yb-ta", "zr-ga-al", "shand"], GRANITE),
    **dict.fromkeys(["qap", "qap-volcanic"], MODE),
    "galaxies": GALAXY,
    "geotechnics": {"LL": 45, "PI": 20, "Fr": 1, "Qtn": 50, "Rf": 1, "qt": 5},
    "glucose meters": {"reference": 100, "measured": 110},
    "irrigation water": {"EC": 800, "SAR": 3},
    "sediments": {"sand": 50, "silt": 30, "clay": 20},
    "soil texture": {"sand": 50, "silt": 30, "clay": 20},
    "transformer oil": GASES,
}


def sides(name, holds, fails, **both):
    return {name: holds} | both, {name: fails} | both


#: By the start of a reason, the changes that make it hold, and those that just fail to.
SIDES = {
    "it is a mineral": sides("MATERIAL", "MIN [12]", "WR [12]"),
    "its table calls it plutonic": sides("ROCK TYPE", "PLU", "VOL"),
    "its table calls it volcanic": sides("ROCK TYPE", "VOL", "PLU"),
    "its two figures for iron": sides("Fe2O3T", 13, 12),
    "its total is far": sides("sum", 93, 95, LOI=1),
    "its total, with any": sides("sum", 96.9, 97.1),
    "it is not fresh": sides("H2O+", 2.1, 2),
    "it is a boninite": sides("MgO", 12.1, 11.9, CaO=8),
    "it has over 18% MgO": sides("MgO", 18.1, 17.9, SiO2=54, CaO=4, FeOT=8),
    "it is alkaline": sides("Na2O", 5.5, 4.5, CaO=9),
    "it is alkaline, and too sodic": sides("K2O", 2, 2.6, Na2O=4, CaO=8),
    "it is alkaline, with Nb/Y": sides("Nb", 20.2, 20),
    "its silica is over 78": sides("SiO2", 78.1, 77.9, FeOT=1, MgO=0.1, CaO=1),
    "it has no MgO": sides("MgO", 0, 0.01),
    "its silica is under 42.8": sides("SiO2", 42.7, 42.9, Na2O=1),
    "its silica is not from 50": sides("SiO2", 49.9, 50.1),
    "it has no alkalis": sides("Na2O", 0, 0.1, K2O=0),
    "it is a basic rock": sides("SiO2", 51.9, 52),
    "it is not granitic": sides("SiO2", 55.9, 56),
    "it is not basaltic, with under 40": sides("SiO2", 57.1, 57),
    "it is not basaltic, with over 18": sides("K2O", 5.5, 5.4),
    "it has more silica than": sides("SiO2", 52.1, 52),
    "its CaO + MgO": sides("CaO", 13.1, 13),
    "its Ti/V": sides("V", 83, 85),
    "it lies in the arc array": sides("Th", 1, 0.2),
    "it is a within-plate basalt": sides("Y", 12, 30, Zr=100),
    "it has feldspathoids": sides("F", 5, 0, Q=0),
    "it is ultramafic": sides("mafics", 90, 89),
    "its redshift is over 1": sides("z", 1.01, 1),
    "its redshift is over 2": sides("z", 2.01, 2),
    "its redshift is over 3.5": sides("z", 3.51, 3.5),
    "its logM is over 12": sides("logM", 12.1, 12),
    "a line is not in emission": sides("NII", -100, 1),
    "a line is exactly 0": sides("NII", 0, 1),
    "it is calc-alkaline": ({"FeOT": 6, "MgO": 5, "Na2O": 4}, {"FeOT": 13}),
    "its plasticity index is not": sides("PI", 45, 44),
    "it lies above the U-line": sides("PI", 33.4, 33.3),
    "it is a coarse soil": sides("fines", 49, 50),
    "it is granular": sides("fines", 35, 36),
    "it lies off the published chart": ({"Fr": 10.1, "Rf": 10.1}, {"Fr": 10, "Rf": 10}),
    "it is from below 20 m": sides("depth (m)", 20.5, 20),
    "a reading is over 400": sides("measured", 401, 400),
    "a reading is over 550": sides("measured", 551, 550),
    "its cations are far too low": sides("EC", 5000, 4000, Na=46, Ca=30, Mg=12),
    "its cations are far too high": sides("EC", 40, 50, Na=46, Ca=30, Mg=12),
    "its EC is over 17,000": sides("EC", 17_001, 17_000),
    "its EC is beyond": sides("EC", 5001, 5000),
    "it has 10% of gravel": sides("gravel", 12, 11),
    "it has 5% of gravel": sides("gravel", 5.5, 5),
    "it has some gravel": sides("gravel", 0.02, 0),
    "it is an organic soil": sides("OM (%)", 31, 30),
    "no gas is above": (QUIET, QUIET | {"C2H6": 16}),
    "the triangle's own gases": (QUIET | {"H2": 40, "C2H2": 0, "C2H6": 16}, {}),
    "triangle 1 does not call it PD": sides("C2H4", 300, 299),
    "triangle 1 does not call it T2": sides("C2H4", 74, 75),
    "its CO or CO2": sides("CO", 501, 500, CO2=1000),
}
#: The gas that is high must be one that the triangle does not read.
OWN_SIDES = {
    ("duval-4", "the triangle's own gases"): sides("H2", 80, 81, CH4=90, C2H4=51, O2=1, N2=9),
    ("duval-5", "the triangle's own gases"): (QUIET | {"H2": 41}, {}),
}
CASES = [
    (name, kind, reason)
    for name, (offer, *_) in registry().classifiers.items()
    for kind in ("excludes", "cautions")
    for reason in getattr(offer, kind)
]


def analysis(row):
    """Alumina makes up a rock's sum."""
    if "SiO2" not in row:
        return row
    others = sum(row[n] for n in ("SiO2", "TiO2", "FeOT", "MgO", "CaO", "Na2O", "K2O"))
    return {"Al2O3": row.pop("sum", 100) - others} | row


@pytest.mark.parametrize(("name", "kind", "reason"), CASES)
def test_a_row_on_each_side(name, kind, reason):
    sound = SOUND.get(name) or SOUND[registry().classifiers[name].offer.subject]
    start = max((each for each in SIDES if reason.startswith(each)), key=len)
    changes = OWN_SIDES.get((name, start)) or SIDES[start]
    table = pd.DataFrame([analysis(sound | each) for each in (*changes, {})])
    found = hotpot.classify(table, name)
    classes, reasons, cautions = found[name], found.reasons[name], found.cautions[name]
    assert (reasons[1:].tolist(), cautions[2]) == ([None, None], None)
    if kind == "excludes":
        assert (classes[0], reasons[0]) == (None, reason)
    else:
        assert classes[0] is not None
        assert reason in cautions[0]
        assert reason not in (cautions[1] or "")
        assert found.to_pandas()[f"{name} caution"][0] == cautions[0]


def test_a_condition_that_cannot_be_tested_is_said_once():
    found = hotpot.classify({"TiO2": [1.5, 3], "V": [300, 300], "Zr": [90, 200]}, ["ti-v", "ti-zr"])
    assert found["ti-v"].tolist() == ["MORB", "OIB"]
    assert str(found).count("under 40% or over 57% silica") == 1
    assert "for lack of SiO2" in str(found)


def test_lines_with_no_errors_are_said_to_be_untested():
    lines = {name: [GALAXY[name]] for name in ("NII", "Ha", "OIII", "Hb")}
    assert "too weak" in str(hotpot.classify(lines, "bpt-nii"))
    errors = {f"{name}_err": [1] for name in lines}
    assert "too weak" not in str(hotpot.classify(lines | errors, "bpt-nii"))


def test_a_limit_that_may_meet_an_exclusion_leaves_no_class():
    rows = {
        "TiO2": [1.5] * 3,
        "V": [300] * 3,
        "SiO2": ["50", "50", "50"],
        "MgO": ["<5", ">15", "7"],
    }
    found = hotpot.classify(rows, "ti-v")
    assert found["ti-v"].tolist() == ["MORB", None, "MORB"]
    assert "a limit leaves open" in found.reasons["ti-v"][1]


def test_the_saved_table_has_each_total():
    rocks = pd.DataFrame([analysis(ROCK | {"sum": each}) for each in (98, 84, 106)])
    saved = hotpot.classify(rocks, "tas").to_pandas()
    assert saved["tas total"].tolist() == pytest.approx([98, 84, 106])
    assert saved["tas"].isna().tolist() == [False, True, True]


def test_sealed_oil_may_hold_more_gas():
    gases = pd.DataFrame([QUIET | {"H2": 70, "O2": o2, "N2": 50_000} for o2 in (10_000, 10_001)])
    assert hotpot.classify(gases, "duval")["duval"].tolist() == [None, "T2"]


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("tas", {"SiO2": 51.5, "Na2O": 10, "K2O": 5.5}, "phonolite"),
        ("tas", {"SiO2": 48, "Na2O": 10, "K2O": 5.5}, "foidite"),
        ("k2o-sio2", {"SiO2": 72, "K2O": 5.5}, "high-K calc-alkaline"),
        ("k2o-sio2", {"SiO2": 62, "K2O": 5.5}, "shoshonitic"),
        ("folk-gravel", {"gravel": 0.01, "sand": 95.99, "mud": 4}, "slightly gravelly sand"),
        ("folk-gravel", {"gravel": 0, "sand": 96, "mud": 4}, "sand"),
        ("whan", {"NII": 1.5, "Ha": 1, "EW_Ha": 0.4}, "retired"),
        ("whan", {"NII": 1.2, "Ha": 1, "EW_Ha": 0.4}, "passive"),
        ("whan", {"NII": -0.1, "Ha": -0.2, "EW_Ha": -0.1}, "passive"),
        ("whan", {"NII": 0, "Ha": 0, "EW_Ha": 0}, None),
        ("whan", {"NII": -1, "Ha": 90, "EW_Ha": 20}, "star-forming"),
        ("whan", {"NII": -50, "Ha": 90, "EW_Ha": 20}, None),
        ("whan", {"NII": -0.1, "Ha": 1, "EW_Ha": 2}, "retired"),
        ("ussl", {"EC": 20_000, "SAR": 0}, None),
        ("ussl", {"EC": 20_000, "SAR": 30}, "C4-S4"),
        ("clarke", {"reference (mg/dL)": 13, "measured (mg/dL)": 222}, "E"),
    ],
)
def test_the_edges_of_the_sources(name, row, expected):
    assert hotpot.classify(pd.DataFrame([row]), name)[name].tolist() == [expected]


def test_iso_15197_in_whole_numbers():
    reference, measured = np.mgrid[40:400, 20:480].reshape(2, -1)
    error = abs(measured - reference)
    is_within = np.where(reference < 100, error <= 15, 100 * error <= 15 * reference)
    found = hotpot.classify({"reference": reference, "measured": measured}, "iso-15197")
    assert np.array_equal(found["iso-15197"] == "within", is_within)
