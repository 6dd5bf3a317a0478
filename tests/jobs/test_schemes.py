"""Schemes against independent implementations, and `where` in every job."""

import io

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import hotpot
from hotpot import Scheme
from support import ROOT, shared_data

LAVAS = ROOT / "examples" / "lavas.csv"
#: The IUGS's test rocks whose full names take a norm, with the field in which each is left.
NEED_A_NORM = {
    "basalt": ["Alkali.Basalt", "Subalkali.Basat"],
    "trachyte or trachydacite": [
        *["Trachyte", "Pantelleritic.trachyte", "Comenditic.trachyte", "Trachydacite"]
    ],
    "tephrite or basanite": ["Tephrite", "Basanite", "Nephelinite.b", "Melanephelinite.b"],
    "foidite": [
        *["Nephelinite.a", "Melanephelinite.a", "Melilitite", "Potassic.mellite"],
        "Melilite.nephelinite",
    ],
}


def test_the_iugs_s_own_test_rocks():
    rocks = pd.read_csv(shared_data("fields/iugs_tas.csv"))
    names = rocks.Sample.str.replace(r"\.\w+-K$", "", regex=True).str.replace(".", " ").str.lower()
    expected = dict(zip(rocks.Sample, names, strict=True))
    expected |= {"Phonolite.peralkaline": "peralkaline phonolite"}
    expected |= {rock: field for field, own in NEED_A_NORM.items() for rock in own}
    found = hotpot.classify(rocks, "iugs-volcanic")["iugs-volcanic"]
    assert dict(zip(rocks.Sample, found, strict=True)) == expected


def test_kewley_s_classes_are_marvin_s():
    table = pd.read_csv(shared_data("peers/resolve.csv")).query("marvin != 'invalid'")
    assert table.marvin.nunique() == 5
    assert hotpot.classify(table, "kewley-2006")["kewley-2006"].tolist() == table.marvin.tolist()


def test_duval_s_diagnosis_is_that_of_dga_diagtool():
    table = pd.read_csv(shared_data("peers/gases.csv"))
    first, fourth, fifth = table.peer_1, table.peer_4, table.peer_5.str.removesuffix("-H")
    expected = first.mask(first.isin(["PD", "T1"]) & (fourth != "ND"), fourth)
    expected = expected.mask(first.isin(["T2", "T3"]) & (fifth != "ND"), fifth)
    expected = expected.mask(table.peer_normal, "no fault").fillna("")
    found = pd.Series(hotpot.classify(table, "duval-diagnosis")["duval-diagnosis"]).fillna("")
    # The standard starts T2 at just 20% of ethylene, where the peer still has T1.
    assert table[found != expected][["CH4", "C2H4", "C2H2"]].to_numpy().tolist() == [[20, 5, 0]]


def test_a_glucose_study_is_ega_s_with_no_pair_lost():
    table = pd.read_csv(shared_data("peers/glucose.csv"))
    found = hotpot.classify(table, columns={"measured": "test"})
    assert found["clarke"].tolist() == table.ega_clarke.tolist()
    shares = found.shares().loc["clarke"]
    assert shares["rows"].to_dict() == table.ega_clarke.value_counts().to_dict()
    # The plugin's README explains these: ega aims one line elsewhere, and two lie on a line.
    for kind, differing in ((1, [[541, 147]]), (2, [[290, 205], [376, 276]])):
        is_other = found[f"parkes-{kind}"] != table[f"ega_parkes_{kind}"]
        assert table[is_other][["ref", "test"]].to_numpy().tolist() == differing


def test_shares_are_wilson_s_in_the_diagram_s_order():
    pairs = [(100, 100)] * 14 + [(100, 130)] * 3 + [(50, 100)] * 2 + [(100, 250), (100, np.nan)]
    table = pd.DataFrame(pairs, columns=["reference", "measured"]).assign(lot=[*"ab" * 10, "a"])
    found = hotpot.classify(table, "clarke")
    shares = found.shares(level=0.9).loc["clarke"]
    assert list(shares["rows"].items()) == list(zip("ABCDE", [14, 3, 1, 2, 0], strict=True))
    ends = proportion_confint(shares["rows"], 20, 0.1, "wilson")
    np.testing.assert_allclose(shares[["low", "high"]].T, 100 * np.array(ends), atol=1e-9)
    by_lot = found.shares("lot").loc["clarke"]
    assert by_lot.percent.groupby("lot").sum().tolist() == pytest.approx([100, 100])
    assert by_lot["rows"]["b"].tolist() == [7, 1, 1, 1, 0]
    printed = [line.split() for line in str(found).splitlines()]
    assert ["A", "14", "70.0", "48.1", "to", "85.5"] in printed
    assert ["total", "20", "100.0"] in printed


