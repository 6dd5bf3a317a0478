"""A real table gets the right class, with no option."""

import io
import sqlite3
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.table import QTable

import hotpot
from hotpot_core import Column, Diagram, discovery
from support import shared_data

OXIDES = ["SiO2", "TiO2", "Al2O3", "FeOT", "MnO", "MgO", "CaO", "Na2O", "K2O", "P2O5"]
FULL = "SiO2,TiO2,Al2O3,FeO,MgO,CaO,Na2O,K2O,LOI"
TABLES = [
    (
        "bpt-nii",
        "NII,Ha,OIII,Hb\n30,100,20,35\n30,100,20,-2\n90,100,200,35",
        ["star-forming", None, "AGN"],
    ),
    ("bpt-nii", "NII,Ha,OIII,Hb\n30,100,20,35\n30,100,-5,-1", ["star-forming", None]),
    (
        "bpt-nii",
        "NII_6584_FLUX,NII_6584_FLUX_ERR,H_ALPHA_FLUX,OIII_5007_FLUX,H_BETA_FLUX\n90,1,100,200,35",
        ["AGN"],
    ),
    ("bpt-sii", "SII_6717,SII_6731,Ha,OIII,Hb\n35,30,100,50,35", ["LINER"]),
    ("usda-texture", "sand,silt,clay\n40,40,20\n400,40,20\n40,4.0,20", ["loam", None, None]),
    ("usda-texture", "Sand coarse %,Sand %,Silt %,Clay %\n23,92,5,3", ["sand"]),
    ("usda-texture", "% Sand,silt_percent,Clay (g/kg)\n40,40,200", ["loam"]),
    ("usda-texture", "sand,clay\n0.4,0.2\n0.1,0.6", ["loam", "clay"]),
    ("usda-texture", "sand,clay\n400,200\n100,600", ["loam", "clay"]),
    ("usda-texture", "sand,silt,clay\n40,,20\n90,,30\n40,,\n-5,40,20", ["loam", None, None, None]),
    ("ti-v", "Ti,V\n9000,300\n4000,320\n9000,30", ["MORB", "IAB", None]),
    ("ti-v", "TiO2 [wt.%],Ti_ppm,V (ppb)\n1.5,,300000\n,4000,320000", ["MORB", "IAB"]),
    (
        "tas",
        "SIO2(WT%),SiO2 2sd,NA2O(WT%),K2O(WT%)\n49,1,2.5,0.4\n58,1,3.4,1.5",
        ["basalt", "andesite"],
    ),
    (
        "tas",
        "Sample,R1,R2,R3\nSiO2,49,58,72\nNa2O,2.5,3.4,4\nK2O,0.4,1.5,4",
        ["basalt", "andesite", "rhyolite"],
    ),
    ("tas", f"{FULL}\n50.5,1,16.5,8.5,5,8,3,1,6.5", ["basaltic andesite"]),
    (
        "tas",
        f"{FULL}\n50.5,1,16.5,8.5,,8,3,1,6.5\n50.5,1,165,8.5,5,8,3,1,6.5",
        ["basalt", "basalt"],
    ),
    ("tas", f"{FULL}\n66,n.d.,12,2,<0.01,1,3,1,15\n50,1,16,8,5,8,3,n.d.,6", ["rhyolite", None]),
    ("tas", f"{FULL}\n45,0.3,6,11,26,6,0.4,0.1,5\n50,1,65,8,5,8,3,1,6", [None, None]),
    ("tas", "SiO2,Na2O,K2O\ng/kg,wt%,ppm\n490,2.5,4000\n580,3.4,15000", ["basalt", "andesite"]),
]


def from_command(cli, *arguments):
    done = cli("predict", *arguments)
    assert done.code == 0, done.err
    rows = pd.read_csv(io.StringIO(done.out), keep_default_na=False)
    return [label or None for label in rows.prediction]


@pytest.mark.parametrize(("name", "text", "expected"), TABLES)
def test_a_laboratorys_table(cli, tmp_path, name, text, expected):
    (tmp_path / "t.csv").write_text(text + "\n")
    found = hotpot.classify(hotpot.read_table("t.csv"), name)
    assert found[name].tolist() == expected
    assert [each is None for each in found.reasons[name]] == [each is not None for each in expected]
    assert from_command(cli, name, "t.csv")[-len(expected) :] == expected
    hotpot.get_diagram(name).save("d.json")
    assert hotpot.classify("t.csv", "d.json")[name].tolist() == expected


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("bpt_one_negative", "bpt-nii", ["star-forming", None, "AGN"]),
        ("bpt_two_negative", "bpt-nii", ["star-forming", None]),
        ("sii_doublet", "bpt-sii", ["LINER"]),
        ("soil_sum", "usda-texture", ["loam", None, None]),
        ("soil_order", "usda-texture", ["clay", "sand"]),
        ("soil_sub", "usda-texture", ["sand", "loamy sand", "sandy loam", "loam"]),
        ("ti_ppm", "ti-v", ["MORB", "IAB"]),
        ("unit_suffix", "tas", ["basalt", "andesite"]),
        ("transposed", "tas", ["basalt", "andesite", "rhyolite"]),
        ("tas_loi", "tas", ["basaltic andesite"]),
    ],
)
def test_the_outside_tables(cli, file, name, expected):
    path = shared_data(f"labs/{file}.csv")
    assert hotpot.classify(path)[name].tolist()[: len(expected)] == expected
    assert from_command(cli, name, path)[: len(expected)] == expected


