import numpy as np
import pytest

import hotpot

#: Sodium, calcium and magnesium in meq/L, whose SAR is 10/sqrt(2).
IONS = {"Na": 10, "Ca": 3, "Mg": 1}


def classes(table):
    return hotpot.classify(table, "ussl")["ussl"].tolist()


def test_conforms():
    assert hotpot.check_diagram("ussl").faults == []


@pytest.mark.parametrize(
    ("salinity", "conductivity", "limits"),
    [
        ("C1", 100, [10, 18, 26]),
        ("C2", 250, [8.2, 15.3, 22.5]),
        ("C3", 750, [6.1, 12.2, 18.2]),
        ("C4", 2250, [4.0, 9.0, 14.0]),
    ],
)
def test_each_side_of_each_line(salinity, conductivity, limits):
    ratios = np.add.outer(limits, [-0.1, 0.1]).ravel()
    expected = [f"{salinity}-S{sodium}" for sodium in "122334"]
    assert classes({"EC": [conductivity] * 6, "SAR": ratios}) == expected


@pytest.mark.parametrize(
    ("unit", "factors"),
    [(" (meq/L)", [1, 1, 1]), (" (mmol/L)", [1, 0.5, 0.5]), (" mg/L", [22.99, 20.04, 12.15])],
)
def test_the_ratio_is_worked_out_in_any_unit(unit, factors):
    table = {ion + unit: [IONS[ion] * factor] for ion, factor in zip(IONS, factors, strict=True)}
    found = hotpot.classify(table | {"EC (dS/m)": [1.4]}, "ussl")
    assert found.prepared["ussl"]["SAR"] == pytest.approx([10 / 2**0.5], rel=1e-4)
    assert found["ussl"].tolist() == ["C3-S2"]


def test_unstated_units_give_no_wrong_class():
    with pytest.raises(hotpot.InputError, match="suit meq/L better than mg/L"):
        classes({ion: [amount] for ion, amount in IONS.items()} | {"EC": [1400]})
    assert classes({"Na": [30], "Ca": [9], "Mg": [9], "EC": [9000]}) == [None]
    with pytest.raises(hotpot.InputError, match="suit dS/m better than uS/cm"):
        classes({"EC": [0.4, 1.4, 3.0], "SAR": [2, 7, 9]})