def test_a_scheme_of_one_s_own_gives_no_class_past_a_step_that_is_unknown():
    scheme = Scheme("mine", {"rich": "Ni > 200 and tas == 'basalt'"}, "{tas}", "")
    rocks = {"SiO2": [50, 50, 50, 60], "Na2O": [2] * 4, "K2O": [1] * 4, "Ni": [300, 9, None, None]}
    found = hotpot.classify(rocks, scheme)
    assert found["mine"].tolist() == ["rich", "basalt", None, "andesite"]
    assert found.reasons["mine"][2] == "Ni is missing"
    with pytest.raises(hotpot.InputError, match="tas has no class 'basalts'"):
        hotpot.classify(rocks, Scheme("slip", {"a": "tas == 'basalts'"}, "b", ""))


def test_a_row_that_is_left_out_stays_in_the_copy_with_that_reason(cli, tmp_path):
    where = "Suite != 'arc' and `SiO2 (wt%)` > 48"
    lavas = pd.read_csv(LAVAS)
    is_in = (lavas.Suite != "Arc") & (lavas["SiO2 (wt%)"] > 48)
    done = cli("classify", LAVAS, "--diagram", "tas", "--where", where, "-o", "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved.tas[is_in].tolist() == hotpot.classify(lavas[is_in], "tas")["tas"].tolist()
    assert saved.tas[~is_in].isna().all()
    assert set(saved["tas reason"][~is_in]) == {f"it does not meet {where}"}
    assert f"Left out {(~is_in).sum()} rows" in done.out
    predicted = pd.read_csv(io.StringIO(cli("predict", "tas", LAVAS, "--where", where).out))
    assert predicted.prediction.notna().tolist() == is_in.tolist()


def test_every_job_takes_just_the_rows_that_meet_it():
    lavas = pd.read_csv(LAVAS)
    where = "tas == 'basalt' or Suite == 'Arc'"
    own = lavas[(hotpot.classify(lavas, "tas")["tas"] == "basalt") | (lavas.Suite == "Arc")]
    assert 20 < len(own) < 60
    plane = {"features": ("Zr (ppm)", "Y (ppm)")}
    model = hotpot.fit(own, "Suite", "line", positive="Arc", **plane)
    jobs = [
        lambda X, **k: hotpot.fit(X, "Suite", "line", positive="Arc", **plane, **k).equation(),
        lambda X, **k: str(hotpot.cross_validate(X, "Suite", "line", positive="Arc", **plane, **k)),
        lambda X, **k: str(hotpot.compare(X, "Suite", ["line"], positive="Arc", **plane, **k)),
        lambda X, **k: hotpot.enclose(X, "ellipse", 0.8, **plane, **k).equation(),
        lambda X, **k: str(model.evaluate(X, "Suite", **k)),
        lambda X, **k: [len(each.get_offsets()) for each in model.plot(X, **k).points],
    ]
    for job in jobs:
        assert job(lavas, where=where) == job(own)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("Suite == 'Arcs'", "Did you mean 'Arc'"),
        ("Suite == Arc", "A word goes in quotes"),
        ("tas == 'basalte'", "tas has no class"),
        ("SiO2 > 99", "No row meets"),
        ("__import__('os')", "Cannot read|cannot read|Unknown|not"),
    ],
)
def test_a_slip_in_a_condition_is_refused(where, cause):
    with pytest.raises(hotpot.InputError, match=cause):
        hotpot.classify(LAVAS, "tas", where=where)