@pytest.mark.parametrize("file", ["rock_notes", "rock_two", "rock_field"])
def test_no_column_is_taken_for_labels_unasked(cli, file):
    path = shared_data(f"labs/{file}.csv")
    assert None not in from_command(cli, "tas", path)
    out = cli("plot", "tas", path, "-o", "f.png").out
    assert "Read 40 rows" in out
    assert "Left out" not in out


def analyses(count=400):
    random = np.random.default_rng(0)
    parts = 100 * random.dirichlet([55, 1.5, 15, 8, 0.3, 6, 8, 3, 2, 0.4], count)
    return pd.DataFrame(parts * random.uniform(0.9, 1, (count, 1)), columns=OXIDES).round(2)


def by_hand(rocks, ferric=0):
    """Recalculate with pandas, and name the result with the fields alone.

    ``ferric`` is any Fe2O3 that is stated beside FeO, whose further oxygen counts in the total.
    """
    whole = 100 * rocks.div(rocks.sum(axis=1) + 0.1002 * ferric, axis=0)
    fields = hotpot.get_diagram("tas").as_is().predict(whole[["SiO2", "Na2O", "K2O"]])
    is_boninite = (whole.SiO2 > 52) & (whole.MgO > 8) & (whole.TiO2 < 0.5)
    is_picrite = (whole.SiO2 <= 52) & (whole.MgO > 12) & (whole.Na2O + whole.K2O < 3)
    return np.where((whole.MgO > 18) | is_boninite | is_picrite, None, fields).tolist()


def test_georoc_agrees_with_a_recalculation_by_hand(cli):
    path = shared_data("fields/georoc.csv")
    table = pd.read_csv(path, encoding="latin-1", nrows=426)
    wt = table.filter(like="(WT%)").rename(columns=lambda name: name[:-5])
    apart = wt.FEO.fillna(0) + 0.8998 * wt.FE2O3.fillna(0)
    rocks = wt.assign(FEOT=wt.FEOT.fillna(apart))[[name.upper() for name in OXIDES]]
    rocks = rocks.set_axis(OXIDES, axis=1).dropna(subset="SiO2")
    ferric = wt.FE2O3.where(wt.FEO > 0).fillna(0)[rocks.index]
    expected = pd.Series(by_hand(rocks, ferric), rocks.index, dtype=object).reindex(table.index)
    expected = [label if isinstance(label, str) else None for label in expected]
    found = hotpot.classify(path, "tas")
    assert found["tas"].tolist() == expected == from_command(cli, "tas", path)
    assert (len(rocks), expected.count(None)) == (303, 426 - 303 + 159)
    assert "tas: Recalculated 303 rows to 100 without volatiles" in " ".join(found.notes)


IRON = {
    "FeO*": lambda total: {"FeO*": total},
    "FeO(t)": lambda total: {"FeO(t)": total},
    "Fe2O3T": lambda total: {"Fe2O3T (wt%)": total / 0.8998},
    "Fe2O3 alone": lambda total: {"Fe2O3": total / 0.8998},
    "apart": lambda total: {"FeO": 0.7 * total, "Fe2O3": 0.3 * total / 0.8998},
    "both": lambda total: {"FeO": 0.7 * total, "Fe2O3": 0.3 * total / 0.8998, "FeOtot": total},
    "by row": lambda t: {
        "FeOT": t.where(t.index % 2 == 0),
        "Fe2O3": (t / 0.8998).where(t.index % 2 > 0),
    },
    "a zero for a blank": lambda total: {"FeOT": 0 * total, "Fe2O3T": total / 0.8998},
    "element": lambda total: {"Fe (ppm)": total * 7773},
}


@pytest.mark.parametrize("way", IRON)
def test_iron_counts_once_however_it_is_given(way):
    rocks = analyses()
    given = rocks.drop(columns="FeOT").assign(**IRON[way](rocks.FeOT))
    ferric = given.Fe2O3 if "FeO" in given else 0
    assert hotpot.classify(given, "tas")["tas"].tolist() == by_hand(rocks, ferric)


