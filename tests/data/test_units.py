"""A unit that a table states is converted or asked about, and is true of what is printed."""

import io
import sqlite3

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

import hotpot
from hotpot.tables.questions import Question

LINE = "y = a*x + b"
PAIRS = "".join(f"{v},{v * 1.05:.1f}\n" for v in (11, 12, 14, 15, 4))


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("id,EC,SAR\n,mmhos/cm,\na,12,9\n", "ussl", "C4-S4"),
        ("id,EC,SAR\n,mS·m-1,\na,60,3\n", "ussl", "C2-S1"),
        (",mS/m,\nid,EC,SAR\na,60,3\n", "ussl", "C2-S1"),
        ("id,EC,SAR\n,in dS/m,\na,0.6,3\n", "ussl", "C2-S1"),
        ("EC (umho/cm),SAR\n600,3\n", "ussl", "C2-S1"),
        ("id,reference,measured\n,mM,mM\na,22,11\n", "clarke", "B"),
        ("EC （dS/m）,SAR\n0.6,3\n", "ussl", "C2-S1"),
        ("REF,BGM\n99,104\n", "clarke", "A"),
        ("NII (dex),Ha (dex),OIII (dex),Hb (dex)\n40,41,40,40.5\n", "bpt-nii", "star-forming"),
        ("U (AB),V (AB),J (AB),z\n-19,-21,-22,0.8\n", "uvj", "quiescent"),
        ("Hole,LL (Liquid Limit),PL (Plastic Limit)\nH1,41,19\n", "casagrande", "CL"),
        ("Methane (CH4),Ethylene (C2H4),Acetylene (C2H2)\n120,30,1\n", "duval", "T1"),
        ("Q (%),F (%),L (%)\n95,4,1\n", "dickinson-qfl", "craton interior"),
    ],
)
def test_what_a_file_states_is_understood(classes, text, name, expected):
    assert classes(text, name) == [expected]


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("EC (mS/furlong),SAR\n600,3\n", "ussl", "no unit that hotpot knows"),
        ("reference (mmol/L),measured\n" + PAIRS, "clarke", "take it in mmol/L"),
        ("reference (mmol/L),measured\n30,35\n", "clarke", "though 'reference"),
        ("reference,measured\n" + PAIRS, "clarke", "suit mmol/L"),
        ("reference,measured\n21,22\n25,24\n30,31\n15,16\n", "clarke", "suit mmol/L"),
        (",mmol/L,\nid,reference,measured\na,40,41\n", "clarke", "'measured' states no unit"),
        ("Nb (ppm),Y\n0.5%,10\n", "nb-y", "two units"),
        ("reference,measured,Unit\n40,41,mmol/L\n", "clarke", "column 'Unit' has"),
        ("W1 (AB),W2 (mag),W3 (mag)\n17.7,17.2,16.2\n", "wise-wedge", "though 'W1"),
        ("EC,Na,Ca,Mg\n900,6,2,2.5\n", "ussl", "'Na', 'Mg' states no unit either"),
        ("Qtn (MPa),Fr\n12,0.5\n", "robertson-ic", "pure number"),
        ("NII,Ha,h_alpha_eqw\n60,300,-35\n180,200,-18\n4,3,0.7\n", "whan", "opposite sign"),
    ],
)
def test_what_is_not_understood_is_asked(classes, text, name, words):
    with pytest.raises(Question, match=words):
        classes(text, name)


def test_a_column_that_is_pointed_to_keeps_its_unit(classes):
    assert classes("EC_mS_m,SAR\n100,3\n", "ussl", columns={"EC": "EC_mS_m"}) == ["C3-S1"]
    with pytest.raises(Question, match="pure number"):
        classes("qt (MPa),Fr\n12,0.5\n", "robertson-ic", columns={"Qtn": "qt (MPa)"})


def test_as_is_still_converts(classes):
    assert classes("EC (dS/m),SAR\n12,9\n", "ussl", as_is=True) == ["C4-S4"]


def test_ab_magnitudes_in_a_fits_file(tmp_path):
    bands = {"W1": 17.699, "W2": 17.339, "W3": 16.174}
    columns = [fits.Column(name, "D", "ABmag", array=[value]) for name, value in bands.items()]
    fits.BinTableHDU.from_columns(columns).writeto(tmp_path / "t.fits")
    found = hotpot.classify(tmp_path / "t.fits", "wise-wedge")
    assert found["wise-wedge"].tolist() == ["AGN"]
    assert found.prepared["wise-wedge"]["W1"] == pytest.approx([15])