def test_a_long_run_says_what_is_common_once(cli):
    out = cli("classify", shared_data("fields/georoc.csv")).out
    lines = [line for line in out.splitlines() if line]
    assert len(lines) < 100
    assert len(set(lines)) == len(lines)
    assert out.count("Recalculated") == 1


def test_compare_scores_a_diagram_on_the_rows_that_are_kept():
    rows = [(1, 200, 60, "MORB", 0)] * 2 + [(1, 200 + i, 49, "MORB", 1) for i in range(4)]
    rows += [(2, 150 + i, 49, "OIB", 1) for i in range(4)]
    table = pd.DataFrame(rows, columns=["TiO2", "V", "SiO2", "y", "k"])
    options = {"features": ("TiO2", "V"), "folds": 2, "where": "k == 1"}
    ranked = hotpot.compare(table, "y", ["line", "ti-v"], **options)
    assert {each.name: each.accuracy for each in ranked}["ti-v"] == 1


def test_a_diagram_in_where_reads_the_job_s_own_columns_and_errors():
    rocks = {"SiO2": [53, 49], "new": [49, 53], "Na2O": [2, 2], "K2O": [0.3, 0.3]}
    rocks |= {"TiO2": [1, 1], "V": [200, 200]}
    found = hotpot.classify(rocks, "ti-v", columns={"SiO2": "new"}, where="tas == 'basalt'")
    assert found["ti-v"].tolist() == ["MORB", None]
    soils = {"LL": [60, 60], "PI": [35, 35]} | {n: c for n, c in rocks.items() if n != "SiO2"}
    found = hotpot.classify(soils, "casagrande", columns={"SiO2": "new"}, where="tas == 'basalt'")
    assert found["casagrande"].tolist() == ["CH", None]
    lines = {"NII": 100, "Ha": 300, "OIII": 30, "Hb": 100, "EW_Ha": 10, "s": [1, 200]}
    options = {"errors": {"Ha": "s"}, "where": "bpt-nii == 'star-forming'"}
    found = hotpot.classify(pd.DataFrame(lines), "whan", **options)
    assert found["whan"].tolist() == ["star-forming", None]


@pytest.mark.parametrize("where", ["age != ''", "day == '2020-01-01'"])
def test_a_frame_s_gaps_and_dates_are_as_a_file_s(where):
    days = pd.to_datetime(["2020-01-01", None])
    table = pd.DataFrame({"reference": 100, "measured": 100, "age": [30, None], "day": days})
    assert hotpot.classify(table, "clarke", where=where)["clarke"].tolist() == ["A", None]


def test_a_limit_that_settles_a_condition_is_not_left_open():
    rock = {"SiO2": 50, "TiO2": 1, "Al2O3": 16, "FeOT": 10, "MgO": 7, "CaO": 11, "Na2O": 3}
    found = hotpot.classify(
        pd.DataFrame(rock | {"K2O": 0.5, "LOI": ["<1", ">2.6"]}), "iugs-volcanic"
    )
    assert found["iugs-volcanic"].tolist() == ["basalt"] * 2
    assert [each and "not fresh" in each for each in found.cautions["iugs-volcanic"]] == [
        None,
        True,
    ]
    assert {"iugs-volcanic MgO", "iugs-volcanic SiO2", "tas"} <= set(found.to_pandas())


def test_where_is_one_text(cli):
    with pytest.raises(hotpot.InputError, match="takes a condition as text"):
        hotpot.fit(np.eye(2), [0, 1], where=np.array([True, True]))
    printed = cli("classify", "t.csv", "--where", "a > 1", "--where=b > 1")
    assert "more than once" in printed.err


@pytest.mark.parametrize(
    ("name", "row", "lack"),
    [
        ("duval", {"H2": 10, "CH4": 5, "C2H4": 5, "C2H2": 0, "C2H6": np.nan}, "C2H6"),
        ("casagrande", {"LL": 60, "PI": 35, "fines": "<60"}, "more than a limit"),
    ],
)
def test_a_condition_that_one_cell_leaves_open_is_said_to_be_untested(name, row, lack):
    notes = hotpot.classify(pd.DataFrame([row]), name).notes
    assert any("Not tested" in each and each.endswith(f"for lack of {lack}.") for each in notes)