def test_the_same_rocks_in_other_units():
    rocks = analyses()
    expected = by_hand(rocks)
    assert expected != hotpot.classify(rocks, "tas", as_is=True)["tas"].tolist()
    in_headers = (10_000 * rocks).add_suffix("_ppm")
    in_astropy = QTable({name: 10 * rocks[name].to_numpy() * u.g / u.kg for name in OXIDES})
    as_elements = rocks.drop(columns=["K2O", "TiO2"]).assign(Ti=5995 * rocks.TiO2)
    as_elements["K (ppm)"] = 8302 * rocks.K2O
    for table in (in_headers, in_astropy, as_elements):
        assert hotpot.classify(table, "tas")["tas"].tolist() == expected


def test_a_formula_combines_columns_in_one_unit(tmp_path):
    flux = u.erg / u.s / u.cm**2
    lines = {"NII": [1e-16] * flux, "Ha": [1e-18] * u.W / u.m**2}
    galaxy = QTable(lines | {"OIII": [1e-16] * flux, "Hb": [3e-16] * flux})
    assert hotpot.get_diagram("bpt-nii").predict(galaxy).tolist() == ["star-forming"]
    longer = hotpot.define({"a": "x > 0"}, "b", ("a - b", "a"))
    for table in (QTable({"a": [2] * u.m, "b": [50] * u.cm}), {"a (m)": [2], "b [cm]": [50]}):
        assert longer.predict(table).tolist() == ["a"]
    a, b = np.random.default_rng(0).random((2, 100))
    table = QTable({"a": a * u.m, "b": 100 * b * u.cm})
    model = hotpot.fit(table, a > b, "x > c", features=("a - b", "a"))
    assert model.accuracy == 1
    assert (model.predict(QTable({"a": a * 1000 * u.mm, "b": b * u.m})) == (a > b)).all()


def test_a_fitted_column_is_found_in_another_unit():
    depth, mass = np.random.default_rng(0).random((2, 100))
    model = hotpot.fit({"depth (m)": depth, "mass": mass}, depth > 0.5, "x > a")
    assert (model.predict({"depth (cm)": 100 * depth, "mass": mass}) == (depth > 0.5)).all()
    with pytest.raises(hotpot.InputError, match="no column named 'depth"):
        model.predict({"depth": depth, "mass": mass})


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("SiO2,K2O\n50,3\n", ["tas", "--column", "Na2O=K2O"], "cannot stand for both"),
        ("SiO2,K2O (wt%)\n50,3\n", ["tas", "--column", "Na2O=K2O (wt%)"], "cannot stand for both"),
        ("SO2,MgO\n1,2\n", ["tas"], "no column 'SiO2' or 'Na2O' or 'K2O'. The"),
        ("SiO2 (%),SiO2_wt,Na2O,K2O\n50,50,3,1\n", ["tas"], "--column 'SiO2=SiO2 (%)' to take"),
        ("SiO2 (mol%),Na2O,K2O\n50,3,1\n", ["tas"], "is in mol%, but SiO2 is in wt%"),
        ("TiO2,V\n9000,300\n4000,320\n", ["ti-v"], "'TiO2' was taken to be in wt%"),
        ("Si,Na2O,K2O\n72,13,1\n73,13,1\n", ["tas"], "SiO2=Si to take it as SiO2 itself"),
        ("Ti,V\n0.9,300\n0.4,320\n", ["ti-v"], "suit wt% better than ppm"),
        ("SiO2,Na2O,K2O\n0.5,0.03,0.01\n0.6,0.03,0.01\n", ["tas"], "suit fraction better than wt%"),
    ],
)
def test_what_cannot_be_settled_stops(cli, tmp_path, text, arguments, cause):
    (tmp_path / "t.csv").write_text(text)
    done = cli("predict", arguments[0], "t.csv", *arguments[1:])
    assert (done.code, done.out) == (1, "")
    assert cause in done.err


def test_features_go_by_name_and_a_column_may_be_a_formula(cli, tmp_path):
    (tmp_path / "t.csv").write_text("Clay,silt,coarse,fine\n60,30,4,6\n5,5,40,50\n")
    told = from_command(cli, "usda-texture", "t.csv", "--column", "sand=coarse+fine")
    named = from_command(cli, "usda-texture", "t.csv", "--features", "clay", "silt", "coarse+fine")
    assert told == named == ["clay", "sand"]


def test_python_stays_strict_but_its_figure_does_not():
    rocks, tas = (
        {"SiO2": [50, 460, np.nan], "Na2O": [2, 2, 2], "K2O": [1, 1, 1]},
        hotpot.get_diagram("tas"),
    )
    with pytest.raises(hotpot.InputError, match=r"row 1: SiO2 is over 100 wt%.*classify"):
        tas.predict(rocks)
    assert sum(len(each.get_offsets()) for each in tas.plot(rocks).points) == 1


