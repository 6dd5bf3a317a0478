import error_grids
import methcomp
import numpy as np
import pytest

import hotpot

NAMES = ["clarke", "parkes-1", "parkes-2"]
#: error-grids numbers the two sides of the diagonal apart.
PEER_ZONES = np.array(list("ABBCCDDEE"))


def zones(name, reference, measured):
    return hotpot.classify({"reference": reference, "measured": measured}, name)[name].tolist()


@pytest.mark.parametrize("name", NAMES)
def test_conforms(name):
    assert hotpot.check_diagram(name).faults == []


@pytest.mark.parametrize(
    ("name", "pairs", "expected"),
    [
        ("clarke", [(50, 30), (280, 370), (160, 370), (160, 15), (30, 140), (370, 15)], "ABCCDE"),
        ("clarke", [(100, 120), (100, 121), (100, 80), (65, 78), (65, 79), (70, 180)], "ABAADE"),
        ("clarke", [(300, 420), (1000, 1000)], "CA"),
        ("parkes-1", [(99, 99), (220, 360), (150, 400), (70, 400), (20, 400)], "ABCDE"),
        ("parkes-1", [(400, 250), (400, 150), (400, 50), (900, 900), (3000, 100)], "BCDAD"),
        ("parkes-2", [(99, 99), (220, 360), (150, 400), (70, 400), (20, 180)], "ABCDD"),
        ("parkes-2", [(400, 250), (400, 150), (400, 50), (900, 900), (20, 3000)], "BCDAE"),
    ],
)
def test_landmarks(name, pairs, expected):
    assert zones(name, *map(list, zip(*pairs, strict=True))) == list(expected)


def test_clarke_agrees_with_error_grids():
    x, y = np.random.default_rng(0).uniform(20, 400, (2, 20_000))
    assert (
        zones("clarke", x, y) == PEER_ZONES[error_grids.clarke_error_zone_detailed(x, y)].tolist()
    )


@pytest.mark.parametrize(("kind", "upper_bend", "lower_bend"), [(1, 280, 385), (2, 230, 330)])
def test_parkes_agrees_with_error_grids(kind, upper_bend, lower_bend):
    x, y = np.random.default_rng(kind).uniform(20, 550, (2, 20_000))
    ours = np.array(zones(f"parkes-{kind}", x, y))
    theirs = PEER_ZONES[error_grids.parkes_error_zone_detailed(x, y, kind)]
    # error-grids misses the last bend in each edge of zone A. methcomp checks that part.
    is_missed = (x > np.where(y > x, upper_bend, lower_bend)) & (ours == "B") & (theirs == "A")
    assert ours[~is_missed].tolist() == theirs[~is_missed].tolist()


@pytest.mark.parametrize("kind", [1, 2])
def test_parkes_agrees_with_methcomp(kind):
    x, y = np.random.default_rng(kind).uniform(20, 550, (2, 3000))
    ours = np.array(zones(f"parkes-{kind}", x, y))
    theirs = np.array(methcomp.parkeszones(kind, x, y, "mgdl"))
    # methcomp's lower zone D is too tall for type 1. error-grids checks that part.
    is_too_tall = (kind == 1) & (y < x) & (ours == "C") & (theirs == "D")
    assert ours[~is_too_tall].tolist() == theirs[~is_too_tall].tolist()


@pytest.mark.parametrize("name", NAMES)
def test_millimoles_are_converted_if_stated_and_refused_if_not(name):
    reference, measured = [5.5, 1.5, 14, 22], [5.6, 20, 14, 6]
    stated = {"reference (mmol/L)": reference, "measured (mmol/L)": measured}
    assert hotpot.classify(stated, name)[name].tolist()[:3] == ["A", "E", "A"]
    with pytest.raises(hotpot.InputError, match="suit mmol/L better than mg/dL"):
        zones(name, reference, measured)
    with pytest.raises(hotpot.InputError, match="suit mmol/L better than mg/dL"):
        zones(name, [5.5], [16])
