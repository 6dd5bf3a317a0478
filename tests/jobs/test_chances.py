"""Each row's chance of each field, against plain simulations."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import hotpot

DRAWS = 1_000_000
#: The promise. A simulation of this many draws is itself good to about 0.001.
WITHIN = 0.01
FLUXES = ["NII", "Ha", "OIII", "Hb"]


def spectra(count=12):
    random = np.random.default_rng(0)
    Ha = 60 * random.lognormal(size=count)
    NII, OIII = 10 ** random.normal([[-0.35], [-0.1]], [[0.15], [0.3]], (2, count))
    return pd.DataFrame({"NII": Ha * NII, "Ha": Ha, "OIII": Ha / 3 * OIII, "Hb": Ha / 3, "e": 3.0})


def drawn(row, sizes):
    random = np.random.default_rng(1)
    return {name: row[name] + size * random.normal(size=DRAWS) for name, size in sizes.items()}


def shares(labels, classes):
    return np.array([np.mean(labels == each) for each in classes])


def test_bpt_chances_are_those_of_a_simulation():
    table, diagram = spectra(), hotpot.get_diagram("bpt-nii")
    chances = diagram.predict_proba(table, errors={"NII": "e", "Ha": 4, "OIII": "10%", "Hb": 3})
    for (_, row), own in zip(table.iterrows(), chances, strict=True):
        flux = pd.DataFrame(drawn(row, {"NII": 3, "Ha": 4, "OIII": row.OIII / 10, "Hb": 3}))
        flux = flux[flux.min(axis=1) > 0]
        x, y = np.log10(flux.NII / flux.Ha), np.log10(flux.OIII / flux.Hb)
        under = [
            (x < pole) & (y < 0.61 / (x - pole) + top) for pole, top in [(0.05, 1.3), (0.47, 1.19)]
        ]
        labels = np.select(under, ["star-forming", "composite"], "AGN")
        assert own == pytest.approx(shares(labels, diagram.classes), abs=WITHIN)
    assert np.count_nonzero(chances.max(axis=1) < 0.9) > 3


def test_errors_pass_through_the_recalculation_of_an_analysis():
    rock = {"SiO2": 49.6, "Al2O3": 16, "FeOT": 10, "MgO": 6, "CaO": 9, "Na2O": 3.3, "K2O": 1.4}
    sizes = {"SiO2": 0.5, "Na2O": 0.15, "K2O": 0.1, "Al2O3": 1.5, "CaO": 1.0}
    tas, moved = hotpot.get_diagram("tas"), rock | drawn(rock, sizes)
    total = sum(moved.values())
    dry = {name: 100 * moved[name] / total for name in ("SiO2", "Na2O", "K2O")}
    table = {name: [value] for name, value in rock.items()}
    [chances] = tas.predict_proba(table, errors=sizes)
    assert chances == pytest.approx(shares(tas.as_is().predict(dry), tas.classes), abs=WITHIN)
    [without] = tas.predict_proba(table, errors={name: sizes[name] for name in dry})
    assert np.abs(chances - without).max() > 0.05


@pytest.mark.parametrize("soil", [(44, 30, 26), (86, 11, 3)])
def test_a_soil_may_truly_sum_to_anything_but_has_no_negative_part(soil):
    diagram, row = (
        hotpot.get_diagram("usda-texture"),
        dict(zip(("sand", "silt", "clay"), soil, strict=True)),
    )
    parts = pd.DataFrame(drawn(row, dict.fromkeys(row, 3)))
    parts = parts[parts.min(axis=1) >= 0]
    expected = shares(diagram.predict(100 * parts.div(parts.sum(axis=1), axis=0)), diagram.classes)
    [chances] = diagram.predict_proba(pd.DataFrame([row]), errors=dict.fromkeys(row, 3))
    assert chances == pytest.approx(expected, abs=WITHIN)


def test_a_column_in_both_features_counts_once():
    rule = hotpot.define({"a": "x > y"}, "b", ("p/shared", "q/shared"))
    table = {"p": [10.5], "q": [10.0], "shared": [5.0]}
    assert rule.predict_proba(table, errors={"shared": 1}).tolist() == [[1, 0]]
    [[chance, _]] = rule.predict_proba(table, errors={"shared": 1, "p": 0.3, "q": 0.4})
    assert chance == pytest.approx(ndtr(1), abs=0.003)


def test_an_error_may_be_of_a_feature_a_covariate_or_a_quantity_that_is_worked_out():
    rule = hotpot.define({"a": "x > 2*z"}, "b", ("u - g", "r"), covariates=["z"])
    table = {"u": [21.0], "g": [20.0], "r": [19.0], "z": [0.25]}
    [[chance, _]] = rule.predict_proba(table, errors={"u - g": 0.3, "z": 0.2})
    assert chance == pytest.approx(ndtr(1), abs=0.003)
    sii, lines = hotpot.get_diagram("bpt-sii"), {"Ha": [100], "OIII": [30], "Hb": [30]}
    summed = sii.predict_proba(lines | {"SII": [55]}, errors={"SII": 5})
    doublet = lines | {"SII_6717": [30], "SII_6731": [25]}
    assert summed.max() < 0.9
    assert sii.predict_proba(doublet, errors={"SII": 5}) == pytest.approx(summed)
    apart = sii.predict_proba(doublet, errors={"SII_6717": 3, "SII_6731": 4})
    assert apart == pytest.approx(summed, abs=WITHIN)


def test_an_error_is_in_its_column_s_unit_unless_it_states_another():
    from astropy import units

    rule = hotpot.define({"a": "x > 0"}, "b", ("p - q", "q"))
    table = {"p": [1.1] * units.m, "q": [100] * units.cm, "dq": [100] * units.mm}
    for errors in ({"p": 0.1}, {"q": 10}, {"q": "dq"}, {"q": 0.1 * units.m}):
        assert rule.predict_proba(table, errors=errors)[0, 0] == pytest.approx(ndtr(1), abs=0.003)


def test_a_row_s_chances_owe_nothing_to_the_other_rows_or_the_order_of_the_errors():
    table, diagram, errors = spectra(), hotpot.get_diagram("bpt-nii"), dict.fromkeys(FLUXES, "e")
    chances = diagram.predict_proba(table, errors=errors)
    backwards = diagram.predict_proba(table[:2:-1], errors=dict(reversed(errors.items())))
    assert np.array_equal(backwards[::-1], chances[3:])


@pytest.mark.parametrize(
    ("errors", "message"),
    [
        ({"NII": -1}, "error of 'NII' must be a number from 0 up"),
        ({"NII": "-2%"}, "error of 'NII' must be a number from 0 up"),
        ({"NII": "minus"}, "in row 1: the error of NII is negative"),
        ({"NII": "gap"}, "error of 'NII' is missing in row 1"),
        ({"NII": "NII_err"}, "no column named 'NII_err'"),
        ({"NIII": 1}, "error is given for 'NIII'"),
        ({"e": "NII"}, "No error is given for any column that is read"),
        ({"NII": [1, 2, 3]}, "one number or 2"),
        (0.1, "takes each column's standard error"),
    ],
)
def test_a_bad_error_is_named(errors, message):
    table = spectra(2).assign(minus=[1, -1], gap=[1, np.nan])
    with pytest.raises(hotpot.InputError, match=message):
        hotpot.get_diagram("bpt-nii").predict_proba(table, errors=errors)


def test_classify_gives_chances_and_expected_counts_and_goes_on_past_gaps():
    table = spectra().assign(field=["north", "south"] * 6)
    table.loc[0, ["Hb", "e"]], table.loc[1, "e"] = -1, np.nan
    errors, diagram = dict.fromkeys(FLUXES, "e"), hotpot.get_diagram("bpt-nii")
    found = hotpot.classify(table, "bpt-nii", errors=errors)
    chances = found.probabilities["bpt-nii"]
    assert np.isnan(chances[:2]).all()
    has_class = found["bpt-nii"][2:].astype(bool)  # weak lines leave two undecided
    assert has_class.sum() == 8
    own = diagram.predict_proba(table[2:], errors=errors)
    assert np.array_equal(chances[2:], np.where(has_class[:, None], own, np.nan), equal_nan=True)
    assert "bpt-nii: No chances for 1 row: an error is missing." in found.notes
    expected = found.counts("field", expected=True).loc["bpt-nii"]
    assert expected.sum().tolist() == pytest.approx([6, 6])
    assert expected.north[diagram.classes].tolist() == pytest.approx(np.nansum(chances[2::2], 0))
    with pytest.raises(hotpot.InputError, match="give errors="):
        _ = hotpot.classify(table, "bpt-nii").probabilities


def test_the_command_gives_the_same_chances_under_the_table_s_own_names(tmp_path, cli):
    table = spectra()
    table.rename(columns={"NII": "nitrogen"}).to_csv(path := tmp_path / "t.csv", index=False)
    chances = hotpot.get_diagram("bpt-nii").predict_proba(table, errors={"NII": "e", "Hb": "5%"})
    options = ["--column", "NII=nitrogen", "--error", "NII=e", "--error", "Hb=5%", "-o"]
    printed = cli("classify", path, "--diagram", "bpt-nii", *options, tmp_path / "a.csv")
    assert "sum of chances" in printed.out
    assert "Took errors for NII, Hb, and none for Ha, OIII." in printed.out
    cli("predict", "bpt-nii", path, *options, tmp_path / "b.csv")
    for name, column in [("a.csv", "bpt-nii chance of AGN"), ("b.csv", "chance of AGN")]:
        assert pd.read_csv(tmp_path / name)[column].tolist() == pytest.approx(
            chances[:, 0], abs=6e-4
        )