def test_all_that_the_columns_allow_are_applied_and_counted(cli, tmp_path):
    rocks = analyses(60).assign(V=300, site=["a", "b", None] * 20, sand=400)
    found = hotpot.classify(rocks)
    assert {"tas", "ti-v"} <= set(found)
    assert "usda-texture" not in found
    counts = found.counts(by="site").loc["tas"]
    basalts = rocks[found["tas"] == "basalt"].site
    assert counts.loc["basalt"].tolist() == [
        *((basalts == s).sum() for s in "ab"),
        basalts.isna().sum(),
    ]
    assert counts.to_numpy().sum() == 60
    rocks.to_csv(tmp_path / "t.csv", index=False)
    assert cli("classify", "t.csv", "--by", "site", "-o", "out.csv").code == 0
    saved, frame = pd.read_csv(tmp_path / "out.csv"), found.to_pandas()
    assert list(saved) == list(frame)
    assert saved.tas.fillna("").tolist() == frame.tas.fillna("").tolist()
    assert saved["tas SiO2"].tolist() == pytest.approx(100 * rocks.SiO2 / rocks[OXIDES].sum(axis=1))


def test_a_saved_diagram_needs_no_plugin(tmp_path, monkeypatch):
    hotpot.get_diagram("tas").save(tmp_path / "d.json")
    expected = by_hand(analyses())
    monkeypatch.setattr(discovery, "installed_plugins", list)
    monkeypatch.setattr(discovery, "registry", discovery.registry.__wrapped__)
    assert hotpot.classify(analyses(), tmp_path / "d.json")["tas"].tolist() == expected


@pytest.mark.parametrize("to", ["python", "r", "sql", "excel", "latex"])
def test_an_export_says_what_it_reads(to):
    top = hotpot.get_diagram("tas").export(to)[:400]
    assert "Reads SiO2, Na2O, K2O in wt%." in top


def test_a_note_in_an_export_stays_a_comment():
    unit = "*/ 1; -- coding: utf-7 --> \n raise"
    columns = [Column("a", unit, at_least=0)]
    diagram = Diagram(
        "d", {"in": "0 < x < 1 and 0 < y < 1"}, "out", ("a", "b"), "", columns=columns
    )
    model = hotpot.classify({"a": [0.5], "b": [0.5]}, diagram).models["d"]
    query = f"SELECT {model.export('sql', dialect='sqlite')} FROM (SELECT 0.5 AS a, 0.5 AS b)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [("in",)]
    exec(model.export("python").encode(), {})
    ElementTree.fromstring(model.export("gatingml"))


def test_rows_that_a_diagram_is_not_for_are_not_scored(cli, tmp_path):
    rocks = pd.DataFrame({"TiO2": [1.5, 0.6, 3, 3, 1.5], "V": [300, 300, 300, 30, 300]})
    rocks["setting"] = ["MORB", "IAB", "OIB", "OIB", "IAB"]
    with pytest.warns(UserWarning, match="No class for 1 row"):
        result = hotpot.get_diagram("ti-v").evaluate(rocks, "setting")
    assert (result.rows, result.accuracy) == (4, 0.75)
    every = hotpot.get_diagram("ti-v").as_is().evaluate(rocks, "setting")
    assert (every.accuracy, result.versus(every).difference("accuracy")) == (0.8, 0)
    rocks.to_csv(tmp_path / "t.csv", index=False)
    assert str(result) in cli("evaluate", "ti-v", "t.csv").out


def test_total_iron_beside_its_ferrous_part_counts_once():
    rocks = analyses().query("FeOT > 6")
    rocks = 100 * rocks.div(rocks.sum(axis=1), axis=0)
    given = rocks.drop(columns="FeOT").assign(Fe2O3=rocks.FeOT / 0.8998, FeO=0.8 * rocks.FeOT)
    assert hotpot.classify(given, "tas")["tas"].tolist() == by_hand(rocks)


def test_a_doubt_about_a_diagram_that_does_not_apply_is_not_raised():
    rocks = {"SiO2": [50], "Na2O": [2], "K2O": [1], "sand (%)": [1], "sand_pct": [1]}
    found = hotpot.classify(rocks, columns={"SiO2": "SiO2*1.0"})
    assert found["tas"].tolist() == ["basalt"]


def test_the_counts_say_what_a_diagram_is_for_and_stay_narrow(cli, tmp_path):
    analyses(60).assign(age=np.arange(60) / 7).to_csv(tmp_path / "t.csv", index=False)
    done = cli("classify", "t.csv", "--diagram", "tas", "--by", "age", "--plot", "f.pdf")
    assert max(map(len, done.out.splitlines())) < 130
    assert "For volcanic rocks" in done.out
    assert "after Le Bas" in done.err
    assert "O1, basaltic andesite" in done.err