def test_all_doubts_come_at_once(classes):
    text = "TiO2 (karats),V,V (ppm),Zr (km),Nb,X,Y\n1,300,310,90,4,12,40\n"
    with pytest.raises(Question) as raised:
        hotpot.classify(pd.read_csv(io.StringIO(text)), ["ti-v", "ti-zr", "nb-y"])
    for words in ("karats", "could be V", "in km", "coordinate"):
        assert words in str(raised.value)


def test_a_unit_for_no_column_is_refused(classes):
    with pytest.raises(hotpot.InputError, match="A unit is given for 'Metre'"):
        classes("reference,measured\n" + PAIRS, "clarke", units={"Metre": "mM"})


# Fitted rules


@pytest.fixture(scope="module")
def rocks():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"TiO2": random.uniform(0.5, 3, 200), "V": random.uniform(99, 400, 200)})
    frame["Cr"] = random.uniform(0.01, 0.05, 200)
    frame["by ratio"] = np.where(frame.V / frame.TiO2 < 150, "a", "b")
    frame["by sum"] = np.where(frame.V + 1e4 * frame.Cr < 550, "a", "b")
    return frame


@pytest.mark.parametrize(
    ("label", "feature", "cut"), [("by ratio", "V/TiO2", 150), ("by sum", "V + Cr", 550)]
)
def test_a_printed_rule_is_true_of_the_files_own_numbers(rocks, tmp_path, label, feature, cut):
    table = hotpot.read_table(rocks, units={"TiO2": "wt%", "V": "ppm", "Cr": "wt%"})
    model = hotpot.fit(table, label, "x < a", features=(feature, "TiO2"), positive="a")
    assert model.params["a"] == pytest.approx(cut, rel=0.03)
    model.save(tmp_path / "m.json")
    rocks.to_sql("t", engine := sqlite3.connect(":memory:"))
    exported = [row[0] for row in engine.execute(f"select {model.export('sql')} from t")]
    for found in (model.predict(table), hotpot.load(tmp_path / "m.json").predict(rocks), exported):
        assert list(found) == rocks[label].tolist()


def test_a_fitted_rule_converts_months_and_asks_about_moons(saved):
    age, size = np.random.default_rng(0).uniform(1, 60, (2, 100))
    labels = np.where(age > size, "old", "young")
    model = hotpot.fit({"age (years)": age, "size": size}, labels, LINE)
    assert model.predict({"age (months)": 12 * age, "size": size}).tolist() == labels.tolist()
    bare = hotpot.read_table({"age (years)": 12 * age, "size": size}, units={"age": "months"})
    assert model.predict(bare).tolist() == labels.tolist()
    with pytest.raises(Question, match="moons"):
        model.predict(hotpot.read_table(saved("age,size\n(moons),\n12,3\n")))


def test_an_export_of_a_pointed_diagram_has_the_factor():
    model = hotpot.get_diagram("ussl", {"EC": "cond (dS/m)"})
    table = pd.DataFrame({"cond (dS/m)": [0.1, 0.6, 12], "SAR": [3, 3, 9]})
    table.to_sql("t", engine := sqlite3.connect(":memory:"))
    exported = [row[0] for row in engine.execute(f"select {model.export('sql')} from t")]
    assert exported == model.predict(table).tolist() == ["C1-S1", "C2-S1", "C4-S4"]


def test_no_saved_column_has_one_unit_in_its_name_and_another_in_its_numbers(saved):
    path = saved("cond (dS/m),SAR\n0.6,3\n")
    copy = hotpot.classify(path, "ussl", columns={"EC": "cond (dS/m)"}).to_pandas()
    assert copy.filter(like="dS/m").to_numpy().tolist() == [[0.6]]


def test_a_mean_of_columns_keeps_their_unit(classes):
    text = "lab1 (mmol/L),lab2 (mmol/L),meter (mmol/L)\n5.5,5.7,5.6\n"
    assert classes(text, "clarke", columns={"reference": "(lab1 + lab2)/2"}) == ["A"]
    assert classes(text, "clarke", columns={"reference": "18*lab1"}) == ["A"]


@pytest.mark.parametrize("copy", ["o.csv", "o.xlsx", "o.parquet"])
def test_a_copy_keeps_the_units_that_it_needs(cli, saved, copy):
    bands = {"W1": 17.7, "W2": 17.2, "W3": 16.2}
    columns = [fits.Column(name, "D", "ABmag", array=[value]) for name, value in bands.items()]
    fits.BinTableHDU.from_columns(columns).writeto("t.fits")
    told = [saved("W1,W2,W3\n17.7,17.2,16.2\n"), *(f"--unit={name}=AB" for name in bands)]
    for arguments in (["t.fits"], told):
        cli("classify", *arguments, "--diagram", "wise-wedge", "-o", copy)
        assert hotpot.classify(copy, "wise-wedge")["wise-wedge"].tolist() == ["AGN"]


