import numpy as np
import pytest
from geolysis.soil_classifier import create_aashto_classifier, create_uscs_classifier

import hotpot


@pytest.mark.parametrize("name", ["casagrande", "aashto", "robertson-ic"])
def test_conforms(name):
    assert hotpot.check_diagram(name).faults == []


@pytest.fixture
def limits():
    """Whole numbers, as laboratories give them, under the U-line and off the A-line."""
    rng = np.random.default_rng(0)
    liquid = rng.integers(16, 100, 2000)
    index = rng.integers(0, 0.9 * (liquid - 8))
    return {"LL": liquid.tolist(), "PL": (liquid - index).tolist()}


def test_casagrande_agrees_with_geolysis(limits):
    ours = hotpot.classify(limits, "casagrande")["casagrande"]
    compared = set()
    for liquid, plastic, group in zip(limits["LL"], limits["PL"], ours, strict=True):
        theirs = create_uscs_classifier(liquid, plastic, fines=90, sand=10).classify().symbol
        index = liquid - plastic
        # geolysis takes the A-line itself for silt, and lets CL-ML reach under it.
        if index == 0.73 * (liquid - 20) or (theirs == "ML-CL" and index < 0.73 * (liquid - 20)):
            continue
        assert group == theirs.replace("ML-CL", "CL-ML")
        compared.add(group)
    assert len(compared) == 5


def test_aashto_agrees_with_geolysis(limits):
    theirs = [
        create_aashto_classifier(liquid, plastic, fines=90).classify().symbol.split("(")[0]
        for liquid, plastic in zip(limits["LL"], limits["PL"], strict=True)
    ]
    assert len(set(theirs)) == 5
    assert hotpot.classify(limits, "aashto")["aashto"].tolist() == theirs


@pytest.mark.parametrize(
    ("liquid", "plastic", "group"),
    [
        (50, 28.1, "CH"),  # on the A-line, and on LL = 50
        (50, 28.2, "MH"),
        (40, 25.4, "CL"),  # on the A-line
        (25.1, 18.1, "CL-ML"),  # PI = 7
        (22.1, 18.1, "CL-ML"),  # PI = 4
        (22, 18.1, "ML"),
        (29, 24, "ML"),
        (400, 40, "CH"),  # a bentonite, far outside the frame
        (30, 35, None),
        (30, "NP", "ML"),
    ],
)
def test_casagrandes_edges(liquid, plastic, group):
    table = {"Liquid limit (%)": [liquid, 60, 60], "wP": [plastic, 20, 20]}
    assert hotpot.classify(table, "casagrande")["casagrande"][0] == group


def test_swapped_columns_get_no_class():
    found = hotpot.classify({"LL": [20, 60, 60], "PI": [45, 40, 40]}, "casagrande")
    assert found["casagrande"].tolist() == [None, "CH", "CH"]


def test_robertsons_zones_are_ranges_of_his_index():
    rng = np.random.default_rng(0)
    friction, resistance = 10 ** rng.uniform(-1, 1, 5000), 10 ** rng.uniform(0, 3, 5000)
    index = np.hypot(3.47 - np.log10(resistance), np.log10(friction) + 1.22)
    zones = ["gravelly sand", "sand", "sand mixture", "silt mixture", "clay", "organic soil"]
    wanted = [zones[i] for i in np.digitize(index, [1.31, 2.05, 2.6, 2.95, 3.6])]
    wanted = np.array(wanted, object)
    bend = 0.005 * (friction - 1) - 0.0003 * (friction - 1) ** 2 - 0.002
    is_stiff = (bend > 0) & (resistance > 1 / bend)
    wanted[is_stiff] = np.where(friction < 4.5, "very stiff sand", "very stiff fine-grained")[
        is_stiff
    ]
    wanted[resistance < 12 * np.exp(-1.4 * friction)] = "sensitive fine-grained"
    assert len(set(wanted)) == 9
    found = hotpot.classify({"Fr (%)": friction, "Qtn": resistance}, "robertson-ic")
    assert found["robertson-ic"].tolist() == wanted.tolist()
    raw = {"qc (MPa)": resistance / 10, "fs (kPa)": friction * resistance}
    assert hotpot.classify(raw, "robertson-sbt")["robertson-sbt"].tolist() == wanted.tolist()