def test_each_rows_own_unit(classes):
    text = "EC,EC units,SAR\n150,mS/m,3\n400,uS/cm,3\n<20,mS/m,3\n400,,3\n400,blips,3\n"
    assert classes(text, "ussl") == ["C3-S1", "C2-S1", "C1-S1", None, None]
    text = "reference,measured,Unit\n5.5,15,mmol/L\n99,104,mg/dL\n"
    assert classes(text, "clarke") == ["C", "A"]
    assert classes("Nb,Nb_unit,Y (ppm),Unit\n5000,ppb,10,Kg\n", "nb-y") == ["VAG + syn-COLG"]


def test_one_odd_sample_does_not_put_a_unit_in_doubt(classes):
    text = "EC,Na,Ca,Mg\n848,75,51,33\n907,57,86,31\n600,42,45,21\n1500,180,70,45\n400,60,4,3\n"
    assert None not in classes(text, "ussl")


@pytest.mark.parametrize(
    ("typed", "fitted"),
    [
        ("A + B/1000",) * 2,
        ("1000*A + B",) * 2,
        ("sqrt(A^2 + (B/1000)^2)",) * 2,
        ("sqrt(A^2 + B^2)", "sqrt(A^2 + (B/1000)^2)"),
    ],
)
def test_a_factor_comes_once(typed, fitted):
    A, B, V = np.random.default_rng(0).uniform(1, 9, (3, 50))
    table = {"A (g)": A, "B (mg)": 1000 * B, "V (mL)": V}
    model = hotpot.fit(table, A + B > 2 * V, LINE, features=(typed, "V"))
    assert model.features[0] == fitted
    in_litres = {"A (g)": A, "B (mg)": 1000 * B, "V (L)": V / 1000}
    assert np.array_equal(model.predict(in_litres), model.predict(table))


def test_a_covariate_goes_by_its_name_without_its_unit():
    p, q, age = np.random.default_rng(0).uniform(1, 9, (3, 50))
    table = {"p": p, "q": q, "age (years)": age}
    model = hotpot.fit(table, q > p + age - 5, f"{LINE} + c*age", covariates=["age"])
    assert model.params["c"] == pytest.approx(1, abs=0.2)


def test_a_column_that_is_pointed_to_has_its_gaps_worked_out(classes):
    text = "EC,ratio,Na,Ca,Mg\n600,3,60,40,12\n600,,60,40,12\n"
    assert classes(text, "ussl", columns={"SAR": "ratio"}) == ["C2-S1", "C2-S1"]


def test_a_formula_whose_columns_are_in_another_unit(classes):
    text = "a (mmol/L),b (mg/dL),c,measured (mmol/L)\n5.5,99,5.5,5.6\n"
    assert classes(text, "clarke", columns={"reference": "(a + b)/2"}) == ["A"]
    for formula in ("1.11*a", "(a + c)/2"):
        with pytest.raises(Question, match="mmol/L"):
            classes(text, "clarke", columns={"reference": formula})


@pytest.mark.parametrize("copy", ["o.csv", "o.xlsx", "o.parquet"])
@pytest.mark.parametrize("head", ["Nb (ppm),Y (ppm)", "Nb,Y\nppm,ppm"])
def test_a_copy_corrects_a_unit_that_was_overruled(cli, saved, head, copy):
    cli("classify", saved(f"{head}\n3000,10\n"), "--unit", "Nb=ppb", "-o", copy)
    assert hotpot.classify(copy, "nb-y").prepared["nb-y"]["Nb"].tolist() == [3]


def test_an_error_in_one_unit_beside_rows_in_several(saved):
    path = saved("EC,EC units,EC_err (uS/cm),SAR\n0.7,dS/m,50,2\n700,uS/cm,50,2\n")
    chances = hotpot.classify(path, "ussl", errors="auto").probabilities["ussl"]
    assert chances.max(axis=1) == pytest.approx([0.841, 0.841], abs=0.01)


GLASS = "SiO2,TiO2,Al2O3,FeO,MgO,CaO,Na2O,K2O,P2O5\n" + "58,0.5,18.2,4,0.8,3,4,8.4,{}\n" * 3


def test_a_doubted_column_is_asked_about_apart_from_its_neighbours(classes):
    with pytest.raises(Question) as asked:
        classes(GLASS.format(1800, 2000, 900), "tas")
    own, others = (part.answers[0].value for part in asked.value.parts)
    assert own == {"P2O5": "ppm"}
    assert "SiO2" in others


def test_an_impossible_minor_part_does_not_count_as_nothing(classes):
    first, blank, impossible = classes(GLASS.format(0.2, "", 1800), "tas")
    assert first == blank is not None
    assert impossible is None
